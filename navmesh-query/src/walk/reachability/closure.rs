//! The closure of one end of a trip: all that the start leads to, or all that leads to the goal.
//!
//! It is searched a component at a time. When the search enters the core of a cached [`Region`], it takes in that whole
//! region at once. That changes how soon it is done, and never what it finds.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::Arc;

use glam::DVec2;
use navmesh_world::internal::ChunkCoord;

use super::explored::{Explored, component_at, tile_stamp};
use super::mend::up_to_date;
use crate::api::error::{QueryError, Result};
use crate::derived::keys::RegionsKey;
use crate::derived::region::{Region, Role};
use crate::geometry::tolerances::SCALE;
use crate::navmesh::direction::Direction;
use crate::navmesh::{ComponentRef, NavMesh};

/// A search that has to expand more components than this gives up on regions, and becomes one itself.
const MAX_BESIDE_REGION: usize = 256;

pub(super) struct Closure {
    explored: Explored,
    /// The search is greedy best-first towards this point.
    aim: DVec2,
    /// Nodes, each after its distance from the aim in blocks.
    open: BinaryHeap<Reverse<(u32, u32)>>,
    expansions: usize,
    /// The cached regions of its direction that have not been tried.
    candidates: Vec<Arc<Region>>,
    /// The one that it has taken in.
    region: Option<Arc<Region>>,
    /// How many nodes are members of that region, and those of them that were therefore not expanded.
    shared: usize,
    skipped: Vec<Reverse<(u32, u32)>>,
}

/// A component's role in a region that may describe another snapshot. `None` if its cluster differs there.
pub(super) fn known_role(mesh: &NavMesh, region: &Region, component: ComponentRef) -> Option<Role> {
    let loaded = mesh.loaded_cluster(component.slot);
    let Some(known) = region.clusters.get(&loaded.at) else { return Some(Role::Outside) };
    let tile = loaded.at.tile();
    let is_same =
        known.id == loaded.cluster.id() || region.stamps.get(&tile) == Some(&tile_stamp(mesh, tile));
    known.roles.get(component.index as usize).copied().filter(|_| is_same)
}

impl Closure {
    pub fn new(
        mesh: &NavMesh,
        direction: Direction,
        seeds: &[ComponentRef],
        aim: DVec2,
        regions: &[Arc<Region>],
    ) -> Self {
        let mut closure = Self {
            explored: Explored::new(direction),
            aim,
            open: BinaryHeap::new(),
            expansions: 0,
            candidates: regions.iter().filter(|region| region.direction == direction).cloned().collect(),
            region: None,
            shared: 0,
            skipped: Vec::new(),
        };
        for &seed in seeds {
            closure.explored.add(mesh, seed);
        }
        closure.open_from(mesh, 0);
        closure
    }

    pub fn is_complete(&self) -> bool {
        self.open.is_empty()
    }

    /// How many components it is known to have: all of them, once it is complete.
    pub fn size(&self) -> usize {
        self.explored.nodes.len() - self.shared + self.region.as_ref().map_or(0, |region| region.members)
    }

    /// The chunks that would have to be sent for a complete closure to grow.
    pub fn unsent(&self) -> BTreeSet<ChunkCoord> {
        let mut unsent = self.region.as_ref().map(|region| region.unsent.clone()).unwrap_or_default();
        unsent.extend(self.explored.unsent.iter().map(|&(_, chunk)| chunk));
        unsent
    }

    /// Whether it is known to share a component with another closure. Only the nodes of each are compared with the other.
    pub fn meets(&self, mesh: &NavMesh, other: &Self) -> bool {
        other.has_any(mesh, &self.explored.nodes) || self.has_any(mesh, &other.explored.nodes)
    }

    fn has_any(&self, mesh: &NavMesh, components: &[ComponentRef]) -> bool {
        components
            .iter()
            .any(|&one| self.explored.node_of(mesh, one).is_some() || self.is_in_region(mesh, one))
    }

    #[inline]
    fn is_in_region(&self, mesh: &NavMesh, component: ComponentRef) -> bool {
        self.region.as_ref().is_some_and(|region| region.role(component_at(mesh, component)) != Role::Outside)
    }

