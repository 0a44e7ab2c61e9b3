//! Decoding one chunk's NBT, in the layouts of Minecraft 1.13 and later.

use std::fmt;
use std::sync::Arc;

use super::status;
use crate::block::Block;
use crate::chunk::section::Section;
use crate::chunk::{Cells, Chunk, VOLUME};
use crate::coords::{ChunkCoord, MAX_Y, MIN_Y};
use crate::import::nbt::{self, Tag};
use crate::import::palette::{self, FLATTENING};

/// The most bytes of NBT in one chunk.
pub(in crate::import) const MAX_CHUNK_BYTES: usize = 32 << 20;
const MAX_INDEX_BITS: usize = 16;

/// A chunk's blocks, and what it says of itself.
pub(in crate::import) struct Decoded {
    /// `None` if the game has not finished generating it.
    pub chunk: Option<Chunk>,
    pub status: String,
    pub data_version: Option<i32>,
    /// Where it says that it is.
    pub at: Option<ChunkCoord>,
}

/// Why NBT gave no chunk.
#[derive(Debug, PartialEq)]
pub(in crate::import) enum Unreadable {
    /// From before 1.13.
    Legacy,
    /// From a save's `entities` or `poi` folder.
    NotTerrain,
    Damaged(String),
}

impl From<String> for Unreadable {
    fn from(reason: String) -> Self {
        Self::Damaged(reason)
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Legacy => {
                "it was saved by Minecraft 1.12 or older, before block states. Convert a copy with a later \
                 release: Edit, then Optimize World, or start a server on it with --forceUpgrade"
            }
            Self::NotTerrain => {
                "it holds entities or points of interest, not blocks: use the save's region folder"
            }
            Self::Damaged(reason) => reason,
        })
    }
}

pub(in crate::import) fn decode(bytes: &[u8]) -> Result<Decoded, Unreadable> {
    let names = [
        "DataVersion",
        "Level",
        "Status",
        "status",
        "below_zero_retrogen",
        "retrogen",
        "sections",
        "Sections",
        "xPos",
        "zPos",
        "Entities",
        "Blocks",
    ];
    let root = nbt::parse(bytes)?.fields(names);
    let data_version = root[0].and_then(Tag::int);
    // Until 1.18 all but the version was inside `Level`.
    let [_, _, old_status, status, old_retrogen, retrogen, lower, upper, x, z, entities, blocks] =
        root[1].map_or(root, |level| level.fields(names));
    let status = status.or(old_status);
    let sections = lower.or(upper);
    if blocks.is_some() || data_version.is_some_and(|version| version < FLATTENING) {
        return Err(Unreadable::Legacy);
    }
    if status.is_none() && sections.is_none_or(Tag::is_compound) {
        let other = entities.is_some() || sections.is_some();
        return Err(if other { Unreadable::NotTerrain } else { "it has no sections".to_owned().into() });
    }
    let status = status::reached(status, retrogen.or(old_retrogen))?;
    let chunk = status::is_finished(status).then(|| read_sections(sections)).transpose()?;
    let at = x.and_then(Tag::int).zip(z.and_then(Tag::int)).map(|(x, z)| ChunkCoord { x, z });
    Ok(Decoded { chunk, status: status.into(), data_version, at })
}

fn read_sections(list: Option<Tag>) -> Result<Chunk, Unreadable> {
    let Some(list) = list else { return Ok(Chunk::default()) };
    let mut sections = Vec::new();
    let mut taken = [false; 256];
    for tag in list.items().ok_or_else(|| "its sections are not a list".to_owned())? {
        let [y, states, palette, data, legacy] =
            tag.fields(["Y", "block_states", "Palette", "BlockStates", "Blocks"]);
        let [palette, data] = states.map_or([palette, data], |states| states.fields(["palette", "data"]));
        let palette = match palette {
            Some(palette) => palette,
            None if legacy.is_some() => return Err(Unreadable::Legacy),
            None if data.is_some() => return Err("a section has blocks but no palette".to_owned().into()),
            // It holds only light.
            None => continue,
        };
        let y = y.and_then(Tag::int).filter(|y| (MIN_Y >> 4..=MAX_Y >> 4).contains(y));
        let y = y.ok_or_else(|| "a section has no Y from -128 to 127".to_owned())?;
        if std::mem::replace(&mut taken[usize::from(y as u8)], true) {
            return Err(format!("it has section {y} twice").into());
        }
        let section = read_section(palette, data).map_err(|why| format!("section {y}: {why}"))?;
        sections.extend(section.map(|section| (y, Arc::new(section))));
    }
    Ok(Chunk::new(sections))
}

