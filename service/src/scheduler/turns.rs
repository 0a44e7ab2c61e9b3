//! Makes the batches that write to one world take turns, in the order of their revisions.
//!
//! A batch rebuilds the bricks that have changed since the last one that is done. If many ran at once, each would rebuild
//! what the others do, and a backlog would feed itself.

use std::time::{Duration, Instant};

use tokio::sync::Semaphore;
use tokio::time::{timeout, timeout_at};

/// The second batch uses the cores that the last queries of the first leave idle.
const AT_ONCE: usize = 2;
/// A batch that takes longer is building new tiles or searching far, and the next does not wait for that.
const LONGEST_TURN: Duration = Duration::from_millis(250);

pub struct Turns(Semaphore);

impl Default for Turns {
    fn default() -> Self {
        Self(Semaphore::new(AT_ONCE))
    }
}

impl Turns {
    /// Starts `work` in its turn, or at `latest_start` if that comes first.
    pub async fn take<T>(&self, latest_start: Instant, work: impl Future<Output = T>) -> T {
        let turn = timeout_at(latest_start.into(), self.0.acquire()).await;
        let mut work = std::pin::pin!(work);
        if let Ok(done) = timeout(LONGEST_TURN, &mut work).await {
            return done;
        }
        drop(turn);
        work.await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When the third of three jobs starts, in milliseconds. Each takes `length`, and waits at most `patience`.
    async fn third_start(length: u64, patience: u64) -> u128 {
        let (turns, start) = (Turns::default(), tokio::time::Instant::now());
        let job = || {
            turns.take(start.into_std() + Duration::from_millis(patience), async {
                let started = start.elapsed();
                tokio::time::sleep(Duration::from_millis(length)).await;
                started.as_millis()
            })
        };
        tokio::join!(biased; job(), job(), job()).2
    }

    #[tokio::test(start_paused = true)]
    async fn a_batch_waits_for_earlier_ones_unless_they_are_slow_or_it_would_be_late() {
        assert_eq!(third_start(40, 1000).await, 40);
        assert_eq!(third_start(4000, 1000).await, 250);
        assert_eq!(third_start(40, 10).await, 10);
    }
}
