//! Stage 5, span connectivity: which spans of neighbouring cells are one surface, and where the surfaces end.
//!
//! Two standing places are *joined* if they have the same labels and the body can walk between them in both
//! directions. [`Heightfield::joined`] is the rule. This stage visits every span, so it sifts the pairs in three
//! passes, each slower than the last and given fewer pairs: level floors, plain steps, and the full rule.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::grid::Cell;
use super::heightfield::span::Span;
use super::heightfield::{Heightfield, NONE};
use super::pool::{Pool, Pooled};
use crate::body::Body;
use crate::units::{AUTO_STEP_HEIGHT, NO_CEILING, Side};

/// A standing place, and the span beside it that a body would move into.
#[derive(Clone, Copy)]
pub(crate) struct SpanPair {
    /// The cell of `span`.
    pub cell: [u16; 2],
    pub span: u32,
    pub beyond: u32,
}

impl SpanPair {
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
struct UnevenPair {
    spans: [u32; 2],
    /// The x of the first one's cell.
    x: u32,
}

/// A span's connections, with all else that merging rectangles needs to know of it.
#[derive(Clone, Copy)]
pub(crate) struct SpanNeighbours {
    /// The span that it is joined to in the next cell on x, and on z, or [`NONE`]. Meaningless unless it is a
    /// standing place.
    pub next: [u32; 2],
    pub floor: i32,
    /// Its polygon, [`UNCLAIMED`], or [`NONE`] if it is no standing place.
    pub owner: u32,
}

impl SpanNeighbours {
    #[inline]
    pub fn new(span: &Span, body: &Body) -> Self {
        Self { next: [NONE; 2], floor: span.floor, owner: NONE - u32::from(span.is_standing_place(body)) }
    }
}

/// The owner of a standing place that no polygon holds. It is [`NONE`] less one bit, so of two owners `a | b ==
/// UNCLAIMED` says that both are standing places, and `a & b == UNCLAIMED` that either is.
pub(crate) const UNCLAIMED: u32 = NONE - 1;

pub(crate) struct Connectivity {
    /// One for each span. The last is padding.
    pub neighbours: Pooled<SpanNeighbours>,
    /// By side, the pairs where the body leaves its surface or the tile: the candidates for walks. Those along one
    /// edge are in rising order.
    pub departures: [Vec<SpanPair>; 4],
    /// The same for the pairs where the ground falls away: the candidates for jumps.
    pub ledges: [Vec<SpanPair>; 4],
}

pub(super) fn connect_spans(heightfield: &Heightfield) -> Connectivity {
    static NEIGHBOURS: Pool<SpanNeighbours> = Pool::new();
    let count = heightfield.spans.len();
    let lists = || std::array::from_fn(|_| Vec::with_capacity(count / 16));
    let mut connectivity =
        Connectivity { neighbours: NEIGHBOURS.take(count), departures: lists(), ledges: lists() };
    connectivity.join_rows(heightfield, heightfield.grid.axes[1].inner.clone());
    connectivity.add_entries_up_to(heightfield, count);
    connectivity
}

impl Connectivity {
    /// Joins the spans of some of the tile's own rows to the east and to the south.
    pub fn join_rows(&mut self, heightfield: &Heightfield, rows: Range<usize>) {
        let [xs, zs] = [0, 1].map(|axis| heightfield.grid.axes[axis].inner.clone());
        let mut pairs = Vec::new();
        for z in rows {
            self.add_entries_up_to(heightfield, heightfield.range([xs.end, z + 1]).start);
            self.join_row::<0>(heightfield, xs.start..xs.end - 1, z, &mut pairs);
            if z + 1 < zs.end {
                self.join_row::<1>(heightfield, xs.clone(), z, &mut pairs);
            } else {
                xs.clone().for_each(|x| self.record_tile_edge(heightfield, [x, z], Side::South));
            }
            if z == zs.start {
                xs.clone().for_each(|x| self.record_tile_edge(heightfield, [x, z], Side::North));
            }
            self.record_tile_edge(heightfield, [xs.start, z], Side::West);
            self.record_tile_edge(heightfield, [xs.end - 1, z], Side::East);
        }
    }

    /// Entries are made just ahead of their use, while their spans are in the processor's cache.
    fn add_entries_up_to(&mut self, heightfield: &Heightfield, end: usize) {
        let body = heightfield.body;
        let spans = &heightfield.spans[self.neighbours.len().min(end)..end];
        self.neighbours.extend(spans.iter().map(|span| SpanNeighbours::new(span, &body)));
    }

