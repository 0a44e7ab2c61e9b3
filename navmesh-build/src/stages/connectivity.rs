//! Stage 5, span connectivity: which standing places of neighbouring cells are one surface.
//!
//! Two are *joined* if they have the same labels and the body can walk between them in both directions.
//! [`Heightfield::joined`] is the rule. Between plain cells it comes down to a few operations on their words, so the rule
//! itself is asked only beside detail, and about the odd pair that words cannot settle.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::grid::{Cell, Stretched};
use super::heightfield::Heightfield;
use super::heightfield::erosion::levels_over_cubes;
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::units::{Side, UNIT};

/// What asking the rule once costs, in steps of the budget.
const RULE_COST: usize = 10;

/// The joins from a cell to the next on one axis: the bits of those of its standing places that are joined to the same
/// bit, to the next bit up, and to the next bit down.
#[derive(Clone, Copy, Default)]
struct Joins {
    level: u64,
    up: u64,
    down: u64,
}

impl Joins {
    fn all(&self) -> u64 {
        self.level | self.up | self.down
    }
}

/// The joins of the brick's own cells to all their neighbours.
pub(crate) struct Connectivity {
    /// To the east and to the south, for each cell of the brick's own rows and of the one before them.
    joins: Vec<[Joins; 2]>,
    /// The index of the first of those cells.
    first: usize,
    /// Cells in a row.
    width: usize,
    /// The joins between bits that are further apart, in both directions: from a side, a cell and a bit to a bit.
    others: FxHashMap<(Side, usize, u64), u64>,
}

impl Connectivity {
    /// The bit of the standing place that one is joined to on a side, or 0. It is given by its cell's index and its bit.
    #[inline(always)]
    pub fn beyond(&self, side: Side, cell: usize, bit: u64) -> u64 {
        let near = if side.is_forward() {
            let Joins { level, up, down } = self.joins[cell - self.first][side.axis()];
            bit & level | (bit & up) << 1 | (bit & down) >> 1
        } else {
            let before = cell - if side.axis() == 0 { 1 } else { self.width };
            let Joins { level, up, down } = self.joins[before - self.first][side.axis()];
            bit & level | bit >> 1 & up | bit << 1 & down
        };
        if self.others.is_empty() || near != 0 { near } else { self.far_beyond(side, cell, bit) }
    }

    /// Undoes the join that [`beyond`](Self::beyond) gives.
    pub fn cut(&mut self, side: Side, cell: usize, bit: u64) {
        let stride = if side.axis() == 0 { 1 } else { self.width };
        let next = if side.is_forward() { cell + stride } else { cell - stride };
        let beyond = self.beyond(side, cell, bit);
        self.others.remove(&(side, cell, bit));
        self.others.remove(&(side.opposite(), next, beyond));
        let (first, bit) = if side.is_forward() { (cell, bit) } else { (next, beyond) };
        let Joins { level, up, down } = *self.joins_mut(first, side.axis());
        *self.joins_mut(first, side.axis()) = Joins { level: level & !bit, up: up & !bit, down: down & !bit };
    }

    #[inline]
    fn joins_mut(&mut self, cell: usize, axis: usize) -> &mut Joins {
        &mut self.joins[cell - self.first][axis]
    }

    #[cold]
    fn far_beyond(&self, side: Side, cell: usize, bit: u64) -> u64 {
        self.others.get(&(side, cell, bit)).copied().unwrap_or(0)
    }
}

