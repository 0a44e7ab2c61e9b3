//! Following a save that a game is writing: from the chunks that it has written anew to the next revision.
//!
//! [`find_rewrites`] does most of the reading and may run beside writes. [`apply_rewrites`] then
//! compares old blocks with new, as a write does.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::diff::Diff;
use super::{Applied, edits};

use crate::chunk::Chunk;
use crate::coords::ChunkCoord;
use crate::file::BackingFile;
use crate::file::history::{ChunkHistory, Observed};
use crate::import::{AnvilSave, ChunkRead, KnownRecord, Rescan, Source};
use crate::snapshot::{Snapshot, WrittenChunk};

/// The most versions of unedited chunks that are remembered, at some 250 bytes each. It is several times the area
/// whose tiles fit in the default cache. Past it, the history starts afresh and every tile is dirty.
const MAX_VERSIONS: usize = 1 << 18;
/// The most new chunks that are read for one revision to see whether they are finished. The others are taken to be.
const MAX_NEW_READS: usize = 1024;

/// What a game has written to a save since some revision.
pub struct Rewrites {
    /// The listing that it was compared with.
    earlier: Arc<Source>,
    source: Arc<Source>,
    /// The chunks that have come or gone, or that had been read and have other blocks now.
    chunks: Vec<ChunkCoord>,
}

/// Looks at the save's files. `None` means that no new revision is called for.
pub(crate) fn find_rewrites(snapshot: &Snapshot) -> Option<Rewrites> {
    let (save, history) = snapshot.followed()?;
    let earlier = snapshot.file.as_ref()?.source.clone();
    let known = |at| {
        history.observed(at).map_or(KnownRecord::Nothing, |observed| KnownRecord::Record(observed.record))
    };
    let Rescan { save, has_other_indexes, come_or_gone: mut chunks, rewritten } = save.rescan(known);
    chunks.extend(rewritten.into_iter().filter(|&at| has_other_blocks(&save, history, at)));
    let is_due =
        has_other_indexes || !chunks.is_empty() || history.has_losses() || snapshot.is_history_full(0);
    is_due.then(|| Rewrites { earlier, source: Arc::new(Source::AnvilSave(save)), chunks })
}

/// The next snapshot, unless other rewrites have been applied since these were found.
pub(crate) fn apply_rewrites(snapshot: &Snapshot, rewrites: &Rewrites) -> Option<(Snapshot, Applied)> {
    let old = snapshot.file.as_deref().filter(|file| Arc::ptr_eq(&file.source, &rewrites.earlier))?;
    let mut file = old.clone();
    file.source = rewrites.source.clone();
    let mut update = Update { old, file, snapshot: snapshot.clone(), diff: Diff::default(), new_reads: 0 };
    if snapshot.is_history_full(rewrites.chunks.len()) {
        update.start_afresh();
    } else {
        let lost: BTreeSet<_> = update.file.history.as_mut()?.take_losses().into_iter().collect();
        lost.iter().for_each(|&at| update.renew_unread(at));
        rewrites.chunks.iter().filter(|at| !lost.contains(at)).for_each(|&at| update.apply_rewrite(at));
    }
    Some(update.finish())
}

/// Whether a chunk that has been read holds other blocks now.
fn has_other_blocks(save: &AnvilSave, history: &ChunkHistory, at: ChunkCoord) -> bool {
    let reading = save.read(at);
    let is_confirmed = |observed: &mut Observed| observed.is_confirmed_by(&reading);
    !is_torn(save, at, &reading)
        && !history
            .version(at)
            .is_some_and(|version| version.observed.lock().as_mut().is_some_and(is_confirmed))
}

/// Whether a chunk may only seem damaged because the game is writing it. It then stays as it was for now.
fn is_torn(save: &AnvilSave, at: ChunkCoord, reading: &ChunkRead) -> bool {
    reading.chunk.is_err() && save.may_be_writing(at)
}

/// Rewrites being applied.
struct Update<'a> {
    old: &'a BackingFile,
    file: BackingFile,
    /// Its own file is the old one until the end.
    snapshot: Snapshot,
    diff: Diff,
    new_reads: usize,
}

