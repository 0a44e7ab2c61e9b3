//! What lives in a world over time and is not stored. The world's writer tells it of every change.

use std::sync::Arc;

use navmesh_query::Navigator;
use navmesh_world::{Applied, World};

use super::crowd::Agents;
use super::watched_paths::Watch;
use crate::config::Bounds;

pub struct Living {
    pub watch: Arc<Watch>,
    pub agents: Agents,
}

impl Living {
    /// Must be called within the runtime.
    pub fn start(world: &World, navigator: &Navigator, bounds: &Bounds) -> Self {
        Self { watch: Watch::start(world, navigator, bounds), agents: Agents::new(bounds) }
    }

    /// Called for each write in order, once queries can see it and before it is acknowledged. It must be quick.
    pub fn world_changed(&self, world: &World, applied: &Applied) {
        self.watch.paths.world_changed(world, applied);
        self.watch.wake_if_needed();
    }

    /// Anything may have changed.
    pub fn world_replaced(&self, world: &World) {
        self.watch.paths.world_replaced(world);
        self.watch.wake_if_needed();
    }

    /// The world has been deleted, or the server is stopping.
    pub fn close(&self) {
        self.watch.close();
    }
}
