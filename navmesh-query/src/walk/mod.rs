//! One trip, from its ends to its answer: the straight line first, then reachability, then the search.

pub mod astar;
pub mod closest;
pub mod hierarchy;
pub mod random_point;
pub mod reachability;
pub mod straighten;
pub mod tuning;

use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};
use navmesh_world::raw::ChunkCoord;

use self::astar::corridor::Corridor;
use self::astar::heuristic::{Ball, Goal};
use self::astar::{Outcome, Search};
use self::closest::closest_place;
use self::reachability::Reachability;
use self::straighten::Route;
use self::straighten::straight_line::straight_route;
use self::tuning::{FAR_OFFSHORE, FIRST_TRY, GATEWAYS_A_BLOCK, GLANCE, LONG_TRIP, PRICED_FIRST_TRY};
use crate::api::answer::{Path, Reach, Status};
use crate::api::error::{QueryError, Result};
use crate::api::request::Trip;
use crate::context::costs::NEVER;
use crate::context::rules::{SCALE, in_range, position};
use crate::navmesh::{NavMesh, Place, nearest};

const MOST_TARGETS: usize = 1024;
const WIDEST_WITHIN: f64 = 256.0;
const MOST_MISSING: usize = 16;

/// A trip whose input has been checked.
pub(crate) struct PathQuery {
    from: DVec3,
    targets: Vec<DVec3>,
    within: Option<f64>,
}

/// Where searches start.
pub(crate) struct Start {
    pub place: Place,
    /// The way there out of forbidden ground.
    escape: Option<Route>,
}

impl Start {
    /// Whether the body is in forbidden ground with no way out.
    pub fn is_trapped(&self, mesh: &NavMesh) -> bool {
        mesh.weight(self.place.polygon) == NEVER
    }

    fn followed_by(self, route: Route) -> Route {
        let Some(mut escape) = self.escape else { return route };
        escape.extend(route);
        escape
    }
}

impl NavMesh {
    /// Resolves a start, and walks out of forbidden ground by the shortest way.
    pub fn start_at(&mut self, from: DVec3) -> Result<Option<Start>> {
        let Some(place) = self.resolve(from)? else { return Ok(None) };
        if self.weight(place.polygon) != NEVER {
            return Ok(Some(Start { place, escape: None }));
        }
        let lenient = self.costs.allowing(self.tag(place.polygon), &self.world);
        let mut strict = std::mem::replace(&mut self.costs, lenient);
        let goal = Goal { allowed_by: Some(Box::new(strict.clone().into())), ..Goal::default() }
            .bounded(self, place.point);
        let escape = Search::new(place, &goal).run(self, usize::MAX).and_then(|outcome| match outcome {
            Outcome::Found(corridor) => {
                Ok(Start { place: corridor.end, escape: Some(Route::through(self, &corridor)?) })
            }
            _ => Ok(Start { place, escape: None }),
        });
        strict.adopt_sets(&self.costs);
        self.costs = strict;
        escape.map(Some)
    }

    /// The unsent chunks in which a position might have found its standing place.
    pub fn unsent_near(&mut self, position: DVec3) -> Result<BTreeSet<ChunkCoord>> {
        let area = nearest::Reach::of_end(&self.rules.body).area(position);
        let mut unsent = BTreeSet::new();
        for corner in [area.min, area.max, area.min.with_x(area.max.x), area.max.with_x(area.min.x)] {
            let block = (corner / SCALE).floor().as_ivec2();
            let at = ChunkCoord::of_block(block.x, block.y);
            if self.blocks.chunk(at, &self.budget)?.is_none() {
                unsent.insert(at);
            }
        }
        Ok(unsent)
    }
}

impl PathQuery {
    pub fn new(trip: &Trip) -> Result<Self> {
        in_range("the number of positions in to", trip.to.len() as f64, 1.0, MOST_TARGETS as f64)?;
        Ok(Self {
            from: position("from", trip.from)?,
            targets: trip.to.iter().map(|&target| position("to", target)).collect::<Result<_>>()?,
            within: trip.within.map(|within| in_range("within", within, 0.0, WIDEST_WITHIN)).transpose()?,
        })
    }

