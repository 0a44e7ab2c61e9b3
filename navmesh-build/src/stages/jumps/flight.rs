//! The rules that long jumps and corner jumps share: where they may land, and the room that they need on the way.

use super::{has_jump_footing, is_gap_certain};
use crate::cluster::labels::LabelTable;
use crate::cluster::traversal::{Traversal, TraversalKind};
use crate::limits::TooComplex;
use crate::movement::{JUMP_RISE, LONG_JUMP_HEADROOM, RISING_GAP, SHORT_GAP};
use crate::stages::grid::Cell;
use crate::stages::heightfield::Heightfield;
use crate::stages::heightfield::span::Span;
use crate::stages::rasterize::Ladder;
use crate::units::{Rect, Side, UNIT};

/// How high a Minecraft player jumps.
const JUMP_ARC: i32 = 5 * UNIT / 4;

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
    fn fall(&self, heightfield: &Heightfield) -> u8 {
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
            & is_gap_certain(*gap, from, to)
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

    /// The jump as a traversal without depth, if the body passes these cells.
    pub fn traversal(
        &self,
        heightfield: &Heightfield,
        side: Side,
        passed: impl Iterator<Item = Cell>,
        table: &mut LabelTable,
    ) -> Result<Traversal, TooComplex> {
        let ends = [(self.start, self.from.floor), (self.end, self.to.floor)];
        let mut traversal =
            Traversal { kind: TraversalKind::Jump, fall: self.fall(heightfield), ..Traversal::plain(side) };
        for (cell, lowest) in ends.into_iter().chain(passed.map(|cell| (cell, self.top()))) {
            traversal.labels =
                heightfield.labels_swept(traversal.labels, cell, [lowest, self.apex()], table)?;
            traversal.is_awkward |= self.is_hindered_in(heightfield, cell);
        }
        Ok(traversal)
    }

    /// Whether a ceiling would cut a player's jump short in a cell, or a vine catch it.
    fn is_hindered_in(&self, heightfield: &Heightfield, cell: Cell) -> bool {
        let highest = self.from.floor + JUMP_ARC;
        let centre = heightfield.grid.rect(cell);
        let catches = |ladder: &Ladder| {
            ladder.bottom <= highest
                && self.top() < ladder.top
                && Rect::column(ladder.column).overlaps(centre)
        };
        heightfield.at_or_above(cell, self.top()).ceiling < highest + heightfield.body.height
            || heightfield.columns.ladders.iter().any(catches)
    }
}
