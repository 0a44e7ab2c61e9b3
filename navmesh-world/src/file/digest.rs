//! A short hash of a chunk's blocks, which tells whether and where they changed once they are not in memory.

use std::ops::RangeInclusive;

use twox_hash::XxHash64;

use crate::block::Block;
use crate::chunk::Chunk;
use crate::coords::{BlockBox, ChunkCoord};

/// A hash of a chunk's block states, and one of each slice across x and across z. The order of a palette does not
/// count.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Digest {
    whole: u64,
    across_x: [u32; 16],
    across_z: [u32; 16],
}

impl Digest {
    pub fn of(chunk: &Chunk) -> Self {
        let hash = |block: &Block| XxHash64::oneshot(0, block.state.as_bytes());
        let air = hash(Block::air());
        // A column is a sum in which air counts as 0, so that a new section changes only the columns that it fills.
        let mut columns = [0u64; 256];
        for (y, section) in chunk.sections() {
            let states: Vec<u64> = section.palette().iter().map(|block| hash(block) ^ air).collect();
            for (height, layer) in (y * 16..).zip(section.cells().as_chunks::<256>().0) {
                let weight = mix(air, height as u64) | 1;
                for (column, &cell) in columns.iter_mut().zip(layer) {
                    *column = column.wrapping_add(states[usize::from(cell)].wrapping_mul(weight));
                }
            }
        }
        let slice =
            |first: usize, step: usize| (0..16).map(|n| columns[first + n * step]).fold(air, mix) as u32;
        Self {
            whole: columns.into_iter().fold(air, mix),
            across_x: std::array::from_fn(|x| slice(x, 16)),
            across_z: std::array::from_fn(|z| slice(z * 16, 1)),
        }
    }

    /// A box round the columns of the chunk `at` that differ, if any do.
    pub fn difference(&self, other: &Self, at: ChunkCoord) -> Option<BlockBox> {
        if self == other {
            return None;
        }
        let xs = differing(&self.across_x, &other.across_x);
        let zs = differing(&self.across_z, &other.across_z);
        let BlockBox { min: [x, bottom, z], max: [_, top, _] } = at.blocks();
        Some(BlockBox {
            min: [x + xs.start(), bottom, z + zs.start()],
            max: [x + xs.end(), top, z + zs.end()],
        })
    }
}

/// From the first slice that differs to the last; all of them if none does.
fn differing(a: &[u32; 16], b: &[u32; 16]) -> RangeInclusive<i32> {
    let differs = |slice: &i32| a[*slice as usize] != b[*slice as usize];
    (0..16).find(differs).unwrap_or(0)..=(0..16).rfind(differs).unwrap_or(15)
}

fn mix(hash: u64, value: u64) -> u64 {
    XxHash64::oneshot(hash, &value.to_le_bytes())
}
