//! Path smoothing: rounds a path's corners with a centripetal Catmull-Rom spline. It runs after search and terrain.
//!
//! The curve passes through each corner and swings wide of it, away from what the path bends around. Every piece is
//! tried with the body. Where one fails the curve is flattened, down to the straight stretch.

use glam::{DVec3, Vec3Swizzles};

use crate::api::answer::{Action, MOST_WAYPOINTS, Path, Status, Waypoint};
use crate::api::error::{QueryError, Result};
use crate::collision::body_sweep::BodySweep;
use crate::collision::colliders::Kind;
use crate::context::costs::NEVER;
use crate::context::rules::position;
use crate::geometry::tolerances::{SCALE, SKIN};
use crate::navmesh::{NavMesh, Place};
use crate::terrain::grid::TerrainGrid;
use crate::walk::straighten::natural::Flaws;
use crate::walk::straighten::straight_line::straight_route;

/// How far from a corner the curve has come back to the straight stretch, in blocks.
const BLEND_LENGTH: f64 = 6.0;
/// The shares of the curve's swing that are tried in turn.
const SWINGS: [f64; 3] = [1.0, 0.5, 0.2];
/// The curve's length is measured at this many points for each waypoint.
const OVERSAMPLING: usize = 4;
/// A shorter stretch has no direction. In blocks.
const MIN_LENGTH: f64 = 1e-6;
/// A walked curve may cost this many times what its length would on the straight stretch, plus the margin.
const MAX_COST_RATIO: f64 = 1.02;
const COST_MARGIN: f64 = 0.05;

/// What a stretch that can be curved goes through.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Medium {
    Ground,
    Air,
    Water,
}

impl Medium {
    fn of(action: Action) -> Option<Self> {
        match action {
            Action::Walk => Some(Self::Ground),
            Action::Fly => Some(Self::Air),
            Action::Swim => Some(Self::Water),
            Action::Jump | Action::Climb | Action::Custom => None,
        }
    }
}

/// Replaces a path's corners with a waypoint about every `spacing`. `grid` is given if slopes are limited.
pub(crate) fn smooth(
    mesh: &mut NavMesh,
    path: &mut Path,
    spacing: f64,
    mut grid: Option<TerrainGrid>,
) -> Result<()> {
    let corners = std::mem::take(&mut path.waypoints);
    path.waypoints.extend(corners.first().cloned());
    for (index, end) in corners.iter().enumerate().skip(1) {
        let start = &corners[index - 1];
        let length = end.distance_from(start);
        let is_in_dive = is_plunge(mesh, &corners, index)? || is_plunge(mesh, &corners, index + 1)?;
        let Some(medium) = Medium::of(end.action).filter(|_| length > MIN_LENGTH && !is_in_dive) else {
            path.waypoints.push(end.clone());
            continue;
        };
        if path.waypoints.len() as f64 + length / spacing.min(1.0) > MOST_WAYPOINTS as f64 {
            return Err(QueryError::TooManyWaypoints { limit: MOST_WAYPOINTS });
        }
        let stretch = Stretch { start, end, medium };
        let curve = Curve::new(&corners, index, medium);
        path.waypoints.extend(stretch.widest_valid_curve(mesh, &curve, spacing, grid.as_mut())?);
    }
    if path.length > 0.0 {
        let cost_by_labels = |waypoints: &[Waypoint]| {
            waypoints.windows(2).map(|pair| mesh.stretch_cost(&pair[0], &pair[1])).sum::<f64>()
        };
        path.length = path.waypoints.windows(2).map(|pair| pair[1].distance_from(&pair[0])).sum();
        // The cost is scaled rather than summed anew, since it may include the terrain's.
        path.cost *= cost_by_labels(&path.waypoints) / cost_by_labels(&corners).max(f64::MIN_POSITIVE);
    }
    Ok(())
}

/// Whether the stretch to a waypoint is the upright one of a dive from a high bank. It and the level one stay whole.
fn is_plunge(mesh: &mut NavMesh, corners: &[Waypoint], index: usize) -> Result<bool> {
    let Some([start, end]) = corners.get(index - 1..=index) else { return Ok(false) };
    let (from, to) = (DVec3::from(start.position), DVec3::from(end.position));
    if end.action != Action::Swim || to.y >= from.y || from.xz().distance(to.xz()) > SKIN {
        return Ok(false);
    }
    Ok(mesh.context.deep_water_under(from)?.is_some_and(|surface| from.y - surface > 1.0 + SKIN))
}

