//! Casts a ray over the navmesh, from polygon to polygon through their portals, as Detour's `raycast` does.

use glam::DVec2;
use navmesh_build::units::{CLEARANCE, CLUSTER, Side};
use smallvec::SmallVec;

use super::portal::{PortalRange, PortalRef};
use super::{NavMesh, PolygonRef};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::xz::{CLUSTER_SIDE, Line};

/// A line that comes this close to the end of a portal has to be walkable on both sides of itself.
pub(crate) const GRAZE: f64 = CLEARANCE * 0.9;

/// A ray exactly through a vertex may circle it, on floors that overlap. It ends after this many portals in one place.
const MOST_STALLS: u32 = 8;

/// What one ray met.
#[derive(Default)]
pub(crate) struct Raycast {
    /// The portals that it passed, in order.
    pub portals: SmallVec<[PortalRef; 32]>,
    /// Whether it came within [`GRAZE`] of the end of one.
    pub grazed: bool,
    /// Whether the labels changed on the way.
    pub labels_changed: bool,
    /// Whether it made a move that the request's style puts a price on.
    pub is_priced: bool,
}

/// The part of a ray that lies in one polygon, as shares of its length.
#[derive(Clone, Copy)]
pub(crate) struct Passage {
    pub polygon: PolygonRef,
    pub enters: f64,
    pub leaves: f64,
    /// The axis on which it came in.
    pub axis: usize,
}

impl Raycast {
    /// The polygon in which the line ends, if it gets there.
    pub fn cast(
        &mut self,
        mesh: &mut NavMesh,
        polygon: PolygonRef,
        from: DVec2,
        to: DVec2,
    ) -> Result<Option<PolygonRef>> {
        self.cast_while(mesh, polygon, [from, to], |_, _| true)
    }

    /// The same, which shows each polygon to `goes_on`, and stops if that says so.
    #[inline(always)]
    pub fn cast_while(
        &mut self,
        mesh: &mut NavMesh,
        mut polygon: PolygonRef,
        [from, to]: [DVec2; 2],
        mut goes_on: impl FnMut(&NavMesh, Passage) -> bool,
    ) -> Result<Option<PolygonRef>> {
        let mut passage = Passage { polygon, enters: 0.0, leaves: 1.0, axis: 0 };
        self.portals.clear();
        self.grazed = false;
        self.labels_changed = false;
        self.is_priced = false;
        let heading = to - from;
        let tag = mesh.tag(polygon);
        let pace = heading.abs().recip();
        let margin = GRAZE * heading.abs().element_sum();
        let sides = [
            if heading.x > 0.0 { Side::East } else { Side::West },
            if heading.y > 0.0 { Side::South } else { Side::North },
        ];
        let (mut furthest, mut stalls) = (0.0, 0);
        loop {
            let area = mesh.area(polygon);
            if area.nearest(to) == to {
                mesh.context.budget.tick(self.portals.len() / 4)?;
                return Ok(goes_on(mesh, Passage { leaves: 1.0, ..passage }).then_some(polygon));
            }
            // The line leaves the rectangle by whichever of the two sides ahead it meets first.
            let border = DVec2::select(heading.cmpgt(DVec2::ZERO), area.max, area.min);
            let time = (border - from).abs() * pace;
            let axis = usize::from(heading.x == 0.0 || time.y < time.x);
            (furthest, stalls) = if time[axis] > furthest { (time[axis], 0) } else { (furthest, stalls + 1) };
            if stalls > MOST_STALLS || !goes_on(mesh, Passage { leaves: time[axis], ..passage }) {
                return Ok(None);
            }
            let along_at = |at: f64| from[1 - axis] + heading[1 - axis] * ((at - from[axis]) / heading[axis]);
            let along = along_at(border[axis]).clamp(area.min[1 - axis], area.max[1 - axis]);
            let Some(found) = mesh.walk_portal(polygon, sides[axis], border[axis], along)? else {
                return Ok(None);
            };
            self.portals.push(found.at);
            polygon = found.to;
            passage = Passage { polygon, enters: time[axis], leaves: 1.0, axis };
            // Most portals are only a line on even ground, and need not be unpacked.
            if found.is_smooth {
                self.grazed |= found.clearance * heading[axis].abs() < margin;
                continue;
            }
            let portal = mesh.portal(found.at);
            let mut note_ends = |line: Line| {
                self.grazed |= [line.low, line.high]
                    .iter()
                    .any(|&end| heading.perp_dot(line.point(end) - from).abs() < margin);
            };
            note_ends(portal.line());
            // Across a ledge, the line has to meet the far side too, and not at too flat an angle.
            if !portal.traversal.is_plain() {
                let far = portal.far_line();
                let landing = along_at(far.at);
                note_ends(far);
                passage.enters += f64::from(portal.traversal.depth) * pace[axis];
                let fits = far.clamp(landing) == landing
                    && (landing - along).abs() <= portal.slant_limit(mesh.context.rules.body.radius);
                if !fits
                    || (to[axis] - far.at) * portal.sign() <= 0.0
                    || mesh.traversal_cost(portal.slot, portal.traversal) == NEVER
                {
                    return Ok(None);
                }
                self.is_priced |= mesh.context.costs.price(portal.traversal) > 0.0;
                self.labels_changed |= mesh.loaded_cluster(portal.slot).tag(portal.traversal.labels) != tag;
            }
            if mesh.tag(portal.to) != tag {
                if mesh.unit_cost(portal.to) == NEVER {
                    return Ok(None);
                }
                self.labels_changed = true;
            }
        }
    }
}

