//! What stops a walker when no abler body gets through: the first obstacle on the straight line to the target, or
//! the reason why an end means no standing place.

use glam::{DVec3, Vec3Swizzles};

use super::in_volume;
use super::obstacle::{Cause, Obstacle, figure};
use super::probe::{Medium, Probe};
use super::remedy::forbidden;
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::collision::colliders::{Collider, Source};
use crate::geometry::tolerances::SKIN;

/// How far apart the line is probed, in blocks.
pub(super) const SAMPLE_SPACING: f64 = 1.0 / 16.0;
/// How far the line is followed, and how far up and down a wall or a pit is measured.
pub(super) const RANGE: f64 = 64.0;

/// Walks the body from `from` towards `to`, and names the first rule that stops it.
pub(super) fn first_obstacle(probe: &mut Probe, from: DVec3, to: DVec3) -> Result<Obstacle> {
    let length = from.xz().distance(to.xz());
    let heading = (to - from).with_y(0.0).normalize_or_zero();
    let labels = forbidden(probe.options);
    let radius = probe.radius;
    let mut at = from;
    for sample in 1..=(length.min(RANGE) / SAMPLE_SPACING).ceil() as u32 {
        let next = (from + heading * length.min(f64::from(sample) * SAMPLE_SPACING)).with_y(at.y);
        probe.gather(next, RANGE, RANGE)?;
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
                floor => return no_floor(probe, at, heading, to, floor),
            },
        };
        let next = next.with_y(floor.max.y);
        if let Some(spike) = probe.spike(at, next)? {
            return Ok(spike);
        }
        for label in &labels {
            if let Some(label_source) = probe.label_source(next, radius, label)? {
                return probe.blame(Obstacle::forbidden(at, label), Some(label_source), next.y);
            }
        }
        at = next;
    }
    not_joined(probe, from, at, to)
}

/// The answer when nothing on the line can be named.
pub(super) fn no_way_between(closest: DVec3, to: DVec3) -> Obstacle {
    let reason = format!("no way leads over the last {} blocks", figure(closest.distance(to)));
    Obstacle::new(Cause::NotJoined, closest, reason)
}

/// The highest solid that the body overlaps.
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
        && let Some(opening) = probe.narrow_opening(ahead, Medium::Ground)?
    {
        return Ok(Obstacle { at, ..opening });
    }
    let rise = top.max.y - at.y;
    let rise = if rise >= RANGE { format!("over {RANGE}") } else { figure(rise).to_string() };
    probe.high_step(at, &rise, highest(probe, next))
}

/// There is no floor within a drop of `at`: a gap if the floor comes back on the way, and else a fall.
fn no_floor(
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
    let samples = (edge.xz().distance(to.xz()).min(RANGE) / SAMPLE_SPACING) as u32;
    let mut width = 0.0;
    for point in (0..=samples).map(|sample| edge + heading * f64::from(sample) * SAMPLE_SPACING) {
        probe.gather(point, probe.drop + 1.0, 0.0)?;
        if let Some(unsent) =
            probe.solids(point, 2.0 * SKIN).find(|collider| collider.source == Source::Unsent)
        {
            return Ok(drop.unwrap_or_else(|| Obstacle::unsent(at, unsent.min)));
        }
        let has_floor = probe.over(point, 2.0 * SKIN).any(|collider| {
            collider.is_floor() && (at.y - probe.drop..=at.y + probe.step).contains(&collider.max.y)
        });
        if !has_floor {
            width += SAMPLE_SPACING;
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
    if end.xz().distance(to.xz()) > SAMPLE_SPACING || rise.abs() < 0.5 {
        return Ok(no_way_between(closest, to));
    }
    let (upper, side, way) = if rise > 0.0 { (to, "above", "up") } else { (end, "below", "down") };
    let reason = format!("the target is {} {side} this place, and no way leads {way}", figure(rise.abs()));
    probe.gather(upper, 1.0, 0.0)?;
    probe.blame(Obstacle::new(Cause::NotJoined, end, reason), probe.floor(upper, probe.radius), upper.y)
}

/// Why an end has no standing place.
pub(super) fn unresolved(probe: &mut Probe, end: &str, at: DVec3) -> Result<Obstacle> {
    probe.gather(at, RANGE, 0.0)?;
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
    if in_volume::needs_no_floor(probe, at)? {
        return in_volume::unresolved(probe, end, at);
    }
    if probe.options.mode == Mode::Aquatic {
        return Ok(lacks("has no water near it, and the mode is aquatic".into()));
    }
    let floor = match probe.floor(at, 2.0 * SKIN) {
        None => return Ok(lacks(format!("has no floor within {RANGE} below it"))),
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
    match probe.narrow_opening(feet, Medium::Ground)? {
        Some(opening) => Ok(named(opening)),
        None => probe.blame(lacks("has no room for the body near it".into()), highest(probe, feet), feet.y),
    }
}
