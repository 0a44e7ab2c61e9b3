//! Portals, the directed edges of the navmesh: Detour's `dtLink` together with its portal's end points.
//!
//! They are the larger part of a cluster and A* reads little else, so each is packed in eight bytes.

use std::ops::Range;

use super::labels::Labels;
use super::polygon::{POLYGON_BITS, Polygon};
use super::traversal::Traversal;
use crate::units::Side;

/// A one-way connection to a polygon, unpacked.
///
/// It is the interval from `low` to `high` on the line at `near`, which runs across its traversal's direction. For one
/// that is a point, `low` and `high` are instead the x and z of its end on the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portal {
    /// The polygon that it leads to.
    pub to: u32,
    pub near: i16,
    pub low: i16,
    pub high: i16,
    /// An index into [`Cluster::traversals`](crate::Cluster::traversals).
    pub traversal: u16,
}

impl Portal {
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.traversal < 4
    }

    /// The index of its traversal, with the four plain ones counted as one.
    pub(crate) fn canonical_traversal(&self) -> u16 {
        if self.is_plain() { 0 } else { self.traversal }
    }
}

/// A portal's side and four flags. They save A* from reading the portal's traversal and target polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hints(u32);

impl Hints {
    const ALIKE: u32 = 1 << 2;
    const SMOOTH: u32 = 1 << 3;
    const SMALL: u32 = 1 << 4;
    const ONWARD: u32 = 1 << 5;
    /// The longest side of a small polygon.
    const SMALL_SIDE: i16 = 480;

    /// For a portal between two polygons of one cluster.
    #[inline]
    pub(crate) fn within_cluster(from: &Polygon, traversal: Traversal, near: i16, to: &Polygon) -> Self {
        let Traversal { side, kind, depth, labels: passed, .. } = traversal;
        let labels = from.labels;
        let is_alike = kind.is_walk()
            & !traversal.is_awkward
            & (to.labels == labels)
            & ((passed == labels) | (depth == 0) & (passed == Labels::NONE));
        let is_onward =
            !traversal.is_point() & to.is_entered_at_edge(side, near + side.sign() as i16 * depth as i16);
        let is_smooth = is_alike & traversal.is_plain() & is_onward;
        let is_small = to.longest_side() <= Self::SMALL_SIDE;
        let flag = |holds: bool, flag: u32| u32::from(holds) * flag;
        let shape = flag(is_small, Self::SMALL) | flag(is_onward, Self::ONWARD);
        Self(side as u32 | flag(is_alike, Self::ALIKE) | flag(is_smooth, Self::SMOOTH) | shape)
    }

    /// For a portal into the next cluster. Each cluster numbers its own named labels, so those never count as alike.
    #[inline]
    pub(crate) fn across_seam(from: &Polygon, traversal: Traversal, near: i16, to: &Polygon) -> Self {
        let hints = Self::within_cluster(from, traversal, near, to);
        if from.labels.named() == 0 { hints } else { Self(hints.0 & !(Self::ALIKE | Self::SMOOTH)) }
    }

    #[inline]
    pub fn side(self) -> Side {
        Side::ALL[self.0 as usize & 3]
    }

    /// Whether the portal is walked, perhaps with a fall but with no price, and the labels stay the same throughout.
    #[inline]
    pub fn is_alike(self) -> bool {
        self.0 & Self::ALIKE != 0
    }

    /// Whether it is alike, plain, and leads to the edge of its polygon.
    #[inline]
    pub fn is_smooth(self) -> bool {
        self.0 & Self::SMOOTH != 0
    }

    /// Whether it is no climb and leads to the edge of its polygon, so that no path doubles back behind it.
    #[inline]
    pub fn is_onward(self) -> bool {
        self.0 & Self::ONWARD != 0
    }

    #[inline]
    pub fn leads_to_small(self) -> bool {
        self.0 & Self::SMALL != 0
    }
}

const COORDINATE_BITS: u32 = 13;
/// Added to coordinates to make them unsigned: they may lie a little outside the cluster.
const BIAS: i32 = 1024;
const TO_BITS: u32 = 12;
const TRAVERSAL_BITS: u32 = 32 - COORDINATE_BITS - TO_BITS;
/// How many of the bits in [`Portals::overflow`] belong to `to`.
const OVERFLOW_TO_BITS: u32 = POLYGON_BITS - TO_BITS;

/// A portal as it is stored. From the lowest bit up, the first word holds `low`, `high` and the hints. The second
/// holds `near`, and the low bits of `to` and of `traversal`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Packed([u32; 2]);

impl Packed {
    #[inline]
    fn coordinate(bits: u32) -> i32 {
        (bits & ((1 << COORDINATE_BITS) - 1)) as i32 - BIAS
    }

    #[inline]
    pub fn near(self) -> i32 {
        Self::coordinate(self.0[1])
    }

    #[inline]
    pub fn low(self) -> i32 {
        Self::coordinate(self.0[0])
    }

