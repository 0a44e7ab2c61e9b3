//! The edges of the component graph that a request allows: in a cluster, over its seams, and along links.
//!
//! Each function follows those out of one component, or backward those into it, and visits their other ends.

use glam::Vec3Swizzles;
use navmesh_build::Edges;
use navmesh_build::units::{CLUSTER, Rect, Side};
use navmesh_world::internal::ChunkCoord;

use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::bits::set_bits;
use crate::geometry::xz::Area;
use crate::navmesh::direction::Direction;
use crate::navmesh::off_mesh_links::OffMeshEnd;
use crate::navmesh::{ComponentRef, NavMesh, PolygonRef};
use crate::walk::astar::goal::Ball;

impl NavMesh {
    /// Numbers the components of all the loaded clusters without gaps.
    #[inline]
    pub(super) fn component_number(&self, component: ComponentRef) -> usize {
        (self.loaded_cluster(component.slot).first_component + component.index) as usize
    }

    #[inline]
    pub(super) fn forbids_component(&self, component: ComponentRef) -> bool {
        let loaded = self.loaded_cluster(component.slot);
        self.context.costs.walk(loaded.tag(loaded.cluster.components[component.index as usize].labels))
            == NEVER
    }

    #[inline]
    pub(super) fn component_area(&self, component: ComponentRef) -> Area {
        Area::new(self.component_rect(component), self.loaded_cluster(component.slot).origin)
    }

    #[inline]
    fn component_rect(&self, component: ComponentRef) -> Rect {
        self.loaded_cluster(component.slot).cluster.components[component.index as usize].rect()
    }
}

/// The edges within the component's cluster.
#[inline]
pub(super) fn follow_inner(
    mesh: &NavMesh,
    component: ComponentRef,
    direction: Direction,
    visit: impl FnMut(&NavMesh, ComponentRef),
) {
    let edges = &mesh.loaded_cluster(component.slot).cluster.edges;
    follow(mesh, edges, component.index, [component.slot; 2], direction, visit);
}

/// The sides of its cluster over which a component may have edges.
#[inline]
pub(super) fn open_sides(
    mesh: &NavMesh,
    component: ComponentRef,
    direction: Direction,
) -> impl Iterator<Item = Side> + use<> {
    let bounds = &mesh.loaded_cluster(component.slot).cluster.components[component.index as usize];
    let exits = bounds.exits;
    // A cluster does not know the edges into it. Any neighbour within one move of the component may have some.
    let within_a_move = bounds.rect().grown(mesh.context.rules.body.longest_crossing() + 1);
    Side::ALL.into_iter().filter(move |side| match direction {
        Direction::Forward => exits & side.bit() != 0,
        Direction::Backward if side.is_forward() => within_a_move.max[side.axis()] > CLUSTER,
        Direction::Backward => within_a_move.min[side.axis()] < 0,
    })
}

/// The edges over one side of the component's cluster. It gives the slot of the cluster there.
#[inline]
pub(super) fn follow_seam(
    mesh: &mut NavMesh,
    component: ComponentRef,
    side: Side,
    direction: Direction,
    visit: impl FnMut(&NavMesh, ComponentRef),
) -> Result<u32> {
    let next = match &mesh.loaded_cluster(component.slot).seams[side as usize] {
        Some(joined) => joined.next,
        None => mesh.load_neighbour(component.slot, side)?,
    };
    // A seam belongs to the cluster that its edges leave.
    let (slots, leaves_by) = match direction {
        Direction::Forward => ([component.slot, next], side),
        Direction::Backward => ([next, component.slot], side.opposite()),
    };
    mesh.join(slots[0], leaves_by.bit())?;
    if let Some(joined) = &mesh.loaded_cluster(slots[0]).seams[leaves_by as usize] {
        follow(mesh, &joined.seam.edges, component.index, slots, direction, visit);
    }
    Ok(next)
}

