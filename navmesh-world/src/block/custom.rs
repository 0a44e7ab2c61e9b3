//! A game's own blocks, and the names that a world has met outside Minecraft's table.

use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashSet;

use super::{Block, Cuboid, State, UNIT, flag};
use crate::error::WriteError;
use crate::persistent::Sorted;

const MAX_BOXES: usize = 64;
/// Past this many names, a world stops listing them and takes any label for a possible block.
const MAX_SEEN: usize = 16_384;

/// What fills a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fluid {
    /// Ground in it has the label `water`.
    Water,
    /// Ground in it has the label `lava`.
    Lava,
}

/// A game's own block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlockDefinition {
    /// Up to 64 collision boxes as `[x0, y0, z0, x1, y1, z1]`, where the block's cell is 0 to 1. They may
    /// reach from -0.25 to 1.25, and up to 1.5 on y, and are rounded outward to 1/160.
    pub boxes: Vec<[f64; 6]>,
    /// Whether it is climbed like a ladder.
    pub climbable: bool,
    /// What fills it.
    pub fluid: Option<Fluid>,
    /// Whether being in it or standing on it hurts.
    pub hazard: bool,
    /// Whether it is a closed door that opens by hand. Once open it has no boxes.
    pub door: bool,
}

impl BlockDefinition {
    /// A dry, harmless block with these collision boxes.
    pub fn new(boxes: impl Into<Vec<[f64; 6]>>) -> Self {
        Self { boxes: boxes.into(), climbable: false, fluid: None, hazard: false, door: false }
    }

    fn check(&self) -> Result<(), WriteError> {
        if self.boxes.len() > MAX_BOXES {
            return Err(WriteError::TooLarge {
                field: "boxes".into(),
                unit: "boxes",
                value: self.boxes.len() as u64,
                limit: MAX_BOXES as u64,
            });
        }
        for (index, sides) in self.boxes.iter().enumerate() {
            for (axis, (name, most)) in [("x", 1.25), ("y", 1.5), ("z", 1.25)].into_iter().enumerate() {
                let (low, high) = (sides[axis], sides[axis + 3]);
                if !(-0.25 <= low && low <= high && high <= most) {
                    let problem =
                        format!("{name} runs from {low:?} to {high:?}, and must rise within -0.25 to {most}");
                    return Err(WriteError::invalid(format!("boxes[{index}]"), problem));
                }
            }
        }
        Ok(())
    }

    /// `block`, with this definition's boxes and flags.
    fn shape(&self, block: &Block) -> Block {
        // 0.1 is not quite 16 units, least of all after a trip through a 32-bit float.
        const SLACK: f64 = 1e-3;
        let round = |sides: &[f64; 6]| Cuboid {
            min: std::array::from_fn(|axis| (sides[axis] * f64::from(UNIT) + SLACK).floor() as i16),
            max: std::array::from_fn(|axis| (sides[axis + 3] * f64::from(UNIT) - SLACK).ceil() as i16),
        };
        let has_volume = |cuboid: &Cuboid| (0..3).all(|axis| cuboid.min[axis] < cuboid.max[axis]);
        let boxes: Box<[Cuboid]> = self.boxes.iter().map(round).filter(has_volume).collect();
        let flags = [
            (self.climbable, flag::CLIMBABLE),
            (self.fluid == Some(Fluid::Water), flag::WATER),
            (self.fluid == Some(Fluid::Lava), flag::LAVA),
            (self.hazard, flag::HAZARD),
            (self.hazard && !boxes.is_empty(), flag::HOT_FLOOR),
            (self.door, flag::DOOR),
        ];
        Block {
            state: block.state.clone(),
            name: block.name.clone(),
            open_boxes: if self.door { Box::default() } else { boxes.clone() },
            boxes,
            flags: flags.iter().filter(|(on, _)| *on).map(|(_, bit)| bit).sum(),
            facing: 0,
        }
    }
}

/// The name or the state that a key of a definition stands for, which is the same for all its spellings.
pub fn definition_key(text: &str) -> Option<String> {
    let state = State::parse(text).ok()?;
    Some(key_of(&state, &Block::read(&state).block).to_owned())
}

fn key_of<'a>(given: &State, block: &'a Block) -> &'a str {
    if given.properties().next().is_some() { &block.state } else { &block.name }
}

/// A world's definitions, each for a name or for one state, which then wins over its name's.
#[derive(Clone, Default)]
pub(crate) struct Definitions(Sorted<Box<str>, Defined>);

struct Defined {
    definition: BlockDefinition,
    /// The key's own state, shaped by the definition.
    shaped: Arc<Block>,
}

impl Definitions {
    /// Adds or replaces one. Gives the block's label if that changed anything.
    pub fn define(
        &mut self,
        key: &str,
        definition: &BlockDefinition,
    ) -> Result<Option<Arc<str>>, WriteError> {
        let state = State::parse(key).map_err(|problem| WriteError::invalid("", problem))?;
        definition.check()?;
        let block = Block::read(&state).block;
        let shaped = Arc::new(definition.shape(&block));
        if block.is_air() {
            let same = shaped.same_shape(&block);
            return if same { Ok(None) } else { Err(WriteError::invalid("", "air cannot be redefined")) };
        }
        let key = key_of(&state, &block);
        if self.0.get(key).is_some_and(|old| old.shaped == shaped) {
            return Ok(None);
        }
        self.0.insert_mut(key.into(), Defined { definition: definition.clone(), shaped });
        Ok(Some(block.name.clone()))
    }

    /// The block as it is defined, if it is.
    pub fn apply(&self, block: &Block) -> Option<Arc<Block>> {
        let Defined { definition, shaped } =
            self.0.get(&*block.state).or_else(|| self.0.get(&*block.name))?;
        Some(if shaped.state == block.state { shaped.clone() } else { Arc::new(definition.shape(block)) })
    }

    pub fn has(&self, label: &str) -> bool {
        self.0.contains_key(label)
    }

    pub fn len(&self) -> usize {
        self.0.size()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &BlockDefinition)> {
        self.0.iter().map(|(key, defined)| (&**key, &defined.definition))
    }
}

/// Names outside Minecraft's table that any snapshot of a world has held. It only grows, up to a bound.
#[derive(Default)]
pub(crate) struct SeenNames(RwLock<FxHashSet<Arc<str>>>);

impl SeenNames {
    pub fn note(&self, name: &Arc<str>) {
        if !self.may_hold(name) {
            self.0.write().insert(name.clone());
        }
    }

    pub fn may_hold(&self, name: &str) -> bool {
        let names = self.0.read();
        names.len() >= MAX_SEEN || names.contains(name)
    }

    pub fn copy(&self) -> Self {
        Self(RwLock::new(self.0.read().clone()))
    }

    pub fn sorted(&self) -> Vec<Arc<str>> {
        let mut names: Vec<_> = self.0.read().iter().cloned().collect();
        names.sort();
        names
    }
}
