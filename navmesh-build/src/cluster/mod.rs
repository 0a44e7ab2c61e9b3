//! The finished navmesh of one cluster: Detour's `dtMeshTile`. This folder holds the data that queries read, and how it is
//! [`assemble`]d from bricks. It knows nothing of blocks, or of the cache.
//!
//! A cluster is a graph. Its nodes are rectangular [`Polygon`]s, and its edges are one-way [`Portal`]s, each crossed by
//! a [`Traversal`]. Coordinates in the xz plane count from the cluster's north-west corner. Heights are the world's.

pub mod assemble;
pub mod components;
pub mod entrances;
mod exits;
mod index;
pub mod labels;
pub mod polygon;
pub mod portal;
pub mod seam;
pub mod traversal;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use self::components::{Component, Edges};
use self::exits::Exit;
use self::index::PolygonIndex;
use self::labels::{Labels, Named};
use self::polygon::Polygon;
use self::portal::{Portal, Portals};
use self::traversal::Traversal;
use crate::brick::{BrickCoord, Layers};
use crate::units::{BRICK, CLUSTER, Rect, Side};

/// One run in the run-length code of a polygon's heights, which stands in for Recast's detail mesh.
///
/// It is a level rectangle from where the run before it ends to `end`. Runs go along x, row after row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HeightRun {
    pub end: [i16; 2],
    /// Above the polygon's lowest height.
    pub rise: u16,
}

/// A level piece of a polygon: a decoded run of its heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub rect: Rect,
    pub y: i32,
}

/// One brick's share of a cluster's lists.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlacedBrick {
    pub at: BrickCoord,
    pub polygons: Range<u32>,
    exits: Range<u32>,
    index: Option<Arc<PolygonIndex>>,
    /// The steps that its build took, rounded down to whole millions: for nearly every brick, 0. The limit on a cluster's
    /// work counts these, so that it does not depend on which bricks are rebuilt.
    pub work: u32,
}

/// The navmesh of one chunk's 16 × 16 columns, at full height, for one body.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Cluster {
    /// Brick after brick. A sentinel at the end marks where the last one's portals and height runs end.
    pub(crate) polygons: Box<[Polygon]>,
    /// The portals within the cluster, grouped by the polygon that they leave.
    pub portals: Portals,
    /// The sides that it has exits on, as a set of [`Side::bit`].
    pub exit_sides: u8,
    /// Every built-in label that it has anywhere.
    pub built_in: Labels,
    /// The unsent chunks among its own and the eight round it, as bit `3 × z + x`.
    pub unsent: u16,
    /// The sets that [`Labels::named`] indexes, sorted.
    pub named: Box<[Named]>,
    pub components: Box<[Component]>,
    /// Each distinct traversal. The first four are the plain ones of each [`Side`].
    pub traversals: Box<[Traversal]>,
    height_runs: Box<[HeightRun]>,
    /// Those that hold anything, in the order of their places.
    pub(crate) bricks: Box<[PlacedBrick]>,
    pub(crate) layers: Layers,
    /// The edges between its components.
    pub edges: Edges,
    /// Brick after brick.
    exits: Box<[Exit]>,
}

impl Cluster {
    pub(crate) fn empty(layers: Layers, unsent: u16) -> Self {
        Self {
            polygons: [Polygon::END].into(),
            portals: Portals::default(),
            exit_sides: 0,
            built_in: Labels::NONE,
            unsent,
            named: [Named::default()].into(),
            components: [].into(),
            traversals: Side::ALL.map(Traversal::plain).into(),
            height_runs: [].into(),
            bricks: [].into(),
            layers,
            edges: Edges::default(),
            exits: [].into(),
        }
    }

    #[inline]
    pub fn polygons(&self) -> &[Polygon] {
        &self.polygons[..self.polygons.len() - 1]
    }

    #[inline]
    pub fn polygon(&self, index: u32) -> &Polygon {
        &self.polygons[index as usize]
    }

    #[inline]
    pub fn polygon_count(&self) -> usize {
        self.polygons().len()
    }

