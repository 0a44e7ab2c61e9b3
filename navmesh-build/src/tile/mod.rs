//! A finished tile. Coordinates on the ground plan count from its north-west corner; heights are the world's.

pub mod components;
pub mod entrances;
pub mod labels;
pub mod polygon;
pub mod portal;
pub mod seam;

use std::ops::{Range, RangeInclusive};

use self::components::{Component, Edges};
use self::labels::{Labels, Named};
use self::polygon::Polygon;
use self::portal::{Portal, Portals};
use crate::units::{Rect, Side, TILE};

/// A level piece of a polygon, from where the one before it ends. Rows run along x.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HeightRun {
    pub end: [i16; 2],
    /// Above the polygon's lowest height.
    pub rise: u16,
}

/// A level piece of a polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub rect: Rect,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TraversalKind {
    /// What happens to a body that walks on.
    Walk,
    /// A step on to scaffolding instead of into it.
    Mount,
    Jump,
    /// From a floor to a stop on a rope.
    ClimbOn,
    /// From a stop to the next.
    Climb,
    /// From a stop to a floor.
    ClimbOff,
}

/// How a portal is crossed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Traversal {
    pub side: Side,
    pub kind: TraversalKind,
    /// The longest fall in whole blocks, or 0 if none is higher than a step.
    pub fall: u8,
    /// The width of the rim or gap between the two polygons.
    pub depth: u16,
    pub labels: Labels,
}

impl Traversal {
    #[inline]
    pub(crate) fn plain(side: Side) -> Self {
        Self { side, kind: TraversalKind::Walk, fall: 0, depth: 0, labels: Labels::NONE }
    }

    /// All of it in one word, which is quicker to compare and to hash.
    #[inline]
    pub(crate) fn bits(&self) -> u64 {
        let how = u64::from(self.fall) << 16 | (self.kind as u64) << 8 | self.side as u64;
        how << 32 | u64::from(self.depth) << 16 | u64::from(self.labels.bits())
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        self.bits() == Self::plain(self.side).bits()
    }

    #[inline]
    pub fn is_climb(&self) -> bool {
        self.kind >= TraversalKind::ClimbOn
    }
}

/// The portals into the next tiles, whose polygons are looked up by height once both tiles are at hand.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Exits {
    /// `to` is the polygon that each leaves.
    pub portals: Portals,
    pub heights: Box<[i32]>,
}

/// Squares on a side of the index.
const SQUARES: usize = 8;

/// The polygons that touch each square of the tile.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PolygonIndex {
    starts: [u32; SQUARES * SQUARES + 1],
    /// The low bytes of their indices.
    polygons: Box<[[u8; 3]]>,
}

impl PolygonIndex {
    pub fn of(polygons: &[Polygon]) -> Self {
        let mut starts = [0; SQUARES * SQUARES + 1];
        polygons
            .iter()
            .flat_map(|polygon| squares(polygon.rect()))
            .for_each(|square| starts[square + 1] += 1);
        (1..starts.len()).for_each(|square| starts[square] += starts[square - 1]);
        let mut next = starts;
        let mut listed = vec![[0; 3]; starts[SQUARES * SQUARES] as usize];
        for (index, polygon) in (0u32..).zip(polygons) {
            let [index @ .., _] = index.to_le_bytes();
            for square in squares(polygon.rect()) {
                listed[next[square] as usize] = index;
                next[square] += 1;
            }
        }
        Self { starts, polygons: listed.into() }
    }
}

fn square_of(at: i32) -> usize {
    at.clamp(0, TILE - 1) as usize / (TILE as usize / SQUARES)
}

fn squares(rect: Rect) -> impl Iterator<Item = usize> {
    let [xs, zs] = [0, 1].map(|i| square_of(rect.min[i])..square_of((rect.max[i] - 1).max(rect.min[i])) + 1);
    zs.flat_map(move |z| xs.clone().map(move |x| z * SQUARES + x))
}

/// The navmesh of 32 × 32 columns for one body.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// With one more at the end, that marks where the portals and bands end.
    pub(crate) polygons: Box<[Polygon]>,
    pub(crate) height_runs: Box<[HeightRun]>,
    pub(crate) exits: Exits,
    pub(crate) index: PolygonIndex,
    pub portals: Portals,
    pub traversals: Box<[Traversal]>,
    pub components: Box<[Component]>,
    pub edges: Edges,
    /// The sets that [`Labels::named`] indexes.
    pub named: Box<[Named]>,
    /// The unsent chunks among the 4 × 4 round the tile, as bit `4 × z + x`.
    pub unsent: u16,
    /// The sides that it has exits on, as bits.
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

    #[inline]
    pub fn traversal(&self, portal: &Portal) -> Traversal {
        // The table is seldom in the processor's cache.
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
        let all = self.polygon(polygon);
        let height_runs = self.runs_of(polygon);
        let level = height_runs.is_empty().then_some(HeightRun { end: all.max, rise: 0 });
        let mut corner = all.min;
        height_runs.iter().copied().chain(level).map(move |run| {
            let rect = Rect { min: corner.map(i32::from), max: run.end.map(i32::from) };
            corner =
                if run.end[0] == all.max[0] { [all.min[0], run.end[1]] } else { [run.end[0], corner[1]] };
            Patch { rect, y: all.low + i32::from(run.rise) }
        })
    }

    /// The height of a polygon in the unit square at `point`, or at the nearest place inside it.
    #[inline]
    pub fn height(&self, polygon: u32, point: [i32; 2]) -> i32 {
        let all = self.polygon(polygon);
        let height_runs = self.runs_of(polygon);
        let [x, z] = [0, 1].map(|i| point[i].min(i32::from(all.max[i]) - 1));
        let row = height_runs.partition_point(|run| i32::from(run.end[1]) <= z);
        all.low
            + height_runs[row..].iter().find(|run| x < i32::from(run.end[0])).map_or(0, |run| run.rise.into())
    }

    /// Each polygon that touches a rectangle and has a height in a range, once.
    pub fn polygons_in(&self, rect: Rect, heights: RangeInclusive<i32>) -> impl Iterator<Item = u32> {
        let (low, high) = heights.into_inner();
        let first = rect.min.map(|v| square_of(v - 1));
        squares(rect.grown(1)).flat_map(move |square| {
            let listed = &self.index.polygons
                [self.index.starts[square] as usize..self.index.starts[square + 1] as usize];
            listed.iter().map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0])).filter(move |&index| {
                let polygon = self.polygon(index);
                polygon.low <= high && low <= polygon.high() && polygon.rect().overlaps(rect.grown(1)) && {
                    let [x, z] = [0, 1].map(|i| square_of(polygon.min[i].into()).max(first[i]));
                    z * SQUARES + x == square
                }
            })
        })
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let names = |named: &Named| size_of::<Named>() + size_of_val(&*named.modifiers);
        size_of::<Self>()
            + size_of_val(&*self.polygons)
            + size_of_val(&*self.height_runs)
            + self.exits.portals.bytes()
            + size_of_val(&*self.exits.heights)
            + size_of_val(&*self.index.polygons)
            + self.portals.bytes()
            + size_of_val(&*self.traversals)
            + size_of_val(&*self.components)
            + self.edges.bytes()
            + self.named.iter().map(names).sum::<usize>()
    }
}
