//! The route table. Each file lists its routes beside their handlers.

mod agents;
mod batch;
mod chunks;
mod edits;
mod events;
mod operation;
mod parts;
mod paths;
mod repro;
mod sections;
mod warm;
mod worlds;

pub use worlds::Summary;

use crate::http::Route;

pub fn all() -> Vec<Route> {
    let tables = [
        worlds::routes,
        chunks::routes,
        edits::routes,
        parts::routes,
        warm::routes,
        crate::query::routes,
        batch::routes,
        repro::routes,
        paths::routes,
        events::routes,
        agents::routes,
        operation::routes,
        crate::viewer::routes,
    ];
    tables.into_iter().flat_map(|routes| routes()).collect()
}
