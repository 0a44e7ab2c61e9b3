//! Off-mesh connections for what Recast does not find by itself: drops, one-block gaps and ladders.

use std::collections::HashSet;

use voxnav_fixtures::oracle::Column;

use super::input::TileColumns;
use super::{CLIMB, MAX_DROP, Settings, area};
use crate::bench_world::TileAt;

/// Every link is one more polygon to store and search, so a ledge gets one in each square of this side.
const SPACING: i32 = 4;
const DIRECTIONS: [[i32; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];

pub struct Link {
    pub ends: [[f32; 3]; 2],
    pub area: u8,
    pub both_ways: bool,
}

/// The links that start in a tile, between two heights.
pub fn find(nearby: &TileColumns, at: TileAt, [bottom, top]: [f64; 2], settings: &Settings) -> Vec<Link> {
    let height = settings.height;
    let mut links = Vec::new();
    let mut served = HashSet::new();
    let columns = |axis: usize| at[axis] * settings.tile_side..(at[axis] + 1) * settings.tile_side;
    for (x, z) in columns(1).flat_map(|z| columns(0).map(move |x| (x, z))) {
        let here = nearby.column(x, z);
        for y in floors(here, height).filter(|y| (bottom..=top).contains(y)) {
            for [dx, dz] in DIRECTIONS {
                let mut add = |blocks: i32, landing: f64, area: u8| {
                    let square = [x, z].map(|v| v.div_euclid(SPACING));
                    if served.insert((square, [dx, dz], y as i32, landing as i32, area)) {
                        let centre = |x: i32, y: f64, z: i32| [x as f32 + 0.5, y as f32, z as f32 + 0.5];
                        let ends = [centre(x, y, z), centre(x + dx * blocks, landing, z + dz * blocks)];
                        links.push(Link { ends, area, both_ways: area == area::CLIMB });
                    }
                };
                let next = nearby.column(x + dx, z + dz);
                if let Some([_, ladder_top]) = here.climbable_runs().find(|run| (run[0] - y).abs() <= CLIMB) {
                    for exit in floors(next, height).filter(|&exit| exit > y + CLIMB && exit <= ladder_top) {
                        add(1, exit, area::CLIMB);
                    }
                }
                if !next.is_sent || !is_free(next, y - CLIMB, y + height) {
                    continue;
                }
                let below = floors(next, height).filter(|&floor| floor < y).last();
                if let Some(floor) = below.filter(|&f| y - f <= MAX_DROP && is_free(next, f, y)) {
                    add(1, floor, area::GROUND);
                }
                let across = floors(nearby.column(x + 2 * dx, z + 2 * dz), height);
                for landing in across.filter(|landing| (landing - y).abs() <= 1.0) {
                    let apex = y.max(landing);
                    if is_free(here, y, apex + height) && is_free(next, y, apex + height) {
                        add(2, landing, area::JUMP);
                    }
                }
            }
        }
    }
    links
}

/// The heights at which a body stands in the middle of a column, lowest first.
fn floors(column: &Column, height: f64) -> impl Iterator<Item = f64> {
    let tops = column.solids.iter().filter(|solid| solid.holds_middle()).map(|solid| solid.max[1]);
    tops.filter(move |&y| is_free(column, y, y + height))
}

fn is_free(column: &Column, bottom: f64, top: f64) -> bool {
    let mut in_the_way = column.solids.iter().filter(|solid| solid.obstructs && solid.holds_middle());
    !in_the_way.any(|solid| solid.max[1] > bottom && solid.min[1] < top) && !column.has("lava", bottom, top)
}
