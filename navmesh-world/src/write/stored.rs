//! Writes as bytes, and a whole world as writes, for storage and replicas.

use super::{Change, SectionData, Write};
use crate::coords::ChunkCoord;
use crate::error::DecodeError;
use crate::world::Written;
use crate::{MissingChunks, World};

/// The first byte of an encoded write. The rest is its list of changes in postcard.
const VERSION: u8 = 1;
/// These keep each write of an export small, and far inside the limits of a write.
const CHUNKS_PER_WRITE: usize = 64;
const ITEMS_PER_WRITE: usize = 4096;

#[doc(hidden)]
impl Write {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(&self.changes, vec![VERSION]).expect("every list in a write knows its length")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        match bytes {
            [VERSION, body @ ..] => match postcard::take_from_bytes(body) {
                Ok((changes, [])) => Ok(Self { changes }),
                Ok((_, rest)) => Err(DecodeError::Damaged(format!("{} bytes follow its end", rest.len()))),
                Err(error) => Err(DecodeError::Damaged(error.to_string())),
            },
            [found, ..] => Err(DecodeError::Version { found: *found, known: VERSION }),
            [] => Err(DecodeError::Damaged("it is empty".into())),
        }
    }
}

#[doc(hidden)]
impl World {
    /// Writes that, applied in order to this world's file (or to a new world, if it has none), give this
    /// content. There is at least one, and chunks are converted as the iterator reaches them.
    pub fn export(&self) -> impl Iterator<Item = Write> + Send + use<> {
        let world = &self.0;
        let mut items = Write::new().missing_chunks(world.missing);
        for (name, definition) in world.definitions.iter() {
            items = items.define_block(name, definition.clone());
        }
        for (id, modifier) in &world.parts.models {
            items = items.model(&**id, modifier.clone());
        }
        for (id, part) in &world.parts.given {
            items = items.part(&**id, part.clone());
        }
        for (id, link) in &world.links.all {
            items = items.link(&**id, link.spec());
        }
        let items: Vec<Write> =
            items.changes.chunks(ITEMS_PER_WRITE).map(|some| Write { changes: some.into() }).collect();

        let mut coords: Vec<ChunkCoord> = world.written.keys().copied().collect();
        coords.sort_unstable();
        let (edited, coords): (Vec<_>, Vec<_>) =
            coords.into_iter().partition(|at| world.written[at].overlay.is_some());
        let world = self.clone();
        let chunks = (0..coords.len()).step_by(CHUNKS_PER_WRITE).map(move |start| {
            coords[start..]
                .iter()
                .take(CHUNKS_PER_WRITE)
                .fold(Write::new(), |write, at| world.export_chunk(write, *at))
        });
        items.into_iter().chain(chunks).chain(self.export_edits(edited))
    }

    /// The edits over a file's chunks, as fills. Missing chunks count as air meanwhile, so that none is skipped.
    fn export_edits(&self, chunks: Vec<ChunkCoord>) -> impl Iterator<Item = Write> + Send + use<> {
        let missing = self.0.missing;
        let world = self.clone();
        let mut fills = chunks.into_iter().flat_map(move |at| fills(at, &world.0.written[&at])).peekable();
        std::iter::from_fn(move || {
            fills.peek()?;
            let mut write = Write::new().missing_chunks(MissingChunks::Air);
            write.changes.extend(fills.by_ref().take(ITEMS_PER_WRITE));
            Some(write.missing_chunks(missing))
        })
    }

    fn export_chunk(&self, write: Write, at: ChunkCoord) -> Write {
        let written = &self.0.written[&at];
        let Some(chunk) = &written.chunk else { return write.delete_chunk(at.x, at.z) };
        let sections = chunk.sections().iter().map(|(y, section)| SectionData::of(*y, section)).collect();
        write.chunk(at.x, at.z, sections, written.tag.as_deref())
    }
}

/// Fills that set exactly a chunk's edited blocks, made a section at a time.
fn fills(at: ChunkCoord, written: &Written) -> impl Iterator<Item = Change> + Send + use<> {
    let chunk = written.chunk.clone().unwrap_or_default();
    written.overlay.clone().unwrap_or_default().masks.into_iter().flat_map(move |(y, mask)| {
        let chunk = chunk.clone();
        let placed = move |[x, height, z]: [i32; 3]| [at.x * 16 + x, y * 16 + height, at.z * 16 + z];
        mask.boxes(chunk.section(y)).into_iter().map(move |blocks| {
            let min = placed(blocks.min);
            let block = chunk.block(blocks.min[0] as usize, min[1], blocks.min[2] as usize);
            Change::Fill { min, max: placed(blocks.max), block: block.state.to_string() }
        })
    })
}
