use navmesh_query::{Limits, Mode, Navigator, Trip};
use navmesh_world::{MissingChunks, Part, Write};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::Judge;

use super::EventKind::{Blocked, Expired, Reset, Unblocked};
use super::*;

/// A floor from 0 to 63 on x and z, whose top is y = 0.
struct Yard {
    world: World,
    navigator: Navigator,
    list: Watchlist,
    seen: u64,
}

impl Yard {
    fn new(limits: WatchLimits) -> Self {
        let floor = Write::new().fill([0, -1, 0], [63, -1, 63], "stone");
        let (world, _) = World::new(MissingChunks::Air).apply(&floor).unwrap();
        Self { list: Watchlist::new(&world, limits), world, navigator: Navigator::new(64 << 20), seen: 0 }
    }

    fn options() -> Options {
        let mut options = Options::default();
        options.spacing = 4.0;
        options
    }

    fn finder(&self) -> navmesh_query::Pathfinder {
        self.navigator.pathfinder(&self.world, &Self::options(), Limits::default()).unwrap()
    }

    fn compute(&self, from: [f64; 3], to: [f64; 3]) -> Path {
        self.finder().compute(&Trip::new(from, to)).unwrap()
    }

    /// Along z = 0.5, with waypoints at x = 0.5, 4.5, 8.5 and 12.5.
    fn straight(&self) -> PathId {
        let id = self.list.create(Self::options()).unwrap();
        self.list.keep(id, &self.compute([0.5, 0.0, 0.5], [12.5, 0.0, 0.5]), self.world.revision()).unwrap();
        id
    }

    fn write(&mut self, write: &Write) {
        let (world, applied) = self.world.apply(write).unwrap();
        self.list.world_changed(&world, &applied);
        self.world = world;
    }

    fn pillar(&mut self, x: i32, z: i32, block: &str) {
        self.write(&Write::new().fill([x, 0, z], [x, 1, z], block));
    }

    fn news(&mut self) -> Vec<(EventKind, Option<usize>)> {
        while !self.list.is_settled() {
            self.list.check(&self.navigator, &Limits::default()).unwrap();
        }
        let events = self.list.events(self.seen);
        self.seen = events.last;
        events.events.iter().map(|event| (event.kind, event.index)).collect()
    }
}

#[test]
fn a_wall_hidden_behind_another_is_found_when_the_first_goes() {
    let mut yard = Yard::new(WatchLimits::default());
    yard.straight();
    yard.pillar(2, 0, "stone");
    assert_eq!(yard.news(), [(Blocked, Some(1))]);
    yard.pillar(10, 0, "stone");
    assert_eq!(yard.news(), []);
    yard.pillar(2, 0, "air");
    assert_eq!(yard.news(), [(Unblocked, Some(1)), (Blocked, Some(3))]);
}

#[test]
fn an_edit_away_from_a_path_calls_for_no_check() {
    let mut yard = Yard::new(WatchLimits::default());
    let id = yard.straight();
    yard.pillar(6, 5, "stone");
    assert!(yard.list.is_settled());
    yard.pillar(6, 1, "stone");
    assert!(!yard.list.is_current(id));
    yard.list.remove(id).unwrap();
    assert!(yard.list.state.lock().index.is_empty());
    assert_eq!(yard.news(), []);
}

#[test]
fn an_edit_far_above_or_below_a_checked_stretch_calls_for_no_check() {
    let mut yard = Yard::new(WatchLimits::default());
    yard.straight();
    yard.pillar(6, 1, "stone");
    assert_eq!(yard.news(), []);
    yard.write(&Write::new().set([6, -12, 0], "stone").set([6, 20, 0], "stone"));
    assert!(yard.list.is_settled());
}

#[test]
fn a_walk_over_a_hill_is_blocked_far_above_its_ends() {
    let mut yard = Yard::new(WatchLimits::default());
    for level in 0..12 {
        yard.write(&Write::new().fill([2 + level, level, 0], [26 - level, level, 63], "stone"));
    }
    let mut path = yard.compute([0.5, 0.0, 0.5], [28.5, 0.0, 0.5]);
    path.waypoints.drain(1..path.waypoints.len() - 1);
    let id = yard.list.create(Yard::options()).unwrap();
    yard.list.keep(id, &path, 0).unwrap();
    assert_eq!(yard.news(), []);
    yard.write(&Write::new().set([14, 13, 0], "stone"));
    assert_eq!(yard.news(), [(Blocked, Some(1))]);
}

