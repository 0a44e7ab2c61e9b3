//! The tiles of the terrain grid that one query holds. They come from the derived cache, and go back there when the
//! query ends, with whatever it has added to them.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::IVec2;
use navmesh_world::internal::TileCoord;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::api::error::{QueryError, Result};
use crate::context::QueryContext;
use crate::derived::DerivedCache;
use crate::derived::keys::{TerrainKey, TerrainOptionsKey};
use crate::derived::terrain_tile::{COLUMNS, TerrainTile};
use crate::navmesh::NavMesh;

/// The halo of the largest body, in columns.
const WIDEST_HALO: i32 = 9;

struct LoadedTerrainTile {
    tile: Arc<TerrainTile>,
    key: TerrainKey,
    stamp: u64,
    bytes_when_loaded: usize,
}

pub(super) struct LoadedTiles {
    cache: Arc<DerivedCache>,
    options: Arc<TerrainOptionsKey>,
    tiles: Vec<LoadedTerrainTile>,
    slot_by_coord: FxHashMap<IVec2, usize>,
    /// The tile that was asked for last, and its slot. It spares most look-ups.
    last_coord: IVec2,
    last_slot: usize,
}

impl LoadedTiles {
    pub fn new(mesh: &NavMesh) -> Self {
        Self {
            cache: mesh.loader.derived.clone(),
            options: Arc::new(TerrainOptionsKey::new(&mesh.context)),
            tiles: Vec::new(),
            slot_by_coord: FxHashMap::default(),
            last_coord: IVec2::MAX,
            last_slot: 0,
        }
    }

    /// Loads a column's tile, and numbers the column: [`COLUMNS`] times the tile's slot, plus its index in the tile.
    #[inline]
    pub fn column_id(&mut self, context: &QueryContext, column: IVec2) -> Result<usize> {
        let coord = column >> 5i32;
        if self.last_coord != coord {
            self.last_slot = match self.slot_by_coord.get(&coord) {
                Some(&slot) => slot,
                None => self.load(context, coord)?,
            };
            self.last_coord = coord;
        }
        Ok(self.last_slot * COLUMNS + (((column.y & 31) << 5) | column.x & 31) as usize)
    }

    #[inline]
    pub fn tile_of(&self, column_id: usize) -> &TerrainTile {
        &self.tiles[column_id / COLUMNS].tile
    }

    fn load(&mut self, context: &QueryContext, coord: IVec2) -> Result<usize> {
        let limit = self.cache.query_limit;
        if self.tiles.iter().map(|loaded| loaded.tile.bytes()).sum::<usize>() > limit {
            return Err(QueryError::CacheTooSmall { limit });
        }
        let key = TerrainKey { lineage: context.world.lineage(), tile: coord, options: self.options.clone() };
        let stamp = stamp_around(context, coord);
        let tile =
            self.cache.terrain_tile(key.clone(), stamp).unwrap_or_else(|| Arc::new(TerrainTile::blank()));
        let slot = self.tiles.len();
        self.tiles.push(LoadedTerrainTile { bytes_when_loaded: tile.bytes(), tile, key, stamp });
        self.slot_by_coord.insert(coord, slot);
        Ok(slot)
    }
}

impl Drop for LoadedTiles {
    fn drop(&mut self) {
        for LoadedTerrainTile { tile, key, stamp, bytes_when_loaded } in self.tiles.drain(..) {
            if tile.bytes() != bytes_when_loaded {
                self.cache.insert_terrain_tile(key, stamp, tile);
            }
        }
    }
}

/// One stamp for a tile and the eight around it: edges and ridgelines reach into those, and no further than their
/// halos. The names of blocks count only if some floor has a cost.
fn stamp_around(context: &QueryContext, coord: IVec2) -> u64 {
    let stamps: [u64; 9] = std::array::from_fn(|index| {
        let tile = TileCoord { x: coord.x + index as i32 % 3 - 1, z: coord.y + index as i32 / 3 - 1 };
        let stamps = context.world.stamps(tile, WIDEST_HALO);
        if context.costs.names_blocks() { stamps.names } else { stamps.shape }
    });
    FxBuildHasher.hash_one(stamps)
}
