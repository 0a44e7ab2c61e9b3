//! The places in some spheres that satisfy a condition, the nearest to a start first.
//!
//! This is a best-first subdivision. A sphere is halved until a piece lies in one chunk, whose floors or free boxes are
//! read only then. Those are halved in turn, down to the pitch, and the middle of each piece is tried. Lengths are in
//! blocks.

use std::cmp::Ordering;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{DVec3, Vec3Swizzles};
use navmesh_world::internal::{ChunkCoord, MAX_XZ, MAX_Y, MIN_Y};

use super::eyes::{Condition, Eyes};
use crate::api::error::{QueryError, Result};
use crate::api::options::Mode;
use crate::context::costs::NEVER;
use crate::derived::volume_section::SECTION_BLOCKS;
use crate::geometry::aabb::{Aabb, segment_sphere};
use crate::navmesh::NavMesh;
use crate::pipeline::nearest;
use crate::volume::free_space::free_boxes_of_section;

/// How far apart places are tried near a zone's centre.
const FINEST_PITCH: f64 = 0.5;
/// Further out, the pitch is this share of the distance from the centre: on floors, and in air or water.
const FLOOR_PITCH: f64 = 1.0 / 32.0;
const VOLUME_PITCH: f64 = 1.0 / 8.0;
/// A piece that is no larger than this share of its distance from the start gives one sample at most, since all its
/// places cost nearly the same.
const ALIKE: f64 = 1.0 / 24.0;
/// How far samples keep from the border of a floor or a free box.
const INSET: f64 = 0.01;
/// A query with more pieces waiting is `tooFar`.
const MOST_PIECES: usize = 1 << 20;

/// A sphere in which a path may end, wherever a condition holds.
#[derive(Clone, Copy)]
pub(crate) struct Zone {
    pub centre: DVec3,
    pub radius: f64,
    pub condition: Condition,
}

/// A place that satisfies the zone with this index.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub position: DVec3,
    pub zone: usize,
}

/// What fills a piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// Floors that have not been read yet.
    UnreadFloors,
    /// The same for air or water.
    UnreadVolume,
    /// It is a level part of one polygon.
    Floor,
    /// It is a part of one free box.
    Volume,
    /// It is one place, which need not be in the zone's sphere.
    Offered,
}

impl Zone {
    pub fn bounds(&self) -> Aabb {
        let edge = f64::from(MAX_XZ);
        let world = Aabb {
            min: DVec3::new(-edge, MIN_Y.into(), -edge),
            max: DVec3::new(edge, f64::from(MAX_Y) + 1.0, edge),
        };
        Aabb::point(self.centre).grown(DVec3::splat(self.radius)).intersection(world)
    }

    pub fn touches(&self, bounds: Aabb) -> bool {
        !bounds.is_empty() && bounds.distance(self.centre) <= self.radius
    }

    /// The two parts of a floor or a free box, or `None` if it is small enough to be tried at one place.
    pub fn halves(&self, bounds: Aabb, content: Content) -> Option<[Aabb; 2]> {
        let share = if content == Content::Volume { VOLUME_PITCH } else { FLOOR_PITCH };
        let pitch = (bounds.distance(self.centre) * share).max(FINEST_PITCH);
        let size = bounds.max - bounds.min;
        let axis = size.max_position();
        let steps = (size[axis] / pitch - 1e-6).ceil();
        (steps > 1.0)
            .then(|| cut(bounds, axis, bounds.min[axis] + size[axis] * (steps / 2.0).floor() / steps))
    }

    /// The place that stands for a small piece: its middle, or from there the nearest that is in the sphere.
    pub fn point_in(&self, bounds: Aabb) -> Option<DVec3> {
        let inner = bounds.grown(-((bounds.max - bounds.min) / 2.0).min(DVec3::splat(INSET)));
        segment_sphere(bounds.min.midpoint(bounds.max), inner.nearest(self.centre), self.centre, self.radius)
    }
}

fn cut(bounds: Aabb, axis: usize, at: f64) -> [Aabb; 2] {
    let [mut low, mut high] = [bounds; 2];
    low.max[axis] = at;
    high.min[axis] = at;
    [low, high]
}

/// The two parts of a box that spans several chunks, or in a volume several sections. The cut lies between two.
fn unread_halves(bounds: Aabb, content: Content) -> Option<[Aabb; 2]> {
    let first = (bounds.min / SECTION_BLOCKS).floor();
    let mut counts = (bounds.max / SECTION_BLOCKS).ceil() - first;
    if content == Content::UnreadFloors {
        counts.y = 1.0;
    }
    let axis = counts.max_position();
    (counts[axis] > 1.0)
        .then(|| cut(bounds, axis, (first[axis] + (counts[axis] / 2.0).floor()) * SECTION_BLOCKS))
}

/// A box that is waiting its turn.
struct Piece {
    /// From the start.
    distance: f64,
    /// Breaks ties, the oldest first.
    sequence: u64,
    bounds: Aabb,
    content: Content,
    zone: usize,
}

impl Ord for Piece {
    fn cmp(&self, other: &Self) -> Ordering {
        other.distance.total_cmp(&self.distance).then(other.sequence.cmp(&self.sequence))
    }
}

impl PartialOrd for Piece {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        self.sequence == other.sequence
    }
}

impl Eq for Piece {}

pub(crate) struct Samples<'a> {
    start: DVec3,
    zones: &'a [Zone],
    eyes: Eyes,
    open: BinaryHeap<Piece>,
    pushed: u64,
    /// The unsent chunks that have been met. Places in them, or seen across them, could not be tried.
    pub unsent: BTreeSet<ChunkCoord>,
}

