//! Checking the paths that changes have come near.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use navmesh_query::{Limits, Navigator, Options, QueryError};
use navmesh_world::World;

use super::events::EventKind;
use super::index::Stretches;
use super::state::State;
use super::{KeptPath, PathId, Watchlist};

/// One call checks for about this long, so that the first events need not wait for the last.
const ROUND: Duration = Duration::from_millis(1);
/// After this many checks in a row that could not run, a path waits for the next change near it.
const MAX_FAILURES: u8 = 20;
/// A check may need every tile under the path, whatever its search was allowed to build.
const MAX_TILES: u32 = 4096;

struct Case {
    id: PathId,
    path: KeptPath,
    suspect: Stretches,
    world: World,
}

impl Watchlist {
    /// Checks the paths that have waited longest, for about a millisecond, and records their events. After
    /// an error, the path that met it waits at the back of the queue.
    pub fn check(&self, navigator: &Navigator, limits: &Limits) -> Result<(), QueryError> {
        let _alone = self.checking.lock();
        let started = Instant::now();
        let next_case = || self.state.lock().next_case();
        while let Some(case) = next_case() {
            let verdict = catch_unwind(AssertUnwindSafe(|| case.first_blocked(navigator, limits)));
            let mut state = self.state.lock();
            state.in_check = None;
            state.conclude(&case, verdict.unwrap_or_else(|panic| resume_unwind(panic)))?;
            if started.elapsed() > ROUND {
                break;
            }
        }
        Ok(())
    }
}

impl Case {
    /// The stretches before the suspect ones are as they were. Those after are too if the path was clear,
    /// but behind a blocked waypoint they have not been looked at.
    fn first_blocked(&self, navigator: &Navigator, limits: &Limits) -> Result<Option<usize>, QueryError> {
        let KeptPath { waypoints, blocked, progress, options, .. } = &self.path;
        let (first, end) = (self.suspect.first.max(progress + 1), waypoints.len() - 1);
        let last = match *blocked {
            Some(blocked) if *progress < blocked && blocked < first => return Ok(Some(blocked)),
            Some(_) => end,
            None => self.suspect.last.min(end),
        };
        if first > last {
            return Ok(None);
        }
        let mut options = Options::clone(options);
        options.max_tiles = MAX_TILES;
        navigator
            .pathfinder(&self.world, &options, limits.clone())?
            .check_occlusion(&waypoints[..=last], first - 1)
    }
}

impl State {
    fn next_case(&mut self) -> Option<Case> {
        while let Some(id) = self.suspects.pop_front() {
            let Some(kept) = self.paths.get_mut(&id) else { continue };
            kept.queued = false;
            if let Some(suspect) = kept.suspect.take() {
                self.in_check = Some(id);
                return Some(Case { id, path: kept.path.clone(), suspect, world: self.world.clone() });
            }
        }
        None
    }

    fn conclude(
        &mut self,
        case: &Case,
        verdict: Result<Option<usize>, QueryError>,
    ) -> Result<(), QueryError> {
        let Some(kept) = self.paths.get_mut(&case.id).filter(|kept| kept.path.computed == case.path.computed)
        else {
            return Ok(());
        };
        kept.failures = if verdict.is_ok() { 0 } else { kept.failures.saturating_add(1) };
        match verdict {
            // The walker passed that waypoint during the check.
            Ok(Some(blocked)) if blocked <= kept.path.progress => self.suspect(case.id, Stretches::ALL),
            Ok(blocked) if blocked != kept.path.blocked => {
                let changes = [(EventKind::Unblocked, kept.path.blocked), (EventKind::Blocked, blocked)];
                kept.path.blocked = blocked;
                for (kind, index) in changes.into_iter().filter(|(_, index)| index.is_some()) {
                    self.events.push(kind, case.id, index, case.world.revision());
                }
            }
            Ok(_) => {}
            Err(error) => {
                if kept.failures < MAX_FAILURES {
                    self.suspect(case.id, case.suspect);
                } else {
                    kept.suspect = Some(Stretches::ALL);
                }
                return Err(error);
            }
        }
        Ok(())
    }
}
