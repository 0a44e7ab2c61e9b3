//! Stage 1, rasterisation: reads the blocks of a window into [`Columns`].
//!
//! Full cubes and water, which are nearly everything, become one word for each column. Any other box becomes an
//! [`Obstacle`] and a [`Support`]. Lava, hazards and doors become [`Zone`]s.

pub mod named_floors;
mod passable;
pub mod reader;
pub mod shifted;

use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::{Chunk, ChunkCoord, PlacedPart};

use self::named_floors::NamedFloors;
use self::reader::Reader;
use self::shifted::Shifts;
use crate::body::Body;
use crate::brick::Window;
use crate::cluster::labels::{LabelTable, Labels};
use crate::doors::Opens;
use crate::limits::{BuildBudget, MAX_BOXES, TooComplex, at_most};
use crate::units::{CLUSTER, NO_FLOOR, Rect, UNIT};

/// What the bricks of one cluster are built from.
pub(crate) struct Source<'a> {
    pub body: &'a Body,
    /// What the body opens, if it opens doors.
    pub opens: &'a Opens,
    /// The names of the blocks that are to label their tops, or their cells if they have no boxes. Sorted.
    pub floors: &'a [Arc<str>],
    /// The cluster's chunk and the eight round it, row by row. `None` is unsent.
    pub chunks: [Option<Arc<Chunk>>; 9],
    pub parts: Vec<Arc<PlacedPart>>,
}

impl<'a> Source<'a> {
    /// Decodes the chunks of a save if need be.
    pub fn read(world: &World, at: ChunkCoord, body: &'a Body, floors: &'a [Arc<str>]) -> Self {
        let chunks = Self::chunks_round(at).map(|at| world.chunk(at));
        let parts = if world.has_parts() { world.parts_near(at.tile()) } else { Vec::new() };
        Self { body, opens: Opens::BY_HAND, floors, chunks, parts }
    }

    pub fn chunks_round(at: ChunkCoord) -> [ChunkCoord; 9] {
        std::array::from_fn(|index| ChunkCoord {
            x: at.x + index as i32 % 3 - 1,
            z: at.z + index as i32 / 3 - 1,
        })
    }

    /// What the body opens, unless that is nothing.
    #[inline]
    fn opened(&self) -> Option<&Opens> {
        self.body.opens_doors.then_some(self.opens)
    }

    /// What the unsent chunks cover.
    fn unsent_squares(&self) -> Vec<Rect> {
        let unsent = (0..).zip(&self.chunks).filter(|(_, chunk)| chunk.is_none());
        let corners = unsent.map(|(index, _)| [index % 3 - 1, index / 3 - 1].map(|at| at * CLUSTER));
        corners.map(|min| Rect { min, max: min.map(|at| at + CLUSTER) }).collect()
    }

    /// The chunk that holds a column, which counts from the cluster's corner.
    #[inline]
    fn chunk_of(&self, [x, z]: [i32; 2]) -> Option<&Chunk> {
        self.chunks[((z >> 4) * 3 + (x >> 4) + 4) as usize].as_deref()
    }
}

/// What the top of an obstacle is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Surface {
    /// A level floor.
    Solid,
    /// The same, of a box that fills its column, as a slab does.
    Slab,
    /// The core of a shifted block, such as bamboo.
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

/// A box other than a full cube, grown by the body's radius (a Minkowski sum): the body meets it when its centre is
/// inside `rect`.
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
    /// The lowest that its real top may be. On the fringe of a part, which the body may miss, it is [`NO_FLOOR`].
    pub min_top: i32,
    pub surface: Surface,
    /// Which of the window's parts it belongs to.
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
    /// The same with the name of a block that the body overlaps, which also labels a rise or a fall through the zone.
    Overlap(Labels),
    /// Labels the places whose floor under the centre is in the zone, and within an easy step of the feet.
    Ground(Labels),
    /// Labels the places whose feet are in the zone, and further than that above the floor under the centre.
    Rim(Labels),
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

/// The boxes and zones of all that is not a full cube or water.
#[derive(Default)]
pub(crate) struct Details {
    pub obstacles: Vec<Obstacle>,
    pub supports: Vec<Support>,
    pub zones: Vec<Zone>,
}

impl Details {
    pub fn len(&self) -> usize {
        self.obstacles.len() + self.supports.len() + self.zones.len()
    }

    pub fn check_size(&self) -> Result<(), TooComplex> {
        at_most(self.len(), MAX_BOXES)
    }
}

/// The rasterised window: all that a brick is built from. Its columns are numbered row by row.
pub(crate) struct Columns {
    pub window: Window,
    /// For each column, the levels that hold a full cube. An unsent column has one at every level.
    pub cubes: Vec<u64>,
    /// For each column, the levels that hold water. Empty if none does.
    pub water: Vec<u64>,
    /// For each column, the levels at which a body on a cube has its top in water. Empty if there is none.
    pub submerged: Vec<u64>,
    pub named_floors: NamedFloors,
    pub details: Details,
    pub ladders: Vec<Ladder>,
    /// For a wall climber, what the unsent chunks cover. Their cubes are no wall to climb.
    pub unsent: Vec<Rect>,
}

