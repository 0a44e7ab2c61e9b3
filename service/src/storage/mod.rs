//!

pub mod checkpoint;
pub mod disk;
pub mod flags;
pub mod log;
pub mod metrics;
pub mod record;
pub mod valkey;
