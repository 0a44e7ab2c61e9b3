//! What rasterizing gives and carving takes: the boxes that open, close and label the space of one section.

use std::sync::Arc;

use navmesh_build::{Labels, Named};

use super::cubes::Cubes;
use crate::derived::int_aabb::IntAabb;
use crate::derived::volume_section::LabelSet;

/// With more shapes than this a section is too complex.
const MAX_SHAPES: usize = 1 << 20;
/// The labels that blocks give, by index. Named labels have the indices after these.
const BLOCK_LABELS: [Labels; 4] = [Labels::LAVA, Labels::HAZARD, Labels::DOOR, Labels::SUBMERGED];

/// On each axis, the sorted coordinates of the planes that cut a box into cells.
pub(super) type GridLines = [Vec<i16>; 3];

/// What a shape does to the space that it covers. Roles apply in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Opens,
    Closes,
    /// Gives it the label with this index.
    Labels(u32),
}

impl Role {
    pub const LAVA: Self = Self::Labels(0);
    pub const HAZARD: Self = Self::Labels(1);
    pub const DOOR: Self = Self::Labels(2);
    pub const SUBMERGED: Self = Self::Labels(3);
}

/// A label that users name.
#[derive(PartialEq)]
enum Name {
    Modifier(Arc<str>),
    /// That of a block without boxes.
    Block(Arc<str>),
}

/// A box of positions of the feet.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub role: Role,
    pub bounds: IntAabb,
}

#[derive(Default)]
pub(super) struct Shapes {
    /// Whole blocks, as bits.
    pub cubes: Vec<Cubes>,
    /// All that is no whole block, sorted by role.
    pub boxes: Vec<Shape>,
    /// Whether boxes stand in for a rotated part.
    pub is_approximate: bool,
    names: Vec<Name>,
}

impl Shapes {
    pub fn are_too_many(&self) -> bool {
        self.boxes.len() > MAX_SHAPES
    }

    /// The role that gives a modifier's label.
    pub fn modifier_role(&mut self, label: &Arc<str>) -> Role {
        self.role_of(Name::Modifier(label.clone()))
    }

    /// The role that gives a block's name.
    pub fn block_role(&mut self, name: &Arc<str>) -> Role {
        self.role_of(Name::Block(name.clone()))
    }

    fn role_of(&mut self, name: Name) -> Role {
        let index = self.names.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        });
        Role::Labels((BLOCK_LABELS.len() + index) as u32)
    }

    /// The labels with these indices, added to those of the air or the water itself.
    pub fn label_set(&self, medium: Labels, indices: &[u32]) -> LabelSet {
        let mut set = LabelSet { built_in: medium, named: Named::default() };
        for index in indices.iter().map(|&index| index as usize) {
            match BLOCK_LABELS.get(index) {
                Some(&labels) => set.built_in = set.built_in.with(labels),
                None => match &self.names[index - BLOCK_LABELS.len()] {
                    Name::Modifier(label) => set.named.modifiers.push(label.clone()),
                    Name::Block(name) => set.named.blocks.push(name.clone()),
                },
            }
        }
        set.named.modifiers.sort();
        set.named.blocks.sort();
        set
    }
}
