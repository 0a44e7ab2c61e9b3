//! Where a walk begins. A body that stands in forbidden ground first walks out of it by the shortest path.

use glam::DVec3;

use super::astar::goal::Goal;
use super::astar::{AStar, Outcome};
use super::straighten::Route;
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::navmesh::{NavMesh, Place};

/// The place that searches start from.
pub(crate) struct Start {
    pub place: Place,
    /// The route there out of forbidden ground.
    escape: Option<Route>,
}

impl Start {
    /// `None` if there is no standing place at the position.
    pub fn at(mesh: &mut NavMesh, position: DVec3) -> Result<Option<Self>> {
        let Some(place) = mesh.resolve(position)? else { return Ok(None) };
        if mesh.unit_cost(place.polygon) != NEVER {
            return Ok(Some(Self { place, escape: None }));
        }
        let strict = mesh.context.costs.clone();
        mesh.allowing(mesh.tag(place.polygon), |mesh| {
            let goal = Goal::allowed_ground(mesh, place.point, strict);
            Ok(Some(match AStar::new(place, &goal).run(mesh, usize::MAX)? {
                Outcome::Found(corridor) => {
                    Self { place: corridor.end, escape: Some(Route::through(mesh, corridor)?) }
                }
                Outcome::Paused | Outcome::Exhausted => Self { place, escape: None },
            }))
        })
    }

    /// Whether the body is in forbidden ground and cannot get out.
    pub fn is_trapped(&self, mesh: &NavMesh) -> bool {
        mesh.unit_cost(self.place.polygon) == NEVER
    }

    /// The escape, if there is one, and then a route from here.
    pub fn followed_by(self, route: Route) -> Route {
        let Some(mut escape) = self.escape else { return route };
        escape.extend(route);
        escape
    }
}
