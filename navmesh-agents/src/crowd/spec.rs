//! An agent's spec: its body, its speeds and its steering weights, and the checks of their ranges.

use navmesh_query::{Options, QueryError};

/// An agent's body and manner. Start from [`AgentSpec::default`], which walks like a Minecraft player.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentSpec {
    /// The body, and what its paths may do.
    pub options: Options,
    /// In blocks a second: 0.1 to 40.
    pub walk_speed: f64,
    /// The same, or 0 for 1.3 times `walk_speed`, which is the default. One under `walk_speed` counts as `walk_speed`.
    pub sprint_speed: f64,
    /// Whether it takes off for a target that is distant, airborne or out of walking reach.
    pub can_fly: bool,
    /// Whether it swims, rather than walk along the bottom.
    pub can_swim: bool,
    /// Whether it stands before a shut door until the world shows that open or gone.
    pub waits_at_doors: bool,
    /// Whether it makes way for others that press into it.
    pub pushable: bool,
    /// How it speeds up and turns.
    pub movement: Movement,
    /// How it behaves among others.
    pub steering: Steering,
}

/// How an agent speeds up and turns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// The share of the walking speed that its effort gains in a tick: 0.01 to 1.
    pub acceleration: f64,
    /// The share that it sheds in a tick: 0.01 to 1.
    pub deceleration: f64,
    /// The share of its speed that carries over from tick to tick: 0 to 0.95.
    pub momentum: f64,
    /// Degrees a tick: 1 to 180.
    pub max_turn: f64,
    /// How many waypoints ahead it slows down for: 1 to 16.
    pub look_ahead: u32,
    /// Whether it is slower uphill and quicker down a gentle slope.
    pub slope_speed: bool,
    /// It hurries to a goal at least this many blocks away; 0 for never.
    pub sprint_range: f64,
    /// In blocks a second: 0.1 to 40.
    pub fly_speed: f64,
    /// The same.
    pub swim_speed: f64,
    /// A flyer takes off for a target further than this many blocks, although it could walk.
    pub takeoff_range: f64,
}

/// The weights of the steering behaviours, each 0 to 10, and their reach.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Steering {
    /// Towards the path. At least 0.1.
    pub seek: f64,
    /// Away from what it flees.
    pub flee: f64,
    /// Away from neighbours. With this and `obstacle_avoidance` at 0, it walks through them.
    pub separation: f64,
    /// Towards the middle of its group.
    pub cohesion: f64,
    /// Round bodies that it would run into.
    pub obstacle_avoidance: f64,
    /// How near a neighbour must be to repel it: 0 to 8 blocks.
    pub separation_distance: f64,
    /// How near a member of its group must be to attract it: 0 to 32 blocks.
    pub cohesion_distance: f64,
    /// Agents of one group keep together.
    pub group: Option<String>,
}

impl Default for AgentSpec {
    fn default() -> Self {
        Self {
            options: Options::default(),
            walk_speed: 4.3,
            sprint_speed: 0.0,
            can_fly: false,
            can_swim: false,
            waits_at_doors: false,
            pushable: true,
            movement: Movement::default(),
            steering: Steering::default(),
        }
    }
}

impl Default for Movement {
    fn default() -> Self {
        Self {
            acceleration: 0.15,
            deceleration: 0.2,
            momentum: 0.85,
            max_turn: 10.0,
            look_ahead: 3,
            slope_speed: true,
            sprint_range: 0.0,
            fly_speed: 8.0,
            swim_speed: 3.0,
            takeoff_range: 32.0,
        }
    }
}

impl Default for Steering {
    fn default() -> Self {
        Self {
            seek: 1.0,
            flee: 2.0,
            separation: 1.5,
            cohesion: 1.0,
            obstacle_avoidance: 2.5,
            separation_distance: 2.5,
            cohesion_distance: 10.0,
            group: None,
        }
    }
}

impl Steering {
    pub(super) fn ignores_others(&self) -> bool {
        self.separation == 0.0 && self.obstacle_avoidance == 0.0
    }
}

/// The longest id or name of a group, in bytes.
pub(super) const LONGEST_NAME: usize = 256;

impl AgentSpec {
    /// Refuses a value that is out of range.
    pub fn validate(&self) -> Result<(), QueryError> {
        let Self { movement, steering, .. } = self;
        let group = steering.group.as_ref().map_or(0, String::len);
        let costs = &self.options.costs;
        let labels: usize = costs.keys().map(String::len).sum();
        let sprint_speed = if self.sprint_speed == 0.0 { self.walk_speed } else { self.sprint_speed };
        let ranges = [
            ("walkSpeed", self.walk_speed, 0.1, 40.0),
            ("sprintSpeed", sprint_speed, 0.1, 40.0),
            ("movement.acceleration", movement.acceleration, 0.01, 1.0),
            ("movement.deceleration", movement.deceleration, 0.01, 1.0),
            ("movement.momentum", movement.momentum, 0.0, 0.95),
            ("movement.maxTurn", movement.max_turn, 1.0, 180.0),
            ("movement.lookAhead", movement.look_ahead.into(), 1.0, 16.0),
            ("movement.sprintRange", movement.sprint_range, 0.0, 1e9),
            ("movement.flySpeed", movement.fly_speed, 0.1, 40.0),
            ("movement.swimSpeed", movement.swim_speed, 0.1, 40.0),
            ("movement.takeoffRange", movement.takeoff_range, 0.0, 1e9),
            ("steering.seek", steering.seek, 0.1, 10.0),
            ("steering.flee", steering.flee, 0.0, 10.0),
            ("steering.separation", steering.separation, 0.0, 10.0),
            ("steering.cohesion", steering.cohesion, 0.0, 10.0),
            ("steering.obstacleAvoidance", steering.obstacle_avoidance, 0.0, 10.0),
            ("steering.separationDistance", steering.separation_distance, 0.0, 8.0),
            ("steering.cohesionDistance", steering.cohesion_distance, 0.0, 32.0),
            ("the number of an agent's options.costs", costs.len() as f64, 0.0, 128.0),
            ("the total length of the labels in an agent's options.costs", labels as f64, 0.0, 4096.0),
            ("the length of steering.group", group as f64, 0.0, LONGEST_NAME as f64),
        ];
        ranges.into_iter().try_for_each(|(field, value, least, most)| in_range(field, value, least, most))?;
        self.options.validate()
    }
}

pub(super) fn in_range(field: &str, value: f64, least: f64, most: f64) -> Result<(), QueryError> {
    if (least..=most).contains(&value) {
        Ok(())
    } else {
        Err(QueryError::invalid(field, value, format!("from {least} to {most}")))
    }
}

/// Refuses a position outside the world.
pub(super) fn in_world(field: &str, point: [f64; 3]) -> Result<glam::DVec3, QueryError> {
    navmesh_query::internal::check_position(field, point)?;
    Ok(point.into())
}
