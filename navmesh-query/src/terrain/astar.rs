//! A* over a lattice of sites, joined to the waypoints of the plain path.
//!
//! The plain path brings along the doors, ladders, jumps and links that no lattice has.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::grid::{COLUMNS, Site, TerrainGrid};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::navmesh::{NavMesh, Place};

/// The weight of the estimate.
const HASTE: f64 = 1.3;
/// The degrees that a block of rise adds to a block of distance, at the least.
const DEGREES_PER_RISE: f64 = 45.0;
/// What turning round costs under a limit on slopes, so that switchbacks have long legs.
const HAIRPIN: f64 = 8.0;
/// The search keeps to places by way of which the trip is at most so many times the plain one, plus a margin.
const DETOUR: f64 = 2.5;
const MARGIN: f64 = 96.0;
const MOST_NODES: usize = 1 << 18;
const NONE: u32 = u32::MAX;

/// A waypoint of the plain path, or another target.
pub(super) struct Landmark {
    pub position: DVec3,
    /// `None` on a ladder.
    pub place: Option<Place>,
    /// The cost of the plain stretch to the next landmark.
    pub onward: f64,
}

/// Where the search may end.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub centre: DVec3,
    pub radius: f64,
    pub target: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    Landmark(usize),
    Site(Site),
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub stop: Stop,
    position: DVec3,
    /// The cost of the stretch that leads here, and whether that is one of the plain path's.
    pub stretch: f64,
    pub is_plain: bool,
    cost: f64,
    parent: u32,
    /// The next node in the same column.
    sibling: u32,
    closed: bool,
}

pub(super) struct Search<'a> {
    land: &'a mut TerrainGrid,
    landmarks: &'a [Landmark],
    finishes: &'a [Finish],
    /// Those of the landmarks come first.
    nodes: Vec<Node>,
    by_column: Vec<u32>,
    /// The landmarks near each column of the lattice.
    near: FxHashMap<IVec2, SmallVec<[usize; 2]>>,
    open: BinaryHeap<Reverse<u64>>,
    /// What the plain path costs from each landmark on.
    plain_rest: Vec<f64>,
    cheapest: f64,
    longest: f64,
}

impl<'a> Search<'a> {
    /// The first `plain` landmarks are the plain path's, which is `length` long.
    pub fn new(
        land: &'a mut TerrainGrid,
        mesh: &NavMesh,
        landmarks: &'a [Landmark],
        (plain, length): (usize, f64),
        finishes: &'a [Finish],
    ) -> Self {
        let node = |(index, landmark): (usize, &Landmark)| Node {
            stop: Stop::Landmark(index),
            position: landmark.position,
            stretch: 0.0,
            is_plain: false,
            cost: if index == 0 { 0.0 } else { NEVER },
            parent: NONE,
            sibling: NONE,
            closed: false,
        };
        let mut near = FxHashMap::<_, SmallVec<_>>::default();
        let mut plain_rest = vec![0.0; landmarks.len()];
        for (index, landmark) in landmarks.iter().enumerate().rev() {
            columns_round(landmark.position, land.pitch())
                .for_each(|column| near.entry(column).or_default().push(index));
            plain_rest[index] = if index + 1 < plain { plain_rest[index + 1] + landmark.onward } else { 0.0 };
        }
        let (nodes, open) = (landmarks.iter().enumerate().map(node).collect(), [Reverse(0)].into());
        let (cheapest, longest) = (mesh.context.costs.cheapest, DETOUR * length + MARGIN);
        Self {
            land,
            landmarks,
            finishes,
            nodes,
            by_column: Vec::new(),
            near,
            open,
            plain_rest,
            cheapest,
            longest,
        }
    }

    /// The nodes from the start to a finish, or else to the place nearest to one; the target; and which it is.
    pub fn run(mut self, mesh: &mut NavMesh) -> Result<(Vec<Node>, usize, bool)> {
        let mut nearest = (f64::INFINITY, 0, self.finishes[0].target);
        while let Some(Reverse(key)) = self.open.pop().filter(|_| self.nodes.len() < MOST_NODES) {
            let index = key as u32;
            if std::mem::replace(&mut self.nodes[index as usize].closed, true) {
                continue;
            }
            let node = self.nodes[index as usize];
            mesh.context.budget.tick(3)?;
            for finish in self.finishes {
                let distance = self.distance(mesh, &node, finish)?;
                nearest = if distance < nearest.0 { (distance, index, finish.target) } else { nearest };
            }
            if nearest.0 <= 0.0 {
                break;
            }
            match node.stop {
                Stop::Landmark(landmark) => self.leave_landmark(mesh, landmark)?,
                Stop::Site(site) => self.leave_site(mesh, index, site)?,
            }
        }
        let parent = |node: &Node| self.nodes.get(node.parent as usize).copied();
        let mut way: Vec<Node> =
            std::iter::successors(Some(self.nodes[nearest.1 as usize]), parent).collect();
        way.reverse();
        Ok((way, nearest.2, nearest.0 <= 0.0))
    }

    /// How far a node is from a finish. A wide body may stand higher than its site.
    fn distance(&mut self, mesh: &mut NavMesh, node: &Node, finish: &Finish) -> Result<f64> {
        let from = |position: DVec3| position.distance(finish.centre) - finish.radius;
        Ok(match node.stop {
            Stop::Landmark(landmark)
                if self.landmarks[landmark].place.is_none() && from(node.position) > 0.0 =>
            {
                NEVER
            }
            Stop::Site(site) if from(node.position) <= 0.0 => {
                self.land.place(mesh, site)?.map_or(NEVER, |place| from(place.position))
            }
            _ => from(node.position),
        })
    }

