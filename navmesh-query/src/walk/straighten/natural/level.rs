//! Level ground: leads a run of walking round its *bumps*, the rises and falls that are soon undone.
//!
//! It is a local search. For each bump it cuts a window out of the run and tries a few detours in its place: round the
//! corner that the bump's edges make, to where the ground beside the bump is level again, and simply to either side. It
//! takes the first that costs less, with a price on each rise and on each bump. All lengths are in units.

use std::ops::Range;

use glam::{DVec2, Vec3Swizzles};
use navmesh_build::units::CLEARANCE;
use smallvec::SmallVec;

use super::super::{PathPoint, Role};
use super::borders::Leg;
use super::profile::{Step, follow};
use super::{ROOM_TOLERANCE, SHORTEST_WALK, Scratch, as_corner, bent, walk_on};
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;

/// A step that is undone within this distance makes a bump.
const WIDEST_BUMP: f64 = 3.5 * SCALE;
/// The detour that is worth making to spare a rise, a bump besides its rise, and a corner.
const RISE_PRICE: f64 = SCALE;
const BUMP_PRICE: f64 = SCALE;
const CORNER_PRICE: f64 = 0.05 * SCALE;
/// How far before and after a bump a detour leaves the run: first gently, and failing that sharply. They are no whole
/// numbers of units, since the edges of steps lie on those.
const LEADS: [f64; 2] = [3.003 * SCALE, 1.003 * SCALE];
/// It leaves from a bend of the run instead, if one is at least this far from the bump and at most twice the lead.
const NEAREST_BEND: f64 = 0.7 * SCALE;
/// How far to the side level ground is looked for.
const FURTHEST_ASIDE: f64 = 3.0 * SCALE;
/// The distances to the left at which a single corner is tried, when nothing better is known.
const SIDESTEPS: [f64; 4] = [0.7 * SCALE, -0.7 * SCALE, 1.5 * SCALE, -1.5 * SCALE];
/// A detour may bring new bumps, so the search ends after this many for each step that the run had.
const BUMPS_PER_STEP: usize = 2;

/// The corners of a detour.
type Detour = SmallVec<[DVec2; 2]>;

/// An end of a window.
#[derive(Clone, Copy)]
struct Anchor {
    at: PathPoint,
    along: f64,
}

/// The part of the run that a detour would replace.
struct Window {
    start: Anchor,
    end: Anchor,
    /// The run's points and steps from one to the other.
    points: Range<usize>,
    steps: Range<usize>,
    /// The mean cost of its ground, which also multiplies the prices.
    unit_cost: f64,
    /// Its cost, with the prices of its rises and corners.
    cost: f64,
    /// By how much it falls short of its room, once that is known.
    crowding: Option<f64>,
}

struct Run<'a> {
    mesh: &'a mut NavMesh,
    scratch: &'a mut Scratch,
    points: Vec<PathPoint>,
    /// For each point, the distance from the start.
    alongs: Vec<f64>,
    steps: Vec<Step>,
    /// The steps of the line or the detour that was tried last.
    tried: Vec<Step>,
}

/// The same run with fewer bumps. Its ends stay where they are.
pub(super) fn go_round_bumps(
    mesh: &mut NavMesh,
    scratch: &mut Scratch,
    points: Vec<PathPoint>,
) -> Result<Vec<PathPoint>> {
    let mut alongs = Vec::with_capacity(points.capacity());
    let mut steps = Vec::with_capacity(32);
    alongs.push(0.0);
    for pair in points.windows(2) {
        let (along, known) = (alongs[alongs.len() - 1], steps.len());
        let walked = follow(
            mesh,
            &mut scratch.raycast,
            pair[0].polygon,
            [pair[0].point, pair[1].point],
            along,
            &mut steps,
        )?;
        // A ray does not mount scaffolding, and may stop at a corner that the path touches.
        if walked.polygon != Some(pair[1].polygon) {
            steps.truncate(known);
        }
        alongs.push(along + pair[0].point.distance(pair[1].point));
    }
    let mut run = Run { mesh, scratch, points, alongs, steps, tried: Vec::new() };
    let mut bumps_left = BUMPS_PER_STEP * run.steps.len();
    let mut index = 0;
    while let Some(&[first, second]) = run.steps.get(index..index + 2).filter(|_| bumps_left > 0) {
        index += 1;
        if is_bump(&first, &second) && !first.was_tried {
            bumps_left -= 1;
            run.steps[index - 1].was_tried = true;
            for lead in LEADS {
                if let Some(mut window) = run.window_round([first, second], lead)?
                    && run.go_round([first, second], &mut window)?
                {
                    index = window.steps.start.saturating_sub(1);
                    break;
                }
            }
        }
    }
    Ok(run.points)
}

fn is_bump(first: &Step, second: &Step) -> bool {
    first.is_up != second.is_up && second.along - first.along <= WIDEST_BUMP
}

