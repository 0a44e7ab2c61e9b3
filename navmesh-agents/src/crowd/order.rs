//! The input of a tick: what a game tells its agents.

use navmesh_query::{Limits, Options};

use crate::{PathId, Watchlist};

/// What an agent is to do. It replaces the order before it, unless that is the same and not yet over.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Order {
    /// Go to a position, planning again when the way is blocked.
    WalkTo([f64; 3]),
    /// Keep near another agent.
    Follow {
        /// Its id.
        target: String,
        /// How near: 0 to 256 blocks.
        distance: f64,
    },
    /// Walk a path of [`Tick::paths`] with that path's options, and switch when it is computed again.
    WalkAlong(PathId),
    /// Run until something is far enough away.
    Flee {
        /// What from.
        from: Threat,
        /// How far is enough: 1 to 256 blocks.
        distance: f64,
    },
    /// Stroll between random places within this many blocks, 1 to 256, of where it stands.
    Wander(f64),
    /// Come to rest.
    Stop,
}

/// What an agent flees from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Threat {
    /// A place.
    Position([f64; 3]),
    /// The agent with this id, wherever it goes.
    Agent(String),
}

/// An order for one agent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Command {
    /// The agent's id.
    pub agent: String,
    /// What it is to do.
    pub order: Order,
    /// These stand in for the agent's own until its next order.
    pub options: Option<Options>,
}

impl Command {
    /// An order that is carried out with the agent's own options.
    pub fn new(agent: impl Into<String>, order: Order) -> Self {
        Self { agent: agent.into(), order, options: None }
    }
}

/// One call of [`Crowd::tick`](super::Crowd::tick). The default lets 50 ms pass.
#[derive(Clone)]
#[non_exhaustive]
pub struct Tick<'a> {
    /// How many ticks of 50 ms pass: 0 to 1,200.
    pub ticks: u32,
    /// Where the game has the agents that it moves itself. The crowd moves all others.
    pub positions: Vec<(String, [f64; 3])>,
    /// Given before time passes, in order.
    pub commands: Vec<Command>,
    /// Where [`Order::WalkAlong`] finds its path.
    pub paths: Option<&'a Watchlist>,
    /// Once these are met, commands that need a search are refused and other searches wait for the next call.
    pub limits: Limits,
}

impl Default for Tick<'_> {
    fn default() -> Self {
        Self { ticks: 1, positions: Vec::new(), commands: Vec::new(), paths: None, limits: Limits::default() }
    }
}
