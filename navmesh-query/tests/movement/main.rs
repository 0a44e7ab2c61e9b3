//! The movement rules, from the outside: drawn scenes for each.

mod blocked;
mod body;
mod cache;
mod climbing;
mod costs;
mod ends;
mod jumping;
mod labels;
mod links;
mod parts;
mod rays;
mod scatter;
mod stage;
mod targets;
mod walking;
mod waypoints;
