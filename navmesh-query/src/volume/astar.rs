//! A* over cells. A cell's point is where the way to the target would enter it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, Vec4};
use navmesh_build::Labels;
use rustc_hash::FxHashMap;

use super::cubes::ones;
use super::nav_volume::{Cell, NookRef, Space, Spot};
use super::node::{Aim, Beeline, Entry, Mark, NONE, Node, Passage, in_lanes};
use super::water_entry::Shore;
use crate::api::error::{QueryError, Result};
use crate::context::costs::Tag;
use crate::geometry::aabb::entry;
use crate::navmesh::PolygonRef;

/// The weight of the estimate. It makes up for the bends that the path loses when it is pulled taut.
const HASTE: f32 = 1.2;
/// After each so many steps the estimate weighs half as much again, up to a limit.
const PATIENCE: usize = 1 << 14;
const MOST_HASTE: f32 = 4.0;
const USUAL_NODES: usize = 1024;
const MOST_NODES: usize = 1 << 21;
/// A swimmer would rather swim than walk the bottom, and not change back and forth for nothing.
const WADING: f64 = 1.25;
const CHANGE: f64 = 0.25;
/// A gain too small to work out another way into a nook for.
const SLIGHT: f32 = 0.3;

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
    entries: Vec<Entry>,
    by_nook: Vec<Mark>,
    by_polygon: FxHashMap<PolygonRef, Mark>,
    open: BinaryHeap<Reverse<u64>>,
    haste: f32,
    pub steps: usize,
    pub best: Option<Arrival>,
    nooks: Vec<NookRef>,
}

impl Search {
    /// `aims` is not empty.
    pub fn new(space: &Space, start: Spot, aims: &[Aim]) -> Self {
        let mut search = Self {
            aims: aims.to_vec(),
            nodes: Vec::with_capacity(USUAL_NODES),
            entries: Vec::new(),
            by_nook: Vec::with_capacity(4096),
            by_polygon: FxHashMap::default(),
            open: BinaryHeap::with_capacity(USUAL_NODES),
            haste: HASTE * space.cheapest() as f32,
            steps: 0,
            best: None,
            nooks: Vec::with_capacity(64),
        };
        let node = Node {
            point: start.point.as_vec3a(),
            cell: start.cell,
            cost: 0.0,
            rest: 0.0,
            parent: NONE,
            entry: NONE,
            face: None,
        };
        search.enter(space, node, Entry { spot: start, left: start.point });
        search
    }

    #[inline]
    fn mark(&self, space: &Space, cell: Cell) -> Mark {
        let mark = match cell {
            Cell::Open(nook) => self.by_nook.get(space.id(nook)),
            Cell::Ground(polygon) => self.by_polygon.get(&polygon),
        };
        mark.copied().unwrap_or(Mark::UNSEEN)
    }

    #[inline(always)]
    fn mark_mut(&mut self, space: &Space, cell: Cell) -> &mut Mark {
        match cell {
            Cell::Open(nook) => {
                if self.by_nook.len() < space.ids as usize {
                    self.by_nook.resize(space.ids as usize, Mark::UNSEEN);
                }
                &mut self.by_nook[space.id(nook)]
            }
            Cell::Ground(polygon) => self.by_polygon.entry(polygon).or_insert(Mark::UNSEEN),
        }
    }

    pub fn has_seen(&self, space: &Space, cell: Cell) -> bool {
        self.mark(space, cell).whole != Mark::UNSEEN.whole
    }

    /// The best node of each cell.
    fn seen(&self, space: &Space) -> impl Iterator<Item = (u32, Cell)> {
        let all = (0..).zip(self.nodes.iter().map(|node| node.cell));
        all.filter(|&(index, cell)| self.mark(space, cell).node == index)
    }

    pub fn cells(&self, space: &Space) -> impl Iterator<Item = Cell> {
        self.seen(space).map(|(_, cell)| cell)
    }

    fn entry(&self, node: &Node) -> Entry {
        self.entries.get(node.entry as usize).copied().unwrap_or_else(|| {
            let point = node.point.as_dvec3();
            Entry { spot: Spot { cell: node.cell, point }, left: point }
        })
    }

    /// Whether it has seen all that can be reached.
    pub fn is_exhausted(&self) -> bool {
        self.best.is_none() && self.open.is_empty()
    }

