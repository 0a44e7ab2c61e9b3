//! Stage 8, jump links: moves across gaps, along x or z. Recast leaves these to off-mesh links that the user
//! supplies.
//!
//! A jump starts at a ledge, where the ground under the centre ends, which may be inside a polygon. The body rises to
//! the higher of the two floors, crosses and sinks.

use super::grid::Cell;
use super::heightfield::Heightfield;
use super::heightfield::span::Span;
use super::raw_portal::{RawPortal, SpanMove, extend_profile, trim_ledge_ends};
use super::rectangles::RectMesh;
use crate::cluster::labels::{LabelTable, Labels};
use crate::cluster::traversal::{Traversal, TraversalKind};
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::movement::{JUMP_FOOTING, JUMP_RISE, WIDEST_GAP};
use crate::units::{AUTO_STEP_HEIGHT, Side};

/// What trying one standing place costs, in steps of the budget.
const PLACE_COST: usize = 10;

pub(super) fn find_jumps(
    mesh: &RectMesh,
    labels: &mut LabelTable,
    budget: &mut BuildBudget,
) -> Result<Vec<RawPortal>, TooComplex> {
    let mut portals = Vec::new();
    if !mesh.heightfield.body.jumps {
        return Ok(portals);
    }
    let sieve = Sieve::new(mesh.heightfield);
    for side in Side::ALL {
        let axes = &mesh.heightfield.grid.axes;
        let across = &axes[side.axis()];
        for at in across.inner.clone().filter(|&at| across.floor_edges[at + usize::from(side.is_forward())]) {
            jump_from_line(mesh, &sieve, side, at, labels, budget, &mut portals)?;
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
    let along = &grid.axes[1 - side.axis()];
    let cell_at = |aside: usize| if side.axis() == 0 { [at, aside] } else { [aside, at] };
    let mut first = along.inner.start;
    for in_column in along.cells[along.inner.clone()].chunk_by(|a, b| a.centre == b.centre) {
        let cells = first..first + in_column.len();
        first = cells.end;
        let levels = sieve.take_offs(cell_at(cells.start), side);
        for cell in cells.filter(|_| levels != 0).map(cell_at) {
            let index = grid.index(cell);
            let mut places = heightfield.own[index] & levels & !sieve.without_ledge(index, side);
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
    /// For each column, whether a detailed cell lies over it. Empty if none does.
    has_detail: Vec<bool>,
}

impl<'a> Sieve<'a> {
    fn new(heightfield: &'a Heightfield) -> Self {
        let grid = &heightfield.grid;
        let mut has_detail = Vec::new();
        for (z, row) in heightfield.stack_numbers().chunks_exact(grid.width).enumerate() {
            has_detail.resize(heightfield.columns.cubes.len(), false);
            for x in (0..row.len()).filter(|&x| row[x] != 0) {
                has_detail[grid.column([x, z])] = true;
            }
        }
        Self { heightfield, has_detail }
    }

    /// The bits of the places that may jump to a side, in a cell and in those beside it over the same column.
    #[inline]
    fn take_offs(&self, cell: Cell, side: Side) -> u64 {
        let Heightfield { grid, columns, .. } = self.heightfield;
        let own = grid.column(cell);
        let gap = grid.column(side.step_from(cell));
        let beyond = 2 * gap - own;
        if [own, gap, beyond].iter().any(|&column| self.has_detail.get(column) == Some(&true)) {
            return u64::MAX;
        }
        let [own, gap, beyond] = [own, gap, beyond].map(|column| columns.cubes[column]);
        // The ground, which is at the feet or one block lower, falls away.
        let ledges = !gap & !(gap << 1) & (own << 1 | !(gap << 2));
        // It comes back, and a body on it has its feet within one block of the ledge's.
        let grounds = beyond << 1 & !beyond & !(gap << 1);
        ledges & (grounds >> 1 | grounds | grounds << 1 | grounds << 2) & columns.window.own_levels()
    }

    /// All bits if a cell shares its stack, and so its ground, with the next on a side.
    #[inline]
    fn without_ledge(&self, cell: usize, side: Side) -> u64 {
        let numbers = self.heightfield.stack_numbers();
        let next = cell.wrapping_add_signed(self.heightfield.grid.stride(side));
        if numbers.get(cell).is_some_and(|&own| own != 0 && own == numbers[next]) { u64::MAX } else { 0 }
    }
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
    let traversal = Traversal { side, kind: TraversalKind::Jump, fall: 0, depth: depth as u16, labels };
    Ok(Some(SpanMove { end, landing: to, traversal, profile: extend_profile(0, from.floor, to.floor) }))
}

/// Whether a body here has floor to push off from, and does not merely lean on a higher one.
#[inline]
fn has_jump_footing(span: &Span) -> bool {
    (span.floor - span.ground <= JUMP_FOOTING) & span.is_nearly_exact()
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
    while (axis.lines[line] - near).abs() < WIDEST_GAP {
        line = axis.next_floor_edge(line, side.is_forward());
        if (axis.lines[line] - near).abs() > WIDEST_GAP {
            break;
        }
        let mut end = start;
        end[side.axis()] = line + forward - 1;
        let over = side.opposite().step_from(end);
        let lands = |to: &Span| {
            let rise = (to.floor - from.min_floor()).max(from.floor - to.min_floor());
            let top = from.floor.max(to.floor);
            (rise <= JUMP_RISE)
                & (hole_floor < to.ground - AUTO_STEP_HEIGHT)
                & to.is_standing_place(&heightfield.body)
                & has_jump_footing(to)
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
        cell = next;
    }
    bit != 0 && bit == to.bit
}
