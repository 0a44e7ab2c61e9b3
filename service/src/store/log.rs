//! Where writes go before they are acknowledged.

use navmesh_world::Write;

use super::Snapshot;
use crate::problem::Problem;

/// Keeps what is written to worlds. Every call may block, and those for one world never overlap. If a call
/// fails, its change is not made and the caller gets the problem.
pub trait Log: Send + Sync {
    /// A world starts, or starts over under a new epoch, with this content.
    fn begin(&self, world: &str, snapshot: &Snapshot) -> Result<(), Problem>;

    /// These writes, one revision each, lead to `after`. They are kept all or none.
    fn append(&self, world: &str, writes: &[&Write], after: &Snapshot) -> Result<(), Problem>;

    /// A world is deleted.
    fn end(&self, world: &str) -> Result<(), Problem>;
}

/// Keeps nothing: worlds last as long as the process.
pub struct NoLog;

impl Log for NoLog {
    fn begin(&self, _: &str, _: &Snapshot) -> Result<(), Problem> {
        Ok(())
    }

    fn append(&self, _: &str, _: &[&Write], _: &Snapshot) -> Result<(), Problem> {
        Ok(())
    }

    fn end(&self, _: &str) -> Result<(), Problem> {
        Ok(())
    }
}
