//! The spans of the detailed cells: those of the cubes, with obstacles cut out, supports as ground and zones as labels.
//!
//! A grid line crosses the whole brick, so most cells meet just what the cell to their north or west does. Such cells
//! share one *stack* of spans. Detail then costs by the corners of its boxes, and not by the cells that they cover.

use std::ops::Range;

use super::Heightfield;
use super::obstacles::subtract_obstacles;
use super::repeats::Repeats;
use super::span::Span;
use crate::cluster::labels::LabelTable;
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::stages::grid::{Cell, Grid};
use crate::stages::rasterize::{Details, Effect, Zone};
use crate::units::{AUTO_STEP_HEIGHT, NO_FLOOR, UNIT};

/// One stack's ranges in the lists of [`Stacks`].
pub(super) struct Stack {
    spans: Range<u32>,
    obstacles: Range<u32>,
    zones: Range<u32>,
    /// The bits of its standing places, and of those whose floors are in the brick's layer.
    standing: u64,
    own: u64,
    /// Whether each standing place has the bit of its own level, so that their bits rise as they do.
    has_level_bits: bool,
}

#[derive(Default)]
pub(super) struct Stacks {
    /// For each cell, one more than the index of its stack, or 0. Empty if no cell has one.
    pub numbers: Vec<u32>,
    /// For each row of cells, a range that holds all those with a stack.
    pub extents: Vec<Range<usize>>,
    list: Vec<Stack>,
    /// Lowest first.
    spans: Vec<Span>,
    /// Indices into the obstacles and the zones of the columns.
    boxes: Vec<u32>,
}

fn slice<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

impl Stacks {
    fn with_capacity(cells: usize, stacks: usize) -> Self {
        Self {
            numbers: vec![0; cells],
            extents: Vec::new(),
            list: Vec::with_capacity(stacks),
            spans: Vec::with_capacity(3 * stacks),
            boxes: Vec::with_capacity(2 * stacks),
        }
    }

    #[inline(always)]
    pub fn at(&self, cell: usize) -> Option<&Stack> {
        self.list.get((*self.numbers.get(cell)? as usize).wrapping_sub(1))
    }

    /// A stack's spans from the first whose ceiling is no lower than `head`. The last always is.
    #[inline]
    pub fn spans_with_room(&self, stack: &Stack, head: i32) -> &[Span] {
        let spans = slice(&self.spans, &stack.spans);
        &spans[spans.partition_point(|span| span.ceiling < head)..]
    }

    #[inline]
    pub fn place(&self, stack: &Stack, bit: u64) -> &Span {
        let spans = slice(&self.spans, &stack.spans);
        let skipped =
            if stack.has_level_bits { (stack.standing & (bit - 1)).count_ones() as usize } else { 0 };
        spans[skipped..].iter().find(|span| span.bit == bit).expect("the bit is a standing place's")
    }

    #[inline]
    pub fn obstacles(&self, cell: usize) -> &[u32] {
        self.at(cell).map_or(&[], |stack| slice(&self.boxes, &stack.obstacles))
    }

    #[inline]
    pub fn zones(&self, cell: usize) -> &[u32] {
        self.at(cell).map_or(&[], |stack| slice(&self.boxes, &stack.zones))
    }
}

/// For each cell of one axis, the set of boxes that cover it on that axis. The boxes of a cell of the grid are in both
/// its sets. They are numbered through the obstacles, the supports and the zones.
struct Coverage {
    words: Vec<u64>,
    /// In each set.
    word_count: usize,
}

impl Coverage {
    /// It also widens the range of cells that boxes cover in each row, and notes their sides.
    fn of_both_axes(
        details: &Details,
        grid: &Grid,
        extents: &mut [Range<usize>],
        repeats: &mut Repeats,
        budget: &mut BuildBudget,
    ) -> Result<[Self; 2], TooComplex> {
        let word_count = details.len().div_ceil(64);
        let sizes = [0, 1].map(|i| word_count * (grid.axes[i].cells.len() + 1));
        at_most(sizes[0] + sizes[1], MAX_ITEMS)?;
        budget.spend(sizes[0] + sizes[1] + 16 * details.len())?;
        let mut both = sizes.map(|size| Self { words: vec![0; size], word_count });
        let rects = (details.obstacles.iter().map(|obstacle| obstacle.rect))
            .chain(details.supports.iter().map(|support| support.rect))
            .chain(details.zones.iter().map(|zone| zone.rect));
        // Each box is toggled where it starts and where it ends, and a running sum fills in the cells between.
        for (number, rect) in rects.enumerate() {
            let [xs, zs] = grid.covered(rect);
            if xs.is_empty() || zs.is_empty() {
                continue;
            }
            repeats.add_box(&[xs.clone(), zs.clone()]);
            for extent in &mut extents[zs.clone()] {
                *extent = if extent.end == 0 {
                    xs.clone()
                } else {
                    extent.start.min(xs.start)..extent.end.max(xs.end)
                };
            }
            for (coverage, cells) in both.iter_mut().zip([xs, zs]) {
                for cell in [cells.start, cells.end] {
                    coverage.words[cell * word_count + number / 64] ^= 1 << (number % 64);
                }
            }
        }
        for Self { words, .. } in &mut both {
            (word_count..words.len()).for_each(|at| words[at] ^= words[at - word_count]);
        }
        Ok(both)
    }

