//! Rasterization of parts. An upright part is one box, and a rotated one is covered with thin columns.

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_build::Obb;
use navmesh_build::units::MODIFIER_REACH;
use navmesh_world::internal::TileCoord;

use super::shapes::{Role, Shape, Shapes};
use crate::api::error::Result;
use crate::collision::colliders::{Colliders, Kind, Source};
use crate::context::QueryContext;
use crate::derived::int_aabb::IntAabb;
use crate::derived::volume_section::SECTION_BLOCKS;
use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::SCALE;

/// The side of the columns that cover a rotated part, in blocks. Their heights are multiples of it too.
const COLUMN_SIDE: f64 = 0.25;
/// Rounding error in a part's corners, in units.
const ROUNDING: f64 = 1e-4;

/// The half units that are added to a box's corners after rounding. [`crate::derived::int_aabb`] says why.
const SOLID_NUDGE: Nudge = Nudge { min: [-1, 1, -1], max: [1, 0, 1] };
const MODIFIER_NUDGE: Nudge = Nudge { min: [-1, 0, -1], max: [1; 3] };
const NO_NUDGE: Nudge = Nudge { min: [0; 3], max: [0; 3] };

struct Nudge {
    min: [i16; 3],
    max: [i16; 3],
}

/// How far a rotated part is grown, in blocks.
struct Growth {
    sideways: f64,
    down: f64,
    up: f64,
}

/// `at` is in sections.
pub(super) fn rasterize_parts(context: &mut QueryContext, at: IVec3, shapes: &mut Shapes) -> Result<()> {
    let corner = at.as_dvec3() * SECTION_BLOCKS;
    let radius = f64::from(context.rules.body.radius) / SCALE;
    let height = f64::from(context.rules.body.height) / SCALE;
    let sideways = DVec3::new(radius, 0.0, radius);
    let (min, max) = (corner - sideways - 0.01, corner + sideways.with_y(height) + SECTION_BLOCKS + 0.01);
    let parts = context.world.parts_near(TileCoord { x: at.x >> 1, z: at.z >> 1 });
    context.budget.tick(parts.len() / 8)?;
    let mut near = Colliders::default();
    parts.iter().for_each(|part| near.add_part(part, min, max));

    let mut rasterizer = PartRasterizer { corner, shapes };
    for collider in &near.colliders {
        if collider.is_solid() {
            let grown = Aabb { min: collider.min - sideways.with_y(height), max: collider.max + sideways };
            rasterizer.add_box(Role::Closes, grown, SOLID_NUDGE);
        } else if let (Kind::Modifier, Source::Part(part)) = (collider.kind, collider.source)
            && let Some(label) = &near.parts[part].label
        {
            let role = rasterizer.shapes.modifier_role(label);
            rasterizer.add_box(role, Aabb { min: collider.min, max: collider.max }, MODIFIER_NUDGE);
        }
    }
    for (part, obb) in &near.rotated {
        if rasterizer.shapes.are_too_many() {
            break;
        }
        context.budget.tick(1024)?;
        rasterizer.shapes.is_approximate = true;
        if near.parts[*part].solid {
            rasterizer.add_rotated(Role::Closes, obb, Growth { sideways: radius, down: height, up: 0.0 });
        }
        if let Some(label) = &near.parts[*part].label {
            let role = rasterizer.shapes.modifier_role(label);
            let reach = f64::from(MODIFIER_REACH) / SCALE;
            rasterizer.add_rotated(role, obb, Growth { sideways: 0.0, down: reach, up: reach });
        }
    }
    Ok(())
}

struct PartRasterizer<'a> {
    /// The section's lowest, in blocks.
    corner: DVec3,
    shapes: &'a mut Shapes,
}

impl PartRasterizer<'_> {
    /// Adds a box in the world, rounded outwards to whole units and then nudged.
    fn add_box(&mut self, role: Role, bounds: Aabb, nudge: Nudge) {
        let half_units = |units: DVec3, nudge: [i16; 3]| {
            [0, 1, 2].map(|axis| {
                let units = units[axis].clamp(-4.0, SECTION_BLOCKS * SCALE + 4.0) as i16;
                (units * 2 + nudge[axis]).clamp(0, IntAabb::SECTION_SIDE)
            })
        };
        let min = half_units(((bounds.min - self.corner) * SCALE + ROUNDING).floor(), nudge.min);
        let max = half_units(((bounds.max - self.corner) * SCALE - ROUNDING).ceil(), nudge.max);
        if (0..3).all(|axis| min[axis] < max[axis]) {
            self.shapes.boxes.push(Shape { role, bounds: IntAabb { min, max } });
        }
    }

    fn add_rotated(&mut self, role: Role, obb: &Obb, Growth { sideways, down, up }: Growth) {
        let in_columns = |units: DVec3, by: f64| {
            ((units.xz() / SCALE + by - self.corner.xz()) / COLUMN_SIDE)
                .clamp(DVec2::ZERO, DVec2::splat(SECTION_BLOCKS / COLUMN_SIDE))
        };
        let first = in_columns(obb.min, -sideways).floor().as_ivec2();
        let end = in_columns(obb.max, sideways).ceil().as_ivec2();
        for (x, z) in (first.y..end.y).flat_map(|z| (first.x..end.x).map(move |x| (x, z))) {
            let low = self.corner.xz() + DVec2::new(x.into(), z.into()) * COLUMN_SIDE;
            if let Some(extent) = obb.extent((low - sideways) * SCALE, (low + COLUMN_SIDE + sideways) * SCALE)
            {
                let bottom = ((extent.bottom / SCALE - down) / COLUMN_SIDE).floor() * COLUMN_SIDE;
                let top = ((extent.top / SCALE + up) / COLUMN_SIDE).ceil() * COLUMN_SIDE;
                let min = DVec3::new(low.x, bottom, low.y);
                self.add_box(role, Aabb { min, max: (min + COLUMN_SIDE).with_y(top) }, NO_NUDGE);
            }
        }
    }
}
