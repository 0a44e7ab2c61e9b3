//! Stage 11, connected components: groups the polygons into surfaces, by union-find over their borders.
//!
//! They are the nodes of the [component graph](crate::tile::components). Its edges are added when portals are packed.

use super::polygon_graph::PolygonGraph;
use super::rectangles::Border;
use crate::tile::components::Component;

pub(super) struct Components {
    pub list: Vec<Component>,
    /// For each polygon, an index into `list`.
    pub of_polygon: Vec<u32>,
}

pub(super) fn find_components(graph: &PolygonGraph) -> Components {
    let mut list: Vec<Component> = Vec::new();
    // Each root is replaced by its component's number. A root comes before the rest of its component.
    let mut of_polygon = find_roots(graph.polygons.len(), graph.borders);
    for (index, (polygon, &exits)) in graph.polygons.iter().zip(&graph.exit_sides).enumerate() {
        let root = of_polygon[index] as usize;
        if root == index {
            of_polygon[index] = list.len() as u32;
            list.push(Component::new(polygon, exits));
        } else {
            of_polygon[index] = of_polygon[root];
            list[of_polygon[root] as usize].add(polygon, exits);
        }
    }
    Components { list, of_polygon }
}

/// For each polygon, the first polygon of its component.
pub(super) fn find_roots(polygon_count: usize, borders: &[Border]) -> Vec<u32> {
    let mut parents: Vec<u32> = (0..polygon_count as u32).collect();
    for border in borders {
        let [a, b] = border.polygons.map(|polygon| root_of(&mut parents, polygon));
        parents[a.max(b) as usize] = a.min(b);
    }
    (0..polygon_count as u32).map(|polygon| root_of(&mut parents, polygon)).collect()
}

/// Union-find's "find", with path halving.
fn root_of(parents: &mut [u32], mut at: u32) -> u32 {
    while parents[at as usize] != at {
        parents[at as usize] = parents[parents[at as usize] as usize];
        at = parents[at as usize];
    }
    at
}