    /// Expands one cell, and tells whether there is any point in going on.
    pub fn step(&mut self, space: &mut Space) -> Result<bool> {
        let (index, node) = loop {
            let Some(Reverse(key)) = self.open.pop() else { return Ok(false) };
            let (index, node) = (key as u32, self.nodes[key as u32 as usize]);
            if node.face.is_none() && self.mark(space, node.cell).node != index {
                continue;
            }
            if self.best.is_some_and(|best| best.cost <= f64::from(node.cost + self.haste * node.rest)) {
                return Ok(false);
            }
            let (Some(face), Cell::Open(nook)) = (node.face, node.cell) else { break (index, node) };
            space.mesh.context.budget.tick(1 + self.aims.len() / 8)?;
            self.nooks.clear();
            space.neighbours_beyond(nook, face.into(), &mut self.nooks)?;
            let from = self.departure(space, node.parent);
            self.spread(space, &from, nook, 0);
        };
        space.mesh.context.budget.tick(3 + self.aims.len() / 8)?;
        self.hurry()?;
        self.mark_mut(space, node.cell).whole = f32::NEG_INFINITY;
        let from = self.departure(space, index);
        self.look_for_aims(space, &from);
        match node.cell {
            Cell::Open(nook) => {
                self.nooks.clear();
                self.nooks.extend(space.roommates(nook));
                self.spread(space, &from, nook, space.faces(nook));
            }
            Cell::Ground(polygon) => self.walk(space, &from, polygon)?,
        }
        if space.swims() {
            self.change_medium(space, &from)?;
        }
        Ok(true)
    }

    #[inline]
    fn departure(&self, space: &mut Space, index: u32) -> Step {
        let here = self.entry(&self.nodes[index as usize]).spot;
        let nearer = |a: &&Aim, b: &&Aim| a.distance(here.point).total_cmp(&b.distance(here.point));
        let aim = *self.aims.iter().min_by(nearer).unwrap_or(&self.aims[0]);
        Step {
            index,
            here,
            cost: self.nodes[index as usize].cost,
            weight: space.search_weight(here.cell),
            aim,
        }
    }

    /// Puts getting near before getting there cheaply. Call it before the first step.
    pub fn rush(&mut self) {
        self.haste = MOST_HASTE;
    }

    fn hurry(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(PATIENCE) && self.haste < MOST_HASTE {
            self.haste = (self.haste * 1.5).max(HASTE);
            let waiting = self.open.iter().map(|key| key.0 as u32 as usize);
            self.open = waiting.map(|index| self.nodes[index].key(self.haste, index)).collect();
        }
        if self.nodes.len() > MOST_NODES { Err(QueryError::TooFar) } else { Ok(()) }
    }

    /// Notes any end in the cell.
    fn look_for_aims(&mut self, space: &Space, from: &Step) {
        let Spot { cell, point: here } = from.here;
        for &aim in &self.aims {
            if let Some(point) = aim.place_in(space, cell) {
                let end = entry(here, point, aim.point, aim.radius).unwrap_or(point);
                let cost = f64::from(from.cost) + from.weight * end.distance(here);
                if self.best.is_none_or(|best| cost < best.cost) {
                    self.best = Some(Arrival { node: from.index, cost, point, aim });
                }
            }
        }
    }

    /// Offers the ways from a nook into those that are listed, and through some faces of its room.
    fn spread(&mut self, space: &mut Space, from: &Step, nook: NookRef, faces: u8) {
        if space.has_forbidden {
            self.nooks.retain(|&next| space.may_pass(from.here.cell, Cell::Open(next)));
        }
        self.by_nook.resize(space.ids as usize, Mark::UNSEEN);
        let (line, [min, max]) = (
            Beeline::new(from.here.point.as_vec3a(), from.aim.point.as_vec3a()),
            space.slot(nook).corners(nook),
        );
        let (weight, radius, trust) = (from.weight as f32, from.aim.radius as f32, self.haste.min(1.0));
        let node = |Passage { point, before, after }, nook: NookRef, face: Option<u8>| {
            let (cost, rest) = (from.cost + weight * before, (after - radius).max(0.0));
            Node { point, cell: Cell::Open(nook), cost, rest, parent: from.index, entry: NONE, face }
        };
        // No way on from here is better than the straight line, so most known nooks need no geometry.
        let least = from.cost + (line.length - radius).max(0.0) * trust.min(weight) + SLIGHT;
        let Self { nooks, by_nook, nodes, open, haste, .. } = self;
        let (room, mut count) = (space.slot(*nooks.first().unwrap_or(&nook)), 0);
        let mut add = |node: Node, mark: Option<&mut Mark>| {
            if let Some(mark) = mark {
                let whole = node.whole(trust);
                if whole >= mark.whole {
                    return;
                }
                *mark = Mark { node: nodes.len() as u32, whole };
            }
            open.push(node.key(*haste, nodes.len()));
            nodes.push(node);
        };
        for at in 0..nooks.len() {
            nooks[count] = nooks[at];
            count += usize::from(by_nook[room.id(nooks[at])].whole > least);
        }
        for four in nooks[..count].chunks(4) {
            for (&next, segment_aabb) in four.iter().zip(line.through(room.corners_within(four, [min, max])))
            {
                add(node(segment_aabb, next, None), Some(&mut by_nook[room.id(next)]));
            }
        }
        // The low sides, then the high ones, with an axis in each lane.
        for (end, mask) in [(0, 0b01_0101), (1, 0b10_1010)].into_iter().filter(|(_, mask)| faces & mask != 0)
        {
            let plane = in_lanes([min, max][end]);
            let flat = |corner: [Vec4; 3]| {
                let on =
                    |axis: usize| Vec4::select(Vec4::AXES[axis].cmpgt(Vec4::ZERO), plane[axis], corner[axis]);
                [on(0), on(1), on(2)]
            };
            let passages = line.through([flat(in_lanes(min)), flat(in_lanes(max))]);
            for face in ones((faces & mask).into()) {
                add(node(passages[face / 2], nook, Some(face as u8)), None);
            }
        }
    }