impl Update<'_> {
    /// Forgets the history, and makes every tile dirty.
    fn start_afresh(&mut self) {
        self.file.history = Some(ChunkHistory::new());
        self.snapshot.file = Some(Arc::new(self.file.clone()));
        self.snapshot.reapply_all_edits();
        self.diff.everything();
    }

    /// Makes every tile near a chunk dirty, and leaves reading it to whoever needs it.
    fn renew_unread(&mut self, at: ChunkCoord) {
        self.file.renew(at, None);
        self.snapshot.reapply_edits(at, &self.file);
        self.diff.somewhere_in(at.blocks());
    }

    /// Gives one chunk its new version, and notes where that differs from the old.
    fn apply_rewrite(&mut self, at: ChunkCoord) {
        let written = self.snapshot.written.get(&at);
        if written.is_some_and(|written| written.edit_mask.is_none()) {
            return self.file.renew(at, None);
        }
        let is_edited = written.is_some();
        let is_new = !self.old.may_have_blocks(at);
        let observed = self.old.history.as_ref().and_then(|history| history.observed(at));
        self.new_reads += usize::from(is_new);
        let is_worth_reading = if is_new { self.new_reads <= MAX_NEW_READS } else { observed.is_some() };
        let Some(save) = self.file.anvil_save().filter(|_| is_edited || is_worth_reading) else {
            return self.renew_unread(at);
        };
        let reading = save.read(at);
        if !is_new && is_torn(save, at, &reading) {
            return;
        }
        // This comes first, since the new version may push the old one out of the cache.
        let before = if is_edited { Some(self.snapshot.sent(at)) } else { self.old.chunk_if_ready(at) };
        self.file.renew(at, Some(reading));
        self.snapshot.reapply_edits(at, &self.file);
        match before {
            Some(before) => {
                let after = if is_edited { self.snapshot.sent(at) } else { self.file.chunk(at) };
                let [before, after] = [before, after].map(|sent| self.snapshot.or_missing(sent));
                self.diff.chunk(at, before.as_deref(), after.as_deref());
            }
            None => self.compare_digests(at, observed),
        }
    }

    /// Compares a chunk that has been evicted from the cache with its new version.
    fn compare_digests(&mut self, at: ChunkCoord, before: Option<Observed>) {
        let after = self.file.history.as_ref().and_then(|history| history.observed(at));
        let differing = match [before, after].map(|observed| observed?.digest) {
            [None, None] => None,
            [Some(before), Some(after)] => before.difference(&after, at),
            _ => Some(at.blocks()),
        };
        differing.into_iter().for_each(|blocks| self.diff.somewhere_in(blocks));
    }

    fn finish(self) -> (Snapshot, Applied) {
        let Self { file, mut snapshot, diff, .. } = self;
        snapshot.file = Some(Arc::new(file));
        let changed = diff.finish(&mut snapshot.stamps);
        snapshot.bound_stamps();
        snapshot.revision += 1;
        (snapshot, Applied { skipped: 0, warnings: Vec::new(), changed, unsent: BTreeSet::new() })
    }
}

impl Snapshot {
    /// The save and its history, if it is followed.
    pub(crate) fn followed(&self) -> Option<(&AnvilSave, &ChunkHistory)> {
        let file = self.file.as_ref()?;
        Some((file.anvil_save()?, file.history.as_ref()?))
    }

    /// An edited chunk is always read, and may have a first version and a later one.
    fn is_history_full(&self, more: usize) -> bool {
        self.followed()
            .is_some_and(|(_, history)| history.len() + more > MAX_VERSIONS + 2 * self.written.size())
    }

    /// Lays every chunk's edits over the file as it is now.
    pub(crate) fn reapply_all_edits(&mut self) {
        if let Some(file) = self.file.clone() {
            self.written.clone().keys().for_each(|&at| self.reapply_edits(at, &file));
        }
    }

    /// Lays a chunk's edits, if it has any, over that chunk of `file`.
    fn reapply_edits(&mut self, at: ChunkCoord, file: &BackingFile) {
        let Some(WrittenChunk { chunk: Some(edited), edit_mask: Some(edit_mask), .. }) =
            self.written.get(&at)
        else {
            return;
        };
        let from_file = file.chunk(at);
        let chunk = edits::lay_over(from_file.as_deref().unwrap_or(Chunk::empty()), edited, edit_mask);
        let mut edit_mask = edit_mask.clone();
        edit_mask.file_lacks_chunk = file.is_on_demand() && from_file.is_none();
        self.store(at, WrittenChunk { chunk: Some(Arc::new(chunk)), tag: None, edit_mask: Some(edit_mask) });
    }
}
