//! Stage 5: which spans of neighbouring cells are one surface, and where the body may leave its surface.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::grid::Cell;
use super::heightfield::span::Span;
use super::heightfield::{Field, NONE};
use super::pool::{Buffer, Spares, replace};
use crate::body::Body;
use crate::units::{AUTO_STEP_HEIGHT, NO_CEILING, Side};

/// A standing place, and the span beside it that a body would move into.
#[derive(Clone, Copy)]
pub(crate) struct Passage {
    pub cell: [u16; 2],
    pub span: u32,
    pub beyond: u32,
}

impl Passage {
    #[inline]
    fn new(cell: Cell, span: usize, beyond: usize) -> Self {
        Self { cell: cell.map(|at| at as u16), span: span as u32, beyond: beyond as u32 }
    }

    #[inline]
    pub fn cell(&self) -> Cell {
        self.cell.map(usize::from)
    }
}

/// Two spans of neighbouring cells that the body fits between, and that need a closer look.
#[derive(Clone, Copy, Default)]
struct Pair {
    spans: [u32; 2],
    x: u32,
}

/// All that covering the standing places needs to know of a span.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// The span that it is joined to in the next cell on x, and on z. Meaningless unless it stands.
    pub next: [u32; 2],
    pub floor: i32,
    /// Its polygon, [`FREE`], or [`NONE`] if it is no standing place.
    pub owner: u32,
}

impl Link {
    #[inline]
    fn new(span: &Span, body: &Body) -> Self {
        Self { next: [NONE; 2], floor: span.floor, owner: NONE - u32::from(span.stands(body)) }
    }
}

/// The owner of a standing place that no polygon holds. It is [`NONE`] less one bit.
pub(crate) const FREE: u32 = NONE - 1;

pub(crate) struct Joins {
    /// One for each span. The last is padding.
    pub links: Buffer<Link>,
    /// By side, the passages that leave a surface or the tile. Those of one ledge are in rising order.
    pub departures: [Vec<Passage>; 4],
    /// The same for those beyond which the floor under the centre falls away.
    pub brinks: [Vec<Passage>; 4],
}

impl Joins {
    pub fn of(field: &Field) -> Self {
        static LINKS: Spares<Link> = Spares::new();
        let lists = || std::array::from_fn(|_| Vec::with_capacity(field.spans.len() / 16));
        let mut joins = Self { links: LINKS.take(field.spans.len()), departures: lists(), brinks: lists() };
        joins.join_rows(field, field.grid.axes[1].inner.clone());
        joins.link_up_to(field, field.spans.len());
        joins
    }

    /// Joins rows whose spans have been made again, and gives the links of the `earlier` spans.
    pub fn rejoin(&mut self, field: &Field, rows: Range<usize>, earlier: Range<usize>) -> Vec<Link> {
        let end = field.starts_from(rows.end)[0] as usize;
        let fresh: Vec<Link> =
            field.spans[earlier.start..end].iter().map(|span| Link::new(span, &field.body)).collect();
        let replaced = self.links[earlier.clone()].to_vec();
        replace(&mut self.links, earlier.clone(), &fresh);
        let shift = end.wrapping_sub(earlier.end) as u32;
        for link in self.links[end..].iter_mut().take(if shift == 0 { 0 } else { usize::MAX }) {
            link.next =
                link.next.map(|next| select_unpredictable(next == NONE, NONE, next.wrapping_add(shift)));
        }
        // The rows after these have their owners, but joining tells a standing place by its being free.
        let inner = &field.grid.axes[1].inner;
        let next_row = end..field.starts_from(rows.end.min(inner.end - 1) + 1)[0].max(end as u32) as usize;
        let owners: Vec<u32> = self.links[next_row.clone()].iter().map(|link| link.owner).collect();
        self.links[next_row.clone()].iter_mut().for_each(|link| link.owner = link.owner.max(FREE));
        self.join_rows(field, rows.start.max(inner.start)..rows.end.min(inner.end));
        self.links[next_row].iter_mut().zip(owners).for_each(|(link, owner)| link.owner = owner);
        replaced
    }

    pub fn keep_passages_from(&mut self, rows: &Range<usize>) {
        for list in self.departures.iter_mut().chain(&mut self.brinks) {
            list.retain(|passage| rows.contains(&passage.cell()[1]));
        }
    }

