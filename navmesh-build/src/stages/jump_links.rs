//! Stage 8: jumps across gaps. They start where the floor under the centre ends, which may be inside a polygon.

use super::connectivity::{Joins, Passage};
use super::grid::Cell;
use super::heightfield::Field;
use super::heightfield::span::Span;
use super::polygon_graph::{Transit, digest};
use crate::limits::{MOST_ITEMS, TooComplex, at_most};
use crate::tile::labels::Labels;
use crate::tile::{Traversal, TraversalKind};
use crate::units::{AUTO_STEP_HEIGHT, Side, UNIT};

pub(crate) fn find_jumps(
    field: &mut Field,
    joins: &Joins,
    transits: &mut Vec<Transit>,
) -> Result<(), TooComplex> {
    jump_towards::<0>(field, joins, transits)?;
    jump_towards::<1>(field, joins, transits)?;
    jump_towards::<2>(field, joins, transits)?;
    jump_towards::<3>(field, joins, transits)
}

fn jump_towards<const SIDE: usize>(
    field: &mut Field,
    joins: &Joins,
    transits: &mut Vec<Transit>,
) -> Result<(), TooComplex> {
    let side = Side::ALL[SIDE];
    for brink in &joins.brinks[SIDE] {
        if let Some((end, landing)) = find_landing(field, brink, side)
            && !is_one_surface(field, joins, brink, end, landing, side)
        {
            transits.push(jump(field, brink, side, end, landing)?);
        }
    }
    at_most(transits.len(), MOST_ITEMS)
}

/// Whether a body here has floor to push off from, and does not merely lean on a higher one.
#[inline]
fn is_firm(span: &Span) -> bool {
    (span.floor - span.ground <= UNIT) & span.is_nearly_exact()
}

/// The cell and span that the shortest jump from a brink lands on.
#[inline(always)]
fn find_landing(field: &Field, brink: &Passage, side: Side) -> Option<(Cell, usize)> {
    let (start, from) = (brink.cell(), &field.spans[brink.span as usize]);
    let hollow = field.spans[brink.beyond as usize].ground;
    let (axis, forward) = (&field.grid.axes[side.axis()], usize::from(side.is_forward()));
    let mut line = start[side.axis()] + forward;
    let near = axis.lines[line];
    let may_land = |to: &Span| {
        let rise = (to.floor - from.sure_floor()).max(from.floor - to.sure_floor());
        (rise <= UNIT) & (hollow < to.ground - AUTO_STEP_HEIGHT)
    };
    loop {
        line = usize::from(axis.next_brinks[line][forward]);
        if !is_firm(from) | ((axis.lines[line] - near).abs() > UNIT) {
            return None;
        }
        let mut end = start;
        end[side.axis()] = line + forward - 1;
        // Nearly always the first span with room is the only one within reach.
        let first = field.first_with_room(end, from.floor);
        let is_alone = (field.spans[first].ceiling > from.floor + UNIT) & !field.has_platforms;
        if may_land(&field.spans[first]) | !is_alone {
            let over = side.opposite().step_from(end);
            let lands = |&index: &usize| {
                let to = &field.spans[index];
                let top = from.floor.max(to.floor);
                may_land(to)
                    & to.stands(&field.body)
                    & is_firm(to)
                    & (top + field.body.height <= from.ceiling.min(to.ceiling))
                    && !field.falls_on_spike(top, to, end)
                    && field.is_hollow(over, top, from.ground.min(to.ground))
                    && cells_between(start, end, side).all(|cell| field.holding(cell, top).is_some())
            };
            let last = if is_alone { first } else { field.range(end).end - 1 };
            if let Some(landing) = (first..last + 1).rev().find(lands) {
                return Some((end, landing));
            }
        }
        if (axis.lines[line] - near).abs() == UNIT {
            return None;
        }
    }
}

#[inline(always)]
fn jump(
    field: &mut Field,
    brink: &Passage,
    side: Side,
    end: Cell,
    landing: usize,
) -> Result<Transit, TooComplex> {
    let (start, span) = (brink.cell(), brink.span as usize);
    let (from, depth) =
        (field.spans[span], (field.grid.edge(end, side.opposite()) - field.grid.edge(start, side)).abs());
    let to = field.spans[landing];
    let top = from.floor.max(to.floor);
    let mut labels = field.swept(Labels::NONE, start, from.floor, top)?;
    labels = field.swept(labels, end, to.floor, top)?;
    for cell in cells_between(start, end, side) {
        labels = field.swept(labels, cell, top, top)?;
    }
    let traversal = Traversal { side, kind: TraversalKind::Jump, fall: 0, depth: depth as u16, labels };
    Ok(Transit::new(field, brink, (end, landing), traversal, digest(0, from.floor, to.floor)))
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

/// Whether walking on one surface leads where the jump does.
#[inline(always)]
fn is_one_surface(
    field: &Field,
    joins: &Joins,
    brink: &Passage,
    end: Cell,
    landing: usize,
    side: Side,
) -> bool {
    let (start, span, axis) = (brink.cell(), brink.span as usize, side.axis());
    if field.grid.is_inner(end) {
        let (first, last) = if side.is_forward() { (span, landing) } else { (landing, span) };
        let follow = |span: usize, _| joins.links.get(span).map(|link| link.next[axis] as usize);
        return (0..start[axis].abs_diff(end[axis])).try_fold(first, follow) == Some(last);
    }
    let mut cells = cells_between(start, end, side).chain([end]);
    cells.try_fold((start, span), |(cell, span), next| Some((next, field.joined(span, cell, next)?)))
        == Some((end, landing))
}
