//! Stage 7, walks: where the body comes to rest when it walks straight out of a polygon.
//!
//! Mostly it goes on over the same surface, into a touching polygon. The rest are drops, steps that cannot be walked
//! back, changes of labels and narrow cracks. Off a ledge the body first goes on its rim, so such a walk is a strip: from
//! where the centre leaves the ground to where it has ground again.

use super::grid::Cell;
use super::heightfield::Heightfield;
use super::heightfield::repeats::CellSet;
use super::heightfield::span::Span;
use super::raw_portal::{RawPortal, SpanMove, extend_profile, trim_ledge_ends};
use super::rectangles::RectMesh;
use crate::cluster::labels::{LabelTable, Labels};
use crate::cluster::traversal::Traversal;
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::units::{AUTO_STEP_HEIGHT, CRACK, LEDGE_MARGIN, NO_FLOOR, Side, UNIT};

/// What one cell of a polygon's side costs, in steps of the budget.
const CELL_COST: usize = 10;

/// The walks out of each polygon in turn.
pub(super) fn find_walks(
    mesh: &RectMesh,
    labels: &mut LabelTable,
    budget: &mut BuildBudget,
) -> Result<Vec<RawPortal>, TooComplex> {
    let mut portals = Vec::with_capacity(8 * mesh.rectangles.len() + 32);
    for (polygon, rectangle) in (0..).zip(&mesh.rectangles) {
        budget.spend(2 * CELL_COST * (rectangle.cells[0].len() + rectangle.cells[1].len()))?;
        walk_along(mesh, polygon, Side::West, labels, &mut portals)?;
        walk_along(mesh, polygon, Side::East, labels, &mut portals)?;
        walk_along(mesh, polygon, Side::North, labels, &mut portals)?;
        walk_along(mesh, polygon, Side::South, labels, &mut portals)?;
        at_most(portals.len(), MAX_ITEMS)?;
    }
    trim_ledge_ends(&mut portals);
    Ok(portals)
}

/// Goes along one side of a polygon, and adds the walk out of each cell. Each side gets its own copy of the loop, in
/// which the direction is a constant.
#[inline(always)]
fn walk_along(
    mesh: &RectMesh,
    polygon: u32,
    side: Side,
    labels: &mut LabelTable,
    portals: &mut Vec<RawPortal>,
) -> Result<(), TooComplex> {
    let RectMesh { heightfield, connectivity, .. } = *mesh;
    let grid = &heightfield.grid;
    let rectangle = &mesh.rectangles[polygon as usize];
    let [_, along] = side.flanks();
    let across = &rectangle.cells[side.axis()];
    let mut cell = [if side.is_forward() { across.end - 1 } else { across.start }; 2];
    let mut bit = rectangle.side_starts[side as usize];
    // Where the last portal leads, if it is on this side, goes on over the surface, and reaches up to this cell.
    let mut open = None;
    let mut last = LastWalk::default();
    for at in rectangle.cells[along.axis()].clone() {
        cell[along.axis()] = at;
        let index = grid.index(cell);
        let next = index.wrapping_add_signed(grid.stride(side));
        let beyond = match connectivity.beyond(side, index, bit) {
            0 => level_beyond(heightfield, [index, next], bit),
            joined => joined,
        };
        if beyond != 0 {
            let to = mesh.target(next, beyond, || heightfield.floor(next, beyond));
            match portals.last_mut() {
                Some(last) if open == Some(to) => last.high = grid.axes[along.axis()].lines[at + 1],
                _ => push(portals, RawPortal::from_cell(grid, polygon, cell, Traversal::plain(side), to)),
            }
            open = Some(to);
        } else {
            open = None;
            if may_enter(heightfield, [index, next], bit)
                && let Some(portal) = last.next(mesh, polygon, (cell, bit), side, labels)?
            {
                push(portals, portal);
            }
        }
        bit = connectivity.beyond(along, index, bit);
    }
    Ok(())
}

fn push(portals: &mut Vec<RawPortal>, portal: RawPortal) {
    if !portals.last_mut().is_some_and(|last| last.absorb(&portal)) {
        portals.push(portal);
    }
}

/// The same bit if two plain cells have a standing place at one level, or else 0. Only their labels can have kept them
/// from being joined, and the walk is a plain one all the same.
#[inline(always)]
fn level_beyond(heightfield: &Heightfield, [own, next]: [usize; 2], bit: u64) -> u64 {
    let level = heightfield.standing[next] & bit;
    let is_plain = |cell: usize| heightfield.stack_numbers().get(cell).is_none_or(|&number| number == 0);
    if level != 0 && is_plain(own) && is_plain(next) && !heightfield.body.is_whole_blocks_wide() {
        level
    } else {
        0
    }
}

/// False if the words of two plain cells show a wall: no level within a step up has room in both.
#[inline(always)]
fn may_enter(heightfield: &Heightfield, [own, next]: [usize; 2], bit: u64) -> bool {
    let within_step = (bit << (heightfield.body.step / UNIT + 1)).wrapping_sub(bit);
    let is_detailed = |cell: usize| heightfield.stack_numbers().get(cell).is_some_and(|&number| number != 0);
    heightfield.room[own] & heightfield.room[next] & within_step != 0 || is_detailed(own) || is_detailed(next)
}

/// The walk off one side of a polygon that was looked for last.
#[derive(Default)]
struct LastWalk {
    /// The cell after its own.
    next_cell: Option<Cell>,
    start: Option<Span>,
    found: Option<SpanMove>,
    /// The cells that any walk off that side may meet.
    ahead: Option<CellSet>,
}