    /// Joins the spans of some of the tile's own rows to the east and to the south.
    fn join_rows(&mut self, field: &Field, rows: Range<usize>) {
        let [xs, zs] = [0, 1].map(|axis| field.grid.axes[axis].inner.clone());
        let mut pairs = Vec::new();
        for z in rows {
            self.link_up_to(field, field.range([xs.end, z + 1]).start);
            self.join_row::<0>(field, xs.start..xs.end - 1, z, &mut pairs);
            if z + 1 < zs.end {
                self.join_row::<1>(field, xs.clone(), z, &mut pairs);
            } else {
                xs.clone().for_each(|x| self.leave_cell(field, [x, z], Side::South));
            }
            if z == zs.start {
                xs.clone().for_each(|x| self.leave_cell(field, [x, z], Side::North));
            }
            self.leave_cell(field, [xs.start, z], Side::West);
            self.leave_cell(field, [xs.end - 1, z], Side::East);
        }
    }

    /// Links are made just ahead of their use, while their spans are in the processor's cache.
    fn link_up_to(&mut self, field: &Field, end: usize) {
        let (body, spans) = (field.body, &field.spans[self.links.len().min(end)..end]);
        self.links.extend(spans.iter().map(|span| Link::new(span, &body)));
    }

    /// Joins some cells of a row to their neighbours on one axis.
    fn join_row<const AXIS: usize>(
        &mut self,
        field: &Field,
        xs: Range<usize>,
        z: usize,
        pairs: &mut Vec<Pair>,
    ) {
        if field.has_platforms {
            return xs.for_each(|x| self.join_cell(field, [x, z], AXIS));
        }
        let (ahead, behind) = (Side::on(AXIS, true), Side::on(AXIS, false));
        let uneven = self.join_level::<AXIS>(field, xs, z, pairs);
        let count = self.join_steps::<AXIS>(field, &mut pairs[..uneven]);
        for pair in &pairs[..count] {
            let ([own, other], x) = (pair.spans.map(|span| span as usize), pair.x as usize);
            let (cell, beyond) = ([x, z], [x + 1 - AXIS, z + AXIS]);
            let (p, q) = (self.links[own], self.links[other]);
            let may_join = (p.owner | q.owner == FREE) & ((p.floor - q.floor).abs() <= field.body.step);
            let is_joined = p.next[AXIS] == other as u32;
            let is_joined =
                is_joined | (may_join & !is_joined && self.try_to_join(field, *pair, cell, beyond, AXIS));
            if (p.owner == FREE) & field.comes_first(other, p.floor) {
                self.note(field, Passage::new(cell, own, other), ahead, is_joined);
            }
            if (q.owner == FREE) & field.comes_first(own, q.floor) {
                self.note(field, Passage::new(beyond, other, own), behind, is_joined);
            }
        }
    }

    #[inline(never)]
    fn try_to_join(&mut self, field: &Field, pair: Pair, cell: Cell, beyond: Cell, axis: usize) -> bool {
        let [own, other] = pair.spans;
        let is_joined = field.joined(own as usize, cell, beyond) == Some(other as usize);
        if is_joined {
            self.links[own as usize].next[axis] = other;
        }
        is_joined
    }

    /// Joins the spans that are alike but for their ceilings, and lists the other pairs that overlap. Both
    /// rows are in order of cell and height, so one merge meets them all, and it needs no branch.
    #[inline(never)]
    fn join_level<const AXIS: usize>(
        &mut self,
        field: &Field,
        xs: Range<usize>,
        z: usize,
        pairs: &mut Vec<Pair>,
    ) -> usize {
        let (starts, others) = (field.row_starts(z), &field.row_starts(z + AXIS)[1 - AXIS..]);
        let (mut i, mut j) = (starts[xs.start] as usize, others[xs.start] as usize);
        let (a, b) = (&field.spans[..starts[xs.end] as usize], &field.spans[..others[xs.end] as usize]);
        pairs.resize(pairs.len().max(a.len() - i + b.len() - j), Pair::default());
        let (links, pairs) = (&mut self.links[..a.len()], &mut pairs[..]);
        // On a rim that is higher than a step, the body may slip between two floors.
        let (lowest_rim, rims) = (field.body.step + 1, (field.body.reach() - field.body.step) as u32);
        let (mut count, mut x) = (0, xs.start as u32);
        while let (Some(p), Some(q)) = (a.get(i), b.get(j)) {
            let is_uneven = (p.difference(q) != 0) | (((p.floor - p.ground - lowest_rim) as u32) < rims);
            pairs[count] = Pair { spans: [i as u32, j as u32], x };
            count += usize::from(is_uneven);
            let next = &mut links[i].next[AXIS];
            *next = select_unpredictable(is_uneven, *next, j as u32);
            x += u32::from(p.ceiling.min(q.ceiling) == NO_CEILING);
            i += usize::from(p.ceiling <= q.ceiling);
            j += usize::from(q.ceiling <= p.ceiling);
        }
        count
    }

