//! The [`Row`]s of a cluster, for each point at which it is entered.
//!
//! A row is worked out when a search first needs it. Its table is cached with the cluster, under a key of all that it
//! depends on. So a row is the same whoever computes it, and no answer depends on what is cached.

use std::hash::{BuildHasher, Hasher};
use std::sync::{Arc, OnceLock};

use navmesh_build::{Charge, MemoKey};
use rustc_hash::FxBuildHasher;

use super::dijkstra::find_row;
use super::entrances::{entrances_on, first_exits};
use super::graph::{AbstractEdge, Crossing};
use super::row::Row;
use crate::api::error::Result;
use crate::navmesh::direction::Direction;
use crate::navmesh::{LoadedCluster, NavMesh};

/// Stands for the links in a list by side.
const LINKS: usize = 4;

/// The rows after the entrances of one seam, or after the links that end in the cluster. Queries share it without a lock.
struct CostTable {
    rows: Box<[OnceLock<Row>]>,
    charge: Charge,
}

/// The tables that one search has fetched: for each slot, by the direction in which their entrances are crossed.
#[derive(Default)]
pub(super) struct CostTables(Vec<[Option<Arc<CostTable>>; 5]>);

impl CostTables {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The row from where an edge arrives, in a cluster whose seams are all joined. `None` if the edge is a link whose
    /// end the cluster does not list.
    #[inline]
    pub fn row_after(&mut self, mesh: &mut NavMesh, edge: &AbstractEdge) -> Result<Option<&Row>> {
        let (kind, index) = match &edge.crossing {
            Crossing::Entrance { side, index, .. } => (*side as usize, *index),
            Crossing::Link(link) => {
                let ends = mesh.loaded_cluster(edge.next).link_ends();
                let Some(index) = ends.iter().position(|end| end.place == link.to) else { return Ok(None) };
                (LINKS, index)
            }
        };
        if self.0.len() <= edge.next as usize {
            self.0.resize(mesh.slots.len(), Default::default());
        }
        let table = self.0[edge.next as usize][kind].get_or_insert_with(|| CostTable::after(mesh, edge));
        match table.rows[index].get() {
            Some(row) => Ok(Some(row)),
            None => table.fill(mesh, edge, index).map(Some),
        }
    }
}

impl CostTable {
    /// The table that has the row after an edge. Its key is made of the costs, of where the rows start, and of where the
    /// exits are.
    fn after(mesh: &NavMesh, edge: &AbstractEdge) -> Arc<Self> {
        let loaded = mesh.loaded_cluster(edge.next);
        let [mut purpose, mut version] = [(); 2].map(|()| FxBuildHasher.build_hasher());
        mesh.hash_costs(edge.next, &mut purpose);
        let rows = match edge.crossing {
            Crossing::Entrance { slot, side, .. } => {
                let seam = mesh.loaded_cluster(slot).seams[side as usize].as_ref();
                purpose.write_u8(side as u8);
                version.write_u64(seam.map_or(0, |joined| joined.seam.entrances.arrivals));
                entrances_on(mesh.loaded_cluster(slot), side as usize).len()
            }
            Crossing::Link(_) => {
                purpose.write_usize(LINKS);
                loaded.link_ends().len()
            }
        };
        for joined in &loaded.seams {
            // A seam without exits may or may not have been joined.
            let entrances =
                joined.as_ref().map(|joined| &joined.seam.entrances).filter(|all| !all.list.is_empty());
            version.write_u64(entrances.map_or(0, |entrances| entrances.departures));
        }
        // Requests that forbid different links keep a table each.
        for end in loaded.link_ends() {
            purpose.write_u64(
                u64::from(end.place.polygon.index) << 1 | u64::from(end.leads(Direction::Forward)),
            );
            end.place.point.to_array().iter().for_each(|at| purpose.write_u64(at.to_bits().rotate_left(32)));
        }
        loaded.cluster.memo(
            MemoKey { purpose: purpose.finish(), version: version.finish() },
            mesh.loader.started,
            |charge| {
                charge.add(rows * size_of::<OnceLock<Row>>());
                Self { rows: (0..rows).map(|_| OnceLock::new()).collect(), charge }
            },
        )
    }

    /// Two queries that fill a row at once find the same, and the first one's is kept.
    #[cold]
    fn fill(&self, mesh: &mut NavMesh, edge: &AbstractEdge, index: usize) -> Result<&Row> {
        let polygons = mesh.loaded_cluster(edge.next).cluster.polygon_count();
        mesh.context.budget.before_filling_cache(polygons / 4)?;
        // Work that the cache may spare a query does not count among its steps.
        let steps = mesh.context.budget.steps;
        let row = Row { way_back: way_back(mesh, edge), ..find_row(mesh, edge.arrival(mesh))? };
        mesh.context.budget.rewind(steps);
        Ok(self.rows[index].get_or_init(|| {
            self.charge.add(row.bytes());
            row
        }))
    }
}

/// See [`Row::way_back`].
fn way_back(mesh: &NavMesh, edge: &AbstractEdge) -> Option<u16> {
    let Crossing::Entrance { slot, side, index } = edge.crossing else { return None };
    let own = entrances_on(mesh.loaded_cluster(slot), side as usize)[index];
    let next: &LoadedCluster = mesh.loaded_cluster(edge.next);
    let back = side.opposite() as usize;
    let along = 1 - side.axis();
    let index = entrances_on(next, back).iter().position(|other| {
        own.floors.is_some() && other.floors == own.floors && other.point[along] == own.point[along]
    })?;
    Some((first_exits(next)[back] + index) as u16)
}
