//! What stops a body that flies or swims. It needs no floor, so steps, drops and gaps mean nothing to it.

use glam::DVec3;
use navmesh_build::Labels;

use super::obstacle::{Cause, Obstacle, figure};
use super::on_foot::{RANGE, SAMPLE_SPACING, no_way_between};
use super::probe::{Medium, Probe};
use crate::api::error::Result;
use crate::api::options::Mode;
use crate::collision::colliders::{Collider, Kind};
use crate::geometry::tolerances::SKIN;

/// Whether the body flies, or swims at a position that has been [gathered](Probe::gather).
pub(super) fn needs_no_floor(probe: &mut Probe, at: DVec3) -> Result<bool> {
    Ok(match probe.options.mode {
        Mode::Fly => true,
        Mode::Swim | Mode::Aquatic => probe.label_source(at, 2.0 * SKIN, "water")?.is_some(),
        Mode::Walk => false,
    })
}

/// A flyer also keeps out of water and lava.
fn stops(probe: &Probe, collider: &Collider) -> bool {
    let is_fluid = matches!(collider.kind, Kind::Water | Kind::Touch(Labels::LAVA));
    collider.is_solid() || is_fluid && probe.options.mode == Mode::Fly
}

/// Something that stops the body at a position.
fn collider_hit(probe: &Probe, at: DVec3, radius: f64) -> Option<Collider> {
    probe
        .over(at, radius)
        .find(|collider| stops(probe, collider) && collider.is_between(at.y, at.y + probe.height))
}

/// The first obstacle on the straight line.
pub(super) fn first_obstacle(probe: &mut Probe, from: DVec3, to: DVec3) -> Result<Obstacle> {
    let length = from.distance(to);
    let radius = probe.radius;
    let mut at = from;
    let swims = probe.options.mode != Mode::Fly;
    for sample in 1..=(length.min(RANGE) / SAMPLE_SPACING).ceil() as u32 {
        let next = from.move_towards(to, f64::from(sample) * SAMPLE_SPACING);
        probe.gather(next, 1.0, if swims { RANGE } else { 0.0 })?;
        if let Some(door) = probe.closed_door(next, radius)? {
            return Ok(Obstacle { at, ..door });
        }
        if let Some(collider) = collider_hit(probe, next, radius) {
            if probe.options.mode.walks()
                && let Some(bank) = high_bank(probe, at, next)?
            {
                return Ok(bank);
            }
            let what = if collider.is_solid() { "a solid" } else { "a fluid" };
            let way = if swims { "no water" } else { "no flight" };
            let reason = format!("{what} is in the way, and {way} leads round it");
            return probe.blame(
                Obstacle::new(Cause::NotJoined, at, reason),
                Some(collider),
                next.y.max(collider.min.y),
            );
        }
        if !needs_no_floor(probe, next - DVec3::Y * 2.0 * SKIN)? && !needs_no_floor(probe, next)? {
            let reason = format!("the water ends {} short of the target", figure(at.distance(to)));
            return Ok(Obstacle::new(Cause::NotJoined, at, reason));
        }
        at = next;
    }
    Ok(no_way_between(from, to))
}

/// The wall at `next`, if a swimmer at `at` is at the surface and cannot climb out on to it.
fn high_bank(probe: &mut Probe, at: DVec3, next: DVec3) -> Result<Option<Obstacle>> {
    let radius = probe.radius;
    let surface = at.y.floor() + 1.0;
    let highest = |y: f64| probe.solids(next.with_y(y), radius).max_by(|a, b| a.max.y.total_cmp(&b.max.y));
    let top = std::iter::successors(highest(next.y), |collider| highest(collider.max.y)).last();
    let Some(top) = top.filter(|top| (1.0 + SKIN..RANGE).contains(&(top.max.y - surface))) else {
        return Ok(None);
    };
    let over = at.with_y(surface);
    if needs_no_floor(probe, over)? || collider_hit(probe, over, radius).is_some() {
        return Ok(None);
    }
    let reason =
        format!("bank {} is higher than the 1 that a swimmer climbs out on to", figure(top.max.y - surface));
    probe.blame(Obstacle::new(Cause::HighStep, at, reason), Some(top), surface + 1.0).map(Some)
}

/// A ceiling that is too low even if the body sinks as far as it can.
pub(super) fn low_ceiling(probe: &mut Probe, at: DVec3, radius: f64) -> Result<Option<Obstacle>> {
    probe.gather(at, probe.height, 0.0)?;
    let below =
        probe.over(at, radius).filter(|collider| stops(probe, collider) && collider.max.y <= at.y + SKIN);
    match below.map(|collider| collider.max.y).reduce(f64::max) {
        Some(floor) => probe.low_ceiling(at.with_y(floor), radius),
        None => Ok(None),
    }
}

/// Why the body fits nowhere near an end that is in no solid.
pub(super) fn unresolved(probe: &mut Probe, end: &str, at: DVec3) -> Result<Obstacle> {
    let lacks = |why: &str| Obstacle::new(Cause::NoStandingPlace, at, format!("{end} {why}"));
    let around = collider_hit(probe, at, 2.0 * SKIN).filter(|collider| collider.min.y <= at.y + SKIN);
    if around.is_some() {
        return probe.blame(lacks("is inside a fluid, with no air for the body near"), around, at.y);
    }
    let tight = match low_ceiling(probe, at, 2.0 * SKIN)? {
        None => probe.narrow_opening(at, Medium::Volume)?,
        ceiling => ceiling,
    };
    match tight {
        Some(tight) => Ok(Obstacle { reason: format!("at {end}, {}", tight.reason), ..tight }),
        None => probe.blame(
            lacks("has no room for the body near it"),
            collider_hit(probe, at, probe.radius),
            at.y,
        ),
    }
}
