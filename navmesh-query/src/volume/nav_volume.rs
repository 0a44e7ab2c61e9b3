//! One query's view of the air or the water: the rooms that it has touched, and for a swimmer the ground.
//!
//! Points are in blocks from [`Space::origin`], so that they are as exact far out as at the world's centre.

use std::sync::Arc;

use glam::{DVec3, IVec3, Vec3A, Vec4};
use navmesh_build::Body;
use navmesh_world::internal::{MAX_XZ, MAX_Y, MIN_Y, TileCoord};
use rustc_hash::FxHashMap;

use super::carve::Brick;
use super::cubes::ones;
use super::node::{Boxes, in_lanes};
use super::section::{Room, SIDE};
use crate::api::error::{QueryError, Result};
use crate::api::options::Mode;
use crate::context::costs::{Costs, NEVER, Tag};
use crate::context::derived_cache::Key;
use crate::geometry::aabb::Aabb;
use crate::navmesh::loader::LoadPolicy;
use crate::navmesh::{NavMesh, PolygonRef};

/// The most rooms of one query, however empty they are.
const MOST_ROOMS: usize = 1 << 17;
const USUAL_ROOMS: usize = 48;
const UNKNOWN: u32 = u32::MAX;
/// What the search pays to get out of the forbidden ground that it starts in.
const ESCAPE: f64 = 1e4;

/// A nook of a loaded room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NookRef {
    slot: u32,
    index: u32,
}

/// A region in which the body can go straight from any place to any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cell {
    Open(NookRef),
    Ground(PolygonRef),
}

/// A place in a cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub cell: Cell,
    pub point: DVec3,
}

/// A loaded room.
pub(super) struct Slot {
    at: IVec3,
    corner: DVec3,
    rough_corner: Vec3A,
    room: Arc<Room>,
    first_id: u32,
    /// Where the tags of its sets begin.
    first_tag: u32,
    /// The slot beyond each face.
    next: [u32; 6],
}

impl Slot {
    #[inline]
    pub fn id(&self, nook: NookRef) -> usize {
        (self.first_id + nook.index) as usize
    }

    /// Roughly the corners of one of its nooks.
    #[inline(always)]
    pub fn corners(&self, nook: NookRef) -> [Vec3A; 2] {
        let [min, max] = self.room.nooks[nook.index as usize].brick.corners();
        [min + self.rough_corner, max + self.rough_corner]
    }

    /// The same of one to four nooks at once, each cut down to a box.
    #[inline(always)]
    pub fn corners_within(&self, nooks: &[NookRef], [min, max]: [Vec3A; 2]) -> Boxes {
        let brick = |lane: usize| &self.room.nooks[nooks[lane.min(nooks.len() - 1)].index as usize].brick;
        let (bricks, corner) = ([brick(0), brick(1), brick(2), brick(3)], in_lanes(self.rough_corner));
        let (min, max) = (in_lanes(min), in_lanes(max));
        let [x, y, z] = Brick::spans(bricks);
        let low = |axis: usize, [low, _]: [Vec4; 2]| (low + corner[axis]).max(min[axis]);
        let high = |axis: usize, [_, high]: [Vec4; 2]| (high + corner[axis]).min(max[axis]);
        [[low(0, x), low(1, y), low(2, z)], [high(0, x), high(1, y), high(2, z)]]
    }
}

pub(super) struct Space<'a> {
    pub mesh: &'a mut NavMesh,
    pub origin: DVec3,
    slots: Vec<Slot>,
    by_coord: FxHashMap<IVec3, u32>,
    tags: Vec<Tag>,
    /// How many nooks have been loaded, and their memory.
    pub ids: u32,
    bytes: usize,
    /// Whether any cell that has been met can be forbidden.
    pub has_forbidden: bool,
    /// The prices for a start in forbidden ground.
    lenient: Option<Costs>,
    /// What a trace works in, so that it need not allocate.
    pub spare: Vec<NookRef>,
    /// Whether any of the rooms stands in boxes for a rotated part.
    pub is_rough: bool,
    /// Under `CachedOnly`, a section that cannot be built counts as solid.
    policy: LoadPolicy,
}

