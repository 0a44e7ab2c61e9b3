//! Stage 2, conservative rasterisation of parts: adds them to the [`Columns`] as obstacles, supports and zones.
//!
//! A part's faces do not lie on the grid, so each part is bounded from both sides. The outer bound says where the
//! body may touch it, and the inner bound where the body surely rests on it. Between them lies the part's *fringe*,
//! where the body's height is known only as a range: the span's height error. The later stages allow a move only if
//! it works for the whole range.

mod floors;
mod lattice;

use glam::{DVec2, DVec3, Vec3Swizzles};
use std::sync::Arc;

use self::floors::Floors;
use self::lattice::{LATTICE, footprint_reaches, footprints};
use super::rasterize::{Columns, Effect, Obstacle, Source, Surface, Zone};
use crate::brick::Window;
use crate::cluster::labels::LabelTable;
use crate::limits::{BuildBudget, TooComplex};
use crate::obb::{Extent, Obb};
use crate::units::{FUZZ, MODIFIER_REACH, NO_FLOOR, Rect, UNIT};

/// With more parts than this in a window, upright ones snap to the lattice too, which bounds the grid.
const MAX_EXACT_PARTS: usize = 64;

struct NearPart {
    obb: Obb,
    solid: bool,
    label: Option<Arc<str>>,
}

/// The parts that matter to one brick.
pub(crate) struct Parts {
    placed: Vec<NearPart>,
    /// The brick and its margin.
    window: Rect,
    /// The body's.
    radius: i32,
}

/// The heights of a part under the body, as bounds that hold for every position in a rectangle. The fields are those
/// of [`Obstacle`].
#[derive(Clone, Copy, PartialEq)]
struct Heights {
    bottom: i32,
    underside: i32,
    top: i32,
    min_top: i32,
    surface: Surface,
}

impl Heights {
    /// For positions at which the body may or may not touch the part.
    fn of_fringe(extent: Extent, surface: Surface) -> Self {
        let top = up(extent.top);
        let bottom = down(extent.bottom).min(top - 1);
        Self { bottom, underside: up(extent.underside), top, min_top: NO_FLOOR, surface }
    }
}

pub(super) fn rasterize_parts(
    mut columns: Columns,
    parts: &Parts,
    labels: &mut LabelTable,
    budget: &mut BuildBudget,
) -> Result<Columns, TooComplex> {
    let mut floors = Floors::new(parts);
    for (index, part) in (0..).zip(&parts.placed) {
        if part.solid {
            for (rect, heights) in parts.rasterize(&part.obb, budget)? {
                let Heights { bottom, underside, top, min_top, surface } = heights;
                let part = Some(index);
                columns.details.obstacles.push(Obstacle {
                    rect,
                    bottom,
                    underside,
                    top,
                    min_top,
                    surface,
                    part,
                });
            }
            columns.details.supports.extend(floors.supports_of(&part.obb, budget)?);
        }
        if let Some(name) = &part.label {
            let effect = Effect::Feet(labels.modifier(name)?);
            columns.details.zones.extend(parts.zones(part, effect, budget)?);
        }
        columns.details.check_size()?;
    }
    Ok(columns)
}

impl Parts {
    pub(super) fn within(source: &Source, window: &Window) -> Self {
        let body = source.body;
        let rect = window.rect.grown(body.margin());
        let origin = DVec3::new(window.origin[0].into(), 0.0, window.origin[1].into());
        let blocks = window.blocks();
        let placed = (source.parts.iter())
            .filter(|part| part.bounds().overlaps(blocks))
            .map(|part| NearPart {
                obb: Obb::new(part, origin),
                solid: part.solid,
                label: part.label.clone(),
            })
            .filter(|part| outer_bounds(&part.obb, body.radius, 1).overlaps(rect))
            .collect();
        Self { placed, window: rect, radius: body.radius }
    }

    /// The same parts, of which level ones are sampled as tilted ones are.
    #[cfg(test)]
    pub(super) fn cell_by_cell(self) -> Self {
        let placed = self.placed.into_iter().map(|part| NearPart { obb: part.obb.without_strips(), ..part });
        Self { placed: placed.collect(), ..self }
    }

    /// The levels of a window that they reach into.
    pub(super) fn levels(&self, window: &Window) -> u64 {
        let of_part = |NearPart { obb, .. }: &NearPart| window.levels_between(down(obb.min.y), up(obb.max.y));
        self.placed.iter().map(of_part).fold(0, |all, levels| all | levels)
    }

    /// The multiple of a unit that the sides of upright parts are rounded to.
    fn upright_lattice(&self) -> i32 {
        if self.placed.len() > MAX_EXACT_PARTS { LATTICE } else { 1 }
    }

