//! The body of `PUT /agents/{id}`. The library checks the ranges.

use navmesh_agents::AgentSpec;
use navmesh_query::QueryError;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::config::ServerLimits;
use crate::error::Problem;
use crate::wire::options::OptionsBody;
use crate::wire::overrides::override_fields;
use crate::wire::position::Position;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentBody {
    position: Position,
    #[serde(default)]
    options: OptionsBody,
    /// In blocks a second; 4.3 if absent.
    #[schema(minimum = 0.1, maximum = 40)]
    walk_speed: Option<f64>,
    /// In blocks a second; 1.3 times `walkSpeed` if absent.
    #[schema(minimum = 0.1, maximum = 40)]
    sprint_speed: Option<f64>,
    /// Whether it takes off for a target that is distant, airborne or out of walking reach.
    can_fly: Option<bool>,
    /// Whether it swims, rather than walk along the bottom.
    can_swim: Option<bool>,
    /// Whether it stands before a shut door, after its `door` event, until the world shows that open or gone.
    waits_at_doors: Option<bool>,
    /// Whether it makes way for others that press into it; true if absent.
    pushable: Option<bool>,
    #[serde(default)]
    movement: Movement,
    #[serde(default)]
    steering: Steering,
}

/// How an agent speeds up and turns.
#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Movement {
    /// The share of the walking speed that its effort gains in a tick; 0.15 if absent.
    #[schema(minimum = 0.01, maximum = 1)]
    acceleration: Option<f64>,
    /// The share that it sheds in a tick; 0.2 if absent.
    #[schema(minimum = 0.01, maximum = 1)]
    deceleration: Option<f64>,
    /// The share of its speed that carries over from tick to tick; 0.85 if absent.
    #[schema(minimum = 0, maximum = 0.95)]
    momentum: Option<f64>,
    /// Degrees a tick; 10 if absent.
    #[schema(minimum = 1, maximum = 180)]
    max_turn: Option<f64>,
    /// How many waypoints ahead it slows down for; 3 if absent.
    #[schema(minimum = 1, maximum = 16)]
    look_ahead: Option<u32>,
    /// Whether it is slower uphill and quicker down a gentle slope; true if absent.
    slope_speed: Option<bool>,
    /// It hurries to a goal at least this many blocks away; 0, as if absent, for never.
    #[schema(minimum = 0)]
    sprint_range: Option<f64>,
    /// In blocks a second; 8 if absent.
    #[schema(minimum = 0.1, maximum = 40)]
    fly_speed: Option<f64>,
    /// In blocks a second; 3 if absent.
    #[schema(minimum = 0.1, maximum = 40)]
    swim_speed: Option<f64>,
    /// A flyer takes off for a target further than this, although it could walk; 32 if absent.
    #[schema(minimum = 0)]
    takeoff_range: Option<f64>,
}

/// The weights of the steering behaviours, and their reach.
#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Steering {
    /// Towards the path; 1 if absent.
    #[schema(minimum = 0.1, maximum = 10)]
    seek: Option<f64>,
    /// Away from what it flees; 2 if absent.
    #[schema(minimum = 0, maximum = 10)]
    flee: Option<f64>,
    /// Away from neighbours; 1.5 if absent.
    #[schema(minimum = 0, maximum = 10)]
    separation: Option<f64>,
    /// Towards the middle of its group; 1 if absent.
    #[schema(minimum = 0, maximum = 10)]
    cohesion: Option<f64>,
    /// Round bodies that it would run into; 2.5 if absent.
    #[schema(minimum = 0, maximum = 10)]
    obstacle_avoidance: Option<f64>,
    /// How near a neighbour must be to repel it; 2.5 if absent.
    #[schema(minimum = 0, maximum = 8)]
    separation_distance: Option<f64>,
    /// How near a member of its group must be to attract it; 10 if absent.
    #[schema(minimum = 0, maximum = 32)]
    cohesion_distance: Option<f64>,
    /// Agents of one group keep together.
    group: Option<String>,
}

impl AgentBody {
    /// The agent's position, and the library's default spec with the given fields in their place.
    #[deny(unused_variables)]
    pub fn resolve(&self, limits: &ServerLimits) -> Result<(Position, AgentSpec), Problem> {
        // The library takes 0 for an absent speed.
        if self.sprint_speed == Some(0.0) {
            return Err(QueryError::invalid("sprintSpeed", 0.0, "from 0.1 to 40").into());
        }
        let mut spec = AgentSpec::default();
        override_fields!(spec, self => Self {
            walk_speed, sprint_speed, can_fly, can_swim, waits_at_doors, pushable;
            position, options, movement, steering
        });
        spec.options = options.resolve(limits)?;
        override_fields!(spec.movement, movement => Movement {
            acceleration, deceleration, momentum, max_turn, look_ahead,
            slope_speed, sprint_range, fly_speed, swim_speed, takeoff_range
        });
        override_fields!(spec.steering, steering => Steering {
            seek, flee, separation, cohesion, obstacle_avoidance, separation_distance, cohesion_distance;
            group
        });
        spec.steering.group.clone_from(group);
        Ok((*position, spec))
    }
}
