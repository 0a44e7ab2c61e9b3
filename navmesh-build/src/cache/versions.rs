//! The versions of one tile that the cache holds, one for each stamp.
//!
//! A long batch reads an older snapshot than the ticks that overtake it. With room for one version, each would evict
//! the other's tile at every query. So a version stays for as long as a snapshot that uses it.

use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::Presence;
use smallvec::SmallVec;

use super::Key;
use super::tile::Tile;

const MAX_VERSIONS: usize = 8;

struct Version {
    stamp: u64,
    tile: Arc<Tile>,
    /// A weak handle on the snapshot that has used it for longest.
    user: Presence,
}

#[derive(Default)]
pub(crate) struct Versions(SmallVec<[Version; 1]>);

impl Versions {
    /// The version with a stamp, which is added if it is new.
    #[inline]
    pub fn get_or_add(&mut self, key: &Key, stamp: u64, world: &World) -> Arc<Tile> {
        let Some(version) = self.0.iter_mut().find(|version| version.stamp == stamp) else {
            return self.add(key, stamp, world);
        };
        if !version.user.is_held() {
            version.user = world.presence();
        }
        let tile = version.tile.clone();
        // Only a later version may clear out earlier ones: between two snapshots, the latest has no user.
        if self.0.len() > 1 {
            self.0.retain(|version| version.stamp >= stamp || version.user.is_held());
        }
        tile
    }

    #[cold]
    fn add(&mut self, key: &Key, stamp: u64, world: &World) -> Arc<Tile> {
        let nearest =
            self.0.iter().min_by_key(|version| (version.stamp > stamp, version.stamp.abs_diff(stamp)));
        let tile = Arc::new(Tile::new(key.clone(), world, nearest.map(|version| &*version.tile)));
        let latest = self.0.iter().map(|version| version.stamp).fold(stamp, u64::max);
        self.0.retain(|version| version.stamp == latest || version.user.is_held());
        if self.0.len() == MAX_VERSIONS {
            self.0.remove(0);
        }
        self.0.push(Version { stamp, tile: tile.clone(), user: world.presence() });
        tile
    }

    pub fn remove(&mut self, tile: &Tile) {
        self.0.retain(|version| !std::ptr::eq(&*version.tile, tile));
    }

    /// Drops the versions that are in no query's hands, and counts them.
    pub fn evict(&mut self) -> usize {
        let before = self.0.len();
        self.0.retain(|version| Arc::strong_count(&version.tile) > 1);
        before - self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn tiles(&self) -> impl Iterator<Item = &Arc<Tile>> {
        self.0.iter().map(|version| &version.tile)
    }
}
