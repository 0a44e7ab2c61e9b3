//! The places in some spheres that satisfy a condition, the nearest to a start first.
//!
//! This is a best-first subdivision. A sphere is halved until a piece lies in one chunk, whose floors or free boxes are
//! read only then. Those are halved in turn, down to the pitch, and the middle of each piece is tried. Lengths are in
//! blocks.

use std::cmp::Ordering;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{DVec3, Vec3Swizzles};
use navmesh_world::internal::ChunkCoord;

use super::eyes::Eyes;
use super::zone::{Content, INSET, Zone};
use crate::api::error::{QueryError, Result};
use crate::api::options::Mode;
use crate::context::costs::NEVER;
use crate::geometry::aabb::Aabb;
use crate::navmesh::NavMesh;
use crate::pipeline::nearest;
use crate::volume::free_space::free_boxes_of_section;

/// A piece that is no larger than this share of its distance from the start gives one sample at most, since all its
/// places cost nearly the same.
const ALIKE: f64 = 1.0 / 24.0;
/// A query with more pieces waiting is `tooFar`.
const MOST_PIECES: usize = 1 << 20;

/// A place that satisfies the zone with this index.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub position: DVec3,
    pub zone: usize,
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
            Mode::Fly | Mode::Aquatic => &[Content::UnreadVolume],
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
            if (if mesh.context.rules.mode.walks() { across } else { distance }) >= limit {
                continue;
            }
            let (halves, position) = match content {
                Content::UnreadFloors | Content::UnreadVolume => {
                    let halves = self.zones[zone].halves(bounds, content);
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
