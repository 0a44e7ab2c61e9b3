//! The stamps of the tiles under a path, which tell the stretches that an edit may have blocked.

use glam::Vec3Swizzles;
use navmesh_query::Waypoint;
use navmesh_query::internal::MoveKind;
use navmesh_world::World;
use navmesh_world::internal::TileCoord;

use super::stretch::position;

/// How far apart a stretch is sampled for the tiles under it.
const SAMPLE: f64 = 4.0;

/// The versions of all that a path depends on, as of its last check.
pub(in crate::crowd) struct PathStamps {
    tiles: Vec<(TileCoord, u64)>,
    links: u64,
    revision: u64,
    /// How far round a tile its stamp must reach, to cover the body between two samples.
    halo: i32,
}

impl PathStamps {
    pub(super) fn new(world: &World, radius: f64) -> Self {
        Self {
            tiles: Vec::new(),
            links: world.links_stamp(),
            revision: world.revision(),
            halo: (radius + SAMPLE / 2.0).ceil() as i32 + 1,
        }
    }

    /// Forgets its tiles, for a path that is good in `world`.
    pub(super) fn clear(&mut self, world: &World) {
        self.tiles.clear();
        self.renew(world);
    }

    /// Adds the tiles under some waypoints.
    pub(super) fn add(&mut self, waypoints: &[Waypoint], world: &World) {
        for tile in waypoints.windows(2).flat_map(|pair| tiles_under(&pair[0], &pair[1])) {
            if self.tiles.iter().rev().all(|&(known, _)| known != tile) {
                self.tiles.push((tile, world.stamps(tile, self.halo).names));
            }
        }
    }

    /// Whether the path was last checked in this very snapshot.
    pub fn are_current(&self, world: &World) -> bool {
        self.revision == world.revision()
    }

    /// Makes the next check look at every stretch.
    pub fn invalidate(&mut self) {
        self.tiles.iter_mut().for_each(|(_, stamp)| *stamp = 0);
        self.links = u64::MAX;
        self.revision = u64::MAX;
    }

    /// Notes that the path is good in `world`.
    pub(super) fn renew(&mut self, world: &World) {
        for (tile, stamp) in &mut self.tiles {
            *stamp = world.stamps(*tile, self.halo).names;
        }
        self.links = world.links_stamp();
        self.revision = world.revision();
    }

    pub(super) fn changed_tiles(&self, world: &World) -> Vec<TileCoord> {
        let changed =
            self.tiles.iter().filter(|&&(tile, stamp)| world.stamps(tile, self.halo).names != stamp);
        changed.map(|&(tile, _)| tile).collect()
    }

    /// Whether a stretch is over one of the `changed` tiles, or crosses a link that may have changed.
    pub(super) fn affects(
        &self,
        world: &World,
        changed: &[TileCoord],
        from: &Waypoint,
        to: &Waypoint,
    ) -> bool {
        MoveKind::of(to) == MoveKind::Link && self.links != world.links_stamp()
            || !changed.is_empty() && tiles_under(from, to).any(|tile| changed.contains(&tile))
    }
}

fn tiles_under(from: &Waypoint, to: &Waypoint) -> impl Iterator<Item = TileCoord> + use<> {
    let (a, b) = (position(from).xz(), position(to).xz());
    // A link depends on its ends alone.
    let samples =
        if MoveKind::of(to) == MoveKind::Link { 1.0 } else { (a.distance(b) / SAMPLE).ceil().max(1.0) };
    (0..=samples as u32).map(move |sample| {
        let block = a.lerp(b, f64::from(sample) / samples).floor().as_ivec2();
        TileCoord::of_block(block.x, block.y)
    })
}
