//! What a block is to a body: collision boxes and a few flags.
//!
//! A state string (`state`) is looked up in Minecraft's table (`table`, `vanilla`). An unknown block takes the shape of
//! its family (`family`), and a game's own definition (`custom`) overrides both.

mod custom;
mod family;
mod pattern;
mod shift;
mod state;
mod table;
mod vanilla;

use std::sync::{Arc, LazyLock};

pub use custom::{BlockDefinition, Fluid, definition_key};
pub(crate) use custom::{Definitions, SeenNames};
pub use pattern::{NamePattern, fits_pattern};
pub use shift::Shift;
pub(crate) use state::State;
pub use state::block_label;
use table::TABLE;

use crate::error::quoted;

/// Lengths inside a block are in 1/160, which holds sixteenths, 1/32 and 0.05 exactly.
pub const UNIT: i32 = 160;

/// A collision box in [`UNIT`]s from the block's lowest corner: x and z in -40..=200, y in -40..=240.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cuboid {
    pub min: [i16; 3],
    pub max: [i16; 3],
}

impl Cuboid {
    /// The whole block.
    pub const FULL: Self = Self { min: [0; 3], max: [UNIT as i16; 3] };
}

/// The bits of [`Block::flags`].
pub mod flag {
    pub const WATER: u16 = 1;
    pub const LAVA: u16 = 1 << 1;
    /// Overlapping the cell hurts.
    pub const HAZARD: u16 = 1 << 2;
    /// Standing on it hurts.
    pub const HOT_FLOOR: u16 = 1 << 3;
    pub const CLIMBABLE: u16 = 1 << 4;
    /// Scaffolding: it has no boxes, and its top is a floor.
    pub const PLATFORM: u16 = 1 << 5;
    /// A closed door or gate that opens by hand.
    pub const DOOR: u16 = 1 << 6;
    pub const LADDER: u16 = 1 << 7;
    /// Climbable when it is on top of a ladder with the same `facing`.
    pub const OPEN_TRAPDOOR: u16 = 1 << 8;
    /// Lava fills the inside of it: see [`Block::lava`](super::Block::lava).
    pub const LAVA_CAULDRON: u16 = 1 << 9;
    /// Bamboo, which is [shifted](super::Block::shift) by up to a quarter block from the middle of its cell.
    pub const STALK: u16 = 1 << 10;
    /// Pointed dripstone or a sulfur spike, which is shifted by up to an eighth.
    pub const SPELEOTHEM: u16 = 1 << 11;
    /// The point of a stalagmite. No fall higher than a step may end on it.
    pub const SPIKE: u16 = 1 << 12;
    /// A closed iron door or trapdoor, which no hand opens.
    pub const NEEDS_POWER: u16 = 1 << 13;
    /// A closed trapdoor. It is a hatch when it is on top of a ladder with the same `facing`.
    pub const SHUT_TRAPDOOR: u16 = 1 << 14;
    /// All that some body may open.
    pub const SHUT: u16 = DOOR | NEEDS_POWER | SHUT_TRAPDOOR;
}

/// One block state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The state in full, which reads back as this block.
    pub state: Box<str>,
    /// The label: the name without `minecraft:`.
    pub name: Arc<str>,
    /// The collision boxes, before the block's [shift](Self::shift).
    pub boxes: Box<[Cuboid]>,
    /// The boxes once it has been opened, if it is [shut](flag::SHUT).
    pub open_boxes: Box<[Cuboid]>,
    /// Bits from [`flag`].
    pub flags: u16,
    /// 1 to 4 for a ladder or a trapdoor that faces north, south, west or east; else 0.
    pub facing: u8,
}

/// The block that a state string stands for, and what was not understood of it.
pub(crate) struct ParsedBlock {
    pub block: Arc<Block>,
    /// Whether Minecraft has a block of that name.
    pub known: bool,
    /// The first property that the block does not have, or not with that value.
    pub ignored: Option<String>,
}

static AIR: LazyLock<Arc<Block>> = LazyLock::new(|| {
    Arc::new(Block {
        state: "minecraft:air".into(),
        name: "air".into(),
        boxes: Box::default(),
        open_boxes: Box::default(),
        flags: 0,
        facing: 0,
    })
});

