//! A figure: one quantity that was measured for both sides, and the details that explain it.

use crate::findings::Unit;
use crate::timing::Times;

/// A named value beside a figure, such as the length of the paths that were timed.
#[derive(Clone, Copy)]
pub struct Detail {
    pub name: &'static str,
    pub value: f64,
    pub unit: Unit,
}

impl Detail {
    pub fn new(name: &'static str, value: f64, unit: Unit) -> Self {
        Self { name, value, unit }
    }
}

/// The peer's times at one of several settings. The details say which, and what it answered.
pub struct Trial {
    pub times: Times,
    pub details: Vec<Detail>,
}

impl Trial {
    /// The index of the trial with the lowest mean time.
    pub fn fastest(trials: &[Self]) -> usize {
        let means = trials.iter().map(|trial| trial.times.mean()).enumerate();
        means.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
    }
}

pub struct Figure {
    pub peer: f64,
    pub ours: f64,
    pub unit: Unit,
    pub samples: usize,
    pub details: Vec<Detail>,
    /// The details of each of the peer's settings, if the figure is the best of several.
    pub tried: Vec<Vec<Detail>>,
}

impl Figure {
    pub fn new(peer: f64, ours: f64, unit: Unit, samples: usize) -> Self {
        Self { peer, ours, unit, samples, details: Vec::new(), tried: Vec::new() }
    }

    pub fn medians(peer: &Times, ours: &Times) -> Self {
        Self::new(peer.median(), ours.median(), Unit::Seconds, ours.count())
    }

    /// The lowest of the trials' means beside our mean. `medianRatio` likewise takes their lowest median,
    /// which may be another trial's.
    pub fn best_mean(trials: &[Trial], ours: &Times) -> Self {
        let best = &trials[Trial::fastest(trials)];
        let lowest_median = trials.iter().map(|trial| trial.times.median()).fold(f64::INFINITY, f64::min);
        let describe = |trial: &Trial| {
            let mean = Detail::new("mean", trial.times.mean(), Unit::Seconds);
            trial.details.iter().copied().chain([mean]).collect()
        };
        let tried = trials.iter().map(describe).collect();
        Self { tried, ..Self::new(best.times.mean(), ours.mean(), Unit::Seconds, ours.count()) }
            .with("medianRatio", lowest_median / ours.median(), Unit::Plain)
            .with_all(best.details.iter().copied())
    }

    /// Adds a detail, in place of any that has its name.
    pub fn with(mut self, name: &'static str, value: f64, unit: Unit) -> Self {
        self.details.retain(|detail| detail.name != name);
        self.details.push(Detail::new(name, value, unit));
        self
    }

    pub fn with_all(self, details: impl IntoIterator<Item = Detail>) -> Self {
        details.into_iter().fold(self, |figure, detail| figure.with(detail.name, detail.value, detail.unit))
    }

    pub fn ratio(&self) -> f64 {
        self.peer / self.ours
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_peer_gets_its_best_setting_for_each_statistic() {
        let times = |seconds: [u64; 3]| seconds.into_iter().map(Duration::from_secs).collect();
        let trial = |side, seconds| Trial {
            times: times(seconds),
            details: vec![Detail::new("tileSide", side, Unit::Count)],
        };
        let figure = Figure::best_mean(&[trial(8.0, [1, 1, 28]), trial(16.0, [5, 6, 7])], &times([2, 2, 5]));
        let details: Vec<_> = figure.details.iter().map(|detail| (detail.name, detail.value)).collect();
        assert_eq!(figure.ratio(), 2.0);
        assert_eq!(details, [("medianRatio", 0.5), ("tileSide", 16.0)]);
    }
}
