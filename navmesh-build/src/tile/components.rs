//! The component graph, which answers reachability without a search over polygons.
//!
//! Its nodes are the connected surfaces of a tile. Its edges are directed, since a drop cannot be walked back.

use super::labels::Labels;
use super::polygon::Polygon;
use crate::units::Rect;

/// A surface: connected polygons with the same labels, between which the body walks in both directions.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    min: [i16; 2],
    max: [i16; 2],
    /// Its lowest and highest floors.
    pub low: i32,
    pub high: i32,
    pub labels: Labels,
    /// The sides of the tile that it has exits on, as a set of [`Side::bit`](crate::units::Side::bit).
    pub exits: u8,
}

impl Component {
    /// A component of one polygon.
    pub(crate) fn new(polygon: &Polygon, exits: u8) -> Self {
        let Polygon { min, max, low, labels, .. } = *polygon;
        Self { min, max, low, high: polygon.high(), labels, exits }
    }

    /// Takes in another polygon.
    pub(crate) fn add(&mut self, polygon: &Polygon, exits: u8) {
        self.min = [0, 1].map(|i| self.min[i].min(polygon.min[i]));
        self.max = [0, 1].map(|i| self.max[i].max(polygon.max[i]));
        self.low = self.low.min(polygon.low);
        self.high = self.high.max(polygon.high());
        self.exits |= exits;
    }

    /// Its bounds in the xz plane.
    pub fn rect(&self) -> Rect {
        Rect { min: self.min.map(i32::from), max: self.max.map(i32::from) }
    }
}

/// A directed edge: some portal leads from one component to the other.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    /// An index into the traversals of the tile that it leaves.
    pub traversal: u16,
}

impl Edge {
    /// In a word that sorts by `from`.
    fn packed(self) -> u64 {
        u64::from(self.from) << 40 | u64::from(self.to) << 16 | u64::from(self.traversal)
    }

    #[inline]
    fn unpacked(bits: u64) -> Self {
        Self { from: (bits >> 40) as u32, to: (bits >> 16) as u32 & 0xff_ffff, traversal: bits as u16 }
    }
}

/// Edges that can be looked up by either end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edges {
    /// The packed edges, sorted.
    by_start: Box<[u64]>,
    /// Indices into `by_start`, sorted by the component that each edge enters.
    by_end: Box<[u32]>,
}

impl Edges {
    pub(crate) fn new(edges: impl Iterator<Item = Edge>) -> Self {
        let mut by_start: Vec<u64> = edges.map(Edge::packed).collect();
        // Most repeats are neighbours, and dropping them first shortens the sort.
        by_start.dedup();
        by_start.sort_unstable();
        by_start.dedup();
        let key = |(index, &edge): (u64, &u64)| u64::from(Edge::unpacked(edge).to) << 32 | index;
        let mut by_end: Vec<u64> = (0..).zip(&by_start).map(key).collect();
        by_end.sort_unstable();
        Self { by_start: by_start.into(), by_end: by_end.iter().map(|&key| key as u32).collect() }
    }

    pub fn leaving(&self, component: u32) -> impl Iterator<Item = Edge> {
        let first = self.by_start.partition_point(|&edge| Edge::unpacked(edge).from < component);
        self.by_start[first..]
            .iter()
            .map(|&edge| Edge::unpacked(edge))
            .take_while(move |edge| edge.from == component)
    }

    pub fn entering(&self, component: u32) -> impl Iterator<Item = Edge> {
        let edge = |&index: &u32| Edge::unpacked(self.by_start[index as usize]);
        let first = self.by_end.partition_point(|index| edge(index).to < component);
        self.by_end[first..].iter().map(edge).take_while(move |edge| edge.to == component)
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.by_start) + size_of_val(&*self.by_end)
    }
}
