//! Stage 7, walks between surfaces: where the body comes to rest when it walks straight off the edge of its surface.
//!
//! That covers drops, steps that cannot be walked back, changes of labels, narrow cracks, and the edge of the tile.
//! Off a ledge the body first goes on its rim, so such a walk is a strip: from where the centre leaves the ground to
//! where it has ground again.

use super::connectivity::{Connectivity, SpanPair};
use super::grid::Cell;
use super::heightfield::Heightfield;
use super::heightfield::span::Span;
use super::raw_portal::{SpanMove, extend_profile};
use crate::limits::{MAX_ITEMS, TooComplex, at_most};
use crate::tile::traversal::Traversal;
use crate::units::{CRACK, NO_FLOOR, Side, UNIT};

pub(super) fn find_walks(
    heightfield: &mut Heightfield,
    connectivity: &Connectivity,
) -> Result<Vec<SpanMove>, TooComplex> {
    let mut moves = Vec::with_capacity(heightfield.spans.len() / 8);
    // Each side has its own copy of the loop, in which the direction is a constant.
    walk_towards::<0>(heightfield, connectivity, &mut moves)?;
    walk_towards::<1>(heightfield, connectivity, &mut moves)?;
    walk_towards::<2>(heightfield, connectivity, &mut moves)?;
    walk_towards::<3>(heightfield, connectivity, &mut moves)?;
    Ok(moves)
}

fn walk_towards<const SIDE: usize>(
    heightfield: &mut Heightfield,
    connectivity: &Connectivity,
    moves: &mut Vec<SpanMove>,
) -> Result<(), TooComplex> {
    let side = Side::ALL[SIDE];
    for pair in &connectivity.departures[SIDE] {
        let [from, to] = [pair.span, pair.beyond].map(|span| &heightfield.spans[span as usize]);
        if can_go_on(heightfield, pair, from, pair.cell(), to, side) {
            moves.extend(walk_off(heightfield, pair, side)?);
        }
    }
    at_most(moves.len(), MAX_ITEMS)
}

/// Whether a body that left by `pair` and is on `from` in `cell` gets to `to` in the next cell.
#[inline(always)]
fn can_go_on(
    heightfield: &Heightfield,
    pair: &SpanPair,
    from: &Span,
    cell: Cell,
    to: &Span,
    side: Side,
) -> bool {
    let next = side.step_from(cell);
    heightfield.can_walk(from, cell, to, next)
        || to.height_error() > 0 && {
            let start = &heightfield.spans[pair.span as usize];
            heightfield.can_walk_off_parts(pair.cell(), start, from, cell, to, next)
        }
}

/// Walks straight on, cell by cell, until the body is on a standing place again. Mostly that is the first cell.
#[inline(always)]
fn walk_off(
    heightfield: &mut Heightfield,
    pair: &SpanPair,
    side: Side,
) -> Result<Option<SpanMove>, TooComplex> {
    let mut cell = pair.cell();
    let mut landing = pair.beyond as usize;
    let body = heightfield.body;
    let start = heightfield.spans[pair.span as usize];
    let mut next = side.step_from(cell);
    let near = heightfield.grid.edge(cell, side);
    let mut from = start;
    let mut traversal = Traversal::plain(side);
    let mut profile = 0;
    let mut is_level = true;
    // Where a fall began that has met only unstable spans so far.
    let mut fall_start = NO_FLOOR;
    loop {
        let mut to = heightfield.spans[landing];
        traversal.labels = traversal.labels.with(heightfield.labels_passed(&from, cell, &to, next));
        let fall = fall_start.max(from.floor) - to.min_floor();
        if fall > body.drop {
            return Ok(None);
        } else if fall > body.step {
            traversal.fall = traversal.fall.max(((fall + UNIT - 1) / UNIT) as u8);
            if heightfield.falls_on_spike(fall + to.min_floor(), &to, next) {
                return Ok(None);
            }
        }
        is_level &= to.min_floor() <= start.floor && start.min_floor() <= to.floor;
        if to.is_standing_place(&heightfield.body) {
            if traversal.depth > 0 {
                traversal.labels = heightfield.columns.labels.union(start.labels(), traversal.labels)?;
                profile = extend_profile(profile, near, start.floor);
            }
            let span_move = SpanMove::new(heightfield, pair, next, landing, traversal, profile);
            // A level walk with no ground under it crosses a crack. A wider one takes a jump.
            return Ok((!is_level || i32::from(traversal.depth) <= CRACK).then_some(span_move));
        }
        if to.floor != from.floor || to.height_error() != from.height_error() {
            profile = extend_profile(profile, i32::from(traversal.depth) | to.height_error() << 16, to.floor);
        }
        traversal.labels = heightfield.columns.labels.union(traversal.labels, to.labels())?;
        let depth = (heightfield.grid.edge(next, side) - near).abs();
        // Along an axis, a corner of the body stays on an edge at 45 degrees for the body's whole width.
        let rim = if heightfield.is_on_rotated_part(next, &to) { 2 * body.radius } else { body.radius };
        if depth > (rim + CRACK).min(body.longest_crossing()) {
            return Ok(None);
        }
        traversal.depth = depth as u16;
        let Some(further) = heightfield.grid.neighbour(next, side) else { return Ok(None) };
        let reached = heightfield.at_or_above(further, to.floor);
        if to.is_unstable() {
            // A steep face is no foothold: a step or a fall across it counts from the floor before it.
            to.set_min_floor(to.min_floor().min(from.min_floor()));
            fall_start = fall_start.max(from.floor);
        } else {
            fall_start = NO_FLOOR;
        }
        if !can_go_on(heightfield, pair, &to, next, &heightfield.spans[reached], side) {
            return Ok(None);
        }
        from = to;
        cell = next;
        next = further;
        landing = reached;
    }
}
