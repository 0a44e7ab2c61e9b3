//! A portal in the world's coordinates, with both of its polygons.

use glam::DVec2;
use navmesh_build::units::{SLANT, Side, UNIT};
use navmesh_build::{Portal, Way, WayKind};

use super::{Mesh, PolygonRef, Slot};
use crate::error::Result;
use crate::plan::Line;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Door {
    pub to: PolygonRef,
    pub way: Way,
    /// Unique in the mesh.
    pub id: u32,
    /// The slot that it leaves, whose labels `way` has.
    pub slot: u32,
    pub near: f64,
    pub low: f64,
    pub high: f64,
}

impl Door {
    #[inline]
    fn new(from: &Slot, slot: u32, portal: &Portal, next: u32, id: u32) -> Self {
        let way = from.tile.way(portal);
        let (x, z) = (from.origin.x, from.origin.y);
        let (across, along) = if way.side.axis() == 0 { (x, z) } else { (z, x) };
        let (low, high) = if way.is_climb() { (x + 0.5, z + 0.5) } else { (along, along) };
        Self {
            to: PolygonRef { slot: next, index: portal.to },
            way,
            id,
            slot,
            near: across + f64::from(portal.near),
            low: low + f64::from(portal.low),
            high: high + f64::from(portal.high),
        }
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

    #[inline]
    pub fn sign(&self) -> f64 {
        self.way.side.sign().into()
    }

    /// The left and right end of a line that is crossed in this door's direction.
    #[inline]
    pub fn ends(&self, line: &Line) -> (DVec2, DVec2) {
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
    /// Loads the tiles that a polygon leads into, which [`Mesh::doors`] needs.
    #[inline]
    pub fn open(&mut self, polygon: PolygonRef) -> Result<()> {
        self.join(polygon.slot, self.polygon(polygon).exits)
    }

    /// The doors out of a polygon into its own tile.
    #[inline]
    pub fn inner_doors(&self, polygon: PolygonRef) -> impl Iterator<Item = Door> {
        let slot = self.slot(polygon.slot);
        let range = slot.tile.portals_of(polygon.index);
        let portals = slot.tile.portals[range.clone()].iter().zip(slot.first_id + range.start as u32..);
        portals.map(move |(portal, id)| Door::new(slot, polygon.slot, portal, polygon.slot, id))
    }

    /// Those across one seam, if it is loaded.
    #[inline]
    pub fn seam_doors(&self, polygon: PolygonRef, side: usize) -> impl Iterator<Item = Door> {
        let slot = self.slot(polygon.slot);
        slot.seams[side].iter().flat_map(move |joined| {
            let door = move |at: usize| {
                Door::new(
                    slot,
                    polygon.slot,
                    &joined.seam.portals[at],
                    joined.next,
                    joined.first_id + at as u32,
                )
            };
            joined.seam.portals_of(polygon.index).map(door)
        })
    }

    /// Visits every door out of a polygon that has been opened.
    #[inline]
    pub fn doors(&self, polygon: PolygonRef, mut visit: impl FnMut(Door)) {
        self.inner_doors(polygon).for_each(&mut visit);
        let mut sides = self.polygon(polygon).exits;
        while sides != 0 {
            self.seam_doors(polygon, sides.trailing_zeros() as usize).for_each(&mut visit);
            sides &= sides - 1;
        }
    }
}
