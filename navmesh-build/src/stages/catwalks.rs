//! Catwalks: the top of a railing or of a lantern, and the strip of floor between a fence or a pane and a fall.
//!
//! The box fits there, but no creature would cross a bridge that way. So each becomes a polygon of its own, and every
//! portal out of it is [awkward](crate::Traversal::is_awkward).

use super::connectivity::Connectivity;
use super::grid::Cell;
use super::heightfield::Heightfield;
use super::rasterize::{Obstacle, Surface};
use super::raw_portal::RawPortal;
use super::rectangles::RectMesh;
use crate::units::{Rect, Side, UNIT};

/// The widest that a catwalk is for the body's centre.
const WIDEST: i32 = UNIT / 4;
/// That of a wall's post.
const THICKEST_RAILING: i32 = UNIT / 2;
/// That of a stair's corner. A lantern or a flower pot is smaller.
const SMALLEST_FLOOR: i32 = UNIT / 2;

/// The standing places on catwalks, each as its cell and its bit. They are sorted.
pub(super) struct Catwalks(Vec<(Cell, u64)>);

pub(super) fn find_catwalks(heightfield: &Heightfield) -> Catwalks {
    let mut places = Vec::new();
    let is_fixed = |obstacle: &&Obstacle| obstacle.part.is_none() && obstacle.surface != Surface::Shifted;
    for obstacle in heightfield.columns.details.obstacles.iter().filter(is_fixed) {
        for side in Side::ALL {
            if let Some(strip) = strip_beside(obstacle.rect, side) {
                add_places(heightfield, strip, side, obstacle.bottom, &mut places);
            }
        }
        add_top(heightfield, obstacle, &mut places);
    }
    places.sort_unstable();
    Catwalks(places)
}

/// Adds the places on top of an obstacle, if it is small, or thin and too high to jump on to.
fn add_top(heightfield: &Heightfield, obstacle: &Obstacle, places: &mut Vec<(Cell, u64)>) {
    let Heightfield { grid, body, .. } = heightfield;
    let Rect { min, max } = obstacle.rect.grown(-body.radius);
    let [width, length] = [0, 1].map(|axis| max[axis] - min[axis]);
    let is_railing =
        width.min(length) <= THICKEST_RAILING && obstacle.top - obstacle.bottom > body.step.max(UNIT);
    if is_railing || width.max(length) < SMALLEST_FLOOR {
        let [xs, zs] = grid.covered(obstacle.rect);
        for cell in zs.flat_map(|z| xs.clone().map(move |x| [x, z])) {
            let on_top = heightfield.holding(cell, obstacle.top).filter(|span| span.floor == obstacle.top);
            places.extend(on_top.filter(|span| span.bit != 0).map(|span| (cell, span.bit)));
        }
    }
}

/// What an obstacle leaves of its own column on one side, if that is narrow.
fn strip_beside(obstacle: Rect, side: Side) -> Option<Rect> {
    let axis = side.axis();
    let edge = obstacle.min[axis].midpoint(obstacle.max[axis]).div_euclid(UNIT) * UNIT;
    let mut strip = obstacle;
    (strip.min[axis], strip.max[axis]) =
        if side.is_forward() { (obstacle.max[axis], edge + UNIT) } else { (edge, obstacle.min[axis]) };
    (1..=WIDEST).contains(&(strip.max[axis] - strip.min[axis])).then_some(strip)
}

/// Adds the places of a strip, at the height `feet`, that have a fall on `side` and no way on opposite to that.
fn add_places(heightfield: &Heightfield, strip: Rect, side: Side, feet: i32, places: &mut Vec<(Cell, u64)>) {
    let Heightfield { grid, body, .. } = heightfield;
    let cells = grid.covered(strip);
    let (across, along) = (&cells[side.axis()], &cells[1 - side.axis()]);
    if across.is_empty() {
        return;
    }
    let ends = [across.start, across.end - 1];
    for at in along.clone() {
        let cell = |across: usize| if side.axis() == 0 { [across, at] } else { [at, across] };
        let [outer, inner] = [side, side.opposite()].map(|side| cell(ends[usize::from(side.is_forward())]));
        let place = |cell: Cell| heightfield.holding(cell, feet).filter(|span| span.bit != 0);
        let has_fall = || {
            let rim = heightfield.holding(grid.neighbour(outer, side)?, place(outer)?.floor)?;
            Some(!rim.has_ground(body))
        };
        let has_railing = || {
            let (from, next) = (place(inner)?, grid.neighbour(inner, side.opposite())?);
            Some(!heightfield.can_walk(&from, inner, &heightfield.at_or_above(next, from.floor), next))
        };
        if has_fall() == Some(true) && has_railing() == Some(true) {
            places.extend(across.clone().map(cell).filter_map(|cell| Some((cell, place(cell)?.bit))));
        }
    }
}

impl Catwalks {
    fn contains(&self, cell: Cell, bit: u64) -> bool {
        self.0.binary_search(&(cell, bit)).is_ok()
    }

    /// Cuts the joins between the brick's own catwalks and all other floor.
    pub fn set_apart(&self, heightfield: &Heightfield, connectivity: &mut Connectivity) {
        let grid = &heightfield.grid;
        for &(cell, bit) in self.0.iter().filter(|(cell, _)| grid.is_inner(*cell)) {
            for side in Side::ALL {
                let beyond = connectivity.beyond(side, grid.index(cell), bit);
                if beyond != 0 && !self.contains(side.step_from(cell), beyond) {
                    connectivity.cut(side, grid.index(cell), bit);
                }
            }
        }
    }

    pub fn mark_portals(&self, mesh: &RectMesh, portals: &mut [RawPortal]) {
        for portal in portals.iter_mut().filter(|_| !self.0.is_empty()) {
            let rectangle = &mesh.rectangles[portal.from as usize];
            let corner = [0, 1].map(|axis| rectangle.cells[axis].start);
            portal.traversal.is_awkward |= self.contains(corner, rectangle.side_starts[Side::West as usize]);
        }
    }
}
