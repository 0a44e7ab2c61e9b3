//! Where a walk begins. A body that stands in forbidden ground first walks out of it by the shortest path, and one on
//! a ladder first climbs to a node.

use glam::DVec3;

use super::astar::goal::Goal;
use super::astar::{AStar, Outcome};
use super::holds::{bed_under, ends_of_climb, is_climbing};
use super::straighten::Route;
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::navmesh::{NavMesh, Place};

/// The place that searches start from.
pub(crate) struct Start {
    pub place: Place,
    /// The route there: out of forbidden ground, or along a ladder.
    escape: Option<Route>,
    /// On a ladder, the start that climbs the other way. Both reach the same places.
    pub other_way: Option<Box<Self>>,
}

impl Start {
    /// `None` if there is neither a standing place at the position, nor something to climb, nor water over a bed.
    pub fn at(mesh: &mut NavMesh, position: DVec3) -> Result<Option<Self>> {
        let standing = mesh.resolve(position)?;
        if is_climbing(mesh, position, standing)?
            && let Some(start) = Self::climbing(mesh, position)?
        {
            return Ok(Some(start));
        }
        let place = if standing.is_some() { standing } else { bed_under(mesh, position)? };
        let Some(place) = place else { return Ok(None) };
        if mesh.unit_cost(place.polygon) != NEVER {
            return Ok(Some(Self { place, escape: None, other_way: None }));
        }
        let strict = mesh.context.costs.clone();
        mesh.allowing(mesh.tag(place.polygon), |mesh| {
            let goal = Goal::allowed_ground(mesh, place.point, strict);
            Ok(Some(match AStar::new(place, &goal).run(mesh, usize::MAX)? {
                Outcome::Found(corridor) => Self {
                    place: corridor.end,
                    escape: Some(Route::through(mesh, corridor)?),
                    other_way: None,
                },
                Outcome::Paused | Outcome::Exhausted => Self { place, escape: None, other_way: None },
            }))
        })
    }

    /// `None` if what the body hangs on leads nowhere.
    pub fn climbing(mesh: &mut NavMesh, position: DVec3) -> Result<Option<Self>> {
        let ends = ends_of_climb(mesh, position)?.into_iter().rev();
        Ok(ends.fold(None, |other: Option<Self>, place| {
            Some(Self {
                place,
                escape: Some(Route::climbing(mesh, position, place)),
                other_way: other.map(Box::new),
            })
        }))
    }

    /// Whether its place is a node, at which no path may end.
    pub fn is_on_node(&self, mesh: &NavMesh) -> bool {
        mesh.polygon(self.place.polygon).is_climb_node()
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