    #[inline]
    fn set(&self, cell: usize) -> &[u64] {
        &self.words[cell * self.word_count..][..self.word_count]
    }
}

/// The words of a set of boxes that are not zero, each after its index.
#[derive(Default)]
struct SparseSet(Vec<(usize, u64)>);

impl SparseSet {
    fn assign(&mut self, words: impl Iterator<Item = u64>) {
        self.0.clear();
        self.0.extend(words.enumerate().filter(|&(_, word)| word != 0));
    }

    /// Whether it shares a box with another set, which is given by its words.
    #[inline]
    fn meets(&self, word_at: impl Fn(usize) -> u64) -> bool {
        self.0.iter().any(|&(index, word)| word & word_at(index) != 0)
    }

    /// Appends the numbers of the boxes that it shares with another, in order.
    #[inline]
    fn list_shared(&self, other: &[u64], numbers: &mut Vec<u32>) {
        for &(index, word) in &self.0 {
            let mut shared = word & other[index];
            while shared != 0 {
                numbers.push(64 * index as u32 + shared.trailing_zeros());
                shared &= shared - 1;
            }
        }
    }
}

impl Heightfield {
    /// Gives each detailed cell its stack, and that stack's standing places instead of the cubes'.
    pub(super) fn add_stacks(
        &mut self,
        labels: &mut LabelTable,
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let mut extents = vec![0..0; self.grid.axes[1].cells.len()];
        let mut repeats = Repeats::new(&self.grid);
        let [on_x, on_z] =
            Coverage::of_both_axes(&self.columns.details, &self.grid, &mut extents, &mut repeats, budget)?;
        let mut stacks = Stacks::with_capacity(self.grid.len(), 16 * self.columns.details.len().min(64));
        let width = self.grid.width;
        let mut in_row = SparseSet::default();
        // The boxes that are in only one of this row and the one before it.
        let mut changed = SparseSet::default();
        let mut boxes = Vec::new();
        for (z, extent) in extents.iter().enumerate().filter(|(_, extent)| extent.end > 0) {
            in_row.assign(on_z.set(z).iter().copied());
            changed.assign(on_z.set(z).iter().zip(on_z.set(z.max(1) - 1)).map(|(own, north)| own ^ north));
            budget.spend(extent.len() * in_row.0.len())?;
            for x in extent.clone() {
                let index = z * width + x;
                let in_column = on_x.set(x);
                stacks.numbers[index] = if repeats.is_like_last([x, z], 1, repeats.set(0, x, x)) {
                    stacks.numbers[index - width]
                } else if x > extent.start && repeats.is_like_last([x, z], 0, repeats.set(1, z, z)) {
                    stacks.numbers[index - 1]
                } else if !in_row.meets(|at| in_column[at]) {
                    continue;
                } else if z > 0
                    && !changed.meets(|at| in_column[at])
                    && self.have_same_cubes([x, z], [x, z - 1])
                {
                    stacks.numbers[index - width]
                } else if x > 0
                    && !in_row.meets(|at| in_column[at] ^ on_x.set(x - 1)[at])
                    && self.have_same_cubes([x, z], [x - 1, z])
                {
                    stacks.numbers[index - 1]
                } else {
                    boxes.clear();
                    in_row.list_shared(in_column, &mut boxes);
                    self.push_stack(&mut stacks, [x, z], &boxes, labels, budget)?;
                    stacks.list.len() as u32
                };
                if let Some(stack) = stacks.at(index) {
                    self.standing[index] = stack.standing;
                    self.own[index] = if self.grid.is_inner([x, z]) { stack.own } else { 0 };
                }
            }
        }
        self.stacks = Stacks { extents, ..stacks };
        self.repeats = repeats;
        Ok(())
    }

