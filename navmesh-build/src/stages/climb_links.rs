//! Stage 9: climbing. A rope is a vertical line through a ladder along which the body is free.
//!
//! Each height at which one can get on or off is a stop: a polygon without area, joined to the stops above
//! and below it. A rope depends on the blocks alone and not on the grid, so two tiles agree on the ropes
//! beside their border.

use smallvec::{SmallVec, smallvec};

use super::grid::Cell;
use super::heightfield::Field;
use super::polygon_graph::{Crossing, Crossings, Target};
use super::rasterize::Ladder;
use super::rectangles::Cover;
use crate::limits::{Budget, TooComplex};
use crate::tile::labels::Labels;
use crate::tile::polygon::Polygon;
use crate::tile::{Traversal, TraversalKind};
use crate::units::{Rect, Side, UNIT};

/// The thickness of a ladder.
const PLATE: i32 = 30;
/// How far a rope that is off the middle keeps from the wall.
const PLAY: i32 = 4;
/// How far on to a floor getting off goes, where there is room.
const FOOTHOLD: i32 = 24;

/// The body is free with its feet from `low` to `high` at `point`.
#[derive(Clone, Copy)]
struct Rope {
    point: [i32; 2],
    cell: Cell,
    low: i32,
    high: i32,
}

/// A standing place beside or on a rope.
#[derive(Clone, Copy)]
struct Landing {
    y: i32,
    point: [i32; 2],
    cell: Cell,
    span: usize,
    /// The direction from the rope.
    side: Side,
    labels: Labels,
}

pub(crate) fn find_climbs(
    field: &mut Field,
    cover: &mut Cover,
    crossings: &mut Crossings,
    budget: &mut Budget,
) -> Result<(), TooComplex> {
    let offsets = rope_offsets(field.body.radius);
    for ladder in field.survey.ladders.clone() {
        let outside = ladder.column.map(|v| (-v).max(v - 31).max(0));
        if outside[0] + outside[1] > 1 {
            continue;
        }
        for rope in hang_ropes(field, &ladder, &offsets) {
            budget.spend(200 * (1 + (rope.high - rope.low) / UNIT) as usize)?;
            let landings = find_landings(field, &ladder, &rope)?;
            if landings.first().zip(landings.last()).is_some_and(|(first, last)| first.y < last.y) {
                join(field, cover, &rope, &landings, crossings)?;
            }
        }
        crossings.check_size()?;
    }
    Ok(())
}

/// Where in its column a rope may hang, the middle first.
fn rope_offsets(radius: i32) -> Vec<[i32; 2]> {
    let off_wall = radius + PLAY;
    let offsets = [UNIT / 2, PLATE + off_wall, UNIT - 1 - PLATE - off_wall, off_wall, UNIT - 1 - off_wall];
    let offsets = offsets.into_iter().filter(|offset| (0..UNIT).contains(offset));
    let mut points: Vec<_> = offsets.clone().flat_map(|x| offsets.clone().map(move |z| [x, z])).collect();
    points.sort_by_key(|point| point.map(|v| (v - UNIT / 2).abs()).iter().sum::<i32>());
    points
}

/// The middle of the column if the body fits there, and other places only for heights that it does not serve.
fn hang_ropes(field: &Field, ladder: &Ladder, offsets: &[[i32; 2]]) -> Vec<Rope> {
    let (mut ropes, mut tried) = (Vec::<Rope>::new(), SmallVec::<[Cell; 25]>::new());
    for offset in offsets {
        let point = [0, 1].map(|i| ladder.column[i] * UNIT + offset[i]);
        let cell = [0, 1].map(|i| field.grid.axes[i].cell_at(point[i]));
        if tried.contains(&cell) {
            continue;
        }
        tried.push(cell);
        let first = field.at_or_above(cell, ladder.bottom);
        for span in
            field.spans[first..field.range(cell).end].iter().take_while(|span| span.floor < ladder.top)
        {
            let on_floor = ladder.bottom - span.floor <= field.body.step && span.stands(&field.body);
            let low = if on_floor { span.floor } else { span.floor.max(ladder.bottom) };
            let high = ladder.top.min(span.ceiling - field.body.height);
            let is_served = ropes.iter().any(|rope| rope.low <= low && high <= rope.high);
            if high > low.max(ladder.bottom) && !is_served {
                ropes.push(Rope { point, cell, low, high });
            }
        }
    }
    ropes
}

