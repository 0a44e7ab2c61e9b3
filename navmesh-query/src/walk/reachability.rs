//! Reachability on the directed graph of components, searched from both ends.
//!
//! The sides take turns, so an answer costs about twice the smaller of the two regions.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{DVec2, Vec3Swizzles};
use navmesh_build::Edges;
use navmesh_build::units::{Rect, Side, TILE, UNIT};
use navmesh_world::internal::{ChunkCoord, TileCoord};

use super::astar::heuristic::{Ball, Goal};
use crate::api::error::Result;
use crate::context::costs::NEVER;
use crate::geometry::xz::Area;
use crate::navmesh::off_mesh_links::OffMeshEnd;
use crate::navmesh::{ComponentRef, NavMesh, Place, PolygonRef};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Unseen,
    /// Joined to the anchor.
    Joined,
    /// Joined to the place in question.
    Asked,
    /// Known not to be joined to the anchor.
    Cut,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Component(ComponentRef),
    /// Its ways into a tile that has not been fetched. That may mean building it, so it waits its turn.
    Border(ComponentRef, Side),
}

/// One side of the search.
struct Front {
    mark: Mark,
    forward: bool,
    aim: DVec2,
    /// The nearest to `aim` first, and then the oldest.
    open: BinaryHeap<Reverse<(u32, u32, Task)>>,
    seen: Vec<ComponentRef>,
    /// The chunks that would have to be sent for it to go further.
    unsent: BTreeSet<ChunkCoord>,
}

impl Front {
    fn new(mark: Mark, forward: bool, aim: DVec2) -> Self {
        Self { mark, forward, aim, open: BinaryHeap::new(), seen: Vec::new(), unsent: BTreeSet::new() }
    }
}

/// Tells which places can be reached from an anchor, or can reach it. Questions share what was learnt.
pub(crate) struct Reachability {
    marks: Vec<Mark>,
    anchor: DVec2,
    /// The anchor's side, and the side of the last question.
    fronts: [Front; 2],
}

impl Reachability {
    /// With `forward` off, it follows ways backwards. `aim` is where the questions will lie.
    pub fn new(mesh: &NavMesh, anchor: Place, forward: bool, aim: DVec2) -> Self {
        let fronts =
            [Front::new(Mark::Joined, forward, aim), Front::new(Mark::Asked, !forward, anchor.point)];
        let mut reach = Self { marks: Vec::new(), anchor: anchor.point, fronts };
        reach.visit(mesh, 0, mesh.component_of(anchor.polygon));
        reach
    }

    /// Whether all that is joined to the anchor has been seen.
    pub fn is_complete(&self) -> bool {
        self.fronts[0].open.is_empty()
    }

    /// Whether no chunk that might be sent could join anything more to the anchor.
    pub fn is_shut_in(&self) -> bool {
        self.is_complete() && self.fronts[0].unsent.is_empty()
    }

    /// Whether a polygon is already known not to be joined.
    pub fn rules_out(&mut self, mesh: &NavMesh, polygon: PolygonRef) -> bool {
        let (mark, is_complete) = (*self.mark(mesh, mesh.component_of(polygon)), self.is_complete());
        mark == Mark::Cut || mark == Mark::Unseen && is_complete
    }

    pub fn joins(&mut self, mesh: &mut NavMesh, polygon: PolygonRef) -> Result<bool> {
        let component = mesh.component_of(polygon);
        let joined = self.ask(mesh, &[component], &[])?;
        if joined {
            self.visit(mesh, 0, component);
        }
        Ok(joined)
    }

    pub fn joins_goal(&mut self, mesh: &mut NavMesh, goal: &Goal) -> Result<bool> {
        let seeds: Vec<_> = goal.places.iter().map(|(place, _)| mesh.component_of(place.polygon)).collect();
        self.ask(mesh, &seeds, &goal.balls)
    }

    /// Takes a polygon as joined to the anchor.
    pub fn admit(&mut self, mesh: &NavMesh, polygon: PolygonRef) {
        self.visit(mesh, 0, mesh.component_of(polygon));
    }

    /// Follows the ways of one more component that is joined to the anchor, and gives it.
    pub fn spread(&mut self, mesh: &mut NavMesh) -> Result<Option<ComponentRef>> {
        while let Some(&Reverse((_, _, task))) = self.fronts[0].open.peek() {
            self.step(mesh, 0)?;
            if let Task::Component(component) = task {
                return Ok(Some(component));
            }
        }
        Ok(None)
    }

