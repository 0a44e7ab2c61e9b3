//! The labels of a place, which requests cost or forbid: Recast's area ids, but as sets, and with names.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::limits::{TooComplex, at_most};

/// Five built-in labels as the low bits, and above them an index into the cluster's [`Named`] sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Labels(u16);

/// The bits of the built-in labels, and how many they are.
const BUILT_IN: u16 = (1 << BUILT_IN_BITS) - 1;
const BUILT_IN_BITS: u32 = 5;

impl Labels {
    pub const NONE: Self = Self(0);
    pub const WATER: Self = Self(1);
    pub const LAVA: Self = Self(2);
    pub const HAZARD: Self = Self(4);
    pub const DOOR: Self = Self(8);
    /// The top of the body is in water.
    pub const SUBMERGED: Self = Self(16);
    /// The most named sets of one cluster, with the empty one.
    pub(crate) const MAX_SETS: usize = 1 << (u16::BITS - BUILT_IN_BITS);

    #[inline]
    pub(crate) fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    #[inline]
    pub(crate) fn bits(self) -> u16 {
        self.0
    }

    /// Its built-in labels, as a number under 32.
    #[inline]
    pub fn built_in(self) -> usize {
        usize::from(self.0 & BUILT_IN)
    }

    /// The index of its named set. Set 0 is empty.
    #[inline]
    pub fn named(self) -> usize {
        usize::from(self.0 >> BUILT_IN_BITS)
    }

    /// The same built-in labels, with the named set that has this index.
    #[inline]
    pub(crate) fn in_set(self, index: u16) -> Self {
        Self(index << BUILT_IN_BITS).with(self)
    }

    /// Adds the built-in labels of `other`.
    #[inline]
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0 & BUILT_IN)
    }

    /// Whether it has a built-in label of `other`.
    #[inline]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 & BUILT_IN != 0
    }
}

/// The labels that users name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Named {
    /// The labels of the modifier parts here. Sorted.
    pub modifiers: Vec<Arc<str>>,
    /// The blocks that the request's costs name, and that the body stands on or is inside. Sorted.
    pub blocks: Vec<Arc<str>>,
}

/// Interns the combinations of named labels in a brick, numbering them in the order in which they are met.
pub(crate) struct LabelTable {
    sets: Vec<Named>,
    indices: FxHashMap<Named, u16>,
    /// The merges of two sets that have been worked out.
    unions: FxHashMap<(usize, usize), Labels>,
}

impl LabelTable {
    pub fn new() -> Self {
        Self { sets: vec![Named::default()], indices: FxHashMap::default(), unions: FxHashMap::default() }
    }

    pub fn modifier(&mut self, name: &Arc<str>) -> Result<Labels, TooComplex> {
        self.intern(Named { modifiers: vec![name.clone()], ..Named::default() })
    }

    pub fn block(&mut self, name: &Arc<str>) -> Result<Labels, TooComplex> {
        self.intern(Named { blocks: vec![name.clone()], ..Named::default() })
    }

    /// The labels of both.
    #[inline]
    pub fn union(&mut self, a: Labels, b: Labels) -> Result<Labels, TooComplex> {
        match (a.named(), b.named()) {
            (_, 0) => Ok(a.with(b)),
            (0, _) => Ok(b.with(a)),
            pair => Ok(self.merge(pair)?.with(a).with(b)),
        }
    }

    fn merge(&mut self, pair: (usize, usize)) -> Result<Labels, TooComplex> {
        if let Some(&known) = self.unions.get(&pair) {
            return Ok(known);
        }
        let mut set = self.sets[pair.0].clone();
        let other = &self.sets[pair.1];
        for (names, more) in [(&mut set.modifiers, &other.modifiers), (&mut set.blocks, &other.blocks)] {
            names.extend_from_slice(more);
            names.sort();
            names.dedup();
        }
        let labels = self.intern(set)?;
        self.unions.insert(pair, labels);
        Ok(labels)
    }

    fn intern(&mut self, set: Named) -> Result<Labels, TooComplex> {
        if let Some(&index) = self.indices.get(&set) {
            return Ok(Labels(index << BUILT_IN_BITS));
        }
        at_most(self.sets.len() + 1, Labels::MAX_SETS)?;
        let index = self.sets.len() as u16;
        self.sets.push(set.clone());
        self.indices.insert(set, index);
        Ok(Labels(index << BUILT_IN_BITS))
    }

    pub fn into_sets(self) -> Vec<Named> {
        self.sets
    }
}
