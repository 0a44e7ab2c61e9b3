//! Stage 7: jumps across gaps. They start where the floor under the centre ends, which may be inside a polygon.

use crate::budget::TooComplex;
use crate::crossings::{Crossing, Crossings, Target, digest};
use crate::field::{Field, NONE, Span};
use crate::grid::Cell;
use crate::labels::Labels;
use crate::rectangles::Cover;
use crate::tile::{Way, WayKind};
use crate::units::{STRIDE, Side, UNIT};

pub(crate) fn find_jumps(
    field: &mut Field,
    cover: &Cover,
    crossings: &mut Crossings,
) -> Result<(), TooComplex> {
    for side in Side::ALL {
        let axis = &field.grid.axes[side.axis()];
        let mut lanes = [0, 1].map(|i| field.grid.axes[i].inner.clone().collect::<Vec<_>>());
        lanes[side.axis()].retain(|&cell| axis.brinks[cell + usize::from(side.is_forward())]);
        for &z in &lanes[1] {
            for &x in &lanes[0] {
                let Some(next) = field.grid.neighbour([x, z], side) else { continue };
                for span in field.range([x, z]) {
                    let from = &field.spans[span];
                    if cover.owners[span] != NONE
                        && is_firm(from)
                        && is_hollow(field, next, from.floor, from.ground)
                    {
                        crossings.special.extend(leap(field, cover, [x, z], span, side)?);
                    }
                }
            }
            crossings.check_size()?;
        }
    }
    Ok(())
}

/// Whether a body here has floor to push off from, and does not merely lean on a higher one.
#[inline]
fn is_firm(span: &Span) -> bool {
    span.floor - span.ground <= UNIT
}

/// Whether the floor under a body at `feet` in this cell is well below `ground`.
#[inline]
fn is_hollow(field: &Field, cell: Cell, feet: i32, ground: i32) -> bool {
    field.at_or_above(cell, feet).is_some_and(|span| field.spans[span].ground < ground - STRIDE)
}

/// The shortest jump from a brink, unless plain walking leads to the same place.
fn leap(
    field: &mut Field,
    cover: &Cover,
    start: Cell,
    span: usize,
    side: Side,
) -> Result<Option<Crossing>, TooComplex> {
    let from = field.spans[span];
    let (near, brinks) = (field.grid.edge(start, side), &field.grid.axes[side.axis()].brinks);
    let mut found = None;
    let mut last = field.grid.neighbour(start, side);
    while let (Some(over), None) = (last, found) {
        let depth = (field.grid.edge(over, side) - near).abs();
        last = field.grid.neighbour(over, side).filter(|_| depth <= UNIT);
        if let Some(end) = last.filter(|_| brinks[over[side.axis()] + usize::from(side.is_forward())]) {
            let lands = |&index: &usize| {
                let to = &field.spans[index];
                let top = from.floor.max(to.floor);
                (to.floor - from.floor).abs() <= UNIT
                    && field.stands(to)
                    && is_firm(to)
                    && is_hollow(field, over, top, from.ground.min(to.ground))
                    && top + field.body.height <= from.ceiling.min(to.ceiling)
                    && cells_between(start, end, side).all(|cell| field.holding(cell, top).is_some())
            };
            found = field.range(end).rev().find(lands).map(|landing| (end, landing, depth));
        }
    }
    let Some((end, landing, depth)) = found else { return Ok(None) };
    if walks_to(field, start, span, end, side) == Some(landing) {
        return Ok(None);
    }
    let to = field.spans[landing];
    let top = from.floor.max(to.floor);
    let mut labels = field.swept(Labels::NONE, start, from.floor, top)?;
    labels = field.swept(labels, end, to.floor, top)?;
    for cell in cells_between(start, end, side) {
        labels = field.swept(labels, cell, top, top)?;
    }
    let way = Way { side, kind: WayKind::Jump, fall: 0, depth: depth as u16, labels };
    let (target, profile) = (Target::of(field, cover, end, landing), digest(0, from.floor, to.floor));
    Ok(Some(Crossing::from_cell(field, cover.owners[span], start, way, target, profile)))
}

/// The cells after `start` and before `end`, in the order of travel.
fn cells_between(start: Cell, end: Cell, side: Side) -> impl Iterator<Item = Cell> {
    let axis = side.axis();
    (1..start[axis].abs_diff(end[axis])).map(move |count| {
        let mut cell = start;
        cell[axis] = cell[axis].wrapping_add_signed(count as isize * side.sign() as isize);
        cell
    })
}

/// Where walking on one surface leads.
fn walks_to(field: &Field, start: Cell, span: usize, end: Cell, side: Side) -> Option<usize> {
    let mut cells = cells_between(start, end, side).chain([end]);
    let arrival =
        cells.try_fold((start, span), |(cell, span), next| Some((next, field.joined(span, cell, next)?)));
    arrival.map(|(_, span)| span)
}
