//! Which stretches of which paths a change could matter to, on the ground plan.

use navmesh_query::{Action, Waypoint};
use navmesh_world::internal::BlockBox;
use rustc_hash::FxHashMap;

use super::PathId;

const CELL: f64 = 16.0;
/// Beyond the body's radius: a block's boxes overhang its cell by up to 0.25, and the radius is rounded up.
const SLACK: f64 = 0.31;
/// A link's end may lie beside its floor, a swimmer feels for the bank, and a rotated part loosens the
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

/// How far from a stretch's line a change may matter.
pub(super) fn reach(action: Action, radius: f64, has_parts: bool) -> f64 {
    let is_narrow = matches!(action, Action::Walk | Action::Jump | Action::Climb | Action::Fly) && !has_parts;
    radius + if is_narrow { SLACK } else { WIDE_SLACK }
}

/// Whether the stretch that leads to the waypoint `index` comes within `reach` of `blocks`.
pub(super) fn touches(waypoints: &[Waypoint], index: usize, reach: f64, blocks: &BlockBox) -> bool {
    lines(waypoints, index).any(|(from, to)| {
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for (axis, side) in [(0, 0), (1, 2)] {
            let low = f64::from(blocks.min[side]) - reach - from[axis];
            let high = f64::from(blocks.max[side]) + 1.0 + reach - from[axis];
            let run = to[axis] - from[axis];
            if run != 0.0 {
                enters = enters.max((low / run).min(high / run));
                leaves = leaves.min((low / run).max(high / run));
            } else if low > 0.0 || high < 0.0 {
                return false;
            }
        }
        enters <= leaves
    })
}

/// The ground that a stretch depends on: its line, or only the ends of a link.
fn lines(waypoints: &[Waypoint], index: usize) -> impl Iterator<Item = (Point, Point)> {
    let [from, to] = [index - 1, index].map(|at| [waypoints[at].position[0], waypoints[at].position[2]]);
    let lines = match waypoints[index].action {
        Action::Custom => [Some((from, from)), Some((to, to))],
        _ => [Some((from, to)), None],
    };
    lines.into_iter().flatten()
}

fn cell_of(coordinate: f64) -> i32 {
    (coordinate / CELL).floor() as i32
}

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
