//! Timing a call, and the statistics of many times.

use std::hint::black_box;
use std::time::{Duration, Instant};

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    let result = black_box(work());
    (result, start.elapsed())
}

/// The processor time that this process's threads have had so far, where the system tells it.
fn processor_time() -> Option<Duration> {
    let of_thread = |thread: std::io::Result<std::fs::DirEntry>| {
        let figures = std::fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
        figures.split(' ').next()?.parse().ok().map(Duration::from_nanos)
    };
    std::fs::read_dir("/proc/self/task").ok()?.map(of_thread).sum()
}

/// The times of calls, and the processor time of all threads during them, which other programs disturb far less.
#[derive(Default)]
pub struct Stopwatch {
    pub times: Times,
    processor: Duration,
}

impl Stopwatch {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let before = processor_time();
        let (result, time) = timed(work);
        if let Some((before, after)) = before.zip(processor_time()) {
            self.processor += after.saturating_sub(before);
        }
        self.times.push(time);
        result
    }

    /// The mean of a call, in seconds.
    pub fn processor_time(&self) -> Option<f64> {
        (!self.processor.is_zero()).then(|| self.processor.as_secs_f64() / self.times.count() as f64)
    }
}

/// Measured times.
#[derive(Clone, Debug, Default)]
pub struct Times(Vec<Duration>);

impl Times {
    pub fn push(&mut self, time: Duration) {
        self.0.push(time);
    }

    /// Keeps the lower of `time` and what an earlier round measured for the same case.
    pub fn keep_best(&mut self, case: usize, time: Duration) {
        match self.0.get_mut(case) {
            Some(best) => *best = time.min(*best),
            None => self.0.push(time),
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Each time, in the order of the cases.
    pub fn seconds(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(Duration::as_secs_f64)
    }

    /// The least time that `share` of them do not exceed, in seconds. Not a number if there are none.
    pub fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_unstable();
        let rank = (share * sorted.len() as f64).ceil().max(1.0) as usize;
        sorted.get(rank - 1).map_or(f64::NAN, Duration::as_secs_f64)
    }

    /// In seconds.
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<Duration>().as_secs_f64() / self.0.len() as f64
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }
}

impl FromIterator<Duration> for Times {
    fn from_iter<I: IntoIterator<Item = Duration>>(times: I) -> Self {
        Self(times.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_measured_values() {
        let mut times = Times::default();
        (1..=200).rev().for_each(|seconds| times.push(Duration::from_secs(seconds)));
        assert_eq!([0.0, 0.5, 0.99, 1.0].map(|share| times.quantile(share)), [1.0, 100.0, 198.0, 200.0]);
    }

    #[test]
    fn each_case_keeps_its_best_round() {
        let mut times = Times::default();
        for (case, seconds) in [(0, 5), (1, 7), (0, 3), (1, 9)] {
            times.keep_best(case, Duration::from_secs(seconds));
        }
        assert_eq!((times.quantile(0.0), times.quantile(1.0)), (3.0, 7.0));
    }
}
