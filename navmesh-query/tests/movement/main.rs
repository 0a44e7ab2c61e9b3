//! The movement rules, from the outside: drawn scenes for each, and random worlds against the oracles.
//!
//! `harness` runs queries and audits every path, `volume_judge` extends that to flying and swimming, and `seeded`
//! and `places` serve the random tests. Every other file tests the rule or query that it is named after.
//!
//! `VOXNAV_SEEDS=0..5000` widens the random tests, and `VOXNAV_SEEDS=17..18` repeats one case.

mod blocked;
mod body;
mod cache;
mod climbing;
mod costs;
mod cover;
mod derived;
mod distances;
mod divides;
mod ends;
mod explain;
mod fish;
mod flight;
mod harness;
mod in_sight;
mod jumping;
mod labels;
mod links;
mod long_jumps;
mod mobs;
mod named_blocks;
mod natural;
mod opening;
mod parts;
mod placement;
mod places;
mod properties;
mod random_points;
mod rays;
mod refresh;
mod seeded;
mod shifted;
mod smoothing;
mod spikes;
mod starts;
mod swimming;
mod targets;
mod terrain;
mod volume_judge;
mod walking;
mod walls;
mod waypoints;