    fn leave_landmark(&mut self, mesh: &mut NavMesh, index: usize) -> Result<()> {
        let landmark = &self.landmarks[index];
        if landmark.onward != NEVER {
            // Without the surcharge its true cost would beat the stretched estimates of cheaper ways.
            self.offer(
                index as u32 + 1,
                index as u32,
                landmark.onward,
                (HASTE - 1.0) * landmark.onward,
                true,
            );
        }
        let Some(from) = landmark.place else { return Ok(()) };
        for column in columns_round(landmark.position, self.land.pitch()) {
            let Some((site, y)) = self.land.site_near(mesh, column, landmark.position.y)? else { continue };
            let node = self.node_of(mesh, site, y)?;
            if self.could_gain(node, index as u32)
                && let Some(to) = self.land.place(mesh, site)?
            {
                let cost = self.land.price(mesh, from, to)?;
                self.offer(node, index as u32, cost, 0.0, false);
            }
        }
        Ok(())
    }

    fn leave_site(&mut self, mesh: &mut NavMesh, index: u32, site: Site) -> Result<()> {
        let Node { position, parent, .. } = self.nodes[index as usize];
        let by_way = |finish: &Finish| position.xz().distance(finish.centre.xz()) - finish.radius;
        let onward = self.finishes.iter().map(by_way).fold(NEVER, f64::min);
        if position.xz().distance(self.landmarks[0].position.xz()) + onward > self.longest {
            return Ok(());
        }
        let came = (position - self.nodes[parent as usize].position).xz().normalize_or_zero();
        let hairpin = if self.land.terrain.limits_slope() { HAIRPIN / 2.0 } else { 0.0 };
        for walk in self.land.walks(mesh, site)?.iter() {
            let offset = IVec2::from(walk.offset.map(i32::from));
            let node =
                self.node_of(mesh, Site { column: site.column + offset, floor: walk.floor }, walk.y.into())?;
            let turn =
                if hairpin > 0.0 { hairpin * (1.0 - came.dot(offset.as_dvec2().normalize())) } else { 0.0 };
            self.offer(node, index, walk.cost.into(), turn, false);
        }
        for landmark in self.near.get(&site.column).cloned().unwrap_or_default() {
            if self.could_gain(landmark as u32, index)
                && let Some(to) = self.landmarks[landmark].place
                && let Some(from) = self.land.place(mesh, site)?
            {
                let cost = self.land.price(mesh, from, to)?;
                self.offer(landmark as u32, index, cost, 0.0, false);
            }
        }
        Ok(())
    }

    fn could_gain(&self, node: u32, parent: u32) -> bool {
        let [node, parent] = [node, parent].map(|index| &self.nodes[index as usize]);
        !node.closed
            && parent.cost + self.cheapest * parent.position.xz().distance(node.position.xz()) < node.cost
    }

    #[inline]
    fn node_of(&mut self, mesh: &NavMesh, site: Site, y: f64) -> Result<u32> {
        let column = self.land.index(mesh, site.column)?;
        if column >= self.by_column.len() {
            self.by_column.resize((column + 1).next_multiple_of(COLUMNS), NONE);
        }
        let (stop, sibling) = (Stop::Site(site), self.by_column[column]);
        let mut index = sibling;
        while let Some(node) = self.nodes.get(index as usize) {
            if node.stop == stop {
                return Ok(index);
            }
            index = node.sibling;
        }
        let position = DVec3::new(site.centre().x, y, site.centre().y);
        self.by_column[column] = self.nodes.len() as u32;
        self.nodes.push(Node {
            stop,
            position,
            stretch: 0.0,
            is_plain: false,
            cost: NEVER,
            parent: NONE,
            sibling,
            closed: false,
        });
        Ok(self.by_column[column])
    }

    #[inline]
    fn offer(&mut self, index: u32, parent: u32, stretch: f64, surcharge: f64, is_plain: bool) {
        let cost = self.nodes[parent as usize].cost + stretch + surcharge;
        let node = &mut self.nodes[index as usize];
        if node.closed || cost >= node.cost {
            return;
        }
        (node.cost, node.parent, node.stretch, node.is_plain) = (cost, parent, stretch, is_plain);
        let (position, climbing) = (node.position, self.land.terrain.slope_cost * DEGREES_PER_RISE);
        let bound = |finish: &Finish| {
            let apart =
                DVec2::new(position.xz().distance(finish.centre.xz()), (position.y - finish.centre.y).abs());
            (apart - finish.radius).max(DVec2::ZERO).dot(DVec2::new(1.0, climbing))
        };
        let rest = HASTE * self.cheapest * self.finishes.iter().map(bound).fold(NEVER, f64::min);
        let rest = self.plain_rest.get(index as usize).map_or(rest, |plain| rest.min(HASTE * plain));
        self.open.push(Reverse(u64::from(((cost + rest) as f32).to_bits()) << 32 | u64::from(index)));
    }
}

/// The columns of the lattice that a position is joined to.
fn columns_round(position: DVec3, pitch: i32) -> impl Iterator<Item = IVec2> {
    let (first, side) = match pitch {
        1 => (position.xz().floor().as_ivec2() - 1, 3),
        _ => (((position.xz() - 0.5) / f64::from(pitch)).floor().as_ivec2() * pitch, 2),
    };
    (0..side * side).map(move |at| first + IVec2::new(at % side, at / side) * pitch)
}
