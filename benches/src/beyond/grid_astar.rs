//! The peer of flight: A* over the 26 neighbours of each voxel, which cuts no corner.
//!
//! Its nodes are in a flat array that a stamp resets. Its heuristic is the 3-D octile distance, which is exact in an
//! empty grid. Costs are whole numbers so that ties are true ties, and it breaks them towards the target.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The lengths of the moves along one, two and three axes, in 1/65,536 of a voxel.
const LENGTHS: [u32; 4] = [0, 65_536, 92_682, 113_512];
const MAX_VOXELS: i64 = 1 << 30;

struct Move {
    step: [i32; 3],
    /// The same step in the flat array.
    offset: isize,
    length: u32,
    /// The neighbours that must be free, as bits.
    needs: u32,
}

/// What a search knows of a voxel.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The stamp of the search that last reached it, plus one once that has closed it.
    stamp: u32,
    g: u32,
}

pub struct GridAStar {
    /// With a solid border.
    size: [i32; 3],
    solid: Vec<bool>,
    nodes: Vec<Node>,
    /// The current search's stamp, which is even.
    search: u32,
    moves: Vec<Move>,
    /// The key is f in its high half and h in its low half.
    open: BinaryHeap<Reverse<(u64, [i16; 3])>>,
}

impl GridAStar {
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
        ensure!(count <= MAX_VOXELS, "the map has over {MAX_VOXELS} voxels");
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
        let solid = vec![true; count as usize];
        let nodes = vec![Node::default(); count as usize];
        let mut grid =
            Self { size, solid, nodes, search: 0, moves: moves.collect(), open: BinaryHeap::new() };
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
        *self.nodes.get_mut(start)? = Node { stamp: self.search, g: 0 };
        self.open.push(Reverse((0, from.map(|v| v as i16))));
        while let Some(Reverse((_, at))) = self.open.pop() {
            let at = at.map(i32::from);
            let index = self.index(at);
            let Node { stamp, g } = self.nodes[index];
            if at == to {
                return Some(f64::from(g) / f64::from(LENGTHS[1]));
            } else if stamp > self.search {
                continue;
            }
            self.nodes[index].stamp += 1;
            let is_solid = |step: &Move| u32::from(self.solid[index.wrapping_add_signed(step.offset)]);
            let blocked = self.moves.iter().rev().fold(0, |bits, step| bits << 1 | is_solid(step));
            for step in self.moves.iter().filter(|step| step.needs & blocked == 0) {
                let known = &mut self.nodes[index.wrapping_add_signed(step.offset)];
                let g = g + step.length;
                if known.stamp < self.search || known.stamp == self.search && g < known.g {
                    *known = Node { stamp: self.search, g };
                    let next = [0, 1, 2].map(|axis| at[axis] + step.step[axis]);
                    let h = heuristic(next, to);
                    self.open.push(Reverse((u64::from(g + h) << 32 | u64::from(h), next.map(|v| v as i16))));
                }
            }
        }
        None
    }
}

fn heuristic(a: [i32; 3], b: [i32; 3]) -> u32 {
    let [x, y, z] = [0, 1, 2].map(|axis| a[axis].abs_diff(b[axis]));
    let least = x.min(y).min(z);
    let most = x.max(y).max(z);
    let middle = x + y + z - least - most;
    least * LENGTHS[3] + (middle - least) * LENGTHS[2] + (most - middle) * LENGTHS[1]
}
