//! Stage 8, jump links: moves across gaps, along x or z. Recast leaves these to off-mesh links that the user
//! supplies.
//!
//! A jump starts at a ledge, where the ground under the centre ends, which may be inside a polygon. The body rises to
//! the higher of the two floors, crosses and sinks.
//!
//! This file finds the jumps of every body. One that [jumps far](crate::Body::jumps_far) also has those of [`long`] and
//! [`corners`].

pub mod corners;
mod flight;
mod long;

use std::ops::Range;

use super::grid::{Axis, Cell, CellColumns};
use super::heightfield::Heightfield;
use super::heightfield::span::Span;
use super::raw_portal::{RawPortal, SpanMove, extend_profile, trim_ledge_ends};
use super::rectangles::RectMesh;
use crate::cluster::labels::{LabelTable, Labels};
use crate::cluster::traversal::{Traversal, TraversalKind};
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::movement::{GAP_SLACK, JUMP_FOOTING, JUMP_RISE, SHORT_GAP};
use crate::units::{AUTO_STEP_HEIGHT, Side, UNIT};

/// What trying one standing place costs, in steps of the budget.
const PLACE_COST: usize = 10;

pub(super) fn find_jumps(
    mesh: &RectMesh,
    labels: &mut LabelTable,
    budget: &mut BuildBudget,
) -> Result<Vec<RawPortal>, TooComplex> {
    let mut portals = Vec::new();
    if !mesh.heightfield.body.jumps() {
        return Ok(portals);
    }
    let sieve = Sieve::new(mesh.heightfield);
    for side in Side::ALL {
        let axes = &mesh.heightfield.grid.axes;
        let across = &axes[side.axis()];
        for at in across.inner.clone().filter(|&at| across.floor_edges[at + usize::from(side.is_forward())]) {
            jump_from_line(mesh, &sieve, side, at, labels, budget, &mut portals)?;
            if mesh.heightfield.body.jumps_far() {
                long::jump_from_line(mesh, &sieve, side, at, labels, budget, &mut portals)?;
            }
            at_most(portals.len(), MAX_ITEMS)?;
        }
    }
    portals.sort_unstable_by_key(RawPortal::sort_key);
    portals.dedup_by(|next, strip| strip.absorb(next));
    trim_ledge_ends(&mut portals);
    Ok(portals)
}

/// Adds the jumps out of the cells that have the index `at` on the axis of `side`.
#[inline]
fn jump_from_line(
    mesh: &RectMesh,
    sieve: &Sieve,
    side: Side,
    at: usize,
    labels: &mut LabelTable,
    budget: &mut BuildBudget,
    portals: &mut Vec<RawPortal>,
) -> Result<(), TooComplex> {
    let heightfield = mesh.heightfield;
    let grid = &heightfield.grid;
    let cell_at = |aside: usize| if side.axis() == 0 { [at, aside] } else { [aside, at] };
    let next = at.wrapping_add_signed(side.sign() as isize);
    let across = &grid.axes[side.axis()].cells;
    let [own, gap] = [at, next].map(|at| usize::from(across[at].centre));
    for InColumn { column, cells } in &sieve.in_columns[1 - side.axis()] {
        let take_offs = sieve.take_offs(side.axis(), [own, gap], *column);
        if take_offs.plain == 0 && !take_offs.has_detail {
            continue;
        }
        for cell in cells.clone().map(cell_at) {
            let index = grid.index(cell);
            let mut places = heightfield.own[index] & take_offs.of_cell(heightfield, index, side);
            while places != 0 {
                budget.spend(PLACE_COST)?;
                let bit = places & places.wrapping_neg();
                places ^= bit;
                let find = |cell: Cell, start: &Span| jump(mesh, cell, start, side, labels);
                let start = heightfield.place(cell, bit);
                portals.extend(RawPortal::of_move(mesh, || mesh.owner(index, bit), cell, &start, find)?);
            }
        }
    }
    Ok(())
}

/// Rules out, from the words of the columns, nearly all the standing places that no jump starts from.
struct Sieve<'a> {
    heightfield: &'a Heightfield,
    /// For each axis, the brick's own cells by their columns.
    in_columns: [Vec<InColumn>; 2],
    /// For each column, whether a detailed cell lies over it.
    has_detail: Vec<bool>,
}

