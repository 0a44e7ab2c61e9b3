//! Detour's navmesh and its queries.

use std::collections::{BTreeMap, HashMap};
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use recastnavigation_sys as sys;

use super::{Owned, TileData, WALKABLE};
use crate::bench_world::{TILE, TileAt};
use crate::peer::{Settings, area};

/// The largest node pool that Detour allows.
const MAX_NODES: i32 = 65_535;
const MAX_CORRIDOR: usize = 8192;
/// A 32-bit reference has this many bits for a tile and a polygon together.
const REFERENCE_BITS: u32 = 22;

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Arrived,
    /// The corridor ends as near to the target as it gets.
    FellShort,
    /// An end is not near the mesh.
    Unresolved,
}

pub struct Corner {
    pub position: [f64; 3],
    /// Whether the stretch that leaves it is an off-mesh connection.
    pub starts_link: bool,
}

pub struct Mesh {
    // Dropped in this order: the query points to the mesh, and the mesh into the tiles.
    query: Owned<sys::dtNavMeshQuery>,
    pub(super) mesh: Owned<sys::dtNavMesh>,
    tiles: HashMap<TileAt, TileData>,
    pub(super) filter: sys::dtQueryFilter,
    /// Each area's multiplier, before the heuristic's weight is folded in.
    area_costs: [f32; 64],
    /// How far from a point, along each axis, its polygon is looked for.
    half_extents: [f32; 3],
    ends: [[f32; 3]; 2],
    status: sys::dtStatus,
    corridor: Vec<sys::dtPolyRef>,
    corridor_length: i32,
    corners: Vec<[f32; 3]>,
    corner_flags: Vec<u8>,
    corner_count: i32,
}

fn succeeded(status: sys::dtStatus) -> bool {
    status & sys::DT_SUCCESS != 0
}

impl Mesh {
    /// An empty mesh with room for the area of `our_tiles` of our tiles. The bits of a reference that its
    /// tiles do not need go to their polygons.
    pub fn new(settings: &Settings, our_tiles: usize, costs: &BTreeMap<String, f64>) -> Result<Self> {
        let max_tiles = (our_tiles * (TILE / settings.tile_side).pow(2) as usize).next_power_of_two();
        let parameters = sys::dtNavMeshParams {
            orig: [0.0; 3],
            tileWidth: settings.tile_side as f32,
            tileHeight: settings.tile_side as f32,
            maxTiles: max_tiles as i32,
            maxPolys: 1 << (REFERENCE_BITS - max_tiles.ilog2()),
        };
        // SAFETY: both objects come from Detour's allocator and are paired with their deallocators. The query
        // keeps a pointer to the mesh, which is dropped after it.
        let (mesh, query) = unsafe {
            let mesh = Owned::new(sys::dtAllocNavMesh(), sys::dtFreeNavMesh)?;
            let query = Owned::new(sys::dtAllocNavMeshQuery(), sys::dtFreeNavMeshQuery)?;
            ensure!(succeeded(sys::dtNavMesh_init(mesh.get(), &parameters)));
            ensure!(succeeded(sys::dtNavMeshQuery_init(query.get(), mesh.get(), MAX_NODES)));
            (mesh, query)
        };
        let mut filter =
            sys::dtQueryFilter { m_areaCost: [1.0; 64], m_includeFlags: WALKABLE, m_excludeFlags: 0 };
        filter.m_areaCost[usize::from(area::HAZARD)] = 8.0;
        for (label, area) in area::LABELS {
            if let Some(&cost) = costs.get(label) {
                filter.m_areaCost[usize::from(area)] = cost as f32;
            }
        }
        Ok(Self {
            query,
            mesh,
            tiles: HashMap::new(),
            filter,
            area_costs: filter.m_areaCost,
            half_extents: [settings.radius as f32 + 1.0, 2.0, settings.radius as f32 + 1.0],
            ends: [[0.0; 3]; 2],
            status: 0,
            corridor: vec![0; MAX_CORRIDOR],
            corridor_length: 0,
            corners: vec![[0.0; 3]; MAX_CORRIDOR],
            corner_flags: vec![0; MAX_CORRIDOR],
            corner_count: 0,
        })
    }

    /// Makes searches weighted A*. Detour's own weight is a constant, so every cost is divided instead:
    /// `g / weight + h` puts nodes in the same order as `g + weight * h`.
    pub fn set_heuristic_weight(&mut self, weight: f32) {
        self.filter.m_areaCost = self.area_costs.map(|cost| cost / weight);
    }

    /// Whether the last search filled the node pool.
    pub fn ran_out_of_nodes(&self) -> bool {
        self.status & sys::DT_OUT_OF_NODES != 0
    }

