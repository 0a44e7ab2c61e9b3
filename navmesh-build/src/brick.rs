//! Where bricks lie, and what each depends on.
//!
//! A *brick* is the unit of building: 8 × 8 columns, and for most bodies 32 blocks of height. It holds the standing
//! places whose floors are in it. Its *window* is the larger box of blocks that decides them and the moves out of them.

use std::ops::{Range, RangeInclusive};

use navmesh_world::internal::{BlockBox, ChunkCoord};

use crate::body::Body;
use crate::units::{BRICK, BRICK_COLUMNS, Rect, UNIT};

/// The height of a brick in blocks, unless its window would be too high. Lower bricks rebuild no faster, since a word
/// holds a whole column of the window, and their faces would cut more polygons.
const FULL_HEIGHT: i32 = 32;
/// The most blocks in the height of a window. The last bit of a column's word stays free, for the open air above.
const MAX_LEVELS: i32 = 63;
/// The height at which layer 0 starts. Games put their ground near 0 or near 64, which is then mid-brick.
const FIRST_FLOOR: i32 = -16;

/// A brick's place in its cluster. They sort from the bottom up, and row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BrickCoord {
    pub layer: i32,
    /// 0 or 1 each.
    pub z: u8,
    pub x: u8,
}

impl BrickCoord {
    /// The four bricks of each layer in a range.
    pub fn all_in(layers: RangeInclusive<i32>) -> impl Iterator<Item = Self> {
        layers.flat_map(|layer| [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, z]| Self { layer, z, x }))
    }

    /// What it covers in the xz plane.
    #[inline]
    pub fn rect(self) -> Rect {
        let min = [self.x, self.z].map(|at| i32::from(at) * BRICK);
        Rect { min, max: min.map(|at| at + BRICK) }
    }
}

/// How one body's navmesh is cut into layers of bricks. All lengths are in blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layers {
    height: i32,
    /// How far a window reaches below its brick, above it, and to each side.
    below: i32,
    above: i32,
    border: i32,
}

impl Layers {
    /// For a cluster that holds nothing for any body.
    pub const ANY: Self = Self { height: FULL_HEIGHT, below: 0, above: 0, border: 0 };

    pub fn of(body: &Body) -> Self {
        let blocks = |units: i32| (units + UNIT - 1) / UNIT;
        // A block's box may reach half a block above its cell, and a quarter below.
        let below = blocks(body.longest_descent() + body.reach()) + 2;
        let above = blocks(body.highest_room()) + 1;
        Self { height: FULL_HEIGHT.min(MAX_LEVELS - below - above), below, above, border: body.border() }
    }

    /// The layer that holds a floor, whose height is in units.
    #[inline]
    pub fn holding(self, floor: i32) -> i32 {
        (floor - FIRST_FLOOR * UNIT).div_euclid(self.height * UNIT)
    }

    /// How many layers up or down a move may land.
    pub fn furthest_move(self) -> i32 {
        (self.below.max(self.above) + self.height - 1) / self.height
    }

    /// The layers whose windows take in some of a range of blocks' heights.
    pub fn seeing(self, low: i32, high: i32) -> RangeInclusive<i32> {
        self.holding((low - self.above) * UNIT)..=self.holding((high + self.below) * UNIT)
    }

    pub fn window(self, cluster: ChunkCoord, brick: BrickCoord) -> Window {
        let bottom = FIRST_FLOOR + brick.layer * self.height;
        Window {
            origin: [cluster.x * 16, cluster.z * 16],
            rect: brick.rect(),
            floors: bottom * UNIT..(bottom + self.height) * UNIT,
            first_column: brick.rect().min.map(|at| at / UNIT - self.border),
            width: (BRICK_COLUMNS + 2 * self.border) as usize,
            base: bottom - self.below,
            levels: self.below + self.height + self.above,
        }
    }
}

/// A brick and the blocks round it, in its cluster's coordinates.
///
/// A *level* is a height in blocks above the window's base. So a set of heights in a column is one word, with a bit for
/// each level.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    /// The world's column at the cluster's corner.
    pub origin: [i32; 2],
    /// The brick itself, and the heights of its floors. In units.
    pub rect: Rect,
    pub floors: Range<i32>,
    /// The window's north-west column, and how many columns a side has.
    pub first_column: [i32; 2],
    pub width: usize,
    /// The y of level 0, and how many levels there are.
    pub base: i32,
    pub levels: i32,
}

impl Window {
    /// In the world's coordinates.
    pub fn blocks(&self) -> BlockBox {
        let [x, z] = [0, 1].map(|i| self.origin[i] + self.first_column[i]);
        let last = self.width as i32 - 1;
        BlockBox { min: [x, self.base, z], max: [x + last, self.base + self.levels - 1, z + last] }
    }

    /// The height in units at which a level starts.
    #[inline]
    pub fn height_of(&self, level: u32) -> i32 {
        (self.base + level as i32) * UNIT
    }

    /// The level that holds a height, or the nearest that a word has.
    #[inline]
    pub fn level_of(&self, height: i32) -> u32 {
        ((height - self.base * UNIT).max(0) as u32 / UNIT as u32).min(63)
    }

    /// The levels from the one that holds `low` to the one that holds `high`.
    #[inline]
    pub fn levels_between(&self, low: i32, high: i32) -> u64 {
        u64::MAX << self.level_of(low) & u64::MAX >> (63 - self.level_of(high))
    }

    /// The levels of the brick itself.
    #[inline]
    pub fn own_levels(&self) -> u64 {
        self.levels_between(self.floors.start, self.floors.end - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_body_still_has_bricks_that_are_higher_than_its_step() {
        let body = Body {
            radius: 4 * UNIT,
            height: 16 * UNIT,
            step: 4 * UNIT,
            drop: 16 * UNIT,
            max_gap: 4,
            climbs_walls: true,
            opens_doors: false,
        };
        assert!(Layers::of(&body).height * UNIT > body.step);
    }

    #[test]
    fn a_layer_sees_a_block_if_its_window_holds_it() {
        let layers = Layers::of(&Body {
            radius: 48,
            height: 288,
            step: 192,
            drop: 480,
            max_gap: 1,
            climbs_walls: false,
            opens_doors: false,
        });
        for (y, layer) in (-70..70).flat_map(|y| (-4..4).map(move |layer| (y, layer))) {
            let blocks = layers.window(ChunkCoord { x: 0, z: 0 }, BrickCoord { layer, z: 0, x: 0 }).blocks();
            assert_eq!(layers.seeing(y, y).contains(&layer), (blocks.min[1]..=blocks.max[1]).contains(&y));
        }
    }
}
