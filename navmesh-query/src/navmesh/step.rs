//! A move from one polygon to another: through a portal, or along an off-mesh link.

use super::PolygonRef;
use super::off_mesh_links::OffMeshLink;
use super::portal::WorldPortal;

/// The move from one polygon of a corridor to the next.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Portal(WorldPortal),
    Link(Box<OffMeshLink>),
}

impl Step {
    /// The polygon that it leads to.
    #[inline]
    pub fn to(&self) -> PolygonRef {
        match self {
            Self::Portal(portal) => portal.to,
            Self::Link(link) => link.to.polygon,
        }
    }
}
