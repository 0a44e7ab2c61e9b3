//! Portals while they are being found. A move is found one cell wide. Those that lie side by side and are crossed alike
//! are merged into one strip, so a drop or a jump is an interval that a path may cross anywhere, where Detour's off-mesh
//! links are points.

use super::grid::{Cell, Grid};
use super::heightfield::span::Span;
use super::rectangles::RectMesh;
use crate::cluster::assemble::{BrickPortal, Target};
use crate::cluster::traversal::Traversal;
use crate::limits::TooComplex;
use crate::units::{LEDGE_MARGIN, UNIT};

/// A walk or a jump from a standing place to another. It knows nothing of polygons.
#[derive(Clone, Copy)]
pub(super) struct SpanMove {
    /// Where it lands.
    pub end: Cell,
    pub landing: Span,
    pub traversal: Traversal,
    /// See [`RawPortal::profile`].
    pub profile: u64,
    /// How far the body has to keep from a flank of the cell on which it would fit a hole exactly.
    pub inset: i32,
}

impl SpanMove {
    /// The same move from the next cell on an axis, where that [repeats](super::heightfield::repeats) its own.
    #[inline]
    pub fn beside(mut self, axis: usize) -> Self {
        self.end[axis] += 1;
        self
    }
}

/// Adds a height, and the place where it starts, to the hash that is a [`RawPortal::profile`].
pub(super) fn extend_profile(profile: u64, at: i32, height: i32) -> u64 {
    (profile.rotate_left(23) ^ (u64::from(at as u32) << 32 | u64::from(height as u32)))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// A strip of moves. `near`, `low` and `high` are those of a [`Portal`](crate::Portal).
#[derive(Clone, Copy, Debug)]
pub(super) struct RawPortal {
    /// The polygon that it leaves.
    pub from: u32,
    pub traversal: Traversal,
    pub near: i32,
    pub low: i32,
    pub high: i32,
    pub to: Target,
    /// A hash of the heights that the body passes. It can cross a strip at a slant only where they agree, so only
    /// portals with equal profiles merge.
    profile: u64,
    /// Whether it leaves a rotated part, whose straight edge the lattice cuts into many short ledges.
    is_jagged: bool,
    /// At its low and its high end, whether the same move goes on in the next brick.
    goes_on: [bool; 2],
}

impl RawPortal {
    /// A portal as wide as a cell, that starts on the cell's side.
    #[inline]
    pub fn from_cell(grid: &Grid, from: u32, cell: Cell, traversal: Traversal, to: Target) -> Self {
        let along = 1 - traversal.side.axis();
        let lines = &grid.axes[along].lines[cell[along]..];
        let near = grid.edge(cell, traversal.side);
        let (low, high) = (lines[0], lines[1]);
        Self { from, traversal, near, low, high, to, profile: 0, is_jagged: false, goes_on: [false; 2] }
    }

    /// The portal of a move from a standing place of the polygon `from`. `find` gives such a move from any other.
    #[inline(always)]
    pub fn of_move(
        mesh: &RectMesh,
        from: u32,
        (cell, start): (Cell, &Span),
        SpanMove { end, landing, traversal, profile, inset }: SpanMove,
        mut find: impl FnMut(Cell, &Span) -> Result<Option<SpanMove>, TooComplex>,
    ) -> Result<Self, TooComplex> {
        let heightfield = mesh.heightfield;
        let grid = &heightfield.grid;
        let to = mesh.target(grid.index(end), landing.bit, || landing.floor);
        let mut portal = Self { profile, ..Self::from_cell(grid, from, cell, traversal, to) };
        if inset > 0 {
            // The body fits a hole only where its sides are on the edges of blocks.
            let inset = inset.min((portal.high - portal.low + 1) / 2);
            let inset_at = |flank: i32| if (flank + heightfield.body.radius) % UNIT == 0 { inset } else { 0 };
            (portal.low, portal.high) =
                (portal.low + inset_at(portal.low), portal.high - inset_at(portal.high));
        } else if traversal.leaves_ledge() {
            portal.is_jagged = heightfield.is_on_rotated_part(cell, start);
            for (goes_on, flank) in portal.goes_on.iter_mut().zip(traversal.side.flanks()) {
                let beside = flank.step_from(cell);
                if !grid.is_inner(beside)
                    && let Some(start) = heightfield.joined(start, cell, beside)
                {
                    *goes_on = find(beside, &start)?.is_some_and(|other| other.traversal == traversal);
                }
            }
        }
        Ok(portal)
    }

    /// A key that sorts the pieces of a ledge together, from low to high.
    pub fn sort_key(&self) -> (u32, u64, i32, i32) {
        (self.from, self.traversal.bits(), self.near, self.low)
    }

    /// Whether `next` starts on the same ledge, where this one ends.
    #[inline]
    fn abuts(&self, next: &Self) -> bool {
        (self.high, self.from, self.near, self.traversal.bits())
            == (next.low, next.from, next.near, next.traversal.bits())
    }

    /// Takes in the next portal if the two are one strip, and tells whether it did.
    #[inline]
    pub fn absorb(&mut self, next: &Self) -> bool {
        let same = self.to == next.to && self.profile == next.profile && self.abuts(next);
        if same {
            self.high = next.high;
            self.goes_on[1] = next.goes_on[1];
        }
        same
    }

    #[inline]
    pub fn finished(&self) -> BrickPortal {
        let [near, low, high] = [self.near, self.low, self.high].map(|at| at as i16);
        BrickPortal { from: self.from, to: self.to, traversal: self.traversal, near, low, high }
    }
}

/// Keeps drops and jumps [`LEDGE_MARGIN`] from both ends of their ledge, and drops the strips that this leaves empty. The
/// face of a brick is no end.
pub(super) fn trim_ledge_ends(strips: &mut Vec<RawPortal>) {
    for ledge in strips.chunk_by_mut(RawPortal::abuts).filter(|ledge| ledge[0].traversal.leaves_ledge()) {
        let (first, last) = (ledge[0], ledge[ledge.len() - 1]);
        let margin =
            if first.is_jagged { LEDGE_MARGIN.min((last.high - first.low) / 4) } else { LEDGE_MARGIN };
        let low = first.low + if first.goes_on[0] { 0 } else { margin };
        let high = last.high - if last.goes_on[1] { 0 } else { margin };
        for strip in ledge {
            strip.low = strip.low.max(low);
            strip.high = strip.high.min(high);
        }
    }
    strips.retain(|strip| strip.low < strip.high);
}
