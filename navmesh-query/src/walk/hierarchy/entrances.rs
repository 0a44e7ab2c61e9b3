//! The ways out of a tile, as a query sees them: the entrances on its seams, and after them its links' ends.

use glam::{DVec2, DVec3};
use navmesh_build::Entrance;

use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{Joined, LoadedTile, NavMesh, Place};
use crate::walk::astar::node::Node;

/// The most ways out of a tile that has an overlay. Real terrain has some 50.
pub(crate) const MOST_ENTRANCES: usize = 1024;

/// An entrance out of a tile whose seams are all joined.
#[derive(Clone, Copy)]
pub(crate) struct WorldEntrance {
    pub portal: WorldPortal,
    /// On the door's near line.
    pub point: DVec2,
    /// Its index on its seam.
    pub index: usize,
}

impl WorldEntrance {
    /// A tile's gateways are numbered seam by seam.
    pub fn numbered(mesh: &NavMesh, slot: u32, number: usize) -> Self {
        let own = mesh.slot(slot);
        let mut seams =
            seams(own).filter(|(first, joined)| number < first + joined.seam.entrances.list.len());
        let (first, joined) = seams.next().expect("the tile has that many");
        let entrance = &joined.seam.entrances.list[number - first];
        let portal = WorldPortal::on_seam(own, slot, joined, entrance.portal as usize);
        Self { portal, point: point_of(own, entrance), index: number - first }
    }

    /// Where it enters the next tile. The height is left out, which no search needs.
    pub fn arrival(&self, mesh: &NavMesh) -> Place {
        let point = self.point + self.portal.across();
        let point = if mesh.polygon(self.portal.to).is_climb_node() {
            mesh.climb_node_point(self.portal.to)
        } else {
            mesh.area(self.portal.to).nearest_inside(point)
        };
        Place { polygon: self.portal.to, point, position: DVec3::NAN }
    }
}

/// Each seam of a tile, with the number of its first gateway.
#[inline]
fn seams(slot: &LoadedTile) -> impl Iterator<Item = (usize, &Joined)> {
    slot.seams.iter().flatten().scan(0, |count, joined| {
        Some((std::mem::replace(count, *count + joined.seam.entrances.list.len()), joined))
    })
}

/// The number of the first link's end.
pub(crate) fn entrance_count(slot: &LoadedTile) -> usize {
    slot.seams.iter().flatten().map(|joined| joined.seam.entrances.list.len()).sum()
}

pub(crate) fn count(slot: &LoadedTile) -> usize {
    entrance_count(slot) + slot.link_ends().len()
}

#[inline]
pub(crate) fn point_of(slot: &LoadedTile, entrance: &Entrance) -> DVec2 {
    slot.origin + DVec2::from(entrance.point.map(f64::from))
}

/// Visits each way out of a node's polygon with its number, its point and the cost to it.
#[inline]
pub(crate) fn leave(mesh: &NavMesh, node: &Node, mut visit: impl FnMut(usize, DVec2, f64)) {
    let (slot, exits) = (mesh.slot(node.polygon.slot), mesh.polygon(node.polygon).exits());
    let mut first = 0;
    for (side, joined) in slot.seams.iter().enumerate().take(if exits == 0 { 0 } else { 4 }) {
        let list = joined.as_ref().map_or(&[][..], |joined| &joined.seam.entrances.list);
        if exits >> side & 1 == 1 {
            for (number, entrance) in
                (first..).zip(list).filter(|(_, entrance)| entrance.from == node.polygon.index)
            {
                let point = point_of(slot, entrance);
                visit(number, point, node.cost_to(mesh, point));
            }
        }
        first += list.len();
    }
    if mesh.has_links {
        for (index, end) in slot.links_from(node.polygon.index) {
            visit(entrance_count(slot) + index, end.place.point, node.cost_to(mesh, end.place.point));
        }
    }
}
