//! Navigation over time: paths that are watched as the world changes, and a [`Crowd`] of agents that walk them.

mod crowd;
mod schedule;
mod watch;

pub use crowd::{
    AgentEvent, AgentEventKind, AgentSpec, AgentState, Command, Crowd, CrowdError, CrowdLimits, Gait,
    Movement, Order, Phase, Steering, Threat, Tick, TickReport,
};
pub use schedule::{Errand, Schedule, ScheduleAnswer, ScheduleBlock, ScheduleRequest, ScheduleState, Travel};
pub use watch::{Event, EventKind, Events, KeptPath, PathId, WatchError, WatchLimits, Watchlist};
