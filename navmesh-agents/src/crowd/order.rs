//! The input of a tick: what a game tells its agents.

use navmesh_query::{Limits, Options, Trip};

use super::report::CrowdError;
use super::spec::{in_range, in_world};
use crate::{PathId, Watchlist};

/// The most ticks of a call, and the most of them times agents.
const MOST_TICKS: u32 = 1200;
const MOST_AGENT_TICKS: usize = 2_400_000;

/// What an agent is to do. It replaces the order before it, unless that is the same and not yet over.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Order {
    /// Go to a position, planning again when the way is blocked.
    WalkTo([f64; 3]),
    /// The same for the cheapest to reach of several places, or for anywhere near one.
    WalkToAny(Destination),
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

/// Where a walk may end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Destination {
    /// 1 to 256 targets. The `arrived` event says which it was.
    pub to: Vec<[f64; 3]>,
    /// Makes any place within this distance of a target do: 0 to 256 blocks.
    pub within: Option<f64>,
    /// Beside `within`: only a place from which the body sees the target, or the block that holds it, will do.
    pub in_sight: bool,
}

impl Destination {
    /// Exactly at any of these targets.
    pub fn new(to: Vec<[f64; 3]>) -> Self {
        Self { to, within: None, in_sight: false }
    }

    pub(super) fn trip(&self, from: [f64; 3]) -> Trip {
        let mut trip = Trip::to_any(from, self.to.clone());
        trip.within = self.within;
        trip.in_sight = self.in_sight;
        trip
    }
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

impl Tick<'_> {
    /// Refuses what [`Crowd::tick`](super::Crowd::tick) would, for a crowd of so many agents.
    pub fn validate(&self, agents: usize) -> Result<(), CrowdError> {
        let most = MOST_TICKS.min((MOST_AGENT_TICKS / agents.max(1)).max(1) as u32);
        in_range("ticks", self.ticks.into(), 0.0, most.into())?;
        Ok(self.positions.iter().try_for_each(|(_, position)| in_world("positions", *position).map(drop))?)
    }
}

impl Default for Tick<'_> {
    fn default() -> Self {
        Self { ticks: 1, positions: Vec::new(), commands: Vec::new(), paths: None, limits: Limits::default() }
    }
}