    /// The indices of a polygon's portals within the cluster.
    #[inline]
    pub fn portals_of(&self, polygon: u32) -> Range<usize> {
        self.portals_of_all(&(polygon..polygon + 1))
    }

    #[inline]
    fn portals_of_all(&self, polygons: &Range<u32>) -> Range<usize> {
        self.polygon(polygons.start).first_portal()..self.polygon(polygons.end).first_portal()
    }

    /// How a portal of this cluster, or of one of its seams, is crossed.
    #[inline]
    pub fn traversal(&self, portal: &Portal) -> Traversal {
        self.traversal_at(portal.traversal)
    }

    #[inline]
    fn traversal_at(&self, index: u16) -> Traversal {
        // Plain portals skip the table, which is seldom in the processor's cache.
        match Side::ALL.get(usize::from(index)) {
            Some(&side) => Traversal::plain(side),
            None => self.traversals[usize::from(index)],
        }
    }

    /// The index of one of its traversals.
    fn index_of(&self, traversal: Traversal) -> u16 {
        let index = self.traversals.iter().position(|known| known.bits() == traversal.bits());
        index.expect("the table has the traversal of every exit") as u16
    }

    #[inline]
    fn runs_of_all(&self, polygons: &Range<u32>) -> &[HeightRun] {
        &self.height_runs[self.polygon(polygons.start).first_run()..self.polygon(polygons.end).first_run()]
    }

    /// The level pieces of a polygon.
    pub fn patches(&self, polygon: u32) -> impl Iterator<Item = Patch> {
        self.patches_from_row(polygon, i32::MIN)
    }

    /// Those that overlap a rectangle.
    #[inline]
    fn patches_in(&self, polygon: u32, rect: Rect) -> impl Iterator<Item = Patch> {
        let rows = self
            .patches_from_row(polygon, rect.min[1])
            .take_while(move |patch| patch.rect.min[1] < rect.max[1]);
        rows.filter(move |patch| patch.rect.overlaps(rect))
    }

    /// Those from the row that holds `z` on.
    #[inline]
    fn patches_from_row(&self, polygon: u32, z: i32) -> impl Iterator<Item = Patch> {
        let whole = self.polygon(polygon);
        let runs = self.runs_of_all(&(polygon..polygon + 1));
        // A level polygon stores no runs.
        let level = runs.is_empty().then_some(HeightRun { end: whole.max, rise: 0 });
        let (before, runs) = runs.split_at(runs.partition_point(|run| i32::from(run.end[1]) <= z));
        let mut corner = [whole.min[0], before.last().map_or(whole.min[1], |run| run.end[1])];
        runs.iter().copied().chain(level).map(move |run| {
            let rect = Rect { min: corner.map(i32::from), max: run.end.map(i32::from) };
            corner =
                if run.end[0] == whole.max[0] { [whole.min[0], run.end[1]] } else { [run.end[0], corner[1]] };
            Patch { rect, y: whole.low + i32::from(run.rise) }
        })
    }

    /// The height of a polygon in the unit square at `point`, or at the nearest place inside it.
    #[inline]
    pub fn height(&self, polygon: u32, point: [i32; 2]) -> i32 {
        let whole = self.polygon(polygon);
        let runs = self.runs_of_all(&(polygon..polygon + 1));
        let [x, z] = [0, 1].map(|i| point[i].min(i32::from(whole.max[i]) - 1));
        let row = runs.partition_point(|run| i32::from(run.end[1]) <= z);
        whole.low + runs[row..].iter().find(|run| x < i32::from(run.end[0])).map_or(0, |run| run.rise.into())
    }

