//! A span: a floor and the room above it, for a body whose centre is in one cell. Recast's `rcCompactSpan`.
//!
//! The body is a box, so it rests on the highest thing under any of it. That height is the span's *floor*. What is
//! under its centre, which may be far lower, is the span's *ground*.

use crate::body::Body;
use crate::tile::labels::Labels;
use crate::units::{NO_CEILING, NO_FLOOR, SLOPE_SLACK};

// The layout of `Span::traits`, above its 16 bits of labels.
const ERROR_SHIFT: u32 = 16;
/// Far more than any fall, so a greater height error acts the same.
const MAX_ERROR: i32 = (1 << 14) - 1;
const UNSTABLE: u32 = 1 << 30;
/// The bits of the height error and of [`UNSTABLE`].
const INEXACT: u32 = (MAX_ERROR as u32) << ERROR_SHIFT | UNSTABLE;
const ZONE_ABOVE: u32 = 1 << 31;

/// A cell's last span ends at [`NO_CEILING`]. Spans overlap only in scaffolding, where each platform has a span up to
/// the same ceiling.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Span {
    /// The height of the feet.
    pub floor: i32,
    /// The floor under the centre. It lies beside `floor` so that both load as one word.
    pub ground: i32,
    pub ceiling: i32,
    /// Its labels, height error and flags in one word, so that two spans compare at once.
    traits: u32,
}

impl Span {
    /// Ends the list of spans, so that a window of several may run past the last.
    pub const PADDING: Self = Self::new(NO_CEILING, NO_CEILING, NO_FLOOR);

    #[inline]
    pub const fn new(floor: i32, ceiling: i32, ground: i32) -> Self {
        Self { floor, ceiling, ground, traits: 0 }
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
        (self.floor - self.ground <= body.reach())
            & (self.ground != NO_FLOOR)
            & (self.height_error() <= body.step)
            & !self.is_unstable()
    }

    /// Whether both have the same labels, and neither is inexact or has a zone above it.
    #[inline]
    pub fn has_same_plain_labels(&self, other: &Self) -> bool {
        (self.traits ^ other.traits) | self.traits & (INEXACT | ZONE_ABOVE) == 0
    }

    /// Zero if they differ in nothing but the ceiling, and are exact.
    #[inline]
    pub fn difference(&self, other: &Self) -> u64 {
        let heights = |span: &Self| u64::from(span.floor as u32) | u64::from(span.ground as u32) << 32;
        (heights(self) ^ heights(other)) | u64::from((self.traits ^ other.traits) | self.traits & INEXACT)
    }
}
