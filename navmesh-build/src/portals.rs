//! Stage 6: where walking out of each side of each polygon leads.

use crate::budget::TooComplex;
use crate::crossings::{Crossing, Crossings, Target, digest};
use crate::field::Field;
use crate::grid::Cell;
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

pub(crate) fn find_portals(
    field: &mut Field,
    cover: &Cover,
    crossings: &mut Crossings,
) -> Result<(), TooComplex> {
    for (polygon, rectangle) in (0..).zip(&cover.rectangles) {
        for side in Side::ALL {
            for (cell, span) in cover.along(rectangle, side) {
                let departure = Departure { polygon, cell, span, side };
                let Some(next) = field.grid.neighbour(cell, side) else { continue };
                let Some(landing) = field.walk(&field.spans[span], cell, next) else { continue };
                if let Some(crossing) = walk_off(field, cover, departure, next, landing)? {
                    let list =
                        if crossing.way.is_plain() { &mut crossings.plain } else { &mut crossings.special };
                    if !list.last_mut().is_some_and(|last| last.absorb(&crossing)) {
                        list.push(crossing);
                    }
                }
                crossings.special.extend(mount(field, cover, departure, next, landing));
            }
        }
        crossings.check_size()?;
    }
    Ok(())
}

/// Walks straight on until the centre is over floor again. Mostly that is the first cell, `next`.
#[inline]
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
        if from.floor - to.floor > body.step {
            way.fall = way.fall.max(((from.floor - to.floor + UNIT - 1) / UNIT) as u8);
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

/// A step on to scaffolding that the body could also walk into. `inside` is where walking in leads.
#[inline]
fn mount(field: &Field, cover: &Cover, departure: Departure, next: Cell, inside: usize) -> Option<Crossing> {
    let (from, index) = (&field.spans[departure.span], inside + 1);
    if index >= field.range(next).end {
        return None;
    }
    let top = &field.spans[index];
    let is_platform = top.ceiling == field.spans[inside].ceiling && field.spans[inside].floor <= from.floor;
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
