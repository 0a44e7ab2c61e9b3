//! What terrain-aware paths know of the ground: for each floor of each column its slope and exposure, and
//! the straight walks that leave it. All of it is worked out when first needed, and cached by tile.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use navmesh_world::internal::TileCoord;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::relief::{BASE, Relief, degrees};
use crate::api::error::{QueryError, Result};
use crate::api::options::{Mode, Terrain};
use crate::context::QueryContext;
use crate::context::costs::NEVER;
use crate::context::derived_cache::DerivedCache;
use crate::context::derived_cache::Key;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::{NavMesh, Place};
use crate::walk::straighten::straight_line::straight_route;

/// Columns in a tile.
pub(super) const COLUMNS: usize = 32 * 32;
/// With less cover than this, ground is open.
const OPEN: f64 = 0.25;
/// The least multiplier of a ridgeline.
const RIDGE_PENALTY: f64 = 2.0;
/// The steps to other sites, but for turns and reflections. The shallow ones traverse a slope that is too steep.
const STEPS: [[i32; 2]; 4] = [[1, 0], [1, 1], [2, 1], [1, 2]];
const SHALLOW_STEPS: [[i32; 2]; 4] = [[3, 1], [1, 3], [5, 1], [1, 5]];
/// A move this short cannot choose its direction, so no limit on slopes stops it.
const SHUFFLE: f64 = 0.75;

/// A floor of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Site {
    pub column: IVec2,
    pub floor: u16,
}

impl Site {
    pub fn centre(self) -> DVec2 {
        self.column.as_dvec2() + 0.5
    }
}

/// A straight walk to another site.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub offset: [i8; 2],
    pub floor: u16,
    pub y: f32,
    pub cost: f32,
}

struct Floor {
    y: f64,
    /// Its gradient, and the multiplier of its exposure.
    lie: OnceLock<(DVec2, f64)>,
    walks: OnceLock<Arc<[Walk]>>,
}

struct Field {
    columns: Box<[OnceLock<Box<[Floor]>>]>,
    bytes: AtomicUsize,
}

struct Held {
    field: Arc<Field>,
    key: Key,
    stamp: u64,
    /// Its size when the cache last heard of it.
    bytes: usize,
}

pub(crate) struct TerrainGrid {
    pub(super) terrain: Terrain,
    derived: Arc<DerivedCache>,
    /// All but the body that the cost of terrain depends on.
    preferences: Arc<[u8]>,
    held: Vec<Held>,
    by_tile: FxHashMap<IVec2, usize>,
    last: (IVec2, usize),
    relief: Relief,
}

impl Drop for TerrainGrid {
    fn drop(&mut self) {
        for Held { field, key, stamp, bytes } in self.held.drain(..) {
            let grown = field.bytes.load(Relaxed);
            if grown != bytes {
                self.derived.put(key, stamp, field, grown);
            }
        }
    }
}

impl TerrainGrid {
    pub fn new(terrain: Terrain, mesh: &NavMesh) -> Self {
        Self {
            terrain,
            derived: mesh.loader.derived.clone(),
            preferences: preferences(terrain, &mesh.context),
            held: Vec::new(),
            by_tile: FxHashMap::default(),
            last: (IVec2::MAX, 0),
            relief: Relief::default(),
        }
    }

    /// How many blocks apart the sites of a search are. Under a limit, a ledge one block wide may be the only way.
    pub(super) fn pitch(&self) -> i32 {
        if self.terrain.limits_slope() { 1 } else { 2 }
    }

    /// A number for a column that no other has in this query, below [`COLUMNS`] for each tile met so far.
    #[inline]
    pub(super) fn index(&mut self, mesh: &NavMesh, column: IVec2) -> Result<usize> {
        let tile = column >> 5i32;
        if self.last.0 != tile {
            self.last = (
                tile,
                match self.by_tile.get(&tile) {
                    Some(&slot) => slot,
                    None => self.hold(mesh, tile)?,
                },
            );
        }
        Ok(self.last.1 * COLUMNS + (((column.y & 31) << 5) | column.x & 31) as usize)
    }

    fn hold(&mut self, mesh: &NavMesh, tile: IVec2) -> Result<usize> {
        let (world, derived) = (&mesh.context.world, &self.derived);
        if self.held.iter().map(|held| held.field.bytes.load(Relaxed)).sum::<usize>() > derived.limit {
            return Err(QueryError::CacheTooSmall { limit: derived.limit });
        }
        // Walks and ridgelines reach into the tiles all round, and no further than their halos.
        let around: [u64; 9] = std::array::from_fn(|at| {
            let stamps =
                world.stamps(TileCoord { x: tile.x + at as i32 % 3 - 1, z: tile.y + at as i32 / 3 - 1 }, 9);
            if mesh.context.costs.floors.is_empty() { stamps.shape } else { stamps.names }
        });
        let stamp = FxBuildHasher.hash_one(around);
        let rest = Some(self.preferences.clone());
        let key = Key {
            lineage: world.lineage(),
            at: [tile.x, 0, tile.y],
            body: mesh.context.rules.body,
            mode: Mode::Walk,
            rest,
        };
        let field = derived.get::<Field>(&key, stamp).unwrap_or_else(|| {
            let columns: Box<[_]> = std::iter::repeat_with(OnceLock::new).take(COLUMNS).collect();
            Arc::new(Field { bytes: size_of_val(&*columns).into(), columns })
        });
        self.held.push(Held { bytes: field.bytes.load(Relaxed), field, key, stamp });
        self.by_tile.insert(tile, self.held.len() - 1);
        Ok(self.held.len() - 1)
    }

