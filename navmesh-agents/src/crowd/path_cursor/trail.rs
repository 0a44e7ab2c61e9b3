//! A trail: one search's path, which any number of a horde's agents walk.
//!
//! An agent's cursor holds only a leg of it, the next few waypoints. So what the agent copies and checks does not
//! grow with the distance.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use glam::DVec3;
use navmesh_query::{Mode, Pathfinder, QueryError, Waypoint};
use navmesh_world::World;

use super::PathCursor;
use super::stretch::length;

/// A leg is extended once fewer waypoints than this are ahead, and by as many.
const LEG: usize = 3;
/// An agent leaves a trail that is blocked within this many blocks, without waiting for it to be closed.
const LOOKOUT: f64 = 10.0;

/// What a trail was searched for, and when.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::crowd) struct Origin {
    /// Where the target was.
    pub goal: DVec3,
    pub tick: u64,
    pub revision: u64,
    /// The slot of the agent that searched.
    pub slot: usize,
}

/// Only its [`TrailCheck`] changes it, and never while agents move, so all threads read the same.
pub(in crate::crowd) struct Trail {
    pub waypoints: Vec<Waypoint>,
    /// For each waypoint, the length from there on.
    pub remaining: Vec<f64>,
    /// For each waypoint, whether a leg may start or end there.
    pub is_stable: Vec<bool>,
    pub mode: Mode,
    lands: bool,
    /// Whether it reaches the target.
    pub is_complete: bool,
    pub origin: Origin,
    /// For each waypoint, whether the stretch that leads to it was blocked at the last check.
    is_blocked: Vec<AtomicBool>,
    /// Up to this waypoint it is closed for good.
    open_from: AtomicUsize,
    /// The revision in which all from there on was last found clear.
    checked_in: AtomicU64,
}

impl Trail {
    /// Whether an agent at a waypoint may walk on: the trail is not closed ahead, nor blocked nearby.
    pub fn is_open_from(&self, index: usize) -> bool {
        let is_near = |&later: &usize| self.remaining[index] - self.remaining[later - 1] <= LOOKOUT;
        index >= self.open_from.load(Relaxed)
            && !(index + 1..self.waypoints.len())
                .take_while(is_near)
                .any(|later| self.is_blocked[later].load(Relaxed))
    }
}

/// A trail, and the stamps by which its horde keeps it checked.
pub(in crate::crowd) struct TrailCheck {
    pub trail: Arc<Trail>,
    cursor: PathCursor,
    /// The stretches that were blocked at the last check, in order.
    blockages: Vec<Blockage>,
}

#[derive(Clone, Copy)]
struct Blockage {
    /// The waypoint that the stretch leads to.
    waypoint: usize,
    /// The tick from which it has been blocked.
    since: u64,
}

impl TrailCheck {
    /// Makes a trail of the path of a new cursor.
    pub fn new(cursor: PathCursor, is_complete: bool, origin: Origin) -> Self {
        let waypoints = cursor.waypoints.clone();
        let mut remaining = vec![0.0; waypoints.len()];
        for index in (1..waypoints.len()).rev() {
            remaining[index - 1] = remaining[index] + length(&waypoints[index - 1], &waypoints[index]);
        }
        let trail = Trail {
            is_stable: (0..waypoints.len()).map(|index| cursor.is_stable(index)).collect(),
            is_blocked: waypoints.iter().map(|_| AtomicBool::new(false)).collect(),
            waypoints,
            remaining,
            mode: cursor.mode,
            lands: cursor.lands,
            is_complete,
            origin,
            open_from: AtomicUsize::new(0),
            checked_in: AtomicU64::new(origin.revision),
        };
        Self { trail: Arc::new(trail), cursor, blockages: Vec::new() }
    }

