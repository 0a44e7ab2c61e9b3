//! Where the feet of a flying or swimming body may be in one section, as boxes that know their neighbours.
//!
//! Coordinates are halves of the tiles' units. Obstacles are grown by the body, and on x and z by one more
//! half, so that no path grazes a wall. On y an odd value is a hair above the even one below it, which
//! gives a body that exactly fits under a ceiling a box to be in.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_build::units::{MODIFIER_REACH, UNIT};
use navmesh_build::{Labels, Named, Prism};
use navmesh_world::raw::{BlockBox, Chunk};
use smallvec::SmallVec;

use super::bounds::Bounds;
use super::carve::{Brick, Carved, Role, carve};
use crate::error::{QueryError, Result};
use crate::mesh::Mesh;
use crate::options::Mode;
use crate::rules::SCALE;
use crate::voxels::{Kind, Source, Surroundings, Thing};

/// A room's side, in blocks and in its own coordinates.
pub(super) const SIDE: f64 = 16.0;
const FULL: i16 = 32 * UNIT as i16;
const WHOLE: Brick = Brick { min: [0; 3], max: [FULL; 3] };
const HAIR: f64 = 1e-7;
/// How far a swimmer's feet stay under the surface, in blocks.
pub(super) const DRAUGHT: f64 = 0.1;
/// The side of the boxes that cover a rotated part, in blocks.
const GRAIN: f64 = 0.25;
const MOST_BRICKS: usize = 1 << 20;
/// The labels that blocks give. Modifiers' labels have the indices after these.
const TOUCHED: [Labels; 3] = [Labels::LAVA, Labels::HAZARD, Labels::DOOR];

/// A box of places with one set of labels.
pub(super) struct Nook {
    pub brick: Brick,
    /// An index into [`Room::sets`].
    pub set: u16,
    /// The room's faces that it lies on, as bits.
    pub faces: u8,
    /// Its range of [`Room::neighbours`].
    links: [u32; 2],
}

/// Face `2 × axis` is the low one on that axis, and the next is the high one.
#[derive(Default)]
pub(super) struct Room {
    pub nooks: Vec<Nook>,
    neighbours: Vec<u16>,
    /// The nooks on each face.
    pub faces: [Vec<(Brick, u16)>; 6],
    pub sets: Vec<(Labels, Named)>,
    /// Whether boxes stand in for a rotated part.
    pub is_rough: bool,
}

impl Brick {
    /// In blocks, given the room's lowest corner.
    #[inline]
    pub fn bounds(&self, corner: DVec3) -> Bounds {
        let point = |[x, y, z]: [i16; 3]| {
            corner
                + DVec3::new(x.into(), (y & !1).into(), z.into()) * (0.5 / SCALE)
                + DVec3::Y * (f64::from(y & 1) * HAIR)
        };
        Bounds { min: point(self.min), max: point(self.max) }
    }

    /// A quick test of whether a brick may hold a point, which is in blocks from the room's lowest corner.
    #[inline]
    pub fn near(point: DVec3) -> impl Fn(&Self) -> bool {
        let at = (point * (2.0 * SCALE)).as_ivec3();
        move |brick| {
            let spans = |axis: usize, at: i32| {
                (i32::from(brick.min[axis]) <= at + 2) & (at - 2 <= i32::from(brick.max[axis]))
            };
            spans(0, at.x) & spans(1, at.y) & spans(2, at.z)
        }
    }

    /// Whether the two share some area, seen along an axis.
    #[inline]
    pub fn faces(&self, other: &Self, axis: usize) -> bool {
        let (u, v) = (usize::from(axis == 0), 2 - usize::from(axis == 2));
        (self.min[u] < other.max[u])
            & (other.min[u] < self.max[u])
            & (self.min[v] < other.max[v])
            & (other.min[v] < self.max[v])
    }
}

impl Room {
    pub fn build(mesh: &mut Mesh, at: IVec3) -> Result<Self> {
        let survey = Survey::of(mesh, at.as_dvec3() * SIDE)?;
        let mut free = Vec::new();
        if survey.bricks.len() > MOST_BRICKS || !carve(WHOLE, &survey.bricks, &mut free, &mut mesh.clock)? {
            return Err(QueryError::TooComplex { x: at.x >> 1 << 5, z: at.z >> 1 << 5 });
        }
        let mut room = Self { is_rough: survey.is_rough, ..Self::default() };
        let medium = if mesh.rules.mode == Mode::Swim { Labels::WATER } else { Labels::NONE };
        for alike in free.chunk_by(|a, b| a.1 == b.1) {
            room.add(alike, medium, &survey.modifiers);
        }
        room.link();
        Ok(room)
    }

