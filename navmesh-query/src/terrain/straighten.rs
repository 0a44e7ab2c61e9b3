//! Post-smoothing of a path on the grid: replaces two legs with one straight walk wherever that costs no more.

use super::astar::{BaseWaypoint, Node, Vertex};
use super::grid::TerrainGrid;
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::navmesh::{NavMesh, Place};
use crate::walk::straighten::straight_line::straight_route;

/// A straighter path wins although it costs this many times as much.
pub(super) const STRAIGHT_BONUS: f64 = 1.005;

/// A straight walk, or a stretch of the base path.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    /// `None` on a ladder.
    pub end: Option<Place>,
    pub cost: f64,
    /// For a stretch of the base path, the index of the waypoint that it leads to.
    pub base_stretch: Option<usize>,
}

/// Which legs a pass may join.
#[derive(Clone, Copy)]
enum Pass {
    /// Walks that go straight on. Their costs add up, so the terrain need not be sampled again.
    Collinear,
    Any,
}

/// The legs that lead to each node of a path, joined where they can be.
pub(super) fn straighten(
    grid: &mut TerrainGrid,
    mesh: &mut NavMesh,
    nodes: &[Node],
    waypoints: &[BaseWaypoint],
) -> Result<Vec<Leg>> {
    let mut legs = Vec::with_capacity(nodes.len());
    for node in nodes {
        let cost = node.edge_cost;
        legs.push(match node.vertex {
            Vertex::Waypoint(index) => {
                Leg { end: waypoints[index].place, cost, base_stretch: node.is_on_base_path.then_some(index) }
            }
            Vertex::Grid(point) => Leg { end: grid.place(mesh, point)?, cost, base_stretch: None },
        });
    }
    let legs = join_legs(grid, mesh, &legs, Pass::Collinear)?;
    join_legs(grid, mesh, &legs, Pass::Any)
}

fn join_legs(grid: &mut TerrainGrid, mesh: &mut NavMesh, legs: &[Leg], pass: Pass) -> Result<Vec<Leg>> {
    let mut joined: Vec<Leg> = Vec::with_capacity(legs.len());
    for &leg in legs {
        if let [.., before, last] = joined[..]
            && let (Some(a), Some(b), Some(c)) = (before.end, last.end, leg.end)
        {
            let cost_of_both = last.cost + leg.cost;
            let (first, second) = (b.point - a.point, c.point - b.point);
            let goes_straight_on = first.perp_dot(second) == 0.0
                && first.dot(second) >= 0.0
                && last.base_stretch.or(leg.base_stretch).is_none();
            let cost = match pass {
                Pass::Any => grid.walk_cost(mesh, a, c)?,
                Pass::Collinear if goes_straight_on && straight_route(mesh, a, c)?.is_some() => cost_of_both,
                Pass::Collinear => NEVER,
            };
            if cost <= cost_of_both * STRAIGHT_BONUS {
                joined.pop();
                joined.push(Leg { end: leg.end, cost, base_stretch: None });
                continue;
            }
        }
        joined.push(leg);
    }
    Ok(joined)
}
