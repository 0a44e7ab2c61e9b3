//! Waypoints on the wire. `compute` answers with them, and `checkOcclusion` takes them back.

use std::sync::Arc;

use navmesh_query::{Action, Waypoint};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;
use utoipa::ToSchema;

use super::position::Position;
use super::schema::schema;
use crate::error::excerpt;

/// A point of a path. `action` and `label` describe the stretch that leads to it.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Waypoint)]
pub struct WaypointBody {
    pub position: Position,
    #[serde(default)]
    pub action: ActionName,
    /// The label that sets the stretch's cost; `null` on plain ground.
    #[schema(value_type = Option<String>)]
    pub label: Option<Arc<str>>,
    /// Every label of the stretch, dearest first; absent on plain ground.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub labels: Vec<Arc<str>>,
}

impl From<Waypoint> for WaypointBody {
    fn from(Waypoint { position, action, labels, .. }: Waypoint) -> Self {
        Self { position: Position(position), action: action.into(), label: labels.first().cloned(), labels }
    }
}

impl From<&WaypointBody> for Waypoint {
    fn from(body: &WaypointBody) -> Self {
        let mut waypoint = Self::new(body.position.0, body.action.into());
        waypoint.labels =
            if body.labels.is_empty() { body.label.iter().cloned().collect() } else { body.labels.clone() };
        waypoint
    }
}

/// The library's [`Action`] as an enum of this crate. That one is `non_exhaustive`, so a `match` on it would need a
/// wildcard arm, and would treat a new kind of move as some old one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ActionName {
    #[default]
    Walk,
    Jump,
    Climb,
    Custom,
    Fly,
    Swim,
}

impl ActionName {
    /// Its length is the library's, so a new action fails to compile until it is added here.
    const ALL: [Self; Action::ALL.len()] =
        [Self::Walk, Self::Jump, Self::Climb, Self::Custom, Self::Fly, Self::Swim];

    fn name(self) -> &'static str {
        Action::from(self).name()
    }

    /// Whether the body passes through the blocks between the stretch's ends. An off-mesh link may be a teleport.
    pub fn is_continuous(self) -> bool {
        match self {
            Self::Walk | Self::Jump | Self::Climb | Self::Fly | Self::Swim => true,
            Self::Custom => false,
        }
    }
}

impl From<ActionName> for Action {
    fn from(name: ActionName) -> Self {
        match name {
            ActionName::Walk => Self::Walk,
            ActionName::Jump => Self::Jump,
            ActionName::Climb => Self::Climb,
            ActionName::Custom => Self::Custom,
            ActionName::Fly => Self::Fly,
            ActionName::Swim => Self::Swim,
        }
    }
}

impl From<Action> for ActionName {
    fn from(action: Action) -> Self {
        Self::ALL.into_iter().find(|&name| Action::from(name) == action).expect("ALL holds every action")
    }
}

schema!(
    ActionName,
    json!({"type": "string", "enum": ActionName::ALL.map(ActionName::name), "default": "walk"})
);

impl Serialize for ActionName {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for ActionName {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let name = <&str>::deserialize(from)?;
        Self::ALL.into_iter().find(|action| action.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            D::Error::custom(format_args!("is {}, but must be one of {known}", excerpt(name)))
        })
    }
}
