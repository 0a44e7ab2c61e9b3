//! Storage: the write-ahead log that makes worlds durable, and that replicas share.
//!
//! `log` is the interface and the data model. `disk` implements it for `--data`, and `valkey` for `--log`.
//! `record` encodes one write, and `checkpoint` a whole world. Nothing here decides when to write: that is
//! the job of `worlds`.

pub mod checkpoint;
mod disk;
pub mod flags;
pub mod ids;
pub mod log;
pub mod metrics;
pub mod record;
mod valkey;
