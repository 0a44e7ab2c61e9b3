//! One query's view of the navmesh: the clusters that it has touched, joined by their seams.
//!
//! This is the counterpart of Detour's `dtNavMesh`, but it starts empty. A cluster is fetched from the shared cache, or
//! built, when a search first needs it, and gets the next *slot*. Polygons and components are named by a slot and an
//! index. Points are on the xz plane and in units, unless they are called positions, which are in blocks.

pub mod checkpoint;
pub mod contact;
pub mod direction;
pub mod loader;
pub mod nearest;
pub mod off_mesh_links;
pub mod portal;
pub mod raycast;
pub mod step;
pub mod surface;

use std::hash::Hasher;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use navmesh_build::units::Side;
use navmesh_build::{CachedCluster, Labels, Polygon, Seam, Traversal};
use navmesh_world::internal::ChunkCoord;
use rustc_hash::FxHashMap;

use self::loader::TileLoader;
use self::off_mesh_links::OffMeshEnd;
use crate::api::error::Result;
use crate::api::options::Style;
use crate::context::QueryContext;
use crate::context::costs::{LabelSet, NEVER};
use crate::geometry::tolerances::SCALE;
use crate::geometry::xz::Area;

/// The id that no portal, polygon or link has.
pub(crate) const START_ID: u32 = 0;

/// A polygon of a loaded cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PolygonRef {
    pub slot: u32,
    pub index: u32,
}

/// A component of a loaded cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ComponentRef {
    pub slot: u32,
    pub index: u32,
}

/// A standing place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub polygon: PolygonRef,
    /// Where searches take it to be, in units. It is clear of the polygon's border.
    pub point: DVec2,
    /// What answers say, in blocks.
    pub position: DVec3,
}

/// The portals from a loaded cluster into its neighbour on one side.
pub(crate) struct JoinedSeam {
    pub seam: Arc<Seam>,
    /// The slot of the neighbour.
    pub next: u32,
    /// The id of its first portal.
    pub first_id: u32,
}

/// A cluster of the cache, with what one query has attached to it.
pub(crate) struct LoadedCluster {
    pub at: ChunkCoord,
    /// Its north-west corner, in units.
    pub origin: DVec2,
    pub cluster: Arc<CachedCluster>,
    /// The id of its first portal. Portals, polygons and links share one range of ids, by which searches index.
    first_id: u32,
    /// The id of its first polygon.
    pub first_polygon: u32,
    /// The number of its first component.
    pub first_component: u32,
    /// The index in the query's costs of each of its sets of named labels. Empty if it has none.
    named: Vec<u32>,
    /// See [`Costs::ignored`](crate::context::costs::Costs::ignored).
    ignored: Labels,
    /// By side. Each is made when a search first turns that way.
    pub seams: [Option<JoinedSeam>; 4],
    /// The sides that have a seam, as bits.
    joined: u8,
    /// `None` until a search has asked for them.
    link_ends: Option<Vec<OffMeshEnd>>,
}

impl LoadedCluster {
    /// The coordinates of the next cluster on a side.
    pub fn beside(&self, side: Side) -> ChunkCoord {
        ChunkCoord { x: self.at.x + side.offset()[0], z: self.at.z + side.offset()[1] }
    }

    /// The query's name for a set of this cluster's labels.
    #[inline]
    pub fn tag(&self, labels: Labels) -> LabelSet {
        LabelSet::new(labels, self.named.get(labels.named()).copied().unwrap_or(0)).without(self.ignored)
    }
}

/// The part of the navmesh that one query has touched. It grows a cluster at a time.
pub(crate) struct NavMesh {
    pub context: QueryContext,
    pub loader: TileLoader,
    pub slots: Vec<LoadedCluster>,
    by_coord: FxHashMap<ChunkCoord, u32>,
    /// How many ids have been given to portals, polygons and links.
    pub ids: u32,
    /// How many components the loaded clusters have.
    pub components: u32,
    pub has_links: bool,
    /// The standing place that each link's end means, by the bits of its position.
    link_places: FxHashMap<[u64; 3], Option<Place>>,
}

impl NavMesh {
    pub fn new(context: QueryContext, loader: TileLoader) -> Self {
        Self {
            has_links: context.world.link_count() > 0,
            context,
            loader,
            slots: Vec::with_capacity(8),
            by_coord: FxHashMap::default(),
            ids: START_ID + 1,
            components: 0,
            link_places: FxHashMap::default(),
        }
    }

