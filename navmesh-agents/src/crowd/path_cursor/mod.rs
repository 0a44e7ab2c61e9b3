//! The path cursor: the path that an agent is on, and how far it has got. DetourCrowd's counterpart is the path
//! corridor, but this holds waypoints instead of polygons, so a rebuilt tile does not invalidate it.
//!
//! A traversal is a run of stretches that cannot be broken off once begun: a jump, a climb, an off-mesh link, a
//! flyer's descent, or a swimmer's move between a bank and the water.

mod stamps;
mod stretch;
mod trail;

use std::borrow::Cow;

use glam::{DVec3, Vec3Swizzles};
use navmesh_query::internal::MoveKind;
use navmesh_query::{Action, Mode, Pathfinder, QueryError, Waypoint};
use navmesh_world::World;

use stamps::PathStamps;
pub(super) use stretch::Stretch;
use stretch::{length, position, total_length};
pub(super) use trail::{Onward, Origin, Trail, TrailCheck};

use super::controller::holds_water;

/// An agent joins a path at its start unless a stretch is nearer by this much.
const START_PREFERENCE: f64 = 0.5;

pub(super) struct PathCursor {
    waypoints: Vec<Waypoint>,
    /// The waypoint that the agent is making for.
    next: usize,
    /// The stretch that leads to it.
    pub stretch: Stretch,
    pub mode: Mode,
    /// Whether a flight ends on the ground.
    pub lands: bool,
    /// Whether the first stretch is a descent that an earlier path began.
    lands_first: bool,
    /// The ends of swimming stretches that are out of the water: on a bank, or level with one.
    dry_ends: Vec<DVec3>,
    /// Whether the agent has begun the stretch, if that is no walk.
    pub has_begun: bool,
    pub stamps: PathStamps,
    /// Present if the waypoints are a leg of a trail.
    pub onward: Option<Onward>,
}

impl PathCursor {
    /// A cursor at the start of a path, which is taken as good in `world`. There must be a waypoint at least.
    pub fn new(mut waypoints: Vec<Waypoint>, mode: Mode, radius: f64, world: &World) -> Self {
        if let [only] = &waypoints[..] {
            waypoints.push(only.clone());
        }
        let mut cursor = Self {
            stretch: Stretch::new(&waypoints, 1, total_length(&waypoints[1..])),
            waypoints,
            next: 1,
            mode,
            lands: false,
            lands_first: false,
            dry_ends: Vec::new(),
            has_begun: false,
            stamps: PathStamps::new(world, radius),
            onward: None,
        };
        cursor.note_new_waypoints(cursor.waypoints.len(), world);
        cursor
    }

    /// A cursor that finishes the committed traversal of `old`, if any, and goes on from its end along `waypoints`.
    pub fn after(
        old: Option<&Self>,
        mut waypoints: Vec<Waypoint>,
        mode: Mode,
        radius: f64,
        world: &World,
    ) -> Self {
        let Some((old, rest)) = old.and_then(|old| Some((old, old.committed_traversal()?))) else {
            return Self::new(waypoints, mode, radius, world);
        };
        waypoints.splice(..1, rest.iter().cloned());
        Self {
            has_begun: old.has_begun,
            lands_first: old.is_descending(),
            ..Self::new(waypoints, mode, radius, world)
        }
    }

    /// Notes where the first `count` waypoints leave the water, and the tiles under them.
    fn note_new_waypoints(&mut self, count: usize, world: &World) {
        let swims = self.waypoints[..count].windows(2).filter(|pair| pair[1].action == Action::Swim);
        for end in swims.flatten().map(position) {
            if !holds_water(world, end) && !self.dry_ends.contains(&end) {
                self.dry_ends.push(end);
            }
        }
        self.stamps.add(&self.waypoints[..count], world);
    }

    fn seek(&mut self, next: usize) {
        self.next = next;
        self.stretch = Stretch::new(&self.waypoints, next, total_length(&self.waypoints[next..]));
    }

    /// Goes on to the next stretch, unless this is the last.
    pub fn advance(&mut self) {
        if let [reached, after, ..] = &self.waypoints[self.next..] {
            let beyond = (self.stretch.beyond - length(reached, after)).max(0.0);
            self.next += 1;
            self.stretch = Stretch::new(&self.waypoints, self.next, beyond);
            self.has_begun = false;
        }
    }

    /// Skips to the nearest stretch that a body at a position can join, unless the start is about as near.
    pub fn join(&mut self, at: DVec3, world: &World) {
        let is_in_water = holds_water(world, at);
        let distances = (1..self.waypoints.len())
            .filter_map(|next| Some((next, self.distance_to_join(next, at, is_in_water)?)));
        if let Some((next, distance)) = distances.min_by(|a, b| a.1.total_cmp(&b.1))
            && distance + START_PREFERENCE < position(&self.waypoints[0]).distance(at)
        {
            self.seek(next);
        }
    }

    /// The distance to the stretch that leads to the waypoint `next`, if it can be joined part of the way along.
    fn distance_to_join(&self, next: usize, at: DVec3, is_in_water: bool) -> Option<f64> {
        let stretch = Stretch::new(&self.waypoints, next, 0.0);
        match stretch.kind {
            MoveKind::Walk => {
                let (from, to) = (stretch.from.y, stretch.to.y);
                let nearest = stretch.nearest(at.xz());
                Some(DVec3::new(nearest.x, at.y.clamp(from.min(to), from.max(to)), nearest.y).distance(at))
            }
            MoveKind::Fly => Some(stretch.distance(at)),
            // A body on land has to get in where the path does.
            MoveKind::Swim => (is_in_water && !self.has_dry_end(&stretch)).then(|| stretch.distance(at)),
            MoveKind::Jump | MoveKind::Climb | MoveKind::Link => None,
        }
    }

