//! From a world and a write to the next world.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::check::{SectionBudget, check};
use super::diff::Diff;
use super::edits::{self, Edit};
use super::{Applied, Change, SectionData, Write};
use crate::block::{Block, State};
use crate::chunk::Chunk;
use crate::coords::{BlockBox, ChunkCoord};
use crate::error::quoted;
use crate::overlay::Overlay;
use crate::world::{Snapshot, Written};
use crate::{BlockDefinition, World, WriteError, import};

const MAX_WARNINGS: usize = 100;

impl World {
    /// The world after a write, one revision on. This world stays as it is, and the two share whatever the
    /// write left alone.
    pub fn apply(&self, write: &Write) -> Result<(World, Applied), WriteError> {
        check(&write.changes)?;
        let mut writer = Writer::new(&self.0);
        for run in write.changes.chunk_by(|a, b| std::mem::discriminant(a) == std::mem::discriminant(b)) {
            run.iter().try_for_each(|change| writer.take(change))?;
            writer.settle()?;
        }
        Ok(writer.finish())
    }
}

/// A write in progress. Edits, definitions and models wait in it until their run ends, and are made together.
struct Writer<'a> {
    world: Snapshot,
    diff: Diff,
    budget: SectionBudget,
    /// Blocks by the text that named them, and by their full state.
    by_text: FxHashMap<&'a str, Arc<Block>>,
    by_state: FxHashMap<Box<str>, Arc<Block>>,
    /// The blocks met that are not Minecraft's.
    foreign: Vec<Arc<Block>>,
    waiting_edits: Vec<Edit>,
    waiting_parts: BTreeSet<Arc<str>>,
    redefined: bool,
    edits_seen: usize,
    chunks_seen: usize,
    skipped: u64,
    unsent: BTreeSet<(usize, ChunkCoord)>,
    warnings: Vec<String>,
}

impl<'a> Writer<'a> {
    fn new(world: &Snapshot) -> Self {
        Self {
            world: world.clone(),
            diff: Diff::default(),
            budget: SectionBudget::default(),
            by_text: FxHashMap::default(),
            by_state: FxHashMap::default(),
            foreign: Vec::new(),
            waiting_edits: Vec::new(),
            waiting_parts: BTreeSet::new(),
            redefined: false,
            edits_seen: 0,
            chunks_seen: 0,
            skipped: 0,
            unsent: BTreeSet::new(),
            warnings: Vec::new(),
        }
    }

