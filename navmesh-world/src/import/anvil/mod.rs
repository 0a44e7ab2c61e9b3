//! Anvil saves. Opening one lists its region files and samples a chunk; the rest is read on demand.

pub(super) mod chunk;
pub(super) mod folders;
pub(super) mod region;
mod status;

use std::fs::File;
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use twox_hash::XxHash64;

use super::FileState;
use crate::OpenError;
use crate::chunk::Chunk;
use crate::coords::{BlockBox, ChunkCoord};
use crate::summary::FileInfo;
use chunk::{Decoded, Unreadable};
use region::{HEADER_BYTES, Index};

/// The first data version whose overworld runs from -64 to 319 (1.18).
const TALL_WORLDS: i32 = 2825;
/// How far opening looks for a readable chunk.
const SAMPLE_REGIONS: usize = 16;
const SAMPLE_CHUNKS: usize = 16;

struct Region {
    at: (i32, i32),
    path: PathBuf,
    state: Option<FileState>,
    index: OnceLock<Index>,
    /// The process was out of descriptors when it wanted this file, so what is cached has holes.
    starved: AtomicBool,
}

impl Region {
    fn new(at: (i32, i32), path: PathBuf) -> Self {
        Self {
            at,
            state: FileState::of(&path),
            path,
            index: OnceLock::new(),
            starved: AtomicBool::new(false),
        }
    }

    fn chunk_at(&self, slot: usize) -> ChunkCoord {
        ChunkCoord { x: self.at.0 * 32 + (slot % 32) as i32, z: self.at.1 * 32 + (slot / 32) as i32 }
    }

    /// Opened for each chunk, so that a save of any size holds no descriptors.
    fn open(&self) -> std::io::Result<File> {
        const ENFILE: i32 = 23;
        const EMFILE: i32 = 24;
        super::open_regular(&self.path).inspect_err(|error| {
            if cfg!(unix) && matches!(error.raw_os_error(), Some(ENFILE | EMFILE)) {
                self.starved.store(true, Ordering::Relaxed);
            }
        })
    }

    fn decode(&self, index: &Index, slot: usize) -> Result<Decoded, Unreadable> {
        let external = || {
            let at = self.chunk_at(slot);
            let name = format!("c.{}.{}.mcc", at.x, at.z);
            super::open_regular(&self.path.with_file_name(&name))
                .map_err(|error| format!("{name} cannot be read ({error})"))
        };
        let file = self.open().map_err(|error| format!("it cannot be read ({error})"))?;
        chunk::decode(&index.chunk_nbt(slot, file, external)?)
    }
}

fn slot(at: ChunkCoord) -> usize {
    ((at.z & 31) * 32 + (at.x & 31)) as usize
}

/// One dimension of a save, or one region file.
pub(crate) struct Save {
    pub(super) path: PathBuf,
    /// `None` for a lone file.
    folder: Option<PathBuf>,
    other_dimensions: Vec<PathBuf>,
    /// Sorted by path.
    regions: Vec<Region>,
    by_coords: FxHashMap<(i32, i32), usize>,
    data_version: Option<i32>,
    info: OnceLock<FileInfo>,
    warnings: Mutex<Vec<String>>,
}

impl Save {
    pub fn open_folder(path: &Path) -> Result<Self, OpenError> {
        let (folder, other_dimensions) = folders::locate(path)?;
        let files =
            folders::region_files(&folder).map_err(|error| OpenError::Io { path: folder.clone(), error })?;
        let regions =
            files.into_iter().filter_map(|file| Some(Region::new(folders::region_coords(&file)?, file)));
        Self { folder: Some(folder), other_dimensions, ..Self::new(path, regions.collect()) }.sampled()
    }

    /// A file that is not named for its place takes the place that its chunks give.
    pub fn open_region(path: &Path) -> Result<Self, OpenError> {
        let named = folders::region_coords(path);
        let mut save = Self::new(path, vec![Region::new(named.unwrap_or_default(), path.into())]);
        if named.is_none() {
            let (region, index) = (&save.regions[0], save.index(&save.regions[0]));
            let placed =
                index.slots().take(4 * SAMPLE_CHUNKS).find_map(|slot| region.decode(index, slot).ok()?.at);
            let at = placed.map(|at| (at.x >> 5, at.z >> 5)).filter(|&at| folders::within_world(at));
            if at.is_none() && index.slots().next().is_some() {
                return Err(save.sampled().err().unwrap_or_else(|| super::unknown_format(path)));
            }
            save = Self::new(path, vec![Region::new(at.unwrap_or_default(), path.into())]);
        }
        save.sampled()
    }

    fn new(path: &Path, regions: Vec<Region>) -> Self {
        Self {
            path: path.into(),
            folder: None,
            other_dimensions: Vec::new(),
            by_coords: regions.iter().enumerate().map(|(number, region)| (region.at, number)).collect(),
            regions,
            data_version: None,
            info: OnceLock::new(),
            warnings: Mutex::default(),
        }
    }

