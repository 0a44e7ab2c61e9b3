//! The request log: the set-up of `tracing`, request ids, and which requests get a line at which level.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri};
use clap::{Args, ValueEnum};
use parking_lot::Mutex;
use tracing::level_filters::LevelFilter;

use crate::config::time;
use crate::error::{Code, Problem};
use crate::random::random_u64;

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
/// The most lines a second about slow and refused requests, so that an overload does not flood the log too.
const LINES_PER_SECOND: u32 = 20;

#[derive(Args, Debug)]
#[command(next_help_heading = "Logging")]
pub struct LoggingFlags {
    /// off, error, warn, info or debug; debug logs every request
    #[arg(long, env = "VOXNAV_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    /// The form of a log line
    #[arg(long, env = "VOXNAV_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// Log requests that take longer than this
    #[arg(long, env = "VOXNAV_SLOW_QUERY", value_name = "TIME", default_value = "250ms", value_parser = time)]
    slow_query: Duration,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub struct RequestLog {
    slow: Duration,
    next_id: AtomicU64,
    rate_limit: Mutex<RateLimit>,
}

/// Counts the lines of the current second.
struct RateLimit {
    since: Instant,
    lines: u32,
    dropped: u64,
}

/// A request that has ended.
pub(super) struct FinishedRequest<'a> {
    pub id: &'a HeaderValue,
    pub method: &'a str,
    pub uri: &'a Uri,
    pub status: StatusCode,
    pub took: Duration,
    /// Whether its route is meant to take long, as a long poll is.
    pub may_wait: bool,
    pub problem: Option<&'a Problem>,
    pub body: Option<&'a [u8]>,
}

impl RequestLog {
    /// Sends the process's log to standard error.
    pub fn start(flags: &LoggingFlags) -> Self {
        // Without this, a closed standard error would make the subscriber panic as it reported the failure.
        let lines = tracing_subscriber::fmt().log_internal_errors(false);
        let lines = lines.with_writer(std::io::stderr).with_max_level(flags.log_level).with_target(false);
        match flags.log_format {
            LogFormat::Text => lines.init(),
            LogFormat::Json => lines.json().flatten_event(true).init(),
        }
        let rate_limit = Mutex::new(RateLimit { since: Instant::now(), lines: 0, dropped: 0 });
        Self { slow: flags.slow_query, next_id: AtomicU64::new(random_u64()), rate_limit }
    }

    /// The caller's own id if it is plain, or else a new one.
    pub(super) fn id(&self, headers: &HeaderMap) -> HeaderValue {
        let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(byte);
        let given = headers
            .get(REQUEST_ID)
            .filter(|id| (1..=64).contains(&id.len()) && id.as_bytes().iter().all(plain));
        given.cloned().unwrap_or_else(|| self.next_id.fetch_add(1, Ordering::Relaxed).into())
    }

    pub(super) fn record(&self, request: &FinishedRequest) {
        macro_rules! line {
            ($level:ident, $message:literal $(, $name:ident = $value:expr)*) => {
                tracing::$level!(
                    request_id = request.id.to_str().ok(),
                    method = request.method,
                    // The query string stays out: someone may have put a token there.
                    path = request.uri.path().get(..200).unwrap_or(request.uri.path()),
                    status = request.status.as_u16(),
                    ms = request.took.as_micros() as f64 / 1e3,
                    detail = request.problem.map(|problem| problem.detail.as_str()),
                    $($name = $value,)*
                    $message
                )
            };
        }
        let body = || request.body.and_then(|body| str::from_utf8(body).ok());
        let slow = request.took >= self.slow && !request.may_wait;
        let refused = request.problem.is_some() && tracing::enabled!(tracing::Level::INFO);
        let failed = request.problem.is_some_and(|problem| problem.code == Code::Internal);
        if !(slow || failed || refused) || !self.may_log() {
            line!(debug, "request");
        } else if failed {
            line!(error, "request failed", body = body());
        } else if slow {
            line!(warn, "slow request", body = body());
        } else {
            line!(info, "request refused");
        }
    }

    fn may_log(&self) -> bool {
        let mut rate_limit = self.rate_limit.lock();
        if rate_limit.since.elapsed() >= Duration::from_secs(1) {
            if rate_limit.dropped > 0 {
                tracing::warn!(
                    lines = rate_limit.dropped,
                    "lines about slow or refused requests were left out"
                );
            }
            *rate_limit = RateLimit { since: Instant::now(), lines: 0, dropped: 0 };
        }
        let allowed = rate_limit.lines < LINES_PER_SECOND;
        rate_limit.lines += u32::from(allowed);
        rate_limit.dropped += u64::from(!allowed);
        allowed
    }
}