    /// Joins some cells of a row to their neighbours on one axis.
    fn join_row<const AXIS: usize>(
        &mut self,
        heightfield: &Heightfield,
        xs: Range<usize>,
        z: usize,
        pairs: &mut Vec<UnevenPair>,
    ) {
        if heightfield.has_platforms {
            return xs.for_each(|x| self.join_cell(heightfield, [x, z], AXIS));
        }
        let (ahead, behind) = (Side::on(AXIS, true), Side::on(AXIS, false));
        let uneven = self.join_level::<AXIS>(heightfield, xs, z, pairs);
        let count = self.join_steps::<AXIS>(heightfield, &mut pairs[..uneven]);
        for pair in &pairs[..count] {
            let [own, other] = pair.spans.map(|span| span as usize);
            let x = pair.x as usize;
            let cell = [x, z];
            let beyond = [x + 1 - AXIS, z + AXIS];
            let (p, q) = (self.neighbours[own], self.neighbours[other]);
            let may_join =
                (p.owner | q.owner == UNCLAIMED) & ((p.floor - q.floor).abs() <= heightfield.body.step);
            let is_joined = p.next[AXIS] == other as u32;
            let is_joined = is_joined
                | (may_join & !is_joined && self.try_to_join(heightfield, *pair, cell, beyond, AXIS));
            if (p.owner == UNCLAIMED) & heightfield.comes_first(other, p.floor) {
                self.record_boundary(heightfield, SpanPair::new(cell, own, other), ahead, is_joined);
            }
            if (q.owner == UNCLAIMED) & heightfield.comes_first(own, q.floor) {
                self.record_boundary(heightfield, SpanPair::new(beyond, other, own), behind, is_joined);
            }
        }
    }

    /// The third pass: the full rule, for one pair.
    #[inline(never)]
    fn try_to_join(
        &mut self,
        heightfield: &Heightfield,
        pair: UnevenPair,
        cell: Cell,
        beyond: Cell,
        axis: usize,
    ) -> bool {
        let [own, other] = pair.spans;
        let is_joined = heightfield.joined(own as usize, cell, beyond) == Some(other as usize);
        if is_joined {
            self.neighbours[own as usize].next[axis] = other;
        }
        is_joined
    }

    /// The first pass. Joins the spans that are alike but for their ceilings, and lists and counts the other pairs
    /// that overlap. Both rows are in order of cell and height, so one merge meets them all, and it needs no branch.
    #[inline(never)]
    fn join_level<const AXIS: usize>(
        &mut self,
        heightfield: &Heightfield,
        xs: Range<usize>,
        z: usize,
        pairs: &mut Vec<UnevenPair>,
    ) -> usize {
        let starts = heightfield.row_starts(z);
        let others = &heightfield.row_starts(z + AXIS)[1 - AXIS..];
        let (mut i, mut j) = (starts[xs.start] as usize, others[xs.start] as usize);
        let (a, b) =
            (&heightfield.spans[..starts[xs.end] as usize], &heightfield.spans[..others[xs.end] as usize]);
        pairs.resize(pairs.len().max(a.len() - i + b.len() - j), UnevenPair::default());
        let neighbours = &mut self.neighbours[..a.len()];
        let pairs = &mut pairs[..];
        // On a rim that is higher than a step, the body may slip between two floors.
        let lowest_rim = heightfield.body.step + 1;
        let rim_heights = (heightfield.body.reach() - heightfield.body.step) as u32;
        let mut count = 0;
        let mut x = xs.start as u32;
        while let (Some(p), Some(q)) = (a.get(i), b.get(j)) {
            let is_uneven =
                (p.difference(q) != 0) | (((p.floor - p.ground - lowest_rim) as u32) < rim_heights);
            pairs[count] = UnevenPair { spans: [i as u32, j as u32], x };
            count += usize::from(is_uneven);
            let next = &mut neighbours[i].next[AXIS];
            *next = select_unpredictable(is_uneven, *next, j as u32);
            x += u32::from(p.ceiling.min(q.ceiling) == NO_CEILING);
            i += usize::from(p.ceiling <= q.ceiling);
            j += usize::from(q.ceiling <= p.ceiling);
        }
        count
    }