fn read_section(palette: Tag, data: Option<Tag>) -> Result<Option<Section>, String> {
    // Releases before 1.18 could list air on top of a palette that was full.
    let palette = palette::read(palette, VOLUME + 1)?;
    match &palette[..] {
        [] => return Err("its palette is empty".into()),
        [only] => return Ok(Section::uniform(only)),
        _ => {}
    }
    let longs = data.and_then(Tag::longs).ok_or("it has a palette but no blocks")?;
    let needed = palette::index_bits(palette.len(), 4);
    // Before 1.18 the indices could be wider than the palette needs, so the length tells their width. Where it fits
    // several widths, a wrong one gives indices that are not in the palette.
    let mut first_fault = None;
    for bits in needed..=MAX_INDEX_BITS {
        match unpack(longs, bits).map(|cells| pack(&palette, &cells)) {
            Some(Ok(section)) => return Ok(section),
            Some(Err(fault)) => drop(first_fault.get_or_insert(fault)),
            None => {}
        }
    }
    Err(first_fault.unwrap_or_else(|| {
        let found = longs.len();
        let usual = VOLUME.div_ceil(64 / needed);
        format!("it has {found} longs of blocks, and a palette of {} needs {usual}", palette.len())
    }))
}

fn pack(palette: &[Arc<Block>], cells: &Cells) -> Result<Option<Section>, String> {
    Section::pack(palette, cells)
        .map_err(|index| format!("index {index} is not in its palette of {}", palette.len()))
}

/// The indices, if there are as many longs as this width takes.
///
/// From data version 2529 no index straddles two longs. Wherever the two layouts differ so do their lengths, which
/// also tells them apart in chunks that an editor gave the wrong version.
fn unpack(longs: &[[u8; 8]], bits: usize) -> Option<Cells> {
    if longs.len() != VOLUME.div_ceil(64 / bits) {
        let is_tight = longs.len() == VOLUME * bits / 64;
        return is_tight.then(|| std::array::from_fn(|index| palette::tightly_packed(longs, bits, index)));
    }
    let mut cells = [0; VOLUME];
    match bits {
        4 => unpack_nibbles(longs, &mut cells),
        5 => unpack_padded(longs, 5, &mut cells),
        _ => unpack_padded(longs, bits, &mut cells),
    }
    Some(cells)
}

/// `unpack_padded` for 4 bits, the commonest width, in a form that vectorises.
fn unpack_nibbles(longs: &[[u8; 8]], cells: &mut Cells) {
    let mut bytes = [[0; 8]; VOLUME / 16];
    bytes.iter_mut().zip(longs).for_each(|(bytes, long)| *bytes = u64::from_be_bytes(*long).to_le_bytes());
    for (pair, byte) in cells.as_chunks_mut().0.iter_mut().zip(bytes.as_flattened()) {
        *pair = [u16::from(byte & 15), u16::from(byte >> 4)];
    }
}

/// Inlined so that a constant width is unrolled.
#[inline(always)]
fn unpack_padded(longs: &[[u8; 8]], bits: usize, cells: &mut Cells) {
    let unpack = |long: [u8; 8], cells: &mut [u16]| {
        for (at, cell) in cells.iter_mut().enumerate() {
            *cell = (u64::from_be_bytes(long) >> (at * bits) & ((1 << bits) - 1)) as u16;
        }
    };
    let mut groups = cells.chunks_exact_mut(64 / bits);
    groups.by_ref().zip(longs).for_each(|(cells, long)| unpack(*long, cells));
    unpack(longs[longs.len() - 1], groups.into_remainder());
}
