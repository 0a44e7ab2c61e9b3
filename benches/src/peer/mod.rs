//! The peer: C++ Recast/Detour, fed from the same blocks as our builder.

mod feed;
mod ffi;
mod links;

use std::time::Duration;

use anyhow::Result;
use navmesh_world::World;
use rayon::prelude::*;

use crate::ground::{Ground, TILE, TileAt};
use crate::timing::timed;
pub use ffi::{Corner, Mesh, Outcome, PeerCrowd, TileData};

const CELL_HEIGHT: f64 = 0.1;
/// The highest step, in blocks.
const CLIMB: f64 = 1.05;
const MAX_DROP: f64 = 3.0;

/// Recast's area ids. It takes 0 for ground that cannot be walked, and lets the higher id win a tie.
mod area {
    pub const NONE: u8 = 0;
    pub const GROUND: u8 = 1;
    pub const WATER: u8 = 2;
    pub const HAZARD: u8 = 3;
    pub const JUMP: u8 = 4;
    pub const CLIMB: u8 = 5;
    pub const LABELS: [(&str, u8); 4] =
        [("water", WATER), ("hazard", HAZARD), ("jump", JUMP), ("climb", CLIMB)];
}

/// The labels that the peer can put a cost on.
pub fn knows_label(label: &str) -> bool {
    area::LABELS.iter().any(|&(known, _)| known == label)
}

/// What differs between the peer's variants.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub radius: f64,
    pub height: f64,
    pub cells_per_block: i32,
    /// How many cells it keeps from walls.
    pub erosion: i32,
    /// Monotone regions without a detail mesh, instead of watershed regions with one.
    pub monotone: bool,
    /// Covers only this many blocks above and below the tile's surface.
    pub band: Option<f64>,
}

impl Settings {
    /// Cells of a quarter block, with the radius rounded down to them.
    pub fn usual(radius: f64, height: f64) -> Self {
        let erosion = (radius * 4.0 + 1e-6).floor() as i32;
        Self { radius, height, cells_per_block: 4, erosion, monotone: false, band: None }
    }

    /// Another cell size, with the radius rounded up to it.
    pub fn whole_radius(self, cells_per_block: i32) -> Self {
        let erosion = (self.radius * f64::from(cells_per_block) - 1e-6).ceil() as i32;
        Self { cells_per_block, erosion, ..self }
    }

    fn cell_size(&self) -> f64 {
        1.0 / f64::from(self.cells_per_block)
    }

    /// The cells round a tile that Recast needs to see.
    fn border(&self) -> i32 {
        self.erosion + 3
    }

    /// The tiles that a change to these blocks can alter.
    pub fn tiles_touching(&self, min: [i32; 3], max: [i32; 3]) -> Vec<TileAt> {
        let halo = (f64::from(self.border()) * self.cell_size()).ceil() as i32;
        let span = |axis: usize| (min[axis] - halo).div_euclid(TILE)..=(max[axis] + halo).div_euclid(TILE);
        span(0).flat_map(|x| span(2).map(move |z| [x, z])).collect()
    }
}

/// A tile, or none where there is nothing to walk on, and the time that it took.
pub struct Built {
    pub data: Option<TileData>,
    /// In our code, turning blocks into spans and links.
    pub feeding: Duration,
    /// In Recast and Detour.
    pub own: Duration,
}

pub fn build(world: &World, at: TileAt, settings: &Settings) -> Result<Built> {
    let (feed, feeding) = timed(|| feed::gather(world, at, settings));
    let (data, own) = timed(|| ffi::bake(&feed, settings));
    Ok(Built { data: data?, feeding, own })
}

/// Fills `mesh` with every tile, on all cores, for when the build is not what is measured.
pub fn build_all(mesh: &mut Mesh, ground: &Ground, settings: &Settings) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().build()?;
    let one = |&at: &TileAt| Ok((at, build(&ground.world, at, settings)?.data));
    let tiles: Result<Vec<_>> = pool.install(|| ground.tiles.par_iter().map(one).collect());
    tiles?.into_iter().try_for_each(|(at, data)| mesh.replace(at, data).map(drop))
}

#[cfg(test)]
mod tests {
    use voxnav_fixtures::Scene;

    use super::*;

    /// Whether the peer gets from `S` to `G`, and back.
    fn ways(drawing: &str) -> [bool; 2] {
        let scene = Scene::side_view(drawing).deep(7).at([26, 0, 3]);
        let ground = Ground::of(scene.world(), 4).unwrap();
        let mut mesh = Mesh::new(0.3, &Default::default()).unwrap();
        build_all(&mut mesh, &ground, &Settings::usual(0.3, 1.8)).unwrap();
        let [start, goal] = ['S', 'G'].map(|mark| scene.to_world(scene.mark(mark)));
        [mesh.path(start, goal), mesh.path(goal, start)].map(|outcome| outcome == Outcome::Arrived)
    }

    #[test]
    fn the_peer_is_given_steps_gaps_drops_and_ladders() {
        assert_eq!(ways(".S..###...G. \n ############"), [true, true]);
        assert_eq!(ways(".S........G. \n #####.######"), [true, true]);
        assert_eq!(ways(".S.......... \n #####....... \n #####.....G. \n ############"), [true, false]);
        assert_eq!(ways(".S.......... \n #####[...... \n #####[....G. \n ############"), [true, true]);
    }

    #[test]
    fn the_peer_is_stopped_by_fences_and_lava() {
        assert_eq!(ways(".S...f....G. \n ############"), [false, false]);
        assert_eq!(ways(".S...%%...G. \n ############"), [false, false]);
    }
}
