//! `voxnav find`.

use std::path::PathBuf;

use clap::Args;

use super::trip::TripFlags;
use super::{Failure, map, note, print};
use crate::api::query::Answer;
use crate::api::query::paths::Compute;
use crate::repro::Request;
use crate::repro::file::Head;
use crate::wire::decode_error::excerpt;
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
    let outing = trip.open()?;
    let Request { from, to, within, options } = outing.request.clone();
    let answered = outing.ask(Compute { from, to: to.clone(), within, options }.into())?;
    print(&serde_json::to_string(&answered)?)?;
    let Answer::Compute(path) = &answered.answer else { return Ok(()) };
    if let Some(Head { answer: Some(recorded), release, .. }) = &outing.replays {
        let verb = if recorded.is(path.outcome.status, &path.waypoints) { "is" } else { "differs from" };
        let (release, status) = (excerpt(release), excerpt(&recorded.status));
        note(&format!("this {verb} the answer that release {release} recorded, with the status {status}"));
    }
    let targets = match to {
        Targets::One(only) => vec![only],
        Targets::Many(all) => all,
    };
    png.map_or(Ok(()), |file| map::draw(&outing.world, from, &targets, &path.waypoints).save(&file))
}