    fn take(&mut self, change: &'a Change) -> Result<(), WriteError> {
        match change {
            Change::Fill { min, max, block } => {
                let index = self.edits_seen;
                let block =
                    self.block(block).map_err(|error| error.within(format_args!("edits[{index}].block")))?;
                self.waiting_edits.push(Edit { blocks: BlockBox { min: *min, max: *max }, block });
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
                if std::mem::replace(&mut self.world.missing, *missing) != *missing {
                    self.diff.everything();
                }
            }
            Change::Define { name, definition } => self.define(name, definition)?,
            Change::Part { id, part } => {
                self.world.parts.set_part(id, part.as_deref(), &mut |part| self.diff.part(part))
            }
            Change::Model { id, modifier } => {
                self.waiting_parts.extend(self.world.parts.set_model(id, modifier.as_ref()).keys().cloned());
            }
            Change::Link { id, link } => {
                self.world.links.set(id, link.as_deref(), &mut |link| self.diff.blocks(link.ends()))
            }
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<(), WriteError> {
        for id in std::mem::take(&mut self.waiting_parts) {
            self.world.parts.place(&id, &mut |part| self.diff.part(part));
        }
        if std::mem::take(&mut self.redefined) {
            self.reshape_placed_blocks();
        }
        self.make_edits()
    }

    fn finish(mut self) -> (World, Applied) {
        for block in std::mem::take(&mut self.foreign) {
            self.world.seen.note(&block.name);
            if self.world.definitions.apply(&block).is_none() {
                self.warn(block.unknown_warning());
            }
        }
        let changed = self.diff.finish(&mut self.world.stamps);
        self.world.bound_stamps();
        self.world.revision += 1;
        let applied =
            Applied { skipped: self.skipped, warnings: self.warnings, changed, unsent: self.unsent };
        (World(Arc::new(self.world)), applied)
    }

    fn warn(&mut self, warning: String) {
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn block(&mut self, text: &'a str) -> Result<Arc<Block>, WriteError> {
        if let Some(block) = self.by_text.get(text) {
            return Ok(block.clone());
        }
        let reading = Block::read(&State::parse(text).map_err(|problem| WriteError::invalid("", problem))?);
        if let Some(ignored) = reading.ignored {
            self.warn(format!("{ignored}: that property is ignored"));
        }
        let block = self.by_state.entry(reading.block.state.clone()).or_insert_with(|| {
            if !reading.known {
                self.foreign.push(reading.block.clone());
            }
            self.world.definitions.apply(&reading.block).unwrap_or(reading.block)
        });
        self.by_text.insert(text, block.clone());
        Ok(block.clone())
    }

    fn make_edits(&mut self) -> Result<(), WriteError> {
        let edits = std::mem::take(&mut self.waiting_edits);
        let mut skipped = vec![false; edits.len()];
        for (at, plan) in edits::plan(&edits, &mut self.budget)? {
            let sent = self.world.sent(at);
            let Some(old) = self.world.or_missing(sent.clone()) else {
                for &index in plan.values().flatten() {
                    skipped[index] = true;
                    self.unsent.insert((self.edits_seen - edits.len() + index, at));
                }
                continue;
            };
            let overlay =
                self.overlay(at, sent.as_deref()).map(|overlay| edits::mark(overlay, at, &plan, &edits));
            if let Some(new) = edits::edit_chunk(&old, at, &plan, &edits) {
                self.diff.chunk(at, Some(&old), Some(&new));
                self.world.store(at, Written { chunk: Some(Arc::new(new)), tag: None, overlay });
            } else if sent.is_none() || overlay.is_some() {
                self.world.store(at, Written { chunk: Some(old), tag: None, overlay });
            }
        }
        self.skipped += skipped.iter().filter(|&&skipped| skipped).count() as u64;
        Ok(())
    }

    /// The blocks of a chunk that have been edited so far, if its other blocks follow the world's file.
    fn overlay(&self, at: ChunkCoord, sent: Option<&Chunk>) -> Option<Overlay> {
        let base = self.world.base.as_ref()?;
        match self.world.written.get(&at) {
            Some(written) => written.overlay.clone(),
            None => {
                Some(Overlay { lacks_ground: base.is_on_demand() && sent.is_none(), ..Overlay::default() })
            }
        }
    }

    fn read_sections(&mut self, given: &'a [SectionData]) -> Result<Chunk, WriteError> {
        let (mut sections, mut heights) = (Vec::new(), BTreeSet::new());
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
        self.foreign.extend(chunk.palettes().filter(|block| !block.is_shared()).cloned());
        Ok(Some(chunk.redefined(&self.world.definitions).unwrap_or(chunk)))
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
        let (old, new) = (self.world.or_missing(self.world.sent(at)), self.world.or_missing(chunk.clone()));
        self.diff.chunk(at, old.as_deref(), new.as_deref());
        self.world.store(at, Written { chunk, tag: tag.map(Arc::from), overlay: None });
    }

    fn define(&mut self, name: &str, definition: &BlockDefinition) -> Result<(), WriteError> {
        let defined = self.world.definitions.define(name, definition);
        if let Some(label) =
            defined.map_err(|error| error.within(format_args!("blocks[{}]", quoted(name))))?
        {
            let unread = self.world.base.as_ref().is_some_and(|base| base.is_on_demand());
            self.redefined |= unread || !self.foreign.is_empty() || self.world.may_name_block(&label);
            self.by_text.clear();
            self.by_state.clear();
        }
        Ok(())
    }

    fn reshape_placed_blocks(&mut self) {
        let definitions = self.world.definitions.clone();
        if let Some(base) = &mut self.world.base {
            *base = Arc::new(base.view(&definitions));
            self.diff.everything();
        }
        for (at, written) in &self.world.written.clone() {
            if let Some(new) = written.chunk.as_ref().and_then(|chunk| chunk.redefined(&definitions)) {
                self.diff.chunk(*at, written.chunk.as_deref(), Some(&new));
                self.world.store(*at, Written { chunk: Some(Arc::new(new)), ..written.clone() });
            }
        }
    }
}
