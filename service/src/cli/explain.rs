//! `voxnav explain`.

use super::trip::TripFlags;
use super::{Failure, print};
use crate::api::query::explain::Explain;
use crate::repro::Request;

pub fn run(flags: TripFlags) -> Result<(), Failure> {
    let outing = flags.open()?;
    let Request { from, to, within, options } = outing.request.clone();
    print(&serde_json::to_string(&outing.ask(Explain { from, to, within, options }.into())?)?)
}