pub(super) fn connect_spans(
    heightfield: &Heightfield,
    budget: &mut BuildBudget,
) -> Result<Connectivity, TooComplex> {
    let Heightfield { grid, columns, body, .. } = heightfield;
    let by_centre = |words: &[u64]| grid.stretched(words, |row, cell| row[usize::from(cell.centre)]);
    let words = ColumnWords {
        labels: columns.label_planes().map(by_centre).collect(),
        firm: body.is_whole_blocks_wide().then(|| by_centre(&levels_over_cubes(columns, body.step))),
    };
    let rows = grid.axes[1].inner.start - 1..grid.axes[1].inner.end;
    let mut joins = Vec::with_capacity(rows.len() * grid.width);
    rows.clone().for_each(|z| join_cubes(heightfield, &words, z, &mut joins));
    let mut connectivity = Connectivity {
        joins,
        first: grid.index([0, rows.start]),
        width: grid.width,
        others: FxHashMap::default(),
    };

    let leaves_pairs_to_rule = words.firm.is_some() || body.step >= 2 * UNIT;
    for axis in (0..2).filter(|_| leaves_pairs_to_rule || !heightfield.stack_numbers().is_empty()) {
        // The brick's own cells, and those of the margin just before them.
        let cells = [0, 1].map(|i| grid.axes[i].inner.start - usize::from(i == axis)..grid.axes[i].inner.end);
        for z in cells[1].clone() {
            if leaves_pairs_to_rule {
                connectivity.join_plain_by_rule(heightfield, axis, cells[0].clone(), z, budget)?;
            }
            connectivity.join_detail(heightfield, axis, &cells, z, budget)?;
        }
    }
    Ok(connectivity)
}

/// What the joins of plain cells depend on besides the cells' own words.
struct ColumnWords {
    labels: Vec<Stretched>,
    /// For a body that may slip through a hole of exactly its width: the levels with a cube within a step below.
    firm: Option<Stretched>,
}

/// Appends the joins of a row as if all its cells were plain. The loops have no branch.
fn join_cubes(heightfield: &Heightfield, words: &ColumnWords, z: usize, joins: &mut Vec<[Joins; 2]>) {
    let Heightfield { grid, room, standing, body, .. } = heightfield;
    let first = grid.index([0, z]);
    let cells_from = |first: usize| standing[first..][..grid.width].iter().zip(&room[first..]);
    let can_step = if body.step >= UNIT { u64::MAX } else { 0 };
    // On a step, the body has to fit at the higher level in both cells.
    let between = |(standing, room): (&u64, &u64), (next_standing, next_room): (&u64, &u64)| Joins {
        level: standing & next_standing,
        up: standing & can_step & (next_standing & room) >> 1,
        down: standing & can_step & next_standing << 1 & next_room,
    };
    let neighbours = cells_from(first + 1).zip(cells_from(first + grid.width));
    let start = joins.len();
    joins.extend(
        cells_from(first)
            .zip(neighbours)
            .map(|(own, (east, south))| [between(own, east), between(own, south)]),
    );

    let row = &mut joins[start..];
    let [own_z, next_z] = [z, z + 1].map(|z| grid.axes[1].cells[z].centre);
    let mut restrict = |[own, next]: [&[u64]; 2], allowed: fn(u64, u64) -> Joins| {
        for (joins, ((&own, &east), &south)) in row.iter_mut().zip(own.iter().zip(&own[1..]).zip(next)) {
            for (joins, allowed) in joins.iter_mut().zip([allowed(own, east), allowed(own, south)]) {
                joins.level &= allowed.level;
                joins.up &= allowed.up;
                joins.down &= allowed.down;
            }
        }
    };
    let of_water = words.labels.iter().map(|plane| [own_z, next_z].map(|z| plane.row(z)));
    let of_floors = heightfield
        .underfoot
        .planes()
        .map(|plane| [z, z + 1].map(|z| &plane[z * grid.width..][..grid.width]));
    for rows in of_water.chain(of_floors) {
        restrict(rows, |own, next| Joins {
            level: !(own ^ next),
            up: !(own ^ next >> 1),
            down: !(own ^ next << 1),
        });
    }
    if let Some(firm) = &words.firm {
        restrict([firm.row(own_z), firm.row(next_z)], |own, next| Joins {
            level: own | next,
            up: (own | next) >> 1,
            down: own | next,
        });
    }
}

