//! Stage 7: where walking out of each side of each polygon leads.

use super::connectivity::{Joins, Passage};
use super::grid::Cell;
use super::heightfield::span::Span;
use super::heightfield::{Field, NONE};
use super::polygon_graph::{Border, Crossing, Crossings, Target, Transit, digest};
use super::rectangles::Cover;
use crate::limits::{MOST_ITEMS, TooComplex, at_most};
use crate::tile::labels::Labels;
use crate::tile::{Traversal, TraversalKind};
use crate::units::{CRACK, NO_FLOOR, Side, UNIT};

/// A span, about to be left.
#[derive(Clone, Copy)]
struct Departure {
    polygon: u32,
    cell: Cell,
    span: usize,
    side: Side,
}

/// Adds the borders of the polygons from `first` on. The one to the west or north notes a border for both.
pub(crate) fn find_borders(field: &Field, cover: &Cover, first: usize, borders: &mut Vec<Border>) {
    for polygon in first as u32..cover.rectangles.len() as u32 {
        borders_on::<0>(field, cover, polygon, borders);
        borders_on::<1>(field, cover, polygon, borders);
    }
}

#[inline]
fn borders_on<const AXIS: usize>(field: &Field, cover: &Cover, polygon: u32, borders: &mut Vec<Border>) {
    let rectangle = &cover.rectangles[polygon as usize];
    let near = field.grid.axes[AXIS].lines[rectangle.cells[AXIS].end] as i16;
    let along = &rectangle.cells[1 - AXIS];
    let lines = &field.grid.axes[1 - AXIS].lines[along.start..=along.end];
    let mut note = |neighbour: u32, low: i32, high: i32| {
        if neighbour != NONE {
            let (polygons, side) = ([polygon, neighbour], Side::on(AXIS, true));
            borders.push(Border { polygons, side, near, low: low as i16, high: high as i16 });
        }
    };
    let owner_beyond = |span: u32| cover.beyond(span, AXIS).owner;
    let mut span = rectangle.far_corners[AXIS];
    let (mut neighbour, mut low) = (owner_beyond(span), lines[0]);
    for &line in &lines[1..lines.len() - 1] {
        span = cover.joins.links[span as usize].next[1 - AXIS];
        if owner_beyond(span) != neighbour {
            note(neighbour, low, line);
            (neighbour, low) = (owner_beyond(span), line);
        }
    }
    note(neighbour, low, lines[lines.len() - 1]);
}

pub(crate) fn find_walks(
    field: &mut Field,
    joins: &Joins,
    transits: &mut Vec<Transit>,
) -> Result<(), TooComplex> {
    leave_by::<0>(field, joins, transits)?;
    leave_by::<1>(field, joins, transits)?;
    leave_by::<2>(field, joins, transits)?;
    leave_by::<3>(field, joins, transits)
}

fn leave_by<const SIDE: usize>(
    field: &mut Field,
    joins: &Joins,
    transits: &mut Vec<Transit>,
) -> Result<(), TooComplex> {
    let side = Side::ALL[SIDE];
    for passage in &joins.departures[SIDE] {
        let [from, to] = [passage.span, passage.beyond].map(|span| &field.spans[span as usize]);
        if can_go_on(field, passage, from, passage.cell(), to, side) {
            transits.extend(walk_off(field, passage, side)?);
        }
    }
    at_most(transits.len(), MOST_ITEMS)
}

/// Whether a body that left by `passage` and is on `from` in `cell` gets to `to` in the next cell.
#[inline(always)]
fn can_go_on(field: &Field, passage: &Passage, from: &Span, cell: Cell, to: &Span, side: Side) -> bool {
    let next = side.step_from(cell);
    field.can_walk(from, cell, to, next)
        || to.doubt() > 0 && {
            let start = (passage.cell(), &field.spans[passage.span as usize]);
            field.can_walk_off_parts(start, from, cell, to, next)
        }
}

/// Scaffolding obstructs nothing, so a step on to it may start anywhere inside a polygon.
pub(crate) fn find_mounts(field: &Field, cover: &Cover, crossings: &mut Crossings) -> Result<(), TooComplex> {
    for z in field.grid.axes[1].inner.clone() {
        for cell in field.grid.axes[0].inner.clone().map(|x| [x, z]) {
            for span in field.range(cell).filter(|&span| cover.owner(span) != NONE) {
                let departures =
                    Side::ALL.map(|side| Departure { polygon: cover.owner(span), cell, span, side });
                crossings
                    .list
                    .extend(departures.into_iter().filter_map(|departure| mount(field, cover, departure)));
            }
        }
        crossings.check_size()?;
    }
    Ok(())
}

