//! Minecraft's blocks, from the generated `data/blocks.txt`, whose header gives the format.

use std::sync::{Arc, LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::{Block, Cuboid};

pub(super) static TABLE: LazyLock<Table> =
    LazyLock::new(|| Table::parse(include_str!("../../data/blocks.txt")));

/// Every block state of Minecraft, with its collision shape.
#[derive(Default)]
pub(super) struct Table {
    /// The distinct collision shapes.
    shapes: Vec<Box<[Cuboid]>>,
    /// Indices into `shapes`, by state. A list that is shorter than its block's states repeats.
    shape_lists: Vec<Vec<usize>>,
    block_types: FxHashMap<&'static str, BlockType>,
}

/// A block with all its states. They are numbered in mixed radix, with a digit for each property.
pub(super) struct BlockType {
    pub name: Arc<str>,
    /// The number of the default state.
    pub default: usize,
    pub properties: Vec<Property>,
    /// Each state's block, made when it is first met.
    pub states: Box<[OnceLock<Arc<Block>>]>,
    shape_list: usize,
}

/// A property of a block, such as `facing`.
pub(super) struct Property {
    pub name: &'static str,
    pub values: Arc<[&'static str]>,
    /// How far apart the states of two neighbouring values are.
    stride: usize,
}

impl Property {
    pub fn value(&self, state: usize) -> &'static str {
        self.values[state / self.stride % self.values.len()]
    }

    /// The state that differs from `state` in having `value`.
    pub fn set(&self, state: usize, value: &str) -> Option<usize> {
        let new = self.values.iter().position(|known| *known == value)?;
        let old = state / self.stride % self.values.len();
        Some(state - old * self.stride + new * self.stride)
    }
}

impl BlockType {
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }
}

impl Table {
    pub fn block_type(&self, name: &str) -> Option<&BlockType> {
        self.block_types.get(name)
    }

    pub fn boxes(&self, block_type: &BlockType, state: usize) -> &[Cuboid] {
        let list = &self.shape_lists[block_type.shape_list];
        &self.shapes[list[state % list.len()]]
    }

    /// Whether some value of a property gives a block another shape than its default state has.
    pub fn shapes_differ(&self, block_type: &BlockType, property: &Property) -> bool {
        let mut states = property.values.iter().filter_map(|value| property.set(block_type.default, value));
        states.any(|state| self.boxes(block_type, state) != self.boxes(block_type, block_type.default))
    }

    pub fn block_types(&self) -> impl Iterator<Item = &BlockType> {
        self.block_types.values()
    }

    fn parse(text: &'static str) -> Self {
        let mut table = Self::default();
        let mut properties: Vec<(&str, Arc<[&str]>)> = Vec::new();
        for line in text.lines() {
            let words: Vec<&str> = line.split(' ').collect();
            match words[..] {
                ["s", ref boxes @ ..] => table.shapes.push(boxes.iter().map(|word| cuboid(word)).collect()),
                ["p", name, ref values @ ..] => properties.push((name, values.into())),
                ["l", ref runs @ ..] => {
                    table.shape_lists.push(runs.iter().flat_map(|word| expand_run(word)).collect())
                }
                ["b", name, default, list, ref own @ ..] => {
                    let mut stride = 1;
                    let own = own.iter().rev().map(|word| {
                        let (name, values) = properties[number::<usize>(word)].clone();
                        let property = Property { name, values, stride };
                        stride *= property.values.len();
                        property
                    });
                    let mut properties: Vec<Property> = own.collect();
                    properties.reverse();
                    let block_type = BlockType {
                        name: name.into(),
                        default: number(default),
                        properties,
                        states: (0..stride).map(|_| OnceLock::new()).collect(),
                        shape_list: number(list),
                    };
                    table.block_types.insert(name, block_type);
                }
                _ => {}
            }
        }
        table
    }
}

fn number<T: std::str::FromStr<Err: std::fmt::Debug>>(word: &str) -> T {
    word.parse().expect("the generated table holds a number here")
}

fn cuboid(word: &str) -> Cuboid {
    let sides: Vec<i16> = word.split(',').map(number).collect();
    Cuboid { min: [sides[0], sides[1], sides[2]], max: [sides[3], sides[4], sides[5]] }
}

/// Expands `shape*count`, the run-length code of a shape list.
fn expand_run(word: &str) -> impl Iterator<Item = usize> + use<> {
    let (shape, count) = word.split_once('*').unwrap_or((word, "1"));
    std::iter::repeat_n(number::<usize>(shape), number(count))
}
