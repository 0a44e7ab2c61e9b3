//! Noticing that a path has failed, and what is done about it.

use glam::{DVec3, Vec3Swizzles};
use navmesh_query::{Action, Mode, QueryError, Status, Trip, Waypoint};

use super::errand::{Errand, Pace};
use super::{Agent, Need, Setting};
use crate::crowd::course::Course;
use crate::crowd::grid::Presence;
use crate::crowd::planning::may_pass;
use crate::crowd::report::AgentEventKind;

/// Ticks between two checks of a path.
const CHECK_EVERY: u64 = 5;
/// Further than this from its line it mends its path; further than that it plans anew.
pub(super) const ASTRAY: f64 = 2.5;
const DISPLACED: f64 = 5.0;
/// A mended path rejoins the old one at least this far on.
const REJOIN: f64 = 3.0;
/// The ticks after a mend in which it keeps exactly to the new line (more after setbacks), and in which it does
/// not mend again.
const STRICT_TICKS: u32 = 5;
const MEND_EVERY: u64 = 8;
/// It is stuck after this many ticks within `PROGRESS` of one place: alone, and held up by others.
const PATIENCE: u32 = 60;
const PATIENCE_IN_A_CROWD: u32 = 600;
const PROGRESS: f64 = 1.5;
/// It is stuck too when its way has grown longer this often without its getting any nearer.
const MOST_SETBACKS: u32 = 12;

#[derive(Default)]
pub(super) struct Trouble {
    /// Whether its path needs mending.
    pub is_lost: bool,
    /// Ticks for which it must keep to its line.
    pub strict: u32,
    /// Grows while others hold it up.
    pub impatience: u32,
    /// Ticks in a row in which the ground held it up.
    barred: u32,
    next_mend: u64,
    /// Where it has been since `stalled` ticks, and whether others held it up in that time.
    anchor: DVec3,
    stalled: u32,
    was_crowded: bool,
    /// Whether it has said that it is stuck there.
    has_told: bool,
    /// The shortest way that a mend has left it, and the mends since that made it longer.
    nearest: Option<f64>,
    setbacks: u32,
}

impl Trouble {
    pub fn note_step(&mut self, is_held_up: bool, is_barred: bool) {
        self.impatience = if is_held_up { self.impatience + 1 } else { self.impatience.saturating_sub(1) };
        self.was_crowded |= is_held_up;
        self.barred = if is_barred { self.barred + 1 } else { 0 };
        self.is_lost |= self.barred >= 2;
    }
}

impl Agent {
    /// Checks the rest of its path when that is due, and mends it if it has come off.
    pub(super) fn keep_course(&mut self, setting: &Setting, me: &Presence) {
        let Some(course) = &self.course else { return };
        let (here, stretch) = (self.stance.at.xz(), &course.stretch);
        let off = match stretch.action {
            Action::Custom | Action::Fly | Action::Swim => 0.0,
            _ => here.distance(stretch.foot(here).1),
        };
        let is_kept_path = matches!(self.errand, Errand::Along { .. });
        if off > DISPLACED && !is_kept_path {
            return self.lose_course();
        }
        let must_mend = (self.trouble.is_lost || off > ASTRAY) && setting.now >= self.trouble.next_mend;
        let is_due = must_mend || (setting.now + u64::from(me.slot)).is_multiple_of(CHECK_EVERY);
        let outcome = match is_due && !is_kept_path && !course.is_checked_at(setting.land.world) {
            true => self.check_course(setting, off),
            false => Ok(()),
        };
        let outcome = outcome.and_then(|()| if must_mend { self.mend(setting, off) } else { Ok(()) });
        if outcome.is_err_and(|error| !may_pass(&error)) {
            self.lose_course();
        }
    }