/// Those of `edges` that touch a component. They lead from the first slot to the second.
#[inline]
fn follow(
    mesh: &NavMesh,
    edges: &Edges,
    component: u32,
    [from, to]: [u32; 2],
    direction: Direction,
    mut visit: impl FnMut(&NavMesh, ComponentRef),
) {
    // Traversal 0 is a plain walk, which every request allows.
    let is_allowed = |traversal: u16| {
        traversal == 0
            || mesh.traversal_cost(from, mesh.loaded_cluster(from).cluster.traversals[usize::from(traversal)])
                != NEVER
    };
    // Edges between the same two components come together, and one that is allowed is enough.
    let mut last = u32::MAX;
    let mut cross = |slot: u32, index: u32, traversal: u16| {
        if index != last && is_allowed(traversal) {
            last = index;
            visit(mesh, ComponentRef { slot, index });
        }
    };
    match direction {
        Direction::Forward => edges.leaving(component).for_each(|edge| cross(to, edge.to, edge.traversal)),
        Direction::Backward => {
            edges.entering(component).for_each(|edge| cross(from, edge.from, edge.traversal))
        }
    }
}

/// The links. It gives the unsent chunks round those of their other ends that have no standing place.
pub(super) fn follow_links(
    mesh: &mut NavMesh,
    component: ComponentRef,
    direction: Direction,
    mut visit: impl FnMut(&NavMesh, ComponentRef),
) -> Result<Vec<ChunkCoord>> {
    let mut unsent = Vec::new();
    if !mesh.has_links {
        return Ok(unsent);
    }
    let link_ends: Vec<OffMeshEnd> =
        mesh.link_ends(component.slot)?.iter().filter(|near| near.leads(direction)).cloned().collect();
    for near in link_ends {
        if mesh.component_of(near.place.polygon) != component {
            continue;
        }
        match mesh.link_place(near.other_position())? {
            Some(far) => visit(mesh, mesh.component_of(far.polygon)),
            None => unsent.extend(mesh.unsent_near(near.other_position())?),
        }
    }
    Ok(unsent)
}

/// The unsent chunks that are within one move of a component.
#[inline]
pub(super) fn unsent_beside(
    mesh: &NavMesh,
    component: ComponentRef,
) -> impl Iterator<Item = ChunkCoord> + use<> {
    let loaded = mesh.loaded_cluster(component.slot);
    let at = loaded.at;
    let body = &mesh.context.rules.body;
    let near = mesh.component_rect(component).grown(body.radius + body.longest_crossing() + 1);
    set_bits(loaded.cluster.unsent.into()).filter_map(move |bit| {
        let [x, z] = [bit as i32 % 3 - 1, bit as i32 / 3 - 1];
        let chunk = Rect { min: [x * CLUSTER, z * CLUSTER], max: [(x + 1) * CLUSTER, (z + 1) * CLUSTER] };
        near.overlaps(chunk).then_some(ChunkCoord { x: at.x + x, z: at.z + z })
    })
}

/// The clusters that a ball may touch.
pub(super) fn clusters_under(ball: &Ball) -> impl Iterator<Item = ChunkCoord> {
    Area::around(ball.centre.xz(), ball.radius).clusters()
}

/// The component of each polygon of one cluster that touches a ball.
pub(super) fn components_in(mesh: &mut NavMesh, at: ChunkCoord, ball: &Ball) -> Result<Vec<ComponentRef>> {
    let slot = mesh.load(at)?;
    let count = mesh.loaded_cluster(slot).cluster.polygon_count();
    mesh.context.budget.tick(count / 8)?;
    let polygons = (0..count as u32).map(|index| PolygonRef { slot, index });
    let inside = polygons.filter(|&polygon| ball.point_in(mesh, polygon, ball.centre.xz()).is_some());
    Ok(inside.map(|polygon| mesh.component_of(polygon)).collect())
}
