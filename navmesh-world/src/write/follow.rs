//! Following a save that a game is writing: from the chunks that it has written anew to the next revision.
//!
//! [`World::rewrites`] does most of the reading and needs no turn among the writes. [`World::with_rewrites`] then
//! compares old blocks with new, as a write does.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::diff::Diff;
use super::{Applied, edits};
use crate::World;
use crate::base::Base;
use crate::chunk::Chunk;
use crate::coords::ChunkCoord;
use crate::history::{History, Seen};
use crate::import::{Known, Reading, Rescan, Save, Source};
use crate::world::{Snapshot, Written};

/// The most versions of unedited chunks that are remembered, at some 250 bytes each. It is several times the area
/// whose tiles fit in the default cache. Past it, the history starts afresh and every tile is outdated.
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

#[doc(hidden)]
impl World {
    /// This world, remembering from now on what it reads of its save, so that [`World::rewrites`] works. It must
    /// have just been opened. A world without a save stays as it is.
    pub fn following_save(&self) -> Self {
        let mut next = Snapshot::clone(&self.0);
        if let Some(base) = next.base.as_mut().filter(|base| base.is_on_demand()) {
            Arc::make_mut(base).history = Some(History::new());
        }
        Self(Arc::new(next))
    }

    pub fn follows_save(&self) -> bool {
        self.0.followed().is_some()
    }

    /// Whether a chunk had to be read again and the game had overwritten it. Answers from this world may then mix two
    /// states of the save, and must be worked out again after [`World::with_rewrites`].
    pub fn is_overtaken(&self) -> bool {
        self.0.followed().is_some_and(|(_, history)| history.has_losses())
    }

    /// Looks at the save's files. `None` means that no new revision is called for.
    pub fn rewrites(&self) -> Option<Rewrites> {
        let (save, history) = self.0.followed()?;
        let earlier = self.0.base.as_ref()?.source.clone();
        let known = |at| history.seen(at).map_or(Known::Nothing, |seen| Known::Record(seen.record));
        let Rescan { save, has_other_indexes, come_or_gone: mut chunks, rewritten } = save.rescan(known);
        chunks.extend(rewritten.into_iter().filter(|&at| has_other_blocks(&save, history, at)));
        let is_due =
            has_other_indexes || !chunks.is_empty() || history.has_losses() || self.0.is_history_full(0);
        is_due.then(|| Rewrites { earlier, source: Arc::new(Source::Save(save)), chunks })
    }

    /// The world with what the game has written, one revision on. `rewrites` may be from an earlier revision, but
    /// gives `None` if other rewrites have been taken in since.
    pub fn with_rewrites(&self, rewrites: &Rewrites) -> Option<(World, Applied)> {
        let old = self.0.base.as_deref().filter(|base| Arc::ptr_eq(&base.source, &rewrites.earlier))?;
        let mut base = old.clone();
        base.source = rewrites.source.clone();
        let mut update =
            Update { old, base, world: Snapshot::clone(&self.0), diff: Diff::default(), new_reads: 0 };
        if self.0.is_history_full(rewrites.chunks.len()) {
            update.start_afresh();
        } else {
            let lost: BTreeSet<_> = update.base.history.as_mut()?.take_losses().into_iter().collect();
            lost.iter().for_each(|&at| update.renew_unread(at));
            rewrites.chunks.iter().filter(|at| !lost.contains(at)).for_each(|&at| update.take_in(at));
        }
        Some(update.finish())
    }
}

/// Whether a chunk that has been read holds other blocks now.
fn has_other_blocks(save: &Save, history: &History, at: ChunkCoord) -> bool {
    let reading = save.read(at);
    let is_confirmed = |seen: &mut Seen| seen.is_confirmed_by(&reading);
    !is_torn(save, at, &reading)
        && !history.version(at).is_some_and(|version| version.seen.lock().as_mut().is_some_and(is_confirmed))
}

/// Whether a chunk may only seem damaged because the game is writing it. It then stays as it was for now.
fn is_torn(save: &Save, at: ChunkCoord, reading: &Reading) -> bool {
    reading.chunk.is_err() && save.may_be_writing(at)
}

/// A revision in the making.
struct Update<'a> {
    old: &'a Base,
    base: Base,
    /// Its own base is the old one until the end.
    world: Snapshot,
    diff: Diff,
    new_reads: usize,
}