struct InColumn {
    column: usize,
    cells: Range<usize>,
}

/// What the sieve lets through in the cells of one column, on one line.
struct TakeOffs {
    /// The levels, where a cell and the next are both plain.
    plain: u64,
    /// Whether some of those cells may not be.
    has_detail: bool,
}

impl TakeOffs {
    /// The bits of the places that may jump from a cell to a side.
    #[inline]
    fn of_cell(&self, heightfield: &Heightfield, cell: usize, side: Side) -> u64 {
        if !self.has_detail {
            return self.plain;
        }
        let next = cell.wrapping_add_signed(heightfield.grid.stride(side));
        match [cell, next].map(|cell| heightfield.stack_numbers()[cell]) {
            [0, 0] => self.plain,
            // Cells that share their stack have the same ground.
            [own, next] if own == next => 0,
            _ => u64::MAX,
        }
    }
}

impl<'a> Sieve<'a> {
    fn new(heightfield: &'a Heightfield) -> Self {
        let grid = &heightfield.grid;
        let mut has_detail = vec![false; heightfield.columns.cubes.len()];
        for (z, row) in heightfield.stack_numbers().chunks_exact(grid.width).enumerate() {
            heightfield.detail_in_row(z).for_each(|x| has_detail[grid.column([x, z])] |= row[x] != 0);
        }
        let in_columns = [0, 1].map(|i| {
            let Axis { cells, inner, .. } = &grid.axes[i];
            let mut end = inner.start;
            let runs = cells[inner.clone()].chunk_by(|a, b| a.centre == b.centre);
            let in_column = |run: &[CellColumns]| {
                end += run.len();
                InColumn { column: run[0].centre.into(), cells: end - run.len()..end }
            };
            runs.map(in_column).collect()
        });
        Self { heightfield, in_columns, has_detail }
    }

    /// For jumps on an axis from one column over a gap. Those two are given on that axis, and `aside` on the other.
    #[inline]
    fn take_offs(&self, axis: usize, [own, gap]: [usize; 2], aside: usize) -> TakeOffs {
        let columns = &self.heightfield.columns;
        let width = columns.window.width;
        let number = |across: usize| if axis == 0 { aside * width + across } else { across * width + aside };
        let numbers = [number(own), number(gap), number(2 * gap - own)];
        let has_detail =
            [self.has_detail[numbers[0]], self.has_detail[numbers[1]], self.has_detail[numbers[2]]];
        let [own, gap, beyond] =
            [columns.cubes[numbers[0]], columns.cubes[numbers[1]], columns.cubes[numbers[2]]];
        // The ground comes back, and a body on it has its feet within one block of the ledge's.
        let grounds =
            if has_detail[1] | has_detail[2] { u64::MAX } else { beyond << 1 & !beyond & !(gap << 1) };
        let landings = grounds >> 1 | grounds | grounds << 1 | grounds << 2;
        TakeOffs {
            plain: ledges(own, gap) & landings & columns.window.own_levels(),
            has_detail: has_detail[0] | has_detail[1],
        }
    }
}

/// The levels at which the ground, which is at the feet or one block lower, falls away from one column of cubes to the next.
#[inline]
fn ledges(own: u64, gap: u64) -> u64 {
    !gap & !(gap << 1) & (own << 1 | own << 2 & !(gap << 2))
}

/// The jump from a standing place to a side, with the labels of all that the body passes.
fn jump(
    mesh: &RectMesh,
    start: Cell,
    from: &Span,
    side: Side,
    table: &mut LabelTable,
) -> Result<Option<SpanMove>, TooComplex> {
    let heightfield = mesh.heightfield;
    let Some((end, to)) = find_landing(heightfield, start, from, side) else { return Ok(None) };
    if is_one_surface(mesh, start, from, end, &to, side) {
        return Ok(None);
    }
    let depth = (heightfield.grid.edge(end, side.opposite()) - heightfield.grid.edge(start, side)).abs();
    let top = from.floor.max(to.floor);
    let mut labels = heightfield.labels_swept(Labels::NONE, start, [from.floor, top], table)?;
    labels = heightfield.labels_swept(labels, end, [to.floor, top], table)?;
    for cell in cells_between(start, end, side) {
        labels = heightfield.labels_swept(labels, cell, [top, top], table)?;
    }
    let traversal =
        Traversal { kind: TraversalKind::Jump, depth: depth as u16, labels, ..Traversal::plain(side) };
    Ok(Some(SpanMove {
        end,
        landing: to,
        traversal,
        profile: extend_profile(0, from.floor, to.floor),
        inset: 0,
    }))
}

