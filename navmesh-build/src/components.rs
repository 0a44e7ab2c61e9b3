//! Stage 10: the graph that answers reachability. Its nodes are surfaces, and its edges are directed.

use crate::crossings::Border;
use crate::labels::Labels;
use crate::tile::{Polygon, Portal};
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(2))]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    /// An index into the ways of the tile that it leaves.
    pub way: u16,
}

/// Edges that can be looked up by either end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edges {
    by_start: Box<[Edge]>,
    by_end: Box<[u32]>,
}

impl Edges {
    pub(crate) fn new(mut edges: Vec<Edge>) -> Self {
        edges.sort_unstable();
        edges.dedup();
        let mut by_end: Vec<u32> = (0..edges.len() as u32).collect();
        by_end.sort_unstable_by_key(|&index| (edges[index as usize].to, index));
        Self { by_start: edges.into(), by_end: by_end.into() }
    }

    pub fn leaving(&self, component: u32) -> impl Iterator<Item = &Edge> {
        let first = self.by_start.partition_point(|edge| edge.from < component);
        self.by_start[first..].iter().take_while(move |edge| edge.from == component)
    }

    pub fn entering(&self, component: u32) -> impl Iterator<Item = &Edge> {
        let edge = |&index: &u32| &self.by_start[index as usize];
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

/// Numbers the components, and tells each polygon its own.
pub(crate) fn number(polygons: &mut [Polygon], roots: &[u32]) -> Vec<Component> {
    let mut components: Vec<Component> = Vec::new();
    for (index, &root) in roots.iter().enumerate() {
        let Polygon { min, max, low, high, labels, exits, .. } = polygons[index];
        if root as usize == index {
            polygons[index].component = components.len() as u32;
            components.push(Component { min, max, low, high, labels, exits });
        } else {
            polygons[index].component = polygons[root as usize].component;
            let all = &mut components[polygons[index].component as usize];
            (all.min, all.max) =
                ([0, 1].map(|i| all.min[i].min(min[i])), [0, 1].map(|i| all.max[i].max(max[i])));
            (all.low, all.high, all.exits) = (all.low.min(low), all.high.max(high), all.exits | exits);
        }
    }
    components
}

/// The edges between components. The last polygon only marks the end of the portals.
pub(crate) fn connect(polygons: &[Polygon], portals: &[Portal]) -> Edges {
    let mut edges = Vec::new();
    for pair in polygons.windows(2) {
        for portal in &portals[pair[0].first_portal as usize..pair[1].first_portal as usize] {
            let (from, to) = (pair[0].component, polygons[portal.to as usize].component);
            if from != to {
                edges.push(Edge { from, to, way: portal.canonical_way() });
            }
        }
    }
    Edges::new(edges)
}