impl Update<'_> {
    fn start_afresh(&mut self) {
        self.base.history = Some(History::new());
        self.world.base = Some(Arc::new(self.base.clone()));
        self.world.lay_edits_again();
        self.diff.everything();
    }

    /// Outdates all of a chunk, and leaves reading it to whoever needs it.
    fn renew_unread(&mut self, at: ChunkCoord) {
        self.base.renew(at, None);
        self.world.lay_edits(at, &self.base);
        self.diff.somewhere_in(at.blocks());
    }

    fn take_in(&mut self, at: ChunkCoord) {
        let written = self.world.written.get(&at);
        if written.is_some_and(|written| written.overlay.is_none()) {
            return self.base.renew(at, None);
        }
        let is_edited = written.is_some();
        let is_new = !self.old.may_have_blocks(at);
        let seen = self.old.history.as_ref().and_then(|history| history.seen(at));
        self.new_reads += usize::from(is_new);
        let is_worth_reading = if is_new { self.new_reads <= MAX_NEW_READS } else { seen.is_some() };
        let Some(save) = self.base.save().filter(|_| is_edited || is_worth_reading) else {
            return self.renew_unread(at);
        };
        let reading = save.read(at);
        if !is_new && is_torn(save, at, &reading) {
            return;
        }
        // This comes first, since the new version may push the old one out of the cache.
        let before = if is_edited { Some(self.world.sent(at)) } else { self.old.chunk_if_ready(at) };
        self.base.renew(at, Some(reading));
        self.world.lay_edits(at, &self.base);
        match before {
            Some(before) => {
                let after = if is_edited { self.world.sent(at) } else { self.base.chunk(at) };
                let [before, after] = [before, after].map(|sent| self.world.or_missing(sent));
                self.diff.chunk(at, before.as_deref(), after.as_deref());
            }
            None => self.compare_digests(at, seen),
        }
    }

    /// Compares a chunk that the cache has let go with its new version.
    fn compare_digests(&mut self, at: ChunkCoord, before: Option<Seen>) {
        let after = self.base.history.as_ref().and_then(|history| history.seen(at));
        let differing = match [before, after].map(|seen| seen?.digest) {
            [None, None] => None,
            [Some(before), Some(after)] => before.difference(&after, at),
            _ => Some(at.blocks()),
        };
        differing.into_iter().for_each(|blocks| self.diff.somewhere_in(blocks));
    }

    fn finish(self) -> (World, Applied) {
        let Self { base, mut world, diff, .. } = self;
        world.base = Some(Arc::new(base));
        let changed = diff.finish(&mut world.stamps);
        world.bound_stamps();
        world.revision += 1;
        (
            World(Arc::new(world)),
            Applied { skipped: 0, warnings: Vec::new(), changed, unsent: BTreeSet::new() },
        )
    }
}

impl Snapshot {
    fn followed(&self) -> Option<(&Save, &History)> {
        let base = self.base.as_ref()?;
        Some((base.save()?, base.history.as_ref()?))
    }

    /// An edited chunk is always read, and may have a first version and a later one.
    fn is_history_full(&self, more: usize) -> bool {
        self.followed()
            .is_some_and(|(_, history)| history.len() + more > MAX_VERSIONS + 2 * self.written.size())
    }

    /// Lays every chunk's edits over the file as it is now.
    pub(crate) fn lay_edits_again(&mut self) {
        if let Some(base) = self.base.clone() {
            self.written.clone().keys().for_each(|&at| self.lay_edits(at, &base));
        }
    }

    /// Lays a chunk's edits, if it has any, over that chunk of `base`.
    fn lay_edits(&mut self, at: ChunkCoord, base: &Base) {
        let Some(Written { chunk: Some(edited), overlay: Some(overlay), .. }) = self.written.get(&at) else {
            return;
        };
        let ground = base.chunk(at);
        let chunk = edits::lay_over(ground.as_deref().unwrap_or(Chunk::empty()), edited, overlay);
        let mut overlay = overlay.clone();
        overlay.lacks_ground = base.is_on_demand() && ground.is_none();
        self.store(at, Written { chunk: Some(Arc::new(chunk)), tag: None, overlay: Some(overlay) });
    }
}
