//! Carries a terrain tile over an edit: the new version starts with all that the edit cannot have changed.

use std::sync::{Arc, OnceLock};

use glam::IVec2;
use navmesh_build::units::BRICK_COLUMNS;
use navmesh_world::internal::BlockBox;

use super::grid::longest_edge;
use super::relief::surface_reach;
use crate::api::options::Terrain;
use crate::derived::terrain_tile::{Floor, TerrainTile};

/// A block's box may stick out into the next column.
const OVERHANG: i32 = 1;

/// For each z of a tile, a bit for each x.
#[derive(Default)]
struct ColumnSet([u32; 32]);

impl ColumnSet {
    /// Adds the columns of a box, in a tile whose first column is `corner`.
    fn add(&mut self, corner: IVec2, blocks: BlockBox) {
        let [first, end] = [(blocks.min, 0), (blocks.max, 1)]
            .map(|([x, _, z], past)| (IVec2::new(x, z) + past - corner).clamp(IVec2::ZERO, IVec2::splat(32)));
        let bits = ((1u64 << end.x) - (1u64 << first.x)) as u32;
        self.0[first.y as usize..end.y as usize].iter_mut().for_each(|row| *row |= bits);
    }

    fn has(&self, index: usize) -> bool {
        self.0[index / 32] >> (index % 32) & 1 == 1
    }
}

/// The columns whose floors, surfaces and edges an edit may have changed. Each set holds the one before it.
#[derive(Default)]
struct Outdated {
    floors: ColumnSet,
    surfaces: ColumnSet,
    edges: ColumnSet,
}

/// What is left of the tile at `coord` after changes in some boxes. `halo` is the body's.
pub(super) fn carry_over(
    earlier: Arc<TerrainTile>,
    coord: IVec2,
    changes: &[BlockBox],
    terrain: &Terrain,
    halo: i32,
) -> Arc<TerrainTile> {
    let corner = coord * 32;
    let mut outdated = Outdated::default();
    for &blocks in changes {
        let floors = blocks.widened(OVERHANG);
        let surfaces = floors.widened(surface_reach(terrain));
        // An edge reads the surfaces and the polygons under it, and any polygon of a rebuilt brick may be cut otherwise.
        let under_edges = surfaces.union(whole_bricks(blocks.widened(halo)));
        outdated.floors.add(corner, floors);
        outdated.surfaces.add(corner, surfaces);
        outdated.edges.add(corner, under_edges.widened(longest_edge(terrain) + OVERHANG));
    }
    if outdated.edges.0 == [0; 32] {
        return earlier;
    }

    let tile = TerrainTile::blank();
    for (index, (column, known)) in tile.columns.iter().zip(&earlier.columns).enumerate() {
        let Some(floors) = known.get().filter(|_| !outdated.floors.has(index)) else { continue };
        let kept = floors.iter().map(|floor| Floor {
            y: floor.y,
            surface: if outdated.surfaces.has(index) { OnceLock::new() } else { floor.surface.clone() },
            edges: if outdated.edges.has(index) { OnceLock::new() } else { floor.edges.clone() },
        });
        tile.add_bytes(column.get_or_init(|| kept.collect()).iter().map(Floor::bytes).sum());
    }
    Arc::new(tile)
}

/// The columns of the bricks that a box touches.
fn whole_bricks(blocks: BlockBox) -> BlockBox {
    let start = |at: i32| at.div_euclid(BRICK_COLUMNS) * BRICK_COLUMNS;
    BlockBox { min: blocks.min.map(start), max: blocks.max.map(|at| start(at) + BRICK_COLUMNS - 1) }
}
