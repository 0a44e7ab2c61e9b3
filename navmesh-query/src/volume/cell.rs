//! The vertices of the graph that flight and swimming search, and the places and goals in them.

use glam::DVec3;

use crate::navmesh::PolygonRef;

/// A free box of a loaded section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct BoxRef {
    /// The index of the section, in the order in which the query loaded them.
    pub section: u32,
    pub index: u32,
}

/// A convex region: the body can go straight from any place in it to any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cell {
    /// Air for a flyer, and water for a swimmer.
    Free(BoxRef),
    /// A polygon of the navmesh. Only a swimmer has these.
    Ground(PolygonRef),
}

impl Cell {
    pub fn free_box(self) -> Option<BoxRef> {
        match self {
            Self::Free(free_box) => Some(free_box),
            Self::Ground(_) => None,
        }
    }

    pub fn is_ground(self) -> bool {
        self.free_box().is_none()
    }
}

/// A point, and the cell that it is in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Location {
    pub cell: Cell,
    pub point: DVec3,
}

/// Where a search may end: a point in a cell, or without a cell, anywhere in a sphere.
#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    pub point: DVec3,
    pub cell: Option<Cell>,
    pub radius: f64,
    /// The index of the query's target that it stands for.
    pub target: usize,
}

impl Goal {
    pub fn at(location: Location, target: usize) -> Self {
        Self { point: location.point, cell: Some(location.cell), radius: 0.0, target }
    }

    /// A point that may be in no cell.
    pub fn point(point: DVec3, target: usize) -> Self {
        Self { point, cell: None, radius: 0.0, target }
    }

    pub fn is_sphere(&self) -> bool {
        self.cell.is_none()
    }

    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        (point.distance(self.point) - self.radius).max(0.0)
    }

    /// The first of those that are nearest to a point.
    #[inline]
    pub fn nearest(goals: &[Self], point: DVec3) -> Option<Self> {
        goals.iter().min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).copied()
    }
}