    /// The level piece of a polygon that holds the unit square at `point`, or the nearest place inside it.
    #[inline]
    pub fn patch_at(&self, polygon: u32, point: [i32; 2]) -> Patch {
        let whole = self.polygon(polygon);
        let runs = self.runs_of_all(&(polygon..polygon + 1));
        let [x, z] = [0, 1].map(|i| point[i].min(i32::from(whole.max[i]) - 1) as i16);
        let mut index = runs.partition_point(|run| run.end[1] <= z);
        let mut min = [whole.min[0], index.checked_sub(1).map_or(whole.min[1], |before| runs[before].end[1])];
        while let Some(run) = runs.get(index) {
            if x < run.end[0] {
                let rect = Rect { min: min.map(i32::from), max: run.end.map(i32::from) };
                return Patch { rect, y: whole.low + i32::from(run.rise) };
            }
            min[0] = run.end[0];
            index += 1;
        }
        Patch { rect: whole.rect(), y: whole.low }
    }

    /// Visits each polygon that touches a rectangle and has a height in a range, once.
    #[inline]
    pub fn for_each_polygon_in(&self, rect: Rect, heights: RangeInclusive<i32>, mut visit: impl FnMut(u32)) {
        let rect = rect.grown(1);
        let [lowest, highest] = [*heights.start(), *heights.end()].map(|y| self.layers.holding(y));
        let bricks = &self.bricks[self.bricks.partition_point(|brick| brick.at.layer < lowest)..];
        for brick in bricks.iter().take_while(|brick| brick.at.layer <= highest) {
            if brick.at.rect().overlaps(rect) {
                self.for_each_polygon_of(brick, rect, &heights, &mut visit);
            }
        }
    }

    /// The same for the polygons of one brick that overlap a rectangle.
    #[inline]
    fn for_each_polygon_of(
        &self,
        brick: &PlacedBrick,
        rect: Rect,
        heights: &RangeInclusive<i32>,
        mut visit: impl FnMut(u32),
    ) {
        let is_wanted = |polygon: &Polygon| {
            let own = polygon.rect();
            let overlaps = |i: usize| (own.min[i] < rect.max[i]) & (rect.min[i] < own.max[i]);
            overlaps(0) & overlaps(1) & (polygon.low <= *heights.end()) & (*heights.start() <= polygon.high())
        };
        let polygons = self.polygons_of(brick);
        let first = brick.polygons.start;
        if let Some(index) = &brick.index {
            return index.for_each_in(polygons, rect, is_wanted, &mut |index| visit(first + index));
        }
        // Few are wanted, and which ones cannot be predicted. So all are tested first, without a branch.
        let mut wanted =
            polygons.iter().rev().fold(0u64, |bits, polygon| bits << 1 | u64::from(is_wanted(polygon)));
        while wanted != 0 {
            visit(first + wanted.trailing_zeros());
            wanted &= wanted - 1;
        }
    }

    /// The index of the brick that holds the unit square at a point, at a height.
    #[inline]
    fn brick_holding(&self, point: [i32; 2], y: i32) -> Option<usize> {
        if point.iter().any(|at| !(0..CLUSTER).contains(at)) {
            return None;
        }
        let [x, z] = point.map(|at| u8::from(at >= BRICK));
        self.bricks
            .binary_search_by_key(&BrickCoord { layer: self.layers.holding(y), z, x }, |brick| brick.at)
            .ok()
    }

    #[inline]
    fn polygons_of(&self, brick: &PlacedBrick) -> &[Polygon] {
        &self.polygons[brick.polygons.start as usize..brick.polygons.end as usize]
    }

    #[inline]
    fn exits_of(&self, brick: &PlacedBrick) -> &[Exit] {
        &self.exits[brick.exits.start as usize..brick.exits.end as usize]
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let names =
            |named: &Named| size_of::<Named>() + size_of_val(&*named.modifiers) + size_of_val(&*named.blocks);
        let indices = self.bricks.iter().filter_map(|brick| brick.index.as_deref()).map(PolygonIndex::bytes);
        size_of::<Self>()
            + size_of_val(&*self.polygons)
            + size_of_val(&*self.height_runs)
            + size_of_val(&*self.exits)
            + size_of_val(&*self.bricks)
            + indices.sum::<usize>()
            + self.portals.bytes()
            + size_of_val(&*self.traversals)
            + size_of_val(&*self.components)
            + self.edges.bytes()
            + self.named.iter().map(names).sum::<usize>()
    }
}
