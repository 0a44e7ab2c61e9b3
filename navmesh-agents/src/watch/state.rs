//! A watchlist's state: the paths, their index and the queue of dirty ones, which change together under one lock.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use navmesh_query::{Options, Status, Waypoint};
use navmesh_world::World;
use navmesh_world::internal::{BlockBox, Changed};
use rustc_hash::FxHashMap;

use super::events::{EventKind, EventLog};
use super::index::{Index, reach, touches};
use super::verdicts::Verdicts;
use super::{KeptPath, PathId, WatchError, WatchLimits};

/// Expiry visits every path, so it runs at most this often.
const EXPIRY_GRAIN: Duration = Duration::from_millis(100);

/// A kept path, and what the watch knows of it.
pub(super) struct Kept {
    pub path: KeptPath,
    /// The revision that it was computed at. Earlier changes cannot block it.
    revision: u64,
    /// When a call last named it.
    touched: Instant,
    pub verdicts: Verdicts,
    /// Whether `path.blocked` may be out of date.
    pub is_dirty: bool,
    /// Whether `State::dirty_queue` lists it.
    pub is_queued: bool,
    /// Checks in a row that could not run.
    pub failures: u8,
}

impl Kept {
    fn new(path: KeptPath, revision: u64) -> Self {
        let verdicts = Verdicts::clear(path.waypoints.len());
        Self {
            path,
            revision,
            touched: Instant::now(),
            verdicts,
            is_dirty: false,
            is_queued: false,
            failures: 0,
        }
    }

    fn forget_all(&mut self) {
        if let count @ 2.. = self.path.waypoints.len() {
            self.verdicts.forget(1..=count - 1);
        }
    }
}

pub(super) struct State {
    pub world: World,
    pub paths: FxHashMap<PathId, Kept>,
    /// The dirty paths, longest waiting first.
    pub dirty_queue: VecDeque<PathId>,
    /// The path that is being checked, outside the lock.
    pub in_check: Option<PathId>,
    pub events: EventLog,
    pub index: Index,
    limits: WatchLimits,
    /// How many paths there have been, which gives the next id.
    created: u64,
    /// What counts against [`WatchLimits::waypoints`].
    waypoints: usize,
    /// No path expires before this.
    next_expiry: Option<Instant>,
}

/// The waypoints that would take as much memory as these options' costs do.
fn weight(options: &Options) -> usize {
    options.costs.keys().map(|label| 1 + label.len() / size_of::<Waypoint>()).sum()
}

impl State {
    pub fn new(world: &World, limits: WatchLimits) -> Self {
        Self {
            world: world.clone(),
            paths: FxHashMap::default(),
            dirty_queue: VecDeque::new(),
            in_check: None,
            events: EventLog::new(limits.events),
            index: Index::default(),
            limits,
            created: 0,
            waypoints: 0,
            next_expiry: None,
        }
    }

    pub fn create(&mut self, options: Options) -> Result<PathId, WatchError> {
        if self.paths.len() >= self.limits.paths {
            return Err(WatchError::Full { what: "paths", limit: self.limits.paths });
        }
        self.waypoints = self.within_limit(self.waypoints + weight(&options))?;
        let options = Arc::new(options);
        let waypoints = Arc::default();
        let path = KeptPath { options, status: None, waypoints, blocked: None, progress: 0, computed: 0 };
        let kept = Kept::new(path, 0);
        self.next_expiry = self.next_expiry.or(kept.touched.checked_add(self.limits.lifetime));
        self.created += 1;
        self.paths.insert(PathId(self.created), kept);
        Ok(PathId(self.created))
    }

    fn within_limit(&self, waypoints: usize) -> Result<usize, WatchError> {
        let limit = self.limits.waypoints;
        if waypoints <= limit { Ok(waypoints) } else { Err(WatchError::Full { what: "waypoints", limit }) }
    }

    pub fn touch(&mut self, id: PathId) -> Result<&mut Kept, WatchError> {
        let kept = self.paths.get_mut(&id).ok_or(WatchError::NoSuchPath)?;
        kept.touched = Instant::now();
        Ok(kept)
    }