    /// Finds the data version, and refuses a save in which every sample is of a kind that cannot be read.
    /// An upgraded save keeps old chunks where nobody has been since, so the newest files are tried first.
    fn sampled(mut self) -> Result<Self, OpenError> {
        let mut regions: Vec<&Region> = self.regions.iter().collect();
        regions.retain(|region| region.state.is_some_and(|state| state.bytes > HEADER_BYTES));
        regions.sort_by_key(|region| std::cmp::Reverse(region.state.map(|state| state.modified)));
        let mut refusal = None;
        for region in regions.into_iter().take(SAMPLE_REGIONS) {
            let index = self.index(region);
            let step = index.slots().count().div_ceil(SAMPLE_CHUNKS).max(1);
            let found = index.slots().step_by(step).find_map(|slot| match region.decode(index, slot) {
                Ok(decoded) => Some(decoded.data_version),
                Err(Unreadable::Damaged(_)) => None,
                Err(kind) => refusal.replace(kind).and(None),
            });
            if let Some(data_version) = found {
                self.data_version = data_version;
                return Ok(self);
            }
        }
        match refusal {
            Some(kind) => Err(OpenError::Unsupported { path: self.path, reason: kind.to_string() }),
            None => Ok(self),
        }
    }

    fn region(&self, at: ChunkCoord) -> Option<&Region> {
        self.by_coords.get(&(at.x >> 5, at.z >> 5)).map(|&number| &self.regions[number])
    }

    fn index<'a>(&self, region: &'a Region) -> &'a Index {
        region.index.get_or_init(|| {
            let read = match region.state.map_or(0, |state| state.bytes) {
                1..HEADER_BYTES => Err(std::io::Error::other("it ends inside its index")),
                _ => region.open().and_then(Index::read),
            };
            read.unwrap_or_else(|error| {
                let warning =
                    format!("{} is skipped and its chunks count as unsent: {error}", region.path.display());
                self.warnings.lock().push(warning);
                Index::default()
            })
        })
    }

    /// Every chunk that is listed, finished or not.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkCoord> {
        self.regions.iter().flat_map(|region| self.index(region).slots().map(|slot| region.chunk_at(slot)))
    }

    fn survey(&self) -> FileInfo {
        let tall = self.data_version.is_none_or(|version| version >= TALL_WORLDS);
        let mut bounds = self.chunks().map(ChunkCoord::blocks).reduce(BlockBox::union);
        if let Some(bounds) = &mut bounds {
            (bounds.min[1], bounds.max[1]) = if tall { (-64, 319) } else { (0, 255) };
        }
        FileInfo {
            format: "Anvil".into(),
            data_version: self.data_version,
            bytes: self.regions.iter().filter_map(|region| region.state).map(|state| state.bytes).sum(),
            chunks: self.chunks().count(),
            bounds,
            other_dimensions: self.other_dimensions.clone(),
        }
    }
}

impl Save {
    /// `None` if the chunk is absent or unfinished. The error says how it is damaged.
    pub fn decode(&self, at: ChunkCoord) -> Result<Option<Chunk>, String> {
        let Some(region) = self.region(at).filter(|_| self.lists(at)) else { return Ok(None) };
        let decoded = region.decode(self.index(region), slot(at));
        decoded.map(|decoded| decoded.chunk).map_err(|why| format!("{why} ({})", region.path.display()))
    }

    /// Whether its region's index, which this may read, has an entry for a chunk.
    pub fn lists(&self, at: ChunkCoord) -> bool {
        self.region(at).is_some_and(|region| self.index(region).lists(slot(at)))
    }

    /// Whether a chunk is known to be absent without reading anything.
    pub fn known_absent(&self, at: ChunkCoord) -> bool {
        self.region(at).is_none_or(|region| region.index.get().is_some_and(|index| !index.lists(slot(at))))
    }

    pub fn info(&self) -> FileInfo {
        self.info.get_or_init(|| self.survey()).clone()
    }

    pub fn fingerprint(&self) -> u64 {
        let mut hasher = XxHash64::with_seed(0);
        for region in &self.regions {
            let bytes = region.state.map_or(0, |state| state.bytes);
            for number in [region.at.0 as u64, region.at.1 as u64, bytes, self.index(region).hash] {
                hasher.write(&number.to_le_bytes());
            }
        }
        hasher.finish()
    }

    pub fn has_changed(&self) -> bool {
        let known = || self.regions.iter().map(|region| &region.path);
        let same_files =
            |folder: &PathBuf| folders::region_files(folder).is_ok_and(|files| files.iter().eq(known()));
        !self.folder.as_ref().is_none_or(same_files)
            || self.regions.iter().any(|region| {
                region.starved.load(Ordering::Relaxed) || FileState::of(&region.path) != region.state
            })
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock())
    }
}
