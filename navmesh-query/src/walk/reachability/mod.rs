//! Reachability: a bidirectional search of the directed graph of components.
//!
//! A component is a set of polygons in one cluster between which the body walks both ways, so this graph is far smaller
//! than the navmesh. The two fronts take turns, so a "no" costs about twice the smaller of the two sides.
//!
//! Where both are large, [`divide`] remembers them, and answers later trips between them without that search.

mod closure;
mod digraph;
pub(super) mod divide;
mod edges;
mod explored;
mod mend;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::DVec2;
use navmesh_build::units::Side;
use navmesh_world::internal::ChunkCoord;

use self::edges::{
    clusters_under, components_in, follow_inner, follow_links, follow_seam, open_sides, unsent_beside,
};
use super::astar::goal::{Ball, Goal};
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;
use crate::navmesh::direction::Direction;
use crate::navmesh::{ComponentRef, NavMesh, Place, PolygonRef};

/// What stops a trip that cannot arrive.
pub(super) struct Cutoff {
    /// The unsent chunks that could change that.
    pub unsent: BTreeSet<ChunkCoord>,
    /// Whether it is known that no chunk could lead the start anywhere new.
    pub is_start_shut_in: bool,
}

/// The two ends that the search spreads from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    /// Its front lasts from one question to the next.
    Anchor,
    /// The place in question. Its front starts anew each time.
    Question,
}

/// What is known of a component.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    SeenFrom(End),
    /// It is known not to be connected to the anchor.
    CutOff,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    /// Follow a component's edges.
    Expand(ComponentRef),
    /// Follow those into a cluster that has not been loaded. That may mean building it, so it waits its turn.
    CrossSeam(ComponentRef, Side),
}

/// Ordered so that the task nearest to the front's aim comes first, and then the oldest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct OpenEntry {
    blocks_to_aim: u32,
    sequence: u32,
    task: Task,
}

/// The search from one end, which is greedy best-first.
struct Front {
    direction: Direction,
    aim: DVec2,
    open: BinaryHeap<Reverse<OpenEntry>>,
    seen: Vec<ComponentRef>,
    /// The chunks that would have to be sent for it to go further.
    unsent: BTreeSet<ChunkCoord>,
}

impl Front {
    fn new(direction: Direction, aim: DVec2) -> Self {
        Self { direction, aim, open: BinaryHeap::new(), seen: Vec::new(), unsent: BTreeSet::new() }
    }

    /// `area` is where the task leads.
    fn push(&mut self, task: Task, area: Area) {
        let blocks_to_aim = (area.distance(self.aim) / SCALE) as u32;
        self.open.push(Reverse(OpenEntry { blocks_to_aim, sequence: self.seen.len() as u32, task }));
    }

    fn is_exhausted(&self) -> bool {
        self.open.is_empty()
    }

    /// Whether it is exhausted, and no chunk that might be sent could change that.
    fn is_shut_in(&self) -> bool {
        self.is_exhausted() && self.unsent.is_empty()
    }
}

/// Tells which places are *connected* to an anchor: those that can be reached from it, or backward, those that can
/// reach it. Each question uses what the earlier ones learnt.
pub(crate) struct Reachability {
    /// By the navmesh's number of each component.
    states: Vec<State>,
    /// By [`End`].
    fronts: [Front; 2],
}

impl Reachability {
    /// `aim` is where the questions will lie.
    pub fn new(mesh: &NavMesh, anchor: Place, direction: Direction, aim: DVec2) -> Self {
        let fronts = [Front::new(direction, aim), Front::new(direction.reversed(), anchor.point)];
        let mut reach = Self { states: Vec::new(), fronts };
        reach.admit(mesh, anchor.polygon);
        reach
    }

    pub fn is_connected(&mut self, mesh: &mut NavMesh, polygon: PolygonRef) -> Result<bool> {
        let is_connected = self.ask(mesh, &[mesh.component_of(polygon)], &[], usize::MAX)? == Some(true);
        if is_connected {
            self.admit(mesh, polygon);
        }
        Ok(is_connected)
    }

    /// Whether any of a goal's places and balls is connected.
    pub fn is_connected_to_goal(&mut self, mesh: &mut NavMesh, goal: &Goal) -> Result<bool> {
        Ok(self.try_goal(mesh, goal, usize::MAX)? == Some(true))
    }