/// Reads the blocks. `None` if it is plain at a glance that the brick has no floor. Parts lie at `part_levels`.
pub(super) fn rasterize_blocks(
    source: &Source,
    window: Window,
    part_levels: u64,
    shifts: Shifts,
    labels: &mut LabelTable,
    budget: &mut BuildBudget,
) -> Result<Option<Columns>, TooComplex> {
    let [mut cubes, water, mut special] = reader::read_masks(source, &window);
    if let Some(opens) = source.opened() {
        reader::remove_opened_cubes(source, &window, opens, &special, &mut cubes);
    }
    // A special block just under the brick may have its top inside it.
    let near_levels =
        window.levels_between(window.floors.start - 2 * UNIT, window.floors.end + source.body.step);
    let tops = cubes.iter().fold(0, |tops, cubes| tops | cubes << 1 & !cubes);
    let any_special = special.iter().fold(0, |all, special| all | special);
    // A wall may pass through a brick that has no floor.
    let has_wall = || {
        let [any, all] = cubes.iter().fold([0, u64::MAX], |[any, all], cubes| [any | cubes, all & cubes]);
        (any & !all | any_special)
            & window.levels_between(window.floors.start - UNIT, window.floors.end + source.body.height)
            != 0
    };
    let on_details = (any_special | part_levels) & near_levels;
    if tops & window.own_levels() | on_details == 0 && !(source.body.climbs_walls && has_wall()) {
        return Ok(None);
    }
    if !source.body.climbs_walls {
        drop_out_of_reach(&mut special, &window, tops, on_details);
    }
    let named_floors = NamedFloors::read(source, &window, &cubes, labels)?;
    let water = if water.iter().fold(0, |all, water| all | water) == 0 { Vec::new() } else { water };
    let submerged = water.iter().map(|water| water >> (source.body.blocks_high() - 1)).collect();
    let mut columns = Columns {
        window,
        cubes,
        water,
        submerged,
        named_floors,
        details: Details::default(),
        ladders: Vec::new(),
        unsent: if source.body.climbs_walls { source.unsent_squares() } else { Vec::new() },
    };
    if !source.floors.is_empty() {
        Reader { source, columns: &mut columns, labels, shifts }.read_passable_blocks(budget)?;
    }
    if any_special != 0 {
        Reader { source, columns: &mut columns, labels, shifts }.read_special_blocks(&special, budget)?;
    }
    if source.body.halo() > source.body.border() {
        Reader { source, columns: &mut columns, labels, shifts }.read_ring()?;
    }
    Ok(Some(columns))
}

/// Forgets the special blocks that are too far above or below every floor of the brick for any move to meet them. They
/// would only refine its grid. Its floors are among the `tops` of cubes, and on the special blocks and parts at the levels `near`.
fn drop_out_of_reach(special: &mut [u64], window: &Window, tops: u64, near: u64) {
    let own = window.own_levels();
    let [below, above] = [own.trailing_zeros(), window.levels as u32 - 1 - own.ilog2()];
    // A special block's top may be two levels above its own.
    let floors = tops & own | near | near << 2;
    let over = (0..above).fold(floors, |levels, _| levels | levels << 1);
    let levels = (0..below).fold(over, |levels, _| levels | levels >> 1);
    special.iter_mut().for_each(|special| *special &= levels);
}

impl Columns {
    /// The top of the highest cube of a column that is under a level, or [`NO_FLOOR`].
    #[inline]
    pub fn top_under(&self, column: usize, level: u32) -> i32 {
        let under = self.cubes[column] & ((1 << level) - 1);
        if under == 0 { NO_FLOOR } else { self.window.height_of(64 - under.leading_zeros()) }
    }

    /// The labels that water gives a body in a column, with its feet anywhere between two heights.
    #[inline]
    pub fn water_labels(&self, column: usize, [low, high]: [i32; 2], body: &Body) -> Labels {
        let Some(water) = self.water.get(column) else { return Labels::NONE };
        let label_if_wet = |rise: i32, label: Labels| {
            if water & self.window.levels_between(low + rise, high + rise) == 0 {
                Labels::NONE
            } else {
                label
            }
        };
        label_if_wet(0, Labels::WATER).with(label_if_wet(body.height - 1, Labels::SUBMERGED))
    }

    /// Words for each column that differ between two levels, or two columns, wherever water's labels among cubes do.
    pub fn label_planes(&self) -> impl Iterator<Item = &[u64]> {
        [&self.water[..], &self.submerged[..]].into_iter().filter(|words| !words.is_empty())
    }
}

/// The levels at which a body that is some blocks high fits into a column.
#[inline]
pub(crate) fn room_among(cubes: u64, blocks_high: u32) -> u64 {
    let mut blocked = cubes;
    let mut covered = 1;
    while covered < blocks_high {
        let more = covered.min(blocks_high - covered);
        blocked |= blocked >> more;
        covered += more;
    }
    !blocked
}
