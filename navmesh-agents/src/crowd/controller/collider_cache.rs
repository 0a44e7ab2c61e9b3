//! The collider cache: the colliders near one agent, kept until it leaves them or an edit comes near.
//! It is the counterpart of DetourCrowd's local boundary.
//!
//! The collision layer supplies the shapes. The cache sorts them by what they mean to this body, and drops the
//! triggers that cost it nothing.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_build::{Labels, Obb};
use navmesh_query::internal::tolerances::{AGENT_SKIN, SCALE};
use navmesh_query::internal::{
    Collider, ColliderFilter, ColliderSink, KeptChunk, Kind, Source, gather_merged,
};
use navmesh_world::World;
use navmesh_world::internal::{ChangedBox, MAX_HALO, PlacedPart, RecentChanges, TileCoord};

use super::Controller;
use crate::crowd::cost_class::CostClass;
use crate::crowd::profile::Profile;

/// The thickness of the zone that lies on top of a costly floor.
const FLOOR_ZONE_THICKNESS: f64 = 0.01;
/// How far beyond the body's reach the cache must hold colliders: sideways, and up and down.
const SIDE_MARGIN: f64 = 0.01;
const HEIGHT_MARGIN: f64 = 0.3;

/// How far from its own block an edit can change a collider: a fence stands out of its block.
const EDIT_REACH: f64 = 1.0;

/// How many of the last colliders a new one is compared with, to be merged.
const MERGE_WINDOW: usize = 5;
/// A part whose top is this near the feet holds them up.
const DECK_TOLERANCE: f64 = 0.01;

/// What a collider means to one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Solid,
    /// A floor that obstructs nothing.
    Platform,
    Water,
    /// Marks the point of a stalagmite, which is a solid as well.
    Spike,
    /// A shut door, for a body that opens doors.
    Door,
    /// Harms a body that overlaps it.
    BodyZone(CostClass),
    /// Has a cost for a body whose feet are in it.
    FootZone(CostClass),
}

pub(super) type CachedCollider = Collider<Role, ()>;

/// A part that is not upright.
pub(super) struct RotatedPart {
    /// In units from `origin`.
    obb: Obb,
    origin: DVec3,
    pub is_solid: bool,
    pub cost_class: CostClass,
}

/// The heights that a rotated part takes up over a square.
pub(super) struct PartExtent {
    pub bottom: f64,
    pub top: f64,
    /// Whether the top is too steep to stand on.
    pub is_steep: bool,
}

impl RotatedPart {
    pub fn extent(&self, centre: DVec2, radius: f64) -> Option<PartExtent> {
        let local = centre - self.origin.xz();
        let extent = self.obb.extent((local - radius) * SCALE, (local + radius) * SCALE)?;
        let height = |units: f64| self.origin.y + units / SCALE;
        Some(PartExtent { bottom: height(extent.bottom), top: height(extent.top), is_steep: extent.steep })
    }
}

/// The tile that a cache was filled in, as it was when the cache was last known to be good.
struct Version {
    tile: TileCoord,
    stamp: u64,
    changes: RecentChanges,
}

impl Version {
    fn of(tile: TileCoord, world: &World) -> Self {
        Self { tile, stamp: world.stamps(tile, MAX_HALO).names, changes: world.recent_changes(tile) }
    }
}

#[derive(Default)]
pub(in crate::crowd) struct ColliderCache {
    /// Solids and platforms.
    pub(super) floors: Vec<CachedCollider>,
    /// All other roles.
    pub(super) zones: Vec<CachedCollider>,
    pub(super) rotated: Vec<RotatedPart>,
    /// Every collider that touches this box is listed.
    pub(super) min: DVec3,
    max: DVec3,
    version: Option<Version>,
    /// The solid parts in the box, as they were placed.
    parts: Vec<Arc<PlacedPart>>,
    ignores_parts: bool,
    /// The chunk that it read last, if that is in the tile of `version`. Asking the world takes a lock.
    chunk: Option<KeptChunk>,
}

impl ColliderCache {
    /// A cache that holds no parts.
    pub fn of_blocks_alone() -> Self {
        Self { ignores_parts: true, ..Self::default() }
    }

