//! The successors of a node: neighbouring boxes, neighbouring polygons, and a swimmer's moves between the two.

use super::heuristic_simd::{GoalLine, PortalPoint, PortalsX4};
use super::node::{BestNode, CellEntry, NONE, Node};
use super::{Ending, Search};
use crate::api::error::Result;
use crate::geometry::aabb::segment_sphere;
use crate::geometry::bits::set_bits;
use crate::navmesh::{NavMesh, PolygonRef};
use crate::volume::cell::{BoxRef, Cell, Goal, Location};
use crate::volume::nav_volume::NavVolume;
use crate::volume::water_entry::{Shore, WaterEntry};

/// Multiplies the cost of walking under water, so that a swimmer would rather swim.
const WADING_PENALTY: f64 = 1.25;
/// What getting in or out of the water adds, so that a swimmer does not change back and forth for nothing.
const WATER_ENTRY_COST: f64 = 0.25;
/// A box that has a node gets no other unless that could gain this much.
const MIN_IMPROVEMENT: f32 = 0.3;
/// As bits: the low face on each axis, and the high one.
const LOW_FACES: u8 = 0b01_0101;
const HIGH_FACES: u8 = 0b10_1010;

/// The node that is being expanded.
struct Parent {
    index: u32,
    location: Location,
    g: f32,
    cost_per_block: f64,
    /// The nearest, which the heuristic of its successors measures to.
    goal: Goal,
}

impl Parent {
    /// `crossing_cost` is that of the move from the entry's departure to its location.
    fn successor(&self, CellEntry { location, departure }: CellEntry, crossing_cost: f64) -> Node {
        Node {
            point: location.point.as_vec3a(),
            cell: location.cell,
            g: self.g
                + (self.cost_per_block * self.location.point.distance(departure) + crossing_cost) as f32,
            h: self.goal.distance(location.point) as f32,
            parent: self.index,
            entry: NONE,
            deferred_face: None,
        }
    }
}

impl Search {
    #[inline]
    pub(super) fn expand(&mut self, volume: &mut NavVolume, index: u32) -> Result<()> {
        let parent = self.parent(volume, index);
        self.check_goals(volume, &parent);
        match parent.location.cell {
            Cell::Free(free_box) => {
                self.neighbours.clear();
                self.neighbours.extend(volume.neighbours_in_section(free_box));
                self.relax_boxes(volume, &parent, free_box, volume.boundary_faces(free_box));
            }
            Cell::Ground(polygon) => self.relax_polygons(volume, &parent, polygon)?,
        }
        if volume.walks() {
            self.relax_water_entries(volume, &parent)?;
        }
        Ok(())
    }

    /// Goes on with the expansion of a box's node, into the section beyond one of its faces.
    #[inline]
    pub(super) fn expand_deferred_face(
        &mut self,
        volume: &mut NavVolume,
        index: u32,
        free_box: BoxRef,
        face: u8,
    ) -> Result<()> {
        self.neighbours.clear();
        volume.neighbours_beyond(free_box, face.into(), &mut self.neighbours)?;
        let parent = self.parent(volume, index);
        self.relax_boxes(volume, &parent, free_box, 0);
        Ok(())
    }

    #[inline]
    fn parent(&self, volume: &mut NavVolume, index: u32) -> Parent {
        let node = &self.nodes[index as usize];
        let location = self.entry_of(node).location;
        let wades = matches!(location.cell, Cell::Ground(polygon) if volume.mesh.is_wet(polygon));
        Parent {
            index,
            location,
            g: node.g,
            cost_per_block: volume.cost_per_block(location.cell) * if wades { WADING_PENALTY } else { 1.0 },
            goal: Goal::nearest(&self.goals, location.point).unwrap_or(self.goals[0]),
        }
    }

    /// Records an arrival at any goal in the parent's cell, if it is the cheapest so far.
    fn check_goals(&mut self, volume: &NavVolume, parent: &Parent) {
        let here = parent.location;
        for &goal in &self.goals {
            if let Some(point) = volume.goal_point_in(here.cell, &goal) {
                let end = segment_sphere(here.point, point, goal.point, goal.radius).unwrap_or(point);
                let cost = f64::from(parent.g) + parent.cost_per_block * end.distance(here.point);
                if self.arrival.is_none_or(|(_, best_cost)| cost < best_cost) {
                    self.arrival = Some((Ending { node: parent.index, point, goal }, cost));
                }
            }
        }
    }