impl Block {
    /// Air, which also stands for cave air and void air.
    pub fn air() -> &'static Arc<Block> {
        &AIR
    }

    /// Whether it is [`Block::air`].
    pub fn is_air(&self) -> bool {
        std::ptr::eq(self, &**AIR)
    }

    /// Whether it collides as exactly one full cube.
    pub fn is_solid(&self) -> bool {
        *self.boxes == [Cuboid::FULL]
    }

    /// Whether a body can be inside it, and it has a name of its own: it is no air, and no bare fluid.
    #[inline]
    pub fn is_passable(&self) -> bool {
        self.boxes.is_empty() && !self.is_air() && !matches!(&*self.name, "water" | "lava")
    }

    /// Whether it has partial boxes, or any flag other than water.
    pub fn is_special(&self) -> bool {
        self.flags & !flag::WATER != 0 || !(self.boxes.is_empty() || self.is_solid())
    }

    /// Whether a box of it reaches into another column, as the rod of a piston's head does.
    pub fn sticks_out(&self) -> bool {
        let is_out =
            |cuboid: &Cuboid| [0, 2].iter().any(|&i| cuboid.min[i] < 0 || i32::from(cuboid.max[i]) > UNIT);
        self.boxes.iter().chain(&self.open_boxes).any(is_out)
    }

    /// Whether they differ at most in their names. A body may choose by name what it opens, so there the name counts.
    pub(crate) fn same_shape(&self, other: &Block) -> bool {
        (self.flags, self.facing) == (other.flags, other.facing)
            && self.boxes == other.boxes
            && self.open_boxes == other.open_boxes
            && (self.flags & flag::SHUT == 0 || self.name == other.name)
    }

    /// The part of its cell that lava fills.
    #[inline]
    pub fn lava(&self) -> Option<Cuboid> {
        const IN_CAULDRON: Cuboid = Cuboid { min: [20, 40, 20], max: [140, 150, 140] };
        if self.flags & flag::LAVA != 0 {
            return Some(Cuboid::FULL);
        }
        (self.flags & flag::LAVA_CAULDRON != 0).then_some(IN_CAULDRON)
    }

    /// Minecraft's block for a state. An unknown one keeps its name and its properties, and is shaped like its
    /// family or else is a full cube.
    pub(crate) fn read(state: &State) -> ParsedBlock {
        if state.name() == "air" {
            return ParsedBlock { block: Self::air().clone(), known: true, ignored: None };
        }
        if let Some(block_type) = TABLE.block_type(state.name()) {
            return vanilla::read(block_type, state);
        }
        let mut block = match family::model_of(state) {
            Some(model) => Arc::unwrap_or_clone(vanilla::read(model, state).block),
            None => Self {
                boxes: [Cuboid::FULL].into(),
                open_boxes: [Cuboid::FULL].into(),
                ..Self::clone(Self::air())
            },
        };
        block.state = state.to_string().into();
        block.name = state.name().into();
        ParsedBlock { block: Arc::new(block), known: false, ignored: None }
    }

    /// The warning about a block that is neither Minecraft's nor defined.
    pub(crate) fn unknown_warning(&self) -> String {
        let model = State::parse(&self.state).ok().and_then(|state| family::model_of(&state));
        let shape =
            model.map_or("taken as a full cube".into(), |model| format!("shaped like {}", model.name));
        format!("{} is an unknown block, {shape}", quoted(&self.name))
    }

    /// Whether the block is the table's own, so that holding it costs no memory.
    pub(crate) fn is_shared(&self) -> bool {
        self.state.starts_with("minecraft:")
    }
}

/// Whether Minecraft has a block with this label.
pub(crate) fn is_minecraft_name(label: &str) -> bool {
    TABLE.block_type(label).is_some()
}

/// The labels of Minecraft's blocks, in no order.
pub fn minecraft_names() -> impl Iterator<Item = &'static str> {
    TABLE.block_types().map(|block_type| &*block_type.name)
}
