//! Stage 2: adds parts to the survey as boxes and zones that cover them.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_world::World;
use navmesh_world::raw::TileCoord;
use std::sync::Arc;

use crate::body::Body;
use crate::budget::{Budget, TooComplex};
use crate::prism::{Extent, Prism};
use crate::survey::{Effect, Obstacle, Support, Surface, Survey, Zone};
use crate::units::{ABYSS, FUZZ, MODIFIER_REACH, Rect, SKY, TILE, UNIT};

/// The side of the boxes that cover a turned part, and a tilted one.
const LATTICE: i32 = 10;
const TILTED_LATTICE: i32 = 20;
/// How much the steepest floor rises across one of those boxes, corner to corner.
const SLOPE_PLAY: i32 = 36;
/// With more parts than this in a tile, upright ones snap to the lattice too, which bounds the grid.
const CROWD: usize = 64;
/// What one call of `Prism::extent` costs, in visits to a span.
const EXTENT_COST: usize = 100;

struct Placed {
    prism: Prism,
    solid: bool,
    label: Option<Arc<str>>,
}

/// The parts that matter to one tile.
pub(crate) struct Parts {
    placed: Vec<Placed>,
    window: Rect,
    radius: i32,
}

/// A box of the cover.
#[derive(Clone, Copy, PartialEq)]
struct Piece {
    rect: Rect,
    bottom: i32,
    top: i32,
    sure_top: i32,
    steep: bool,
}

impl Parts {
    pub fn near(world: &World, at: TileCoord, body: &Body) -> Self {
        let window = Rect { min: [0; 2], max: [TILE; 2] }.grown(body.margin());
        let origin = DVec3::new(f64::from(at.x) * 32.0, 0.0, f64::from(at.z) * 32.0);
        let placed = (world.parts_near(at).iter())
            .filter(|part| part.solid || part.label.is_some())
            .map(|part| Placed {
                prism: Prism::new(part, origin),
                solid: part.solid,
                label: part.label.clone(),
            })
            .filter(|part| bounds(&part.prism, body.radius, 1).overlaps(window))
            .collect();
        Self { placed, window, radius: body.radius }
    }

    /// A height that no part's top is under.
    pub fn lowest(&self) -> i32 {
        self.placed.iter().map(|part| down(part.prism.min.y)).fold(SKY, i32::min)
    }

    pub fn add_to(&self, survey: &mut Survey, budget: &mut Budget) -> Result<(), TooComplex> {
        for part in &self.placed {
            if part.solid {
                for Piece { rect, bottom, top, sure_top, steep } in
                    self.cover(&part.prism, self.radius, budget)?
                {
                    let surface = match (part.prism.upright, steep) {
                        (true, _) => Surface::Solid,
                        (false, false) => Surface::Slope,
                        (false, true) => Surface::Steep,
                    };
                    survey.obstacles.push(Obstacle { rect, bottom, top, sure_top, surface });
                }
            }
            let effect =
                part.label.as_ref().map(|name| survey.labels.modifier(name)).transpose()?.map(Effect::Feet);
            // On a slope the body rests on its rim, above the point under its centre.
            let lift = if part.solid && part.prism.is_tilted() { 2 * self.radius } else { 0 };
            for Piece { rect, bottom, top, sure_top, steep } in self.cover(&part.prism, 0, budget)? {
                if part.solid && !steep && sure_top == top {
                    survey.supports.push(Support { rect, top });
                }
                if let Some(effect) = effect {
                    let (low, high) = (bottom - MODIFIER_REACH, top + MODIFIER_REACH + lift);
                    survey.zones.push(Zone { rect, low, high, effect });
                }
            }
            survey.check_size()?;
        }
        Ok(())
    }

    /// Boxes that cover a prism grown by `radius` on the ground plan.
    fn cover(&self, prism: &Prism, radius: i32, budget: &mut Budget) -> Result<Vec<Piece>, TooComplex> {
        if prism.upright {
            let rect = bounds(prism, radius, if self.placed.len() > CROWD { LATTICE } else { 1 });
            return Ok(vec![piece(rect, Extent { bottom: prism.min.y, top: prism.max.y, steep: false })]);
        }
        let lattice = if prism.is_tilted() { TILTED_LATTICE } else { LATTICE };
        let all = bounds(prism, radius, lattice);
        let cells = |axis: usize, low: i32, high: i32| {
            let start = low.max(self.window.min[axis]).div_euclid(lattice) * lattice;
            (start..high.min(self.window.max[axis])).step_by(lattice as usize)
        };
        let reach = f64::from(radius) - FUZZ;
        let mut pieces: Vec<Piece> = Vec::new();
        let mut last_row = 0;
        for z in cells(1, all.min[1], all.max[1]) {
            let (near, far) = (f64::from(z) - reach, f64::from(z + lattice) + reach);
            let Some((left, right)) = prism.width_between(near, far) else { continue };
            let row = pieces.len();
            for x in cells(0, down(left) - radius, up(right) + radius) {
                budget.spend(2 * EXTENT_COST)?;
                let (min, max) =
                    (DVec2::new(f64::from(x) - reach, near), DVec2::new(f64::from(x + lattice) + reach, far));
                let Some(extent) = prism.extent(min, max) else { continue };
                let mut next = piece(Rect { min: [x, z], max: [x + lattice, z + lattice] }, extent);
                // What the footprint covers wherever in the cell its centre is, and at least the cell's middle.
                let (middle, common) = (min.midpoint(max), f64::from((radius - lattice / 2).max(0)));
                let sure = prism.extent(middle - common, middle + common).map_or(ABYSS, |sure| up(sure.top));
                next.sure_top = if next.top - sure <= SLOPE_PLAY { next.top } else { sure };
                match pieces[row..].last_mut() {
                    Some(last) if last.rect.max[0] == x && *last == (Piece { rect: last.rect, ..next }) => {
                        last.rect.max[0] = x + lattice;
                    }
                    _ => pieces.push(next),
                }
            }
            if repeats(&pieces[last_row..row], &pieces[row..]) {
                pieces.truncate(row);
                pieces[last_row..].iter_mut().for_each(|piece| piece.rect.max[1] = z + lattice);
            } else {
                last_row = row;
            }
        }
        Ok(pieces)
    }
}

/// Whether a row of pieces continues the row before it.
fn repeats(before: &[Piece], row: &[Piece]) -> bool {
    let profile = |piece: &Piece| {
        (piece.rect.min[0], piece.rect.max[0], piece.bottom, piece.top, piece.sure_top, piece.steep)
    };
    before.iter().map(profile).eq(row.iter().map(profile))
}

fn piece(rect: Rect, extent: Extent) -> Piece {
    let top = up(extent.top);
    Piece { rect, bottom: down(extent.bottom).min(top - 1), top, sure_top: top, steep: extent.steep }
}

/// A prism's bounds on the ground plan, grown, rounded outward, and never empty.
fn bounds(prism: &Prism, radius: i32, lattice: i32) -> Rect {
    let limit = DVec2::splat(f64::from(4096 * UNIT));
    let [min, max] = [prism.min, prism.max].map(|corner| corner.xz().clamp(-limit, limit).to_array());
    let min = min.map(|v| (down(v) - radius).div_euclid(lattice) * lattice);
    let max = [0, 1]
        .map(|i| ((up(max[i]) + radius + lattice - 1).div_euclid(lattice) * lattice).max(min[i] + lattice));
    Rect { min, max }
}

fn down(value: f64) -> i32 {
    (value + FUZZ).floor() as i32
}

fn up(value: f64) -> i32 {
    (value - FUZZ).ceil() as i32
}