    /// The inner loop. It relaxes the edges from a box to `self.neighbours`, which all lie in one section, and opens a
    /// deferred node for each face in the bits of `deferred_faces`.
    fn relax_boxes(&mut self, volume: &mut NavVolume, parent: &Parent, from: BoxRef, deferred_faces: u8) {
        if volume.has_forbidden {
            self.neighbours.retain(|&next| volume.may_pass(parent.location.cell, Cell::Free(next)));
        }
        self.best_nodes.grow_to_fit(volume);
        let Self { neighbours, best_nodes, nodes, open, .. } = self;
        let heuristic_weight = self.heuristic_weight;
        let line = GoalLine::new(parent.location.point.as_vec3a(), parent.goal.point.as_vec3a());
        let cost_per_block = parent.cost_per_block as f32;
        let radius = parent.goal.radius as f32;
        let corners = volume.section_of(from).corners_f32(from);
        let section = volume.section_of(*neighbours.first().unwrap_or(&from));

        // No successor is better than the straight line, so most boxes that have a node need no geometry.
        let least_rate = heuristic_weight.min(1.0).min(cost_per_block);
        let least_f = parent.g + (line.length - radius).max(0.0) * least_rate + MIN_IMPROVEMENT;
        let mut count = 0;
        for index in 0..neighbours.len() {
            neighbours[count] = neighbours[index];
            count += usize::from(best_nodes.by_box[section.id(neighbours[index])].f > least_f);
        }

        let successor = |at: PortalPoint, free_box: BoxRef, deferred_face: Option<u8>| Node {
            point: at.point,
            cell: Cell::Free(free_box),
            g: parent.g + cost_per_block * at.from_node,
            h: (at.to_goal - radius).max(0.0),
            parent: parent.index,
            entry: NONE,
            deferred_face,
        };
        for four in neighbours[..count].chunks(4) {
            let points = line.closest_points(PortalsX4::to_neighbours(corners, section, four));
            for (&next, point) in four.iter().zip(points) {
                let node = successor(point, next, None);
                let f = node.f_within_cell(heuristic_weight);
                let best = &mut best_nodes.by_box[section.id(next)];
                if f < best.f {
                    *best = BestNode { index: nodes.len() as u32, f };
                    open.push(node.f(heuristic_weight), nodes.len());
                    nodes.push(node);
                }
            }
        }
        for (corner, faces) in
            corners.into_iter().zip([deferred_faces & LOW_FACES, deferred_faces & HIGH_FACES])
        {
            if faces == 0 {
                continue;
            }
            let points = line.closest_points(PortalsX4::faces_at(corners, corner));
            for face in set_bits(faces.into()) {
                let node = successor(points[face / 2], from, Some(face as u8));
                open.push(node.f(heuristic_weight), nodes.len());
                nodes.push(node);
            }
        }
    }

    fn relax_polygons(&mut self, volume: &mut NavVolume, parent: &Parent, from: PolygonRef) -> Result<()> {
        let here = parent.location;
        let origin = volume.origin;
        let exits = |mesh: &mut NavMesh| mesh.exits(from, here.point + origin, parent.goal.point + origin);
        let exits =
            if volume.is_escaping(here.cell) { volume.with_escape_costs(exits) } else { exits(volume.mesh) };
        for exit in exits? {
            let location = Location { cell: Cell::Ground(exit.step.to()), point: exit.arrival - origin };
            if volume.may_pass(here.cell, location.cell) && exit.crossing_cost.is_finite() {
                let entry = CellEntry { location, departure: exit.departure - origin };
                self.relax(volume, parent.successor(entry, exit.crossing_cost), entry);
            }
        }
        Ok(())
    }

    fn relax_water_entries(&mut self, volume: &mut NavVolume, parent: &Parent) -> Result<()> {
        let here = parent.location;
        for shore in volume.shores_of(here.cell)? {
            if self.may_cross(volume, here.cell, shore)? {
                let candidates = volume.candidate_entries(shore, here.point, parent.goal.point);
                self.relax_shore(volume, parent, shore, candidates)?;
            }
        }
        if here.cell.is_ground() {
            for shore in volume.high_shores_of(here.cell)? {
                if self.may_cross(volume, here.cell, shore)? {
                    let candidates = volume.candidate_dives(shore, here.point, parent.goal.point)?;
                    self.relax_shore(volume, parent, shore, candidates)?;
                }
            }
        }
        Ok(())
    }

    /// Whether the cell across a shore is allowed, and not closed yet.
    fn may_cross(&mut self, volume: &mut NavVolume, from: Cell, shore: Shore) -> Result<bool> {
        let cell = shore.across_from(from);
        let may_cross = !self.best_nodes.get(volume, cell).is_closed() && volume.may_pass(from, cell);
        volume.mesh.context.budget.tick(4 * usize::from(may_cross)).map(|()| may_cross)
    }

    /// Takes the first entry that the body can cross. Sweeping the body is slow, so it is done last.
    fn relax_shore(
        &mut self,
        volume: &mut NavVolume,
        parent: &Parent,
        shore: Shore,
        candidates: Vec<WaterEntry>,
    ) -> Result<()> {
        let cell = shore.across_from(parent.location.cell);
        let water_cost = volume.cost_per_block(Cell::Free(shore.water));
        let successor = |WaterEntry { land, water }| {
            let (departure, point) = if cell.is_ground() { (water, land) } else { (land, water) };
            let entry = CellEntry { location: Location { cell, point }, departure };
            (parent.successor(entry, WATER_ENTRY_COST + water_cost * departure.distance(point)), entry)
        };
        for candidate in candidates {
            let (node, _) = successor(candidate);
            if !self.improves(volume, &node) {
                break;
            }
            if let Some(validated) = volume.validated_entry(candidate, parent.location.cell)? {
                let (node, entry) = successor(validated);
                self.relax(volume, node, entry);
                break;
            }
        }
        Ok(())
    }
}
