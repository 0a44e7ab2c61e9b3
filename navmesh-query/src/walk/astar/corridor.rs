//! The corridor: the chain of polygons that A\* finds, which `straighten/` turns into waypoints.

use super::node::{Node, Via};
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::step::Step;
use crate::navmesh::{NavMesh, Place};

/// The polygons from a start to an end, as the steps between them.
#[derive(Clone, Debug)]
pub(crate) struct Corridor {
    pub start: Place,
    pub steps: Vec<Step>,
    pub end: Place,
    /// The index of the request's target that `end` satisfies.
    pub target: usize,
}

impl Corridor {
    /// Its off-mesh links, in order.
    pub fn links(&self) -> Vec<OffMeshLink> {
        let links = self.steps.iter().filter_map(|step| match step {
            Step::Link(link) => Some((**link).clone()),
            Step::Portal(_) => None,
        });
        links.collect()
    }
}

/// Reconstructs the steps that lead to the closed node at `last`, by following its parents.
pub(super) fn steps_to(mesh: &NavMesh, closed: &[Node], last: u32, links: &[OffMeshLink]) -> Vec<Step> {
    let chain = std::iter::successors(closed.get(last as usize), |node| closed.get(node.parent as usize));
    let mut steps = Vec::with_capacity(chain.clone().count());
    steps.extend(chain.filter_map(|node| match node.via {
        Via::Start | Via::Seam(_) => None,
        Via::Straight(portal) | Via::Bend(portal) | Via::FixedBend(portal) | Via::Climb(portal) => {
            Some(Step::Portal(mesh.portal(portal)))
        }
        Via::Link(link) => Some(Step::Link(Box::new(links[link as usize].clone()))),
    }));
    steps.reverse();
    steps
}
