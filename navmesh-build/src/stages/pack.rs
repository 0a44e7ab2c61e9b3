//! Stage 12, packing: lays the polygon graph out as the compact arrays of a [`Tile`].

use rustc_hash::FxHashMap;

use super::components::Components;
use super::polygon_graph::PolygonGraph;
use super::rasterize::Columns;
use super::raw_portal::{RawPortal, Target};
use super::rectangles::Border;
use crate::limits::{TooComplex, at_most};
use crate::tile::components::{Edge, Edges};
use crate::tile::index::PolygonIndex;
use crate::tile::labels::Labels;
use crate::tile::polygon::{POLYGON_BITS, Polygon};
use crate::tile::portal::{Hints, Portal, Portals};
use crate::tile::traversal::Traversal;
use crate::tile::{Exits, HeightRun, Tile};
use crate::units::Side;

pub(super) fn pack_tile(
    graph: PolygonGraph,
    components: Components,
    height_runs: &[HeightRun],
    columns: &Columns,
) -> Result<Tile, TooComplex> {
    at_most(graph.polygons.len() + 1, 1 << POLYGON_BITS)?;
    let PackedPortals { traversals, portals, first_portals, exits, edges } =
        pack_portals(&graph, &components.of_polygon)?;

    let PolygonGraph { mut polygons, exit_sides, .. } = graph;
    let index = PolygonIndex::of(&polygons);
    for (at, polygon) in polygons.iter_mut().enumerate() {
        polygon.set_connections(first_portals[at], components.of_polygon[at], exit_sides[at])?;
    }
    let mut sentinel = Polygon::new([0; 2], [0; 2], 0..=0, Labels::NONE, height_runs.len())?;
    sentinel.set_connections(portals.count() as u32, 0, 0)?;
    polygons.push(sentinel);

    let on_floors = components.list.iter().map(|component| component.labels);
    let on_portals = traversals.iter().map(|traversal| traversal.labels);
    Ok(Tile {
        built_in: on_floors.chain(on_portals).fold(Labels::NONE, Labels::with),
        exit_sides: components.list.iter().fold(0, |sides, component| sides | component.exits),
        polygons: polygons.into(),
        height_runs: height_runs.into(),
        exits,
        index,
        portals,
        traversals: traversals.into(),
        components: components.list.into(),
        edges,
        named: columns.labels.sets().into(),
        unsent: columns.unsent,
    })
}

struct PackedPortals {
    traversals: Vec<Traversal>,
    portals: Portals,
    /// For each polygon, where its portals start.
    first_portals: Vec<u32>,
    exits: Exits,
    edges: Edges,
}

/// Groups the portals by the polygon that they leave, with a counting sort, and sets the exits apart.
fn pack_portals(graph: &PolygonGraph, component_of: &[u32]) -> Result<PackedPortals, TooComplex> {
    // Each polygon first points past its portals, and counts back as they are placed.
    let mut first_portals = portal_ends(graph);
    let count = first_portals.last().map_or(0, |&end| end as usize);
    let mut portals = Portals::blank(count);
    let mut place = |from: u32, traversal: Traversal, portal: Portal| {
        let [start, end] = [from, portal.to].map(|polygon| &graph.polygons[polygon as usize]);
        let hints = Hints::within_tile(start, traversal, portal.near, end);
        first_portals[from as usize] -= 1;
        portals.set(first_portals[from as usize] as usize, portal, hints);
    };

    let within_tile = count - 2 * graph.borders.len();
    let mut exits = Portals::blank(graph.portals.len() - within_tile);
    let mut heights = Vec::new();
    let mut edges = Vec::with_capacity(within_tile);
    let mut table = TraversalTable::new();
    for &RawPortal { from, traversal, near, low, high, to, .. } in &graph.portals {
        let index = table.intern(traversal)?;
        let [near, low, high] = [near, low, high].map(|at| at as i16);
        let portal = |to| Portal { to, near, low, high, traversal: index };
        match to {
            Target::Polygon(to) => {
                place(from, traversal, portal(to));
                let traversal = portal(to).canonical_traversal();
                edges.push(Edge {
                    from: component_of[from as usize],
                    to: component_of[to as usize],
                    traversal,
                });
            }
            Target::NextTile(y) => {
                exits.set(heights.len(), portal(from), Hints::of_side(traversal.side));
                heights.push(y);
            }
        }
    }
    for &Border { polygons: [a, b], side, near, low, high } in graph.borders {
        for (from, side, to) in [(a, side, b), (b, side.opposite(), a)] {
            place(from, Traversal::plain(side), Portal { to, near, low, high, traversal: side as u16 });
        }
    }
    Ok(PackedPortals {
        traversals: table.list,
        portals,
        first_portals,
        exits: Exits { portals: exits, heights: heights.into() },
        edges: Edges::new(edges.into_iter().filter(|edge| edge.from != edge.to)),
    })
}

/// For each polygon, how many portals within the tile it and the polygons before it have.
fn portal_ends(graph: &PolygonGraph) -> Vec<u32> {
    let mut ends = vec![0; graph.polygons.len()];
    let of_borders = graph.borders.iter().flat_map(|border| border.polygons);
    let of_others =
        graph.portals.iter().filter(|portal| portal.to.polygon().is_some()).map(|portal| portal.from);
    of_borders.chain(of_others).for_each(|from| ends[from as usize] += 1);
    let mut total = 0;
    for end in &mut ends {
        total += *end;
        *end = total;
    }
    ends
}

/// Numbers the distinct traversals of a tile, the plain ones of each side first.
struct TraversalTable {
    list: Vec<Traversal>,
    /// By [`Traversal::bits`].
    indices: FxHashMap<u64, usize>,
}

impl TraversalTable {
    fn new() -> Self {
        let list = Side::ALL.map(Traversal::plain).to_vec();
        Self { indices: list.iter().map(Traversal::bits).zip(0..).collect(), list }
    }

    #[inline]
    fn intern(&mut self, traversal: Traversal) -> Result<u16, TooComplex> {
        let index = *self.indices.entry(traversal.bits()).or_insert_with(|| {
            self.list.push(traversal);
            self.list.len() - 1
        });
        u16::try_from(index).or(Err(TooComplex))
    }
}
