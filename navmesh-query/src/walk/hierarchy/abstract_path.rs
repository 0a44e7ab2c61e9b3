//! A plan from the overlay: legs on foot, with a link between each two. Each leg is searched on its own.

use super::refine::{Checkpoint, Refiner};
use crate::api::error::Result;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::{NavMesh, Place};
use crate::walk::astar::corridor::{Corridor, Step};
use crate::walk::astar::heuristic::Goal;
use crate::walk::astar::{AStar, Outcome};

struct Leg {
    /// The link that leads to its start.
    after: Option<Box<OffMeshLink>>,
    start: Place,
    goal: Goal,
    guide: Refiner,
}

pub(crate) struct AbstractPath {
    /// The last leg first.
    legs: Vec<Leg>,
}

impl AbstractPath {
    pub fn follow(self, mesh: &mut NavMesh) -> Result<Outcome> {
        let mut so_far: Option<Corridor> = None;
        for Leg { after, start, goal, guide } in self.legs.into_iter().rev() {
            let Outcome::Found(mut leg) = AStar::guided(mesh, start, &goal, guide).run(mesh, usize::MAX)?
            else {
                return Ok(Outcome::Exhausted);
            };
            if let Some(Corridor { start, mut steps, .. }) = so_far {
                steps.extend(after.map(Step::Link).into_iter().chain(leg.steps));
                leg = Corridor { start, steps, ..leg };
            }
            so_far = Some(leg);
        }
        Ok(so_far.map_or(Outcome::Exhausted, Outcome::Found))
    }
}

/// Puts an itinerary together from its end. Costs count from the start of the trip.
pub(crate) struct Backwards {
    legs: Vec<Leg>,
    /// Those of the leg whose start is still to come.
    goal: Goal,
    cost_at_goal: f64,
    stages: Vec<Checkpoint>,
}

impl Backwards {
    pub fn from_goal(goal: Goal, cost: f64) -> Self {
        Self { legs: Vec::new(), goal, cost_at_goal: cost, stages: Vec::with_capacity(32) }
    }

    /// Adds an entrance.
    pub fn pass(&mut self, mesh: &NavMesh, place: Place, cost: f64) {
        self.stages.push(Checkpoint::at(mesh, place, self.cost_at_goal - cost));
    }

    /// Adds a link, with the costs at its two ends.
    pub fn cross(&mut self, mesh: &NavMesh, hop: Box<OffMeshLink>, [before, after]: [f64; 2]) {
        let earlier = Self::from_goal(Goal::place_on_foot(mesh, hop.from), before);
        let later = std::mem::replace(self, earlier);
        self.legs = later.ended(mesh, hop.to, after, Some(hop));
    }

    pub fn start_at(self, mesh: &NavMesh, start: Place) -> AbstractPath {
        AbstractPath { legs: self.ended(mesh, start, 0.0, None) }
    }

    fn ended(self, mesh: &NavMesh, start: Place, cost: f64, after: Option<Box<OffMeshLink>>) -> Vec<Leg> {
        let Self { mut legs, goal, cost_at_goal, mut stages } = self;
        let first = Checkpoint::at(mesh, start, cost_at_goal - cost);
        let last = stages.first().map_or(start.point, |stage| stage.point);
        let point = goal.beacon_for((last, last)).point;
        let end = Checkpoint { point, weight: goal.least_weight(mesh), remaining: 0.0, ..first };
        stages.reverse();
        legs.push(Leg { after, start, guide: Refiner::new(first, stages, end, goal.scale), goal });
        legs
    }
}
