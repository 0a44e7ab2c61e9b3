//! The collision layer: questions that are answered from the blocks and parts themselves, without a navmesh.
//! Queries and the agents of `navmesh-agents` share it. Lengths are in blocks.
//!
//! - Shapes: [`shapes`] alone turns a block or a part into [`colliders`].
//! - Broad phase: [`gather`] lists the colliders near a box for one test, and [`gather_merged`] for an agent's cache.
//! - Narrow phase: [`body_sweep`] is the body's swept box. It follows the floor in [`walk`], moves straight in
//!   [`sweep`] and keeps out of [`forbidden`] ground. It makes a [`jump`], a [`climb`] or a [`dive`], and [`validate`]
//!   checks a whole path with it. [`graze`] is a stricter sweep, and [`line_of_sight`] casts thin rays.

pub mod body_sweep;
mod climb;
pub mod colliders;
pub mod cuts;
pub mod dive;
mod forbidden;
pub mod gather;
pub mod gather_merged;
pub mod graze;
mod jump;
pub mod line_of_sight;
pub mod move_kind;
mod shapes;
pub mod sweep;
#[cfg(test)]
mod tests;
pub mod validate;
pub mod walk;
