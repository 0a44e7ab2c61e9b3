//! A* with a node for each portal. A node carries a funnel, so costs are those of the taut path.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use navmesh_build::WayKind;

use super::funnel::Funnel;
use super::goal::Goal;
use crate::error::Result;
use crate::mesh::{Door, Hop, LinkEnd, Mesh, Place, PolygonRef};
use crate::prices::NEVER;

/// Added for a jump or a climb, so that a walk of the same cost wins. In units.
const RELUCTANCE: f64 = 2.0;
/// Stretches the bound, which settles ties in favour of progress.
const HASTE: f64 = 1.001;
const NO_NODE: u32 = u32::MAX;
/// Buffers larger than this many nodes are not kept for the next search.
const KEPT_NODES: usize = 1 << 16;

/// One step of a corridor.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Door(Door),
    Link(Box<Hop>),
}

/// The polygons from a start to an end, as the steps between them.
#[derive(Clone, Debug)]
pub(crate) struct Corridor {
    pub start: Place,
    pub steps: Vec<Step>,
    pub end: Place,
    pub target: usize,
}

pub(crate) enum Outcome {
    Found(Corridor),
    Exhausted,
    /// The search has used its steps, and may be run on.
    Paused,
}

#[derive(Clone, Copy)]
enum Via {
    Start,
    /// The funnel goes on through the door.
    Open(Door),
    /// The path may bend in the door, at a point that depends on where it goes next. The funnel leads up to it.
    Bend(Door),
    /// The funnel starts where the climb ends.
    Climb(Door),
    Link(u32),
}

#[derive(Clone, Copy)]
struct Node {
    funnel: Funnel,
    via: Via,
    polygon: PolygonRef,
    estimate: f64,
    parent: u32,
    id: u32,
    closed: bool,
}

/// The cheapest end found so far.
#[derive(Clone, Copy)]
struct Arrival {
    node: u32,
    cost: f64,
    point: DVec2,
    /// An index into the goal's places, if it is one.
    place: Option<usize>,
    target: usize,
}

#[derive(Default)]
struct Buffers {
    nodes: Vec<Node>,
    /// For each id, its node. An entry counts only if that node has the id, so this is never cleared.
    by_id: Vec<u32>,
    open: BinaryHeap<Reverse<u64>>,
}

thread_local! {
    static SPARE: RefCell<Vec<Buffers>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct Search<'a> {
    goal: &'a Goal,
    start: Place,
    buffers: Buffers,
    hops: Vec<Hop>,
    best: Option<Arrival>,
}

