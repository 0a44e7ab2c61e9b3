//! Corridor tightening: moves a corridor off the corners that are only corners of polygons.
//!
//! Where three or four polygons meet on open ground, a corridor passes on one side of their common vertex, and a taut
//! path may have to bend there although nothing is in the way. This runs a funnel along the corridor. At each such bend it
//! *flips* the corridor to the vertex's other side, and pulls again. What is left is the shortest path that passes every
//! real obstacle on the side that the search chose.

use glam::DVec2;
use navmesh_build::TraversalKind;
use navmesh_build::units::Side;
use smallvec::SmallVec;

use crate::api::error::Result;
use crate::geometry::xz::{CLUSTER_SIDE, turn};
use crate::navmesh::portal::{PortalRange, WorldPortal, ends_of};
use crate::navmesh::step::Step;
use crate::navmesh::{NavMesh, PolygonRef};
use crate::walk::astar::corridor::Corridor;

/// The most flips for each step of a corridor.
const FLIPS_PER_STEP: usize = 4;
/// At most four polygons meet in a vertex, so it takes at most this many portals to go round it.
const MAX_PORTALS_ROUND: usize = 3;

/// A step, as the segment that the path passes.
struct Gate {
    /// Its left and its right end.
    ends: [DVec2; 2],
    step: Step,
}

impl Gate {
    #[inline]
    fn of(step: Step) -> Self {
        let (left, right) = match &step {
            Step::Portal(portal) if portal.traversal.is_point() => (portal.foot(), portal.foot()),
            Step::Portal(portal) => portal.ends(&portal.line()),
            Step::Link(link) => (link.from.point, link.from.point),
        };
        Self { ends: [left, right], step }
    }

    /// How far a point is past the gate. It is negative before it.
    #[inline]
    fn distance_past(&self, point: DVec2) -> f64 {
        match &self.step {
            Step::Portal(portal) => portal.line().offset(point) * portal.sign(),
            Step::Link(_) => 0.0,
        }
    }
}

/// Where a taut path first bends: at one end of a gate.
#[derive(Clone, Copy)]
struct Bend {
    gate: usize,
    /// 0 for the left, and 1 for the right.
    end: usize,
    /// The point that it bends towards.
    aim: DVec2,
}

pub(super) fn tighten(mesh: &mut NavMesh, corridor: &mut Corridor) -> Result<()> {
    // The gates that are still ahead, the next one last. So a flip moves few of them.
    let mut ahead: Vec<Gate> = corridor.steps.drain(..).rev().map(Gate::of).collect();
    let mut flips_left = FLIPS_PER_STEP * ahead.len();
    let mut apex = corridor.start.point;
    let mut polygon = corridor.start.polygon;
    while let Some(bend) = first_bend(apex, &ahead, corridor.end.point) {
        let vertex = ahead[bend.gate].ends[bend.end];
        // The run of gates that end at the vertex.
        let touches = |gate: &&Gate| gate.ends[bend.end] == vertex;
        let first = bend.gate + ahead[bend.gate + 1..].iter().take_while(touches).count();
        let last = bend.gate - ahead[..bend.gate].iter().rev().take_while(touches).count();
        let from = ahead.get(first + 1).map_or(polygon, |gate| gate.step.to());
        let is_needless =
            |gate: &Gate| matches!(&gate.step, Step::Portal(portal) if gains_nothing(mesh, from, portal));
        // A path that doubles back, as under a ledge, seems to the funnel to bend at an end of the gate. It need not.
        let goes_on = ahead[first].distance_past(apex) <= 0.0 && ahead[last].distance_past(bend.aim) >= 0.0;
        if flips_left > 0
            && goes_on
            && ahead[last..=first].iter().all(is_needless)
            && let Some(portals) = way_round(mesh, from, ahead[last].step.to(), vertex, 1 - bend.end)?
        {
            flips_left -= 1;
            ahead
                .splice(last..=first, portals.into_iter().rev().map(|portal| Gate::of(Step::Portal(portal))));
            continue;
        }
        apex = match &ahead[last].step {
            Step::Link(link) => link.to.point,
            Step::Portal(portal) => vertex + portal.across(),
        };
        polygon = ahead[last].step.to();
        corridor.steps.extend(ahead.drain(last..).rev().map(|gate| gate.step));
    }
    corridor.steps.extend(ahead.into_iter().rev().map(|gate| gate.step));
    mesh.context.budget.tick(corridor.steps.len() / 4)
}

