//! The incremental rebuild: brings the [`BuildState`] of a tile's last build up to date with an edit. The result is
//! the very tile that [`build_tile`](super::build_tile) gives.
//!
//! Spans, connectivity and moves depend only on the blocks near them, so those of the rows near the edit are made
//! again. Rectangles depend on each other all over a surface, but not on other surfaces. So each surface that changed
//! is *dirty* and merged again as a whole, and the caves and treetops round it keep their rectangles.

mod changes;
mod updates;

use std::ops::Range;
use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::TileCoord;

use self::updates::trim_capacity;
use super::climbs::find_climbs;
use super::components::{find_components, find_roots};
use super::connectivity::{SpanNeighbours, UNCLAIMED, connect_spans};
use super::grid::{Grid, lay_grid};
use super::heightfield::{Heightfield, NONE, build_heightfield};
use super::jumps::find_jumps;
use super::pack::pack_tile;
use super::polygon_graph::connect_polygons;
use super::pool::capacity_bytes;
use super::rasterize::{Columns, rasterize_blocks};
use super::rasterize_parts::{Parts, rasterize_parts};
use super::raw_portal::SpanMove;
use super::rectangles::{RectMesh, merge_rectangles};
use super::walk_portals::find_walks;
use crate::body::Body;
use crate::limits::{BuildBudget, TooComplex};
use crate::tile::Tile;

/// The rows beyond the longest crossing that are made again: one for its landing, one for a slip beside that,
/// and one whose joins to the north are kept.
const SPARE_ROWS: usize = 3;

/// The results of the costly stages, 1 to 8.
pub(crate) struct BuildState {
    heightfield: Heightfield,
    mesh: RectMesh,
    /// The walks and the jumps.
    moves: Vec<SpanMove>,
    /// Whether it was updated rather than made anew.
    pub is_incremental: bool,
}

/// Builds a tile by updating the state of another version of it, if that can be done. Also gives the new state.
pub(crate) fn rebuild_incremental(
    earlier: Option<BuildState>,
    world: &World,
    at: TileCoord,
    body: &Body,
    floors: &[Arc<str>],
) -> Result<(Tile, BuildState), TooComplex> {
    let budget = &mut BuildBudget::default();
    let parts = Parts::near(world, at, body);
    let columns = rasterize_blocks(world, at, body, floors, parts.lowest())?;
    let columns = rasterize_parts(columns, &parts, budget)?;
    let grid = lay_grid(&columns, body)?;
    let mut state = match earlier.filter(|state| state.is_reusable() && state.can_become(&columns, &grid)) {
        Some(state) => state.updated(columns, budget)?,
        None => BuildState::new(build_heightfield(columns, grid, body, budget)?)?,
    };
    let BuildState { heightfield, mesh, moves, .. } = &mut state;
    let climbs = find_climbs(heightfield, mesh, budget)?;
    let graph = connect_polygons(heightfield, mesh, &[moves], climbs)?;
    let components = find_components(&graph);
    let tile = pack_tile(graph, components, &mesh.height_runs, &heightfield.columns)?;
    Ok((tile, state))
}

/// Where the spans of the earlier heightfield are in the new one.
struct SpanRemap {
    /// The first span of the rows that were made again.
    first: u32,
    /// For each span of those rows. [`NONE`] if it is gone or was no standing place.
    within: Vec<u32>,
    /// Added to the spans after them, with wrapping.
    shift: u32,
}

impl SpanRemap {
    #[inline]
    fn of(&self, span: u32) -> u32 {
        match self.within.get(span.wrapping_sub(self.first) as usize) {
            Some(&moved) => moved,
            None if span < self.first || span == NONE => span,
            None => span.wrapping_add(self.shift),
        }
    }
}

/// The surfaces of the earlier mesh, and which of them are dirty.
struct Surfaces {
    /// For each polygon, the first of its surface.
    roots: Vec<u32>,
    dirty: Vec<bool>,
}

impl Surfaces {
    /// [`NONE`] for what has no polygon.
    fn of(&self, owner: u32) -> u32 {
        self.roots.get(owner as usize).copied().unwrap_or(NONE)
    }

    fn mark_dirty(&mut self, owner: u32) {
        if let Some(&root) = self.roots.get(owner as usize) {
            self.dirty[root as usize] = true;
        }
    }

    fn dirty_polygons(&self) -> Vec<bool> {
        self.roots.iter().map(|&root| self.dirty[root as usize]).collect()
    }
}

impl BuildState {
    fn new(heightfield: Heightfield) -> Result<Self, TooComplex> {
        let mesh = merge_rectangles(&heightfield, connect_spans(&heightfield))?;
        let mut state = Self { heightfield, mesh, moves: Vec::new(), is_incremental: false };
        state.find_moves()?;
        Ok(state)
    }

    /// Adds the moves of the departures and ledges that the connectivity holds, and clears those.
    fn find_moves(&mut self) -> Result<(), TooComplex> {
        let connectivity = &mut self.mesh.connectivity;
        let walks = find_walks(&mut self.heightfield, connectivity)?;
        let jumps = find_jumps(&mut self.heightfield, connectivity)?;
        self.moves.reserve_exact(walks.len() + jumps.len());
        self.moves.extend(walks);
        self.moves.extend(jumps);
        connectivity.departures = Default::default();
        connectivity.ledges = Default::default();
        Ok(())
    }

    /// Gives back spare memory before the state is kept.
    pub fn trim(&mut self) {
        trim_capacity(&mut self.heightfield.spans);
        trim_capacity(&mut self.mesh.connectivity.neighbours);
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.heightfield.bytes() + self.mesh.bytes() + capacity_bytes(&self.moves)
    }

