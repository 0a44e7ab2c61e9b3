//! Places the climb lines of a ladder: in the middle of its column if the body fits there, and at other offsets only for
//! heights that the middle does not serve. They depend on the blocks alone and not on the grid, so two bricks agree on
//! the lines beside their border.
//!
//! A ladder may go on into the layer above, which cannot see why a line lies off the middle. So the two layers cross
//! their face on *through lines*, which each picks by the blocks at the face alone. Any other line that gets there
//! *shifts* to one: a short level climb inside the ladder's column.

use smallvec::SmallVec;

use crate::stages::grid::Cell;
use crate::stages::heightfield::Heightfield;
use crate::stages::rasterize::Ladder;
use crate::units::UNIT;

/// The thickness of a ladder.
const LADDER_THICKNESS: i32 = 30;
/// How far the body keeps from the wall on a line that is off the middle of its column.
const WALL_CLEARANCE: i32 = 4;
/// How far a climb from a floor under a ladder has to reach into it.
pub(super) const FIRST_RUNG: i32 = UNIT / 16;

/// The body is free with its feet from `low` to `high` at `point`.
#[derive(Clone, Copy)]
pub(super) struct ClimbLine {
    pub point: [i32; 2],
    pub cell: Cell,
    pub low: i32,
    pub high: i32,
    /// For a through line from the layer below, the height of the node in this layer at which it arrives.
    pub enters_at: Option<i32>,
    /// For one into the layer above, the height of the node in that layer.
    pub leaves_at: Option<i32>,
}

/// A level climb between two lines, which are given by their indices.
pub(super) struct Shift {
    pub lines: [usize; 2],
    pub y: i32,
}

#[derive(Default)]
pub(super) struct LadderLines {
    pub list: SmallVec<[ClimbLine; 2]>,
    pub shifts: Vec<Shift>,
}

/// Where in its column a climb line may be, the middle first.
pub(super) fn line_offsets(radius: i32) -> Vec<[i32; 2]> {
    let off_wall = radius + WALL_CLEARANCE;
    let offsets = [
        UNIT / 2,
        LADDER_THICKNESS + off_wall,
        UNIT - 1 - LADDER_THICKNESS - off_wall,
        off_wall,
        UNIT - 1 - off_wall,
    ];
    let offsets = offsets.into_iter().filter(|offset| (0..UNIT).contains(offset));
    let mut points: Vec<_> = offsets.clone().flat_map(|x| offsets.clone().map(move |z| [x, z])).collect();
    points.sort_by_key(|point| point.map(|v| (v - UNIT / 2).abs()).iter().sum::<i32>());
    points
}

/// The lines of a ladder that reach into the brick's layer.
pub(super) fn place_lines(heightfield: &Heightfield, ladder: &Ladder, offsets: &[[i32; 2]]) -> LadderLines {
    let floors = &heightfield.columns.window.floors;
    let mut lines = LadderLines::default();
    let mut tried = SmallVec::<[Cell; 25]>::new();
    for offset in offsets {
        let point = [0, 1].map(|i| ladder.column[i] * UNIT + offset[i]);
        let cell = [0, 1].map(|i| heightfield.grid.axes[i].cell_at(point[i]));
        if tried.contains(&cell) {
            continue;
        }
        tried.push(cell);
        let first = heightfield.at_or_above(cell, ladder.bottom);
        let spans = heightfield.spans_from(cell, ladder.bottom).skip_while(|span| !span.is(&first));
        for span in spans.take_while(|span| span.floor < ladder.top.min(floors.end)) {
            let on_floor = ladder.bottom - span.floor <= heightfield.body.step
                && span.is_standing_place(&heightfield.body);
            let low = if on_floor { span.floor } else { span.floor.max(ladder.bottom) };
            let high = ladder.top.min(span.ceiling - heightfield.body.height);
            if high > low.max(ladder.bottom) && low < floors.end && high >= floors.start {
                lines.consider(
                    heightfield,
                    ladder,
                    ClimbLine { point, cell, low, high, enters_at: None, leaves_at: None },
                );
            }
        }
    }
    lines
}

/// How a line gets over one face of the layer.
#[derive(Clone, Copy)]
enum Crossing {
    None,
    /// As a through line, whose node beyond the face is at this height.
    Through(i32),
    /// By way of the through line with this index.
    Beside(usize),
}

impl LadderLines {
    /// Adds a line if it is a through line, or if no earlier one serves all its heights in the layer.
    fn consider(&mut self, heightfield: &Heightfield, ladder: &Ladder, mut line: ClimbLine) {
        let floors = &heightfield.columns.window.floors;
        let node_above = |face: i32| face.max(ladder.bottom + FIRST_RUNG);
        let crossing = |face: i32, is_through: fn(&ClimbLine) -> bool| {
            let y = node_above(face);
            if line.low >= face || line.high < y {
                return Crossing::None;
            }
            let is_beside =
                |other: &ClimbLine| is_through(other) && is_free_between(heightfield, &line, other, y);
            self.list.iter().position(is_beside).map_or(Crossing::Through(y), Crossing::Beside)
        };
        let below = crossing(floors.start, |line| line.enters_at.is_some());
        let above = crossing(floors.end, |line| line.leaves_at.is_some());
        let through = |crossing| if let Crossing::Through(y) = crossing { Some(y) } else { None };
        line.enters_at = through(below);
        line.leaves_at = through(above);

        let [low, high] = [line.low.max(floors.start - 1), line.high.min(node_above(floors.end))];
        let is_served = self.list.iter().any(|other| other.low <= low && high <= other.high);
        if is_served && line.enters_at.or(line.leaves_at).is_none() {
            return;
        }
        for (crossing, y) in [(below, node_above(floors.start)), (above, floors.end - 1)] {
            if let Crossing::Beside(index) = crossing
                && y >= ladder.bottom + FIRST_RUNG
                && is_free_between(heightfield, &line, &self.list[index], y)
            {
                self.shifts.push(Shift { lines: [index, self.list.len()], y });
            }
        }
        self.list.push(line);
    }
}

/// The cells of the rectangle that has two lines at opposite corners.
pub(super) fn cells_between(a: &ClimbLine, b: &ClimbLine) -> impl Iterator<Item = Cell> + use<> {
    let [xs, zs] = [0, 1].map(|i| a.cell[i].min(b.cell[i])..=a.cell[i].max(b.cell[i]));
    zs.flat_map(move |z| xs.clone().map(move |x| [x, z]))
}

fn is_free_between(heightfield: &Heightfield, a: &ClimbLine, b: &ClimbLine, y: i32) -> bool {
    cells_between(a, b).all(|cell| heightfield.holding(cell, y).is_some())
}
