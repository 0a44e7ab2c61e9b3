//! What the transport shares between all connections.

use tokio::sync::watch;

use super::access::Access;
use super::budget::ByteBudget;
use super::logging::RequestLog;
use crate::config::ServerLimits;
use crate::metrics::Metrics;
use crate::scheduler::queue::WorkQueue;

pub struct HttpState {
    /// The memory of request bodies.
    pub bodies: ByteBudget,
    /// The memory of answers that their clients have not read yet.
    pub answers: ByteBudget,
    pub(super) limits: ServerLimits,
    pub(super) access: Access,
    pub(super) request_log: RequestLog,
    pub(super) metrics: &'static Metrics,
    /// Where large bodies are decompressed and parsed.
    pub(super) bulk: &'static WorkQueue,
    stopping: watch::Sender<bool>,
}

impl HttpState {
    pub fn new(
        limits: &ServerLimits,
        access: Access,
        request_log: RequestLog,
        metrics: &'static Metrics,
        bulk: &'static WorkQueue,
    ) -> Self {
        Self {
            bodies: ByteBudget::of_bodies(limits),
            answers: ByteBudget::of_answers(limits),
            limits: limits.clone(),
            access,
            request_log,
            metrics,
            bulk,
            stopping: watch::Sender::new(false),
        }
    }

    /// Begins a graceful shutdown.
    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }

    pub fn is_stopping(&self) -> bool {
        *self.stopping.borrow()
    }

    /// Resolves once the server has been asked to stop.
    pub(super) async fn stopped(&self) {
        // The sender lives in `self`, so the wait cannot fail.
        let _ = self.stopping.subscribe().wait_for(|&stopping| stopping).await;
    }
}