/// One segment of the spline: a straight line, and how the tangent at each end differs from the line's direction.
struct Curve {
    from: DVec3,
    to: DVec3,
    start_deviation: DVec3,
    end_deviation: DVec3,
}

impl Curve {
    /// The curve that leads to a waypoint. It blends only with stretches of the same action. A walk's is in the xz plane.
    fn new(waypoints: &[Waypoint], index: usize, medium: Medium) -> Self {
        let point = |index: usize| {
            let point = DVec3::from(waypoints[index].position);
            if medium == Medium::Ground { point.with_y(0.0) } else { point }
        };
        let (from, to) = (point(index - 1), point(index));
        let action = waypoints[index].action;
        let before = (index > 1 && waypoints[index - 1].action == action).then(|| from - point(index - 2));
        let after =
            waypoints.get(index + 1).filter(|next| next.action == action).map(|_| point(index + 1) - to);
        let deviation = |adjacent: Option<DVec3>| {
            let Some(adjacent) = adjacent.filter(|adjacent| adjacent.length() > MIN_LENGTH) else {
                return DVec3::ZERO;
            };
            // Centripetal: the knots are as far apart as the square roots of the lengths.
            let own = to - from;
            let (interval, adjacent_interval) = (own.length().sqrt(), adjacent.length().sqrt());
            (adjacent / adjacent_interval - (adjacent + own) / (interval + adjacent_interval)) / interval
        };
        Self { from, to, start_deviation: deviation(before), end_deviation: deviation(after) }
    }

    /// For `t` from 0 to 1. Up to a length of [`BLEND_LENGTH`] this is the cubic Hermite curve with those tangents.
    fn at(&self, t: f64, swing: f64) -> DVec3 {
        let length = self.from.distance(self.to);
        let basis = |along: f64| along * (1.0 - along / length.min(BLEND_LENGTH)).max(0.0).powi(2);
        let offset =
            self.start_deviation * basis(t * length) - self.end_deviation * basis((1.0 - t) * length);
        self.from.lerp(self.to, t) + offset * swing
    }

    /// The points between its ends that cut it into the fewest equal arcs no longer than `spacing`.
    fn samples(&self, swing: f64, spacing: f64) -> Vec<DVec3> {
        let count = OVERSAMPLING * (self.from.distance(self.to) / spacing.min(1.0)).ceil() as usize;
        let polyline: Vec<DVec3> =
            (0..=count).map(|index| self.at(index as f64 / count as f64, swing)).collect();
        let mut length = 0.0;
        let mut length_after = Vec::with_capacity(count);
        for pair in polyline.windows(2) {
            length += pair[0].distance(pair[1]);
            length_after.push(length);
        }
        let arcs = (length / spacing - 1e-9).ceil();
        let sample = |arc: u32| {
            let along = length * f64::from(arc) / arcs;
            let index = length_after.partition_point(|&after| after < along);
            polyline[index + 1].move_towards(polyline[index], length_after[index] - along)
        };
        (1..arcs as u32).map(sample).collect()
    }
}

/// The stretch between two corners. Its methods give the waypoints that follow `start`, up to and with `end`.
struct Stretch<'a> {
    start: &'a Waypoint,
    end: &'a Waypoint,
    medium: Medium,
}

