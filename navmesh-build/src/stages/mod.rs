//! The build pipeline: from the blocks of 32 × 32 columns to a navmesh tile. `docs/architecture.md` has a picture of
//! each stage.
//!
//! It follows Recast's outline, but the input is boxes, so block shapes and the radius stay exact:
//!
//! | Stage | Result | In Recast |
//! |---|---|---|
//! | 1, 2. [`rasterize`], [`mod@rasterize_parts`] | each column's free intervals, and boxes | `rcRasterizeTriangles` |
//! | 3. [`grid`] | cells, as large as the geometry allows | a fixed cell size |
//! | 4. [`heightfield`] | the spans where the body fits | `rcCompactHeightfield`, `rcErodeWalkableArea` |
//! | 5. [`connectivity`] | which spans are one surface | the spans' connections |
//! | 6. [`rectangles`] | polygons, with exact heights | regions, contours, polygon mesh, detail mesh |
//! | 7-9. [`walk_portals`], [`jumps`], [`climbs`] | moves between surfaces | off-mesh links, by hand |
//! | 10. [`polygon_graph`] | the moves as portals between polygons | Detour's links |
//! | 11. [`components`] | the surfaces, for reachability | |
//! | 12. [`pack`] | the tile | `dtCreateNavMeshData` |
//!
//! A tile is a pure function of the arguments of [`build_tile`].

mod climbs;
mod components;
mod connectivity;
mod grid;
mod heightfield;
pub mod incremental;
mod jumps;
mod mounts;
mod pack;
mod polygon_graph;
mod pool;
pub mod rasterize;
mod rasterize_parts;
mod raw_portal;
mod rectangles;
#[cfg(test)]
mod tests;
mod walk_portals;

use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::TileCoord;

use self::climbs::find_climbs;
use self::components::find_components;
use self::connectivity::connect_spans;
use self::grid::lay_grid;
use self::heightfield::build_heightfield;
use self::jumps::find_jumps;
use self::pack::pack_tile;
use self::polygon_graph::connect_polygons;
use self::rasterize::rasterize_blocks;
use self::rasterize_parts::{Parts, rasterize_parts};
use self::rectangles::merge_rectangles;
use self::walk_portals::find_walks;
use crate::body::Body;
use crate::limits::{BuildBudget, TooComplex};
use crate::tile::Tile;

/// Builds a tile, labelling the floors whose block is named in `floors`.
pub fn build_tile(
    world: &World,
    at: TileCoord,
    body: &Body,
    floors: &[Arc<str>],
) -> Result<Tile, TooComplex> {
    let budget = &mut BuildBudget::default();
    let parts = Parts::near(world, at, body);

    let columns = rasterize_blocks(world, at, body, floors, parts.lowest())?;
    let columns = rasterize_parts(columns, &parts, budget)?;
    let grid = lay_grid(&columns, body)?;
    let mut heightfield = build_heightfield(columns, grid, body, budget)?;
    let connectivity = connect_spans(&heightfield);
    let mesh = merge_rectangles(&heightfield, connectivity)?;
    // These three change the heightfield only by adding combinations of labels to its table.
    let walks = find_walks(&mut heightfield, &mesh.connectivity)?;
    let jumps = find_jumps(&mut heightfield, &mesh.connectivity)?;
    let climbs = find_climbs(&mut heightfield, &mesh, budget)?;
    let graph = connect_polygons(&heightfield, &mesh, &[&walks, &jumps], climbs)?;
    let components = find_components(&graph);
    pack_tile(graph, components, &mesh.height_runs, &heightfield.columns)
}