/// A portal that a ray passes.
struct Passed {
    at: PortalRef,
    to: PolygonRef,
    is_smooth: bool,
    /// How far along it the ray is from its nearer end.
    clearance: f64,
}

impl NavMesh {
    /// The portal that a body takes when it walks out of a polygon's side at a point.
    #[inline(always)]
    fn walk_portal(
        &mut self,
        polygon: PolygonRef,
        side: Side,
        at: f64,
        along: f64,
    ) -> Result<Option<Passed>> {
        let origin = self.loaded_cluster(polygon.slot).origin;
        let near = (at - origin[side.axis()]) as i32;
        let along = along - origin[1 - side.axis()];
        if let Some(passed) = self.walk_among(self.inner_portals(polygon), side, near, along) {
            return Ok(Some(passed));
        }
        if self.polygon(polygon).exits() & side.bit() == 0 {
            return Ok(None);
        }
        self.join(polygon.slot, side.bit())?;
        Ok(self
            .seam_portals(polygon, side as u8)
            .and_then(|outgoing| self.walk_among(outgoing, side, near, along)))
    }

    /// The walk among some portals that passes a point, which is given in their cluster's coordinates.
    #[inline(always)]
    fn walk_among(&self, outgoing: PortalRange, side: Side, near: i32, along: f64) -> Option<Passed> {
        // Rounded down and up, without a call: neither is negative here.
        let (under, over) = (along as i32, CLUSTER - (CLUSTER_SIDE - along) as i32);
        for (index, portal) in outgoing.range.clone().zip(outgoing.portals.slice(outgoing.range.clone())) {
            let at = outgoing.portal(index);
            let is_smooth = portal.hints().is_smooth();
            if portal.covers(side, near, under, over)
                && (is_smooth || self.portal(at).traversal.kind.is_walk())
            {
                let to = PolygonRef { slot: outgoing.next, index: outgoing.portals.target(index) };
                let [before, after] = [along - f64::from(portal.low()), f64::from(portal.high()) - along];
                return Some(Passed {
                    at,
                    to,
                    is_smooth,
                    clearance: if before < after { before } else { after },
                });
            }
        }
        None
    }
}
