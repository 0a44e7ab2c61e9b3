//! Stage 7: where walking out of each side of each polygon leads.

use crate::budget::TooComplex;
use crate::crossings::{Border, Crossing, Crossings, Target, digest};
use crate::field::{Field, NONE};
use crate::grid::Cell;
use crate::joins::Brink;
use crate::labels::Labels;
use crate::rectangles::Cover;
use crate::tile::{Way, WayKind};
use crate::units::{CRACK, Side, UNIT};

/// A span on a polygon's side, about to be left.
#[derive(Clone, Copy)]
struct Departure {
    polygon: u32,
    cell: Cell,
    span: usize,
    side: Side,
}

/// Also notes the brinks on sides that are not joined.
pub(crate) fn find_portals(
    field: &mut Field,
    cover: &mut Cover,
    crossings: &mut Crossings,
) -> Result<(), TooComplex> {
    let mut brinks = std::mem::take(&mut cover.joins.brinks);
    for polygon in 0..cover.rectangles.len() as u32 {
        leave_by::<0>(field, cover, polygon, crossings, &mut brinks)?;
        leave_by::<1>(field, cover, polygon, crossings, &mut brinks)?;
        leave_by::<2>(field, cover, polygon, crossings, &mut brinks)?;
        leave_by::<3>(field, cover, polygon, crossings, &mut brinks)?;
        crossings.check_size()?;
    }
    cover.joins.brinks = brinks;
    if field.has_platforms { find_mounts(field, cover, crossings) } else { Ok(()) }
}

fn leave_by<const SIDE: usize>(
    field: &mut Field,
    cover: &Cover,
    polygon: u32,
    crossings: &mut Crossings,
    brinks: &mut Vec<Brink>,
) -> Result<(), TooComplex> {
    let (side, rectangle) = (Side::ALL[SIDE], &cover.rectangles[polygon as usize]);
    let (axis, along) = (side.axis(), 1 - side.axis());
    let line = if side.is_forward() { rectangle.cells[axis].end } else { rectangle.cells[axis].start };
    let (near, is_brink) = (field.grid.axes[axis].lines[line], field.grid.axes[axis].brinks[line]);
    let mut neighbour = NONE;
    for (cell, span) in cover.along(rectangle, side) {
        if cover.joins.sides[span] & side.bit() != 0 {
            // The polygon to the west or north notes a border for both.
            if side.is_forward() {
                let (owner, lines) =
                    (cover.owners[cover.joins.next[span][axis] as usize], &field.grid.axes[along].lines);
                let (low, high) = (lines[cell[along]] as i16, lines[cell[along] + 1] as i16);
                match crossings.borders.last_mut() {
                    Some(border) if owner == neighbour => border.high = high,
                    _ => crossings.borders.push(Border {
                        polygons: [polygon, owner],
                        side,
                        near: near as i16,
                        low,
                        high,
                    }),
                }
                neighbour = owner;
            }
            continue;
        }
        neighbour = NONE;
        let mut next = cell;
        next[axis] = if side.is_forward() { line } else { line - 1 };
        let from = &field.spans[span];
        if is_brink && let Some(hollow) = field.hollow(next, from.floor, from.ground) {
            brinks.push(Brink { cell, span, side, hollow });
        }
        let Some(landing) = field.walk(from, cell, next) else { continue };
        if let Some(crossing) =
            walk_off(field, cover, Departure { polygon, cell, span, side }, next, landing)?
            && !crossings.list.last_mut().is_some_and(|last| last.absorb(&crossing))
        {
            crossings.list.push(crossing);
        }
    }
    Ok(())
}

/// Scaffolding obstructs nothing, so a step on to it may start anywhere inside a polygon.
fn find_mounts(field: &Field, cover: &Cover, crossings: &mut Crossings) -> Result<(), TooComplex> {
    for z in field.grid.axes[1].inner.clone() {
        for cell in field.grid.axes[0].inner.clone().map(|x| [x, z]) {
            for span in field.range(cell).filter(|&span| cover.owners[span] != NONE) {
                let departures =
                    Side::ALL.map(|side| Departure { polygon: cover.owners[span], cell, span, side });
                crossings
                    .list
                    .extend(departures.into_iter().filter_map(|departure| mount(field, cover, departure)));
            }
        }
        crossings.check_size()?;
    }
    Ok(())
}

/// Walks straight on until the centre is over floor again. Mostly that is the first cell, `next`.
#[inline(always)]
fn walk_off(
    field: &mut Field,
    cover: &Cover,
    departure: Departure,
    mut next: Cell,
    mut landing: usize,
) -> Result<Option<Crossing>, TooComplex> {
    let Departure { polygon, mut cell, span, side } = departure;
    let (body, start) = (field.body, field.spans[span]);
    let near = field.grid.edge(cell, side);
    let (mut from, mut way, mut profile) = (start, Way::plain(side), 0);
    loop {
        let to = field.spans[landing];
        way.labels = way.labels.with(field.passed(&from, cell, &to, next));
        let fall = from.floor - to.sure_floor();
        if fall > body.step {
            way.fall = way.fall.max(((fall + UNIT - 1) / UNIT) as u8);
        }
        if field.stands(&to) {
            let is_level = profile == 0 && to.floor == start.floor;
            if way.depth > 0 {
                way.labels = field.survey.labels.union(start.labels, way.labels)?;
                profile = digest(profile, near, start.floor);
            }
            let target = Target::of(field, cover, next, landing);
            let crossing = Crossing::from_cell(field, polygon, departure.cell, way, target, profile);
            return Ok((!is_level || i32::from(way.depth) <= CRACK).then_some(crossing));
        }
        if to.floor != from.floor {
            profile = digest(profile, way.depth.into(), to.floor);
        }
        way.labels = field.survey.labels.union(way.labels, to.labels)?;
        let depth = (field.grid.edge(next, side) - near).abs();
        if depth > (body.radius + CRACK).min(body.longest_crossing()) {
            return Ok(None);
        }
        way.depth = depth as u16;
        (from, cell) = (to, next);
        let Some(further) = field.grid.neighbour(cell, side) else { return Ok(None) };
        let Some(reached) = field.walk(&from, cell, further) else { return Ok(None) };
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
    let fits = top.floor - from.floor <= field.body.step && top.floor + field.body.height <= from.ceiling;
    if !(is_platform && fits && field.stands(top)) {
        return None;
    }
    let is_new = field.spans[field.range(departure.cell)].iter().all(|span| span.floor != top.floor);
    let is_clear = field.passed(from, departure.cell, top, next) == Labels::NONE;
    let way = Way { kind: WayKind::Mount, ..Way::plain(departure.side) };
    let target = Target::of(field, cover, next, index);
    (is_new && is_clear)
        .then(|| Crossing::from_cell(field, departure.polygon, departure.cell, way, target, 0))
}
