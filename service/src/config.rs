//! The server's limits, each a flag and an environment variable, and the parsers of counts, sizes and times.
//! The flags for access, logging and storage are declared beside the code that reads them.

use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, FromArgMatches};

/// Every limit that a flag changes.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Limits")]
pub struct ServerLimits {
    /// The tile cache, across all worlds and bodies
    #[arg(long, env = "VOXNAV_CACHE_SIZE", value_name = "SIZE", default_value = "512MiB", value_parser = size)]
    pub cache_size: usize,
    /// Each save's decoded chunks
    #[arg(long, env = "VOXNAV_CHUNK_CACHE_SIZE", value_name = "SIZE", default_value = "256MiB", value_parser = size)]
    pub chunk_cache_size: usize,
    /// What has been written to each world: chunks, parts, models, links and block definitions
    #[arg(long, env = "VOXNAV_MAX_WORLD_SIZE", value_name = "SIZE", default_value = "2GiB", value_parser = size)]
    pub max_world_size: usize,
    /// The same, for all worlds together
    #[arg(long, env = "VOXNAV_MAX_WRITTEN", value_name = "SIZE", default_value = "4GiB", value_parser = size)]
    pub max_written: usize,
    /// A request's body, also after decompression
    #[arg(long, env = "VOXNAV_MAX_BODY", value_name = "SIZE", default_value = "64MiB", value_parser = size)]
    pub max_body: usize,
    /// The bodies of all requests in progress, and as much again for unread answers; a larger one fits alone
    #[arg(long, env = "VOXNAV_MAX_BUFFERED", value_name = "SIZE", default_value = "128MiB", value_parser = size)]
    pub max_buffered: usize,
    /// Blocks in one call's edits
    #[arg(long, env = "VOXNAV_MAX_EDIT_BLOCKS", value_name = "N", default_value_t = 16_777_216, value_parser = count())]
    pub max_edit_blocks: usize,
    /// Queries in a batch
    #[arg(long, env = "VOXNAV_MAX_BATCH", value_name = "N", default_value_t = 4096, value_parser = count())]
    pub max_batch: usize,
    /// A part's longest side, in blocks
    #[arg(long, env = "VOXNAV_MAX_PART_SIDE", value_name = "N", default_value_t = 1024, value_parser = count())]
    pub max_part_side: usize,
    /// The radius of randomPointNear, in blocks
    #[arg(long, env = "VOXNAV_MAX_RANDOM_RADIUS", value_name = "N", default_value_t = 256, value_parser = count())]
    pub max_random_radius: usize,
    /// Waypoints in one path; a batch's answer may hold 16 times as many
    #[arg(long, env = "VOXNAV_MAX_WAYPOINTS", value_name = "N", default_value_t = 65_536, value_parser = count())]
    pub max_waypoints: usize,
    /// Worlds
    #[arg(long, env = "VOXNAV_MAX_WORLDS", value_name = "N", default_value_t = 256, value_parser = count())]
    pub max_worlds: usize,
    /// Chunks sent or edited, in each world
    #[arg(long, env = "VOXNAV_MAX_CHUNKS", value_name = "N", default_value_t = 262_144, value_parser = count())]
    pub max_chunks: usize,
    /// Parts in each world, and models too
    #[arg(long, env = "VOXNAV_MAX_PARTS", value_name = "N", default_value_t = 100_000, value_parser = count())]
    pub max_parts: usize,
    /// Links in each world
    #[arg(long, env = "VOXNAV_MAX_LINKS", value_name = "N", default_value_t = 10_000, value_parser = count())]
    pub max_links: usize,
    /// Labels in one request's costs
    #[arg(long, env = "VOXNAV_MAX_LABELS", value_name = "N", default_value_t = 1024, value_parser = count())]
    pub max_labels: usize,
    /// Kept paths in each world; together they may hold 256 times as many waypoints
    #[arg(long, env = "VOXNAV_MAX_PATHS", value_name = "N", default_value_t = 32_768, value_parser = count())]
    pub max_paths: usize,
    /// Events retained in each world
    #[arg(long, env = "VOXNAV_MAX_EVENTS", value_name = "N", default_value_t = 65_536, value_parser = count())]
    pub max_events: usize,
    /// Agents in each world
    #[arg(long, env = "VOXNAV_MAX_AGENTS", value_name = "N", default_value_t = 32_768, value_parser = count())]
    pub max_agents: usize,
    /// Search steps that a tick spends on agents' paths; the other searches wait for the next tick
    #[arg(long, env = "VOXNAV_SEARCH_BUDGET", value_name = "N", default_value_t = 40_000, value_parser = count())]
    pub search_budget: usize,
    /// Open connections
    #[arg(long, env = "VOXNAV_MAX_CONNECTIONS", value_name = "N", default_value_t = 1024, value_parser = count())]
    pub max_connections: usize,
    /// Requests that may wait in each work queue; more are refused with 503
    #[arg(long, env = "VOXNAV_MAX_QUEUE", value_name = "N", default_value_t = 256, value_parser = count())]
    pub max_queue: usize,
    /// Queries that may build tiles or search long at once, apart from batches that write [default: 4 for each of --threads]
    #[arg(long, env = "VOXNAV_MAX_SEARCHES", value_name = "N", value_parser = count())]
    pub max_searches: Option<usize>,
    /// One query or batch, from its last byte to its answer
    #[arg(long, env = "VOXNAV_QUERY_TIMEOUT", value_name = "TIME", default_value = "5s", value_parser = time)]
    pub query_timeout: Duration,
    /// One call of /warm
    #[arg(long, env = "VOXNAV_WARM_TIMEOUT", value_name = "TIME", default_value = "5m", value_parser = time)]
    pub warm_timeout: Duration,
    /// How long a client may take to send a body, or stall in reading an answer
    #[arg(long, env = "VOXNAV_CLIENT_TIMEOUT", value_name = "TIME", default_value = "30s", value_parser = time)]
    pub client_timeout: Duration,
    /// How long a connection may go without completing a request's headers
    #[arg(long, env = "VOXNAV_IDLE_TIMEOUT", value_name = "TIME", default_value = "2m", value_parser = time)]
    pub idle_timeout: Duration,
    /// How long a kept path lives untouched
    #[arg(long, env = "VOXNAV_PATH_LIFETIME", value_name = "TIME", default_value = "10m", value_parser = time)]
    pub path_lifetime: Duration,
    /// How long requests in progress get to finish after SIGTERM
    #[arg(long, env = "VOXNAV_SHUTDOWN_TIMEOUT", value_name = "TIME", default_value = "10s", value_parser = time)]
    pub shutdown_timeout: Duration,
}

