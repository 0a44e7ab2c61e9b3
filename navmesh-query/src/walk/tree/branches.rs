//! The closed nodes of a search tree, listed by polygon. Points and costs are in units.
//!
//! A path that enters a polygon is cheaper than the earlier ones somewhere inside only if it is so somewhere on its
//! portal. So the portal's ends and middle decide whether it gets a node.

use glam::DVec2;

use super::corners::{Corners, Funnel, inner_ends};
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::{Ends, cheapest_crossing};
use crate::navmesh::off_mesh_links::OffMeshLink;
use crate::navmesh::portal::WorldPortal;
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::astar::funnel::{self, Reached};
use crate::walk::astar::node::{NO_NODE, Node, Via, crossing_cost};

/// A path gets a node only if it saves this share of its cost.
const WORTHWHILE: f64 = 0.015;
/// The middle of a portal is tried too if it is wider than this.
const NARROW: f64 = 2.0 * SCALE;

/// A move out of a closed node.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    /// Through a portal out of the node with this index.
    Portal { parent: u32, portal: WorldPortal },
    /// Along an off-mesh link, which ends here.
    Link { polygon: PolygonRef, at: Reached },
}

/// A portal in which the path may bend, since it has depth or the cost changes there. The point depends on where the
/// path goes next.
#[derive(Clone, Copy)]
struct Bend {
    /// Those of its near line.
    ends: Ends,
    across: DVec2,
    crossing_cost: f64,
}

/// A closed node.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub polygon: PolygonRef,
    pub unit_cost: f64,
    /// With a bend, it only leads up to that.
    funnel: Funnel,
    /// An index into [`Branches::bends`].
    bend: Option<u32>,
    /// The polygon that it would never pay to turn back into.
    pub barred: PolygonRef,
    /// The node that was closed before it in the same polygon, or [`NO_NODE`].
    earlier: u32,
}

/// A lower bound on g in a node's polygon: the cost at a point, plus that of the straight line from there.
#[derive(Clone, Copy)]
pub(super) struct Cone {
    pub apex: Reached,
    pub unit_cost: f64,
}

pub(super) struct Branches {
    all: Vec<Branch>,
    bends: Vec<Bend>,
    corners: Corners,
    /// By a polygon's slot and index, its latest node.
    latest: Vec<Vec<u32>>,
    /// By the index of a node, its parent's and the portal between them.
    #[cfg(test)]
    pub origins: std::collections::BTreeMap<u32, (u32, WorldPortal)>,
}

