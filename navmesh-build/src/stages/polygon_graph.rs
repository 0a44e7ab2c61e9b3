//! The ways out of polygons as they are found, cell by cell, and their packing into portals and exits.

use rustc_hash::FxHashMap;

use super::connectivity::SpanPair;
use super::grid::Cell;
use super::heightfield::{Heightfield, NONE};
use super::rectangles::RectMesh;
use crate::limits::{MAX_ITEMS, TooComplex, at_most};
use crate::tile::components::Edge;
use crate::tile::polygon::Polygon;
use crate::tile::portal::{Hints, Portal, Portals};
use crate::tile::{Exits, Traversal, TraversalKind};
use crate::units::{LEDGE_MARGIN, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Polygon(u32),
    /// Whatever the next tile has at this height.
    Beyond(i32),
}

impl Target {
    pub fn of(heightfield: &Heightfield, mesh: &RectMesh, cell: Cell, span: usize) -> Self {
        if heightfield.grid.is_inner(cell) {
            Self::Polygon(mesh.owner(span))
        } else {
            Self::Beyond(heightfield.spans[span].floor)
        }
    }
}

/// A walk or a jump from a span of one cell to another standing place. It knows nothing of polygons.
#[derive(Clone, Copy)]
pub(crate) struct SpanMove {
    cell: [u16; 2],
    /// Where it starts, and where it ends.
    pub spans: [u32; 2],
    leaves_tile: bool,
    is_jagged: bool,
    traversal: Traversal,
    profile: u64,
}

impl SpanMove {
    /// One that starts with a passage, and ends on a span of a cell.
    #[inline]
    pub fn new(
        heightfield: &Heightfield,
        pair: &SpanPair,
        (end, landing): (Cell, usize),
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
}

/// A portal or an exit before packing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawPortal {
    pub from: u32,
    pub traversal: Traversal,
    pub near: i32,
    pub low: i32,
    pub high: i32,
    pub to: Target,
    /// A digest of the heights on the way. A body can slant across a strip only where they agree.
    pub profile: u64,
    /// Whether it leaves a rotated part, whose straight edge the lattice cuts into many short ledges.
    pub is_jagged: bool,
}

impl RawPortal {
    /// A crossing as wide as a cell, that starts on the cell's side.
    #[inline]
    pub fn from_cell(
        heightfield: &Heightfield,
        from: u32,
        cell: Cell,
        traversal: Traversal,
        to: Target,
        profile: u64,
    ) -> Self {
        let along = 1 - traversal.side.axis();
        let lines = &heightfield.grid.axes[along].lines[cell[along]..];
        let near = heightfield.grid.edge(cell, traversal.side);
        Self { from, traversal, near, low: lines[0], high: lines[1], to, profile, is_jagged: false }
    }

    /// Sorts the pieces of a ledge together.
    fn order(&self) -> u128 {
        let place = u32::from(self.near as u16) << 16 | u32::from(self.low as u16 ^ 0x8000);
        (u128::from(self.from) << 64 | u128::from(self.traversal.bits())) << 32 | u128::from(place)
    }

    /// Whether `next` starts on the same ledge, where this one ends.
    fn abuts(&self, next: &Self) -> bool {
        (self.high, self.from, self.near, self.traversal.bits())
            == (next.low, next.from, next.near, next.traversal.bits())
    }