    #[inline]
    fn floors(&mut self, mesh: &mut NavMesh, column: IVec2) -> Result<(&[Floor], &AtomicUsize)> {
        let index = self.index(mesh, column)?;
        let field = &self.held[index / COLUMNS].field;
        let cell = &field.columns[index % COLUMNS];
        if cell.get().is_none() {
            mesh.context.budget.before_slow_work()?;
            let steps = mesh.context.budget.steps;
            let solids = self.relief.solids(&mut mesh.context, column)?;
            mesh.context.budget.rewind(steps);
            let floors = solids.iter().map(|solid| Floor {
                y: solid[1],
                lie: OnceLock::new(),
                walks: OnceLock::new(),
            });
            field.bytes.fetch_add(size_of_val(&**cell.get_or_init(|| floors.collect())), Relaxed);
        }
        Ok((cell.get().map_or(&[], |floors| floors), &field.bytes))
    }

    /// The floor of a column that is nearest to a height, and its own height, if a body could get on to it.
    #[inline]
    pub(super) fn site_near(
        &mut self,
        mesh: &mut NavMesh,
        column: IVec2,
        y: f64,
    ) -> Result<Option<(Site, f64)>> {
        let [up, down] = limits(mesh);
        let floors =
            (0..).zip(self.floors(mesh, column)?.0).map(|(floor, known)| (Site { column, floor }, known.y));
        let near = floors.filter(|(_, top)| (-down..=up).contains(&(top - y)));
        Ok(near.min_by(|a, b| (a.1 - y).abs().total_cmp(&(b.1 - y).abs())))
    }

    fn lie(&mut self, mesh: &mut NavMesh, site: Site) -> Result<(DVec2, f64)> {
        let floor = &self.floors(mesh, site.column)?.0[usize::from(site.floor)];
        if let Some(&lie) = floor.lie.get() {
            return Ok(lie);
        }
        let (y, at, terrain, mut exposure) = (floor.y, site.column, self.terrain, 1.0);
        mesh.context.budget.before_slow_work()?;
        let steps = mesh.context.budget.steps;
        if terrain.cover_preference > 0.0 || terrain.open_ground_penalty > 1.0 {
            let cover = self.relief.cover(&mut mesh.context, at, y)?;
            exposure += terrain.cover_preference * (1.0 - cover);
            exposure *= if cover < OPEN { terrain.open_ground_penalty } else { 1.0 };
        }
        if terrain.ridgeline_radius > 0.0
            && self.relief.is_ridgeline(&mut mesh.context, at, y, terrain.ridgeline_radius)?
        {
            exposure *= terrain.open_ground_penalty.max(RIDGE_PENALTY);
        }
        let limits = limits(mesh);
        let lie = (self.relief.gradient(&mut mesh.context, at, y, limits)?, exposure);
        mesh.context.budget.rewind(steps);
        Ok(*self.floors(mesh, at)?.0[usize::from(site.floor)].lie.get_or_init(|| lie))
    }

    /// The mean multiplier of slope and exposure along a straight walk, and the height of the floor at its end.
    pub(super) fn toil(&mut self, mesh: &mut NavMesh, from: DVec3, to: DVec2) -> Result<(f64, f64)> {
        let (length, heading) = (from.xz().distance(to), (to - from.xz()).normalize_or_zero());
        let (parts, mut y, mut sum) = (length.ceil().max(1.0), from.y, 0.0);
        let steepest = if length < SHUFFLE { 90.0 } else { self.terrain.max_slope + 1e-9 };
        mesh.context.budget.tick(parts as usize / 4)?;
        for part in (0..=parts as u64).map(|part| part as f64) {
            let mut toil = 1.0;
            if let Some((site, top)) =
                self.site_near(mesh, from.xz().lerp(to, part / parts).floor().as_ivec2(), y)?
            {
                let (gradient, exposure) = self.lie(mesh, site)?;
                let slope = degrees(gradient.dot(heading));
                if slope > steepest {
                    return Ok((NEVER, top));
                }
                (y, toil) = (top, (1.0 + self.terrain.slope_cost * slope) * exposure);
            }
            sum += if part == 0.0 || part == parts { toil / 2.0 } else { toil };
        }
        Ok((if degrees((y - from.y) / length.max(BASE)) > steepest { NEVER } else { sum / parts }, y))
    }

