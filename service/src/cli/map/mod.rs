//! The picture of `voxnav find --png`: a path over a map of the world from above.

mod canvas;
mod legend;

use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::{Chunk, ChunkCoord, flag};
use rayon::prelude::*;

use self::canvas::{Canvas, blend};
use self::legend::{Key, Symbol};
use super::progress;
use crate::viewer::colours;
use crate::viewer::colours::Colour;
use crate::wire::position::Position;
use crate::wire::waypoints::{ActionName, WaypointBody};

/// The blocks shown round the path.
const MARGIN: f64 = 12.0;
/// The longer side of the picture, about.
const SIDE: f64 = 1024.0;
/// A target farther than this from the path is left outside the picture.
const FARTHEST_TARGET: f64 = 512.0;
/// Within this many blocks of a path that runs under a roof, the roof is cut away.
const CUTAWAY: f64 = 3.5;

const UNSENT: Colour = [58, 48, 66];
const VOID: Colour = [16, 18, 24];
const OUTLINE: Colour = [10, 10, 10];
const START: Colour = [60, 220, 90];
const TARGET: Colour = [60, 130, 255];
const WAYPOINT: Colour = [255, 255, 255];
const UNDER_WATER: Key = Key { symbol: Symbol::Line, colour: [120, 255, 200], name: "under water" };

/// Which columns the picture shows. North (-z) is up.
struct Frame {
    corner: [i32; 2],
    /// Samples across and down. A sample is one column, and stands for `stride` × `stride` of them.
    size: [usize; 2],
    stride: i32,
    /// Pixels to a sample's side.
    zoom: usize,
}

#[derive(Clone, Copy)]
struct Sample {
    colour: Colour,
    height: Option<i32>,
}

/// The point of the path that is nearest to a sample.
#[derive(Clone, Copy)]
struct NearestPoint {
    /// In samples.
    distance: f64,
    /// The height of the feet there.
    feet: i32,
}

/// A path to draw.
pub struct Drawn<'a> {
    pub waypoints: &'a [WaypointBody],
    /// The same line, with as many waypoints as it takes to follow the floor.
    pub course: &'a [WaypointBody],
    /// The body's.
    pub height: f64,
}

/// A piece of the path that has one colour.
struct Stroke {
    ends: [Position; 2],
    key: Key,
}

pub fn draw(world: &World, from: Position, targets: &[Position], drawn: &Drawn) -> Canvas {
    let path = drawn.waypoints;
    let walked: Vec<_> = [from].into_iter().chain(path.iter().map(|waypoint| waypoint.position)).collect();
    let is_near =
        |target: &&Position| walked.iter().any(|at| horizontal_distance(at.0, target.0) < FARTHEST_TARGET);
    let frame = Frame::round(walked.iter().chain(targets.iter().filter(is_near)));
    let samples = survey(world, &frame, &frame.heights_along(world, &walked, path));
    let mut canvas = shade(&frame, &samples);

    let width = (frame.zoom as f64 / 6.0).clamp(1.25, 3.0);
    let strokes = strokes(world, drawn, frame.stride);
    for (colour, width) in [(Some(OUTLINE), width + 1.25), (None, width)] {
        for Stroke { ends: [from, to], key } in &strokes {
            canvas.line(frame.pixel(*from), frame.pixel(*to), width, colour.unwrap_or(key.colour));
        }
    }
    let mut dot = |at: Position, radius: f64, colour| {
        canvas.line(frame.pixel(at), frame.pixel(at), radius + 1.25, OUTLINE);
        canvas.line(frame.pixel(at), frame.pixel(at), radius, colour);
    };
    for waypoint in path {
        dot(waypoint.position, width, waypoint_colour(waypoint));
    }
    targets.iter().for_each(|target| dot(*target, width + 4.0, TARGET));
    dot(from, width + 4.0, START);
    legend::add_to(&canvas, &keys(path, &strokes, &samples), frame.pixels_per_block())
}

/// Cuts the path where the head goes under water or comes up. It looks twice for every `stride` blocks.
fn strokes(world: &World, drawn: &Drawn, stride: i32) -> Vec<Stroke> {
    let is_under_water = |Position([x, y, z]): Position| {
        let [x, y, z] = [x, y + drawn.height - 0.01, z].map(|coordinate| coordinate.floor() as i32);
        let chunk = world.chunk(ChunkCoord::of_block(x, z));
        chunk.is_some_and(|chunk| {
            chunk.block((x & 15) as usize, y, (z & 15) as usize).flags & flag::WATER != 0
        })
    };
    let mut strokes = Vec::<Stroke>::new();
    for pair in drawn.course.windows(2) {
        let (a, b) = (pair[0].position.0, pair[1].position.0);
        let is_continuous = pair[1].action.is_continuous();
        let pieces = if is_continuous {
            (2.0 * horizontal_distance(a, b) / f64::from(stride)).ceil().max(1.0)
        } else {
            1.0
        };
        let at = |piece: f64| Position([0, 1, 2].map(|axis| a[axis] + (b[axis] - a[axis]) * piece / pieces));
        for piece in (0..pieces as u32).map(f64::from) {
            let key = if is_continuous && is_under_water(at(piece + 0.5)) {
                UNDER_WATER
            } else {
                stretch_key(&pair[1])
            };
            match strokes.last_mut().filter(|last| piece > 0.0 && last.key == key) {
                Some(last) => last.ends[1] = at(piece + 1.0),
                None => strokes.push(Stroke { ends: [at(piece), at(piece + 1.0)], key }),
            }
        }
    }
    strokes
}

