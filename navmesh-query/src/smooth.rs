//! Rounds a path's corners with a centripetal Catmull-Rom curve.
//!
//! The curve passes through each corner and swings wide of it, away from what the path bends round. Every
//! piece is tried with the body. Where one fails the curve is flattened, down to the straight stretch.

use glam::{DVec3, Vec3Swizzles};

use crate::api::answer::MOST_WAYPOINTS;
use crate::api::answer::{Action, Path, Status, Waypoint};
use crate::api::error::{QueryError, Result};
use crate::collision::colliders::Kind;
use crate::collision::walk::BodySweep;
use crate::context::costs::NEVER;
use crate::context::rules::position;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;
use crate::terrain::grid::TerrainGrid;
use crate::walk::straighten::straight_line::straight_route;

/// How far from a corner the curve has come back to the straight stretch, in blocks.
const REACH: f64 = 6.0;
/// The shares of the curve's swing that are tried in turn.
const SWINGS: [f64; 3] = [1.0, 0.5, 0.2];
/// The curve is measured at this many points for each waypoint.
const FINENESS: usize = 4;

/// One stretch as a curve: the straight line, and how its heading differs from that at each end.
#[derive(Clone, Copy)]
struct Curve {
    from: DVec3,
    to: DVec3,
    veers: [DVec3; 2],
}

impl Curve {
    fn of(waypoints: &[Waypoint], index: usize) -> Self {
        let action = waypoints[index].action;
        let point = |at: usize| {
            let point = DVec3::from(waypoints[at].position);
            if action == Action::Walk { point.with_y(0.0) } else { point }
        };
        let (from, to) = (point(index - 1), point(index));
        let before = (index > 1 && waypoints[index - 1].action == action).then(|| from - point(index - 2));
        let after =
            waypoints.get(index + 1).filter(|next| next.action == action).map(|_| point(index + 1) - to);
        let veers = [before, after].map(|other| {
            let Some(other) = other.filter(|other| other.length() > 1e-6) else { return DVec3::ZERO };
            let (own, time, other_time) = (to - from, (to - from).length().sqrt(), other.length().sqrt());
            (other / other_time - (other + own) / (time + other_time)) / time
        });
        Self { from, to, veers }
    }

    /// Up to a length of `REACH` this is the cubic Hermite curve with those headings.
    fn at(&self, share: f64, swing: f64) -> DVec3 {
        let length = self.from.distance(self.to);
        let bulge = |along: f64| along * (1.0 - along / length.min(REACH)).max(0.0).powi(2);
        let aside = self.veers[0] * bulge(share * length) - self.veers[1] * bulge((1.0 - share) * length);
        self.from.lerp(self.to, share) + aside * swing
    }

    /// The points between its ends that cut it into the fewest equal parts no longer than `spacing`.
    fn samples(&self, swing: f64, spacing: f64) -> Vec<DVec3> {
        let count = FINENESS * (self.from.distance(self.to) / spacing.min(1.0)).ceil() as usize;
        let fine: Vec<DVec3> = (0..=count).map(|at| self.at(at as f64 / count as f64, swing)).collect();
        let mut length = 0.0;
        let ends: Vec<f64> = fine
            .windows(2)
            .map(|pair| {
                length += pair[0].distance(pair[1]);
                length
            })
            .collect();
        let parts = (length / spacing - 1e-9).ceil();
        let sample = |part: u32| {
            let along = length * f64::from(part) / parts;
            let at = ends.partition_point(|&end| end < along);
            fine[at + 1].move_towards(fine[at], ends[at] - along)
        };
        (1..parts as u32).map(sample).collect()
    }
}