impl Default for ServerLimits {
    /// The flags' defaults, whatever the environment says.
    fn default() -> Self {
        let command = Self::augment_args(clap::Command::new("voxnav")).mut_args(|flag| flag.env(None));
        Self::from_arg_matches(&command.get_matches_from(["voxnav"])).expect("every limit has a default")
    }
}

/// Parses a count. The ceiling keeps its multiples from overflowing.
pub fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=u64::from(u32::MAX))
}

/// Parses `64MiB`, `1.5GB`, `512Mi` or plain bytes.
pub fn size(text: &str) -> Result<usize, String> {
    parse_size::parse_size(text.trim())
        .ok()
        .filter(|bytes| (1..=10_000_000_000_000).contains(bytes))
        .map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX))
        .ok_or_else(|| "give a size such as 64MiB, 2GB or 1048576".into())
}

/// Parses `250ms`, `5s`, `10m` or `1h`. A bare number could mean any of these, and is refused.
pub fn time(text: &str) -> Result<Duration, String> {
    // In capitals, `10M` would be ten months.
    humantime::parse_duration(&text.to_ascii_lowercase())
        .ok()
        .filter(|time| (Duration::from_millis(1)..=Duration::from_secs(100_000_000)).contains(time))
        .ok_or_else(|| "give a time of at least 1ms with its unit, such as 250ms, 5s, 10m or 1h".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_times_are_read_with_their_units() {
        assert_eq!(
            ["64MiB", "512Mi", "1.5 GB", "100"].map(size),
            [64 << 20, 512 << 20, 1_500_000_000, 100].map(Ok)
        );
        assert_eq!(
            ["250ms", "1.5s", "10m"].map(time),
            [250, 1500, 600_000].map(Duration::from_millis).map(Ok)
        );
        assert!(
            ["", "0", "-1", "12 parsecs"].into_iter().all(|text| size(text).is_err() && time(text).is_err())
        );
        assert!(time("5").is_err());
        assert_eq!(["10M", "10 min", "600S"].map(time), [Duration::from_secs(600); 3].map(Ok));
    }
}
