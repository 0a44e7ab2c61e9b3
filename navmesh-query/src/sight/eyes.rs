//! What a body sees from a place, and whether it is seen there. Positions are those of its feet, in blocks.

use glam::{DVec3, Vec3Swizzles};

use crate::api::error::Result;
use crate::collision::colliders::{Colliders, Source};
use crate::collision::line_of_sight::RayHit;
use crate::context::QueryContext;
use crate::context::blocks::BlockReader;
use crate::context::budget::WorkBudget;
use crate::geometry::aabb::segment_aabb;
use crate::geometry::tolerances::{SKIN, in_blocks};

/// The share of the body's height at which its eyes are.
const EYE_LEVEL: f64 = 0.9;

/// What must hold at the end of a path.
#[derive(Clone, Copy)]
pub(crate) enum Condition {
    /// A ray from the eyes reaches this position, or the block that holds it.
    Sees(DVec3),
    /// A ray from this position reaches neither the eyes nor the middle of the body.
    HiddenFrom(DVec3),
}

/// Casts a body's rays. They meet doors as they are, even if the body could open them.
pub(crate) struct Eyes {
    blocks: BlockReader,
    /// The colliders round the last hit.
    pub near: Colliders,
    radius: f64,
    height: f64,
}

impl Eyes {
    pub fn new(context: &QueryContext) -> Self {
        Self {
            blocks: BlockReader::new(&context.world, false),
            near: Colliders::default(),
            radius: in_blocks(context.rules.body.radius),
            height: in_blocks(context.rules.body.height),
        }
    }

    pub fn satisfy(&mut self, condition: Condition, feet: DVec3, budget: &mut WorkBudget) -> Result<bool> {
        match condition {
            Condition::Sees(target) => Ok(self.what_hides(target, feet, budget)?.is_none()),
            Condition::HiddenFrom(threat) => self.is_hidden(threat, feet, budget),
        }
    }

    fn is_hidden(&mut self, threat: DVec3, feet: DVec3, budget: &mut WorkBudget) -> Result<bool> {
        let [eyes, middle] = [EYE_LEVEL, 0.5].map(|share| feet + DVec3::Y * share * self.height);
        for point in [eyes, middle] {
            if self.blocks.first_hit(threat, point, &mut self.near, budget)?.is_none() {
                return Ok(false);
            }
        }
        // A shut door gives no cover to a body that has to open it to be there.
        let wide = DVec3::new(self.radius, 0.0, self.radius);
        self.blocks.gather(middle - wide, eyes + wide, &mut self.near, budget)?;
        let mut touched = self.near.over(feet.xz(), self.radius - SKIN);
        Ok(!touched.any(|collider| collider.is_solid() && collider.is_between(middle.y, eyes.y)))
    }

    /// The first solid between the eyes and the block that holds a target.
    pub fn what_hides(
        &mut self,
        target: DVec3,
        feet: DVec3,
        budget: &mut WorkBudget,
    ) -> Result<Option<RayHit>> {
        let eyes = feet + DVec3::Y * EYE_LEVEL * self.height;
        let block = target.floor();
        let inside = segment_aabb(eyes.into(), target.into(), block.into(), (block + 1.0).into());
        let end = inside.map_or(target, |(enter, _)| eyes.lerp(target, enter.max(0.0)));
        let hit = self.blocks.first_hit(eyes, end, &mut self.near, budget)?;
        // A fence sticks out of its block, and does not hide itself.
        Ok(hit.filter(|hit| hit.source != Source::Block(block.as_ivec3())))
    }
}