    /// The part that holds up a body with its feet at a point, in the world of the last refill. What is under its
    /// centre counts before what is under its edge.
    pub fn part_under(&self, body: &Profile, feet: DVec3) -> Option<Arc<PlacedPart>> {
        let radius = body.radius - AGENT_SKIN;
        let extent = |part: &PlacedPart, radius: f64| {
            let local = (feet - part.centre).xz();
            let extent =
                Obb::new(part, part.centre).extent((local - radius) * SCALE, (local + radius) * SCALE)?;
            Some(part.centre.y + extent.top / SCALE)
        };
        let is_level = |top: f64| (top - feet.y).abs() < DECK_TOLERANCE;
        let mut decks = self.parts.iter().filter(|part| extent(part, radius).is_some_and(is_level));
        let at_edge = decks.clone().next()?;
        let has_other_floor =
            || self.floors.iter().any(|floor| is_level(floor.max.y) && floor.is_over(feet.xz(), AGENT_SKIN));
        let under_centre = decks.find(|part| extent(part, AGENT_SKIN).is_some());
        under_centre.or_else(|| (!has_other_floor()).then_some(at_edge)).cloned()
    }

    /// The height down to which it is filled.
    pub fn lowest(&self) -> f64 {
        self.min.y
    }

    /// Brings its first floors into the processor's cache.
    #[inline]
    pub fn prefetch(&self) {
        if let Some(last) = self.floors.len().checked_sub(1) {
            // Always as many, since a loop that varies would hold up the next agent's reads.
            let tops = [0, 1, 2, 3, 4].map(|index: usize| self.floors[index.min(last)].max.y.to_bits());
            std::hint::black_box(tops.into_iter().fold(0, |a, b| a ^ b));
        }
    }

    /// Makes the next use refill it.
    pub fn forget(&mut self) {
        self.min = DVec3::ZERO;
        self.max = DVec3::ZERO;
        self.version = None;
        self.chunk = None;
    }

    /// Whether what it holds may be out of date. If not, it takes `world` for its own.
    pub fn is_stale(&mut self, world: &World) -> bool {
        let Some(known) = &self.version else { return true };
        if world.stamps(known.tile, MAX_HALO).names == known.stamp {
            return false;
        }
        let latest = Version::of(known.tile, world);
        let (min, max) = (self.min - EDIT_REACH, self.max + EDIT_REACH);
        let is_near = |ChangedBox { blocks, .. }: ChangedBox| {
            let [first, last] = [blocks.min, blocks.max].map(|block| IVec3::from(block).as_dvec3());
            (first.cmple(max) & (last + 1.0).cmpge(min)).all()
        };
        if latest.changes.differences(&known.changes).is_none_or(|mut changed| changed.any(is_near)) {
            return true;
        }
        self.version = Some(latest);
        self.chunk = None;
        false
    }

    /// A controller for a body whose feet go from `from` to `to`. The cache is refilled unless it holds all that the
    /// body could meet, step on to or fall on to.
    #[inline]
    pub fn controller<'a>(
        &'a mut self,
        world: &World,
        body: &'a Profile,
        from: DVec3,
        to: DVec3,
    ) -> Controller<'a> {
        let wide = body.radius + SIDE_MARGIN;
        let deep = body.drop.max(body.support_depth()) + HEIGHT_MARGIN;
        let min = from.min(to) - DVec3::new(wide, deep, wide);
        let max = from.max(to) + DVec3::new(wide, body.height + body.step + HEIGHT_MARGIN, wide);
        if (min.cmplt(self.min) | max.cmpgt(self.max)).any() {
            // A block more ahead, above and below, so that it lasts for some ticks.
            let ahead = (to - from).with_y(0.0).normalize_or_zero();
            self.refill(
                world,
                body,
                min + (ahead.min(DVec3::ZERO) - DVec3::Y),
                max + (ahead.max(DVec3::ZERO) + DVec3::Y),
            );
        }
        Controller { colliders: self, body }
    }

    fn refill(&mut self, world: &World, body: &Profile, min: DVec3, max: DVec3) {
        self.floors.clear();
        self.zones.clear();
        self.rotated.clear();
        let filter = ColliderFilter {
            opens: body.opens.as_ref(),
            wants_water: body.swims || body.flies || body.costs.water != CostClass::Plain,
            wants_floor_names: body.costs.has_costly_floors,
        };
        let mut chunk = self.chunk.take();
        let coverage = gather_merged(world, min, max, filter, &mut chunk, &mut Refill { cache: self, body });
        self.chunk = chunk.filter(|kept| kept.tile() == coverage.tile);
        self.min = coverage.min;
        self.max = coverage.max;
        self.version = Some(Version::of(coverage.tile, world));
        self.parts.clear();
        if world.has_parts() && !self.ignores_parts {
            let is_near = |part: &Arc<PlacedPart>| {
                let reach = DMat3::from_quat(part.rotation).abs() * part.half;
                ((part.centre - reach).cmple(coverage.max) & (part.centre + reach).cmpge(coverage.min)).all()
            };
            self.parts.extend(
                world.parts_near(coverage.tile).into_iter().filter(|part| part.solid && is_near(part)),
            );
        }
    }
}

