//! Hordes: agents with one target and the same options, which share their searches.
//!
//! A horde keeps the paths that its members have searched as trails, in a grid. A member that needs a path first tries
//! to [`join`] a trail nearby. Only if there is none does it search, and that adds a trail for those round it. So the
//! searches grow with the ground that a horde covers, and not with its number.
//!
//! A trail serves for as long as its target has moved little beside the length that is left of it. So the far parts
//! last long and only the near parts, which are short, are searched often. Trails are waypoints and name no polygons,
//! so a rebuilt tile costs them nothing.

mod join;

use std::sync::Arc;

use glam::{DVec3, IVec2, Vec3Swizzles};
use navmesh_query::internal::MoveKind;
use navmesh_query::{Mode, Options, Waypoint};
use navmesh_world::World;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use join::{Joiner, Medium, serves};

use super::context::SearchContext;
use super::controller::holds_water;
use super::path_cursor::{Onward, Origin, PathCursor, TrailCheck};
use super::planning::{Plan, is_transient};
use super::profile::Profile;

/// The longest stretch of a trail, and the side of a cell of the grid.
pub(super) const SPACING: f64 = 4.0;
/// A horde forms when this many agents search for the same within [`FORMING_TICKS`].
const FEWEST_MEMBERS: usize = 4;
const FORMING_TICKS: u64 = 100;
/// A cell lists the newest so many waypoints.
const MOST_OF_A_CELL: usize = 8;
/// Followers check their trails as often as they plan, and walkers as often as they would check paths of their own.
const FOLLOWERS: Upkeep = Upkeep { every: 10, patience: 40 };
const WALKERS: Upkeep = Upkeep { every: 5, patience: 0 };
/// Members search only in every so many ticks. A search rebuilds the edited tiles that it meets, and one rebuild
/// serves all the searches of a tick.
const SEARCH_EVERY: u64 = 4;
/// A trail that nobody walks is dropped at this age, and a horde without trails this long after its last.
const LIFETIME: u64 = 100;
/// A shorter flight is not shared: each flyer ends at a place of its own.
const SHORTEST_FLIGHT: f64 = 1.5 * join::FINAL_APPROACH;

/// How a horde keeps its trails good, in ticks.
#[derive(Clone, Copy)]
struct Upkeep {
    /// From one check of a trail to the next.
    every: u64,
    /// How long a trail is blocked before it is closed.
    patience: u64,
}

/// What a horde makes for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Agent(Arc<str>),
    /// The bits of its coordinates.
    Place([u64; 3]),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    target: Target,
    /// [`Profile::path_hash`].
    paths: u64,
}

/// A waypoint of a trail.
#[derive(Clone, Copy)]
struct Entry {
    trail: usize,
    waypoint: usize,
    /// Its position, the length that is left from it and its trail's goal, by which most entries are passed over.
    at: DVec3,
    remaining: f64,
    goal: DVec3,
}

pub(super) struct Horde {
    profile: Arc<Profile>,
    /// The options of the straight walk to a trail, which forbid all costly ground.
    plain: Options,
    /// Whether those walks are kept short, since a straight line may cost more than a path that winds.
    keeps_to_trails: bool,
    /// A dropped trail leaves a gap, which the next fills.
    trails: Vec<Option<TrailCheck>>,
    cells: FxHashMap<IVec2, Vec<Entry>>,
    /// The tick of its last search.
    searched: u64,
}

#[derive(Default)]
pub(super) struct Hordes {
    hordes: FxHashMap<Key, Horde>,
    /// The slots of the agents that have lately searched alone.
    forming: FxHashMap<Key, SmallVec<[u32; FEWEST_MEMBERS]>>,
}

/// The ticks from `now` to the next in which members search.
pub(super) fn ticks_to_search(now: u64) -> u64 {
    now.next_multiple_of(SEARCH_EVERY) - now
}

fn cell_of(point: DVec3) -> IVec2 {
    (point.xz() / SPACING).floor().as_ivec2()
}

impl Hordes {
    pub fn is_empty(&self) -> bool {
        self.hordes.is_empty()
    }

    /// The horde of the bodies with a profile that make for a target, if there is one.
    pub fn get(&self, target: Target, profile: &Arc<Profile>) -> Option<&Horde> {
        self.hordes.get(&Key { target, paths: profile.path_hash }).filter(|horde| horde.admits(profile))
    }

    /// Counts a search that was made alone towards a new horde.
    pub fn note_search(&mut self, target: Target, profile: &Arc<Profile>, origin: Origin) {
        let key = Key { target, paths: profile.path_hash };
        let slots = self.forming.entry(key.clone()).or_default();
        if slots.len() < FEWEST_MEMBERS && !slots.contains(&(origin.slot as u32)) {
            slots.push(origin.slot as u32);
        }
        if slots.len() == FEWEST_MEMBERS {
            self.hordes.entry(key).or_insert_with(|| Horde::new(profile.clone(), origin.tick));
        }
    }

    /// Makes a trail of a member's plan, and gives the member its first leg instead.
    pub fn share(
        &mut self,
        target: Target,
        profile: &Profile,
        plan: Plan,
        origin: Origin,
        world: &World,
    ) -> Plan {
        match self.hordes.get_mut(&Key { target, paths: profile.path_hash }) {
            Some(horde) => horde.add(plan, origin, world),
            None => plan,
        }
    }

