//! Loads the sections that a query reaches: from the derived cache, or else by building them, within `maxTiles`.

use std::sync::Arc;

use glam::{DVec3, IVec3, Vec3A};
use navmesh_world::internal::{MAX_XZ, MAX_Y, MIN_Y, TileCoord};

use super::build::{blocks_read, build_section};
use super::cell::BoxRef;
use crate::api::error::{QueryError, Result};
use crate::derived::Cached;
use crate::derived::keys::SectionKey;
use crate::derived::source::Source;
use crate::derived::volume_section::{FreeBox, SECTION_BLOCKS, VolumeSection};
use crate::geometry::aabb::Aabb;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::LoadPolicy;

/// The most sections of one query, however empty they are.
const MAX_SECTIONS: usize = 1 << 17;
/// In [`LoadedSection::beyond`], a section that has not been looked up yet.
pub(super) const NOT_LOADED: u32 = u32::MAX;

/// A section, and what one query knows about it.
pub(super) struct LoadedSection {
    pub data: Arc<VolumeSection>,
    /// In sections from the query's origin.
    pub at: IVec3,
    /// Its lowest, in blocks from the query's origin.
    pub corner: DVec3,
    pub corner_f32: Vec3A,
    /// How many boxes, and how many sets of labels, the sections that were loaded before it have.
    pub first_id: u32,
    pub first_tag: u32,
    /// The index of the loaded section beyond each face.
    pub beyond: [u32; 6],
}

impl LoadedSection {
    #[inline(always)]
    pub fn free_box(&self, of: BoxRef) -> &FreeBox {
        &self.data.boxes[of.index as usize]
    }

    /// Numbers the boxes of all the loaded sections without gaps.
    #[inline]
    pub fn id(&self, of: BoxRef) -> usize {
        (self.first_id + of.index) as usize
    }

    /// The lowest and the highest corner of one of its boxes, in single precision.
    #[inline(always)]
    pub fn corners_f32(&self, of: BoxRef) -> [Vec3A; 2] {
        let [min, max] = self.free_box(of).bounds.corners_f32();
        [min + self.corner_f32, max + self.corner_f32]
    }
}

/// The section at `at`, in sections from the world's centre, for a query that has loaded `loaded` others.
pub(super) fn fetch_section(
    mesh: &mut NavMesh,
    at: IVec3,
    loaded: usize,
    policy: LoadPolicy,
) -> Result<Arc<VolumeSection>> {
    let over_limit = || match policy {
        LoadPolicy::Build => Err(QueryError::TooFar),
        LoadPolicy::CachedOnly => Ok(Arc::default()),
    };
    mesh.context.budget.tick(2)?;
    if !is_in_world(at) {
        return Ok(Arc::default());
    }
    if loaded >= MAX_SECTIONS {
        return over_limit();
    }

    let tile = TileCoord { x: at.x >> 1, z: at.z >> 1 };
    let key = SectionKey::new(&mesh.context, at, mesh.passable_blocks(tile)?);
    let halo = key.body.halo();
    let tiles = &[tile];
    let reads_names = !key.passable.is_empty();
    let source = Source { world: &mesh.context.world, tiles, reads_names };
    match mesh.loader.derived.section(key.clone(), source) {
        Some(Cached::Current(section)) => return Ok(section),
        Some(Cached::Edited(section, changes))
            if !changes.iter().any(|changed| changed.overlaps(blocks_read(at, &key.body))) =>
        {
            mesh.loader.derived.insert_section(key, source, section.clone());
            return Ok(section);
        }
        Some(Cached::Edited(..)) | None => {}
    }

    mesh.context.budget.before_slow_work()?;
    if !mesh.loader.volume_tiles.contains(&tile) && !mesh.context.world.is_void(tile, halo) {
        if mesh.loader.volume_tiles.len() >= mesh.context.rules.max_tiles {
            return over_limit();
        }
        mesh.loader.volume_tiles.insert(tile);
    }
    // A query's count of steps must not depend on what is cached.
    let steps = mesh.context.budget.steps;
    let section = Arc::new(build_section(&mut mesh.context, at, &key)?);
    mesh.context.budget.rewind(steps);
    let source = Source { world: &mesh.context.world, tiles, reads_names };
    mesh.loader.derived.insert_section(key, source, section.clone());
    Ok(section)
}

fn is_in_world(at: IVec3) -> bool {
    let lowest = IVec3::new(-MAX_XZ, MIN_Y, -MAX_XZ) >> 4i32;
    let highest = IVec3::new(MAX_XZ - 1, MAX_Y, MAX_XZ - 1) >> 4i32;
    at.cmpge(lowest).all() && at.cmple(highest).all()
}

/// The coordinates of the sections that a box touches.
pub(super) fn sections_touching(bounds: Aabb) -> impl Iterator<Item = IVec3> {
    let [first, last] = [bounds.min, bounds.max].map(|corner| (corner / SECTION_BLOCKS).floor().as_ivec3());
    let columns = (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| (x, z)));
    columns.flat_map(move |(x, z)| (first.y..=last.y).map(move |y| IVec3::new(x, y, z)))
}

/// The space of a section, without its high faces.
pub(super) fn section_bounds(at: IVec3) -> Aabb {
    let min = at.as_dvec3() * SECTION_BLOCKS;
    Aabb { min, max: min + (SECTION_BLOCKS - 1e-6) }
}
