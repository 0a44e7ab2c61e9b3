//! `voxnav explain`: prints why a trip fails, as the route of that name answers.

use super::console::print;
use super::trip::TripFlags;
use crate::api::query::explain::Explain;
use crate::error::Failure;
use crate::repro::PathRequest;

pub fn run(flags: TripFlags) -> Result<(), Failure> {
    let loaded = flags.open()?;
    let PathRequest { from, to, within, in_sight, options } = loaded.request.clone();
    print(&serde_json::to_string(&loaded.run(Explain { from, to, within, in_sight, options }.into())?)?)
}
