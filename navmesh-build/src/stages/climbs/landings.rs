//! Finds the standing places that a climb line links: those on it, and for each side and height the nearest that the
//! body reaches on the level.

use smallvec::{SmallVec, smallvec};

use super::lines::{ClimbLine, FIRST_RUNG};
use crate::cluster::labels::{LabelTable, Labels};
use crate::limits::TooComplex;
use crate::movement::LONGEST_LEVEL_CLIMB;
use crate::stages::grid::{Cell, Grid};
use crate::stages::heightfield::Heightfield;
use crate::stages::heightfield::span::Span;
use crate::units::{AUTO_STEP_HEIGHT, Rect, Side, UNIT};

/// How far on to a floor getting off goes, where there is room.
const LANDING_INSET: i32 = 24;
/// How far beyond a ladder's column a landing may be: the longest level climb, from the middle of the column.
pub(super) const LANDING_REACH: i32 = LONGEST_LEVEL_CLIMB - UNIT / 2;

/// A standing place beside a climb line or on it.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub y: i32,
    pub point: [i32; 2],
    pub cell: Cell,
    pub bit: u64,
    /// The direction from the line.
    pub side: Side,
    /// Those that the body passes between the line and here.
    pub labels: Labels,
    /// Whether it is in water and well under the ladder, so that the body cannot jump for that.
    pub is_out_of_reach: bool,
}

/// Those in the brick's layer whose cells overlap `beside`. There is something to climb from `bottom` up. For a line
/// outside the brick, it looks only towards the brick.
pub(super) fn find_landings(
    heightfield: &Heightfield,
    bottom: i32,
    beside: Rect,
    line: &ClimbLine,
    table: &mut LabelTable,
) -> Result<Vec<Landing>, TooComplex> {
    let floors = &heightfield.columns.window.floors;
    let highest = line.high.min(floors.end - 1);
    // From a floor under the ladder, a climb has to reach into it.
    let lowest = if line.low < bottom { bottom + FIRST_RUNG } else { line.low }.max(floors.start);

    let on_line = |span: Span| {
        let ClimbLine { point, cell, .. } = *line;
        let is_out_of_reach = span.labels().has(Labels::WATER) && bottom - span.floor > AUTO_STEP_HEIGHT;
        let (y, bit) = (span.floor, span.bit);
        Landing { y, point, cell, bit, side: Side::West, labels: Labels::NONE, is_out_of_reach }
    };
    let under = firm_places(heightfield, line.cell, line.low.max(floors.start), highest);
    let mut landings: Vec<_> =
        under.filter(|span| span.floor == line.low || span.floor >= lowest).map(on_line).collect();
    let on_line = landings.len();

    let levels = heightfield.columns.window.levels_between(lowest, highest);
    for side in Side::ALL.into_iter().filter(|&side| meets_brick(&heightfield.grid, line.cell, side)) {
        let axis = side.axis();
        let first = landings.len();
        let mut passed: SmallVec<[Cell; 16]> = smallvec![line.cell];
        while let Some(cell) = heightfield.grid.neighbour(passed[passed.len() - 1], side) {
            let rect = heightfield.grid.rect(cell);
            // Vines hang on walls, and most sides end at once.
            if heightfield.first_with_room(cell, lowest).floor > highest || !rect.overlaps(beside) {
                break;
            }
            let inset = LANDING_INSET.min((rect.max[axis] - rect.min[axis] - 1) / 2);
            let mut point = line.point;
            point[axis] = if side.is_forward() { rect.min[axis] + inset } else { rect.max[axis] - 1 - inset };
            if (point[axis] - line.point[axis]).abs() > LONGEST_LEVEL_CLIMB {
                break;
            }
            if !heightfield.may_stand(cell, levels) {
                passed.push(cell);
                continue;
            }
            for Span { floor: y, bit, .. } in firm_places(heightfield, cell, lowest, highest) {
                let is_known =
                    landings[..on_line].iter().chain(&landings[first..]).any(|landing| landing.y == y);
                if !is_known && passed.iter().all(|&cell| heightfield.holding(cell, y).is_some()) {
                    let sweep = |all, &cell| heightfield.labels_swept(all, cell, [y, y], table);
                    let labels = passed.iter().chain([&cell]).try_fold(Labels::NONE, sweep)?;
                    landings.push(Landing { y, point, cell, bit, side, labels, is_out_of_reach: false });
                }
            }
            passed.push(cell);
        }
    }
    landings.sort_by_key(|landing| landing.y);
    Ok(landings)
}

/// Whether a cell is in the brick, or the cells to one side of it lead there.
#[inline]
fn meets_brick(grid: &Grid, cell: Cell, side: Side) -> bool {
    let (axis, other) = (side.axis(), 1 - side.axis());
    let inner = &grid.axes[axis].inner;
    grid.axes[other].inner.contains(&cell[other])
        && if side.is_forward() { cell[axis] < inner.end } else { cell[axis] >= inner.start }
}

/// The standing places of a cell that are between two heights and sure to hold the body.
#[inline(always)]
fn firm_places(heightfield: &Heightfield, cell: Cell, low: i32, high: i32) -> impl Iterator<Item = Span> {
    heightfield.spans_from(cell, low).take_while(move |span| span.floor <= high).filter(move |span| {
        low <= span.floor
            && span.is_standing_place(&heightfield.body)
            && span.is_nearly_exact()
            && !heightfield.is_on_fringe(cell, span)
    })
}
