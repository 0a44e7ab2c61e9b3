//! HPA\*'s abstract graph, as far as one search has seen it. It grows a tile at a time.
//!
//! An abstract node is an exit of a tile. One inter-cluster edge leads from it into another tile, and from where that
//! arrives, intra-cluster edges lead to each exit of that tile.

use std::sync::Arc;

use super::cost_table::{CostRow, CostTable};
use super::dijkstra::TileDijkstra;
use super::entrances::{WorldEntrance, entrance_count, exit_count};
use crate::api::error::Result;
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::astar::goal::Goal;
use crate::walk::astar::node::{NO_NODE, TIE_BREAK, crossing_cost, is_passable};

/// A tile with more exits is left to A\*, since its tables would be too large. Real terrain has some 50.
const MAX_EXITS: usize = 1024;

/// An exit of a tile, with the best path to it so far.
#[derive(Clone, Copy)]
pub(super) struct AbstractNode {
    /// The cost up to the exit. Once the node is closed this holds −1 − g, which no new path can beat.
    g: f32,
    /// [`NO_NODE`] if the path comes straight from the start.
    pub parent: u32,
    slot: u32,
}

impl AbstractNode {
    /// Takes a path if it is the best so far, and tells whether it was.
    #[inline]
    pub fn improve(&mut self, g: f32, parent: u32) -> bool {
        let is_better = g < self.g;
        if is_better {
            self.g = g;
            self.parent = parent;
        }
        is_better
    }

    /// Closes the node and gives its g, unless it was closed already.
    #[inline]
    pub fn close(&mut self) -> Option<f64> {
        let g = self.g;
        if g < 0.0 {
            return None;
        }
        self.g = -1.0 - g;
        Some(g.into())
    }

    /// The g of a node that has been closed.
    pub fn closed_g(&self) -> f64 {
        -1.0 - f64::from(self.g)
    }
}

/// An inter-cluster edge. A link may also end in the tile that it starts in.
pub(super) enum AbstractEdge {
    Entrance(WorldEntrance),
    Link(Box<OffMeshLink>),
}

impl AbstractEdge {
    /// The polygon that it leads to.
    #[inline]
    pub fn to(&self) -> PolygonRef {
        match self {
            Self::Entrance(entrance) => entrance.portal.to,
            Self::Link(link) => link.to.polygon,
        }
    }

    pub fn arrival(&self, mesh: &NavMesh) -> Place {
        match self {
            Self::Entrance(entrance) => entrance.arrival(mesh),
            Self::Link(link) => link.to,
        }
    }

    #[inline]
    pub fn cost(&self, mesh: &NavMesh) -> f64 {
        match self {
            Self::Entrance(entrance) => crossing_cost(mesh, &entrance.portal),
            Self::Link(link) => link.cost() + TIE_BREAK,
        }
    }
}

/// What the graph holds of one tile.
#[derive(Clone, Default)]
struct Cluster {
    /// The index of the node of its first exit. `None` until the tile has been added.
    first_node: Option<usize>,
    /// The index of the node of its first link's end.
    first_link_node: usize,
    /// The tables that have been fetched, by the direction in which their entrances are crossed.
    after_entrances: [Option<Arc<CostTable>>; 4],
    after_links: Option<Arc<CostTable>>,
    /// For each component, whether it may lead to the goal without leaving the tile. Empty until it is needed.
    leads_to_goal: Vec<bool>,
}

#[derive(Default)]
pub(super) struct AbstractGraph {
    /// The exits of each tile are in one run, in the order of their numbers.
    pub nodes: Vec<AbstractNode>,
    /// By slot.
    clusters: Vec<Cluster>,
    dijkstra: TileDijkstra,
}

impl AbstractGraph {
    /// With room for a trip of some hundreds of blocks.
    pub fn for_trip() -> Self {
        Self { nodes: Vec::with_capacity(2048), clusters: Vec::with_capacity(64), ..Self::default() }
    }