impl Run<'_> {
    /// Takes a detour round a bump if one pays, and tells whether it did.
    fn go_round(&mut self, [first, second]: [Step; 2], window: &mut Window) -> Result<bool> {
        let middle = first.point.midpoint(second.point);
        let slack = (self.mesh.context.rules.margin * SCALE).clamp(0.1 * SCALE, 0.4 * SCALE);
        if first.axis != second.axis {
            let mut corner = second.point;
            corner[first.axis] = first.point[first.axis];
            if self.take(window, &[corner + (corner - middle).signum() * slack])? {
                return Ok(true);
            }
        }
        let heading = (window.end.at.point - window.start.at.point).normalize_or_zero();
        for (distance, aside) in self.ways_off(first, middle, heading.perp())? {
            let near = aside * (distance + 1.5 * slack);
            let alongside = [first.point + near - heading * slack, second.point + near + heading * slack];
            if self.take(window, &[middle + near])?
                || self.take(window, &alongside)?
                || self.take(window, &[middle + near + aside * SIDESTEPS[0]])?
            {
                return Ok(true);
            }
        }
        for by in SIDESTEPS {
            if self.take(window, &[middle + heading.perp() * by])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How far from the middle of a bump its first step is undone to the left and to the right, and which way that is.
    /// The nearer comes first.
    fn ways_off(&mut self, first: Step, middle: DVec2, left: DVec2) -> Result<SmallVec<[(f64, DVec2); 2]>> {
        let mut ways = SmallVec::<[(f64, DVec2); 2]>::new();
        let Some(polygon) = self.scratch.raycast.cast(self.mesh, first.polygon, first.point, middle)? else {
            return Ok(ways);
        };
        for aside in [left, -left] {
            self.tried.clear();
            let line = [middle, middle + aside * FURTHEST_ASIDE];
            follow(self.mesh, &mut self.scratch.raycast, polygon, line, 0.0, &mut self.tried)?;
            let off = self.tried.first().filter(|step| step.is_up != first.is_up);
            ways.extend(off.map(|step| (step.along, aside)));
        }
        ways.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(ways)
    }

    /// A window ends at the run's own bends where they are near, so that a detour adds few corners.
    fn window_round(&mut self, [first, second]: [Step; 2], lead: f64) -> Result<Option<Window>> {
        let last = self.points.len() - 1;
        let is_bend = |&index: &usize| self.points[index].role != Role::Passing;
        let before = (0..self.alongs.partition_point(|&along| along < first.along - NEAREST_BEND))
            .rfind(is_bend)
            .unwrap_or(0);
        let after = (self.alongs.partition_point(|&along| along < second.along + NEAREST_BEND)..last)
            .find(is_bend)
            .unwrap_or(last);
        let mut anchor = |bend: usize, step: f64, lead: f64| match self.alongs[bend] {
            along if (along - step).abs() <= 2.0 * lead.abs() => {
                Ok(Some(Anchor { at: self.points[bend], along }))
            }
            _ => self.anchor_at(step + lead),
        };
        let Some(start) = anchor(before, first.along, -lead)? else { return Ok(None) };
        let Some(end) = anchor(after, second.along, lead)? else { return Ok(None) };

        let points = self.alongs.partition_point(|&along| along < start.along).max(before)
            ..self.alongs.partition_point(|&along| along <= end.along).min(after + 1);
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
        Ok(Some(Window { start, end, points, steps, unit_cost, cost, crowding: None }))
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
    fn take(&mut self, window: &mut Window, corners: &[DVec2]) -> Result<bool> {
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
        let flaws = flaw_count(&self.steps[window.steps.clone()]);
        self.tried.clear();
        self.mesh.context.budget.tick(2)?;
        for &to in corners.iter().chain([&window.end.at.point]) {
            let length = from.distance(to);
            let walked =
                follow(self.mesh, &mut self.scratch.raycast, polygon, [from, to], along, &mut self.tried)?;
            ground += walked.cost;
            let rest = to.distance(window.end.at.point);
            let cost = ground + window.unit_cost * (rest + price_of(&self.tried, corners.len()));
            let Some(next) = walked
                .polygon
                .filter(|_| cost < window.cost && flaw_count(&self.tried) < flaws && length >= SHORTEST_WALK)
            else {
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

/// A detour has to lower this. One that is only shorter would undo the room that has been made.
fn flaw_count(steps: &[Step]) -> usize {
    steps.len() + bump_count(steps)
}

/// The price of some steps and corners.
fn price_of(steps: &[Step], corners: usize) -> f64 {
    let rises = steps.iter().filter(|step| step.is_up).count();
    rises as f64 * RISE_PRICE + bump_count(steps) as f64 * BUMP_PRICE + corners as f64 * CORNER_PRICE
}