    /// Makes room for some more clusters at once.
    pub fn reserve(&mut self, clusters: usize) {
        self.slots.reserve(clusters);
        self.by_coord.reserve(clusters);
    }

    /// Lets go of every cluster. No reference into the mesh outlives this.
    pub fn release(&mut self) {
        self.slots.clear();
        self.loader.release();
        self.by_coord.clear();
        self.link_places.clear();
        self.ids = START_ID + 1;
        self.components = 0;
    }

    /// Runs a search in which the forbidden labels of `tag` cost 1. It keeps the clusters that are loaded.
    pub fn allowing<T>(&mut self, tag: LabelSet, search: impl FnOnce(&mut Self) -> T) -> T {
        let lenient = self.context.costs.allowing(tag, &self.context.world);
        let mut strict = std::mem::replace(&mut self.context.costs, lenient);
        let outcome = search(self);
        strict.adopt_sets(&self.context.costs);
        self.context.costs = strict;
        outcome
    }

    /// Runs a search in the style `shortest`. It keeps the clusters that are loaded.
    pub fn without_preferences<T>(&mut self, search: impl FnOnce(&mut Self) -> T) -> T {
        let plain = self.context.costs.without_preferences();
        let mut costs = std::mem::replace(&mut self.context.costs, plain);
        let style = std::mem::replace(&mut self.context.rules.style, Style::Shortest);
        let outcome = search(self);
        costs.adopt_sets(&self.context.costs);
        self.context.costs = costs;
        self.context.rules.style = style;
        outcome
    }

    /// The slot of a cluster, if it has been loaded.
    pub fn loaded(&self, at: ChunkCoord) -> Option<u32> {
        self.by_coord.get(&at).copied()
    }

    /// The slot of a cluster, which is fetched or built if need be.
    pub fn load(&mut self, at: ChunkCoord) -> Result<u32> {
        if let Some(slot) = self.loaded(at) {
            return Ok(slot);
        }
        let cluster = self.fetch(at)?;
        let named = if cluster.named.len() > 1 {
            cluster.named.iter().map(|set| self.context.costs.intern(set)).collect()
        } else {
            Vec::new()
        };
        let first_id = self.ids;
        let first_component = self.components;
        let first_polygon = first_id + cluster.portals.count() as u32;
        self.ids = first_polygon + cluster.polygon_count() as u32;
        self.components += cluster.components.len() as u32;
        let slot = self.slots.len() as u32;
        let origin = Area::of_cluster(at).min;
        let seams = [const { None }; 4];
        self.slots.push(LoadedCluster {
            at,
            origin,
            cluster,
            first_id,
            first_polygon,
            first_component,
            named,
            ignored: self.context.costs.ignored(),
            seams,
            joined: 0,
            link_ends: None,
        });
        self.by_coord.insert(at, slot);
        Ok(slot)
    }

    pub fn load_neighbour(&mut self, slot: u32, side: Side) -> Result<u32> {
        self.load(self.loaded_cluster(slot).beside(side))
    }

    /// Whether the cluster on a side has been loaded.
    #[inline]
    pub fn has_neighbour(&self, slot: u32, side: Side) -> bool {
        self.loaded_cluster(slot).joined & side.bit() != 0
            || self.loaded(self.loaded_cluster(slot).beside(side)).is_some()
    }

    /// Makes sure of a cluster's seams on some sides, given as bits.
    #[inline]
    pub fn join(&mut self, slot: u32, sides: u8) -> Result<()> {
        if sides & !self.loaded_cluster(slot).joined == 0 { Ok(()) } else { self.join_missing(slot, sides) }
    }

    fn join_missing(&mut self, slot: u32, sides: u8) -> Result<()> {
        let missing = sides & !self.loaded_cluster(slot).joined;
        let mut neighbours = [None; 4];
        for side in Side::ALL.into_iter().filter(|side| missing & side.bit() != 0) {
            neighbours[side as usize] = Some(self.load_neighbour(slot, side)?);
        }
        let clusters = neighbours.map(|next| next.map(|next| &*self.loaded_cluster(next).cluster));
        let mut seams = [const { None }; 4];
        self.loaded_cluster(slot).cluster.seams(clusters, |side, seam| seams[side as usize] = Some(seam));
        let loaded = &mut self.slots[slot as usize];
        for ((joined, seam), next) in loaded.seams.iter_mut().zip(seams).zip(neighbours) {
            if let Some((seam, next)) = seam.zip(next) {
                let first_id = self.ids;
                self.ids += seam.portals.count() as u32;
                *joined = Some(JoinedSeam { seam, next, first_id });
            }
        }
        loaded.joined |= missing;
        Ok(())
    }

