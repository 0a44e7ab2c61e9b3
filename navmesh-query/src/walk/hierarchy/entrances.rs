//! HPA\*'s entrances as a query sees them, and the numbering of a cluster's exits.
//!
//! An *exit* is a point by which the hierarchy may leave a cluster. A cluster's exits are numbered from 0: first the
//! entrances on its seams, side by side, and then the ends of its off-mesh links. All its seams must have been joined.

use glam::{DVec2, DVec3};
use navmesh_build::Entrance;
use navmesh_build::units::Side;

use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{LoadedCluster, NavMesh, Place};

/// An entrance from one cluster into the next, in world space.
#[derive(Clone, Copy)]
pub(super) struct WorldEntrance {
    pub portal: WorldPortal,
    /// On the portal's near line.
    point: DVec2,
}

impl WorldEntrance {
    /// One of those on a side of a cluster.
    pub fn on_side(mesh: &NavMesh, slot: u32, side: Side, index: usize) -> Self {
        let cluster = mesh.loaded_cluster(slot);
        let joined = cluster.seams[side as usize].as_ref().expect("a side with entrances is joined");
        let entrance = &joined.seam.entrances.list[index];
        let portal = WorldPortal::on_seam(cluster, slot, joined, entrance.portal as usize);
        Self { portal, point: cluster.origin + DVec2::from(entrance.point.map(f64::from)) }
    }

    /// Where it enters the next cluster. The position is left out, since no search needs it.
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

/// The number of the first exit on each side of a cluster, and then that of its first link's end.
#[inline]
pub(super) fn first_exits(cluster: &LoadedCluster) -> [usize; 5] {
    let mut firsts = [0; 5];
    for side in 0..4 {
        firsts[side + 1] = firsts[side] + entrances_on(cluster, side).len();
    }
    firsts
}

#[inline]
pub(super) fn entrances_on(cluster: &LoadedCluster, side: usize) -> &[Entrance] {
    cluster.seams[side].as_ref().map_or(&[], |joined| &joined.seam.entrances.list)
}
