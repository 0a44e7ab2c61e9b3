//! A* over cells. A cell's point is where the way to the target would enter it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use navmesh_build::Labels;
use rustc_hash::FxHashMap;

use super::bounds::{FUZZ, entry};
use super::shore::Shore;
use super::space::{Cell, NookRef, Space, Spot};
use crate::error::{QueryError, Result};
use crate::mesh::PolygonRef;
use crate::prices::Tag;

/// The weight of the estimate. It makes up for the bends that the path loses when it is pulled taut.
const HASTE: f64 = 1.2;
/// After each so many steps the estimate weighs half as much again, up to a limit.
const PATIENCE: usize = 1 << 14;
const MOST_HASTE: f64 = 4.0;
const MOST_NODES: usize = 1 << 21;
/// A swimmer would rather swim than walk the bottom, and not change back and forth for nothing.
const WADING: f64 = 1.25;
const CHANGE: f64 = 0.25;
/// A gain too small to work out another way into a nook for.
const SLIGHT: f64 = 0.1;
const NONE: u32 = u32::MAX;

/// One way to succeed: a place in a cell, or without a cell, any place in a ball.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    pub point: DVec3,
    pub cell: Option<Cell>,
    pub radius: f64,
    pub target: usize,
}

impl Aim {
    pub fn at(spot: Spot, target: usize) -> Self {
        Self { point: spot.point, cell: Some(spot.cell), radius: 0.0, target }
    }

    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        (point.distance(self.point) - self.radius).max(0.0)
    }

    /// Its place in a cell, if it has one.
    #[inline]
    pub fn place_in(&self, space: &Space, cell: Cell) -> Option<DVec3> {
        match self.cell {
            Some(own) => (own == cell).then_some(self.point),
            None => Some(space.nearest(cell, self.point))
                .filter(|place| place.distance(self.point) <= self.radius + FUZZ && !space.forbids(cell)),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub spot: Spot,
    /// Where the body left its last cell, if that was of the other kind.
    pub left: DVec3,
    cost: f64,
    /// The distance that remains at the least.
    rest: f64,
    parent: u32,
    closed: bool,
}

/// The cheapest end found so far.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    node: u32,
    cost: f64,
    pub point: DVec3,
    pub aim: Aim,
}

pub(super) struct Search {
    aims: Vec<Aim>,
    nodes: Vec<Node>,
    by_nook: Vec<u32>,
    by_polygon: FxHashMap<PolygonRef, u32>,
    open: BinaryHeap<Reverse<u64>>,
    haste: f64,
    pub steps: usize,
    pub best: Option<Arrival>,
    nooks: Vec<NookRef>,
}

impl Search {
    /// `aims` is not empty.
    pub fn new(space: &Space, start: Spot, aims: &[Aim]) -> Self {
        let mut search = Self {
            aims: aims.to_vec(),
            nodes: Vec::with_capacity(256),
            by_nook: Vec::new(),
            by_polygon: FxHashMap::default(),
            open: BinaryHeap::with_capacity(256),
            haste: HASTE * space.cheapest(),
            steps: 0,
            best: None,
            nooks: Vec::new(),
        };
        search.offer(
            space,
            Node { spot: start, left: start.point, cost: 0.0, rest: 0.0, parent: NONE, closed: false },
        );
        search
    }

    #[inline]
    fn node_of(&self, space: &Space, cell: Cell) -> Option<&Node> {
        let index = match cell {
            Cell::Open(nook) => self.by_nook.get(space.id(nook)),
            Cell::Ground(polygon) => self.by_polygon.get(&polygon),
        };
        self.nodes.get(*index? as usize)
    }

    pub fn has_seen(&self, space: &Space, cell: Cell) -> bool {
        self.node_of(space, cell).is_some()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.nodes.iter().map(|node| node.spot.cell)
    }

    /// Whether it has seen all that can be reached.
    pub fn is_exhausted(&self) -> bool {
        self.best.is_none() && self.open.is_empty()
    }

