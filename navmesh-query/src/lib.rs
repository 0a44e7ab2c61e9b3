//! Paths, reachability and rays over navmesh tiles.

mod answer;
mod error;
mod options;
mod request;

pub use answer::{Action, Path, Ray, Reach, Sight, Status, Waypoint};
pub use error::QueryError;
pub use options::Options;
pub use request::{Cancel, Limits, Scatter, Trip};
