//! Colliders: the axis-aligned boxes that a body is tested against, and a list of those near one place.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use navmesh_build::units::{MODIFIER_REACH, TOUCH};
use navmesh_build::{Labels, Obb};
use navmesh_world::internal::PlacedPart;

use super::shapes::{part_bounds_near, upright_part_colliders};
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, SCALE, SKIN};

/// A body on a steep face has a foothold if a floor as high is this near its footprint, in units. That is more than
/// a cell of a tile's grid and a sample of a walk together, so a walk sees every foothold that a tile does.
const FOOTHOLD_REACH: f64 = 32.0;

/// What a collider does to a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Solid,
    /// A solid that hurts to stand on.
    Hot,
    /// A solid that is too steep to stand on.
    Steep,
    /// A floor that obstructs nothing, such as scaffolding.
    Platform,
    /// Marks the point of a stalagmite, which is a solid as well.
    Spike,
    /// A trigger that labels a body which overlaps it.
    Touch(Labels),
    /// The same with the name of a block without boxes.
    Named {
        is_forbidden: bool,
    },
    /// A trigger that labels feet which are inside it.
    Water,
    /// The same, with its part's label.
    Modifier,
}

/// What a collider was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// For a run of cubes, the highest.
    Block(IVec3),
    /// An index into [`Colliders::parts`].
    Part(usize),
    /// A chunk that the game has not sent.
    Unsent,
}

/// An axis-aligned box. An agent caches these with a kind of its own and no source, to keep them small.
#[derive(Clone, Copy, Debug)]
pub struct Collider<K = Kind, S = Source> {
    pub min: DVec3,
    pub max: DVec3,
    pub kind: K,
    pub source: S,
}

impl<K, S> Collider<K, S> {
    /// Whether it overlaps a square in the xz plane, such as a body's footprint.
    #[inline]
    pub fn is_over(&self, centre: DVec2, radius: f64) -> bool {
        ((self.min.xz() - radius).cmplt(centre) & (self.max.xz() + radius).cmpgt(centre)).all()
    }
}

impl Collider {
    #[inline]
    pub fn is_solid(&self) -> bool {
        matches!(self.kind, Kind::Solid | Kind::Hot | Kind::Steep)
    }

    /// Whether its top can hold a body up.
    pub fn is_floor(&self) -> bool {
        self.is_solid() || self.kind == Kind::Platform
    }

    /// Whether it is a floor that feet at a height rest on or fall to. Only a solid can lift them a little.
    pub fn holds_feet_at(&self, y: f64) -> bool {
        self.is_floor() && self.max.y <= y + if self.is_solid() { HEIGHT_TOLERANCE } else { SKIN }
    }

    /// Whether it overlaps a range of heights by more than a touch.
    #[inline]
    pub fn is_between(&self, low: f64, high: f64) -> bool {
        self.max.y > low + SKIN && self.min.y < high - SKIN
    }
}

/// The colliders near one place. It is refilled for each test, and keeps its allocations.
#[derive(Default)]
pub(crate) struct Colliders {
    pub colliders: Vec<Collider>,
    pub parts: Vec<Arc<PlacedPart>>,
    /// The parts that are not upright, by their index in `parts`. [`Colliders::focus`] makes colliders of them.
    pub rotated: Vec<(usize, Obb)>,
    /// How many of the last colliders are proxies for rotated parts.
    proxy_count: usize,
}

impl Colliders {
    pub fn clear(&mut self) {
        self.colliders.clear();
        self.parts.clear();
        self.rotated.clear();
        self.proxy_count = 0;
    }

    /// The point of a stalagmite that a footprint rests on at a height.
    pub fn spike_under(&self, centre: DVec2, radius: f64, y: f64) -> Option<&Collider> {
        self.over(centre, radius)
            .find(|collider| collider.kind == Kind::Spike && (collider.max.y - y).abs() < SKIN)
    }

    /// Adds a part if it comes near a box.
    pub fn add_part(&mut self, part: &Arc<PlacedPart>, min: DVec3, max: DVec3) {
        let Some(bounds) = part_bounds_near(part, min, max) else { return };
        let obb = Obb::new(part, DVec3::ZERO);
        let index = self.parts.len();
        self.parts.push(part.clone());
        if obb.upright {
            upright_part_colliders(part, bounds, Source::Part(index), |collider| {
                self.colliders.push(collider)
            });
        } else {
            self.rotated.push((index, obb));
        }
    }

    /// Lists proxies for the rotated parts: axis-aligned boxes that act like them on a body with this footprint.
    /// They replace the proxies of the last call, and hold for no other footprint.
    pub fn focus(&mut self, centre: DVec2, radius: f64) {
        self.colliders.truncate(self.colliders.len() - self.proxy_count);
        let first = self.colliders.len();
        for (index, obb) in &self.rotated {
            let part = &self.parts[*index];
            // Reaches and heights are in units here.
            let within = |reach: f64| obb.extent(centre * SCALE - reach, centre * SCALE + reach);
            let proxy = |bottom: f64, top: f64, kind: Kind, middle: DVec2, half: f64| Collider {
                min: at_height(middle - half, bottom / SCALE),
                max: at_height(middle + half, top / SCALE),
                kind,
                source: Source::Part(*index),
            };
            if let Some(extent) = within(radius * SCALE).filter(|_| part.solid) {
                let foothold = || within(radius * SCALE + FOOTHOLD_REACH).and_then(|wider| wider.floor);
                let is_steep = extent.steep && foothold().is_none_or(|floor| floor < extent.top - TOUCH);
                let kind = if is_steep { Kind::Steep } else { Kind::Solid };
                // If the body's centre is not over the part, the proxy is under the footprint's edge alone.
                let middle = if within(TOUCH).is_some() { centre } else { centre + radius / 2.0 };
                self.colliders.push(proxy(extent.bottom, extent.top, kind, middle, radius / 4.0));
            }
            if let Some(extent) = within(0.0).filter(|_| part.label.is_some()) {
                let reach = f64::from(MODIFIER_REACH);
                self.colliders.push(proxy(
                    extent.bottom - reach,
                    extent.top + reach,
                    Kind::Modifier,
                    centre,
                    radius,
                ));
            }
        }
        self.proxy_count = self.colliders.len() - first;
    }

    /// Whether a collider is a proxy for a rotated part.
    pub fn is_rotated(&self, collider: &Collider) -> bool {
        self.rotated.iter().any(|&(index, _)| collider.source == Source::Part(index))
    }

    /// The colliders that overlap a square in the xz plane.
    #[inline]
    pub fn over(&self, centre: DVec2, radius: f64) -> impl Iterator<Item = &Collider> + Clone {
        self.colliders.iter().filter(move |collider| collider.is_over(centre, radius))
    }
}

/// A point of the xz plane, at a height.
#[inline]
pub(super) fn at_height(point: DVec2, y: f64) -> DVec3 {
    DVec3::new(point.x, y, point.y)
}
