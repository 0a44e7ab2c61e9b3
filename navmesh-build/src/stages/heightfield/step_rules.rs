//! The step rules: what happens when the body moves from a span into the next cell.
//!
//! They are `docs/movement.md`'s rules for walking, in terms of spans. Recast has only `walkableClimb` and
//! `walkableHeight` here. Throughout, the body goes from the span `from` in `cell` to the span `to` in `next`.

use super::Heightfield;
use super::span::Span;
use crate::cluster::labels::{LabelTable, Labels};
use crate::limits::TooComplex;
use crate::stages::grid::Cell;
use crate::stages::rasterize::{Effect, Obstacle, Surface};
use crate::units::{AUTO_STEP_HEIGHT, NO_FLOOR, SLOPE_SLACK, UNIT};

/// Where the body's centre may be as it goes from one cell into the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Track {
    Any,
    /// Not on the two sides of the cells that run along its way.
    OffFlanks,
}

impl Heightfield {
    /// Whether the floor of a span is that of a rotated part, or of its fringe.
    #[inline]
    pub fn is_on_rotated_part(&self, cell: Cell, span: &Span) -> bool {
        self.obstacles_at(cell).any(|obstacle| obstacle.surface.is_rotated() && obstacle.top == span.floor)
    }

    pub fn is_on_shifted_block(&self, cell: Cell, span: &Span) -> bool {
        self.obstacles_at(cell)
            .any(|obstacle| obstacle.surface == Surface::Shifted && obstacle.top == span.floor)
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
        self.at_or_above(cell, feet).ground < ground - AUTO_STEP_HEIGHT
    }

    /// Where a body on `from` comes to rest in the next cell. There is never a choice: it steps up only
    /// when something obstructs it, and otherwise falls to the first floor.
    #[inline(always)]
    pub fn walk(&self, from: &Span, cell: Cell, next: Cell) -> Option<Span> {
        Some(self.at_or_above(next, from.floor)).filter(|to| self.can_walk(from, cell, to, next))
    }

    /// Whether a body gets to `to`, the span of the next cell that is at or above its feet.
    #[inline(always)]
    pub fn can_walk(&self, from: &Span, cell: Cell, to: &Span, next: Cell) -> bool {
        self.can_step(from, to, next) && self.has_room(from, cell, to, next, Track::Any)
    }

    /// Whether a body that is whole blocks wide gets there as long as it keeps off the flanks of the cells. On one of
    /// those it would drop into a hole that it fits exactly.
    #[inline(always)]
    pub fn can_walk_off_centre(&self, from: &Span, cell: Cell, to: &Span, next: Cell) -> bool {
        self.body.is_whole_blocks_wide()
            && self.can_step(from, to, next)
            && self.has_room(from, cell, to, next, Track::OffFlanks)
    }

    #[inline(always)]
    fn can_step(&self, from: &Span, to: &Span, next: Cell) -> bool {
        let is_certain = (from.height_error() | to.height_error() == 0) || self.is_certain(from, to, next);
        is_certain & (to.floor - from.min_floor() <= self.body.step)
    }

    /// Whether the body comes to `to` at whatever height it really is, and can move about there.
    #[inline(never)]
    fn is_certain(&self, from: &Span, to: &Span, next: Cell) -> bool {
        self.at_or_above(next, from.min_floor().min(to.min_floor())).is(to)
            && to.height_error() <= self.body.step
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
        // A body that cannot step up the slope of one cell may be stopped by the part itself.
        let is_left = |part: u32| {
            under(start_cell, start.floor).any(|obstacle| {
                obstacle.part == Some(part) && obstacle.top - obstacle.min_top <= self.body.step
            })
        };
        let others =
            under(next, to.floor).filter(|obstacle| obstacle.part.is_some_and(|part| !is_left(part)));
        let highest_other = others.map(|obstacle| obstacle.top).fold(to.min_floor(), i32::max);
        // Anything as high as the body is tall might be walked under instead.
        let most_rise = self.body.step.min(self.body.height - 1);
        let is_stable = !from.is_unstable() && !to.is_unstable();
        highest_other - from.min_floor().min(to.min_floor()) <= most_rise
            && to.floor - from.floor <= if is_stable { SLOPE_SLACK as i32 } else { 0 }
            && self.has_room(from, cell, to, next, Track::Any)
    }

    /// Whether the body fits at the higher of two spans in both cells, and the fall is short enough.
    #[inline(always)]
    fn has_room(&self, from: &Span, cell: Cell, to: &Span, next: Cell, track: Track) -> bool {
        let fits = to.floor + self.body.height <= from.ceiling.min(to.ceiling);
        let lands = from.floor - to.min_floor() <= self.body.drop;
        fits & lands && !self.slips_between(from, cell, to, next, track)
    }

    /// Whether the body leaves one floor just as it reaches the other, with too deep a hole between them.
    #[inline(always)]
    fn slips_between(&self, from: &Span, cell: Cell, to: &Span, next: Cell, track: Track) -> bool {
        let lowest_safe = from.floor.max(to.floor) - self.body.step;
        // Among cubes, a body keeps a column under it in both cells unless it fits the hole exactly.
        let may_slip =
            || self.body.is_whole_blocks_wide() || self.is_detailed(cell) || self.is_detailed(next);
        from.ground.max(to.ground) < lowest_safe && may_slip() && {
            let shared = self.floor_on_line(cell, next, from.floor, track);
            shared < to.min_floor() && shared < lowest_safe
        }
    }

