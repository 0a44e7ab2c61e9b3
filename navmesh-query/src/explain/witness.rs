//! Follows an abler body's path with the real body, to the place that the real one cannot get past.

use glam::DVec3;

use super::in_volume;
use super::obstacle::{Cause, Obstacle, figure};
use super::probe::{Medium, Probe};
use super::remedy::{forbidden, names};
use super::trials::Trials;
use crate::api::answer::{Action, Path, Waypoint};
use crate::api::error::Result;
use crate::api::options::Options;
use crate::api::request::Trip;
use crate::context::rules::Rules;
use crate::geometry::tolerances::{SCALE, SKIN};

/// How far apart the path is probed, in blocks. No body gets past the thinnest block between two samples.
const SPACING: f64 = 0.1;
const MOST_SAMPLES: f64 = 50_000.0;

/// The obstacle on the `witness` path, which the options `remedy` gave, that stops the real body.
pub(super) fn first_obstacle(
    probe: &mut Probe,
    trials: &mut Trials,
    trip: &Trip,
    remedy: &Options,
    witness: &Path,
) -> Result<Option<Obstacle>> {
    let spacing = SPACING.max(witness.length / MOST_SAMPLES);
    let sampled = trials.path(remedy, trip, spacing)?;
    let samples = &cut_flights(&sampled.as_ref().unwrap_or(witness).waypoints, spacing);
    let Some(first) = samples.first() else { return Ok(None) };
    let forbidden = forbidden(probe.options);
    let mut follower = Follower { probe, remedy, forbidden, has_left_forbidden: false };

    // Each obstacle, after the last place before it that was free.
    let mut obstacles = Vec::new();
    let mut was_free = true;
    for (from, to) in std::iter::once(first).chain(samples).zip(samples) {
        let found = follower.obstacle(from, to)?;
        let is_free = found.is_none();
        obstacles.extend(found.filter(|_| was_free).map(|obstacle| (from.position, obstacle)));
        was_free = is_free;
    }
    // The real body may have another way round the early ones: the last that it gets to is what stops it.
    // A binary search finds that one.
    let (mut reached, mut beyond) = (0, obstacles.len());
    while beyond > reached + 1 {
        let middle = reached.midpoint(beyond);
        let arrives = trials.arrives(trials.given, &Trip::new(trip.from, obstacles[middle].0))?;
        *(if arrives { &mut reached } else { &mut beyond }) = middle;
    }
    Ok(obstacles.into_iter().nth(reached).map(|(_, obstacle)| obstacle))
}

/// `spacing` cuts only walks. This cuts the straight stretches through air and water as finely.
fn cut_flights(waypoints: &[Waypoint], spacing: f64) -> Vec<Waypoint> {
    let mut samples: Vec<Waypoint> = Vec::with_capacity(waypoints.len());
    for waypoint in waypoints {
        if let Some(before) = samples.last().filter(|_| waypoint.action.is_in_volume()) {
            let (from, to) = (DVec3::from(before.position), DVec3::from(waypoint.position));
            let pieces = (from.distance(to) / spacing).ceil();
            let between = (1..pieces as u32).map(|piece| from.lerp(to, f64::from(piece) / pieces));
            samples.extend(between.map(|point| Waypoint { position: point.into(), ..waypoint.clone() }));
        }
        samples.push(waypoint.clone());
    }
    samples
}

/// The real body, as it follows the witness.
struct Follower<'a, 'b> {
    probe: &'a mut Probe<'b>,
    remedy: &'a Options,
    forbidden: Vec<String>,
    /// A body that starts in forbidden ground may walk out of it.
    has_left_forbidden: bool,
}