impl Branches {
    pub fn rooted_at(mesh: &NavMesh, start: Place) -> Self {
        let mut branches = Self {
            all: Vec::with_capacity(1024),
            bends: Vec::new(),
            corners: Corners::new(),
            latest: Vec::new(),
            #[cfg(test)]
            origins: Default::default(),
        };
        branches.close_at(mesh, start.polygon, Reached { point: start.point, cost: 0.0 });
        branches
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub fn get(&self, index: u32) -> &Branch {
        &self.all[index as usize]
    }

    /// The indices of a polygon's nodes.
    pub fn in_polygon(&self, polygon: PolygonRef) -> impl Iterator<Item = u32> {
        let is_node = |index: &u32| *index != NO_NODE;
        let latest = Some(self.latest_in(polygon)).filter(is_node);
        std::iter::successors(latest, move |&index| Some(self.get(index).earlier).filter(is_node))
    }

    #[inline(always)]
    fn latest_in(&self, polygon: PolygonRef) -> u32 {
        let of_slot = self.latest.get(polygon.slot as usize);
        of_slot.and_then(|of_slot| of_slot.get(polygon.index as usize)).copied().unwrap_or(NO_NODE)
    }

    #[inline]
    pub fn cone(&self, mesh: &NavMesh, branch: &Branch) -> Cone {
        let unit_cost =
            if branch.bend.is_some() { mesh.context.costs.least_unit_cost } else { branch.unit_cost };
        Cone { apex: self.corners.apex(&branch.funnel), unit_cost }
    }

    /// g at a point of a node's polygon.
    #[inline(always)]
    pub fn cost_to(&self, branch: &Branch, point: DVec2) -> f64 {
        match self.past_bend(branch, || point) {
            Some(past) => past.cost + branch.unit_cost * past.point.distance(point),
            None => self.corners.approach(&branch.funnel, point).end.cost,
        }
    }

    /// Where a path to `aim` enters a node's polygon, if that is by a bend.
    #[inline(always)]
    fn past_bend(&self, branch: &Branch, aim: impl FnOnce() -> DVec2) -> Option<Reached> {
        let bend = &self.bends[branch.bend? as usize];
        let at = self.corners.crossing(&branch.funnel, bend.ends, aim() - bend.across, branch.unit_cost);
        Some(Reached { point: at.point + bend.across, cost: at.cost + bend.crossing_cost })
    }

    /// The same for a path that leaves by the portal with these ends, on its way to `aim`.
    #[inline(always)]
    fn past_bend_leaving(&self, branch: &Branch, ends: Ends, aim: DVec2) -> Option<Reached> {
        self.past_bend(branch, || {
            cheapest_crossing(ends, self.corners.apex(&branch.funnel).point, 1.0, aim, 1.0)
        })
    }

    /// Where the cheapest path to `aim` crosses a portal out of a node, if distance beyond it costs `unit_cost_beyond`.
    #[inline]
    pub fn crossing(&self, branch: &Branch, ends: Ends, aim: DVec2, unit_cost_beyond: f64) -> Reached {
        let Some(past) = self.past_bend_leaving(branch, ends, aim) else {
            return self.corners.crossing(&branch.funnel, ends, aim, unit_cost_beyond);
        };
        let point = cheapest_crossing(ends, past.point, branch.unit_cost, aim, unit_cost_beyond);
        Reached { point, cost: past.cost + branch.unit_cost * past.point.distance(point) }
    }

    /// Where a climb out of a node ends.
    pub fn after_climb(&self, mesh: &NavMesh, branch: &Branch, portal: &WorldPortal) -> Reached {
        let after = self.leaving_at(mesh, branch, portal.foot()).funnel_after_climb(mesh, portal);
        Reached { point: after.apex, cost: after.cost }
    }

    /// Where a link out of a node ends.
    pub fn after_link(&self, mesh: &NavMesh, branch: &Branch, link: &OffMeshLink) -> Reached {
        let after = self.leaving_at(mesh, branch, link.from.point).funnel_after_link(mesh, link);
        Reached { point: after.apex, cost: after.cost }
    }

    /// A node as A\* would have it at the start of a climb or a link, so that A\*'s costs of those moves apply.
    fn leaving_at(&self, mesh: &NavMesh, branch: &Branch, point: DVec2) -> Node {
        let is_on_ladder = mesh.polygon(branch.polygon).is_climb_node();
        let point = if is_on_ladder { self.corners.apex(&branch.funnel).point } else { point };
        let funnel = funnel::Funnel::at(point, self.cost_to(branch, point), branch.unit_cost);
        Node { funnel, via: Via::Start, polygon: branch.polygon, parent: NO_NODE }
    }

    /// Whether a cost at a point is well below that of a polygon's `latest` node, and of each before it.
    #[inline]
    fn improves(&self, latest: u32, point: DVec2, cost: f64) -> bool {
        let mut index = latest;
        while let Some(branch) = self.all.get(index as usize) {
            if self.cost_to(branch, point) <= cost * (1.0 + WORTHWHILE) {
                return false;
            }
            index = branch.earlier;
        }
        true
    }

    /// Whether a lower bound shows that the path through a portal out of a node is not worth a node.
    #[inline]
    pub fn is_hopeless(&self, mesh: &NavMesh, parent: u32, portal: &WorldPortal) -> bool {
        let latest = self.latest_in(portal.to);
        if latest == NO_NODE {
            return false;
        }
        let Cone { apex, unit_cost } = self.cone(mesh, self.get(parent));
        let improves_at = |along: f64| {
            let point = portal.line().point(along);
            self.improves(
                latest,
                point + portal.across(),
                apex.cost + unit_cost * apex.point.distance(point) + crossing_cost(mesh, portal),
            )
        };
        !(improves_at(portal.low)
            || improves_at(portal.high)
            || portal.high - portal.low > NARROW && improves_at(portal.low.midpoint(portal.high)))
    }

    /// Makes a node at a point of a polygon and gives its index, unless it is not worth one.
    pub fn close_at(&mut self, mesh: &NavMesh, polygon: PolygonRef, at: Reached) -> Option<u32> {
        self.improves(self.latest_in(polygon), at.point, at.cost).then(|| {
            let unit_cost = mesh.unit_cost(polygon);
            let funnel = self.corners.funnel_at(at, unit_cost);
            self.push(Branch { polygon, unit_cost, funnel, bend: None, barred: polygon, earlier: NO_NODE })
        })
    }

    /// The same for a path through a portal out of a node, on its way to `aim`.
    #[inline]
    pub fn close_past(
        &mut self,
        mesh: &NavMesh,
        parent: u32,
        portal: &WorldPortal,
        aim: DVec2,
    ) -> Option<u32> {
        #[cfg(test)]
        self.origins.insert(self.all.len() as u32, (parent, *portal));
        let parent = *self.get(parent);
        if portal.traversal.is_point() {
            return self.close_at(mesh, portal.to, self.after_climb(mesh, &parent, portal));
        }
        let ends = inner_ends(portal);
        let before = match self.past_bend_leaving(&parent, ends, aim) {
            Some(past) => self.corners.funnel_at(past, parent.unit_cost),
            None => parent.funnel,
        };
        let [left, right] = [self.corners.approach(&before, ends.0), self.corners.approach(&before, ends.1)];

        let bend = Bend { ends, across: portal.across(), crossing_cost: crossing_cost(mesh, portal) };
        let latest = self.latest_in(portal.to);
        let improves =
            |at: Reached| self.improves(latest, at.point + bend.across, at.cost + bend.crossing_cost);
        let middle = || self.corners.approach(&before, ends.0.midpoint(ends.1)).end;
        if !(improves(left.end)
            || improves(right.end)
            || portal.high - portal.low > NARROW && improves(middle()))
        {
            return None;
        }

        let (polygon, unit_cost) = (portal.to, mesh.unit_cost(portal.to));
        let funnel = self.corners.through(&before, left, right);
        let mut branch =
            Branch { polygon, unit_cost, funnel, bend: None, barred: parent.polygon, earlier: NO_NODE };
        if !goes_straight(mesh, &parent, portal) {
            branch = Branch { bend: Some(self.bends.len() as u32), barred: polygon, ..branch };
            self.bends.push(bend);
        }
        Some(self.push(branch))
    }

    #[inline]
    fn push(&mut self, branch: Branch) -> u32 {
        let (slot, at) = (branch.polygon.slot as usize, branch.polygon.index as usize);
        if self.latest.len() <= slot {
            self.latest.resize_with(slot + 1, Vec::new);
        }
        if self.latest[slot].len() <= at {
            self.latest[slot].resize((at + 1).next_power_of_two().max(64), NO_NODE);
        }
        let index = self.all.len() as u32;
        let earlier = std::mem::replace(&mut self.latest[slot][at], index);
        self.all.push(Branch { earlier, ..branch });
        index
    }
}

/// Whether a portal out of a node is only a line on even ground, at the edge of the next polygon.
#[inline]
pub(super) fn goes_straight(mesh: &NavMesh, from: &Branch, portal: &WorldPortal) -> bool {
    let edge = || mesh.area(portal.to).side(portal.traversal.side.opposite()).min;
    portal.traversal.is_plain()
        && mesh.unit_cost(portal.to) == from.unit_cost
        && portal.line().offset(edge()) == 0.0
}
