//! A part of the component graph with its edges written down, from which a [`Region`] is made or mended.

use std::sync::Arc;

use navmesh_build::CachedCluster;
use navmesh_world::internal::{BlockBox, ChunkCoord, MAX_HALO, TileCoord};
use rustc_hash::{FxHashMap, FxHashSet};

use super::digraph::Digraph;
use super::edges::{follow_inner, follow_links, follow_seam, open_sides, unsent_beside};
use crate::api::error::Result;
use crate::derived::region::{ComponentAt, Region, RegionCluster, RegionEdge, Role};
use crate::navmesh::direction::Direction;
use crate::navmesh::{ComponentRef, NavMesh};

const NO_NODE: u32 = u32::MAX;

/// Its *nodes* are components, numbered in the order in which they were added.
pub(super) struct Explored {
    pub direction: Direction,
    pub nodes: Vec<ComponentRef>,
    /// By the navmesh's number of each component.
    node_by_number: Vec<u32>,
    /// In the direction of the search.
    edges: Vec<[u32; 2]>,
    /// The unsent chunks that each node is next to.
    pub unsent: Vec<(u32, ChunkCoord)>,
    /// The clusters that hold a node, or that were looked into for one.
    slots_read: FxHashSet<u32>,
}

impl Explored {
    pub fn new(direction: Direction) -> Self {
        Self {
            direction,
            nodes: Vec::new(),
            node_by_number: Vec::new(),
            edges: Vec::new(),
            unsent: Vec::new(),
            slots_read: FxHashSet::default(),
        }
    }

    pub fn node_of(&self, mesh: &NavMesh, component: ComponentRef) -> Option<u32> {
        self.node_by_number.get(mesh.component_number(component)).copied().filter(|&node| node != NO_NODE)
    }

    /// The node of a component, which is added if it is new. `None` if it is forbidden.
    #[inline]
    pub fn add(&mut self, mesh: &NavMesh, component: ComponentRef) -> Option<u32> {
        self.node_of(mesh, component).or_else(|| {
            let node = (!mesh.forbids_component(component)).then_some(self.nodes.len() as u32)?;
            self.node_by_number.resize(mesh.components as usize, NO_NODE);
            self.node_by_number[mesh.component_number(component)] = node;
            self.nodes.push(component);
            self.slots_read.insert(component.slot);
            Some(node)
        })
    }

    /// Notes that it depends on a cluster.
    pub fn read(&mut self, slot: u32) {
        self.slots_read.insert(slot);
    }

    /// Adds the edges of a node, and the nodes that they lead to.
    pub fn expand(&mut self, mesh: &mut NavMesh, node: u32) -> Result<()> {
        mesh.context.budget.tick(4)?;
        let component = self.nodes[node as usize];
        let direction = self.direction;
        follow_inner(mesh, component, direction, |mesh, next| self.add_edge(mesh, node, next));
        for side in open_sides(mesh, component, direction) {
            let slot =
                follow_seam(mesh, component, side, direction, |mesh, next| self.add_edge(mesh, node, next))?;
            self.read(slot);
        }
        let beyond_links =
            follow_links(mesh, component, direction, |mesh, next| self.add_edge(mesh, node, next))?;
        self.unsent.extend(unsent_beside(mesh, component).chain(beyond_links).map(|chunk| (node, chunk)));
        Ok(())
    }

    #[inline]
    fn add_edge(&mut self, mesh: &NavMesh, from: u32, to: ComponentRef) {
        if let Some(to) = self.add(mesh, to) {
            self.edges.push([from, to]);
        }
    }

    pub fn graph(&self) -> Digraph {
        Digraph::new(self.nodes.len(), self.edges.iter().copied())
    }

    pub fn reversed_graph(&self) -> Digraph {
        Digraph::new(self.nodes.len(), self.edges.iter().map(|&[from, to]| [to, from]))
    }

    /// Whether a cluster was taken for empty only because the query might not build it.
    pub fn has_gaps(&self, mesh: &NavMesh) -> bool {
        self.slots_read.iter().map(|&slot| mesh.loaded_cluster(slot)).any(|loaded| {
            Arc::ptr_eq(&loaded.cluster, CachedCluster::void())
                && !mesh.context.world.is_void(loaded.at.tile(), mesh.context.rules.body.halo())
        })
    }

