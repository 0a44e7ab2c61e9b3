//! The rules that long jumps and corner jumps share: where they may land, and the room that they need on the way.

use super::has_jump_footing;
use crate::cluster::labels::{LabelTable, Labels};
use crate::limits::TooComplex;
use crate::movement::{JUMP_RISE, LONG_JUMP_HEADROOM, RISING_GAP, SHORT_GAP};
use crate::stages::grid::Cell;
use crate::stages::heightfield::Heightfield;
use crate::stages::heightfield::span::Span;
use crate::units::UNIT;

/// A jump from the span `from` in the cell `start` to the span `to` in `end`.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub start: Cell,
    pub from: Span,
    pub end: Cell,
    pub to: Span,
    /// The longer of its spans on x and on z.
    pub gap: i32,
}

impl Flight {
    /// The height of the feet across the gap.
    #[inline]
    pub fn top(&self) -> i32 {
        self.from.floor.max(self.to.floor)
    }

    /// The highest that the feet must be able to go.
    #[inline]
    fn apex(&self) -> i32 {
        self.top() + if self.gap > SHORT_GAP { LONG_JUMP_HEADROOM } else { 0 }
    }

    /// How much lower than the take-off the landing may be.
    #[inline]
    pub fn descent(&self) -> i32 {
        self.from.floor - self.to.min_floor()
    }

    /// See [`Traversal::fall`](crate::Traversal::fall). Every jump may come down one block.
    pub fn fall(&self, heightfield: &Heightfield) -> u8 {
        let is_fall = self.descent() > heightfield.body.step.max(JUMP_RISE);
        if is_fall { ((self.descent() + UNIT - 1) / UNIT) as u8 } else { 0 }
    }

    /// Whether the landing is one, and the body has room at both ends.
    #[inline]
    pub fn has_ends(&self, heightfield: &Heightfield) -> bool {
        let Self { from, end, to, gap, .. } = self;
        let body = &heightfield.body;
        (to.floor - from.min_floor() <= if *gap <= RISING_GAP { JUMP_RISE } else { 0 })
            & (self.descent() <= body.drop)
            & to.is_standing_place(body)
            & has_jump_footing(to)
            & (self.apex() + body.height <= from.ceiling.min(to.ceiling))
            // Scaffolding would catch the body on its way down.
            && heightfield.at_or_above(*end, self.top()).is(to)
            && !heightfield.falls_on_spike(self.top(), to, *end)
    }

    /// The span in which the body passes a cell, if it has room there.
    #[inline]
    pub fn span_passed(&self, heightfield: &Heightfield, cell: Cell) -> Option<Span> {
        heightfield
            .holding(cell, self.top())
            .filter(|span| self.apex() + heightfield.body.height <= span.ceiling)
    }

    /// The labels of all that the body meets, if it passes these cells.
    pub fn labels(
        &self,
        heightfield: &Heightfield,
        mut passed: impl Iterator<Item = Cell>,
        table: &mut LabelTable,
    ) -> Result<Labels, TooComplex> {
        let apex = self.apex();
        let labels = heightfield.labels_swept(Labels::NONE, self.start, [self.from.floor, apex], table)?;
        let labels = heightfield.labels_swept(labels, self.end, [self.to.floor, apex], table)?;
        passed.try_fold(labels, |labels, cell| {
            heightfield.labels_swept(labels, cell, [self.top(), apex], table)
        })
    }
}
