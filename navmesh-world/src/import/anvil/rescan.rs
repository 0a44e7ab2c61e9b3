//! Finding what a game has written to a save since its regions were listed.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use super::region::{CHUNKS_PER_REGION, HEADER_BYTES, Index};
use super::{AnvilSave, Region, folders};
use crate::coords::ChunkCoord;
use crate::import::FileState;

/// A save as it is now, and how that differs from before.
pub(crate) struct Rescan {
    pub save: AnvilSave,
    /// Whether a region file has come, gone, or changed its size or its index.
    pub has_other_indexes: bool,
    /// The chunks that are listed and were not, or the other way round.
    pub come_or_gone: Vec<ChunkCoord>,
    /// The chunks whose records are not the ones that were read. Their blocks may be the same.
    pub rewritten: Vec<ChunkCoord>,
}

/// What was read of a chunk.
pub(crate) enum KnownRecord {
    Nothing,
    /// The hash of its record, unless that could not be read.
    Record(Option<u64>),
}

impl AnvilSave {
    /// Lists the regions again, and examines those whose size or time has changed. In those it compares the
    /// records of the chunks that are `known`: the times in an index count only seconds, and editors omit them.
    pub fn rescan(&self, known: impl Fn(ChunkCoord) -> KnownRecord) -> Rescan {
        if self.out_of_descriptors.swap(false, Ordering::Relaxed) {
            self.regions.iter().for_each(|region| *region.verified.lock() = None);
        }
        let listed = self.folder.as_ref().and_then(|folder| folders::region_files(folder).ok());
        let places: Vec<_> = match listed {
            Some(files) => {
                files.into_iter().filter_map(|file| Some((folders::region_coords(&file)?, file))).collect()
            }
            None => self.regions.iter().map(|region| (region.at, region.path.clone())).collect(),
        };
        let mut rescan = Rescan {
            save: self.with_regions(Vec::new()),
            has_other_indexes: false,
            come_or_gone: Vec::new(),
            rewritten: Vec::new(),
        };
        let mut regions = Vec::new();
        for (at, path) in places {
            let old = self.by_coords.get(&at).map(|&number| &self.regions[number]);
            regions.extend(self.examine(
                old,
                Region::new(at, path, &self.out_of_descriptors),
                &known,
                &mut rescan,
            ));
        }
        rescan.save = self.with_regions(regions);
        for gone in self.regions.iter().filter(|region| !rescan.save.by_coords.contains_key(&region.at)) {
            rescan.has_other_indexes = true;
            rescan
                .come_or_gone
                .extend(self.index(gone).local_indices().map(|local_index| gone.chunk_at(local_index)));
        }
        rescan
    }

    /// Compares a region file with its last listing, and gives the region for the new one. A file that cannot be read
    /// just now stays as it was.
    fn examine(
        &self,
        old: Option<&Arc<Region>>,
        mut new: Region,
        known: impl Fn(ChunkCoord) -> KnownRecord,
        rescan: &mut Rescan,
    ) -> Option<Arc<Region>> {
        let Some(state) = new.state else { return old.cloned() };
        let is_verified = old.is_some_and(|old| *old.verified.lock() == Some(state));
        let is_half_written = state.bytes < HEADER_BYTES && !state.is_at_rest();
        if is_verified || is_half_written {
            return old.cloned();
        }
        let nothing = Index::default();
        let before = old.map_or(&nothing, |old| self.index(old));
        let Ok(file) = new.open() else { return old.cloned() };
        let Ok(index) = Index::read(&file) else { return old.cloned() };
        // The size and the index make the fingerprint, so they must be of one moment.
        if !file.metadata().is_ok_and(|now| now.len() == state.bytes) {
            return old.cloned();
        }

        let found_before = rescan.rewritten.len();
        for local_index in 0..CHUNKS_PER_REGION {
            let at = new.chunk_at(local_index);
            if index.lists(local_index) != before.lists(local_index) {
                rescan.come_or_gone.push(at);
            } else if let Some(location) = index.location(local_index)
                && let KnownRecord::Record(hash) = known(at)
                && hash != new.record(&file, local_index, location).ok().map(|record| record.hash())
            {
                rescan.rewritten.push(at);
            }
        }
        // A region in which anything differs is examined once more, in case that could not all be taken in.
        let at_rest = new.verified.get_mut().take();
        let same_size = old.filter(|old| old.state.is_some_and(|old| old.bytes == state.bytes));
        if let Some(old) = same_size.filter(|_| before.hash == index.hash) {
            *old.verified.lock() = at_rest.filter(|_| rescan.rewritten.len() == found_before);
            return Some(old.clone());
        }
        rescan.has_other_indexes = true;
        new.index = OnceLock::from(index);
        Some(Arc::new(new))
    }

    /// Whether the game may be in the middle of writing this chunk.
    pub fn may_be_writing(&self, at: ChunkCoord) -> bool {
        let state = self.region(at).and_then(|region| FileState::of(&region.path));
        state.is_some_and(|state| !state.is_at_rest())
    }
}
