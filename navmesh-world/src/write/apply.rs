//! Applying a write: from one snapshot to the next.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::diff::Diff;
use super::edits::{self, Edit};
use super::validate::{SectionBudget, validate};
use super::{Applied, Change, SectionData, Write};
use crate::block::{Block, BlockDefinition, State};
use crate::chunk::{Chunk, MissingChunks};
use crate::coords::{BlockBox, ChunkCoord};
use crate::error::{WriteError, quoted};
use crate::import;
use crate::snapshot::edit_mask::EditMask;
use crate::snapshot::{Snapshot, WrittenChunk};

const MAX_WARNINGS: usize = 100;

/// The snapshot after a write, one revision on.
pub(crate) fn apply(snapshot: &Snapshot, write: &Write) -> Result<(Snapshot, Applied), WriteError> {
    Writer::new(snapshot).run(write)
}

/// A new snapshot, at revision 0, from a write that holds a whole world. That may be more sections than one write may
/// send, since many writes made them.
pub(crate) fn restore(write: &Write) -> Result<Snapshot, WriteError> {
    let mut writer = Writer::new(&Snapshot::new(MissingChunks::default(), None));
    writer.budget = SectionBudget::UNLIMITED;
    // No tile of a new world has been built, so there is nothing to compare.
    writer.diff.everything();
    let (snapshot, _) = writer.run(write)?;
    Ok(Snapshot { revision: 0, ..snapshot })
}

/// A write in progress. Consecutive changes of one kind are batched: edits, definitions and models are pending until
/// their run ends, and are then made together.
struct Writer<'a> {
    snapshot: Snapshot,
    diff: Diff,
    budget: SectionBudget,
    /// Blocks by the text that named them, and by their full state.
    by_text: FxHashMap<&'a str, Arc<Block>>,
    by_state: FxHashMap<Box<str>, Arc<Block>>,
    /// The blocks met that are not Minecraft's.
    unknown_blocks: Vec<Arc<Block>>,
    pending_edits: Vec<Edit>,
    /// The parts whose model has changed.
    pending_parts: BTreeSet<Arc<str>>,
    /// Whether a new definition may apply to blocks that have been placed.
    redefined: bool,
    /// How many edits and chunks have been met, to name their place in an error.
    edits_seen: usize,
    chunks_seen: usize,
    skipped: u64,
    unsent: BTreeSet<(usize, ChunkCoord)>,
    warnings: Vec<String>,
}

impl<'a> Writer<'a> {
    fn new(snapshot: &Snapshot) -> Self {
        Self {
            snapshot: snapshot.clone(),
            diff: Diff::default(),
            budget: SectionBudget::ONE_WRITE,
            by_text: FxHashMap::default(),
            by_state: FxHashMap::default(),
            unknown_blocks: Vec::new(),
            pending_edits: Vec::new(),
            pending_parts: BTreeSet::new(),
            redefined: false,
            edits_seen: 0,
            chunks_seen: 0,
            skipped: 0,
            unsent: BTreeSet::new(),
            warnings: Vec::new(),
        }
    }

    fn run(mut self, write: &'a Write) -> Result<(Snapshot, Applied), WriteError> {
        validate(&write.changes)?;
        for run in write.changes.chunk_by(|a, b| std::mem::discriminant(a) == std::mem::discriminant(b)) {
            run.iter().try_for_each(|change| self.add_change(change))?;
            self.flush()?;
        }
        Ok(self.finish())
    }

    fn note_label(&self, label: Option<&str>) {
        if let Some(label) = label.filter(|label| !self.snapshot.seen_labels.may_hold(label)) {
            self.snapshot.seen_labels.note(&label.into());
        }
    }

