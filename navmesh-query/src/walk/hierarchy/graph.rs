//! HPA\*'s abstract graph, as far as one search has seen it. It grows a cluster at a time.
//!
//! An abstract node is an exit of a cluster. One inter-cluster edge leads from it into another cluster, and from where
//! that arrives, intra-cluster edges lead to the exits of that cluster.

use navmesh_build::units::Side;

use super::cost_table::CostTables;
use super::entrances::{WorldEntrance, first_exits};
use super::row::RowEdge;
use crate::api::error::Result;
use crate::navmesh::direction::Direction;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::step::Step;
use crate::navmesh::{NavMesh, Place};
use crate::walk::astar::node::{NO_NODE, TIE_BREAK, crossing_cost, is_passable};

/// A cluster with more exits or polygons is left to A\*, since its tables would be too large. Real terrain has some 40
/// and 250.
const MAX_EXITS: usize = 1024;
const MAX_POLYGONS: usize = 60_000;

/// An exit of a cluster, with the best path to it so far.
#[derive(Clone, Copy)]
pub(super) struct AbstractNode {
    /// The cost up to the exit, or [`AbstractNode::CLOSED`].
    g: f32,
    /// [`NO_NODE`] if the path comes straight from the start.
    pub parent: u32,
    slot: u32,
    /// See [`RowEdge::is_crossed`].
    is_crossed: bool,
}

impl AbstractNode {
    /// No cost is negative, so none beats this.
    const CLOSED: f32 = -1.0;

    #[inline]
    pub fn is_improved_by(&self, g: f32) -> bool {
        g < self.g
    }

    /// Takes a better path. It ends with `edge`, and `g` includes that.
    #[inline]
    pub fn improve(&mut self, g: f32, parent: u32, edge: &RowEdge) {
        *self = Self { g, parent, is_crossed: edge.is_crossed(), slot: self.slot };
    }

    /// Closes the node and gives its g, unless it was closed already.
    #[inline]
    pub fn close(&mut self) -> Option<f32> {
        Some(std::mem::replace(&mut self.g, Self::CLOSED)).filter(|&g| g != Self::CLOSED)
    }
}

/// An inter-cluster edge. A link may also end in the cluster that it starts in.
pub(super) struct AbstractEdge {
    /// The slot that it leads into.
    pub next: u32,
    pub cost: f32,
    pub crossing: Crossing,
}

pub(super) enum Crossing {
    /// One of those on a side of a cluster.
    Entrance {
        slot: u32,
        side: Side,
        index: usize,
    },
    Link(Box<OffMeshLink>),
}

impl AbstractEdge {
    pub fn arrival(&self, mesh: &NavMesh) -> Place {
        match self.crossing {
            Crossing::Entrance { slot, side, index } => {
                WorldEntrance::on_side(mesh, slot, side, index).arrival(mesh)
            }
            Crossing::Link(ref link) => link.to,
        }
    }

    pub fn into_step(self, mesh: &NavMesh) -> Step {
        match self.crossing {
            Crossing::Entrance { slot, side, index } => {
                Step::Portal(WorldEntrance::on_side(mesh, slot, side, index).portal)
            }
            Crossing::Link(link) => Step::Link(link),
        }
    }
}

/// Where the nodes of one cluster are.
#[derive(Clone, Copy)]
struct NodeRange {
    /// The index of the node of its first exit.
    first: u32,
    /// See [`first_exits`].
    first_exits: [u16; 5],
}

#[derive(Default)]
pub(super) struct AbstractGraph {
    /// The exits of each cluster are in one run, in the order of their numbers.
    pub nodes: Vec<AbstractNode>,
    /// By slot. `None` until the cluster has been added.
    ranges: Vec<Option<NodeRange>>,
    pub tables: CostTables,
}

impl AbstractGraph {
    /// Forgets all, and keeps the memory.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.ranges.clear();
        self.tables.clear();
    }

    /// Makes sure that a cluster has its nodes, and gives the index of the first. `None` if it is too large.
    #[inline]
    pub fn add_cluster(&mut self, mesh: &mut NavMesh, slot: u32) -> Result<Option<usize>> {
        match self.ranges.get(slot as usize) {
            Some(Some(range)) => Ok(Some(range.first as usize)),
            _ => self.add_new_cluster(mesh, slot),
        }
    }

    fn add_new_cluster(&mut self, mesh: &mut NavMesh, slot: u32) -> Result<Option<usize>> {
        mesh.join(slot, mesh.loaded_cluster(slot).cluster.exit_sides)?;
        if mesh.has_links {
            mesh.link_ends(slot)?;
        }
        let loaded = mesh.loaded_cluster(slot);
        let first_exits = first_exits(loaded);
        let count = first_exits[4] + loaded.link_ends().len();
        if count > MAX_EXITS || loaded.cluster.polygon_count() > MAX_POLYGONS {
            return Ok(None);
        }
        let first = self.nodes.len();
        self.nodes.resize(
            first + count,
            AbstractNode { g: f32::INFINITY, parent: NO_NODE, slot, is_crossed: false },
        );
        self.ranges.resize(mesh.slots.len(), None);
        self.ranges[slot as usize] =
            Some(NodeRange { first: first as u32, first_exits: first_exits.map(|at| at as u16) });
        Ok(Some(first))
    }

    /// A node's slot, and its number among the exits there.
    #[inline]
    pub fn exit_of(&self, node: usize) -> (u32, usize) {
        let slot = self.nodes[node].slot;
        (slot, node - self.range(slot).first as usize)
    }

    #[inline]
    fn range(&self, slot: u32) -> &NodeRange {
        self.ranges[slot as usize].as_ref().expect("a node's cluster has been added")
    }

    /// The inter-cluster edge from a node, unless it is forbidden or leads nowhere.
    #[inline(always)]
    pub fn edge_from(&self, mesh: &mut NavMesh, node: usize) -> Result<Option<AbstractEdge>> {
        let (slot, exit) = self.exit_of(node);
        let first_exits = &self.range(slot).first_exits;
        let group =
            first_exits[1..].iter().map(|&first| usize::from(usize::from(first) <= exit)).sum::<usize>();
        let index = exit - usize::from(first_exits[group]);
        let Some(&side) = Side::ALL.get(group) else { return link_from(mesh, slot, index) };
        let next = mesh.loaded_cluster(slot).seams[group].as_ref().map_or(slot, |joined| joined.next);
        let mut cost = 0.0;
        if !self.nodes[node].is_crossed {
            let portal = WorldEntrance::on_side(mesh, slot, side, index).portal;
            if !is_passable(mesh, &portal) {
                return Ok(None);
            }
            cost = crossing_cost(mesh, &portal) as f32;
        }
        Ok(Some(AbstractEdge { next, cost, crossing: Crossing::Entrance { slot, side, index } }))
    }
}

/// The edge from one of a cluster's ends of links.
#[cold]
fn link_from(mesh: &mut NavMesh, slot: u32, index: usize) -> Result<Option<AbstractEdge>> {
    let end = mesh.loaded_cluster(slot).link_ends()[index].clone();
    let link = if end.leads(Direction::Forward) { mesh.link_from(&end)? } else { None };
    Ok(link.map(|link| AbstractEdge {
        next: link.to.polygon.slot,
        cost: (link.cost() + TIE_BREAK) as f32,
        crossing: Crossing::Link(Box::new(link)),
    }))
}
