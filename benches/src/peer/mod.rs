//! The peer: C++ Recast/Detour, fed from the same blocks as our builder.

mod ffi;
mod input;
mod links;

use std::time::Duration;

use anyhow::Result;
use navmesh_world::World;
use rayon::prelude::*;

use crate::bench_world::{BenchWorld, TILE, TileAt};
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
    /// The side of its tiles, in blocks. It divides the side of ours.
    pub tile_side: i32,
    pub cells_per_block: i32,
    /// How many cells it keeps from walls.
    pub erosion: i32,
    /// How far a simplified contour may stray from the cells' outline, in cells.
    pub contour_error: f32,
    /// Removes the cells along each ledge, which rasterised triangles would overhang. Blocks overhang nothing,
    /// and with the erosion on top of it no ledge that is one block wide is left.
    pub filters_ledges: bool,
    /// Monotone regions without a detail mesh, instead of watershed regions with one.
    pub monotone: bool,
    /// Covers only this many blocks above and below the tile's surface.
    pub band: Option<f64>,
}

impl Settings {
    /// Tiles as large as ours, and cells of a quarter block, with the radius rounded down to them.
    pub fn untuned(radius: f64, height: f64) -> Self {
        let erosion = (radius * 4.0 + 1e-6).floor() as i32;
        Self {
            radius,
            height,
            tile_side: TILE,
            cells_per_block: 4,
            erosion,
            contour_error: 1.3,
            filters_ledges: true,
            monotone: false,
            band: None,
        }
    }

    /// The settings for a world that changes: small tiles, and the fastest way to build them.
    pub fn tuned(self, tile_side: i32) -> Self {
        Self { tile_side, filters_ledges: false, monotone: true, ..self }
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

    /// The peer's tiles that make up one of ours.
    pub fn tiles_within(&self, ours: TileAt) -> impl Iterator<Item = TileAt> + use<> {
        let across = TILE / self.tile_side;
        (0..across * across)
            .map(move |index| [ours[0] * across + index % across, ours[1] * across + index / across])
    }

    /// The peer's tiles that a change to these blocks can alter.
    pub fn tiles_touching(&self, min: [i32; 3], max: [i32; 3]) -> Vec<TileAt> {
        let halo = (f64::from(self.border()) * self.cell_size()).ceil() as i32;
        let span = |axis: usize| {
            (min[axis] - halo).div_euclid(self.tile_side)..=(max[axis] + halo).div_euclid(self.tile_side)
        };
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
    let (input, feeding) = timed(|| input::gather(world, at, settings));
    let (data, own) = timed(|| ffi::bake(&input, settings));
    Ok(Built { data: data?, feeding, own })
}

/// Fills `mesh` with every tile, on all cores, for when the build is not what is measured.
pub fn build_all(mesh: &mut Mesh, bench: &BenchWorld, settings: &Settings) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().build()?;
    let one = |&at: &TileAt| Ok((at, build(&bench.world, at, settings)?.data));
    let places: Vec<_> = bench.tiles.iter().flat_map(|&ours| settings.tiles_within(ours)).collect();
    let tiles: Result<Vec<_>> = pool.install(|| places.par_iter().map(one).collect());
    tiles?.into_iter().try_for_each(|(at, data)| mesh.replace(at, data).map(drop))
}

#[cfg(test)]
mod tests {
    use voxnav_fixtures::Scene;

    use super::*;

    fn player() -> Settings {
        Settings::untuned(0.3, 1.8)
    }

    fn mesh_of(bench: &BenchWorld, settings: &Settings) -> Mesh {
        let mut mesh = Mesh::new(settings, bench.tiles.len(), &Default::default()).unwrap();
        build_all(&mut mesh, bench, settings).unwrap();
        mesh
    }

    /// Whether the peer gets from `S` to `G`, and back. That must hold for every tile size, wherever a
    /// tile's border cuts the scene.
    fn arrives_and_returns(drawing: &str) -> [bool; 2] {
        let mut answers = Vec::new();
        for x in [-7, -6, -5, 25, 26, 27] {
            let scene = Scene::side_view(drawing).deep(7).at([x, 0, 3]);
            let bench = BenchWorld::of(scene.world(), 4).unwrap();
            let [start, goal] = ['S', 'G'].map(|mark| scene.to_world(scene.mark(mark)));
            for settings in [player(), player().tuned(16), player().tuned(8)] {
                let mut mesh = mesh_of(&bench, &settings);
                let outcomes = [mesh.path(start, goal), mesh.path(goal, start)];
                answers.push(outcomes.map(|outcome| outcome == Outcome::Arrived));
            }
        }
        assert!(answers.iter().all(|&answer| answer == answers[0]), "{answers:?}");
        answers[0]
    }