    /// Finds the stretches that edits have blocked, and closes the trail up to the last that has been so for `patience`
    /// ticks. Where blocks come and go all the time, distant agents thus need not answer each of them.
    pub fn run(
        &mut self,
        world: &World,
        now: u64,
        patience: u64,
        pathfinder: impl Fn() -> Result<Pathfinder, QueryError>,
    ) -> Result<(), QueryError> {
        if !self.is_closed() && !self.cursor.stamps.are_current(world) {
            self.find_blockages(world, now, pathfinder)?;
        }
        if let Some(last) = self.blockages.iter().rposition(|blockage| now >= blockage.since + patience) {
            self.trail.open_from.store(self.cursor.next_stable(self.blockages[last].waypoint), Relaxed);
            self.blockages.drain(..=last);
        }
        if self.blockages.is_empty() {
            self.trail.checked_in.store(world.revision(), Relaxed);
        }
        Ok(())
    }

    fn find_blockages(
        &mut self,
        world: &World,
        now: u64,
        pathfinder: impl Fn() -> Result<Pathfinder, QueryError>,
    ) -> Result<(), QueryError> {
        if !self.blockages.is_empty() {
            // Only a look at a stretch shows that it is still blocked.
            self.cursor.stamps.invalidate();
        }
        let mut found = Vec::new();
        let mut next = self.trail.open_from.load(Relaxed) + 1;
        while next < self.trail.waypoints.len() {
            self.cursor.seek(next);
            let Some(blocked) = self.cursor.first_blocked(world, None, &pathfinder)? else { break };
            let waypoint = next + blocked;
            let known = self.blockages.iter().find(|known| known.waypoint == waypoint);
            found.push(known.copied().unwrap_or(Blockage { waypoint, since: now }));
            next = self.cursor.next_stable(waypoint) + 1;
        }
        self.cursor.stamps.renew(world);
        for (blockages, is_blocked) in [(&self.blockages, false), (&found, true)] {
            for blockage in blockages {
                self.trail.is_blocked[blockage.waypoint].store(is_blocked, Relaxed);
            }
        }
        self.blockages = found;
        Ok(())
    }

    /// Closes all of it.
    pub fn close(&self) {
        self.trail.open_from.store(usize::MAX, Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        self.trail.open_from.load(Relaxed) >= self.trail.waypoints.len() - 1
    }
}

/// Where a cursor's path goes on.
#[derive(Clone)]
pub(in crate::crowd) struct Onward {
    pub trail: Arc<Trail>,
    /// The trail's waypoints from which the cursor's own are the same, and at which those end.
    pub joined_at: usize,
    pub index: usize,
}

impl Onward {
    /// The waypoints that the cursor has yet to take.
    pub fn rest(&self) -> &[Waypoint] {
        &self.trail.waypoints[self.index + 1..]
    }
}

impl PathCursor {
    /// On a trail, the waypoints of the lead: the part ahead by which it joins that trail. Only they are the
    /// agent's to check.
    pub fn lead(&self) -> Option<&[Waypoint]> {
        let onward = self.onward.as_ref()?;
        let ahead = self.ahead();
        Some(&ahead[..ahead.len().saturating_sub(onward.index - onward.joined_at)])
    }

    /// Whether its horde has found that an edit blocks its trail ahead.
    pub fn is_trail_blocked(&self) -> bool {
        self.onward.as_ref().is_some_and(|onward| {
            let passed = onward.index.saturating_sub(self.ahead().len());
            !onward.trail.is_open_from(passed.max(onward.joined_at))
        })
    }

    /// Takes the next leg of its trail, if it has one and is near the end of the last.
    pub fn extend_leg(&mut self, world: &World) {
        let is_due = self.ahead().len() < LEG;
        let Some(onward) = self.onward.as_mut().filter(|onward| is_due && !onward.rest().is_empty()) else {
            return;
        };
        let trail = &onward.trail;
        let last = trail.waypoints.len() - 1;
        let end = (onward.index + LEG..last).find(|&index| trail.is_stable[index]).unwrap_or(last);
        let is_checked = self.stamps.are_current(world) && trail.checked_in.load(Relaxed) == world.revision();
        self.waypoints.drain(..self.next - 1);
        self.waypoints.extend_from_slice(&trail.waypoints[onward.index + 1..=end]);
        self.lands = trail.lands && end == last;
        self.lands_first &= self.next == 1;
        onward.index = end;
        self.seek(1);
        self.stamps.clear(world);
        self.note_new_waypoints(self.waypoints.len(), world);
        if !is_checked {
            self.stamps.invalidate();
        }
    }
}
