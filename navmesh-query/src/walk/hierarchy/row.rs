//! HPA\*'s intra-cluster edges from one place: the cost to each exit that can be reached without leaving the cluster,
//! and the corridor that has that cost.

use crate::navmesh::NavMesh;
use crate::navmesh::step::Step;

/// The branch before the first portal of a corridor.
pub(super) const ROOT: u16 = u16::MAX;

#[derive(Clone, Copy)]
pub(super) struct RowEdge {
    /// Up to the exit, and through it if [`RowEdge::is_crossed`].
    pub cost: f32,
    /// Where that is, in the cluster's coordinates.
    pub point: [i16; 2],
    /// The exit's number, under [`RowEdge::CROSSED`].
    exit: u16,
    /// The last branch of the corridor, or [`ROOT`].
    last: u16,
}

impl RowEdge {
    const CROSSED: u16 = 1 << 15;

    pub fn new(exit: usize, is_crossed: bool, point: [i16; 2], cost: f32, last: u16) -> Self {
        Self { cost, point, exit: exit as u16 | if is_crossed { Self::CROSSED } else { 0 }, last }
    }

    #[inline]
    pub fn exit(&self) -> usize {
        usize::from(self.exit & !Self::CROSSED)
    }

    /// Whether the inter-cluster edge after it is allowed and counted already. That is so for nearly every entrance,
    /// and spares the search from reading the seam.
    #[inline]
    pub fn is_crossed(&self) -> bool {
        self.exit & Self::CROSSED != 0
    }
}

/// One portal in the tree of a row's corridors.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    /// An index into the cluster's portals.
    pub portal: u32,
    /// The branch before it, or [`ROOT`].
    pub parent: u16,
}

pub(super) struct Row {
    pub edges: Box<[RowEdge]>,
    /// The number of the exit that leads straight back through the entrance that the row starts at, if there is one.
    pub way_back: Option<u16>,
    pub tree: Box<[Branch]>,
}

impl Row {
    /// Appends the corridor to an exit, the last step first.
    pub fn push_steps_back(&self, mesh: &NavMesh, slot: u32, exit: usize, steps: &mut Vec<Step>) {
        let mut last = self.edges.iter().find(|edge| edge.exit() == exit).map_or(ROOT, |edge| edge.last);
        while let Some(branch) = self.tree.get(usize::from(last)) {
            steps.push(Step::Portal(mesh.inner_portal(slot, branch.portal as usize)));
            last = branch.parent;
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.edges) + size_of_val(&*self.tree)
    }
}
