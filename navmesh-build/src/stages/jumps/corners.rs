//! Corner jumps: from a corner of one floor to the corner of another that faces it diagonally.
//!
//! Such a jump joins two points. So a corner gets a *take-off node*, which like a climb node has no area, and its jumps
//! start there.
//!
//! A portal leads into the next cluster on one axis only, but a jump may pass the corner of its cluster. The cluster that
//! is next on x then *relays* it: it has the take-off node, and finds the jumps from there in its own margin.

use smallvec::SmallVec;

use super::flight::Flight;
use super::has_jump_footing;
use crate::cluster::assemble::{BrickPortal, Target};
use crate::cluster::labels::LabelTable;
use crate::cluster::polygon::Polygon;
use crate::cluster::traversal::{Traversal, TraversalKind};
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::movement::{JUMP_RISE, JUMP_RUN};
use crate::stages::Nodes;
use crate::stages::grid::{Axis, Cell};
use crate::stages::heightfield::Heightfield;
use crate::stages::heightfield::span::Span;
use crate::stages::rectangles::RectMesh;
use crate::units::{AUTO_STEP_HEIGHT, CLUSTER, LEDGE_MARGIN, Side, UNIT};

/// What trying one standing place costs, and one cell under a jump, in steps of the budget.
const STEP_COST: usize = 10;

/// The sides on x and on z that a corner points to.
type Heading = [Side; 2];

/// A standing place with a ledge on both sides of a [`Heading`].
#[derive(Clone, Copy)]
struct Corner {
    /// Where the two ledges meet.
    tip: [i32; 2],
    /// Where the body stands, a little way in from there.
    point: [i32; 2],
    cell: Cell,
    span: Span,
}

pub(crate) fn find_corner_jumps(
    mesh: &RectMesh,
    nodes: &mut Nodes,
    labels: &mut LabelTable,
    budget: &mut BuildBudget,
) -> Result<(), TooComplex> {
    let mut finder = Finder { mesh, nodes, labels, budget };
    for heading in [[Side::East, Side::South], [Side::East, Side::North]] {
        let back = heading.map(Side::opposite);
        let ahead = find_corners(mesh.heightfield, heading, finder.budget)?;
        let facing = find_corners(mesh.heightfield, back, finder.budget)?;
        finder.budget.spend(ahead.len() * facing.len())?;
        for (heading, take_offs, landings) in [(heading, &ahead, &facing), (back, &facing, &ahead)] {
            take_offs.iter().try_for_each(|take_off| finder.jump_from(take_off, heading, landings))?;
        }
    }
    Ok(())
}

/// The cells of an axis that have a floor edge on a side, and a cell beyond it. Those past that side of the brick are left
/// out: their corners point away from it.
fn cells_at_edges(axis: &Axis, side: Side) -> impl Iterator<Item = usize> {
    let far = axis.lines[if side.is_forward() { axis.inner.end } else { axis.inner.start }];
    let is_near = move |line: usize| (axis.lines[line] - far) * side.sign() <= LEDGE_MARGIN + 1;
    let lines = (1..axis.cells.len()).filter(move |&line| axis.floor_edges[line] && is_near(line));
    lines.map(move |line| line - usize::from(side.is_forward()))
}

/// The corners of the brick and its margin that a jump from the brick's layer may start or end on.
fn find_corners(
    heightfield: &Heightfield,
    heading: Heading,
    budget: &mut BuildBudget,
) -> Result<Vec<Corner>, TooComplex> {
    let Heightfield { grid, columns, body, .. } = heightfield;
    let floors = &columns.window.floors;
    let (lowest, highest) = (floors.start - body.drop, floors.end - 1 + JUMP_RISE);
    let levels = columns.window.levels_between(lowest, highest);
    let numbers = heightfield.stack_numbers();
    let stack = |index: usize| numbers.get(index).copied().unwrap_or(0);
    let strides = heading.map(|side| grid.stride(side));
    let xs: SmallVec<[usize; 32]> = cells_at_edges(&grid.axes[0], heading[0]).collect();
    let mut corners = Vec::new();
    for z in cells_at_edges(&grid.axes[1], heading[1]) {
        for &x in &xs {
            let (cell, index) = ([x, z], grid.index([x, z]));
            let own = stack(index);
            let mut places = if own == 0 { heightfield.standing[index] & levels } else { u64::MAX };
            for (side, stride) in heading.into_iter().zip(strides) {
                if places == 0 {
                    break;
                }
                let next = stack(index.wrapping_add_signed(stride));
                if own | next == 0 {
                    // Among cubes, a ledge has none at the feet or just under them.
                    let cubes = columns.cubes[grid.column(side.step_from(cell))];
                    places &= !cubes & !(cubes << 1);
                } else if own == next {
                    places = 0;
                }
            }
            // In a detailed cell, the places far from the layer have no bits.
            if own != 0 && places != 0 {
                for span in heightfield.spans_from(cell, lowest).take_while(|span| span.floor <= highest) {
                    budget.spend(STEP_COST)?;
                    corners.extend(corner(heightfield, cell, &span, heading));
                }
                continue;
            }
            while places != 0 {
                budget.spend(STEP_COST)?;
                let bit = places & places.wrapping_neg();
                places ^= bit;
                corners.extend(corner(heightfield, cell, &heightfield.place(cell, bit), heading));
            }
        }
    }
    Ok(corners)
}

