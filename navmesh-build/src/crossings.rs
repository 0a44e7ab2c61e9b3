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
            Self::Polygon(cover.owner(span))
        } else {
            Self::Beyond(field.spans[span].floor)
        }
    }
}

/// A portal or an exit before packing.
#[derive(Clone, Copy, Debug)]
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

    /// Sorts the pieces of a ledge together.
    fn order(&self) -> u128 {
        let Way { side, kind, fall, depth, labels } = self.way;
        let how = u16::from(fall) << 8 | (kind as u16) << 2 | side as u16;
        let fields = [how, depth, labels.bits(), self.near as u16, (self.low as u16) ^ 0x8000];
        fields.into_iter().fold(self.from.into(), |key, field| key << 16 | u128::from(field))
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

/// Where two polygons are one surface. `side` leads from the first to the second.
pub(crate) struct Border {
    pub polygons: [u32; 2],
    pub side: Side,
    pub near: i16,
    pub low: i16,
    pub high: i16,
}

#[derive(Default)]
pub(crate) struct Crossings {
    pub borders: Vec<Border>,
    /// All others, in any order.
    pub list: Vec<Crossing>,
}

pub(crate) struct Packed {
    pub ways: Vec<Way>,
    pub portals: Vec<Portal>,
    pub exits: Vec<Exit>,
}

impl Crossings {
    pub fn check_size(&self) -> Result<(), TooComplex> {
        at_most(self.borders.len() + self.list.len(), MOST_ITEMS)
    }

    /// Adds a crossing, to the last one of its polygon if they are one strip. `latest` knows which that is.
    #[inline]
    pub fn add(&mut self, crossing: Crossing, latest: &mut [u32]) -> Result<(), TooComplex> {
        let latest = &mut latest[crossing.from as usize];
        if !self.list.get_mut(*latest as usize).is_some_and(|last| last.absorb(&crossing)) {
            *latest = self.list.len() as u32;
            self.list.push(crossing);
        }
        self.check_size()
    }

    /// Also tells each polygon where its portals start, and which sides it has exits on.
    pub fn pack(mut self, polygons: &mut [Polygon]) -> Result<Packed, TooComplex> {
        self.list.sort_by_cached_key(Crossing::order);
        self.list.dedup_by(|next, strip| strip.absorb(next));
        keep_from_ledge_ends(&mut self.list);

        // Each polygon first points past its portals, and counts back as they are placed.
        let inner = self.list.iter().filter(|crossing| matches!(crossing.to, Target::Polygon(_)));
        let starts =
            self.borders.iter().flat_map(|border| border.polygons).chain(inner.map(|crossing| crossing.from));
        starts.for_each(|from| polygons[from as usize].first_portal += 1);
        let count = polygons.iter_mut().fold(0, |count, polygon| {
            polygon.first_portal += count;
            polygon.first_portal
        });
        let mut portals = vec![Portal { to: 0, near: 0, low: 0, high: 0, way: 0 }; count as usize];
        let mut place = |polygon: &mut Polygon, portal: Portal| {
            polygon.first_portal -= 1;
            portals[polygon.first_portal as usize] = portal;
        };

        let (mut ways, mut exits) = (Side::ALL.map(Way::plain).to_vec(), Vec::new());
        let mut indices: FxHashMap<Way, usize> = ways.iter().copied().zip(0..).collect();
        for &Crossing { from, way, near, low, high, to, .. } in &self.list {
            let index = *indices.entry(way).or_insert_with(|| {
                ways.push(way);
                ways.len() - 1
            });
            at_most(index, u16::MAX.into())?;
            let portal =
                |to| Portal { to, near: near as i16, low: low as i16, high: high as i16, way: index as u16 };
            match to {
                Target::Polygon(to) => place(&mut polygons[from as usize], portal(to)),
                Target::Beyond(y) => {
                    polygons[from as usize].exits |= way.side.bit();
                    exits.push(Exit { from, portal: portal(0), y });
                }
            }
        }
        for &Border { polygons: [a, b], side, near, low, high } in &self.borders {
            place(&mut polygons[a as usize], Portal { to: b, near, low, high, way: side as u16 });
            place(&mut polygons[b as usize], Portal { to: a, near, low, high, way: side.opposite() as u16 });
        }
        Ok(Packed { ways, portals, exits })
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
