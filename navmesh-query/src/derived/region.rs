//! A region: a large part of the component graph that a search has been through, kept so that the next need not.
//!
//! Its *core* is strongly connected, and its *members* are the core and all that a search from there comes to. So a
//! search that enters the core knows that it would come to every member. `walk::reachability` makes and mends regions.

use std::collections::BTreeSet;
use std::sync::Arc;

use navmesh_world::internal::{ChunkCoord, TileCoord};
use rustc_hash::FxHashMap;

use crate::navmesh::direction::Direction;

/// A component, by a name that outlasts a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ComponentAt {
    pub cluster: ChunkCoord,
    pub index: u32,
}

/// What a component is to a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Outside,
    Member,
    /// A member that leads to all the others.
    Core,
}

/// An edge out of a member, in the region's direction.
#[derive(Clone, Copy)]
pub(crate) struct RegionEdge {
    pub from: u32,
    pub to: ComponentAt,
}

/// A region's share of one cluster. Versions of a region share those that are alike.
#[derive(Clone)]
pub(crate) struct RegionCluster {
    /// Of the version of the cluster that the rest describes.
    pub id: u64,
    /// By component.
    pub roles: Vec<Role>,
    /// How many of them are members.
    pub members: usize,
    pub edges: Vec<RegionEdge>,
    /// The unsent chunks that its members are next to.
    pub unsent: Vec<ChunkCoord>,
}

#[derive(Clone)]
pub(crate) struct Region {
    pub direction: Direction,
    /// Whether the search came to its end. If not, the core leads to more than the members.
    pub is_closed: bool,
    /// Those that have members, and those beside them that the search has looked into.
    pub clusters: FxHashMap<ChunkCoord, Arc<RegionCluster>>,
    /// Of those clusters' tiles.
    pub stamps: FxHashMap<TileCoord, u64>,
    /// Of the world's links, and of the tiles round both ends of each link near the region.
    pub links_stamp: u64,
    pub link_end_stamps: FxHashMap<TileCoord, u64>,
    /// The sums over the clusters.
    pub members: usize,
    pub unsent: BTreeSet<ChunkCoord>,
    pub bytes: usize,
}

impl Region {
    /// For the version of the component's cluster that the region describes.
    pub fn role(&self, component: ComponentAt) -> Role {
        self.clusters
            .get(&component.cluster)
            .map_or(Role::Outside, |known| known.roles[component.index as usize])
    }

    /// Works out the sums anew.
    pub fn add_up(&mut self) {
        self.members = self.clusters.values().map(|cluster| cluster.members).sum();
        self.unsent = self.clusters.values().flat_map(|cluster| &cluster.unsent).copied().collect();
        self.bytes = size_of::<Self>()
            + self.clusters.values().map(|cluster| cluster.bytes()).sum::<usize>()
            + self.clusters.capacity() * size_of::<(ChunkCoord, Arc<RegionCluster>)>()
            + (self.stamps.capacity() + self.link_end_stamps.capacity()) * size_of::<(TileCoord, u64)>()
            + 2 * self.unsent.len() * size_of::<ChunkCoord>();
    }
}

impl RegionCluster {
    fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.roles.capacity() * size_of::<Role>()
            + self.edges.capacity() * size_of::<RegionEdge>()
            + self.unsent.capacity() * size_of::<ChunkCoord>()
    }
}
