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

/// The joins from the cells of a grid to their neighbours on one axis. Each list has a word for each cell, with the bits
/// of those of its standing places that are joined to the same bit, to the next bit up, and to the next bit down.
struct Joins {
    level: Vec<u64>,
    up: Vec<u64>,
    down: Vec<u64>,
}

/// The joins of the brick's own cells to all their neighbours.
pub(crate) struct Connectivity {
    /// To the east and to the south.
    joins: [Joins; 2],
    /// Cells in a row.
    width: usize,
    /// The joins between bits that are further apart, in both directions: from a side, a cell and a bit to a bit.
    others: FxHashMap<(Side, usize, u64), u64>,
}

impl Connectivity {
    /// The bit of the standing place that one is joined to on a side, or 0. It is given by its cell's index and its bit.
    #[inline(always)]
    pub fn beyond(&self, side: Side, cell: usize, bit: u64) -> u64 {
        let Joins { level, up, down } = &self.joins[side.axis()];
        let near = if side.is_forward() {
            bit & level[cell] | (bit & up[cell]) << 1 | (bit & down[cell]) >> 1
        } else {
            let cell = cell - if side.axis() == 0 { 1 } else { self.width };
            bit & level[cell] | bit >> 1 & up[cell] | bit << 1 & down[cell]
        };
        if self.others.is_empty() || near != 0 { near } else { self.far_beyond(side, cell, bit) }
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
    let blank = || vec![0; grid.len()];
    let joins = [(); 2].map(|()| Joins { level: blank(), up: blank(), down: blank() });
    let mut connectivity = Connectivity { joins, width: grid.width, others: FxHashMap::default() };
    let leaves_pairs_to_rule = words.firm.is_some() || body.step >= 2 * UNIT;
    for axis in 0..2 {
        // The brick's own cells, and those of the margin just before them.
        let [xs, zs] =
            [0, 1].map(|i| grid.axes[i].inner.start - usize::from(i == axis)..grid.axes[i].inner.end);
        for z in zs.clone() {
            let row = Row { axis, xs: xs.clone(), z };
            connectivity.joins[axis].join_cubes(heightfield, &words, &row);
            if leaves_pairs_to_rule || !heightfield.stack_numbers().is_empty() {
                connectivity.join_by_rule(heightfield, &row, z > zs.start, leaves_pairs_to_rule, budget)?;
            }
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

/// Some cells of a row, each of which is to be joined to the next on an axis.
struct Row {
    axis: usize,
    xs: Range<usize>,
    z: usize,
}

impl Joins {
    /// Joins a row as if all its cells were plain. The loops have no branch, so they run in vectors.
    fn join_cubes(&mut self, heightfield: &Heightfield, words: &ColumnWords, row: &Row) {
        let Heightfield { grid, room, standing, body, .. } = heightfield;
        let count = row.xs.len();
        let own = grid.index([row.xs.start, row.z]);
        let next = own + grid.stride(Side::on(row.axis, true)) as usize;
        let [level, up, down] =
            [&mut self.level, &mut self.up, &mut self.down].map(|joins| &mut joins[own..][..count]);

        let [room, next_room] = [own, next].map(|first| &room[first..][..count]);
        let [standing, next_standing] = [own, next].map(|first| &standing[first..][..count]);
        let can_step = if body.step >= UNIT { u64::MAX } else { 0 };
        for x in 0..count {
            level[x] = standing[x] & next_standing[x];
            // On a step, the body has to fit at the higher level in both cells.
            up[x] = standing[x] & (next_standing[x] & room[x]) >> 1 & can_step;
            down[x] = standing[x] & next_standing[x] << 1 & next_room[x] & can_step;
        }

        let zs = &grid.axes[1].cells;
        let rows_of = |words| {
            let own = &Stretched::row(words, zs[row.z].centre)[row.xs.start..][..count];
            let next =
                &Stretched::row(words, zs[row.z + row.axis].centre)[row.xs.start + 1 - row.axis..][..count];
            (own, next)
        };
        for (own, next) in words.labels.iter().map(rows_of) {
            for x in 0..count {
                level[x] &= !(own[x] ^ next[x]);
                up[x] &= !(own[x] ^ next[x] >> 1);
                down[x] &= !(own[x] ^ next[x] << 1);
            }
        }
        if let Some((own, next)) = words.firm.as_ref().map(rows_of) {
            for x in 0..count {
                let firm = own[x] | next[x];
                level[x] &= firm;
                up[x] &= firm >> 1;
                down[x] &= firm;
            }
        }
    }
}

impl Connectivity {
    /// Asks the rule about the pairs of a row that have a detailed cell. With `also_plain`, it asks about the standing
    /// places of plain cells too, if they are not joined yet and have another within a step.
    fn join_by_rule(
        &mut self,
        heightfield: &Heightfield,
        row: &Row,
        has_row_before: bool,
        also_plain: bool,
        budget: &mut BuildBudget,
    ) -> Result<(), TooComplex> {
        let Heightfield { grid, standing, body, .. } = heightfield;
        let side = Side::on(row.axis, true);
        let stride = grid.stride(side) as usize;
        let numbers = heightfield.stack_numbers();
        let stacks_at =
            |index: usize| [index, index + stride].map(|at| numbers.get(at).copied().unwrap_or(0));
        for x in row.xs.clone() {
            let index = grid.index([x, row.z]);
            let stacks = stacks_at(index);
            let Joins { level, up, down } = &mut self.joins[row.axis];
            let places = if stacks == [0, 0] {
                if !also_plain {
                    continue;
                }
                let next = standing[index + stride];
                let near = (1..=body.step / UNIT).fold(next, |near, rise| near | next >> rise | next << rise);
                standing[index] & near & !(level[index] | up[index] | down[index])
            } else {
                // The same two stacks are joined in the same way.
                let earlier =
                    [has_row_before.then(|| index - grid.width), (x > row.xs.start).then(|| index - 1)];
                let alike = earlier.into_iter().flatten().find(|&earlier| stacks_at(earlier) == stacks);
                for joins in [&mut *level, &mut *up, &mut *down] {
                    joins[index] = alike.map_or(0, |alike| joins[alike]);
                }
                match alike {
                    Some(_) if self.others.is_empty() => 0,
                    _ => standing[index] & !(level[index] | up[index] | down[index]),
                }
            };
            if places != 0 {
                budget.spend(RULE_COST * places.count_ones() as usize)?;
                self.join_places(heightfield, [x, row.z], side, places)?;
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
    ) -> Result<(), TooComplex> {
        let next = side.step_from(cell);
        let index = heightfield.grid.index(cell);
        while places != 0 {
            let bit = places & places.wrapping_neg();
            places ^= bit;
            let Joins { level, up, down } = &mut self.joins[side.axis()];
            match heightfield.joined(&heightfield.place(cell, bit), cell, next).map_or(0, |to| to.bit) {
                0 => {}
                to if to == bit => level[index] |= bit,
                to if to == bit << 1 => up[index] |= bit,
                to if to == bit >> 1 => down[index] |= bit,
                to => {
                    self.others.insert((side, index, bit), to);
                    self.others.insert((side.opposite(), heightfield.grid.index(next), to), bit);
                }
            }
        }
        at_most(self.others.len(), MAX_ITEMS)
    }
}
