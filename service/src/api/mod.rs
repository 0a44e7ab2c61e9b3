//! The HTTP API: what each route takes, does and answers.
//!
//! `query` holds the queries, which a route, `/batch` and the command line all run alike. `routes` holds all
//! other routes.

pub mod call;
pub mod examples;
mod freshness;
pub mod query;
pub mod routes;
mod scrape;
