//! The terrain grid: a graph whose vertices are the floors of columns, and whose edges are straight walks that cost
//! more on slopes and on exposed ground.
//!
//! All of it is computed when first needed, and kept in [`TerrainTile`]s.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::loaded_tiles::LoadedTiles;
use super::relief::{Relief, SLOPE_BASELINE, StepLimits, degrees};
use crate::api::error::Result;
use crate::api::options::Terrain;
use crate::context::costs::NEVER;
use crate::context::rules::Rules;
use crate::derived::terrain_tile::{COLUMNS, EDGE_LIST_BYTES, Edge, Floor, Surface, TerrainTile};
use crate::geometry::tolerances::SCALE;
use crate::navmesh::{NavMesh, Place};
use crate::walk::straighten::straight_line::straight_route;

/// With less cover than this, ground is open.
const OPEN_GROUND_COVER: f64 = 0.25;
/// The least multiplier of a ridgeline.
const RIDGE_PENALTY: f64 = 2.0;
/// The directions of edges, each of which stands for its four quarter turns.
const DIRECTIONS: [[i32; 2]; 4] = [[1, 0], [1, 1], [2, 1], [1, 2]];
/// Ground that is too steep has these as well, to cross it at a shallow angle.
const SHALLOW_DIRECTIONS: [[i32; 2]; 4] = [[3, 1], [1, 3], [5, 1], [1, 5]];
/// A shorter move cannot choose its direction, so no limit on slopes stops it. In blocks.
const SHORTEST_LIMITED_MOVE: f64 = 0.75;
/// How far a standing place may be beyond the height that is expected of it, in blocks.
const HEIGHT_MARGIN: f64 = 0.05;

/// A vertex of the grid: a floor of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct GridPoint {
    pub column: IVec2,
    /// Counted from the lowest.
    pub floor: u16,
}

impl GridPoint {
    pub fn centre(self) -> DVec2 {
        self.column.as_dvec2() + 0.5
    }
}

/// What the terrain does to a straight walk.
pub(super) struct SlopeFactor {
    /// The mean cost multiplier of slope and exposure, or [`NEVER`] if the walk is too steep.
    pub factor: f64,
    /// The height of the floor at which it ends or is stopped.
    end_y: f64,
}

/// One query's view of the grid.
pub(crate) struct TerrainGrid {
    pub(super) terrain: Terrain,
    pub(super) tiles: LoadedTiles,
    relief: Relief,
}

impl TerrainGrid {
    /// `terrain` is that of the mesh's rules.
    pub fn new(terrain: Terrain, mesh: &NavMesh) -> Self {
        Self { terrain, tiles: LoadedTiles::new(terrain, mesh), relief: Relief::default() }
    }

    /// How many blocks apart the points of a search are.
    pub(super) fn spacing(&self) -> i32 {
        spacing(&self.terrain)
    }

    /// The floor of a column that is nearest to a height, and its own height, if a body could get on to it.
    #[inline]
    pub(super) fn point_near(
        &mut self,
        mesh: &mut NavMesh,
        column: IVec2,
        y: f64,
    ) -> Result<Option<(GridPoint, f64)>> {
        let limits = step_limits(&mesh.context.rules);
        let (floors, _) = self.floors(mesh, column)?;
        let points = (0..).zip(floors).map(|(floor, known)| (GridPoint { column, floor }, known.y));
        let near = points.filter(|(_, floor_y)| limits.allow(floor_y - y));
        Ok(near.min_by(|(_, a), (_, b)| (a - y).abs().total_cmp(&(b - y).abs())))
    }

    /// Where the body stands at a point of the grid.
    pub(super) fn place(&mut self, mesh: &mut NavMesh, point: GridPoint) -> Result<Option<Place>> {
        let centre = point.centre();
        let y = self.floor(mesh, point)?.y;
        let top = y + f64::from(mesh.context.rules.body.reach()) / SCALE;
        let places = mesh.places_between(DVec3::new(centre.x, y - HEIGHT_MARGIN, centre.y), top)?;
        places.first().map_or(Ok(None), |&place| mesh.firm_place(place))
    }

