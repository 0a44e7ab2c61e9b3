//! Stage 4, the heightfield: for each cell, the [`Span`]s of height in which the body fits with its centre there.
//!
//! It is Recast's compact heightfield after erosion, except that the erosion is exact. There are two kinds of cell:
//!
//! - A *plain* cell meets only full cubes and water. [`erosion`] gives it two words, and a span is read off them when
//!   one is asked for.
//! - A *detailed* cell meets an obstacle, a support or a zone. It has a list of spans: see [`stacks`].
//!
//! [`step_rules`] says how the body moves between spans, of either kind.

pub mod erosion;
mod obstacles;
pub mod repeats;
pub mod span;
mod stacks;
pub mod step_rules;

use std::ops::Range;

use self::erosion::{Eroded, erode};
use self::repeats::Repeats;
use self::span::Span;
use self::stacks::Stacks;
use super::grid::{Cell, Grid};
use super::rasterize::named_floors::NamedFloors;
use super::rasterize::{Columns, Obstacle, Zone};
use crate::body::Body;
use crate::cluster::labels::{LabelTable, Labels};
use crate::limits::{BuildBudget, TooComplex};
use crate::units::{NO_CEILING, NO_FLOOR, Side, UNIT};

/// The spans of every cell, with what they were made from. Each list of words has one for each cell, row by row.
pub(crate) struct Heightfield {
    pub body: Body,
    pub columns: Columns,
    pub grid: Grid,
    /// The levels at which the body fits among the cubes.
    pub room: Vec<u64>,
    /// The [bits](Span::bit) of the standing places.
    pub standing: Vec<u64>,
    /// The bits of those that belong to the brick, and not to its margin or to another layer.
    pub own: Vec<u64>,
    /// The labels of the cubes that the body stands on.
    pub underfoot: NamedFloors,
    pub repeats: Repeats,
    stacks: Stacks,
}

pub(super) fn build_heightfield(
    mut columns: Columns,
    grid: Grid,
    body: &Body,
    labels: &mut LabelTable,
    budget: &mut BuildBudget,
) -> Result<Heightfield, TooComplex> {
    columns.details.obstacles.sort_by_key(|obstacle| obstacle.bottom);
    columns.details.supports.sort_unstable_by_key(|support| support.top);
    let Eroded { room, standing } = erode(&columns, &grid, body);
    let mut own = vec![0; grid.len()];
    let own_levels = columns.window.own_levels();
    for row in grid.inner_rows() {
        own[row.clone()]
            .iter_mut()
            .zip(&standing[row])
            .for_each(|(own, standing)| *own = standing & own_levels);
    }
    let underfoot = columns.named_floors.underfoot(&columns.cubes, &grid);
    let mut heightfield = Heightfield {
        body: *body,
        columns,
        grid,
        room,
        standing,
        own,
        underfoot,
        repeats: Repeats::default(),
        stacks: Stacks::default(),
    };
    if heightfield.columns.details.len() > 0 {
        heightfield.add_stacks(labels, budget)?;
    }
    Ok(heightfield)
}

impl Heightfield {
    pub fn has_own_places(&self) -> bool {
        self.grid.inner_rows().any(|row| self.own[row].iter().fold(0, |all, own| all | own) != 0)
    }

    /// For each cell, a number that it shares with the detailed cells that are just like it, or 0 if it is plain. Empty
    /// if all are plain.
    #[inline]
    pub fn stack_numbers(&self) -> &[u32] {
        &self.stacks.numbers
    }

    #[inline]
    pub fn is_detailed(&self, cell: Cell) -> bool {
        self.stacks.at(self.grid.index(cell)).is_some()
    }

    /// A range of x that holds all the detailed cells of a row.
    #[inline]
    pub fn detail_in_row(&self, z: usize) -> Range<usize> {
        self.stacks.extents.get(z).cloned().unwrap_or(0..0)
    }

    /// Whether the step rules can tell two cells apart only by their details.
    #[inline]
    pub fn have_same_cubes(&self, a: Cell, b: Cell) -> bool {
        let Self { grid, room, columns, .. } = self;
        if self.body.is_whole_blocks_wide() {
            return (0..2).all(|i| grid.axes[i].cells[a[i]] == grid.axes[i].cells[b[i]]);
        }
        let is_same = |words: &[u64]| words[grid.index(a)] == words[grid.index(b)];
        is_same(room) && self.underfoot.planes().all(is_same) && {
            let [a, b] = [a, b].map(|cell| grid.column(cell));
            a == b
                || columns.cubes[a] == columns.cubes[b]
                    && columns
                        .label_planes()
                        .chain(columns.named_floors.planes())
                        .all(|plane| plane[a] == plane[b])
        }
    }

    /// Whether a cell is known to have just the spans of the next on a side.
    #[inline(always)]
    pub fn is_like_next(&self, cell: Cell, side: Side) -> bool {
        let next = side.step_from(cell);
        let [own, other] =
            [cell, next].map(|at| self.stacks.numbers.get(self.grid.index(at)).copied().unwrap_or(0));
        let columns = |at: Cell| self.grid.axes[side.axis()].cells[at[side.axis()]];
        own == other && (own != 0 || columns(cell) == columns(next))
    }

    /// The first span of a cell with room for the head of a body whose feet are at `feet`.
    #[inline(always)]
    pub fn first_with_room(&self, cell: Cell, feet: i32) -> Span {
        let head = feet + self.body.height;
        match self.stacks.at(self.grid.index(cell)) {
            Some(stack) => self.stacks.spans_with_room(stack, head)[0],
            None => self.cube_span(cell, self.lowest_level_under(head)),
        }
    }