/// Walks straight on until the centre is over floor again. Mostly that is the first cell.
#[inline(always)]
fn walk_off(field: &mut Field, passage: &Passage, side: Side) -> Result<Option<Transit>, TooComplex> {
    let (mut cell, mut landing) = (passage.cell(), passage.beyond as usize);
    let (body, start, mut next) = (field.body, field.spans[passage.span as usize], side.step_from(cell));
    let near = field.grid.edge(cell, side);
    let (mut from, mut traversal, mut profile) = (start, Traversal::plain(side), 0);
    let mut is_level = true;
    // Where a fall began that has met only unstable spans so far.
    let mut highest = NO_FLOOR;
    loop {
        let mut to = field.spans[landing];
        traversal.labels = traversal.labels.with(field.passed(&from, cell, &to, next));
        let fall = highest.max(from.floor) - to.sure_floor();
        if fall > body.drop {
            return Ok(None);
        } else if fall > body.step {
            traversal.fall = traversal.fall.max(((fall + UNIT - 1) / UNIT) as u8);
            if field.falls_on_spike(fall + to.sure_floor(), &to, next) {
                return Ok(None);
            }
        }
        is_level &= to.sure_floor() <= start.floor && start.sure_floor() <= to.floor;
        if to.stands(&field.body) {
            if traversal.depth > 0 {
                traversal.labels = field.survey.labels.union(start.labels(), traversal.labels)?;
                profile = digest(profile, near, start.floor);
            }
            let transit = Transit::new(field, passage, (next, landing), traversal, profile);
            return Ok((!is_level || i32::from(traversal.depth) <= CRACK).then_some(transit));
        }
        if to.floor != from.floor || to.doubt() != from.doubt() {
            profile = digest(profile, i32::from(traversal.depth) | to.doubt() << 16, to.floor);
        }
        traversal.labels = field.survey.labels.union(traversal.labels, to.labels())?;
        let depth = (field.grid.edge(next, side) - near).abs();
        // Along an axis, a corner of the body stays on an edge at 45 degrees for the body's whole width.
        let rim = if field.is_on_rotated_part(next, &to) { 2 * body.radius } else { body.radius };
        if depth > (rim + CRACK).min(body.longest_crossing()) {
            return Ok(None);
        }
        traversal.depth = depth as u16;
        let Some(further) = field.grid.neighbour(next, side) else { return Ok(None) };
        let reached = field.at_or_above(further, to.floor);
        if to.is_unstable() {
            // A steep face is no foothold: a step or a fall across it counts from the floor before it.
            to.set_sure_floor(to.sure_floor().min(from.sure_floor()));
            highest = highest.max(from.floor);
        } else {
            highest = NO_FLOOR;
        }
        if !can_go_on(field, passage, &to, next, &field.spans[reached], side) {
            return Ok(None);
        }
        (from, cell) = (to, next);
        (next, landing) = (further, reached);
    }
}

/// A step on to scaffolding that the body could also walk into.
fn mount(field: &Field, cover: &Cover, departure: Departure) -> Option<Crossing> {
    let next = field.grid.neighbour(departure.cell, departure.side)?;
    let inside = field.holding(next, field.spans[departure.span].floor)?;
    let (from, index) = (&field.spans[departure.span], inside + 1);
    if index >= field.range(next).end {
        return None;
    }
    let top = &field.spans[index];
    let is_platform = top.ceiling == field.spans[inside].ceiling;
    let fits =
        top.floor - from.sure_floor() <= field.body.step && top.floor + field.body.height <= from.ceiling;
    if !(is_platform && fits && top.stands(&field.body)) {
        return None;
    }
    let is_new = field.spans[field.range(departure.cell)].iter().all(|span| span.floor != top.floor);
    let is_clear = field.passed(from, departure.cell, top, next) == Labels::NONE;
    let traversal = Traversal { kind: TraversalKind::Mount, ..Traversal::plain(departure.side) };
    let target = Target::of(field, cover, next, index);
    (is_new && is_clear)
        .then(|| Crossing::from_cell(field, departure.polygon, departure.cell, traversal, target, 0))
}