    /// The positions at which the body may touch a solid part, and the part's heights there.
    fn rasterize(&self, obb: &Obb, budget: &mut BuildBudget) -> Result<Vec<(Rect, Heights)>, TooComplex> {
        if obb.upright {
            let outer = outer_bounds(obb, self.radius, self.upright_lattice());
            let inner = inner_bounds(obb, self.radius, self.upright_lattice());
            let fringe = Heights::of_fringe(obb.whole_extent(), Surface::Solid);
            let mut boxes = vec![(inner, Heights { min_top: down(obb.max.y), ..fringe })];
            boxes.extend((outer != inner).then_some((outer, fringe)));
            return Ok(boxes);
        }
        if obb.is_level() {
            let fringe = Heights::of_fringe(obb.whole_extent(), Surface::Slope);
            let [any, every] = footprint_reaches(self.radius);
            return lattice::by_rows(obb, self.radius, self.window, budget, |row| {
                let outer = row.cells_meeting(any, 0);
                let inner = row.cells_meeting(every, outer.end);
                row.fill(outer.start..inner.start, fringe);
                row.fill(inner.clone(), Heights { min_top: down(obb.max.y), ..fringe });
                row.fill(inner.end..outer.end, fringe);
                Ok(())
            });
        }
        lattice::sample_cells(obb, self.radius, self.window, budget, |cell| {
            let [any, every] = footprints(cell, self.radius);
            let extent = obb.extent(any.min, any.max)?;
            let surface = if extent.steep { Surface::Steep } else { Surface::Slope };
            let mut heights = Heights::of_fringe(extent, surface);
            if let Some(sure) = obb.extent(every.min, every.max) {
                heights.underside = heights.underside.min(up(sure.bottom));
                heights.min_top = sure.floor.map_or(NO_FLOOR, down);
            }
            Some(heights)
        })
    }

    /// Where the feet may be in a labelled part, or on it.
    fn zones(
        &self,
        part: &NearPart,
        effect: Effect,
        budget: &mut BuildBudget,
    ) -> Result<Vec<Zone>, TooComplex> {
        let obb = &part.obb;
        let heights = |extent: Extent| [down(extent.bottom), up(extent.top)];
        let boxes = if obb.upright {
            vec![(outer_bounds(obb, 0, self.upright_lattice()), heights(obb.whole_extent()))]
        } else if obb.is_level() {
            let [any, _] = footprint_reaches(0);
            lattice::by_rows(obb, 0, self.window, budget, |row| {
                row.fill(row.cells_meeting(any, 0), heights(obb.whole_extent()));
                Ok(())
            })?
        } else {
            lattice::sample_cells(obb, 0, self.window, budget, |cell| {
                let [any, _] = footprints(cell, 0);
                obb.extent(any.min, any.max).map(heights)
            })?
        };
        // On a slope the body rests on its rim, above the point under its centre.
        let lift = if part.solid && obb.is_tilted() { 2 * self.radius } else { 0 };
        let zone = |(rect, [bottom, top]): (Rect, [i32; 2])| Zone {
            rect,
            low: bottom - MODIFIER_REACH,
            high: top + MODIFIER_REACH + lift,
            effect,
        };
        Ok(boxes.into_iter().map(zone).collect())
    }
}

/// The corners of a box's bounds in the xz plane, kept within the range of a cluster's integers.
fn corners(obb: &Obb) -> [[f64; 2]; 2] {
    let limit = DVec2::splat(f64::from(4096 * UNIT));
    [obb.min, obb.max].map(|corner| corner.xz().clamp(-limit, limit).to_array())
}

/// A box's bounds, grown by `radius` and rounded outward to the lattice. They are never empty.
fn outer_bounds(obb: &Obb, radius: i32, lattice: i32) -> Rect {
    let [min, max] = corners(obb);
    let min = min.map(|v| multiple_below(down(v) - radius, lattice));
    let max = [0, 1].map(|i| multiple_above(up(max[i]) + radius, lattice).max(min[i] + lattice));
    Rect { min, max }
}

/// The same, rounded inward. They may be empty or inverted.
fn inner_bounds(obb: &Obb, radius: i32, lattice: i32) -> Rect {
    let [min, max] = corners(obb);
    Rect {
        min: min.map(|v| multiple_above(up(v) - radius, lattice)),
        max: max.map(|v| multiple_below(down(v) + radius, lattice)),
    }
}

fn multiple_below(value: i32, lattice: i32) -> i32 {
    value.div_euclid(lattice) * lattice
}

fn multiple_above(value: i32, lattice: i32) -> i32 {
    multiple_below(value + lattice - 1, lattice)
}

/// Rounds down, forgiving the rounding error in a part's corners.
fn down(value: f64) -> i32 {
    (value + FUZZ).floor() as i32
}

/// Rounds up, likewise.
fn up(value: f64) -> i32 {
    (value - FUZZ).ceil() as i32
}
