//! Portals in the world's coordinates.
//!
//! A portal is an interval on a polygon's side through which the body enters another polygon, as a `dtLink` is. Across a
//! ledge or a gap it has a depth, and so a near line and a far one. Clusters store portals packed, and relative to their
//! own corner.

use std::ops::Range;

use glam::{DVec2, IVec2};
use navmesh_build::movement::{GAP_SLACK, JUMP_RUN, SHORT_GAP};
use navmesh_build::units::{CRACK, SLANT, Side, UNIT};
use navmesh_build::{Hints, Packed, Portal, Portals, Traversal, TraversalKind};

use super::{JoinedSeam, LoadedCluster, NavMesh, PolygonRef};
use crate::api::error::Result;
use crate::geometry::xz::{Ends, Line};

/// A portal, unpacked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WorldPortal {
    pub to: PolygonRef,
    pub traversal: Traversal,
    /// The slot that it leaves, whose labels `traversal` has.
    pub slot: u32,
    /// The coordinate of its near line, on the axis of travel.
    pub near: f64,
    /// Its ends on the other axis. For a portal that is a point, they are the x and z of its [foot](Self::foot) instead.
    pub low: f64,
    pub high: f64,
}

/// Where a portal is kept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PortalRef {
    slot: u32,
    index: u32,
    /// The side of its seam, or [`INNER`].
    seam: u8,
}

/// Marks a portal that stays in its cluster. The sides are 0 to 3.
const INNER: u8 = 4;

/// The portals out of a polygon into one cluster.
pub(crate) struct PortalRange<'a> {
    pub portals: &'a Portals,
    pub range: Range<usize>,
    /// The slot that they lead into.
    pub next: u32,
    /// Added to an index, it gives an id that is unique in the mesh.
    pub first_id: u32,
    slot: u32,
    seam: u8,
}

impl PortalRange<'_> {
    #[inline]
    pub fn portal(&self, index: usize) -> PortalRef {
        PortalRef { slot: self.slot, index: index as u32, seam: self.seam }
    }
}

/// The ends of a portal that is no climb, without a branch: which side comes next cannot be predicted.
#[inline(always)]
pub(crate) fn ends_of(portal: Packed, origin: DVec2) -> Ends {
    // For each side, which of `near`, `low` and `high` are the left end's x and z, and the right end's.
    const PICKS: [[u8; 4]; 4] = [[0, 1, 0, 2], [0, 2, 0, 1], [2, 0, 1, 0], [1, 0, 2, 0]];
    let (values, side) = ([portal.near(), portal.low(), portal.high(), 0], portal.hints().side());
    let pick = |at: usize| f64::from(values[usize::from(PICKS[side as usize][at] & 3)]);
    (origin + DVec2::new(pick(0), pick(1)), origin + DVec2::new(pick(2), pick(3)))
}

impl WorldPortal {
    #[inline]
    fn new(from: &LoadedCluster, slot: u32, portal: Portal, next: u32) -> Self {
        let traversal = from.cluster.traversal(&portal);
        let (x, z) = (from.origin.x, from.origin.y);
        let (across, along) = if traversal.side.axis() == 0 { (x, z) } else { (z, x) };
        let (low, high) = if traversal.is_point() { (x + 0.5, z + 0.5) } else { (along, along) };
        Self {
            to: PolygonRef { slot: next, index: portal.to },
            traversal,
            slot,
            near: across + f64::from(portal.near),
            low: low + f64::from(portal.low),
            high: high + f64::from(portal.high),
        }
    }

    #[inline]
    pub fn on_seam(from: &LoadedCluster, slot: u32, joined: &JoinedSeam, portal: usize) -> Self {
        Self::new(from, slot, joined.seam.portals.get(portal), joined.next)
    }

    /// Where it leaves its polygon.
    #[inline]
    pub fn line(&self) -> Line {
        Line { axis: self.traversal.side.axis(), at: self.near, low: self.low, high: self.high }
    }

    /// Where it enters the next.
    #[inline]
    pub fn far_line(&self) -> Line {
        Line { at: self.near + self.sign() * f64::from(self.traversal.depth), ..self.line() }
    }

    /// From the near line to the far one.
    pub fn across(&self) -> DVec2 {
        IVec2::from(self.traversal.side.offset()).as_dvec2() * f64::from(self.traversal.depth)
    }

    /// 1 if crossing it raises the coordinate, and otherwise -1.
    #[inline]
    pub fn sign(&self) -> f64 {
        self.traversal.side.sign().into()
    }

    /// The left and right end of a line that is crossed in this portal's direction.
    #[inline]
    pub fn ends(&self, line: &Line) -> Ends {
        let (low, high) = (line.point(line.low), line.point(line.high));
        if matches!(self.traversal.side, Side::East | Side::North) { (high, low) } else { (low, high) }
    }

