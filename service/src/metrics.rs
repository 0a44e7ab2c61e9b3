//! The Prometheus metrics that are updated as requests are served. Those that are read off other state at a
//! scrape are in `api/scrape.rs`.
//!
//! Every label's values come from the code, never from a request.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus::{
    Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, Opts, Registry, TextEncoder,
};

const LATENCY_BUCKETS: [f64; 17] =
    [25e-6, 5e-5, 1e-4, 25e-5, 5e-4, 1e-3, 25e-4, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0];

pub struct Metrics {
    registry: Registry,
    requests: HistogramVec,
    queries: IntCounterVec,
    pub connections: IntGauge,
    pub refused_connections: IntCounter,
}

/// One route's latency histograms. That of status 200 is cached, to save a look-up by label on each request.
pub struct RouteMetrics {
    method: &'static str,
    route: &'static str,
    ok: std::sync::OnceLock<Histogram>,
}

impl RouteMetrics {
    pub fn new(method: &'static str, route: &'static str) -> Self {
        Self { method, route, ok: std::sync::OnceLock::new() }
    }
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        let requests = HistogramOpts::new("voxnav_request_duration_seconds", "Time to answer a request.");
        let queries = Opts::new("voxnav_queries_total", "Queries asked, in batches too.");
        let metrics = Self {
            registry: Registry::new(),
            requests: HistogramVec::new(
                requests.buckets(LATENCY_BUCKETS.into()),
                &["method", "route", "status"],
            )?,
            queries: IntCounterVec::new(queries, &["op"])?,
            connections: IntGauge::new("voxnav_connections", "Open connections.")?,
            refused_connections: IntCounter::new(
                "voxnav_connections_refused_total",
                "Connections refused for being over the limit.",
            )?,
        };
        metrics.registry.register(Box::new(metrics.requests.clone()))?;
        metrics.registry.register(Box::new(metrics.queries.clone()))?;
        metrics.registry.register(Box::new(metrics.connections.clone()))?;
        metrics.registry.register(Box::new(metrics.refused_connections.clone()))?;
        Ok(metrics)
    }

    pub fn observe_request(&self, route: &RouteMetrics, status: StatusCode, took: Duration) {
        let series = || self.requests.with_label_values(&[route.method, route.route, status.as_str()]);
        match status {
            StatusCode::OK => route.ok.get_or_init(series).observe(took.as_secs_f64()),
            _ => series().observe(took.as_secs_f64()),
        }
    }

    pub fn count_queries(&self, op: &'static str, times: usize) {
        self.queries.with_label_values(&[op]).inc_by(times as u64);
    }

    /// These metrics and then `readings`, in the text exposition format.
    pub fn render(&self, readings: &Registry) -> prometheus::Result<String> {
        let mut families = self.registry.gather();
        families.extend(readings.gather());
        TextEncoder::new().encode_to_string(&families)
    }
}
