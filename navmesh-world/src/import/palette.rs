//! Block palettes in NBT, and indices packed into longs, which most of Minecraft's formats share.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::nbt::Tag;
use crate::block::{Block, State};

/// The first data version with block states (17w47a, before 1.13).
pub(super) const FLATTENING: i32 = 1451;
/// The bounds of each thread's memory of palette entries.
const MEMO_ENTRIES: usize = 4096;
const MEMO_ENTRY_BYTES: usize = 512;

pub(super) fn block(text: &str) -> Result<Arc<Block>, String> {
    Ok(Block::read(&State::parse(text)?).block)
}

/// Reads a list of at most `limit` block states.
pub(super) fn read(list: Tag, limit: usize) -> Result<Vec<Arc<Block>>, String> {
    // A save repeats a few hundred entries byte for byte, so each is interpreted once.
    type Memo = FxHashMap<Box<[u8]>, Arc<Block>>;
    thread_local!(static MEMO: RefCell<Memo> = RefCell::default());
    MEMO.with_borrow_mut(|memo| {
        let mut palette = Vec::new();
        for tag in list.items().ok_or("its palette is not a list")? {
            if palette.len() == limit {
                return Err(format!("its palette has more than the limit of {limit} blocks"));
            }
            let key = Some(tag.encoded()).filter(|key| tag.is_compound() && key.len() <= MEMO_ENTRY_BYTES);
            if let Some(block) = key.and_then(|key| memo.get(key)) {
                palette.push(block.clone());
                continue;
            }
            let block = entry(tag).map_err(|why| format!("palette entry {}: {why}", palette.len()))?;
            if memo.len() == MEMO_ENTRIES {
                memo.clear();
            }
            memo.extend(key.map(|key| (key.into(), block.clone())));
            palette.push(block);
        }
        Ok(palette)
    })
}

/// `{Name, Properties}`; or, in later saves, a string, `{"": name}` or `{id, properties}`.
fn entry(tag: Tag) -> Result<Arc<Block>, String> {
    let [name, id, bare, properties, lower] = tag.fields(["Name", "id", "", "Properties", "properties"]);
    // The later forms leave out what is as in the block's default state. The first lists it, if the game wrote it.
    let omits_defaults = name.is_none();
    let block = |text: &str| match omits_defaults {
        true => block(&State::parse(text)?.with_default_sides().to_string()),
        false => block(text),
    };
    let name = name.or(id).or(bare).unwrap_or(tag).text().ok_or("it has no name")?;
    let mut pairs = Vec::new();
    for (key, value) in properties.or(lower).into_iter().flat_map(Tag::entries).take(256) {
        let value = value.text().map(str::to_owned).or_else(|| Some(value.int()?.to_string()));
        pairs.push(format!(
            "{}={}",
            String::from_utf8_lossy(key),
            value.ok_or("a property is not a string")?
        ));
    }
    if pairs.is_empty() {
        return block(name);
    }
    // The odd properties of a mod's block need not cost the chunk.
    block(&format!("{name}[{}]", pairs.join(",")))
        .or_else(|why| block(name).ok().filter(|bare| !bare.is_shared()).ok_or(why))
}

/// The bits that an index into a palette takes.
pub(super) fn index_bits(palette_length: usize, at_least: usize) -> usize {
    at_least.max(palette_length.next_power_of_two().ilog2() as usize)
}

/// The `index`th number of `bits` (at most 16) in longs that hold them end to end.
pub(super) fn tightly_packed(longs: &[[u8; 8]], bits: usize, index: usize) -> u16 {
    let word = index * bits / 64;
    let shift = index * bits % 64;
    let long = |at: usize| longs.get(at).map_or(0, |bytes| u64::from_be_bytes(*bytes));
    let high = if shift + bits > 64 { long(word + 1) << (64 - shift) } else { 0 };
    ((long(word) >> shift | high) & ((1 << bits) - 1)) as u16
}
