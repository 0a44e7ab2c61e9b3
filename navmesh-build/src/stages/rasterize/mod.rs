//! Stage 1, rasterisation: reads the blocks of a tile and its halo into [`Columns`].
//!
//! Boxes that fill a column, as nearly all do, become the free [`Interval`]s between them. Any other box becomes an
//! [`Obstacle`], and perhaps a [`Support`]. Lava, hazards, doors and named floors become [`Zone`]s.

pub mod reader;
mod shifted;
mod supports;

use std::ops::Range;
use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::{Chunk, ChunkCoord, TileCoord};

use self::reader::Reader;
use self::supports::Selection;
use super::pool::capacity_bytes;
use crate::body::Body;
use crate::limits::{MAX_BOXES, TooComplex, at_most};
use crate::tile::labels::{LabelTable, Labels};
use crate::units::{NO_CEILING, Rect, TILE_COLUMNS, UNIT};

/// A range of heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub floor: i32,
    pub ceiling: i32,
}

/// What the top of an obstacle is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Surface {
    /// A level floor.
    Solid,
    /// The core of a shifted block, such as bamboo, which brings its own support.
    Shifted,
    /// Round such a core, where the body may or may not rest on the block. It is no foothold.
    Fringe,
    /// One step of a rotated part, which goes on in the next cell.
    Slope,
    /// The same, too steep to stand on.
    Steep,
    /// A floor that obstructs nothing: the top of scaffolding.
    Platform,
}

impl Surface {
    /// Whether it belongs to a rotated part.
    pub fn is_rotated(self) -> bool {
        matches!(self, Self::Slope | Self::Steep)
    }
}

/// A box that does not fill its column, grown by the body's radius (a Minkowski sum): the body meets it when its
/// centre is inside `rect`.
///
/// For a block the heights are exact. For a part, `bottom` and `top` bound it from outside, and `underside` and
/// `min_top` from inside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Obstacle {
    pub rect: Rect,
    pub bottom: i32,
    /// The highest that its real bottom may be. Only a part's differs from `bottom`.
    pub underside: i32,
    pub top: i32,
    /// The lowest that its real top may be. On the fringe of a part, which the body may miss, it is
    /// [`NO_FLOOR`](crate::units::NO_FLOOR).
    pub min_top: i32,
    pub surface: Surface,
    /// Which of the tile's parts it belongs to.
    pub part: Option<u32>,
}

impl Obstacle {
    /// One whose heights are exact.
    pub fn new(rect: Rect, bottom: i32, top: i32, surface: Surface) -> Self {
        Self { rect, bottom, underside: bottom, top, min_top: top, surface, part: None }
    }
}

/// The top of a box at its own size, not grown: where it is floor under the body's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Support {
    pub rect: Rect,
    pub top: i32,
}

/// What a zone does to the spans in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Labels the places whose feet are in the zone.
    Feet(Labels),
    /// Labels the places whose floor under the centre is in the zone.
    Ground(Labels),
    /// Labels the places whose feet are in the zone, unless a floor in it is under the centre. It names a shifted
    /// block, whose support is smaller than its real top.
    Over(Labels),
    /// The floor under this lava is no ground for a body above it: one a little off its line would fall in.
    Lava,
    /// The point of a stalagmite, on which no fall higher than a step may end.
    Spike,
}

/// A volume that marks spans, as Recast's `rcMarkBoxArea` does: `rect`, from `low` to `high` inclusive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Zone {
    pub rect: Rect,
    pub low: i32,
    pub high: i32,
    pub effect: Effect,
}

/// A stack of climbable blocks: ladders, vines or scaffolding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ladder {
    pub column: [i32; 2],
    pub bottom: i32,
    pub top: i32,
}

/// One column's ranges in the lists of [`Columns`].
#[derive(Clone, Default)]
struct Column {
    free: Range<u32>,
    water: Range<u32>,
    obstacles: Range<u32>,
}

