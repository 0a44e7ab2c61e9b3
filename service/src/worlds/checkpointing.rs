//! Log compaction: when a hosted world writes a checkpoint, so that the log can drop the writes before it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::hosted::HostedWorld;
use crate::error::Problem;
use crate::storage::checkpoint::WorldState;
use crate::storage::log::{Head, LogError};

/// The pause after a failed checkpoint, which would otherwise take the last space from the writes.
const RETRY_PAUSE: Duration = Duration::from_secs(30);

impl HostedWorld {
    /// Starts a checkpoint in the background once the writes outweigh the last one. So the log stays within a
    /// few times the world's size, and checkpoints take no more work than the writes do.
    pub fn checkpoint_if_due(self: &Arc<Self>, head: &Head, state: &WorldState) {
        if head.weight < head.checkpoint.weight.max(self.shared.checkpoint_after) {
            return;
        }
        if self.next_checkpoint.lock().take_if(|earliest| *earliest <= Instant::now()).is_none() {
            return;
        }
        let hosted = self.clone();
        let state = state.clone();
        tokio::task::spawn_blocking(move || {
            let outcome = Problem::catch_panic(|| Ok(hosted.checkpoint(&state)?));
            if let Err(error) = &outcome {
                tracing::warn!(world = hosted.name, %error, "a checkpoint failed, and will be tried again");
            }
            let pause = if outcome.is_ok() { Duration::ZERO } else { RETRY_PAUSE };
            *hosted.next_checkpoint.lock() = Some(Instant::now() + pause);
        });
    }

    fn checkpoint(&self, state: &WorldState) -> Result<(), LogError> {
        let Some(log) = self.shared.log.as_deref() else { return Ok(()) };
        if log.claim_checkpoint(&self.name)? {
            log.publish_checkpoint(&self.name, &state.stage_checkpoint(log, &self.name)?)?;
            self.shared.log_metrics.checkpoints.inc();
            tracing::debug!(world = self.name, revision = state.at.revision, "wrote a checkpoint");
        }
        Ok(())
    }
}
