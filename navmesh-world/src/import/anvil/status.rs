//! A chunk's status: how far the game has got with generating it.

use crate::import::nbt::Tag;

/// The statuses after which the generator places no more blocks, under their names from 1.13 on. An upgrade leaves
/// a chunk at one of the last four until the game next loads it.
const FINISHED: [&str; 7] =
    ["full", "fullchunk", "postprocessed", "spawn", "mobs_spawned", "heightmaps", "finalized"];

pub(super) fn is_finished(status: &str) -> bool {
    FINISHED.contains(&status.trim_start_matches("minecraft:"))
}

/// The status that a chunk's blocks have reached.
///
/// An upgrade that adds terrain to an old chunk (retrogen) sets the chunk's own status back, and keeps the one that
/// it had as `target_status`.
pub(super) fn reached<'a>(own: Option<Tag<'a>>, retrogen: Option<Tag<'a>>) -> Result<&'a str, String> {
    // Some editors write no status; they write only finished chunks.
    let own = own.map_or(Some("full"), Tag::text).ok_or("its status is not a string")?;
    let target = retrogen.and_then(|retrogen| retrogen.get("target_status")?.text());
    Ok(target.filter(|_| !is_finished(own)).unwrap_or(own))
}
