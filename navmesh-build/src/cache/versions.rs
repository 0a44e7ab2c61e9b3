//! The versions of one tile that the cache holds, one for each stamp.
//!
//! A long batch reads an older snapshot than the ticks that overtake it. With room for one version, each would evict
//! the other's tile at every query. So a version stays for as long as a snapshot that uses it.

use std::sync::{Arc, OnceLock};

use navmesh_world::World;
use navmesh_world::internal::Presence;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::cached_tile::CachedTile;
use crate::limits::TooComplex;

const MAX_VERSIONS: usize = 8;

/// The outcome of one version's build. The first query that needs it builds, and the others wait.
pub(crate) type Build = Arc<OnceLock<Result<Arc<CachedTile>, TooComplex>>>;

struct Version {
    stamp: u64,
    build: Build,
    /// A weak handle on the snapshot that has used it for longest.
    user: Presence,
}

impl Version {
    fn tile(&self) -> Option<&Arc<CachedTile>> {
        self.build.get()?.as_ref().ok()
    }
}

#[derive(Default)]
pub(crate) struct Versions {
    list: SmallVec<[Version; 1]>,
    /// Held during a build. Two at once would leave one of them without the tile's build state.
    pub build_lock: Arc<Mutex<()>>,
}

impl Versions {
    /// The version with a stamp. If its user is gone, `world` becomes its user.
    #[inline]
    fn find(&mut self, stamp: u64, world: &World) -> Option<&Version> {
        let index = self.list.iter().position(|version| version.stamp == stamp)?;
        if !self.list[index].user.is_held() {
            self.list[index].user = world.presence();
        }
        Some(&self.list[index])
    }

    /// The tile of a version, if it is built.
    #[inline]
    pub fn ready(&mut self, stamp: u64, world: &World) -> Option<Arc<CachedTile>> {
        let tile = self.find(stamp, world)?.tile().cloned();
        // Only a later version may clear out earlier ones: between two snapshots, the latest has no user.
        if self.list.len() > 1 {
            self.list.retain(|version| version.stamp >= stamp || version.user.is_held());
        }
        tile
    }

    /// The build of a version, which is added if it is new.
    pub fn claim(&mut self, stamp: u64, world: &World) -> Build {
        if let Some(version) = self.find(stamp, world) {
            return version.build.clone();
        }
        let latest = self.list.iter().map(|version| version.stamp).fold(stamp, u64::max);
        self.list.retain(|version| version.stamp == latest || version.user.is_held());
        if self.list.len() == MAX_VERSIONS {
            self.list.remove(0);
        }
        let build = Build::default();
        self.list.push(Version { stamp, build: build.clone(), user: world.presence() });
        build
    }

    pub fn remove(&mut self, stamp: u64) {
        self.list.retain(|version| version.stamp != stamp);
    }

    /// Drops the versions that are built and in no query's hands, and counts them.
    pub fn evict(&mut self) -> usize {
        let before = self.list.len();
        self.list.retain(|version| {
            version.build.get().is_none() || version.tile().is_some_and(|tile| Arc::strong_count(tile) > 1)
        });
        before - self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn tiles(&self) -> impl Iterator<Item = &Arc<CachedTile>> {
        self.list.iter().filter_map(Version::tile)
    }
}
