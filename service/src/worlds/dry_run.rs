//! A dry run: a write that is made on a copy of a world, for some queries to see, and is then thrown away.

use navmesh_world::{Applied, Write};

use super::hosted::{HostedWorld, Snapshot};
use super::quota::QuotaAccount;
use crate::error::Problem;

pub struct DryRun {
    /// The world after the write. It keeps the revision that the write was tried on.
    pub snapshot: Snapshot,
    pub applied: Applied,
    /// What the write adds counts against the quota of all worlds for as long as this is held.
    _charge: QuotaAccount,
}

impl HostedWorld {
    /// Refuses whatever the real write would be refused for. This blocks.
    pub fn dry_run(&self, on: &Snapshot, write: &Write) -> Result<DryRun, Problem> {
        self.check_usable()?;
        let (world, applied, charge) = self.account.apply_on_trial(&on.world.scratch_copy(), write)?;
        let snapshot = Snapshot { world: world.with_revision(on.world.revision()), epoch: on.epoch };
        Ok(DryRun { snapshot, applied, _charge: charge })
    }
}
