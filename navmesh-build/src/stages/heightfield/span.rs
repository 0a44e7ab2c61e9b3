//! A span: a floor and the room above it, for a body whose centre is in one cell. Recast's `rcCompactSpan`.
//!
//! The body is a box, so it rests on the highest thing under any of it. That height is the span's *floor*. What is
//! under its centre, which may be far lower, is the span's *ground*.

use crate::body::Body;
use crate::cluster::labels::Labels;
use crate::units::{NO_FLOOR, SLOPE_SLACK};

// The layout of `Span::traits`, above its 16 bits of labels.
const ERROR_SHIFT: u32 = 16;
/// Far more than any fall, so a greater height error acts the same.
const MAX_ERROR: i32 = (1 << 14) - 1;
const UNSTABLE: u32 = 1 << 30;
const ZONE_ABOVE: u32 = 1 << 31;

/// A cell's last span ends at [`NO_CEILING`](crate::units::NO_CEILING). Spans overlap only in scaffolding, where each platform has a span up to
/// the same ceiling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    /// The height of the feet.
    pub floor: i32,
    /// The floor under the centre.
    pub ground: i32,
    pub ceiling: i32,
    /// Its labels, height error and flags.
    traits: u32,
    /// If it is a standing place, its bit in the words of its cell, or else 0. That is the bit of its floor's level,
    /// unless another standing place of the cell has taken that.
    pub bit: u64,
}

impl Span {
    #[inline]
    pub const fn new(floor: i32, ceiling: i32, ground: i32) -> Self {
        Self { floor, ceiling, ground, traits: 0, bit: 0 }
    }

    /// Room under a part that the body may or may not fit into. It has no height, so it holds no body; but a body
    /// that is low enough comes to it first, and so does not step on to the part.
    pub const fn crawl_space(ceiling: i32) -> Self {
        Self { traits: UNSTABLE, ..Self::new(ceiling, ceiling, NO_FLOOR) }
    }

    /// The same floor under another ceiling.
    pub fn under(self, ceiling: i32) -> Self {
        Self { ceiling, ..self }
    }

    #[inline]
    pub fn labels(&self) -> Labels {
        Labels::from_bits(self.traits as u16)
    }

    #[inline]
    pub fn set_labels(&mut self, labels: Labels) {
        self.traits = self.traits & !u32::from(u16::MAX) | u32::from(labels.bits());
    }

    /// How far below `floor` the body may really rest, on a part or its fringe.
    #[inline]
    pub fn height_error(&self) -> i32 {
        (self.traits >> ERROR_SHIFT) as i32 & MAX_ERROR
    }

    /// The lowest that the body may really rest.
    #[inline]
    pub fn min_floor(&self) -> i32 {
        self.floor - self.height_error()
    }

    /// Whether its height error is no more than a slope's.
    #[inline]
    pub fn is_nearly_exact(&self) -> bool {
        self.height_error() <= SLOPE_SLACK as i32
    }

    pub fn set_min_floor(&mut self, min_floor: i32) {
        let height_error = (self.floor - min_floor).min(MAX_ERROR) as u32;
        self.traits = self.traits & !((MAX_ERROR as u32) << ERROR_SHIFT) | height_error << ERROR_SHIFT;
    }

    /// Whether the body may only pass: it may rest on a face that is too steep, or slip off a part and under it.
    #[inline]
    pub fn is_unstable(&self) -> bool {
        self.traits & UNSTABLE != 0
    }

    pub fn set_unstable(&mut self) {
        self.traits |= UNSTABLE;
    }

    /// Whether a zone lies somewhere above the floor.
    #[inline]
    pub fn has_zone_above(&self) -> bool {
        self.traits & ZONE_ABOVE != 0
    }

    #[inline]
    pub fn note_zone(&mut self, is_above: bool) {
        self.traits |= u32::from(is_above) * ZONE_ABOVE;
    }

    /// Whether the body can stand here: its centre is over ground within reach, and its height is known to a step.
    /// Recast calls such a span walkable. The others can only be passed through.
    #[inline]
    pub fn is_standing_place(&self, body: &Body) -> bool {
        self.has_ground(body) & (self.height_error() <= body.step) & !self.is_unstable()
    }

    #[inline]
    pub fn has_ground(&self, body: &Body) -> bool {
        (self.floor - self.ground <= body.reach()) & (self.ground != NO_FLOOR)
    }

    /// Whether two spans of one cell are the same one.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        (self.floor, self.ceiling) == (other.floor, other.ceiling)
    }
}
