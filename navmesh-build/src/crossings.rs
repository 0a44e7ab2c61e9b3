//! The ways out of polygons as they are found, cell by cell, and their packing into portals and exits.

use rustc_hash::FxHashMap;

use crate::budget::{MOST_ITEMS, TooComplex, at_most};
use crate::field::Field;
use crate::grid::Cell;
use crate::rectangles::Cover;
use crate::tile::{Exit, Polygon, Portal, Way, WayKind};
use crate::units::{LEDGE_MARGIN, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Polygon(u32),
    /// Whatever the next tile has at this height.
    Beyond(i32),
}

impl Target {
    pub fn of(field: &Field, cover: &Cover, cell: Cell, span: usize) -> Self {
        if field.grid.is_inner(cell) {
            Self::Polygon(cover.owners[span])
        } else {
            Self::Beyond(field.spans[span].floor)
        }
    }
}

/// A portal or an exit before packing. The fields are in sorting order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Crossing {
    pub from: u32,
    pub way: Way,
    pub near: i32,
    pub low: i32,
    pub high: i32,
    pub to: Target,
    /// A digest of the heights on the way. A body can slant across a strip only where they agree.
    pub profile: u64,
}

impl Crossing {
    /// A crossing as wide as a cell, that starts on the cell's side.
    pub fn from_cell(field: &Field, from: u32, cell: Cell, way: Way, to: Target, profile: u64) -> Self {
        let along = 1 - way.side.axis();
        let lines = &field.grid.axes[along].lines[cell[along]..];
        Self { from, way, near: field.grid.edge(cell, way.side), low: lines[0], high: lines[1], to, profile }
    }

    /// Whether `next` starts on the same ledge, where this one ends.
    fn abuts(&self, next: &Self) -> bool {
        (self.from, self.way, self.near, self.high) == (next.from, next.way, next.near, next.low)
    }

    /// Takes in the next one if they are one strip.
    #[inline]
    pub fn absorb(&mut self, next: &Self) -> bool {
        let same =
            self.to == next.to && self.profile == next.profile && self.abuts(next) && !self.way.is_climb();
        if same {
            self.high = next.high;
        }
        same
    }
}

/// Adds a height, and the place where it starts, to a profile.
pub(crate) fn digest(profile: u64, at: i32, height: i32) -> u64 {
    (profile.rotate_left(23) ^ (u64::from(at as u32) << 32 | u64::from(height as u32)))
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[derive(Default)]
pub(crate) struct Crossings {
    /// Level with the polygon's side and merged, in the order of their polygons.
    pub plain: Vec<Crossing>,
    /// All others, in any order.
    pub special: Vec<Crossing>,
}

pub(crate) struct Packed {
    pub ways: Vec<Way>,
    pub portals: Vec<Portal>,
    pub exits: Vec<Exit>,
}

impl Crossings {
    pub fn check_size(&self) -> Result<(), TooComplex> {
        at_most(self.plain.len() + self.special.len(), MOST_ITEMS)
    }

    /// Also tells each polygon where its portals start, and which sides it has exits on.
    pub fn pack(mut self, polygons: &mut [Polygon]) -> Result<Packed, TooComplex> {
        self.special.sort_unstable();
        self.special.dedup_by(|next, strip| strip.absorb(next));
        keep_from_ledge_ends(&mut self.special);

        let mut packed = Packed {
            ways: Side::ALL.map(Way::plain).to_vec(),
            portals: Vec::with_capacity(self.plain.len() + self.special.len()),
            exits: Vec::new(),
        };
        let mut indices = FxHashMap::default();
        let (mut plain, mut special) = (self.plain.iter().peekable(), self.special.iter().peekable());
        for (index, polygon) in (0..).zip(polygons) {
            polygon.first_portal = packed.portals.len() as u32;
            while let Some(crossing) = plain.next_if(|crossing| crossing.from == index) {
                packed.push(polygon, crossing, crossing.way.side as usize);
            }
            while let Some(crossing) = special.next_if(|crossing| crossing.from == index) {
                let way = *indices.entry(crossing.way).or_insert_with(|| {
                    packed.ways.push(crossing.way);
                    packed.ways.len() - 1
                });
                at_most(way, u16::MAX.into())?;
                packed.push(polygon, crossing, way);
            }
        }
        Ok(packed)
    }
}

impl Packed {
    #[inline]
    fn push(&mut self, polygon: &mut Polygon, crossing: &Crossing, way: usize) {
        let [near, low, high] = [crossing.near, crossing.low, crossing.high].map(|v| v as i16);
        let portal = |to| Portal { to, near, low, high, way: way as u16 };
        match crossing.to {
            Target::Polygon(to) => self.portals.push(portal(to)),
            Target::Beyond(y) => {
                polygon.exits |= crossing.way.side.bit();
                self.exits.push(Exit { from: crossing.from, portal: portal(0), y });
            }
        }
    }
}

fn keep_from_ledge_ends(strips: &mut Vec<Crossing>) {
    for ledge in strips.chunk_by_mut(Crossing::abuts) {
        let way = ledge[0].way;
        if way.kind == WayKind::Jump || way.fall > 0 {
            let (low, high) = (ledge[0].low + LEDGE_MARGIN, ledge[ledge.len() - 1].high - LEDGE_MARGIN);
            ledge
                .iter_mut()
                .for_each(|strip| (strip.low, strip.high) = (strip.low.max(low), strip.high.min(high)));
        }
    }
    strips.retain(|strip| strip.low < strip.high || strip.way.is_climb());
}
