//! The crate's hidden items: what the service needs beyond the documented API. None of it is stable.

use super::{PathId, Watchlist};

#[doc(hidden)]
impl PathId {
    /// A number that [`Watchlist::find`] turns back into the id.
    pub fn number(self) -> u64 {
        self.0
    }
}

#[doc(hidden)]
impl Watchlist {
    /// The path with this [`PathId::number`], if it is kept.
    pub fn find(&self, number: u64) -> Option<PathId> {
        Some(PathId(number)).filter(|id| self.state.lock().paths.contains_key(id))
    }

    /// Whether this path has been checked against every change near it.
    pub fn is_current(&self, id: PathId) -> bool {
        let state = self.state.lock();
        state.in_check != Some(id) && state.paths.get(&id).is_none_or(|kept| !kept.is_dirty)
    }

    /// The number of the latest event.
    pub fn last_event(&self) -> u64 {
        self.state.lock().events.last
    }
}
