//! Anvil, the format of Minecraft's saves: a folder of region files, each of 32 × 32 chunks. Opening a save lists its
//! region files and samples a chunk; the rest is read on demand.

pub(super) mod chunk;
pub(super) mod folders;
pub(super) mod region;
mod region_file;
pub(super) mod rescan;
mod sample;
mod status;

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use twox_hash::XxHash64;

use super::FileState;
use crate::chunk::Chunk;
use crate::coords::{BlockBox, ChunkCoord};
use crate::error::OpenError;
use crate::import::FileInfo;
use chunk::Unreadable;
use region::{HEADER_BYTES, Index};
use region_file::{ReadAttempt, Region, local_index};

/// The first data version whose overworld runs from -64 to 319 (1.18).
const TALL_WORLDS: i32 = 2825;

/// One dimension of a save, or one region file, as it was when its regions were listed.
pub(crate) struct AnvilSave {
    pub(super) path: PathBuf,
    /// `None` for a lone file.
    folder: Option<PathBuf>,
    other_dimensions: Vec<PathBuf>,
    /// Sorted by path.
    regions: Vec<Arc<Region>>,
    by_coords: FxHashMap<(i32, i32), usize>,
    data_version: Option<i32>,
    info: OnceLock<FileInfo>,
    warnings: Arc<Mutex<Vec<String>>>,
    /// Set when a file could not be opened for want of descriptors.
    out_of_descriptors: Arc<AtomicBool>,
}

/// A chunk as a save's files have it at one moment.
pub(crate) struct ChunkRead {
    /// The hash of its stored bytes, if they could be read.
    pub record: Option<u64>,
    /// `None` if it is absent or unfinished. The error says how it is damaged.
    pub chunk: Result<Option<Chunk>, String>,
}

impl AnvilSave {
    pub fn open_folder(path: &Path) -> Result<Self, OpenError> {
        let (folder, other_dimensions) = folders::locate(path)?;
        let files =
            folders::region_files(&folder).map_err(|error| OpenError::Io { path: folder.clone(), error })?;
        let places = files.into_iter().filter_map(|file| Some((folders::region_coords(&file)?, file)));
        Self { folder: Some(folder), other_dimensions, ..Self::new(path, places) }.sampled()
    }

    /// A file that is not named for its place takes the place that its chunks give.
    pub fn open_region(path: &Path) -> Result<Self, OpenError> {
        let named = folders::region_coords(path);
        let mut save = Self::new(path, [(named.unwrap_or_default(), path.into())]);
        if named.is_none() {
            let region = &save.regions[0];
            let index = save.index(&save.regions[0]);
            let placed = index
                .local_indices()
                .take(4 * sample::SPREAD)
                .find_map(|local_index| region.read(local_index).decoded.ok()??.at);
            let at = placed.map(|at| (at.x >> 5, at.z >> 5)).filter(|&at| folders::within_world(at));
            if at.is_none() && index.local_indices().next().is_some() {
                return Err(save.sampled().err().unwrap_or_else(|| super::unknown_format(path)));
            }
            save = Self::new(path, [(at.unwrap_or_default(), path.into())]);
        }
        save.sampled()
    }

    fn new(path: &Path, places: impl IntoIterator<Item = ((i32, i32), PathBuf)>) -> Self {
        let empty = Self {
            path: path.into(),
            folder: None,
            other_dimensions: Vec::new(),
            regions: Vec::new(),
            by_coords: FxHashMap::default(),
            data_version: None,
            info: OnceLock::new(),
            warnings: Arc::default(),
            out_of_descriptors: Arc::default(),
        };
        let regions =
            places.into_iter().map(|(at, file)| Arc::new(Region::new(at, file, &empty.out_of_descriptors)));
        empty.with_regions(regions.collect())
    }

    fn with_regions(&self, regions: Vec<Arc<Region>>) -> Self {
        Self {
            path: self.path.clone(),
            folder: self.folder.clone(),
            other_dimensions: self.other_dimensions.clone(),
            by_coords: regions.iter().enumerate().map(|(number, region)| (region.at, number)).collect(),
            regions,
            data_version: self.data_version,
            info: OnceLock::new(),
            warnings: self.warnings.clone(),
            out_of_descriptors: self.out_of_descriptors.clone(),
        }
    }

    fn warn(&self, warning: String) {
        self.warnings.lock().push(warning);
    }

    fn region(&self, at: ChunkCoord) -> Option<&Region> {
        self.by_coords.get(&(at.x >> 5, at.z >> 5)).map(|&number| &*self.regions[number])
    }

    fn index<'a>(&self, region: &'a Region) -> &'a Index {
        region.index.get_or_init(|| {
            let read = match region.state.map_or(0, |state| state.bytes) {
                1..HEADER_BYTES => Err(std::io::Error::other("it ends inside its index")),
                _ => region.open().and_then(Index::read),
            };
            read.unwrap_or_else(|error| {
                self.warn(format!(
                    "{} is skipped and its chunks count as unsent: {error}",
                    region.path.display()
                ));
                Index::default()
            })
        })
    }

    /// Every chunk that is listed, finished or not.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkCoord> {
        self.regions.iter().flat_map(|region| {
            self.index(region).local_indices().map(|local_index| region.chunk_at(local_index))
        })
    }

    fn summarize(&self) -> FileInfo {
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

    /// A listed chunk as the file has it now, which may be later than the listing.
    pub fn read(&self, at: ChunkCoord) -> ChunkRead {
        let Some(region) = self.region(at).filter(|_| self.lists(at)) else {
            return ChunkRead { record: None, chunk: Ok(None) };
        };
        let ReadAttempt { record, decoded } = region.read(local_index(at));
        let chunk = decoded.map(|decoded| decoded?.chunk);
        ChunkRead { record, chunk: chunk.map_err(|why| format!("{why} ({})", region.path.display())) }
    }

    /// Whether its region's index, which this may read, has an entry for a chunk.
    pub fn lists(&self, at: ChunkCoord) -> bool {
        self.region(at).is_some_and(|region| self.index(region).lists(local_index(at)))
    }

    /// Whether a chunk is known to be absent without reading anything.
    pub fn known_absent(&self, at: ChunkCoord) -> bool {
        self.region(at)
            .is_none_or(|region| region.index.get().is_some_and(|index| !index.lists(local_index(at))))
    }

    pub fn info(&self) -> FileInfo {
        self.info.get_or_init(|| self.summarize()).clone()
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
            || self.out_of_descriptors.load(Ordering::Relaxed)
            || self.regions.iter().any(|region| FileState::of(&region.path) != region.state)
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock())
    }
}
