//! Leads the search over polygons along a plan from the overlay.
//!
//! The search aims at an entrance well ahead. When it gets near an earlier one it commits to the way that it
//! came, and aims further. So the path is shaped by the ground and not by where the entrances happen to be.

use glam::DVec2;

use super::goal::Beacon;
use super::node::Node;
use super::tuning::{AIM_AHEAD, AT_ENTRANCE, DETOUR};
use crate::mesh::{ComponentRef, Mesh};

/// An entrance that the plan passes.
pub(super) struct Stage {
    pub component: ComponentRef,
    pub point: DVec2,
    pub y: i32,
    /// The plan's cost from there on.
    pub remaining: f64,
}

pub(crate) struct Guide {
    stages: Vec<Stage>,
    /// The first stage that has not been passed, and the one that is aimed at.
    next: usize,
    aim: usize,
    /// Where the goal is, roughly, and the least cost of a unit of distance.
    end: DVec2,
    scale: f64,
}

impl Guide {
    /// `cost` is that of the whole plan.
    pub(super) fn new(start: DVec2, end: DVec2, cost: f64, scale: f64, stages: Vec<Stage>) -> Self {
        let mut guide = Self { stages, next: 0, aim: 0, end, scale };
        guide.aim_from(start, cost);
        guide
    }

    /// The straight line says little about a stage behind a detour, and a search for it would flood the ground
    /// before the obstacle. So the aim stops short of one.
    fn aim_from(&mut self, from: DVec2, remaining: f64) {
        let (mut point, mut distance) = (from, 0.0);
        for (index, stage) in self.stages.iter().enumerate().skip(self.next) {
            let excess = (remaining - stage.remaining) / self.scale - from.distance(stage.point);
            self.aim = if excess > DETOUR && distance > AT_ENTRANCE { index - 1 } else { index };
            distance += std::mem::replace(&mut point, stage.point).distance(stage.point);
            if self.aim < index || distance >= AIM_AHEAD {
                return;
            }
        }
        let excess = remaining / self.scale - from.distance(self.end);
        self.aim = self.stages.len() - usize::from(excess > DETOUR && distance > AT_ENTRANCE);
    }

    /// `None` once the goal itself is near.
    #[inline]
    pub(super) fn beacon(&self) -> Option<Beacon> {
        self.stages.get(self.aim).map(|stage| Beacon { point: stage.point, beyond: stage.remaining })
    }

    /// Whether a node has come to a stage, and the search should go on from it alone.
    #[inline]
    pub(super) fn advance(&mut self, mesh: &Mesh, node: &Node) -> bool {
        let Some(ahead) = self.stages.get(self.next..=self.aim) else { return false };
        let (polygon, area, component) =
            (mesh.polygon(node.polygon), mesh.area(node.polygon), mesh.component_of(node.polygon));
        let is_at = |stage: &Stage| {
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
        self.aim_from(self.stages[self.next - 1].point, self.stages[self.next - 1].remaining);
        true
    }
}
