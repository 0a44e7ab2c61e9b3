//! The controller's overlap tests: where a body fits, and what it stands on or in.

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_query::internal::segment_aabb;
use navmesh_query::internal::tolerances::{
    AGENT_HEIGHT_TOLERANCE, AGENT_SKIN, MODIFIER_MARGIN, SLOPE_TOLERANCE,
};
use smallvec::SmallVec;

use super::Controller;
use super::collider_cache::{CachedCollider, PartExtent, Role, RotatedPart};
use crate::crowd::cost_class::CostClass;

/// A rotated part this near the centre counts as under it, since tiles hold such parts to about that accuracy.
const ROTATED_CENTRE_REACH: f64 = 0.15;
/// How far up and sideways a buried body is moved at most.
pub(in crate::crowd) const MAX_DEPENETRATION: DVec3 = DVec3::new(1.0, 2.0, 1.0);

/// The heights that a solid or a platform takes up over the body's footprint, like a span of a heightfield.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub bottom: f64,
    pub top: f64,
    pub is_solid: bool,
    pub is_steep: bool,
    pub is_under_centre: bool,
}

pub(super) type Spans = SmallVec<[Span; 12]>;

impl Controller<'_> {
    /// The body's radius less its skin, so that touching is not colliding.
    pub(super) fn radius(&self) -> f64 {
        self.body.radius - AGENT_SKIN
    }

    /// Visits every span over or under the body at a point.
    #[inline]
    pub(super) fn spans(&self, point: DVec2, mut visit: impl FnMut(Span)) {
        for collider in self.colliders.floors.iter().filter(|collider| collider.is_over(point, self.radius()))
        {
            visit(Span {
                bottom: collider.min.y,
                top: collider.max.y,
                is_solid: collider.kind == Role::Solid,
                is_steep: false,
                is_under_centre: collider.is_over(point, AGENT_SKIN),
            });
        }
        for part in self.colliders.rotated.iter().filter(|part| part.is_solid) {
            if let Some(PartExtent { bottom, top, is_steep }) = part.extent(point, self.radius()) {
                let is_under_centre = part.extent(point, ROTATED_CENTRE_REACH).is_some();
                visit(Span { bottom, top, is_solid: true, is_steep, is_under_centre });
            }
        }
    }

    /// Whether a body with its feet at a height overlaps a span.
    pub(super) fn obstructs(&self, span: &Span, feet: f64) -> bool {
        span.is_solid
            && span.top > feet + AGENT_HEIGHT_TOLERANCE
            && span.bottom < feet + self.body.height - AGENT_HEIGHT_TOLERANCE
    }

    /// The top of the highest solid that the body overlaps.
    fn highest_overlap(&self, at: DVec3) -> Option<f64> {
        let mut top = None;
        self.spans(at.xz(), |span| {
            if self.obstructs(&span, at.y) && top.is_none_or(|top| span.top > top) {
                top = Some(span.top);
            }
        });
        top
    }

    /// Whether the body overlaps no solid.
    pub fn fits(&self, at: DVec3) -> bool {
        self.highest_overlap(at).is_none()
    }

    /// The floor that the body would fall to, or minus infinity if the cache holds none.
    pub fn floor_under(&self, at: DVec3) -> f64 {
        let mut floor = f64::NEG_INFINITY;
        self.spans(at.xz(), |span| {
            floor = if span.top <= at.y + AGENT_HEIGHT_TOLERANCE { floor.max(span.top) } else { floor }
        });
        if floor < self.colliders.min.y { f64::NEG_INFINITY } else { floor }
    }

    /// The height to which its feet can rise.
    pub fn headroom(&self, at: DVec3) -> f64 {
        let mut ceiling = f64::INFINITY;
        self.spans(at.xz(), |span| {
            if span.is_solid && span.top > at.y + AGENT_HEIGHT_TOLERANCE {
                ceiling = ceiling.min(span.bottom);
            }
        });
        (ceiling - self.body.height).max(at.y)
    }

    /// Whether the body is free all along a short line.
    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        let is_hit = |collider: &CachedCollider| {
            collider.kind == Role::Solid && self.sweep_hits(collider, from, to, self.radius())
        };
        !self.colliders.floors.iter().any(is_hit) && (self.colliders.rotated.is_empty() || self.fits(to))
    }

    /// Whether the body, with this radius, meets a collider along a line.
    #[inline]
    fn sweep_hits(&self, collider: &CachedCollider, from: DVec3, to: DVec3, radius: f64) -> bool {
        let min = collider.min - DVec3::new(radius, self.body.height - AGENT_HEIGHT_TOLERANCE, radius);
        let max = collider.max + DVec3::new(radius, -AGENT_HEIGHT_TOLERANCE, radius);
        segment_aabb(from.into(), to.into(), min.into(), max.into()).is_some()
    }

    /// The nearest position at which a body that overlaps something fits. It is pushed no further than out of
    /// what it is in, so never through a wall.
    pub fn depenetrate(&self, at: DVec3) -> Option<DVec3> {
        let lifted = std::iter::successors(Some(at), |at| Some(at.with_y(self.highest_overlap(*at)?))).last();
        let mut candidates: SmallVec<[DVec3; 16]> = lifted.into_iter().collect();
        let wide = self.body.radius + AGENT_HEIGHT_TOLERANCE;
        let high = self.body.height;
        for collider in
            self.colliders.floors.iter().filter(|collider| collider.is_over(at.xz(), self.radius()))
        {
            if collider.kind == Role::Solid
                && collider.max.y > at.y + AGENT_HEIGHT_TOLERANCE
                && collider.min.y < at.y + high - AGENT_HEIGHT_TOLERANCE
            {
                let (xs, zs) = (
                    [collider.min.x - wide, collider.max.x + wide],
                    [collider.min.z - wide, collider.max.z + wide],
                );
                candidates.extend(xs.map(|x| at.with_x(x)).into_iter().chain(zs.map(|z| at.with_z(z))));
                candidates.push(at.with_y(collider.min.y - high));
            }
        }
        // Sideways counts double: a block that is put at the feet lifts the body.
        let effort = |candidate: &DVec3| ((*candidate - at) * DVec3::new(2.0, 1.0, 2.0)).length();
        let is_near = |candidate: &DVec3| (*candidate - at).abs().cmple(MAX_DEPENETRATION).all();
        candidates
            .into_iter()
            .filter(|candidate| is_near(candidate) && self.fits(*candidate))
            .min_by(|a, b| effort(a).total_cmp(&effort(b)))
    }

    fn touches(&self, collider: &CachedCollider, at: DVec3) -> bool {
        collider.is_over(at.xz(), self.radius())
            && collider.max.y > at.y + AGENT_HEIGHT_TOLERANCE
            && collider.min.y < at.y + self.body.height - AGENT_HEIGHT_TOLERANCE
    }

    fn holds_feet(collider: &CachedCollider, feet: DVec3) -> bool {
        collider.is_over(feet.xz(), 0.0)
            && (collider.min.y..collider.max.y).contains(&(feet.y + AGENT_HEIGHT_TOLERANCE))
    }

    /// The worst class of ground that the body is in at a place. A shut door is costly unless it `may_pass_doors`.
    pub fn cost_class(&self, at: DVec3, may_pass_doors: bool) -> CostClass {
        let zones = self.colliders.zones.iter().map(|collider| match collider.kind {
            Role::BodyZone(cost_class) if self.touches(collider, at) => cost_class,
            Role::FootZone(cost_class) if Self::holds_feet(collider, at) => cost_class,
            Role::Door if !may_pass_doors && self.touches(collider, at) => CostClass::Costly,
            _ => CostClass::Plain,
        });
        let is_in = |part: &&RotatedPart| {
            part.cost_class != CostClass::Plain
                && part.extent(at.xz(), 0.0).is_some_and(|PartExtent { bottom, top, .. }| {
                    (bottom - MODIFIER_MARGIN..=top + MODIFIER_MARGIN).contains(&at.y)
                })
        };
        zones
            .chain(self.colliders.rotated.iter().filter(is_in).map(|part| part.cost_class))
            .max()
            .unwrap_or(CostClass::Plain)
    }

    /// Whether the body touches a hazard or lava that costs it more than plain ground.
    pub fn is_harmed(&self, at: DVec3) -> bool {
        self.colliders
            .zones
            .iter()
            .any(|collider| matches!(collider.kind, Role::BodyZone(_)) && self.touches(collider, at))
    }

    /// By how much a path may misjudge a height here.
    pub fn height_slack(&self) -> f64 {
        if self.colliders.rotated.is_empty() { AGENT_HEIGHT_TOLERANCE } else { SLOPE_TOLERANCE }
    }

    /// Whether the feet are in water. Only a body that swims or flies can tell.
    pub fn is_wet(&self, feet: DVec3) -> bool {
        let is_in = |collider: &CachedCollider| {
            collider.is_over(feet.xz(), AGENT_SKIN) && (collider.min.y..=collider.max.y).contains(&feet.y)
        };
        self.colliders.zones.iter().any(|collider| collider.kind == Role::Water && is_in(collider))
    }

    /// Whether a solid is beside the body, and no further from it than `reach`.
    pub fn has_wall_within(&self, at: DVec3, reach: f64) -> bool {
        let is_wall = |collider: &CachedCollider| {
            collider.kind == Role::Solid && self.sweep_hits(collider, at, at, self.radius() + reach)
        };
        self.colliders.floors.iter().any(is_wall)
    }

    /// Whether the body overlaps water.
    pub fn touches_water(&self, at: DVec3) -> bool {
        self.colliders.zones.iter().any(|collider| collider.kind == Role::Water && self.touches(collider, at))
    }

    /// The top of the water that the feet are in or above, or minus infinity if the cache holds none.
    pub fn water_under(&self, feet: DVec3) -> f64 {
        let is_under = |collider: &&CachedCollider| {
            collider.kind == Role::Water
                && collider.is_over(feet.xz(), AGENT_SKIN)
                && collider.min.y <= feet.y
        };
        self.colliders
            .zones
            .iter()
            .filter(is_under)
            .map(|collider| collider.max.y)
            .fold(f64::NEG_INFINITY, f64::max)
    }

    /// The blocks of the shut doors and gates that the body, widened by `margin`, meets along a short line.
    pub fn doors_along(&self, from: DVec3, to: DVec3, margin: f64) -> impl Iterator<Item = IVec3> {
        let radius = self.radius() + margin;
        let is_met = move |collider: &&CachedCollider| {
            collider.kind == Role::Door && self.sweep_hits(collider, from, to, radius)
        };
        self.colliders.zones.iter().filter(is_met).map(|door| door.min.midpoint(door.max).floor().as_ivec3())
    }
}
