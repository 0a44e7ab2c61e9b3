//! The free boxes of a section, for callers outside a search.

use glam::{DVec3, IVec3};

use super::cell::{BoxRef, Cell};
use super::nav_volume::NavVolume;
use crate::api::error::Result;
use crate::derived::volume_section::SECTION_BLOCKS;
use crate::geometry::aabb::Aabb;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::LoadPolicy;

/// Those of the section that holds a position which are not forbidden, in the world's coordinates.
pub(crate) fn free_boxes_of_section(mesh: &mut NavMesh, position: DVec3) -> Result<Vec<Aabb>> {
    let volume = &mut NavVolume::new(mesh, position, LoadPolicy::Build);
    let section = volume.load(IVec3::Y * (position.y / SECTION_BLOCKS).floor() as i32)?;
    volume.mesh.context.budget.tick(volume.box_count as usize / 4)?;
    let all = (0..volume.box_count).map(|index| BoxRef { section, index });
    let allowed = all.filter(|&free_box| !volume.forbids(Cell::Free(free_box)));
    let in_world = |Aabb { min, max }| Aabb { min: min + volume.origin, max: max + volume.origin };
    Ok(allowed.map(|free_box| in_world(volume.box_bounds(free_box))).collect())
}
