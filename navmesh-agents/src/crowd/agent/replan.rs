//! Keeping a path good: validation after edits, local repair when the agent has come off it, and replanning.

use glam::{DVec3, Vec3Swizzles};
use navmesh_query::internal::MoveKind;
use navmesh_query::internal::tolerances::AGENT_HEIGHT_TOLERANCE;
use navmesh_query::{Action, Mode, QueryError, Status, Trip, Waypoint};

use super::task::Task;
use super::{Agent, PathRequest};
use crate::crowd::context::TickContext;
use crate::crowd::controller::Stance;
use crate::crowd::horde::ticks_to_search;
use crate::crowd::path_cursor::{PathCursor, Stretch};
use crate::crowd::planning::is_transient;
use crate::crowd::snapshot::AgentSnapshot;

/// Ticks between two checks of a path.
const CHECK_EVERY: u64 = 5;
/// The same for the few blocks by which a follower joins a trail. It mostly joins another sooner.
const CHECK_LEAD_EVERY: u64 = 20;
/// Further than this from its line, an agent repairs its path.
pub(super) const OFF_PATH: f64 = 2.5;
/// Further than this, it plans anew.
const DISPLACED: f64 = 5.0;
/// A repair rejoins the path at least this far on.
const REJOIN: f64 = 3.0;
/// How near that waypoint the repair must end.
const REJOIN_TOLERANCE: f64 = 0.3;
/// Others may push a body a hair beyond the navmesh, past an edge that its rules do not let it back over. One that has
/// stalled for so many ticks is put on the navmesh, if that is this near.
const WEDGED_TICKS: u32 = 30;
const HAIR: f64 = 0.01;

impl Agent {
    /// Checks the rest of its path when that is due, and repairs it if the agent has come off it.
    pub(super) fn maintain_path(&mut self, context: &TickContext, me: &AgentSnapshot) {
        self.maintain_trail(context, me);
        let Some(cursor) = &self.cursor else { return };
        let here = self.stance.at.xz();
        let stretch = &cursor.stretch;
        let off = match stretch.kind {
            MoveKind::Walk | MoveKind::Jump | MoveKind::Climb => here.distance(stretch.nearest(here)),
            MoveKind::Link | MoveKind::Fly | MoveKind::Swim => 0.0,
        };
        let is_kept_path = self.is_on_kept_path();
        if off > DISPLACED && !is_kept_path {
            return self.drop_path();
        }
        let must_repair = (self.stuck.needs_repair || off > self.motion.lane.off_path())
            && context.now >= self.stuck.next_repair;
        // Slots stagger the checks, so that each tick has its share.
        let is_its_turn = (context.now + u64::from(me.slot)).is_multiple_of(CHECK_EVERY);
        let is_current = is_kept_path || cursor.stamps.are_current(context.search.world);
        let outcome = match cursor.lead() {
            _ if is_current => Ok(()),
            _ if self.was_carried => self.check_path(context, off),
            None if is_its_turn || must_repair => self.check_path(context, off),
            Some([_, ..]) if is_its_turn => self.check_lead(context),
            None | Some(_) => Ok(()),
        };
        let outcome =
            outcome.and_then(|()| if must_repair { self.repair_path(context, off) } else { Ok(()) });
        if outcome.is_err_and(|error| !is_transient(&error)) {
            self.drop_path();
        }
    }

    /// Takes the next leg of a trail. If that is blocked further on, it asks for another and walks on meanwhile.
    fn maintain_trail(&mut self, context: &TickContext, me: &AgentSnapshot) {
        let world = context.search.world;
        let Some(cursor) = self.cursor.as_mut().filter(|cursor| cursor.onward.is_some()) else { return };
        if (context.now + u64::from(me.slot)).is_multiple_of(CHECK_EVERY) && cursor.is_trail_blocked() {
            self.path_request = Some(PathRequest::Replan);
        }
        cursor.extend_leg(world);
    }

    /// Asks for another path if an edit has blocked its way on to a trail.
    fn check_lead(&mut self, context: &TickContext) -> Result<(), QueryError> {
        let Some(cursor) = &self.cursor else { return Ok(()) };
        if matches!(self.task, Task::Follow(_)) && context.now < self.lead_checked + CHECK_LEAD_EVERY {
            return Ok(());
        }
        self.lead_checked = context.now;
        let lead = cursor.up_to(cursor.next() - 1 + cursor.lead().map_or(0, <[_]>::len));
        if context.search.pathfinder(&self.profile, cursor.mode)?.check_occlusion(lead, 0)?.is_some() {
            self.path_request.get_or_insert(PathRequest::Replan);
        }
        Ok(())
    }