impl Connectivity {
    /// Asks the rule about the standing places of plain cells that are not joined yet, and have another within a step.
    fn join_plain_by_rule(
        &mut self,
        heightfield: &Heightfield,
        axis: usize,
        xs: Range<usize>,
        z: usize,
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let Heightfield { grid, standing, body, .. } = heightfield;
        let side = Side::on(axis, true);
        for cell in xs.map(|x| [x, z]) {
            let index = grid.index(cell);
            let next = standing[grid.index(side.step_from(cell))];
            let near = (1..=body.step / UNIT).fold(next, |near, rise| near | next >> rise | next << rise);
            let places = standing[index] & near & !self.joins_mut(index, axis).all();
            if places != 0 && !heightfield.is_detailed(cell) && !heightfield.is_detailed(side.step_from(cell))
            {
                self.join_places(heightfield, cell, side, places, budget)?;
            }
        }
        Ok(())
    }

    /// Asks the rule about the pairs that have a detailed cell, in one row of some `cells`.
    fn join_detail(
        &mut self,
        heightfield: &Heightfield,
        axis: usize,
        [xs, zs]: &[Range<usize>; 2],
        z: usize,
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let Heightfield { grid, standing, .. } = heightfield;
        let side = Side::on(axis, true);
        let stride = grid.stride(side) as usize;
        let extents =
            [z, z + axis].map(|z| heightfield.detail_in_row(z)).into_iter().filter(|extent| extent.end > 0);
        let Some(extent) = extents.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
            return Ok(());
        };
        let numbers = heightfield.stack_numbers();
        let stacks_at = |cell: Cell| [numbers[grid.index(cell)], numbers[grid.index(cell) + stride]];
        for x in xs.start.max(extent.start.saturating_sub(1))..xs.end.min(extent.end) {
            let cell = [x, z];
            let stacks = stacks_at(cell);
            if stacks == [0, 0] {
                continue;
            }
            // Two pairs that are alike are joined in the same way.
            let is_alike = |earlier: Cell| {
                stacks_at(earlier) == stacks
                    && (stacks[0] != 0 || heightfield.have_same_cubes(earlier, cell))
                    && (stacks[1] != 0
                        || heightfield.have_same_cubes(side.step_from(earlier), side.step_from(cell)))
            };
            let alike = if z > zs.start && is_alike([x, z - 1]) {
                Some([x, z - 1])
            } else {
                (x > xs.start && is_alike([x - 1, z])).then(|| [x - 1, z])
            };
            let joins = alike.map_or(Joins::default(), |alike| *self.joins_mut(grid.index(alike), axis));
            *self.joins_mut(grid.index(cell), axis) = joins;
            if alike.is_none() || !self.others.is_empty() {
                self.join_places(heightfield, cell, side, standing[grid.index(cell)] & !joins.all(), budget)?;
            }
        }
        Ok(())
    }

    /// Asks the rule about some standing places of one cell.
    fn join_places(
        &mut self,
        heightfield: &Heightfield,
        cell: Cell,
        side: Side,
        mut places: u64,
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let next = side.step_from(cell);
        let index = heightfield.grid.index(cell);
        while places != 0 {
            let bit = places & places.wrapping_neg();
            places ^= bit;
            budget.spend(RULE_COST)?;
            let Joins { level, up, down } = self.joins_mut(index, side.axis());
            match heightfield.joined(&heightfield.place(cell, bit), cell, next).map_or(0, |to| to.bit) {
                0 => {}
                to if to == bit => *level |= bit,
                to if to == bit << 1 => *up |= bit,
                to if to == bit >> 1 => *down |= bit,
                to => {
                    self.others.insert((side, index, bit), to);
                    self.others.insert((side.opposite(), heightfield.grid.index(next), to), bit);
                }
            }
        }
        at_most(self.others.len(), MAX_ITEMS)
    }
}
