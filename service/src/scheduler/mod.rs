//! The scheduler: where work runs when it would hold up an HTTP worker, which is one of tokio's async
//! threads.
//!
//! Each kind of work has a queue of its own, so that none waits behind another kind.

pub mod parallel;
pub mod queue;
pub mod turns;

use navmesh_query::Cancel;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use self::queue::{WaitLimits, WorkQueue};
use crate::config::ServerLimits;

pub struct Scheduler {
    /// Queries that build tiles or search long. Several share each core, so that one which needs a single
    /// tile does not wait for long ones to end.
    pub searches: WorkQueue,
    /// The same for batches that write. Each reads its own revision, and rebuilding a tile back and forth
    /// between many revisions would make a backlog feed itself. So few run at once, and in order.
    pub batches: WorkQueue,
    /// Work that is bounded by a body's size: parsing, and the quick queries of a batch.
    pub bulk: WorkQueue,
    /// Calls of /warm, one at a time.
    pub warming: WorkQueue,
    /// Creating, finding and deleting worlds, which may wait for the log.
    pub lookups: WorkQueue,
    /// Helps with a batch's quick queries. Nothing on it builds a tile or waits.
    pub batch_pool: ThreadPool,
    /// Builds for /warm, which leaves rayon's global pool to the tiles that queries wait for.
    pub warm_pool: ThreadPool,
}

impl Scheduler {
    pub fn new(limits: &ServerLimits) -> Result<Self, ThreadPoolBuildError> {
        let pool = |name: &'static str| {
            ThreadPoolBuilder::new().num_threads(cores()).thread_name(move |n| format!("{name}-{n}")).build()
        };
        let queue = |name, threads, waits| WorkQueue::new(name, threads, limits.max_queue, waits);
        let ServerLimits { query_timeout, client_timeout, warm_timeout, .. } = *limits;
        // A search that starts has half of its time left. The first ones of a cold start are the slowest.
        let search_waits = WaitLimits { target: query_timeout / 4, max: query_timeout / 2 };
        Ok(Self {
            searches: queue("searches", limits.max_searches.unwrap_or(4 * cores()), search_waits),
            batches: queue("batches", cores().max(2), search_waits),
            bulk: queue("bulk", 4 * cores(), WaitLimits { target: query_timeout / 20, max: client_timeout }),
            warming: queue("warming", 1, WaitLimits { target: warm_timeout, max: warm_timeout }),
            lookups: queue("lookups", 1, WaitLimits { target: client_timeout, max: client_timeout }),
            batch_pool: pool("batch")?,
            warm_pool: pool("warm")?,
        })
    }

    pub fn queues(&self) -> [&WorkQueue; 5] {
        [&self.searches, &self.batches, &self.bulk, &self.warming, &self.lookups]
    }
}

/// How many cores to plan for: `--threads`, which sets the size of rayon's global pool, or else all.
fn cores() -> usize {
    rayon::current_num_threads()
}

/// Stops a request's work when its future is dropped, as it is when the connection closes.
#[derive(Default)]
pub struct CancelOnDrop(Cancel);

impl CancelOnDrop {
    /// A query's limits, with this as their cancel flag.
    pub fn limits(&self, deadline: std::time::Instant) -> navmesh_query::Limits {
        let mut limits = navmesh_query::Limits::default();
        limits.deadline = Some(deadline);
        limits.cancel = Some(self.0.clone());
        limits
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
