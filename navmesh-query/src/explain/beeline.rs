//! The obstacle when no body gets through: the first on the straight way on, or what an end lacks.

use glam::{DVec3, Vec3Swizzles};

use super::afloat;
use super::obstacle::{Cause, Obstacle, figure};
use super::probe::Probe;
use super::remedy::forbidden;
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::collision::colliders::{Collider, Source};
use crate::geometry::tolerances::SKIN;

pub(super) const AUTO_STEP_HEIGHT: f64 = 1.0 / 16.0;
/// How far the line is followed, and how far up and down a wall or a pit is measured.
pub(super) const SIGHT: f64 = 64.0;

pub(super) fn first_obstacle(probe: &mut Probe, from: DVec3, to: DVec3) -> Result<Obstacle> {
    let (length, heading) = (from.xz().distance(to.xz()), (to - from).with_y(0.0).normalize_or_zero());
    let (mut at, labels, radius) = (from, forbidden(probe.options), probe.radius);
    for stride in 1..=(length.min(SIGHT) / AUTO_STEP_HEIGHT).ceil() as u32 {
        let next = (from + heading * length.min(f64::from(stride) * AUTO_STEP_HEIGHT)).with_y(at.y);
        probe.look(next, SIGHT, SIGHT)?;
        if let Some(unsent) = probe.solids(next, radius).find(|collider| collider.source == Source::Unsent) {
            return Ok(Obstacle::unsent(at, unsent.min));
        }
        if let Some(door) = probe.closed_door(next, radius)? {
            return Ok(Obstacle { at, ..door });
        }
        let wall = std::iter::successors(highest(probe, next), |collider| {
            highest(probe, next.with_y(collider.max.y))
        });
        let floor = match wall.last() {
            Some(top) if top.max.y - at.y > probe.step + SKIN => return blocked(probe, at, next, top),
            Some(top) => {
                if let Some(ceiling) = probe.low_ceiling(at.with_y(top.max.y), radius)? {
                    return Ok(Obstacle { at, ..ceiling });
                }
                top
            }
            None => match probe.floor(next, radius) {
                Some(floor) if at.y - floor.max.y <= probe.drop + SKIN => floor,
                floor => return hollow(probe, at, heading, to, floor),
            },
        };
        let next = next.with_y(floor.max.y);
        if let Some(spike) = probe.spike(at, next)? {
            return Ok(spike);
        }
        for label in &labels {
            if let Some(bearer) = probe.bearer(next, radius, label)? {
                return probe.blame(Obstacle::forbidden(at, label), Some(bearer), next.y);
            }
        }
        at = next;
    }
    not_joined(probe, from, at, to)
}

pub(super) fn apart(closest: DVec3, to: DVec3) -> Obstacle {
    let reason = format!("no way leads over the last {} blocks", figure(closest.distance(to)));
    Obstacle::new(Cause::NotJoined, closest, reason)
}

fn highest(probe: &Probe, at: DVec3) -> Option<Collider> {
    probe.solids(at, probe.radius).max_by(|a, b| a.max.y.total_cmp(&b.max.y))
}

/// The body at `at` cannot go on to `next`, nor step up to `top`.
fn blocked(probe: &mut Probe, at: DVec3, next: DVec3, top: Collider) -> Result<Obstacle> {
    let is_open_below = probe.solids(next, probe.radius).all(|collider| collider.min.y >= at.y + 0.5);
    if is_open_below && let Some(ceiling) = probe.low_ceiling(next, probe.radius)? {
        return Ok(Obstacle { at, ..ceiling });
    }
    let ahead = next + (next - at).normalize_or_zero() * probe.radius;
    if probe.solids(ahead, 2.0 * SKIN).next().is_none()
        && let Some(opening) = probe.narrow_opening(ahead, true)?
    {
        return Ok(Obstacle { at, ..opening });
    }
    let rise = top.max.y - at.y;
    let rise = if rise >= SIGHT { format!("over {SIGHT}") } else { figure(rise).to_string() };
    probe.high_step(at, &rise, highest(probe, next))
}

