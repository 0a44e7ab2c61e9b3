//! The movement rules, from the outside: drawn scenes for each, and random worlds against the oracles.
//!
//! `VOXNAV_SEEDS=0..5000` widens the random tests, and `VOXNAV_SEEDS=17..18` repeats one case.

mod blocked;
mod body;
mod cache;
mod climbing;
mod costs;
mod ends;
mod explain;
mod faults;
mod flight;
mod glider;
mod jumping;
mod labels;
mod links;
mod mending;
mod parts;
mod placing;
mod properties;
mod rays;
mod scatter;
mod shifted;
mod smoothing;
mod spikes;
mod stage;
mod swimming;
mod targets;
mod terrain;
mod walking;
mod waypoints;
