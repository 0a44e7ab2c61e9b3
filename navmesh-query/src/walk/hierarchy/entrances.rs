//! HPA\*'s entrances as a query sees them, and the numbering of a tile's exits.
//!
//! An *exit* is a point by which the hierarchy may leave a tile. A tile's exits are numbered from 0: first the
//! entrances on its seams, side by side, and then the ends of its off-mesh links. All its seams must have been joined.

use glam::{DVec2, DVec3};
use navmesh_build::Entrance;

use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{LoadedTile, NavMesh, Place, PolygonRef};

/// An entrance from one tile into the next, in world space.
#[derive(Clone, Copy)]
pub(super) struct WorldEntrance {
    pub portal: WorldPortal,
    /// On the portal's near line.
    point: DVec2,
    pub index_on_seam: usize,
}

impl WorldEntrance {
    /// The exit of a tile with this number, which must be under [`entrance_count`].
    pub fn numbered(mesh: &NavMesh, slot: u32, number: usize) -> Self {
        let tile = mesh.loaded_tile(slot);
        let mut index_on_seam = number;
        for joined in tile.seams.iter().flatten() {
            let list = &joined.seam.entrances.list;
            if let Some(entrance) = list.get(index_on_seam) {
                let portal = WorldPortal::on_seam(tile, slot, joined, entrance.portal as usize);
                return Self { portal, point: point_of(tile, entrance), index_on_seam };
            }
            index_on_seam -= list.len();
        }
        unreachable!("the tile has that many entrances")
    }

    /// Where it enters the next tile. The position is left out, since no search needs it.
    pub fn arrival(&self, mesh: &NavMesh) -> Place {
        let polygon = self.portal.to;
        let point = if mesh.polygon(polygon).is_climb_node() {
            mesh.climb_node_point(polygon)
        } else {
            mesh.area(polygon).nearest_inside(self.point + self.portal.across())
        };
        Place { polygon, point, position: DVec3::NAN }
    }
}

/// How many of a tile's exits are entrances. That is also the number of its first link's end.
pub(super) fn entrance_count(tile: &LoadedTile) -> usize {
    tile.seams.iter().flatten().map(|joined| joined.seam.entrances.list.len()).sum()
}

pub(super) fn exit_count(tile: &LoadedTile) -> usize {
    entrance_count(tile) + tile.link_ends().len()
}

/// Where an entrance out of a tile is.
#[inline]
pub(super) fn point_of(tile: &LoadedTile, entrance: &Entrance) -> DVec2 {
    tile.origin + DVec2::from(entrance.point.map(f64::from))
}

/// Visits the number and the point of each exit in a polygon.
#[inline]
pub(super) fn for_each_exit(mesh: &NavMesh, polygon: PolygonRef, mut visit: impl FnMut(usize, DVec2)) {
    let tile = mesh.loaded_tile(polygon.slot);
    let sides = mesh.polygon(polygon).exits();
    if sides != 0 {
        let mut first = 0;
        for (side, joined) in tile.seams.iter().enumerate() {
            let list = joined.as_ref().map_or(&[][..], |joined| &joined.seam.entrances.list);
            if sides >> side & 1 == 1 {
                for (number, entrance) in (first..).zip(list) {
                    if entrance.from == polygon.index {
                        visit(number, point_of(tile, entrance));
                    }
                }
            }
            first += list.len();
        }
    }
    if mesh.has_links {
        for (index, end) in tile.links_from(polygon.index) {
            visit(entrance_count(tile) + index, end.place.point);
        }
    }
}
