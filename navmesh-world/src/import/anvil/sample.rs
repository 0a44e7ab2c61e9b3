//! What opening a save learns from a few of its chunks: the release that wrote it, and whether it can be used.

use std::collections::BTreeMap;

use super::chunk::{Decoded, Unreadable};
use super::region::HEADER_BYTES;
use super::{AnvilSave, Region};
use crate::error::OpenError;
use crate::error::quoted;

/// The first chunks to be tried are spread evenly: so many in each of so many regions.
pub(super) const SPREAD: usize = 16;
/// The search for a finished chunk ends after so many unfinished ones, or so many that cannot be read.
const MAX_UNFINISHED: usize = 4096;
const MAX_UNREADABLE: usize = SPREAD * SPREAD;
/// The most statuses that a warning names.
const MAX_STATUSES: usize = 16;

/// The chunks that were tried and cannot be used.
#[derive(Default)]
struct Unusable {
    unfinished: usize,
    by_status: BTreeMap<String, usize>,
    unreadable: usize,
    first_damage: Option<String>,
    /// Set by a chunk of a kind that is never read.
    refusal: Option<Unreadable>,
}

impl AnvilSave {
    /// Looks for one finished chunk. A save whose chunks are of a kind that is never read is refused. Any other
    /// without a usable chunk opens with a warning, since a running game may yet finish some.
    pub(super) fn sampled(mut self) -> Result<Self, OpenError> {
        let mut unusable = Unusable::default();
        let mut data_version = None;
        let mut is_exhaustive = true;
        let finished = self.sample_order().find_map(|(region, local_index)| {
            if unusable.unfinished == MAX_UNFINISHED || unusable.unreadable == MAX_UNREADABLE {
                is_exhaustive = false;
                return Some(false);
            }
            match region.read(local_index).decoded {
                Ok(Some(Decoded { chunk, status, data_version: version, .. })) => {
                    data_version = version;
                    if chunk.is_some() {
                        return Some(true);
                    }
                    unusable.note_unfinished(&status);
                }
                Ok(None) => {}
                Err(why) => unusable.note_unreadable(why),
            }
            None
        });
        self.data_version = data_version;
        if finished == Some(true) {
            return Ok(self);
        }
        if let Some(kind) = unusable.refusal.as_ref().filter(|_| unusable.unfinished == 0) {
            return Err(OpenError::Unsupported { path: self.path, reason: kind.to_string() });
        }
        let tried = unusable.unfinished + unusable.unreadable;
        let among = if is_exhaustive { String::new() } else { format!(" among the {tried} that were tried") };
        self.warn(format!("{} has no usable chunk{among}: {}", self.path.display(), unusable.reasons()));
        Ok(self)
    }

    /// Every listed chunk once. An upgraded save keeps old chunks where nobody has been since, so the newest files
    /// come first.
    fn sample_order(&self) -> impl Iterator<Item = (&Region, usize)> {
        let mut regions: Vec<&Region> = self.regions.iter().map(|region| &**region).collect();
        regions.retain(|region| region.state.is_some_and(|state| state.bytes >= HEADER_BYTES));
        regions.sort_by_key(|region| std::cmp::Reverse(region.state.map(|state| state.modified)));
        let marked = move |(rank, region)| {
            let index = self.index(region);
            let step = index.local_indices().count().div_ceil(SPREAD).max(1);
            let local_indices = index.local_indices().enumerate();
            local_indices.map(move |(number, local_index)| {
                (rank < SPREAD && number % step == 0, (region, local_index))
            })
        };
        let spread = regions.clone().into_iter().enumerate().take(SPREAD).flat_map(marked);
        let rest = regions.into_iter().enumerate().flat_map(marked);
        let spread = spread.filter(|(is_spread, _)| *is_spread);
        spread.chain(rest.filter(|(is_spread, _)| !is_spread)).map(|(_, place)| place)
    }
}

impl Unusable {
    fn note_unfinished(&mut self, status: &str) {
        self.unfinished += 1;
        *self.by_status.entry(quoted(status)).or_default() += 1;
    }

    fn note_unreadable(&mut self, why: Unreadable) {
        self.unreadable += 1;
        match why {
            Unreadable::Damaged(reason) => drop(self.first_damage.get_or_insert(reason)),
            kind @ (Unreadable::Legacy | Unreadable::NotTerrain) => self.refusal = Some(kind),
        }
    }

    fn reasons(&self) -> String {
        let mut reasons = Vec::new();
        if self.unfinished > 0 {
            let statuses = self.by_status.iter().take(MAX_STATUSES);
            let statuses: Vec<_> = statuses.map(|(status, count)| format!("{status} ({count})")).collect();
            reasons.push(format!(
                "the game has not finished generating chunks with the status {}, and does so when a player comes \
                 near them",
                statuses.join(", ")
            ));
        }
        if let Some(example) = self.refusal.as_ref().map(Unreadable::to_string).or(self.first_damage.clone())
        {
            reasons.push(format!("some are damaged ({}), such as one where {example}", self.unreadable));
        }
        if reasons.is_empty() { "its region files list none".into() } else { reasons.join("; ") }
    }
}
