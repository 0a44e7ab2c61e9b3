//! The forms that a move has before it is a tile's portal. Stages 7 and 8 find [`SpanMove`]s, one cell wide. Stage 10
//! merges them into [`RawPortal`]s between polygons, which stage 12 packs.

use super::connectivity::SpanPair;
use super::grid::{Cell, Grid};
use super::heightfield::Heightfield;
use super::rectangles::RectMesh;
use crate::tile::traversal::Traversal;

/// A walk or a jump from one standing place to another. It knows nothing of polygons.
#[derive(Clone, Copy)]
pub(crate) struct SpanMove {
    /// The cell that it starts in.
    cell: [u16; 2],
    /// The span that it starts on, and the one that it lands on.
    pub spans: [u32; 2],
    leaves_tile: bool,
    is_jagged: bool,
    traversal: Traversal,
    profile: u64,
}

impl SpanMove {
    /// A move that starts with a pair of spans, and ends on the span `landing` of the cell `end`.
    #[inline]
    pub fn new(
        heightfield: &Heightfield,
        pair: &SpanPair,
        end: Cell,
        landing: usize,
        traversal: Traversal,
        profile: u64,
    ) -> Self {
        let leaves_tile = !heightfield.grid.is_inner(end);
        let is_jagged = heightfield.is_on_rotated_part(pair.cell(), &heightfield.spans[pair.span as usize]);
        Self {
            cell: pair.cell,
            spans: [pair.span, landing as u32],
            leaves_tile,
            is_jagged,
            traversal,
            profile,
        }
    }

    #[inline]
    pub fn cell(&self) -> Cell {
        self.cell.map(usize::from)
    }

    /// The same move between polygons, as wide as its cell.
    #[inline]
    pub fn to_portal(self, grid: &Grid, mesh: &RectMesh) -> RawPortal {
        let Self { spans, leaves_tile, is_jagged, traversal, profile, .. } = self;
        let [from, to] = spans.map(|span| &mesh.connectivity.neighbours[span as usize]);
        let target = if leaves_tile { Target::NextTile(to.floor) } else { Target::Polygon(to.owner) };
        RawPortal {
            profile,
            is_jagged,
            ..RawPortal::from_cell(grid, from.owner, self.cell(), traversal, target)
        }
    }
}

/// Adds a height, and the place where it starts, to the hash that is a [`RawPortal::profile`].
pub(crate) fn extend_profile(profile: u64, at: i32, height: i32) -> u64 {
    (profile.rotate_left(23) ^ (u64::from(at as u32) << 32 | u64::from(height as u32)))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Where a portal leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Polygon(u32),
    /// Whatever the next tile has at this height.
    NextTile(i32),
}

impl Target {
    /// The polygon, if it is in this tile.
    pub fn polygon(self) -> Option<u32> {
        match self {
            Self::Polygon(polygon) => Some(polygon),
            Self::NextTile(_) => None,
        }
    }

    /// Where a move that lands on a span of a cell leads.
    pub fn of(heightfield: &Heightfield, mesh: &RectMesh, cell: Cell, span: usize) -> Self {
        if heightfield.grid.is_inner(cell) {
            Self::Polygon(mesh.owner(span))
        } else {
            Self::NextTile(heightfield.spans[span].floor)
        }
    }
}

/// A portal or an exit before packing. `near`, `low` and `high` are those of a [`Portal`](crate::Portal).
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawPortal {
    /// The polygon that it leaves.
    pub from: u32,
    pub traversal: Traversal,
    pub near: i32,
    pub low: i32,
    pub high: i32,
    pub to: Target,
    /// A hash of the heights that the body passes. It can cross a strip at a slant only where they agree, so only
    /// portals with equal profiles merge.
    pub profile: u64,
    /// Whether it leaves a rotated part, whose straight edge the lattice cuts into many short ledges.
    pub is_jagged: bool,
}

impl RawPortal {
    /// A portal as wide as a cell, that starts on the cell's side.
    #[inline]
    pub fn from_cell(grid: &Grid, from: u32, cell: Cell, traversal: Traversal, to: Target) -> Self {
        let along = 1 - traversal.side.axis();
        let lines = &grid.axes[along].lines[cell[along]..];
        let near = grid.edge(cell, traversal.side);
        Self { from, traversal, near, low: lines[0], high: lines[1], to, profile: 0, is_jagged: false }
    }

    /// A key that sorts the pieces of a ledge together, from low to high.
    pub fn sort_key(&self) -> u128 {
        let place = u32::from(self.near as u16) << 16 | u32::from(self.low as u16 ^ 0x8000);
        (u128::from(self.from) << 64 | u128::from(self.traversal.bits())) << 32 | u128::from(place)
    }

    /// Whether `next` starts on the same ledge, where this one ends.
    pub fn abuts(&self, next: &Self) -> bool {
        (self.high, self.from, self.near, self.traversal.bits())
            == (next.low, next.from, next.near, next.traversal.bits())
    }

    /// Takes in the next portal if the two are one strip, and tells whether it did.
    #[inline]
    pub fn absorb(&mut self, next: &Self) -> bool {
        let same = self.to == next.to
            && self.profile == next.profile
            && self.abuts(next)
            && !self.traversal.is_climb();
        if same {
            self.high = next.high;
        }
        same
    }
}
