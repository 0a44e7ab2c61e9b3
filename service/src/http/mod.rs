//! HTTP, from the socket to a handler and back. `stack` shows all that a request passes through.

pub mod access;
pub mod body;
pub mod budget;
pub mod call;
pub mod logging;
pub mod middleware;
pub mod openapi;
pub mod route;
pub mod server;
pub mod socket;
