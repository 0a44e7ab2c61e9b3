//! The test harness: runs queries on a world, with the checks that every answer must pass.

use navmesh_query::{
    Action, Cause, Explanation, Limits, Mode, Navigator, Options, Path, Pathfinder, Status, Style, Trip,
    Waypoint,
};
use navmesh_world::{MissingChunks, World, Write};
use voxnav_fixtures::Scene;
use voxnav_fixtures::oracle::{Judge, JudgedWaypoint, Move, Walker, distance, xz_distance};

pub const CACHE_BYTES: usize = 256 << 20;
pub const NEVER: f64 = f64::INFINITY;
/// A waypoint keeps a few thousandths from an edge, so a stretch between two edges is this much off.
pub const EDGE_TOLERANCE: f64 = 0.01;

/// A player in the style `shortest`, whose lengths can be worked out by hand.
pub fn player() -> Options {
    in_style(&Options::default(), Style::Shortest)
}

pub fn in_style(options: &Options, style: Style) -> Options {
    let mut options = options.clone();
    options.style = style;
    options
}

/// A player with some options changed.
pub fn with(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = player();
    change(&mut options);
    options
}

pub fn sized(radius: f64, height: f64) -> Options {
    with(|o| {
        o.radius = radius;
        o.height = height;
    })
}

pub fn costing(costs: &[(&str, f64)]) -> Options {
    with(|o| o.costs = costs.iter().map(|&(label, cost)| (label.to_owned(), cost)).collect())
}

/// The rounded body, which every guarantee is for.
pub fn walker_of(options: &Options) -> Walker {
    let up = |value: f64, per_block: f64| ((value - 0.001) * per_block).ceil() / per_block;
    let down = |value: f64, per_block: f64| ((value + 0.001) * per_block).floor() / per_block;
    Walker {
        radius: up(options.radius, 20.0),
        height: up(options.height, 10.0),
        can_jump: options.can_jump,
        jump_height: down(options.jump_height, 20.0),
        step_height: down(options.step_height, 20.0),
        max_gap: options.max_gap,
        can_climb: options.can_climb,
        can_climb_walls: options.can_climb_walls,
        opens: options.opens.clone(),
        can_open_doors: options.can_open_doors,
        max_drop: down(options.max_drop, 1.0),
        costs: options.costs.clone(),
    }
}

/// The options that ask for an oracle's body.
pub fn options_of(walker: &Walker) -> Options {
    with(|o| {
        o.radius = walker.radius;
        o.height = walker.height;
        o.can_jump = walker.can_jump;
        o.jump_height = walker.jump_height;
        o.step_height = walker.step_height;
        o.max_gap = walker.max_gap;
        o.can_climb = walker.can_climb;
        o.can_climb_walls = walker.can_climb_walls;
        o.opens = walker.opens.clone();
        o.can_open_doors = walker.can_open_doors;
        o.max_drop = walker.max_drop;
        o.costs = walker.costs.clone();
    })
}

pub fn options_for(walker: &Walker, mode: Mode) -> Options {
    let mut options = options_of(walker);
    options.mode = mode;
    options
}

/// The judge's move for an action. It has none for flying and swimming, which the volume judge checks.
pub fn move_of(action: Action) -> Option<Move> {
    match action {
        Action::Walk => Some(Move::Walk),
        Action::Jump => Some(Move::Jump),
        Action::Climb => Some(Move::Climb),
        Action::Custom => Some(Move::Link),
        Action::Fly | Action::Swim => None,
        // `Action` is non-exhaustive outside its crate, so a new one cannot fail to compile here.
        new => panic!("no oracle knows the move {new:?}"),
    }
}

/// Waypoints in the judge's form. A flown or swum stretch counts as a link, which the judge refuses.
pub fn judged_waypoints(path: &Path) -> Vec<JudgedWaypoint> {
    let judged = |waypoint: &Waypoint| JudgedWaypoint {
        position: waypoint.position,
        by: move_of(waypoint.action).unwrap_or(Move::Link),
        labels: waypoint.labels.iter().map(ToString::to_string).collect(),
    };
    path.waypoints.iter().map(judged).collect()
}

pub fn end_of(path: &Path) -> [f64; 3] {
    path.waypoints.last().expect("a waypoint").position
}