    /// Expands one node, and tells whether there is any point in going on.
    pub fn step(&mut self, space: &mut Space) -> Result<bool> {
        let (index, node) = loop {
            let Some(Reverse(key)) = self.open.pop() else { return Ok(false) };
            let node = &mut self.nodes[key as u32 as usize];
            if !std::mem::replace(&mut node.closed, true) {
                break (key as u32, *node);
            }
        };
        if self.best.is_some_and(|best| best.cost <= node.cost + self.haste * node.rest) {
            return Ok(false);
        }
        space.mesh.clock.tick(3 + self.aims.len() / 8)?;
        self.hurry()?;
        let weight = space.search_weight(node.spot.cell);
        let aim = self.look_for_aims(space, index, weight);
        let from = Step { index, node, weight, aim };
        match node.spot.cell {
            Cell::Open(nook) => self.spread(space, &from, nook)?,
            Cell::Ground(polygon) => self.walk(space, &from, polygon)?,
        }
        if space.swims() {
            self.change_medium(space, &from)?;
        }
        Ok(true)
    }

    /// Puts getting near before getting there cheaply. Call it before the first step.
    pub fn rush(&mut self) {
        self.haste = MOST_HASTE;
    }

    fn hurry(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(PATIENCE) && self.haste < MOST_HASTE {
            self.haste = (self.haste * 1.5).max(HASTE);
            let waiting = (0..).zip(&self.nodes).filter(|(_, node)| !node.closed);
            self.open = waiting.map(|(index, node)| self.key(index, node)).collect();
        }
        if self.nodes.len() > MOST_NODES { Err(QueryError::TooFar) } else { Ok(()) }
    }

    /// Notes any end in a node's cell, and gives the nearest aim.
    fn look_for_aims(&mut self, space: &Space, index: u32, weight: f64) -> Aim {
        let Node { spot, cost, .. } = self.nodes[index as usize];
        let mut nearest = (f64::INFINITY, self.aims[0]);
        for &aim in &self.aims {
            let distance = aim.distance(spot.point);
            nearest = if distance < nearest.0 { (distance, aim) } else { nearest };
            if let Some(point) = aim.place_in(space, spot.cell) {
                let cost = cost
                    + weight
                        * entry(spot.point, point, aim.point, aim.radius)
                            .unwrap_or(point)
                            .distance(spot.point);
                if self.best.is_none_or(|best| cost < best.cost) {
                    self.best = Some(Arrival { node: index, cost, point, aim });
                }
            }
        }
        nearest.1
    }

    fn spread(&mut self, space: &mut Space, from: &Step, nook: NookRef) -> Result<()> {
        let (mut nooks, bounds, here) = (std::mem::take(&mut self.nooks), space.bounds(nook), from.node.spot);
        space.neighbours(nook, &mut nooks)?;
        // No way on from here is better than the straight line, so most known nooks need no geometry.
        let (trust, (heading, reach)) =
            (self.haste.min(1.0), (from.aim.point - here.point).normalize_and_length());
        let least = from.node.cost + from.aim.distance(here.point) * trust.min(from.weight);
        for &next in &nooks {
            let (cell, known) = (Cell::Open(next), self.by_nook.get(space.id(next)).copied().unwrap_or(NONE));
            let is_settled = |known: &Node| known.closed || known.cost + known.rest * trust <= least + SLIGHT;
            if !self.nodes.get(known as usize).is_some_and(is_settled) && space.may_pass(here.cell, cell) {
                // Going to and fro between the window and the line comes near enough to their closest points.
                let window = bounds.shared(space.bounds(next));
                let along = (window.nearest(here.point) - here.point).dot(heading).max(0.0);
                let mut point = window.nearest(here.point + heading * along);
                point = window
                    .nearest(here.point + heading * (point - here.point).dot(heading).clamp(0.0, reach));
                self.offer(space, from.to(Spot { cell, point }, point, 0.0));
            }
        }
        self.nooks = nooks;
        Ok(())
    }

    fn walk(&mut self, space: &mut Space, from: &Step, polygon: PolygonRef) -> Result<()> {
        let (here, origin) = (from.node.spot, space.origin);
        for exit in space.mesh.exits(polygon, here.point + origin, from.aim.point + origin)? {
            let spot = Spot { cell: Cell::Ground(exit.to), point: exit.arrival - origin };
            if space.may_pass(here.cell, spot.cell) && (exit.toll.is_finite() || space.forbids(here.cell)) {
                let toll = if exit.toll.is_finite() { exit.toll } else { 0.0 };
                self.offer(space, from.to(spot, exit.departure - origin, toll));
            }
        }
        Ok(())
    }

