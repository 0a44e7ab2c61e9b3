//! The open nodes of a search tree. Points and costs are in units.
//!
//! Most of them lie far from the way to the present target. So they wait, unranked, in a list of bounds that is quick
//! to scan. Those whose bound on f is under a *horizon* are ranked, and the horizon moves out when they run out.

use glam::{DVec2, Vec2};

use super::Aim;
use super::branches::{Branches, Cone, Entry, goes_straight};
use super::corners::inner_ends;
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::open_list::OpenList;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;
use crate::navmesh::portal::WorldPortal;
use crate::walk::astar::funnel::Reached;
use crate::walk::astar::node::{crossing_cost, is_passable};

/// Each horizon is this many times the last, plus this much.
const HORIZON_GROWTH: f64 = 1.08;
const HORIZON_STEP: f64 = SCALE;
/// A node gets no more than this of a portal in which the path bends, since the best bend depends on the target.
const WIDEST_BEND: f64 = 4.0 * SCALE;

/// An open node. The corners are from the search's start.
#[derive(Clone, Copy)]
struct Bound {
    /// No path enters the node for less.
    cost: f32,
    /// The rectangle in which it enters.
    min: Vec2,
    max: Vec2,
    /// An index into [`Frontier::entries`].
    entry: u32,
}

/// A limit on f, with the heuristic in single precision.
#[derive(Clone, Copy)]
struct Horizon {
    f: f32,
    point: Vec2,
    radius: f32,
    units_per_cost: f32,
}

impl Horizon {
    /// One that takes in nothing yet.
    fn new(aim: &Aim, start: DVec2) -> Self {
        let point = (aim.point - start).as_vec2();
        Self { f: -1.0, point, radius: aim.radius as f32, units_per_cost: aim.unit_cost.recip() as f32 }
    }

    #[inline(always)]
    fn offset(&self, bound: &Bound) -> Vec2 {
        (bound.min - self.point).max(self.point - bound.max).max(Vec2::ZERO)
    }

    /// A lower bound on a node's f.
    #[inline(always)]
    fn least_f(&self, bound: &Bound) -> f32 {
        bound.cost + (self.offset(bound).length() - self.radius).max(0.0) / self.units_per_cost
    }

    /// Whether that is under the horizon. It takes no root.
    #[inline(always)]
    fn takes_in(&self, bound: &Bound) -> bool {
        let reach = (self.f - bound.cost) * self.units_per_cost + self.radius;
        (bound.cost <= self.f) & (self.offset(bound).length_squared() <= reach * reach)
    }
}

/// What a node under the horizon is ranked by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    /// Its true f is worked out only if the bound comes first.
    Bound,
    F,
    /// It is no longer open.
    Gone,
}

pub(super) struct Frontier {
    start: DVec2,
    entries: Vec<Entry>,
    waiting: Vec<Bound>,
    /// Those that have come under the horizon of the present target.
    ranked: Vec<(Bound, Rank)>,
    /// Indices into `ranked`.
    open: OpenList,
    aim: Aim,
    horizon: Horizon,
}

impl Frontier {
    pub fn new(start: DVec2) -> Self {
        let aim = Aim { point: start, radius: 0.0, unit_cost: 1.0 };
        Self {
            start,
            entries: Vec::with_capacity(2048),
            waiting: Vec::with_capacity(2048),
            ranked: Vec::new(),
            open: OpenList::default(),
            aim,
            horizon: Horizon::new(&aim, start),
        }
    }

    /// How many nodes have been opened.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Forgets the ranks for the last target.
    pub fn turn_to(&mut self, aim: Aim) {
        self.waiting
            .extend(self.ranked.drain(..).filter(|&(_, rank)| rank != Rank::Gone).map(|(bound, _)| bound));
        self.open.clear();
        self.aim = aim;
        self.horizon = Horizon::new(&aim, self.start);
    }

    /// Closes the node with the least f that is worth it, if that f is under `limit`, and gives its index.
    pub fn close_next(
        &mut self,
        mesh: &mut NavMesh,
        branches: &mut Branches,
        limit: f64,
    ) -> Result<Option<u32>> {
        while let Some(entry) = self.pop_below(mesh, branches, limit)? {
            let closed = match entry {
                Entry::Link { polygon, at } => branches.close_at(mesh, polygon, at),
                Entry::Portal { parent, portal } => {
                    let portal = self.narrowed(mesh, branches, parent, portal);
                    branches.close_past(mesh, parent, &portal, self.aim.point)
                }
            };
            if let Some(index) = closed {
                return self.add_successors(mesh, branches, index).map(|()| closed);
            }
        }
        Ok(None)
    }

    #[inline]
    fn pop_below(&mut self, mesh: &mut NavMesh, branches: &Branches, limit: f64) -> Result<Option<Entry>> {
        loop {
            let least = self.open.peek().map_or(NEVER, |head| head.cost.into());
            if least.min(limit) as f32 > self.horizon.f && !self.waiting.is_empty() {
                self.move_horizon(mesh, limit)?;
                continue;
            }
            let Some(popped) = (if least < limit { self.open.pop() } else { None }) else { return Ok(None) };
            mesh.context.budget.tick(1)?;
            let (bound, rank) = &mut self.ranked[popped.index];
            let entry = &self.entries[bound.entry as usize];
            if std::mem::replace(rank, Rank::Gone) == Rank::Bound
                && let Entry::Portal { parent, portal } = entry
                && !portal.traversal.is_point()
            {
                if !is_passable(mesh, portal) || branches.is_hopeless(mesh, *parent, portal) {
                    continue;
                }
                let f = self.aim.f_through(mesh, branches, *parent, portal) as f32;
                if f > self.horizon.f.min(limit as f32) || self.open.peek().is_some_and(|next| next.cost < f)
                {
                    *rank = Rank::F;
                    self.open.push(f, popped.index);
                    continue;
                }
            }
            return Ok(Some(*entry));
        }
    }