/// The standing places that a rope joins, lowest first.
fn find_landings(field: &mut Field, ladder: &Ladder, rope: &Rope) -> Result<Vec<Landing>, TooComplex> {
    let mut landings = Vec::new();
    let mut after = 0;
    while let Some(span) = standing(field, rope.cell, after, rope.low, rope.high) {
        after = span + 1;
        let (y, labels) = (field.spans[span].floor, Labels::NONE);
        landings.push(Landing { y, point: rope.point, cell: rope.cell, span, side: Side::West, labels });
    }
    let on_rope = landings.len();
    // From a floor under the ladder, a climb has to reach into it.
    let lowest = if rope.low < ladder.bottom { ladder.bottom + UNIT / 16 } else { rope.low };
    landings.retain(|landing| landing.y == rope.low || landing.y >= lowest);
    let on_rope = on_rope.min(landings.len());
    let beside = Rect::column(ladder.column).grown(UNIT);
    for side in Side::ALL {
        let (axis, first) = (side.axis(), landings.len());
        let mut passed: SmallVec<[Cell; 16]> = smallvec![rope.cell];
        while let Some(cell) = field.grid.neighbour(passed[passed.len() - 1], side) {
            let rect = field.grid.rect(cell);
            // Vines hang on walls, and most ways off them end at once.
            let is_walled = field.spans[field.first_with_room(cell, lowest)].floor > rope.high;
            if is_walled || !rect.overlaps(beside) {
                break;
            }
            after = 0;
            while let Some(span) = standing(field, cell, after, lowest, rope.high) {
                after = span + 1;
                let y = field.spans[span].floor;
                let is_known =
                    landings[..on_rope].iter().chain(&landings[first..]).any(|landing| landing.y == y);
                if is_known || passed.iter().any(|&cell| field.holding(cell, y).is_none()) {
                    continue;
                }
                let labels =
                    passed.iter().try_fold(Labels::NONE, |all, &cell| field.swept(all, cell, y, y))?;
                let inset = FOOTHOLD.min((rect.max[axis] - rect.min[axis] - 1) / 2);
                let mut point = rope.point;
                point[axis] =
                    if side.is_forward() { rect.min[axis] + inset } else { rect.max[axis] - 1 - inset };
                landings.push(Landing {
                    y,
                    point,
                    cell,
                    span,
                    side,
                    labels: field.swept(labels, cell, y, y)?,
                });
            }
            passed.push(cell);
        }
    }
    landings.sort_by_key(|landing| landing.y);
    Ok(landings)
}

/// The first standing place of a cell from the span `first` on, between two heights.
#[inline]
fn standing(field: &Field, cell: Cell, first: usize, low: i32, high: i32) -> Option<usize> {
    let spans =
        (first.max(field.first_with_room(cell, low))..field.range(cell).end).map(|at| (at, &field.spans[at]));
    let mut within = spans.take_while(|(_, span)| span.floor <= high);
    within
        .find(|(_, span)| {
            span.is_nearly_exact()
                && !field.is_on_fringe(cell, span)
                && low <= span.floor
                && span.stands(&field.body)
        })
        .map(|(at, _)| at)
}

/// Makes the stops of a rope in the tile, and the ways on to a rope beside it.
fn join(
    field: &mut Field,
    cover: &mut Cover,
    rope: &Rope,
    landings: &[Landing],
    crossings: &mut Crossings,
) -> Result<(), TooComplex> {
    let is_ours = field.grid.is_inner(rope.cell);
    let mut link =
        |from: u32, to: Target, kind: TraversalKind, side: Side, point: [i32; 2], labels: Labels| {
            // `near` is the rope's coordinate on the axis of a way that boards it.
            let (traversal, near) =
                (Traversal { side, kind, fall: 0, depth: 0, labels }, rope.point[side.axis()]);
            crossings.list.push(Crossing {
                from,
                traversal,
                near,
                low: point[0],
                high: point[1],
                to,
                profile: 0,
                is_jagged: false,
            });
        };
    let mut below = None;
    for level in landings.chunk_by(|a, b| a.y == b.y) {
        let (y, stop) = (level[0].y, cover.polygons.len() as u32);
        if is_ours {
            cover.polygons.push(Polygon::new(
                rope.point,
                rope.point,
                y..=y,
                Labels::NONE,
                cover.bands.len(),
            )?);
            if let Some(previous) = below.replace(y) {
                let labels = field.swept(Labels::NONE, rope.cell, previous, y)?;
                link(stop - 1, Target::Polygon(stop), TraversalKind::Climb, Side::West, rope.point, labels);
                link(stop, Target::Polygon(stop - 1), TraversalKind::Climb, Side::West, rope.point, labels);
            }
        }
        for &Landing { point, cell, span, side, labels, .. } in level {
            let floor = Target::of(field, cover, cell, span);
            if is_ours {
                link(stop, floor, TraversalKind::ClimbOff, side, point, labels);
            }
            if let Target::Polygon(floor) = floor {
                let to = if is_ours { Target::Polygon(stop) } else { Target::Beyond(y) };
                link(floor, to, TraversalKind::ClimbOn, side.opposite(), point, labels);
            }
        }
    }
    Ok(())
}
