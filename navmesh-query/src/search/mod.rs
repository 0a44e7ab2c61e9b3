//! Searches over polygons, over entrances and over components.

mod closest;
mod corridor;
mod fine;
mod frontier;
mod funnel;
mod gateway;
mod goal;
mod guide;
mod itinerary;
mod node;
mod outlook;
pub(crate) mod overlay;
mod reach;
mod rows;
mod shores;
mod spread;
pub(crate) mod tuning;

pub(crate) use closest::{closest_place, closest_returnable};
pub(crate) use corridor::{Corridor, Step};
pub(crate) use fine::{Outcome, Search};
pub(crate) use goal::{Ball, Goal};
pub(crate) use reach::Reachability;
