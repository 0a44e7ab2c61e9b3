//! For the tests on random worlds: their seeds, and a collector of faults, so that one run shows every kind.

use std::collections::BTreeMap;
use std::ops::Range;

use navmesh_query::Trip;
use voxnav_fixtures::{RandomCase, Sketch};

/// Shrinking a larger world takes minutes.
const WIDEST_TO_SHRINK: i32 = 20;

/// The first `usual` seeds, unless `VOXNAV_SEEDS` names others.
pub fn seeds(usual: u64) -> Range<u64> {
    let Ok(range) = std::env::var("VOXNAV_SEEDS") else { return 0..usual };
    let ends = range.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    ends.expect("VOXNAV_SEEDS is a range such as 0..500")
}

/// [`seeds`], and some beyond the usual ones whose worlds hold a rare case.
pub fn seeds_and(usual: u64, rare: &[u64]) -> impl Iterator<Item = u64> {
    seeds(usual).chain(rare.iter().copied())
}

/// The faults that were found, by kind.
#[derive(Default)]
pub struct Faults {
    kinds: BTreeMap<String, Sightings>,
}

struct Sightings {
    seeds: Vec<u64>,
    example: String,
}

/// A fault's message up to its first figure.
fn kind(fault: &str) -> &str {
    fault.split(|c: char| c.is_ascii_digit() || c == '[').next().unwrap_or(fault)
}

impl Faults {
    /// The first of a kind becomes the example, in as little of the world as still shows it.
    pub fn add(
        &mut self,
        seed: u64,
        case: &RandomCase,
        trip: &Trip,
        fault: String,
        check: impl Fn(&Sketch) -> Result<(), String>,
    ) {
        let example = || {
            let mut shown = fault.clone();
            if case.side <= WIDEST_TO_SHRINK {
                let least = case
                    .sketch
                    .shrink(|sketch| check(sketch).is_err_and(|other| kind(&other) == kind(&fault)));
                shown = format!("{}\n{least}", check(&least).err().unwrap_or(shown));
            }
            Sightings { seeds: Vec::new(), example: format!("{trip:?}\n{:?}\n{shown}", case.walker) }
        };
        self.kinds.entry(kind(&fault).to_owned()).or_insert_with(example).seeds.push(seed);
    }

    #[track_caller]
    pub fn assert_none(self) {
        let report: String = self
            .kinds
            .values()
            .map(|Sightings { seeds, example }| format!("\n\nseeds {seeds:?}\n{example}"))
            .collect();
        assert!(self.kinds.is_empty(), "{report}");
    }
}
