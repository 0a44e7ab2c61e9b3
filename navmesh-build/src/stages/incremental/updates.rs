//! The changes in place that an incremental rebuild makes to each stage's result.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::stages::connectivity::{Connectivity, SpanNeighbours, UNCLAIMED};
use crate::stages::grid::Grid;
use crate::stages::heightfield::{Heightfield, NONE};
use crate::stages::rasterize::Columns;
use crate::stages::rectangles::RectMesh;
use crate::tile::polygon::Polygon;
use crate::units::Rect;

impl Grid {
    pub fn has_lines_of(&self, other: &Self) -> bool {
        self.axes.iter().zip(&other.axes).all(|(a, b)| a.lines == b.lines && a.floor_edges == b.floor_edges)
    }
}

impl Heightfield {
    /// Takes other columns with the same grid. The spans stay as they are.
    pub fn adopt(&mut self, columns: Columns) -> Result<(), TooComplex> {
        self.columns = columns;
        self.index_boxes()
    }

    /// Makes the spans of some rows again. Gives where their cells' spans started, and where the last one's ended.
    pub fn restack(&mut self, rows: Range<usize>, budget: &mut BuildBudget) -> Result<Vec<u32>, TooComplex> {
        let cells = rows.start * self.grid.width..=rows.end * self.grid.width;
        let earlier = self.starts[cells.clone()].to_vec();
        let first = earlier[0];
        let end = earlier[earlier.len() - 1];
        let mut starts = Vec::with_capacity(earlier.len());
        let mut spans = Vec::with_capacity((end - first) as usize * 9 / 8);
        self.make_spans(rows.clone(), &mut starts, &mut spans, budget)?;
        let shift = (first + spans.len() as u32).wrapping_sub(end);
        self.starts[*cells.end()..].iter_mut().for_each(|start| *start = start.wrapping_add(shift));
        self.starts[cells].iter_mut().zip(starts).for_each(|(start, offset)| *start = first + offset);
        replace(&mut self.spans, first as usize..end as usize, &spans);
        at_most(self.spans.len(), MAX_ITEMS)?;
        self.mark_rows(&rows, budget).map(|()| earlier)
    }

    /// Where the spans of each cell start, from a row on.
    pub fn starts_from(&self, z: usize) -> &[u32] {
        &self.starts[z * self.grid.width..]
    }
}

impl Connectivity {
    /// Joins rows whose spans have been made again, and gives the entries of the `earlier` spans.
    pub fn rejoin(
        &mut self,
        heightfield: &Heightfield,
        rows: Range<usize>,
        earlier: Range<usize>,
    ) -> Vec<SpanNeighbours> {
        let end = heightfield.starts_from(rows.end)[0] as usize;
        let fresh: Vec<SpanNeighbours> = heightfield.spans[earlier.start..end]
            .iter()
            .map(|span| SpanNeighbours::new(span, &heightfield.body))
            .collect();
        let replaced = self.neighbours[earlier.clone()].to_vec();
        replace(&mut self.neighbours, earlier.clone(), &fresh);
        let shift = end.wrapping_sub(earlier.end) as u32;
        for entry in self.neighbours[end..].iter_mut().take(if shift == 0 { 0 } else { usize::MAX }) {
            entry.next =
                entry.next.map(|next| select_unpredictable(next == NONE, NONE, next.wrapping_add(shift)));
        }
        // The rows after these have their owners, but joining tells a standing place by its being unclaimed.
        let inner = &heightfield.grid.axes[1].inner;
        let next_row =
            end..heightfield.starts_from(rows.end.min(inner.end - 1) + 1)[0].max(end as u32) as usize;
        let owners: Vec<u32> = self.neighbours[next_row.clone()].iter().map(|entry| entry.owner).collect();
        self.neighbours[next_row.clone()]
            .iter_mut()
            .for_each(|entry| entry.owner = entry.owner.max(UNCLAIMED));
        self.join_rows(heightfield, rows.start.max(inner.start)..rows.end.min(inner.end));
        self.neighbours[next_row].iter_mut().zip(owners).for_each(|(entry, owner)| entry.owner = owner);
        replaced
    }

    pub fn keep_boundaries_in(&mut self, rows: &Range<usize>) {
        for list in self.departures.iter_mut().chain(&mut self.ledges) {
            list.retain(|pair| rows.contains(&pair.cell()[1]));
        }
    }
}

impl RectMesh {
    /// Unclaims the spans of some polygons, and tells the others where their corners have `moved`.
    pub fn release(&mut self, released: &[bool], moved: impl Fn(u32) -> u32) {
        self.change_owners(
            &(0..)
                .zip(released)
                .map(|(owner, &is_free)| if is_free { UNCLAIMED } else { owner })
                .collect::<Vec<_>>(),
        );
        for rectangle in &mut self.rectangles {
            rectangle.corner = moved(rectangle.corner);
            rectangle.far_corners = rectangle.far_corners.map(&moved);
        }
    }

    /// Drops the released polygons, and puts the rest in the order of their corners, which is the order in which
    /// one pass makes them. Gives each its new number.
    pub fn renumber(&mut self, released: &[bool]) -> Result<Vec<u32>, TooComplex> {
        let mut order: Vec<usize> =
            (0..self.rectangles.len()).filter(|&old| released.get(old) != Some(&true)).collect();
        order.sort_by_key(|&old| self.rectangles[old].corner);
        let mut polygons = Vec::with_capacity(order.len());
        let mut height_runs = Vec::with_capacity(self.height_runs.len());
        let mut numbers = vec![NONE; self.rectangles.len()];
        for (number, &old) in (0..).zip(&order) {
            let polygon = self.polygons[old];
            let end = self.polygons.get(old + 1).map_or(self.height_runs.len(), Polygon::first_run);
            let Rect { min, max } = polygon.rect();
            polygons.push(Polygon::new(
                min,
                max,
                polygon.low..=polygon.high(),
                polygon.labels,
                height_runs.len(),
            )?);
            height_runs.extend_from_slice(&self.height_runs[polygon.first_run()..end]);
            numbers[old] = number;
        }
        self.rectangles = order.iter().map(|&old| self.rectangles[old].clone()).collect();
        self.polygons = polygons;
        self.height_runs = height_runs;
        self.change_owners(&numbers);
        Ok(numbers)
    }

    fn change_owners(&mut self, successors: &[u32]) {
        // Whether a span has a polygon cannot be predicted, so the two marks get entries too.
        let table: Vec<u32> = [UNCLAIMED, NONE].iter().chain(successors).copied().collect();
        self.connectivity
            .neighbours
            .iter_mut()
            .for_each(|entry| entry.owner = table[entry.owner.wrapping_sub(UNCLAIMED) as usize]);
    }
}

/// Gives back the room that a list which is kept for long is unlikely to need.
pub(super) fn trim_capacity<T>(list: &mut Vec<T>) {
    if list.capacity() > list.len() + list.len() / 8 {
        list.shrink_to(list.len() + list.len() / 32);
    }
}

/// [`Vec::splice`] without doubling the list's room.
fn replace<T: Copy>(list: &mut Vec<T>, range: Range<usize>, items: &[T]) {
    let end = range.start + items.len();
    let count = list.len();
    let needed = count - range.len() + items.len();
    if needed > list.capacity() {
        list.reserve_exact(needed + needed / 32 - count);
    }
    list.extend_from_slice(&items[..needed.saturating_sub(count)]);
    list.copy_within(range.end..count, end);
    list.truncate(needed);
    list[range.start..end].copy_from_slice(items);
}
