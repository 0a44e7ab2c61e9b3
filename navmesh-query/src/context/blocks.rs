//! The block reader: one query's access to the blocks and parts of its snapshot.

use std::sync::Arc;

use glam::{DVec3, IVec3};
use navmesh_build::Opens;
use navmesh_world::World;
use navmesh_world::internal::{Block, Chunk, ChunkCoord, PlacedPart, TileCoord};
use smallvec::SmallVec;

use super::budget::WorkBudget;
use crate::api::error::Result;
use crate::geometry::xz::floor;

const CACHED_CHUNKS: usize = 8;
/// The empty range of heights, from which [`BlockReader::heights`] grows.
pub const NO_HEIGHTS: [i32; 2] = [i32::MAX, i32::MIN];

/// Reads a snapshot, and caches the chunks and the parts that it read last.
pub(crate) struct BlockReader {
    pub world: World,
    pub opens_doors: bool,
    /// What is taken for open, if `opens_doors`.
    pub opens: Opens,
    chunks: SmallVec<[(ChunkCoord, Option<Arc<Chunk>>); CACHED_CHUNKS]>,
    parts: Option<(TileCoord, Vec<Arc<PlacedPart>>)>,
    /// The lowest and the highest block that has been read. An edit at any other height cannot change the answer.
    pub heights: [i32; 2],
}

impl BlockReader {
    pub fn new(world: &World, opens_doors: bool) -> Self {
        Self {
            world: world.clone(),
            opens_doors,
            opens: Opens::default(),
            chunks: SmallVec::new(),
            parts: None,
            heights: NO_HEIGHTS,
        }
    }

    /// What is taken for open, unless that is nothing.
    #[inline]
    pub fn opened(&self) -> Option<Opens> {
        self.opens_doors.then(|| self.opens.clone())
    }

    /// A chunk, or `None` if it is unsent. Decoding one from a file counts as slow work.
    pub fn chunk(&mut self, at: ChunkCoord, budget: &WorkBudget) -> Result<Option<&Chunk>> {
        let index = match self.chunks.iter().rposition(|(known, _)| *known == at) {
            Some(index) => index,
            None => {
                let chunk = match self.world.chunk_if_ready(at) {
                    Some(chunk) => chunk,
                    None => budget.before_slow_work().map(|()| self.world.chunk(at))?,
                };
                if self.chunks.len() == CACHED_CHUNKS {
                    self.chunks.remove(0);
                }
                self.chunks.push((at, chunk));
                self.chunks.len() - 1
            }
        };
        Ok(self.chunks[index].1.as_deref())
    }

    /// Asks something about a block and the one below it. `None` if their chunk is unsent.
    pub fn read<T>(
        &mut self,
        at: IVec3,
        budget: &WorkBudget,
        ask: impl FnOnce(&Block, &Block) -> T,
    ) -> Result<Option<T>> {
        self.note_heights(at.y - 1, at.y);
        let (x, z) = ((at.x & 15) as usize, (at.z & 15) as usize);
        let chunk = self.chunk(ChunkCoord::of_block(at.x, at.z), budget)?;
        Ok(chunk.map(|chunk| ask(chunk.block(x, at.y, z), chunk.block(x, at.y - 1, z))))
    }

    /// Widens [`Self::heights`].
    pub fn note_heights(&mut self, low: i32, high: i32) {
        self.heights = [self.heights[0].min(low), self.heights[1].max(high)];
    }

    /// The parts in or near the tile that holds a point.
    pub fn parts_near(&mut self, point: DVec3) -> &[Arc<PlacedPart>] {
        let at = TileCoord::of_block(floor(point.x), floor(point.z));
        if self.world.has_parts() && self.parts.as_ref().is_none_or(|known| known.0 != at) {
            self.parts = Some((at, self.world.parts_near(at)));
        }
        self.parts.as_ref().map_or(&[], |known| &known.1)
    }
}