    /// The second pass. Joins the plain steps, and moves to the front and counts the pairs that may be a departure or
    /// a ledge.
    #[inline(never)]
    fn join_steps<const AXIS: usize>(
        &mut self,
        heightfield: &Heightfield,
        pairs: &mut [UnevenPair],
    ) -> usize {
        let neighbours = &mut self.neighbours[..];
        let spans = &heightfield.spans[..neighbours.len()];
        let height = heightfield.body.height;
        let step = heightfield.body.step;
        // A body that is shorter than its step may have two floors to choose from.
        let plain_step = if step <= height { step } else { 0 };
        let mut count = 0;
        for at in 0..pairs.len() {
            let [i, j] = pairs[at].spans.map(|span| span as usize);
            let p = &spans[i];
            let q = &spans[j];
            let owners = [neighbours[i].owner, neighbours[j].owner];
            let top = p.floor.max(q.floor);
            let is_open = p.ceiling.min(q.ceiling) - top >= height;
            let is_plain = is_open
                & (owners[0] | owners[1] == UNCLAIMED)
                & p.has_same_plain_labels(q)
                & ((p.floor - q.floor + plain_step) as u32 <= 2 * plain_step as u32)
                & (top - p.ground.max(q.ground) <= step);
            let is_even = (p.ground - q.ground + AUTO_STEP_HEIGHT) as u32 <= 2 * AUTO_STEP_HEIGHT as u32;
            let next = &mut neighbours[i].next[AXIS];
            *next = select_unpredictable(is_plain, j as u32, *next);
            pairs[count] = pairs[at];
            count += usize::from(is_open & (owners[0] & owners[1] == UNCLAIMED) & !(is_plain & is_even));
        }
        count
    }

    /// The same as [`Connectivity::join_row`] for one cell, where platforms make spans overlap.
    fn join_cell(&mut self, heightfield: &Heightfield, cell: Cell, axis: usize) {
        let beyond = [cell[0] + 1 - axis, cell[1] + axis];
        for span in heightfield
            .range(cell)
            .filter(|&span| heightfield.spans[span].is_standing_place(&heightfield.body))
        {
            let other = heightfield.joined(span, cell, beyond);
            self.neighbours[span].next[axis] = other.map_or(NONE, |other| other as u32);
            self.record_side(heightfield, cell, span, Side::on(axis, true), other.is_some());
        }
        for span in heightfield
            .range(beyond)
            .filter(|&span| heightfield.spans[span].is_standing_place(&heightfield.body))
        {
            let back = heightfield.at_or_above(cell, heightfield.spans[span].floor);
            self.record_side(
                heightfield,
                beyond,
                span,
                Side::on(axis, false),
                self.neighbours[back].next[axis] == span as u32,
            );
        }
    }

    /// Records each standing place of a cell on the tile's edge as a departure.
    #[inline(always)]
    fn record_tile_edge(&mut self, heightfield: &Heightfield, cell: Cell, side: Side) {
        for span in heightfield
            .range(cell)
            .filter(|&span| heightfield.spans[span].is_standing_place(&heightfield.body))
        {
            self.record_side(heightfield, cell, span, side, false);
        }
    }

    /// Finds the span beyond a side of a standing place, and records the two.
    #[inline(always)]
    fn record_side(
        &mut self,
        heightfield: &Heightfield,
        cell: Cell,
        span: usize,
        side: Side,
        is_joined: bool,
    ) {
        let beyond = heightfield.at_or_above(side.step_from(cell), heightfield.spans[span].floor);
        self.record_boundary(heightfield, SpanPair::new(cell, span, beyond), side, is_joined);
    }

    /// Records a pair as a ledge if the ground falls away, and as a departure unless it is joined.
    #[inline(always)]
    fn record_boundary(&mut self, heightfield: &Heightfield, pair: SpanPair, side: Side, is_joined: bool) {
        let [from, to] = [pair.span, pair.beyond].map(|span| &heightfield.spans[span as usize]);
        let line = pair.cell()[side.axis()] + usize::from(side.is_forward());
        if (to.ground < from.ground - AUTO_STEP_HEIGHT) & heightfield.grid.axes[side.axis()].floor_edges[line]
        {
            self.ledges[side as usize].push(pair);
        }
        if !is_joined {
            self.departures[side as usize].push(pair);
        }
    }
}
