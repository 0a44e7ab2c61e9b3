//! Stage 10: the graph that answers reachability. Its nodes are surfaces, and its edges are directed.

use super::labels::Labels;
use super::polygon::Polygon;
use crate::stages::polygon_graph::Border;
use crate::units::Rect;

/// Polygons with the same labels, between which the body walks both ways.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    min: [i16; 2],
    max: [i16; 2],
    pub low: i32,
    pub high: i32,
    pub labels: Labels,
    /// The sides on which it has exits, as bits.
    pub exits: u8,
}

impl Component {
    pub fn rect(&self) -> Rect {
        Rect { min: self.min.map(i32::from), max: self.max.map(i32::from) }
    }
}

/// A way from one component to another.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    /// An index into the ways of the tile that it leaves.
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
    by_start: Box<[u64]>,
    by_end: Box<[u32]>,
}

impl Edges {
    pub(crate) fn new(edges: impl Iterator<Item = Edge>) -> Self {
        let mut by_start: Vec<u64> = edges.map(Edge::packed).collect();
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

/// For each polygon, the first polygon of its component.
pub(crate) fn find_roots(polygons: usize, borders: &[Border]) -> Vec<u32> {
    fn root(parents: &mut [u32], mut at: u32) -> u32 {
        while parents[at as usize] != at {
            parents[at as usize] = parents[parents[at as usize] as usize];
            at = parents[at as usize];
        }
        at
    }
    let mut parents: Vec<u32> = (0..polygons as u32).collect();
    for border in borders {
        let [a, b] = border.polygons.map(|polygon| root(&mut parents, polygon));
        parents[a.max(b) as usize] = a.min(b);
    }
    (0..parents.len() as u32).map(|polygon| root(&mut parents, polygon)).collect()
}

/// The components, and the one of each polygon.
pub(crate) fn number(polygons: &[Polygon], mut roots: Vec<u32>, exits: &[u8]) -> (Vec<Component>, Vec<u32>) {
    let mut components: Vec<Component> = Vec::new();
    for index in 0..roots.len() {
        let Polygon { min, max, low, labels, .. } = polygons[index];
        let root = roots[index] as usize;
        let high = polygons[index].high();
        let exits = exits[index];
        if root == index {
            roots[index] = components.len() as u32;
            components.push(Component { min, max, low, high, labels, exits });
        } else {
            roots[index] = roots[root];
            let all = &mut components[roots[root] as usize];
            all.min = [0, 1].map(|i| all.min[i].min(min[i]));
            all.max = [0, 1].map(|i| all.max[i].max(max[i]));
            all.low = all.low.min(low);
            all.high = all.high.max(high);
            all.exits = all.exits | exits;
        }
    }
    (components, roots)
}

/// The edges between components, from those between polygons.
pub(crate) fn connect(edges: &[Edge], components: &[u32]) -> Edges {
    let lift = |&Edge { from, to, traversal }: &Edge| Edge {
        from: components[from as usize],
        to: components[to as usize],
        traversal,
    };
    Edges::new(edges.iter().map(lift).filter(|edge| edge.from != edge.to))
}