    /// Whether it has no named labels. Those are numbered in the order in which they are met, which an update would
    /// change.
    pub fn is_reusable(&self) -> bool {
        self.heightfield.columns.labels.sets().len() == 1
    }

    fn can_become(&self, columns: &Columns, grid: &Grid) -> bool {
        self.heightfield.grid.has_lines_of(grid) && columns.labels.sets().len() == 1
    }

    fn updated(mut self, columns: Columns, budget: &mut BuildBudget) -> Result<Self, TooComplex> {
        self.is_incremental = true;
        let body = self.heightfield.body;
        let zs = &self.heightfield.grid.axes[1];
        let rows = columns.changes_since(&self.heightfield.columns, body.radius).map(|changed| {
            let [first, last] =
                [changed.start - body.margin(), changed.end + body.margin()].map(|at| zs.cell_at(at));
            first.saturating_sub(SPARE_ROWS)..(last + 1 + SPARE_ROWS).min(zs.cells.len())
        });
        self.heightfield.adopt(columns)?;
        let Some(rows) = rows else { return Ok(self) };

        let earlier_starts = self.heightfield.restack(rows.clone(), budget)?;
        let [first, end] = [0, earlier_starts.len() - 1].map(|cell| earlier_starts[cell] as usize);
        let earlier_entries = self.mesh.connectivity.rejoin(&self.heightfield, rows.clone(), first..end);
        let roots = find_roots(self.mesh.polygons.len(), &self.mesh.borders);
        let mut surfaces = Surfaces { dirty: vec![false; roots.len()], roots };
        let remap = self.match_spans(rows.start, &earlier_starts, &earlier_entries);
        self.compare_joins(&remap, &earlier_entries, &mut surfaces);

        // Departures to the north of the first row were not looked for, so that row keeps its moves.
        let fresh_rows = rows.start + 1..rows.end;
        self.moves.retain_mut(|span_move| {
            span_move.spans = span_move.spans.map(|span| remap.of(span));
            !fresh_rows.contains(&span_move.cell()[1])
        });
        self.mesh.connectivity.keep_boundaries_in(&fresh_rows);
        self.find_moves()?;
        self.merge_again(&surfaces.dirty_polygons(), &remap).map(|()| self)
    }

    /// Finds the standing places that are as they were, and gives them their owners back.
    fn match_spans(
        &mut self,
        first_row: usize,
        earlier_starts: &[u32],
        earlier: &[SpanNeighbours],
    ) -> SpanRemap {
        let first = earlier_starts[0];
        let starts = &self.heightfield.starts_from(first_row)[..earlier_starts.len()];
        let neighbours = &mut self.mesh.connectivity.neighbours[..];
        let mut within = vec![NONE; earlier.len()];
        for (was, is) in earlier_starts.windows(2).zip(starts.windows(2)) {
            let mut span = is[0] as usize;
            for index in (was[0] - first) as usize..(was[1] - first) as usize {
                let SpanNeighbours { floor, owner, .. } = earlier[index];
                while span + 1 < is[1] as usize && neighbours[span].floor < floor {
                    span += 1;
                }
                // The places in the margin have no polygon, and so no labels to compare.
                let has_its_labels = self
                    .mesh
                    .polygons
                    .get(owner as usize)
                    .is_none_or(|polygon| polygon.labels == self.heightfield.spans[span].labels());
                if owner != NONE
                    && neighbours[span].floor == floor
                    && neighbours[span].owner == UNCLAIMED
                    && has_its_labels
                {
                    within[index] = span as u32;
                    neighbours[span].owner = owner;
                }
            }
        }
        SpanRemap {
            first,
            within,
            shift: starts[starts.len() - 1].wrapping_sub(earlier_starts[starts.len() - 1]),
        }
    }

    /// Marks as dirty each surface that has lost a place or a join, or has gained a join.
    fn compare_joins(&self, remap: &SpanRemap, earlier: &[SpanNeighbours], surfaces: &mut Surfaces) {
        let neighbours = &self.mesh.connectivity.neighbours[..];
        for (was, &span) in earlier.iter().zip(&remap.within).filter(|(was, _)| was.owner < UNCLAIMED) {
            if neighbours.get(span as usize).is_none_or(|is| is.next != was.next.map(|next| remap.of(next))) {
                surfaces.mark_dirty(was.owner);
            }
        }
        let rejoined: Range<usize> =
            remap.first as usize..(remap.first + earlier.len() as u32).wrapping_add(remap.shift) as usize;
        for entry in neighbours[rejoined].iter().filter(|entry| entry.owner != NONE) {
            for beyond in entry.next.iter().filter_map(|&next| neighbours.get(next as usize)) {
                if beyond.owner != entry.owner && surfaces.of(beyond.owner) != surfaces.of(entry.owner) {
                    surfaces.mark_dirty(entry.owner);
                    surfaces.mark_dirty(beyond.owner);
                }
            }
        }
    }

    fn merge_again(&mut self, dirty: &[bool], remap: &SpanRemap) -> Result<(), TooComplex> {
        self.mesh.release(dirty, |span| remap.of(span));
        self.mesh.fill(&self.heightfield)?;
        self.mesh.borders.retain(|border| !dirty[border.polygons[0] as usize]);
        self.mesh.add_borders(&self.heightfield, dirty.len());
        let numbers = self.mesh.renumber(dirty)?;
        self.mesh
            .borders
            .iter_mut()
            .for_each(|border| border.polygons = border.polygons.map(|old| numbers[old as usize]));
        self.mesh.borders.sort_by_key(|border| border.polygons[0]);
        Ok(())
    }
}
