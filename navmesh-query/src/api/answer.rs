//! What queries answer.

use std::sync::Arc;

use glam::DVec3;

use super::error::QueryError;

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The path ends at the target.
    Success,
    /// The target cannot be reached, or is no standing place.
    Closest,
    /// The start is no standing place.
    NoPath,
    /// The search would build more than [`Options::max_tiles`](crate::Options::max_tiles) tiles.
    TooFar,
}

impl Status {
    /// The name that the HTTP API uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Closest => "closest",
            Self::NoPath => "noPath",
            Self::TooFar => "tooFar",
        }
    }
}

/// How the body makes the stretch that leads to a waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Straight, as seen from above, stepping up and falling with the floor.
    Walk,
    /// Across a gap.
    Jump,
    /// Up or down a ladder, or level to get on or off it.
    Climb,
    /// Across a link.
    Custom,
    /// Straight through the air.
    Fly,
    /// Straight through water, or between the water and its bank.
    Swim,
}

impl Action {
    /// Whether its height follows from the floors, so that its length is measured horizontally.
    pub(crate) fn is_on_foot(self) -> bool {
        match self {
            Self::Walk | Self::Jump => true,
            Self::Climb | Self::Custom | Self::Fly | Self::Swim => false,
        }
    }

    /// Whether it is a straight line through air or water.
    pub(crate) fn is_in_volume(self) -> bool {
        match self {
            Self::Fly | Self::Swim => true,
            Self::Walk | Self::Jump | Self::Climb | Self::Custom => false,
        }
    }

    /// The name that the HTTP API uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Walk => "walk",
            Self::Jump => "jump",
            Self::Climb => "climb",
            Self::Custom => "custom",
            Self::Fly => "fly",
            Self::Swim => "swim",
        }
    }
}

/// A point of a path, with the stretch that leads to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// The centre of the body's underside.
    pub position: [f64; 3],
    /// How the body gets here.
    pub action: Action,
    /// Every label of the stretch, the costliest first. Empty on plain ground.
    pub labels: Vec<Arc<str>>,
}

impl Waypoint {
    /// A waypoint without labels.
    pub fn new(position: [f64; 3], action: Action) -> Self {
        Self { position, action, labels: Vec::new() }
    }

    /// The label that sets the stretch's cost.
    pub fn label(&self) -> Option<&str> {
        self.labels.first().map(|label| &**label)
    }

    /// The length of its stretch: horizontal for walks and jumps, in three dimensions otherwise.
    pub(crate) fn distance_from(&self, before: &Self) -> f64 {
        let offset = DVec3::from(self.position) - DVec3::from(before.position);
        if self.action.is_on_foot() { offset.with_y(0.0) } else { offset }.length()
    }
}

/// A way from a start towards a target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// How the search ended.
    pub status: Status,
    /// The start comes first. Empty when there is no path to offer.
    pub waypoints: Vec<Waypoint>,
    /// In blocks: horizontal for walks and jumps, in three dimensions otherwise.
    pub length: f64,
    /// The length, each stretch weighted by the cost of its label.
    pub cost: f64,
    /// The index of the target that the path leads to or towards.
    pub target: Option<usize>,
    /// Unsent chunks, as `[x, z]`, that could overturn a failure; the most promising first.
    pub missing: Vec<[i32; 2]>,
    /// What a swimmer's wish for air adds to the cost, when paths are compared.
    pub(crate) aversion: f64,
}

impl Path {
    pub(crate) fn without_waypoints(status: Status) -> Self {
        Self {
            status,
            waypoints: Vec::new(),
            length: 0.0,
            cost: 0.0,
            target: None,
            missing: Vec::new(),
            aversion: 0.0,
        }
    }
}

/// Whether a target can be reached.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reach {
    /// The status that a path to the target has.
    pub status: Status,
    /// The index of the cheapest reachable target.
    pub target: Option<usize>,
    /// Unsent chunks, as `[x, z]`, that could overturn a failure; the most promising first.
    pub missing: Vec<[i32; 2]>,
}

/// The outcome of walking in a straight line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Whether the body arrives.
    pub clear: bool,
    /// Where it stops if it does not; `None` if the start is no standing place.
    pub hit: Option<[f64; 3]>,
}

/// The outcome of a thin ray.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sight {
    /// The first point on a collision shape, or `None` if the line is clear.
    pub hit: Option<[f64; 3]>,
    /// The state of the block that was hit. `None` for a part or an unsent chunk.
    pub block: Option<String>,
    /// The id of the part that was hit.
    pub part: Option<String>,
}

/// The most waypoints of one path.
pub(crate) const MOST_WAYPOINTS: usize = 100_000;

/// Refuses a path with more than [`MOST_WAYPOINTS`].
pub(crate) fn check_count(count: f64) -> Result<(), QueryError> {
    if count > MOST_WAYPOINTS as f64 {
        Err(QueryError::TooManyWaypoints { limit: MOST_WAYPOINTS })
    } else {
        Ok(())
    }
}
