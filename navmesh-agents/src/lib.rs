//! Navigation over time, on top of the stateless queries of `navmesh-query`.
//!
//! - A [`Watchlist`] keeps paths, and tells when an edit blocks one.
//! - A [`Crowd`] moves agents along their paths, a tick at a time.
//! - A [`Schedule`] says where an NPC should be heading at each minute of its day.

mod crowd;
mod schedule;
mod watch;

pub use crowd::{
    AgentEvent, AgentEventKind, AgentSpec, AgentState, Command, Crowd, CrowdError, CrowdLimits, Destination,
    Gait, Movement, Order, Phase, Steering, Threat, Tick, TickReport,
};
pub use schedule::{Errand, Schedule, ScheduleAnswer, ScheduleBlock, ScheduleRequest, ScheduleState, Travel};
pub use watch::{Event, EventKind, Events, KeptPath, PathId, WatchError, WatchLimits, Watchlist};