impl Drop for Search<'_> {
    fn drop(&mut self) {
        if self.buffers.nodes.capacity() <= KEPT_NODES {
            SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.buffers)));
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(mesh: &Mesh, start: Place, goal: &'a Goal) -> Self {
        let mut buffers = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        buffers.nodes.clear();
        buffers.open.clear();
        let (polygon, funnel) = (start.polygon, Funnel::at(start.point, 0.0, mesh.weight(start.polygon)));
        buffers.nodes.push(Node {
            funnel,
            via: Via::Start,
            polygon,
            estimate: 0.0,
            parent: NO_NODE,
            id: NO_NODE,
            closed: false,
        });
        buffers.open.push(Reverse(0));
        Self { goal, start, buffers, hops: Vec::new(), best: None }
    }

    /// Expands up to `steps` nodes.
    pub fn run(&mut self, mesh: &mut Mesh, steps: usize) -> Result<Outcome> {
        for _ in 0..steps {
            let Some(index) = self.pop() else {
                return Ok(match self.best {
                    Some(arrival) => Outcome::Found(self.corridor(mesh, arrival)?),
                    None => Outcome::Exhausted,
                });
            };
            mesh.clock.tick(1)?;
            self.expand(mesh, index)?;
        }
        Ok(Outcome::Paused)
    }

    /// The next node that could beat the best end.
    #[inline]
    fn pop(&mut self) -> Option<u32> {
        loop {
            let index = self.buffers.open.pop()?.0 as u32;
            let node = &mut self.buffers.nodes[index as usize];
            if !node.closed {
                node.closed = true;
                return self.best.is_none_or(|best| node.estimate < best.cost).then_some(index);
            }
        }
    }

    fn expand(&mut self, mesh: &mut Mesh, index: u32) -> Result<()> {
        let node = self.buffers.nodes[index as usize];
        let weight = mesh.weight(node.polygon);
        self.look_for_goal(mesh, index, &node, weight);
        if self.best.is_some_and(|best| best.cost <= node.estimate) {
            return Ok(());
        }
        mesh.open(node.polygon)?;
        if mesh.has_links {
            self.follow_links(mesh, index, &node, weight)?;
        }
        let mesh = &*mesh;
        if self.buffers.by_id.len() < mesh.ids as usize {
            self.buffers.by_id.resize(mesh.ids as usize, NO_NODE);
        }
        let came_from = match node.via {
            Via::Open(_) => Some(self.buffers.nodes[node.parent as usize].polygon),
            _ => None,
        };
        mesh.doors(node.polygon, |door| {
            if Some(door.to) != came_from && !self.known(door.id).is_some_and(|known| known.closed) {
                self.follow(mesh, index, &node, weight, door);
            }
        });
        Ok(())
    }

    /// The funnel inside a node's polygon for a path that is heading for `aim`.
    #[inline]
    fn inside(mesh: &Mesh, node: &Node, weight: f64, aim: impl FnOnce() -> DVec2) -> Funnel {
        let Via::Bend(door) = node.via else { return node.funnel };
        let (near, far) = (door.line(), door.far_line());
        let across = far.point(0.0) - near.point(0.0);
        let (point, cost) = node.funnel.crossing(&near, aim() - across, weight);
        Funnel::at(point + across, cost + toll(mesh, &door), weight)
    }

    #[inline]
    fn follow(&mut self, mesh: &Mesh, parent: u32, node: &Node, weight: f64, door: Door) {
        let (beyond, is_plain) = (mesh.weight(door.to), door.way.is_plain());
        if beyond == NEVER || !is_plain && mesh.way_weight(door.slot, door.way) == NEVER {
            return;
        }
        if door.way.is_climb() {
            return self.climb(mesh, parent, node, weight, door);
        }
        let line = door.line();
        let beacon = self.goal.beacon_for(&line);
        let aim = || line.point(line.touch(node.funnel.apex, 1.0, beacon.point, 1.0));
        let funnel = Self::inside(mesh, node, weight, aim).through(door.ends(&line));
        let (mut point, mut cost) = funnel.crossing(&line, beacon.point, self.goal.scale);
        let lands_on_edge = || {
            let (area, axis) = (mesh.area(door.to), line.axis);
            (if door.way.side.is_forward() { area.min[axis] } else { area.max[axis] }) == door.near
        };
        let via = if is_plain && beyond == weight && lands_on_edge() {
            Via::Open(door)
        } else {
            (point, cost) = (door.far_line().point(line.split(point).1), cost + toll(mesh, &door));
            Via::Bend(door)
        };
        let estimate = cost + HASTE * self.goal.bound_by(beacon, point);
        self.offer(Node { funnel, via, polygon: door.to, estimate, parent, id: door.id, closed: false });
    }

    fn climb(&mut self, mesh: &Mesh, parent: u32, node: &Node, weight: f64, door: Door) {
        let (foot, price) = (door.foot(), mesh.way_weight(door.slot, door.way));
        let before = Self::inside(mesh, node, weight, || foot).cost_to(if door.way.kind == WayKind::Board {
            foot
        } else {
            node.funnel.apex
        });
        let (point, distance) = match door.way.kind {
            WayKind::Board => {
                (mesh.stop_point(door.to), mesh.stop_point(door.to).distance(foot) + RELUCTANCE)
            }
            WayKind::Alight => (foot, node.funnel.apex.distance(foot)),
            _ => (foot, f64::from(mesh.polygon(door.to).low - mesh.polygon(node.polygon).low).abs()),
        };
        self.arrive(mesh, parent, Via::Climb(door), (door.to, point), before + distance * price, door.id);
    }

    fn follow_links(&mut self, mesh: &mut Mesh, parent: u32, node: &Node, weight: f64) -> Result<()> {
        let here = |end: &&LinkEnd| end.place.polygon == node.polygon && end.leads(true);
        let ends: Vec<LinkEnd> = mesh.link_ends(node.polygon.slot)?.iter().filter(here).cloned().collect();
        for end in ends {
            let Some(hop) = mesh.hop(&end)? else { continue };
            self.buffers.by_id.resize(self.buffers.by_id.len().max(mesh.ids as usize), NO_NODE);
            let cost = Self::inside(mesh, node, weight, || hop.from.point).cost_to(hop.from.point)
                + hop.cost()
                + RELUCTANCE;
            if self.arrive(
                mesh,
                parent,
                Via::Link(self.hops.len() as u32),
                (hop.to.polygon, hop.to.point),
                cost,
                end.id,
            ) {
                self.hops.push(hop);
            }
        }
        Ok(())
    }

    /// Offers a node that is at one point.
    fn arrive(
        &mut self,
        mesh: &Mesh,
        parent: u32,
        via: Via,
        (polygon, point): (PolygonRef, DVec2),
        cost: f64,
        id: u32,
    ) -> bool {
        let (funnel, estimate) =
            (Funnel::at(point, cost, mesh.weight(polygon)), cost + HASTE * self.goal.bound(point));
        self.offer(Node { funnel, via, polygon, estimate, parent, id, closed: false })
    }

    #[inline]
    fn known(&self, id: u32) -> Option<&Node> {
        self.buffers.nodes.get(self.buffers.by_id[id as usize] as usize).filter(|node| node.id == id)
    }

    #[inline]
    fn offer(&mut self, node: Node) -> bool {
        let index = match self.known(node.id) {
            Some(known) if known.closed || known.estimate <= node.estimate => return false,
            Some(_) => {
                let index = self.buffers.by_id[node.id as usize];
                self.buffers.nodes[index as usize] = node;
                index
            }
            None => {
                self.buffers.by_id[node.id as usize] = self.buffers.nodes.len() as u32;
                self.buffers.nodes.push(node);
                self.buffers.nodes.len() as u32 - 1
            }
        };
        self.buffers.open.push(Reverse(u64::from((node.estimate as f32).to_bits()) << 32 | u64::from(index)));
        true
    }

    #[inline]
    fn look_for_goal(&mut self, mesh: &Mesh, index: u32, node: &Node, weight: f64) {
        let mut consider = |point: DVec2, place: Option<usize>, target: usize| {
            let cost = Self::inside(mesh, node, weight, || point).cost_to(point);
            if self.best.is_none_or(|best| cost < best.cost) {
                self.best = Some(Arrival { node: index, cost, point, place, target });
            }
        };
        for (at, (place, target)) in self.goal.places.iter().enumerate() {
            if place.polygon == node.polygon {
                consider(place.point, Some(at), *target);
            }
        }
        for ball in &self.goal.balls {
            if let Some(point) = ball.point_in(mesh, node.polygon, node.funnel.apex) {
                consider(point, None, ball.target);
            }
        }
        if let Some(strict) = &self.goal.allowed_by {
            let mut strict = (**strict).clone();
            strict.adopt_sets(&mesh.prices);
            if strict.walk(mesh.tag(node.polygon)) != NEVER && !mesh.polygon(node.polygon).is_stop() {
                consider(mesh.area(node.polygon).nearest_inside(entry(node)), None, 0);
            }
        }
    }

    /// The corridor to the place, among the polygons reached, that is nearest to a target given in units.
    pub fn towards(&mut self, mesh: &mut Mesh, target: glam::DVec3, index: usize) -> Result<Corridor> {
        let mut best = (f64::INFINITY, 0, self.start.point);
        for (at, node) in (0..).zip(&self.buffers.nodes) {
            if !mesh.polygon(node.polygon).is_stop() && mesh.least_distance(node.polygon, target) < best.0 {
                let (point, distance) = mesh.nearest_in(node.polygon, target);
                best = if distance < best.0 { (distance, at, point) } else { best };
            }
        }
        self.corridor(mesh, Arrival { node: best.1, cost: 0.0, point: best.2, place: None, target: index })
    }

    fn corridor(&self, mesh: &mut Mesh, arrival: Arrival) -> Result<Corridor> {
        let nodes = &self.buffers.nodes;
        let last = &nodes[arrival.node as usize];
        let chain = std::iter::successors(Some(last), |node| nodes.get(node.parent as usize));
        let mut steps: Vec<Step> = chain
            .filter_map(|node| match node.via {
                Via::Start => None,
                Via::Open(door) | Via::Bend(door) | Via::Climb(door) => Some(Step::Door(door)),
                Via::Link(hop) => Some(Step::Link(Box::new(self.hops[hop as usize].clone()))),
            })
            .collect();
        steps.reverse();
        let end = match arrival.place {
            Some(place) => self.goal.places[place].0,
            None if steps.is_empty() && arrival.point == self.start.point => self.start,
            None => mesh.place(last.polygon, arrival.point)?,
        };
        Ok(Corridor { start: self.start, steps, end, target: arrival.target })
    }
}

/// The point at which a node's polygon is reached soonest.
fn entry(node: &Node) -> DVec2 {
    let (Via::Open(door) | Via::Bend(door)) = node.via else { return node.funnel.apex };
    let line = door.far_line();
    line.point(line.clamp(line.split(node.funnel.apex).1))
}

/// The cost of crossing a door at a right angle.
#[inline]
fn toll(mesh: &Mesh, door: &Door) -> f64 {
    let reluctance = if door.way.kind == WayKind::Walk { 0.0 } else { RELUCTANCE };
    f64::from(door.way.depth) * mesh.way_weight(door.slot, door.way) + reluctance
}
