//! Cuts a *window* out of a run of walking, and puts a detour in its place if that costs less, with a price on each rise,
//! bump and corner. A *bump* is a step that is soon undone. All lengths are in units.

use std::ops::Range;

use glam::{DVec2, Vec3Swizzles};
use navmesh_build::units::CLEARANCE;
use smallvec::SmallVec;

use super::super::{PathPoint, Role};
use super::borders::Leg;
use super::profile::{Step, Stride, follow};
use super::{ROOM_TOLERANCE, SHORTEST_WALK, Scratch, as_corner, bend_after, bend_before, bent, walk_on};
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::cheapest_crossing;
use crate::navmesh::NavMesh;

/// A step that is undone within this distance makes a bump.
const WIDEST_BUMP: f64 = 3.5 * SCALE;
/// The detour that is worth making to spare a rise, a bump besides its rise, and a corner.
const RISE_PRICE: f64 = SCALE;
const BUMP_PRICE: f64 = SCALE;
const CORNER_PRICE: f64 = 0.05 * SCALE;
/// A detour leaves from a bend of the run, if one is at least this far from what it avoids, and at most twice its lead.
const NEAREST_BEND: f64 = 0.7 * SCALE;
/// How far before and after a corner that gives room its detour leaves the run, and how much more it may cost.
const ROOM_LEAD: f64 = 1.503 * SCALE;
const ROOM_PRICE: f64 = 1.5 * SCALE;

/// The corners of a detour.
type Detour = SmallVec<[DVec2; 2]>;

/// An end of a window.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub at: PathPoint,
    along: f64,
}

/// The part of the run that a detour would replace.
pub(super) struct Window {
    pub start: Anchor,
    pub end: Anchor,
    /// The run's points and steps from one to the other.
    points: Range<usize>,
    pub steps: Range<usize>,
    /// The mean cost of its ground, which also multiplies the prices.
    unit_cost: f64,
    /// Its cost, with the prices of its rises and corners.
    cost: f64,
    /// A detour has to have fewer steps and bumps than this. One that is only shorter would undo the room.
    pub flaws: usize,
    /// By how much it falls short of its room, once that is known.
    pub crowding: Option<f64>,
}

impl Window {
    pub fn length(&self) -> f64 {
        self.end.along - self.start.along
    }
}

/// A run of walking, with its profile.
pub(super) struct Run<'a> {
    pub mesh: &'a mut NavMesh,
    pub scratch: &'a mut Scratch,
    pub points: Vec<PathPoint>,
    /// For each point, the distance from the start.
    pub alongs: Vec<f64>,
    pub steps: Vec<Step>,
    /// The steps of the line or the detour that was tried last.
    pub tried: Vec<Step>,
    /// The corners at which detours have left the run, or come back to it.
    pub anchors: Vec<DVec2>,
}

pub(super) fn is_bump(first: &Step, second: &Step) -> bool {
    first.is_up != second.is_up && second.along - first.along <= WIDEST_BUMP
}

impl<'a> Run<'a> {
    pub fn new(mesh: &'a mut NavMesh, scratch: &'a mut Scratch, points: Vec<PathPoint>) -> Result<Self> {
        let mut alongs = Vec::with_capacity(points.capacity());
        let mut steps = Vec::with_capacity(32);
        alongs.push(0.0);
        for pair in points.windows(2) {
            let (along, known) = (alongs[alongs.len() - 1], steps.len());
            let stride = Stride { polygon: pair[0].polygon, from: pair[0].point, to: pair[1].point, along };
            let walked = follow(mesh, &mut scratch.raycast, stride, &mut steps, usize::MAX)?;
            // A ray does not mount scaffolding, and may stop at a corner that the path touches.
            if walked.polygon != Some(pair[1].polygon) {
                steps.truncate(known);
            }
            alongs.push(along + pair[0].point.distance(pair[1].point));
        }
        Ok(Self { mesh, scratch, points, alongs, steps, tried: Vec::new(), anchors: Vec::new() })
    }

