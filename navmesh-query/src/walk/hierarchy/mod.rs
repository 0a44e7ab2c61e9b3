//! Hierarchical pathfinding (HPA\*), for long trips. Each tile is a cluster.
//!
//! | In HPA\* | Here |
//! |---|---|
//! | entrances between clusters | [`entrances`]: a few points on each seam, which the builder chooses |
//! | abstract nodes and inter-cluster edges | [`graph`] |
//! | intra-cluster edges and their costs | [`cost_table`], filled a row at a time by [`dijkstra`] |
//! | inserting the start and the goal, and the abstract search | [`abstract_search`] |
//! | the abstract path | [`abstract_path`] |
//! | refinement and smoothing | [`refine`]: one A\* over polygons that the abstract path guides |
//!
//! Unlike the textbook's, this graph is directed, since drops are one-way. It is also lazy: the world has no bounds and
//! each request has its own costs, so only what a search touches is worked out.

mod abstract_path;
mod abstract_search;
mod cost_table;
mod dijkstra;
mod entrances;
mod graph;
mod refine;

use navmesh_world::internal::TileCoord;

pub(super) use self::abstract_search::find_abstract_path;
use self::entrances::WorldEntrance;
use self::graph::{AbstractEdge, AbstractGraph};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::navmesh::NavMesh;

/// Works out ahead of time the intra-cluster costs behind each entrance from a tile into a wanted one.
pub(crate) fn prepare(
    mesh: &mut NavMesh,
    at: TileCoord,
    is_wanted: impl Fn(TileCoord) -> bool,
) -> Result<()> {
    let mut graph = AbstractGraph::default();
    let slot = mesh.load(at)?;
    if graph.add_tile(mesh, slot)?.is_none() {
        return Ok(());
    }
    for number in 0..entrances::entrance_count(mesh.loaded_tile(slot)) {
        let entrance = WorldEntrance::numbered(mesh, slot, number);
        let next = entrance.portal.to;
        if mesh.unit_cost(next) != NEVER
            && is_wanted(mesh.loaded_tile(next.slot).at)
            && graph.add_tile(mesh, next.slot)?.is_some()
        {
            graph.costs_after(mesh, &AbstractEdge::Entrance(entrance))?;
        }
    }
    Ok(())
}
