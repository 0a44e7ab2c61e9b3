//! The worlds that the server hosts: their names, their current snapshots and their writers.

mod file;
mod hosted;
mod log;
mod writer;

use std::collections::BTreeMap;
use std::sync::Arc;

use arc_swap::ArcSwap;
use navmesh_query::Navigator;
use navmesh_world::{MissingChunks, World, Write};
use parking_lot::Mutex;

pub use hosted::{Committed, Epoch, Hosted, Snapshot, random};
pub use log::{Log, NoLog};

use crate::problem::{Code, Problem};
use crate::settings::Bounds;
use crate::wire::{excerpt, nearest_name};

const MAX_NAME: usize = 128;

pub struct Store {
    worlds: ArcSwap<BTreeMap<String, Arc<Hosted>>>,
    /// Held while a world is added or removed.
    roster: Mutex<()>,
    shared: Arc<Shared>,
}

/// What every world needs.
struct Shared {
    bounds: Bounds,
    navigator: Navigator,
    log: Box<dyn Log>,
}

impl Store {
    pub fn new(bounds: &Bounds, navigator: &Navigator, log: Box<dyn Log>) -> Self {
        let shared = Arc::new(Shared { bounds: bounds.clone(), navigator: navigator.clone(), log });
        Self { worlds: ArcSwap::default(), roster: Mutex::new(()), shared }
    }

    pub fn get(&self, name: &str) -> Result<Arc<Hosted>, Problem> {
        let worlds = self.worlds.load();
        worlds.get(name).cloned().ok_or_else(|| {
            let hint = match nearest_name(name, worlds.keys().map(String::as_str)) {
                Some(nearest) => format!("the nearest is {}", excerpt(nearest)),
                None => "PUT creates one".into(),
            };
            Problem::new(Code::NoSuchWorld, format!("there is no world {}; {hint}", excerpt(name)))
        })
    }

    /// Every world, by name.
    pub fn all(&self) -> Vec<Arc<Hosted>> {
        self.worlds.load().values().cloned().collect()
    }

    /// Hosts a world that was opened at the start. This blocks.
    pub fn host(&self, name: &str, world: World) -> Result<(), Problem> {
        let _roster = self.roster.lock();
        world.set_chunk_cache_bytes(self.shared.bounds.chunk_cache_size);
        self.insert(name, world).map(drop)
    }

    /// Creates a world with its first write, or gives `None` if the name is taken. This blocks.
    pub fn create(&self, name: &str, first: &Write) -> Result<Option<Committed>, Problem> {
        let _roster = self.roster.lock();
        if self.worlds.load().contains_key(name) {
            return Ok(None);
        }
        let (world, applied) =
            writer::apply(&World::new(MissingChunks::Unknown), first, &self.shared.bounds)?;
        Ok(Some(Committed { snapshot: self.insert(name, world)?, applied }))
    }

    fn insert(&self, name: &str, world: World) -> Result<Snapshot, Problem> {
        if !(1..=MAX_NAME).contains(&name.len())
            || name.contains(char::is_control)
            || [".", ".."].contains(&name)
        {
            let allowed = format_args!("1 to {MAX_NAME} bytes without control characters, and not . or ..");
            return Err(Problem::invalid("the world's name", excerpt(name), allowed));
        }
        let mut worlds = BTreeMap::clone(&self.worlds.load());
        Problem::unless_within("worlds", worlds.len() + 1, self.shared.bounds.max_worlds, "max-worlds")?;
        let snapshot = Snapshot { world, epoch: Epoch::new() };
        self.shared.log.begin(name, &snapshot)?;
        worlds.insert(name.into(), Hosted::new(name, snapshot.clone(), self.shared.clone()));
        self.worlds.store(Arc::new(worlds));
        Ok(snapshot)
    }

    /// Deletes a world, once the write in progress has ended. This blocks.
    pub fn remove(&self, name: &str) -> Result<(), Problem> {
        let _roster = self.roster.lock();
        self.get(name)?.retire()?;
        let mut worlds = BTreeMap::clone(&self.worlds.load());
        worlds.remove(name);
        self.worlds.store(Arc::new(worlds));
        Ok(())
    }
}
