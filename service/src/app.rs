//! All that requests share. There is one for the life of the process, so it is passed as `&'static`.

use navmesh_query::Navigator;
use tokio::sync::watch;

use crate::config::ServerLimits;
use crate::http::access::Access;
use crate::http::budget::ByteBudget;
use crate::http::logging::RequestLog;
use crate::metrics::Metrics;
use crate::scheduler::Scheduler;
use crate::worlds::registry::WorldRegistry;

pub struct App {
    pub limits: ServerLimits,
    pub navigator: Navigator,
    pub store: WorldRegistry,
    pub work: Scheduler,
    pub access: Access,
    pub bodies: ByteBudget,
    pub answers: ByteBudget,
    pub request_log: RequestLog,
    pub metrics: Metrics,
    /// Turns true when the server has been asked to stop.
    pub stopping: watch::Sender<bool>,
}

impl App {
    pub fn is_stopping(&self) -> bool {
        *self.stopping.borrow()
    }

    /// Resolves once the server has been asked to stop.
    pub async fn stopped(&self) {
        // The sender lives in `self`, so the wait cannot fail.
        let _ = self.stopping.subscribe().wait_for(|&stopping| stopping).await;
    }
}
