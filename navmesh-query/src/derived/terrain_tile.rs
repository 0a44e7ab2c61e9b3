//! One tile of the terrain grid: each column's floors, with their slope, exposure and edges.
//!
//! `terrain::grid` computes each part when a query first needs it. Queries share a tile, and fill it in together.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use glam::DVec2;

/// Columns in a tile.
pub(crate) const COLUMNS: usize = 32 * 32;
/// What a list of edges takes apart from its items.
pub(crate) const EDGE_LIST_BYTES: usize = 32;

pub(crate) struct TerrainTile {
    /// By `32 × z + x`. Each has its floors from the lowest up.
    pub columns: Box<[OnceLock<Box<[Floor]>>]>,
    bytes: AtomicUsize,
}

/// The top of a solid in a column.
pub(crate) struct Floor {
    pub y: f64,
    pub surface: OnceLock<Surface>,
    pub edges: OnceLock<Arc<[Edge]>>,
}

impl Floor {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.edges.get().map_or(0, |edges| size_of_val(&**edges) + EDGE_LIST_BYTES)
    }
}

/// What makes a floor costly, apart from its labels.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    /// The rise for each block along x and along z.
    pub gradient: DVec2,
    /// The cost multiplier for lack of cover and for a ridgeline.
    pub exposure: f64,
}

/// An edge of the grid: a straight walk to a floor of another column.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    /// To that column, on x and z.
    pub offset: [i8; 2],
    /// The index and the height of the floor there.
    pub floor: u16,
    pub y: f32,
    pub cost: f32,
}

impl TerrainTile {
    /// A tile of which nothing has been computed yet.
    pub fn blank() -> Self {
        let columns: Box<[_]> = std::iter::repeat_with(OnceLock::new).take(COLUMNS).collect();
        Self { bytes: size_of_val(&*columns).into(), columns }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Counts the memory of a part that has been filled in.
    pub fn add_bytes(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
    }
}
