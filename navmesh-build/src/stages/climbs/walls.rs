//! The climb lines of a wall climber: one for each block of a wall's length.
//!
//! The body has a wall beside it at the heights at which it fits into its cell but not into the next. A line ends at the
//! top of the wall, under an overhang, or at an opening that the body fits into. Lines depend on the blocks alone and not
//! on the grid, so the bricks and the layers that meet at one agree on it.

use super::Builder;
use super::landings::find_landings;
use super::lines::{ClimbLine, FIRST_RUNG};
use crate::body::Body;
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::movement::{LONGEST_LEVEL_CLIMB, WALL_REACH};
use crate::stages::grid::Cell;
use crate::stages::heightfield::Heightfield;
use crate::stages::heightfield::span::Span;
use crate::stages::rasterize::{Obstacle, Surface};
use crate::units::{LEDGE_MARGIN, NO_FLOOR, Rect, Side, UNIT};

/// How far the body keeps from the wall. It is well within [`WALL_REACH`].
const WALL_GAP: i32 = 4;
/// How far the head has to reach over the lower edge of a wall to hold on to it.
const LEAST_GRIP: i32 = 2;
/// What looking at one place beside a wall costs, and one line, in steps of the budget.
const PLACE_COST: usize = 20;
const LINE_COST: usize = 200;

/// Where the body touches what may be a wall.
#[derive(Clone, Copy)]
struct Contact {
    point: [i32; 2],
    cell: Cell,
    /// The cell that the wall keeps the body out of.
    beyond: Cell,
}

/// Where a line lies in its block, along the wall. A body fits there in the narrowest passage of cubes that it fits into.
fn offset_along_wall(body: &Body) -> i32 {
    let blocks_wide = (2 * body.radius + 2 * LEDGE_MARGIN) / UNIT + 1;
    if blocks_wide % 2 == 1 { UNIT / 2 } else { LEDGE_MARGIN }
}

