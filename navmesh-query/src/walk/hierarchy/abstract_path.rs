//! HPA\*'s abstract path: the entrances that a trip passes. It is cut into legs on foot, with an off-mesh link between
//! each two, and each leg is refined on its own.

use super::graph::AbstractEdge;
use super::refine::{Checkpoint, Refiner};
use crate::api::error::Result;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::{NavMesh, Place};
use crate::walk::astar::corridor::{Corridor, Step};
use crate::walk::astar::goal::Goal;
use crate::walk::astar::{AStar, Outcome};

pub(crate) struct AbstractPath {
    /// The last leg first.
    legs: Vec<Leg>,
}

struct Leg {
    /// The link that leads to its start. Only the first leg has none.
    link_before: Option<Box<OffMeshLink>>,
    start: Place,
    goal: Goal,
    refiner: Refiner,
}

impl AbstractPath {
    /// Refines the path into a corridor of polygons.
    pub fn refine(self, mesh: &mut NavMesh) -> Result<Outcome> {
        let mut so_far: Option<Corridor> = None;
        for Leg { link_before, start, goal, mut refiner } in self.legs.into_iter().rev() {
            let outcome = AStar::guided(mesh, start, &goal, &mut refiner).run(mesh, usize::MAX)?;
            let Outcome::Found(mut corridor) = outcome else { return Ok(Outcome::Exhausted) };
            if let Some(Corridor { start, mut steps, .. }) = so_far {
                steps.extend(link_before.map(Step::Link).into_iter().chain(corridor.steps));
                corridor = Corridor { start, steps, ..corridor };
            }
            so_far = Some(corridor);
        }
        Ok(so_far.map_or(Outcome::Exhausted, Outcome::Found))
    }
}

/// Puts an abstract path together from its end to its start. Each g counts from the start of the trip.
pub(super) struct PathBuilder {
    /// The legs that are complete, the last first.
    legs: Vec<Leg>,
    // The rest is of the leg whose start is still to come.
    goal: Goal,
    g_at_goal: f64,
    /// The last first.
    checkpoints: Vec<Checkpoint>,
}

impl PathBuilder {
    pub fn ending_at(goal: Goal, g_at_goal: f64) -> Self {
        Self { legs: Vec::new(), goal, g_at_goal, checkpoints: Vec::with_capacity(32) }
    }

    /// Adds the edge that comes before all those so far. `g` is the cost up to its start.
    pub fn prepend(&mut self, mesh: &NavMesh, edge: AbstractEdge, g: f64) {
        let g_after = g + edge.cost(mesh);
        match edge {
            AbstractEdge::Entrance(entrance) => {
                self.checkpoints.push(Checkpoint::at(mesh, entrance.arrival(mesh), self.g_at_goal - g));
            }
            AbstractEdge::Link(link) => {
                let earlier = Self::ending_at(Goal::place_on_foot(mesh, link.from), g);
                let later = std::mem::replace(self, earlier);
                self.legs = later.into_legs(mesh, link.to, g_after, Some(link));
            }
        }
    }

    pub fn starting_at(self, mesh: &NavMesh, start: Place) -> AbstractPath {
        AbstractPath { legs: self.into_legs(mesh, start, 0.0, None) }
    }

    /// Completes the present leg with its start, at which the cost is `g`.
    fn into_legs(
        self,
        mesh: &NavMesh,
        start: Place,
        g: f64,
        link_before: Option<Box<OffMeshLink>>,
    ) -> Vec<Leg> {
        let Self { mut legs, goal, g_at_goal, mut checkpoints } = self;
        checkpoints.reverse();
        let first = Checkpoint::at(mesh, start, g_at_goal - g);
        let last_point = checkpoints.last().map_or(start.point, |checkpoint| checkpoint.point);
        // The end is never passed, so its component and its height do not matter.
        let end = Checkpoint {
            point: goal.heuristic.best_target((last_point, last_point)).point,
            unit_cost: goal.least_unit_cost(mesh),
            remaining: 0.0,
            ..first
        };
        let refiner = Refiner::new(first, checkpoints, end, goal.heuristic.least_unit_cost);
        legs.push(Leg { link_before, start, goal, refiner });
        legs
    }
}