    fn add_change(&mut self, change: &'a Change) -> Result<(), WriteError> {
        match change {
            Change::Fill { min, max, block } => {
                let index = self.edits_seen;
                let block =
                    self.block(block).map_err(|error| error.within(format_args!("edits[{index}].block")))?;
                self.pending_edits.push(Edit { blocks: BlockBox { min: *min, max: *max }, block });
                self.edits_seen += 1;
            }
            Change::Chunk { x, z, sections, tag } => {
                let chunk = self.read_sections(sections).map(Some);
                self.put_chunk(ChunkCoord { x: *x, z: *z }, chunk, tag.as_deref())?;
            }
            Change::ChunkNbt { x, z, nbt, tag } => {
                let at = ChunkCoord { x: *x, z: *z };
                let chunk = self.read_nbt(at, nbt);
                self.put_chunk(at, chunk, tag.as_deref())?;
            }
            Change::DeleteChunk { x, z } => self.replace(ChunkCoord { x: *x, z: *z }, None, None),
            Change::MissingChunks(missing) => {
                if std::mem::replace(&mut self.snapshot.missing, *missing) != *missing {
                    self.diff.everything();
                }
            }
            Change::Define { name, definition } | Change::DefineDoor { name, definition } => {
                self.define(name, definition)?
            }
            Change::Part { id, part } => {
                self.note_label(part.as_ref().and_then(|part| part.modifier.label.as_deref()));
                self.snapshot.parts.set_part(id, part.as_deref(), &mut |part| self.diff.part(part))
            }
            Change::Model { id, modifier } => {
                self.note_label(modifier.as_ref().and_then(|modifier| modifier.label.as_deref()));
                self.pending_parts
                    .extend(self.snapshot.parts.set_model(id, modifier.as_ref()).keys().cloned());
            }
            Change::Link { id, link } => {
                self.note_label(link.as_ref().and_then(|link| link.label.as_deref()));
                self.snapshot.links.set(id, link.as_deref(), &mut |link| self.diff.blocks(link.ends()))
            }
            Change::PricedLink { id, link } => {
                self.snapshot.links.set(id, Some(link), &mut |link| self.diff.blocks(link.ends()))
            }
        }
        Ok(())
    }

    /// Makes the pending changes.
    fn flush(&mut self) -> Result<(), WriteError> {
        for id in std::mem::take(&mut self.pending_parts) {
            self.snapshot.parts.place(&id, &mut |part| self.diff.part(part));
        }
        if std::mem::take(&mut self.redefined) {
            self.reshape_placed_blocks();
        }
        self.apply_edits()
    }

    /// Renews the stamps of the tiles near what changed.
    fn finish(mut self) -> (Snapshot, Applied) {
        for block in std::mem::take(&mut self.unknown_blocks) {
            self.snapshot.seen.note(&block.name);
            if self.snapshot.definitions.apply(&block).is_none() {
                self.warn(block.unknown_warning());
            }
        }
        let changed = self.diff.finish(&mut self.snapshot.stamps);
        self.snapshot.bound_stamps();
        self.snapshot.revision += 1;
        let applied =
            Applied { skipped: self.skipped, warnings: self.warnings, changed, unsent: self.unsent };
        (self.snapshot, applied)
    }

    fn warn(&mut self, warning: String) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The block for a state string, as the definitions shape it.
    fn block(&mut self, text: &'a str) -> Result<Arc<Block>, WriteError> {
        if let Some(block) = self.by_text.get(text) {
            return Ok(block.clone());
        }
        let parsed = Block::read(&State::parse(text).map_err(|problem| WriteError::invalid("", problem))?);
        if let Some(ignored) = parsed.ignored {
            self.warn(format!("{ignored}: that property is ignored"));
        }
        let block = self.by_state.entry(parsed.block.state.clone()).or_insert_with(|| {
            if !parsed.known {
                self.unknown_blocks.push(parsed.block.clone());
            }
            self.snapshot.definitions.apply(&parsed.block).unwrap_or(parsed.block)
        });
        self.by_text.insert(text, block.clone());
        Ok(block.clone())
    }

    fn apply_edits(&mut self) -> Result<(), WriteError> {
        let edits = std::mem::take(&mut self.pending_edits);
        let mut skipped = vec![false; edits.len()];
        for (at, plan) in edits::plan(&edits, &mut self.budget)? {
            let sent = self.snapshot.sent(at);
            let Some(old) = self.snapshot.or_missing(sent.clone()) else {
                for &index in plan.values().flatten() {
                    skipped[index] = true;
                    self.unsent.insert((self.edits_seen - edits.len() + index, at));
                }
                continue;
            };
            let edit_mask = self
                .edit_mask(at, sent.as_deref())
                .map(|edit_mask| edits::mark(edit_mask, at, &plan, &edits));
            if let Some(new) = edits::edit_chunk(&old, at, &plan, &edits, &mut self.diff) {
                self.snapshot.store(at, WrittenChunk { chunk: Some(Arc::new(new)), tag: None, edit_mask });
            } else if sent.is_none() || edit_mask.is_some() {
                self.snapshot.store(at, WrittenChunk { chunk: Some(old), tag: None, edit_mask });
            }
        }
        self.skipped += skipped.iter().filter(|&&skipped| skipped).count() as u64;
        Ok(())
    }