/// The corner at a span, if it has one. The jagged edge of a rotated part has none.
#[inline(always)]
fn corner(heightfield: &Heightfield, cell: Cell, span: &Span, heading: Heading) -> Option<Corner> {
    let Heightfield { grid, body, .. } = heightfield;
    let is_firm = |cell: Cell, span: &Span| {
        has_jump_footing(span)
            && span.is_standing_place(body)
            && !heightfield.is_on_rotated_part(cell, span)
            && !heightfield.is_on_fringe(cell, span)
    };
    let has_ledge = |side: Side| heightfield.is_over_hole(side.step_from(cell), span.floor, span.ground);
    if !(has_ledge(heading[0]) && has_ledge(heading[1]) && is_firm(cell, span)) {
        return None;
    }
    let tip = heading.map(|side| grid.edge(cell, side));
    let point =
        [0, 1].map(|i| tip[i] - heading[i].sign() * LEDGE_MARGIN - i32::from(heading[i].is_forward()));
    if (0..2)
        .any(|i| !(grid.axes[i].lines[0]..grid.axes[i].lines[grid.axes[i].cells.len()]).contains(&point[i]))
    {
        return None;
    }
    let cell = [0, 1].map(|i| grid.axes[i].cell_at(point[i]));
    let inside = heightfield.holding(cell, span.floor)?;
    ((inside.floor, inside.ground) == (span.floor, span.ground) && is_firm(cell, &inside)).then_some(Corner {
        tip,
        point,
        cell,
        span: inside,
    })
}

fn is_in_cluster(at: i32) -> bool {
    (0..CLUSTER).contains(&at)
}

struct Finder<'a> {
    mesh: &'a RectMesh<'a>,
    nodes: &'a mut Nodes,
    labels: &'a mut LabelTable,
    budget: &'a mut BuildBudget,
}

