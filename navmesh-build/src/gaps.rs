//! Stage 8: jumps across gaps. They start where the floor under the centre ends, which may be inside a polygon.

use crate::budget::TooComplex;
use crate::crossings::{Crossing, Crossings, Target, digest};
use crate::field::{Field, Span};
use crate::grid::Cell;
use crate::joins::Brink;
use crate::labels::Labels;
use crate::rectangles::Cover;
use crate::tile::{Way, WayKind};
use crate::units::{STRIDE, Side, UNIT};

pub(crate) fn find_jumps(
    field: &mut Field,
    cover: &Cover,
    crossings: &mut Crossings,
) -> Result<(), TooComplex> {
    for &brink @ Brink { cell, span, side, .. } in &cover.joins.brinks {
        if let Some((end, landing)) = find_landing(field, brink)
            && walks_to(field, cell, span, end, side) != Some(landing)
        {
            crossings.list.push(jump(field, cover, brink, end, landing)?);
            crossings.check_size()?;
        }
    }
    Ok(())
}

/// Whether a body here has floor to push off from, and does not merely lean on a higher one.
#[inline]
fn is_firm(span: &Span) -> bool {
    span.floor - span.ground <= UNIT && span.doubt == 0
}

/// The cell and span that the shortest jump from a brink lands on.
#[inline]
fn find_landing(field: &Field, Brink { cell: start, span, side, hollow }: Brink) -> Option<(Cell, usize)> {
    let from = &field.spans[span];
    let (axis, near) = (&field.grid.axes[side.axis()], field.grid.edge(start, side));
    let mut over = field.grid.neighbour(start, side).filter(|_| is_firm(from))?;
    loop {
        let line = over[side.axis()] + usize::from(side.is_forward());
        let end = field.grid.neighbour(over, side).filter(|_| (axis.lines[line] - near).abs() <= UNIT)?;
        if axis.brinks[line] {
            let lands = |&index: &usize| {
                let to = &field.spans[index];
                let top = from.floor.max(to.floor);
                ((to.floor - from.floor).abs() <= UNIT) & (hollow < to.ground - STRIDE)
                    && field.hollow(over, top, from.ground.min(to.ground)).is_some()
                    && field.stands(to)
                    && is_firm(to)
                    && top + field.body.height <= from.ceiling.min(to.ceiling)
                    && cells_between(start, end, side).all(|cell| field.holding(cell, top).is_some())
            };
            if let Some(landing) = field.range(end).rev().find(lands) {
                return Some((end, landing));
            }
        }
        over = end;
    }
}

fn jump(
    field: &mut Field,
    cover: &Cover,
    brink: Brink,
    end: Cell,
    landing: usize,
) -> Result<Crossing, TooComplex> {
    let Brink { cell: start, span, side, .. } = brink;
    let (from, depth) =
        (field.spans[span], (field.grid.edge(end, side.opposite()) - field.grid.edge(start, side)).abs());
    let to = field.spans[landing];
    let top = from.floor.max(to.floor);
    let mut labels = field.swept(Labels::NONE, start, from.floor, top)?;
    labels = field.swept(labels, end, to.floor, top)?;
    for cell in cells_between(start, end, side) {
        labels = field.swept(labels, cell, top, top)?;
    }
    let way = Way { side, kind: WayKind::Jump, fall: 0, depth: depth as u16, labels };
    let (target, profile) = (Target::of(field, cover, end, landing), digest(0, from.floor, to.floor));
    Ok(Crossing::from_cell(field, cover.owners[span], start, way, target, profile))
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
