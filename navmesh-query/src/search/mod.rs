//! Searches over polygons and components.

mod closest;
mod corridor;
mod funnel;
mod goal;
mod reach;

pub(crate) use closest::closest_place;
pub(crate) use corridor::{Corridor, Outcome, Search, Step};
pub(crate) use goal::{Ball, Goal};
pub(crate) use reach::Reachability;