    /// With `wants_closest` off, a trip that fails gets no waypoints.
    pub fn path(&self, mesh: &mut NavMesh, wants_closest: bool) -> Result<Path> {
        match self.try_path(mesh, wants_closest) {
            Err(QueryError::TooFar) if mesh.rules.partial => {
                mesh.loader.frozen = true;
                let path = self.best_so_far(mesh);
                mesh.loader.frozen = false;
                path
            }
            Err(QueryError::TooFar) => Ok(Path::without_waypoints(Status::TooFar)),
            outcome => outcome,
        }
    }

    pub fn reach(&self, mesh: &mut NavMesh) -> Result<Reach> {
        if self.targets.len() > 1 {
            let Path { status, target, missing, .. } = self.try_path(mesh, false).or_else(too_far)?;
            return Ok(Reach { status, target, missing });
        }
        let mut ask = || {
            let Some(start) = self.start(mesh)? else { return self.no_path(mesh) };
            let goal = self.goal(mesh, &start)?;
            let mut reach = Reachability::new(mesh, start.place, true, self.targets[0].xz() * SCALE);
            if self.already_there(&start, &goal).is_some()
                || !start.is_trapped(mesh) && reach.joins_goal(mesh, &goal)?
            {
                return Ok(Path { target: Some(0), ..Path::without_waypoints(Status::Success) });
            }
            Ok(Path {
                missing: self.missing(mesh, &reach, &goal)?,
                ..Path::without_waypoints(Status::Closest)
            })
        };
        let Path { status, target, missing, .. } = ask().or_else(too_far)?;
        Ok(Reach { status, target, missing })
    }

    fn start(&self, mesh: &mut NavMesh) -> Result<Option<Start>> {
        mesh.loader.heading = Some(self.targets[0].xz() * SCALE);
        mesh.start_at(self.from)
    }

    fn no_path(&self, mesh: &mut NavMesh) -> Result<Path> {
        let unsent = mesh.unsent_near(self.from)?;
        Ok(Path { missing: self.most_promising(unsent), ..Path::without_waypoints(Status::NoPath) })
    }

    fn goal(&self, mesh: &mut NavMesh, start: &Start) -> Result<Goal> {
        let mut goal = Goal::default();
        for (target, &position) in self.targets.iter().enumerate() {
            let is_allowed =
                |mesh: &NavMesh, place: &Place| mesh.weight(place.polygon) != NEVER || *place == start.place;
            goal.places.extend(
                mesh.resolve(position)?.filter(|place| is_allowed(mesh, place)).map(|place| (place, target)),
            );
            goal.balls.extend(self.within.map(|within| Ball {
                centre: position * SCALE,
                radius: within * SCALE,
                target,
            }));
        }
        Ok(goal.bounded(mesh, start.place.point))
    }

    /// The target that the start itself satisfies.
    fn already_there(&self, start: &Start, goal: &Goal) -> Option<usize> {
        let here = start.place.position;
        let exact = goal.places.iter().find(|(place, _)| place.position == here).map(|&(_, target)| target);
        exact.or_else(|| {
            goal.balls
                .iter()
                .find(|ball| ball.centre.distance(here * SCALE) <= ball.radius)
                .map(|ball| ball.target)
        })
    }

    fn try_path(&self, mesh: &mut NavMesh, wants_closest: bool) -> Result<Path> {
        let Some(start) = self.start(mesh)? else { return self.no_path(mesh) };
        let mut goal = self.goal(mesh, &start)?;
        if let Some(target) = self.already_there(&start, &goal) {
            let route = Route::staying(mesh, start.place);
            return start.followed_by(route).into_path(mesh, Status::Success, target);
        }
        let mut reach = None;
        if !start.is_trapped(mesh)
            && let Some((route, target)) = route_to(mesh, start.place, &mut goal, &mut reach)?
        {
            return start.followed_by(route).into_path(mesh, Status::Success, target);
        }
        let reach = match reach {
            Some(reach) => reach,
            None => {
                let mut reach = Reachability::new(mesh, start.place, true, self.targets[0].xz() * SCALE);
                reach.joins_goal(mesh, &goal)?;
                reach
            }
        };
        let missing = self.missing(mesh, &reach, &goal)?;
        let path = if wants_closest {
            self.closest(mesh, start, reach)?
        } else {
            Path::without_waypoints(Status::Closest)
        };
        Ok(Path { missing, ..path })
    }

