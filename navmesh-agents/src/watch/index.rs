//! The spatial index of kept paths: a hash grid in the xz plane, which lists the stretches that an edit could matter to.

use navmesh_query::Waypoint;
use navmesh_query::internal::{MoveKind, segment_aabb};
use navmesh_world::internal::BlockBox;
use rustc_hash::FxHashMap;

use super::PathId;

/// The side of a cell, in blocks.
const CELL: f64 = 16.0;
/// Beyond the body's radius: a block's boxes overhang its cell by up to 0.25, and the radius is rounded up.
const SLACK: f64 = 0.31;
/// A link's end may lie beside its floor, a swimmer looks for the bank, and a rotated part loosens the
/// tolerances of a check up to a block away.
const WIDE_SLACK: f64 = 1.0 + SLACK;
/// A stretch longer than this is not listed cell by cell.
const LONGEST: f64 = 16_384.0;

/// The stretches that lead to the waypoints `first` to `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stretches {
    pub first: usize,
    pub last: usize,
}

impl Stretches {
    fn one(index: usize) -> Self {
        Self { first: index, last: index }
    }

    fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

type Point = [f64; 2];
/// `None` lists the stretches that are too long for cells, and is looked at for every change.
type Cell = Option<[i32; 2]>;

#[derive(Default)]
pub(super) struct Index(FxHashMap<Cell, FxHashMap<PathId, Stretches>>);

impl Index {
    pub fn insert(&mut self, id: PathId, waypoints: &[Waypoint], radius: f64) {
        each_cell(waypoints, radius, |cell, index| {
            let listed = self.0.entry(cell).or_default().entry(id).or_insert(Stretches::one(index));
            *listed = listed.union(Stretches::one(index));
        });
    }

    pub fn remove(&mut self, id: PathId, waypoints: &[Waypoint], radius: f64) {
        each_cell(waypoints, radius, |cell, _| {
            if self.0.get_mut(&cell).is_some_and(|paths| paths.remove(&id).is_some() && paths.is_empty()) {
                self.0.remove(&cell);
            }
        });
    }

    /// Visits the stretches listed in the cells under `blocks`; a path may come more than once.
    pub fn near(&self, blocks: &BlockBox, mut visit: impl FnMut(PathId, Stretches)) {
        let [xs, zs] = [0, 2].map(|axis| cell_of(blocks.min[axis].into())..=cell_of(blocks.max[axis].into()));
        let visit_cell =
            |paths: &FxHashMap<_, _>| paths.iter().for_each(|(id, stretches)| visit(*id, *stretches));
        if xs.size_hint().0.saturating_mul(zs.size_hint().0) > self.0.len() {
            let under = |cell: &Cell| cell.is_none_or(|[x, z]| xs.contains(&x) && zs.contains(&z));
            self.0.iter().filter(|(cell, _)| under(cell)).map(|(_, paths)| paths).for_each(visit_cell);
        } else {
            let cells = xs.flat_map(|x| zs.clone().map(move |z| Some([x, z]))).chain([None]);
            cells.filter_map(|cell| self.0.get(&cell)).for_each(visit_cell);
        }
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// How far a change may matter from the line of the stretch that leads to a waypoint.
pub(super) fn reach(waypoint: &Waypoint, radius: f64, has_parts: bool) -> f64 {
    let slack = match MoveKind::of(waypoint) {
        MoveKind::Walk | MoveKind::Jump | MoveKind::Climb | MoveKind::Fly => {
            if has_parts {
                WIDE_SLACK
            } else {
                SLACK
            }
        }
        MoveKind::Link | MoveKind::Swim => WIDE_SLACK,
    };
    radius + slack
}

/// Whether the stretch that leads to the waypoint `index` comes within `reach` of `blocks`.
pub(super) fn touches(waypoints: &[Waypoint], index: usize, reach: f64, blocks: &BlockBox) -> bool {
    let min = [0, 2].map(|axis| f64::from(blocks.min[axis]) - reach);
    let max = [0, 2].map(|axis| f64::from(blocks.max[axis]) + 1.0 + reach);
    lines(waypoints, index).any(|(from, to)| segment_aabb(from, to, min, max).is_some())
}

/// The ground that a stretch depends on: its line, or only the ends of a link.
fn lines(waypoints: &[Waypoint], index: usize) -> impl Iterator<Item = (Point, Point)> {
    let [from, to] = [index - 1, index].map(|at| [waypoints[at].position[0], waypoints[at].position[2]]);
    let lines = match MoveKind::of(&waypoints[index]) {
        MoveKind::Link => [Some((from, from)), Some((to, to))],
        MoveKind::Walk | MoveKind::Jump | MoveKind::Climb | MoveKind::Fly | MoveKind::Swim => {
            [Some((from, to)), None]
        }
    };
    lines.into_iter().flatten()
}

fn cell_of(coordinate: f64) -> i32 {
    (coordinate / CELL).floor() as i32
}

/// Visits each cell that a stretch comes near, with the waypoint that it leads to. A pair may come more than once.
fn each_cell(waypoints: &[Waypoint], radius: f64, mut visit: impl FnMut(Cell, usize)) {
    let reach = radius + WIDE_SLACK;
    for index in 1..waypoints.len() {
        for (from, to) in lines(waypoints, index) {
            let length = (to[0] - from[0]).abs().max((to[1] - from[1]).abs());
            if length > LONGEST {
                visit(None, index);
                continue;
            }
            let pieces = (2.0 * length / CELL).ceil().max(1.0);
            for piece in 0..pieces as u32 {
                let [xs, zs] = [0, 1].map(|axis| {
                    let [a, b] = [piece, piece + 1]
                        .map(|n| from[axis] + (to[axis] - from[axis]) * f64::from(n) / pieces);
                    cell_of(a.min(b) - reach)..=cell_of(a.max(b) + reach)
                });
                xs.for_each(|x| zs.clone().for_each(|z| visit(Some([x, z]), index)));
            }
        }
    }
}
