//! A bounded queue in front of a bounded number of threads.
//!
//! A queue that holds more than can be served in time makes every job late. So once a job has waited too
//! long, the queue shrinks to half of what is served in that time, and the excess is refused at once. It has
//! its full length again when the backlog is gone.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;
use tokio::time::timeout_at;

use crate::error::{Code, Problem};

pub struct Lane {
    pub name: &'static str,
    threads: usize,
    queue: usize,
    waits: Waits,
    turns: Semaphore,
    /// The jobs that run or wait.
    depth: AtomicUsize,
    /// How many may wait for the time being.
    room: AtomicUsize,
    started: AtomicUsize,
}

/// How long a job waits for its turn.
#[derive(Clone, Copy)]
pub struct Waits {
    /// A longer wait shrinks the queue.
    pub fair: Duration,
    pub longest: Duration,
}

/// A place in a lane.
pub struct Ticket(&'static Lane);

impl Lane {
    pub fn new(name: &'static str, threads: usize, queue: usize, waits: Waits) -> Self {
        let (depth, room, started) = (0.into(), queue.into(), 0.into());
        Self { name, threads, queue, waits, turns: Semaphore::new(threads), depth, room, started }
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

    /// Notes that so many jobs started while one waited.
    fn learn(&self, waited: Duration, served: usize) {
        if waited >= self.waits.fair {
            let in_time = served as f64 * self.waits.fair.div_duration_f64(waited);
            self.room.store(((in_time / 2.0) as usize).clamp(1, self.queue), Relaxed);
        }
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
        let (came, started_before) = (Instant::now(), lane.started.load(Relaxed));
        let give_up = came + lane.waits.longest;
        let deadline = deadline.filter(|deadline| *deadline < give_up);
        let turn = timeout_at(deadline.unwrap_or(give_up).into(), lane.turns.acquire()).await;
        lane.learn(came.elapsed(), lane.started.load(Relaxed).wrapping_sub(started_before));
        let turn = match turn {
            Ok(turn) => turn.map_err(Problem::internal)?,
            Err(_) if deadline.is_some() => {
                return Err(Problem::new(Code::TimedOut, format!("time ran out in the {} queue", lane.name)));
            }
            Err(_) => {
                return Err(
                    lane.busy(format_args!("had no turn for this request within {:?}", lane.waits.longest))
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
    use std::sync::mpsc::{Sender, channel};

    use tokio::task::JoinHandle;

    use super::*;

    fn free_places(lane: &'static Lane) -> usize {
        std::iter::from_fn(|| lane.admit().ok()).collect::<Vec<_>>().len()
    }

    /// A lane whose one thread is busy until the sender is dropped.
    async fn stuck(fair: Duration, longest: Duration) -> (&'static Lane, Sender<()>, JoinHandle<impl Sized>) {
        let lane: &Lane = Box::leak(Box::new(Lane::new("test", 1, 5, Waits { fair, longest })));
        let (release, released) = channel();
        let job = tokio::spawn(lane.admit().unwrap().run(None, move || Ok(released.recv().ok())));
        tokio::task::yield_now().await;
        (lane, release, job)
    }

    #[tokio::test]
    async fn a_queue_that_cannot_keep_up_shrinks_until_its_backlog_is_gone() {
        let (lane, release, job) = stuck(Duration::from_millis(1), Duration::from_millis(1)).await;
        assert_eq!(free_places(lane), 5);
        let patient = lane.admit().unwrap().run(None, || Ok(())).await;
        assert_eq!((patient.unwrap_err().code, free_places(lane)), (Code::Busy, 1));
        drop(release);
        job.await.unwrap();
        assert_eq!(free_places(lane), 6);
    }

    #[tokio::test]
    async fn a_deadline_shrinks_the_queue_only_after_an_unfair_wait() {
        let minute = Duration::from_secs(60);
        for (fair, places) in [(minute, 5), (Duration::from_millis(1), 1)] {
            let (lane, _release, _job) = stuck(fair, minute).await;
            let deadline = Instant::now() + Duration::from_millis(20);
            let hasty = lane.admit().unwrap().run(Some(deadline), || Ok(())).await;
            assert_eq!((hasty.unwrap_err().code, free_places(lane)), (Code::TimedOut, places));
        }
    }
}
