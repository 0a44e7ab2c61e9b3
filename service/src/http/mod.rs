//! HTTP transport, from the socket to a handler and back. It knows nothing of worlds or navmeshes: handlers
//! get the application's state as a type parameter.
//!
//! A request is accepted in `server`, passes through `middleware`, and reaches the handler of its `route` as
//! a `call`.

pub mod access;
mod body;
pub mod budget;
pub mod call;
pub mod logging;
mod middleware;
pub mod openapi;
pub mod route;
pub mod server;
mod socket;
pub mod state;
