//! Drops the boxes that are buried: those that a body could touch only where others keep it out anyway.
//!
//! A machine is full of them. In each column, cubes and boxes that leave no room between them form *stretches* of solid.
//! A box that lies within a stretch of every column that it reaches is replaced by those stretches. The spans stay the
//! same, and the later stages have fewer boxes and fewer grid lines.

use std::ops::Range;

use super::rasterize::{Columns, Obstacle, Support, Surface};
use crate::body::Body;
use crate::brick::Window;
use crate::units::{NO_FLOOR, Rect, UNIT};

/// With fewer obstacles for each column of the window, it does not pay.
const MIN_OBSTACLES_A_COLUMN: usize = 2;

/// Heights of one column at which there is no room for the body, wherever its centre is over the column.
#[derive(Clone, Copy)]
struct Stretch {
    bottom: i32,
    top: i32,
    /// The top of its highest cube, or [`NO_FLOOR`].
    cube_top: i32,
    /// Whether it is made of nothing else.
    is_only_cubes: bool,
}

/// For each column, its stretches from the lowest up.
struct Stretches<'a> {
    window: &'a Window,
    /// What the grid covers.
    area: Rect,
    columns: Vec<Vec<Stretch>>,
}

pub(super) fn drop_buried(columns: &mut Columns, body: &Body) {
    let Columns { window, cubes, details, .. } = columns;
    if details.obstacles.len() < MIN_OBSTACLES_A_COLUMN * cubes.len() {
        return;
    }
    let stretches = Stretches::new(window, cubes, &details.obstacles, body);
    details.obstacles.retain(|obstacle| !stretches.bury(obstacle));
    details.obstacles.extend(stretches.obstacles());
    stretches.drop_covered(&mut details.supports);
}

/// Whether an obstacle is a block's, and is just where its fields say.
fn is_exact(obstacle: &Obstacle) -> bool {
    obstacle.part.is_none() && matches!(obstacle.surface, Surface::Solid | Surface::Slab)
}

fn contains(outer: Rect, inner: Rect) -> bool {
    (0..2).all(|axis| outer.min[axis] <= inner.min[axis] && inner.max[axis] <= outer.max[axis])
}

fn middle_column(rect: Rect) -> [i32; 2] {
    [0, 1].map(|axis| rect.min[axis].midpoint(rect.max[axis]).div_euclid(UNIT))
}

impl<'a> Stretches<'a> {
    fn new(window: &'a Window, cubes: &[u64], obstacles: &[Obstacle], body: &Body) -> Self {
        let columns = cubes.iter().map(|&cubes| cube_runs(window, cubes)).collect();
        let mut this = Self { window, area: window.rect.grown(body.margin()), columns };
        for obstacle @ &Obstacle { rect, bottom, top, .. } in obstacles {
            // It has to reach past its column, so that it also holds a body that crosses to the next.
            let column = middle_column(rect);
            if is_exact(obstacle)
                && contains(rect, Rect::column(column).grown(1))
                && let Some(index) = this.index_of(column)
            {
                this.columns[index].push(Stretch { bottom, top, cube_top: NO_FLOOR, is_only_cubes: false });
            }
        }
        for column in &mut this.columns {
            column.sort_unstable_by_key(|stretch| stretch.bottom);
            column.dedup_by(|above, below| {
                let merges = above.bottom - below.top < body.height;
                if merges {
                    below.top = below.top.max(above.top);
                    below.cube_top = below.cube_top.max(above.cube_top);
                    below.is_only_cubes &= above.is_only_cubes;
                }
                merges
            });
        }
        this
    }

    fn index_of(&self, column: [i32; 2]) -> Option<usize> {
        let [x, z] = [0, 1].map(|axis| (column[axis] - self.window.first_column[axis]) as usize);
        (x < self.window.width && z < self.window.width).then(|| z * self.window.width + x)
    }

    /// The first stretch of a column whose top is above a height.
    fn first_above(&self, index: usize, height: i32) -> Option<&Stretch> {
        self.columns[index].iter().find(|stretch| stretch.top > height)
    }

    /// The columns of the grid that a rectangle overlaps, on x and z.
    fn under(&self, rect: Rect) -> [Range<i32>; 2] {
        [0, 1].map(|axis| {
            let end = rect.max[axis].min(self.area.max[axis]);
            rect.min[axis].max(self.area.min[axis]).div_euclid(UNIT)..(end + UNIT - 1).div_euclid(UNIT)
        })
    }

    /// The box at the top of a stretch is never buried: it is what the body stands on.
    fn bury(&self, obstacle: &Obstacle) -> bool {
        let [xs, zs] = self.under(obstacle.rect);
        let mut columns = zs.flat_map(|z| xs.clone().map(move |x| [x, z]));
        let holds_it = |index: usize| {
            self.first_above(index, obstacle.top).is_some_and(|stretch| stretch.bottom <= obstacle.bottom)
        };
        is_exact(obstacle) && columns.all(|column| self.index_of(column).is_some_and(holds_it))
    }

    /// An obstacle for each stretch that the cubes alone do not make.
    fn obstacles(&self) -> impl Iterator<Item = Obstacle> {
        let [xs, zs] = self.under(self.area);
        zs.flat_map(move |z| xs.clone().map(move |x| [x, z])).flat_map(|column| {
            let stretches = self.index_of(column).into_iter().flat_map(|index| &self.columns[index]);
            stretches.filter(|stretch| !stretch.is_only_cubes).map(move |stretch| {
                Obstacle::new(Rect::column(column), stretch.bottom, stretch.top, Surface::Solid)
            })
        })
    }

    /// Drops the supports that are no body's ground, since a cube or another support of their stretch covers them.
    fn drop_covered(&self, supports: &mut Vec<Support>) {
        let own_column = |rect: Rect| {
            let column = middle_column(rect);
            self.index_of(column).filter(|_| contains(Rect::column(column), rect))
        };
        supports.sort_by_cached_key(|support| (own_column(support.rect), -support.top));
        // The column and the top of the present stretch, and the supports in it that have been kept.
        let mut present = None;
        let mut higher: Vec<Rect> = Vec::new();
        supports.retain(|&Support { rect, top }| {
            let Some(index) = own_column(rect) else { return true };
            let Some(stretch) = self.first_above(index, top - 1).filter(|stretch| stretch.bottom <= top)
            else {
                return true;
            };
            if present.replace((index, stretch.top)) != Some((index, stretch.top)) {
                higher.clear();
            }
            let is_kept = top > stretch.cube_top && !higher.iter().any(|&other| contains(other, rect));
            higher.extend(is_kept.then_some(rect));
            is_kept
        });
    }
}

fn cube_runs(window: &Window, mut cubes: u64) -> Vec<Stretch> {
    let mut runs = Vec::new();
    while cubes != 0 {
        let first = cubes.trailing_zeros();
        let top = window.height_of(first + (cubes >> first).trailing_ones());
        runs.push(Stretch { bottom: window.height_of(first), top, cube_top: top, is_only_cubes: true });
        // Adding its lowest bit to a run clears the run.
        cubes &= cubes.wrapping_add(1 << first);
    }
    runs
}