    /// The same, or `None` if that is still open after some turns.
    pub fn try_goal(&mut self, mesh: &mut NavMesh, goal: &Goal, turns: usize) -> Result<Option<bool>> {
        let seeds: Vec<_> = goal.places.iter().map(|end| mesh.component_of(end.place.polygon)).collect();
        self.ask(mesh, &seeds, &goal.balls, turns)
    }

    /// Whether a polygon is already known not to be connected. This does not search.
    pub fn rules_out(&mut self, mesh: &NavMesh, polygon: PolygonRef) -> bool {
        match *self.state(mesh, mesh.component_of(polygon)) {
            State::CutOff => true,
            State::Unseen => self.is_complete(),
            State::SeenFrom(_) => false,
        }
    }

    /// Whether all that is connected to the anchor has been seen.
    pub fn is_complete(&self) -> bool {
        self.front(End::Anchor).is_exhausted()
    }

    /// After a "no", for a search forward. No chunk can change it if either end is shut in.
    pub(super) fn cutoff(&self) -> Cutoff {
        let [anchor, question] = &self.fronts;
        let is_final = anchor.is_shut_in() || question.is_shut_in();
        let unsent = if is_final { BTreeSet::new() } else { &anchor.unsent | &question.unsent };
        Cutoff { unsent, is_start_shut_in: anchor.is_shut_in() }
    }

    /// After a first question: the most components that a front has seen which has no more to see.
    fn largest_exhausted_front(&self) -> usize {
        self.fronts
            .iter()
            .filter(|front| front.is_exhausted())
            .map(|front| front.seen.len())
            .max()
            .unwrap_or(0)
    }

    /// Takes a polygon as connected to the anchor.
    pub fn admit(&mut self, mesh: &NavMesh, polygon: PolygonRef) {
        self.visit(mesh, End::Anchor, mesh.component_of(polygon));
    }

    /// Expands one more component that is connected to the anchor, and gives it. `None` once all have been given.
    pub fn spread(&mut self, mesh: &mut NavMesh) -> Result<Option<ComponentRef>> {
        while let Some(&Reverse(OpenEntry { task, .. })) = self.front(End::Anchor).open.peek() {
            self.step(mesh, End::Anchor)?;
            if let Task::Expand(component) = task {
                return Ok(Some(component));
            }
        }
        Ok(None)
    }

    /// Whether any seed, or any polygon in a ball, is connected. After a "no", all that its front saw is cut off.
    fn ask(
        &mut self,
        mesh: &mut NavMesh,
        seeds: &[ComponentRef],
        balls: &[Ball],
        turns: usize,
    ) -> Result<Option<bool>> {
        let question = self.front_mut(End::Question);
        *question = Front::new(question.direction, question.aim);
        let is_connected = self.search(mesh, seeds, balls, turns)?;
        for &component in &self.fronts[End::Question as usize].seen {
            let state = &mut self.states[mesh.component_number(component)];
            if *state == State::SeenFrom(End::Question) {
                *state = if is_connected == Some(false) { State::CutOff } else { State::Unseen };
            }
        }
        Ok(is_connected)
    }

    /// Steps the fronts in turn until they meet or one is exhausted, or for so many turns.
    ///
    /// This and each function below that gives a `bool` tells whether the fronts have met.
    fn search(
        &mut self,
        mesh: &mut NavMesh,
        seeds: &[ComponentRef],
        balls: &[Ball],
        turns: usize,
    ) -> Result<Option<bool>> {
        if seeds.iter().any(|&seed| self.visit(mesh, End::Question, seed)) {
            return Ok(Some(true));
        }
        // A ball's clusters are seeded one a turn, those nearest the anchor first.
        let anchor = self.front(End::Question).aim;
        let clusters = balls.iter().flat_map(|ball| clusters_under(ball).map(move |at| (at, ball)));
        let mut unseeded: Vec<(ChunkCoord, &Ball)> = clusters.collect();
        unseeded.sort_by_cached_key(|&(at, _)| Reverse(Area::of_cluster(at).distance(anchor) as u64));
        for _ in 0..turns {
            if let Some((at, ball)) = unseeded.pop() {
                // A complete search has loaded every cluster that holds anything connected.
                let may_matter = !self.is_complete() || mesh.loaded(at).is_some();
                if may_matter && self.seed_ball(mesh, at, ball)? {
                    return Ok(Some(true));
                }
            } else if self.fronts.iter().any(Front::is_exhausted) {
                return Ok(Some(false));
            }
            if self.step(mesh, End::Question)? || self.step(mesh, End::Anchor)? {
                return Ok(Some(true));
            }
        }
        Ok(None)
    }