    fn add(&mut self, alike: &[Carved], medium: Labels, modifiers: &[Arc<str>]) {
        let mut set = (medium, Named::default());
        for index in alike[0].1.iter().map(|&index| index as usize) {
            match TOUCHED.get(index) {
                Some(&labels) => set.0 = set.0.with(labels),
                None => set.1.modifiers.push(modifiers[index - TOUCHED.len()].clone()),
            }
        }
        set.1.modifiers.sort();
        for &(brick, _) in alike {
            let mut faces = 0;
            for face in
                (0..6).filter(|face| [brick.min, brick.max][face % 2][face / 2] == [0, FULL][face % 2])
            {
                faces |= 1 << face;
                self.faces[face].push((brick, self.nooks.len() as u16));
            }
            self.nooks.push(Nook { brick, set: self.sets.len() as u16, faces, links: [0; 2] });
        }
        self.sets.push(set);
    }

    fn link(&mut self) {
        let mut lists = vec![SmallVec::<[u16; 12]>::new(); self.nooks.len()];
        let mut order: Vec<u16> = (0..self.nooks.len() as u16).collect();
        let brick = |index: u16| &self.nooks[usize::from(index)].brick;
        for axis in 0..3 {
            order.sort_by_key(|&index| brick(index).min[axis]);
            for &low in &order {
                let plane = brick(low).max[axis];
                let beyond = &order[order.partition_point(|&index| brick(index).min[axis] < plane)..];
                let touching = beyond.iter().take_while(|&&high| brick(high).min[axis] == plane);
                for &high in touching.filter(|&&high| brick(low).faces(brick(high), axis)) {
                    lists[usize::from(low)].push(high);
                    lists[usize::from(high)].push(low);
                }
            }
        }
        for (nook, list) in self.nooks.iter_mut().zip(lists) {
            nook.links = [0, list.len()].map(|count| (self.neighbours.len() + count) as u32);
            self.neighbours.extend(list);
        }
    }

    #[inline]
    pub fn neighbours(&self, nook: &Nook) -> &[u16] {
        &self.neighbours[nook.links[0] as usize..nook.links[1] as usize]
    }

    pub fn bytes(&self) -> usize {
        let faces = self.faces.iter().map(|face| face.capacity() * size_of::<(Brick, u16)>()).sum::<usize>();
        let names =
            self.sets.iter().map(|set| size_of_val(set) + size_of_val(&*set.1.modifiers)).sum::<usize>();
        size_of::<Self>()
            + self.nooks.capacity() * size_of::<Nook>()
            + 2 * self.neighbours.capacity()
            + faces
            + names
    }
}

/// Whether it is plain without reading a column that nothing touches a box.
fn is_sky(mesh: &mut Mesh, min: DVec3, max: DVec3) -> Result<bool> {
    let blocks = BlockBox::around(min - 0.5, max + 0.5);
    let is_empty =
        |chunk: &Chunk| (blocks.min[1] >> 4..=blocks.max[1] >> 4).all(|y| chunk.section(y).is_none());
    for at in blocks.chunks() {
        if !mesh.voxels.chunk(at, &mesh.clock)?.is_some_and(is_empty) {
            return Ok(false);
        }
    }
    Ok(!mesh.world.has_parts())
}

/// What opens, closes and labels a room.
struct Survey {
    corner: DVec3,
    radius: f64,
    height: f64,
    bricks: Vec<(Role, Brick)>,
    modifiers: Vec<Arc<str>>,
    is_rough: bool,
}