    fn change_medium(&mut self, space: &mut Space, from: &Step) -> Result<()> {
        let here = from.node.spot;
        for (polygon, nook) in space.waterside(here.cell)? {
            let lands = here.cell == Cell::Open(nook);
            let cell = if lands { Cell::Ground(polygon) } else { Cell::Open(nook) };
            if self.node_of(space, cell).is_some_and(|known| known.closed) || !space.may_pass(here.cell, cell)
            {
                continue;
            }
            space.mesh.clock.tick(4)?;
            let price = space.weight(Cell::Open(nook));
            let node = |shore: Shore| {
                let (left, point) = if lands { (shore.water, shore.land) } else { (shore.land, shore.water) };
                from.to(Spot { cell, point }, left, CHANGE + price * left.distance(point))
            };
            for shore in space.shores(polygon, nook, here.point, from.aim.point) {
                if !self.improves(space, &node(shore)) {
                    break;
                }
                if let Some(shore) = space.crossable(shore, space.forbids(here.cell))? {
                    self.offer(space, node(shore));
                    break;
                }
            }
        }
        Ok(())
    }

    /// Points in one cell are compared without haste, which would favour a dear way to the far side.
    #[inline]
    fn improves(&self, space: &Space, node: &Node) -> bool {
        let whole = |node: &Node| node.cost + node.rest * self.haste.min(1.0);
        self.node_of(space, node.spot.cell).is_none_or(|known| !known.closed && whole(node) < whole(known))
    }

    #[inline]
    fn key(&self, index: u32, node: &Node) -> Reverse<u64> {
        Reverse(u64::from(((node.cost + self.haste * node.rest) as f32).to_bits()) << 32 | u64::from(index))
    }

    #[inline]
    fn offer(&mut self, space: &Space, node: Node) {
        if !self.improves(space, &node) {
            return;
        }
        let index = match node.spot.cell {
            Cell::Open(nook) => {
                self.by_nook.resize(space.ids as usize, NONE);
                &mut self.by_nook[space.id(nook)]
            }
            Cell::Ground(polygon) => self.by_polygon.entry(polygon).or_insert(NONE),
        };
        if *index == NONE {
            *index = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        let index = *index;
        self.nodes[index as usize] = node;
        self.open.push(self.key(index, &node));
    }

    /// An end at the place nearest to some aim among the cells that have been seen.
    pub fn nearest(&self, space: &Space, aims: &[Aim]) -> Arrival {
        let mut best =
            Arrival { node: 0, cost: f64::INFINITY, point: self.nodes[0].spot.point, aim: aims[0] };
        for (node, cell) in (0..).zip(self.cells()).filter(|&(_, cell)| !space.forbids(cell)) {
            let bounds = space.extent(cell);
            for &aim in aims {
                if bounds.distance(aim.point) < best.cost {
                    let point = space.nearest(cell, aim.point);
                    let cost = point.distance(aim.point);
                    best = if cost < best.cost { Arrival { node, cost, point, aim } } else { best };
                }
            }
        }
        best
    }

    /// The nodes from the start to an end.
    pub fn way_to(&self, end: &Arrival) -> Vec<Node> {
        let parent = |node: &Node| self.nodes.get(node.parent as usize).copied();
        let mut way: Vec<Node> = std::iter::successors(Some(self.nodes[end.node as usize]), parent).collect();
        way.reverse();
        way
    }
}

/// The node that is being expanded.
struct Step {
    index: u32,
    node: Node,
    weight: f64,
    aim: Aim,
}

impl Step {
    #[inline]
    fn to(&self, spot: Spot, left: DVec3, toll: f64) -> Node {
        let cost = self.node.cost + self.weight * self.node.spot.point.distance(left) + toll;
        Node { spot, left, cost, rest: self.aim.distance(spot.point), parent: self.index, closed: false }
    }
}

impl Space<'_> {
    /// The least that a unit of distance can cost.
    pub fn cheapest(&self) -> f64 {
        let (prices, world) = (&self.mesh.prices, &self.mesh.world);
        match (self.swims(), world.has_parts()) {
            (true, _) if world.link_count() > 0 => prices.cheapest_asked(),
            (false, false) => [Labels::HAZARD, Labels::DOOR]
                .map(|labels| prices.walk(Tag::new(labels, 0)))
                .into_iter()
                .fold(1.0, f64::min),
            _ => prices.cheapest,
        }
    }

    fn search_weight(&mut self, cell: Cell) -> f64 {
        let wades = matches!(cell, Cell::Ground(polygon) if self.mesh.is_wet(polygon));
        self.weight(cell) * if wades { WADING } else { 1.0 }
    }
}