/// The legend: the ends, and whatever else the picture holds.
fn keys(path: &[WaypointBody], strokes: &[Stroke], samples: &[Sample]) -> Vec<Key> {
    let dot = |name, colour| Key { symbol: Symbol::Dot, colour, name };
    let mut keys = vec![dot("from", START), dot("to", TARGET)];
    keys.extend((path.len() > 2).then_some(dot("waypoint", WAYPOINT)));
    for key in strokes.iter().map(|stroke| stroke.key) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    for (name, colour) in [("hazard", colours::HAZARD), ("lava", colours::LAVA), ("unsent chunk", UNSENT)] {
        let is_shown = samples.iter().any(|sample| sample.colour == colour);
        keys.extend(is_shown.then_some(Key { symbol: Symbol::Patch, colour, name }));
    }
    keys
}

/// How the stretch that leads to a waypoint is drawn, while the head is in the air.
fn stretch_key(waypoint: &WaypointBody) -> Key {
    let (name, colour) = match waypoint.action {
        ActionName::Walk if waypoint.labels.iter().any(|label| &**label == "water") => {
            ("walk in water", [255, 160, 150])
        }
        ActionName::Walk => ("walk", [240, 50, 50]),
        ActionName::Jump => ("jump", [255, 215, 40]),
        ActionName::Climb => ("climb", [50, 225, 235]),
        ActionName::Custom => ("link", [225, 90, 240]),
        ActionName::Fly => ("fly", [255, 170, 220]),
        ActionName::Swim => ("swim", [170, 215, 255]),
    };
    Key { symbol: Symbol::Line, colour, name }
}

fn waypoint_colour(waypoint: &WaypointBody) -> Colour {
    match waypoint.action {
        // A climb is straight up, so only its ends can show it.
        ActionName::Climb => stretch_key(waypoint).colour,
        ActionName::Walk | ActionName::Jump | ActionName::Custom | ActionName::Fly | ActionName::Swim => {
            WAYPOINT
        }
    }
}

fn horizontal_distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[2] - b[2])
}

impl Frame {
    fn round<'a>(points: impl Iterator<Item = &'a Position> + Clone) -> Self {
        let [(left, width), (top, depth)] = [0, 2].map(|axis| {
            let along = points.clone().map(|point| point.0[axis]);
            let low = (along.clone().fold(f64::INFINITY, f64::min) - MARGIN).floor();
            (low, (along.fold(f64::NEG_INFINITY, f64::max) + MARGIN).ceil() - low)
        });
        let longer = width.max(depth);
        let stride = (longer / (2.0 * SIDE)).ceil();
        Self {
            corner: [left as i32, top as i32],
            size: [width, depth].map(|side| (side / stride).ceil() as usize),
            stride: stride as i32,
            zoom: (SIDE / longer).round().clamp(1.0, 24.0) as usize,
        }
    }

    fn column(&self, sample: [usize; 2]) -> [i32; 2] {
        [0, 1].map(|axis| self.corner[axis] + sample[axis] as i32 * self.stride)
    }

    fn pixels_per_block(&self) -> f64 {
        self.zoom as f64 / f64::from(self.stride)
    }

    fn pixel(&self, Position([x, _, z]): Position) -> [f64; 2] {
        let scale = self.pixels_per_block();
        [(x - f64::from(self.corner[0])) * scale, (z - f64::from(self.corner[1])) * scale]
    }

    /// For each sample near the path, the height of the feet where the path is nearest.
    fn heights_along(
        &self,
        world: &World,
        walked: &[Position],
        path: &[WaypointBody],
    ) -> Vec<Option<NearestPoint>> {
        let mut nearest = vec![None::<NearestPoint>; self.size[0] * self.size[1]];
        let on_foot = path.windows(2).filter(|pair| pair[1].action.is_continuous());
        let points = on_foot.flat_map(|pair| {
            let (a, b) = (pair[0].position.0, pair[1].position.0);
            let steps = (2.0 * horizontal_distance(a, b) / f64::from(self.stride)).ceil().max(1.0);
            (0..steps as u32).map(move |step| {
                Position([0, 1, 2].map(|axis| a[axis] + (b[axis] - a[axis]) * f64::from(step) / steps))
            })
        });
        for point in points.chain(walked.iter().copied()) {
            let feet = lifted(world, point);
            let centre = self.pixel(point).map(|pixel| pixel / self.zoom as f64);
            let reach = CUTAWAY / f64::from(self.stride);
            let span = |axis: usize| {
                (centre[axis] - reach) as usize..self.size[axis].min((centre[axis] + reach) as usize + 1)
            };
            for (across, down) in span(1).flat_map(|down| span(0).map(move |across| (across, down))) {
                let distance = (across as f64 + 0.5 - centre[0]).hypot(down as f64 + 0.5 - centre[1]);
                let best = &mut nearest[down * self.size[0] + across];
                if distance < best.map_or(reach, |known| known.distance) {
                    *best = Some(NearestPoint { distance, feet });
                }
            }
        }
        nearest
    }
}

