//! HPA\*'s refinement: leads one A\* over polygons along an abstract path.
//!
//! The textbook searches from each entrance to the next, and then smooths out the kinks. Here the search aims at an
//! entrance well ahead. When it gets near an earlier one, it commits to the path that it came by, and aims further. So
//! the path is shaped by the ground, and not by where the entrances happen to be.

use glam::DVec2;

use crate::navmesh::{ComponentRef, NavMesh, Place};
use crate::walk::astar::Guide;
use crate::walk::astar::heuristic::HeuristicTarget;
use crate::walk::astar::node::Node;
use crate::walk::tuning::{AIM_AHEAD, CHECKPOINT_RADIUS, DETOUR};

/// In the distance to a checkpoint, a unit of height counts for this many on the level.
const HEIGHT_FACTOR: f64 = 2.0;

/// An entrance that the abstract path passes, or one of its ends.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    pub component: ComponentRef,
    pub point: DVec2,
    pub y: i32,
    /// The cost of a unit of distance there.
    pub unit_cost: f64,
    /// The abstract path's cost from there on.
    pub remaining: f64,
}

impl Checkpoint {
    pub fn at(mesh: &NavMesh, Place { polygon, point, .. }: Place, remaining: f64) -> Self {
        Self {
            component: mesh.component_of(polygon),
            point,
            y: mesh.height(polygon, point) as i32,
            unit_cost: mesh.unit_cost(polygon),
            remaining,
        }
    }
}

/// The progress of a search along one leg of an abstract path.
pub(super) struct Refiner {
    checkpoints: Vec<Checkpoint>,
    /// Where the goal is, roughly. It comes after the last checkpoint.
    end: Checkpoint,
    /// The index of the first checkpoint that has not been passed.
    next: usize,
    /// The index of the one that the search aims at.
    aim: usize,
    least_unit_cost: f64,
    /// How many times costlier than that the ground is up to the aim. Mixed ground counts in part.
    cost_factor: f64,
}

impl Refiner {
    pub fn new(
        start: Checkpoint,
        checkpoints: Vec<Checkpoint>,
        end: Checkpoint,
        least_unit_cost: f64,
    ) -> Self {
        let mut refiner = Self { checkpoints, end, next: 0, aim: 0, least_unit_cost, cost_factor: 1.0 };
        refiner.aim_from(start);
        refiner
    }

    /// Moves the aim up to [`AIM_AHEAD`] along the path, but not past a detour. The straight line says little about a
    /// checkpoint behind one, and a search for it would flood the ground before the obstacle.
    fn aim_from(&mut self, from: Checkpoint) {
        let mut last_point = from.point;
        let mut distance = 0.0;
        let mut cheapest = from.unit_cost;
        let mut costliest = from.unit_cost;
        for (index, checkpoint) in self.checkpoints.iter().chain([&self.end]).enumerate().skip(self.next) {
            let cost = from.remaining - checkpoint.remaining;
            let straight = from.point.distance(checkpoint.point);
            cheapest = cheapest.min(checkpoint.unit_cost);
            costliest = costliest.max(checkpoint.unit_cost);
            // Ground that is costly all the way is no detour.
            if cost / cheapest - straight > DETOUR && distance > CHECKPOINT_RADIUS {
                return;
            }
            let factor_of = |unit_cost: f64| (unit_cost.min(cost / straight) / self.least_unit_cost).max(1.0);
            self.cost_factor = (factor_of(cheapest) * factor_of(costliest)).sqrt();
            self.aim = index;
            distance += last_point.distance(checkpoint.point);
            last_point = checkpoint.point;
            if distance >= AIM_AHEAD {
                return;
            }
        }
    }
}

impl Guide for Refiner {
    fn subgoal(&self) -> Option<HeuristicTarget> {
        self.checkpoints.get(self.aim).map(|aim| HeuristicTarget::new(aim.point, aim.remaining))
    }

    fn cost_factor(&self) -> f64 {
        self.cost_factor
    }

    /// Passes the furthest checkpoint up to the aim that the node has come near, if there is one.
    fn advance(&mut self, mesh: &NavMesh, node: &Node) -> bool {
        let Some(ahead) = self.checkpoints.get(self.next..=self.aim) else { return false };
        let polygon = mesh.polygon(node.polygon);
        let area = mesh.area(node.polygon);
        let component = mesh.component_of(node.polygon);
        let is_reached = |&Checkpoint { component: own, point, y, .. }: &Checkpoint| {
            if own != component || area.nearest(point).distance_squared(point) > CHECKPOINT_RADIUS.powi(2) {
                return false;
            }
            let rise = f64::from((y - y.clamp(polygon.low, polygon.high())).abs());
            let is_inside = area.nearest(point) == point;
            let distance = if is_inside { 0.0 } else { node.entry_point(mesh).distance(point) };
            distance + HEIGHT_FACTOR * rise <= CHECKPOINT_RADIUS
        };
        let Some(reached) = ahead.iter().rposition(is_reached) else { return false };
        self.next += reached + 1;
        self.aim_from(self.checkpoints[self.next - 1]);
        true
    }
}
