//! The cost from one place to every way out of its tile: Dijkstra's search, cut down to what a row needs.
//!
//! Rows take longer than the tile itself, and need not be as exact as a path. So a polygon is entered once
//! unless it is very large, and the path bends where a door is nearest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use navmesh_build::Packed;

use super::entrances;
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::navmesh::portal::ends_of;
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::astar::funnel::Funnel;
use crate::walk::astar::node::{NO_NODE, Node, Via, toll};
use crate::walk::tuning::ROUGHLY_SMALL;

/// The cost of an id that has been taken, or that leads nowhere.
const TAKEN: f32 = -1.0;

#[derive(Clone, Copy)]
struct OpenEntry {
    parent: u32,
    portal: u32,
    id: u32,
}

/// Room to work in, which the rows of one query share.
#[derive(Default)]
pub(crate) struct TileDijkstra {
    nodes: Vec<Node>,
    offers: Vec<OpenEntry>,
    /// For each polygon, and then for each portal.
    best: Vec<f32>,
    open: BinaryHeap<Reverse<u64>>,
}

impl TileDijkstra {
    pub fn costs_from(&mut self, mesh: &mut NavMesh, start: Place) -> Result<Vec<f64>> {
        let own = mesh.slot(start.polygon.slot);
        let mut costs = vec![NEVER; entrances::count(own)];
        self.nodes.clear();
        self.offers.clear();
        self.open.clear();
        self.best.clear();
        self.best.resize(own.tile.polygon_count() + own.tile.portals.count(), f32::INFINITY);
        self.best[start.polygon.index as usize] = TAKEN;
        let funnel = Funnel::at(start.point, 0.0, mesh.weight(start.polygon));
        let mut next = Some(Node { funnel, via: Via::Start, polygon: start.polygon, parent: NO_NODE });
        while let Some(node) = next {
            mesh.context.budget.tick(1)?;
            entrances::leave(mesh, &node, |number, _, cost| costs[number] = costs[number].min(cost));
            self.expand(mesh, &node);
            self.nodes.push(node);
            next = self
                .take()
                .map(|offer| enter(mesh, &self.nodes[offer.parent as usize], offer.portal as usize));
        }
        Ok(costs)
    }

    #[inline]
    fn take(&mut self) -> Option<OpenEntry> {
        loop {
            let offer = self.offers[self.open.pop()?.0 as u32 as usize];
            if std::mem::replace(&mut self.best[offer.id as usize], TAKEN) != TAKEN {
                return Some(offer);
            }
        }
    }

    #[inline]
    fn expand(&mut self, mesh: &NavMesh, node: &Node) {
        let slot = mesh.slot(node.polygon.slot);
        let (tile, parent) = (&**slot.tile, self.nodes.len() as u32);
        let (component, has_links) =
            (tile.polygon(node.polygon.index).component(), !slot.link_ends().is_empty());
        for index in tile.portals_of(node.polygon.index) {
            let (to, portal) = (tile.portals.target(index), tile.portals.packed(index));
            let target = tile.polygon(to);
            let is_small = target.longest_side() <= ROUGHLY_SMALL;
            let id = if is_small { to as usize } else { tile.polygon_count() + index };
            // Such a polygon's one portal leads back.
            let is_dead_end = portal.hints().is_smooth()
                & (tile.portals_of(to).len() == 1)
                & (target.exits() == 0)
                & (target.component() == component);
            let is_dead_end = is_dead_end & (!has_links || slot.links_from(to).next().is_none());
            if (self.best[id] == TAKEN) | is_dead_end | (to == node.parent) {
                continue;
            }
            let hints = portal.hints();
            let cost = if hints.is_smooth() | hints.is_alike() & mesh.context.rules.takes_every_fall {
                nearest(&node.funnel, portal, slot.origin).1
            } else {
                enter(mesh, node, index).funnel.cost
            } as f32;
            if cost < self.best[id] {
                self.best[id] = cost;
                self.open.push(Reverse(u64::from(cost.to_bits()) << 32 | self.offers.len() as u64));
                self.offers.push(OpenEntry { parent, portal: index as u32, id: id as u32 });
            }
        }
    }
}

/// The point of a portal that is reached soonest, and the cost to it.
#[inline(always)]
fn nearest(funnel: &Funnel, portal: Packed, origin: DVec2) -> (DVec2, f64) {
    let (left, right) = ends_of(portal, origin);
    funnel
        .nearest(DVec2::select(left.cmplt(right), left, right), DVec2::select(left.cmplt(right), right, left))
}

/// The node behind a portal. Its `parent` is the polygon that need not be gone back to.
#[inline(always)]
fn enter(mesh: &NavMesh, node: &Node, index: usize) -> Node {
    let slot = mesh.slot(node.polygon.slot);
    let (portal, polygon) = (
        slot.tile.portals.packed(index),
        PolygonRef { index: slot.tile.portals.target(index), ..node.polygon },
    );
    if portal.hints().is_smooth() {
        let funnel = node.funnel.through(ends_of(portal, slot.origin));
        Node { funnel, via: Via::Start, polygon, parent: node.polygon.index }
    } else {
        Node { funnel: cross(mesh, node, index), via: Via::Start, polygon, parent: NO_NODE }
    }
}

#[inline(never)]
fn cross(mesh: &NavMesh, node: &Node, index: usize) -> Funnel {
    let (portal, slot) =
        (mesh.portal(mesh.inner_portals(node.polygon).portal(index)), mesh.slot(node.polygon.slot));
    let weight = mesh.weight(portal.to);
    if weight == NEVER || mesh.traversal_cost(portal.slot, portal.traversal) == NEVER {
        return Funnel::at(node.funnel.apex, NEVER, weight);
    }
    if portal.traversal.is_climb() {
        return node.after_climb(mesh, &portal);
    }
    let (point, cost) = nearest(&node.funnel, slot.tile.portals.packed(index), slot.origin);
    Funnel::at(point + portal.across(), cost + toll(mesh, &portal), weight)
}
