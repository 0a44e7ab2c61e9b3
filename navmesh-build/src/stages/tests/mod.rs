//! Tests of the stages on drawn scenes, and the picture of them in the manual.

mod each_stage;
mod picture;
mod svg;

use navmesh_world::World;
use navmesh_world::internal::TileCoord;
use voxnav_fixtures::Scene;

use super::*;
use crate::stages::grid::{Cell, Grid};
use crate::stages::heightfield::Heightfield;
use crate::stages::polygon_graph::PolygonGraph;
use crate::stages::rasterize::Columns;
use crate::stages::rectangles::RectMesh;
use crate::units::UNIT;

/// 0.6 wide and 1.8 high. It steps up 1.25 and drops 3.
const PLAYER: Body =
    Body { radius: 48, height: 288, step: 200, drop: 3 * UNIT, jumps: true, opens_doors: true };

const ORIGIN: TileCoord = TileCoord { x: 0, z: 0 };

/// Runs the pipeline on the tile at the origin, as far as the stage that is asked for and no further.
struct Pipeline {
    world: World,
    body: Body,
}

impl Pipeline {
    fn of(scene: &Scene) -> Self {
        Self { world: scene.world(), body: PLAYER }
    }

    fn side_view(drawing: &str) -> Self {
        Self::of(&Scene::side_view(drawing))
    }

    fn columns(&self) -> Columns {
        let parts = Parts::near(&self.world, ORIGIN, &self.body);
        let columns = rasterize_blocks(&self.world, ORIGIN, &self.body, &[], parts.lowest()).unwrap();
        rasterize_parts(columns, &parts, &mut BuildBudget::default()).unwrap()
    }

    fn grid(&self) -> Grid {
        lay_grid(&self.columns(), &self.body).unwrap()
    }

    fn heightfield(&self) -> Heightfield {
        build_heightfield(self.columns(), self.grid(), &self.body, &mut BuildBudget::default()).unwrap()
    }

    fn mesh(&self) -> (Heightfield, RectMesh) {
        let heightfield = self.heightfield();
        let mesh = merge_rectangles(&heightfield, connect_spans(&heightfield)).unwrap();
        (heightfield, mesh)
    }

    fn tile(&self) -> Tile {
        build_tile(&self.world, ORIGIN, &self.body, &[]).unwrap()
    }
}

/// Stages 7 to 10.
fn graph_of<'a>(heightfield: &mut Heightfield, mesh: &'a RectMesh) -> PolygonGraph<'a> {
    let walks = find_walks(heightfield, &mesh.connectivity).unwrap();
    let jumps = find_jumps(heightfield, &mesh.connectivity).unwrap();
    let climbs = find_climbs(heightfield, mesh, &mut BuildBudget::default()).unwrap();
    connect_polygons(heightfield, mesh, &[&walks, &jumps], climbs).unwrap()
}

/// A length in blocks.
fn blocks(units: impl Into<i32>) -> f64 {
    f64::from(units.into()) / f64::from(UNIT)
}

/// The tile's cells along x, through the middle of a row of blocks.
fn cells_of_row(grid: &Grid, z: i32) -> impl Iterator<Item = Cell> + use<> {
    let row = grid.axes[1].cell_at(z * UNIT + UNIT / 2);
    grid.axes[0].inner.clone().map(move |x| [x, row])
}

/// The indices of a cell's spans that are standing places.
fn standing_places(heightfield: &Heightfield, cell: Cell) -> impl Iterator<Item = usize> {
    heightfield.range(cell).filter(|&span| heightfield.spans[span].is_standing_place(&heightfield.body))
}
