//! The paths, their index and the queue of those to check, which change together under one lock.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use navmesh_query::{Options, Status, Waypoint};
use navmesh_world::World;
use navmesh_world::raw::Changed;
use rustc_hash::FxHashMap;

use super::events::{EventKind, EventLog};
use super::index::{Index, Stretches, touches};
use super::{KeptPath, PathId, WatchError, WatchLimits};

/// Expiry visits every path, so it runs at most this often.
const EXPIRY_GRAIN: Duration = Duration::from_millis(100);

pub(super) struct Kept {
    pub path: KeptPath,
    /// The revision that it was computed at. Earlier changes cannot block it.
    revision: u64,
    touched: Instant,
    /// The stretches that changes have come near since its last check.
    pub suspect: Option<Stretches>,
    /// Whether `State::suspects` lists it.
    pub queued: bool,
    /// Checks in a row that could not run.
    pub failures: u8,
}

pub(super) struct State {
    pub world: World,
    pub paths: FxHashMap<PathId, Kept>,
    /// Longest waiting first.
    pub suspects: VecDeque<PathId>,
    pub in_check: Option<PathId>,
    pub events: EventLog,
    pub index: Index,
    limits: WatchLimits,
    created: u64,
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
            suspects: VecDeque::new(),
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
        let (options, waypoints) = (Arc::new(options), Arc::default());
        let path = KeptPath { options, status: None, waypoints, blocked: None, progress: 0, computed: 0 };
        let touched = Instant::now();
        self.created += 1;
        self.paths.insert(
            PathId(self.created),
            Kept { path, revision: 0, touched, suspect: None, queued: false, failures: 0 },
        );
        self.next_expiry = self.next_expiry.or(touched.checked_add(self.limits.lifetime));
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
        *kept =
            Kept { path, revision, touched: Instant::now(), suspect: None, queued: kept.queued, failures: 0 };
        // Changes that came while it was being computed found it unlisted.
        if revision < self.world.revision() {
            self.suspect(id, Stretches::ALL);
        }
        Ok(())
    }

    pub fn remove(&mut self, id: PathId) -> Option<KeptPath> {
        let path = self.paths.remove(&id)?.path;
        self.index.remove(id, &path.waypoints, path.options.radius);
        self.waypoints -= path.waypoints.len() + weight(&path.options);
        Some(path)
    }

    pub fn suspect(&mut self, id: PathId, stretches: Stretches) {
        // A path may have been computed in a world that has not been noted here yet.
        let is_due =
            |kept: &&mut Kept| kept.path.waypoints.len() > 1 && kept.revision <= self.world.revision();
        let Some(kept) = self.paths.get_mut(&id).filter(is_due) else { return };
        kept.suspect = Some(kept.suspect.map_or(stretches, |earlier| earlier.union(stretches)));
        if !std::mem::replace(&mut kept.queued, true) {
            self.suspects.push_back(id);
        }
    }

    pub fn advance(&mut self, world: &World, changed: &Changed) {
        let mut near = FxHashMap::<PathId, Stretches>::default();
        match changed {
            Changed::Everything => near.extend(self.paths.keys().map(|id| (*id, Stretches::ALL))),
            Changed::Boxes(boxes) => {
                for blocks in boxes {
                    self.index.near(blocks, |id, listed| {
                        let KeptPath { waypoints, options, .. } = &self.paths[&id].path;
                        let touched = (listed.first..=listed.last)
                            .filter(|&at| touches(waypoints, at, options.radius, blocks));
                        if let Some(all) =
                            touched.map(Stretches::one).chain(near.get(&id).copied()).reduce(Stretches::union)
                        {
                            near.insert(id, all);
                        }
                    });
                }
            }
        }
        self.world = world.clone();
        // Hash order must not reach the events.
        let mut near: Vec<_> =
            near.into_iter().filter(|(id, _)| self.paths[id].revision < world.revision()).collect();
        near.sort_unstable_by_key(|(id, _)| *id);
        near.into_iter().for_each(|(id, stretches)| self.suspect(id, stretches));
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
