//! HTTP, from the socket to a handler and back. `stack` shows all that a request passes through.

mod access;
mod body;
mod budget;
mod call;
mod journal;
mod listen;
mod openapi;
mod route;
mod socket;
mod stack;

pub use access::{Access, AccessFlags};
pub use budget::Budget;
pub use call::{Call, Reply};
pub use journal::{Journal, JournalFlags};
pub use listen::{bind, serve};
pub(crate) use openapi::schema;
pub use openapi::{Schemas, document};
pub use route::Route;
