//! `voxnav find`: prints one path as `compute` answers it, and draws it if asked.

use std::path::PathBuf;

use clap::Args;
use navmesh_query::Status;

use super::console::{note, print};
use super::map;
use super::trip::TripFlags;
use crate::api::query::Answer;
use crate::api::query::paths::Compute;
use crate::error::{Failure, excerpt};
use crate::repro::PathRequest;
use crate::repro::file::Header;
use crate::wire::position::Targets;

#[derive(Args)]
pub struct Flags {
    /// Draw the path over a map of the world from above
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[command(flatten)]
    trip: TripFlags,
}

pub fn run(Flags { png, trip }: Flags) -> Result<(), Failure> {
    let loaded = trip.open()?;
    let PathRequest { from, to, within, in_sight, options } = loaded.request.clone();
    let answered = loaded.run(Compute { from, to: to.clone(), within, in_sight, options }.into())?;
    print(&serde_json::to_string(&answered)?)?;
    let Answer::Compute(path) = &answered.answer else { return Ok(()) };
    if let Some(Header { answer: Some(recorded), release, .. }) = &loaded.replays {
        let verb = if recorded.matches(path.outcome.status, &path.waypoints) { "is" } else { "differs from" };
        let release = excerpt(release);
        let status = excerpt(&recorded.status);
        note(&format!("this {verb} the answer that release {release} recorded, with the status {status}"));
    }
    if path.outcome.status != Status::Success.name() {
        let status = path.outcome.status;
        note(&format!("hint: the status is {status}; to learn why, give the same trip to voxnav explain"));
    }
    let targets = match to {
        Targets::One(only) => vec![only],
        Targets::Many(all) => all,
    };
    png.map_or(Ok(()), |file| map::draw(&loaded.world, from, &targets, &path.waypoints).save(&file))
}
