//! Stage 7: where walking out of each side of each polygon leads.

use super::connectivity::{Connectivity, SpanPair};
use super::grid::Cell;
use super::heightfield::span::Span;
use super::heightfield::{Heightfield, NONE};
use super::polygon_graph::{Border, Crossings, RawPortal, SpanMove, Target, extend_profile};
use super::rectangles::RectMesh;
use crate::limits::{MAX_ITEMS, TooComplex, at_most};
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
pub(crate) fn find_borders(
    heightfield: &Heightfield,
    mesh: &RectMesh,
    first: usize,
    borders: &mut Vec<Border>,
) {
    for polygon in first as u32..mesh.rectangles.len() as u32 {
        borders_on::<0>(heightfield, mesh, polygon, borders);
        borders_on::<1>(heightfield, mesh, polygon, borders);
    }
}

#[inline]
fn borders_on<const AXIS: usize>(
    heightfield: &Heightfield,
    mesh: &RectMesh,
    polygon: u32,
    borders: &mut Vec<Border>,
) {
    let rectangle = &mesh.rectangles[polygon as usize];
    let near = heightfield.grid.axes[AXIS].lines[rectangle.cells[AXIS].end] as i16;
    let along = &rectangle.cells[1 - AXIS];
    let lines = &heightfield.grid.axes[1 - AXIS].lines[along.start..=along.end];
    let mut note = |neighbour: u32, low: i32, high: i32| {
        if neighbour != NONE {
            let polygons = [polygon, neighbour];
            let side = Side::on(AXIS, true);
            borders.push(Border { polygons, side, near, low: low as i16, high: high as i16 });
        }
    };
    let owner_beyond = |span: u32| mesh.beyond(span, AXIS).owner;
    let mut span = rectangle.far_corners[AXIS];
    let mut neighbour = owner_beyond(span);
    let mut low = lines[0];
    for &line in &lines[1..lines.len() - 1] {
        span = mesh.connectivity.neighbours[span as usize].next[1 - AXIS];
        if owner_beyond(span) != neighbour {
            note(neighbour, low, line);
            neighbour = owner_beyond(span);
            low = line;
        }
    }
    note(neighbour, low, lines[lines.len() - 1]);
}

pub(crate) fn find_walks(
    heightfield: &mut Heightfield,
    connectivity: &Connectivity,
    moves: &mut Vec<SpanMove>,
) -> Result<(), TooComplex> {
    leave_by::<0>(heightfield, connectivity, moves)?;
    leave_by::<1>(heightfield, connectivity, moves)?;
    leave_by::<2>(heightfield, connectivity, moves)?;
    leave_by::<3>(heightfield, connectivity, moves)
}

fn leave_by<const SIDE: usize>(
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
            let start = (pair.cell(), &heightfield.spans[pair.span as usize]);
            heightfield.can_walk_off_parts(start, from, cell, to, next)
        }
}

/// Scaffolding obstructs nothing, so a step on to it may start anywhere inside a polygon.
pub(crate) fn find_mounts(
    heightfield: &Heightfield,
    mesh: &RectMesh,
    crossings: &mut Crossings,
) -> Result<(), TooComplex> {
    for z in heightfield.grid.axes[1].inner.clone() {
        for cell in heightfield.grid.axes[0].inner.clone().map(|x| [x, z]) {
            for span in heightfield.range(cell).filter(|&span| mesh.owner(span) != NONE) {
                let departures =
                    Side::ALL.map(|side| Departure { polygon: mesh.owner(span), cell, span, side });
                crossings.list.extend(
                    departures.into_iter().filter_map(|departure| mount(heightfield, mesh, departure)),
                );
            }
        }
        crossings.check_size()?;
    }
    Ok(())
}

/// Walks straight on until the centre is over floor again. Mostly that is the first cell.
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
    let mut highest = NO_FLOOR;
    loop {
        let mut to = heightfield.spans[landing];
        traversal.labels = traversal.labels.with(heightfield.labels_passed(&from, cell, &to, next));
        let fall = highest.max(from.floor) - to.min_floor();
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
            let span_move = SpanMove::new(heightfield, pair, (next, landing), traversal, profile);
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
            highest = highest.max(from.floor);
        } else {
            highest = NO_FLOOR;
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

/// A step on to scaffolding that the body could also walk into.
fn mount(heightfield: &Heightfield, mesh: &RectMesh, departure: Departure) -> Option<RawPortal> {
    let next = heightfield.grid.neighbour(departure.cell, departure.side)?;
    let inside = heightfield.holding(next, heightfield.spans[departure.span].floor)?;
    let from = &heightfield.spans[departure.span];
    let index = inside + 1;
    if index >= heightfield.range(next).end {
        return None;
    }
    let top = &heightfield.spans[index];
    let is_platform = top.ceiling == heightfield.spans[inside].ceiling;
    let fits = top.floor - from.min_floor() <= heightfield.body.step
        && top.floor + heightfield.body.height <= from.ceiling;
    if !(is_platform && fits && top.is_standing_place(&heightfield.body)) {
        return None;
    }
    let is_new =
        heightfield.spans[heightfield.range(departure.cell)].iter().all(|span| span.floor != top.floor);
    let is_clear = heightfield.labels_passed(from, departure.cell, top, next) == Labels::NONE;
    let traversal = Traversal { kind: TraversalKind::Mount, ..Traversal::plain(departure.side) };
    let target = Target::of(heightfield, mesh, next, index);
    (is_new && is_clear)
        .then(|| RawPortal::from_cell(heightfield, departure.polygon, departure.cell, traversal, target, 0))
}