    /// Whether the heading of a walk, however short, is forbidden where it starts.
    pub fn is_too_steep(&mut self, mesh: &mut NavMesh, from: DVec3, to: DVec2) -> Result<bool> {
        let Some((site, _)) = self.site_near(mesh, from.xz().floor().as_ivec2(), from.y)? else {
            return Ok(false);
        };
        let slope = degrees(self.lie(mesh, site)?.0.dot((to - from.xz()).normalize_or_zero()));
        Ok(slope > self.terrain.max_slope + 1e-9 || self.toil(mesh, from, to)?.0 == NEVER)
    }

    /// The cost of the straight walk between two places.
    pub(super) fn price(&mut self, mesh: &mut NavMesh, from: Place, to: Place) -> Result<f64> {
        let Some(route) = straight_route(mesh, from, to)? else { return Ok(NEVER) };
        Ok((route.walking_cost() / SCALE).max(1e-9) * self.toil(mesh, from.position, to.position.xz())?.0)
    }

    /// Where the body stands at a site.
    pub(super) fn place(&mut self, mesh: &mut NavMesh, site: Site) -> Result<Option<Place>> {
        let (centre, y) = (site.centre(), self.floors(mesh, site.column)?.0[usize::from(site.floor)].y);
        let top = y + f64::from(mesh.context.rules.body.reach()) / SCALE;
        let places = mesh.places_between(DVec3::new(centre.x, y - 0.05, centre.y), top)?;
        places.first().map_or(Ok(None), |&place| mesh.firm_place(place))
    }

    pub(super) fn walks(&mut self, mesh: &mut NavMesh, site: Site) -> Result<Arc<[Walk]>> {
        if let Some(walks) = self.floors(mesh, site.column)?.0[usize::from(site.floor)].walks.get() {
            return Ok(walks.clone());
        }
        mesh.context.budget.before_slow_work()?;
        let counted = mesh.context.budget.steps;
        let is_steep = degrees(self.lie(mesh, site)?.0.length()) > self.terrain.max_slope;
        let steps = STEPS.iter().chain(SHALLOW_STEPS.iter().filter(|_| is_steep));
        let offsets =
            steps.map(|&step| IVec2::from(step)).flat_map(|step| [step, step.perp(), -step, -step.perp()]);
        let mut walks = Vec::new();
        if let Some(from) = self.place(mesh, site)? {
            for offset in offsets {
                walks.extend(self.walk(mesh, from, site.column, offset * self.pitch())?);
            }
        }
        mesh.context.budget.rewind(counted);
        let (floors, bytes) = self.floors(mesh, site.column)?;
        bytes.fetch_add(size_of_val(&*walks) + 32, Relaxed);
        Ok(floors[usize::from(site.floor)].walks.get_or_init(|| walks.into()).clone())
    }

    fn walk(
        &mut self,
        mesh: &mut NavMesh,
        from: Place,
        column: IVec2,
        offset: IVec2,
    ) -> Result<Option<Walk>> {
        let (toil, y) = self.toil(mesh, from.position, (column + offset).as_dvec2() + 0.5)?;
        let Some((site, y)) = self.site_near(mesh, column + offset, y)?.filter(|_| toil != NEVER) else {
            return Ok(None);
        };
        let Some(to) = self.place(mesh, site)? else { return Ok(None) };
        let cost = straight_route(mesh, from, to)?.map_or(NEVER, |route| route.walking_cost() / SCALE * toil);
        let offset = offset.to_array().map(|v| v as i8);
        Ok((cost != NEVER).then_some(Walk { offset, floor: site.floor, y: y as f32, cost: cost as f32 }))
    }
}

/// The most that the ground under a walker rises and falls from one column to the next.
#[inline]
fn limits(mesh: &NavMesh) -> [f64; 2] {
    // Stairs rise a whole block a column, in two steps.
    let up = (f64::from(mesh.context.rules.body.step) / SCALE).max(1.0) + 0.05;
    [
        up,
        (f64::from(mesh.context.rules.body.reach()) / SCALE).max(f64::from(mesh.context.rules.max_fall))
            + 0.05,
    ]
}

fn preferences(terrain: Terrain, context: &QueryContext) -> Arc<[u8]> {
    let Terrain { slope_cost, max_slope, cover_preference, open_ground_penalty, ridgeline_radius } = terrain;
    let numbers = [
        slope_cost,
        max_slope,
        cover_preference,
        open_ground_penalty,
        ridgeline_radius,
        context.rules.max_fall.into(),
    ];
    let mut bytes: Vec<u8> = numbers.into_iter().flat_map(f64::to_le_bytes).collect();
    for (label, cost) in &context.costs.asked {
        // No text holds the byte 255.
        bytes.extend(label.bytes().chain([u8::MAX]).chain(cost.to_le_bytes()));
    }
    bytes.into()
}
