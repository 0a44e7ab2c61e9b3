//! The metrics that are not counted as things happen, but read off the tile cache, the worlds and the queues
//! at each scrape of `/metrics`.

use prometheus::{Counter, Gauge, GaugeVec, Opts, Registry};

use crate::app::App;

pub fn readings(app: &App) -> prometheus::Result<Registry> {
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
    counter(
        "voxnav_tile_mends_total",
        "Builds that reused the pieces of an edited tile.",
        cache.mends as f64,
    )?;
    counter("voxnav_tile_build_seconds_total", "Time spent building tiles.", cache.build_seconds)?;
    counter("voxnav_tile_cache_hits_total", "Tiles found in the cache.", cache.hits as f64)?;
    counter("voxnav_tile_cache_misses_total", "Tiles not found in the cache.", cache.misses as f64)?;
    counter("voxnav_tile_cache_evictions_total", "Tiles dropped to make room.", cache.evictions as f64)?;
    gauge("voxnav_tile_cache_bytes", "Memory that cached tiles hold.", cache.bytes)?;
    gauge("voxnav_tile_cache_capacity_bytes", "The most that they may hold.", cache.capacity)?;
    gauge("voxnav_tile_cache_tiles", "Tiles in the cache.", cache.tiles)?;
    gauge(
        "voxnav_derived_bytes",
        "Memory that flight, swimming, terrain and reachability keep.",
        cache.derived_bytes,
    )?;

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
    gauge("voxnav_buffered_bytes", "Bodies of requests in progress.", app.http.bodies.in_use())?;
    gauge("voxnav_unread_bytes", "Answers that wait to be read.", app.http.answers.in_use())?;
    if let Some(bytes) = resident_bytes() {
        gauge("process_resident_memory_bytes", "Resident memory size in bytes.", bytes)?;
    }

    let queues = GaugeVec::new(Opts::new("voxnav_queue_depth", "Jobs that run or wait."), &["queue"])?;
    let work = app.scheduler.queues().map(|queue| (queue.name, queue.depth()));
    let writes = ("writes", hosted.iter().map(|one| one.queued()).sum());
    for (name, depth) in work.into_iter().chain([writes]) {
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
