//! What the workspace's other crates use beyond the documented API. None of it is stable.

pub use crate::collision::colliders::{Collider, Kind};
pub use crate::collision::gather_merged::{ColliderFilter, ColliderSink, gather_merged};
pub use crate::collision::move_kind::MoveKind;
pub use crate::context::costs::{Costs, NEVER, Tag};
pub use crate::geometry::aabb::segment_aabb;
pub use crate::geometry::tolerances;
