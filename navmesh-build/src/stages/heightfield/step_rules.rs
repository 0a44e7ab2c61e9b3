//! The step rules: what happens when the body moves from a span into the next cell.
//!
//! They are `docs/movement.md`'s rules for walking, in terms of spans. Recast has only `walkableClimb` and
//! `walkableHeight` here. Throughout, the body goes from the span `from` in `cell` to the span `to` in `next`.

use super::span::Span;
use super::{Heightfield, WINDOW};
use crate::limits::TooComplex;
use crate::stages::grid::Cell;
use crate::stages::rasterize::Effect;
use crate::tile::labels::Labels;
use crate::units::{AUTO_STEP_HEIGHT, NO_CEILING, NO_FLOOR, SLOPE_SLACK, UNIT};

impl Heightfield {
    /// The first span of a cell with room for the head of a body whose feet are at `feet`.
    #[inline(always)]
    pub fn first_with_room(&self, cell: Cell, feet: i32) -> usize {
        let start = self.range(cell).start;
        let head = feet + self.body.height;
        // The cell's last span has room, so the first of the window that has is the cell's own.
        let window = self.spans[start..start + WINDOW].iter().rev();
        let roomy = window.fold(0u32, |bits, span| 2 * bits + u32::from(span.ceiling >= head));
        if roomy != 0 {
            start + roomy.trailing_zeros() as usize
        } else {
            start + self.spans[self.range(cell)].partition_point(|span| span.ceiling < head)
        }
    }

    /// Whether a span with room for a body at `feet` is the first in its cell that has.
    #[inline(always)]
    pub fn comes_first(&self, span: usize, feet: i32) -> bool {
        let below = self.spans[span.saturating_sub(1)].ceiling;
        (below == NO_CEILING) | (below < feet + self.body.height) | (span == 0)
    }

    /// The span of a cell that holds the body with its feet at `feet`, or else the next one up.
    #[inline(always)]
    pub fn at_or_above(&self, cell: Cell, feet: i32) -> usize {
        let mut index = self.first_with_room(cell, feet);
        while self.has_platforms && index + 1 < self.range(cell).end && self.spans[index + 1].floor <= feet {
            index += 1;
        }
        index
    }

    /// The span of a cell that holds the body with its feet at `feet`.
    #[inline]
    pub fn holding(&self, cell: Cell, feet: i32) -> Option<usize> {
        Some(self.at_or_above(cell, feet)).filter(|&index| self.spans[index].floor <= feet)
    }

    /// Whether the floor of a span is that of a rotated part, or of its fringe.
    #[inline]
    pub fn is_on_rotated_part(&self, cell: Cell, span: &Span) -> bool {
        self.obstacles_at(cell).any(|obstacle| obstacle.surface.is_rotated() && obstacle.top == span.floor)
    }

    /// Whether the body may miss the part that is the floor of a span.
    pub fn is_on_fringe(&self, cell: Cell, span: &Span) -> bool {
        span.height_error() > 0
            && !self
                .obstacles_at(cell)
                .any(|obstacle| obstacle.top == span.floor && obstacle.min_top > NO_FLOOR)
    }

    /// Whether a body at `feet` in a cell is over a hole: its ground is more than an easy step below `ground`.
    #[inline(always)]
    pub fn is_over_hole(&self, cell: Cell, feet: i32, ground: i32) -> bool {
        self.spans[self.at_or_above(cell, feet)].ground < ground - AUTO_STEP_HEIGHT
    }

    /// Where a body on `from` comes to rest in the next cell. There is never a choice: it steps up only
    /// when something obstructs it, and otherwise falls to the first floor.
    #[inline(always)]
    pub fn walk(&self, from: &Span, cell: Cell, next: Cell) -> Option<usize> {
        Some(self.at_or_above(next, from.floor))
            .filter(|&to| self.can_walk(from, cell, &self.spans[to], next))
    }

    /// Whether a body gets to `to`, the span of the next cell that is at or above its feet.
    #[inline(always)]
    pub fn can_walk(&self, from: &Span, cell: Cell, to: &Span, next: Cell) -> bool {
        let is_certain = (from.height_error() | to.height_error() == 0) || self.is_certain(from, to, next);
        is_certain & (to.floor - from.min_floor() <= self.body.step) && self.has_room(from, cell, to, next)
    }

