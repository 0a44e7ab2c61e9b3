//! The nodes of A\*, and the table of each cell's best one.

use glam::{DVec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::navmesh::PolygonRef;
use crate::volume::cell::{Cell, Location};
use crate::volume::nav_volume::NavVolume;

/// In place of an index.
pub(super) const NONE: u32 = u32::MAX;

/// A path that enters a cell at a point. Single precision is enough to choose one: string pulling makes it exact.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub point: Vec3A,
    pub cell: Cell,
    /// The cost from the start.
    pub g: f32,
    /// The heuristic before its weight: the straight distance to the goal that was nearest to the parent.
    pub h: f32,
    pub parent: u32,
    /// The index of its exact [`CellEntry`]. A step from one box to another has none.
    pub entry: u32,
    /// If set, `cell` is the parent's, and the node stands for all its neighbours beyond this face of the section.
    /// That section is loaded only if the node is popped.
    pub deferred_face: Option<u8>,
}

impl Node {
    #[inline]
    pub fn f(&self, heuristic_weight: f32) -> f32 {
        self.g + heuristic_weight * self.h
    }

    /// The f by which nodes of one cell compete. A weight over 1 would favour a costly path to the cell's far side.
    #[inline]
    pub fn f_within_cell(&self, heuristic_weight: f32) -> f32 {
        self.f(heuristic_weight.min(1.0)).min(f32::MAX)
    }
}

/// Exactly where a cell is entered.
#[derive(Clone, Copy)]
pub(in crate::volume) struct CellEntry {
    pub location: Location,
    /// Where the body left the cell before. Between two boxes, that is the same point.
    pub departure: DVec3,
}

/// A cell's best node, and the [f](Node::f_within_cell) that another must beat to replace it.
#[derive(Clone, Copy)]
pub(super) struct BestNode {
    pub index: u32,
    pub f: f32,
}

impl BestNode {
    const UNSEEN: Self = Self { index: NONE, f: f32::INFINITY };

    pub fn is_seen(self) -> bool {
        self.f != Self::UNSEEN.f
    }

    /// No node beats a closed cell's, so no cell is expanded twice.
    pub fn close(&mut self) {
        self.f = f32::NEG_INFINITY;
    }

    pub fn is_closed(self) -> bool {
        self.f == f32::NEG_INFINITY
    }
}

pub(super) struct BestNodes {
    /// By [`NavVolume::id`].
    pub by_box: Vec<BestNode>,
    by_polygon: FxHashMap<PolygonRef, BestNode>,
}

impl BestNodes {
    pub fn new() -> Self {
        Self { by_box: Vec::with_capacity(4096), by_polygon: FxHashMap::default() }
    }

    /// Gives every box that has been loaded its place in `by_box`.
    #[inline(always)]
    pub fn grow_to_fit(&mut self, volume: &NavVolume) {
        if self.by_box.len() < volume.box_count as usize {
            self.by_box.resize(volume.box_count as usize, BestNode::UNSEEN);
        }
    }

    #[inline]
    pub fn get(&self, volume: &NavVolume, cell: Cell) -> BestNode {
        let best = match cell {
            Cell::Free(free_box) => self.by_box.get(volume.id(free_box)),
            Cell::Ground(polygon) => self.by_polygon.get(&polygon),
        };
        best.copied().unwrap_or(BestNode::UNSEEN)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, volume: &NavVolume, cell: Cell) -> &mut BestNode {
        match cell {
            Cell::Free(free_box) => {
                self.grow_to_fit(volume);
                &mut self.by_box[volume.id(free_box)]
            }
            Cell::Ground(polygon) => self.by_polygon.entry(polygon).or_insert(BestNode::UNSEEN),
        }
    }
}
