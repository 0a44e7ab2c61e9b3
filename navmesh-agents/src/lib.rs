//! Navigation over time: paths that are watched as the world changes.

mod schedule;
mod watch;

pub use schedule::{Errand, Schedule, ScheduleAnswer, ScheduleBlock, ScheduleRequest, ScheduleState, Travel};
pub use watch::{Event, EventKind, Events, KeptPath, PathId, WatchError, WatchLimits, Watchlist};
