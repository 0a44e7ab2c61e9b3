//! Leads the search over polygons along a plan from the overlay.
//!
//! The search aims at an entrance well ahead. When it gets near an earlier one it commits to the way that it
//! came, and aims further. So the path is shaped by the ground and not by where the entrances happen to be.

use glam::DVec2;

use crate::navmesh::{ComponentRef, NavMesh, Place};
use crate::walk::astar::heuristic::HeuristicTarget;
use crate::walk::astar::node::Node;
use crate::walk::tuning::{AIM_AHEAD, AT_ENTRANCE, DETOUR};

/// An entrance that the plan passes, or one of its ends.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    pub component: ComponentRef,
    pub point: DVec2,
    pub y: i32,
    pub weight: f64,
    /// The plan's cost from there on.
    pub remaining: f64,
}

impl Checkpoint {
    pub fn at(mesh: &NavMesh, Place { polygon, point, .. }: Place, remaining: f64) -> Self {
        let (component, y) = (mesh.component_of(polygon), mesh.height(polygon, point) as i32);
        Self { component, point, y, weight: mesh.weight(polygon), remaining }
    }
}

pub(crate) struct Refiner {
    stages: Vec<Checkpoint>,
    /// The first stage that has not been passed, and the one that is aimed at.
    next: usize,
    aim: usize,
    end: Checkpoint,
    /// The least cost of a unit of distance.
    scale: f64,
    /// How many times dearer than that the ground is up to the aim. Mixed ground counts in part.
    dearness: f64,
}

impl Refiner {
    /// `end` is where the goal is, roughly.
    pub(crate) fn new(start: Checkpoint, stages: Vec<Checkpoint>, end: Checkpoint, scale: f64) -> Self {
        let mut guide = Self { stages, next: 0, aim: 0, end, scale, dearness: 1.0 };
        guide.aim_from(start);
        guide
    }

    /// The straight line says little about a stage behind a detour, and a search for it would flood the ground
    /// before the obstacle. So the aim stops short of one. Ground that is dear all the way is no detour.
    fn aim_from(&mut self, from: Checkpoint) {
        let (mut point, mut distance, mut weight, mut dearest) = (from.point, 0.0, from.weight, from.weight);
        for (index, stage) in self.stages.iter().chain([&self.end]).enumerate().skip(self.next) {
            let (cost, beeline) = (from.remaining - stage.remaining, from.point.distance(stage.point));
            (weight, dearest) = (weight.min(stage.weight), dearest.max(stage.weight));
            if cost / weight - beeline > DETOUR && distance > AT_ENTRANCE {
                return;
            }
            let [sure, likely] =
                [weight, dearest].map(|weight| (weight.min(cost / beeline) / self.scale).max(1.0));
            (self.aim, self.dearness) = (index, (sure * likely).sqrt());
            distance += std::mem::replace(&mut point, stage.point).distance(stage.point);
            if distance >= AIM_AHEAD {
                return;
            }
        }
    }

    pub(crate) fn dearness(&self) -> f64 {
        self.dearness
    }

    /// `None` once the goal itself is near.
    #[inline]
    pub(crate) fn beacon(&self) -> Option<HeuristicTarget> {
        self.stages.get(self.aim).map(|stage| HeuristicTarget::new(stage.point, stage.remaining))
    }

    /// Whether a node has come to a stage, and the search should go on from it alone.
    #[inline]
    pub(crate) fn advance(&mut self, mesh: &NavMesh, node: &Node) -> bool {
        let Some(ahead) = self.stages.get(self.next..=self.aim) else { return false };
        let (polygon, area, component) =
            (mesh.polygon(node.polygon), mesh.area(node.polygon), mesh.component_of(node.polygon));
        let is_at = |stage: &Checkpoint| {
            stage.component == component
                && area.nearest(stage.point).distance_squared(stage.point) <= AT_ENTRANCE.powi(2)
                && {
                    let rise = f64::from((stage.y - stage.y.clamp(polygon.low, polygon.high())).abs());
                    let is_inside = area.nearest(stage.point) == stage.point;
                    let distance = if is_inside { 0.0 } else { node.entry(mesh).distance(stage.point) };
                    distance + 2.0 * rise <= AT_ENTRANCE
                }
        };
        let Some(reached) = ahead.iter().rposition(is_at) else { return false };
        self.next += reached + 1;
        self.aim_from(self.stages[self.next - 1]);
        true
    }
}