#[test]
fn an_edit_behind_the_progress_or_past_a_wall_waits_until_it_matters() {
    let mut yard = Yard::new(WatchLimits::default());
    let id = yard.straight();
    yard.list.progress(id, 1).unwrap();
    yard.pillar(6, 0, "stone");
    assert_eq!(yard.news(), [(Blocked, Some(2))]);
    yard.pillar(2, 0, "stone");
    yard.pillar(10, 0, "stone");
    assert!(yard.list.is_settled());
    yard.list.progress(id, 2).unwrap();
    assert_eq!(yard.news(), [(Unblocked, Some(2)), (Blocked, Some(3))]);
    yard.list.progress(id, 0).unwrap();
    assert_eq!(yard.news(), [(Unblocked, Some(3)), (Blocked, Some(1))]);
}

#[test]
fn an_edit_made_during_a_check_is_not_missed() {
    let mut yard = Yard::new(WatchLimits::default());
    yard.straight();
    yard.pillar(2, 0, "stone");
    let case = yard.list.state.lock().next_job().unwrap();
    yard.pillar(2, 0, "air");
    let findings = case.run(&yard.navigator, &Limits::default());
    yard.list.state.lock().record_check(&case, findings).unwrap();
    assert_eq!(yard.news(), [(Blocked, Some(1)), (Unblocked, Some(1))]);
}

#[test]
fn an_edit_made_during_the_search_is_not_missed() {
    let mut yard = Yard::new(WatchLimits::default());
    let id = yard.list.create(Yard::options()).unwrap();
    let path = yard.compute([0.5, 0.0, 0.5], [12.5, 0.0, 0.5]);
    let revision = yard.world.revision();
    yard.pillar(6, 0, "stone");
    yard.list.keep(id, &path, revision).unwrap();
    assert_eq!(yard.news(), [(Blocked, Some(2))]);
}

#[test]
fn a_reader_that_is_behind_or_ahead_gets_a_reset() {
    let mut yard = Yard::new(WatchLimits { events: 2, ..WatchLimits::default() });
    yard.straight();
    for block in ["stone", "air", "stone"] {
        yard.pillar(2, 0, block);
        yard.news();
    }
    let read =
        |seen| yard.list.events(seen).events.iter().map(|event| (event.kind, event.seq)).collect::<Vec<_>>();
    assert_eq!(read(1), [(Unblocked, 2), (Blocked, 3)]);
    assert_eq!([read(0), read(4)], [[(Reset, 3)], [(Reset, 3)]]);
}

#[test]
fn a_path_expires_once_its_lifetime_is_over() {
    let mut yard = Yard::new(WatchLimits::default());
    assert_eq!(yard.list.expire(Instant::now()), None);
    let id = yard.straight();
    let due = yard.list.expire(Instant::now()).unwrap();
    assert!(yard.list.expire(due).is_some(), "computing it touched it");
    assert_eq!(yard.list.expire(Instant::now() + Duration::from_secs(601)), None);
    assert_eq!(yard.news(), [(Expired, None)]);
    assert_eq!(yard.list.get(id), Err(WatchError::NoSuchPath));
}

#[test]
fn a_full_list_refuses_and_keeps_what_it_has() {
    let yard = Yard::new(WatchLimits { paths: 1, waypoints: 5, ..WatchLimits::default() });
    let id = yard.straight();
    assert_eq!(yard.list.create(Yard::options()), Err(WatchError::Full { what: "paths", limit: 1 }));
    let long = yard.compute([0.5, 0.0, 0.5], [60.5, 0.0, 0.5]);
    assert_eq!(yard.list.keep(id, &long, 1), Err(WatchError::Full { what: "waypoints", limit: 5 }));
    assert_eq!(yard.list.get(id).unwrap().waypoints.len(), 4);
}