    fn closest(&self, mesh: &mut NavMesh, start: Start, mut reach: Reachability) -> Result<Path> {
        let mut best = (start.place, f64::INFINITY, 0);
        for (index, &target) in self.targets.iter().enumerate() {
            let (place, distance) =
                closest_place(mesh, std::slice::from_mut(&mut reach), start.place, target * SCALE)?;
            best = if distance < best.1 { (place, distance, index) } else { best };
        }
        let mut goal = Goal::place(mesh, start.place.point, best.0, best.2);
        let found = if best.0 == start.place {
            None
        } else {
            route_to(mesh, start.place, &mut goal, &mut Some(reach))?
        };
        let route = found.map_or_else(|| Route::staying(mesh, start.place), |(route, _)| route);
        start.followed_by(route).into_path(mesh, Status::Closest, best.2)
    }

    /// The path to the place nearest the first target, over the tiles that are built.
    fn best_so_far(&self, mesh: &mut NavMesh) -> Result<Path> {
        let Some(start) = self.start(mesh)?.filter(|start| !start.is_trapped(mesh)) else {
            return Ok(Path::without_waypoints(Status::TooFar));
        };
        let target = self.targets[0] * SCALE;
        let goal = Goal { balls: vec![Ball { centre: target, radius: 0.0, target: 0 }], ..Goal::default() };
        let goal = goal.bounded(mesh, start.place.point);
        let mut search = Search::new(start.place, &goal);
        search.run(mesh, usize::MAX)?;
        let corridor = search.towards(mesh, target, 0)?;
        start.followed_by(Route::through(mesh, &corridor)?).into_path(mesh, Status::TooFar, 0)
    }

    fn missing(&self, mesh: &mut NavMesh, reach: &Reachability, goal: &Goal) -> Result<Vec<[i32; 2]>> {
        let mut unsent = reach.unsent();
        for (index, &target) in self.targets.iter().enumerate() {
            if !reach.is_shut_in() && goal.places.iter().all(|&(_, target)| target != index) {
                unsent.extend(mesh.unsent_near(target)?);
            }
        }
        Ok(self.most_promising(unsent))
    }

    /// Orders chunks by the length of the trip by way of each.
    pub fn most_promising(&self, chunks: BTreeSet<ChunkCoord>) -> Vec<[i32; 2]> {
        let mut chunks: Vec<[i32; 2]> = chunks.into_iter().map(|at| [at.x, at.z]).collect();
        chunks.sort_by_cached_key(|&chunk| {
            let centre = glam::IVec2::from(chunk).as_dvec2() * 16.0 + 8.0;
            let onward = self.targets.iter().map(|target| target.xz().distance(centre)).fold(NEVER, f64::min);
            (self.from.xz().distance(centre) + onward).to_bits()
        });
        chunks.truncate(MOST_MISSING);
        chunks
    }
}

fn too_far(error: QueryError) -> Result<Path> {
    if error == QueryError::TooFar { Ok(Path::without_waypoints(Status::TooFar)) } else { Err(error) }
}