    /// Samples the terrain about once a block along a straight walk, and averages it by the trapezoidal rule.
    pub(super) fn slope_factor(&mut self, mesh: &mut NavMesh, from: DVec3, to: DVec2) -> Result<SlopeFactor> {
        let length = from.xz().distance(to);
        let heading = (to - from.xz()).normalize_or_zero();
        let intervals = length.ceil().max(1.0);
        let max_slope = if length < SHORTEST_LIMITED_MOVE { 90.0 } else { self.max_slope() };
        mesh.context.budget.tick(intervals as usize / 4)?;
        let mut y = from.y;
        let mut sum = 0.0;
        for sample in (0..=intervals as u64).map(|sample| sample as f64) {
            let column = from.xz().lerp(to, sample / intervals).floor().as_ivec2();
            let mut factor = 1.0;
            if let Some((point, floor_y)) = self.point_near(mesh, column, y)? {
                y = floor_y;
                let surface = self.surface(mesh, point)?;
                let slope = degrees(surface.gradient.dot(heading));
                if slope > max_slope {
                    return Ok(SlopeFactor { factor: NEVER, end_y: y });
                }
                factor = (1.0 + self.terrain.slope_cost * slope) * surface.exposure;
            }
            sum += if sample == 0.0 || sample == intervals { factor / 2.0 } else { factor };
        }
        let overall_slope = degrees((y - from.y) / length.max(SLOPE_BASELINE));
        Ok(SlopeFactor { factor: if overall_slope > max_slope { NEVER } else { sum / intervals }, end_y: y })
    }

    /// Whether a walk is too steep. However short it is, its heading must be allowed where it starts.
    pub fn is_too_steep(&mut self, mesh: &mut NavMesh, from: DVec3, to: DVec2) -> Result<bool> {
        let Some((point, _)) = self.point_near(mesh, from.xz().floor().as_ivec2(), from.y)? else {
            return Ok(false);
        };
        let slope = degrees(self.surface(mesh, point)?.gradient.dot((to - from.xz()).normalize_or_zero()));
        Ok(slope > self.max_slope() || self.slope_factor(mesh, from, to)?.factor == NEVER)
    }

    /// The cost of the straight walk between two places, or [`NEVER`] if there is none.
    pub(super) fn walk_cost(&mut self, mesh: &mut NavMesh, from: Place, to: Place) -> Result<f64> {
        let Some(route) = straight_route(mesh, from, to)? else { return Ok(NEVER) };
        let factor = self.slope_factor(mesh, from.position, to.position.xz())?.factor;
        Ok((route.walking_cost() / SCALE).max(1e-9) * factor)
    }

    /// The edges that leave a point.
    pub(super) fn edges(&mut self, mesh: &mut NavMesh, point: GridPoint) -> Result<Arc<[Edge]>> {
        if let Some(edges) = self.floor(mesh, point)?.edges.get() {
            return Ok(edges.clone());
        }
        let edges = uncounted(mesh, |mesh| self.find_edges(mesh, point))?;
        let (floors, tile) = self.floors(mesh, point.column)?;
        tile.add_bytes(size_of_val(&*edges) + EDGE_LIST_BYTES);
        Ok(floors[usize::from(point.floor)].edges.get_or_init(|| edges.into()).clone())
    }

    fn find_edges(&mut self, mesh: &mut NavMesh, point: GridPoint) -> Result<Vec<Edge>> {
        let is_steep = degrees(self.surface(mesh, point)?.gradient.length()) > self.terrain.max_slope;
        let mut edges = Vec::new();
        let Some(from) = self.place(mesh, point)? else { return Ok(edges) };
        for &direction in DIRECTIONS.iter().chain(SHALLOW_DIRECTIONS.iter().filter(|_| is_steep)) {
            let step = IVec2::from(direction) * self.spacing();
            for offset in [step, step.perp(), -step, -step.perp()] {
                edges.extend(self.find_edge(mesh, from, point.column, offset)?);
            }
        }
        Ok(edges)
    }

    /// The edge from a place in a column to the column at an offset, if that can be walked.
    fn find_edge(
        &mut self,
        mesh: &mut NavMesh,
        from: Place,
        column: IVec2,
        offset: IVec2,
    ) -> Result<Option<Edge>> {
        let SlopeFactor { factor, end_y } =
            self.slope_factor(mesh, from.position, (column + offset).as_dvec2() + 0.5)?;
        let Some((end, y)) = self.point_near(mesh, column + offset, end_y)?.filter(|_| factor != NEVER)
        else {
            return Ok(None);
        };
        let Some(to) = self.place(mesh, end)? else { return Ok(None) };
        let cost =
            straight_route(mesh, from, to)?.map_or(NEVER, |route| route.walking_cost() / SCALE * factor);
        let offset = offset.to_array().map(|blocks| blocks as i8);
        Ok((cost != NEVER).then_some(Edge { offset, floor: end.floor, y: y as f32, cost: cost as f32 }))
    }