    /// The span of a cell that holds the body with its feet at `feet`, or else the next one up.
    #[inline(always)]
    pub fn at_or_above(&self, cell: Cell, feet: i32) -> Span {
        let head = feet + self.body.height;
        let Some(stack) = self.stacks.at(self.grid.index(cell)) else {
            return self.cube_span(cell, self.lowest_level_under(head));
        };
        // Only in scaffolding do several spans hold the body. It is on the highest.
        let spans = self.stacks.spans_with_room(stack, head);
        spans[spans[1..].iter().take_while(|span| span.floor <= feet).count()]
    }

    /// The span of a cell that holds the body with its feet at `feet`.
    #[inline]
    pub fn holding(&self, cell: Cell, feet: i32) -> Option<Span> {
        Some(self.at_or_above(cell, feet)).filter(|span| span.floor <= feet)
    }

    /// The spans of a cell from the first with room for a body at `feet`, upward.
    #[inline(always)]
    pub fn spans_from(&self, cell: Cell, feet: i32) -> impl Iterator<Item = Span> {
        let head = feet + self.body.height;
        let stack = self.stacks.at(self.grid.index(cell));
        let listed = stack.map_or(&[][..], |stack| self.stacks.spans_with_room(stack, head));
        let level = stack.is_none().then(|| self.lowest_level_under(head));
        Spans { heightfield: self, cell, listed, level }
    }

    /// The floors of the brick's layer, and those within a step of it. A standing place beyond these may have no bit.
    #[inline]
    pub fn floors_with_bits(&self) -> Range<i32> {
        let floors = &self.columns.window.floors;
        floors.start - self.body.step..floors.end + self.body.step
    }

    /// False if the words of a cell show that it has no standing place at some of the brick's levels.
    #[inline(always)]
    pub fn may_stand(&self, cell: Cell, levels: u64) -> bool {
        let standing = self.standing[self.grid.index(cell)];
        standing & levels != 0 || standing != 0 && self.is_detailed(cell)
    }

    /// The standing place of a cell that has a bit.
    #[inline]
    pub fn place(&self, cell: Cell, bit: u64) -> Span {
        match self.stacks.at(self.grid.index(cell)) {
            Some(stack) => *self.stacks.place(stack, bit),
            None => self.cube_span(cell, bit.trailing_zeros()),
        }
    }

    /// The floor of the same, by the cell's index.
    #[inline(always)]
    pub fn floor(&self, index: usize, bit: u64) -> i32 {
        match self.stacks.at(index) {
            Some(stack) => self.stacks.place(stack, bit).floor,
            None => self.columns.window.height_of(bit.trailing_zeros()),
        }
    }

    /// The obstacles that the body meets with its centre in a cell.
    #[inline]
    pub fn obstacles_at(&self, cell: Cell) -> impl Iterator<Item = &Obstacle> {
        let indices = self.stacks.obstacles(self.grid.index(cell));
        indices.iter().map(|&index| &self.columns.details.obstacles[index as usize])
    }

    #[inline]
    fn zones_at(&self, cell: Cell) -> impl Iterator<Item = &Zone> {
        let indices = self.stacks.zones(self.grid.index(cell));
        indices.iter().map(|&index| &self.columns.details.zones[index as usize])
    }

    /// The lowest level at which a body that has room among cubes also has a ceiling no lower than `head`.
    #[inline(always)]
    fn lowest_level_under(&self, head: i32) -> u32 {
        self.columns.window.level_of(head - 1 - (self.body.blocks_high() as i32 - 1) * UNIT)
    }

    /// The spans of a cell among the cubes alone, from the first that has room at or above a level.
    fn cube_spans(&self, cell: Cell, level: u32) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(self.cube_span(cell, level)), move |span| {
            let above = || self.cube_span(cell, self.columns.window.level_of(span.ceiling));
            (span.ceiling != NO_CEILING).then(above)
        })
    }

    /// The first of those. It is a run of set bits in the cell's room, whose highest bit is always set.
    #[inline(always)]
    fn cube_span(&self, cell: Cell, level: u32) -> Span {
        let Self { columns, grid, body, .. } = self;
        let window = &columns.window;
        let room = self.room[grid.index(cell)];
        let inside = level + (room >> level).trailing_zeros();
        let start = 64 - (!room & ((1 << inside) - 1)).leading_zeros();
        let end = inside + (room >> inside).trailing_ones();
        let floor = if start == 0 { NO_FLOOR } else { window.height_of(start) };
        let ceiling = if end == 64 { NO_CEILING } else { window.height_of(end + body.blocks_high() - 1) };

        let column = grid.column(cell);
        let mut span = Span::new(floor, ceiling, columns.top_under(column, start));
        let label_if_set = |words: &[u64], label: Labels| {
            if words.get(column).is_some_and(|word| word >> start & 1 == 1) { label } else { Labels::NONE }
        };
        let water = label_if_set(&columns.water, Labels::WATER)
            .with(label_if_set(&columns.submerged, Labels::SUBMERGED));
        span.set_labels(self.underfoot.under(grid.index(cell), start).with(water));
        span.bit = u64::from(span.is_standing_place(body)) << start;
        span
    }
}

/// See [`Heightfield::spans_from`].
struct Spans<'a> {
    heightfield: &'a Heightfield,
    cell: Cell,
    /// Those that are left of a detailed cell.
    listed: &'a [Span],
    /// Where to look for the next of a plain cell.
    level: Option<u32>,
}

impl Iterator for Spans<'_> {
    type Item = Span;

    #[inline(always)]
    fn next(&mut self) -> Option<Span> {
        let Some(level) = self.level else { return self.listed.split_off_first().copied() };
        let span = self.heightfield.cube_span(self.cell, level);
        self.level =
            (span.ceiling != NO_CEILING).then(|| self.heightfield.columns.window.level_of(span.ceiling));
        Some(span)
    }
}
