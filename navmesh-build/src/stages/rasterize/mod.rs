//! Stage 1: reads the blocks of a tile and its halo into free intervals, boxes and zones.

pub mod reader;
pub mod shifted;
pub mod supports;

use std::ops::Range;
use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::{Chunk, ChunkCoord, TileCoord};

use self::reader::Reader;
use super::pool::capacity_bytes;
use crate::body::Body;
use crate::limits::{MAX_BOXES, TooComplex, at_most};
use crate::tile::labels::{LabelTable, Labels};
use crate::units::{NO_CEILING, Rect, UNIT};

/// A range of heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub floor: i32,
    pub ceiling: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Surface {
    Solid,
    /// The core of a shifted block, which brings its own support.
    Shifted,
    /// Round such a core, where the body may or may not rest on the block. It is no foothold.
    Fringe,
    /// One step of a rotated part, which goes on in the next cell.
    Slope,
    /// The same, too steep to stand on.
    Steep,
    /// A floor that obstructs nothing.
    Platform,
}

impl Surface {
    pub fn is_rotated(self) -> bool {
        matches!(self, Self::Slope | Self::Steep)
    }
}

/// A box that does not fill its column, grown by the radius: it acts on positions inside `rect`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Obstacle {
    pub rect: Rect,
    pub bottom: i32,
    /// The highest that its real bottom may be. Only a part's differs from `bottom`.
    pub underside: i32,
    pub top: i32,
    /// The lowest that its real top may be. On the fringe of a part, which the body may miss, it is none.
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

/// The top of a box at its own size, as floor under the centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Support {
    pub rect: Rect,
    pub top: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Labels the places whose feet are in the zone.
    Feet(Labels),
    /// Labels the places whose floor under the centre is in the zone.
    Ground(Labels),
    /// Labels the places whose feet are in the zone, unless a floor in it is under the centre. It names a shifted
    /// block, whose support is smaller than its real top.
    Over(Labels),
    /// The floor under this lava holds up nobody above it: a body a little off its line would fall in.
    Lava,
    /// The point of a stalagmite, on which no fall higher than a step may end.
    Spike,
}

/// Positions inside `rect` from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Zone {
    pub rect: Rect,
    pub low: i32,
    pub high: i32,
    pub effect: Effect,
}

/// Climbable blocks on top of each other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ladder {
    pub column: [i32; 2],
    pub bottom: i32,
    pub top: i32,
}

#[derive(Clone, Default)]
struct Column {
    free: Range<u32>,
    water: Range<u32>,
    obstacles: Range<u32>,
}

/// All that a tile is built from, in the tile's own coordinates.
pub(crate) struct Columns {
    pub halo: i32,
    by_column: Vec<Column>,
    free: Vec<Interval>,
    water: Vec<Interval>,
    pub obstacles: Vec<Obstacle>,
    pub supports: Vec<Support>,
    pub zones: Vec<Zone>,
    pub ladders: Vec<Ladder>,
    /// The unsent chunks among the 4 × 4 round the tile, as bit `4 × z + x`.
    pub unsent: u16,
    pub labels: LabelTable,
}

impl Columns {
    /// Reads the blocks. No floor lies below `lowest_part` or the lowest section.
    pub fn of(
        world: &World,
        at: TileCoord,
        body: &Body,
        floors: &[Arc<str>],
        lowest_part: i32,
    ) -> Result<Self, TooComplex> {
        let halo = body.halo();
        let width = (32 + 2 * halo) as usize;
        let mut columns = Self {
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
        let chunks: [Option<Arc<Chunk>>; 16] = std::array::from_fn(|index| {
            let (x, z) = (index as i32 % 4 - 1, index as i32 / 4 - 1);
            world.chunk(ChunkCoord { x: at.x * 2 + x, z: at.z * 2 + z })
        });
        let bottoms = chunks.iter().flatten().filter_map(|chunk| chunk.sections().first());
        let lowest = bottoms.map(|(y, _)| y * 16 * UNIT).fold(lowest_part, i32::min);
        let origin = [at.x * 32, at.z * 32];
        let mut reader = Reader { columns: &mut columns, body, floors, origin, lowest, solids: Vec::new() };
        for (index, chunk) in chunks.iter().enumerate() {
            match chunk {
                Some(chunk) => {
                    reader.read_chunk(chunk, [index % 4, index / 4].map(|i| i as i32 * 16 - 16))?
                }
                None => reader.columns.unsent |= 1 << index,
            }
        }
        let supports = supports::find(&columns, body, !floors.is_empty() || lowest_part < NO_CEILING);
        columns.supports.extend(supports);
        Ok(columns)
    }

    pub fn width(&self) -> usize {
        (32 + 2 * self.halo) as usize
    }

    /// The gaps between the boxes that fill a column, where the body fits. Columns count from the halo's corner.
    #[inline]
    pub fn free(&self, x: usize, z: usize) -> &[Interval] {
        let range = &self.by_column[z * self.width() + x].free;
        &self.free[range.start as usize..range.end as usize]
    }

    #[inline]
    pub fn water(&self, x: usize, z: usize) -> &[Interval] {
        let range = &self.by_column[z * self.width() + x].water;
        &self.water[range.start as usize..range.end as usize]
    }

    /// Those of a column's own blocks.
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
