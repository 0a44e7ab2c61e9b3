//! The build pipeline: from the blocks of a window to the polygons and portals of one brick. `docs/architecture.md` has
//! a picture of each stage.
//!
//! It follows Recast's outline, but the input is boxes, so block shapes and the radius stay exact:
//!
//! | Stage | Result | In Recast |
//! |---|---|---|
//! | 1, 2. [`rasterize`], [`mod@rasterize_parts`] | a word of cubes for each column, and the other boxes | `rcRasterizeTriangles` |
//! | 3. [`buried`], [`grid`] | cells, as large as the geometry allows | a fixed cell size |
//! | 4. [`heightfield`] | the spans where the body fits | `rcCompactHeightfield`, `rcErodeWalkableArea` |
//! | 5. [`connectivity`], [`catwalks`] | which spans are one surface | the spans' connections |
//! | 6. [`rectangles`] | polygons, with exact heights | regions, contours, polygon mesh, detail mesh |
//! | 7. [`walk_portals`] | what lies beyond each polygon's sides | Detour's links |
//! | 8-10. [`jumps`], [`mounts`], [`climbs`] | the other moves | off-mesh links, by hand |
//!
//! Most of a world is whole cubes. There, a stage handles all the heights of a cell at once, as the bits of a word. Those
//! words only spare it from asking the [step rules](heightfield::step_rules), which hold for any boxes, and a test builds
//! bricks both ways.
//!
//! A brick is a pure function of the blocks and parts in its window, the body, what it opens and the named floors.

mod buried;
mod catwalks;
mod climbs;
mod connectivity;
mod grid;
mod heightfield;
mod jumps;
mod mounts;
pub mod rasterize;
pub mod rasterize_parts;
mod raw_portal;
mod rectangles;
#[cfg(test)]
mod tests;
mod walk_portals;

use self::buried::drop_buried;
use self::catwalks::find_catwalks;
use self::climbs::find_climbs;
use self::connectivity::connect_spans;
use self::grid::lay_grid;
use self::heightfield::build_heightfield;
use self::jumps::corners::find_corner_jumps;
use self::jumps::find_jumps;
use self::mounts::find_mounts;
use self::rasterize::shifted::Shifts;
use self::rasterize::{Columns, Source, rasterize_blocks};
use self::rasterize_parts::{Parts, rasterize_parts};
use self::rectangles::{RectMesh, merge_rectangles};
use self::walk_portals::find_walks;
use crate::body::Body;
use crate::brick::Window;
use crate::cluster::assemble::{Brick, BrickPortal};
use crate::cluster::labels::LabelTable;
use crate::cluster::polygon::Polygon;
use crate::limits::{BuildBudget, TooComplex};

/// A brick's nodes, which are polygons without area, and the portals to, from and between them.
#[derive(Default)]
pub(crate) struct Nodes {
    polygons: Vec<Polygon>,
    portals: Vec<BrickPortal>,
}

impl Nodes {
    /// The index that the next one gets. They are numbered after the polygons of the mesh.
    fn next_index(&self, mesh: &RectMesh) -> u32 {
        (mesh.polygons.len() + self.polygons.len()) as u32
    }
}

pub(crate) fn build_brick(
    source: &Source,
    window: Window,
    budget: &mut BuildBudget,
) -> Result<Brick, TooComplex> {
    run_stages(source, window.clone(), Shifts::Exact, budget)
        .or_else(|TooComplex| run_stages(source, window, Shifts::Coarse, budget))
}

fn run_stages(
    source: &Source,
    window: Window,
    shifts: Shifts,
    budget: &mut BuildBudget,
) -> Result<Brick, TooComplex> {
    let mut labels = LabelTable::new();
    let parts = Parts::within(source, &window);
    let part_levels = parts.levels(&window);
    let Some(columns) = rasterize_blocks(source, window, part_levels, shifts, &mut labels, budget)? else {
        return Ok(Brick::default());
    };
    let columns = rasterize_parts(columns, &parts, &mut labels, budget)?;
    mesh_columns(columns, source.body, labels, budget)
}

/// Stages 3 to 10.
fn mesh_columns(
    mut columns: Columns,
    body: &Body,
    mut labels: LabelTable,
    budget: &mut BuildBudget,
) -> Result<Brick, TooComplex> {
    drop_buried(&mut columns, body);
    let grid = lay_grid(&columns, body, budget)?;
    let heightfield = build_heightfield(columns, grid, body, &mut labels, budget)?;
    let may_have_nodes = !heightfield.columns.ladders.is_empty() || body.climbs_walls || body.jumps_far();
    if !heightfield.has_own_places() && !may_have_nodes {
        return Ok(Brick::default());
    }
    let mut connectivity = connect_spans(&heightfield, budget)?;
    let catwalks = find_catwalks(&heightfield);
    catwalks.set_apart(&heightfield, &mut connectivity);
    let mesh = merge_rectangles(&heightfield, &connectivity, budget)?;
    let mut portals = find_walks(&mesh, &mut labels, budget)?;
    portals.extend(find_jumps(&mesh, &mut labels, budget)?);
    portals.extend(find_mounts(&mesh, budget)?);
    catwalks.mark_portals(&mesh, &mut portals);
    let mut nodes = find_climbs(&mesh, &mut labels, budget)?;
    if body.jumps_far() {
        find_corner_jumps(&mesh, &mut nodes, &mut labels, budget)?;
    }

    let mut portals: Vec<_> = portals.iter().map(|portal| portal.finished()).chain(nodes.portals).collect();
    portals.sort_by_key(|portal| portal.from);
    let mut polygons = mesh.polygons;
    polygons.extend(nodes.polygons);
    Ok(Brick { polygons, height_runs: mesh.height_runs, portals, named: labels.into_sets() })
}