/// One line for each waypoint.
pub fn listing(path: &Path) -> String {
    let line = |w: &Waypoint| format!("\n  {:?} {:.5?} {:?}", w.action, w.position, w.labels);
    let waypoints: String = path.waypoints.iter().map(line).collect();
    format!("{:?}, length {:.3}, cost {:.3}{waypoints}", path.status, path.length, path.cost)
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_at(point: [f64; 3], expected: [f64; 3], tolerance: f64) {
    assert!(distance(point, expected) <= tolerance, "{point:?} is not within {tolerance} of {expected:?}");
}

/// A world and its tile cache.
pub struct Harness {
    pub world: World,
    pub navigator: Navigator,
}

impl Harness {
    pub fn new(world: World) -> Self {
        Self { world, navigator: Navigator::new(CACHE_BYTES) }
    }

    pub fn of(scene: &Scene) -> Self {
        Self::new(scene.world())
    }

    pub fn write(&mut self, write: Write) {
        self.world = self.world.apply(&write).unwrap().0;
    }

    pub fn ask<T>(&self, options: &Options, query: impl FnOnce(&mut Pathfinder) -> T) -> T {
        query(&mut self.navigator.pathfinder(&self.world, options, Limits::default()).unwrap())
    }

    pub fn compute(&self, options: &Options, trip: &Trip) -> Path {
        self.ask(options, |finder| finder.compute(trip)).unwrap()
    }

    /// A path that has passed [`Self::audit`].
    #[track_caller]
    pub fn path(&self, options: &Options, trip: &Trip) -> Path {
        let path = self.compute(options, trip);
        if let Err(fault) = self.audit(options, trip, &path) {
            panic!("{fault}\n{}", listing(&path));
        }
        path
    }

    /// What holds for every path: the body can make it, its sums are right, and other queries agree with it. The same
    /// holds for the natural path of a shortest one's trip, which has the same status.
    pub fn audit(&self, options: &Options, trip: &Trip, path: &Path) -> Result<(), String> {
        self.audit_alone(options, trip, path)?;
        if options.style == Style::Natural {
            return Ok(());
        }
        let options = in_style(options, Style::Natural);
        let natural = self.compute(&options, trip);
        let verdict = match natural.status {
            status if status == path.status => self.audit_alone(&options, trip, &natural),
            _ => Err("it has another status".to_owned()),
        };
        verdict.map_err(|fault| format!("the natural path: {fault}\n{}", listing(&natural)))
    }

    fn audit_alone(&self, options: &Options, trip: &Trip, path: &Path) -> Result<(), String> {
        let walker = walker_of(options);
        let waypoints = judged_waypoints(path);
        Judge::new(&self.world, &walker).check(&waypoints).map_err(|violation| violation.to_string())?;

        let mut length = 0.0;
        let mut cost = 0.0;
        for pair in waypoints.windows(2) {
            let covered = pair[1].by.length(pair[0].position, pair[1].position);
            length += covered;
            cost += covered * walker.highest_cost(&pair[1].labels);
        }
        if (length - path.length).abs() > 1e-4 || (cost - path.cost).abs() > 1e-4 * cost.max(1.0) {
            return Err(format!("the stretches add up to a length of {length} and a cost of {cost}"));
        }
        if waypoints.first().map(|first| first.by) != (path.status != Status::NoPath).then_some(Move::Walk) {
            return Err("the first waypoint is not as the status says".to_owned());
        }
        let mut places: Vec<_> = waypoints.iter().map(|waypoint| waypoint.position).collect();
        places.dedup();
        // With `steps`, a fall and the turn back at its foot have waypoints on one line.
        let is_repeat = |&index: &usize| !options.steps && places[..index].contains(&places[index]);
        if let Some(index) = (1..places.len()).find(is_repeat) {
            return Err(format!("it comes back to {:?}", places[index]));
        }

        let reach = self.ask(options, |finder| finder.reach(trip)).unwrap();
        if reach.status != path.status {
            return Err(format!("reach gives {:?}", reach.status));
        }
        if path.status == Status::NoPath {
            return Ok(());
        }
        match self.ask(options, |finder| finder.check_occlusion(&path.waypoints, 0)).unwrap() {
            Some(index) => Err(format!("the fresh path is blocked at {index}")),
            None => Ok(()),
        }
    }
}

/// A world of one write, in empty air.
pub fn built(write: Write) -> Harness {
    Harness::new(World::new(MissingChunks::Air).apply(&write).unwrap().0)
}

/// A path through a scene, in the drawing's coordinates.
pub struct Route(pub Path);

impl Route {
    pub fn arrives(&self) -> bool {
        self.0.status == Status::Success
    }

    pub fn places(&self) -> Vec<[f64; 3]> {
        self.0.waypoints.iter().map(|waypoint| waypoint.position).collect()
    }

    pub fn end(&self) -> [f64; 3] {
        end_of(&self.0)
    }

    pub fn uses(&self, action: Action) -> bool {
        self.0.waypoints.iter().any(|waypoint| waypoint.action == action)
    }

    /// The label of each run of stretches, with `-` for plain ground.
    pub fn labels(&self) -> Vec<&str> {
        let mut labels: Vec<_> = self.0.waypoints[1..].iter().map(|w| w.label().unwrap_or("-")).collect();
        labels.dedup();
        labels
    }

    /// The horizontal distance that has a label.
    pub fn under(&self, label: &str) -> f64 {
        let labelled =
            self.0.waypoints.windows(2).filter(|pair| pair[1].labels.iter().any(|l| &**l == label));
        labelled.map(|pair| xz_distance(pair[0].position, pair[1].position)).sum()
    }
}

/// From `S` to `G`.
#[track_caller]
pub fn route(scene: &Scene, options: &Options) -> Route {
    route_between(scene, options, scene.mark('S'), scene.mark('G'))
}

#[track_caller]
pub fn arrives(scene: &Scene, options: &Options) -> bool {
    route(scene, options).arrives()
}

/// Why `S` does not lead to `G`. It must be this cause in these words, and any remedy must work.
#[track_caller]
pub fn explained(scene: &Scene, options: &Options, cause: Cause, words: &str) -> Explanation {
    let harness = Harness::of(scene);
    let trip = Trip::new(scene.mark('S'), scene.mark('G'));
    let why = harness.navigator.explain(&harness.world, options, Limits::default(), &trip).unwrap();
    assert!(why.cause == Some(cause) && why.reason.contains(words), "{why:?}");
    assert!(why.remedy.as_ref().is_none_or(|remedy| harness.path(remedy, &trip).status == Status::Success));
    why
}

/// The action of the first stretch from `S` to `G` that a new block in the scene blocks.
#[track_caller]
pub fn blocked_by(scene: &Scene, options: &Options, at: [i32; 3], block: &str) -> Option<Action> {
    let mut harness = Harness::of(scene);
    let path = harness.path(options, &Trip::new(scene.mark('S'), scene.mark('G')));
    assert_eq!(path.status, Status::Success);
    harness.write(Write::new().set(at, block));
    let blocked = harness.ask(options, |finder| finder.check_occlusion(&path.waypoints, 0)).unwrap();
    blocked.map(|index| path.waypoints[index].action)
}

/// Whether there is a path from `G` back to `S`.
#[track_caller]
pub fn returns(scene: &Scene, options: &Options) -> bool {
    route_between(scene, options, scene.mark('G'), scene.mark('S')).arrives()
}

/// Runs a trip with the scene inside a tile, turned across four tiles and two layers, and at the world's corner. The paths
/// must be sound and alike. A failing test shows each over the drawing.
#[track_caller]
pub fn route_between(scene: &Scene, options: &Options, from: [f64; 3], to: [f64; 3]) -> Route {
    let placed = [
        scene.clone().at([6, 0, 6]),
        scene.clone().transposed().at([-1, -18, 29]),
        scene.clone().at([29_998_974, 2000, -29_998_978]),
    ];
    let mut routes = Vec::new();
    for scene in placed {
        let harness = Harness::of(&scene);
        let trip = Trip::new(scene.to_world(from), scene.to_world(to));
        let path = harness.compute(options, &trip);
        let mut route = Route(path.clone());
        route
            .0
            .waypoints
            .iter_mut()
            .for_each(|waypoint| waypoint.position = scene.to_drawing(waypoint.position));
        println!("at {:?}:\n{}{}", scene.block_of([0; 3]), scene.picture(&route.places()), listing(&route.0));
        assert_eq!(harness.audit(options, &trip, &path), Ok(()));
        routes.push(route);
    }
    let first = routes.remove(0);
    for Route(other) in routes {
        assert_eq!(other.status, first.0.status, "the status depends on where the scene lies");
        if first.arrives() {
            assert_near(other.cost, first.0.cost, 0.1 * first.0.cost + 0.1);
        }
    }
    first
}