impl<'a> Space<'a> {
    pub fn new(mesh: &'a mut NavMesh, near: DVec3, policy: LoadPolicy) -> Self {
        Self {
            has_forbidden: mesh.context.rules.mode == Mode::Swim,
            mesh,
            origin: (near / SIDE).floor().with_y(0.0) * SIDE,
            slots: Vec::with_capacity(USUAL_ROOMS),
            by_coord: FxHashMap::with_capacity_and_hasher(USUAL_ROOMS, Default::default()),
            tags: Vec::with_capacity(USUAL_ROOMS),
            ids: 0,
            bytes: 0,
            lenient: None,
            spare: Vec::new(),
            is_rough: false,
            policy,
        }
    }

    pub fn swims(&self) -> bool {
        self.mesh.context.rules.mode == Mode::Swim
    }

    /// The slot of the room with this index from the origin.
    fn load(&mut self, at: IVec3) -> Result<u32> {
        if let Some(&slot) = self.by_coord.get(&at) {
            return Ok(slot);
        }
        let room = self.fetch(at + (self.origin / SIDE).as_ivec3())?;
        self.bytes += room.nooks.len() * 48;
        if self.bytes > self.mesh.loader.derived.limit {
            return Err(QueryError::CacheTooSmall { limit: self.mesh.loader.derived.limit });
        }
        let (slot, first_id, first_tag) = (self.slots.len() as u32, self.ids, self.tags.len() as u32);
        let costs = &mut self.mesh.context.costs;
        self.tags.extend(room.sets.iter().map(|(labels, named)| Tag::new(*labels, costs.intern(named))));
        self.has_forbidden |= self.tags[first_tag as usize..].iter().any(|&tag| costs.walk(tag) == NEVER);
        self.ids += room.nooks.len() as u32;
        self.is_rough |= room.is_rough;
        self.slots.push(Slot {
            at,
            corner: at.as_dvec3() * SIDE,
            rough_corner: at.as_vec3a() * SIDE as f32,
            room,
            first_id,
            first_tag,
            next: [UNKNOWN; 6],
        });
        self.by_coord.insert(at, slot);
        Ok(slot)
    }

    fn fetch(&mut self, at: IVec3) -> Result<Arc<Room>> {
        let mesh = &mut *self.mesh;
        mesh.context.budget.tick(2)?;
        let (low, high) =
            (IVec3::new(-MAX_XZ, MIN_Y, -MAX_XZ) >> 4i32, IVec3::new(MAX_XZ - 1, MAX_Y, MAX_XZ - 1) >> 4i32);
        let is_full = self.slots.len() >= MOST_ROOMS;
        if at.cmplt(low).any() || at.cmpgt(high).any() || is_full && self.policy == LoadPolicy::CachedOnly {
            return Ok(Arc::default());
        }
        if is_full {
            return Err(QueryError::TooFar);
        }
        let body = Body { step: 0, drop: 0, jumps: false, ..mesh.context.rules.body };
        let tile = TileCoord { x: at.x >> 1, z: at.z >> 1 };
        let key = Key {
            lineage: mesh.context.world.lineage(),
            at: at.into(),
            body,
            mode: mesh.context.rules.mode,
            rest: None,
        };
        let stamp = mesh.context.world.stamps(tile, body.halo()).shape;
        if let Some(room) = mesh.loader.derived.get(&key, stamp) {
            return Ok(room);
        }
        mesh.context.budget.before_slow_work()?;
        if !mesh.loader.volume_tiles.contains(&tile) && !mesh.context.world.is_void(tile, body.halo()) {
            if mesh.loader.volume_tiles.len() >= mesh.context.rules.max_tiles {
                return if self.policy == LoadPolicy::CachedOnly {
                    Ok(Arc::default())
                } else {
                    Err(QueryError::TooFar)
                };
            }
            mesh.loader.volume_tiles.insert(tile);
        }
        let steps = mesh.context.budget.steps;
        let room = Arc::new(Room::build(&mut mesh.context, at)?);
        mesh.context.budget.rewind(steps);
        mesh.loader.derived.put(key, stamp, room.clone(), room.bytes());
        Ok(room)
    }