/// There is no floor within a drop of `at`: a gap if the floor comes back on the way, and else a fall.
fn hollow(
    probe: &mut Probe,
    at: DVec3,
    heading: DVec3,
    to: DVec3,
    floor: Option<Collider>,
) -> Result<Obstacle> {
    let mut drop = None;
    if let Some(floor) = floor {
        drop = Some(probe.long_drop(at, at.y - floor.max.y, Some(floor))?);
    }
    let edge = at - heading * probe.radius;
    let strides = (edge.xz().distance(to.xz()).min(SIGHT) / AUTO_STEP_HEIGHT) as u32;
    let mut width = 0.0;
    for point in (0..=strides).map(|stride| edge + heading * f64::from(stride) * AUTO_STEP_HEIGHT) {
        probe.look(point, probe.drop + 1.0, 0.0)?;
        if let Some(unsent) =
            probe.solids(point, 2.0 * SKIN).find(|collider| collider.source == Source::Unsent)
        {
            return Ok(drop.unwrap_or_else(|| Obstacle::unsent(at, unsent.min)));
        }
        let has_floor = probe.over(point, 2.0 * SKIN).any(|collider| {
            collider.is_floor() && (at.y - probe.drop..=at.y + probe.step).contains(&collider.max.y)
        });
        if !has_floor {
            width += AUTO_STEP_HEIGHT;
        } else if width > 0.0 {
            let width = figure((width * 4.0_f64).round() / 4.0);
            return Ok(Obstacle::new(Cause::Gap, at, format!("a gap of {width} cannot be jumped here")));
        }
    }
    Ok(drop.unwrap_or_else(|| Obstacle::new(Cause::Gap, at, "the floor ends here, over nothing".into())))
}

/// The line is free, and ends over or under the target, or short of it.
fn not_joined(probe: &mut Probe, closest: DVec3, end: DVec3, to: DVec3) -> Result<Obstacle> {
    let rise = to.y - end.y;
    if end.xz().distance(to.xz()) > AUTO_STEP_HEIGHT || rise.abs() < 0.5 {
        return Ok(apart(closest, to));
    }
    let (upper, side, way) = if rise > 0.0 { (to, "above", "up") } else { (end, "below", "down") };
    let reason = format!("the target is {} {side} this place, and no way leads {way}", figure(rise.abs()));
    probe.look(upper, 1.0, 0.0)?;
    probe.blame(Obstacle::new(Cause::NotJoined, end, reason), probe.floor(upper, probe.radius), upper.y)
}

/// Why an end has no standing place.
pub(super) fn unresolved(probe: &mut Probe, end: &str, at: DVec3) -> Result<Obstacle> {
    probe.look(at, SIGHT, 0.0)?;
    let lacks = |why: String| Obstacle::new(Cause::NoStandingPlace, at, format!("{end} {why}"));
    let named =
        |obstacle: Obstacle| Obstacle { reason: format!("at {end}, {}", obstacle.reason), ..obstacle };
    if probe.read(at.floor().as_ivec3().into(), |_| ())?.is_none() {
        return Ok(named(Obstacle::unsent(at, at)));
    }
    let around = probe.solids(at, 2.0 * SKIN).find(|collider| collider.min.y <= at.y + SKIN);
    if around.is_some() {
        let wanted = if probe.options.mode == Mode::Walk { "standing place" } else { "room for the body" };
        return probe.blame(lacks(format!("is inside a solid, with no {wanted} near")), around, at.y);
    }
    if afloat::needs_no_floor(probe, at)? {
        return afloat::unresolved(probe, end, at);
    }
    let floor = match probe.floor(at, 2.0 * SKIN) {
        None => return Ok(lacks(format!("has no floor within {SIGHT} below it"))),
        Some(floor) if at.y - floor.max.y > 4.0 => {
            let why = format!("is {} above the floor, and may be at most 4", figure(at.y - floor.max.y));
            return probe.blame(lacks(why), Some(floor), at.y);
        }
        Some(floor) => floor,
    };
    let feet = at.with_y(floor.max.y);
    if let Some(ceiling) = probe.low_ceiling(feet, 2.0 * SKIN)? {
        return Ok(named(ceiling));
    }
    match probe.narrow_opening(feet, true)? {
        Some(opening) => Ok(named(opening)),
        None => probe.blame(lacks("has no room for the body near it".into()), highest(probe, feet), feet.y),
    }
}
