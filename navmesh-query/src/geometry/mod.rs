//! Shapes and the arithmetic on them, with no knowledge of a world.

pub mod aabb;
pub mod bits;
pub mod bucket_queue;
pub mod open_list;
pub mod tolerances;
pub mod xz;
