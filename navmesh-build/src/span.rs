//! A floor and the room above it, for a body whose centre is in one cell.

use crate::body::Body;
use crate::labels::Labels;
use crate::units::{ABYSS, SKY, UNIT};

/// The doubt of a floor that is too steep to stand on.
pub(crate) const STEEP: u8 = u8::MAX;
pub(crate) const SIXTEENTH: i32 = UNIT / 16;

const DOUBT_SHIFT: u32 = 16;
const DOUBT: u32 = (u8::MAX as u32) << DOUBT_SHIFT;
const ZONED: u32 = 1 << 24;

/// The platforms in one shaft each have a span, with the same ceiling. A cell's last span reaches the sky.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Span {
    pub floor: i32,
    /// The floor under the centre. It lies beside `floor` so that both load as one word.
    pub ground: i32,
    pub ceiling: i32,
    /// Its labels, doubt and flags in one word, so that two spans compare at once.
    traits: u32,
}

impl Span {
    /// Lets a look at several spans at once run past the last.
    pub const PADDING: Self = Self::new(SKY, SKY, ABYSS);

    #[inline]
    pub const fn new(floor: i32, ceiling: i32, ground: i32) -> Self {
        Self { floor, ceiling, ground, traits: 0 }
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

    /// How far below `floor` the body may really rest, in sixteenths of a block, or [`STEEP`].
    #[inline]
    pub fn doubt(&self) -> u8 {
        (self.traits >> DOUBT_SHIFT) as u8
    }

    pub fn set_doubt(&mut self, doubt: u8) {
        self.traits = self.traits & !DOUBT | u32::from(doubt) << DOUBT_SHIFT;
    }

    /// The lowest that the body may really rest.
    #[inline]
    pub fn sure_floor(&self) -> i32 {
        self.floor - i32::from(self.doubt()) * SIXTEENTH
    }

    /// Whether a zone lies somewhere above the floor.
    #[inline]
    pub fn is_zoned(&self) -> bool {
        self.traits & ZONED != 0
    }

    #[inline]
    pub fn note_zone(&mut self, is_above: bool) {
        self.traits |= u32::from(is_above) * ZONED;
    }

    /// Whether it is a standing place: its centre is over floor.
    #[inline]
    pub fn stands(&self, body: &Body) -> bool {
        (self.floor - self.ground <= body.reach())
            & (self.ground != ABYSS)
            & (self.floor - self.sure_floor() <= body.step)
    }

    /// Whether both have the same labels, and neither has a doubt or a zone.
    #[inline]
    pub fn is_plainly_like(&self, other: &Self) -> bool {
        (self.traits ^ other.traits) | self.traits & (DOUBT | ZONED) == 0
    }

    /// Zero if they differ in nothing but the ceiling, and have no doubt.
    #[inline]
    pub fn difference(&self, other: &Self) -> u64 {
        let heights = |span: &Self| u64::from(span.floor as u32) | u64::from(span.ground as u32) << 32;
        (heights(self) ^ heights(other)) | u64::from((self.traits ^ other.traits) | self.traits & DOUBT)
    }
}
