//! An edit on a trip's path, and each side's time from that edit to a new path.

use std::time::Duration;

use anyhow::Result;
use navmesh_query::{Limits, Status, Trip};
use navmesh_world::{World, Write};
use voxnav_fixtures::oracle::JudgedWaypoint;

use super::paths::rebuild;
use super::quality::{our_waypoints, peer_waypoints};
use crate::bench_world::{BenchWorld, Ours, Pair, block_at};
use crate::peer::{Mesh, Outcome, Settings};
use crate::timing::timed;

/// A block that was put in the middle of a trip's path.
pub struct Edit {
    pair: Pair,
    block: [i32; 3],
    /// The world with the block.
    world: World,
}

/// A side's path after an edit.
pub struct Answer {
    pub time: Duration,
    pub arrives: bool,
    pub waypoints: Vec<JudgedWaypoint>,
}

impl Edit {
    /// Makes the edit and has our side answer. Our time includes applying the edit. Afterwards our cache is
    /// warm for the unedited world again.
    pub fn obstruct(bench: &BenchWorld, side: &Ours, pair: Pair) -> Result<(Self, Answer)> {
        let mut dotted = side.options.clone();
        dotted.spacing = 1.0;
        let route = side
            .navigator
            .pathfinder(&bench.world, &dotted, Limits::default())?
            .compute(&Trip::new(pair[0], pair[1]))?;
        let block = block_at(route.waypoints[route.waypoints.len() / 2].position);
        let write = Write::new().set(block, "stone");
        let (answered, time) = timed(|| {
            let (world, _) = bench.world.apply(&write)?;
            let path = side.path(&world, pair)?;
            anyhow::Ok((world, path))
        });
        let (world, path) = answered?;
        side.prepare(bench)?;
        let answer =
            Answer { time, arrives: path.status == Status::Success, waypoints: our_waypoints(&path) };
        Ok((Self { pair, block, world }, answer))
    }

    /// Has the peer rebuild the tiles that see the block and answer. Afterwards it has its old tiles again.
    pub fn ask_peer(&self, bench: &BenchWorld, mesh: &mut Mesh, settings: &Settings) -> Result<Answer> {
        let mut tiles = settings.tiles_touching(self.block, self.block);
        tiles.retain(|&[x, z]| bench.has_column(x * settings.tile_side, z * settings.tile_side));
        let mut rebuilding = Duration::ZERO;
        let mut originals = Vec::new();
        for &at in &tiles {
            let (original, time) = rebuild(mesh, &self.world, at, settings)?;
            originals.push(original);
            rebuilding += time;
        }
        let (outcome, searching) = timed(|| mesh.path(self.pair[0], self.pair[1]));
        let answer = Answer {
            time: rebuilding + searching,
            arrives: outcome == Outcome::Arrived && mesh.has_ends_near(self.pair),
            waypoints: peer_waypoints(mesh),
        };
        for (at, original) in tiles.into_iter().zip(originals) {
            mesh.replace(at, original)?;
        }
        Ok(answer)
    }
}

#[cfg(test)]
mod tests {
    use navmesh_query::Options;
    use voxnav_fixtures::Scene;

    use super::*;
    use crate::bench_world::AMPLE_CACHE;
    use crate::peer;

    #[test]
    fn a_block_in_a_low_tunnel_stops_both_sides_until_it_is_taken_back() {
        let scene = Scene::layers(&[
            "#################\n#################\n#################",
            "#################\n..S...........G..\n#################",
            "#################\n.................\n#################",
            "#################\n#################\n#################",
        ]);
        let pair = ['S', 'G'].map(|mark| scene.to_world(scene.mark(mark)));
        let bench = BenchWorld::of(scene.world(), 4).unwrap();
        let side = Ours::new(&Options::default(), AMPLE_CACHE);
        let settings = Settings::untuned(0.3, 1.8).tuned(8);
        let mut mesh = Mesh::new(&settings, bench.tiles.len(), &Default::default()).unwrap();
        peer::build_all(&mut mesh, &bench, &settings).unwrap();

        let (edit, ours) = Edit::obstruct(&bench, &side, pair).unwrap();
        assert!(!ours.arrives);
        assert!(!edit.ask_peer(&bench, &mut mesh, &settings).unwrap().arrives);
        assert_eq!(side.reach(&bench.world, pair).unwrap(), Status::Success);
        assert_eq!(mesh.path(pair[0], pair[1]), Outcome::Arrived);
    }
}
