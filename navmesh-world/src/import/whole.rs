//! Files that are read whole: which format some bytes are in, and the result as a source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use twox_hash::XxHash64;

use super::grid_builder::BlockGrid;
use super::nbt::{self, Tag};
use super::palette::FLATTENING;
use super::{BEDROCK, FileState, MAX_FILE_BYTES, UNKNOWN_FORMAT};
use super::{compression, legacy, litematic, moving_ai, sponge, structure, vox};
use crate::chunk::Chunk;
use crate::coords::ChunkCoord;
use crate::import::FileInfo;

const OLD_SCHEMATIC: &str = "this is a schematic from Minecraft 1.12 or older, before block states. Load it in \
    1.13 or later with the tool that made it (WorldEdit, Litematica or a structure block), and save it again";

/// Why bytes gave no blocks.
pub(super) enum Refusal {
    Unsupported(&'static str),
    Invalid(String),
    /// They are a save's `level.dat`.
    LevelData,
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self::Invalid(reason)
    }
}

/// What a file is, if its first bytes show that it is of a kind that cannot be read.
pub(super) fn unsupported_format(start: &[u8]) -> Option<&'static str> {
    match start {
        [b'P', b'K', 3, 4, ..] => Some(
            "this is a zip archive: unpack it. A .mcworld is from Bedrock Edition, and must also be converted to \
             Java Edition, with Chunker or Amulet",
        ),
        _ if start.starts_with(b"SQLite format 3") => {
            Some("this is an SQLite database. If it is a Luanti map, send its chunks from the game over HTTP")
        }
        // A level.dat, then a .mcstructure: both are little-endian NBT.
        [3..=15, 0, 0, 0, _, _, _, 0, 10, 0, 0, ..] => Some(BEDROCK),
        _ if start.starts_with(b"\x0a\0\0\x03\x0e\0format_version") => Some(BEDROCK),
        _ => None,
    }
}

fn read(bytes: &[u8]) -> Result<BlockGrid, Refusal> {
    let unpacked = compression::unwrap(bytes, MAX_FILE_BYTES).transpose()?;
    let bytes = unpacked.as_deref().unwrap_or(bytes);
    if bytes.starts_with(b"VOX ") {
        Ok(vox::read(bytes)?)
    } else if let Some(grid) = moving_ai::read(bytes) {
        Ok(grid?)
    } else if bytes.starts_with(&[10, 0]) {
        // A compound with a short name, and not a blank line.
        read_nbt(nbt::parse(bytes)?)
    } else {
        Err(Refusal::Unsupported(UNKNOWN_FORMAT))
    }
}

pub(super) fn read_nbt(root: Tag) -> Result<BlockGrid, Refusal> {
    let root = root.get("Schematic").filter(|inner| inner.is_compound()).unwrap_or(root);
    let [regions, width, blocks, size, data, version, data_version, litematic_version] = root.fields([
        "Regions",
        "Width",
        "Blocks",
        "size",
        "Data",
        "Version",
        "DataVersion",
        "MinecraftDataVersion",
    ]);
    let version = version.and_then(Tag::int);
    let data_version = data_version.or(litematic_version).and_then(Tag::int);
    let old = data_version.map_or_else(|| legacy::has_legacy_block(root), |version| version < FLATTENING);
    if let Some(regions) = regions.filter(|regions| regions.is_compound()) {
        if old || data_version.is_none() && version.is_some_and(|version| version < 5) {
            return Err(Refusal::Unsupported(OLD_SCHEMATIC));
        }
        Ok(litematic::read(regions, version, data_version)?)
    } else if blocks.and_then(Tag::bytes).is_some() || old && size.or(width).is_some() {
        Err(Refusal::Unsupported(OLD_SCHEMATIC))
    } else if width.is_some() {
        Ok(sponge::read(root)?)
    } else if size.is_some() {
        Ok(structure::read(root)?)
    } else if data.is_some_and(Tag::is_compound) {
        Err(Refusal::LevelData)
    } else {
        Err(Refusal::Unsupported("this is NBT, but not a Sponge schematic, a litematic or a structure"))
    }
}

pub(crate) struct WholeFile {
    pub(super) path: PathBuf,
    pub(super) state: Option<FileState>,
    bytes: u64,
    pub(super) fingerprint: u64,
    grid: BlockGrid,
}

impl WholeFile {
    /// `state` is from before `bytes` were read, so that a change in between is seen.
    pub(super) fn new(path: &Path, state: Option<FileState>, bytes: &[u8]) -> Result<Self, Refusal> {
        let grid = read(bytes)?;
        let fingerprint = XxHash64::oneshot(0, bytes);
        Ok(Self { path: path.into(), state, bytes: bytes.len() as u64, fingerprint, grid })
    }

    pub fn chunks(&self) -> &[(ChunkCoord, Arc<Chunk>)] {
        &self.grid.chunks
    }

    pub(super) fn info(&self) -> FileInfo {
        FileInfo {
            format: self.grid.format.clone(),
            data_version: self.grid.data_version,
            bytes: self.bytes,
            chunks: self.grid.chunks.len(),
            bounds: self.grid.bounds,
            other_dimensions: Vec::new(),
        }
    }
}
