//! What callers pass in and get back. These are plain data, and depend on no other folder.

pub mod answer;
pub mod error;
pub mod options;
pub mod request;
