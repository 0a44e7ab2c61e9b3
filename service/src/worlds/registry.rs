//! The registry of hosted worlds: finding, creating and deleting them by name.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::ArcSwap;
use navmesh_query::Navigator;
use navmesh_world::{MissingChunks, World, Write};
use parking_lot::Mutex;

use super::hosted::{Committed, HostedWorld};
use super::quota::{Quota, QuotaAccount};
use super::shared::Shared;
use crate::config::ServerLimits;
use crate::error::{Code, Failure, Problem, excerpt, nearest_name};
use crate::storage::checkpoint::WorldState;
use crate::storage::flags::StorageFlags;
use crate::storage::log::{HeadLookup, LogError, MAX_ATTEMPTS, contended};
use crate::storage::metrics::LogMetrics;

const MAX_NAME: usize = 128;

pub struct WorldRegistry {
    /// It may still list worlds that have been deleted.
    worlds: ArcSwap<BTreeMap<String, Arc<HostedWorld>>>,
    /// Held while a world is added or removed.
    pub(super) registry_lock: Mutex<()>,
    /// Whether the worlds in the log have been loaded.
    pub(super) started: AtomicBool,
    /// `--adopt-files`.
    pub(super) adopts_files: bool,
    /// Whether the built-in world is served beside any others.
    pub always_serves_demo: bool,
    pub(super) shared: Arc<Shared>,
}

impl WorldRegistry {
    pub fn new(limits: &ServerLimits, navigator: &Navigator, flags: &StorageFlags) -> Result<Self, Failure> {
        let shared = Arc::new(Shared {
            limits: limits.clone(),
            navigator: navigator.clone(),
            log: flags.open()?,
            checkpoint_after: flags.checkpoint_after as u64,
            files: Mutex::default(),
            log_metrics: LogMetrics::new()?,
            quota: Quota::default(),
        });
        Ok(Self {
            worlds: ArcSwap::default(),
            registry_lock: Mutex::default(),
            started: AtomicBool::new(false),
            adopts_files: flags.adopt_files,
            always_serves_demo: false,
            shared,
        })
    }

    /// The world with this name, if it can be served.
    pub fn get(&self, name: &str) -> Result<Arc<HostedWorld>, Problem> {
        self.check_started()?;
        if let Some(hosted) = self.loaded(name) {
            return hosted.check_fault().map(|()| hosted);
        }
        let hint = match nearest_name(name, self.all().iter().map(|hosted| &*hosted.name)) {
            Some(nearest) => format!("the nearest is {}", excerpt(nearest)),
            None => "GET /v1/worlds lists them, and PUT creates one".into(),
        };
        Err(Problem::new(Code::NoSuchWorld, format!("there is no world {}; {hint}", excerpt(name))))
    }

    pub(super) fn loaded(&self, name: &str) -> Option<Arc<HostedWorld>> {
        self.worlds.load().get(name).filter(|hosted| !hosted.is_retired()).cloned()
    }

    /// Every world, by name.
    pub fn all(&self) -> Vec<Arc<HostedWorld>> {
        self.worlds.load().values().filter(|hosted| !hosted.is_retired()).cloned().collect()
    }

    pub fn check_started(&self) -> Result<(), Problem> {
        match self.started.load(Ordering::Acquire) {
            true => Ok(()),
            false => Err(Problem::new(Code::NotReady, "this replica has not caught up with its log yet")),
        }
    }

    /// An outage of the log does not count: queries are still answered.
    pub fn check_ready(&self) -> Result<(), Problem> {
        self.check_started()?;
        // The probe needs no token, so it is not told the world's name.
        match self.all().iter().all(|hosted| hosted.check_fault().is_ok()) {
            true => Ok(()),
            false => Err(Problem::new(Code::NotReady, "this replica cannot follow one of its worlds")),
        }
    }

    /// The log's metrics, if there is a log.
    pub fn log_metrics(&self) -> Option<&LogMetrics> {
        self.shared.log.as_ref().map(|_| &self.shared.log_metrics)
    }

    /// Creates a world with its first write, or gives `None` if the name is taken. This blocks.
    pub fn create(&self, name: &str, first: &Write) -> Result<Option<Committed>, Problem> {
        self.check_started()?;
        check_name(name)?;
        let _registry = self.registry_lock.lock();
        let limits = &self.shared.limits;
        for _ in 0..MAX_ATTEMPTS {
            let Some(found) = self.load_or_look_up(name)? else { return Ok(None) };
            Problem::check_limit("worlds", self.all().len() + 1, limits.max_worlds, "max-worlds")?;
            let (world, applied) =
                QuotaAccount::new(self.shared.clone()).apply(&World::new(MissingChunks::Unknown), first)?;
            let state = WorldState::new_epoch(world, found.generation() + 1);
            if self.shared.log_metrics.observe(self.shared.begin_epoch(name, &found, &state))? {
                return Ok(Some(Committed { snapshot: self.insert(name, state).snapshot(), applied }));
            }
        }
        Err(contended().into())
    }

    /// Hosts the world if the log has it, and then gives `None`. Else it gives what the log has in its place.
    /// `registry_lock` must be held.
    pub(super) fn load_or_look_up(&self, name: &str) -> Result<Option<HeadLookup>, LogError> {
        if self.loaded(name).is_some() {
            return Ok(None);
        }
        let Some(log) = self.shared.log.as_deref() else { return Ok(Some(HeadLookup::Nothing)) };
        for _ in 0..MAX_ATTEMPTS {
            let found = log.head(name)?;
            let HeadLookup::Head(head) = &found else { return Ok(Some(found)) };
            if let Some(state) =
                WorldState::load(log, name, head, self.shared.base_world(name, &head.origin)?)?
            {
                self.insert(name, state);
                return Ok(None);
            }
        }
        Err(contended())
    }

    /// `registry_lock` must be held.
    pub(super) fn insert(&self, name: &str, state: WorldState) -> Arc<HostedWorld> {
        let hosted = HostedWorld::new(name, state, self.shared.clone());
        self.drop_retired();
        let mut worlds = BTreeMap::clone(&self.worlds.load());
        worlds.insert(name.into(), hosted.clone());
        self.worlds.store(Arc::new(worlds));
        hosted
    }

    /// `registry_lock` must be held.
    pub(super) fn drop_retired(&self) {
        self.worlds.store(Arc::new(self.all().into_iter().map(|one| (one.name.clone(), one)).collect()));
    }

    /// Deletes a world, once the write in progress has ended. This blocks.
    pub fn remove(&self, name: &str) -> Result<(), Problem> {
        let _registry = self.registry_lock.lock();
        self.get(name)?.delete()?;
        self.drop_retired();
        if !self.is_replica() {
            self.shared.files.lock().remove(name);
        }
        Ok(())
    }

    /// Closes the log, so that the next start has nothing to repair. Later writes are refused.
    pub fn close(&self) {
        self.shared.log.iter().for_each(|log| log.close());
    }
}

pub(super) fn check_name(name: &str) -> Result<(), Problem> {
    if (1..=MAX_NAME).contains(&name.len())
        && !name.contains(char::is_control)
        && ![".", ".."].contains(&name)
    {
        return Ok(());
    }
    let allowed = format_args!("1 to {MAX_NAME} bytes without control characters, and not . or ..");
    Err(Problem::invalid("the world's name", excerpt(name), allowed))
}
