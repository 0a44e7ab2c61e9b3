//! The boxes near a place.

use std::sync::Arc;

use crate::geometry::tolerances::SCALE;
use glam::{DMat3, DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_build::units::{MODIFIER_REACH, TOUCH};
use navmesh_build::{Labels, Obb};
use navmesh_world::internal::PlacedPart;

/// A body on a steep face has a foothold if a floor as high is this near its rim, in units. That is more than a cell
/// of a tile's lattice and a sample of a walk together, so a walk sees every foothold that a tile does.
const FOOTHOLD_REACH: f64 = 32.0;
const MODIFIER_MARGIN: DVec3 = DVec3::new(0.0, MODIFIER_REACH as f64 / SCALE, 0.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Solid,
    /// A solid that hurts to stand on.
    Hot,
    /// A solid that is too steep to stand on.
    Steep,
    /// A floor that obstructs nothing.
    Platform,
    /// Marks the point of a stalagmite, which is a solid as well.
    Spike,
    /// Labels a body that overlaps it.
    Touch(Labels),
    /// Labels feet that are inside it.
    Water,
    /// The same, with its part's label.
    Modifier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// For a run of cubes, the highest.
    Block(IVec3),
    /// An index into [`Colliders::parts`].
    Part(usize),
    Unsent,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider {
    pub min: DVec3,
    pub max: DVec3,
    pub kind: Kind,
    pub source: Source,
}

impl Collider {
    pub fn is_solid(&self) -> bool {
        matches!(self.kind, Kind::Solid | Kind::Hot | Kind::Steep)
    }

    pub fn is_floor(&self) -> bool {
        self.is_solid() || self.kind == Kind::Platform
    }

    /// Whether it overlaps a square on the ground plan.
    #[inline]
    pub fn is_over(&self, centre: DVec2, radius: f64) -> bool {
        (self.min.xz() - radius).cmplt(centre).all() && (self.max.xz() + radius).cmpgt(centre).all()
    }

    /// Whether it overlaps a range of heights by more than a touch.
    #[inline]
    pub fn is_between(&self, low: f64, high: f64) -> bool {
        self.max.y > low + TOUCH / SCALE && self.min.y < high - TOUCH / SCALE
    }
}

#[derive(Default)]
pub(crate) struct Colliders {
    pub colliders: Vec<Collider>,
    pub parts: Vec<Arc<PlacedPart>>,
    /// The parts that are not upright. They are among the things only as of the last [`Colliders::focus`].
    pub rotated: Vec<(usize, Obb)>,
    in_focus: usize,
}

impl Colliders {
    pub fn clear(&mut self) {
        self.colliders.clear();
        self.parts.clear();
        self.rotated.clear();
        self.in_focus = 0;
    }

    #[inline]
    pub fn push(&mut self, min: DVec3, max: DVec3, kind: Kind, source: Source) {
        self.colliders.push(Collider { min, max, kind, source });
    }

    /// The point of a stalagmite that a footprint rests on at a height.
    pub fn spike_under(&self, centre: DVec2, radius: f64, y: f64) -> Option<&Collider> {
        self.over(centre, radius)
            .find(|collider| collider.kind == Kind::Spike && (collider.max.y - y).abs() < TOUCH / SCALE)
    }

    /// Adds a part if it comes near a box.
    pub fn add_part(&mut self, part: &Arc<PlacedPart>, min: DVec3, max: DVec3) {
        let Some((low, high)) = comes_near(part, min, max) else { return };
        let (obb, index) = (Obb::new(part, DVec3::ZERO), self.parts.len());
        self.parts.push(part.clone());
        if !obb.upright {
            return self.rotated.push((index, obb));
        }
        if part.solid {
            self.push(low, high, Kind::Solid, Source::Part(index));
        }
        if part.label.is_some() {
            self.push(low - MODIFIER_MARGIN, high + MODIFIER_MARGIN, Kind::Modifier, Source::Part(index));
        }
    }

    /// Stands each rotated part in by the boxes that act like it on a body at one point.
    pub fn focus(&mut self, centre: DVec2, radius: f64) {
        self.colliders.truncate(self.colliders.len() - self.in_focus);
        let first = self.colliders.len();
        for (index, obb) in &self.rotated {
            let within = |reach: f64| obb.extent(centre * SCALE - reach, centre * SCALE + reach);
            let mut add = |bottom: f64, top: f64, kind: Kind, area: DVec2, half: f64| {
                let corner = |at: DVec2, y: f64| DVec3::new(at.x, y / SCALE, at.y);
                self.colliders.push(Collider {
                    min: corner(area - half, bottom),
                    max: corner(area + half, top),
                    kind,
                    source: Source::Part(*index),
                });
            };
            let part = &self.parts[*index];
            if let Some(extent) = within(radius * SCALE).filter(|_| part.solid) {
                let foothold = || within(radius * SCALE + FOOTHOLD_REACH).and_then(|wider| wider.floor);
                let is_steep = extent.steep && foothold().is_none_or(|floor| floor < extent.top - TOUCH);
                // A sliver under the rim if the centre is not over the part.
                let place = if within(TOUCH).is_some() { centre } else { centre + radius / 2.0 };
                add(
                    extent.bottom,
                    extent.top,
                    if is_steep { Kind::Steep } else { Kind::Solid },
                    place,
                    radius / 4.0,
                );
            }
            if let Some(extent) = within(0.0).filter(|_| part.label.is_some()) {
                let reach = f64::from(MODIFIER_REACH);
                add(extent.bottom - reach, extent.top + reach, Kind::Modifier, centre, radius);
            }
        }
        self.in_focus = self.colliders.len() - first;
    }

    /// Whether a thing stands in for a rotated part.
    pub fn is_rotated(&self, collider: &Collider) -> bool {
        self.rotated.iter().any(|&(index, _)| collider.source == Source::Part(index))
    }

    /// The things that overlap a square on the ground plan.
    #[inline]
    pub fn over(&self, centre: DVec2, radius: f64) -> impl Iterator<Item = &Collider> + Clone {
        self.colliders.iter().filter(move |collider| collider.is_over(centre, radius))
    }
}

/// The corners of the upright box round a part, if the part or its label may touch another box.
pub(super) fn comes_near(part: &PlacedPart, min: DVec3, max: DVec3) -> Option<(DVec3, DVec3)> {
    let reach = DMat3::from_quat(part.rotation).abs() * part.half;
    let (low, high) = (part.centre - reach, part.centre + reach);
    let is_apart = (low - MODIFIER_MARGIN).cmpgt(max).any() || (high + MODIFIER_MARGIN).cmplt(min).any();
    (!is_apart).then_some((low, high))
}