    fn has_dry_end(&self, stretch: &Stretch) -> bool {
        self.dry_ends.contains(&stretch.from) || self.dry_ends.contains(&stretch.to)
    }

    /// The index of the waypoint that the agent is making for.
    pub fn next(&self) -> usize {
        self.next
    }

    /// The waypoints that it has yet to reach, but for those of later legs.
    pub fn ahead(&self) -> &[Waypoint] {
        &self.waypoints[self.next..]
    }

    /// Where the path ends, after all its legs.
    pub fn end(&self) -> DVec3 {
        let waypoints = self.onward.as_ref().map_or(&self.waypoints, |onward| &onward.trail.waypoints);
        position(&waypoints[waypoints.len() - 1])
    }

    /// The length that is left from a position.
    pub fn remaining(&self, at: DVec3) -> f64 {
        let later = self.onward.as_ref().map_or(0.0, |onward| onward.trail.remaining[onward.index]);
        later + self.stretch.beyond + at.xz().distance(self.stretch.to.xz())
    }

    /// Whether a path may start or end at a waypoint: not half way up a ladder, nor between a bank and the water.
    fn is_stable(&self, index: usize) -> bool {
        let [here, after, ..] = &self.waypoints[index..] else { return true };
        here.action != after.action
            || match MoveKind::of(here) {
                MoveKind::Climb => false,
                MoveKind::Swim => !self.dry_ends.contains(&position(here)),
                MoveKind::Walk | MoveKind::Jump | MoveKind::Link | MoveKind::Fly => true,
            }
    }

    /// The first stable waypoint from `index` on.
    fn next_stable(&self, index: usize) -> usize {
        (index..self.waypoints.len()).find(|&index| self.is_stable(index)).unwrap_or(index)
    }

    /// Whether the stretch is a flyer's descent on to its landing place.
    pub fn is_descending(&self) -> bool {
        self.stretch.kind == MoveKind::Fly
            && (self.lands && self.stretch.is_last || self.lands_first && self.next == 1)
    }

    /// The rest of the traversal that the stretch belongs to, if it does, from the stretch's start.
    pub fn traversal(&self) -> Option<&[Waypoint]> {
        let is_traversal = match self.stretch.kind {
            MoveKind::Walk => false,
            MoveKind::Jump | MoveKind::Climb | MoveKind::Link => true,
            MoveKind::Fly => self.is_descending(),
            MoveKind::Swim => self.has_dry_end(&self.stretch),
        };
        is_traversal.then(|| &self.waypoints[self.next - 1..=self.next_stable(self.next)])
    }

    /// The same, if the agent has begun it. It must be finished before any other path.
    pub fn committed_traversal(&self) -> Option<&[Waypoint]> {
        self.traversal().filter(|_| self.has_begun || self.is_descending() || !self.is_stable(self.next - 1))
    }

    /// What is left once all but the committed traversal is given up.
    pub fn truncated(mut self) -> Option<Self> {
        let end = self.next - 1 + self.committed_traversal()?.len();
        self.waypoints.truncate(end);
        self.onward = None;
        self.seek(self.next);
        Some(self)
    }

    /// The index and position of the waypoint at which to come back to the path: the first that is `far` away.
    pub fn rejoin_point(&self, at: DVec3, far: f64) -> (usize, DVec3) {
        let last = self.waypoints.len() - 1;
        let index = (self.next..last).find(|&index| position(&self.waypoints[index]).distance(at) >= far);
        let index = self.next_stable(index.unwrap_or(last));
        (index, position(&self.waypoints[index]))
    }

    /// Replaces all up to the waypoint `index` by a detour that leads there, and has two waypoints at least.
    pub fn splice(&mut self, detour: Vec<Waypoint>, index: usize, world: &World) {
        let count = detour.len();
        if let Some(onward) = &mut self.onward {
            let kept = self.waypoints.len() - 1 - index;
            onward.joined_at = onward.joined_at.max(onward.index.saturating_sub(kept));
        }
        self.waypoints.splice(..=index, detour);
        self.has_begun = false;
        self.lands_first = false;
        self.seek(1);
        self.note_new_waypoints(count, world);
    }

    /// The waypoints from the start of this stretch to the waypoint `index`.
    pub fn up_to(&self, index: usize) -> &[Waypoint] {
        &self.waypoints[self.next - 1..=index]
    }

    /// The first of the waypoints [`ahead`](Self::ahead) that edits have blocked, counted from 0. Only stretches
    /// over changed tiles are looked at. `from` is the agent, if it is exactly on its stretch.
    pub fn first_blocked(
        &mut self,
        world: &World,
        from: Option<DVec3>,
        pathfinder: impl FnOnce() -> Result<Pathfinder, QueryError>,
    ) -> Result<Option<usize>, QueryError> {
        let changed = self.stamps.changed_tiles(world);
        let is_suspect = |&index: &usize| {
            self.stamps.affects(world, &changed, &self.waypoints[index - 1], &self.waypoints[index])
        };
        let mut suspects = (self.next..self.waypoints.len()).filter(is_suspect);
        if let Some(first) = suspects.next() {
            let last = self.next_stable(suspects.next_back().unwrap_or(first));
            let mut stretches = Cow::from(&self.waypoints[first - 1..=last]);
            if let Some(from) = from.filter(|_| first == self.next) {
                stretches.to_mut()[0].position = from.into();
            }
            if let Some(blocked) = pathfinder()?.check_occlusion(&stretches, 0)? {
                return Ok(Some(first + blocked - 1 - self.next));
            }
        }
        self.stamps.renew(world);
        Ok(None)
    }
}
