//! Where the feet of a flying or swimming body may be in one section, as boxes that know their neighbours.
//!
//! Coordinates are halves of the tiles' units. Obstacles are grown by the body, and on x and z by one more
//! half, so that no path grazes a wall. On y an odd value is a hair above the even one below it, which
//! gives a body that exactly fits under a ceiling a box to be in.

use std::sync::Arc;

use glam::{DVec3, IVec3, IVec4, Vec3A, Vec4};
use navmesh_build::{Labels, Named};

use super::carve::{Brick, Carved, carve};
use super::cubes::ones;
use super::rasterize::{MOST_BRICKS, Survey, TOUCHED};
use crate::api::error::{QueryError, Result};
use crate::api::options::Mode;
use crate::context::QueryContext;
use crate::geometry::aabb::Aabb;
use crate::geometry::tolerances::SCALE;

/// A room's side, in blocks.
pub(super) const SIDE: f64 = 16.0;
const HAIR: f64 = 1e-7;
/// How far a swimmer's feet stay under the surface, in blocks.
pub(super) const DRAUGHT: f64 = 0.1;
/// The top bit of each of four lanes. Subtracting keeps it in just those lanes that do not go below zero.
const GUARDS: u64 = 0x8000_8000_8000_8000;

/// A box of places with one set of labels.
pub(super) struct Nook {
    pub brick: Brick,
    /// An index into [`Room::sets`].
    pub set: u16,
    /// The room's faces that it lies on, as bits.
    pub faces: u8,
    /// Where its [`Room::neighbours`] begin, and after how many of them those on each side end.
    first: u32,
    ends: [u16; 6],
}

/// Face `2 × axis` is the low one on that axis, and the next is the high one.
#[derive(Default)]
pub(super) struct Room {
    pub nooks: Vec<Nook>,
    neighbours: Vec<u16>,
    /// The nooks on the faces with their outlines there, and where each face's begin.
    outlines: Vec<Outline>,
    on_faces: Vec<u16>,
    face_starts: [u32; 7],
    pub sets: Vec<(Labels, Named)>,
    /// Whether boxes stand in for a rotated part.
    pub is_rough: bool,
}

impl Brick {
    /// In blocks, given the room's lowest corner.
    #[inline]
    pub fn bounds(&self, corner: DVec3) -> Aabb {
        let point = |[x, y, z]: [i16; 3]| {
            corner
                + DVec3::new(x.into(), (y & !1).into(), z.into()) * (0.5 / SCALE)
                + DVec3::Y * (f64::from(y & 1) * HAIR)
        };
        Aabb { min: point(self.min), max: point(self.max) }
    }

    /// Roughly its corners, in blocks from the room's lowest.
    #[inline]
    pub fn corners(&self) -> [Vec3A; 2] {
        [self.min, self.max].map(|[x, y, z]| {
            Vec3A::from_vec4(Vec4::from_array([x, y, z, 0].map(f32::from))) * (0.5 / SCALE) as f32
        })
    }

    /// The same of four, as where they begin and end on each axis.
    #[inline(always)]
    pub fn spans([a, b, c, d]: [&Self; 4]) -> [[Vec4; 2]; 3] {
        let lanes = |a: i16, b: i16, c: i16, d: i16| {
            IVec4::new(a.into(), b.into(), c.into(), d.into()).as_vec4() * (0.5 / SCALE) as f32
        };
        let span = |i: usize| {
            [lanes(a.min[i], b.min[i], c.min[i], d.min[i]), lanes(a.max[i], b.max[i], c.max[i], d.max[i])]
        };
        [span(0), span(1), span(2)]
    }

    /// A quick test of whether a brick may hold a point, which is in blocks from the room's lowest corner.
    #[inline]
    pub fn near(point: DVec3) -> impl Fn(&Self) -> bool {
        Self::near_box(point, point)
    }

