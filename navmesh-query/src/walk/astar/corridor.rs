//! What a search over polygons finds.

use super::node::{Node, Via};
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{NavMesh, Place};

/// One step of a corridor.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Portal(WorldPortal),
    Link(Box<OffMeshLink>),
}

/// The polygons from a start to an end, as the steps between them.
#[derive(Clone, Debug)]
pub(crate) struct Corridor {
    pub start: Place,
    pub steps: Vec<Step>,
    pub end: Place,
    pub target: usize,
}

/// The steps that lead to a node.
pub(crate) fn trace(mesh: &NavMesh, nodes: &[Node], last: u32, hops: &[OffMeshLink]) -> Vec<Step> {
    let chain = std::iter::successors(nodes.get(last as usize), |node| nodes.get(node.parent as usize));
    let mut steps = Vec::with_capacity(chain.clone().count());
    steps.extend(chain.filter_map(|node| match node.via {
        Via::Start | Via::Border(_) => None,
        Via::Open(portal) | Via::Bend(portal) | Via::Bent(portal) | Via::Climb(portal) => {
            Some(Step::Portal(mesh.portal(portal)))
        }
        Via::Link(hop) => Some(Step::Link(Box::new(hops[hop as usize].clone()))),
    }));
    steps.reverse();
    steps
}
