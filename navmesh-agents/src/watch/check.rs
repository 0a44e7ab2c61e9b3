//! The check of a dirty path. It is taken from the queue under the lock, run outside it, and recorded under it again.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use navmesh_query::{Limits, Navigator, QueryError};
use navmesh_world::World;

use super::events::EventKind;
use super::state::State;
use super::verdicts::Verdict;
use super::{KeptPath, PathId, Watchlist};

/// One call checks for about this long, so that the first events need not wait for the last.
const ROUND: Duration = Duration::from_millis(1);
/// After this many checks in a row that could not run, a path waits for the next change near it.
const MAX_FAILURES: u8 = 20;

/// All that the check of one path needs, so that it can run without the lock.
pub(super) struct CheckJob {
    id: PathId,
    path: KeptPath,
    /// The first stretch that is known to be blocked.
    blocked: Option<usize>,
    /// The stretches before it that have to be checked.
    stale: Vec<usize>,
    world: World,
}

/// What a check found for one stretch.
pub(super) struct Finding {
    /// The waypoint that the stretch leads to.
    index: usize,
    verdict: Verdict,
    /// The lowest and the highest block that the verdict depends on.
    heights: [i32; 2],
}

impl Watchlist {
    /// Checks the paths that have waited longest, for about a millisecond, and records their events. After
    /// an error, the path that met it waits at the back of the queue.
    pub fn check(&self, navigator: &Navigator, limits: &Limits) -> Result<(), QueryError> {
        let _alone = self.checking.lock();
        let started = Instant::now();
        let next_job = || self.state.lock().next_job();
        while let Some(job) = next_job() {
            let findings = catch_unwind(AssertUnwindSafe(|| job.run(navigator, limits)));
            let mut state = self.state.lock();
            state.in_check = None;
            state.record_check(&job, findings.unwrap_or_else(|panic| resume_unwind(panic)))?;
            if started.elapsed() > ROUND {
                break;
            }
        }
        Ok(())
    }
}

impl CheckJob {
    /// Checks the stale stretches as far as the first blocked one.
    pub fn run(&self, navigator: &Navigator, limits: &Limits) -> Result<Vec<Finding>, QueryError> {
        if self.stale.is_empty() {
            return Ok(Vec::new());
        }
        let KeptPath { waypoints, progress, options, .. } = &self.path;
        let mut pathfinder = navigator.pathfinder(&self.world, options, limits.clone())?;
        let found = pathfinder.check_stretches(waypoints, *progress, &self.stale)?;
        let findings = self.stale.iter().zip(found).map(|(&index, found)| {
            let verdict = match (found.can_pass, found.can_begin) {
                (false, _) => Verdict::Blocked,
                (true, false) => Verdict::ClearInPassing,
                (true, true) => Verdict::Clear,
            };
            Finding { index, verdict, heights: found.heights }
        });
        Ok(findings.collect())
    }
}

impl State {
    /// Takes the dirty path that has waited longest.
    pub fn next_job(&mut self) -> Option<CheckJob> {
        while let Some(id) = self.dirty_queue.pop_front() {
            let Some(kept) = self.paths.get_mut(&id) else { continue };
            kept.is_queued = false;
            if std::mem::take(&mut kept.is_dirty) {
                self.in_check = Some(id);
                let (blocked, stale) = kept.verdicts.begin_check(kept.path.progress);
                return Some(CheckJob {
                    id,
                    path: kept.path.clone(),
                    blocked,
                    stale,
                    world: self.world.clone(),
                });
            }
        }
        None
    }

    /// Records a check's findings and their events, unless the path has been replaced or removed since.
    pub fn record_check(
        &mut self,
        job: &CheckJob,
        findings: Result<Vec<Finding>, QueryError>,
    ) -> Result<(), QueryError> {
        let Some(kept) = self.paths.get_mut(&job.id).filter(|kept| kept.path.computed == job.path.computed)
        else {
            return Ok(());
        };
        kept.failures = if findings.is_ok() { 0 } else { kept.failures.saturating_add(1) };
        let findings = match findings {
            Ok(findings) => findings,
            Err(error) => {
                kept.is_dirty = true;
                if kept.failures < MAX_FAILURES {
                    self.mark_dirty(job.id);
                }
                return Err(error);
            }
        };
        let mut blocked = job.blocked;
        for Finding { index, verdict, heights } in findings {
            kept.verdicts.record(index, verdict, heights);
            if verdict.blocks(index, job.path.progress) {
                blocked = Some(index);
            }
        }
        if blocked.is_some_and(|blocked| blocked <= kept.path.progress) {
            // The walker passed that waypoint during the check.
            self.mark_dirty(job.id);
        } else if blocked != kept.path.blocked {
            let changes = [(EventKind::Unblocked, kept.path.blocked), (EventKind::Blocked, blocked)];
            kept.path.blocked = blocked;
            for (kind, index) in changes.into_iter().filter(|(_, index)| index.is_some()) {
                self.events.push(kind, job.id, index, job.world.revision());
            }
        }
        Ok(())
    }
}