    /// The same, of whether it may touch a box.
    #[inline]
    pub fn near_box(min: DVec3, max: DVec3) -> impl Fn(&Self) -> bool {
        let packed = |[x, y, z]: [i16; 3]| lanes([x, y, z, 0]);
        let own = |point: DVec3, slack: f64| {
            let at = (point * (2.0 * SCALE) + slack).max(DVec3::ZERO).min(DVec3::splat(Self::FULL.into()));
            packed(at.to_array().map(|at| at as i16))
        };
        let (low, high) = (own(min, -1.0), own(max, 2.0) | GUARDS);
        move |brick| (high - packed(brick.min)) & ((packed(brick.max) | GUARDS) - low) & GUARDS == GUARDS
    }

    /// How it looks along an axis.
    #[inline]
    fn outline(&self, axis: usize) -> Outline {
        let (u, v) = (usize::from(axis == 0), 2 - usize::from(axis == 2));
        Outline(lanes([self.min[u], self.min[v], Self::FULL - self.max[u], Self::FULL - self.max[v]]))
    }
}

#[inline]
fn lanes([a, b, c, d]: [i16; 4]) -> u64 {
    let lane = |value: i16, index: u32| u64::from(value as u16) << (16 * index);
    lane(a, 0) | lane(b, 1) | lane(c, 2) | lane(d, 3)
}

/// A rectangle as its distances from the four edges of a room's face, in the lanes of one word.
#[derive(Clone, Copy)]
struct Outline(u64);

impl Outline {
    /// Two share some area if, on all four sides, their distances from opposite edges leave some over.
    #[inline]
    fn overlaps(self, other: Self) -> bool {
        let left = (lanes([Brick::FULL - 1; 4]) | GUARDS) - self.0.rotate_left(32);
        (left - other.0) & GUARDS == GUARDS
    }
}

impl Room {
    pub fn build(context: &mut QueryContext, at: IVec3) -> Result<Self> {
        let survey = Survey::of(context, at)?;
        let mut free = Vec::new();
        if survey.bricks.len() > MOST_BRICKS
            || !carve(Brick::WHOLE, &survey.cubes, &survey.bricks, &mut free, &mut context.budget)?
        {
            return Err(QueryError::TooComplex { x: at.x >> 1 << 5, z: at.z >> 1 << 5 });
        }
        let mut room = Self {
            nooks: Vec::with_capacity(free.iter().map(|(boxes, _)| boxes.len()).sum()),
            is_rough: survey.is_rough,
            ..Self::default()
        };
        let medium = if context.rules.mode == Mode::Swim { Labels::WATER } else { Labels::NONE };
        for alike in &free {
            room.add(alike, medium, &survey.modifiers);
        }
        room.link();
        room.list_faces();
        Ok(room)
    }

    fn add(&mut self, (boxes, labels): &Carved, medium: Labels, modifiers: &[Arc<str>]) {
        let mut set = (medium, Named::default());
        for index in labels.iter().map(|&index| index as usize) {
            match TOUCHED.get(index) {
                Some(&labels) => set.0 = set.0.with(labels),
                None => set.1.modifiers.push(modifiers[index - TOUCHED.len()].clone()),
            }
        }
        set.1.modifiers.sort();
        for &brick in boxes {
            let on =
                |axis: usize| u8::from(brick.min[axis] == 0) | u8::from(brick.max[axis] == Brick::FULL) << 1;
            let faces = on(0) | on(1) << 2 | on(2) << 4;
            self.nooks.push(Nook { brick, set: self.sets.len() as u16, faces, first: 0, ends: [0; 6] });
        }
        self.sets.push(set);
    }

