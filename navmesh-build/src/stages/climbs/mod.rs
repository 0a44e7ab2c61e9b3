//! Stage 10, climb links: ladders, vines, scaffolding and [`walls`]. Recast leaves these to off-mesh links that the user
//! supplies.
//!
//! A *climb line* is a vertical line through a ladder along which the body is free: see [`lines`]. Each height at which
//! one can get on or off is a *climb node*: a polygon without area, linked to the nodes above and below it and to the
//! [`landings`] beside it.

mod landings;
mod lines;
mod walls;

use self::landings::{LANDING_REACH, Landing, find_landings};
use self::lines::{ClimbLine, LadderLines, line_offsets, place_lines};
use super::Nodes;
use super::rasterize::Ladder;
use super::rectangles::RectMesh;
use crate::cluster::assemble::{BrickPortal, Target};
use crate::cluster::labels::{LabelTable, Labels};
use crate::cluster::polygon::Polygon;
use crate::cluster::traversal::{Traversal, TraversalKind};
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::units::{Rect, Side, UNIT};

/// What each block of a line's height costs, in steps of the budget.
const BLOCK_COST: usize = 200;

pub(super) fn find_climbs(
    mesh: &RectMesh,
    labels: &mut LabelTable,
    budget: &mut BuildBudget,
) -> Result<Nodes, TooComplex> {
    let heightfield = mesh.heightfield;
    let window = &heightfield.columns.window;
    let mut builder = Builder { mesh, labels, nodes: Nodes::default() };
    let is_near = |ladder: &&Ladder| {
        let Rect { min, max } = Rect::column(ladder.column);
        let outside = |i: usize| (window.rect.min[i] - min[i]).max(max[i] - window.rect.max[i]).max(0);
        outside(0) + outside(1) <= LANDING_REACH
            && ladder.bottom - heightfield.body.step < window.floors.end
            && ladder.top >= window.floors.start
    };
    let mut offsets = None;
    for ladder in heightfield.columns.ladders.iter().filter(is_near) {
        let offsets = offsets.get_or_insert_with(|| line_offsets(heightfield.body.radius));
        let lines = place_lines(heightfield, ladder, offsets);
        budget.spend(BLOCK_COST * lines.list.len() * (1 + (ladder.top - ladder.bottom) / UNIT) as usize)?;
        builder.add_ladder(ladder, &lines)?;
        at_most(builder.nodes.portals.len(), MAX_ITEMS)?;
    }
    if heightfield.body.climbs_walls {
        builder.add_walls(budget)?;
    }
    Ok(builder.nodes)
}

struct Builder<'a> {
    mesh: &'a RectMesh<'a>,
    labels: &'a mut LabelTable,
    nodes: Nodes,
}

/// The nodes of one line.
struct LineNodes {
    /// The polygon of the lowest.
    first: u32,
    /// Rising.
    heights: Vec<i32>,
}

impl LineNodes {
    fn at(&self, y: i32) -> u32 {
        self.first + self.heights.partition_point(|&height| height < y) as u32
    }
}

