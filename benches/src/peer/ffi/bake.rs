//! Recast's pipeline, from spans to a Detour tile.

use std::ffi::c_void;

use anyhow::{Result, ensure};
use recastnavigation_sys as sys;

use super::{Owned, WALKABLE};
use crate::peer::input::TileInput;
use crate::peer::{CELL_HEIGHT, CLIMB, Settings};

/// These four are in cells of a quarter block, and are scaled for other cell sizes.
const MIN_REGION: i32 = 64;
const MERGE_REGION: i32 = 400;
const MAX_EDGE: i32 = 48;
const DETAIL_DISTANCE: f32 = 6.0;
const VERTICES_PER_POLYGON: i32 = 6;

/// A tile in Detour's format.
pub struct TileData {
    pub(super) memory: Owned<c_void>,
    pub(super) size: i32,
    /// Not counting off-mesh connections.
    pub polygons: usize,
}

// SAFETY: the memory is a plain allocation that this value alone points to while no mesh holds it.
unsafe impl Send for TileData {}

impl TileData {
    pub fn bytes(&self) -> usize {
        self.size as usize
    }
}

pub fn bake(input: &TileInput, settings: &Settings) -> Result<Option<TileData>> {
    ensure!(input.spans.iter().all(|span| span.x.max(span.z) < input.side && span.x.min(span.z) >= 0));
    let size = settings.cell_size() as f32;
    let cell_height = CELL_HEIGHT as f32;
    let height = (settings.height / CELL_HEIGHT - 1e-6).ceil() as i32;
    let climb = (CLIMB / CELL_HEIGHT) as i32;
    let border = settings.border();
    let per_block = settings.cells_per_block;
    let [min_region, merge_region] = [MIN_REGION, MERGE_REGION].map(|cells| cells * per_block.pow(2) / 16);
    let tessellate = sys::rcBuildContoursFlags_RC_CONTOUR_TESS_WALL_EDGES as i32;

    // SAFETY: each object comes from Recast's own allocator, is paired with its own deallocator, and outlives
    // every call that is given it. Each stage runs only after the one whose output it reads has succeeded.
    // Spans were checked above to lie within the heightfield.
    unsafe {
        let context = Owned::new(sys::CreateContext(false), sys::DeleteContext)?;
        let field = Owned::new(sys::rcAllocHeightfield(), sys::rcFreeHeightField)?;
        let compact = Owned::new(sys::rcAllocCompactHeightfield(), sys::rcFreeCompactHeightfield)?;
        let contours = Owned::new(sys::rcAllocContourSet(), sys::rcFreeContourSet)?;
        let polygons = Owned::new(sys::rcAllocPolyMesh(), sys::rcFreePolyMesh)?;
        let detail = Owned::new(sys::rcAllocPolyMeshDetail(), sys::rcFreePolyMeshDetail)?;
        let cx = context.get();
        let field = field.get();
        let compact = compact.get();
        let contours = contours.get();

        let (min, max) = (input.min.as_ptr(), input.max.as_ptr());
        ensure!(sys::rcCreateHeightfield(cx, field, input.side, input.side, min, max, size, cell_height));
        for span in &input.spans {
            ensure!(sys::rcAddSpan(cx, field, span.x, span.z, span.bottom, span.top, span.area, 1));
        }
        if settings.filters_ledges {
            sys::rcFilterLedgeSpans(cx, height, climb, field);
        }
        sys::rcFilterWalkableLowHeightSpans(cx, height, field);
        ensure!(sys::rcBuildCompactHeightfield(cx, height, climb, field, compact));
        ensure!(sys::rcErodeWalkableArea(cx, settings.erosion, compact));
        if settings.monotone {
            ensure!(sys::rcBuildRegionsMonotone(cx, compact, border, min_region, merge_region));
        } else {
            ensure!(sys::rcBuildDistanceField(cx, compact));
            ensure!(sys::rcBuildRegions(cx, compact, border, min_region, merge_region));
        }
        ensure!(sys::rcBuildContours(
            cx,
            compact,
            settings.contour_error,
            MAX_EDGE * per_block / 4,
            contours,
            tessellate
        ));
        ensure!(sys::rcBuildPolyMesh(cx, contours, VERTICES_PER_POLYGON, polygons.get()));
        if !settings.monotone {
            let distance = DETAIL_DISTANCE / 4.0;
            ensure!(sys::rcBuildPolyMeshDetail(
                cx,
                polygons.get(),
                compact,
                distance,
                cell_height,
                detail.get()
            ));
        }
        pack(&*polygons.get(), &*detail.get(), input, settings)
    }
}

/// # Safety
/// `mesh` was built by Recast, and `detail` was built from it or is empty.
unsafe fn pack(
    mesh: &sys::rcPolyMesh,
    detail: &sys::rcPolyMeshDetail,
    input: &TileInput,
    settings: &Settings,
) -> Result<Option<TileData>> {
    if mesh.npolys == 0 {
        return Ok(None);
    }
    let links = &input.links;
    let flags = vec![WALKABLE; links.len().max(mesh.npolys as usize)];
    let ends: Vec<_> = links.iter().map(|link| link.ends).collect();
    let areas: Vec<_> = links.iter().map(|link| link.area).collect();
    let directions: Vec<_> = links.iter().map(|link| u8::from(link.both_ways)).collect();
    // A link's end is a block's centre, and the mesh stops short of a ledge by up to a cell more than its erosion.
    let reach = vec![(f64::from(settings.erosion + 2) * settings.cell_size()) as f32; links.len()];
    let mut parameters = sys::dtNavMeshCreateParams {
        verts: mesh.verts,
        vertCount: mesh.nverts,
        polys: mesh.polys,
        polyFlags: flags.as_ptr(),
        polyAreas: mesh.areas,
        polyCount: mesh.npolys,
        nvp: mesh.nvp,
        detailMeshes: detail.meshes,
        detailVerts: detail.verts,
        detailVertsCount: detail.nverts,
        detailTris: detail.tris,
        detailTriCount: detail.ntris,
        offMeshConVerts: ends.as_ptr().cast(),
        offMeshConRad: reach.as_ptr(),
        offMeshConFlags: flags.as_ptr(),
        offMeshConAreas: areas.as_ptr(),
        offMeshConDir: directions.as_ptr(),
        offMeshConUserID: std::ptr::null(),
        offMeshConCount: links.len() as i32,
        userId: 0,
        tileX: input.at[0],
        tileY: input.at[1],
        tileLayer: 0,
        bmin: mesh.bmin,
        bmax: mesh.bmax,
        walkableHeight: settings.height as f32,
        walkableRadius: settings.radius as f32,
        walkableClimb: CLIMB as f32,
        cs: mesh.cs,
        ch: mesh.ch,
        buildBvTree: true,
    };
    let mut data = std::ptr::null_mut();
    let mut size = 0;
    // SAFETY: every array is as long as its count says and lives until the call returns; the user ids and the
    // detail mesh may be null. Detour allocates the result, and `dtFree` is its deallocator.
    let memory = unsafe {
        ensure!(
            sys::dtCreateNavMeshData(&mut parameters, &mut data, &mut size),
            "Detour refuses {:?}",
            input.at
        );
        Owned::new(data.cast(), sys::dtFree)?
    };
    Ok(Some(TileData { memory, size, polygons: mesh.npolys as usize }))
}
