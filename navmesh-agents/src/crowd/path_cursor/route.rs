//! A shared route: one search's path, which any number of a horde's agents walk.
//!
//! An agent's cursor holds only a leg of it, the next few waypoints. So what the agent copies and checks does not
//! grow with the distance.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use glam::DVec3;
use navmesh_query::{Mode, Pathfinder, QueryError, Waypoint};
use navmesh_world::World;

use super::PathCursor;
use super::stretch::length;

/// A leg is extended once fewer waypoints than this are ahead, and by as many.
const LEG: usize = 3;

/// What a route was searched for, and when.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::crowd) struct Origin {
    /// Where the target was.
    pub goal: DVec3,
    pub tick: u64,
    pub revision: u64,
    /// The slot of the agent that searched.
    pub slot: usize,
}

/// Only its [`RouteCheck`] changes it, and never while agents move, so all threads read the same.
pub(in crate::crowd) struct Route {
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
    /// The waypoint from which no edit is known to have blocked it.
    open_from: AtomicUsize,
    /// The revision in which that was last found to hold.
    checked_in: AtomicU64,
}

impl Route {
    /// Whether it can still be walked from a waypoint on.
    pub fn is_open_from(&self, index: usize) -> bool {
        index >= self.open_from.load(Relaxed)
    }
}

/// A route, and the stamps by which its horde keeps it checked.
pub(in crate::crowd) struct RouteCheck {
    pub route: Arc<Route>,
    /// It stands at the route's first open stretch.
    cursor: PathCursor,
}

impl RouteCheck {
    /// Makes a route of the path of a new cursor.
    pub fn new(cursor: PathCursor, is_complete: bool, origin: Origin) -> Self {
        let waypoints = cursor.waypoints.clone();
        let mut remaining = vec![0.0; waypoints.len()];
        for index in (1..waypoints.len()).rev() {
            remaining[index - 1] = remaining[index] + length(&waypoints[index - 1], &waypoints[index]);
        }
        let route = Route {
            is_stable: (0..waypoints.len()).map(|index| cursor.is_stable(index)).collect(),
            waypoints,
            remaining,
            mode: cursor.mode,
            lands: cursor.lands,
            is_complete,
            origin,
            open_from: AtomicUsize::new(0),
            checked_in: AtomicU64::new(origin.revision),
        };
        Self { route: Arc::new(route), cursor }
    }

    /// Closes the route up to the last stretch that edits have blocked.
    pub fn run(
        &mut self,
        world: &World,
        pathfinder: impl Fn() -> Result<Pathfinder, QueryError>,
    ) -> Result<(), QueryError> {
        if self.cursor.stamps.are_current(world) || self.is_closed() {
            return Ok(());
        }
        while let Some(blocked) = self.cursor.first_blocked(world, None, &pathfinder)? {
            let open_from = self.cursor.next_stable(self.cursor.next + blocked);
            if open_from + 1 >= self.route.waypoints.len() {
                self.close();
                return Ok(());
            }
            self.route.open_from.store(open_from, Relaxed);
            self.cursor.seek(open_from + 1);
        }
        self.route.checked_in.store(world.revision(), Relaxed);
        Ok(())
    }

    /// Closes all of it.
    pub fn close(&self) {
        self.route.open_from.store(usize::MAX, Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        !self.route.is_open_from(self.route.waypoints.len())
    }
}

/// Where a cursor's path goes on.
#[derive(Clone)]
pub(in crate::crowd) struct Onward {
    pub route: Arc<Route>,
    /// The route's waypoints from which the cursor's own are the same, and at which those end.
    pub joined_at: usize,
    pub index: usize,
}

impl Onward {
    /// The waypoints that the cursor has yet to take.
    pub fn rest(&self) -> &[Waypoint] {
        &self.route.waypoints[self.index + 1..]
    }
}

impl PathCursor {
    /// Whether all that is ahead is part of a route, which its horde checks.
    pub fn is_on_route(&self) -> bool {
        self.onward.as_ref().is_some_and(|onward| onward.joined_at + self.ahead().len() <= onward.index)
    }

    /// Whether its horde has found that an edit blocks its route ahead.
    pub fn is_route_blocked(&self) -> bool {
        self.onward.as_ref().is_some_and(|onward| {
            let passed = onward.index.saturating_sub(self.ahead().len());
            !onward.route.is_open_from(passed.max(onward.joined_at))
        })
    }

    /// Takes the next leg of its route, if it has one and is near the end of the last.
    pub fn extend_leg(&mut self, world: &World) {
        let is_due = self.ahead().len() < LEG;
        let Some(onward) = self.onward.as_mut().filter(|onward| is_due && !onward.rest().is_empty()) else {
            return;
        };
        let route = &onward.route;
        let last = route.waypoints.len() - 1;
        let end = (onward.index + LEG..last).find(|&index| route.is_stable[index]).unwrap_or(last);
        let is_checked = self.stamps.are_current(world) && route.checked_in.load(Relaxed) == world.revision();
        self.waypoints.drain(..self.next - 1);
        self.waypoints.extend_from_slice(&route.waypoints[onward.index + 1..=end]);
        self.lands = route.lands && end == last;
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
