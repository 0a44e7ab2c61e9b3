//! `voxnav find`: prints one path as `compute` answers it, and draws it if asked.

use std::path::PathBuf;

use clap::Args;
use navmesh_query::Status;

use super::console::{note, print};
use super::map::{self, Drawn};
use super::trip::{LoadedTrip, TripFlags};
use crate::api::query::Answer;
use crate::api::query::paths::{Compute, Computed};
use crate::config::ServerLimits;
use crate::error::{Failure, excerpt};
use crate::repro::PathRequest;
use crate::repro::file::Header;
use crate::wire::position::Targets;
use crate::wire::waypoints::WaypointBody;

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
    let Some(file) = png else { return Ok(()) };
    let height = loaded.request.options.resolve(&ServerLimits::default())?.height;
    let course = course(&loaded, path)?;
    let drawn =
        Drawn { waypoints: &path.waypoints, course: course.as_ref().unwrap_or(&path.waypoints), height };
    map::draw(&loaded.world, from, &targets, &drawn).save(&file)
}

/// The same path with a waypoint at each step, so that the picture knows how deep it goes. A smooth one has enough.
fn course(loaded: &LoadedTrip, path: &Computed) -> Result<Option<Vec<WaypointBody>>, Failure> {
    let PathRequest { from, to, within, in_sight, mut options } = loaded.request.clone();
    // Asking again for a path that ran out of tiles would give another.
    if options.smooth == Some(true) || path.outcome.status == Status::TooFar.name() {
        return Ok(None);
    }
    options.steps = Some(true);
    Ok(match loaded.answer(Compute { from, to, within, in_sight, options }.into())?.answer {
        Answer::Compute(stepped) => Some(stepped.waypoints),
        _ => None,
    })
}
