//! The follower thread of a replica. It reads the log's change feed, and asks the writers of the changed
//! worlds to catch up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::hosted::HostedWorld;
use super::registry::WorldRegistry;
use crate::error::{Failure, Problem};
use crate::storage::log::{ChangeFeed, Log, LogError};

/// How often every head is compared. That finds what the change feed cannot report: lost writes.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(200);

impl WorldRegistry {
    /// Whether other processes write to the same worlds.
    pub fn is_replica(&self) -> bool {
        self.shared.is_replica()
    }

    /// Finds a world that another replica may have created a moment ago. This blocks.
    pub fn discover(&self, name: &str) -> Result<Arc<HostedWorld>, Problem> {
        let _registry = self.registry_lock.lock();
        self.load_or_look_up(name)?;
        self.get(name)
    }

    /// Follows a shared log for ever, unless its worlds cannot be loaded. This blocks.
    pub fn follow_log(&self) -> Result<(), Failure> {
        let Some((log, feed)) = self.shared.log.as_deref().and_then(|log| Some((log, log.change_feed()?)))
        else {
            return Ok(());
        };
        while !self.start()? {
            std::thread::sleep(RETRY);
        }
        let mut refused = BTreeSet::new();
        loop {
            let round =
                || Ok(self.shared.log_metrics.observe(self.sweep_and_listen(log, feed, &mut refused))?);
            if Problem::catch_panic(round).is_err() {
                std::thread::sleep(RETRY);
            }
        }
    }

    /// Compares every head, and then reads the change feed until the next sweep. `refused` holds the worlds
    /// that could not be loaded.
    fn sweep_and_listen(
        &self,
        log: &dyn Log,
        feed: &dyn ChangeFeed,
        refused: &mut BTreeSet<String>,
    ) -> Result<(), LogError> {
        let mut seen = feed.latest()?;
        let heads = log.heads().inspect_err(|error| {
            // One head that cannot be read must stop its own world, and no other.
            if matches!(error, LogError::Damaged(_) | LogError::Newer { .. }) {
                self.all().iter().for_each(HostedWorld::request_catch_up);
            }
        });
        let mut heads: BTreeMap<_, _> = heads?.into_iter().collect();
        self.shared.log_metrics.observe(Ok(()))?;
        let mut lag = 0;
        for hosted in self.all() {
            let head = heads.remove(&hosted.name).map(|head| head.at);
            if head != hosted.position() || head.is_none() || hosted.check_fault().is_err() {
                hosted.request_catch_up();
            }
            lag =
                lag.max(head.map_or(0, |at| at.revision.saturating_sub(hosted.snapshot().world.revision())));
        }
        self.shared.log_metrics.lag.set(lag as i64);
        if let Some(_registry) = self.registry_lock.try_lock() {
            self.drop_retired();
        }
        refused.retain(|name| heads.contains_key(name));
        heads.keys().for_each(|name| self.on_change(name, refused));

        let swept = Instant::now();
        while swept.elapsed() < SWEEP_INTERVAL {
            for name in feed.wait(&mut seen)?.into_iter().collect::<BTreeSet<_>>() {
                if !refused.contains(&name) {
                    self.on_change(&name, refused);
                }
            }
        }
        Ok(())
    }

    fn on_change(&self, name: &str, refused: &mut BTreeSet<String>) {
        if let Some(hosted) = self.loaded(name) {
            return hosted.request_catch_up();
        }
        let _registry = self.registry_lock.lock();
        match self.load_or_look_up(name) {
            // If a request loaded it meanwhile, that may have been before this change.
            Ok(_) => self.loaded(name).iter().for_each(HostedWorld::request_catch_up),
            Err(error) if refused.insert(name.into()) => {
                tracing::error!(world = name, %error, "this world cannot be served");
            }
            Err(_) => {}
        }
    }
}
