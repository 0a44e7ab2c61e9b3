//! A\*'s heuristic, h: a lower bound on the cost from a point to the goal.
//!
//! It is the horizontal distance to the nearest target, times the least that a unit of distance can cost. Two things
//! adjust that:
//!
//! - A cheap off-mesh link can beat the straight line, so its start counts as a target too.
//! - A target deep in costly ground adds the cost of getting through that ground. See [`super::costly_region`].

use glam::{DVec2, Vec3Swizzles};
use navmesh_build::movement::LINK_REACH;
use smallvec::SmallVec;

use crate::context::costs::NEVER;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::{Area, Ends};
use crate::navmesh::NavMesh;

/// How many cheap links become targets. The others share [`Heuristic::cap`].
const MAX_LINK_TARGETS: usize = 8;
/// One of those others is ignored if a trip by it costs this many direct trips. It would only flatten the heuristic.
const HOPELESS_DETOUR: f64 = 8.0;

/// A point that the heuristic measures to.
#[derive(Clone, Copy)]
pub(crate) struct HeuristicTarget {
    pub point: DVec2,
    /// The least cost from there to the goal. It is negative for the centre of a ball, whose rim is the goal.
    pub remaining: f64,
    /// All ground within this distance of the point is costly.
    pub costly_radius: f64,
    /// How much more than the least a unit of distance costs on that ground.
    pub surcharge: f64,
}

impl HeuristicTarget {
    #[inline]
    pub fn new(point: DVec2, remaining: f64) -> Self {
        Self { point, remaining, costly_radius: 0.0, surcharge: 0.0 }
    }
}

pub(crate) struct Heuristic {
    /// Never empty. The goal's own come first, and then the starts of links.
    pub targets: SmallVec<[HeuristicTarget; 1]>,
    /// No estimate is higher, because a link that is not among the targets might be this good.
    pub cap: f64,
    /// The least cost of a unit of distance, links aside.
    pub least_unit_cost: f64,
}

/// A link in one of its directions, which costs less than any walk of its length.
struct CheapLink {
    start: DVec2,
    cost: f64,
    /// The heuristic at its end, if no other link is taken.
    on_foot_after: f64,
}

impl Heuristic {
    /// The straight line to the nearest of some targets. It holds for paths that take no link.
    pub fn straight_line(targets: SmallVec<[HeuristicTarget; 1]>, least_unit_cost: f64) -> Self {
        Self { targets, cap: NEVER, least_unit_cost }
    }

    /// h = 0, which makes A\* Dijkstra's algorithm. It serves a goal that has no position.
    pub fn zero(start: DVec2, least_unit_cost: f64) -> Self {
        Self { targets: [HeuristicTarget::new(start, 0.0)].into(), cap: 0.0, least_unit_cost }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.cap == 0.0
    }

    /// h at a point.
    #[inline]
    pub fn estimate(&self, point: DVec2) -> f64 {
        if let [only] = &self.targets[..] {
            return self.estimate_via(only, point);
        }
        self.targets.iter().map(|target| self.estimate_via(target, point)).fold(NEVER, f64::min)
    }

    /// h at a point, for a path by way of one target. The `if`s are quicker than `min` and `max`, which mind NaN.
    #[inline]
    pub fn estimate_via(&self, target: &HeuristicTarget, point: DVec2) -> f64 {
        let distance = point.distance(target.point);
        let costly_distance = if distance < target.costly_radius { distance } else { target.costly_radius };
        let h = distance * self.least_unit_cost + target.remaining + costly_distance * target.surcharge;
        let h = if h < self.cap { h } else { self.cap };
        if h > 0.0 { h } else { 0.0 }
    }

    /// The target by way of which the goal looks cheapest from a portal.
    #[inline(never)]
    pub fn best_target(&self, (left, right): Ends) -> HeuristicTarget {
        let portal = Area { min: left.min(right), max: left.max(right) };
        let cost_via = |target: &HeuristicTarget| {
            portal.distance(target.point) * self.least_unit_cost + target.remaining
        };
        let rated = self.targets.iter().map(|target| (cost_via(target), target));
        *rated.min_by(|(a, _), (b, _)| a.total_cmp(b)).map_or(&self.targets[0], |(_, target)| target)
    }

    /// Lowers the heuristic so that it holds for paths from `start` that take off-mesh links.
    pub fn allow_for_links(&mut self, mesh: &NavMesh, start: DVec2) {
        // Only a link that is cheaper than all ground can beat the straight line.
        if !mesh.has_links || mesh.least_link_cost() >= self.least_unit_cost {
            return;
        }
        let links = self.cheap_links(mesh);
        // After a link comes either ground alone, or at least one more link and the ground after the last.
        let by_last_link = links.iter().map(|link| link.cost + link.on_foot_after).fold(NEVER, f64::min);
        let mut targets: Vec<HeuristicTarget> = links
            .iter()
            .map(|link| HeuristicTarget::new(link.start, link.cost + link.on_foot_after.min(by_last_link)))
            .filter(|target| target.remaining < self.estimate(target.point))
            .collect();

        let trip_via =
            |target: &HeuristicTarget| target.point.distance(start) * self.least_unit_cost + target.remaining;
        let direct = self.estimate(start);
        targets.sort_by(|a, b| trip_via(a).total_cmp(&trip_via(b)));
        let others = targets
            .iter()
            .skip(MAX_LINK_TARGETS)
            .filter(|target| trip_via(target) < HOPELESS_DETOUR * direct);
        self.cap = others.map(|target| target.remaining).fold(NEVER, f64::min);
        self.targets.extend(targets.into_iter().take(MAX_LINK_TARGETS));
    }

    fn cheap_links(&self, mesh: &NavMesh) -> Vec<CheapLink> {
        // The standing place at each end may be some way from the position that the link gives.
        let end_reach = f64::from(mesh.context.rules.body.radius + LINK_REACH);
        let slack = 2.0 * end_reach * self.least_unit_cost;
        let mut links = Vec::new();
        for link in mesh.context.world.links() {
            let length = link.from.distance(link.to) * SCALE;
            let cost = link.cost.map_or(length, |cost| cost * SCALE)
                * mesh.context.costs.link(link.label.as_deref());
            if cost < length * self.least_unit_cost {
                let [from, to] = [link.from, link.to].map(|end| end.xz() * SCALE);
                let cost = (cost - slack).max(0.0);
                let directed = |start, end| CheapLink { start, cost, on_foot_after: self.estimate(end) };
                links.push(directed(from, to));
                links.extend(link.bidirectional.then(|| directed(to, from)));
            }
        }
        links
    }
}
