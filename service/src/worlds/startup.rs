//! Start-up: decides which worlds there are, and loads them. They are those in the log and those of
//! `--world`, or else the demo.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use navmesh_world::{MissingChunks, World};

use super::DEMO;
use super::registry::{WorldRegistry, check_name};
use crate::error::{Failure, Problem, excerpt};
use crate::storage::checkpoint::WorldState;
use crate::storage::log::{Head, HeadLookup, Log, LogError, MAX_ATTEMPTS, Origin, contended};

/// A world that has been read, and what the log must be told of it.
struct Plan {
    name: String,
    state: WorldState,
    /// What it replaces in the log, unless that stays as it is.
    replaces: Option<HeadLookup>,
}

impl WorldRegistry {
    /// Takes a world of `--world`.
    pub fn add_world(&self, name: &str, world: World) -> Result<(), Problem> {
        check_name(name)?;
        let world = self.shared.prepare_file(world);
        let mut files = self.shared.files.lock();
        files.insert(name.into(), world);
        Problem::check_limit("worlds", files.len(), self.shared.limits.max_worlds, "max-worlds")
    }

    /// Loads every world. It gives `false` if this is a replica whose log cannot be reached yet. This blocks.
    pub fn start(&self) -> Result<bool, Failure> {
        if self.started.load(Ordering::Acquire) {
            return Ok(true);
        }
        let _registry = self.registry_lock.lock();
        let attempt = || self.try_start().map(|started| started.then_some(())).transpose();
        match (0..MAX_ATTEMPTS).find_map(|_| attempt()).unwrap_or_else(|| Err(contended())) {
            Ok(()) => self.started.store(true, Ordering::Release),
            Err(error @ LogError::Unavailable(_)) if self.is_replica() => {
                self.shared.log_metrics.observe::<()>(Err(error)).ok();
                return Ok(false);
            }
            Err(error) => {
                let location = self.shared.log.as_ref().map_or("", |log| log.location());
                return Err(format!("{location}: {error}").into());
            }
        }
        Ok(true)
    }

    /// All is read before anything is changed, so that a store that is refused stays untouched. It gives `false`
    /// if another replica got in between.
    fn try_start(&self) -> Result<bool, LogError> {
        let log = self.shared.log.as_deref();
        let mut stored: BTreeMap<_, _> = log.map_or(Ok(Vec::new()), Log::heads)?.into_iter().collect();
        let mut given: BTreeMap<_, _> =
            self.shared.files.lock().iter().map(|(name, file)| (name.clone(), file.twin())).collect();
        let unused = if self.is_replica() { Vec::new() } else { take_unused(&mut stored, &given) };
        let lacks_demo = !stored.contains_key(DEMO) && !given.contains_key(DEMO);
        let serves_demo = stored.is_empty() && given.is_empty() || self.always_serves_demo && lacks_demo;
        if serves_demo {
            given.insert(DEMO.into(), voxnav_fixtures::demo_world());
        }

        let mut plans = Vec::new();
        if let Some(log) = log {
            for (name, head) in stored {
                let file = given.remove(&name);
                if self.loaded(&name).is_none() {
                    let Some(plan) = self.plan_stored_world(log, name, head, file)? else { return Ok(false) };
                    plans.push(plan);
                }
            }
            match log.finish_startup() {
                Err(error @ LogError::Unavailable(_)) => {
                    drop(self.shared.log_metrics.observe::<()>(Err(error)))
                }
                other => other?,
            }
            unused.iter().try_for_each(|name| log.delete_world(name))?;
        }
        for (name, world) in given {
            let found = log.map_or(Ok(HeadLookup::Nothing), |log| log.head(&name))?;
            if matches!(found, HeadLookup::Head(_)) {
                return Ok(false);
            }
            let mut state = WorldState::new_epoch(world, found.generation() + 1);
            if serves_demo && name == DEMO {
                state.origin = Origin::Demo;
            }
            plans.push(Plan { name, state, replaces: Some(found) });
        }

        for Plan { name, state, replaces } in plans {
            if !replaces.map_or(Ok(true), |found| self.shared.begin_epoch(&name, &found, &state))? {
                return Ok(false);
            }
            tracing::info!(world = name, epoch = %state.at.epoch, revision = state.at.revision, "serving");
            self.insert(&name, state).log_file_warnings();
        }
        Ok(true)
    }

    /// Loads a world of the log over its file. It gives `None` if the log moved on meanwhile.
    fn plan_stored_world(
        &self,
        log: &dyn Log,
        name: String,
        head: Head,
        given: Option<World>,
    ) -> Result<Option<Plan>, LogError> {
        let base = match (given.filter(|world| world.path().is_some()), &head.origin) {
            (Some(file), _) => file,
            (None, Origin::File { .. }) if self.is_replica() => {
                self.shared.base_world(&name, &head.origin)?
            }
            (None, Origin::File { path, .. }) => {
                self.shared.open_file(&name, path.as_ref()).map_err(|error| {
                    let name = excerpt(&name);
                    LogError::Refused(format!(
                        "the world {name} holds writes over a file that cannot be opened: {error}; \
                     say where it is with --world NAME=PATH"
                    ))
                })?
            }
            (None, _) => World::new(MissingChunks::Unknown),
        };
        let differs = base.fingerprint() != head.origin.fingerprint();
        if differs && self.is_replica() && !self.adopts_files {
            return Err(super::shared::differs(&name, Some(&base), &head.origin));
        }
        let Some(state) = WorldState::load(log, &name, &head, base)? else { return Ok(None) };
        if let Some(resumed) = state.resumed().filter(|resumed| resumed.origin != state.origin) {
            return Ok(Some(Plan { name, state: resumed, replaces: Some(HeadLookup::Head(head)) }));
        }
        if !differs {
            return Ok(Some(Plan { name, state, replaces: None }));
        }
        tracing::info!(world = name, "the world's file has changed, so its epoch changes too");
        let state =
            WorldState::new_epoch(state.world.with_revision(state.at.revision + 1), state.at.generation + 1);
        Ok(Some(Plan { name, state, replaces: Some(HeadLookup::Head(head)) }))
    }
}

/// Takes out the worlds that an earlier start was merely given, and that nobody wrote to or asks for.
fn take_unused(stored: &mut BTreeMap<String, Head>, given: &BTreeMap<String, World>) -> Vec<String> {
    let is_file = |name: &String, head: &mut Head| {
        !given.contains_key(name)
            && matches!(head.origin, Origin::File { .. })
            && head.at.revision == head.origin.followed()
    };
    let mut unused: Vec<_> = stored.extract_if(.., is_file).collect();
    if stored.len() + given.len() > 1 {
        // The demo is made by one write.
        unused.extend(stored.extract_if(.., |_, head| head.origin == Origin::Demo && head.at.revision == 1));
    }
    unused.into_iter().map(|(name, _)| name).collect()
}