    /// Whether the body comes to `to` at whatever height it really is, and can move about there.
    #[inline(never)]
    fn is_certain(&self, from: &Span, to: &Span, next: Cell) -> bool {
        let lowest = &self.spans[self.at_or_above(next, from.min_floor().min(to.min_floor()))];
        (lowest.floor, lowest.ceiling) == (to.floor, to.ceiling) && to.height_error() <= self.body.step
    }

    /// Whether a body that walks straight off the parts that it was on at `start` gets to `to`.
    ///
    /// It drops off them somewhere in their fringe. A part is convex, so the body does not meet it again, and only the
    /// other things in the fringe can obstruct it.
    pub fn can_walk_off_parts(
        &self,
        start_cell: Cell,
        start: &Span,
        from: &Span,
        cell: Cell,
        to: &Span,
        next: Cell,
    ) -> bool {
        let under =
            |cell: Cell, floor: i32| self.obstacles_at(cell).filter(move |obstacle| obstacle.top <= floor);
        let is_left = |part: u32| {
            under(start_cell, start.floor)
                .any(|obstacle| obstacle.part == Some(part) && obstacle.min_top > NO_FLOOR)
        };
        let others =
            under(next, to.floor).filter(|obstacle| obstacle.part.is_some_and(|part| !is_left(part)));
        let highest_other = others.map(|obstacle| obstacle.top).fold(to.min_floor(), i32::max);
        // Anything as high as the body is tall might be walked under instead.
        let most_rise = self.body.step.min(self.body.height - 1);
        let is_stable = !from.is_unstable() && !to.is_unstable();
        highest_other - from.min_floor().min(to.min_floor()) <= most_rise
            && to.floor - from.floor <= if is_stable { SLOPE_SLACK as i32 } else { 0 }
            && self.has_room(from, cell, to, next)
    }

    /// Whether the body fits at the higher of two spans in both cells, and the fall is short enough.
    #[inline(always)]
    fn has_room(&self, from: &Span, cell: Cell, to: &Span, next: Cell) -> bool {
        let fits = to.floor + self.body.height <= from.ceiling.min(to.ceiling);
        let lands = from.floor - to.min_floor() <= self.body.drop;
        fits & lands && !self.slips_between(from, cell, to, next)
    }

    /// Whether the body leaves one floor just as it reaches the other, with too deep a hole between them.
    #[inline(always)]
    fn slips_between(&self, from: &Span, cell: Cell, to: &Span, next: Cell) -> bool {
        let lowest_safe = from.floor.max(to.floor) - self.body.step;
        let is_over_landing = (from.ground >= to.floor) & self.obstacles.is_empty(self.grid.index(cell));
        (from.ground.max(to.ground) < lowest_safe) & !is_over_landing && !self.keeps_footing(cell, next) && {
            let shared = self.floor_on_line(cell, next, from.floor);
            shared < to.min_floor() && shared < lowest_safe
        }
    }

    /// Whether the same boxes are under the body in both cells and on the line between them.
    #[inline(always)]
    fn keeps_footing(&self, cell: Cell, next: Cell) -> bool {
        let footprints = |cell: Cell| [0, 1].map(|i| self.grid.axes[i].cells[cell[i]].footprint);
        footprints(cell) == footprints(next)
            && 2 * self.body.radius % UNIT != 0
            && [cell, next].iter().all(|&cell| self.obstacles.is_empty(self.grid.index(cell)))
    }

