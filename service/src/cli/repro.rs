//! `voxnav repro`: writes one trip and the blocks that it needs to a file.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use navmesh_query::Limits;

use super::console::{note, note_warnings};
use super::output::{check_output, write_atomically};
use super::progress;
use super::trip::{LoadedTrip, TripFlags};
use crate::config::ServerLimits;
use crate::error::Failure;
use crate::repro::capture;

// Here `--margin` is the file's, so the option of that name has another flag.
#[derive(Args)]
#[command(mut_arg("path_margin", |flag| flag.long("path-margin")))]
pub struct Flags {
    /// The file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The least number of blocks to keep beside and below the path: 1 to 256; 16 if absent
    #[arg(long, value_name = "BLOCKS")]
    margin: Option<u32>,
    #[command(flatten)]
    trip: TripFlags,
}

pub fn run(Flags { output, margin, trip }: Flags) -> Result<(), Failure> {
    let LoadedTrip { world, request, navigator, .. } = trip.open()?;
    check_output(&output, &world)?;
    let cut = || capture(&navigator, &ServerLimits::default(), &world, request, margin, &Limits::default());
    let repro = progress::building_tiles(&navigator, cut);
    note_warnings(&world);
    let repro = repro?;
    let bytes = repro.to_bytes()?;
    write_atomically(&output, |file| Ok(file.write_all(&bytes)?))?;
    let verdict = if repro.header.verified { "gives" } else { "was not seen to give" };
    note(&format!("wrote {} bytes to {}, which {verdict} the world's answer", bytes.len(), output.display()));
    Ok(())
}
