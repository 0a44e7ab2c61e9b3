//! The peer of flight: A* over the 26 neighbours of each voxel, which cuts no corner.
//!
//! It has flat arrays that a stamp resets, the exact distance in an empty grid as its estimate, whole-number
//! costs so that ties are true ties, and it breaks them towards the target.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The lengths of the moves along one, two and three axes, in 1/65,536 of a voxel.
const LENGTHS: [u32; 4] = [0, 65_536, 92_682, 113_512];
const MOST_VOXELS: i64 = 1 << 30;

struct Move {
    step: [i32; 3],
    offset: isize,
    length: u32,
    /// The neighbours that must be free, as bits.
    needs: u32,
}

pub struct Grid {
    /// With a solid border.
    size: [i32; 3],
    solid: Vec<bool>,
    /// Twice the search that last reached a voxel, plus one once it is closed; and its cost then.
    marks: Vec<(u32, u32)>,
    search: u32,
    moves: Vec<Move>,
    open: BinaryHeap<Reverse<(u64, [i16; 3])>>,
}

impl Grid {
    pub fn read(map: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(map)?;
        let triple = |line: &str| {
            <[i32; 3]>::try_from(
                line.split_whitespace().filter_map(|word| word.parse().ok()).collect::<Vec<_>>(),
            )
            .ok()
        };
        let mut lines = text.lines().filter_map(triple);
        let size = lines.next().context("the map has no size")?.map(|side| side.clamp(0, 30_000) + 2);
        let count = size.map(i64::from).iter().product::<i64>();
        ensure!(count <= MOST_VOXELS, "the map has over {MOST_VOXELS} voxels");
        let steps: Vec<[i32; 3]> =
            (0..27).filter(|&n| n != 13).map(|n| [n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1]).collect();
        let moves = steps.iter().map(|&step| Move {
            step,
            offset: (step[0] + size[0] * (step[1] + size[1] * step[2])) as isize,
            length: LENGTHS[step.iter().filter(|&&v| v != 0).count()],
            needs: (0..26)
                .filter(|&n| (0..3).all(|axis| [0, step[axis]].contains(&steps[n][axis])))
                .map(|n| 1 << n)
                .sum(),
        });
        let (solid, marks) = (vec![true; count as usize], vec![(0, 0); count as usize]);
        let mut grid =
            Self { size, solid, marks, search: 0, moves: moves.collect(), open: BinaryHeap::new() };
        for (y, z) in (0..size[2] - 2).flat_map(|z| (0..size[1] - 2).map(move |y| (y, z))) {
            let first = grid.index([0, y, z]);
            grid.solid[first..first + size[0] as usize - 2].fill(false);
        }
        for at in lines {
            let index = grid.index(at);
            *grid.solid.get_mut(index).context("a voxel is outside the map")? = true;
        }
        Ok(grid)
    }

    fn index(&self, [x, y, z]: [i32; 3]) -> usize {
        (x + 1 + self.size[0] * (y + 1 + self.size[1] * (z + 1))) as usize
    }

    pub fn shortest(&mut self, from: [i32; 3], to: [i32; 3]) -> Option<f64> {
        self.search += 2;
        self.open.clear();
        let start = self.index(from);
        *self.marks.get_mut(start)? = (self.search, 0);
        self.open.push(Reverse((0, from.map(|v| v as i16))));
        while let Some(Reverse((_, at))) = self.open.pop() {
            let at = at.map(i32::from);
            let index = self.index(at);
            let (mark, cost) = self.marks[index];
            if at == to {
                return Some(f64::from(cost) / f64::from(LENGTHS[1]));
            } else if mark > self.search {
                continue;
            }
            self.marks[index].0 += 1;
            let is_solid = |step: &Move| u32::from(self.solid[index.wrapping_add_signed(step.offset)]);
            let blocked = self.moves.iter().rev().fold(0, |bits, step| bits << 1 | is_solid(step));
            for step in self.moves.iter().filter(|step| step.needs & blocked == 0) {
                let (known, cost) =
                    (&mut self.marks[index.wrapping_add_signed(step.offset)], cost + step.length);
                if known.0 < self.search || known.0 == self.search && cost < known.1 {
                    *known = (self.search, cost);
                    let next = [0, 1, 2].map(|axis| at[axis] + step.step[axis]);
                    let rest = estimate(next, to);
                    self.open.push(Reverse((
                        u64::from(cost + rest) << 32 | u64::from(rest),
                        next.map(|v| v as i16),
                    )));
                }
            }
        }
        None
    }
}

fn estimate(a: [i32; 3], b: [i32; 3]) -> u32 {
    let [x, y, z] = [0, 1, 2].map(|axis| a[axis].abs_diff(b[axis]));
    let (least, most) = (x.min(y).min(z), x.max(y).max(z));
    let middle = x + y + z - least - most;
    least * LENGTHS[3] + (middle - least) * LENGTHS[2] + (most - middle) * LENGTHS[1]
}