impl<'a> Samples<'a> {
    pub fn new(mode: Mode, start: DVec3, zones: &'a [Zone], eyes: Eyes) -> Self {
        let mut samples =
            Self { start, zones, eyes, open: BinaryHeap::new(), pushed: 0, unsent: BTreeSet::new() };
        let contents: &[Content] = match mode {
            Mode::Walk => &[Content::UnreadFloors],
            Mode::Swim => &[Content::UnreadFloors, Content::UnreadVolume],
            Mode::Fly => &[Content::UnreadVolume],
        };
        for (index, zone) in zones.iter().enumerate() {
            contents.iter().for_each(|&content| samples.push(zone.bounds(), content, index));
        }
        samples
    }

    /// Adds a place that is to be tried in its turn, even if it is outside its zone's sphere.
    pub fn offer(&mut self, Sample { position, zone }: Sample) {
        self.push(Aabb::point(position), Content::Offered, zone);
    }

    /// Whether the condition of its zone holds at a place.
    pub fn passes(&mut self, mesh: &mut NavMesh, Sample { position, zone }: Sample) -> Result<bool> {
        self.eyes.satisfy(self.zones[zone].condition, position, &mut mesh.context.budget)
    }

    /// The next place that passes. Those to which any path is at least `limit` long are dropped for good.
    pub fn next(&mut self, mesh: &mut NavMesh, limit: f64) -> Result<Option<Sample>> {
        while let Some(Piece { distance, bounds, content, zone, .. }) = self.open.pop() {
            mesh.context.budget.tick(1)?;
            if self.open.len() > MOST_PIECES {
                return Err(QueryError::TooFar);
            }
            // Walks are measured horizontally.
            let across = bounds.nearest(self.start).xz().distance(self.start.xz());
            if (if mesh.context.rules.mode == Mode::Fly { distance } else { across }) >= limit {
                continue;
            }
            let (halves, position) = match content {
                Content::UnreadFloors | Content::UnreadVolume => {
                    let halves = unread_halves(bounds, content);
                    if halves.is_none() {
                        self.read(mesh, bounds, content, zone)?;
                    }
                    (halves, None)
                }
                Content::Floor | Content::Volume => match self.zones[zone].halves(bounds, content) {
                    Some(halves) if bounds.min.distance(bounds.max) > distance * ALIKE => {
                        (Some(halves), None)
                    }
                    Some(_) | None => (None, self.first_in(mesh, bounds, content, zone)?),
                },
                Content::Offered => {
                    (None, self.passes(mesh, Sample { position: bounds.min, zone })?.then_some(bounds.min))
                }
            };
            if let Some(position) = position {
                return Ok(Some(Sample { position, zone }));
            }
            halves.into_iter().flatten().for_each(|half| self.push(half, content, zone));
        }
        Ok(None)
    }

    fn push(&mut self, bounds: Aabb, content: Content, zone: usize) {
        if content == Content::Offered || self.zones[zone].touches(bounds) {
            self.pushed += 1;
            let distance = bounds.distance(self.start);
            self.open.push(Piece { distance, sequence: self.pushed, bounds, content, zone });
        }
    }

    /// Adds the floors or the free boxes of a piece in one chunk, but for forbidden ones.
    fn read(&mut self, mesh: &mut NavMesh, bounds: Aabb, content: Content, zone: usize) -> Result<()> {
        let middle = bounds.min.midpoint(bounds.max);
        let column = middle.floor().as_ivec3();
        let chunk = ChunkCoord::of_block(column.x, column.z);
        if mesh.context.blocks.chunk(chunk, &mesh.context.budget)?.is_none() {
            self.unsent.insert(chunk);
        } else if content == Content::UnreadVolume {
            for free_box in free_boxes_of_section(mesh, middle)? {
                self.push(free_box.intersection(bounds), Content::Volume, zone);
            }
        } else {
            let inset = DVec3::new(INSET, 0.0, INSET).min((bounds.max - bounds.min) / 2.0);
            for polygon in mesh.floors_in(bounds.min + inset, bounds.max - inset)? {
                if mesh.unit_cost(polygon) != NEVER {
                    for [min, max] in mesh.levels(polygon) {
                        self.push(Aabb { min, max }.intersection(bounds), Content::Floor, zone);
                    }
                }
            }
        }
        Ok(())
    }

    /// Any place of a piece that passes, depth first and the nearer half first.
    fn first_in(
        &mut self,
        mesh: &mut NavMesh,
        bounds: Aabb,
        content: Content,
        zone: usize,
    ) -> Result<Option<DVec3>> {
        let sphere = self.zones[zone];
        if let Some(mut halves) = sphere.halves(bounds, content) {
            halves.sort_by(|a, b| a.distance(self.start).total_cmp(&b.distance(self.start)));
            for half in halves.into_iter().filter(|&half| sphere.touches(half)) {
                if let Some(position) = self.first_in(mesh, half, content, zone)? {
                    return Ok(Some(position));
                }
            }
            return Ok(None);
        }
        let Some(mut point) = sphere.point_in(bounds) else { return Ok(None) };
        if content == Content::Floor {
            point = mesh.settle(point)?;
        }
        if !self.passes(mesh, Sample { position: point, zone })? {
            return Ok(None);
        }
        // `search_round` casts the ray again from wherever a path to this place ends.
        Ok(nearest(mesh, point)?.filter(|place| place.distance(sphere.centre) <= sphere.radius))
    }
}
