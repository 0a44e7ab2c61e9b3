//! The jumps along x or z that only a body that jumps far makes: those over a wide gap, and those that land far down.
//!
//! A ledge may have several: to a low floor nearby, and over that to a higher one.

use smallvec::SmallVec;

use super::flight::Flight;
use super::{Sieve, TakeOffs, cells_between, has_jump_footing, is_one_surface, ledges};
use crate::cluster::labels::LabelTable;
use crate::cluster::traversal::Traversal;
use crate::limits::TooComplex;
use crate::movement::{JUMP_RISE, SHORT_GAP};
use crate::stages::grid::Cell;
use crate::stages::heightfield::Heightfield;
use crate::stages::heightfield::span::Span;
use crate::stages::raw_portal::{SpanMove, extend_profile};
use crate::stages::rectangles::RectMesh;
use crate::units::{AUTO_STEP_HEIGHT, Side};

/// Those from a standing place to a side.
pub(super) fn jumps(
    mesh: &RectMesh,
    cell: Cell,
    start: &Span,
    side: Side,
    labels: &mut LabelTable,
) -> Result<SmallVec<[SpanMove; 2]>, TooComplex> {
    let flights = flights(mesh, cell, start, side);
    flights.iter().map(|flight| span_move(mesh.heightfield, flight, side, labels)).collect()
}

impl Sieve<'_> {
    /// [`Sieve::take_offs`] for these jumps.
    #[inline]
    pub(super) fn long_take_offs(&self, cell: Cell, side: Side) -> TakeOffs {
        let Heightfield { grid, columns, body, .. } = self.heightfield;
        let own = grid.column(cell);
        let gap = grid.column(side.step_from(cell));
        let mut between = columns.cubes[gap];
        let ledges = ledges(columns.cubes[own], between) & columns.window.own_levels();
        let has_detail = self.has_detail[own] | self.has_detail[gap];
        if ledges == 0 {
            return TakeOffs { plain: 0, has_detail };
        }
        let mut over_landings = if self.has_detail[gap] { u64::MAX } else { 0 };
        for column in (2..usize::from(body.max_gap) + 2).map(|count| own + count * gap - count * own) {
            over_landings |= if self.has_detail[column] { u64::MAX } else { 0 };
            // The cubes that rise above all ground so far, and the levels from which one looks down on them.
            let cubes = columns.cubes[column];
            let tops = cubes & !(cubes >> 1) & !between;
            over_landings |= tops | !between & !(!between).wrapping_add(tops);
            between |= cubes;
        }
        TakeOffs { plain: ledges & over_landings, has_detail }
    }
}

/// The jumps from a standing place to a side, the shortest first. Each lands above all the ground that it crosses.
fn flights(mesh: &RectMesh, start: Cell, from: &Span, side: Side) -> SmallVec<[Flight; 2]> {
    let heightfield = mesh.heightfield;
    let mut flights = SmallVec::new();
    let axis = &heightfield.grid.axes[side.axis()];
    let forward = usize::from(side.is_forward());
    let mut line = start[side.axis()] + forward;
    let near = axis.lines[line];
    let mut end = side.step_from(start);
    let mut hole_floor = i32::MIN;
    while has_jump_footing(from) {
        let passed = heightfield.at_or_above(end, from.floor);
        hole_floor = hole_floor.max(passed.ground);
        line = axis.next_floor_edge(line, side.is_forward());
        let gap = (axis.lines[line] - near).abs();
        if hole_floor >= from.ground - AUTO_STEP_HEIGHT
            || passed.floor > from.floor + JUMP_RISE
            || gap > heightfield.body.widest_gap()
        {
            break;
        }
        end[side.axis()] = line + forward - 1;
        let spans =
            heightfield.spans_from(end, from.floor).take_while(|to| to.floor <= from.floor + JUMP_RISE);
        let rising = spans.filter(|to| hole_floor < to.ground - AUTO_STEP_HEIGHT);
        let is_made = |flight: &Flight| {
            flight.has_ends(heightfield)
                && !is_one_surface(mesh, start, from, end, &flight.to, side)
                && cells_between(start, end, side).all(|cell| flight.span_passed(heightfield, cell).is_some())
        };
        let highest = rising.map(|to| Flight { start, from: *from, end, to, gap }).filter(is_made).last();
        flights.extend(highest.filter(|flight| gap > SHORT_GAP || flight.descent() > JUMP_RISE));
    }
    flights
}

fn span_move(
    heightfield: &Heightfield,
    flight: &Flight,
    side: Side,
    table: &mut LabelTable,
) -> Result<SpanMove, TooComplex> {
    let Flight { start, from, end, to, gap } = *flight;
    let made = flight.traversal(heightfield, side, cells_between(start, end, side), table)?;
    let traversal = Traversal { depth: gap as u16, ..made };
    Ok(SpanMove { end, landing: to, traversal, profile: extend_profile(0, from.floor, to.floor), inset: 0 })
}