    /// Takes in the next one if they are one strip.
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

/// Adds a height, and the place where it starts, to a profile.
pub(crate) fn extend_profile(profile: u64, at: i32, height: i32) -> u64 {
    (profile.rotate_left(23) ^ (u64::from(at as u32) << 32 | u64::from(height as u32)))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Where two polygons are one surface. `side` leads from the first to the second.
pub(crate) struct Border {
    pub polygons: [u32; 2],
    pub side: Side,
    pub near: i16,
    pub low: i16,
    pub high: i16,
}

/// All ways out of polygons but the borders, in any order.
pub(crate) struct Crossings {
    pub list: Vec<RawPortal>,
}

pub(crate) struct Stowed {
    pub traversals: Vec<Traversal>,
    pub portals: Portals,
    pub exits: Exits,
    /// For each polygon, where its portals start and the sides that it has exits on.
    pub first_portals: Vec<u32>,
    pub exit_sides: Vec<u8>,
    /// The portals that are no borders, with polygons for ends.
    pub edges: Vec<Edge>,
}

impl Crossings {
    pub fn check_size(&self) -> Result<(), TooComplex> {
        at_most(self.list.len(), MAX_ITEMS)
    }

    /// The transits of one ledge mostly come in order, so most join the last crossing of their polygon here.
    pub fn of(heightfield: &Heightfield, mesh: &RectMesh, moves: &[SpanMove]) -> Self {
        let mut list = Vec::<RawPortal>::with_capacity(moves.len() / 2);
        let mut latest = vec![NONE; mesh.rectangles.len()];
        for span_move in moves {
            let [from, to] = span_move.spans.map(|span| &mesh.connectivity.neighbours[span as usize]);
            let target =
                if span_move.leaves_tile { Target::Beyond(to.floor) } else { Target::Polygon(to.owner) };
            let portal = RawPortal {
                is_jagged: span_move.is_jagged,
                ..RawPortal::from_cell(
                    heightfield,
                    from.owner,
                    span_move.cell(),
                    span_move.traversal,
                    target,
                    span_move.profile,
                )
            };
            let latest = &mut latest[from.owner as usize];
            if !list.get_mut(*latest as usize).is_some_and(|last| last.absorb(&portal)) {
                *latest = list.len() as u32;
                list.push(portal);
            }
        }
        Self { list }
    }

    pub fn stow(mut self, polygons: &[Polygon], borders: &[Border]) -> Result<Stowed, TooComplex> {
        self.list.sort_by_cached_key(RawPortal::order);
        self.list.dedup_by(|next, strip| strip.absorb(next));
        keep_from_ledge_ends(&mut self.list);

        // Each polygon first points past its portals, and counts back as they are placed.
        let mut first_portals = vec![0; polygons.len()];
        let mut exit_sides = vec![0; polygons.len()];
        let inner = self.list.iter().filter(|portal| matches!(portal.to, Target::Polygon(_)));
        let starts = borders.iter().flat_map(|border| border.polygons).chain(inner.map(|portal| portal.from));
        starts.for_each(|from| first_portals[from as usize] += 1);
        let count = first_portals.iter_mut().fold(0, |count, first| {
            *first += count;
            *first
        }) as usize;
        let mut portals = Portals::blank(count);
        let mut place = |from: u32, traversal: Traversal, portal: Portal| {
            let [start, end] = [from, portal.to].map(|polygon| &polygons[polygon as usize]);
            first_portals[from as usize] -= 1;
            portals.set(
                first_portals[from as usize] as usize,
                portal,
                Hints::new(start, traversal, portal.near, end, true),
            );
        };

        let inner = count - 2 * borders.len();
        let mut exits = Portals::blank(self.list.len() - inner);
        let mut heights = Vec::new();
        let mut traversals = Side::ALL.map(Traversal::plain).to_vec();
        let mut edges = Vec::with_capacity(inner);
        let mut indices: FxHashMap<u64, usize> = traversals.iter().map(Traversal::bits).zip(0..).collect();
        for &RawPortal { from, traversal, near, low, high, to, .. } in &self.list {
            let index = *indices.entry(traversal.bits()).or_insert_with(|| {
                traversals.push(traversal);
                traversals.len() - 1
            });
            at_most(index, u16::MAX.into())?;
            let portal = |to| Portal {
                to,
                near: near as i16,
                low: low as i16,
                high: high as i16,
                traversal: index as u16,
            };
            match to {
                Target::Polygon(to) => {
                    place(from, traversal, portal(to));
                    edges.push(Edge { from, to, traversal: portal(to).canonical_traversal() });
                }
                Target::Beyond(y) => {
                    exit_sides[from as usize] |= traversal.side.bit();
                    exits.set(heights.len(), portal(from), Hints::of_side(traversal.side));
                    heights.push(y);
                }
            }
        }
        for &Border { polygons: [a, b], side, near, low, high } in borders {
            for (from, side, to) in [(a, side, b), (b, side.opposite(), a)] {
                place(from, Traversal::plain(side), Portal { to, near, low, high, traversal: side as u16 });
            }
        }
        let exits = Exits { portals: exits, heights: heights.into() };
        Ok(Stowed { traversals, portals, exits, first_portals, exit_sides, edges })
    }
}

fn keep_from_ledge_ends(strips: &mut Vec<RawPortal>) {
    for ledge in strips.chunk_by_mut(RawPortal::abuts) {
        let traversal = ledge[0].traversal;
        if traversal.kind == TraversalKind::Jump || traversal.fall > 0 {
            let (low, high) = (ledge[0].low, ledge[ledge.len() - 1].high);
            let margin = if ledge[0].is_jagged { LEDGE_MARGIN.min((high - low) / 4) } else { LEDGE_MARGIN };
            let (low, high) = (low + margin, high - margin);
            ledge
                .iter_mut()
                .for_each(|strip| (strip.low, strip.high) = (strip.low.max(low), strip.high.min(high)));
        }
    }
    strips.retain(|strip| strip.low < strip.high || strip.traversal.is_climb());
}
