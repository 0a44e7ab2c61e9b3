//! Stage 10, the polygon graph: turns the moves between spans into portals between polygons.
//!
//! Moves are found one cell wide. Those that lie side by side and are crossed alike are merged into one strip, so a
//! drop or a jump is an interval that a path may cross anywhere, where Detour's off-mesh links are points.

use super::climbs::Climbs;
use super::grid::Grid;
use super::heightfield::{Heightfield, NONE};
use super::mounts::find_mounts;
use super::raw_portal::{RawPortal, SpanMove};
use super::rectangles::{Border, RectMesh};
use crate::limits::{MAX_ITEMS, TooComplex, at_most};
use crate::tile::polygon::Polygon;
use crate::units::LEDGE_MARGIN;

/// A tile's polygons and all that leads out of them, before packing.
pub(super) struct PolygonGraph<'a> {
    /// The mesh's rectangles, and then the climb nodes.
    pub polygons: Vec<Polygon>,
    /// The connections within a surface.
    pub borders: &'a [Border],
    /// All others, sorted by the polygon that they leave.
    pub portals: Vec<RawPortal>,
    /// For each polygon, the sides of the tile that it has exits on, as a set of
    /// [`Side::bit`](crate::units::Side::bit).
    pub exit_sides: Vec<u8>,
}

pub(super) fn connect_polygons<'a>(
    heightfield: &Heightfield,
    mesh: &'a RectMesh,
    moves: &[&[SpanMove]],
    climbs: Climbs,
) -> Result<PolygonGraph<'a>, TooComplex> {
    let mut portals = portals_of_moves(&heightfield.grid, mesh, moves)?;
    portals.extend(find_mounts(heightfield, mesh)?);
    portals.extend(climbs.portals);
    at_most(portals.len(), MAX_ITEMS)?;
    portals.sort_by_cached_key(RawPortal::sort_key);
    portals.dedup_by(|next, strip| strip.absorb(next));
    trim_ledge_ends(&mut portals);

    // With room for the sentinel that packing adds.
    let mut polygons = Vec::with_capacity(mesh.polygons.len() + climbs.nodes.len() + 1);
    polygons.extend_from_slice(&mesh.polygons);
    polygons.extend(climbs.nodes);
    let mut exit_sides = vec![0; polygons.len()];
    for exit in portals.iter().filter(|portal| portal.to.polygon().is_none()) {
        exit_sides[exit.from as usize] |= exit.traversal.side.bit();
    }
    Ok(PolygonGraph { polygons, borders: &mesh.borders, portals, exit_sides })
}

/// The moves along one ledge mostly come in order, so most are merged here already, into the latest portal of their
/// polygon. That leaves few to sort.
fn portals_of_moves(
    grid: &Grid,
    mesh: &RectMesh,
    moves: &[&[SpanMove]],
) -> Result<Vec<RawPortal>, TooComplex> {
    let count = moves.iter().map(|list| list.len()).sum();
    at_most(count, MAX_ITEMS)?;
    let mut portals = Vec::<RawPortal>::with_capacity(count / 2);
    let mut latest = vec![NONE; mesh.polygons.len()];
    for &list in moves {
        for span_move in list {
            let portal = span_move.to_portal(grid, mesh);
            let latest = &mut latest[portal.from as usize];
            if !portals.get_mut(*latest as usize).is_some_and(|last| last.absorb(&portal)) {
                *latest = portals.len() as u32;
                portals.push(portal);
            }
        }
    }
    Ok(portals)
}

/// Keeps drops and jumps [`LEDGE_MARGIN`] from both ends of their ledge, and drops the strips that this leaves empty.
fn trim_ledge_ends(strips: &mut Vec<RawPortal>) {
    for ledge in strips.chunk_by_mut(RawPortal::abuts).filter(|ledge| ledge[0].traversal.leaves_ledge()) {
        let (low, high) = (ledge[0].low, ledge[ledge.len() - 1].high);
        let margin = if ledge[0].is_jagged { LEDGE_MARGIN.min((high - low) / 4) } else { LEDGE_MARGIN };
        for strip in ledge {
            strip.low = strip.low.max(low + margin);
            strip.high = strip.high.min(high - margin);
        }
    }
    strips.retain(|strip| strip.low < strip.high || strip.traversal.is_climb());
}