    /// A number below [`Space::ids`] that no other nook has.
    #[inline]
    pub fn id(&self, nook: NookRef) -> usize {
        self.slot(nook).id(nook)
    }

    #[inline]
    pub fn bounds(&self, nook: NookRef) -> Aabb {
        let slot = &self.slots[nook.slot as usize];
        slot.room.nooks[nook.index as usize].brick.bounds(slot.corner)
    }

    #[inline]
    pub fn slot(&self, nook: NookRef) -> &Slot {
        &self.slots[nook.slot as usize]
    }

    /// The faces of its room that a nook lies on, as bits.
    #[inline]
    pub fn faces(&self, nook: NookRef) -> u8 {
        self.slots[nook.slot as usize].room.nooks[nook.index as usize].faces
    }

    pub fn extent(&self, cell: Cell) -> Aabb {
        match cell {
            Cell::Open(nook) => self.bounds(nook),
            Cell::Ground(polygon) => self.ground_bounds(polygon),
        }
    }

    /// The point of a cell that is nearest to another.
    pub fn nearest(&self, cell: Cell, point: DVec3) -> DVec3 {
        match cell {
            Cell::Open(nook) => self.bounds(nook).nearest(point),
            Cell::Ground(polygon) => self.mesh.nearest_on(polygon, point + self.origin) - self.origin,
        }
    }

    #[inline(always)]
    pub fn tag(&self, cell: Cell) -> Tag {
        match cell {
            Cell::Open(nook) => {
                let slot = &self.slots[nook.slot as usize];
                self.tags[slot.first_tag as usize + usize::from(slot.room.nooks[nook.index as usize].set)]
            }
            Cell::Ground(polygon) => self.mesh.tag(polygon),
        }
    }

    /// Lets the body leave the cell that it starts in, if that is forbidden.
    pub fn pardon(&mut self, start: Cell) {
        let tag = self.tag(start);
        self.lenient =
            self.forbids(start).then(|| self.mesh.context.costs.allowing(tag, &self.mesh.context.world));
    }

    #[inline]
    pub fn forbids(&self, cell: Cell) -> bool {
        self.has_forbidden && self.mesh.context.costs.walk(self.tag(cell)) == NEVER
    }

    /// What a unit of distance in a cell costs the search.
    #[inline(always)]
    pub fn weight(&mut self, cell: Cell) -> f64 {
        let tag = self.tag(cell);
        match (self.mesh.context.costs.walk(tag), &mut self.lenient) {
            (NEVER, Some(lenient)) => {
                lenient.adopt_sets(&self.mesh.context.costs);
                lenient.walk(tag) * ESCAPE
            }
            (weight, _) => weight,
        }
    }

    /// Whether a step between two cells is allowed: only a body that starts in forbidden ground is ever in it.
    #[inline]
    pub fn may_pass(&mut self, from: Cell, to: Cell) -> bool {
        !self.forbids(to) || self.forbids(from) && self.weight(to) != NEVER
    }

    /// The slot of the room beyond a face of another.
    #[inline]
    fn slot_beyond(&mut self, slot: u32, face: usize) -> Result<u32> {
        let Slot { at, next, .. } = self.slots[slot as usize];
        if next[face] == UNKNOWN {
            self.slots[slot as usize].next[face] =
                self.load(at + IVec3::AXES[face / 2] * [-1, 1][face % 2])?;
        }
        Ok(self.slots[slot as usize].next[face])
    }

    /// Lists the nooks that share some area with one.
    pub fn neighbours(&mut self, of: NookRef, found: &mut Vec<NookRef>) -> Result<()> {
        found.clear();
        found.extend(self.roommates(of));
        ones(self.faces(of).into()).try_for_each(|face| self.neighbours_beyond(of, face, found))
    }

