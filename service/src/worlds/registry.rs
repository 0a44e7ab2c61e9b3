//! The worlds that the server hosts: their names, their current snapshots, their writers and their log.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::ArcSwap;
use navmesh_query::Navigator;
use navmesh_world::{MissingChunks, World, Write};
use parking_lot::Mutex;

use super::hosted::{Committed, Hosted};
use super::quota::{Account, Quota};
use crate::cli::Failure;
use crate::config::Bounds;
use crate::error::{Code, Problem};
use crate::storage::checkpoint::State;
use crate::storage::flags::StorageFlags;
use crate::storage::log::{Found, Log, LogError};
use crate::storage::metrics::Figures;
use crate::wire::decode_error::{excerpt, nearest_name};

const MAX_NAME: usize = 128;
/// How often a step starts over because another replica changed the log under it.
pub const ATTEMPTS: usize = 8;

pub struct Store {
    /// It may still list worlds that have been deleted.
    worlds: ArcSwap<BTreeMap<String, Arc<Hosted>>>,
    /// Held while a world is added or removed.
    pub(super) roster: Mutex<()>,
    /// Whether the worlds in the log have been loaded.
    pub(super) started: AtomicBool,
    pub(super) adopts_files: bool,
    pub(super) shared: Arc<Shared>,
}

/// What every world needs.
pub struct Shared {
    pub(super) bounds: Bounds,
    pub(super) navigator: Navigator,
    /// Without one, worlds last as long as the process.
    pub(super) log: Option<Box<dyn Log>>,
    pub(super) checkpoint_after: u64,
    /// The files of `--world`, with nothing written over them.
    pub(super) files: Mutex<BTreeMap<String, World>>,
    pub(super) figures: Figures,
    pub(super) quota: Quota,
}

impl Store {
    pub fn new(bounds: &Bounds, navigator: &Navigator, flags: &StorageFlags) -> Result<Self, Failure> {
        let shared = Arc::new(Shared {
            bounds: bounds.clone(),
            navigator: navigator.clone(),
            log: flags.open()?,
            checkpoint_after: flags.checkpoint_after as u64,
            files: Mutex::default(),
            figures: Figures::new()?,
            quota: Quota::default(),
        });
        let (worlds, roster, started) = Default::default();
        Ok(Self { worlds, roster, started, adopts_files: flags.adopt_files, shared })
    }

    pub fn get(&self, name: &str) -> Result<Arc<Hosted>, Problem> {
        self.check_started()?;
        if let Some(hosted) = self.hosted(name) {
            return hosted.check_fault().map(|()| hosted);
        }
        let hint = match nearest_name(name, self.all().iter().map(|hosted| &*hosted.name)) {
            Some(nearest) => format!("the nearest is {}", excerpt(nearest)),
            None => "PUT creates one".into(),
        };
        Err(Problem::new(Code::NoSuchWorld, format!("there is no world {}; {hint}", excerpt(name))))
    }

    pub(super) fn hosted(&self, name: &str) -> Option<Arc<Hosted>> {
        self.worlds.load().get(name).filter(|hosted| !hosted.is_retired()).cloned()
    }

    /// Every world, by name.
    pub fn all(&self) -> Vec<Arc<Hosted>> {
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
    pub fn figures(&self) -> Option<&Figures> {
        self.shared.log.as_ref().map(|_| &self.shared.figures)
    }

    /// Creates a world with its first write, or gives `None` if the name is taken. This blocks.
    pub fn create(&self, name: &str, first: &Write) -> Result<Option<Committed>, Problem> {
        self.check_started()?;
        check_name(name)?;
        let (_roster, bounds) = (self.roster.lock(), &self.shared.bounds);
        for _ in 0..ATTEMPTS {
            let Some(found) = self.look_up(name)? else { return Ok(None) };
            Problem::unless_within("worlds", self.all().len() + 1, bounds.max_worlds, "max-worlds")?;
            let (world, applied) =
                Account::new(self.shared.clone()).apply(&World::new(MissingChunks::Unknown), first)?;
            let state = State::starting(world, found.generation() + 1);
            if self.shared.figures.note(self.shared.begin(name, &found, &state))? {
                return Ok(Some(Committed { snapshot: self.insert(name, state).now(), applied }));
            }
        }
        Err(contended().into())
    }

    /// Hosts the world if the log has it, and else gives what the log has in its place. The roster must be held.
    pub(super) fn look_up(&self, name: &str) -> Result<Option<Found>, LogError> {
        if self.hosted(name).is_some() {
            return Ok(None);
        }
        let Some(log) = self.shared.log.as_deref() else { return Ok(Some(Found::Nothing)) };
        for _ in 0..ATTEMPTS {
            let found = log.head(name)?;
            let Found::Head(head) = &found else { return Ok(Some(found)) };
            if let Some(state) = State::load(log, name, head, self.shared.base(name, &head.origin)?)? {
                self.insert(name, state);
                return Ok(None);
            }
        }
        Err(contended())
    }

    /// The roster must be held.
    pub(super) fn insert(&self, name: &str, state: State) -> Arc<Hosted> {
        let hosted = Hosted::new(name, state, self.shared.clone());
        self.drop_retired();
        let mut worlds = BTreeMap::clone(&self.worlds.load());
        worlds.insert(name.into(), hosted.clone());
        self.worlds.store(Arc::new(worlds));
        hosted
    }

    /// The roster must be held.
    pub(super) fn drop_retired(&self) {
        self.worlds.store(Arc::new(self.all().into_iter().map(|one| (one.name.clone(), one)).collect()));
    }

    /// Deletes a world, once the write in progress has ended. This blocks.
    pub fn remove(&self, name: &str) -> Result<(), Problem> {
        let _roster = self.roster.lock();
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

pub fn check_name(name: &str) -> Result<(), Problem> {
    if (1..=MAX_NAME).contains(&name.len())
        && !name.contains(char::is_control)
        && ![".", ".."].contains(&name)
    {
        return Ok(());
    }
    let allowed = format_args!("1 to {MAX_NAME} bytes without control characters, and not . or ..");
    Err(Problem::invalid("the world's name", excerpt(name), allowed))
}

pub fn contended() -> LogError {
    LogError::Unavailable("other replicas keep changing this world's log".into())
}
