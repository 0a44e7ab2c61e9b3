//! The route table. Each file lists its routes beside their handlers.

pub mod agents;
pub mod batch;
pub mod chunks;
pub mod edits;
pub mod events;
pub mod operations;
pub mod parts;
pub mod paths;
pub mod repro;
pub mod sections;
pub mod warm;
pub mod worlds;

use crate::http::route::Route;

pub fn all() -> Vec<Route> {
    let tables = [
        worlds::routes,
        chunks::routes,
        edits::routes,
        parts::routes,
        warm::routes,
        crate::api::query::routes,
        batch::routes,
        repro::routes,
        paths::routes,
        events::routes,
        agents::routes,
        operations::routes,
        crate::viewer::routes,
    ];
    tables.into_iter().flat_map(|routes| routes()).collect()
}
