//! Whether a body is inside a block, judged from the blocks alone.

use std::collections::HashMap;

use navmesh_query::Options;
use navmesh_world::World;
use voxnav_fixtures::oracle::Column;

/// Less than this is touching.
const TOUCH: f64 = 2e-4;
/// How far a block's box may stick out of its column.
const OVERHANG: f64 = 0.25;

pub struct Overlaps<'a> {
    world: &'a World,
    body: &'a Options,
    columns: HashMap<[i32; 2], Column>,
}

impl<'a> Overlaps<'a> {
    pub fn new(world: &'a World, body: &'a Options) -> Self {
        Self { world, body, columns: HashMap::new() }
    }

    pub fn at(&mut self, [x, y, z]: [f64; 3]) -> bool {
        let wide = self.body.radius - TOUCH;
        let (min, max) =
            ([x - wide, y + TOUCH, z - wide], [x + wide, y + self.body.height - TOUCH, z + wide]);
        let span =
            |axis: usize| (min[axis] - OVERHANG).floor() as i32..=(max[axis] + OVERHANG).floor() as i32;
        span(0).flat_map(|x| span(2).map(move |z| [x, z])).any(|[x, z]| {
            let column = self.columns.entry([x, z]).or_insert_with(|| Column::read(self.world, x, z, false));
            let mut solids = column.solids.iter().filter(|solid| solid.obstructs);
            solids.any(|solid| (0..3).all(|axis| min[axis] < solid.max[axis] && solid.min[axis] < max[axis]))
        })
    }
}
