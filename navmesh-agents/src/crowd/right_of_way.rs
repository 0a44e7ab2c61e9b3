//! Right of way: which of two agents that block each other backs off.
//!
//! Steering and contacts treat both alike, so in a doorway both would stand still. Here the one that has been held up
//! for longer goes first. As in Priority Inheritance with Backtracking (PIBT), those in its way take on its priority,
//! so that they can clear their own way in turn.

use std::cmp::Reverse;

use glam::{DVec2, Vec2};

use super::neighbours::{Neighbour, Neighbours};

/// A claim is passed on through at most this many bodies, so one that its owner has dropped dies out.
const MOST_HOPS: u8 = 6;
/// Unless it is further than this to one side of the other's line, it steps aside to its own right.
const KEEP_RIGHT: f64 = 0.05;

/// An agent's claim to go first.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    /// The tick from which its owner has been held up.
    since: u32,
    /// The owner's slot.
    owner: u32,
    /// How many bodies have passed it on.
    hops: u8,
    /// The way in which its holder presses.
    direction: Vec2,
}

impl Claim {
    pub fn new(since: u64, owner: u32, direction: DVec2) -> Self {
        Self { since: since as u32, owner, hops: 0, direction: direction.as_vec2() }
    }

    pub fn is_inherited(&self) -> bool {
        self.hops > 0
    }

    /// The greater goes first. The holder's slot breaks a tie.
    fn priority(&self, holder: u32) -> impl Ord + use<> {
        Reverse((self.since, self.owner, self.hops, holder))
    }
}

/// What an agent is to do about those that press into it.
pub(super) struct Verdict {
    /// Its own claim, or a better one that it has inherited.
    pub claim: Claim,
    /// The direction in which it must give way, if it must.
    pub retreat: Option<DVec2>,
}

/// Settles the claim of the agent in the slot `me` against those of its neighbours.
pub(super) fn settle(me: u32, own: Claim, neighbours: &Neighbours) -> Verdict {
    let seek = own.direction.as_dvec2();
    let pressing = || {
        let claims = neighbours.iter().filter_map(|other| Some((other, other.body.claim?)));
        claims.filter(|(other, claim)| other.blocks(-claim.direction.as_dvec2()))
    };
    let inherited = pressing().filter(|(_, claim)| claim.hops < MOST_HOPS).map(|(_, claim)| Claim {
        hops: claim.hops + 1,
        direction: own.direction,
        ..claim
    });
    let mut claim = inherited.fold(own, |a, b| std::cmp::max_by_key(a, b, |claim| claim.priority(me)));
    let retreat = pressing()
        .filter(|(other, theirs)| other.blocks(seek) && theirs.priority(other.body.slot) > claim.priority(me))
        .max_by_key(|(other, theirs)| theirs.priority(other.body.slot))
        .map(|(other, theirs)| out_of_the_way(other, theirs.direction.as_dvec2()));
    claim.direction = retreat.map_or(claim.direction, |retreat| retreat.as_vec2());
    Verdict { claim, retreat }
}

/// Back from a neighbour that presses in a direction, and off its line.
fn out_of_the_way(other: &Neighbour, direction: DVec2) -> DVec2 {
    let its_right = direction.perp();
    let is_on_its_right = -other.toward.dot(its_right) * other.distance > KEEP_RIGHT;
    let aside = if is_on_its_right { its_right } else { -its_right };
    (aside - other.toward).try_normalize().unwrap_or(aside)
}