    /// Gives up a path that an edit has blocked. `off` is the agent's distance from its line.
    fn check_path(&mut self, context: &TickContext, off: f64) -> Result<(), QueryError> {
        let Some(cursor) = &mut self.cursor else { return Ok(()) };
        // The check starts from the body if that is exactly on its stretch.
        let from = match cursor.stretch.kind {
            MoveKind::Walk => {
                (off < 1e-6 && self.stance.floor.is_finite()).then(|| self.stance.ground_point())
            }
            MoveKind::Fly | MoveKind::Swim => cursor.traversal().is_none().then_some(self.stance.at),
            MoveKind::Jump | MoveKind::Climb | MoveKind::Link => None,
        };
        let search = context.search;
        let mode = cursor.mode;
        let Some(blocked) =
            cursor.first_blocked(search.world, from, || search.pathfinder(&self.profile, mode))?
        else {
            return Ok(());
        };
        // A body in the air is best off going on, but one on a ladder or a link falls with what held it.
        let needs_hold = match cursor.stretch.kind {
            MoveKind::Climb | MoveKind::Link => true,
            MoveKind::Walk | MoveKind::Jump | MoveKind::Fly | MoveKind::Swim => false,
        };
        if cursor.committed_traversal().is_some_and(|rest| !needs_hold || blocked + 1 >= rest.len()) {
            self.replan();
        } else {
            self.drop_path();
        }
        Ok(())
    }

    /// Whether it may go on with a stretch that is no walk. A traversal that has not left the ground is checked
    /// first, since the world may have changed after the path's last check.
    pub(super) fn may_take_off(&mut self, context: &TickContext) -> bool {
        let Some(cursor) = &self.cursor else { return false };
        let is_kept_path = self.is_on_kept_path();
        // A game may take a few ticks to make its body jump.
        let is_yet_to_jump = cursor.stretch.kind == MoveKind::Jump
            && self.reported.is_some()
            && self.stance.is_grounded()
            && cursor.stretch.progress(self.stance.at.xz()) < cursor.stretch.length / 2.0;
        let is_due = (is_kept_path || !cursor.stamps.are_current(context.search.world))
            && (cursor.committed_traversal().is_none() || is_yet_to_jump);
        let Some(traversal) = cursor.traversal().filter(|_| is_due) else { return true };
        let pathfinder = context.search.pathfinder(&self.profile, cursor.mode);
        match pathfinder.and_then(|mut pathfinder| pathfinder.check_occlusion(traversal, 0)) {
            Ok(None) => return true,
            Err(error) if is_transient(&error) => {}
            Ok(Some(_)) | Err(_) if is_kept_path => {}
            Ok(Some(_)) | Err(_) => self.drop_path(),
        }
        false
    }

    /// Whether the step from `before` went over a drop that it cannot undo, and that does not lead to the end of its
    /// stretch. One that has left its line may have come back to it on another floor.
    pub(super) fn has_dropped_astray(
        &mut self,
        context: &TickContext,
        before: &Stance,
        stretch: &Stretch,
    ) -> bool {
        let is_in_doubt = self.stuck.has_strayed
            && before.floor - self.stance.floor > self.profile.step + AGENT_HEIGHT_TOLERANCE
            && self.reported.is_none()
            && self.walking_stretch().is_some_and(|now| now.to == stretch.to);
        if !is_in_doubt {
            return false;
        }
        let rest = [self.stance.ground_point(), stretch.to].map(|at| Waypoint::new(at.into(), Action::Walk));
        let pathfinder = context.search.pathfinder(&self.profile, Mode::Walk);
        let blocked = pathfinder.and_then(|mut pathfinder| pathfinder.check_occlusion(&rest, 0));
        self.stuck.has_strayed = blocked.is_ok_and(|blocked| blocked.is_some());
        self.stuck.has_strayed
    }

    /// Drops its path but for a committed traversal, and asks for another.
    pub(super) fn replan(&mut self) {
        let rest = self.cursor.take().and_then(PathCursor::truncated);
        self.drop_path();
        self.cursor = rest;
    }

    /// Drops its path, and asks for another.
    pub(super) fn drop_path(&mut self) {
        self.cursor = None;
        self.stuck.needs_repair = false;
        match &mut self.task {
            Task::Idle => {}
            Task::WalkAlong { must_join, .. } => *must_join = true,
            Task::WalkTo { .. } | Task::Follow(_) | Task::Flee(_) | Task::Wander { .. } => {
                self.path_request.get_or_insert(PathRequest::Replan);
            }
        }
    }

