//! The stages of a build, in order.

pub mod climb_links;
pub mod connectivity;
pub mod grid;
pub mod heightfield;
pub mod incremental;
pub mod jump_links;
pub mod polygon_graph;
pub mod pool;
pub mod rasterize;
pub mod rasterize_parts;
pub mod rectangles;
pub mod walk_portals;

use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::TileCoord;

use self::connectivity::Connectivity;
use self::grid::Grid;
use self::heightfield::Heightfield;
use self::polygon_graph::{Border, Crossings, SpanMove, Stowed};
use self::pool::{capacity_bytes, trim};
use self::rasterize::Columns;
use self::rasterize_parts::Parts;
use self::rectangles::RectMesh;
use crate::body::Body;
use crate::limits::{BuildBudget, TooComplex, at_most};
use crate::tile::labels::Labels;
use crate::tile::polygon::{POLYGON_BITS, Polygon};
use crate::tile::{PolygonIndex, Tile, components};

/// Builds a tile, labelling the floors whose block is named in `floors`.
pub fn build_tile(
    world: &World,
    at: TileCoord,
    body: &Body,
    floors: &[Arc<str>],
) -> Result<Tile, TooComplex> {
    Ok(rebuild_incremental(None, world, at, body, floors)?.0)
}

/// The same, by mending the draft of another version of the tile if that can be done. Also gives the new draft.
pub(crate) fn rebuild_incremental(
    earlier: Option<BuildState>,
    world: &World,
    at: TileCoord,
    body: &Body,
    floors: &[Arc<str>],
) -> Result<(Tile, BuildState), TooComplex> {
    let budget = &mut BuildBudget::default();
    let parts = Parts::near(world, at, body);
    let mut columns = Columns::of(world, at, body, floors, parts.lowest())?;
    parts.add_to(&mut columns, budget)?;
    let grid = Grid::new(&columns, body)?;
    let mut state = match earlier.filter(|state| state.is_reusable() && state.can_become(&columns, &grid)) {
        Some(state) => state.updated(columns, budget)?,
        None => BuildState::new(Heightfield::new(columns, grid, *body, budget)?)?,
    };
    Ok((state.finish(budget)?, state))
}

/// What the costly stages of a build have made.
pub(crate) struct BuildState {
    pub heightfield: Heightfield,
    pub mesh: RectMesh,
    pub borders: Vec<Border>,
    pub moves: Vec<SpanMove>,
    /// Whether it was mended rather than made anew.
    pub is_incremental: bool,
}

impl BuildState {
    fn new(heightfield: Heightfield) -> Result<Self, TooComplex> {
        let mesh = RectMesh::of(&heightfield, Connectivity::of(&heightfield))?;
        let borders = Vec::with_capacity(2 * mesh.rectangles.len());
        let moves = Vec::with_capacity(heightfield.spans.len() / 8);
        let mut state = Self { heightfield, mesh, borders, moves, is_incremental: false };
        walk_portals::find_borders(&state.heightfield, &state.mesh, 0, &mut state.borders);
        state.find_moves()?;
        Ok(state)
    }

    /// Follows up the passages that joining has noted.
    pub fn find_moves(&mut self) -> Result<(), TooComplex> {
        walk_portals::find_walks(&mut self.heightfield, &self.mesh.connectivity, &mut self.moves)?;
        if self.heightfield.body.jumps {
            jump_links::find_jumps(&mut self.heightfield, &self.mesh.connectivity, &mut self.moves)?;
        }
        (self.mesh.connectivity.departures, self.mesh.connectivity.ledges) = Default::default();
        Ok(())
    }

    fn finish(&mut self, budget: &mut BuildBudget) -> Result<Tile, TooComplex> {
        let Self { heightfield, mesh, borders, moves, .. } = self;
        let mut crossings = Crossings::of(heightfield, mesh, moves);
        if heightfield.has_platforms {
            walk_portals::find_mounts(heightfield, mesh, &mut crossings)?;
        }
        climb_links::find_climbs(heightfield, mesh, &mut crossings, budget)?;
        let mut polygons = Vec::with_capacity(mesh.polygons.len() + 1);
        polygons.extend_from_slice(&mesh.polygons);
        mesh.polygons.truncate(mesh.rectangles.len());

        let roots = components::find_roots(polygons.len(), borders);
        let index = PolygonIndex::of(&polygons);
        polygons.push(Polygon::new([0; 2], [0; 2], 0..=0, Labels::NONE, mesh.height_runs.len())?);
        at_most(polygons.len(), 1 << POLYGON_BITS)?;
        let Stowed { traversals, portals, exits, first_portals, exit_sides, edges } =
            crossings.stow(&polygons, borders)?;
        let (components, members) = components::number(&polygons, roots, &exit_sides);
        for (index, polygon) in polygons.iter_mut().enumerate() {
            polygon.set_connections(
                first_portals[index],
                members.get(index).copied().unwrap_or(0),
                exit_sides[index],
            )?;
        }
        let labels = components
            .iter()
            .map(|component| component.labels)
            .chain(traversals.iter().map(|traversal| traversal.labels));
        Ok(Tile {
            built_in: labels.fold(Labels::NONE, Labels::with),
            exit_sides: components.iter().fold(0, |sides, component| sides | component.exits),
            edges: components::connect(&edges, &members),
            polygons: polygons.into(),
            height_runs: mesh.height_runs[..].into(),
            exits,
            index,
            portals,
            traversals: traversals.into(),
            components: components.into(),
            named: heightfield.columns.labels.sets().into(),
            unsent: heightfield.columns.unsent,
        })
    }

    pub fn trim(&mut self) {
        trim(&mut self.heightfield.spans);
        trim(&mut self.mesh.connectivity.neighbours);
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.heightfield.bytes()
            + self.mesh.bytes()
            + capacity_bytes(&self.borders)
            + capacity_bytes(&self.moves)
    }
}