/// Whether a body here has floor to push off from, and does not merely lean on a higher one.
#[inline]
fn has_jump_footing(span: &Span) -> bool {
    (span.floor - span.ground <= JUMP_FOOTING) & span.is_nearly_exact()
}

/// False for a gap that is just at a limit, between ends of which one is on a rim. That end is over no floor either, so
/// the real gap is a hair wider.
#[inline]
fn is_gap_certain(gap: i32, from: &Span, to: &Span) -> bool {
    gap % UNIT != GAP_SLACK || from.floor.min(to.floor) - from.ground.min(to.ground) <= AUTO_STEP_HEIGHT
}

/// The cell and span that the shortest jump from a standing place lands on, if that is at a ledge. Ground can begin only
/// at a floor edge, so it tries each of those in turn.
#[inline]
fn find_landing(heightfield: &Heightfield, start: Cell, from: &Span, side: Side) -> Option<(Cell, Span)> {
    let hole_floor = heightfield.at_or_above(side.step_from(start), from.floor).ground;
    if hole_floor >= from.ground - AUTO_STEP_HEIGHT || !has_jump_footing(from) {
        return None;
    }
    let axis = &heightfield.grid.axes[side.axis()];
    let forward = usize::from(side.is_forward());
    let mut line = start[side.axis()] + forward;
    let near = axis.lines[line];
    while (axis.lines[line] - near).abs() < SHORT_GAP {
        line = axis.next_floor_edge(line, side.is_forward());
        if (axis.lines[line] - near).abs() > SHORT_GAP {
            break;
        }
        let mut end = start;
        end[side.axis()] = line + forward - 1;
        let over = side.opposite().step_from(end);
        if heightfield.is_like_next(over, side) {
            continue;
        }
        let lands = |to: &Span| {
            let rise = (to.floor - from.min_floor()).max(from.floor - to.min_floor());
            let top = from.floor.max(to.floor);
            (rise <= JUMP_RISE)
                & (hole_floor < to.ground - AUTO_STEP_HEIGHT)
                & to.is_standing_place(&heightfield.body)
                & has_jump_footing(to)
                & is_gap_certain((axis.lines[line] - near).abs(), from, to)
                & (top + heightfield.body.height <= from.ceiling.min(to.ceiling))
                && !heightfield.falls_on_spike(top, to, end)
                && heightfield.is_over_hole(over, top, from.ground.min(to.ground))
                && cells_between(start, end, side).all(|cell| heightfield.holding(cell, top).is_some())
        };
        // Nearly always the first span with room is the only one within reach. Of several, the highest counts.
        let first = heightfield.first_with_room(end, from.floor);
        let landing = if first.ceiling > from.floor + JUMP_RISE && !heightfield.is_detailed(end) {
            Some(first).filter(lands)
        } else {
            let spans = heightfield.spans_from(end, from.floor);
            spans.take_while(|to| to.floor <= from.floor + JUMP_RISE).filter(lands).last()
        };
        if let Some(landing) = landing {
            return Some((end, landing));
        }
    }
    None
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
#[inline]
fn is_one_surface(mesh: &RectMesh, start: Cell, from: &Span, end: Cell, to: &Span, side: Side) -> bool {
    let heightfield = mesh.heightfield;
    let mut cell = start;
    let mut bit = from.bit;
    while cell != end && bit != 0 {
        let next = side.step_from(cell);
        // The margin has no connectivity, so the rule is applied afresh.
        bit = if heightfield.grid.is_inner(cell) {
            mesh.connectivity.beyond(side, heightfield.grid.index(cell), bit)
        } else {
            heightfield.joined(&heightfield.place(cell, bit), cell, next).map_or(0, |next| next.bit)
        };
        // Further from the layer, only the places of plain cells have bits.
        if bit != 0 && !heightfield.floors_with_bits().contains(&heightfield.place(next, bit).floor) {
            return false;
        }
        cell = next;
    }
    bit != 0 && bit == to.bit
}