    /// Deals with the next open node, and tells whether that showed it to meet another closure. After an
    /// error it lacks some edges of that node.
    pub fn step(&mut self, mesh: &mut NavMesh, other: &Self) -> Result<bool> {
        let Some(&entry @ Reverse((_, node))) = self.open.peek() else { return Ok(false) };
        let component = self.explored.nodes[node as usize];
        if self.enter_region(mesh, component)? {
            return Ok(self.meets(mesh, other));
        }
        if self.region.as_ref().is_some_and(|region| region.is_closed) && self.is_in_region(mesh, component) {
            self.open.pop();
            self.skipped.push(entry);
            return Ok(false);
        }
        let first_new = self.explored.nodes.len();
        self.open.pop();
        let expansion = self.explored.expand(mesh, node);
        self.open_from(mesh, first_new);
        expansion?;
        self.expansions += 1;
        if self.expansions == MAX_BESIDE_REGION {
            self.candidates.clear();
            self.region = None;
            self.shared = 0;
            self.open.extend(self.skipped.drain(..));
        }
        Ok(other.has_any(mesh, &self.explored.nodes[first_new..]))
    }

    /// Opens the nodes from one on.
    fn open_from(&mut self, mesh: &NavMesh, first: usize) {
        for (node, &component) in (first as u32..).zip(&self.explored.nodes[first..]) {
            let blocks_to_aim = (mesh.component_area(component).distance(self.aim) / SCALE) as u32;
            self.open.push(Reverse((blocks_to_aim, node)));
            self.shared += usize::from(self.is_in_region(mesh, component));
        }
    }

    /// Takes in a region that has a component in its core, unless it has a better one. It tells whether it did.
    #[inline]
    fn enter_region(&mut self, mesh: &mut NavMesh, component: ComponentRef) -> Result<bool> {
        let is_better = |candidate: &Region| {
            self.region
                .as_ref()
                .is_none_or(|own| !own.is_closed && (candidate.is_closed || candidate.members > own.members))
        };
        let is_entered = |candidate: &Arc<Region>| {
            is_better(candidate) && known_role(mesh, candidate, component) == Some(Role::Core)
        };
        let Some(index) = self.candidates.iter().position(is_entered) else { return Ok(false) };
        let cached = self.candidates.remove(index);
        let current = up_to_date(mesh, &cached)?;
        if current.as_ref().is_none_or(|current| !Arc::ptr_eq(current, &cached)) {
            mesh.loader.derived.replace_regions(RegionsKey::new(&mesh.context), &[cached], current.clone());
        }
        // The component's cluster has not changed, so it is still in the core.
        let Some(region) = current else { return Ok(false) };
        self.region = Some(region);
        self.shared = self.explored.nodes.iter().filter(|&&one| self.is_in_region(mesh, one)).count();
        Ok(true)
    }

    /// Caches what it has found, unless a region has spared it the search. First it goes on through the tiles that are
    /// built, up to a size, so that trips from other places find the region too.
    pub fn remember(mut self, mesh: &mut NavMesh, size: usize) -> Result<()> {
        if self.region.is_some() {
            return Ok(());
        }
        self.candidates.clear();
        let nothing = Self::new(mesh, self.explored.direction, &[], self.aim, &[]);
        let mut has_skipped = false;
        while !self.is_complete() && self.size() < size {
            match mesh.without_building(|mesh| self.step(mesh, &nothing)) {
                Ok(_) => {}
                Err(QueryError::TooFar | QueryError::TooComplex { .. }) => has_skipped = true,
                Err(error) => return Err(error),
            }
        }
        let is_closed = self.is_complete() && !has_skipped;
        let made = self.explored.to_region(mesh, is_closed).filter(|_| !self.explored.has_gaps(mesh));
        let Some((region, in_core)) = made else { return Ok(()) };

        let key = RegionsKey::new(&mesh.context);
        let known = mesh.loader.derived.regions(|| key.clone()).unwrap_or_default();
        let is_superseded = |known: &&Arc<Region>| {
            known.direction == region.direction
                && (region.is_closed || !known.is_closed && known.members <= region.members)
                && known_role(mesh, known, in_core) == Some(Role::Core)
        };
        let superseded: Vec<_> = known.iter().filter(is_superseded).cloned().collect();
        mesh.loader.derived.replace_regions(key, &superseded, Some(Arc::new(region)));
        Ok(())
    }
}