    /// Swaps a tile for another, or for none, and hands back the old one.
    pub fn replace(&mut self, at: TileAt, tile: Option<TileData>) -> Result<Option<TileData>> {
        let mesh = self.mesh.get();
        if self.tiles.contains_key(&at) {
            // SAFETY: the mesh is live. It does not own the tile's memory, so it only forgets it.
            let status = unsafe {
                let reference = sys::dtNavMesh_getTileRefAt(mesh, at[0], at[1], 0);
                sys::dtNavMesh_removeTile(mesh, reference, null_mut(), null_mut())
            };
            ensure!(succeeded(status), "Detour cannot remove tile {at:?}");
        }
        let old = self.tiles.remove(&at);
        if let Some(tile) = tile {
            let data = tile.memory.get().cast();
            // SAFETY: the data is Detour's own format, and `self.tiles` keeps it for as long as the mesh has it.
            let status = unsafe { sys::dtNavMesh_addTile(mesh, data, tile.size, 0, 0, null_mut()) };
            ensure!(succeeded(status), "Detour cannot add tile {at:?} of {} polygons", tile.polygons);
            self.tiles.insert(at, tile);
        }
        Ok(old)
    }

    pub fn tiles(&self) -> impl Iterator<Item = &TileData> {
        self.tiles.values()
    }

    /// Resolves both ends and searches for a corridor: the least that tells whether there is a path.
    pub fn search(&mut self, from: [f64; 3], to: [f64; 3]) -> Outcome {
        self.search_from(self.resolve(from), to)
    }

    /// The same from a point whose polygon is known.
    pub(super) fn search_from(&mut self, from: Option<(sys::dtPolyRef, [f32; 3])>, to: [f64; 3]) -> Outcome {
        self.corridor_length = 0;
        self.status = 0;
        let (Some((first, start)), Some((last, end))) = (from, self.resolve(to)) else {
            return Outcome::Unresolved;
        };
        self.ends = [start, end];
        // SAFETY: the query is initialised, positions are three floats, and the corridor has room for the
        // maximum that is passed.
        self.status = unsafe {
            sys::dtNavMeshQuery_findPath(
                self.query.get(),
                first,
                last,
                start.as_ptr(),
                end.as_ptr(),
                &self.filter,
                self.corridor.as_mut_ptr(),
                &mut self.corridor_length,
                MAX_CORRIDOR as i32,
            )
        };
        let arrived =
            succeeded(self.status) && self.corridor[..self.corridor_length as usize].last() == Some(&last);
        if arrived { Outcome::Arrived } else { Outcome::FellShort }
    }

    /// Searches, then string-pulls the corridor into [`corners`](Self::corners).
    pub fn path(&mut self, from: [f64; 3], to: [f64; 3]) -> Outcome {
        let outcome = self.search(from, to);
        self.corner_count = 0;
        if self.corridor_length > 0 {
            // SAFETY: the corridor is the one just found, and both outputs have room for the maximum that is
            // passed. The corners' polygons are optional.
            unsafe {
                sys::dtNavMeshQuery_findStraightPath(
                    self.query.get(),
                    self.ends[0].as_ptr(),
                    self.ends[1].as_ptr(),
                    self.corridor.as_ptr(),
                    self.corridor_length,
                    self.corners.as_mut_ptr().cast(),
                    self.corner_flags.as_mut_ptr(),
                    null_mut(),
                    &mut self.corner_count,
                    MAX_CORRIDOR as i32,
                    0,
                );
            }
        }
        outcome
    }

    /// Whether the last search's ends lie within the half extents of these. A polygon is found by its bounding box, so
    /// its nearest point may be further off, and the search is then for another trip.
    pub fn has_ends_near(&self, asked: [[f64; 3]; 2]) -> bool {
        let is_near = |(end, asked): (&[f32; 3], [f64; 3])| {
            (0..3).all(|axis| (end[axis] - asked[axis] as f32).abs() <= self.half_extents[axis])
        };
        self.ends.iter().zip(asked).all(is_near)
    }

    /// The polygons of the last search, and the point in the last of them at which it ends.
    pub(super) fn corridor(&self) -> (&[sys::dtPolyRef], [f32; 3]) {
        (&self.corridor[..self.corridor_length as usize], self.ends[1])
    }

    /// The last path.
    pub fn corners(&self) -> impl Iterator<Item = Corner> {
        let corner = |(position, &flags): (&[f32; 3], &u8)| Corner {
            position: position.map(f64::from),
            starts_link: flags & sys::dtStraightPathFlags_DT_STRAIGHTPATH_OFFMESH_CONNECTION as u8 != 0,
        };
        self.corners.iter().zip(&self.corner_flags).take(self.corner_count as usize).map(corner)
    }

    pub(super) fn resolve(&self, point: [f64; 3]) -> Option<(sys::dtPolyRef, [f32; 3])> {
        let point = point.map(|v| v as f32);
        let mut polygon = 0;
        let mut nearest = [0.0; 3];
        // SAFETY: the query is initialised, and each vector is three floats.
        unsafe {
            sys::dtNavMeshQuery_findNearestPoly(
                self.query.get(),
                point.as_ptr(),
                self.half_extents.as_ptr(),
                &self.filter,
                &mut polygon,
                nearest.as_mut_ptr(),
            );
        }
        (polygon != 0).then_some((polygon, nearest))
    }
}