#[test]
fn the_watch_agrees_with_checking_every_path_after_every_change() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut yard = Yard::new(WatchLimits::default());
    let ids: Vec<_> = (0..16).map(|_| yard.list.create(Yard::options()).unwrap()).collect();
    let mut blocked = 0;
    for round in 0..150 {
        let id = ids[round % ids.len()];
        if round < ids.len() || round % 3 == 0 {
            let [from, to] =
                [(); 2].map(|()| [random.random_range(4.0..40.0), 0.0, random.random_range(4.0..40.0)]);
            yard.list.keep(id, &yard.compute(from, to), yard.world.revision()).unwrap();
        } else if let count @ 1.. = yard.list.get(id).unwrap().waypoints.len() {
            yard.list.progress(id, random.random_range(0..count.div_ceil(2))).unwrap();
        }
        for _ in 0..3 {
            let [x, y, z] = [4..40, -1..1, 4..40].map(|range| random.random_range(range));
            let block = ["stone", "air", "air", "oak_fence", "oak_slab"][random.random_range(0..5)];
            yard.write(&Write::new().fill([x, y, z], [x + 1, y + 1, z], block));
        }
        yard.news();
        for id in &ids {
            let path = yard.list.get(*id).unwrap();
            if !path.waypoints.is_empty() {
                assert_eq!(
                    path.blocked,
                    yard.finder().check_occlusion(&path.waypoints, path.progress).unwrap(),
                    "round {round}"
                );
                blocked += usize::from(path.blocked.is_some());
            }
        }
    }
    assert!(blocked > 100, "the edits should block paths");
}

#[test]
fn the_watch_agrees_with_a_full_check_on_rough_ground_while_changes_overtake_its_checks() {
    let navigator = Navigator::new(64 << 20);
    let limits = Limits::default();
    let mut changes = 0;
    for seed in 0..32 {
        let mut case = RandomCase::new(seed, 12);
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut options = Options::default();
        options.radius = case.walker.radius;
        options.height = case.walker.height;
        options.mode = case.pick(&[Mode::Walk, Mode::Walk, Mode::Walk, Mode::Swim, Mode::Fly]);
        options.spacing = case.pick(&[0.0, 1.5]);
        let finder = |world: &World| navigator.pathfinder(world, &options, limits.clone()).unwrap();
        let mut world = case.sketch.world();
        let list = Watchlist::new(&world, WatchLimits::default());
        let mut ids = Vec::new();
        for ends in case.places(&Judge::new(&world, &case.walker), 10, 2).windows(2) {
            let path = finder(&world).compute(&Trip::new(ends[0], ends[1])).unwrap();
            if path.waypoints.len() > 1 {
                ids.push(list.create(options.clone()).unwrap());
                // From an earlier revision, so that every verdict comes from a check.
                list.keep(ids[ids.len() - 1], &path, 0).unwrap();
            }
        }
        let mut edited = Vec::new();
        for round in 0..if ids.is_empty() { 0 } else { 60 } {
            let mut running = None;
            for step in 0..3 {
                let (at, block) = case.edit();
                let write = match random.random_range(0..8) {
                    0 if seed % 3 == 0 => {
                        let mut part = Part::new(at.map(f64::from), [1.5, 0.5, 0.7]);
                        part.rotation = [0.0, case.pick(&[0.0, 0.4]), 0.0, 1.0];
                        Write::new().part("crate", part)
                    }
                    1 => Write::new()
                        .set([at[0], case.origin[1] + case.pick(&[-5, -2, 7, 9, 12]), at[2]], "stone"),
                    2..5 if !edited.is_empty() => Write::new().set(edited.remove(0), "air"),
                    _ => {
                        edited.push(at);
                        Write::new().set(at, block.as_str())
                    }
                };
                let (next, applied) = world.apply(&write).unwrap();
                world = next;
                list.world_changed(&world, &applied);
                let id = case.pick(&ids);
                let count = list.get(id).unwrap().waypoints.len();
                list.progress(id, random.random_range(0..count).min(random.random_range(0..count))).unwrap();
                if step == 0 {
                    running = list.state.lock().next_job();
                }
            }
            if let Some(running) = running {
                let mut state = list.state.lock();
                state.in_check = None;
                state.record_check(&running, running.run(&navigator, &limits)).unwrap();
            }
            while !list.is_settled() {
                list.check(&navigator, &limits).unwrap();
            }
            for &id in &ids {
                let path = list.get(id).unwrap();
                let full = finder(&world).check_occlusion(&path.waypoints, path.progress);
                assert_eq!(Ok(path.blocked), full, "seed {seed}, round {round}");
            }
        }
        changes += list.last_event();
    }
    assert!(changes > 1000, "the edits should block and free paths, but made {changes} events");
}