    /// Adds the polygons of one cluster that touch a ball to the question.
    fn seed_ball(&mut self, mesh: &mut NavMesh, at: ChunkCoord, ball: &Ball) -> Result<bool> {
        Ok(components_in(mesh, at, ball)?.into_iter().any(|seed| self.visit(mesh, End::Question, seed)))
    }

    /// Adds a component to a front, unless it is forbidden.
    fn visit(&mut self, mesh: &NavMesh, end: End, component: ComponentRef) -> bool {
        let state = self.state(mesh, component);
        if *state == State::SeenFrom(end) || *state == State::CutOff || mesh.forbids_component(component) {
            return false;
        }
        let met = *state != State::Unseen;
        // The anchor takes over what the question has seen, since later questions need its front whole.
        if !met || end == End::Anchor {
            *state = State::SeenFrom(end);
            let front = self.front_mut(end);
            front.push(Task::Expand(component), mesh.component_area(component));
            front.seen.push(component);
        }
        met
    }

    /// Does the next task of a front, if it has one.
    fn step(&mut self, mesh: &mut NavMesh, end: End) -> Result<bool> {
        let Some(Reverse(OpenEntry { task, .. })) = self.front_mut(end).open.pop() else { return Ok(false) };
        mesh.context.budget.tick(4)?;
        match task {
            Task::Expand(component) => self.expand(mesh, end, component),
            Task::CrossSeam(component, side) => self.cross_seam(mesh, end, component, side),
        }
    }

    /// Follows every edge out of a component, or backward, into it: in its cluster, over its seams, and along links.
    fn expand(&mut self, mesh: &mut NavMesh, end: End, component: ComponentRef) -> Result<bool> {
        let direction = self.front(end).direction;
        let mut met = false;
        self.front_mut(end).unsent.extend(unsent_beside(mesh, component));
        follow_inner(mesh, component, direction, |mesh, next| met |= self.visit(mesh, end, next));
        for side in open_sides(mesh, component, direction) {
            if mesh.has_neighbour(component.slot, side) {
                met |= self.cross_seam(mesh, end, component, side)?;
            } else {
                let next_cluster = Area::of_cluster(mesh.loaded_cluster(component.slot).beside(side));
                self.front_mut(end).push(Task::CrossSeam(component, side), next_cluster);
            }
        }
        let unsent =
            follow_links(mesh, component, direction, |mesh, next| met |= self.visit(mesh, end, next))?;
        self.front_mut(end).unsent.extend(unsent);
        Ok(met)
    }

    /// Follows a component's edges over one side of its cluster.
    fn cross_seam(
        &mut self,
        mesh: &mut NavMesh,
        end: End,
        component: ComponentRef,
        side: Side,
    ) -> Result<bool> {
        let direction = self.front(end).direction;
        let mut met = false;
        follow_seam(mesh, component, side, direction, |mesh, next| met |= self.visit(mesh, end, next))?;
        Ok(met)
    }

    fn front(&self, end: End) -> &Front {
        &self.fronts[end as usize]
    }

    fn front_mut(&mut self, end: End) -> &mut Front {
        &mut self.fronts[end as usize]
    }

    fn state(&mut self, mesh: &NavMesh, component: ComponentRef) -> &mut State {
        if self.states.len() < mesh.components as usize {
            self.states.resize(mesh.components as usize, State::Unseen);
        }
        &mut self.states[mesh.component_number(component)]
    }
}

/// Whether a polygon is connected to the anchor of each of some searches.
pub(super) fn is_connected_to_all(
    mesh: &mut NavMesh,
    reaches: &mut [Reachability],
    polygon: PolygonRef,
) -> Result<bool> {
    for reach in reaches {
        if !reach.is_connected(mesh, polygon)? {
            return Ok(false);
        }
    }
    Ok(true)
}