    fn walk(&mut self, space: &mut Space, from: &Step, polygon: PolygonRef) -> Result<()> {
        let (here, origin) = (from.here, space.origin);
        for exit in space.mesh.exits(polygon, here.point + origin, from.aim.point + origin)? {
            let spot = Spot { cell: Cell::Ground(exit.to), point: exit.arrival - origin };
            if space.may_pass(here.cell, spot.cell) && (exit.toll.is_finite() || space.forbids(here.cell)) {
                let toll = if exit.toll.is_finite() { exit.toll } else { 0.0 };
                let entry = Entry { spot, left: exit.departure - origin };
                self.enter(space, from.to(entry, toll), entry);
            }
        }
        Ok(())
    }

    fn change_medium(&mut self, space: &mut Space, from: &Step) -> Result<()> {
        let here = from.here;
        for (polygon, nook) in space.waterside(here.cell)? {
            let lands = here.cell == Cell::Open(nook);
            let cell = if lands { Cell::Ground(polygon) } else { Cell::Open(nook) };
            if self.mark(space, cell).whole == f32::NEG_INFINITY || !space.may_pass(here.cell, cell) {
                continue;
            }
            space.mesh.context.budget.tick(4)?;
            let price = space.weight(Cell::Open(nook));
            let node = |shore: Shore| {
                let (left, point) = if lands { (shore.water, shore.land) } else { (shore.land, shore.water) };
                let entry = Entry { spot: Spot { cell, point }, left };
                (from.to(entry, CHANGE + price * left.distance(point)), entry)
            };
            for shore in space.shores(polygon, nook, here.point, from.aim.point) {
                if !self.improves(space, &node(shore).0) {
                    break;
                }
                if let Some(shore) = space.crossable(shore, space.forbids(here.cell))? {
                    let (node, entry) = node(shore);
                    self.enter(space, node, entry);
                    break;
                }
            }
        }
        Ok(())
    }

    fn improves(&self, space: &Space, node: &Node) -> bool {
        node.whole(self.haste.min(1.0)) < self.mark(space, node.cell).whole
    }

    fn enter(&mut self, space: &Space, node: Node, entry: Entry) {
        let new = Mark { node: self.nodes.len() as u32, whole: node.whole(self.haste.min(1.0)) };
        if self.improves(space, &node) {
            *self.mark_mut(space, node.cell) = new;
            self.open.push(node.key(self.haste, self.nodes.len()));
            self.nodes.push(Node { entry: self.entries.len() as u32, ..node });
            self.entries.push(entry);
        }
    }

    /// An end at the place nearest to some aim among the cells that have been seen.
    pub fn nearest(&self, space: &Space, aims: &[Aim]) -> Arrival {
        let mut best =
            Arrival { node: 0, cost: f64::INFINITY, point: self.entries[0].spot.point, aim: aims[0] };
        for (node, cell) in self.seen(space).filter(|&(_, cell)| !space.forbids(cell)) {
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

    /// The cells from the start to an end.
    pub fn way_to(&self, end: &Arrival) -> Vec<Entry> {
        let nodes = std::iter::successors(self.nodes.get(end.node as usize), |node| {
            self.nodes.get(node.parent as usize)
        });
        let mut way = Vec::with_capacity(64);
        way.extend(nodes.map(|node| self.entry(node)));
        way.reverse();
        way
    }
}

/// The node that is being expanded.
struct Step {
    index: u32,
    here: Spot,
    cost: f32,
    weight: f64,
    /// The nearest.
    aim: Aim,
}

impl Step {
    fn to(&self, Entry { spot, left }: Entry, toll: f64) -> Node {
        Node {
            point: spot.point.as_vec3a(),
            cell: spot.cell,
            cost: self.cost + (self.weight * self.here.point.distance(left) + toll) as f32,
            rest: self.aim.distance(spot.point) as f32,
            parent: self.index,
            entry: NONE,

            face: None,
        }
    }
}

impl Space<'_> {
    /// The least that a unit of distance can cost.
    pub fn cheapest(&self) -> f64 {
        let (costs, world) = (&self.mesh.context.costs, &self.mesh.context.world);
        match (self.swims(), world.has_parts()) {
            (true, _) if world.link_count() > 0 => costs.cheapest_asked(),
            (false, false) => [Labels::HAZARD, Labels::DOOR]
                .map(|labels| costs.walk(Tag::new(labels, 0)))
                .into_iter()
                .fold(1.0, f64::min),
            _ => costs.cheapest,
        }
    }

    fn search_weight(&mut self, cell: Cell) -> f64 {
        let wades = matches!(cell, Cell::Ground(polygon) if self.mesh.is_wet(polygon));
        self.weight(cell) * if wades { WADING } else { 1.0 }
    }
}
