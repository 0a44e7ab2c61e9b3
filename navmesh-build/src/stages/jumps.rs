//! Stage 8, jump links: moves across gaps, along x or z. Recast leaves these to off-mesh links that the user
//! supplies.
//!
//! A jump starts at a ledge, where the ground under the centre ends, which may be inside a polygon. The body rises to
//! the higher of the two floors, crosses and sinks.

use super::connectivity::{Connectivity, SpanPair};
use super::grid::Cell;
use super::heightfield::Heightfield;
use super::heightfield::span::Span;
use super::raw_portal::{SpanMove, extend_profile};
use crate::limits::{MAX_ITEMS, TooComplex, at_most};
use crate::movement::{JUMP_FOOTING, JUMP_RISE, WIDEST_GAP};
use crate::tile::labels::Labels;
use crate::tile::traversal::{Traversal, TraversalKind};
use crate::units::{AUTO_STEP_HEIGHT, Side};

pub(super) fn find_jumps(
    heightfield: &mut Heightfield,
    connectivity: &Connectivity,
) -> Result<Vec<SpanMove>, TooComplex> {
    let mut moves = Vec::new();
    if !heightfield.body.jumps {
        return Ok(moves);
    }
    // Each side has its own copy of the loop, in which the direction is a constant.
    jump_towards::<0>(heightfield, connectivity, &mut moves)?;
    jump_towards::<1>(heightfield, connectivity, &mut moves)?;
    jump_towards::<2>(heightfield, connectivity, &mut moves)?;
    jump_towards::<3>(heightfield, connectivity, &mut moves)?;
    Ok(moves)
}

fn jump_towards<const SIDE: usize>(
    heightfield: &mut Heightfield,
    connectivity: &Connectivity,
    moves: &mut Vec<SpanMove>,
) -> Result<(), TooComplex> {
    let side = Side::ALL[SIDE];
    for ledge in &connectivity.ledges[SIDE] {
        if let Some((end, landing)) = find_landing(heightfield, ledge, side)
            && !is_one_surface(heightfield, connectivity, ledge, end, landing, side)
        {
            moves.push(jump(heightfield, ledge, side, end, landing)?);
        }
    }
    at_most(moves.len(), MAX_ITEMS)
}

/// Whether a body here has floor to push off from, and does not merely lean on a higher one.
#[inline]
fn has_jump_footing(span: &Span) -> bool {
    (span.floor - span.ground <= JUMP_FOOTING) & span.is_nearly_exact()
}

/// The cell and span that the shortest jump from a ledge lands on. Ground can begin only at a floor edge, so it tries
/// each of those in turn.
#[inline(always)]
fn find_landing(heightfield: &Heightfield, ledge: &SpanPair, side: Side) -> Option<(Cell, usize)> {
    let start = ledge.cell();
    let from = &heightfield.spans[ledge.span as usize];
    let hole_floor = heightfield.spans[ledge.beyond as usize].ground;
    let axis = &heightfield.grid.axes[side.axis()];
    let forward = usize::from(side.is_forward());
    let mut line = start[side.axis()] + forward;
    let near = axis.lines[line];
    let may_land = |to: &Span| {
        let rise = (to.floor - from.min_floor()).max(from.floor - to.min_floor());
        (rise <= JUMP_RISE) & (hole_floor < to.ground - AUTO_STEP_HEIGHT)
    };
    loop {
        line = usize::from(axis.next_floor_edges[line][forward]);
        if !has_jump_footing(from) | ((axis.lines[line] - near).abs() > WIDEST_GAP) {
            return None;
        }
        let mut end = start;
        end[side.axis()] = line + forward - 1;
        // Nearly always the first span with room is the only one within reach.
        let first = heightfield.first_with_room(end, from.floor);
        let is_alone =
            (heightfield.spans[first].ceiling > from.floor + JUMP_RISE) & !heightfield.has_platforms;
        if may_land(&heightfield.spans[first]) | !is_alone {
            let over = side.opposite().step_from(end);
            let lands = |&index: &usize| {
                let to = &heightfield.spans[index];
                let top = from.floor.max(to.floor);
                may_land(to)
                    & to.is_standing_place(&heightfield.body)
                    & has_jump_footing(to)
                    & (top + heightfield.body.height <= from.ceiling.min(to.ceiling))
                    && !heightfield.falls_on_spike(top, to, end)
                    && heightfield.is_over_hole(over, top, from.ground.min(to.ground))
                    && cells_between(start, end, side).all(|cell| heightfield.holding(cell, top).is_some())
            };
            let last = if is_alone { first } else { heightfield.range(end).end - 1 };
            if let Some(landing) = (first..last + 1).rev().find(lands) {
                return Some((end, landing));
            }
        }
        if (axis.lines[line] - near).abs() == WIDEST_GAP {
            return None;
        }
    }
}

/// The move from a ledge to its landing, with the labels of all that the body passes.
#[inline(always)]
fn jump(
    heightfield: &mut Heightfield,
    ledge: &SpanPair,
    side: Side,
    end: Cell,
    landing: usize,
) -> Result<SpanMove, TooComplex> {
    let start = ledge.cell();
    let span = ledge.span as usize;
    let from = heightfield.spans[span];
    let depth = (heightfield.grid.edge(end, side.opposite()) - heightfield.grid.edge(start, side)).abs();
    let to = heightfield.spans[landing];
    let top = from.floor.max(to.floor);
    let mut labels = heightfield.labels_swept(Labels::NONE, start, from.floor, top)?;
    labels = heightfield.labels_swept(labels, end, to.floor, top)?;
    for cell in cells_between(start, end, side) {
        labels = heightfield.labels_swept(labels, cell, top, top)?;
    }
    let traversal = Traversal { side, kind: TraversalKind::Jump, fall: 0, depth: depth as u16, labels };
    Ok(SpanMove::new(heightfield, ledge, end, landing, traversal, extend_profile(0, from.floor, to.floor)))
}

/// The cells after `start` and before `end`, in the order of travel.
#[inline(always)]
fn cells_between(start: Cell, end: Cell, side: Side) -> impl Iterator<Item = Cell> {
    let axis = side.axis();
    (1..start[axis].abs_diff(end[axis])).map(move |count| {
        let mut cell = start;
        cell[axis] = cell[axis].wrapping_add_signed(count as isize * side.sign() as isize);
        cell
    })
}

/// Whether walking straight on over one surface leads where the jump does, which makes the jump needless.
#[inline(always)]
fn is_one_surface(
    heightfield: &Heightfield,
    connectivity: &Connectivity,
    ledge: &SpanPair,
    end: Cell,
    landing: usize,
    side: Side,
) -> bool {
    let start = ledge.cell();
    let span = ledge.span as usize;
    let axis = side.axis();
    if heightfield.grid.is_inner(end) {
        let (first, last) = if side.is_forward() { (span, landing) } else { (landing, span) };
        let follow = |span: usize, _| connectivity.neighbours.get(span).map(|link| link.next[axis] as usize);
        return (0..start[axis].abs_diff(end[axis])).try_fold(first, follow) == Some(last);
    }
    // The margin has no connectivity, so the rule is applied afresh.
    let mut cells = cells_between(start, end, side).chain([end]);
    cells.try_fold((start, span), |(cell, span), next| Some((next, heightfield.joined(span, cell, next)?)))
        == Some((end, landing))
}
