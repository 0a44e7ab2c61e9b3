//! Parsing block state strings, such as `minecraft:oak_slab[type=top]`, in the spellings that people write.

use std::fmt;

use super::family;
use super::table::TABLE;
use super::vanilla::{SIDES, current_name, lacks_sides};
use crate::error::quoted;

/// The longest state string, in bytes.
const MAX_LENGTH: usize = 512;

/// A well-formed state: lower case, without spaces or `minecraft:`, its properties sorted.
pub(crate) struct State {
    name: String,
    properties: Vec<(String, String)>,
}

impl State {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_LENGTH {
            return Err(format!(
                "{} is {} bytes long, and the limit is {MAX_LENGTH}",
                quoted(text),
                text.len()
            ));
        }
        let malformed = |why: &str| format!("{} {why}; a block looks like oak_slab[type=top]", quoted(text));
        let plain = normalize(text);
        let (name, list) = match plain.split_once('[') {
            Some((name, rest)) => {
                (name, rest.strip_suffix(']').ok_or_else(|| malformed("does not end in ]"))?)
            }
            None => (&*plain, ""),
        };
        let name = label(name);
        if name.is_empty() {
            return Err(malformed("has no name"));
        }
        if name.contains([']', '=', ',']) || list.contains(['[', ']']) || plain.contains(char::is_control) {
            return Err(malformed("has a character out of place"));
        }
        let mut properties = Vec::new();
        for pair in list.split(',').filter(|pair| !pair.is_empty()) {
            let (key, value) =
                pair.split_once('=').ok_or_else(|| malformed("has a property without a value"))?;
            properties.push((key.to_owned(), value.to_owned()));
        }
        properties.sort();
        properties.dedup();
        if properties.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(malformed("gives one property two values"));
        }
        let state = Self { name: name.to_owned(), properties };
        // Lower case can be longer, and what is stored must read back.
        if plain.len() > MAX_LENGTH { Err(malformed("is too long in lower case")) } else { Ok(state) }
    }

    /// The state as the game means it where it leaves out default values: a fence without sides is a lone post.
    pub fn with_default_sides(mut self) -> Self {
        let block_type = TABLE.block_type(&self.name).or_else(|| family::model_of(&self));
        if block_type.is_some_and(|block_type| lacks_sides(block_type, &self)) {
            self.properties.extend(SIDES.map(|side| (side.to_owned(), "false".to_owned())));
            self.properties.sort();
        }
        self
    }

    /// The label.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.properties.iter().map(|(key, value)| (&**key, &**value))
    }
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        for (index, (key, value)) in self.properties().enumerate() {
            write!(out, "{}{key}={value}", if index == 0 { '[' } else { ',' })?;
        }
        out.write_str(if self.properties.is_empty() { "" } else { "]" })
    }
}

/// The [`Block::name`](super::Block::name) that a key of `costs` stands for.
pub fn block_label(key: &str) -> String {
    label(&normalize(key)).to_owned()
}

/// In lower case and without white space.
fn normalize(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// A block's name without `minecraft:`, as the latest release spells it.
fn label(name: &str) -> &str {
    current_name(name.trim_start_matches("minecraft:"))
}