impl LastWalk {
    /// The portal of the walk from a place further along the side, if there is one.
    #[inline(never)]
    fn next(
        &mut self,
        mesh: &RectMesh,
        polygon: u32,
        (cell, bit): (Cell, u64),
        side: Side,
        labels: &mut LabelTable,
    ) -> Result<Option<RawPortal>, TooComplex> {
        let heightfield @ Heightfield { grid, repeats, body, .. } = mesh.heightfield;
        let [_, along] = side.flanks();
        let mut find = |cell: Cell, start: &Span| walk_off(heightfield, cell, start, side, labels);
        let ahead = || {
            repeats.ahead(
                grid,
                cell[side.axis()],
                side,
                (2 * body.radius + CRACK).min(body.longest_overhang()),
            )
        };
        let is_repeat = self.next_cell.replace(along.step_from(cell)) == Some(cell)
            && repeats.is_like_last(cell, along.axis(), *self.ahead.get_or_insert_with(ahead));
        let start = match self.start.filter(|_| is_repeat) {
            Some(start) => {
                self.found = self.found.map(|found| found.beside(along.axis()));
                start
            }
            None => {
                let start = *self.start.insert(heightfield.place(cell, bit));
                self.found = find(cell, &start)?;
                start
            }
        };
        self.found.map(|found| RawPortal::of_move(mesh, polygon, (cell, &start), found, find)).transpose()
    }
}

/// Walks straight on from a standing place, cell by cell, until the body is on another. Mostly that is the first cell.
fn walk_off(
    heightfield: &Heightfield,
    start_cell: Cell,
    start: &Span,
    side: Side,
    labels: &mut LabelTable,
) -> Result<Option<SpanMove>, TooComplex> {
    let Heightfield { body, grid, .. } = heightfield;
    let near = grid.edge(start_cell, side);
    let mut cell = start_cell;
    let mut from = *start;
    let mut traversal = Traversal::plain(side);
    let mut profile = 0;
    let mut inset = 0;
    // How far the centre has come, if it has no ground there.
    let mut over_nothing = 0;
    let mut is_level = true;
    // Where a fall began that has met only unstable spans so far.
    let mut fall_start = NO_FLOOR;
    while let Some(next) = grid.neighbour(cell, side) {
        let mut to = heightfield.at_or_above(next, from.floor);
        let mut gets_there = heightfield.can_walk(&from, cell, &to, next)
            || to.height_error() > 0
                && heightfield.can_walk_off_parts(start_cell, start, &from, cell, &to, next);
        if !gets_there && heightfield.can_walk_off_centre(&from, cell, &to, next) {
            (gets_there, inset) = (true, LEDGE_MARGIN);
        }
        let fall = fall_start.max(from.floor) - to.min_floor();
        let is_in_range = (fall <= body.drop)
            & (start.floor - to.min_floor() <= body.longest_descent())
            & (to.floor - start.floor <= body.longest_ascent());
        if !(gets_there & is_in_range) {
            break;
        }
        let passed = heightfield.labels_passed(&from, cell, &to, next);
        traversal.labels = traversal.labels.with(passed);
        traversal.is_awkward |=
            to.floor - from.floor > AUTO_STEP_HEIGHT && passed.with(to.labels()).has(Labels::HAZARD);
        for name in heightfield.blocks_passed(&from, cell, &to, next) {
            traversal.labels = labels.union(traversal.labels, name)?;
        }
        if fall > body.step {
            traversal.fall = traversal.fall.max(((fall + UNIT - 1) / UNIT) as u8);
            if heightfield.falls_on_spike(fall + to.min_floor(), &to, next) {
                break;
            }
        }
        let stays_level = to.min_floor() <= start.floor && start.min_floor() <= to.floor;
        // A level walk with no ground under it crosses a crack. A wider one takes a jump. A shifted block may reach a
        // hair further than its cell.
        let may_stay_level = || stays_level || heightfield.is_on_shifted_block(cell, &from);
        if over_nothing > CRACK && is_level && to.has_ground(body) && may_stay_level() {
            break;
        }
        is_level &= stays_level;
        if to.is_standing_place(body) {
            if traversal.depth > 0 {
                traversal.labels = labels.union(start.labels(), traversal.labels)?;
                profile = extend_profile(profile, near, start.floor);
            }
            let is_walk = !is_level || i32::from(traversal.depth) <= CRACK;
            return Ok(is_walk.then_some(SpanMove { end: next, landing: to, traversal, profile, inset }));
        }
        if to.floor != from.floor || to.height_error() != from.height_error() {
            profile = extend_profile(profile, i32::from(traversal.depth) | to.height_error() << 16, to.floor);
        }
        traversal.labels = labels.union(traversal.labels, to.labels())?;
        let depth = (grid.edge(next, side) - near).abs();
        // Along an axis, a corner of the body stays on an edge at 45 degrees for the body's whole width.
        let rim = if heightfield.is_on_rotated_part(next, &to) { 2 * body.radius } else { body.radius };
        if depth > (rim + CRACK).min(body.longest_overhang()) {
            break;
        }
        traversal.depth = depth as u16;
        over_nothing = if to.has_ground(body) { 0 } else { depth };
        if to.is_unstable() {
            // A steep face is no foothold: a step or a fall across it counts from the floor before it.
            to.set_min_floor(to.min_floor().min(from.min_floor()));
            fall_start = fall_start.max(from.floor);
        } else {
            fall_start = NO_FLOOR;
        }
        from = to;
        cell = next;
    }
    Ok(None)
}