impl Builder<'_> {
    /// Adds the brick's own lines, and the portals on to those that are just outside it.
    pub(super) fn add_walls(&mut self, budget: &mut BuildBudget) -> Result<(), TooComplex> {
        let heightfield = self.mesh.heightfield;
        let grid = &heightfield.grid;
        let rect = heightfield.columns.window.rect;
        let near = rect.grown(LONGEST_LEVEL_CLIMB);
        for axis in 0..2 {
            let (across, other) = (&grid.axes[axis], 1 - axis);
            let first = rect.min[other] - 2 * UNIT + offset_along_wall(&heightfield.body);
            for along in (first..near.max[other]).step_by(UNIT as usize).filter(|&at| at >= near.min[other]) {
                let row = grid.axes[other].cell_at(along);
                let cell_at = |at: usize| if axis == 0 { [at, row] } else { [row, at] };
                // A level climb goes along one axis, so none leads from the brick to a corner of its margin.
                let reach = if grid.axes[other].inner.contains(&row) { near } else { rect };
                for line in 1..across.cells.len() {
                    let cells = [cell_at(line - 1), cell_at(line)];
                    let walls = may_be_walls(heightfield, cells);
                    for forward in (0..2).filter(|&forward| walls[forward]) {
                        let mut point = [along; 2];
                        point[axis] = across.lines[line] + [WALL_GAP, -1 - WALL_GAP][forward];
                        if (reach.min[axis]..reach.max[axis]).contains(&point[axis]) {
                            let contact = Contact {
                                point,
                                cell: cell_at(across.cell_at(point[axis])),
                                beyond: cells[forward],
                            };
                            self.add_contact(contact, budget)?;
                        }
                    }
                }
            }
        }
        at_most(self.nodes.portals.len(), MAX_ITEMS)
    }

    /// Adds a line for each stretch of wall at one point.
    fn add_contact(&mut self, contact: Contact, budget: &mut BuildBudget) -> Result<(), TooComplex> {
        let heightfield = self.mesh.heightfield;
        let Heightfield { body, columns, .. } = heightfield;
        let Contact { point, cell, beyond } = contact;
        let floors = &columns.window.floors;
        let within_reach = Rect { min: point, max: point }.grown(body.radius + WALL_REACH);
        if columns.unsent.iter().any(|chunk| chunk.overlaps(within_reach)) {
            return Ok(());
        }
        // In scaffolding several spans share a ceiling, and the lowest holds them all.
        let mut ceiling = NO_FLOOR;
        for span in heightfield.spans_from(cell, floors.start).take_while(|span| span.floor < floors.end) {
            if std::mem::replace(&mut ceiling, span.ceiling) == span.ceiling {
                continue;
            }
            budget.spend(PLACE_COST)?;
            let highest = span.ceiling - body.height;
            let mut bottom = span.floor;
            for opening in heightfield.spans_from(beyond, span.floor) {
                let top = opening.floor.min(highest);
                if bottom < top && top >= floors.start && is_exact_wall(heightfield, beyond, [bottom, top]) {
                    self.add_stretch(contact, &span, [bottom, top], budget)?;
                }
                bottom = bottom.max(opening.ceiling - body.height + LEAST_GRIP);
                if bottom >= highest.min(floors.end + body.step) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Adds the line in a span that has a wall beside it with the feet from `bottom` to `top`.
    fn add_stretch(
        &mut self,
        Contact { point, cell, .. }: Contact,
        span: &Span,
        [bottom, top]: [i32; 2],
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let heightfield = self.mesh.heightfield;
        let Heightfield { body, columns, grid, .. } = heightfield;
        let floors = &columns.window.floors;
        let is_on_floor = bottom - span.floor <= body.step && span.is_standing_place(body);
        let low = if is_on_floor { span.floor } else { bottom };
        if top - low <= body.step || low >= floors.end {
            return Ok(());
        }
        budget.spend(LINE_COST)?;
        let node_above = |face: i32| Some(face.max(bottom + FIRST_RUNG)).filter(|&y| low < face && y <= top);
        let (enters_at, leaves_at) = (node_above(floors.start), node_above(floors.end));
        let line = ClimbLine { point, cell, low, high: top, enters_at, leaves_at };
        let beside = Rect { min: point, max: point }.grown(LONGEST_LEVEL_CLIMB);
        let landings = find_landings(heightfield, bottom, beside, &line, self.labels)?;
        if !grid.is_inner(cell) {
            landings.iter().for_each(|landing| self.link_landing(&line, landing, None));
            return Ok(());
        }
        let mut heights: Vec<i32> = landings.iter().map(|landing| landing.y).chain(enters_at).collect();
        heights.sort_unstable();
        heights.dedup();
        if heights.len() > 1 || enters_at.or(leaves_at).is_some() {
            let nodes = self.add_nodes(&line, heights)?;
            landings.iter().for_each(|landing| self.link_landing(&line, landing, Some(nodes.at(landing.y))));
        }
        Ok(())
    }
}

/// For each of two neighbouring cells, false if their words show that it holds no wall for a body in the other.
#[inline]
fn may_be_walls(heightfield: &Heightfield, cells: [Cell; 2]) -> [bool; 2] {
    let indices = cells.map(|cell| heightfield.grid.index(cell));
    let stacks = indices.map(|index| heightfield.stack_numbers().get(index).copied().unwrap_or(0));
    if stacks != [0; 2] {
        return [stacks[0] != stacks[1]; 2];
    }
    let [first, second] = indices.map(|index| heightfield.room[index]);
    // A wall of one level on the floor is only a step, unless the body steps less than that.
    let steps = if heightfield.body.step >= UNIT { u64::MAX } else { 0 };
    let is_wall = |own: u64, beyond: u64| own & !beyond & !(!(own << 1) & beyond >> 1 & steps) != 0;
    [is_wall(second, first), is_wall(first, second)]
}

/// Whether all that keeps a body out of a cell between two heights is where the grid says. A rotated part, a shifted
/// block and the fringe of a part may be further away.
fn is_exact_wall(heightfield: &Heightfield, cell: Cell, [low, high]: [i32; 2]) -> bool {
    let is_exact = |obstacle: &Obstacle| match obstacle.surface {
        Surface::Solid | Surface::Slab | Surface::Platform => {
            obstacle.part.is_none() || is_flush(heightfield, cell, obstacle)
        }
        Surface::Shifted | Surface::Fringe | Surface::Slope | Surface::Steep => false,
    };
    let is_beside =
        |obstacle: &&Obstacle| obstacle.top > low && obstacle.bottom < high + heightfield.body.height;
    heightfield.obstacles_at(cell).filter(is_beside).all(is_exact)
}

/// Whether an obstacle of an upright part is the part itself, or a fringe that is no more than rounding.
fn is_flush(heightfield: &Heightfield, cell: Cell, obstacle: &Obstacle) -> bool {
    let has_core = |cell: Cell| {
        let is_core = |core: &Obstacle| core.part == obstacle.part && core.min_top > NO_FLOOR;
        heightfield.obstacles_at(cell).any(is_core)
    };
    let grid = &heightfield.grid;
    let is_rounding = |side: Side| {
        grid.edge(cell, side).abs_diff(grid.edge(cell, side.opposite())) == 1
            && grid.neighbour(cell, side).is_some_and(has_core)
    };
    has_core(cell) || Side::ALL.into_iter().any(is_rounding)
}
