//! Follows a save that a game is writing. What the game has written becomes one revision, under the same
//! epoch. The log gets an empty write for that revision, and the save's new fingerprint. The blocks stay in
//! the save.
//!
//! A snapshot reads chunks from the save lazily. It is overtaken once it needed a chunk that the game has
//! since overwritten, and what was computed from it must then be computed again.

use std::sync::Arc;

use navmesh_world::Write;

use super::hosted::{HostedWorld, Snapshot};
use crate::error::{Code, Problem};
use crate::random::random_u64;
use crate::storage::checkpoint::WorldState;
use crate::storage::ids::CommitId;
use crate::storage::log::{LogPosition, MAX_ATTEMPTS, Origin, WriteGroup, contended};
use crate::storage::record::Records;

impl HostedWorld {
    /// Runs `read` on the latest snapshot, and again on a later one if the game overwrote a chunk that it needed.
    /// This blocks.
    pub fn read<T>(self: &Arc<Self>, mut read: impl FnMut(&Snapshot) -> T) -> Result<T, Problem> {
        for _ in 0..MAX_ATTEMPTS {
            let snapshot = self.consistent_snapshot()?;
            let outcome = read(&snapshot);
            if !snapshot.world.is_overtaken() {
                return Ok(outcome);
            }
        }
        let detail = "the game keeps overwriting chunks that this query needs, and they do not fit in \
                      --chunk-cache-size";
        Err(Problem::new(Code::Busy, detail))
    }

    /// The latest snapshot, after taking in the save if that has overtaken it. This blocks.
    pub fn consistent_snapshot(self: &Arc<Self>) -> Result<Snapshot, Problem> {
        if self.snapshot().world.is_overtaken() {
            let _poll = self.file.poll_lock.lock();
            // Another request's poll may have been enough.
            if self.snapshot().world.is_overtaken() {
                self.follow_save()?;
            }
        }
        Ok(self.snapshot())
    }

    /// Makes a revision of what the game has written, if anything. `poll_lock` must be held.
    pub(super) fn follow_save(self: &Arc<Self>) -> Result<(), Problem> {
        let Some(rewrites) = self.snapshot().world.rewrites() else { return Ok(()) };
        let mut state = self.write_state.lock();
        for _ in 0..MAX_ATTEMPTS {
            self.check_usable()?;
            let Some((world, applied)) = state.world.with_rewrites(&rewrites) else { return Ok(()) };
            let at = LogPosition { revision: world.revision(), commit: CommitId(random_u64()), ..state.at };
            let origin = Origin::of(&world, state.origin.followed() + 1);
            let next = WorldState { world, at, origin };
            if let Some(log) = self.shared.log.as_deref() {
                let mut records = Records::default();
                records.push(&Write::new());
                let Records { all: records, weight } = records;
                let origin = Some(next.origin.clone());
                let group = WriteGroup { after: state.at, commit: at.commit, records, weight, origin };
                let Some(appended) = self.shared.log_metrics.observe(log.append(&self.name, group))? else {
                    self.catch_up(&mut state)?;
                    continue;
                };
                self.checkpoint_if_due(&appended.head, &next);
            }
            *state = next;
            self.publish(&state);
            self.runtime.world_changed(&state.world, &applied);
            tracing::debug!(world = self.name, revision = at.revision, "took in what the game has saved");
            return Ok(());
        }
        Err(contended().into())
    }
}

impl WorldState {
    /// A stored world over its save as that is at a start, under the same epoch. It gives `None` if the world has no
    /// save, or another one: both its place and its fingerprint differ.
    pub(super) fn resumed(&self) -> Option<Self> {
        let has_changed = self.world.fingerprint() != self.origin.fingerprint();
        let origin = Origin::of(&self.world, self.origin.followed() + u64::from(has_changed));
        if !self.world.follows_save() || has_changed && origin.path() != self.origin.path() {
            return None;
        }
        let revision = self.at.revision + u64::from(has_changed);
        let at = LogPosition { revision, commit: CommitId(random_u64()), ..self.at };
        Some(Self { world: self.world.with_revision(revision), at, origin })
    }
}
