//! The cost of the cheapest path to each of many targets.
//!
//! A walker's targets share one [`SearchTree`]. Each target that it gives up on gets a search of its own, and so does
//! every target of a body that flies, swims or weighs terrain.

use glam::{DVec3, Vec3Swizzles};

use crate::api::answer::Status;
use crate::api::error::{QueryError, Result};
use crate::api::request::OnFailure;
use crate::context::costs::NEVER;
use crate::context::path_query::PathQuery;
use crate::geometry::tolerances::in_blocks;
use crate::navmesh::NavMesh;
use crate::pipeline::corners;
use crate::sight::eyes::Condition;
use crate::sight::least_cost_per_block;
use crate::walk::tree::{Bounds, Finding, SearchTree, Target};

/// How many nodes the tree grows for one target. Beyond that, a search of its own with the hierarchy is quicker.
const STEPS_PER_TARGET: usize = 2048;
/// The tree's cost may be off by a corner or two, which matters in a path of fewer blocks than this. Such a path is
/// quickly found anew.
const SHORT_PATH: f64 = 8.0;

/// In the order of the targets. `None` for one that is out of reach, or that costs more than `max_cost`.
pub(crate) fn distances(mesh: &mut NavMesh, query: &PathQuery, max_cost: f64) -> Result<Vec<Option<f64>>> {
    // A target that is too far in a straight line builds no tile. Each end may mean a place a little to its side.
    let slack = 2.0 * (in_blocks(mesh.context.rules.body.radius) + 1.0) + query.within.unwrap_or(0.0);
    let least_per_block = least_cost_per_block(mesh);
    let apart = |index: usize| query.targets[index].xz().distance(query.from.xz());
    let mut order: Vec<usize> = (0..query.targets.len())
        .filter(|&index| (apart(index) - slack) * least_per_block <= max_cost)
        .collect();
    order.sort_by(|&a, &b| apart(a).total_cmp(&apart(b)));

    let mut tree = if order.len() > 1 { SearchTree::at(mesh, query.from)? } else { None };
    let mut costs = vec![None; query.targets.len()];
    for index in order {
        let to = query.targets[index];
        let finding = match &mut tree {
            Some(tree) => by_tree(mesh, tree, query, to, max_cost)?,
            None => Finding::Unknown,
        };
        let cost = match finding {
            Finding::Reached { cost, .. } if cost >= SHORT_PATH => Some(cost),
            Finding::Reached { .. } | Finding::Unknown => by_own_search(mesh, query, to)?,
            Finding::OutOfReach => None,
        };
        costs[index] = cost.filter(|&cost| cost <= max_cost);
    }
    Ok(costs)
}

fn by_tree(
    mesh: &mut NavMesh,
    tree: &mut SearchTree,
    query: &PathQuery,
    to: DVec3,
    max_cost: f64,
) -> Result<Finding> {
    let place = mesh.resolve(to)?.filter(|place| mesh.unit_cost(place.polygon) != NEVER);
    let condition = query.in_sight.then_some(Condition::Sees(to));
    let target = Target { position: to, place, within: query.within, condition };
    tree.search(mesh, &target, Bounds { max_cost, steps: STEPS_PER_TARGET })
}

fn by_own_search(mesh: &mut NavMesh, query: &PathQuery, to: DVec3) -> Result<Option<f64>> {
    let path = corners(mesh, &PathQuery { targets: vec![to], ..*query }, OnFailure::StatusOnly)?;
    match path.status {
        Status::Success => Ok(Some(path.cost)),
        Status::Closest | Status::NoPath => Ok(None),
        Status::TooFar => Err(QueryError::TooFar),
    }
}
