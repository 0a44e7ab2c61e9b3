//! Keeps the standing places that a query makes up off exact contact.
//!
//! The navmesh takes in the line on which the body only touches a ledge, and spans a hole that is exactly as
//! wide as the body. Such a line can be crossed, but a body that stops on it drops.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::units::{HEIGHT_SLACK, TOUCH};
use smallvec::{SmallVec, smallvec};

use super::{NavMesh, Place};
use crate::api::error::Result;
use crate::collision::colliders::Colliders;
use crate::geometry::tolerances::SCALE;

/// Boxes have their faces on whole units, so this far from such a line there is no other. In blocks.
const ASIDE: f64 = 0.5 / SCALE;

impl NavMesh {
    /// A standing place, moved by a hair if the body would only touch its floor.
    pub fn firm_position(&mut self, position: DVec3) -> Result<DVec3> {
        Ok(self.firm_positions(position)?.first().copied().unwrap_or(position))
    }

    /// The same for a place on the mesh. `None` if the mesh has no firm place beside it.
    pub fn firm_place(&mut self, place: Place) -> Result<Option<Place>> {
        let positions = self.firm_positions(place.position)?;
        if positions.first().is_none_or(|&first| first == place.position) {
            return Ok(Some(place));
        }
        positions.into_iter().find_map(|position| self.place_exactly(position).transpose()).transpose()
    }

    /// The position itself if the body rests there, and otherwise those a hair away at which it does.
    fn firm_positions(&mut self, position: DVec3) -> Result<SmallVec<[DVec3; 4]>> {
        let units = position.xz() * SCALE;
        if (units - units.round()).abs().min_element() > TOUCH {
            return Ok(smallvec![position]);
        }
        let [radius, height] =
            [self.context.rules.body.radius, self.context.rules.body.height].map(|v| f64::from(v) / SCALE);
        let (wide, mut near) = (DVec3::new(radius, 0.0, radius) + 2.0 * ASIDE, Colliders::default());
        self.context.gather(position - wide, position + wide.with_y(height), &mut near)?;
        let stands = |at: &DVec3| {
            let mut under = near.over(at.xz(), radius - TOUCH / SCALE);
            under
                .clone()
                .any(|collider| collider.is_floor() && (collider.max.y - at.y).abs() <= HEIGHT_SLACK / SCALE)
                && !under.any(|collider| collider.is_solid() && collider.is_between(at.y, at.y + height))
        };
        if stands(&position) {
            return Ok(smallvec![position]);
        }
        let asides = [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
        Ok(asides.into_iter().map(|[x, z]| position + DVec3::new(x, 0.0, z) * ASIDE).filter(stands).collect())
    }
}
