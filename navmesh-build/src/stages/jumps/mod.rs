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

use smallvec::SmallVec;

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
    let body = &mesh.heightfield.body;
    if !body.jumps() {
        return Ok(portals);
    }
    let sieve = Sieve::new(mesh.heightfield);
    for side in Side::ALL {
        let axes = &mesh.heightfield.grid.axes;
        let across = &axes[side.axis()];
        for at in across.inner.clone().filter(|&at| across.floor_edges[at + usize::from(side.is_forward())]) {
            let line = Line { mesh, sieve: &sieve, side, at };
            let short = |cell: Cell, start: &Span| jump(mesh, cell, start, side, labels);
            line.add_jumps(Sieve::take_offs, short, SHORT_GAP, budget, &mut portals)?;
            if body.jumps_far() {
                let long = |cell: Cell, start: &Span| long::jumps(mesh, cell, start, side, labels);
                line.add_jumps(Sieve::long_take_offs, long, body.widest_gap(), budget, &mut portals)?;
            }
            at_most(portals.len(), MAX_ITEMS)?;
        }
    }
    portals.sort_unstable_by_key(RawPortal::sort_key);
    portals.dedup_by(|next, strip| strip.absorb(next));
    trim_ledge_ends(&mut portals);
    Ok(portals)
}

/// The cells that have the index `at` on the axis of `side`, which is where their jumps go.
struct Line<'a> {
    mesh: &'a RectMesh<'a>,
    sieve: &'a Sieve<'a>,
    side: Side,
    at: usize,
}

impl<'a> Line<'a> {
    /// Adds the `jumps` of each standing place that `sift` lets through. None is longer than `widest_gap`.
    #[inline]
    fn add_jumps<J: IntoIterator<Item = SpanMove>>(
        &self,
        sift: impl Fn(&Sieve<'a>, Cell, Side) -> TakeOffs,
        mut jumps: impl FnMut(Cell, &Span) -> Result<J, TooComplex>,
        widest_gap: i32,
        budget: &mut BuildBudget,
        portals: &mut Vec<RawPortal>,
    ) -> Result<(), TooComplex> {
        let Self { mesh, sieve, side, at } = *self;
        let heightfield @ Heightfield { grid, repeats, .. } = mesh.heightfield;
        let along = 1 - side.axis();
        let cell_at = |aside: usize| if side.axis() == 0 { [at, aside] } else { [aside, at] };
        let ahead = repeats.ahead(grid, at, side, widest_gap);
        // Those of the last cell, each with its start.
        let mut found = SmallVec::<[(Span, SpanMove); 2]>::new();
        for cells in &sieve.in_columns[along] {
            let take_offs = sift(sieve, cell_at(cells.start), side);
            if take_offs.plain == 0 && !take_offs.has_detail {
                continue;
            }
            for cell in cells.clone().map(cell_at) {
                let index = grid.index(cell);
                if repeats.is_like_last(cell, along, ahead) {
                    found.iter_mut().for_each(|(_, jump)| *jump = jump.beside(along));
                } else {
                    found.clear();
                    let mut places = heightfield.own[index] & take_offs.of_cell(heightfield, index, side);
                    while places != 0 {
                        budget.spend(PLACE_COST * (widest_gap / UNIT) as usize)?;
                        let start = heightfield.place(cell, places & places.wrapping_neg());
                        places ^= start.bit;
                        jumps(cell, &start)?.into_iter().for_each(|jump| found.push((start, jump)));
                    }
                }
                for &(start, jump) in &found {
                    let is_alike = |other: &SpanMove| other.traversal == jump.traversal;
                    let find = |cell: Cell, start: &Span| Ok(jumps(cell, start)?.into_iter().find(is_alike));
                    let from = mesh.owner(index, start.bit);
                    portals.push(RawPortal::of_move(mesh, from, (cell, &start), jump, find)?);
                }
            }
        }
        Ok(())
    }
}

/// Rules out, from the words of the columns, nearly all the standing places that no jump starts from.
struct Sieve<'a> {
    heightfield: &'a Heightfield,
    /// For each axis, the brick's own cells by their columns.
    in_columns: [Vec<Range<usize>>; 2],
    /// For each column, whether a detailed cell lies over it.
    has_detail: Vec<bool>,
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
                end - run.len()..end
            };
            runs.map(in_column).collect()
        });
        Self { heightfield, in_columns, has_detail }
    }

    /// For the jumps to a side from the column of a cell, which are over the next column.
    #[inline]
    fn take_offs(&self, cell: Cell, side: Side) -> TakeOffs {
        let Heightfield { grid, columns, .. } = self.heightfield;
        let [own, gap] = [cell, side.step_from(cell)].map(|cell| grid.column(cell));
        let numbers = [own, gap, 2 * gap - own];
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
