//! A bounded queue in front of a bounded number of threads.

use std::time::Instant;

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::problem::{Code, Problem};

pub struct Lane {
    pub name: &'static str,
    /// One permit for each job that runs or waits.
    places: Semaphore,
    threads: Semaphore,
    capacity: usize,
}

/// A place in a lane.
pub struct Ticket {
    lane: &'static Lane,
    place: SemaphorePermit<'static>,
}

impl Lane {
    pub fn new(name: &'static str, threads: usize, queue: usize) -> Self {
        let capacity = threads + queue;
        Self { name, places: Semaphore::new(capacity), threads: Semaphore::new(threads), capacity }
    }

    /// Takes a place, or refuses at once.
    pub fn admit(&'static self) -> Result<Ticket, Problem> {
        let place = self.places.try_acquire().map_err(|_| {
            let Self { name, capacity, .. } = self;
            Problem::new(
                Code::Busy,
                format!("the {name} queue is full with {capacity} requests (--max-queue)"),
            )
        })?;
        Ok(Ticket { lane: self, place })
    }

    /// The jobs that run or wait.
    pub fn depth(&self) -> usize {
        self.capacity - self.places.available_permits()
    }
}

impl Ticket {
    /// Runs `job` on a thread that may block, unless `deadline` passes while it waits its turn. A job that
    /// has started keeps its place until it ends, even if nobody waits for it any more.
    pub async fn run<T: Send + 'static>(
        self,
        deadline: Option<Instant>,
        job: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let Self { lane, place } = self;
        let turn = match deadline {
            Some(deadline) => tokio::time::timeout_at(deadline.into(), lane.threads.acquire()).await,
            None => Ok(lane.threads.acquire().await),
        };
        let late = |_| Problem::new(Code::TimedOut, format!("time ran out in the {} queue", lane.name));
        let thread = turn.map_err(late)?.map_err(Problem::internal)?;
        let running = tokio::task::spawn_blocking(move || {
            let _held = (place, thread);
            job()
        });
        running.await.map_err(Problem::internal)?
    }
}
