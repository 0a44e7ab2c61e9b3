//!

pub mod freshness;
pub mod query;
pub mod routes;
