//! Collision shapes: the one place where blocks and parts become colliders.

use glam::{DMat3, DVec3, IVec3};
use navmesh_build::Labels;
use navmesh_world::internal::{Block, Cuboid, MAX_Y, MIN_Y, PlacedPart, flag};

use super::colliders::{Collider, Kind, Source};
use crate::geometry::tolerances::MODIFIER_MARGIN;
use crate::geometry::xz::floor;

/// How far a block's boxes may stick out of its cell, towards lower coordinates and towards higher ones. A fence is
/// half a block taller than its cell.
const OVERHANG_LOW: DVec3 = DVec3::splat(0.25);
const OVERHANG_HIGH: DVec3 = DVec3::new(0.25, 0.5, 0.25);
const MODIFIER_GROWTH: DVec3 = DVec3::new(0.0, MODIFIER_MARGIN, 0.0);

/// The first and the last of the blocks whose colliders may touch a box.
#[inline]
pub(super) fn blocks_touching(min: DVec3, max: DVec3) -> (IVec3, IVec3) {
    let block = |corner: DVec3| IVec3::new(floor(corner.x), floor(corner.y), floor(corner.z));
    (block(min - OVERHANG_HIGH), block(max + OVERHANG_LOW))
}

/// The inverse: the largest box that only the blocks from `first` to `last` can touch.
pub(super) fn box_touched_only_by(first: IVec3, last: IVec3) -> (DVec3, DVec3) {
    (first.as_dvec3() + OVERHANG_HIGH, last.as_dvec3() + 1.0 - OVERHANG_LOW)
}

/// The columns from `first` to `last` of an unsent chunk, which are solid at every height.
pub(super) fn unsent_columns(first: IVec3, last: IVec3) -> Collider {
    Collider {
        min: first.with_y(2 * MIN_Y).as_dvec3(),
        max: (last + 1).with_y(2 * MAX_Y).as_dvec3(),
        kind: Kind::Solid,
        source: Source::Unsent,
    }
}

/// The cell of a block.
pub(super) fn whole_cell(at: IVec3, kind: Kind) -> Collider {
    Collider { min: at.as_dvec3(), max: at.as_dvec3() + 1.0, kind, source: Source::Block(at) }
}

/// One collider for each run of set bits, in a column of full cubes whose bit 0 is the block `base`.
#[inline]
pub(super) fn cube_runs(mut bits: u64, base: IVec3, kind: Kind, mut add: impl FnMut(Collider)) {
    while bits != 0 {
        // Adding the lowest set bit clears the lowest run, and carries into the bit above it.
        let carried = bits + (bits & bits.wrapping_neg());
        let bottom = base + IVec3::Y * bits.trailing_zeros() as i32;
        let top = base + IVec3::Y * (carried.trailing_zeros() as i32 - 1);
        add(Collider { min: bottom.as_dvec3(), max: top.as_dvec3() + 1.0, kind, source: Source::Block(top) });
        bits &= carried;
    }
}

/// The colliders of the block at a position, but for its water, which a section's masks give. `is_opened` says that
/// it is shut, and that the body opens it.
#[inline]
pub(super) fn block_colliders(block: &Block, at: IVec3, is_opened: bool, mut add: impl FnMut(Collider)) {
    let corner = at.as_dvec3();
    let source = Source::Block(at);
    let shift = block.shift(at.x, at.z);
    let has = |flag: u16| block.flags & flag != 0;
    let mut add_boxes = |boxes: &[Cuboid], kind: Kind| {
        for cuboid in boxes {
            let [min, max] = shift.corners(cuboid);
            add(Collider { min: corner + min, max: corner + max, kind, source });
        }
    };
    let solid = if has(flag::HOT_FLOOR) { Kind::Hot } else { Kind::Solid };
    add_boxes(if is_opened { &block.open_boxes } else { &block.boxes }, solid);
    if is_opened {
        add_boxes(&block.boxes, Kind::Touch(Labels::DOOR));
    }
    if has(flag::SPIKE) {
        add_boxes(&block.boxes, Kind::Spike);
    }
    add_boxes(block.lava().as_slice(), Kind::Touch(Labels::LAVA));
    for (flag, kind) in [(flag::PLATFORM, Kind::Platform), (flag::HAZARD, Kind::Touch(Labels::HAZARD))] {
        if has(flag) {
            add(whole_cell(at, kind));
        }
    }
}

/// The corners of a part's AABB, if the part or its label may touch the box from `min` to `max`.
pub(super) fn part_bounds_near(part: &PlacedPart, min: DVec3, max: DVec3) -> Option<(DVec3, DVec3)> {
    let reach = DMat3::from_quat(part.rotation).abs() * part.half;
    let (low, high) = (part.centre - reach, part.centre + reach);
    let is_apart = (low - MODIFIER_GROWTH).cmpgt(max).any() || (high + MODIFIER_GROWTH).cmplt(min).any();
    (!is_apart).then_some((low, high))
}

/// The colliders of a part that fills its AABB.
pub(super) fn upright_part_colliders(
    part: &PlacedPart,
    (min, max): (DVec3, DVec3),
    source: Source,
    mut add: impl FnMut(Collider),
) {
    if part.solid {
        add(Collider { min, max, kind: Kind::Solid, source });
    }
    if part.label.is_some() {
        add(Collider {
            min: min - MODIFIER_GROWTH,
            max: max + MODIFIER_GROWTH,
            kind: Kind::Modifier,
            source,
        });
    }
}
