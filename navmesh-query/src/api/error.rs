//! Why a query gave no answer.

/// A query that was refused or stopped. "No path" is an answer, not an error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// A value is out of range.
    #[error("{field} is {value}, but must be {allowed}")]
    #[non_exhaustive]
    Invalid {
        /// The field, as the HTTP API names it.
        field: String,
        /// What it held.
        value: String,
        /// What it may hold.
        allowed: String,
    },
    /// The query would build more tiles than it may. Paths report this as a status instead.
    #[error("the query would build more tiles than maxTiles allows; ask again to get further")]
    TooFar,
    /// The deadline passed.
    #[error("the query ran out of time")]
    TimedOut,
    /// The caller gave up.
    #[error("the query was cancelled")]
    Cancelled,
    /// The query was limited to [quick work](crate::Limits::quick_only) and needs more.
    #[error("the query needs more than quick work")]
    NotQuick,
    /// The tiles that the query needs at once do not fit in the cache.
    #[error("the query needs more tiles at once than fit in the tile cache of {limit} bytes")]
    #[non_exhaustive]
    CacheTooSmall {
        /// The size of the cache in bytes.
        limit: usize,
    },
    /// The tiles that other running queries hold leave no room for this one.
    #[error("running queries fill the tile cache; try again")]
    CacheBusy,
    /// A tile holds more detail than one build may take on.
    #[error("the 32 × 32 columns from x {x}, z {z} hold too many floors, shapes, parts or labels to build")]
    #[non_exhaustive]
    TooComplex {
        /// The tile's least x, in blocks.
        x: i32,
        /// The tile's least z, in blocks.
        z: i32,
    },
    /// The answer would hold more waypoints than a path may.
    #[error("the path would have more than {limit} waypoints; raise spacing")]
    #[non_exhaustive]
    TooManyWaypoints {
        /// The most waypoints of a path.
        limit: usize,
    },
}

pub(crate) type Result<T> = std::result::Result<T, QueryError>;

/// A number as an error shows it: in plain digits, unless those would fill the line.
pub(crate) fn shown(value: f64) -> String {
    if value != 0.0 && !(1e-6..1e15).contains(&value.abs()) {
        format!("{value:e}")
    } else {
        value.to_string()
    }
}

/// The error for a value that is out of range.
pub(crate) fn invalid(
    field: impl Into<String>,
    value: impl std::fmt::Display,
    allowed: impl Into<String>,
) -> QueryError {
    QueryError::Invalid { field: field.into(), value: value.to_string(), allowed: allowed.into() }
}