impl Stretch<'_> {
    fn widest_valid_curve(
        &self,
        mesh: &mut NavMesh,
        curve: &Curve,
        spacing: f64,
        mut grid: Option<&mut TerrainGrid>,
    ) -> Result<Vec<Waypoint>> {
        for swing in SWINGS {
            let samples = curve.samples(swing, spacing);
            let valid = match self.medium {
                Medium::Ground => self.try_walking(mesh, &samples, grid.as_deref_mut())?,
                Medium::Air | Medium::Water => self.try_flying_or_swimming(mesh, &samples)?,
            };
            if let Some(waypoints) = valid {
                return Ok(waypoints);
            }
        }
        Ok(match self.medium {
            // The next stage subdivides straight walks.
            Medium::Ground => vec![self.end.clone()],
            Medium::Air | Medium::Water => self.through(&curve.samples(0.0, spacing)),
        })
    }

    fn through(&self, samples: &[DVec3]) -> Vec<Waypoint> {
        let inner = samples.iter().map(|&point| Waypoint { position: point.into(), ..self.end.clone() });
        inner.chain([self.end.clone()]).collect()
    }

    /// The curve is valid if the body gets along it, and neither it nor the stretch has any label but a swimmer's water.
    fn try_flying_or_swimming(&self, mesh: &mut NavMesh, samples: &[DVec3]) -> Result<Option<Vec<Waypoint>>> {
        let swims = self.medium == Medium::Water;
        let leaves_world = samples.iter().any(|&point| position("", point.into()).is_err());
        if self.end.labels.len() > usize::from(swims) || leaves_world {
            return Ok(None);
        }
        let obstructs = |kind| kind != Kind::Platform && !(swims && kind == Kind::Water);
        let waypoints = self.through(samples);
        let mut from = self.start.position.into();
        for to in waypoints.iter().map(|waypoint| DVec3::from(waypoint.position)) {
            let mut sweep = BodySweep::new(&mut mesh.context);
            if !sweep.sweeps(from, to, obstructs)?
                || swims && !sweep.is_submerged(from, to)?
                || mesh.context.grazes(from, to, obstructs)?
            {
                return Ok(None);
            }
            from = to;
        }
        Ok(Some(waypoints))
    }

    /// The curve is valid if the body walks straight from each sample to the next, over no costlier ground. A natural
    /// path also keeps its room, and climbs no more.
    fn try_walking(
        &self,
        mesh: &mut NavMesh,
        samples: &[DVec3],
        mut grid: Option<&mut TerrainGrid>,
    ) -> Result<Option<Vec<Waypoint>>> {
        let first = mesh.place_exactly(self.start.position.into())?;
        let last = mesh.place_exactly(self.end.position.into())?;
        let Some((mut from, last)) = first.zip(last) else { return Ok(None) };
        let longest_skip = 1.0 + f64::from(mesh.context.rules.body.radius) / SCALE;
        let mut waypoints = Vec::new();
        let mut length = 0.0;
        let mut cost = 0.0;
        let straight = straight_route(mesh, from, last)?.map(|route| route.flaws(mesh)).transpose()?;
        let mut flaws = Flaws::default();
        // `None` stands for the end.
        for sample in samples.iter().map(Some).chain([None]) {
            let places = match sample {
                Some(&point) => standing_places(mesh, from, point)?,
                None => vec![last],
            };
            let mut lowest_reached = None;
            for to in places {
                lowest_reached = lowest_reached.or(straight_route(mesh, from, to)?.map(|route| (route, to)));
            }
            let Some((route, to)) = lowest_reached else {
                // The rim of a ledge is no standing place, so a sample may have to be skipped, but only a few.
                if sample.is_some_and(|point| point.xz().distance(from.position.xz()) < longest_skip) {
                    continue;
                }
                return Ok(None);
            };
            if let Some(grid) = grid.as_mut()
                && grid.is_too_steep(mesh, from.position, to.position.xz())?
            {
                return Ok(None);
            }
            flaws = flaws.and(route.flaws(mesh)?);
            if straight.is_some_and(|straight| flaws.exceed(straight)) {
                return Ok(None);
            }
            let walk = route.into_path(mesh, Status::Success, 0)?;
            waypoints.extend_from_slice(&walk.waypoints[1..]);
            length += walk.length;
            cost += walk.cost;
            from = to;
        }
        let max_cost = length * mesh.context.costs.of_waypoint(self.end) * MAX_COST_RATIO + COST_MARGIN;
        Ok((cost != NEVER && cost <= max_cost).then_some(waypoints))
    }
}

/// The standing places at a sample's x and z, at any height that a walk from `from` could reach. The lowest is first.
fn standing_places(mesh: &mut NavMesh, from: Place, sample: DVec3) -> Result<Vec<Place>> {
    let rules = &mesh.context.rules;
    let rise_per_block = (f64::from(rules.body.step) / SCALE).max(f64::from(rules.max_fall));
    let reach = (sample.xz().distance(from.position.xz()) + 1.0) * rise_per_block;
    let places = mesh.places_between(sample.with_y(from.position.y - reach), from.position.y + reach)?;
    places.into_iter().filter_map(|place| mesh.firm_place(place).transpose()).collect()
}