impl Builder<'_> {
    fn add_ladder(&mut self, ladder: &Ladder, lines: &LadderLines) -> Result<(), TooComplex> {
        let heightfield = self.mesh.heightfield;
        let beside = Rect::column(ladder.column).grown(LANDING_REACH);
        let mut nodes_of_lines = Vec::with_capacity(lines.list.len());
        for (index, line) in lines.list.iter().enumerate() {
            let landings = find_landings(heightfield, ladder.bottom, beside, line, self.labels)?;
            // Of a line in the next brick, only the portals on to it are this brick's.
            if !heightfield.grid.is_inner(line.cell) {
                landings.iter().for_each(|landing| self.link_landing(line, landing, None));
                continue;
            }
            let shifts = lines.shifts.iter().filter(|shift| shift.lines.contains(&index));
            let mut heights: Vec<i32> = (landings.iter().map(|landing| landing.y))
                .chain(line.enters_at)
                .chain(shifts.map(|shift| shift.y))
                .collect();
            heights.sort_unstable();
            heights.dedup();
            let is_passed = line.enters_at.or(line.leaves_at).is_some();
            if heights.len() < 2 && !is_passed && lines.shifts.is_empty() {
                heights.clear();
            }
            let nodes = self.add_nodes(line, heights)?;
            for landing in landings.iter().filter(|_| !nodes.heights.is_empty()) {
                self.link_landing(line, landing, Some(nodes.at(landing.y)));
            }
            nodes_of_lines.push(nodes);
        }
        for shift in lines.shifts.iter().filter(|_| !nodes_of_lines.is_empty()) {
            let [a, b] = shift.lines;
            let labels = lines::cells_between(&lines.list[a], &lines.list[b])
                .try_fold(Labels::NONE, |all, cell| {
                    heightfield.labels_swept(all, cell, [shift.y; 2], self.labels)
                })?;
            for [from, to] in [[a, b], [b, a]] {
                let target = Target::Polygon(nodes_of_lines[to].at(shift.y));
                self.link_nodes(nodes_of_lines[from].at(shift.y), target, &lines.list[to], labels);
            }
        }
        Ok(())
    }

    /// Adds the nodes of a line and the climbs between them, and on up into the next brick.
    fn add_nodes(&mut self, line: &ClimbLine, heights: Vec<i32>) -> Result<LineNodes, TooComplex> {
        let mesh = self.mesh;
        let first = self.nodes.next_index(mesh);
        for (node, (at, &y)) in (first..).zip(heights.iter().enumerate()) {
            self.nodes.polygons.push(Polygon::new(
                line.point,
                line.point,
                y..=y,
                Labels::NONE,
                mesh.height_runs.len(),
            )?);
            let Some(above) = heights.get(at + 1).copied().or(line.leaves_at) else { break };
            let labels = mesh.heightfield.labels_swept(Labels::NONE, line.cell, [y, above], self.labels)?;
            if at + 1 < heights.len() {
                self.link_nodes(node, Target::Polygon(node + 1), line, labels);
                self.link_nodes(node + 1, Target::Polygon(node), line, labels);
            } else {
                // The brick above cannot know this node. The way back down is added when the two are assembled.
                self.link_nodes(node, Target::Outside(above), line, labels);
            }
        }
        Ok(LineNodes { first, heights })
    }

    /// Adds a climb from a node to one on `line`.
    fn link_nodes(&mut self, from: u32, to: Target, line: &ClimbLine, labels: Labels) {
        let traversal = Traversal { kind: TraversalKind::Climb, labels, ..Traversal::plain(Side::West) };
        self.add_portal(from, to, traversal, line, line.point);
    }

    /// Adds the portals between a landing and its node, as far as they start in this brick.
    fn link_landing(&mut self, line: &ClimbLine, landing: &Landing, node: Option<u32>) {
        let Landing { y, point, cell, bit, side, labels, is_out_of_reach } = *landing;
        let floor = self.mesh.target(self.mesh.heightfield.grid.index(cell), bit, || y);
        let traversal = |kind, side| Traversal { kind, labels, ..Traversal::plain(side) };
        if let Some(node) = node {
            self.add_portal(node, floor, traversal(TraversalKind::ClimbOff, side), line, point);
        }
        if let Target::Polygon(floor) = floor {
            let to = node.map_or(Target::Outside(y), Target::Polygon);
            let on = traversal(TraversalKind::ClimbOn, side.opposite());
            self.add_portal(floor, to, Traversal { is_awkward: is_out_of_reach, ..on }, line, point);
        }
    }

    fn add_portal(&mut self, from: u32, to: Target, traversal: Traversal, line: &ClimbLine, point: [i32; 2]) {
        // With `near`, a portal that leaves the brick can tell where the line is.
        let [near, low, high] = [line.point[traversal.side.axis()], point[0], point[1]].map(|at| at as i16);
        self.nodes.portals.push(BrickPortal { from, to, traversal, near, low, high });
    }
}
