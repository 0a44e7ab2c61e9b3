//! The tiles of the terrain grid that one query holds. They come from the derived cache, and go back there when the
//! query ends, with whatever it has added to them.

use std::sync::Arc;

use glam::IVec2;
use navmesh_world::World;
use navmesh_world::internal::TileCoord;
use rustc_hash::FxHashMap;

use super::carry_over::carry_over;
use crate::api::error::{QueryError, Result};
use crate::api::options::Terrain;
use crate::derived::keys::{TerrainKey, TerrainOptionsKey};
use crate::derived::source::Source;
use crate::derived::terrain_tile::{COLUMNS, TerrainTile};
use crate::derived::{Cached, DerivedCache};
use crate::navmesh::NavMesh;

struct LoadedTerrainTile {
    tile: Arc<TerrainTile>,
    key: TerrainKey,
    /// What the cache counts for it in this snapshot.
    bytes_when_loaded: usize,
}

pub(super) struct LoadedTiles {
    cache: Arc<DerivedCache>,
    world: World,
    reads_names: bool,
    terrain: Terrain,
    options: Arc<TerrainOptionsKey>,
    tiles: Vec<LoadedTerrainTile>,
    slot_by_coord: FxHashMap<IVec2, usize>,
    /// The tile that was asked for last, and its slot. It spares most look-ups.
    last_coord: IVec2,
    last_slot: usize,
}

impl LoadedTiles {
    pub fn new(terrain: Terrain, mesh: &NavMesh) -> Self {
        Self {
            cache: mesh.loader.derived.clone(),
            world: mesh.context.world.clone(),
            reads_names: mesh.context.costs.names_blocks(),
            terrain,
            options: Arc::new(TerrainOptionsKey::new(&mesh.context)),
            tiles: Vec::new(),
            slot_by_coord: FxHashMap::default(),
            last_coord: IVec2::MAX,
            last_slot: 0,
        }
    }

    /// Loads a column's tile, and numbers the column: [`COLUMNS`] times the tile's slot, plus its index in the tile.
    #[inline]
    pub fn column_id(&mut self, mesh: &NavMesh, column: IVec2) -> Result<usize> {
        let coord = column >> 5i32;
        if self.last_coord != coord {
            self.last_slot = match self.slot_by_coord.get(&coord) {
                Some(&slot) => slot,
                None => self.load(mesh, coord)?,
            };
            self.last_coord = coord;
        }
        Ok(self.last_slot * COLUMNS + (((column.y & 31) << 5) | column.x & 31) as usize)
    }

    #[inline]
    pub fn tile_of(&self, column_id: usize) -> &TerrainTile {
        &self.tiles[column_id / COLUMNS].tile
    }

    fn load(&mut self, mesh: &NavMesh, coord: IVec2) -> Result<usize> {
        let limit = self.cache.query_limit;
        if self.tiles.iter().map(|loaded| loaded.tile.bytes()).sum::<usize>() > limit {
            return Err(QueryError::CacheTooSmall { limit });
        }
        let tiles = tiles_around(coord);
        let labelled = tiles.iter().filter(|_| self.reads_names).map(|&at| mesh.labelled_floors(at));
        let key = TerrainKey {
            lineage: self.world.lineage(),
            tile: coord,
            options: self.options.clone(),
            labelled_floors: labelled.collect::<Result<_>>()?,
        };
        let source = Source { world: &self.world, tiles: &tiles, reads_names: self.reads_names };
        let tile = match self.cache.terrain_tile(key.clone(), source) {
            Some(Cached::Current(tile)) => tile,
            Some(Cached::Edited(earlier, changes)) => {
                let tile =
                    carry_over(earlier, coord, &changes, &self.terrain, mesh.context.rules.body.halo());
                self.cache.insert_terrain_tile(key.clone(), source, tile.clone());
                tile
            }
            None => Arc::new(TerrainTile::blank()),
        };
        let slot = self.tiles.len();
        self.tiles.push(LoadedTerrainTile { bytes_when_loaded: tile.bytes(), tile, key });
        self.slot_by_coord.insert(coord, slot);
        Ok(slot)
    }
}

impl Drop for LoadedTiles {
    fn drop(&mut self) {
        for LoadedTerrainTile { tile, key, bytes_when_loaded } in self.tiles.drain(..) {
            if tile.bytes() != bytes_when_loaded {
                let tiles = tiles_around(key.tile);
                let source = Source { world: &self.world, tiles: &tiles, reads_names: self.reads_names };
                self.cache.insert_terrain_tile(key, source, tile);
            }
        }
    }
}

/// A tile and the eight around it. Edges and ridgelines reach into those, and no further than their halos.
fn tiles_around(coord: IVec2) -> [TileCoord; 9] {
    std::array::from_fn(|index| TileCoord {
        x: coord.x + index as i32 % 3 - 1,
        z: coord.y + index as i32 / 3 - 1,
    })
}