impl Follower<'_, '_> {
    /// What keeps the real body from one short stretch. Only rules that the remedy eases are looked at.
    fn obstacle(&mut self, before: &Waypoint, after: &Waypoint) -> Result<Option<Obstacle>> {
        let (from, to) = (DVec3::from(before.position), DVec3::from(after.position));
        let (given, remedy) = (self.probe.options, self.remedy);
        let radius = f64::from(Rules::new(remedy)?.body.radius) / SCALE;
        self.probe.gather(to, 1.0, (from.y - to.y).clamp(0.0, 16.0))?;
        if let Some(obstacle) = self.forbidden_label(from, after, radius)? {
            return Ok(Some(obstacle));
        }
        let probe = &mut *self.probe;
        match after.action {
            Action::Climb if !given.can_climb => {
                let reason = "the way leads over something to climb, and canClimb is off".into();
                let rung = if to.y < from.y { from.y - 0.5 } else { from.y };
                let mut obstacle = Obstacle::new(Cause::NeedsClimbing, from, reason);
                for y in [rung, rung - 1.0, rung + 1.0] {
                    let cell = to.with_y(y).floor().as_ivec3().into();
                    if probe.read(cell, |block| block.is_special())? == Some(true) {
                        obstacle = probe.blame_block(obstacle, cell)?;
                        break;
                    }
                }
                return Ok(Some(obstacle));
            }
            Action::Jump if !given.can_jump => {
                let reason = "the way leads across a gap, and canJump is off".into();
                return Ok(Some(Obstacle::new(Cause::Gap, from, reason)));
            }
            Action::Jump if remedy.max_gap != given.max_gap => {
                if let Some(gap) = probe.wide_gap(from, to)? {
                    return Ok(Some(gap));
                }
            }
            Action::Jump if from.y - to.y > probe.drop + SKIN => {
                return probe.long_drop(from, from.y - to.y, probe.floor(to, radius)).map(Some);
            }
            Action::Climb if remedy.can_climb_walls != given.can_climb_walls => {
                if let Some(wall) = probe.bare_wall(from, to)? {
                    return Ok(Some(wall));
                }
            }
            Action::Walk if to.y - from.y > probe.step + SKIN && eases_step(given, remedy) => {
                let top = probe.floor(to, radius + 2.0 * SKIN);
                return probe.high_step(from, &figure(to.y - from.y).to_string(), top).map(Some);
            }
            Action::Walk if from.y - to.y > probe.drop + SKIN && remedy.max_drop != given.max_drop => {
                return probe.long_drop(from, from.y - to.y, probe.floor(to, radius)).map(Some);
            }
            Action::Walk | Action::Jump | Action::Climb | Action::Custom | Action::Fly | Action::Swim => {}
        }
        if after.action.is_on_foot()
            && let Some(spike) = probe.spike(from, to)?
        {
            return Ok(Some(spike));
        }
        if (remedy.can_open_doors, &remedy.opens) != (given.can_open_doors, &given.opens)
            && let Some(obstacle) = probe.door_on_stretch(from, to, after.action, radius)?
        {
            return Ok(Some(Obstacle { at: from, ..obstacle }));
        }
        let is_in_volume = after.action.is_in_volume() || !given.mode.walks();
        if remedy.radius != given.radius
            && let Some(obstacle) =
                probe.narrow_opening(to, if is_in_volume { Medium::Volume } else { Medium::Ground })?
        {
            return Ok(Some(obstacle));
        }
        if remedy.height == given.height {
            return Ok(None);
        }
        if is_in_volume {
            return Ok(
                in_volume::low_ceiling(probe, to, radius)?.map(|obstacle| Obstacle { at: from, ..obstacle })
            );
        }
        // A body rises before a step and a jump, and is still high just past a ledge.
        let top = if after.action == Action::Custom { to.y } else { from.y.max(to.y) };
        for share in if after.action == Action::Custom { &[1.0][..] } else { &[1.0, 0.5, 0.0] } {
            let at = from.lerp(to, *share).with_y(top);
            if at.distance(to) > 2.0 * SPACING {
                probe.gather(at, 0.0, 0.0)?;
            }
            if let Some(obstacle) = probe.low_ceiling(at, radius)? {
                return Ok(Some(Obstacle { at: from, ..obstacle }));
            }
        }
        Ok(None)
    }

    /// A label of the stretch that the real body may not cross, unless it is still on its way out of it.
    fn forbidden_label(&mut self, from: DVec3, after: &Waypoint, radius: f64) -> Result<Option<Obstacle>> {
        if self.remedy.costs == self.probe.options.costs {
            return Ok(None);
        }
        let label = after.labels.iter().find(|label| self.forbidden.iter().any(|key| names(key, label)));
        let to = DVec3::from(after.position);
        self.has_left_forbidden |= label.is_none() && from != to || after.action != Action::Walk;
        let starts_outside =
            |probe: &mut Probe, label| probe.label_source(from, radius, label).map(|by| by.is_none());
        let Some(label) = label else { return Ok(None) };
        if !self.has_left_forbidden && !starts_outside(self.probe, label)? {
            return Ok(None);
        }
        let label_source = self.probe.label_source(to, radius + 2.0 * SKIN, label)?;
        self.probe.blame(Obstacle::forbidden(from, label), label_source, to.y).map(Some)
    }
}

fn eases_step(given: &Options, remedy: &Options) -> bool {
    (given.can_jump, given.jump_height, given.step_height)
        != (remedy.can_jump, remedy.jump_height, remedy.step_height)
}
