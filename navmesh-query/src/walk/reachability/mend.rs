//! Brings a [`Region`] from one snapshot to another, by searching only round the clusters that differ.
//!
//! A path between two members outside those clusters can only have broken where it went through them. If the two ends of
//! each such passage are still connected, then those members and the core are as they were. The other members of the new
//! region are what the members beside the change now lead to.

use std::sync::Arc;

use navmesh_world::internal::{ChunkCoord, MAX_HALO};
use rustc_hash::{FxHashMap, FxHashSet};

use super::explored::{Explored, component_at, tile_stamp};
use crate::api::error::Result;
use crate::derived::region::{ComponentAt, Region, Role};
use crate::navmesh::{ComponentRef, NavMesh};

/// The most components that may join a region outside the changed clusters. More mean that it has been opened.
const MAX_GROWTH: usize = 256;

/// A region as it is in the query's snapshot. `None` if it takes a new search to tell.
pub(super) fn up_to_date(mesh: &mut NavMesh, region: &Arc<Region>) -> Result<Option<Arc<Region>>> {
    let world = &mesh.context.world;
    if region.links_stamp != world.links_stamp()
        || region.link_end_stamps.iter().any(|(&tile, &stamp)| world.stamps(tile, MAX_HALO).names != stamp)
    {
        return Ok(None);
    }
    let stamps = region.stamps.iter().filter(|&(&tile, &stamp)| tile_stamp(mesh, tile) != stamp);
    let edited: Vec<_> = stamps.map(|(&tile, _)| tile).collect();
    if edited.is_empty() {
        return Ok(Some(region.clone()));
    }
    // Looking at them may mean rebuilding them, for a trip that does not need them all.
    if 2 * edited.len() > region.stamps.len().max(8) {
        return Ok(None);
    }

    let mut explored = Explored::new(region.direction);
    let mut changed = FxHashSet::default();
    for at in edited.iter().flat_map(|tile| tile.blocks(0).chunks()) {
        let Some(known) = region.clusters.get(&at) else { continue };
        let slot = mesh.load(at)?;
        explored.read(slot);
        if mesh.loaded_cluster(slot).cluster.id() != known.id {
            changed.insert(at);
        }
    }
    Mend { earlier: region, changed, explored }.run(mesh)
}

struct Mend<'a> {
    earlier: &'a Region,
    changed: FxHashSet<ChunkCoord>,
    /// The new graph in and round them.
    explored: Explored,
}

impl Mend<'_> {
    fn run(mut self, mesh: &mut NavMesh) -> Result<Option<Arc<Region>>> {
        let rim = self.rim();
        if !self.explore(mesh, &rim)? || self.explored.has_gaps(mesh) || !self.passages_hold(mesh, &rim) {
            return Ok(None);
        }
        let mut region = self.earlier.clone();
        for at in &self.changed {
            region.clusters.remove(at);
        }
        if !region.clusters.values().any(|cluster| cluster.roles.contains(&Role::Core)) {
            return Ok(None);
        }
        for at in &rim {
            region.clusters.entry(*at).and_modify(|cluster| Arc::make_mut(cluster).edges.clear());
        }
        // The core leads to every node, so those that lead back to it are of it.
        let nodes = (0..).zip(&self.explored.nodes);
        let in_core = nodes.filter(|&(_, &component)| self.role(component_at(mesh, component)) == Role::Core);
        let leads_to_core = self.explored.reversed_graph().closure(in_core.map(|(node, _)| node));
        let roles: Vec<_> =
            leads_to_core.iter().map(|&does| if does { Role::Core } else { Role::Member }).collect();
        self.explored.write_into(mesh, &mut region, &roles);
        Ok(Some(Arc::new(region)))
    }

    /// A component's role as far as it is known to have lasted.
    fn role(&self, component: ComponentAt) -> Role {
        if self.changed.contains(&component.cluster) { Role::Outside } else { self.earlier.role(component) }
    }

    /// The region's unchanged clusters among the eight round each changed one.
    fn rim(&self) -> FxHashSet<ChunkCoord> {
        let around = self.changed.iter().flat_map(|at| at.blocks().widened(1).chunks());
        around.filter(|at| !self.changed.contains(at) && self.earlier.clusters.contains_key(at)).collect()
    }

    /// Expands the members in the rim, and whatever new they lead to. False if that is too much.
    fn explore(&mut self, mesh: &mut NavMesh, rim: &FxHashSet<ChunkCoord>) -> Result<bool> {
        for at in rim {
            let slot = mesh.load(*at)?;
            for (index, &role) in (0..).zip(&self.earlier.clusters[at].roles) {
                if role != Role::Outside {
                    self.explored.add(mesh, ComponentRef { slot, index });
                }
            }
        }
        let mut growth = 0;
        let mut node = 0;
        while let Some(&component) = self.explored.nodes.get(node) {
            let component = component_at(mesh, component);
            let is_near = rim.contains(&component.cluster) || self.changed.contains(&component.cluster);
            let is_growth = !is_near && self.earlier.is_closed && self.role(component) == Role::Outside;
            growth += usize::from(is_growth);
            if growth > MAX_GROWTH {
                return Ok(false);
            }
            if is_near || is_growth {
                self.explored.expand(mesh, node as u32)?;
            }
            node += 1;
        }
        Ok(true)
    }

    /// Whether each member in the rim still leads to all that it led to through the changed clusters.
    fn passages_hold(&self, mesh: &NavMesh, rim: &FxHashSet<ChunkCoord>) -> bool {
        // The old edges into and out of the changed clusters, by the component that they leave.
        let mut successors = FxHashMap::<ComponentAt, Vec<ComponentAt>>::default();
        for &cluster in rim.iter().chain(&self.changed) {
            let touches_change =
                |to: ComponentAt| [cluster, to.cluster].iter().any(|at| self.changed.contains(at));
            for edge in self.earlier.clusters[&cluster].edges.iter().filter(|edge| touches_change(edge.to)) {
                successors.entry(ComponentAt { cluster, index: edge.from }).or_default().push(edge.to);
            }
        }
        let node_of = |component: ComponentAt| {
            let slot = mesh.loaded(component.cluster)?;
            self.explored.node_of(mesh, ComponentRef { slot, index: component.index })
        };
        let graph = self.explored.graph();
        successors.iter().filter(|(start, _)| rim.contains(&start.cluster)).all(|(&start, first_steps)| {
            let is_reached = graph.closure(node_of(start));
            let mut seen = FxHashSet::default();
            let mut stack = first_steps.clone();
            while let Some(component) = stack.pop() {
                if !self.changed.contains(&component.cluster) {
                    if !node_of(component).is_some_and(|node| is_reached[node as usize]) {
                        return false;
                    }
                } else if seen.insert(component) {
                    stack.extend(successors.get(&component).into_iter().flatten());
                }
            }
            true
        })
    }
}
