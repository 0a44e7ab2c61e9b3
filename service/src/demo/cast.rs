//! Who lives in the built-in world: each agent's body, and how it spends its time.

use navmesh_agents::AgentSpec;

/// The middle of the village.
pub const SQUARE: [f64; 3] = [46.5, 66.0, 80.5];

pub struct Role {
    pub id: &'static str,
    pub spec: AgentSpec,
    pub habit: Habit,
}

pub enum Habit {
    /// Keeps to a daily schedule, and starts at its last stop.
    Day(Vec<Stop>),
    /// Goes from each place to the next, round and round.
    Patrol(&'static [[f64; 3]]),
    Follow {
        start: [f64; 3],
        target: &'static str,
    },
    /// Strolls near its home. It runs from the agent that it fears, and comes back.
    Graze {
        home: [f64; 3],
        radius: f64,
        fears: Option<&'static str>,
    },
}

/// A part of a villager's day.
#[derive(Clone, Copy)]
pub struct Stop {
    pub hour: u32,
    pub place: Place,
    pub activity: &'static str,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// As it reads after "to".
    pub name: &'static str,
    pub position: [f64; 3],
    /// How far one strolls about there, if at all.
    pub stroll: Option<f64>,
}

const fn spot(name: &'static str, position: [f64; 3]) -> Place {
    Place { name, position, stroll: None }
}

const fn area(name: &'static str, position: [f64; 3], radius: f64) -> Place {
    Place { name, position, stroll: Some(radius) }
}

const WELL: Place = area("the well", SQUARE, 4.0);
const FIELD: Place = area("the field", [35.5, 65.9375, 90.5], 2.5);
const MEADOW: Place = area("the meadow", [28.5, 66.0, 74.5], 4.0);
const CAMPFIRE: Place = area("the campfire", [49.5, 66.0, 84.5], 3.0);
const FURNACE: Place = spot("the furnace", [43.5, 66.0, 69.5]);
const SHELVES: Place = spot("the shelves", [40.5, 70.0, 68.5]);
const SHED: Place = spot("the shed", [54.5, 66.0, 86.5]);
const BRIDGE: Place = spot("the bridge", [82.5, 66.0, 81.5]);
const CROSSROADS: Place = area("the crossroads", [125.5, 65.9375, 80.5], 3.0);
const CAVE: Place = spot("the cave", [131.5, 60.0, 44.5]);
const TOWER: Place = area("the tower", [128.5, 95.0, 44.5], 2.0);

pub fn cast() -> Vec<Role> {
    villagers().into_iter().chain(mobs()).collect()
}

/// They share the house, where each has a place to sleep on one of its three floors.
fn villagers() -> Vec<Role> {
    let villager = |id, bed, bedtime, stops: &[(u32, Place, &'static str)]| {
        let night = (bedtime, spot("bed", bed), "asleep");
        let day = stops.iter().chain([&night]).map(|&(hour, place, activity)| Stop { hour, place, activity });
        let mut spec = body(0.3, 1.9, 3.6);
        // They would rather take the bridge.
        spec.options.costs.insert("water".into(), 10.0);
        Role { id, spec, habit: Habit::Day(day.collect()) }
    };
    let lunch = (12, WELL, "at lunch");
    let evening = (19, CAMPFIRE, "resting");
    vec![
        villager(
            "farmer",
            [37.5, 66.0, 70.5],
            22,
            &[(7, FIELD, "hoeing"), lunch, (14, FIELD, "reaping"), evening],
        ),
        villager(
            "farmhand",
            [37.5, 66.0, 67.5],
            22,
            &[
                (7, SHED, "loading"),
                (9, FIELD, "sowing"),
                lunch,
                (14, SHED, "stacking"),
                (16, FIELD, "weeding"),
            ],
        ),
        villager(
            "baker",
            [43.5, 74.0, 67.5],
            21,
            &[(7, FURNACE, "baking"), (9, WELL, "selling"), (14, FIELD, "buying"), (17, FURNACE, "kneading")],
        ),
        villager(
            "librarian",
            [39.5, 74.0, 65.5],
            23,
            &[(7, WELL, "chatting"), (9, SHELVES, "reading"), (15, BRIDGE, "thinking"), evening],
        ),
        villager(
            "shepherd",
            [43.5, 66.0, 65.5],
            22,
            &[(7, MEADOW, "herding"), lunch, (14, MEADOW, "shearing"), evening],
        ),
        villager(
            "fisher",
            [43.5, 70.0, 70.5],
            22,
            &[(7, BRIDGE, "fishing"), lunch, (15, BRIDGE, "fishing"), evening],
        ),
        villager(
            "trader",
            [37.5, 70.0, 66.5],
            23,
            &[(8, CROSSROADS, "trading"), (13, WELL, "haggling"), evening],
        ),
        villager("miner", [39.5, 70.0, 70.5], 23, &[(9, CAVE, "mining"), evening]),
        villager("lookout", [41.5, 74.0, 70.5], 23, &[(10, TOWER, "on watch"), evening]),
    ]
}

fn mobs() -> Vec<Role> {
    let animal = |radius, height, speed| {
        let mut spec = body(radius, height, speed);
        spec.options.can_climb = false;
        spec
    };
    let sheep = |id, home| Role {
        id,
        spec: animal(0.45, 1.3, 1.6),
        habit: Habit::Graze { home, radius: 5.0, fears: None },
    };
    let hen = |id, home| Role {
        id,
        spec: animal(0.2, 0.7, 2.6),
        habit: Habit::Graze { home, radius: 3.0, fears: Some("fox") },
    };
    let mut parrot = animal(0.25, 0.9, 2.0);
    parrot.can_fly = true;
    let mut otter = animal(0.3, 0.6, 2.0);
    otter.can_swim = true;
    vec![
        Role {
            id: "golem",
            spec: animal(0.7, 2.7, 1.8),
            habit: Habit::Patrol(&[
                [58.5, 66.0, 77.5],
                [50.5, 66.0, 60.5],
                [31.5, 66.0, 66.5],
                [30.5, 66.0, 83.5],
            ]),
        },
        Role {
            id: "dog",
            spec: animal(0.3, 0.9, 4.3),
            habit: Habit::Follow { start: [42.5, 66.0, 75.5], target: "shepherd" },
        },
        sheep("ewe", [27.5, 66.0, 72.5]),
        sheep("ram", [26.5, 66.0, 76.5]),
        hen("hen", [53.5, 66.0, 73.5]),
        hen("rooster", [55.5, 66.0, 71.5]),
        Role {
            id: "fox",
            spec: animal(0.3, 0.7, 2.2),
            habit: Habit::Patrol(&[
                [48.5, 66.0, 98.5],
                [60.5, 66.0, 84.5],
                [54.5, 66.0, 70.5],
                [60.5, 66.0, 84.5],
            ]),
        },
        Role {
            id: "parrot",
            spec: parrot,
            habit: Habit::Patrol(&[
                [47.5, 69.5, 76.5],
                [82.5, 76.0, 80.5],
                [54.5, 80.0, 96.5],
                [28.5, 78.0, 80.5],
            ]),
        },
        Role { id: "otter", spec: otter, habit: Habit::Patrol(&[[82.5, 62.0, 72.5], [82.5, 62.0, 90.5]]) },
    ]
}

fn body(radius: f64, height: f64, walk_speed: f64) -> AgentSpec {
    let mut spec = AgentSpec::default();
    spec.options.radius = radius;
    spec.options.height = height;
    spec.walk_speed = walk_speed;
    spec
}
