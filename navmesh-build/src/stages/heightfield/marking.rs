//! Area marking: gives spans the ground of the supports under them, and the labels of the water and zones that they
//! are in.

use std::ops::Range;

use super::Heightfield;
use super::span::Span;
use crate::limits::{BuildBudget, TooComplex};
use crate::stages::rasterize::{Columns, Effect, Interval};
use crate::tile::labels::Labels;
use crate::units::{NO_FLOOR, Rect};

impl Heightfield {
    /// Calls `mark` on each span that is in a rectangle and in one of `rows`.
    fn mark_rect(
        &mut self,
        rect: Rect,
        rows: &Range<usize>,
        budget: &mut BuildBudget,
        mut mark: impl FnMut(&mut Span, &mut Columns) -> Result<(), TooComplex>,
    ) -> Result<(), TooComplex> {
        let [xs, zs] = self.grid.covered(rect);
        for z in zs.start.max(rows.start)..zs.end.min(rows.end) {
            let row = &self.starts[z * self.grid.width..];
            let spans = &mut self.spans[row[xs.start] as usize..row[xs.end] as usize];
            budget.spend(spans.len() + 1)?;
            spans.iter_mut().try_for_each(|span| mark(span, &mut self.columns))?;
        }
        Ok(())
    }

    /// Gives the spans of some rows the ground of the supports, and then the labels of the zones.
    pub fn mark_rows(&mut self, rows: &Range<usize>, budget: &mut BuildBudget) -> Result<(), TooComplex> {
        for index in 0..self.columns.supports.len() {
            let support = self.columns.supports[index];
            self.mark_rect(support.rect, rows, budget, |span, _| {
                if support.top <= span.floor {
                    span.ground = span.ground.max(support.top);
                }
                Ok(())
            })?;
        }
        for index in 0..self.columns.zones.len() {
            let zone = self.columns.zones[index];
            let holds = |height: i32| (zone.low..=zone.high).contains(&height);
            self.mark_rect(zone.rect, rows, budget, |span, columns| {
                match zone.effect {
                    Effect::Feet(labels) if zone.low <= span.floor && span.min_floor() <= zone.high => {
                        span.set_labels(columns.labels.union(span.labels(), labels)?)
                    }
                    Effect::Feet(_) => span.note_zone(span.floor < zone.low && zone.low < span.ceiling),
                    Effect::Ground(labels) if holds(span.ground) => {
                        span.set_labels(columns.labels.union(span.labels(), labels)?)
                    }
                    Effect::Over(labels) if holds(span.floor) && span.ground <= zone.low => {
                        span.set_labels(columns.labels.union(span.labels(), labels)?)
                    }
                    Effect::Lava if span.ground < zone.high && zone.high <= span.floor => {
                        span.ground = NO_FLOOR
                    }
                    Effect::Ground(_) | Effect::Over(_) | Effect::Lava | Effect::Spike => {}
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// Labels the spans whose feet may be in the water of the column under the centre.
#[inline]
pub(super) fn label_water(spans: &mut [Span], water: &[Interval]) {
    for span in spans {
        let pool = &water[water[1..].partition_point(|pool| pool.floor <= span.floor)];
        let is_wet = (pool.floor <= span.floor) & (span.min_floor() < pool.ceiling);
        span.set_labels([Labels::NONE, Labels::WATER][usize::from(is_wet)]);
    }
}