    #[inline(never)]
    fn move_horizon(&mut self, mesh: &mut NavMesh, limit: f64) -> Result<()> {
        mesh.context.budget.tick(1 + self.waiting.len() / 32)?;
        let next =
            (f64::from(self.horizon.f) * HORIZON_GROWTH).max(self.aim.estimate(self.start)) + HORIZON_STEP;
        // Among the pieces of a zone the limit creeps, and a scan for each would be wasted.
        self.horizon.f = if self.horizon.f < 0.0 { next.min(limit) } else { next } as f32;
        let horizon = self.horizon;
        let mut from = 0;
        while let Some(offset) = self.waiting[from..].iter().position(|bound| horizon.takes_in(bound)) {
            from += offset;
            let bound = self.waiting.swap_remove(from);
            self.rank(bound);
        }
        Ok(())
    }

    #[inline]
    fn rank(&mut self, bound: Bound) {
        self.open.push(self.horizon.least_f(&bound), self.ranked.len());
        self.ranked.push((bound, Rank::Bound));
    }

    /// Of a wide portal in which the path bends, the piece that leads to the present target. The rest stays open.
    #[inline]
    fn narrowed(
        &mut self,
        mesh: &NavMesh,
        branches: &Branches,
        parent: u32,
        portal: WorldPortal,
    ) -> WorldPortal {
        let branch = branches.get(parent);
        if portal.traversal.is_point()
            || portal.high - portal.low <= WIDEST_BEND
            || goes_straight(mesh, branch, &portal)
        {
            return portal;
        }
        let line = portal.line();
        let along = line.along(self.aim.crossing(branches, parent, &portal).point);
        let [low, high] = [-0.5, 0.5].map(|side| line.clamp(along + side * WIDEST_BEND));
        for [low, high] in
            [[line.low, low], [high, line.high]].into_iter().filter(|[low, high]| high - low >= 1.0)
        {
            self.add_portal(branches.cone(mesh, branch), parent, WorldPortal { low, high, ..portal });
        }
        WorldPortal { low, high, ..portal }
    }

    /// Opens every move out of the closed node with this index.
    pub fn add_successors(&mut self, mesh: &mut NavMesh, branches: &Branches, parent: u32) -> Result<()> {
        let branch = branches.get(parent);
        mesh.open(branch.polygon)?;
        let view = &*mesh;
        let cone = branches.cone(view, branch);
        view.portals(branch.polygon, |portal| {
            if !portal.traversal.is_point() {
                if portal.to != branch.barred {
                    self.add_portal(cone, parent, portal);
                }
            } else if is_passable(view, &portal) {
                let at = branches.after_climb(view, branch, &portal);
                self.add(Entry::Portal { parent, portal }, at.cost, [at.point; 2]);
            }
        });
        if mesh.has_links {
            for end in mesh.links_from(branch.polygon)? {
                let Some(link) = mesh.link_from(&end)? else { continue };
                let at = branches.after_link(mesh, branch, &link);
                self.add(Entry::Link { polygon: link.to.polygon, at }, at.cost, [at.point; 2]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add_portal(&mut self, Cone { apex, unit_cost }: Cone, parent: u32, portal: WorldPortal) {
        let near = portal.line();
        let nearest = near.point(near.clamp(near.along(apex.point)));
        let corners = [near.point(near.low), near.point(near.high)];
        self.add(
            Entry::Portal { parent, portal },
            apex.cost + unit_cost * apex.point.distance(nearest),
            corners,
        );
    }

    /// `cost` is the least at which it is entered, somewhere between the corners.
    #[inline(always)]
    fn add(&mut self, entry: Entry, cost: f64, [min, max]: [DVec2; 2]) {
        let bound = Bound {
            cost: cost as f32,
            min: (min - self.start).as_vec2(),
            max: (max - self.start).as_vec2(),
            entry: self.entries.len() as u32,
        };
        self.entries.push(entry);
        if self.horizon.takes_in(&bound) { self.rank(bound) } else { self.waiting.push(bound) }
    }
}

impl Aim {
    /// Where the path to the target would cross a portal out of a node.
    #[inline]
    fn crossing(&self, branches: &Branches, parent: u32, portal: &WorldPortal) -> Reached {
        let branch = branches.get(parent);
        let ends = inner_ends(portal);
        let middle = ends.0.midpoint(ends.1);
        // Inside a ball the heuristic is 0, so the nearest point is the best.
        let beyond = if self.radius > 0.0 && self.estimate(middle) == 0.0 {
            0.0
        } else {
            branch.unit_cost.min(self.unit_cost)
        };
        branches.crossing(branch, ends, self.point, beyond)
    }

    #[inline]
    fn f_through(&self, mesh: &NavMesh, branches: &Branches, parent: u32, portal: &WorldPortal) -> f64 {
        let at = self.crossing(branches, parent, portal);
        at.cost + crossing_cost(mesh, portal) + self.estimate(at.point + portal.across())
    }
}