    /// The highest floor up to `feet` that a body centred on the line between two cells overlaps.
    #[inline(never)]
    fn floor_on_line(&self, cell: Cell, next: Cell, feet: i32) -> i32 {
        let [xs, zs] = [0, 1].map(|i| {
            let axis = &self.grid.axes[i];
            let (mut first, mut last) = (cell[i].min(next[i]), cell[i].max(next[i]));
            // A body that is a whole number of blocks wide fits a hole exactly on both axes at once.
            if first == last && 2 * self.body.radius % UNIT == 0 {
                (first, last) = (first.saturating_sub(1), (last + 1).min(axis.cells.len() - 1));
            }
            let centre = axis.cells[cell[i]].centre;
            axis.footprint(last).start.min(centre)..axis.footprint(first).end.max(centre + 1)
        });
        let under_body = zs.flat_map(|z| xs.clone().map(move |x| (x, z)));
        let whole =
            under_body.filter_map(|(x, z)| self.columns.free(x, z).iter().find(|gap| gap.ceiling > feet));
        let beyond = self.grid.rect(next);
        let partial = self.obstacles_at(cell).filter(|obstacle| {
            obstacle.top <= feet && (obstacle.rect.overlaps(beyond) || obstacle.surface.is_rotated())
        });
        whole.map(|gap| gap.floor).chain(partial.map(|obstacle| obstacle.min_top)).fold(NO_FLOOR, i32::max)
    }

    /// The labels of the zones that the feet pass in a cell between two heights.
    fn zones_between(&self, cell: Cell, low: i32, high: i32) -> impl Iterator<Item = Labels> {
        let zones = self.zones_at(cell);
        zones.filter(move |zone| zone.low <= high && low <= zone.high).filter_map(|zone| match zone.effect {
            Effect::Feet(labels) => Some(labels),
            Effect::Ground(_) | Effect::Over(_) | Effect::Lava | Effect::Spike => None,
        })
    }

    /// Whether a fall from a height on to a span is higher than a step, and may end on the point of a stalagmite.
    #[inline]
    pub fn falls_on_spike(&self, height: i32, to: &Span, cell: Cell) -> bool {
        let points = to.min_floor()..=to.floor.min(height - self.body.step - 1);
        let mut zones = self.zones_at(cell);
        !points.is_empty() && zones.any(|zone| zone.effect == Effect::Spike && points.contains(&zone.high))
    }

    /// The built-in labels that a rise or a fall passes, and that neither of its ends has.
    #[inline]
    pub fn labels_passed(&self, from: &Span, cell: Cell, to: &Span, next: Cell) -> Labels {
        let (lower, upper, shaft) = if from.floor < to.floor { (from, to, cell) } else { (to, from, next) };
        if !lower.has_zone_above() {
            return Labels::NONE;
        }
        let ends = from.labels().with(to.labels());
        let zones = self.zones_between(shaft, lower.floor, upper.floor);
        zones.filter(|&labels| !ends.has(labels)).fold(Labels::NONE, Labels::with)
    }

    /// `labels` and those of every position in a cell between two heights.
    pub fn labels_swept(
        &mut self,
        mut labels: Labels,
        cell: Cell,
        low: i32,
        high: i32,
    ) -> Result<Labels, TooComplex> {
        let [x, z] = [0, 1].map(|i| self.grid.axes[i].cells[cell[i]].centre);
        if self.columns.water(x, z).iter().any(|pool| pool.floor <= high && low < pool.ceiling) {
            labels = labels.with(Labels::WATER);
        }
        let zones: Vec<Labels> = self.zones_between(cell, low, high).collect();
        zones.into_iter().try_fold(labels, |all, zone| self.columns.labels.union(all, zone))
    }

    /// The span of the next cell that is connected to the span `index`: a standing place with the same labels, to
    /// which the body can walk and from which it can walk back.
    #[inline]
    pub fn joined(&self, index: usize, cell: Cell, next: Cell) -> Option<usize> {
        let from = &self.spans[index];
        let other = self.walk(from, cell, next)?;
        let to = &self.spans[other];
        if to.labels() != from.labels() || !to.is_standing_place(&self.body) {
            return None;
        }
        let can_return = || {
            let own = self.range(cell);
            let head = to.floor + self.body.height;
            let is_first = if to.floor > from.floor {
                index + 1 == own.end || self.spans[index + 1].floor > to.floor
            } else {
                index == own.start || self.spans[index - 1].ceiling < head
            };
            is_first
                && from.floor - to.min_floor() <= self.body.step
                && self.labels_passed(from, cell, to, next) == Labels::NONE
        };
        let is_mutual = if from.height_error() | to.height_error() == 0 {
            to.floor == from.floor || can_return()
        } else {
            can_return() && self.walk(to, next, cell) == Some(index)
        };
        is_mutual.then_some(other)
    }
}
