//! The finished navmesh tile: Detour's `dtMeshTile`. This folder holds the data that queries read, and knows nothing
//! of how it is built or cached.
//!
//! A tile is a graph. Its nodes are rectangular [`Polygon`]s, and its edges are one-way [`Portal`]s, each crossed by
//! a [`Traversal`]. Coordinates in the xz plane count from the tile's north-west corner. Heights are the world's.

pub mod components;
pub mod entrances;
pub mod index;
pub mod labels;
pub mod polygon;
pub mod portal;
pub mod seam;
pub mod traversal;

use std::ops::{Range, RangeInclusive};

use self::components::{Component, Edges};
use self::index::PolygonIndex;
use self::labels::{Labels, Named};
use self::polygon::Polygon;
use self::portal::{Portal, Portals};
use self::traversal::Traversal;
use crate::units::{Rect, Side};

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

/// The portals that leave the tile. Their target polygons are looked up by height once the neighbouring tile is
/// loaded, which makes a [`Seam`](seam::Seam). So no tile's build depends on another's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Exits {
    /// Here `to` is the polygon that each portal leaves.
    pub portals: Portals,
    /// The height at which each lands.
    pub heights: Box<[i32]>,
}

/// The navmesh of 32 × 32 columns for one body.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// With a sentinel at the end, which marks where the last polygon's portals and height runs end.
    pub(crate) polygons: Box<[Polygon]>,
    pub(crate) height_runs: Box<[HeightRun]>,
    pub(crate) exits: Exits,
    pub(crate) index: PolygonIndex,
    /// The portals within the tile, grouped by the polygon that they leave.
    pub portals: Portals,
    /// Each distinct traversal. The first four are the plain ones of each [`Side`].
    pub traversals: Box<[Traversal]>,
    pub components: Box<[Component]>,
    /// The edges between its components.
    pub edges: Edges,
    /// The sets that [`Labels::named`] indexes.
    pub named: Box<[Named]>,
    /// The unsent chunks among the 4 × 4 round the tile, as bit `4 × z + x`.
    pub unsent: u16,
    /// The sides that it has exits on, as a set of [`Side::bit`].
    pub exit_sides: u8,
    /// Every built-in label that it has anywhere.
    pub built_in: Labels,
}

impl Tile {
    pub(crate) fn empty() -> Self {
        Self {
            polygons: [Polygon::END].into(),
            height_runs: [].into(),
            exits: Exits::default(),
            index: PolygonIndex::of(&[]),
            portals: Portals::default(),
            traversals: Side::ALL.map(Traversal::plain).into(),
            components: [].into(),
            edges: Edges::default(),
            named: [Named::default()].into(),
            unsent: 0,
            exit_sides: 0,
            built_in: Labels::NONE,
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

    pub fn polygon_count(&self) -> usize {
        self.polygons().len()
    }

    /// The indices of a polygon's portals within the tile.
    #[inline]
    pub fn portals_of(&self, polygon: u32) -> Range<usize> {
        self.polygon(polygon).first_portal()..self.polygon(polygon + 1).first_portal()
    }

    /// How a portal of this tile, or of one of its seams, is crossed.
    #[inline]
    pub fn traversal(&self, portal: &Portal) -> Traversal {
        // Plain portals skip the table, which is seldom in the processor's cache.
        if portal.is_plain() {
            Traversal::plain(Side::ALL[usize::from(portal.traversal)])
        } else {
            self.traversals[usize::from(portal.traversal)]
        }
    }

    fn runs_of(&self, polygon: u32) -> &[HeightRun] {
        &self.height_runs[self.polygon(polygon).first_run()..self.polygon(polygon + 1).first_run()]
    }

    /// The level pieces of a polygon.
    pub fn patches(&self, polygon: u32) -> impl Iterator<Item = Patch> {
        let whole = self.polygon(polygon);
        let runs = self.runs_of(polygon);
        // A level polygon stores no runs.
        let level = runs.is_empty().then_some(HeightRun { end: whole.max, rise: 0 });
        let mut corner = whole.min;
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
        let runs = self.runs_of(polygon);
        let [x, z] = [0, 1].map(|i| point[i].min(i32::from(whole.max[i]) - 1));
        let row = runs.partition_point(|run| i32::from(run.end[1]) <= z);
        whole.low + runs[row..].iter().find(|run| x < i32::from(run.end[0])).map_or(0, |run| run.rise.into())
    }

    /// Each polygon that touches a rectangle and has a height in a range, once.
    pub fn polygons_in(&self, rect: Rect, heights: RangeInclusive<i32>) -> impl Iterator<Item = u32> {
        self.index.query(&self.polygons, rect, heights)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let names = |named: &Named| size_of::<Named>() + size_of_val(&*named.modifiers);
        size_of::<Self>()
            + size_of_val(&*self.polygons)
            + size_of_val(&*self.height_runs)
            + self.exits.portals.bytes()
            + size_of_val(&*self.exits.heights)
            + self.index.bytes()
            + self.portals.bytes()
            + size_of_val(&*self.traversals)
            + size_of_val(&*self.components)
            + self.edges.bytes()
            + self.named.iter().map(names).sum::<usize>()
    }
}
