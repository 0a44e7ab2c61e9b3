//! `serve --demo-agents`: a small game that plays in the built-in world, so that the viewer has agents to show.
//!
//! `cast` says who lives there, `village` gives them their orders, and this file keeps the time. The game never
//! edits the world.

mod cast;
mod village;

use std::sync::Arc;
use std::time::{Duration, Instant};

use navmesh_agents::Tick;
use navmesh_query::Navigator;
use navmesh_world::World;
use parking_lot::Mutex;
use tokio::time::MissedTickBehavior;
use voxnav_fixtures::{DEMO_MAX, DEMO_MIN};

pub use self::cast::SQUARE;
pub use self::village::Village;
use crate::error::{Failure, Problem};
use crate::worlds::DEMO;
use crate::worlds::hosted::HostedWorld;

const TICK: Duration = Duration::from_millis(50);
/// How long a tick may wait for the crowd and search.
const TICK_TIMEOUT: Duration = Duration::from_secs(5);

/// The game, and the world that it plays in.
#[derive(Clone)]
pub struct DemoGame {
    hosted: Arc<HostedWorld>,
    /// Locked only by whoever holds the world's crowd, so nobody waits for it.
    village: Arc<Mutex<Village>>,
}

/// Whether this is the built-in world, edited or not, and no other world of its name.
pub fn is_built_in(name: &str, world: &World) -> bool {
    let covers_demo = |bounds: navmesh_world::internal::BlockBox| {
        [0, 2].iter().all(|&axis| (bounds.min[axis], bounds.max[axis]) == (DEMO_MIN[axis], DEMO_MAX[axis]))
    };
    name == DEMO && world.path().is_none() && world.bounds().is_some_and(covers_demo)
}

impl DemoGame {
    /// Puts the agents into the world, and moves them for as long as it is served.
    pub async fn start(hosted: Arc<HostedWorld>, navigator: Navigator) -> Result<Self, Failure> {
        if !is_built_in(&hosted.name, &hosted.snapshot().world) {
            return Err(format!("--demo-agents needs the built-in world, but {DEMO:?} names another").into());
        }
        let village = Village::new(&mut *hosted.runtime.crowd.lock(Instant::now() + TICK_TIMEOUT).await?)
            .map_err(|error| format!("--demo-agents: {}", Problem::from(error)))?;
        let game = Self { hosted, village: Arc::new(Mutex::new(village)) };
        tokio::spawn(game.clone().play(navigator));
        Ok(game)
    }

    pub fn plays_in(&self, hosted: &Arc<HostedWorld>) -> bool {
        Arc::ptr_eq(&self.hosted, hosted)
    }

    /// The village, if the game plays in this world. The caller must hold the world's crowd.
    pub fn village_in(&self, hosted: &Arc<HostedWorld>) -> Option<parking_lot::MutexGuard<'_, Village>> {
        self.plays_in(hosted).then(|| self.village.lock())
    }

    async fn play(self, navigator: Navigator) {
        let mut clock = tokio::time::interval(TICK);
        clock.set_missed_tick_behavior(MissedTickBehavior::Skip);
        while self.hosted.check_usable().is_ok() {
            clock.tick().await;
            if let Err(problem) = self.clone().tick(navigator.clone()).await {
                tracing::debug!(%problem, "the demo's agents missed a tick");
            }
        }
    }

    async fn tick(self, navigator: Navigator) -> Result<(), Problem> {
        let deadline = Instant::now() + TICK_TIMEOUT;
        let mut crowd = self.hosted.runtime.crowd.lock(deadline).await?;
        let run = move || {
            let mut tick = Tick::default();
            tick.limits.deadline = Some(deadline);
            // A user may add an agent that walks a kept path.
            tick.paths = Some(&self.hosted.runtime.watched.paths);
            self.village.lock().tick(&mut crowd, &navigator, &self.hosted.snapshot().world, tick).map(drop)
        };
        Ok(tokio::task::spawn_blocking(run).await.map_err(Problem::internal)??)
    }
}
