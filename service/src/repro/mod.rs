//! Repros: cuts out of a world the chunks that one path query needs, and checks that they alone give the same
//! answer. `file` holds the format.

pub mod file;

use std::collections::BTreeSet;

use navmesh_query::{Limits, Navigator, Options, Path, QueryError, Status, Trip};
use navmesh_world::internal::{BlockBox, ChunkCoord};
use navmesh_world::{MissingChunks, World, Write};
use serde::{Deserialize, Serialize};

use self::file::Repro;
use crate::config::ServerLimits;
use crate::error::{Code, Problem};
use crate::wire::options::OptionsBody;
use crate::wire::position::{Position, Targets};
use crate::wire::trip::trip;
use crate::wire::waypoints::{ActionName, WaypointBody};

const DEFAULT_MARGIN: u32 = 16;
const MAX_MARGIN: u32 = 256;
const MAX_CHUNKS: usize = 2048;
/// Of the chunks in memory; the file is far smaller.
const MAX_BYTES: usize = 128 << 20;
/// The distance between the points that stand for a line, in blocks.
const SAMPLE_SPACING: f64 = 4.0;

/// The body of a `compute`.
#[derive(Clone, Deserialize, Serialize)]
pub struct PathRequest {
    pub from: Position,
    pub to: Targets,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<f64>,
    #[serde(rename = "inSight", skip_serializing_if = "Option::is_none")]
    pub in_sight: Option<bool>,
    #[serde(serialize_with = "given_only")]
    pub options: OptionsBody,
}

/// The part of an answer that a replay must repeat.
#[derive(Clone, Deserialize, Serialize)]
pub struct RecordedAnswer {
    pub status: String,
    pub waypoints: Vec<WaypointBody>,
}

impl RecordedAnswer {
    fn of(path: &Path) -> Self {
        Self {
            status: path.status.name().into(),
            waypoints: path.waypoints.iter().cloned().map(Into::into).collect(),
        }
    }

    pub fn matches(&self, status: &str, waypoints: &[WaypointBody]) -> bool {
        let same = |(a, b): (&WaypointBody, &WaypointBody)| a.position == b.position && a.action == b.action;
        self.status == status
            && self.waypoints.len() == waypoints.len()
            && self.waypoints.iter().zip(waypoints).all(same)
    }
}

fn given_only<S: serde::Serializer>(options: &OptionsBody, to: S) -> Result<S::Ok, S::Error> {
    options.given_fields().serialize(to)
}

/// Runs the query, and keeps the chunks within `margin` of its path, and of the path that `explain`'s remedy
/// opens if it fails. The margin doubles until those chunks give the same answer.
pub fn capture(
    navigator: &Navigator,
    server_limits: &ServerLimits,
    world: &World,
    query: PathRequest,
    margin: Option<u32>,
    limits: &Limits,
) -> Result<Repro, Problem> {
    let mut margin = margin.unwrap_or(DEFAULT_MARGIN);
    if !(1..=MAX_MARGIN).contains(&margin) {
        return Err(Problem::invalid("margin", margin, format_args!("from 1 to {MAX_MARGIN}")));
    }
    let options = query.options.resolve(server_limits)?;
    let trip = trip(query.from, &query.to, query.within, query.in_sight);
    let compute = |world: &World, options: &Options| {
        match navigator
            .pathfinder(world, options, limits.clone())
            .and_then(|mut finder| finder.compute(&trip))
        {
            Ok(path) => Ok(Some(path).filter(|path| path.status != Status::TooFar)),
            Err(error @ (QueryError::Invalid { .. } | QueryError::Cancelled)) => Err(error),
            // A query that gets no answer is worth a report too.
            Err(_) => Ok(None),
        }
    };
    let path = compute(world, &options)?;
    let mut paths: Vec<Path> = path.iter().cloned().collect();
    if path.as_ref().is_some_and(|path| path.status != Status::Success)
        && let Ok(Some(remedy)) =
            navigator.explain(world, &options, limits.clone(), &trip).map(|explanation| explanation.remedy)
    {
        paths.extend(compute(world, &remedy)?);
    }
    let points = points_of(&trip, &paths)?;
    let answer = path.as_ref().map(RecordedAnswer::of);

    let mut blocks = cut_out(world, &points, margin)?;
    while let Some(recorded) = &answer {
        let (copy, _) = World::new(MissingChunks::Unknown).apply(&blocks)?;
        let replayed = compute(&copy, &options);
        navigator.forget(&copy);
        let Some(replayed) = replayed?.as_ref().map(RecordedAnswer::of) else { break };
        if recorded.matches(&replayed.status, &replayed.waypoints) {
            return Ok(Repro::new(query, answer, true, blocks));
        }
        margin *= 2;
        match (margin <= MAX_MARGIN).then(|| cut_out(world, &points, margin)) {
            Some(Ok(wider)) => blocks = wider,
            _ => break,
        }
    }
    Ok(Repro::new(query, answer, false, blocks))
}

fn too_large() -> Problem {
    let limit = format!("{MAX_CHUNKS} chunks or {MAX_BYTES} bytes");
    Problem::new(
        Code::TooMany,
        format!("the repro would hold over {limit}: shorten the trip or lower margin"),
    )
}

/// Points along the paths and, unless the first arrives, along the straight line on to the target.
fn points_of(trip: &Trip, paths: &[Path]) -> Result<Vec<[f64; 3]>, Problem> {
    let mut points: Vec<[f64; 3]> = trip.to.iter().copied().chain([trip.from]).collect();
    let mut lines = Vec::new();
    for pair in paths.iter().flat_map(|path| path.waypoints.windows(2)) {
        points.push(pair[1].position);
        if ActionName::from(pair[1].action).is_continuous() {
            lines.push((pair[0].position, pair[1].position));
        }
    }
    let path = paths.first();
    if path.is_none_or(|path| path.status != Status::Success) {
        let end = path.and_then(|path| path.waypoints.last()).map_or(trip.from, |last| last.position);
        lines.push((end, trip.to[path.and_then(|path| path.target).unwrap_or(0)]));
    }
    for (a, b) in lines {
        let samples = ((b[0] - a[0]).hypot(b[2] - a[2]) / SAMPLE_SPACING).ceil();
        if samples * SAMPLE_SPACING > MAX_CHUNKS as f64 * 16.0 {
            return Err(too_large());
        }
        let along = |sample: u32| std::array::from_fn(|i| a[i] + (b[i] - a[i]) * f64::from(sample) / samples);
        points.extend((1..samples as u32).map(along));
    }
    Ok(points)
}

/// A write of the chunks within `margin` of the points, from `margin` below the lowest point upwards.
fn cut_out(world: &World, points: &[[f64; 3]], margin: u32) -> Result<Write, Problem> {
    let mut chunks = BTreeSet::<ChunkCoord>::new();
    let mut bytes = 0;
    let margin = margin as i32;
    let columns: BTreeSet<_> =
        points.iter().map(|point| [point[0], point[2]].map(|v| v.floor() as i32)).collect();
    for [x, z] in columns {
        for at in (BlockBox { min: [x - margin, 0, z - margin], max: [x + margin, 0, z + margin] }).chunks() {
            if chunks.insert(at) {
                bytes += world.chunk(at).map_or(0, |chunk| chunk.bytes());
            }
            if chunks.len() > MAX_CHUNKS || bytes > MAX_BYTES {
                return Err(too_large());
            }
        }
    }
    let lowest = points.iter().map(|point| point[1].floor() as i32).min().unwrap_or(0);
    Ok(world.excerpt(&chunks, lowest - margin))
}
