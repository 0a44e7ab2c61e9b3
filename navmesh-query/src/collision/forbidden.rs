//! Whether the swept box is in ground whose label the request forbids.

use glam::DVec2;
use navmesh_build::Labels;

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
            matches!(collider.kind, Kind::Touch(labels) if self.forbids(labels))
                && collider.is_between(low, high + self.height)
        })
    }

    /// Whether the feet are in forbidden water or in a forbidden modifier.
    pub(super) fn is_in_forbidden(&self, point: DVec2, y: f64) -> bool {
        self.respects_forbidden
            && self.near.over(point, -SKIN).any(|collider| match (collider.kind, collider.source) {
                (Kind::Water, _) => {
                    (collider.min.y..collider.max.y).contains(&(y + SKIN)) && self.forbids(Labels::WATER)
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
        if self.context.costs.floors.is_empty() {
            return Ok(false);
        }
        // A block labels only the body whose centre is clearly over it.
        let within = y - in_blocks(self.context.rules.body.reach())..=y + SKIN;
        let floors = self
            .near
            .over(point, SKIN)
            .filter(|collider| collider.is_floor() && within.contains(&collider.max.y));
        let ground = highest(floors).filter(|collider| collider.is_over(point, -SKIN));
        let Some(Source::Block(at)) = ground.map(|collider| collider.source) else { return Ok(false) };
        let QueryContext { blocks, budget, costs, .. } = &mut *self.context;
        Ok(blocks.read(at, budget, |block, _| costs.floor(&block.name) == NEVER)? == Some(true))
    }
}
