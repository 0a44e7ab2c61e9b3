//!

pub mod catch_up;
pub mod crowd;
pub mod file_watch;
pub mod hosted;
pub mod live_save;
pub mod quota;
pub mod registry;
pub mod replica;
pub mod runtime;
pub mod startup;
pub mod watched_paths;
pub mod writer;
