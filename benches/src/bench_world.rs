//! The world that a benchmark runs on, seeded trips across it, and voxnav's side of each measurement.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use navmesh_query::{Limits, Navigator, Options, Pathfinder, Status, Trip};
use navmesh_world::World;
use navmesh_world::internal::{MAX_Y, MIN_Y};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use voxnav_fixtures::oracle::Column;

/// The side of a tile, in blocks.
pub const TILE: i32 = 32;
/// The most tiles that are used of a world: those nearest to its middle.
const MAX_TILES: usize = 512;
/// A tile cache that evicts nothing in any benchmark.
pub const AMPLE_CACHE: usize = 4 << 30;
/// How often a trip is drawn for each one that is wanted.
const ATTEMPTS: usize = 2000;

/// A tile's x and z.
pub type TileAt = [i32; 2];
/// A start and a target.
pub type Pair = [[f64; 3]; 2];

/// A world whose chunks are all decoded.
pub struct BenchWorld {
    pub world: World,
    pub tiles: Vec<TileAt>,
}

impl BenchWorld {
    /// Opens a file or folder; `demo` is the built-in world.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("demo") && !path.exists() {
            return Self::of(voxnav_fixtures::demo_world(), MAX_TILES);
        }
        Self::of(World::open(path).with_context(|| format!("cannot open {}", path.display()))?, MAX_TILES)
    }

    pub fn of(world: World, most_tiles: usize) -> Result<Self> {
        world.set_chunk_cache_bytes(AMPLE_CACHE);
        let mut listed = world.chunk_coords();
        let count = listed.len().max(1) as i64;
        let middle_x = listed.iter().map(|at| i64::from(at.x)).sum::<i64>() / count;
        let middle_z = listed.iter().map(|at| i64::from(at.z)).sum::<i64>() / count;
        listed.sort_by_key(|at| {
            (i64::from(at.x & !1) - middle_x).pow(2) + (i64::from(at.z & !1) - middle_z).pow(2)
        });

        let mut tiles = BTreeSet::new();
        for at in listed {
            let tile = [at.x >> 1, at.z >> 1];
            if (tiles.len() < most_tiles || tiles.contains(&tile)) && world.chunk(at).is_some() {
                tiles.insert(tile);
            }
        }
        ensure!(!tiles.is_empty(), "the world has no finished chunk");
        Ok(Self { world, tiles: tiles.into_iter().collect() })
    }

    /// Whether the column at `x`, `z` is in one of the tiles.
    pub fn has_column(&self, x: i32, z: i32) -> bool {
        self.tiles.binary_search(&[x, z].map(|v| v.div_euclid(TILE))).is_ok()
    }

    /// The lowest and highest corner of a box round the tiles.
    pub fn corners(&self) -> [[f64; 3]; 2] {
        let values = |axis: usize| self.tiles.iter().map(move |at| at[axis] * TILE);
        let [min_x, min_z] = [0, 1].map(|axis| values(axis).min().unwrap_or(0));
        let [max_x, max_z] = [0, 1].map(|axis| values(axis).max().unwrap_or(0) + TILE - 1);
        [[min_x, MIN_Y, min_z], [max_x, MAX_Y, max_z]].map(|corner| corner.map(f64::from))
    }

    /// The surface at the centre of the block under a point.
    pub fn surface_at(&self, x: f64, z: f64) -> Option<[f64; 3]> {
        let [x, z] = [x, z].map(|v| v.floor() as i32);
        if !self.has_column(x, z) {
            return None;
        }
        let y = surface(&Column::read(&self.world, x, z, false))?;
        Some([f64::from(x) + 0.5, y, f64::from(z) + 0.5])
    }

    /// A place on the surface, if the column that is drawn has one.
    pub fn random_surface_point(&self, random: &mut Pcg64Mcg) -> Option<[f64; 3]> {
        let tile = self.tiles[random.random_range(0..self.tiles.len())];
        let [x, z] = tile.map(|v| f64::from(v * TILE + random.random_range(0..TILE)));
        self.surface_at(x, z)
    }

    /// The surface `distance` away from a point in a random direction.
    pub fn surface_point_around(
        &self,
        from: [f64; 3],
        distance: f64,
        random: &mut Pcg64Mcg,
    ) -> Option<[f64; 3]> {
        let (sine, cosine) = random.random_range(0.0..TAU).sin_cos();
        self.surface_at(from[0] + distance * cosine, from[2] + distance * sine)
    }

    /// Up to `count` pairs of surface places `distance` apart that `accept` takes, the same each time.
    pub fn pairs(
        &self,
        distance: u32,
        count: usize,
        mut accept: impl FnMut(Pair) -> Result<bool>,
    ) -> Result<Vec<Pair>> {
        let mut random = Pcg64Mcg::seed_from_u64(distance.into());
        let mut pairs = Vec::new();
        for _ in 0..count * ATTEMPTS {
            if let Some(from) = self.random_surface_point(&mut random)
                && let Some(to) = self.surface_point_around(from, distance.into(), &mut random)
                && accept([from, to])?
            {
                pairs.push([from, to]);
            }
            if pairs.len() == count {
                break;
            }
        }
        Ok(pairs)
    }
}

/// The height of the ground in a column, looking through trees and water.
pub fn surface(column: &Column) -> Option<f64> {
    let is_tree = |name: &str| ["_leaves", "_log", "_mushroom_block"].iter().any(|end| name.ends_with(end));
    column
        .solids
        .iter()
        .rfind(|solid| solid.holds_middle() && !is_tree(&solid.name))
        .map(|solid| solid.max[1])
}

/// The block that holds a point.
pub fn block_at(point: [f64; 3]) -> [i32; 3] {
    point.map(|v| v.floor() as i32)
}

/// Our side of a benchmark: a tile cache and a body. Each query starts afresh, as a request's does.
pub struct Ours {
    pub navigator: Navigator,
    pub options: Options,
}

impl Ours {
    pub fn new(options: &Options, cache_bytes: usize) -> Self {
        let mut options = options.clone();
        options.max_tiles = 4096;
        Self { navigator: Navigator::new(cache_bytes), options }
    }

    pub fn finder(&self, world: &World) -> Result<Pathfinder> {
        Ok(self.navigator.pathfinder(world, &self.options, Limits::default())?)
    }

    /// Builds all that a warm query relies on: the tiles, and the hierarchy's cost tables.
    pub fn prepare(&self, bench: &BenchWorld) -> Result<()> {
        let [min, max] = bench.corners();
        self.finder(&bench.world)?.prepare_long_trips(min, max)?;
        Ok(())
    }

    pub fn path(&self, world: &World, pair: Pair) -> Result<navmesh_query::Path> {
        self.path_with(&self.options, world, pair)
    }

    pub fn path_with(
        &self,
        options: &Options,
        world: &World,
        [from, to]: Pair,
    ) -> Result<navmesh_query::Path> {
        Ok(self.navigator.pathfinder(world, options, Limits::default())?.compute(&Trip::new(from, to))?)
    }

    pub fn reach(&self, world: &World, [from, to]: Pair) -> Result<Status> {
        Ok(self.finder(world)?.reach(&Trip::new(from, to))?.status)
    }
}
