//! The output of a tick: the states and events that a crowd gives the game, and its errors.

use std::sync::Arc;

use navmesh_query::QueryError;

/// Declares an enum whose variants have names in the HTTP API.
macro_rules! named {
    ($(#[$about:meta])* $type:ident { $($(#[$doc:meta])* $variant:ident $name:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type { $($(#[$doc])* $variant,)* }

        impl $type {
            /// The name that the HTTP API uses.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

named! {
    /// Which animation fits an agent's pace.
    Gait {
        /// At rest.
        Hold "hold",
        /// On its way.
        Walk "walk",
        /// In a hurry.
        Sprint "sprint",
    }
}

named! {
    /// What carries an agent.
    Phase {
        /// Its feet, or a ladder. It may be in a jump or a fall.
        Ground "ground",
        /// The first half second of a flight.
        TakingOff "takingOff",
        /// On its way through the air.
        Flying "flying",
        /// Descending on to its landing place.
        Gliding "gliding",
        /// At rest in the air.
        Hovering "hovering",
        /// Afloat.
        Swimming "swimming",
    }
}

named! {
    /// What happened to an agent.
    AgentEventKind {
        /// It is at rest at the end of its path, or has fled far enough.
        Arrived "arrived",
        /// Its way was blocked or it was moved far, and it has found another.
        Replanned "replanned",
        /// No way has been left for two seconds, or its target is gone. The order is over.
        Stopped "stopped",
        /// It gets no further although it has a path, or it is cornered or buried.
        Stuck "stuck",
        /// It sets out across a link.
        Link "link",
        /// It is about to pass a closed door or gate, which the game should open.
        Door "door",
        /// It has fallen further than its `max_drop`, and may be falling still.
        Fell "fell",
        /// A follower has come to rest in sight of its target, and within its distance.
        Reached "reached",
        /// A follower has learnt that there is no way to its target.
        Unreachable "unreachable",
    }
}

/// Something that happened to an agent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentEvent {
    /// What happened.
    pub kind: AgentEventKind,
    /// The agent's id.
    pub agent: Arc<str>,
    /// A link's far end, a door's block, or else where the agent was.
    pub position: [f64; 3],
    /// A link's label.
    pub label: Option<Arc<str>>,
    /// On arriving at a [`Destination`](super::Destination), the index of the target.
    pub target: Option<usize>,
}

/// An agent as the last tick left it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentState<'a> {
    /// Its id.
    pub id: &'a str,
    /// The centre of its underside.
    pub position: [f64; 3],
    /// In blocks a second: how it moved, or how the game should move it.
    pub velocity: [f64; 3],
    /// In degrees from -180 to 180, as Minecraft has it: 0 faces +z, and 90 faces -x.
    pub yaw: f64,
    /// Whether it leaves the ground in this tick.
    pub jump: bool,
    /// Whether it is on its way, or waiting for a path.
    pub walking: bool,
    /// Its pace.
    pub gait: Gait,
    /// What carries it.
    pub phase: Phase,
}

/// What came of a tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TickReport {
    /// For each command, whether it was taken. One that was refused leaves the agent's order as it was.
    pub accepted: Vec<Result<(), CrowdError>>,
    /// In the order of the ticks.
    pub events: Vec<AgentEvent>,
    /// The ids among the reported positions that name no agent.
    pub unknown: Vec<String>,
    /// How many path searches have been put off.
    pub waiting: usize,
}

/// Why a crowd refused a call or a command.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CrowdError {
    /// No agent has this id.
    #[error("there is no agent {0:?}")]
    NoSuchAgent(String),
    /// The kept path is gone.
    #[error("the path was deleted, or has expired")]
    NoSuchPath,
    /// The order cannot be carried out.
    #[error("{reason}")]
    #[non_exhaustive]
    NoWay {
        /// Why not.
        reason: String,
    },
    /// The crowd holds as many agents as it may.
    #[error("the world has its limit of {limit} agents; delete those that are not needed")]
    #[non_exhaustive]
    Full {
        /// How many there may be.
        limit: usize,
    },
    /// A value is out of range, or a search could not run.
    #[error(transparent)]
    Query(#[from] QueryError),
}

impl CrowdError {
    pub(super) fn no_such_agent(id: &str) -> Self {
        Self::NoSuchAgent(id[..id.floor_char_boundary(super::spec::LONGEST_NAME)].into())
    }
}
