//! The route table. Each file lists its routes beside their handlers. The viewer adds its own.

mod agents;
mod batch;
mod chunks;
mod edits;
mod events;
mod operations;
mod parts;
mod paths;
mod read_back;
mod repro;
mod sections;
mod warm;
pub mod worlds;

use super::call::Route;

pub fn all() -> Vec<Route> {
    let tables = [
        worlds::routes,
        chunks::routes,
        edits::routes,
        parts::routes,
        read_back::routes,
        warm::routes,
        crate::api::query::routes,
        batch::routes,
        repro::routes,
        paths::routes,
        events::routes,
        agents::routes,
        operations::routes,
    ];
    tables.into_iter().flat_map(|routes| routes()).collect()
}
