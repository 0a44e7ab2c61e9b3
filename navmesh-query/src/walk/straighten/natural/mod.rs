//! The style `natural` on foot: turns a taut route into one that a creature would take.
//!
//! The searches weigh air and gaps, as prices in the costs. Room and level ground are too fine for them, since a polygon
//! spans many steps. So those are passes over each run of walking in the finished route, whose work follows its length:
//!
//! 1. [`room`] moves the run away from the [`borders`] of the ground that it may use.
//! 2. [`close_corners`] parts the corners that are still as good as one.
//! 3. [`level`] tries short [`detours`] round the bumps in its [`profile`].
//! 4. [`kinks`] cuts the spurs and zigzags that those leave.
//!
//! A ray confirms every line that they draw. Where one does not, the route stays as it was.

mod borders;
mod close_corners;
mod detours;
mod kinks;
mod level;
mod profile;
mod room;

use glam::DVec2;

use self::borders::{BorderSearch, Leg};
use self::profile::{Stride, follow};
use super::straight_line::walk_straight;
use super::{PathPoint, Role, Route, Stretch, horizontal_cost};
use crate::api::answer::Action;
use crate::api::error::{QueryError, Result};
use crate::api::options::Style;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;
use crate::navmesh::raycast::Raycast;

/// The shortest walk between two corners, in units.
const SHORTEST_WALK: f64 = 0.05 * SCALE + 2.0;
/// Room that is short by no more than this is enough. In units.
const ROOM_TOLERANCE: f64 = 3.0;
/// A walk that has been moved may cost this many times as much for its length, plus so many units.
const MAX_COST_RATIO: f64 = 1.05;
const COST_MARGIN: f64 = 16.0;
/// Where in its unit square a new corner goes: clear of every edge, and off the diagonals through their ends.
const IN_SQUARE: DVec2 = DVec2::new(0.47, 0.51);

/// What the passes work in, so that they seldom allocate.
#[derive(Default)]
struct Scratch {
    raycast: Raycast,
    borders: BorderSearch,
    /// Corners that a run needs for its room, and does not have yet.
    wanted: Vec<DVec2>,
}

/// What a route has that a natural one avoids.
#[derive(Clone, Copy, Default)]
pub(crate) struct Flaws {
    /// The steps up that need a jump.
    rises: usize,
    /// The most by which it falls short of its room, in units.
    crowding: f64,
}

impl Flaws {
    /// Those of two routes in a row.
    pub fn and(self, next: Self) -> Self {
        Self { rises: self.rises + next.rises, crowding: self.crowding.max(next.crowding) }
    }

    pub fn exceed(self, other: Self) -> bool {
        self.rises > other.rises || self.crowding > other.crowding + 4.0 * ROOM_TOLERANCE
    }
}

impl Route {
    /// The route in the request's style.
    pub fn in_style(self, mesh: &mut NavMesh) -> Result<Self> {
        if mesh.context.rules.style == Style::Shortest {
            return Ok(self);
        }
        match made_natural(mesh, &self.points) {
            Ok(points) => Ok(Self { points, ..self }),
            // A look to the side has met a tile that cannot be had. The route itself needs none.
            Err(QueryError::TooFar | QueryError::TooComplex { .. } | QueryError::CacheTooSmall { .. }) => {
                Ok(self)
            }
            Err(error) => Err(error),
        }
    }

    /// Appends a walk that starts where this one ends, at a corner that the style may move.
    pub fn turn_into(&mut self, next: Self) {
        if let Some(corner) = self.points.last_mut() {
            corner.role = Role::Corner;
        }
        self.extend(next);
    }

