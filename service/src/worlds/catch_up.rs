//! Catching up with the log: replays other replicas' writes, loads a checkpoint if those have been trimmed
//! away, and restores the log if it has lost writes that this replica has.

use navmesh_world::{Applied, Write};

use super::hosted::HostedWorld;
use crate::error::Problem;
use crate::storage::checkpoint::WorldState;
use crate::storage::ids::CommitId;
use crate::storage::log::{Head, HeadLookup, Log, LogEntry, LogError, MAX_ATTEMPTS, contended};
use crate::storage::record;

impl HostedWorld {
    /// Brings the world into line with the log. `state` is the locked `write_state`.
    pub(super) fn catch_up(&self, state: &mut WorldState) -> Result<(), LogError> {
        let Some(log) = self.shared.log.as_deref().filter(|_| !self.is_retired()) else { return Ok(()) };
        let attempt = |_| self.try_catch_up(log, state).map(|done| done.then_some(())).transpose();
        let outcome = (0..MAX_ATTEMPTS).find_map(attempt).unwrap_or_else(|| Err(contended()));
        match &outcome {
            Ok(()) => self.fault.store(None),
            Err(LogError::Unavailable(_) | LogError::Refused(_)) => {}
            // Answers would fall ever further behind those of the other replicas.
            Err(error) => {
                if self.fault.swap(Some(Problem::from(error.clone()).into())).is_none() {
                    tracing::error!(world = self.name, %error, "this world cannot be served");
                }
            }
        }
        outcome
    }

    /// Gives `false` if the log changed under it.
    fn try_catch_up(&self, log: &dyn Log, state: &mut WorldState) -> Result<bool, LogError> {
        let found = log.head(&self.name)?;
        let head = match &found {
            _ if found.generation() < state.at.generation => return self.restore_log(log, &found, state),
            HeadLookup::Head(head) => head,
            HeadLookup::Deleted { .. } | HeadLookup::Nothing => {
                self.retire();
                return Ok(true);
            }
        };
        if head.at.epoch != state.at.epoch {
            if head.was_renewed_behind(state.at) {
                return self.restore_log(log, &found, state);
            }
            return self.reload(log, head, state);
        }
        self.check_file(state)?;
        while state.at.revision < head.at.revision {
            let mut entries = log.entries(&self.name, state.at.revision + 1)?;
            entries.retain(|entry| entry.revision <= head.at.revision);
            if entries.is_empty() || !self.replay_entries(state, &entries)? {
                break;
            }
        }
        if state.at == head.at {
            return Ok(true);
        }
        // Either the next write has been trimmed away, or this replica has seen writes that the log lacks.
        let HeadLookup::Head(now) = log.head(&self.name)? else { return Ok(false) };
        if now.at.epoch != head.at.epoch {
            return Ok(false);
        }
        let next = log.entries(&self.name, state.at.revision + 1)?;
        let forked = next.first().is_some_and(|entry| entry.revision == state.at.revision + 1);
        if !forked && now.checkpoint.at.revision > state.at.revision {
            return self.reload(log, &now, state);
        }
        self.restore_log(log, &HeadLookup::Head(now), state)
    }

    /// Applies the log's writes as far as they continue this world, and gives whether they all did.
    pub(super) fn replay_entries(
        &self,
        state: &mut WorldState,
        entries: &[LogEntry],
    ) -> Result<bool, LogError> {
        for entry in entries {
            if !state.is_followed_by(entry) {
                return Ok(false);
            }
            self.advance(state, &record::decode(&entry.record)?, entry.commit).ok();
        }
        Ok(true)
    }

    /// Applies one write of the log, and publishes the result.
    pub(super) fn advance(
        &self,
        state: &mut WorldState,
        write: &Write,
        commit: CommitId,
    ) -> Result<Applied, Problem> {
        let outcome = state.advance(write, commit);
        self.publish(state);
        match &outcome {
            Ok(applied) => self.runtime.world_changed(&state.world, applied),
            Err(_) => self.runtime.world_replaced(&state.world),
        }
        outcome
    }

    /// Replaces the world with the log's checkpoint and writes.
    fn reload(&self, log: &dyn Log, head: &Head, state: &mut WorldState) -> Result<bool, LogError> {
        let base = self.shared.base_world(&self.name, &head.origin)?;
        let Some(loaded) = WorldState::load(log, &self.name, head, base)? else { return Ok(false) };
        let at = loaded.at;
        tracing::info!(world = self.name, epoch = %at.epoch, revision = at.revision, "loaded a checkpoint");
        self.replace(state, loaded);
        Ok(true)
    }

    /// Puts this replica's content in the log. Writes that others made since the loss are not in it, and it
    /// may not have had all that were lost, hence the new epoch.
    fn restore_log(
        &self,
        log: &dyn Log,
        found: &HeadLookup,
        state: &mut WorldState,
    ) -> Result<bool, LogError> {
        if !log.claim_checkpoint(&self.name)? {
            return Err(LogError::Unavailable("the log lost writes, and a replica is restoring it".into()));
        }
        let revision = match found {
            HeadLookup::Head(head) => head.at.revision.max(state.at.revision),
            _ => state.at.revision,
        };
        let generation = found.generation().max(state.at.generation) + 1;
        let next = WorldState::new_epoch(state.world.with_revision(revision + 1), generation);
        if !self.shared.begin_epoch(&self.name, found, &next)? {
            return Ok(false);
        }
        self.shared.log_metrics.losses.inc();
        tracing::warn!(world = self.name, epoch = %next.at.epoch, "the log lost writes, so the epoch changes");
        *state = next;
        self.publish(state);
        self.runtime.world_replaced(&state.world);
        Ok(true)
    }
}
