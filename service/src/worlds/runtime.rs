//! A world's runtime state: its watched paths and its crowd. These last from request to request, but are not
//! stored. The world's writer tells them of every change.

use std::sync::Arc;

use navmesh_query::Navigator;
use navmesh_world::{Applied, World};

use super::crowd::SharedCrowd;
use super::watched_paths::WatchedPaths;
use crate::config::ServerLimits;
use crate::scheduler::turns::Turns;

pub struct WorldRuntime {
    pub watched: Arc<WatchedPaths>,
    pub crowd: SharedCrowd,
    pub batch_turns: Turns,
}

impl WorldRuntime {
    /// Must be called within tokio's runtime.
    pub fn start(world: &World, navigator: &Navigator, limits: &ServerLimits) -> Self {
        Self {
            watched: WatchedPaths::start(world, navigator, limits),
            crowd: SharedCrowd::new(limits),
            batch_turns: Turns::default(),
        }
    }

    /// Called for each write in order, once queries can see it and before it is acknowledged. It must be quick.
    pub fn world_changed(&self, world: &World, applied: &Applied) {
        self.watched.paths.world_changed(world, applied);
        self.watched.wake_if_needed();
    }

    /// Anything may have changed.
    pub fn world_replaced(&self, world: &World) {
        self.watched.paths.world_replaced(world);
        self.watched.wake_if_needed();
    }

    /// The world has been deleted, or the server is stopping.
    pub fn close(&self) {
        self.watched.close();
    }
}
