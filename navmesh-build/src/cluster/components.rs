//! The component graph, which answers reachability without a search over polygons.
//!
//! Its nodes are the connected surfaces of a cluster. Its edges are directed, since a drop cannot be walked back.

use super::Cluster;
use super::labels::Labels;
use super::polygon::Polygon;
use crate::limits::TooComplex;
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
    /// The sides of the cluster that it has exits on, as a set of [`Side::bit`](crate::units::Side::bit).
    pub exits: u8,
}

impl Component {
    /// A component of one polygon.
    fn new(polygon: &Polygon) -> Self {
        let Polygon { min, max, low, labels, .. } = *polygon;
        Self { min, max, low, high: polygon.high(), labels, exits: polygon.exits() }
    }

    /// Takes in another polygon.
    fn add(&mut self, polygon: &Polygon) {
        self.min = [0, 1].map(|i| self.min[i].min(polygon.min[i]));
        self.max = [0, 1].map(|i| self.max[i].max(polygon.max[i]));
        self.low = self.low.min(polygon.low);
        self.high = self.high.max(polygon.high());
        self.exits |= polygon.exits();
    }

    /// Its bounds in the xz plane.
    pub fn rect(&self) -> Rect {
        Rect { min: self.min.map(i32::from), max: self.max.map(i32::from) }
    }
}

/// Gives a cluster its components and the edges between them, and each polygon its component.
pub(super) fn find_components(cluster: &mut Cluster) -> Result<(), TooComplex> {
    let mut components: Vec<Component> = Vec::new();
    // Each parent is replaced by its component's number. A parent comes before its children.
    let mut numbers = union_find(cluster);
    for index in 0..numbers.len() {
        let parent = numbers[index] as usize;
        let polygon = &mut cluster.polygons[index];
        if parent == index {
            numbers[index] = components.len() as u32;
            components.push(Component::new(polygon));
        } else {
            numbers[index] = numbers[parent];
            components[numbers[parent] as usize].add(polygon);
        }
        polygon.set_component(numbers[index])?;
    }
    let mut edges = Vec::with_capacity(numbers.len());
    for (polygon, &from) in (0..).zip(&numbers) {
        for index in cluster.portals_of(polygon) {
            let to = numbers[cluster.portals.target(index) as usize];
            if to != from {
                edges.push(Edge { from, to, traversal: cluster.portals.get(index).canonical_traversal() });
            }
        }
    }
    cluster.components = components.into();
    cluster.edges = Edges::new(edges.into_iter());
    Ok(())
}

/// For each polygon, an earlier one of its component, or itself if it is the first. Two polygons are united if they have
/// the same labels and a plain portal in each direction.
fn union_find(cluster: &Cluster) -> Vec<u32> {
    let portals = &cluster.portals;
    let is_level = |index: usize| portals.packed(index).hints().is_alike() && portals.get(index).is_plain();
    let mut parents: Vec<u32> = (0..cluster.polygon_count() as u32).collect();
    for from in 0..cluster.polygon_count() as u32 {
        for index in cluster.portals_of(from) {
            let to = portals.target(index);
            if to < from && is_level(index) {
                let [a, b] = [from, to].map(|polygon| root_of(&mut parents, polygon));
                if a != b && cluster.portals_of(to).any(|back| portals.target(back) == from && is_level(back))
                {
                    parents[a.max(b) as usize] = a.min(b);
                }
            }
        }
    }
    parents
}

/// Union-find's "find", with path halving.
fn root_of(parents: &mut [u32], mut at: u32) -> u32 {
    while parents[at as usize] != at {
        parents[at as usize] = parents[parents[at as usize] as usize];
        at = parents[at as usize];
    }
    at
}

/// A directed edge: some portal leads from one component to the other.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    /// An index into the traversals of the cluster that it leaves.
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