/// The route to a goal and its target. `reach` is left with what the component graph said, if it was asked;
/// one that is given means that the goal is known to be reachable.
fn route_to(
    mesh: &mut NavMesh,
    start: Place,
    goal: &mut Goal,
    reach: &mut Option<Reachability>,
) -> Result<Option<(Route, usize)>> {
    if goal.is_empty() {
        return Ok(None);
    }
    let mut straight = None;
    let nearest = goal
        .places
        .iter()
        .min_by(|a, b| a.0.point.distance(start.point).total_cmp(&b.0.point.distance(start.point)));
    if let Some(&(end, target)) = nearest
        && let Some(route) = straight_route(mesh, start, end)?
    {
        if route.walking_cost() <= goal.bound(start.point) + 1e-3 {
            return Ok(Some((route, target)));
        }
        straight = Some((route, target));
    }
    let blocks = goal.bound(start.point) / goal.scale / SCALE;
    // A path that may stop short spends its tiles on the way from the start.
    if blocks <= LONG_TRIP || !mesh.rules.partial {
        goal.count_last_stretch(mesh, start.point)?;
    }
    if let Some((route, _)) = &straight
        && is_unbeatable(mesh, start, goal, route)?
    {
        return Ok(straight);
    }
    let goal = &*goal;
    let mut verdict = (straight.is_some() || reach.is_some()).then_some(true);
    let mut is_reachable = |mesh: &mut NavMesh| match verdict {
        Some(known) => Ok(known),
        None => {
            let reach = reach.insert(Reachability::new(mesh, start, true, goal.beacons[0].point));
            Ok(*verdict.insert(reach.joins_goal(mesh, goal)?))
        }
    };
    let outcome = search(mesh, start, goal, blocks, &mut is_reachable)?;
    let Outcome::Found(corridor) = outcome else { return Ok(straight) };
    cheaper(mesh, &corridor, straight).map(Some)
}

/// Whether cheaper ground is too far from both ends of a straight route to be worth going to.
fn is_unbeatable(mesh: &mut NavMesh, start: Place, goal: &Goal, route: &Route) -> Result<bool> {
    let (beacon, short) = (goal.beacons[0], route.walking_cost() - goal.bound(start.point) - 1.0);
    if short <= 0.0 {
        return Ok(true);
    }
    let needed = short / beacon.surcharge;
    let is_possible = needed <= (start.point.distance(beacon.point) - beacon.offshore).min(FAR_OFFSHORE)
        && mesh.weight(start.polygon) >= goal.scale + beacon.surcharge;
    Ok(is_possible && mesh.offshore(start, true, needed)? >= needed)
}

/// Asking the component graph costs a tenth of a long search, so it is put off where the answer is likely yes.
fn search(
    mesh: &mut NavMesh,
    start: Place,
    goal: &Goal,
    blocks: f64,
    is_reachable: &mut dyn FnMut(&mut NavMesh) -> Result<bool>,
) -> Result<Outcome> {
    let is_in_the_open = |place: &Place| {
        let component = mesh.component_of(place.polygon);
        mesh.slot(component.slot).tile.components[component.index as usize].exits.count_ones() >= 3
    };
    let is_likely = is_in_the_open(&start) && goal.places.iter().any(|(place, _)| is_in_the_open(place));
    let first_try = if mesh.costs.are_uneven { PRICED_FIRST_TRY } else { FIRST_TRY };
    let tries = if blocks > LONG_TRIP { [0, 0] } else { [GLANCE, first_try] };
    let mut search = Search::between(mesh, start, goal);
    for steps in tries {
        let outcome = search.run(mesh, steps)?;
        if !matches!(outcome, Outcome::Paused) {
            return Ok(outcome);
        } else if !is_likely && !is_reachable(mesh)? {
            return Ok(Outcome::Exhausted);
        }
    }
    match hierarchy::plan(mesh, start, goal, 1 + (blocks * GATEWAYS_A_BLOCK) as usize, is_reachable)? {
        Some(itinerary) => itinerary.follow(mesh),
        None if !is_reachable(mesh)? => Ok(Outcome::Exhausted),
        None => search.run(mesh, usize::MAX),
    }
}

fn cheaper(
    mesh: &mut NavMesh,
    corridor: &Corridor,
    straight: Option<(Route, usize)>,
) -> Result<(Route, usize)> {
    let route = Route::through(mesh, corridor)?;
    Ok(straight
        .filter(|(line, _)| line.walking_cost() <= route.walking_cost() + 1.0)
        .unwrap_or((route, corridor.target)))
}