    fn check_course(&mut self, setting: &Setting, off: f64) -> Result<(), QueryError> {
        let Some(course) = &mut self.course else { return Ok(()) };
        let from = match course.stretch.action {
            Action::Walk if off < 1e-6 && self.stance.floor.is_finite() => Some(self.stance.footing()),
            Action::Fly | Action::Swim if course.manoeuvre().is_none() => Some(self.stance.at),
            _ => None,
        };
        let (land, mode) = (setting.land, course.mode);
        let Some(blocked) =
            course.first_blocked(land.world, from, || land.pathfinder(&self.profile, mode))?
        else {
            return Ok(());
        };
        // A body in the air is best off going on, but one on a ladder or a link falls with what held it.
        let needs_hold = matches!(course.stretch.action, Action::Climb | Action::Custom);
        if course.commitment().is_some_and(|rest| !needs_hold || blocked + 1 >= rest.len()) {
            self.plan_again();
        } else {
            self.lose_course();
        }
        Ok(())
    }

    /// Whether it may go on with a stretch that is no walk. A manoeuvre that has not left the ground is checked
    /// first, since the world may have changed after the path's last check.
    pub(super) fn may_take_off(&mut self, setting: &Setting) -> bool {
        let Some(course) = &self.course else { return false };
        let is_kept_path = matches!(self.errand, Errand::Along { .. });
        // A game may take a few ticks to make its body jump.
        let is_yet_to_jump = course.stretch.action == Action::Jump
            && self.reported.is_some()
            && self.stance.is_grounded()
            && course.stretch.foot(self.stance.at.xz()).0 < course.stretch.length / 2.0;
        let is_due = (is_kept_path || !course.is_checked_at(setting.land.world))
            && (course.commitment().is_none() || is_yet_to_jump);
        let Some(manoeuvre) = course.manoeuvre().filter(|_| is_due) else { return true };
        let pathfinder = setting.land.pathfinder(&self.profile, course.mode);
        match pathfinder.and_then(|mut pathfinder| pathfinder.check_occlusion(manoeuvre, 0)) {
            Ok(None) => return true,
            Err(error) if may_pass(&error) => {}
            Ok(Some(_)) | Err(_) if is_kept_path => {}
            Ok(Some(_)) | Err(_) => self.lose_course(),
        }
        false
    }

    /// Drops its path but for its commitment, and asks for another.
    pub(super) fn plan_again(&mut self) {
        let rest = self.course.take().and_then(Course::cut_short);
        self.lose_course();
        self.course = rest;
    }

    /// Drops its path, and asks for another.
    pub(super) fn lose_course(&mut self) {
        self.course = None;
        self.trouble.is_lost = false;
        match &mut self.errand {
            Errand::Idle => {}
            Errand::Along { is_fresh, .. } => *is_fresh = true,
            _ => self.need = self.need.or(Some(Need::Detour)),
        }
    }

    /// Finds a short way from where it is back on to its path.
    fn mend(&mut self, setting: &Setting, off: f64) -> Result<(), QueryError> {
        let (from, is_on_line) = (self.departure(), off <= self.line_tolerance());
        let Some(course) = &mut self.course else { return Ok(()) };
        self.trouble.next_mend = setting.now + MEND_EVERY;
        (self.trouble.is_lost, self.trouble.barred) = (false, 0);
        if course.manoeuvre().is_some() {
            // A manoeuvre cannot be mended half way, and is given up only if the body has left it.
            if off > ASTRAY {
                self.lose_course();
            }
            return Ok(());
        }
        let is_kept_path = matches!(self.errand, Errand::Along { .. });
        if is_kept_path && off > ASTRAY {
            course.join(from);
        }
        let (index, end) = course.rejoining(from, if is_kept_path { 0.0 } else { REJOIN });
        let mut pathfinder = setting.land.pathfinder(&self.profile, course.mode)?;
        // Going round what blocks a kept path would be planning, which is its owner's to do.
        if is_kept_path
            && (is_on_line && course.mode == Mode::Walk && self.reported.is_none()
                || pathfinder.check_occlusion(course.up_to(index), 0)?.is_some())
        {
            return Ok(());
        }
        let mut path = pathfinder.find(&Trip::new(from.into(), end.into()))?;
        let arrives = path.waypoints.last().is_some_and(|last| end.distance(last.position.into()) < 0.3);
        if path.status != Status::Success || !arrives {
            if !is_kept_path {
                self.lose_course();
            }
            return Ok(());
        }
        if path.length == 0.0 {
            // Right against a step, its top counts as where the body is.
            path.waypoints.iter_mut().for_each(|waypoint| waypoint.position[1] = from.y);
        }
        let before = course.remaining(from);
        course.splice(starting_at(from, path.waypoints, course.mode), index, setting.land.world);
        let (after, trouble) = (course.remaining(from), &mut self.trouble);

        if trouble.nearest.is_none_or(|nearest| before < nearest - 1.0) {
            (trouble.nearest, trouble.setbacks) = (Some(before), 0);
        }
        trouble.setbacks += u32::from(after > before + 1.0);
        trouble.strict = STRICT_TICKS * (1 + trouble.setbacks * trouble.setbacks);
        Ok(())
    }