    /// Joins the plain steps, and moves to the front the pairs that may have a way out or a brink.
    #[inline(never)]
    fn join_steps<const AXIS: usize>(&mut self, field: &Field, pairs: &mut [Pair]) -> usize {
        let links = &mut self.links[..];
        let (spans, height, step) = (&field.spans[..links.len()], field.body.height, field.body.step);
        // A body that is shorter than its step may have two floors to choose from.
        let plain_step = if step <= height { step } else { 0 };
        let mut count = 0;
        for at in 0..pairs.len() {
            let [i, j] = pairs[at].spans.map(|span| span as usize);
            let (p, q, owners) = (&spans[i], &spans[j], [links[i].owner, links[j].owner]);
            let top = p.floor.max(q.floor);
            let is_open = p.ceiling.min(q.ceiling) - top >= height;
            let is_plain = is_open
                & (owners[0] | owners[1] == FREE)
                & p.is_plainly_like(q)
                & ((p.floor - q.floor + plain_step) as u32 <= 2 * plain_step as u32)
                & (top - p.ground.max(q.ground) <= step);
            let is_even = (p.ground - q.ground + AUTO_STEP_HEIGHT) as u32 <= 2 * AUTO_STEP_HEIGHT as u32;
            let next = &mut links[i].next[AXIS];
            *next = select_unpredictable(is_plain, j as u32, *next);
            pairs[count] = pairs[at];
            count += usize::from(is_open & (owners[0] & owners[1] == FREE) & !(is_plain & is_even));
        }
        count
    }

    /// The same as [`Joins::join_row`] for one cell, where platforms make spans overlap.
    fn join_cell(&mut self, field: &Field, cell: Cell, axis: usize) {
        let beyond = [cell[0] + 1 - axis, cell[1] + axis];
        for span in field.range(cell).filter(|&span| field.spans[span].stands(&field.body)) {
            let other = field.joined(span, cell, beyond);
            self.links[span].next[axis] = other.map_or(NONE, |other| other as u32);
            self.leave(field, cell, span, Side::on(axis, true), other.is_some());
        }
        for span in field.range(beyond).filter(|&span| field.spans[span].stands(&field.body)) {
            let back = field.at_or_above(cell, field.spans[span].floor);
            self.leave(
                field,
                beyond,
                span,
                Side::on(axis, false),
                self.links[back].next[axis] == span as u32,
            );
        }
    }

    #[inline(always)]
    fn leave_cell(&mut self, field: &Field, cell: Cell, side: Side) {
        for span in field.range(cell).filter(|&span| field.spans[span].stands(&field.body)) {
            self.leave(field, cell, span, side, false);
        }
    }

    #[inline(always)]
    fn leave(&mut self, field: &Field, cell: Cell, span: usize, side: Side, is_joined: bool) {
        let beyond = field.at_or_above(side.step_from(cell), field.spans[span].floor);
        self.note(field, Passage::new(cell, span, beyond), side, is_joined);
    }

    #[inline(always)]
    fn note(&mut self, field: &Field, passage: Passage, side: Side, is_joined: bool) {
        let [from, to] = [passage.span, passage.beyond].map(|span| &field.spans[span as usize]);
        let line = passage.cell()[side.axis()] + usize::from(side.is_forward());
        if (to.ground < from.ground - AUTO_STEP_HEIGHT) & field.grid.axes[side.axis()].brinks[line] {
            self.brinks[side as usize].push(passage);
        }
        if !is_joined {
            self.departures[side as usize].push(passage);
        }
    }
}
