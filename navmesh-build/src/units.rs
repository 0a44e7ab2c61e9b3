//! The integer geometry of the navmesh, and the tolerances that go with it.
//!
//! Lengths are in units of 1/160 block, which hold every radius and nearly every Minecraft shape exactly.

pub use navmesh_world::internal::UNIT;

/// A brick's side in blocks.
pub const BRICK_COLUMNS: i32 = 8;
/// A brick's side.
pub(crate) const BRICK: i32 = BRICK_COLUMNS * UNIT;
/// A cluster's side, which is a chunk's.
pub const CLUSTER: i32 = 2 * BRICK;
/// A tile's side.
pub const TILE: i32 = 2 * CLUSTER;
/// The ceiling of open air.
pub const NO_CEILING: i32 = 1 << 28;
/// The floor of a bottomless shaft.
pub const NO_FLOOR: i32 = -NO_CEILING;
/// The highest step that a player needs no jump for. A hole no deeper is no gap.
pub const AUTO_STEP_HEIGHT: i32 = 96;
/// How far drops and jumps keep from the ends of their ledges.
pub const LEDGE_MARGIN: i32 = 5;
/// The widest crack in a level floor that the centre may cross.
pub const CRACK: i32 = 40;
/// How much further than its radius a body may go on its rim, crossing a ledge at a slant.
pub const SLANT: i32 = 72;
/// How far a modifier reaches above and below its part.
pub const MODIFIER_REACH: i32 = 40;
/// How far paths keep from the borders of polygons. Under a half, so that the thinnest cell has an inside.
pub const CLEARANCE: f64 = 0.45;
/// How much thinner the body is taken when a path is checked, so that touching is not colliding.
pub const TOUCH: f64 = 0.32;
/// How far a waypoint may be from its floor.
pub const HEIGHT_SLACK: f64 = 3.2;
/// The same on a tilted part, which the navmesh holds as small steps.
pub const SLOPE_SLACK: f64 = 40.0;
/// Rounding error in a part's corners.
pub const FUZZ: f64 = 1e-3;

/// An axis-aligned rectangle in the xz plane. Axis 0 is x, axis 1 is z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub min: [i32; 2],
    pub max: [i32; 2],
}

impl Rect {
    /// The square that a column of blocks covers.
    pub fn column([x, z]: [i32; 2]) -> Self {
        Self { min: [x * UNIT, z * UNIT], max: [(x + 1) * UNIT, (z + 1) * UNIT] }
    }

    pub fn grown(self, by: i32) -> Self {
        Self { min: self.min.map(|v| v - by), max: self.max.map(|v| v + by) }
    }

    /// Whether they share some area.
    pub fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }
}

/// A direction of travel along an axis, and the side of a rectangle that it leaves by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    West,
    East,
    North,
    South,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::West, Self::East, Self::North, Self::South];

    /// The side at the high end of an axis if `is_forward`, or else at its low end.
    #[inline]
    pub fn on(axis: usize, is_forward: bool) -> Self {
        Self::ALL[2 * axis + usize::from(is_forward)]
    }

    /// The indices of the neighbouring cell on this side, which must exist.
    #[inline]
    pub(crate) fn step_from(self, cell: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|i| cell[i].wrapping_add_signed(self.offset()[i] as isize))
    }

    /// The two sides at right angles to it, the low end of their axis first.
    #[inline]
    pub(crate) fn flanks(self) -> [Self; 2] {
        [false, true].map(|is_forward| Self::on(1 - self.axis(), is_forward))
    }

    /// The axis of travel.
    #[inline]
    pub fn axis(self) -> usize {
        self as usize >> 1
    }

    /// Whether travel raises the coordinate.
    #[inline]
    pub fn is_forward(self) -> bool {
        self as usize & 1 == 1
    }

    #[inline]
    pub fn sign(self) -> i32 {
        (self as i32 & 1) * 2 - 1
    }

    #[inline]
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The step from a cell or a cluster to its neighbour on this side.
    #[inline]
    pub fn offset(self) -> [i32; 2] {
        if self.axis() == 0 { [self.sign(), 0] } else { [0, self.sign()] }
    }

    /// Its bit in a set of sides.
    #[inline]
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}
