//! Navigation over time: paths that are watched as the world changes.

mod watch;

pub use watch::{Event, EventKind, Events, KeptPath, PathId, WatchError, WatchLimits, Watchlist};