/// Gives each gathered collider its role for one body.
struct Refill<'a> {
    cache: &'a mut ColliderCache,
    body: &'a Profile,
}

impl Refill<'_> {
    #[inline]
    fn add(&mut self, collider: Collider, role: Role) {
        let list = match role {
            Role::BodyZone(CostClass::Plain) | Role::FootZone(CostClass::Plain) => return,
            Role::Solid | Role::Platform => &mut self.cache.floors,
            Role::Water | Role::Spike | Role::Door | Role::BodyZone(_) | Role::FootZone(_) => {
                &mut self.cache.zones
            }
        };
        // Rows come in order of z. Joining equal ones leaves fewer edges for a move to cross.
        let is_row_before = |known: &&mut CachedCollider| {
            (known.max.z == collider.min.z)
                & (known.min.xy() == collider.min.xy())
                & (known.max.xy() == collider.max.xy())
                & (known.kind == Role::Solid)
        };
        if role == Role::Solid
            && let Some(known) = list.iter_mut().rev().take(MERGE_WINDOW).find(is_row_before)
        {
            known.max.z = collider.max.z;
            return;
        }
        list.push(Collider { min: collider.min, max: collider.max, kind: role, source: () });
    }
}

/// The thin zone on top of a solid, which the feet of a body that stands there are in.
fn on_top_of(solid: Collider) -> Collider {
    Collider { min: solid.min.with_y(solid.max.y), max: solid.max + DVec3::Y * FLOOR_ZONE_THICKNESS, ..solid }
}

impl ColliderSink for Refill<'_> {
    #[inline]
    fn collider(&mut self, collider: Collider) {
        if self.cache.ignores_parts && matches!(collider.source, Source::Part(_)) {
            return;
        }
        let costs = &self.body.costs;
        match collider.kind {
            Kind::Solid | Kind::Steep => self.add(collider, Role::Solid),
            Kind::Hot => {
                self.add(collider, Role::Solid);
                self.add(on_top_of(collider), Role::BodyZone(costs.hazard));
            }
            Kind::Platform => self.add(collider, Role::Platform),
            Kind::Spike => self.add(collider, Role::Spike),
            Kind::Water => {
                self.add(collider, Role::Water);
                self.add(collider, Role::FootZone(costs.water));
            }
            Kind::Touch(Labels::DOOR) => self.add(collider, Role::Door),
            Kind::Touch(labels) => self.add(collider, Role::BodyZone(costs.of_built_in(labels))),
            // They come to `modifier` and `passable`, with their labels.
            Kind::Modifier | Kind::Named { .. } => {}
        }
    }

    fn modifier(&mut self, collider: Collider, label: &str) {
        self.add(collider, Role::FootZone(self.body.costs.of_label(label)));
    }

    fn floor(&mut self, solid: Collider, block: &Arc<str>) {
        self.add(on_top_of(solid), Role::FootZone(self.body.costs.of_floor(block)));
    }

    fn passable(&mut self, cell: Collider, block: &Arc<str>) {
        self.add(cell, Role::BodyZone(self.body.costs.of_floor(block)));
    }

    fn rotated_part(&mut self, part: &PlacedPart, obb: Obb) {
        if self.cache.ignores_parts {
            return;
        }
        let cost_class =
            part.label.as_deref().map_or(CostClass::Plain, |label| self.body.costs.of_label(label));
        self.cache.rotated.push(RotatedPart { obb, origin: part.centre, is_solid: part.solid, cost_class });
    }
}