    fn surface(&mut self, mesh: &mut NavMesh, point: GridPoint) -> Result<Surface> {
        let floor = self.floor(mesh, point)?;
        if let Some(&surface) = floor.surface.get() {
            return Ok(surface);
        }
        let y = floor.y;
        let surface = uncounted(mesh, |mesh| self.measure_surface(mesh, point.column, y))?;
        Ok(*self.floor(mesh, point)?.surface.get_or_init(|| surface))
    }

    fn measure_surface(&mut self, mesh: &mut NavMesh, column: IVec2, y: f64) -> Result<Surface> {
        let Terrain { cover_preference, open_ground_penalty, ridgeline_radius, .. } = self.terrain;
        let context = &mut mesh.context;
        let mut exposure = 1.0;
        if cover_preference > 0.0 || open_ground_penalty > 1.0 {
            let cover = self.relief.cover(context, column, y)?;
            exposure += cover_preference * (1.0 - cover);
            exposure *= if cover < OPEN_GROUND_COVER { open_ground_penalty } else { 1.0 };
        }
        if ridgeline_radius > 0.0 && self.relief.is_ridgeline(context, column, y, ridgeline_radius)? {
            exposure *= open_ground_penalty.max(RIDGE_PENALTY);
        }
        let limits = step_limits(&context.rules);
        Ok(Surface { gradient: self.relief.gradient(context, column, y, limits)?, exposure })
    }

    #[inline]
    fn floor(&mut self, mesh: &mut NavMesh, point: GridPoint) -> Result<&Floor> {
        let (floors, _) = self.floors(mesh, point.column)?;
        Ok(&floors[usize::from(point.floor)])
    }

    /// A column's floors, and the tile that holds them.
    #[inline]
    fn floors(&mut self, mesh: &mut NavMesh, column: IVec2) -> Result<(&[Floor], &TerrainTile)> {
        let id = self.tiles.column_id(mesh, column)?;
        let tile = self.tiles.tile_of(id);
        let known = &tile.columns[id % COLUMNS];
        if let Some(floors) = known.get() {
            return Ok((floors, tile));
        }
        let solids = uncounted(mesh, |mesh| self.relief.solids(&mut mesh.context, column))?;
        let floors = solids.iter().map(|solid| Floor {
            y: solid.top,
            surface: OnceLock::new(),
            edges: OnceLock::new(),
        });
        let floors = &**known.get_or_init(|| floors.collect());
        tile.add_bytes(size_of_val(floors));
        Ok((floors, tile))
    }

    /// In degrees, with rounding error allowed for.
    fn max_slope(&self) -> f64 {
        self.terrain.max_slope + 1e-9
    }
}

/// Under a limit on slopes, a ledge one block wide may be the only way.
fn spacing(terrain: &Terrain) -> i32 {
    if terrain.limits_slope() { 1 } else { 2 }
}

/// The most columns that an edge crosses on x or on z.
pub(super) fn longest_edge(terrain: &Terrain) -> i32 {
    let shallow = SHALLOW_DIRECTIONS.iter().filter(|_| terrain.limits_slope());
    DIRECTIONS.iter().chain(shallow).flatten().copied().fold(0, i32::max) * spacing(terrain)
}

/// Does work whose result is cached, and takes its steps back: a query's count must not depend on what is cached.
fn uncounted<T>(mesh: &mut NavMesh, work: impl FnOnce(&mut NavMesh) -> Result<T>) -> Result<T> {
    mesh.context.budget.before_slow_work()?;
    let steps = mesh.context.budget.steps;
    let result = work(mesh)?;
    mesh.context.budget.rewind(steps);
    Ok(result)
}

/// The most that the ground under a walker rises and falls from one column to the next.
#[inline]
fn step_limits(rules: &Rules) -> StepLimits {
    StepLimits {
        // Stairs rise a whole block a column, in two steps.
        up: (f64::from(rules.body.step) / SCALE).max(1.0) + HEIGHT_MARGIN,
        down: (f64::from(rules.body.reach()) / SCALE).max(f64::from(rules.max_fall)) + HEIGHT_MARGIN,
    }
}
