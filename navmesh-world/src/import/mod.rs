//! Importers: files that hold a world, recognised by their content.
//!
//! `anvil/` reads a Minecraft save on demand. `whole` reads any other format at once, with the parser that is named
//! after it, into a `grid_builder`.

mod anvil;
mod compression;
#[cfg(fuzzing)]
pub mod fuzzing;
mod grid_builder;
mod legacy;
mod litematic;
mod moving_ai;
mod nbt;
mod palette;
mod sponge;
mod structure;
mod vox;
mod whole;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::chunk::Chunk;
use crate::coords::BlockBox;
use crate::error::OpenError;
use anvil::chunk::MAX_CHUNK_BYTES;
use anvil::region::HEADER_BYTES;
pub(crate) use anvil::rescan::{KnownRecord, Rescan};
pub(crate) use anvil::{AnvilSave, ChunkRead};
use whole::Refusal;
pub(crate) use whole::WholeFile;

/// The largest file that is read whole, before and after decompression.
const MAX_FILE_BYTES: usize = 256 << 20;

const BEDROCK: &str =
    "this is from Minecraft Bedrock Edition: convert it to Java Edition, with Chunker or Amulet";
const UNKNOWN_FORMAT: &str = "this is not an Anvil save or region, a Sponge .schem, a .litematic, a structure .nbt, \
    a MagicaVoxel .vox, or a Moving AI .map or .3dmap";

/// A summary of an open file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileInfo {
    /// Such as `Anvil` or `Sponge schematic 3`.
    pub format: String,
    /// Minecraft's number for the release that wrote it.
    pub data_version: Option<i32>,
    /// Its size on disk.
    pub bytes: u64,
    /// The chunks that it lists, finished or not.
    pub chunks: usize,
    /// The space that it covers. A save's height is that of its release's overworld.
    pub bounds: Option<BlockBox>,
    /// The other dimensions of a save, as folders that can be opened.
    pub other_dimensions: Vec<std::path::PathBuf>,
}

/// An open file. Its blocks have Minecraft's shapes: a world's definitions are applied later.
pub(crate) enum Source {
    AnvilSave(AnvilSave),
    Whole(WholeFile),
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        if path.is_dir() {
            return AnvilSave::open_folder(path).map(Self::AnvilSave);
        }
        let io = |error| OpenError::Io { path: path.into(), error };
        let unsupported = |reason: &str| OpenError::Unsupported { path: path.into(), reason: reason.into() };
        let invalid = |reason: String| OpenError::Invalid { path: path.into(), reason };
        let state = FileState::of(path);
        let mut file = open_regular(path).map_err(io)?;
        let mut start = Vec::new();
        file.by_ref().take(HEADER_BYTES).read_to_end(&mut start).map_err(io)?;
        if let Some(reason) = whole::unsupported_format(&start) {
            return Err(unsupported(reason));
        }
        // A region has no signature, but no other format starts with 0, and only its name tells an empty one.
        let named = anvil::folders::region_coords(path).is_some();
        let indexed = start.len() as u64 == HEADER_BYTES
            && start[0] == 0
            && start[..4096].iter().any(|&byte| byte != 0);
        if indexed || named && start.first().is_none_or(|&byte| byte == 0) {
            return AnvilSave::open_region(path).map(Self::AnvilSave);
        }
        if start.is_empty() {
            return Err(unsupported("the file is empty"));
        }
        let too_large = || invalid(format!("it is larger than the limit of {MAX_FILE_BYTES} bytes"));
        if state.is_some_and(|state| state.bytes > MAX_FILE_BYTES as u64) {
            return Err(too_large());
        }
        let bytes =
            read_bounded(start.as_slice().chain(file), MAX_FILE_BYTES).map_err(io)?.ok_or_else(too_large)?;
        match WholeFile::new(path, state, &bytes) {
            Ok(file) => Ok(Self::Whole(file)),
            // The first entry of its index is damaged, which need not cost the other chunks.
            Err(_) if named && start.len() as u64 == HEADER_BYTES => {
                AnvilSave::open_region(path).map(Self::AnvilSave)
            }
            Err(Refusal::Unsupported(reason)) => Err(unsupported(reason)),
            Err(Refusal::Invalid(reason)) => Err(invalid(reason)),
            Err(Refusal::LevelData) => {
                let folder = path.parent().filter(|folder| *folder != Path::new(""));
                AnvilSave::open_folder(folder.unwrap_or(Path::new("."))).map(Self::AnvilSave)
            }
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::AnvilSave(save) => &save.path,
            Self::Whole(file) => &file.path,
        }
    }

    pub fn info(&self) -> FileInfo {
        match self {
            Self::AnvilSave(save) => save.info(),
            Self::Whole(file) => file.info(),
        }
    }

    pub fn fingerprint(&self) -> u64 {
        match self {
            Self::AnvilSave(save) => save.fingerprint(),
            Self::Whole(file) => file.fingerprint,
        }
    }

    pub fn has_changed(&self) -> bool {
        match self {
            Self::AnvilSave(save) => save.has_changed(),
            Self::Whole(file) => FileState::of(&file.path) != file.state,
        }
    }
}

/// Reads a chunk's Anvil NBT, plain or compressed; `None` if it is unfinished.
pub(crate) fn chunk_from_nbt(bytes: &[u8]) -> Result<Option<Chunk>, String> {
    let unpacked = compression::unwrap(bytes, MAX_CHUNK_BYTES).transpose()?;
    let bytes = unpacked.as_deref().unwrap_or(bytes);
    if bytes.len() > MAX_CHUNK_BYTES {
        return Err(format!("it is {} bytes long, and the limit is {MAX_CHUNK_BYTES}", bytes.len()));
    }
    anvil::chunk::decode(bytes).map(|decoded| decoded.chunk).map_err(|why| why.to_string())
}

/// What shows that a file has changed without reading it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct FileState {
    bytes: u64,
    modified: Option<SystemTime>,
}

impl FileState {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { bytes: metadata.len(), modified: metadata.modified().ok() })
    }

    /// Whether the last write is so long ago that it has ended, and that the next will get another time.
    fn is_at_rest(&self) -> bool {
        /// The coarsest clock of a file system, which is FAT's.
        const TICK: Duration = Duration::from_secs(2);
        self.modified.is_none_or(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) > TICK)
    }
}

fn unknown_format(path: &Path) -> OpenError {
    OpenError::Unsupported { path: path.into(), reason: UNKNOWN_FORMAT.into() }
}

/// Opening a pipe could wait for ever.
fn open_regular(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

/// `None` if there are more than `limit` bytes.
fn read_bounded(reader: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}