/// The rasterised world: all that a tile is built from, in the tile's own coordinates.
pub(crate) struct Columns {
    /// How many columns it has beyond each edge of the tile.
    pub halo: i32,
    /// Row by row, from the halo's north-west corner.
    by_column: Vec<Column>,
    free: Vec<Interval>,
    water: Vec<Interval>,
    pub obstacles: Vec<Obstacle>,
    pub supports: Vec<Support>,
    pub zones: Vec<Zone>,
    pub ladders: Vec<Ladder>,
    /// The unsent chunks among the 4 × 4 round the tile, as bit `4 × z + x`.
    pub unsent: u16,
    /// The named labels of the zones, and the combinations that later stages make of them.
    pub labels: LabelTable,
}

/// Reads the blocks. `lowest_part` is a height that no part is under: no floor lies below both it and the lowest
/// section.
pub(super) fn rasterize_blocks(
    world: &World,
    at: TileCoord,
    body: &Body,
    floors: &[Arc<str>],
    lowest_part: i32,
) -> Result<Columns, TooComplex> {
    let halo = body.halo();
    let width = (TILE_COLUMNS + 2 * halo) as usize;
    let mut columns = Columns {
        halo,
        by_column: vec![Column::default(); width * width],
        free: Vec::with_capacity(4 * width * width),
        water: Vec::new(),
        obstacles: Vec::new(),
        supports: Vec::new(),
        zones: Vec::new(),
        ladders: Vec::new(),
        unsent: 0,
        labels: LabelTable::new(),
    };
    // The tile's 2 × 2 chunks, and a ring round them for the halo.
    let chunks: [Option<Arc<Chunk>>; 16] = std::array::from_fn(|index| {
        let (x, z) = (index as i32 % 4 - 1, index as i32 / 4 - 1);
        world.chunk(ChunkCoord { x: at.x * 2 + x, z: at.z * 2 + z })
    });
    let bottoms = chunks.iter().flatten().filter_map(|chunk| chunk.sections().first());
    let lowest = bottoms.map(|(y, _)| y * 16 * UNIT).fold(lowest_part, i32::min);
    let origin = [at.x * TILE_COLUMNS, at.z * TILE_COLUMNS];
    let mut reader = Reader { columns: &mut columns, body, floors, origin, lowest, solids: Vec::new() };
    for (index, chunk) in chunks.iter().enumerate() {
        match chunk {
            Some(chunk) => reader.read_chunk(chunk, [index % 4, index / 4].map(|i| i as i32 * 16 - 16))?,
            None => reader.columns.unsent |= 1 << index,
        }
    }
    let needs_all = !floors.is_empty() || lowest_part < NO_CEILING;
    let selection = if needs_all { Selection::All } else { Selection::Needed };
    let supports = supports::find(&columns, body, selection);
    columns.supports.extend(supports);
    Ok(columns)
}

impl Columns {
    /// How many columns a side has, with the halo.
    pub fn width(&self) -> usize {
        (TILE_COLUMNS + 2 * self.halo) as usize
    }

    /// The intervals between the boxes that fill a column, where the body fits, lowest first. Columns count from the
    /// halo's corner. An unsent column has none.
    #[inline]
    pub fn free(&self, x: usize, z: usize) -> &[Interval] {
        let range = &self.by_column[z * self.width() + x].free;
        &self.free[range.start as usize..range.end as usize]
    }

    /// The heights that water fills in a column, lowest first.
    #[inline]
    pub fn water(&self, x: usize, z: usize) -> &[Interval] {
        let range = &self.by_column[z * self.width() + x].water;
        &self.water[range.start as usize..range.end as usize]
    }

    /// The obstacles of a column's own blocks.
    pub fn obstacles_in(&self, x: usize, z: usize) -> &[Obstacle] {
        let range = &self.by_column[z * self.width() + x].obstacles;
        &self.obstacles[range.start as usize..range.end as usize]
    }

    pub fn bytes(&self) -> usize {
        let boxes = capacity_bytes(&self.obstacles)
            + capacity_bytes(&self.supports)
            + capacity_bytes(&self.zones)
            + capacity_bytes(&self.ladders);
        capacity_bytes(&self.by_column) + capacity_bytes(&self.free) + capacity_bytes(&self.water) + boxes
    }

    pub fn check_size(&self) -> Result<(), TooComplex> {
        at_most(self.obstacles.len() + self.supports.len() + self.zones.len(), MAX_BOXES)
    }
}
