//! Errors. A request fails with a [`Problem`], an RFC 9457 document with a stable code, and a command with a
//! [`Failure`]. The libraries' errors get their codes here.

use std::fmt;

use axum::http::StatusCode;
use navmesh_agents::{CrowdError, WatchError};
use navmesh_query::QueryError;
use navmesh_world::WriteError;
use serde::Serialize;
use utoipa::ToSchema;

/// Why a command failed, in words for its user.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The most characters of a caller's text that a message repeats.
const EXCERPT: usize = 80;

/// Declares each code beside its HTTP status.
macro_rules! codes {
    ($($code:ident $status:ident,)*) => {
        /// The kind of a problem. A later release may add codes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
        #[serde(rename_all = "camelCase")]
        pub enum Code { $($code,)* }

        impl Code {
            pub fn status(self) -> StatusCode {
                match self { $(Self::$code => StatusCode::$status,)* }
            }
        }
    };
}

codes! {
    MalformedBody BAD_REQUEST,
    UnknownField BAD_REQUEST,
    MissingField BAD_REQUEST,
    InvalidValue BAD_REQUEST,
    Unauthorized UNAUTHORIZED,
    ForeignOrigin FORBIDDEN,
    ForeignHost FORBIDDEN,
    NoSuchRoute NOT_FOUND,
    NoSuchWorld NOT_FOUND,
    NoSuchPath NOT_FOUND,
    NoSuchItem NOT_FOUND,
    NoSuchAgent NOT_FOUND,
    NoWay CONFLICT,
    MethodNotAllowed METHOD_NOT_ALLOWED,
    SlowClient REQUEST_TIMEOUT,
    WrongEpoch CONFLICT,
    BodyTooLarge PAYLOAD_TOO_LARGE,
    TooMany PAYLOAD_TOO_LARGE,
    CacheTooSmall PAYLOAD_TOO_LARGE,
    UnsupportedEncoding UNSUPPORTED_MEDIA_TYPE,
    Internal INTERNAL_SERVER_ERROR,
    Busy SERVICE_UNAVAILABLE,
    TimedOut SERVICE_UNAVAILABLE,
    ShuttingDown SERVICE_UNAVAILABLE,
    NotReady SERVICE_UNAVAILABLE,
    StorageUnavailable SERVICE_UNAVAILABLE,
    FileDiffers SERVICE_UNAVAILABLE,
}

/// Why a request was refused (RFC 9457).
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    /// The HTTP status.
    pub status: u16,
    /// The HTTP status in words.
    pub title: &'static str,
    pub code: Code,
    /// Names the field, its value and the limit.
    pub detail: String,
    /// The seconds to wait before trying again, as in `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u32>,
    /// The request's id in the log, as in `X-Request-Id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
}

impl Problem {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        let status = code.status();
        Self {
            status: status.as_u16(),
            title: status.canonical_reason().unwrap_or_default(),
            code,
            detail: detail.into(),
            retry_after: (status == StatusCode::SERVICE_UNAVAILABLE).then_some(1),
            request_id: None,
        }
    }

    /// Reads "`field` is `value`, but must be `allowed`".
    pub fn invalid(field: impl fmt::Display, value: impl fmt::Display, allowed: impl fmt::Display) -> Self {
        Self::new(Code::InvalidValue, format!("{field} is {value}, but must be {allowed}"))
    }

    /// Refuses `count` of something if that is over the limit that `flag` sets.
    pub fn check_limit(what: &str, count: usize, limit: usize, flag: &str) -> Result<(), Self> {
        if count <= limit {
            return Ok(());
        }
        Err(Self::new(Code::TooMany, format!("{count} {what} are over the limit of {limit} (--{flag})")))
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, format!("voxnav failed, which is a bug: {cause}"))
    }

    /// Runs `work`, and turns a panic into a problem, so that a bug costs one request.
    pub fn catch_panic<T>(work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(Self::internal("it panicked; standard error has the place")))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.detail)
    }
}