    /// The flaws of a straight walk. The style `shortest` knows none.
    pub fn flaws(&self, mesh: &mut NavMesh) -> Result<Flaws> {
        if mesh.context.rules.style == Style::Shortest {
            return Ok(Flaws::default());
        }
        let leg = Leg::along(&self.points);
        let mut scratch = Scratch::default();
        let mut steps = Vec::new();
        let stride = Stride { polygon: leg.polygon, from: leg.from, to: leg.to, along: 0.0 };
        follow(mesh, &mut scratch.raycast, stride, &mut steps, usize::MAX)?;
        let rises = steps.iter().filter(|step| step.is_up).count();
        Ok(Flaws { rises, crowding: scratch.borders.crowding(mesh, &leg)? })
    }
}

fn made_natural(mesh: &mut NavMesh, points: &[PathPoint]) -> Result<Vec<PathPoint>> {
    let scratch = &mut Scratch::default();
    let is_walked = |point: &PathPoint| point.stretch.action == Action::Walk;
    let is_one_run = |a: &PathPoint, b: &PathPoint| is_walked(a) && a.role != Role::Fixed && is_walked(b);
    let mut done = Vec::with_capacity(2 * points.len());
    done.push(points[0]);
    let mut start = 0;
    for stretches in points[1..].chunk_by(is_one_run) {
        if is_walked(&stretches[0]) {
            let mut run = room::keep_room(mesh, scratch, &points[start..=start + stretches.len()])?;
            close_corners::part_close_corners(mesh, scratch, &mut run)?;
            let mut run = detours::Run::new(mesh, scratch, run)?;
            run.bend_for_room()?;
            run.go_round_bumps()?;
            run.drop_kinks()?;
            done.extend_from_slice(&run.points[1..]);
        } else {
            done.extend_from_slice(stretches);
        }
        start += stretches.len();
    }
    Ok(done)
}

/// A point that can be a corner, within a unit of the one that is wanted.
fn as_corner(point: DVec2) -> DVec2 {
    (point - 0.5).round() + IN_SQUARE
}

/// Walks on from the last of `points`, by way of some new corners and then to `end` if there is one. It appends the
/// points of those lines, and tells whether all can be walked with no awkward move.
fn walk_on(
    mesh: &mut NavMesh,
    raycast: &mut Raycast,
    points: &mut Vec<PathPoint>,
    corners: &[DVec2],
    end: Option<PathPoint>,
) -> Result<bool> {
    let stops = corners.iter().map(|&point| (point, None)).chain(end.map(|end| (end.point, Some(end))));
    for (point, known) in stops {
        let from = points[points.len() - 1];
        let reached = raycast.cast(mesh, from.polygon, from.point, point)?;
        let Some(polygon) = reached.filter(|_| !raycast.is_priced) else { return Ok(false) };
        let stretch = Stretch::walking(mesh, polygon);
        let stop = match known {
            None => PathPoint { point, polygon, stretch, role: Role::Corner, position: None },
            Some(end) if end.polygon == polygon => PathPoint { stretch, ..bent(end) },
            Some(_) => return Ok(false),
        };
        if !(raycast.grazed || raycast.labels_changed) {
            points.push(stop);
        } else if !walk_straight(mesh, raycast, &from, &stop, points)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The ends of the run count as bends.
fn bend_after(points: &[PathPoint], index: usize) -> Option<usize> {
    (index + 1..points.len()).find(|&at| points[at].role != Role::Passing || at + 1 == points.len())
}

fn bend_before(points: &[PathPoint], index: usize) -> Option<usize> {
    (0..index).rfind(|&at| points[at].role != Role::Passing || at == 0)
}

/// A point at which the path no longer goes straight on.
fn bent(point: PathPoint) -> PathPoint {
    PathPoint { role: if point.role == Role::Passing { Role::Corner } else { point.role }, ..point }
}

/// Whether a walk has been moved without straying on to costlier ground.
fn is_on_same_ground(moved: &[PathPoint], given: &[PathPoint]) -> bool {
    horizontal_cost(moved) * length_of(given)
        <= horizontal_cost(given) * (length_of(moved) * MAX_COST_RATIO + COST_MARGIN)
}

fn length_of(points: &[PathPoint]) -> f64 {
    points.windows(2).map(|pair| pair[0].point.distance(pair[1].point)).sum()
}
