//! A seam: the portals from one cluster into its neighbour, which Detour calls external links.
//!
//! It is made when a query has both clusters, by looking up the landing of each of the first one's exits in the second.

use std::ops::Range;

use super::Cluster;
use super::components::{Edge, Edges};
use super::entrances::Entrances;
use super::exits::{Link, merge_touching};
use super::portal::{Hints, Portal, PortalList, Portals};
use crate::units::{BRICK, CLUSTER, Rect, Side};

/// Its portals have the coordinates and traversals of the cluster that they leave, and lead to polygons of the next.
#[derive(Debug, Default, PartialEq)]
pub struct Seam {
    pub entrances: Entrances,
    pub portals: Portals,
    /// For each portal, the polygon that it leaves. Sorted.
    starts: Box<[u32]>,
    /// From the components of the first cluster to those of the next.
    pub edges: Edges,
}

impl Seam {
    /// The seam from `cluster` into `next`, its neighbour on a side.
    pub fn between(cluster: &Cluster, side: Side, next: &Cluster) -> Self {
        let links = resolve_exits(cluster, side, next);
        let mut portals = PortalList::with_capacity(links.len());
        let mut edges = Vec::with_capacity(links.len());
        for &Link { from, to, traversal, near, low, high } in &links {
            let portal = Portal { to, near, low, high, traversal: cluster.index_of(traversal) };
            let (from, to) = (cluster.polygon(from), next.polygon(to));
            portals.push(portal, Hints::across_seam(from, traversal, near, to));
            edges.push(Edge {
                from: from.component(),
                to: to.component(),
                traversal: portal.canonical_traversal(),
            });
        }
        Self {
            entrances: Entrances::choose(cluster, next, &links),
            portals: portals.finish(),
            starts: links.iter().map(|link| link.from).collect(),
            edges: Edges::new(edges.into_iter()),
        }
    }

    /// The indices of a polygon's portals within the seam.
    #[inline]
    pub fn portals_of(&self, polygon: u32) -> Range<usize> {
        let first = self.starts.partition_point(|&start| start < polygon);
        first..first + self.starts[first..].iter().take_while(|&&start| start == polygon).count()
    }

    /// The polygon that a portal leaves.
    #[inline]
    pub fn start_of(&self, portal: usize) -> u32 {
        self.starts[portal]
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.starts)
            + self.portals.bytes()
            + self.edges.bytes()
            + size_of_val(&*self.entrances.list)
    }
}

/// Cuts each exit on a side into one link for each level piece of `next` that it lands on.
fn resolve_exits(cluster: &Cluster, side: Side, next: &Cluster) -> Vec<Link> {
    let shift = side.offset().map(|v| v * CLUSTER);
    let mut links = Vec::with_capacity(128);
    let is_on_side = |rect: Rect| rect.min[side.axis()] == i32::from(side.is_forward()) * BRICK;
    for brick in cluster.bricks.iter().filter(|brick| is_on_side(brick.at.rect())) {
        for exit in cluster.exits_of(brick) {
            let traversal = cluster.traversal_at(exit.traversal);
            if traversal.side != side {
                continue;
            }
            let Rect { min, max } = exit.landing_strip(traversal);
            let [min, max] = [min, max].map(|corner| [0, 1].map(|i| corner[i] - shift[i]));
            if let Some(landing) = next.brick_holding(min, exit.y) {
                next.land(&next.bricks[landing], exit, traversal, Rect { min, max }, &mut links);
            }
        }
    }
    merge_touching(&mut links);
    links
}
