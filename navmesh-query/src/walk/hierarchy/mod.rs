//! Hierarchical pathfinding (HPA\*), for all but short trips.
//!
//! | In HPA\* | Here |
//! |---|---|
//! | entrances between clusters | [`entrances`]: a few points on each seam, which the builder chooses |
//! | abstract nodes and inter-cluster edges | [`graph`] |
//! | intra-cluster edges | a [`row`] for each entrance, found by [`dijkstra`] and kept in a [`cost_table`] |
//! | inserting the start and the goal, and the abstract search | [`abstract_search`] |
//! | refinement | none: a row keeps the corridor of each of its edges |
//! | smoothing | `straighten/`, as for any corridor |
//!
//! Unlike the textbook's, this graph is directed, since drops are one-way. It is also lazy: the world has no bounds and
//! each request has its own costs, so only what a search touches is worked out.

mod abstract_search;
mod cost_table;
mod dijkstra;
mod entrances;
mod graph;
mod row;

use navmesh_world::internal::{ChunkCoord, TileCoord};

pub(super) use self::abstract_search::find_corridor;
use self::graph::AbstractGraph;
use crate::api::error::Result;
use crate::navmesh::NavMesh;

/// Works out ahead of time the row behind each entrance from a cluster into a wanted tile.
pub(crate) fn prepare(
    mesh: &mut NavMesh,
    at: ChunkCoord,
    is_wanted: impl Fn(TileCoord) -> bool,
) -> Result<()> {
    let mut graph = AbstractGraph::default();
    let slot = mesh.load(at)?;
    let Some(first) = graph.add_cluster(mesh, slot)? else { return Ok(()) };
    for node in first..graph.nodes.len() {
        if let Some(edge) = graph.edge_from(mesh, node)?
            && is_wanted(mesh.loaded_cluster(edge.next).at.tile())
            && graph.add_cluster(mesh, edge.next)?.is_some()
        {
            graph.tables.row_after(mesh, &edge)?;
        }
    }
    Ok(())
}
