//! A portal in the world's coordinates, with both of its polygons.

use glam::{DVec2, IVec2};
use navmesh_build::units::{SLANT, Side, UNIT};
use navmesh_build::{Portal, Way, WayKind};

use super::{Joined, Mesh, PolygonRef, Slot};
use crate::error::Result;
use crate::plan::{Ends, Line};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Door {
    pub to: PolygonRef,
    pub way: Way,
    /// The slot that it leaves, whose labels `way` has.
    pub slot: u32,
    pub near: f64,
    pub low: f64,
    pub high: f64,
}

/// Where a portal is kept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DoorRef {
    slot: u32,
    index: u32,
    /// The side of its seam, or [`INNER`].
    seam: u8,
}

const INNER: u8 = 4;

/// A portal as a search meets it.
pub(crate) struct Opening<'a> {
    pub portal: &'a Portal,
    pub door: DoorRef,
    /// The slot that it leads into.
    pub next: u32,
    /// Unique in the mesh.
    pub id: u32,
}

/// The ends of a portal that is no climb, without a branch: which side comes next cannot be predicted.
#[inline(always)]
pub(crate) fn ends_of(portal: &Portal, side: Side, origin: DVec2) -> Ends {
    // For each side, which of `near`, `low` and `high` are the left end's x and z, and the right end's.
    const PICKS: [[u8; 4]; 4] = [[0, 1, 0, 2], [0, 2, 0, 1], [2, 0, 1, 0], [1, 0, 2, 0]];
    let values = [portal.near, portal.low, portal.high, 0];
    let pick = |at: usize| f64::from(values[usize::from(PICKS[side as usize][at] & 3)]);
    (origin + DVec2::new(pick(0), pick(1)), origin + DVec2::new(pick(2), pick(3)))
}

impl Door {
    #[inline]
    fn new(from: &Slot, slot: u32, portal: &Portal, next: u32) -> Self {
        let way = from.tile.way(portal);
        let (x, z) = (from.origin.x, from.origin.y);
        let (across, along) = if way.side.axis() == 0 { (x, z) } else { (z, x) };
        let (low, high) = if way.is_climb() { (x + 0.5, z + 0.5) } else { (along, along) };
        Self {
            to: PolygonRef { slot: next, index: portal.to },
            way,
            slot,
            near: across + f64::from(portal.near),
            low: low + f64::from(portal.low),
            high: high + f64::from(portal.high),
        }
    }

    #[inline]
    pub fn on_seam(from: &Slot, slot: u32, joined: &Joined, portal: usize) -> Self {
        Self::new(from, slot, &joined.seam.portals[portal], joined.next)
    }

    /// Where it leaves its polygon.
    #[inline]
    pub fn line(&self) -> Line {
        Line { axis: self.way.side.axis(), at: self.near, low: self.low, high: self.high }
    }

    /// Where it enters the next.
    #[inline]
    pub fn far_line(&self) -> Line {
        Line { at: self.near + self.sign() * f64::from(self.way.depth), ..self.line() }
    }

    /// From the near line to the far one.
    pub fn across(&self) -> DVec2 {
        IVec2::from(self.way.side.offset()).as_dvec2() * f64::from(self.way.depth)
    }

    #[inline]
    pub fn sign(&self) -> f64 {
        self.way.side.sign().into()
    }

    /// The left and right end of a line that is crossed in this door's direction.
    #[inline]
    pub fn ends(&self, line: &Line) -> Ends {
        let (low, high) = (line.point(line.low), line.point(line.high));
        if matches!(self.way.side, Side::East | Side::North) { (high, low) } else { (low, high) }
    }

    /// The end of a climb that is on the floor.
    pub fn foot(&self) -> DVec2 {
        DVec2::new(self.low, self.high)
    }

    /// How far a body may move sideways between the near line and the far one.
    pub fn slant_limit(&self, radius: i32) -> f64 {
        match (self.way.kind, i32::from(self.way.depth)) {
            (WayKind::Jump, _) => f64::from(UNIT - 4),
            (_, 0) => f64::INFINITY,
            (_, depth) => f64::from((radius + SLANT).pow(2) - depth.pow(2)).sqrt(),
        }
    }
}

impl Mesh {
    /// Loads the tiles that a polygon leads into, which [`Mesh::openings`] needs.
    #[inline]
    pub fn open(&mut self, polygon: PolygonRef) -> Result<()> {
        self.join(polygon.slot, self.polygon(polygon).exits)
    }

    /// The doors out of a polygon into its own tile.
    #[inline]
    pub fn inner_doors(&self, polygon: PolygonRef) -> impl Iterator<Item = Door> {
        let slot = self.slot(polygon.slot);
        let portals = &slot.tile.portals[slot.tile.portals_of(polygon.index)];
        portals.iter().map(move |portal| Door::new(slot, polygon.slot, portal, polygon.slot))
    }

    /// Those across one seam, if it is loaded.
    #[inline]
    pub fn seam_doors(&self, polygon: PolygonRef, side: usize) -> impl Iterator<Item = Door> {
        let slot = self.slot(polygon.slot);
        slot.seams[side].iter().flat_map(move |joined| {
            joined.seam.portals_of(polygon.index).map(move |at| Door::on_seam(slot, polygon.slot, joined, at))
        })
    }

    #[inline]
    fn portal(&self, door: DoorRef) -> (&Slot, &Portal, u32) {
        let slot = self.slot(door.slot);
        match slot.seams.get(usize::from(door.seam)) {
            Some(Some(joined)) => (slot, &joined.seam.portals[door.index as usize], joined.next),
            _ => (slot, &slot.tile.portals[door.index as usize], door.slot),
        }
    }

    #[inline]
    pub fn door(&self, door: DoorRef) -> Door {
        let (slot, portal, next) = self.portal(door);
        Door::new(slot, door.slot, portal, next)
    }

    #[inline]
    pub fn door_ends(&self, door: DoorRef) -> Ends {
        let (slot, portal, _) = self.portal(door);
        ends_of(portal, slot.tile.way(portal).side, slot.origin)
    }

    /// Visits the portals out of a polygon, and with `across` those on the seams that it has been opened to.
    #[inline(always)]
    pub fn openings(&self, polygon: PolygonRef, across: bool, mut visit: impl FnMut(Opening)) {
        let slot = self.slot(polygon.slot);
        let mut sides = if across { slot.tile.polygon(polygon.index).exits } else { 0 };
        let (mut portals, mut range) = (&*slot.tile.portals, slot.tile.portals_of(polygon.index));
        let (mut next, mut first_id, mut seam) = (polygon.slot, slot.first_id, INNER);
        loop {
            for (portal, index) in portals[range.clone()].iter().zip(range.start as u32..) {
                visit(Opening {
                    portal,
                    door: DoorRef { slot: polygon.slot, index, seam },
                    next,
                    id: first_id + index,
                });
            }
            seam = sides.trailing_zeros() as u8;
            let Some(Some(joined)) = slot.seams.get(usize::from(seam)) else { return };
            (portals, range) = (&joined.seam.portals, joined.seam.portals_of(polygon.index));
            (next, first_id, sides) = (joined.next, joined.first_id, sides & (sides - 1));
        }
    }
}