    #[test]
    fn small_tiles_get_the_same_links_as_large_ones() {
        let world = voxnav_fixtures::demo_world();
        let links = |settings: Settings| {
            let inputs = settings.tiles_within([3, 1]).map(|at| input::gather(&world, at, &settings));
            let mut ends: Vec<_> = inputs.flat_map(|input| input.links).map(|link| link.ends).collect();
            ends.sort_by(|a, b| a.partial_cmp(b).unwrap());
            ends
        };
        let expected = links(player());
        assert!(!expected.is_empty());
        assert_eq!(links(player().tuned(16)), expected);
        assert_eq!(links(player().tuned(8)), expected);
    }

    #[test]
    fn an_edit_touches_only_the_tiles_that_see_it() {
        let touched = |block| player().tuned(8).tiles_touching(block, block);
        assert_eq!(touched([9, 64, -2]), [[1, -1]]);
        assert_eq!(touched([8, 64, -2]), [[0, -1], [1, -1]]);
    }

    #[test]
    fn a_heavy_heuristic_heads_through_the_fire_that_a_plain_one_goes_round() {
        let scene = Scene::top_view(
            "
            ....................
            ....................
            ....................
            ........!!!!........
            ........!!!!........
            ..S.....!!!!.....G..
            ........!!!!........
            ........!!!!........
            ....................
            ....................
            ....................
            ",
        );
        let [start, goal] = ['S', 'G'].map(|mark| scene.to_world(scene.mark(mark)));
        let mut mesh = mesh_of(&BenchWorld::of(scene.world(), 4).unwrap(), &player().tuned(16));
        let goes_straight = [1.0, 100.0, 1.0].map(|weight| {
            mesh.set_heuristic_weight(weight);
            assert_eq!(mesh.path(start, goal), Outcome::Arrived);
            mesh.corners().all(|corner| (corner.position[2] - start[2]).abs() < 2.0)
        });
        assert_eq!(goes_straight, [false, true, false]);
    }

    /// One cell of erosion takes the cells that share a side with a wall, and leaves the one at its corner.
    /// The room is the radius of the largest box that passes the corner at 3, 3.
    #[test]
    fn one_cell_of_erosion_leaves_half_a_cell_of_room_at_a_corner() {
        let scene = Scene::top_view(
            "
            ........G.
            ..........
            ..........
            ...#######
            ...#######
            ...#######
            .S.#######
            ...#######
            ",
        );
        let bench = BenchWorld::of(scene.world(), 4).unwrap();
        let [start, goal] = ['S', 'G'].map(|mark| scene.to_world(scene.mark(mark)));
        let room_at_the_corner = |erosion| {
            let mut mesh = mesh_of(&bench, &Settings { erosion, contour_error: 0.01, ..player() });
            assert_eq!(mesh.path(start, goal), Outcome::Arrived);
            let corners: Vec<_> = mesh.corners().map(|corner| corner.position).collect();
            let room = |leg: &[[f64; 3]], share: f64| {
                let [x, z] = [0, 2].map(|axis| leg[0][axis] + (leg[1][axis] - leg[0][axis]) * share);
                f64::max(3.0 - x, 3.0 - z)
            };
            let rooms = corners
                .windows(2)
                .flat_map(|leg| (0..=64).map(move |step| room(leg, f64::from(step) / 64.0)));
            rooms.fold(f64::INFINITY, f64::min)
        };
        assert_eq!([1, 2].map(room_at_the_corner), [0.125, 0.375]);
    }

    #[test]
    fn only_the_tuned_peer_crosses_a_bridge_that_is_one_block_wide() {
        let scene = Scene::top_view(
            "
            .....------.....
            .....------.....
            ..S..........G..
            .....------.....
            .....------.....
            ",
        );
        let bench = BenchWorld::of(scene.world(), 4).unwrap();
        let [start, goal] = ['S', 'G'].map(|mark| scene.to_world(scene.mark(mark)));
        let outcome = |settings| mesh_of(&bench, &settings).path(start, goal);
        assert_eq!(outcome(player()), Outcome::FellShort);
        assert_eq!(outcome(player().tuned(8)), Outcome::Arrived);
    }

    #[test]
    fn the_peer_is_given_steps_gaps_drops_and_ladders() {
        assert_eq!(arrives_and_returns(".S..###...G. \n ############"), [true, true]);
        assert_eq!(arrives_and_returns(".S........G. \n #####.######"), [true, true]);
        assert_eq!(
            arrives_and_returns(".S.......... \n #####....... \n #####.....G. \n ############"),
            [true, false]
        );
        assert_eq!(
            arrives_and_returns(".S.......... \n #####[...... \n #####[....G. \n ############"),
            [true, true]
        );
    }

    #[test]
    fn the_peer_is_stopped_by_fences_and_lava() {
        assert_eq!(arrives_and_returns(".S...f....G. \n ############"), [false, false]);
        assert_eq!(arrives_and_returns(".S...%%...G. \n ############"), [false, false]);
    }
}
