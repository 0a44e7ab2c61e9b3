//! Patterns of block names, such as `*_leaves`.

use super::state::block_label;

/// A block's name in which `*` stands for any run of characters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamePattern(String);

impl NamePattern {
    /// As in a name, `minecraft:` is optional, and case and spaces do not matter.
    pub fn new(text: &str) -> Self {
        Self(block_label(text))
    }

    /// Whether a [`Block::name`](super::Block::name) fits.
    pub fn fits(&self, name: &str) -> bool {
        fits_pattern(name, &self.0)
    }
}

/// The same for a pattern that `block_label` has normalised. It never backtracks.
pub fn fits_pattern(name: &str, pattern: &str) -> bool {
    let Some((head, after_head)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = after_head.rsplit_once('*').unwrap_or(("", after_head));
    let inner = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    let mut pieces = middle.split('*');
    inner.and_then(|inner| pieces.try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}
