//! A snapshot as writes that make it again.

use std::sync::Arc;

use super::{Change, SectionData, Write};
use crate::chunk::{Chunk, MissingChunks};
use crate::coords::{self, ChunkCoord};
use crate::snapshot::{Snapshot, WrittenChunk};

/// These keep each write of an export small, and far inside the limits of a write.
const CHUNKS_PER_WRITE: usize = 64;
const ITEMS_PER_WRITE: usize = 4096;

/// All of a snapshot, with its file's chunks, as one write for [`restore`](super::apply::restore).
pub(crate) fn whole_world(snapshot: &Snapshot) -> Write {
    let mut write = all_but_blocks(snapshot);
    // A region file at the world's edge may list chunks beyond it, which no write may hold.
    for at in snapshot.chunk_coords().into_iter().filter(|at| coords::is_in_world(at.blocks().min)) {
        if let Some(chunk) = snapshot.sent(at) {
            let tag = snapshot.written.get(&at).and_then(|written| written.tag.as_deref());
            write = write.chunk(at.x, at.z, sections_of(&chunk), tag);
        }
    }
    write
}

/// What was written over the backing file, as small writes that are made as the iterator reaches them.
pub(crate) fn writes_over_file(snapshot: Arc<Snapshot>) -> impl Iterator<Item = Write> + Send {
    let items = all_but_blocks(&snapshot).changes;
    let items: Vec<Write> =
        items.chunks(ITEMS_PER_WRITE).map(|some| Write { changes: some.into() }).collect();

    let mut coords: Vec<ChunkCoord> = snapshot.written.keys().copied().collect();
    coords.sort_unstable();
    let (edited, replaced) = coords.into_iter().partition(|at| snapshot.written[at].edit_mask.is_some());
    items
        .into_iter()
        .chain(replaced_chunks(snapshot.clone(), replaced))
        .chain(edited_chunks(snapshot, edited))
}

/// The settings, definitions, models, parts and links.
fn all_but_blocks(snapshot: &Snapshot) -> Write {
    let mut write = Write::new().missing_chunks(snapshot.missing);
    for (name, definition) in snapshot.definitions.iter() {
        write = write.define_block(name, definition.clone());
    }
    for (id, modifier) in &snapshot.parts.models {
        write = write.model(&**id, modifier.clone());
    }
    for (id, part) in &snapshot.parts.given {
        write = write.part(&**id, part.clone());
    }
    for (id, link) in &snapshot.links.all {
        write = write.link(&**id, link.spec());
    }
    write
}

fn sections_of(chunk: &Chunk) -> Vec<SectionData> {
    chunk.sections().iter().map(|(y, section)| SectionData::of(*y, section)).collect()
}

/// The chunks that owe nothing to the file: sent whole, or deleted.
fn replaced_chunks(snapshot: Arc<Snapshot>, coords: Vec<ChunkCoord>) -> impl Iterator<Item = Write> + Send {
    (0..coords.len()).step_by(CHUNKS_PER_WRITE).map(move |start| {
        coords[start..].iter().take(CHUNKS_PER_WRITE).fold(Write::new(), |write, at| {
            let written = &snapshot.written[at];
            match &written.chunk {
                Some(chunk) => write.chunk(at.x, at.z, sections_of(chunk), written.tag.as_deref()),
                None => write.delete_chunk(at.x, at.z),
            }
        })
    })
}

/// The edits over a file's chunks, as fills. Missing chunks count as air meanwhile, so that none is skipped.
fn edited_chunks(snapshot: Arc<Snapshot>, coords: Vec<ChunkCoord>) -> impl Iterator<Item = Write> + Send {
    let missing = snapshot.missing;
    let mut fills = coords.into_iter().flat_map(move |at| fills(at, &snapshot.written[&at])).peekable();
    std::iter::from_fn(move || {
        fills.peek()?;
        let mut write = Write::new().missing_chunks(MissingChunks::Air);
        write.changes.extend(fills.by_ref().take(ITEMS_PER_WRITE));
        Some(write.missing_chunks(missing))
    })
}

/// Fills that set exactly a chunk's edited blocks, made a section at a time.
fn fills(at: ChunkCoord, written: &WrittenChunk) -> impl Iterator<Item = Change> + Send + use<> {
    let chunk = written.chunk.clone().unwrap_or_default();
    written.edit_mask.clone().unwrap_or_default().masks.into_iter().flat_map(move |(y, mask)| {
        let chunk = chunk.clone();
        let placed = move |[x, height, z]: [i32; 3]| [at.x * 16 + x, y * 16 + height, at.z * 16 + z];
        mask.boxes(chunk.section(y)).into_iter().map(move |blocks| {
            let min = placed(blocks.min);
            let block = chunk.block(blocks.min[0] as usize, min[1], blocks.min[2] as usize);
            Change::Fill { min, max: placed(blocks.max), block: block.state.to_string() }
        })
    })
}