    /// The blocks of a chunk that have been edited so far, if its other blocks follow the world's file.
    fn edit_mask(&self, at: ChunkCoord, sent: Option<&Chunk>) -> Option<EditMask> {
        let file = self.snapshot.file.as_ref()?;
        match self.snapshot.written.get(&at) {
            Some(written) => written.edit_mask.clone(),
            None => Some(EditMask {
                file_lacks_chunk: file.is_on_demand() && sent.is_none(),
                ..EditMask::default()
            }),
        }
    }

    fn read_sections(&mut self, given: &'a [SectionData]) -> Result<Chunk, WriteError> {
        let mut sections = Vec::new();
        let mut heights = BTreeSet::new();
        for (index, data) in given.iter().enumerate() {
            let mut read = || {
                data.check()?;
                if !heights.insert(data.y) {
                    return Err(WriteError::invalid(
                        "y",
                        format!("{} is the y of an earlier section too", data.y),
                    ));
                }
                let palette = data.palette.iter().enumerate().map(|(index, text)| {
                    self.block(text).map_err(|error| error.within(format_args!("palette[{index}]")))
                });
                data.build(&palette.collect::<Result<Vec<_>, _>>()?)
            };
            let section = read().map_err(|error| error.within(format_args!("sections[{index}]")))?;
            sections.extend(section.map(|section| (data.y, Arc::new(section))));
        }
        Ok(Chunk::new(sections))
    }

    fn read_nbt(&mut self, at: ChunkCoord, nbt: &[u8]) -> Result<Option<Chunk>, WriteError> {
        let Some(chunk) =
            import::chunk_from_nbt(nbt).map_err(|problem| WriteError::invalid("nbt", problem))?
        else {
            self.warn(format!("chunk {}, {} is not fully generated, and counts as unsent", at.x, at.z));
            return Ok(None);
        };
        self.unknown_blocks.extend(chunk.palettes().filter(|block| !block.is_shared()).cloned());
        Ok(Some(chunk.redefined(&self.snapshot.definitions).unwrap_or(chunk)))
    }

    fn put_chunk(
        &mut self,
        at: ChunkCoord,
        read: Result<Option<Chunk>, WriteError>,
        tag: Option<&str>,
    ) -> Result<(), WriteError> {
        let chunk = read.map_err(|error| error.within(format_args!("chunks[{}]", self.chunks_seen)))?;
        self.chunks_seen += 1;
        let mixed = chunk.iter().flat_map(Chunk::sections).filter(|(_, section)| section.palette().len() > 1);
        self.budget.spend("chunks", mixed.count() as u64)?;
        self.replace(at, chunk.map(Arc::new), tag);
        Ok(())
    }

    fn replace(&mut self, at: ChunkCoord, chunk: Option<Arc<Chunk>>, tag: Option<&str>) {
        let (old, new) =
            (self.snapshot.or_missing(self.snapshot.sent(at)), self.snapshot.or_missing(chunk.clone()));
        self.diff.chunk(at, old.as_deref(), new.as_deref());
        self.snapshot.store(at, WrittenChunk { chunk, tag: tag.map(Arc::from), edit_mask: None });
    }

    fn define(&mut self, name: &str, definition: &BlockDefinition) -> Result<(), WriteError> {
        let defined = self.snapshot.definitions.define(name, definition);
        if let Some(label) =
            defined.map_err(|error| error.within(format_args!("blocks[{}]", quoted(name))))?
        {
            let unread = self.snapshot.file.as_ref().is_some_and(|file| file.is_on_demand());
            self.redefined |=
                unread || !self.unknown_blocks.is_empty() || self.snapshot.may_name_block(&label);
            self.by_text.clear();
            self.by_state.clear();
        }
        Ok(())
    }

    fn reshape_placed_blocks(&mut self) {
        let definitions = self.snapshot.definitions.clone();
        if let Some(file) = &mut self.snapshot.file {
            *file = Arc::new(file.view(&definitions));
            self.diff.everything();
        }
        for (at, written) in &self.snapshot.written.clone() {
            if let Some(new) = written.chunk.as_ref().and_then(|chunk| chunk.redefined(&definitions)) {
                self.diff.chunk(*at, written.chunk.as_deref(), Some(&new));
                self.snapshot.store(*at, WrittenChunk { chunk: Some(Arc::new(new)), ..written.clone() });
            }
        }
    }
}
