//! Reading chunks from a region file that a game may be writing.
//!
//! The game moves a chunk each time that it saves it, and gives the old sectors to another. So a chunk's location is
//! looked up afresh for each read and again after it, and a chunk that names another place is not taken.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::chunk::{self, Decoded, Unreadable};
use super::region::{Index, Location, Record, unreadable};
use crate::coords::ChunkCoord;
use crate::import::{FileState, open_regular};

/// How often a read starts over because the game wrote the chunk meanwhile.
const ATTEMPTS: usize = 4;

/// A region file, as it was when the save's folder was listed.
pub(super) struct Region {
    pub at: (i32, i32),
    pub path: PathBuf,
    pub state: Option<FileState>,
    pub index: OnceLock<Index>,
    /// A state of the file in which it is known to hold what was read from it.
    pub verified: Mutex<Option<FileState>>,
    /// Shared by a save's regions. Once set, a chunk may have been cached as damaged although it is sound.
    out_of_descriptors: Arc<AtomicBool>,
}

/// One read of a chunk.
pub(super) struct ReadAttempt {
    /// The hash of its record, if that could be read.
    pub record: Option<u64>,
    /// `None` if the index has no entry for it.
    pub decoded: Result<Option<Decoded>, Unreadable>,
}

pub(super) fn local_index(at: ChunkCoord) -> usize {
    ((at.z & 31) * 32 + (at.x & 31)) as usize
}

impl Region {
    pub fn new(at: (i32, i32), path: PathBuf, out_of_descriptors: &Arc<AtomicBool>) -> Self {
        let state = FileState::of(&path);
        let verified = Mutex::new(state.filter(FileState::is_at_rest));
        Self {
            at,
            path,
            state,
            index: OnceLock::new(),
            verified,
            out_of_descriptors: out_of_descriptors.clone(),
        }
    }

    pub fn chunk_at(&self, local_index: usize) -> ChunkCoord {
        ChunkCoord {
            x: self.at.0 * 32 + (local_index % 32) as i32,
            z: self.at.1 * 32 + (local_index / 32) as i32,
        }
    }

    /// Opened for each chunk, so that a save of any size holds no descriptors.
    pub fn open(&self) -> io::Result<File> {
        self.open_noting_exhaustion(&self.path)
    }

    fn open_noting_exhaustion(&self, path: &Path) -> io::Result<File> {
        const ENFILE: i32 = 23;
        const EMFILE: i32 = 24;
        open_regular(path).inspect_err(|error| {
            if cfg!(unix) && matches!(error.raw_os_error(), Some(ENFILE | EMFILE)) {
                self.out_of_descriptors.store(true, Ordering::Relaxed);
            }
        })
    }

    pub fn record(&self, file: &File, local_index: usize, location: Location) -> Result<Record, String> {
        Record::read(file, location, || {
            let at = self.chunk_at(local_index);
            let name = format!("c.{}.{}.mcc", at.x, at.z);
            self.open_noting_exhaustion(&self.path.with_file_name(&name))
                .map_err(|error| format!("{name} cannot be read ({error})"))
        })
    }

    /// A chunk as the file has it now. It counts as damaged once the same record has been read twice.
    pub fn read(&self, local_index: usize) -> ReadAttempt {
        let mut failed: Option<ReadAttempt> = None;
        for _ in 0..ATTEMPTS {
            let attempt = match self.current_record(local_index) {
                Ok(None) => ReadAttempt { record: None, decoded: Ok(None) },
                Err(reason) => ReadAttempt { record: None, decoded: Err(reason.into()) },
                Ok(Some(record)) => {
                    let hash = Some(record.hash());
                    if let Some(same) = failed.take_if(|failed| failed.record == hash) {
                        return same;
                    }
                    ReadAttempt { record: hash, decoded: decode(record, local_index).map(Some) }
                }
            };
            if attempt.decoded.is_ok() {
                return attempt;
            }
            failed = Some(attempt);
        }
        failed.expect("there was at least one attempt")
    }

    fn current_record(&self, local_index: usize) -> Result<Option<Record>, String> {
        let file = self.open().map_err(unreadable)?;
        let Some(location) = Location::read(&file, local_index)? else { return Ok(None) };
        let record = self.record(&file, local_index, location);
        if Location::read(&file, local_index)? != Some(location) {
            return Err("the game moved it while it was being read".into());
        }
        record.map(Some)
    }
}

/// Only the place within the region is compared, so that a region file may be renamed.
fn decode(record: Record, wanted: usize) -> Result<Decoded, Unreadable> {
    let decoded = chunk::decode(&record.into_nbt()?)?;
    match decoded.at.filter(|at| local_index(*at) != wanted) {
        Some(other) => Err(format!("its place holds chunk {}, {}", other.x, other.z).into()),
        None => Ok(decoded),
    }
}
