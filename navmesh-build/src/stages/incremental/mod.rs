//! Brings a draft up to date with an edit. The result is the very tile that a fresh build gives.
//!
//! Spans, joins and transits depend only on the blocks near them, so those of the rows near the edit are made
//! again. Rectangles depend on each other all over a surface, but not on other surfaces. So the surfaces that
//! changed are covered again as a whole, and the caves and treetops round them keep their rectangles.

pub mod changes;

use std::ops::Range;

use super::Draft;
use super::connectivity::{FREE, Link};
use super::grid::Grid;
use super::heightfield::NONE;
use super::rasterize::Survey;
use super::walk_portals::find_borders;
use crate::limits::{Budget, TooComplex};
use crate::tile::components::find_roots;

/// The rows beyond the longest crossing that are made again: one for its landing, one for a slip beside that,
/// and one whose joins to the north are kept.
const SPARE_ROWS: usize = 3;

/// Where the spans of the earlier field are in the new one.
struct Moves {
    /// The first span of the rows that were made again.
    first: u32,
    /// For each span of those rows. [`NONE`] if it is gone or was no standing place.
    within: Vec<u32>,
    /// Added to the spans after them, with wrapping.
    shift: u32,
}

impl Moves {
    #[inline]
    fn of(&self, span: u32) -> u32 {
        match self.within.get(span.wrapping_sub(self.first) as usize) {
            Some(&moved) => moved,
            None if span < self.first || span == NONE => span,
            None => span.wrapping_add(self.shift),
        }
    }
}

/// The surfaces of the earlier cover, and which of them have to be covered again.
struct Surfaces {
    /// For each polygon, the first of its surface.
    roots: Vec<u32>,
    spoilt: Vec<bool>,
}

impl Surfaces {
    /// [`NONE`] for what has no polygon.
    fn of(&self, owner: u32) -> u32 {
        self.roots.get(owner as usize).copied().unwrap_or(NONE)
    }

    fn spoil(&mut self, owner: u32) {
        if let Some(&root) = self.roots.get(owner as usize) {
            self.spoilt[root as usize] = true;
        }
    }

    fn polygons_spoilt(&self) -> Vec<bool> {
        self.roots.iter().map(|&root| self.spoilt[root as usize]).collect()
    }
}

impl Draft {
    /// Named labels are numbered in the order in which they are met, which mending would change.
    pub fn can_be_mended(&self) -> bool {
        self.field.survey.labels.sets().len() == 1
    }

    pub fn can_become(&self, survey: &Survey, grid: &Grid) -> bool {
        self.field.grid.has_lines_of(grid) && survey.labels.sets().len() == 1
    }

    pub fn mended(mut self, survey: Survey, budget: &mut Budget) -> Result<Self, TooComplex> {
        self.is_mended = true;
        let (body, zs) = (self.field.body, &self.field.grid.axes[1]);
        let rows = survey.changes_since(&self.field.survey, body.radius).map(|changed| {
            let [first, last] =
                [changed.start - body.margin(), changed.end + body.margin()].map(|at| zs.cell_at(at));
            first.saturating_sub(SPARE_ROWS)..(last + 1 + SPARE_ROWS).min(zs.cells.len())
        });
        self.field.adopt(survey)?;
        let Some(rows) = rows else { return Ok(self) };

        let earlier_starts = self.field.restack(rows.clone(), budget)?;
        let [first, end] = [0, earlier_starts.len() - 1].map(|cell| earlier_starts[cell] as usize);
        let earlier_links = self.cover.joins.rejoin(&self.field, rows.clone(), first..end);
        let roots = find_roots(self.cover.polygons.len(), &self.borders);
        let mut surfaces = Surfaces { spoilt: vec![false; roots.len()], roots };
        let moves = self.match_spans(rows.start, &earlier_starts, &earlier_links);
        self.compare_joins(&moves, &earlier_links, &mut surfaces);

        // The passages into the first row's north were not looked for, so that row keeps its transits.
        let fresh_rows = rows.start + 1..rows.end;
        self.transits.retain_mut(|transit| {
            transit.spans = transit.spans.map(|span| moves.of(span));
            !fresh_rows.contains(&transit.cell()[1])
        });
        self.cover.joins.keep_passages_from(&fresh_rows);
        self.find_transits()?;
        self.cover_again(&surfaces.polygons_spoilt(), &moves).map(|()| self)
    }

    /// Finds the standing places that are as they were, and gives them their owners back.
    fn match_spans(&mut self, first_row: usize, earlier_starts: &[u32], earlier: &[Link]) -> Moves {
        let (first, starts) = (earlier_starts[0], &self.field.starts_from(first_row)[..earlier_starts.len()]);
        let (links, mut within) = (&mut self.cover.joins.links[..], vec![NONE; earlier.len()]);
        for (was, is) in earlier_starts.windows(2).zip(starts.windows(2)) {
            let mut span = is[0] as usize;
            for index in (was[0] - first) as usize..(was[1] - first) as usize {
                let Link { floor, owner, .. } = earlier[index];
                while span + 1 < is[1] as usize && links[span].floor < floor {
                    span += 1;
                }
                // The places in the margin have no polygon, and so no labels to compare.
                let has_its_labels = self
                    .cover
                    .polygons
                    .get(owner as usize)
                    .is_none_or(|polygon| polygon.labels == self.field.spans[span].labels());
                if owner != NONE && links[span].floor == floor && links[span].owner == FREE && has_its_labels
                {
                    (within[index], links[span].owner) = (span as u32, owner);
                }
            }
        }
        Moves {
            first,
            within,
            shift: starts[starts.len() - 1].wrapping_sub(earlier_starts[starts.len() - 1]),
        }
    }

    /// Spoils each surface that has lost a place or a join, or has gained a join.
    fn compare_joins(&self, moves: &Moves, earlier: &[Link], surfaces: &mut Surfaces) {
        let links = &self.cover.joins.links[..];
        for (was, &span) in earlier.iter().zip(&moves.within).filter(|(was, _)| was.owner < FREE) {
            if links.get(span as usize).is_none_or(|is| is.next != was.next.map(|next| moves.of(next))) {
                surfaces.spoil(was.owner);
            }
        }
        let rejoined: Range<usize> =
            moves.first as usize..(moves.first + earlier.len() as u32).wrapping_add(moves.shift) as usize;
        for link in links[rejoined].iter().filter(|link| link.owner != NONE) {
            for beyond in link.next.iter().filter_map(|&next| links.get(next as usize)) {
                if beyond.owner != link.owner && surfaces.of(beyond.owner) != surfaces.of(link.owner) {
                    surfaces.spoil(link.owner);
                    surfaces.spoil(beyond.owner);
                }
            }
        }
    }

    fn cover_again(&mut self, spoilt: &[bool], moves: &Moves) -> Result<(), TooComplex> {
        self.cover.release(spoilt, |span| moves.of(span));
        self.cover.fill(&self.field)?;
        self.borders.retain(|border| !spoilt[border.polygons[0] as usize]);
        find_borders(&self.field, &self.cover, spoilt.len(), &mut self.borders);
        let numbers = self.cover.renumber(spoilt)?;
        self.borders
            .iter_mut()
            .for_each(|border| border.polygons = border.polygons.map(|old| numbers[old as usize]));
        self.borders.sort_by_key(|border| border.polygons[0]);
        Ok(())
    }
}