    /// Says `stuck` when it has had a path for long and got nowhere.
    pub(super) fn mind_progress(&mut self, now: u64, pace: &Pace) {
        let (at, trouble) = (self.reported.unwrap_or(self.stance.at), &mut self.trouble);
        let movement = &self.profile.spec.movement;
        // Half a second at its slowest.
        let progress = (self.profile.spec.walk_speed.min(movement.fly_speed).min(movement.swim_speed) / 2.0)
            .min(PROGRESS);
        if (at - trouble.anchor).with_y((at.y - trouble.anchor.y) / 1.5).length_squared()
            > progress * progress
        {
            (trouble.anchor, trouble.stalled, trouble.was_crowded, trouble.has_told) = (at, 0, false, false);
        }
        let is_trying = self.course.is_some() || self.need.is_some() && !self.is_queued;
        trouble.stalled += u32::from(is_trying && pace.most > self.profile.walk / 2.0);
        // One that turns or speeds up slowly is given the time for it.
        let sluggishness = (180.0 / movement.max_turn + 1.0 / movement.acceleration) as u32;
        let patience = sluggishness + if trouble.was_crowded { PATIENCE_IN_A_CROWD } else { PATIENCE };
        trouble.is_lost |=
            is_trying && trouble.stalled > patience / 2 && now >= trouble.next_mend + 2 * MEND_EVERY;
        if trouble.stalled > patience || trouble.setbacks > MOST_SETBACKS {
            self.give_up();
        }
    }

    /// A trip ends here. Any other order stands, and is tried again.
    pub(super) fn give_up(&mut self) {
        let has_told = self.trouble.has_told;
        self.trouble = Trouble { anchor: self.trouble.anchor, has_told: true, ..Trouble::default() };
        if !has_told {
            self.tell(AgentEventKind::Stuck);
        }
        match self.errand {
            Errand::Along { .. } if !self.is_buried => {}
            Errand::WalkTo { .. } | Errand::Along { .. } => self.end_errand(),
            _ => (self.course, self.need) = (None, None),
        }
    }

    pub(super) fn lie_buried(&mut self) {
        (self.motion.speed, self.motion.rise) = (0.0, 0.0);
        if matches!(self.errand, Errand::WalkTo { .. } | Errand::Along { .. }) {
            self.give_up();
        }
        (self.course, self.need) = (None, None);
    }
}

/// A path's waypoints, from exactly where the body is: a search starts at the nearest standing place.
pub(super) fn starting_at(from: DVec3, mut waypoints: Vec<Waypoint>, mode: Mode) -> Vec<Waypoint> {
    let is_there = |first: &Waypoint| DVec3::from(first.position).xz().distance(from.xz()) < 1e-9;
    if mode == Mode::Walk && !waypoints.first().is_some_and(is_there) || waypoints.len() < 2 {
        waypoints.insert(0, Waypoint::new(from.into(), Action::Walk));
    }
    waypoints
}
