//! Bringing a world into line with its log: taking others' writes, and noticing a log that has lost some.

use navmesh_world::{Applied, Write};

use super::hosted::Hosted;
use super::registry::{ATTEMPTS, contended};
use crate::error::Problem;
use crate::storage::checkpoint::State;
use crate::storage::log::{Entry, Found, Head, Log, LogError, Mark};
use crate::storage::record;

impl Hosted {
    /// `state` is the world's pen.
    pub(super) fn catch_up(&self, state: &mut State) -> Result<(), LogError> {
        let Some(log) = self.shared.log.as_deref().filter(|_| !self.is_retired()) else { return Ok(()) };
        let attempt = |_| self.try_catch_up(log, state).map(|done| done.then_some(())).transpose();
        let outcome = (0..ATTEMPTS).find_map(attempt).unwrap_or_else(|| Err(contended()));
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
    fn try_catch_up(&self, log: &dyn Log, state: &mut State) -> Result<bool, LogError> {
        let found = log.head(&self.name)?;
        let head = match &found {
            _ if found.generation() < state.at.generation => return self.restore_log(log, &found, state),
            Found::Head(head) => head,
            Found::Deleted { .. } | Found::Nothing => {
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
            if entries.is_empty() || !self.follow(state, &entries)? {
                break;
            }
        }
        if state.at == head.at {
            return Ok(true);
        }
        // Either the next write has been trimmed away, or this replica has seen writes that the log lacks.
        let Found::Head(now) = log.head(&self.name)? else { return Ok(false) };
        if now.at.epoch != head.at.epoch {
            return Ok(false);
        }
        let next = log.entries(&self.name, state.at.revision + 1)?;
        let forked = next.first().is_some_and(|entry| entry.revision == state.at.revision + 1);
        if !forked && now.checkpoint.at.revision > state.at.revision {
            return self.reload(log, &now, state);
        }
        self.restore_log(log, &Found::Head(now), state)
    }

    /// Applies the log's writes as far as they continue this world, and gives whether they all did.
    pub(super) fn follow(&self, state: &mut State, entries: &[Entry]) -> Result<bool, LogError> {
        for entry in entries {
            if !state.leads_to(entry) {
                return Ok(false);
            }
            self.advance(state, &record::decode(&entry.record)?, entry.mark).ok();
        }
        Ok(true)
    }

    pub(super) fn advance(&self, state: &mut State, write: &Write, mark: Mark) -> Result<Applied, Problem> {
        let outcome = state.advance(write, mark);
        self.show(state);
        match &outcome {
            Ok(applied) => self.living.world_changed(&state.world, applied),
            Err(_) => self.living.world_replaced(&state.world),
        }
        outcome
    }

    fn reload(&self, log: &dyn Log, head: &Head, state: &mut State) -> Result<bool, LogError> {
        let base = self.shared.base(&self.name, &head.origin)?;
        let Some(loaded) = State::load(log, &self.name, head, base)? else { return Ok(false) };
        let at = loaded.at;
        tracing::info!(world = self.name, epoch = %at.epoch, revision = at.revision, "loaded a checkpoint");
        self.replace(state, loaded);
        Ok(true)
    }

    /// Puts this replica's content in the log. Writes that others made since the loss are not in it, and it
    /// may not have had all that were lost, hence the new epoch.
    fn restore_log(&self, log: &dyn Log, found: &Found, state: &mut State) -> Result<bool, LogError> {
        if !log.claim(&self.name)? {
            return Err(LogError::Unavailable("the log lost writes, and a replica is restoring it".into()));
        }
        let revision = match found {
            Found::Head(head) => head.at.revision.max(state.at.revision),
            _ => state.at.revision,
        };
        let generation = found.generation().max(state.at.generation) + 1;
        let next = State::starting(state.world.with_revision(revision + 1), generation);
        if !self.shared.begin(&self.name, found, &next)? {
            return Ok(false);
        }
        self.shared.figures.losses.inc();
        tracing::warn!(world = self.name, epoch = %next.at.epoch, "the log lost writes, so the epoch changes");
        *state = next;
        self.show(state);
        self.living.world_replaced(&state.world);
        Ok(true)
    }
}