    /// The highest floor up to `feet` that a body centred on the line between two cells overlaps.
    #[inline(never)]
    fn floor_on_line(&self, cell: Cell, next: Cell, feet: i32, track: Track) -> i32 {
        let window = &self.columns.window;
        let [xs, zs] = [0, 1].map(|i| {
            let [own, other] = [cell[i], next[i]].map(|at| self.grid.axes[i].cells[at]);
            let centre = usize::from(own.centre);
            // A body that is a whole number of blocks wide fits a hole exactly on both axes at once.
            if cell[i] == next[i] && track == Track::Any && self.body.is_whole_blocks_wide() {
                let sure = ((self.body.radius - 1) / UNIT) as usize;
                return centre - sure..centre + sure + 1;
            }
            let [own, other] = [own, other].map(|columns| columns.under_body());
            own.start.max(other.start).min(centre)..own.end.min(other.end).max(centre + 1)
        });
        let level = window.level_of(feet);
        let under_body = zs.clone().flat_map(|z| xs.clone().map(move |x| z * window.width + x));
        let cubes = under_body.map(|column| self.columns.top_under(column, level));

        let beyond = self.grid.rect(next);
        let is_under_body = |obstacle: &Obstacle| match obstacle.surface {
            Surface::Slab => [&xs, &zs].iter().enumerate().all(|(i, columns)| {
                let column = (obstacle.rect.min[i] + self.body.radius) / UNIT - window.first_column[i];
                columns.contains(&(column as usize))
            }),
            surface => surface.is_rotated() || obstacle.rect.overlaps(beyond),
        };
        let others =
            self.obstacles_at(cell).filter(|obstacle| obstacle.top <= feet && is_under_body(obstacle));
        cubes.chain(others.map(|obstacle| obstacle.min_top)).fold(NO_FLOOR, i32::max)
    }

    /// The labels of the zones that the feet pass in a cell between two heights.
    fn zones_between(&self, cell: Cell, low: i32, high: i32) -> impl Iterator<Item = Labels> {
        let zones = self.zones_at(cell);
        zones.filter(move |zone| zone.low <= high && low <= zone.high).filter_map(|zone| match zone.effect {
            Effect::Feet(labels) | Effect::Overlap(labels) => Some(labels),
            Effect::Ground(_) | Effect::Rim(_) | Effect::Over(_) | Effect::Lava | Effect::Spike => None,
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

    /// The names of the blocks that the body overlaps in a rise or a fall, and not at the bottom of it.
    #[inline]
    pub fn blocks_passed(
        &self,
        from: &Span,
        cell: Cell,
        to: &Span,
        next: Cell,
    ) -> impl Iterator<Item = Labels> {
        let (lower, upper, shaft) = if from.floor < to.floor { (from, to, cell) } else { (to, from, next) };
        let heights = lower.floor + 1..=upper.floor;
        let zones = lower.has_zone_above().then(|| self.zones_at(shaft)).into_iter().flatten();
        zones.filter_map(move |zone| match zone.effect {
            Effect::Overlap(name) if heights.contains(&zone.low) => Some(name),
            _ => None,
        })
    }

    /// Whether a rise or a fall passes no label that its ends lack.
    #[inline]
    pub fn passes_no_label(&self, from: &Span, cell: Cell, to: &Span, next: Cell) -> bool {
        self.labels_passed(from, cell, to, next) == Labels::NONE
            && self.blocks_passed(from, cell, to, next).next().is_none()
    }

    /// `labels` and those of every position in a cell between two heights.
    #[inline]
    pub fn labels_swept(
        &self,
        labels: Labels,
        cell: Cell,
        [low, high]: [i32; 2],
        table: &mut LabelTable,
    ) -> Result<Labels, TooComplex> {
        let labels = labels.with(self.columns.water_labels(self.grid.column(cell), [low, high], &self.body));
        self.zones_between(cell, low, high).try_fold(labels, |all, zone| table.union(all, zone))
    }

    /// The span of the next cell that is *joined* to a standing place: one with the same labels, to which the body can
    /// walk and from which it can walk back.
    pub fn joined(&self, from: &Span, cell: Cell, next: Cell) -> Option<Span> {
        let to = self.walk(from, cell, next)?;
        if to.labels() != from.labels() || !to.is_standing_place(&self.body) {
            return None;
        }
        let can_return = || {
            from.floor - to.min_floor() <= self.body.step
                && self.at_or_above(cell, to.floor).is(from)
                && self.passes_no_label(from, cell, &to, next)
        };
        let is_mutual = if from.height_error() | to.height_error() == 0 {
            to.floor == from.floor || can_return()
        } else {
            can_return() && self.walk(&to, next, cell).is_some_and(|back| back.is(from))
        };
        is_mutual.then_some(to)
    }
}
