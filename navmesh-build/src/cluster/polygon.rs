//! A node of the navmesh, in 24 bytes: Detour's `dtPoly`. Here every polygon is an axis-aligned rectangle.

use std::ops::RangeInclusive;

use super::labels::Labels;
use crate::limits::{TooComplex, at_most};
use crate::units::{CLUSTER, Rect, Side};

/// The bits of a polygon's index, and so of a component's.
pub(crate) const POLYGON_BITS: u32 = 19;

/// A bit field of [`Polygon::packed`].
#[derive(Clone, Copy)]
struct Bits {
    shift: u32,
    width: u32,
}

impl Bits {
    const fn then(self, width: u32) -> Self {
        Self { shift: self.shift + self.width, width }
    }

    #[inline]
    const fn max_value(self) -> usize {
        (1 << self.width) - 1
    }
}

const EXITS: Bits = Bits { shift: 0, width: 4 };
const COMPONENT: Bits = EXITS.then(POLYGON_BITS);
const FIRST_RUN: Bits = COMPONENT.then(20);
const FIRST_PORTAL: Bits = FIRST_RUN.then(21);

// A node has no floor to rise, so its `rise` says what kind it is. A climb node has 0.
const TAKE_OFF_RISE: u16 = 1;
const RELAY_RISE: u16 = 2;

/// A rectangle of standing places with one set of labels. Any straight line inside it can be walked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Polygon {
    pub min: [i16; 2],
    pub max: [i16; 2],
    /// The height of its lowest floor.
    pub low: i32,
    /// How far above that its highest floor is.
    rise: u16,
    pub labels: Labels,
    /// Its exit sides, its component, and where its height runs and portals start.
    packed: u64,
}

impl Polygon {
    pub(crate) fn new(
        min: [i32; 2],
        max: [i32; 2],
        heights: RangeInclusive<i32>,
        labels: Labels,
        first_run: usize,
    ) -> Result<Self, TooComplex> {
        let [min, max] = [min, max].map(|corner| corner.map(|v| v as i16));
        let (low, high) = heights.into_inner();
        let mut polygon =
            Self { min, max, low, rise: u16::try_from(high - low).or(Err(TooComplex))?, labels, packed: 0 };
        polygon.add(FIRST_RUN, first_run)?;
        Ok(polygon)
    }

    /// The sentinel of a cluster without polygons.
    pub(crate) const END: Self =
        Self { min: [0; 2], max: [0; 2], low: 0, rise: 0, labels: Labels::NONE, packed: 0 };

    #[inline]
    fn get(&self, field: Bits) -> usize {
        (self.packed >> field.shift) as usize & field.max_value()
    }

    #[inline]
    fn add(&mut self, field: Bits, value: usize) -> Result<(), TooComplex> {
        self.packed |= (value as u64) << field.shift;
        at_most(value, field.max_value())
    }

    /// The same shape and exits in another list, with no portals or component yet.
    #[inline]
    pub(crate) fn moved(&self, labels: Labels, first_run: usize) -> Result<Self, TooComplex> {
        let mut polygon = Self { labels, packed: 0, ..*self };
        polygon.add(EXITS, self.exits().into())?;
        polygon.add(FIRST_RUN, first_run)?;
        Ok(polygon)
    }

    /// Sets, once, where its portals start, and adds to its [`exits`](Self::exits).
    #[inline]
    pub(crate) fn set_portals(&mut self, first_portal: u32, exits: u8) -> Result<(), TooComplex> {
        self.add(FIRST_PORTAL, first_portal as usize)?;
        self.add(EXITS, exits.into())
    }

    /// Likewise.
    #[inline]
    pub(crate) fn set_component(&mut self, component: u32) -> Result<(), TooComplex> {
        self.add(COMPONENT, component as usize)
    }

    #[inline]
    pub fn high(&self) -> i32 {
        self.low + i32::from(self.rise)
    }

    #[inline]
    pub fn component(&self) -> u32 {
        self.get(COMPONENT) as u32
    }

    /// The sides of the cluster that it has exits on, as a set of [`Side::bit`].
    #[inline]
    pub fn exits(&self) -> u8 {
        self.get(EXITS) as u8
    }

    #[inline]
    pub(crate) fn first_portal(&self) -> usize {
        self.get(FIRST_PORTAL)
    }

    #[inline]
    pub(crate) fn first_run(&self) -> usize {
        self.get(FIRST_RUN)
    }

    #[inline]
    pub fn rect(&self) -> Rect {
        Rect { min: self.min.map(i32::from), max: self.max.map(i32::from) }
    }

    #[inline]
    pub fn longest_side(&self) -> i16 {
        (self.max[0] - self.min[0]).max(self.max[1] - self.min[1])
    }

    /// The take-off node of a corner at `point`. For a corner in the next cluster on x it is a *relay*, which lies at the
    /// corner's mirror image in the border.
    pub(crate) fn take_off([x, z]: [i32; 2], y: i32, first_run: usize) -> Result<Self, TooComplex> {
        let (x, rise) =
            if (0..CLUSTER).contains(&x) { (x, TAKE_OFF_RISE) } else { (Self::mirrored(x), RELAY_RISE) };
        Self::new([x, z], [x, z], y..=y + i32::from(rise), Labels::NONE, first_run)
    }

    /// The mirror image of an x in the nearer border of its cluster.
    pub(crate) fn mirrored(x: i32) -> i32 {
        if x < CLUSTER / 2 { -1 - x } else { 2 * CLUSTER - 1 - x }
    }

    /// Whether it is a node at which corner jumps take off.
    #[inline]
    pub fn is_take_off(&self) -> bool {
        self.is_climb_node() && self.rise > 0
    }

    /// Whether it is one that stands for a corner in the next cluster.
    #[inline]
    pub(crate) fn is_relay(&self) -> bool {
        self.is_climb_node() && self.rise == RELAY_RISE
    }

    /// Where the body is at a node.
    #[inline]
    pub fn node_point(&self) -> [i32; 2] {
        let [x, z] = self.rect().min;
        [if self.is_relay() { Self::mirrored(x) } else { x }, z]
    }

    /// Whether this is a node: a point on a climb line, or where corner jumps take off. It has no area, and lies half a
    /// unit past its coordinates.
    #[inline]
    pub fn is_climb_node(&self) -> bool {
        self.min == self.max
    }

    /// Whether a portal on the line at `near`, of this cluster or the one before it, leads to the polygon's edge.
    /// A step down may also land inside it.
    #[inline]
    pub fn is_entered_at_edge(&self, side: Side, near: i16) -> bool {
        let gap = i32::from([self.max, self.min][usize::from(side.is_forward())][side.axis()] - near);
        (gap == 0) | (gap == -side.sign() * CLUSTER)
    }
}