impl std::error::Error for Problem {}

impl From<QueryError> for Problem {
    fn from(error: QueryError) -> Self {
        let (code, remedy) = match error {
            QueryError::Invalid { .. } => (Code::InvalidValue, ""),
            QueryError::TooFar | QueryError::TooComplex { .. } | QueryError::TooManyWaypoints { .. } => {
                (Code::TooMany, "")
            }
            QueryError::TimedOut | QueryError::Cancelled => {
                (Code::TimedOut, "; the tiles that it built stay cached, so asking again gets further")
            }
            QueryError::CacheTooSmall { .. } => (Code::CacheTooSmall, " (--cache-size)"),
            QueryError::CacheBusy => (Code::Busy, ""),
            _ => return Self::internal(error),
        };
        Self::new(code, format!("{error}{remedy}"))
    }
}

impl From<WriteError> for Problem {
    fn from(error: WriteError) -> Self {
        let code = match error {
            WriteError::TooLarge { .. } => Code::TooMany,
            _ => Code::InvalidValue,
        };
        Self::new(code, error.to_string())
    }
}

impl From<WatchError> for Problem {
    fn from(error: WatchError) -> Self {
        match error {
            WatchError::NoSuchPath => Self::new(Code::NoSuchPath, error.to_string()),
            WatchError::Full { .. } => Self::new(Code::TooMany, format!("{error} (--max-paths)")),
            _ => Self::new(Code::InvalidValue, error.to_string()),
        }
    }
}

impl From<CrowdError> for Problem {
    fn from(error: CrowdError) -> Self {
        match error {
            CrowdError::Query(error) => error.into(),
            CrowdError::NoSuchAgent(_) => Self::new(Code::NoSuchAgent, error.to_string()),
            CrowdError::NoSuchPath => Self::new(Code::NoSuchPath, error.to_string()),
            CrowdError::NoWay { .. } => Self::new(Code::NoWay, error.to_string()),
            CrowdError::Full { .. } => Self::new(Code::TooMany, format!("{error} (--max-agents)")),
            _ => Self::internal(error),
        }
    }
}

/// A caller's text, quoted and cut short for a message.
pub fn excerpt(text: &str) -> String {
    format!("{:?}", shortened(text))
}

pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(EXCERPT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The known name that a misspelt one most likely meant, if any is near: a slip or two, in at most a third of it, or
/// one name as a part of the other. Case and punctuation do not count.
pub fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const SHORTEST_PART: usize = 3;
    const MOST_SLIPS: usize = 2;
    let letters = |name: &str| shortened(name).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let name = letters(name);
    let distance_if_near = |known: &'a str| {
        let other = letters(known);
        let [short, long] = if name.len() < other.len() { [&name, &other] } else { [&other, &name] };
        let is_part = short.len() >= SHORTEST_PART && (long.starts_with(short) || long.ends_with(short));
        let distance = strsim::osa_distance(short, long);
        (is_part || distance <= ((long.chars().count() + 1) / 3).min(MOST_SLIPS)).then_some((distance, known))
    };
    known.into_iter().filter_map(distance_if_near).min().map(|(_, known)| known)
}

#[cfg(test)]
mod tests {
    use super::nearest_name;

    #[test]
    fn a_name_is_offered_only_when_it_is_near() {
        let known =
            ["radius", "height", "jumpHeight", "canJump", "terrain", "position", "maxDrop", "to", "x"];
        let near = [
            ("raduis", "radius"),
            ("agentRadius", "radius"),
            ("can_jump", "canJump"),
            ("JUMP-HEIGHT", "jumpHeight"),
            ("maxJumpHeight", "jumpHeight"),
            ("pos", "position"),
            ("ot", "to"),
        ];
        for (name, meant) in near {
            assert_eq!(nearest_name(name, known), Some(meant), "{name}");
        }
        for name in ["speed", "width", "maxSlope", "target", "y", "", "?"] {
            assert_eq!(nearest_name(name, known), None, "{name}");
        }
    }
}
