//! A bounded queue in front of a bounded number of threads.
//!
//! A queue that holds more than can be served in time makes every job start too late to finish. So once a job
//! has run out of patience, the queue shrinks to half of what was served while it waited, and the excess is
//! refused at once. It has its full length again when the backlog is gone.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;
use tokio::time::timeout_at;

use crate::problem::{Code, Problem};

pub struct Lane {
    pub name: &'static str,
    threads: usize,
    queue: usize,
    patience: Duration,
    turns: Semaphore,
    /// The jobs that run or wait.
    depth: AtomicUsize,
    /// How many may wait for the time being.
    room: AtomicUsize,
    started: AtomicUsize,
}

/// A place in a lane.
pub struct Ticket(&'static Lane);

impl Lane {
    /// No job waits longer than `patience`.
    pub fn new(name: &'static str, threads: usize, queue: usize, patience: Duration) -> Self {
        let (depth, room, started) = (0.into(), queue.into(), 0.into());
        Self { name, threads, queue, patience, turns: Semaphore::new(threads), depth, room, started }
    }

    /// Takes a place, or refuses at once.
    pub fn admit(&'static self) -> Result<Ticket, Problem> {
        let limit = self.threads + self.room.load(Relaxed);
        match self.depth.fetch_update(Relaxed, Relaxed, |depth| (depth < limit).then_some(depth + 1)) {
            Ok(ahead) => {
                if ahead < self.threads {
                    self.room.store(self.queue, Relaxed);
                }
                Ok(Ticket(self))
            }
            Err(ahead) if limit < self.threads + self.queue => {
                Err(self.busy(format_args!("holds {ahead} requests, all that it can serve in time")))
            }
            Err(ahead) => Err(self.busy(format_args!("is full with {ahead} requests (--max-queue)"))),
        }
    }

    /// The jobs that run or wait.
    pub fn depth(&self) -> usize {
        self.depth.load(Relaxed)
    }

    fn busy(&self, state: std::fmt::Arguments) -> Problem {
        Problem::new(Code::Busy, format!("the {} queue {state}", self.name))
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
        let lane = self.0;
        let (give_up, started_before) = (Instant::now() + lane.patience, lane.started.load(Relaxed));
        let deadline = deadline.filter(|deadline| *deadline < give_up);
        let turn = match timeout_at(deadline.unwrap_or(give_up).into(), lane.turns.acquire()).await {
            Ok(turn) => turn.map_err(Problem::internal)?,
            Err(_) if deadline.is_some() => {
                return Err(Problem::new(Code::TimedOut, format!("time ran out in the {} queue", lane.name)));
            }
            Err(_) => {
                let served = lane.started.load(Relaxed).wrapping_sub(started_before);
                lane.room.store((served / 2).clamp(1, lane.queue), Relaxed);
                return Err(
                    lane.busy(format_args!("had no turn for this request within {:?}", lane.patience))
                );
            }
        };
        lane.started.fetch_add(1, Relaxed);
        let running = tokio::task::spawn_blocking(move || {
            let _held = (self, turn);
            job()
        });
        running.await.map_err(Problem::internal)?
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.depth.fetch_sub(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_queue_that_cannot_keep_up_shrinks_until_its_backlog_is_gone() {
        let lane: &Lane = Box::leak(Box::new(Lane::new("test", 1, 5, Duration::from_millis(1))));
        let free_places = || std::iter::from_fn(|| lane.admit().ok()).collect::<Vec<_>>().len();
        let (release, released) = std::sync::mpsc::channel::<()>();
        let stuck = tokio::spawn(lane.admit().unwrap().run(None, move || Ok(released.recv().ok())));
        tokio::task::yield_now().await;
        assert_eq!(free_places(), 5);

        let hasty = lane.admit().unwrap().run(Some(Instant::now()), || Ok(())).await;
        assert_eq!((hasty.unwrap_err().code, free_places()), (Code::TimedOut, 5));
        let patient = lane.admit().unwrap().run(None, || Ok(())).await;
        assert_eq!((patient.unwrap_err().code, free_places()), (Code::Busy, 1));

        drop(release);
        stuck.await.unwrap().unwrap();
        assert_eq!(free_places(), 6);
    }
}
