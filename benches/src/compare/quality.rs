//! How good each side's paths are: their length, and whether the body runs into a block on them.

use std::f64::consts::FRAC_1_SQRT_2;

use anyhow::{Result, ensure};
use navmesh_query::{Action, Options, Path, Status};
use navmesh_world::World;
use voxnav_fixtures::oracle::{Judge, JudgedWaypoint, Move, Walker, xz_distance};

use super::figure::Detail;
use crate::bench_world::{Ours, Pair};
use crate::findings::Unit;
use crate::peer::{Corner, Mesh};

/// One side's paths for a list of trips, in the form that the judge takes.
#[derive(Default)]
pub struct Routes(Vec<Vec<JudgedWaypoint>>);

impl Routes {
    /// Our paths for trips that are known to be reachable.
    pub fn ours(world: &World, side: &Ours, pairs: &[Pair]) -> Result<Self> {
        let route = |&pair: &Pair| {
            let path = side.path(world, pair)?;
            ensure!(
                path.status == Status::Success,
                "{pair:?} is reachable, but compute gives {:?}",
                path.status
            );
            Ok(our_waypoints(&path))
        };
        Ok(Self(pairs.iter().map(route).collect::<Result<_>>()?))
    }

    pub fn peers(mesh: &mut Mesh, pairs: &[Pair]) -> Self {
        let route = |pair: &Pair| {
            mesh.path(pair[0], pair[1]);
            peer_waypoints(mesh)
        };
        Self(pairs.iter().map(route).collect())
    }

    pub fn push(&mut self, waypoints: Vec<JudgedWaypoint>) {
        self.0.push(waypoints);
    }

    /// Measured horizontally, in blocks.
    pub fn mean_length(&self) -> f64 {
        let legs = self.0.iter().flat_map(|waypoints| waypoints.windows(2));
        legs.map(|leg| xz_distance(leg[0].position, leg[1].position)).sum::<f64>() / self.0.len() as f64
    }

    fn share_colliding(&self, judge: &Judge) -> f64 {
        self.0.iter().filter(|waypoints| judge.collides(waypoints)).count() as f64 / self.0.len() as f64
    }
}

/// Both sides' lengths and collisions.
///
/// Recast takes the body for a cylinder, so its paths are also judged with the body's core: the largest box
/// inside that cylinder.
pub fn compare(world: &World, body: &Options, peers: &Routes, ours: &Routes) -> [Detail; 5] {
    let judge = |radius| Judge::new(world, &Walker { radius, height: body.height, ..Walker::default() });
    let whole = judge(body.radius);
    let core = judge(body.radius * FRAC_1_SQRT_2);
    [
        Detail::new("peerLength", peers.mean_length(), Unit::Plain),
        Detail::new("ourLength", ours.mean_length(), Unit::Plain),
        Detail::new("peerCollides", peers.share_colliding(&whole), Unit::Share),
        Detail::new("peerCoreCollides", peers.share_colliding(&core), Unit::Share),
        Detail::new("ourCollides", ours.share_colliding(&whole), Unit::Share),
    ]
}

/// The peer's last path.
pub fn peer_waypoints(mesh: &Mesh) -> Vec<JudgedWaypoint> {
    let mut by = Move::Walk;
    let waypoint = |corner: Corner| {
        let by = std::mem::replace(&mut by, if corner.starts_link { Move::Link } else { Move::Walk });
        JudgedWaypoint { position: corner.position, by, labels: Vec::new() }
    };
    mesh.corners().map(waypoint).collect()
}

pub fn our_waypoints(path: &Path) -> Vec<JudgedWaypoint> {
    let by = |action| if action == Action::Walk { Move::Walk } else { Move::Link };
    path.waypoints
        .iter()
        .map(|w| JudgedWaypoint { position: w.position, by: by(w.action), labels: Vec::new() })
        .collect()
}
