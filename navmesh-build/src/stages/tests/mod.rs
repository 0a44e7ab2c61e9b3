//! Tests of the stages on drawn scenes, and the picture of them in the manual.

mod each_stage;
mod picture;
mod shortcuts;
mod svg;
mod words;

use navmesh_world::World;
use navmesh_world::internal::ChunkCoord;
use voxnav_fixtures::Scene;

use super::*;
use crate::brick::{BrickCoord, Layers};
use crate::builder::build_cluster;
use crate::cluster::Cluster;
use crate::stages::grid::{Cell, Grid};
use crate::stages::heightfield::Heightfield;
use crate::stages::heightfield::span::Span;
use crate::stages::rectangles::RectMesh;
use crate::units::{NO_FLOOR, UNIT};

/// 0.6 wide and 1.8 high. It steps up 1.25 and drops 3.
const PLAYER: Body = Body {
    radius: 48,
    height: 288,
    step: 200,
    drop: 3 * UNIT,
    max_gap: 1,
    climbs_walls: false,
    opens_doors: true,
};

const ORIGIN: ChunkCoord = ChunkCoord { x: 0, z: 0 };

fn budget() -> BuildBudget {
    BuildBudget::new(BuildBudget::OF_CLUSTER)
}

/// Runs the pipeline on the brick at the origin, as far as the stage that is asked for and no further.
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
        let source = Source::read(&self.world, ORIGIN, &self.body, &[]);
        let window = Layers::of(&self.body).window(ORIGIN, BrickCoord { layer: 0, z: 0, x: 0 });
        let parts = Parts::within(&source, &window);
        let labels = &mut LabelTable::new();
        let columns = rasterize_blocks(&source, window, u64::MAX, Shifts::Exact, labels, &mut budget())
            .unwrap()
            .unwrap();
        rasterize_parts(columns, &parts, labels, &mut budget()).unwrap()
    }

    fn grid(&self) -> Grid {
        lay_grid(&self.columns(), &self.body, &mut budget()).unwrap()
    }

    fn heightfield(&self) -> Heightfield {
        build_heightfield(self.columns(), self.grid(), &self.body, &mut LabelTable::new(), &mut budget())
            .unwrap()
    }

    fn with_mesh<T>(&self, read: impl FnOnce(&RectMesh) -> T) -> T {
        let heightfield = self.heightfield();
        let connectivity = connect_spans(&heightfield, &mut budget()).unwrap();
        read(&merge_rectangles(&heightfield, &connectivity, &mut budget()).unwrap())
    }

    fn brick(&self) -> Brick {
        mesh_columns(self.columns(), &self.body, LabelTable::new(), &mut budget()).unwrap()
    }

    fn cluster(&self) -> Cluster {
        build_cluster(&self.world, ORIGIN, &self.body, &[]).unwrap()
    }
}

/// A length in blocks.
fn blocks(units: impl Into<i32>) -> f64 {
    f64::from(units.into()) / f64::from(UNIT)
}

/// The number of a column of the brick.
fn column_at(columns: &Columns, [x, z]: [i32; 2]) -> usize {
    let window = &columns.window;
    (z - window.first_column[1]) as usize * window.width + (x - window.first_column[0]) as usize
}

/// The y of each level in a word.
fn heights_in(columns: &Columns, word: u64) -> Vec<i32> {
    (0..64).filter(|level| word >> level & 1 == 1).map(|level| columns.window.base + level).collect()
}

/// The brick's cells along x, through the middle of a row of blocks.
fn cells_of_row(grid: &Grid, z: i32) -> impl Iterator<Item = Cell> + use<> {
    let row = grid.axes[1].cell_at(z * UNIT + UNIT / 2);
    grid.axes[0].inner.clone().map(move |x| [x, row])
}

fn standing_places(heightfield: &Heightfield, cell: Cell) -> impl Iterator<Item = Span> {
    heightfield.spans_from(cell, NO_FLOOR).filter(|span| span.is_standing_place(&heightfield.body))
}