    /// The region round its largest strongly connected set, and one component of that core. `is_closed` says that every
    /// node has been expanded.
    pub fn to_region(&self, mesh: &NavMesh, is_closed: bool) -> Option<(Region, ComponentRef)> {
        let graph = self.graph();
        let core = graph.largest_strong_set(&self.reversed_graph());
        let sample = self.nodes[*core.first()? as usize];
        let is_member = graph.closure(core.iter().copied());
        let mut roles: Vec<_> =
            is_member.iter().map(|&is| if is { Role::Member } else { Role::Outside }).collect();
        core.iter().for_each(|&node| roles[node as usize] = Role::Core);
        let mut region = Region {
            direction: self.direction,
            is_closed,
            clusters: FxHashMap::default(),
            stamps: FxHashMap::default(),
            links_stamp: mesh.context.world.links_stamp(),
            link_end_stamps: FxHashMap::default(),
            members: 0,
            unsent: Default::default(),
            bytes: 0,
        };
        self.write_into(mesh, &mut region, &roles);
        Some((region, sample))
    }

    /// Adds the nodes that are members to a region, with their edges. `roles` has one for each node. The region must have
    /// no other version of a cluster that was read, and no edges yet of a node that was expanded.
    pub fn write_into(&self, mesh: &NavMesh, region: &mut Region, roles: &[Role]) {
        let mut by_slot: Vec<Option<RegionCluster>> = vec![None; mesh.slots.len()];
        for &slot in &self.slots_read {
            let loaded = mesh.loaded_cluster(slot);
            let blank = || RegionCluster {
                id: 0,
                roles: vec![Role::Outside; loaded.cluster.components.len()],
                members: 0,
                edges: Vec::new(),
                unsent: Vec::new(),
            };
            let known = region.clusters.remove(&loaded.at).map_or_else(blank, Arc::unwrap_or_clone);
            by_slot[slot as usize] = Some(RegionCluster { id: loaded.cluster.id(), ..known });
            note_tile(mesh, region, loaded.at.tile());
        }
        let mut update = |node: u32, change: &dyn Fn(&mut RegionCluster, u32)| {
            let ComponentRef { slot, index } = self.nodes[node as usize];
            if let Some(cluster) =
                by_slot[slot as usize].as_mut().filter(|_| roles[node as usize] != Role::Outside)
            {
                change(cluster, index);
            }
        };
        for (node, &role) in (0..).zip(roles) {
            update(node, &|cluster, index| cluster.roles[index as usize] = role);
        }
        for &[from, to] in &self.edges {
            let to = component_at(mesh, self.nodes[to as usize]);
            update(from, &|cluster, from| cluster.edges.push(RegionEdge { from, to }));
        }
        for &(node, chunk) in &self.unsent {
            update(node, &|cluster, _| cluster.unsent.push(chunk));
        }
        for (loaded, cluster) in mesh.slots.iter().zip(by_slot) {
            let Some(mut cluster) = cluster else { continue };
            cluster.members = cluster.roles.iter().filter(|&&role| role != Role::Outside).count();
            cluster.unsent.sort_unstable();
            cluster.unsent.dedup();
            region.clusters.insert(loaded.at, Arc::new(cluster));
        }
        region.add_up();
    }
}

pub(super) fn component_at(mesh: &NavMesh, component: ComponentRef) -> ComponentAt {
    ComponentAt { cluster: mesh.loaded_cluster(component.slot).at, index: component.index }
}

/// The stamp that a tile's clusters have in this query.
#[inline]
pub(super) fn tile_stamp(mesh: &NavMesh, tile: TileCoord) -> u64 {
    let stamps = mesh.context.world.stamps(tile, mesh.context.rules.body.halo());
    if mesh.context.costs.names_blocks() { stamps.names } else { stamps.shape }
}

/// Makes a region depend on a tile, and on all that decides where the links near that tile begin and end.
fn note_tile(mesh: &NavMesh, region: &mut Region, tile: TileCoord) {
    if region.stamps.insert(tile, tile_stamp(mesh, tile)).is_some() || !mesh.has_links {
        return;
    }
    let world = &mesh.context.world;
    let ends = world.links_near(tile).into_iter().flat_map(|link| [link.from, link.to]);
    for tile in ends.flat_map(|end| BlockBox::around(end, end).tiles(MAX_HALO)) {
        region.link_end_stamps.insert(tile, world.stamps(tile, MAX_HALO).names);
    }
}