    /// Local repair: searches a short detour from where it is back on to its path, and splices that in.
    fn repair_path(&mut self, context: &TickContext, off: f64) -> Result<(), QueryError> {
        let is_kept_path = self.is_on_kept_path();
        let from = self.departure();
        let is_on_line = off <= self.line_tolerance();
        let Some(cursor) = &mut self.cursor else { return Ok(()) };
        self.stuck.begin_repair(context.now);
        if cursor.traversal().is_some() {
            // A traversal cannot be repaired half way, and is given up only if the body has left it.
            if off > OFF_PATH {
                self.drop_path();
            }
            return Ok(());
        }
        if cursor.onward.is_some() {
            if self.rejoin_horde(context) {
                return Ok(());
            }
            if let wait @ 1.. = ticks_to_search(context.now) {
                self.stuck.next_repair = context.now + wait;
                self.stuck.needs_repair = true;
                return Ok(());
            }
        }
        let Some(cursor) = &mut self.cursor else { return Ok(()) };
        if is_kept_path && off > OFF_PATH {
            cursor.join(from, context.search.world);
        }
        let (index, end) = cursor.rejoin_point(from, if is_kept_path { 0.0 } else { REJOIN });
        let mut pathfinder = context.search.pathfinder(&self.profile, cursor.mode)?;
        // Going round what blocks a kept path would be planning, which is its owner's to do.
        if is_kept_path
            && (is_on_line && cursor.mode == Mode::Walk && self.reported.is_none()
                || pathfinder.check_occlusion(cursor.up_to(index), 0)?.is_some())
        {
            return Ok(());
        }
        let mut path = pathfinder.find(&Trip::new(from.into(), end.into()))?;
        let arrives =
            path.waypoints.last().is_some_and(|last| end.distance(last.position.into()) < REJOIN_TOLERANCE);
        if path.status != Status::Success || !arrives {
            if is_kept_path {
                return self.return_to_kept_path(context, index, end);
            }
            self.drop_path();
            return Ok(());
        }
        if path.length == 0.0 {
            // Right against a step, its top counts as where the body is.
            path.waypoints.iter_mut().for_each(|waypoint| waypoint.position[1] = from.y);
        }
        let start = DVec3::from(path.waypoints[0].position).with_y(self.stance.at.y);
        let is_wedged = self.stuck.stalled_ticks > WEDGED_TICKS && self.reported.is_none();
        let is_snapped = is_wedged && (f64::EPSILON..HAIR).contains(&start.distance(self.stance.at));
        let from = if is_snapped { start.with_y(from.y) } else { from };
        let before = cursor.remaining(from);
        cursor.splice(starting_at(from, path.waypoints, cursor.mode), index, context.search.world);
        self.stuck.note_repair(before, cursor.remaining(from));
        if is_snapped {
            self.stance.at = start;
            self.settle(context.search.world);
        }
        Ok(())
    }

    /// Leads a body that is cut off from a kept path back to the waypoint `index`, which is at `end`.
    fn return_to_kept_path(
        &mut self,
        context: &TickContext,
        index: usize,
        end: DVec3,
    ) -> Result<(), QueryError> {
        let Some(plan) = self.planner(context.search, &self.profile).rescue(end)? else { return Ok(()) };
        self.keep_to_way_back(&plan);
        if let Some(cursor) = &mut self.cursor {
            cursor.splice(plan.waypoints, index, context.search.world);
        }
        Ok(())
    }

    /// Repairs its path by joining a trail afresh, which needs no search. Says whether it could.
    fn rejoin_horde(&mut self, context: &TickContext) -> bool {
        let at = self.stance.at;
        let remaining = |agent: &Self| agent.cursor.as_ref().map_or(0.0, |cursor| cursor.remaining(at));
        let is_complete =
            self.cursor.as_ref().and_then(|cursor| Some(cursor.onward.as_ref()?.trail.is_complete));
        // A trail that ends otherwise is news for its task, which a repair does not bring.
        let Some(plan) = self.join_horde(context).filter(|plan| Some(plan.is_complete) == is_complete) else {
            return false;
        };
        let before = remaining(self);
        self.take_path(plan, context.search.world, context.now);
        self.stuck.note_repair(before, remaining(self));
        self.stuck.rejoins += 1;
        true
    }

    /// Whether it walks a kept path. Its owner checks that and plans it again, so the agent does neither.
    pub(super) fn is_on_kept_path(&self) -> bool {
        matches!(self.task, Task::WalkAlong { .. })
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
