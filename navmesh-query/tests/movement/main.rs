//! The movement rules, from the outside: drawn scenes for each.

mod blocked;
mod body;
mod cache;
mod climbing;
mod costs;
mod ends;
mod flight;
mod glider;
mod jumping;
mod labels;
mod links;
mod parts;
mod placing;
mod rays;
mod scatter;
mod smoothing;
mod stage;
mod swimming;
mod targets;
mod terrain;
mod walking;
mod waypoints;