/// `land` limits slopes.
pub(crate) fn smooth(
    mesh: &mut NavMesh,
    path: &mut Path,
    spacing: f64,
    mut land: Option<TerrainGrid>,
) -> Result<()> {
    let corners = std::mem::take(&mut path.waypoints);
    path.waypoints.extend(corners.first().cloned());
    for (index, end) in corners.iter().enumerate().skip(1) {
        let (start, curve) = (&corners[index - 1], Curve::of(&corners, index));
        let bends = matches!(end.action, Action::Walk | Action::Fly | Action::Swim)
            && end.distance_from(start) > 1e-6;
        if bends
            && path.waypoints.len() as f64 + end.distance_from(start) / spacing.min(1.0)
                > MOST_WAYPOINTS as f64
        {
            return Err(QueryError::TooManyWaypoints { limit: MOST_WAYPOINTS });
        }
        let mut rounded = None;
        for swing in SWINGS.into_iter().filter(|_| bends) {
            let samples = curve.samples(swing, spacing);
            rounded = match end.action {
                Action::Walk => walked(mesh, [start, end], &samples, land.as_mut())?,
                _ => glided(mesh, [start, end], &samples)?,
            };
            if rounded.is_some() {
                break;
            }
        }
        let straight = || {
            let samples =
                if bends && end.action != Action::Walk { curve.samples(0.0, spacing) } else { Vec::new() };
            through(&samples, end)
        };
        path.waypoints.extend(rounded.unwrap_or_else(straight));
    }
    let measure = |waypoints: &[Waypoint], priced: bool| -> f64 {
        let weight = |waypoint| if priced { mesh.context.costs.of_waypoint(waypoint) } else { 1.0 };
        waypoints.windows(2).map(|pair| pair[1].distance_from(&pair[0]) * weight(&pair[1])).sum()
    };
    if path.length > 0.0 {
        path.length = measure(&path.waypoints, false);
        path.cost *= measure(&path.waypoints, true) / measure(&corners, true);
    }
    Ok(())
}

fn through(samples: &[DVec3], end: &Waypoint) -> Vec<Waypoint> {
    samples
        .iter()
        .map(|&point| Waypoint { position: point.into(), ..end.clone() })
        .chain([end.clone()])
        .collect()
}

/// The waypoints of a flown or swum curve, if the body gets along it and its labels stay the same.
fn glided(
    mesh: &mut NavMesh,
    [start, end]: [&Waypoint; 2],
    samples: &[DVec3],
) -> Result<Option<Vec<Waypoint>>> {
    let swims = end.action == Action::Swim;
    if end.labels.len() > usize::from(swims)
        || samples.iter().any(|&point| position("", point.into()).is_err())
    {
        return Ok(None);
    }
    let (waypoints, mut from) = (through(samples, end), start.position.into());
    let shuns = |kind| kind != Kind::Platform && !(swims && kind == Kind::Water);
    for to in waypoints.iter().map(|waypoint| DVec3::from(waypoint.position)) {
        let mut sweep = BodySweep::new(&mut mesh.context);
        if !sweep.sweeps(from, to, shuns)?
            || swims && !sweep.is_submerged(from, to)?
            || mesh.context.grazes(from, to, shuns)?
        {
            return Ok(None);
        }
        from = to;
    }
    Ok(Some(waypoints))
}

/// The waypoints of a walked curve, if the body gets along it over no dearer ground.
fn walked(
    mesh: &mut NavMesh,
    [start, end]: [&Waypoint; 2],
    samples: &[DVec3],
    mut land: Option<&mut TerrainGrid>,
) -> Result<Option<Vec<Waypoint>>> {
    let (Some(mut from), Some(last)) =
        (mesh.place_exactly(start.position.into())?, mesh.place_exactly(end.position.into())?)
    else {
        return Ok(None);
    };
    let (mut waypoints, mut length, mut cost) = (Vec::new(), 0.0, 0.0);
    let (step, fall) =
        (f64::from(mesh.context.rules.body.step) / SCALE, f64::from(mesh.context.rules.max_fall));
    for sample in samples.iter().map(Some).chain([None]) {
        let places = match sample {
            Some(point) => {
                let reach = (point.xz().distance(from.position.xz()) + 1.0) * step.max(fall);
                let places =
                    mesh.places_between(point.with_y(from.position.y - reach), from.position.y + reach)?;
                places
                    .into_iter()
                    .filter_map(|place| mesh.firm_place(place).transpose())
                    .collect::<Result<_>>()?
            }
            None => vec![last],
        };
        let mut found = None;
        for to in places {
            found = found.or(straight_route(mesh, from, to)?.map(|route| (route, to)));
        }
        // The rim of a ledge is no standing place, so a sample may have to be passed over, but only a few.
        let Some((route, to)) = found else {
            if sample.is_some_and(|point| {
                point.xz().distance(from.position.xz())
                    < 1.0 + f64::from(mesh.context.rules.body.radius) / SCALE
            }) {
                continue;
            }
            return Ok(None);
        };
        if let Some(land) = land.as_mut()
            && land.is_too_steep(mesh, from.position, to.position.xz())?
        {
            return Ok(None);
        }
        let walk = route.into_path(mesh, Status::Success, 0)?;
        (length, cost, from) = (length + walk.length, cost + walk.cost, to);
        waypoints.extend_from_slice(&walk.waypoints[1..]);
    }
    Ok((cost != NEVER && cost <= length * mesh.context.costs.of_waypoint(end) * 1.02 + 0.05)
        .then_some(waypoints))
}