/// The first height at or above a point that is not solid. A walk follows the floor, so the straight line
/// between its ends may run through a hill.
fn lifted(world: &World, Position(point): Position) -> i32 {
    let [x, y, z] = point.map(|coordinate| coordinate.floor() as i32);
    let Some(chunk) = world.chunk(ChunkCoord::of_block(x, z)) else { return y };
    (y..).find(|&y| !chunk.block((x & 15) as usize, y, (z & 15) as usize).is_solid()).unwrap_or(y)
}

/// What is seen at each sample, row by row.
fn survey(world: &World, frame: &Frame, nearest: &[Option<NearestPoint>]) -> Vec<Sample> {
    let [across, down] = frame.size;
    let bar = progress::bar("drawing the map", down);
    let row = |row: usize| {
        bar.inc(1);
        let mut held: Option<(ChunkCoord, Option<Arc<Chunk>>)> = None;
        (0..across).map(move |at| {
            let [x, z] = frame.column([at, row]);
            let coord = ChunkCoord::of_block(x, z);
            held.take_if(|(known, _)| *known != coord);
            match &held.get_or_insert_with(|| (coord, world.chunk(coord))).1 {
                Some(chunk) => look_down(
                    chunk,
                    (x & 15) as usize,
                    (z & 15) as usize,
                    nearest[row * across + at].map(|point| point.feet),
                ),
                None => Sample { colour: UNSENT, height: None },
            }
        })
    };
    (0..down).into_par_iter().flat_map_iter(row).collect()
}

/// The map without the path, shaded as if lit from the north-west.
fn shade(frame: &Frame, samples: &[Sample]) -> Canvas {
    let [across, down] = frame.size;
    let shaded = |at: usize, row: usize| {
        let Sample { colour, height } = samples[row * across + at];
        let lit_from = samples[row.saturating_sub(1) * across + at.saturating_sub(1)].height;
        let rise = height.zip(lit_from).map_or(0, |(here, there)| (here - there).clamp(-3, 3));
        blend(colour, if rise > 0 { [255; 3] } else { [0; 3] }, 0.09 * f64::from(rise.abs()))
    };
    Canvas::new(across * frame.zoom, down * frame.zoom, |x, y| shaded(x / frame.zoom, y / frame.zoom))
}

/// The first block seen from above. Where there is a roof over the path, the view starts at the body's head.
fn look_down(chunk: &Chunk, x: usize, z: usize, feet: Option<i32>) -> Sample {
    let heights =
        chunk.sections().iter().rev().flat_map(|(section, _)| (section * 16..section * 16 + 16).rev());
    let is_seen = |&y: &i32| !chunk.block(x, y, z).boxes.is_empty() || chunk.block(x, y, z).flags != 0;
    let mut seen = heights.filter(is_seen).peekable();
    let head = feet.map_or(i32::MAX, |feet| feet + 1);
    let was_cut = seen.peek().is_some_and(|&top| top > head);
    let mut water = 0;
    for y in seen.filter(|&y| y <= head) {
        let block = chunk.block(x, y, z);
        if block.flags & flag::WATER != 0 && block.boxes.is_empty() {
            water += 1;
            continue;
        }
        let mut colour = colours::of(block);
        if water > 0 {
            colour = blend(colour, colours::WATER, (0.55 + 0.07 * f64::from(water)).min(0.92));
        }
        // A cut through solid ground is dark, as on a floor plan.
        let darkness = if was_cut && y == head { 0.6 } else { 0.0 };
        return Sample { colour: blend(colour, [0; 3], darkness), height: Some(y + water) };
    }
    Sample { colour: if water > 0 { colours::WATER } else { VOID }, height: None }
}