    /// Those that are in its own room.
    #[inline]
    pub fn roommates(&self, of: NookRef) -> impl Iterator<Item = NookRef> {
        let room = &self.slots[of.slot as usize].room;
        let indices = room.neighbours(&room.nooks[of.index as usize]).iter();
        indices.map(move |&index| NookRef { index: index.into(), ..of })
    }

    /// Appends those that are beyond one of its [faces](Self::faces).
    #[inline]
    pub fn neighbours_beyond(&mut self, of: NookRef, face: usize, found: &mut Vec<NookRef>) -> Result<()> {
        let slot = self.slot_beyond(of.slot, face)?;
        let brick = &self.slots[of.slot as usize].room.nooks[of.index as usize].brick;
        let room = &self.slots[slot as usize].room;
        room.facing(face ^ 1, brick, |index| found.push(NookRef { slot, index: index.into() }));
        Ok(())
    }

    /// Lists the neighbours that may hold a point at which a line leaves a nook through the sides in `faces`.
    #[inline]
    pub fn neighbours_near(
        &mut self,
        of: NookRef,
        faces: u8,
        point: DVec3,
        found: &mut Vec<NookRef>,
    ) -> Result<()> {
        let Slot { room, corner, .. } = &self.slots[of.slot as usize];
        let nook = &room.nooks[of.index as usize];
        found.clear();
        for face in ones((faces & !nook.faces).into()) {
            let is_near = Brick::near(point - corner);
            for &index in room.neighbours_at(nook, face) {
                if is_near(&room.nooks[usize::from(index)].brick) {
                    found.push(NookRef { index: index.into(), ..of });
                }
            }
        }
        let brick = nook.brick;
        for face in ones((nook.faces & faces).into()) {
            let slot = self.slot_beyond(of.slot, face)?;
            let Slot { room, corner, .. } = &self.slots[slot as usize];
            let is_near = Brick::near(point - corner);
            room.facing(face ^ 1, &brick, |index| {
                if is_near(&room.nooks[usize::from(index)].brick) {
                    found.push(NookRef { slot, index: index.into() });
                }
            });
        }
        Ok(())
    }

    /// The nooks that touch a box.
    pub fn nooks_in(&mut self, bounds: Aabb) -> Result<Vec<NookRef>> {
        let mut found = Vec::new();
        for at in sections(bounds) {
            let slot = self.load(at)?;
            let count = self.slots[slot as usize].room.nooks.len();
            self.mesh.context.budget.tick(count / 16)?;
            let Slot { room, corner, .. } = &self.slots[slot as usize];
            let is_near = Brick::near_box(bounds.min - corner, bounds.max - corner);
            let all = (0..).zip(&room.nooks).filter(|(_, nook)| is_near(&nook.brick));
            let all = all.map(|(index, _)| NookRef { slot, index });
            found.extend(all.filter(|&nook| !self.bounds(nook).shared(bounds).is_empty()));
        }
        Ok(found)
    }

    /// The cells that may touch a box.
    pub fn cells_in(&mut self, bounds: Aabb) -> Result<Vec<Cell>> {
        let mut cells: Vec<Cell> = self.nooks_in(bounds)?.into_iter().map(Cell::Open).collect();
        if self.swims() {
            cells.extend(self.ground_in(bounds)?.into_iter().map(Cell::Ground));
        }
        Ok(cells)
    }
}

/// The indices of the rooms that a box touches.
pub(super) fn sections(bounds: Aabb) -> impl Iterator<Item = IVec3> {
    let [first, last] = [bounds.min, bounds.max].map(|corner| (corner / SIDE).floor().as_ivec3());
    let columns = (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| (x, z)));
    columns.flat_map(move |(x, z)| (first.y..=last.y).map(move |y| IVec3::new(x, y, z)))
}

/// The space of a room, without its high faces.
pub(super) fn section_bounds(at: IVec3) -> Aabb {
    let min = at.as_dvec3() * SIDE;
    Aabb { min, max: min + (SIDE - 1e-6) }
}
