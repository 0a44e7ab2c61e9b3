//! Rasterises shifted blocks: bamboo and speleothems, whose boxes stand at another offset in every column.
//!
//! Their sides lie on thirds of a unit, so each box is rounded twice. The core is rounded inward, and the body surely
//! rests on it. The fringe is rounded to the nearest unit, which is off by less than the clearance that a path keeps: it
//! obstructs the body, and a body that crosses it has no foothold there. So the two differ by one unit at most.
//!
//! Each side is a grid line across the whole brick. Where that makes too many cells, the brick is built again with
//! [`Shifts::Coarse`].

use navmesh_world::internal::{Block, Cuboid, flag};

use super::reader::{ChunkColumn, Reader};
use super::{Effect, Obstacle, Support, Surface, Zone};
use crate::limits::TooComplex;
use crate::units::{AUTO_STEP_HEIGHT, NO_FLOOR, Rect, UNIT};

/// The spacing of the lattice that coarse boxes lie on. Two boxes then take no more than the eighth of a block that makes
/// an opening sure to be passable.
const LATTICE: i32 = UNIT / 16;

/// How shifted blocks are rasterised.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shifts {
    Exact,
    /// As a fringe alone, rounded outward to the lattice. The body goes round them, and never stands on one.
    Coarse,
}

impl Reader<'_> {
    /// Adds a shifted block. The obstacles from `first_obstacle` on are those of the same column.
    pub(super) fn read_shifted(
        &mut self,
        place: ChunkColumn,
        y: i32,
        block: &Block,
        first_obstacle: usize,
    ) -> Result<(), TooComplex> {
        let shift = block.shift(
            self.columns.window.origin[0] + place.column[0],
            self.columns.window.origin[1] + place.column[1],
        );
        let above = place.block(y + 1);
        for cuboid in &block.boxes {
            let outer = place.rect(&shift.nearest(cuboid));
            let inner = place.rect(&shift.inner(cuboid));
            let [bottom, top] = [cuboid.min[1], cuboid.max[1]].map(|v| y * UNIT + i32::from(v));
            let core = Obstacle::new(inner.grown(self.source.body.radius), bottom, top, Surface::Shifted);
            let core = Obstacle { part: Some(part_number(place.column, y)), ..core };
            let rect = outer.grown(self.source.body.radius);
            let fringe = Obstacle { rect, min_top: NO_FLOOR, surface: Surface::Fringe, ..core };
            if self.shifts == Shifts::Coarse {
                let rect = rounded_out(place.rect(&shift.outer(cuboid)).grown(self.source.body.radius));
                self.columns.details.obstacles.push(Obstacle { rect, ..fringe });
                continue;
            }
            self.stack([fringe, core], first_obstacle);

            if block.flags & flag::SPIKE != 0 {
                self.columns.details.zones.push(Zone { rect, low: top, high: top, effect: Effect::Spike });
            }
            // Each side of a support is a grid line, and those of a stalactite are all hidden.
            let hides = |upper: &Cuboid| upper.min[1] == 0 && upper.min[0] <= cuboid.min[0];
            if !(above.is_solid() || above.name == block.name && above.boxes.iter().any(hides)) {
                self.columns.details.supports.push(Support { rect: inner, top });
            }
            if self.source.floors.binary_search(&block.name).is_ok() {
                let name = self.labels.block(&block.name)?;
                self.columns.details.zones.extend([
                    Zone { rect: outer, low: top, high: top + AUTO_STEP_HEIGHT, effect: Effect::Over(name) },
                    Zone { rect, low: top, high: top, effect: Effect::Rim(name) },
                ]);
            }
        }
        Ok(())
    }

    /// Adds a fringe and its core, or stretches those of the block below, so that a tall stalk is one box.
    fn stack(&mut self, [fringe, core]: [Obstacle; 2], first_obstacle: usize) {
        let continues = |below: &Obstacle, next: &Obstacle| {
            (below.rect, below.surface, below.top) == (next.rect, next.surface, next.bottom)
        };
        match &mut self.columns.details.obstacles[first_obstacle..] {
            [.., lower_fringe, lower_core]
                if continues(lower_fringe, &fringe) && continues(lower_core, &core) =>
            {
                lower_fringe.top = fringe.top;
                lower_core.top = core.top;
                lower_core.min_top = core.top;
            }
            _ => self.columns.details.obstacles.extend([fringe, core]),
        }
    }
}

/// A body leaves a shifted block as it does a part, so each needs a number that no part of the window has.
fn part_number([x, z]: [i32; 2], y: i32) -> u32 {
    1 << 31 | ((x & 63) << 18 | (z & 63) << 12 | y & 4095) as u32
}

fn rounded_out(rect: Rect) -> Rect {
    let line_below = |at: i32| at.div_euclid(LATTICE) * LATTICE;
    Rect { min: rect.min.map(line_below), max: rect.max.map(|at| -line_below(-at)) }
}
