//! The application state, which every request handler is given.

use std::sync::LazyLock;

use bytes::Bytes;
use navmesh_query::Navigator;

use crate::config::ServerLimits;
use crate::demo::DemoGame;
use crate::http::state::HttpState;
use crate::metrics::Metrics;
use crate::scheduler::Scheduler;
use crate::worlds::registry::WorldRegistry;

/// There is one for the life of the process, so it is passed as `&'static`.
pub struct App {
    pub limits: ServerLimits,
    pub navigator: Navigator,
    pub worlds: WorldRegistry,
    pub scheduler: &'static Scheduler,
    pub metrics: &'static Metrics,
    pub http: HttpState,
    /// With `--demo-agents`.
    pub demo: Option<DemoGame>,
    /// The text of `/openapi.json`.
    pub openapi: LazyLock<Bytes>,
}