    /// Checks the trails whose turn it is, and drops what is no longer of use.
    pub fn maintain(&mut self, search: SearchContext, now: u64) {
        if now.is_multiple_of(FORMING_TICKS) {
            self.forming.clear();
        }
        if !self.hordes.is_empty() {
            self.hordes.par_iter_mut().for_each(|(key, horde)| {
                let upkeep = if matches!(key.target, Target::Agent(_)) { FOLLOWERS } else { WALKERS };
                horde.maintain(search, now, upkeep);
            });
            self.hordes.retain(|_, horde| !horde.trails.is_empty() || now < horde.searched + LIFETIME);
        }
    }

    /// Closes every trail, as for another world.
    pub fn disband(&mut self) {
        self.hordes.values().flat_map(|horde| horde.trails.iter().flatten()).for_each(TrailCheck::close);
        self.hordes.clear();
    }
}

impl Horde {
    fn new(profile: Arc<Profile>, now: u64) -> Self {
        let options = &profile.spec.options;
        Self {
            plain: profile.options_avoiding_costs(&[]),
            keeps_to_trails: options.terrain.is_some() || options.costs.values().any(|&cost| cost < 1.0),
            profile,
            trails: Vec::new(),
            cells: FxHashMap::default(),
            searched: now,
        }
    }

    /// Guards against two profiles with one hash.
    fn admits(&self, profile: &Arc<Profile>) -> bool {
        Arc::ptr_eq(&self.profile, profile) || self.profile.takes_same_paths(profile)
    }

    fn add(&mut self, plan: Plan, origin: Origin, world: &World) -> Plan {
        self.searched = origin.tick;
        let mut cursor =
            PathCursor::new(divided(&plan.waypoints, world), plan.mode, self.profile.radius, world);
        cursor.lands = plan.lands;
        let check = TrailCheck::new(cursor, plan.is_complete, origin);
        let trail = check.trail.clone();
        if plan.mode == Mode::Fly && trail.remaining[0] < SHORTEST_FLIGHT {
            return plan;
        }
        let index = self.trails.iter().position(Option::is_none).unwrap_or_else(|| {
            self.trails.push(None);
            self.trails.len() - 1
        });
        self.trails[index] = Some(check);
        let mut last_cell = None;
        for (waypoint, place) in
            trail.waypoints.iter().enumerate().filter(|(index, _)| trail.is_stable[*index])
        {
            let at = DVec3::from(place.position);
            let cell = cell_of(at);
            if last_cell.replace(cell) != Some(cell) {
                let entries = self.cells.entry(cell).or_default();
                entries.truncate(MOST_OF_A_CELL - 1);
                entries.insert(
                    0,
                    Entry {
                        trail: index,
                        waypoint,
                        at,
                        remaining: trail.remaining[waypoint],
                        goal: origin.goal,
                    },
                );
            }
        }
        Plan {
            waypoints: trail.waypoints[..2].to_vec(),
            onward: Some(Onward { trail, joined_at: 0, index: 1 }),
            ..plan
        }
    }

    fn maintain(&mut self, search: SearchContext, now: u64, upkeep: Upkeep) {
        let is_due = |index: usize| (now + index as u64).is_multiple_of(upkeep.every);
        let is_walked = |check: &TrailCheck| Arc::strong_count(&check.trail) > 1;
        let checks = self.trails.iter_mut().enumerate().filter(|(index, _)| is_due(*index));
        // One that nobody walks is checked again once somebody does.
        let walked: Vec<_> =
            checks.filter_map(|(_, kept)| kept.as_mut()).filter(|check| is_walked(check)).collect();
        let profile = &self.profile;
        walked.into_par_iter().for_each(|check| {
            let mode = check.trail.mode;
            let outcome = check.run(search.world, now, upkeep.patience, || search.pathfinder(profile, mode));
            if outcome.is_err_and(|error| !is_transient(&error)) {
                check.close();
            }
        });
        for (index, kept) in self.trails.iter_mut().enumerate() {
            let Some(check) = kept.as_ref().filter(|_| is_due(index)) else { continue };
            if check.is_closed() || !is_walked(check) && now >= check.trail.origin.tick + LIFETIME {
                for cell in check.trail.waypoints.iter().map(|waypoint| cell_of(waypoint.position.into())) {
                    let Some(entries) = self.cells.get_mut(&cell) else { continue };
                    entries.retain(|entry| entry.trail != index);
                    if entries.is_empty() {
                        self.cells.remove(&cell);
                    }
                }
                *kept = None;
            }
        }
        while self.trails.pop_if(|kept| kept.is_none()).is_some() {}
    }
}

/// A path with its stretches through open air or water cut to [`SPACING`]. The search has done that for walks.
fn divided(waypoints: &[Waypoint], world: &World) -> Vec<Waypoint> {
    let mut divided = waypoints[..1].to_vec();
    for pair in waypoints.windows(2) {
        let [from, to] = [&pair[0], &pair[1]].map(|waypoint| DVec3::from(waypoint.position));
        let is_open = match MoveKind::of(&pair[1]) {
            MoveKind::Fly => true,
            MoveKind::Swim => holds_water(world, from) && holds_water(world, to),
            MoveKind::Walk | MoveKind::Jump | MoveKind::Climb | MoveKind::Link => false,
        };
        let pieces = if is_open { (from.distance(to) / SPACING).ceil() as u32 } else { 1 };
        for piece in 1..pieces {
            let mut waypoint = pair[1].clone();
            waypoint.position = from.lerp(to, f64::from(piece) / f64::from(pieces)).into();
            divided.push(waypoint);
        }
        divided.push(pair[1].clone());
    }
    divided
}
