//! The hosted worlds. The `registry` maps names to worlds, and each is a `hosted::HostedWorld`.
//!
//! Readers take a world's latest snapshot without a lock. Its one `writer` applies writes within the `quota`,
//! appends them to the log, publishes the new snapshot, tells the world's `runtime` (watched paths and
//! crowd), and only then acknowledges them.
//!
//! A world also changes from outside: `replica` and `catch_up` bring in other replicas' writes, and
//! `file_watch` and `live_save` the changes to its file.

mod catch_up;
mod checkpointing;
pub mod crowd;
mod dry_run;
mod file_watch;
pub mod hosted;
mod live_save;
mod quota;
pub mod registry;
mod replica;
pub mod runtime;
mod shared;
mod startup;
pub mod watched_paths;
mod writer;

/// The name of the built-in world.
pub const DEMO: &str = "demo";
