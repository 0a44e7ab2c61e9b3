//! All that requests share. There is one for the life of the process, so it is passed as `&'static`.

use navmesh_query::Navigator;
use tokio::sync::watch;

use crate::config::Bounds;
use crate::http::access::Access;
use crate::http::budget::Budget;
use crate::http::logging::Journal;
use crate::metrics::Metrics;
use crate::scheduler::Work;
use crate::worlds::registry::Store;

pub struct App {
    pub bounds: Bounds,
    pub navigator: Navigator,
    pub store: Store,
    pub work: Work,
    pub access: Access,
    pub bodies: Budget,
    pub answers: Budget,
    pub journal: Journal,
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
