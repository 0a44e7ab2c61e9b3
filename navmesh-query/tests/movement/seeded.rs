//! Collecting what a random test finds, so that one run shows every kind of fault.

use std::collections::BTreeMap;

use navmesh_query::Trip;
use voxnav_fixtures::{RandomCase, Sketch};

/// Shrinking a larger world takes minutes.
const WIDEST_TO_SHRINK: i32 = 20;

/// For each kind of fault, the seeds that show it and an example.
#[derive(Default)]
pub struct Faults {
    kinds: BTreeMap<String, (Vec<u64>, String)>,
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
            (Vec::new(), format!("{trip:?}\n{:?}\n{shown}", case.walker))
        };
        self.kinds.entry(kind(&fault).to_owned()).or_insert_with(example).0.push(seed);
    }

    #[track_caller]
    pub fn assert_none(self) {
        let report: String =
            self.kinds.values().map(|(seeds, example)| format!("\n\nseeds {seeds:?}\n{example}")).collect();
        assert!(self.kinds.is_empty(), "{report}");
    }
}
