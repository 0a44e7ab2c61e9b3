//! `voxnav spawns`: runs `snap` on every entry of a spawn file, and reports the verdicts.
//!
//! `json` and `table` find the entries, `fields` says which field holds which axis, and `numbers` reads the
//! coordinates. `docs/spawns.md` lists the forms that are read.

mod entry;
mod fields;
mod json;
mod numbers;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use clap::Args;
use navmesh_query::{Limits, Navigator, Options, Snap, Verdict};
use serde_json::json;

use self::entry::Entry;
use self::numbers::{Decimal, Numbers};
use super::arguments::open_world;
use super::console::{note_warnings, print};
use crate::error::Failure;

const LARGEST_FILE: u64 = 256 << 20;

#[derive(Args)]
pub struct Flags {
    /// A save folder, a region folder or file, any other supported file, or "demo"
    world: PathBuf,
    /// JSON or CSV with x, y and z. It is only read
    file: PathBuf,
    /// The file's z is the height, and its y is the world's z
    #[arg(long)]
    z_up: bool,
    /// The decimal mark, for a file in which 1,234 could mean either
    #[arg(long)]
    decimal: Option<Decimal>,
    /// Half the body's width
    #[arg(long, default_value_t = Options::default().radius)]
    radius: f64,
    /// The body's height
    #[arg(long, default_value_t = Options::default().height)]
    height: f64,
    /// Print every entry's verdict as JSON
    #[arg(long)]
    json: bool,
}

/// An entry and its verdict, whose position is in the file's axes, or why it has none.
type Checked<'a> = (&'a Entry, Result<Snap, String>);

pub fn run(flags: &Flags) -> Result<(), Failure> {
    let in_file = |why: String| format!("{}: {why}", flags.file.display());
    let entries = read_entries(&text_of(&flags.file).map_err(in_file)?).map_err(in_file)?;
    let numbers = Numbers::of(&entries, flags.decimal);
    let world = open_world(&flags.world)?;
    let mut options = Options::default();
    options.radius = flags.radius;
    options.height = flags.height;
    let mut finder = Navigator::new(0).pathfinder(&world, &options, Limits::default())?;
    let turned = |[x, y, z]: [f64; 3]| if flags.z_up { [x, z, y] } else { [x, y, z] };
    let mut check = |entry: &Entry| {
        let mut snap = finder.snap(turned(numbers.position(entry)?)).map_err(|error| error.to_string())?;
        snap.position = turned(snap.position);
        Ok(snap)
    };
    let checked: Vec<Checked> = entries.iter().map(|entry| (entry, check(entry))).collect();
    note_warnings(&world);
    print(&if flags.json { as_json(&checked) } else { report(&checked) })?;
    let mut unread = checked.iter().filter_map(|(entry, outcome)| Some((entry, outcome.as_ref().err()?)));
    match unread.next() {
        Some((entry, why)) => {
            let failed = unread.count() + 1;
            let all = checked.len();
            Err(in_file(format!("{failed} of {all} entries were not checked; {}: {why}", entry.place)).into())
        }
        None => Ok(()),
    }
}

fn read_entries(text: &str) -> Result<Vec<Entry>, String> {
    let entries = match json::first_character(text) {
        Some('{') => json::read(text)?,
        // A table's title may start with a bracket too.
        Some('[') => json::read(text).or_else(|why| table::read(text).map_err(|_| why))?,
        _ => table::read(text)?,
    };
    if entries.is_empty() { Err("it has no entry with x, y and z".into()) } else { Ok(entries) }
}

/// The file's text, with `\n` for every line end.
fn text_of(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(format!("it is larger than {LARGEST_FILE} bytes; split it"));
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err("it is a workbook or an archive; save the sheet as CSV".into());
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    // A byte-order mark overrides the guess.
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The name of an entry's verdict. Where the world has no chunk, nothing is known.
fn verdict(snap: &Snap) -> &'static str {
    if snap.missing.is_some() { "unknown" } else { snap.verdict.name() }
}

fn counts(checked: &[Checked]) -> Vec<(&'static str, usize)> {
    let names = Verdict::ALL.iter().map(|verdict| verdict.name()).chain(["unknown"]);
    let count = |name| {
        checked.iter().filter(|(_, snap)| snap.as_ref().is_ok_and(|snap| verdict(snap) == name)).count()
    };
    names.map(|name| (name, count(name))).filter(|&(name, count)| name != "unknown" || count > 0).collect()
}

fn report(checked: &[Checked]) -> String {
    let judged = checked.iter().filter(|(_, outcome)| outcome.is_ok()).count();
    let mut lines = vec![format!("{judged} {} checked", if judged == 1 { "spawn" } else { "spawns" })];
    for (name, count) in counts(checked) {
        lines.push(format!("{name:<9}{count:>8} {:>5.1}%", 100.0 * count as f64 / judged.max(1) as f64));
    }
    let findings = checked.iter().filter_map(|(entry, outcome)| {
        let finding = match outcome {
            Ok(snap) if matches!(snap.verdict, Verdict::Standing | Verdict::Buried) => return None,
            Ok(snap) => format!("{} at {}", verdict(snap), snap.position.map(|v| v.to_string()).join(", ")),
            Err(why) => format!("not checked: {why}"),
        };
        Some(format!(
            "{}{}: {finding}",
            entry.place,
            entry.name.as_ref().map(|name| format!(" {name:?}")).unwrap_or_default()
        ))
    });
    let findings: Vec<String> = findings.collect();
    lines.push(if findings.is_empty() {
        "\nNone needs a look.".into()
    } else {
        "\nThese need a look:".into()
    });
    [lines, findings].concat().join("\n")
}

fn as_json(checked: &[Checked]) -> String {
    let entries = checked.iter().map(|(entry, outcome)| match outcome {
        Ok(snap) => json!({"place": entry.place, "name": entry.name, "verdict": verdict(snap), "position": snap.position}),
        Err(why) => json!({"place": entry.place, "name": entry.name, "error": why}),
    });
    let counts: serde_json::Map<_, _> =
        counts(checked).into_iter().map(|(name, count)| (name.into(), count.into())).collect();
    json!({"counts": counts, "entries": entries.collect::<Vec<_>>()}).to_string()
}
