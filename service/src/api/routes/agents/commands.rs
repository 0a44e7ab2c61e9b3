//! From a command on the wire to the library's.

use navmesh_agents::{Command, Crowd, Destination, Order, Threat};

use crate::config::ServerLimits;
use crate::error::Problem;
use crate::wire::commands::{CommandBody, Danger, Flee, Follow, WalkAlong, WalkTo, Wander};
use crate::wire::position::Targets;
use crate::worlds::watched_paths::WatchedPaths;

const DEFAULT_FLEE_DISTANCE: f64 = 16.0;

/// The command as the library takes it.
pub fn resolve(
    body: &CommandBody,
    crowd: &Crowd,
    watched: &WatchedPaths,
    limits: &ServerLimits,
) -> Result<Command, Problem> {
    let (order, options) = match body {
        CommandBody::WalkTo(walk) => (walk_order(walk), &walk.options),
        CommandBody::Follow(Follow { target, distance, options, .. }) => {
            (Order::Follow { target: target.clone(), distance: *distance }, options)
        }
        CommandBody::WalkAlong(WalkAlong { path, .. }) => (Order::WalkAlong(watched.find(path)?), &None),
        CommandBody::Flee(Flee { from, distance, options, .. }) => {
            let from = match from {
                Danger::Agent(id) => Threat::Agent(id.clone()),
                Danger::Place(place) => Threat::Position(place.0),
            };
            (Order::Flee { from, distance: distance.unwrap_or(DEFAULT_FLEE_DISTANCE) }, options)
        }
        CommandBody::Wander(Wander { radius, options, .. }) => (Order::Wander(*radius), options),
        CommandBody::Stop(_) => (Order::Stop, &None),
    };
    let mut command = Command::new(body.agent(), order);
    if let Some((options, own)) = options.as_ref().zip(crowd.spec(&command.agent)) {
        command.options = Some(options.overriding(own.options.clone(), limits)?);
    }
    Ok(command)
}

fn walk_order(walk: &WalkTo) -> Order {
    let in_sight = walk.in_sight.unwrap_or(false);
    let mut destination = Destination::new(match &walk.to {
        Targets::One(to) if walk.within.is_none() && !in_sight => return Order::WalkTo(to.0),
        Targets::One(to) => vec![to.0],
        Targets::Many(all) => all.iter().map(|to| to.0).collect(),
    });
    destination.within = walk.within;
    destination.in_sight = in_sight;
    Order::WalkToAny(destination)
}
