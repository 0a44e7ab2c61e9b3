//! Prometheus metrics. Every label's values come from the code, never from a request.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus::{
    Counter, Gauge, GaugeVec, Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge,
    Opts, Registry, TextEncoder,
};

use crate::app::App;

const LATENCY_BUCKETS: [f64; 17] =
    [25e-6, 5e-5, 1e-4, 25e-5, 5e-4, 1e-3, 25e-4, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0];

pub struct Metrics {
    registry: Registry,
    requests: HistogramVec,
    queries: IntCounterVec,
    pub connections: IntGauge,
    pub refused_connections: IntCounter,
}

/// One route's latency, with the usual status looked up once.
pub struct RouteMetrics {
    labels: [&'static str; 2],
    ok: std::sync::OnceLock<Histogram>,
}

impl RouteMetrics {
    pub fn new(method: &'static str, route: &'static str) -> Self {
        Self { labels: [method, route], ok: std::sync::OnceLock::new() }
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
        let series = || self.requests.with_label_values(&[route.labels[0], route.labels[1], status.as_str()]);
        match status {
            StatusCode::OK => route.ok.get_or_init(series).observe(took.as_secs_f64()),
            _ => series().observe(took.as_secs_f64()),
        }
    }

    pub fn count_queries(&self, op: &'static str, times: usize) {
        self.queries.with_label_values(&[op]).inc_by(times as u64);
    }

    /// The text exposition format.
    pub fn render(&self, app: &App) -> prometheus::Result<String> {
        let mut families = self.registry.gather();
        families.extend(readings(app)?.gather());
        TextEncoder::new().encode_to_string(&families)
    }
}

/// Figures that others keep, read at the scrape.
fn readings(app: &App) -> prometheus::Result<Registry> {
    let registry = Registry::new();
    let counter = |name: &str, help: &str, value: f64| {
        let counter = Counter::new(name, help)?;
        counter.inc_by(value);
        registry.register(Box::new(counter))
    };
    let gauge = |name: &str, help: &str, value: usize| {
        let gauge = Gauge::new(name, help)?;
        gauge.set(value as f64);
        registry.register(Box::new(gauge))
    };

    let cache = app.navigator.stats();
    counter("voxnav_tile_builds_total", "Tiles built.", cache.builds as f64)?;
    counter("voxnav_tile_mends_total", "Builds that mended an edited tile.", cache.mends as f64)?;
    counter("voxnav_tile_build_seconds_total", "Time spent building tiles.", cache.build_seconds)?;
    counter("voxnav_tile_cache_hits_total", "Tiles found in the cache.", cache.hits as f64)?;
    counter("voxnav_tile_cache_misses_total", "Tiles not found in the cache.", cache.misses as f64)?;
    counter("voxnav_tile_cache_evictions_total", "Tiles dropped to make room.", cache.evictions as f64)?;
    gauge("voxnav_tile_cache_bytes", "Memory that cached tiles hold.", cache.bytes)?;
    gauge("voxnav_tile_cache_capacity_bytes", "The most that they may hold.", cache.capacity)?;
    gauge("voxnav_tile_cache_tiles", "Tiles in the cache.", cache.tiles)?;
    gauge("voxnav_derived_bytes", "Memory that flight, swimming and terrain keep.", cache.derived_bytes)?;

    app.worlds.log_metrics().map_or(Ok(()), |log_metrics| log_metrics.register(&registry))?;
    let hosted = app.worlds.all();
    let sum =
        |read: fn(&navmesh_world::World) -> usize| hosted.iter().map(|one| read(&one.snapshot().world)).sum();
    gauge("voxnav_worlds", "Worlds served.", hosted.len())?;
    gauge("voxnav_chunks", "Chunks sent or edited.", sum(|world| world.counts().chunks))?;
    gauge("voxnav_parts", "Parts.", sum(|world| world.counts().parts))?;
    gauge("voxnav_links", "Links.", sum(|world| world.counts().links))?;
    gauge("voxnav_written_bytes", "Memory that written content holds.", sum(|world| world.counts().bytes))?;
    gauge(
        "voxnav_decoded_bytes",
        "Memory that files' decoded chunks hold.",
        sum(|world| world.decoded_bytes()),
    )?;
    gauge(
        "voxnav_kept_paths",
        "Kept paths.",
        hosted.iter().map(|one| one.runtime.watched.paths.count()).sum(),
    )?;
    gauge("voxnav_agents", "Agents.", hosted.iter().map(|one| one.runtime.crowd.count()).sum())?;
    gauge("voxnav_buffered_bytes", "Bodies of requests in progress.", app.bodies.in_use())?;
    gauge("voxnav_unread_bytes", "Answers that wait to be read.", app.answers.in_use())?;
    if let Some(bytes) = resident_bytes() {
        gauge("process_resident_memory_bytes", "Resident memory size in bytes.", bytes)?;
    }

    let queues = GaugeVec::new(Opts::new("voxnav_queue_depth", "Jobs that run or wait."), &["queue"])?;
    let queues = app.scheduler.queues().map(|queue| (queue.name, queue.depth()));
    for (name, depth) in queues.into_iter().chain([("writes", hosted.iter().map(|one| one.queued()).sum())]) {
        queues.with_label_values(&[name]).set(depth as f64);
    }
    registry.register(Box::new(queues))?;

    let build =
        Opts::new("voxnav_build_info", "The release.").const_label("version", env!("CARGO_PKG_VERSION"));
    let build = Gauge::with_opts(build)?;
    build.set(1.0);
    registry.register(Box::new(build))?;
    Ok(registry)
}

/// Linux only.
fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?;
    Some(kilobytes.parse::<usize>().ok()? * 1024)
}