    /// After a "no": the unsent chunks that could change it. None can if either side is shut in for good.
    pub fn unsent(&self) -> BTreeSet<ChunkCoord> {
        let is_sealed = self.fronts.iter().any(|front| front.open.is_empty() && front.unsent.is_empty());
        if is_sealed { BTreeSet::new() } else { &self.fronts[0].unsent | &self.fronts[1].unsent }
    }

    fn ask(&mut self, mesh: &mut NavMesh, seeds: &[ComponentRef], balls: &[Ball]) -> Result<bool> {
        self.fronts[1] = Front::new(Mark::Asked, self.fronts[1].forward, self.anchor);
        let joined = self.search(mesh, seeds, balls)?;
        let verdict = if joined { Mark::Unseen } else { Mark::Cut };
        for component in std::mem::take(&mut self.fronts[1].seen) {
            let mark = self.mark(mesh, component);
            *mark = if *mark == Mark::Asked { verdict } else { *mark };
        }
        Ok(joined)
    }

    fn search(&mut self, mesh: &mut NavMesh, seeds: &[ComponentRef], balls: &[Ball]) -> Result<bool> {
        if seeds.iter().any(|&seed| self.visit(mesh, 1, seed)) {
            return Ok(true);
        }
        // A ball's tiles are seeded one a turn, those nearest the anchor first.
        let tiles = balls
            .iter()
            .flat_map(|ball| Area::around(ball.centre.xz(), ball.radius).tiles().map(move |at| (at, ball)));
        let mut unseeded: Vec<(TileCoord, &Ball)> = tiles.collect();
        unseeded.sort_by_cached_key(|&(at, _)| Reverse(Area::of_tile(at).distance(self.anchor) as u64));
        loop {
            if let Some((at, ball)) = unseeded.pop() {
                let is_moot = self.is_complete() && mesh.loaded(at).is_none();
                if !is_moot && self.seed(mesh, at, ball)? {
                    return Ok(true);
                }
            } else if self.fronts.iter().any(|front| front.open.is_empty()) {
                return Ok(false);
            }
            if self.step(mesh, 1)? || self.step(mesh, 0)? {
                return Ok(true);
            }
        }
    }

    fn seed(&mut self, mesh: &mut NavMesh, at: TileCoord, ball: &Ball) -> Result<bool> {
        let slot = mesh.load(at)?;
        let count = mesh.slot(slot).tile.polygon_count();
        mesh.context.budget.tick(count / 8)?;
        let polygons = (0..count as u32).map(|index| PolygonRef { slot, index });
        let mut inside = polygons.filter(|&polygon| ball.point_in(mesh, polygon, ball.centre.xz()).is_some());
        Ok(inside.any(|polygon| self.visit(mesh, 1, mesh.component_of(polygon))))
    }

    fn mark(&mut self, mesh: &NavMesh, component: ComponentRef) -> &mut Mark {
        if self.marks.len() < mesh.components as usize {
            self.marks.resize(mesh.components as usize, Mark::Unseen);
        }
        &mut self.marks[(mesh.slot(component.slot).first_component + component.index) as usize]
    }

    /// Adds a component to a side, and tells whether the sides have met.
    fn visit(&mut self, mesh: &NavMesh, side: usize, component: ComponentRef) -> bool {
        let (own, slot) = (self.fronts[side].mark, mesh.slot(component.slot));
        let bounds = &slot.tile.components[component.index as usize];
        let mark = self.mark(mesh, component);
        if *mark == own || *mark == Mark::Cut || mesh.context.costs.walk(slot.tag(bounds.labels)) == NEVER {
            return false;
        }
        let met = *mark != Mark::Unseen;
        if !met || own == Mark::Joined {
            *mark = own;
            let front = &mut self.fronts[side];
            let distance = Area::new(bounds.rect(), slot.origin).distance(front.aim) / f64::from(UNIT);
            front.open.push(Reverse((distance as u32, front.seen.len() as u32, Task::Component(component))));
            front.seen.push(component);
        }
        met
    }

