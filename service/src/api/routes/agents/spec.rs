//! The body of `PUT /agents/{id}`. The library checks the ranges.

use navmesh_agents::AgentSpec;
use navmesh_query::QueryError;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::config::ServerLimits;
use crate::error::Problem;
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentBody {
    pub position: Position,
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
    #[serde(alias = "accelerationRate")]
    acceleration: Option<f64>,
    /// The share that it sheds in a tick; 0.2 if absent.
    #[schema(minimum = 0.01, maximum = 1)]
    #[serde(alias = "decelerationRate")]
    deceleration: Option<f64>,
    /// The share of its speed that carries over from tick to tick; 0.85 if absent.
    #[schema(minimum = 0, maximum = 0.95)]
    #[serde(alias = "momentumFactor")]
    momentum: Option<f64>,
    /// Degrees a tick; 10 if absent.
    #[schema(minimum = 1, maximum = 180)]
    #[serde(alias = "maxTurnSpeedDegrees")]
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
    #[serde(alias = "separationWeight")]
    separation: Option<f64>,
    /// Towards the middle of its group; 1 if absent.
    #[schema(minimum = 0, maximum = 10)]
    #[serde(alias = "cohesionWeight")]
    cohesion: Option<f64>,
    /// Round bodies that it would run into; 2.5 if absent.
    #[schema(minimum = 0, maximum = 10)]
    #[serde(alias = "obstacleAvoidanceWeight")]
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
    pub fn resolve(&self, limits: &ServerLimits) -> Result<AgentSpec, Problem> {
        macro_rules! given {
            ($to:expr, $from:expr; $($field:ident),*) => { $($to.$field = $from.$field.unwrap_or($to.$field);)* };
        }
        // The library takes 0 for an absent speed.
        if self.sprint_speed == Some(0.0) {
            return Err(QueryError::invalid("sprintSpeed", 0.0, "from 0.1 to 40").into());
        }
        let mut spec = AgentSpec::default();
        spec.options = self.options.resolve(limits)?;
        given!(spec, self; walk_speed, sprint_speed, can_fly, can_swim);
        given!(spec.movement, self.movement; acceleration, deceleration, momentum, max_turn, look_ahead);
        given!(spec.movement, self.movement; slope_speed, sprint_range, fly_speed, swim_speed, takeoff_range);
        given!(spec.steering, self.steering; seek, flee, separation, cohesion, obstacle_avoidance);
        given!(spec.steering, self.steering; separation_distance, cohesion_distance);
        spec.steering.group.clone_from(&self.steering.group);
        Ok(spec)
    }
}
