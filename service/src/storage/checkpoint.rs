//! Checkpoints: writing a whole world into the log, and loading it from a checkpoint and the writes after
//! that.

use navmesh_world::{Applied, World, Write};

use super::ids::{CheckpointId, CommitId, Epoch};
use super::log::{Checkpoint, Head, HeadLookup, Log, LogEntry, LogError, LogPosition, Origin};
use super::record;
use super::record::Records;
use crate::error::{Problem, excerpt};
use crate::random::random_u64;

/// The weight of the pieces that are stored at once. Writes get their turn in between.
const STAGE_WEIGHT: u64 = 4 << 20;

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
            epoch: Epoch(random_u64()),
            generation,
            revision: world.revision(),
            commit: CommitId(random_u64()),
        };
        Self { world, at, origin }
    }

    /// Whether `entry` is the next write of this history.
    pub fn is_followed_by(&self, entry: &LogEntry) -> bool {
        entry.revision == self.at.revision + 1 && entry.previous == self.at.commit
    }

    /// Applies the next write of the log. Its writer checked it, but another replica's write may have come
    /// between and made it invalid. It then takes its revision and changes nothing, alike on every replica.
    pub fn advance(&mut self, write: &Write, commit: CommitId) -> Result<Applied, Problem> {
        let outcome = self.world.apply(write);
        let revision = self.at.revision + 1;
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
        let checkpoint = &head.checkpoint;
        let mut world = base;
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

    /// Stores the world's pieces. They count for nothing until a head names the checkpoint.
    pub fn stage_checkpoint(&self, log: &dyn Log, name: &str) -> Result<Checkpoint, LogError> {
        let mut checkpoint = Checkpoint { id: CheckpointId(random_u64()), at: self.at, pieces: 0, weight: 0 };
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