    #[inline]
    pub fn loaded_cluster(&self, slot: u32) -> &LoadedCluster {
        &self.slots[slot as usize]
    }

    #[inline]
    pub fn polygon(&self, polygon: PolygonRef) -> &Polygon {
        self.loaded_cluster(polygon.slot).cluster.polygon(polygon.index)
    }

    /// A polygon's rectangle, in the world's units.
    #[inline]
    pub fn area(&self, polygon: PolygonRef) -> Area {
        Area::new(self.polygon(polygon).rect(), self.loaded_cluster(polygon.slot).origin)
    }

    /// Where the body is at a node.
    pub fn climb_node_point(&self, stop: PolygonRef) -> DVec2 {
        self.loaded_cluster(stop.slot).origin
            + DVec2::from(self.polygon(stop).node_point().map(f64::from))
            + 0.5
    }

    pub fn component_of(&self, polygon: PolygonRef) -> ComponentRef {
        ComponentRef { slot: polygon.slot, index: self.polygon(polygon).component() }
    }

    #[inline]
    pub fn tag(&self, polygon: PolygonRef) -> LabelSet {
        self.loaded_cluster(polygon.slot).tag(self.polygon(polygon).labels)
    }

    /// The cost of a unit of distance in a polygon.
    #[inline]
    pub fn unit_cost(&self, polygon: PolygonRef) -> f64 {
        self.context.costs.walk(self.tag(polygon))
    }

    /// The cost of a unit of distance on a traversal out of a cluster's polygon.
    #[inline]
    pub fn traversal_cost(&self, slot: u32, traversal: Traversal) -> f64 {
        if traversal.fall > self.context.rules.max_fall {
            NEVER
        } else {
            self.context.costs.of_move(traversal.kind, self.loaded_cluster(slot).tag(traversal.labels))
        }
    }

    /// Hashes all of the request that the cost of crossing a cluster depends on, and of leaving it for ground that has no
    /// named label.
    #[inline]
    pub fn hash_costs(&self, slot: u32, hasher: &mut impl Hasher) {
        let costs = &self.context.costs;
        hasher.write_u64(
            costs.built_in_hash ^ u64::from(self.context.rules.max_fall) ^ costs.preference_bits() << 8,
        );
        for &named in &self.loaded_cluster(slot).named {
            hasher.write_u64(costs.walk(LabelSet::new(Labels::NONE, named)).to_bits().rotate_left(20));
        }
    }

    /// Whether every walk and jump within a cluster is allowed, and costs its length.
    pub fn is_even(&self, slot: u32) -> bool {
        let loaded = self.loaded_cluster(slot);
        let costs = &self.context.costs;
        let built_in =
            [Labels::WATER, Labels::LAVA, Labels::HAZARD, Labels::DOOR, Labels::SUBMERGED].into_iter();
        let built_in =
            built_in.filter(|&label| loaded.cluster.built_in.has(label)).map(|label| LabelSet::new(label, 0));
        let mut tags = built_in.chain(loaded.named.iter().map(|&named| LabelSet::new(Labels::NONE, named)));
        self.context.rules.takes_every_fall
            && costs.jump == 1.0
            && !costs.is_natural
            && tags.all(|tag| costs.walk(tag) == 1.0)
    }

    /// The height of a polygon at a point, in units.
    #[inline]
    pub fn height(&self, polygon: PolygonRef, point: DVec2) -> f64 {
        let slot = self.loaded_cluster(polygon.slot);
        slot.cluster.height(polygon.index, (point - slot.origin).as_ivec2().to_array()).into()
    }

    /// The standing place at a point inside a polygon.
    pub fn place(&mut self, polygon: PolygonRef, point: DVec2) -> Result<Place> {
        let position = DVec3::new(point.x, self.height(polygon, point), point.y) / SCALE;
        Ok(Place { polygon, point, position: self.settle(position)? })
    }

    /// Moves a position up or down on to the true floor. Near a part, a cluster knows only a range of heights.
    pub fn settle(&mut self, position: DVec3) -> Result<DVec3> {
        if !self.context.world.has_parts() {
            return Ok(position);
        }
        let floor = self.context.blocks.floor_near_parts(
            position,
            &self.context.rules.body,
            &mut self.context.budget,
        )?;
        Ok(position.with_y(floor.unwrap_or(position.y)))
    }
}