/// The funnel algorithm, from `apex` through the gates to `end`. A gate of no width is a bend too.
#[inline]
fn first_bend(apex: DVec2, gates: &[Gate], end: DVec2) -> Option<Bend> {
    let [mut left, mut right] = [apex; 2];
    let [mut left_gate, mut right_gate] = [0; 2];
    for (index, &Gate { ends: [new_left, new_right], .. }) in gates.iter().enumerate().rev() {
        if turn(apex, left, new_right) > 0.0 {
            return Some(Bend { gate: left_gate, end: 0, aim: new_right });
        }
        if turn(apex, right, new_left) < 0.0 {
            return Some(Bend { gate: right_gate, end: 1, aim: new_left });
        }
        if new_left == new_right {
            return Some(Bend { gate: index, end: 0, aim: new_left });
        }
        if turn(apex, left, new_left) <= 0.0 {
            (left, left_gate) = (new_left, index);
        }
        if turn(apex, right, new_right) >= 0.0 {
            (right, right_gate) = (new_right, index);
        }
    }
    if turn(apex, left, end) > 0.0 {
        Some(Bend { gate: left_gate, end: 0, aim: end })
    } else {
        (turn(apex, right, end) < 0.0).then_some(Bend { gate: right_gate, end: 1, aim: end })
    }
}

/// Whether a portal is only a line, to ground that is no cheaper than `from`. A path need not touch its end.
#[inline]
fn gains_nothing(mesh: &NavMesh, from: PolygonRef, portal: &WorldPortal) -> bool {
    portal.traversal.kind == TraversalKind::Walk
        && portal.traversal.depth == 0
        && mesh.unit_cost(portal.to) >= mesh.unit_cost(from)
}

/// Whether a portal is only a line on ground that costs what it does in `from`.
#[inline]
fn is_level(mesh: &NavMesh, from: PolygonRef, portal: &WorldPortal) -> bool {
    portal.traversal.is_plain() && mesh.unit_cost(portal.to) == mesh.unit_cost(from)
}

/// The level portals from one polygon to another that each have a vertex at one end, which is 0 for the left.
fn way_round(
    mesh: &mut NavMesh,
    from: PolygonRef,
    to: PolygonRef,
    vertex: DVec2,
    end: usize,
) -> Result<Option<SmallVec<[WorldPortal; MAX_PORTALS_ROUND]>>> {
    let mut portals = SmallVec::new();
    let mut polygon = from;
    while polygon != to {
        let Some(portal) =
            portal_at(mesh, polygon, vertex, end)?.filter(|_| portals.len() < MAX_PORTALS_ROUND)
        else {
            return Ok(None);
        };
        polygon = portal.to;
        portals.push(portal);
    }
    Ok(Some(portals))
}

/// The level portal out of a polygon that has a vertex at one end.
#[inline]
fn portal_at(
    mesh: &mut NavMesh,
    polygon: PolygonRef,
    vertex: DVec2,
    end: usize,
) -> Result<Option<WorldPortal>> {
    let origin = mesh.loaded_cluster(polygon.slot).origin;
    let local = (vertex - origin).as_ivec2();
    let find = |mesh: &NavMesh, outgoing: PortalRange| {
        for (index, &packed) in outgoing.range.clone().zip(outgoing.portals.slice(outgoing.range.clone())) {
            let [across, along] = if packed.axis() == 0 { [local.x, local.y] } else { [local.y, local.x] };
            if (packed.near() == across) & ((packed.low() == along) | (packed.high() == along))
                && <[DVec2; 2]>::from(ends_of(packed, origin))[end] == vertex
                && let portal = mesh.portal(outgoing.portal(index))
                && (packed.hints().is_smooth() || is_level(mesh, polygon, &portal))
            {
                return Some(portal);
            }
        }
        None
    };
    if let Some(portal) = find(mesh, mesh.inner_portals(polygon)) {
        return Ok(Some(portal));
    }
    let exits = mesh.polygon(polygon).exits();
    for side in Side::ALL.into_iter().filter(|side| exits & side.bit() != 0) {
        if (vertex - origin)[side.axis()] == f64::from(side.is_forward()) * CLUSTER_SIDE {
            mesh.join(polygon.slot, side.bit())?;
            if let Some(portal) =
                mesh.seam_portals(polygon, side as u8).and_then(|outgoing| find(mesh, outgoing))
            {
                return Ok(Some(portal));
            }
        }
    }
    Ok(None)
}
