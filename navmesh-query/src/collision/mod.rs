//! The collision layer: questions that are answered from the blocks and parts themselves, without a navmesh.
//! Lengths are in blocks.

pub mod colliders;
pub mod gather;
pub mod graze;
pub mod line_of_sight;
pub mod sweep;
#[cfg(test)]
mod tests;
pub mod validate;
pub mod walk;
pub mod walk_cubes;
