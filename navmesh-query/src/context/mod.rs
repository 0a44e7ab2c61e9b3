//! What one query knows apart from the navmesh.

pub mod budget;
pub mod costs;
pub mod derived_cache;
pub mod rules;