    fn link(&mut self) {
        if self.nooks.len() < 2 {
            return;
        }
        // A counting sort on the plane at which they begin puts those that a nook may touch side by side.
        let (mut ranks, mut starts) = ([0u16; Brick::FULL as usize + 1], Vec::<u32>::with_capacity(80));
        let mut sorted = vec![(Outline(0), 0); self.nooks.len()];
        let (mut pairs, mut count) = (Vec::new(), 0);
        for axis in 0..3 {
            // Rank 0 is for a plane at which none begins.
            starts.clear();
            starts.push(0);
            for nook in &self.nooks {
                let rank = &mut ranks[nook.brick.min[axis] as usize];
                if *rank == 0 {
                    *rank = starts.len() as u16;
                    starts.push(0);
                }
                starts[usize::from(*rank)] += 1;
            }
            starts.push(0);
            (1..starts.len()).for_each(|rank| starts[rank] += starts[rank - 1]);
            for (index, Nook { brick, .. }) in (0..).zip(&self.nooks) {
                let start = &mut starts[usize::from(ranks[brick.min[axis] as usize])];
                *start -= 1;
                sorted[*start as usize] = (brick.outline(axis), index);
            }
            for (low, Nook { brick, .. }) in (0..).zip(&self.nooks) {
                let (own, rank) = (brick.outline(axis), usize::from(ranks[brick.max[axis] as usize]));
                let beyond = &sorted[starts[rank] as usize..starts[rank + 1] as usize];
                if pairs.len() < count + beyond.len() {
                    pairs.resize(count + beyond.len() + self.nooks.len(), [0u16; 3]);
                }
                for &(outline, high) in beyond {
                    pairs[count] = [low, high, axis as u16];
                    count += usize::from(own.overlaps(outline));
                }
            }
            self.nooks.iter().for_each(|nook| ranks[nook.brick.min[axis] as usize] = 0);
        }
        pairs.truncate(count);
        let sides = |&[low, high, axis]: &[u16; 3]| {
            [
                (usize::from(low), 2 * usize::from(axis) + 1, high),
                (usize::from(high), 2 * usize::from(axis), low),
            ]
        };
        pairs.iter().flat_map(sides).for_each(|(nook, side, _)| self.nooks[nook].ends[side] += 1);
        let mut total = 0;
        for nook in &mut self.nooks {
            let mut own = 0;
            for end in &mut nook.ends {
                (*end, own) = (own, own + *end);
            }
            (nook.first, total) = (total, total + u32::from(own));
        }
        self.neighbours = vec![0; total as usize];
        pairs.iter().flat_map(sides).for_each(|(nook, side, neighbour)| {
            let Nook { first, ends, .. } = &mut self.nooks[nook];
            self.neighbours[*first as usize + usize::from(ends[side])] = neighbour;
            ends[side] += 1;
        });
    }

    fn list_faces(&mut self) {
        let count = self.nooks.iter().map(|nook| nook.faces.count_ones() as usize).sum();
        (self.outlines, self.on_faces) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for face in 0..6 {
            for (first, nooks) in (0..).step_by(64).zip(self.nooks.chunks(64)) {
                for at in ones(
                    nooks.iter().rev().fold(0, |bits, nook| bits << 1 | u64::from(nook.faces >> face & 1)),
                ) {
                    self.outlines.push(nooks[at].brick.outline(face / 2));
                    self.on_faces.push((first + at) as u16);
                }
            }
            self.face_starts[face + 1] = self.on_faces.len() as u32;
        }
    }

    /// Visits the nooks that share some area with a brick of the room beyond a face.
    #[inline]
    pub fn facing(&self, face: usize, brick: &Brick, mut visit: impl FnMut(u16)) {
        let (range, own) =
            (self.face_starts[face] as usize..self.face_starts[face + 1] as usize, brick.outline(face / 2));
        for (outlines, nooks) in self.outlines[range.clone()].chunks(64).zip(self.on_faces[range].chunks(64))
        {
            let found =
                outlines.iter().rev().fold(0, |bits, &other| bits << 1 | u64::from(own.overlaps(other)));
            ones(found).for_each(|index| visit(nooks[index]));
        }
    }

    #[inline]
    pub fn neighbours(&self, nook: &Nook) -> &[u16] {
        &self.neighbours[nook.first as usize..][..nook.ends[5].into()]
    }

    /// Those on one side of it. Sides are numbered as the room's faces are.
    #[inline]
    pub fn neighbours_at(&self, nook: &Nook, side: usize) -> &[u16] {
        let start = if side == 0 { 0 } else { nook.ends[side - 1] };
        &self.neighbours[nook.first as usize..][start.into()..nook.ends[side].into()]
    }

    pub fn bytes(&self) -> usize {
        let faces = self.on_faces.capacity() * (2 + size_of::<Outline>());
        let names =
            self.sets.iter().map(|set| size_of_val(set) + size_of_val(&*set.1.modifiers)).sum::<usize>();
        size_of::<Self>()
            + self.nooks.capacity() * size_of::<Nook>()
            + 2 * self.neighbours.capacity()
            + faces
            + names
    }
}
