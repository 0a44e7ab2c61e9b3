//! Paths that weigh slope and exposure. `docs/terrain.md` describes the method.

pub mod astar;
pub mod grid;
pub mod ground;
pub mod relief;

use glam::{DVec3, Vec3Swizzles};

use self::astar::{Finish, Landmark, Node, Search, Stop};
use self::grid::TerrainGrid;
use crate::api::answer::{Action, Path, Status};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::context::path_query::PathQuery;
use crate::navmesh::loader::LoadPolicy;
use crate::navmesh::{NavMesh, Place};
use crate::walk::straighten::straight_line::straight_route;

/// Of several targets, so many of the nearest compete with the one that the plain path chose.
const RIVALS: usize = 16;
/// A straighter way wins although it costs this many times as much.
const STRAIGHTNESS: f64 = 1.005;

/// A stretch of the way found.
#[derive(Clone, Copy)]
struct Leg {
    to: Option<Place>,
    cost: f64,
    /// The index of the plain path's waypoint, if it is that one's stretch.
    plain: Option<usize>,
}

/// The path that the terrain favours, given the plain path of a trip on foot. `None` without that option.
pub(crate) fn favour(mesh: &mut NavMesh, query: &PathQuery, plain: &Path) -> Result<Option<Path>> {
    let Some(terrain) = mesh.context.rules.terrain.filter(|_| !plain.waypoints.is_empty()) else {
        return Ok(None);
    };
    // What is derived is cached, so it must never rest on a tile that was taken for empty.
    mesh.with_policy(LoadPolicy::Build, |mesh| TerrainGrid::new(terrain, mesh).improve(mesh, query, plain))
        .map(Some)
}

impl TerrainGrid {
    /// The way that the terrain favours, given the plain path of the trip with only its corners.
    fn improve(&mut self, mesh: &mut NavMesh, query: &PathQuery, plain: &Path) -> Result<Path> {
        let mut landmarks = self.landmarks(mesh, plain)?;
        let (count, end) = (landmarks.len(), landmarks[landmarks.len() - 1].position);
        let cost: f64 = landmarks[..count - 1].iter().map(|landmark| landmark.onward).sum();
        if cost <= plain.cost * STRAIGHTNESS {
            return Ok(Path { cost, ..plain.clone() });
        }
        let target = plain.target.unwrap_or(0);
        let mut finishes = vec![Finish { centre: end, radius: 0.0, target }];
        if plain.status == Status::Success {
            let mut rivals: Vec<(usize, DVec3)> = query.targets.iter().copied().enumerate().collect();
            rivals.sort_by_key(|&(index, to)| (index != target, to.distance(query.from).to_bits()));
            for (index, to) in rivals.into_iter().take(RIVALS) {
                finishes.extend(query.within.map(|radius| Finish { centre: to, radius, target: index }));
                if let Some(place) = mesh.resolve(to)?.filter(|_| index != target) {
                    finishes.push(Finish { centre: place.position, radius: 0.0, target: index });
                    landmarks.push(Landmark { position: place.position, place: Some(place), onward: NEVER });
                }
            }
        }
        let (way, target, arrives) =
            Search::new(self, mesh, &landmarks, (count, plain.length), &finishes).run(mesh)?;
        let legs = self.legs(mesh, &way, &landmarks)?;
        let legs = self.straighten(mesh, &legs, false).and_then(|legs| self.straighten(mesh, &legs, true))?;
        let status = if arrives || plain.status != Status::Success { plain.status } else { Status::Closest };
        let mut path = Path {
            status,
            waypoints: plain.waypoints[..1].to_vec(),
            length: 0.0,
            cost: 0.0,
            target: Some(target),
            missing: plain.missing.clone(),
        };
        for pair in legs.windows(2) {
            if let Some(index) = pair[1].plain {
                path.length += plain.waypoints[index].distance_from(&plain.waypoints[index - 1]);
                path.waypoints.push(plain.waypoints[index].clone());
            } else if let Some((from, to)) =
                pair[0].to.zip(pair[1].to).filter(|(from, to)| from.position.distance(to.position) > 1e-6)
                && let Some(route) = straight_route(mesh, from, to)?
            {
                let walk = route.into_path(mesh, status, target)?;
                path.length += walk.length;
                path.waypoints.extend_from_slice(&walk.waypoints[1..]);
            }
            path.cost += pair[1].cost;
        }
        if let [only] = &path.waypoints[..] {
            path.waypoints.push(only.clone());
        }
        Ok(if cost <= path.cost { Path { cost, ..plain.clone() } } else { path })
    }

    fn landmarks(&mut self, mesh: &mut NavMesh, plain: &Path) -> Result<Vec<Landmark>> {
        let mut landmarks = Vec::with_capacity(plain.waypoints.len());
        for (index, waypoint) in plain.waypoints.iter().enumerate() {
            let position = DVec3::from(waypoint.position);
            let mut onward = NEVER;
            if let Some(next) = plain.waypoints.get(index + 1) {
                let toil = if next.action == Action::Walk {
                    self.toil(mesh, position, DVec3::from(next.position).xz())?.0
                } else {
                    1.0
                };
                onward =
                    (next.distance_from(waypoint) * mesh.context.costs.of_waypoint(next)).max(1e-9) * toil;
            }
            landmarks.push(Landmark { position, place: mesh.place_exactly(position)?, onward });
        }
        Ok(landmarks)
    }

    fn legs(&mut self, mesh: &mut NavMesh, way: &[Node], landmarks: &[Landmark]) -> Result<Vec<Leg>> {
        let leg = |node: &Node| {
            Ok(match node.stop {
                Stop::Landmark(index) => Leg {
                    to: landmarks[index].place,
                    cost: node.stretch,
                    plain: node.is_plain.then_some(index),
                },
                Stop::Site(site) => Leg { to: self.place(mesh, site)?, cost: node.stretch, plain: None },
            })
        };
        way.iter().map(leg).collect()
    }

    /// Joins legs that go straight on, or with `bends` also others, where the one walk is no dearer.
    fn straighten(&mut self, mesh: &mut NavMesh, legs: &[Leg], bends: bool) -> Result<Vec<Leg>> {
        let mut joined: Vec<Leg> = Vec::with_capacity(legs.len());
        for &leg in legs {
            if let [.., before, last] = joined[..]
                && let (Some(a), Some(b), Some(c)) = (before.to, last.to, leg.to)
            {
                let (both, [one, other]) = (last.cost + leg.cost, [b.point - a.point, c.point - b.point]);
                let goes_on =
                    one.perp_dot(other) == 0.0 && one.dot(other) >= 0.0 && last.plain.or(leg.plain).is_none();
                let cost = match bends {
                    true => self.price(mesh, a, c)?,
                    false if goes_on && straight_route(mesh, a, c)?.is_some() => both,
                    false => NEVER,
                };
                if cost <= both * STRAIGHTNESS {
                    joined.pop();
                    joined.push(Leg { to: leg.to, cost, plain: None });
                    continue;
                }
            }
            joined.push(leg);
        }
        Ok(joined)
    }
}