    /// Makes a short detour by each of the corners that the run still wants for its room.
    pub fn bend_for_room(&mut self) -> Result<()> {
        for corner in std::mem::take(&mut self.scratch.wanted) {
            let passes = self.points.windows(2).zip(&self.alongs).map(|(pair, along)| {
                let nearest = cheapest_crossing((pair[0].point, pair[1].point), corner, 1.0, corner, 1.0);
                (nearest.distance(corner), along + nearest.distance(pair[0].point))
            });
            let nearest =
                passes.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(apart, _)| apart > ROOM_TOLERANCE);
            self.mesh.context.budget.tick(self.points.len() / 8)?;
            if let Some((_, along)) = nearest
                && let Some(mut window) = self.window_round([along; 2], ROOM_LEAD)?
            {
                window.cost += window.unit_cost * ROOM_PRICE;
                window.flaws = usize::MAX;
                self.take(&mut window, &[corner])?;
            }
        }
        Ok(())
    }

    /// A window ends at the run's own bends where they are near, so that a detour adds few corners.
    pub fn window_round(&mut self, [first, second]: [f64; 2], lead: f64) -> Result<Option<Window>> {
        let last = self.points.len() - 1;
        let is_bend = |&index: &usize| self.points[index].role != Role::Passing;
        let before = (0..self.alongs.partition_point(|&along| along < first - NEAREST_BEND))
            .rfind(is_bend)
            .unwrap_or(0);
        let after = (self.alongs.partition_point(|&along| along < second + NEAREST_BEND)..last)
            .find(is_bend)
            .unwrap_or(last);
        let mut anchor = |bend: usize, step: f64, lead: f64| match self.alongs[bend] {
            along if (along - step).abs() <= 2.0 * lead.abs() => Ok(Some(self.anchor(bend))),
            _ => self.anchor_at(step + lead),
        };
        let Some(start) = anchor(before, first, -lead)? else { return Ok(None) };
        let Some(end) = anchor(after, second, lead)? else { return Ok(None) };

        let points = self.alongs.partition_point(|&along| along < start.along).max(before)
            ..self.alongs.partition_point(|&along| along <= end.along).min(after + 1);
        Ok(Some(self.window_between([start, end], points)))
    }

    /// The window for cutting the corner at `index`, which is worth it if that brings no new flaw.
    pub fn window_at(&self, index: usize) -> Option<Window> {
        let (before, mut after) = bend_before(&self.points, index).zip(bend_after(&self.points, index))?;
        // A spur may come back to where it left.
        if self.points[before].point.distance(self.points[after].point) < SHORTEST_WALK {
            after = bend_after(&self.points, after)?;
        }
        let window = self.window_between([self.anchor(before), self.anchor(after)], before..after + 1);
        Some(Window { flaws: window.flaws + 1, ..window })
    }

    fn anchor(&self, index: usize) -> Anchor {
        Anchor { at: self.points[index], along: self.alongs[index] }
    }

    /// `points` are those of the run from one anchor to the other.
    fn window_between(&self, [start, end]: [Anchor; 2], points: Range<usize>) -> Window {
        let last = self.points.len() - 1;
        let steps = self.steps.partition_point(|step| step.along < start.along)
            ..self.steps.partition_point(|step| step.along < end.along);
        let covered = |index: usize| {
            (self.alongs[index].min(end.along) - self.alongs[index - 1].max(start.along)).max(0.0)
        };
        let ground: f64 = (points.start.max(1)..=points.end.min(last))
            .map(|index| covered(index) * self.points[index].stretch.unit_cost)
            .sum();
        let unit_cost = ground / (end.along - start.along);
        let is_inner_bend = |&index: &usize| {
            self.points[index].role != Role::Passing
                && start.along < self.alongs[index]
                && self.alongs[index] < end.along
        };
        let cost = ground
            + unit_cost * price_of(&self.steps[steps.clone()], points.clone().filter(is_inner_bend).count());
        let flaws = flaw_count(&self.steps[steps.clone()]);
        Window { start, end, points, steps, unit_cost, cost, flaws, crowding: None }
    }

    /// The point at a distance along the run, if the path can bend there: not on a rim, and not on an edge.
    fn anchor_at(&mut self, along: f64) -> Result<Option<Anchor>> {
        for along in [along, along + 0.41 * SCALE] {
            let next = self.alongs.partition_point(|&before| before <= along).clamp(1, self.points.len() - 1);
            let [from, to] = [self.points[next - 1], self.points[next]];
            let point = from.point.move_towards(to.point, along - self.alongs[next - 1]);
            let Some(polygon) = self.scratch.raycast.cast(self.mesh, from.polygon, from.point, point)? else {
                continue;
            };
            let mesh = &mut *self.mesh;
            let y = mesh.height(polygon, point);
            let is_level = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
                .iter()
                .all(|&aside| mesh.height(polygon, point + DVec2::from(aside) * CLEARANCE) == y);
            let position = point.extend(y).xzy() / SCALE;
            if is_level
                && along < self.alongs[next]
                && mesh.area(polygon).nearest_inside(point) == point
                && !(mesh.context.rules.body.is_whole_blocks_wide()
                    && mesh.firm_position(position)? != position)
            {
                let at =
                    PathPoint { point, polygon, stretch: to.stretch, role: Role::Corner, position: None };
                return Ok(Some(Anchor { at, along }));
            }
        }
        Ok(None)
    }

    /// Puts a detour in place of a window if it costs less and has as much room, and tells whether it did.
    pub fn take(&mut self, window: &mut Window, corners: &[DVec2]) -> Result<bool> {
        let corners = &corners.iter().copied().map(as_corner).collect::<Detour>();
        let Some(legs) = self.legs_if_cheaper(window, corners)? else { return Ok(false) };
        for leg in &legs {
            let crowding = self.scratch.borders.crowding(self.mesh, leg)?;
            if crowding > ROOM_TOLERANCE && crowding > self.crowding_of(window)? + ROOM_TOLERANCE {
                return Ok(false);
            }
        }
        let mut points = vec![bent(window.start.at)];
        if !walk_on(self.mesh, &mut self.scratch.raycast, &mut points, corners, Some(window.end.at))? {
            return Ok(false);
        }

        let mut along = window.start.along;
        let further = points.windows(2).map(|pair| {
            along += pair[0].point.distance(pair[1].point);
            along
        });
        let alongs: SmallVec<[f64; 8]> = std::iter::once(window.start.along).chain(further).collect();
        let longer = along - window.end.along;
        self.alongs[window.points.end..].iter_mut().for_each(|along| *along += longer);
        self.steps[window.steps.end..].iter_mut().for_each(|step| step.along += longer);
        self.anchors.extend([window.start.at.point, window.end.at.point]);
        self.alongs.splice(window.points.clone(), alongs);
        self.points.splice(window.points.clone(), points);
        self.steps.splice(window.steps.clone(), self.tried.drain(..));
        Ok(true)
    }

    /// The legs of a detour, if it can be walked for less than its window. Its steps are then in `tried`.
    fn legs_if_cheaper(&mut self, window: &Window, corners: &[DVec2]) -> Result<Option<SmallVec<[Leg; 3]>>> {
        let mut legs = SmallVec::new();
        let mut polygon = window.start.at.polygon;
        let mut from = window.start.at.point;
        let mut along = window.start.along;
        let mut ground = 0.0;
        self.tried.clear();
        self.mesh.context.budget.tick(2)?;
        for &to in corners.iter().chain([&window.end.at.point]) {
            let length = from.distance(to);
            let stride = Stride { polygon, from, to, along };
            let walked = follow(self.mesh, &mut self.scratch.raycast, stride, &mut self.tried, window.flaws)?;
            ground += walked.cost;
            let rest = to.distance(window.end.at.point);
            let cost = ground + window.unit_cost * (rest + price_of(&self.tried, corners.len()));
            let Some(next) = walked.polygon.filter(|_| {
                cost < window.cost && flaw_count(&self.tried) < window.flaws && length >= SHORTEST_WALK
            }) else {
                return Ok(None);
            };
            legs.push(Leg { polygon, from, to, unit_cost: walked.cost / length });
            (polygon, from, along) = (next, to, along + length);
        }
        Ok((polygon == window.end.at.polygon).then_some(legs))
    }

    fn crowding_of(&mut self, window: &mut Window) -> Result<f64> {
        if let Some(known) = window.crowding {
            return Ok(known);
        }
        let mut most = 0.0f64;
        let mut from = window.start.at;
        for &to in self.points[window.points.clone()].iter().chain([&window.end.at]) {
            if from.point != to.point {
                most = most.max(self.scratch.borders.crowding(self.mesh, &Leg::along(&[from, to]))?);
            }
            from = to;
        }
        Ok(*window.crowding.insert(most))
    }
}

fn bump_count(steps: &[Step]) -> usize {
    steps.windows(2).filter(|pair| is_bump(&pair[0], &pair[1])).count()
}

fn flaw_count(steps: &[Step]) -> usize {
    steps.len() + bump_count(steps)
}

/// The price of some steps and corners.
fn price_of(steps: &[Step], corners: usize) -> f64 {
    let rises = steps.iter().filter(|step| step.is_up).count();
    rises as f64 * RISE_PRICE + bump_count(steps) as f64 * BUMP_PRICE + corners as f64 * CORNER_PRICE
}