impl Finder<'_> {
    /// Adds the jumps from a corner, if it is the brick's own or one that the brick relays.
    fn jump_from(
        &mut self,
        take_off: &Corner,
        heading: Heading,
        landings: &[Corner],
    ) -> Result<(), TooComplex> {
        let heightfield = self.mesh.heightfield;
        let Heightfield { grid, columns, .. } = heightfield;
        let Corner { point, cell, span, .. } = *take_off;
        let is_own = grid.is_inner(cell);
        let is_relayed = !is_in_cluster(point[0]) && grid.axes[1].inner.contains(&cell[1]);
        if !(is_own || is_relayed) || !columns.window.floors.contains(&span.floor) {
            return Ok(());
        }
        let mut node = None;
        let mut needs_relay = false;
        for landing in landings {
            let is_inside = landing.point.map(is_in_cluster);
            if is_relayed && is_inside != [true, false] {
                continue;
            }
            let Some(traversal) = self.jump(take_off, landing, heading)? else { continue };
            if is_inside == [false; 2] {
                needs_relay = true;
                continue;
            }
            let from = match node {
                Some(node) => node,
                None => *node.insert(self.add_node(take_off, heading, is_own)?),
            };
            let to = self.mesh.target(grid.index(landing.cell), landing.span.bit, || landing.span.floor);
            let side = heading[usize::from(!is_inside[1])];
            self.add_portal(from, to, Traversal { side, ..traversal }, point[side.axis()], landing.point);
        }
        if needs_relay {
            self.add_take_off(take_off, heading, Target::Outside(span.floor), Polygon::mirrored(point[0]));
        }
        at_most(self.nodes.portals.len(), MAX_ITEMS)
    }

    /// The jump between two corners, if the body makes it and could not as well walk.
    #[inline]
    fn jump(
        &mut self,
        take_off: &Corner,
        landing: &Corner,
        heading: Heading,
    ) -> Result<Option<Traversal>, TooComplex> {
        let heightfield = self.mesh.heightfield;
        let body = &heightfield.body;
        let apart = [0, 1].map(|i| (landing.tip[i] - take_off.tip[i]) * heading[i].sign());
        let [x, z] = [0, 1].map(|i| (landing.point[i] - take_off.point[i]).abs());
        let longest = i32::from(body.max_gap) * UNIT + JUMP_RUN;
        if apart[0].min(apart[1]) < 0 || x.max(z) > body.widest_gap() || x * x + z * z > longest * longest {
            return Ok(None);
        }
        let flight = Flight {
            start: take_off.cell,
            from: take_off.span,
            end: landing.cell,
            to: landing.span,
            gap: x.max(z),
        };
        if !flight.has_ends(heightfield) {
            return Ok(None);
        }

        let highest_hole = flight.from.ground.min(flight.to.ground) - AUTO_STEP_HEIGHT;
        let is_past = |cell: Cell, corner: &Corner, heading: Heading| {
            (0..2).any(|i| (heightfield.grid.edge(cell, heading[i]) - corner.tip[i]) * heading[i].sign() > 0)
        };
        let mut is_walk = flight.from.labels() == flight.to.labels();
        for cell in cells_under(heightfield, take_off.point, landing.point) {
            self.budget.spend(STEP_COST)?;
            let Some(span) = flight.span_passed(heightfield, cell) else { return Ok(None) };
            // Other ground on the way has jumps of its own.
            if span.ground >= highest_hole
                && is_past(cell, take_off, heading)
                && is_past(cell, landing, heading.map(Side::opposite))
            {
                return Ok(None);
            }
            is_walk &= (flight.top() - span.ground <= body.step)
                & span.is_standing_place(body)
                & (span.labels() == flight.from.labels());
        }
        if is_walk {
            return Ok(None);
        }
        let passed = cells_under(heightfield, take_off.point, landing.point);
        let made = flight.traversal(heightfield, heading[0], passed, self.labels)?;
        Ok(Some(Traversal { kind: TraversalKind::CornerJump, ..made }))
    }

    fn add_node(&mut self, take_off: &Corner, heading: Heading, is_own: bool) -> Result<u32, TooComplex> {
        let Corner { point, span: Span { floor: y, .. }, .. } = *take_off;
        let node = self.nodes.next_index(self.mesh);
        self.nodes.polygons.push(Polygon::take_off(point, y, self.mesh.height_runs.len())?);
        if is_own {
            self.add_take_off(take_off, heading, Target::Polygon(node), point[0]);
        }
        Ok(node)
    }

    /// Adds the portal from one of the brick's corners to a node at `node_x`.
    fn add_take_off(&mut self, take_off: &Corner, heading: Heading, node: Target, node_x: i32) {
        let floor = self.mesh.owner(self.mesh.heightfield.grid.index(take_off.cell), take_off.span.bit);
        let traversal = Traversal { kind: TraversalKind::TakeOff, ..Traversal::plain(heading[0]) };
        self.add_portal(floor, node, traversal, node_x, take_off.point);
    }

    fn add_portal(&mut self, from: u32, to: Target, traversal: Traversal, near: i32, foot: [i32; 2]) {
        let [near, low, high] = [near, foot[0], foot[1]].map(|at| at as i16);
        self.nodes.portals.push(BrickPortal { from, to, traversal, near, low, high });
    }
}

/// The cells that the line between two points crosses, or passes within a unit. The points differ on x.
fn cells_under(heightfield: &Heightfield, a: [i32; 2], b: [i32; 2]) -> impl Iterator<Item = Cell> {
    let [xs, zs] = &heightfield.grid.axes;
    let (a, b) = (a.min(b), a.max(b));
    let slope = f64::from(b[1] - a[1]) / f64::from(b[0] - a[0]);
    // Points lie half a unit past their coordinates.
    let z_at = move |x: i32| f64::from(a[1]) + 0.5 + slope * (f64::from(x - a[0]) - 0.5);
    (xs.cell_at(a[0])..=xs.cell_at(b[0])).flat_map(move |x| {
        let ends = [xs.lines[x], xs.lines[x + 1]].map(z_at);
        let [first, last] = [ends[0].min(ends[1]) - 1.0, ends[0].max(ends[1]) + 1.0]
            .map(|z| zs.cell_at((z.floor() as i32).clamp(a[1].min(b[1]), a[1].max(b[1]))));
        (first..=last).map(move |z| [x, z])
    })
}