    pub fn keep(
        &mut self,
        id: PathId,
        status: Status,
        waypoints: Arc<[Waypoint]>,
        revision: u64,
    ) -> Result<(), WatchError> {
        let old = self.touch(id)?.path.waypoints.len();
        self.waypoints = self.within_limit(self.waypoints - old + waypoints.len())?;
        let kept = self.paths.get_mut(&id).ok_or(WatchError::NoSuchPath)?;
        let options = kept.path.options.clone();
        self.index.remove(id, &kept.path.waypoints, options.radius);
        self.index.insert(id, &waypoints, options.radius);
        let computed = kept.path.computed + 1;
        let path =
            KeptPath { options, status: Some(status), waypoints, blocked: None, progress: 0, computed };
        *kept = Kept { is_queued: kept.is_queued, ..Kept::new(path, revision) };
        // Changes that came while it was being computed found it unlisted.
        if revision < self.world.revision() {
            kept.forget_all();
            self.mark_dirty(id);
        }
        Ok(())
    }

    pub fn remove(&mut self, id: PathId) -> Option<KeptPath> {
        let path = self.paths.remove(&id)?.path;
        self.index.remove(id, &path.waypoints, path.options.radius);
        self.waypoints -= path.waypoints.len() + weight(&path.options);
        Some(path)
    }

    /// Marks a path as dirty, and queues it.
    pub fn mark_dirty(&mut self, id: PathId) {
        // A path may have been computed in a world that has not been noted here yet.
        let is_due =
            |kept: &&mut Kept| kept.path.waypoints.len() > 1 && kept.revision <= self.world.revision();
        let Some(kept) = self.paths.get_mut(&id).filter(is_due) else { return };
        kept.is_dirty = true;
        if !std::mem::replace(&mut kept.is_queued, true) {
            self.dirty_queue.push_back(id);
        }
    }

    /// Moves on to the world that a write made, and queues the paths that the write may have changed.
    pub fn advance(&mut self, world: &World, changed: &Changed) {
        let mut dirty = Vec::new();
        match changed {
            Changed::Everything => {
                for (id, kept) in self.paths.iter_mut().filter(|(_, kept)| kept.revision < world.revision()) {
                    kept.forget_all();
                    dirty.push(*id);
                }
            }
            Changed::Boxes(boxes) => {
                boxes.iter().for_each(|blocks| self.forget_near(blocks, world, &mut dirty))
            }
        }
        self.world = world.clone();
        // Hash order must not reach the events.
        dirty.sort_unstable();
        dirty.into_iter().for_each(|id| self.mark_dirty(id));
    }

    /// Makes the verdicts near some changed blocks stale, and lists the paths for which that matters now.
    fn forget_near(&mut self, blocks: &BlockBox, world: &World, dirty: &mut Vec<PathId>) {
        let has_parts = world.has_parts() || self.world.has_parts();
        self.index.near(blocks, |id, listed| {
            let Some(kept) = self.paths.get_mut(&id).filter(|kept| kept.revision < world.revision()) else {
                return;
            };
            let KeptPath { waypoints, options, progress, blocked, .. } = &kept.path;
            // The other stretches stay stale until the first blocked one or the progress moves.
            let watched = progress + 1..=blocked.unwrap_or(usize::MAX);
            let may_move = kept.is_dirty || self.in_check == Some(id);
            let mut matters = false;
            for at in listed.first..=listed.last {
                let reach = reach(&waypoints[at], options.radius, has_parts);
                if kept.verdicts.is_level_with(at, blocks) && touches(waypoints, at, reach, blocks) {
                    kept.verdicts.forget(at..=at);
                    matters |= may_move || watched.contains(&at);
                }
            }
            dirty.extend(matters.then_some(id));
        });
    }

    pub fn expire(&mut self, now: Instant) -> Option<Instant> {
        if self.next_expiry.is_some_and(|due| due <= now) {
            let lifetime = self.limits.lifetime;
            let old = self.paths.iter().filter(|(_, kept)| now.duration_since(kept.touched) >= lifetime);
            let mut old: Vec<_> = old.map(|(id, _)| *id).collect();
            old.sort_unstable();
            for id in old {
                self.remove(id);
                self.events.push(EventKind::Expired, id, None, self.world.revision());
            }
            let oldest = self.paths.values().map(|kept| kept.touched).min();
            self.next_expiry = oldest.map(|touched| (touched + lifetime).max(now + EXPIRY_GRAIN));
        }
        self.next_expiry
    }
}
