//! A bounded work queue in front of a bounded number of threads, with adaptive load shedding.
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

pub struct WorkQueue {
    pub name: &'static str,
    threads: usize,
    /// How many jobs may wait while the queue keeps up.
    capacity: usize,
    waits: WaitLimits,
    free_threads: Semaphore,
    /// The jobs that run or wait.
    depth: AtomicUsize,
    /// How many may wait for the time being.
    current_capacity: AtomicUsize,
    /// Counts the jobs that have started, to measure the rate of service.
    started: AtomicUsize,
}

/// How long a job may wait for a thread.
#[derive(Clone, Copy)]
pub struct WaitLimits {
    /// A longer wait shrinks the queue.
    pub target: Duration,
    /// After this the job is refused.
    pub max: Duration,
}

/// The right to run one job in a queue. It counts towards the queue's depth until it is dropped.
pub struct Permit(&'static WorkQueue);

impl WorkQueue {
    pub fn new(name: &'static str, threads: usize, capacity: usize, waits: WaitLimits) -> Self {
        Self {
            name,
            threads,
            capacity,
            waits,
            free_threads: Semaphore::new(threads),
            depth: 0.into(),
            current_capacity: capacity.into(),
            started: 0.into(),
        }
    }

    /// Gives a permit, or refuses at once if the queue is full.
    pub fn admit(&'static self) -> Result<Permit, Problem> {
        let limit = self.threads + self.current_capacity.load(Relaxed);
        match self.depth.fetch_update(Relaxed, Relaxed, |depth| (depth < limit).then_some(depth + 1)) {
            Ok(ahead) => {
                if ahead < self.threads {
                    self.current_capacity.store(self.capacity, Relaxed);
                }
                Ok(Permit(self))
            }
            Err(ahead) if limit < self.threads + self.capacity => {
                Err(self.busy(format_args!("holds {ahead} requests, all that it can serve in time")))
            }
            Err(ahead) => Err(self.busy(format_args!("is full with {ahead} requests (--max-queue)"))),
        }
    }

    /// The jobs that run or wait.
    pub fn depth(&self) -> usize {
        self.depth.load(Relaxed)
    }

    /// Shrinks the queue if a job waited too long. `served` jobs started during that wait.
    fn adapt_capacity(&self, waited: Duration, served: usize) {
        if waited >= self.waits.target {
            let in_time = served as f64 * self.waits.target.div_duration_f64(waited);
            self.current_capacity.store(((in_time / 2.0) as usize).clamp(1, self.capacity), Relaxed);
        }
    }

    fn busy(&self, state: std::fmt::Arguments) -> Problem {
        Problem::new(Code::Busy, format!("the {} queue {state}", self.name))
    }
}

impl Permit {
    /// Runs `job` on a thread that may block, unless `deadline` passes while it waits for one. A job that has
    /// started keeps its permit until it ends, even if nobody waits for it any more.
    pub async fn run<T: Send + 'static>(
        self,
        deadline: Option<Instant>,
        job: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let queue = self.0;
        let arrived = Instant::now();
        let started_before = queue.started.load(Relaxed);
        let give_up = arrived + queue.waits.max;
        let deadline = deadline.filter(|deadline| *deadline < give_up);
        let thread = timeout_at(deadline.unwrap_or(give_up).into(), queue.free_threads.acquire()).await;
        queue.adapt_capacity(arrived.elapsed(), queue.started.load(Relaxed).wrapping_sub(started_before));
        let thread = match thread {
            Ok(thread) => thread.map_err(Problem::internal)?,
            Err(_) if deadline.is_some() => {
                return Err(Problem::new(
                    Code::TimedOut,
                    format!("time ran out in the {} queue", queue.name),
                ));
            }
            Err(_) => {
                return Err(
                    queue.busy(format_args!("had no turn for this request within {:?}", queue.waits.max))
                );
            }
        };
        queue.started.fetch_add(1, Relaxed);
        let running = tokio::task::spawn_blocking(move || {
            let _held = (self, thread);
            job()
        });
        running.await.map_err(Problem::internal)?
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.depth.fetch_sub(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, channel};

    use tokio::task::JoinHandle;

    use super::*;

    fn free_permits(queue: &'static WorkQueue) -> usize {
        std::iter::from_fn(|| queue.admit().ok()).collect::<Vec<_>>().len()
    }

    /// A queue whose one thread is busy until the sender is dropped.
    async fn stuck(
        target: Duration,
        max: Duration,
    ) -> (&'static WorkQueue, Sender<()>, JoinHandle<impl Sized>) {
        let queue: &WorkQueue = Box::leak(Box::new(WorkQueue::new("test", 1, 5, WaitLimits { target, max })));
        let (release, released) = channel();
        let job = tokio::spawn(queue.admit().unwrap().run(None, move || Ok(released.recv().ok())));
        tokio::task::yield_now().await;
        (queue, release, job)
    }

    #[tokio::test]
    async fn a_queue_that_cannot_keep_up_shrinks_until_its_backlog_is_gone() {
        let (queue, release, job) = stuck(Duration::from_millis(1), Duration::from_millis(1)).await;
        assert_eq!(free_permits(queue), 5);
        let patient = queue.admit().unwrap().run(None, || Ok(())).await;
        assert_eq!((patient.unwrap_err().code, free_permits(queue)), (Code::Busy, 1));
        drop(release);
        job.await.unwrap();
        assert_eq!(free_permits(queue), 6);
    }

    #[tokio::test]
    async fn a_deadline_shrinks_the_queue_only_after_a_wait_over_the_target() {
        let minute = Duration::from_secs(60);
        for (target, permits) in [(minute, 5), (Duration::from_millis(1), 1)] {
            let (queue, _release, _job) = stuck(target, minute).await;
            let deadline = Instant::now() + Duration::from_millis(20);
            let urgent = queue.admit().unwrap().run(Some(deadline), || Ok(())).await;
            assert_eq!((urgent.unwrap_err().code, free_permits(queue)), (Code::TimedOut, permits));
        }
    }
}
