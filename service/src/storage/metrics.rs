//! The Prometheus metrics of the write-ahead log.

use prometheus::core::Collector;
use prometheus::{Histogram, HistogramOpts, IntCounter, IntGauge, Registry};

use super::log::LogError;

pub struct LogMetrics {
    up: IntGauge,
    pub commits: Histogram,
    pub writes: IntCounter,
    pub checkpoints: IntCounter,
    pub losses: IntCounter,
    pub lag: IntGauge,
}

impl LogMetrics {
    pub fn new() -> prometheus::Result<Self> {
        let commits =
            HistogramOpts::new("voxnav_log_commit_seconds", "Time to make a group of writes durable.");
        let up = IntGauge::new("voxnav_log_up", "Whether the last use of the log worked.")?;
        up.set(1);
        Ok(Self {
            up,
            commits: Histogram::with_opts(commits.buckets(prometheus::exponential_buckets(1e-4, 2.0, 16)?))?,
            writes: IntCounter::new("voxnav_log_writes_total", "Writes that this process put in the log.")?,
            checkpoints: IntCounter::new("voxnav_log_checkpoints_total", "Checkpoints written.")?,
            losses: IntCounter::new(
                "voxnav_log_losses_total",
                "Times the log was found to have lost writes.",
            )?,
            lag: IntGauge::new(
                "voxnav_log_lag_revisions",
                "How far the world that is most behind the log is.",
            )?,
        })
    }

    pub fn register(&self, registry: &Registry) -> prometheus::Result<()> {
        let Self { up, commits, writes, checkpoints, losses, lag } = self;
        let all: [Box<dyn Collector>; 6] = [
            Box::new(up.clone()),
            Box::new(commits.clone()),
            Box::new(writes.clone()),
            Box::new(checkpoints.clone()),
            Box::new(losses.clone()),
            Box::new(lag.clone()),
        ];
        all.into_iter().try_for_each(|metric| registry.register(metric))
    }

    /// Notes how a use of the log went. An outage is logged once, and so is its end.
    pub fn observe<T>(&self, outcome: Result<T, LogError>) -> Result<T, LogError> {
        match (&outcome, self.up.get()) {
            (Err(error), 1) => tracing::error!(%error, "the log is unavailable, so writes are refused"),
            (Ok(_), 0) => tracing::info!("the log is available again"),
            _ => {}
        }
        self.up.set(outcome.is_ok().into());
        outcome
    }
}