    /// Makes the stack of a cell that meets the boxes with these numbers.
    fn push_stack(
        &self,
        stacks: &mut Stacks,
        cell: Cell,
        boxes: &[u32],
        labels: &mut LabelTable,
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let details = &self.columns.details;
        let first_support = details.obstacles.len() as u32;
        let first_zone = first_support + details.supports.len() as u32;
        let (obstacles, rest) = boxes.split_at(boxes.partition_point(|&number| number < first_support));
        let (supports, zones) = rest.split_at(rest.partition_point(|&number| number < first_zone));

        let first_span = stacks.spans.len();
        let solids = obstacles.iter().map(|&number| &details.obstacles[number as usize]);
        subtract_obstacles(self.cube_spans(cell, 0), solids, self.body.height, &mut stacks.spans);
        let spans = &mut stacks.spans[first_span..];
        budget.spend(8 * spans.len() + spans.len() * boxes.len())?;
        for span in &mut *spans {
            // The supports come in the order of their tops.
            let top = |&number: &u32| details.supports[(number - first_support) as usize].top;
            let support =
                supports[..supports.partition_point(|number| top(number) <= span.floor)].last().map(top);
            let zones = zones.iter().map(|&number| &details.zones[(number - first_zone) as usize]);
            self.mark(span, cell, support, zones, labels)?;
        }
        let mut stack = self.give_bits(spans)?;

        let first_box = stacks.boxes.len() as u32;
        stacks.boxes.extend_from_slice(obstacles);
        stacks.boxes.extend(zones.iter().map(|number| number - first_zone));
        stack.spans = first_span as u32..stacks.spans.len() as u32;
        stack.obstacles = first_box..first_box + obstacles.len() as u32;
        stack.zones = stack.obstacles.end..stacks.boxes.len() as u32;
        stacks.list.push(stack);
        at_most(stacks.spans.len(), MAX_ITEMS)?;
        at_most(stacks.boxes.len(), 4 * MAX_ITEMS)
    }

    /// Area marking: gives a span the ground of the highest support under it, and the labels of what it is in and over.
    #[inline]
    fn mark<'a>(
        &self,
        span: &mut Span,
        cell: Cell,
        support: Option<i32>,
        zones: impl Iterator<Item = &'a Zone>,
        table: &mut LabelTable,
    ) -> Result<(), TooComplex> {
        let window = &self.columns.window;
        let column = self.grid.column(cell);
        let cube_ground = span.ground;
        span.ground = support.map_or(cube_ground, |top| top.max(cube_ground));
        let mut labels = self.columns.water_labels(column, [span.min_floor(), span.floor], &self.body);
        // On a part the body's height is a range, so both may hold.
        let is_near_ground = span.min_floor() - span.ground <= AUTO_STEP_HEIGHT;
        let is_on_rim = span.floor - span.ground > AUTO_STEP_HEIGHT;
        for zone in zones {
            let holds = |height: i32| (zone.low..=zone.high).contains(&height);
            let holds_feet = zone.low <= span.floor && span.min_floor() <= zone.high;
            match zone.effect {
                Effect::Feet(own) | Effect::Overlap(own) if holds_feet => {
                    labels = table.union(labels, own)?
                }
                Effect::Rim(own) if is_on_rim && holds_feet => labels = table.union(labels, own)?,
                Effect::Feet(_) | Effect::Overlap(_) => {
                    span.note_zone(span.floor < zone.low && zone.low < span.ceiling)
                }
                Effect::Ground(own) if is_near_ground && holds(span.ground) => {
                    labels = table.union(labels, own)?
                }
                Effect::Over(own) if holds_feet && span.ground <= zone.low => {
                    labels = table.union(labels, own)?
                }
                Effect::Lava if span.ground < zone.high && zone.high <= span.floor => span.ground = NO_FLOOR,
                Effect::Ground(_) | Effect::Rim(_) | Effect::Over(_) | Effect::Lava | Effect::Spike => {}
            }
        }
        if is_near_ground && span.ground == cube_ground && cube_ground != NO_FLOOR {
            labels =
                table.union(labels, self.columns.named_floors.under(column, window.level_of(cube_ground)))?;
        }
        if is_on_rim && span.min_floor() % UNIT == 0 {
            let name = self.underfoot.under(self.grid.index(cell), window.level_of(span.min_floor()));
            labels = table.union(labels, name)?;
        }
        span.set_labels(labels);
        Ok(())
    }

    /// Gives a bit to each standing place that is in the brick's layer or within a step of it. The stack that comes back
    /// has no ranges yet.
    fn give_bits(&self, spans: &mut [Span]) -> Result<Stack, TooComplex> {
        let window = &self.columns.window;
        let near = self.floors_with_bits();
        let mut stack =
            Stack { spans: 0..0, obstacles: 0..0, zones: 0..0, standing: 0, own: 0, has_level_bits: true };
        for span in spans {
            span.bit = 0;
            if span.is_standing_place(&self.body) && near.contains(&span.floor) {
                let level = window.level_of(span.floor);
                let taken = stack.standing.rotate_right(level).trailing_ones();
                at_most(taken as usize, 63)?;
                span.bit = 1 << ((level + taken) % 64);
                stack.has_level_bits &= taken == 0;
                stack.standing |= span.bit;
                stack.own |= if window.floors.contains(&span.floor) { span.bit } else { 0 };
            }
        }
        Ok(stack)
    }
}