impl Survey {
    fn of(mesh: &mut Mesh, corner: DVec3) -> Result<Self> {
        let [radius, height] = [mesh.rules.body.radius, mesh.rules.body.height].map(|v| f64::from(v) / SCALE);
        let mut survey =
            Self { corner, radius, height, bricks: Vec::new(), modifiers: Vec::new(), is_rough: false };
        let (mut near, wide) = (Surroundings::default(), DVec3::new(radius + 0.01, 0.0, radius + 0.01));
        let (min, max) = (corner - wide, corner + wide.with_y(height) + SIDE);
        if !is_sky(mesh, min, max)? {
            mesh.voxels.gather(min, max, &mut near, &mut mesh.clock)?;
        }
        let flies = mesh.rules.mode == Mode::Fly;
        if flies {
            survey.bricks.push((Role::Opens, WHOLE));
        } else {
            survey.open_water(&near.things);
        }
        if survey.bricks.is_empty() {
            return Ok(survey);
        }
        for thing in &near.things {
            match (thing.kind, thing.source) {
                (Kind::Water | Kind::Touch(Labels::LAVA), _) if flies => survey.grow(Role::Closes, thing),
                (Kind::Touch(labels), _) => {
                    let index = TOUCHED.iter().take_while(|&&known| known != labels).count();
                    survey.grow(Role::Labels(index as u32), thing);
                }
                (Kind::Modifier, Source::Part(part)) => {
                    if let Some(label) = &near.parts[part].label {
                        let role = survey.role_of(label);
                        survey.push(role, thing.min, thing.max, [-1, 0, -1], [1; 3]);
                    }
                }
                _ if thing.is_solid() => survey.grow(Role::Closes, thing),
                _ => {}
            }
        }
        for (part, prism) in &near.rotated {
            if survey.bricks.len() > MOST_BRICKS {
                break;
            }
            mesh.clock.tick(1024)?;
            survey.is_rough = true;
            if near.parts[*part].solid {
                survey.cover(Role::Closes, prism, radius, [height, 0.0]);
            }
            if let Some(label) = &near.parts[*part].label {
                let role = survey.role_of(label);
                survey.cover(role, prism, 0.0, [f64::from(MODIFIER_REACH) / SCALE; 2]);
            }
        }
        survey.bricks.sort_by_key(|brick| brick.0);
        Ok(survey)
    }

    fn open_water(&mut self, things: &[Thing]) {
        // A column's runs come in rising order, cut at each section.
        let runs: Vec<&Thing> = things.iter().filter(|thing| thing.kind == Kind::Water).collect();
        for run in runs.chunk_by(|below, above| below.min.with_y(below.max.y) == above.min) {
            self.push(Role::Opens, run[0].min, run[run.len() - 1].max - DVec3::Y * DRAUGHT, [0; 3], [0; 3]);
        }
    }

    fn role_of(&mut self, label: &Arc<str>) -> Role {
        let index = self.modifiers.iter().position(|known| known == label).unwrap_or_else(|| {
            self.modifiers.push(label.clone());
            self.modifiers.len() - 1
        });
        Role::Labels((TOUCHED.len() + index) as u32)
    }

    /// Adds the places at which the body overlaps a thing.
    fn grow(&mut self, role: Role, thing: &Thing) {
        let wide = DVec3::new(self.radius, 0.0, self.radius);
        self.push(role, thing.min - wide.with_y(self.height), thing.max + wide, [-1, 1, -1], [1, 0, 1]);
    }

    /// Adds a box, rounded outwards to whole units and then nudged.
    fn push(&mut self, role: Role, min: DVec3, max: DVec3, nudge_min: [i16; 3], nudge_max: [i16; 3]) {
        const ROUNDING: f64 = 1e-4;
        let own = |units: DVec3, nudge: [i16; 3]| {
            [0, 1, 2].map(|axis| {
                (units[axis].clamp(-4.0, SIDE * SCALE + 4.0) as i16 * 2 + nudge[axis]).clamp(0, FULL)
            })
        };
        let min = own(((min - self.corner) * SCALE + ROUNDING).floor(), nudge_min);
        let max = own(((max - self.corner) * SCALE - ROUNDING).ceil(), nudge_max);
        if (0..3).all(|axis| min[axis] < max[axis]) {
            self.bricks.push((role, Brick { min, max }));
        }
    }

    /// Covers a rotated part with columns, grown by `radius` to the sides and by `reach` below and above.
    fn cover(&mut self, role: Role, prism: &Prism, radius: f64, reach: [f64; 2]) {
        let square = |units: DVec3, by: f64| {
            ((units.xz() / SCALE + by - self.corner.xz()) / GRAIN)
                .clamp(DVec2::ZERO, DVec2::splat(SIDE / GRAIN))
        };
        let (first, end) =
            (square(prism.min, -radius).floor().as_ivec2(), square(prism.max, radius).ceil().as_ivec2());
        for (x, z) in (first.y..end.y).flat_map(|z| (first.x..end.x).map(move |x| (x, z))) {
            let low = self.corner.xz() + DVec2::new(x.into(), z.into()) * GRAIN;
            if let Some(extent) = prism.extent((low - radius) * SCALE, (low + GRAIN + radius) * SCALE) {
                let bottom = ((extent.bottom / SCALE - reach[0]) / GRAIN).floor() * GRAIN;
                let top = ((extent.top / SCALE + reach[1]) / GRAIN).ceil() * GRAIN;
                let min = DVec3::new(low.x, bottom, low.y);
                self.push(role, min, (min + GRAIN).with_y(top), [0; 3], [0; 3]);
            }
        }
    }
}