    /// Makes sure that a tile has its nodes, and gives the index of the first. `None` if it has too many exits.
    #[inline]
    pub fn add_tile(&mut self, mesh: &mut NavMesh, slot: u32) -> Result<Option<usize>> {
        if let Some(known) = self.clusters.get(slot as usize).and_then(|cluster| cluster.first_node) {
            return Ok(Some(known));
        }
        mesh.join(slot, mesh.loaded_tile(slot).tile.exit_sides)?;
        if mesh.has_links {
            mesh.link_ends(slot)?;
        }
        let count = exit_count(mesh.loaded_tile(slot));
        if count > MAX_EXITS {
            return Ok(None);
        }
        let first = self.nodes.len();
        self.nodes.resize(first + count, AbstractNode { g: f32::INFINITY, parent: NO_NODE, slot });
        self.clusters.resize(mesh.slots.len(), Cluster::default());
        let cluster = &mut self.clusters[slot as usize];
        cluster.first_node = Some(first);
        cluster.first_link_node = first + entrance_count(mesh.loaded_tile(slot));
        Ok(Some(first))
    }

    /// The inter-cluster edge from a node, unless it is forbidden or leads nowhere.
    #[inline(always)]
    pub fn edge_from(&self, mesh: &mut NavMesh, node: usize) -> Result<Option<AbstractEdge>> {
        let slot = self.nodes[node].slot;
        let cluster = &self.clusters[slot as usize];
        if let Some(index) = node.checked_sub(cluster.first_link_node) {
            let end = mesh.loaded_tile(slot).link_ends()[index].clone();
            return Ok(mesh.link_from(&end)?.map(|link| AbstractEdge::Link(Box::new(link))));
        }
        let entrance = WorldEntrance::numbered(mesh, slot, node - cluster.first_node.unwrap_or_default());
        Ok(is_passable(mesh, &entrance.portal).then_some(AbstractEdge::Entrance(entrance)))
    }

    /// The intra-cluster costs from where an edge arrives, in a tile that has been added. `None` if the edge is a link
    /// whose end the tile does not list.
    #[inline]
    pub fn costs_after(&mut self, mesh: &mut NavMesh, edge: &AbstractEdge) -> Result<Option<CostRow>> {
        let slot = edge.to().slot;
        let cluster = &mut self.clusters[slot as usize];
        let (table, row) = match edge {
            AbstractEdge::Entrance(entrance) => {
                let known = &mut cluster.after_entrances[entrance.portal.traversal.side as usize];
                (known.get_or_insert_with(|| CostTable::after_seam(mesh, entrance)), entrance.index_on_seam)
            }
            AbstractEdge::Link(link) => {
                let ends = mesh.loaded_tile(slot).link_ends();
                let Some(row) = ends.iter().position(|end| end.place == link.to) else { return Ok(None) };
                (cluster.after_links.get_or_insert_with(|| CostTable::after_links(mesh, slot)), row)
            }
        };
        table.row(mesh, row, |mesh| edge.arrival(mesh), &mut self.dijkstra).map(Some)
    }

    /// False if a search for the goal from a polygon would only go through its tile in vain.
    pub fn may_lead_to_goal(&mut self, mesh: &NavMesh, goal: &Goal, from: PolygonRef) -> bool {
        let tile = &mesh.loaded_tile(from.slot).tile;
        let leads_to_goal = &mut self.clusters[from.slot as usize].leads_to_goal;
        if leads_to_goal.is_empty() {
            // A ball may touch any component. From a place, flood backward over the tile's components.
            leads_to_goal.resize(tile.components.len(), !goal.balls.is_empty());
            let polygons = goal.places.iter().map(|end| end.place.polygon);
            let in_tile = polygons.filter(|polygon| polygon.slot == from.slot);
            let mut stack: Vec<u32> = in_tile.map(|polygon| mesh.polygon(polygon).component()).collect();
            while let Some(component) = stack.pop() {
                if !std::mem::replace(&mut leads_to_goal[component as usize], true) {
                    stack.extend(tile.edges.entering(component).map(|edge| edge.from));
                }
            }
        }
        leads_to_goal[mesh.polygon(from).component() as usize]
    }
}