    #[inline]
    pub fn high(self) -> i32 {
        Self::coordinate(self.0[0] >> COORDINATE_BITS)
    }

    #[inline]
    pub fn hints(self) -> Hints {
        Hints(self.0[0] >> (2 * COORDINATE_BITS))
    }

    /// Whether it is on a side of its polygon, at `near`, and covers the interval from `low` to `high`.
    #[inline(always)]
    pub fn covers(self, side: Side, near: i32, low: i32, high: i32) -> bool {
        (self.hints().side() == side) & (self.near() == near) & (self.low() <= low) & (high <= self.high())
    }

    /// The axis of its side.
    #[inline]
    pub fn axis(self) -> i32 {
        (self.hints().0 >> 1 & 1) as i32
    }
}

/// How many portals A* rates at once, in one SIMD vector.
pub const LANES: usize = 4;

/// A list of packed portals.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Portals {
    /// With padding, so that there are [`LANES`] from any portal on.
    packed: Box<[Packed]>,
    /// The high bits of each `to` and `traversal`. It ends with the last that is not zero, so it is nearly always empty.
    overflow: Box<[u16]>,
}

/// [`Portals`] that are still being added to.
pub(crate) struct PortalList {
    packed: Vec<Packed>,
    /// As far as the last that is not zero.
    overflow: Vec<u16>,
}

impl PortalList {
    pub fn with_capacity(count: usize) -> Self {
        Self { packed: Vec::with_capacity(count + LANES - 1), overflow: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.packed.len()
    }

    #[inline]
    pub fn push(&mut self, portal: Portal, hints: Hints) {
        let [near, low, high] =
            [portal.near, portal.low, portal.high].map(|at| (i32::from(at) + BIAS) as u32);
        let to = portal.to;
        let traversal = u32::from(portal.traversal);
        let target_and_traversal = to & ((1 << TO_BITS) - 1) | traversal << TO_BITS;
        self.packed.push(Packed([
            low | high << COORDINATE_BITS | hints.0 << (2 * COORDINATE_BITS),
            near | target_and_traversal << COORDINATE_BITS,
        ]));
        let overflow = to >> TO_BITS | traversal >> TRAVERSAL_BITS << OVERFLOW_TO_BITS;
        if overflow != 0 {
            self.overflow.resize(self.packed.len() - 1, 0);
            self.overflow.push(overflow as u16);
        }
    }

    pub fn finish(mut self) -> Portals {
        if !self.packed.is_empty() {
            self.packed.extend([Packed::default(); LANES - 1]);
        }
        Portals { packed: self.packed.into(), overflow: self.overflow.into() }
    }
}

impl Portals {
    #[inline]
    pub fn count(&self) -> usize {
        self.packed.len().saturating_sub(LANES - 1)
    }

    #[inline]
    pub fn packed(&self, index: usize) -> Packed {
        self.packed[index]
    }

    #[inline]
    pub fn slice(&self, range: Range<usize>) -> &[Packed] {
        &self.packed[range]
    }

    /// A portal and the next few in the list, which may be another polygon's or padding.
    #[inline]
    pub fn lanes(&self, first: usize) -> &[Packed; LANES] {
        self.packed[first..].first_chunk().expect("the list is padded")
    }

    /// The polygon that a portal leads to.
    #[inline]
    pub fn target(&self, index: usize) -> u32 {
        let low = self.packed[index].0[1] >> COORDINATE_BITS & ((1 << TO_BITS) - 1);
        self.overflow
            .get(index)
            .map_or(low, |&high| low | (u32::from(high) & ((1 << OVERFLOW_TO_BITS) - 1)) << TO_BITS)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Portal {
        let packed = self.packed[index];
        let high = self.overflow.get(index).map_or(0, |&high| high >> OVERFLOW_TO_BITS << TRAVERSAL_BITS);
        Portal {
            to: self.target(index),
            near: packed.near() as i16,
            low: packed.low() as i16,
            high: packed.high() as i16,
            traversal: (packed.0[1] >> (32 - TRAVERSAL_BITS)) as u16 | high,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.packed) + size_of_val(&*self.overflow)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extremes_come_back_as_they_were_set() {
        let portals = [
            Portal { to: 4095, near: 5120, low: 0, high: 5120, traversal: 127 },
            Portal { to: (1 << POLYGON_BITS) - 1, near: -1024, low: -1024, high: 7167, traversal: u16::MAX },
            Portal { to: 4096, near: 7167, low: 1, high: -1024, traversal: 128 },
        ];
        let mut list = PortalList::with_capacity(portals.len());
        for (index, portal) in portals.into_iter().enumerate() {
            list.push(portal, Hints(31));
            assert_eq!(list.overflow.is_empty(), index == 0);
        }
        let list = list.finish();
        assert_eq!([0, 1, 2].map(|index| list.get(index)), portals);
        assert_eq!((list.count(), list.lanes(2)[0].hints()), (3, Hints(31)));
    }
}
