//! Putting a whole world into the log, and getting it out again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use navmesh_world::{Applied, World, Write};

use super::log::{
    Checkpoint, CommitId, FORMAT, Head, HeadLookup, Log, LogEntry, LogError, LogPosition, Origin,
};
use super::record;
use super::record::Records;
use crate::error::Problem;
use crate::wire::decode_error::excerpt;
use crate::worlds::hosted::HostedWorld;
use crate::worlds::registry::Shared;

/// The weight of the pieces that are stored at once. Writes get their turn in between.
const STAGE_WEIGHT: u64 = 4 << 20;
/// The pause after a failed checkpoint, which would otherwise take the last space from the writes.
const RETRY_PAUSE: Duration = Duration::from_secs(30);

/// A world, and where in its log it stands.
#[derive(Clone)]
pub struct WorldState {
    pub world: World,
    pub at: LogPosition,
    pub origin: Origin,
}

impl WorldState {
    /// A world under a new epoch.
    pub fn new_epoch(world: World, generation: u64) -> Self {
        let origin = Origin::of(&world, 0);
        let at = LogPosition {
            epoch: CommitId::new(),
            generation,
            revision: world.revision(),
            commit: CommitId::new(),
        };
        Self { world, at, origin }
    }

    pub fn is_followed_by(&self, entry: &LogEntry) -> bool {
        entry.revision == self.at.revision + 1 && entry.previous == self.at.commit
    }

    /// Applies the next write of the log. Its writer checked it, but another replica's write may have come
    /// between and made it invalid. It then takes its revision and changes nothing, alike on every replica.
    pub fn advance(&mut self, write: &Write, commit: CommitId) -> Result<Applied, Problem> {
        let (outcome, revision) = (self.world.apply(write), self.at.revision + 1);
        self.at = LogPosition { revision, commit, ..self.at };
        self.world = match &outcome {
            Ok((world, _)) => world.clone(),
            Err(error) => {
                tracing::warn!(revision, %error, "a write in the log has no effect");
                self.world.with_revision(revision)
            }
        };
        Ok(outcome?.1)
    }

    /// Applies a head's checkpoint and writes to `base`. It gives `None` if the log moved on meanwhile and
    /// dropped some of them.
    pub fn load(log: &dyn Log, name: &str, head: &Head, base: World) -> Result<Option<Self>, LogError> {
        let lacks = |what: String| match log.head(name)? {
            HeadLookup::Head(now) if now.checkpoint.id == head.checkpoint.id => {
                Err(LogError::Damaged(format!("the world {} lacks {what}", excerpt(name))))
            }
            _ => Ok(None),
        };
        let (checkpoint, mut world) = (&head.checkpoint, base);
        for index in 0..checkpoint.pieces {
            let Some(piece) = log.checkpoint_piece(checkpoint.id, index)? else {
                return lacks(format!("piece {index} of its checkpoint"));
            };
            let invalid = |error| LogError::Damaged(format!("the checkpoint of {}: {error}", excerpt(name)));
            (world, _) = world.apply(&record::decode(&piece)?).map_err(invalid)?;
        }
        let world = world.with_revision(checkpoint.at.revision);
        let mut state = Self { world, at: checkpoint.at, origin: head.origin.clone() };
        while state.at.revision < head.at.revision {
            let entries = log.entries(name, state.at.revision + 1)?;
            if !entries.first().is_some_and(|entry| state.is_followed_by(entry)) {
                return lacks(format!("revision {}", state.at.revision + 1));
            }
            for entry in &entries {
                if state.is_followed_by(entry) {
                    state.advance(&record::decode(&entry.record)?, entry.commit).ok();
                }
            }
        }
        Ok(Some(state))
    }

    fn stage_checkpoint(&self, log: &dyn Log, name: &str) -> Result<Checkpoint, LogError> {
        let mut checkpoint = Checkpoint { id: CommitId::new(), at: self.at, pieces: 0, weight: 0 };
        let mut writes = self.world.export().peekable();
        while writes.peek().is_some() {
            let mut batch = Records::default();
            while let Some(write) = writes.next_if(|_| batch.weight < STAGE_WEIGHT) {
                batch.push(&write);
            }
            log.stage_checkpoint(name, checkpoint.id, checkpoint.pieces, &batch.all)?;
            checkpoint.pieces += batch.all.len() as u64;
            checkpoint.weight += batch.weight;
        }
        Ok(checkpoint)
    }
}

impl Shared {
    /// Makes `state` the start of a world's history, unless another replica has replaced `found` first.
    pub fn begin_epoch(&self, name: &str, found: &HeadLookup, state: &WorldState) -> Result<bool, LogError> {
        let Some(log) = self.log.as_deref() else { return Ok(true) };
        let checkpoint = state.stage_checkpoint(log, name)?;
        let head = Head {
            format: FORMAT,
            at: state.at,
            origin: state.origin.clone(),
            checkpoint,
            weight: 0,
            renewed: None,
        };
        log.begin_epoch(name, found, &head)
    }
}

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
        let (hosted, state) = (self.clone(), state.clone());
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