    /// For a portal that is a point, its end on the floor.
    pub fn foot(&self) -> DVec2 {
        DVec2::new(self.low, self.high)
    }

    /// How far a body may move sideways between the near line and the far one.
    pub fn slant_limit(&self, radius: i32) -> f64 {
        match self.traversal.kind {
            TraversalKind::Jump => self.jumping_slant_limit(),
            TraversalKind::Walk | TraversalKind::Mount => self.walking_slant_limit(radius),
            TraversalKind::ClimbOn
            | TraversalKind::Climb
            | TraversalKind::ClimbOff
            | TraversalKind::TakeOff
            | TraversalKind::CornerJump => f64::INFINITY,
        }
    }

    /// The slant must widen neither the gap nor the jump beyond what the least able body that makes it can do.
    fn jumping_slant_limit(&self) -> f64 {
        // The ends of a jump lie a little inside their polygons.
        const HAIR: i32 = 4;
        let depth = i32::from(self.traversal.depth);
        if depth <= SHORT_GAP {
            return f64::from(UNIT - HAIR);
        }
        let longest = (depth - GAP_SLACK + UNIT - 1) / UNIT * UNIT + JUMP_RUN - HAIR;
        f64::from(longest.pow(2) - depth.pow(2)).sqrt().min(f64::from(depth - HAIR))
    }

    fn walking_slant_limit(&self, radius: i32) -> f64 {
        match i32::from(self.traversal.depth) {
            0 => f64::INFINITY,
            // Off the slanted edge of a rotated part, where no ledge is much wider than this.
            depth if depth > radius + CRACK => f64::from(CRACK / 2),
            depth => f64::from((radius + SLANT).pow(2) - depth.pow(2)).sqrt(),
        }
    }
}

impl NavMesh {
    /// Loads the clusters that a polygon leads into, which [`NavMesh::seam_portals`] needs.
    #[inline]
    pub fn open(&mut self, polygon: PolygonRef) -> Result<()> {
        self.join(polygon.slot, self.polygon(polygon).exits())
    }

    /// The cluster that a portal leaves, the list that holds it, and the slot that it leads into.
    #[inline]
    fn portal_list(&self, portal: PortalRef) -> (&LoadedCluster, &Portals, u32) {
        let slot = self.loaded_cluster(portal.slot);
        match slot.seams.get(usize::from(portal.seam)) {
            Some(Some(joined)) => (slot, &joined.seam.portals, joined.next),
            _ => (slot, &slot.cluster.portals, portal.slot),
        }
    }

    #[inline]
    pub fn portal(&self, portal: PortalRef) -> WorldPortal {
        let (slot, portals, next) = self.portal_list(portal);
        WorldPortal::new(slot, portal.slot, portals.get(portal.index as usize), next)
    }

    /// One of the portals within a cluster.
    #[inline]
    pub fn inner_portal(&self, slot: u32, index: usize) -> WorldPortal {
        let loaded = self.loaded_cluster(slot);
        WorldPortal::new(loaded, slot, loaded.cluster.portals.get(index), slot)
    }

    #[inline]
    pub fn portal_ends(&self, portal: PortalRef) -> (Ends, Hints) {
        let (slot, portals, _) = self.portal_list(portal);
        let portal = portals.packed(portal.index as usize);
        (ends_of(portal, slot.origin), portal.hints())
    }

    /// The portals out of a polygon into its own cluster.
    #[inline(always)]
    pub fn inner_portals(&self, polygon: PolygonRef) -> PortalRange<'_> {
        let (own, slot) = (self.loaded_cluster(polygon.slot), polygon.slot);
        let (portals, range) = (&own.cluster.portals, own.cluster.portals_of(polygon.index));
        PortalRange { portals, range, next: slot, first_id: own.first_id, slot, seam: INNER }
    }

    /// Those across the seam on a side, if the polygon has been opened to it.
    #[inline(always)]
    pub fn seam_portals(&self, polygon: PolygonRef, side: u8) -> Option<PortalRange<'_>> {
        let JoinedSeam { seam, next, first_id } =
            self.loaded_cluster(polygon.slot).seams.get(usize::from(side))?.as_ref()?;
        let (portals, range) = (&seam.portals, seam.portals_of(polygon.index));
        Some(PortalRange { portals, range, next: *next, first_id: *first_id, slot: polygon.slot, seam: side })
    }

    /// Visits the portals out of a polygon that has been opened.
    pub fn portals(&self, polygon: PolygonRef, mut visit: impl FnMut(WorldPortal)) {
        let sides = (0..4).filter(|side| self.polygon(polygon).exits() >> side & 1 == 1);
        let across = sides.filter_map(|side| self.seam_portals(polygon, side));
        for outgoing in [self.inner_portals(polygon)].into_iter().chain(across) {
            outgoing.range.clone().for_each(|index| visit(self.portal(outgoing.portal(index))));
        }
    }
}
