//! Whether the swept box is in ground whose label the request forbids.

use glam::DVec2;
use navmesh_build::Labels;
use navmesh_build::units::AUTO_STEP_HEIGHT;

use super::body_sweep::{BodySweep, highest};
use super::colliders::{Collider, Kind, Source};
use crate::api::error::Result;
use crate::context::QueryContext;
use crate::context::costs::{LabelSet, NEVER};
use crate::geometry::tolerances::{SKIN, in_blocks};

impl BodySweep<'_> {
    pub(super) fn forbids(&self, labels: Labels) -> bool {
        self.respects_forbidden && self.context.costs.walk(LabelSet::new(labels, 0)) == NEVER
    }

    /// Whether the body overlaps something forbidden with its feet anywhere between two heights.
    pub(super) fn touches_forbidden(&self, point: DVec2, low: f64, high: f64) -> bool {
        self.near.over(point, self.radius).any(|collider| {
            self.is_forbidden_trigger(collider.kind) && collider.is_between(low, high + self.height)
        })
    }

    /// Whether the body may not overlap a trigger.
    pub(super) fn is_forbidden_trigger(&self, kind: Kind) -> bool {
        matches!(kind, Kind::Touch(labels) if self.forbids(labels))
            || self.respects_forbidden && kind == Kind::Named { is_forbidden: true }
    }

    /// Whether the feet or the top of the body are in forbidden water, or the feet in a forbidden modifier.
    pub(super) fn is_in_forbidden(&self, point: DVec2, y: f64) -> bool {
        self.respects_forbidden
            && self.near.over(point, -SKIN).any(|collider| match (collider.kind, collider.source) {
                (Kind::Water, _) => {
                    let holds = |y: f64| (collider.min.y..collider.max.y).contains(&y);
                    holds(y + SKIN) && self.forbids(Labels::WATER)
                        || holds(y + self.height - SKIN) && self.forbids(Labels::SUBMERGED)
                }
                (Kind::Modifier, Source::Part(part)) => {
                    (collider.min.y..=collider.max.y).contains(&y)
                        && self.context.costs.link(self.near.parts[part].label.as_deref()) == NEVER
                }
                _ => false,
            })
    }

    /// Whether the body stands on a forbidden floor: a hot one, or a block that the costs name.
    pub(super) fn is_on_forbidden(&mut self, point: DVec2, y: f64) -> Result<bool> {
        if !self.respects_forbidden {
            return Ok(false);
        }
        let is_hot = |collider: &Collider| collider.kind == Kind::Hot && (collider.max.y - y).abs() < SKIN;
        if self.forbids(Labels::HAZARD) && self.near.over(point, self.radius).any(is_hot) {
            return Ok(true);
        }
        if !self.context.costs.forbids_blocks {
            return Ok(false);
        }
        let tops = |radius: f64, depth: f64| {
            let within = y - depth - SKIN..=y + SKIN;
            self.near
                .over(point, radius)
                .filter(move |collider| collider.is_floor() && within.contains(&collider.max.y))
        };
        let QueryContext { blocks, budget, costs, .. } = &mut *self.context;
        let mut is_forbidden = |floor: &Collider| match floor.source {
            Source::Block(at) => {
                Ok(blocks.read(at, budget, |block, _| costs.floor(&block.name) == NEVER)? == Some(true))
            }
            Source::Part(_) | Source::Unsent => Ok(false),
        };
        // A block labels only the body whose centre is clearly over it.
        if let Some(ground) = highest(tops(SKIN, in_blocks(AUTO_STEP_HEIGHT))) {
            return Ok(ground.is_over(point, -SKIN) && is_forbidden(ground)?);
        }
        // Or else the body that has nothing but such blocks to stand on.
        let mut rims = tops(self.radius + 2.0 * SKIN, 0.0).peekable();
        let has_any = rims.peek().is_some();
        rims.try_fold(has_any, |are_all, rim| Ok(are_all && is_forbidden(rim)?))
    }
}