    /// Follows every way out of one component, or into it.
    fn step(&mut self, mesh: &mut NavMesh, side: usize) -> Result<bool> {
        let Some(Reverse((_, _, task))) = self.fronts[side].open.pop() else { return Ok(false) };
        mesh.context.budget.tick(4)?;
        let component = match task {
            Task::Component(component) => component,
            Task::Border(component, border) => return self.cross(mesh, side, component, border),
        };
        let (slot, forward) = (component.slot, self.fronts[side].forward);
        let bounds = mesh.slot(slot).tile.components[component.index as usize].clone();
        self.note_unsent(mesh, side, slot, bounds.rect());
        let mut met = self.follow(mesh, side, &mesh.slot(slot).tile.edges, component.index, [slot, slot]);
        let landing = bounds.rect().grown(mesh.context.rules.body.longest_crossing() + 1);
        let is_crossed = |border: &Side| match (forward, border.is_forward()) {
            (true, _) => bounds.exits & border.bit() != 0,
            (false, true) => landing.max[border.axis()] > TILE,
            (false, false) => landing.min[border.axis()] < 0,
        };
        for border in Side::ALL.into_iter().filter(is_crossed) {
            if mesh.has_neighbour(slot, border) {
                met |= self.cross(mesh, side, component, border)?;
            } else {
                let front = &mut self.fronts[side];
                let distance =
                    Area::of_tile(mesh.slot(slot).beside(border)).distance(front.aim) / f64::from(UNIT);
                front.open.push(Reverse((
                    distance as u32,
                    front.seen.len() as u32,
                    Task::Border(component, border),
                )));
            }
        }
        Ok(met | (mesh.has_links && self.follow_links(mesh, side, component)?))
    }

    /// Follows a component's ways over one border of its tile.
    fn cross(
        &mut self,
        mesh: &mut NavMesh,
        side: usize,
        component: ComponentRef,
        border: Side,
    ) -> Result<bool> {
        let (from, leaves_by) = if self.fronts[side].forward {
            (component.slot, border)
        } else {
            (mesh.load_neighbour(component.slot, border)?, border.opposite())
        };
        mesh.join(from, leaves_by.bit())?;
        let joined = mesh.slot(from).seams[leaves_by as usize].as_ref();
        Ok(joined.is_some_and(|joined| {
            self.follow(mesh, side, &joined.seam.edges, component.index, [from, joined.next])
        }))
    }

    /// Follows the edges between two slots that touch a component.
    fn follow(
        &mut self,
        mesh: &NavMesh,
        side: usize,
        edges: &Edges,
        component: u32,
        [from, to]: [u32; 2],
    ) -> bool {
        let is_allowed = |traversal: u16| {
            traversal == 0
                || mesh.traversal_cost(from, mesh.slot(from).tile.traversals[usize::from(traversal)]) != NEVER
        };
        let mut met = false;
        if self.fronts[side].forward {
            for edge in edges.leaving(component).filter(|edge| is_allowed(edge.traversal)) {
                met |= self.visit(mesh, side, ComponentRef { slot: to, index: edge.to });
            }
        } else {
            for edge in edges.entering(component).filter(|edge| is_allowed(edge.traversal)) {
                met |= self.visit(mesh, side, ComponentRef { slot: from, index: edge.from });
            }
        }
        met
    }

    fn follow_links(&mut self, mesh: &mut NavMesh, side: usize, component: ComponentRef) -> Result<bool> {
        let forward = self.fronts[side].forward;
        let ends: Vec<OffMeshEnd> =
            mesh.link_ends(component.slot)?.iter().filter(|end| end.leads(forward)).cloned().collect();
        let mut met = false;
        for end in ends {
            if mesh.component_of(end.place.polygon) != component {
                continue;
            }
            match mesh.link_place(end.other_position())? {
                Some(other) => met |= self.visit(mesh, side, mesh.component_of(other.polygon)),
                None => self.fronts[side].unsent.extend(mesh.unsent_near(end.other_position())?),
            }
        }
        Ok(met)
    }

    fn note_unsent(&mut self, mesh: &NavMesh, side: usize, slot: u32, rect: Rect) {
        let (slot, body) = (mesh.slot(slot), &mesh.context.rules.body);
        let near = rect.grown(body.radius + body.longest_crossing() + 1);
        for bit in (0..16).filter(|bit| slot.tile.unsent >> bit & 1 == 1) {
            let corner = [bit % 4 - 1, bit / 4 - 1];
            if near
                .overlaps(Rect { min: corner.map(|v| v * TILE / 2), max: corner.map(|v| (v + 1) * TILE / 2) })
            {
                self.fronts[side]
                    .unsent
                    .insert(ChunkCoord { x: slot.at.x * 2 + corner[0], z: slot.at.z * 2 + corner[1] });
            }
        }
    }
}
