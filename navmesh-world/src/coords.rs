//! Coordinates of chunks and tiles, boxes of blocks, and the edges of the world. y is up, and a column is all the
//! blocks at one x and z.

use glam::DVec3;

/// The widest halo. A tile's halo is the columns beyond its edge that its navmesh depends on: Recast's border.
pub const MAX_HALO: i32 = 9;
/// The greatest distance from the origin on x and on z.
pub const MAX_XZ: i32 = 30_000_000;
/// The lowest block.
pub const MIN_Y: i32 = -2048;
/// The highest block.
pub const MAX_Y: i32 = 2047;

/// Whether a block is within the edges of the world.
pub(crate) fn is_in_world([x, y, z]: [i32; 3]) -> bool {
    (-MAX_XZ..=MAX_XZ).contains(&x) && (MIN_Y..=MAX_Y).contains(&y) && (-MAX_XZ..=MAX_XZ).contains(&z)
}

/// A chunk's place in the grid of chunks, each 16 × 16 columns. Blocks are stored by the chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkCoord {
    pub x: i32,
    pub z: i32,
}

impl ChunkCoord {
    /// The chunk that holds a column.
    pub const fn of_block(x: i32, z: i32) -> Self {
        Self { x: x >> 4, z: z >> 4 }
    }

    /// The tile that holds it.
    pub const fn tile(self) -> TileCoord {
        TileCoord { x: self.x >> 1, z: self.z >> 1 }
    }

    /// Its columns, at full height.
    pub const fn blocks(self) -> BlockBox {
        let (x, z) = (self.x * 16, self.z * 16);
        BlockBox { min: [x, MIN_Y, z], max: [x + 15, MAX_Y, z + 15] }
    }
}

/// A tile's place in the grid of tiles, each 32 × 32 columns. The navmesh is built and cached by the tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileCoord {
    pub x: i32,
    pub z: i32,
}

impl TileCoord {
    /// The tile that holds a column.
    pub const fn of_block(x: i32, z: i32) -> Self {
        Self { x: x >> 5, z: z >> 5 }
    }

    /// Its columns and `halo` more on each side, at full height.
    pub const fn blocks(self, halo: i32) -> BlockBox {
        let (x, z) = (self.x * 32, self.z * 32);
        BlockBox { min: [x - halo, MIN_Y, z - halo], max: [x + 31 + halo, MAX_Y, z + 31 + halo] }
    }

    /// The least halo that takes in a column: 0 for the tile's own.
    pub(crate) fn halo_to(self, x: i32, z: i32) -> i32 {
        let BlockBox { min, max } = self.blocks(0);
        (min[0] - x).max(x - max[0]).max(min[2] - z).max(z - max[2]).max(0)
    }
}

/// The blocks from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockBox {
    pub min: [i32; 3],
    pub max: [i32; 3],
}

impl BlockBox {
    /// One block.
    pub const fn at(block: [i32; 3]) -> Self {
        Self { min: block, max: block }
    }

    /// The blocks that the space between two corners touches.
    pub fn around(min: DVec3, max: DVec3) -> Self {
        Self { min: min.floor().as_ivec3().to_array(), max: max.floor().as_ivec3().to_array() }
    }

    /// The least box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: std::array::from_fn(|axis| self.min[axis].min(other.min[axis])),
            max: std::array::from_fn(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    /// With this many more columns on each side.
    pub const fn widened(self, columns: i32) -> Self {
        let Self { min, max } = self;
        Self {
            min: [min[0] - columns, min[1], min[2] - columns],
            max: [max[0] + columns, max[1], max[2] + columns],
        }
    }

    /// Whether they share a block.
    pub fn overlaps(self, other: Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    /// The chunks under it.
    pub fn chunks(self) -> impl Iterator<Item = ChunkCoord> {
        self.squares(4, 0).map(|(x, z)| ChunkCoord { x, z })
    }

    /// The tiles that have a column of it within `halo`.
    pub fn tiles(self, halo: i32) -> impl Iterator<Item = TileCoord> {
        self.squares(5, halo).map(|(x, z)| TileCoord { x, z })
    }

    /// The squares of side `1 << shift` within `margin` of it horizontally.
    pub(crate) fn squares(self, shift: u32, margin: i32) -> impl Iterator<Item = (i32, i32)> {
        let span = move |axis: usize| (self.min[axis] - margin) >> shift..=(self.max[axis] + margin) >> shift;
        span(2).flat_map(move |z| span(0).map(move |x| (x, z)))
    }
}
