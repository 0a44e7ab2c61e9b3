//! The spatial index of a brick with many polygons: a uniform grid of squares, each listing the polygons that touch it.
//! Detour has a bounding volume tree for this. Most bricks have a dozen polygons, and need none.

use std::sync::Arc;

use super::polygon::Polygon;
use crate::units::{BRICK, Rect};

/// Squares on a side of the index.
const SQUARES: usize = 8;
/// Up to this many polygons are quicker to scan.
const MAX_SCANNED: usize = 64;

#[derive(Debug, PartialEq)]
pub(crate) struct PolygonIndex {
    /// The brick's north-west corner.
    corner: [i32; 2],
    /// Where each square's list starts in `polygons`, and where the last one ends.
    starts: [u32; SQUARES * SQUARES + 1],
    /// Counted from the brick's first.
    polygons: Box<[u32]>,
}

impl PolygonIndex {
    /// Lists the polygons of a brick by a counting sort, if it has many.
    pub fn if_worthwhile(polygons: &[Polygon], brick: Rect) -> Option<Arc<Self>> {
        if polygons.len() <= MAX_SCANNED {
            return None;
        }
        let squares_of = |polygon: &Polygon| squares(brick.min, polygon.rect());
        let mut starts = [0; SQUARES * SQUARES + 1];
        polygons.iter().flat_map(squares_of).for_each(|square| starts[square + 1] += 1);
        (1..starts.len()).for_each(|square| starts[square] += starts[square - 1]);
        let mut next = starts;
        let mut listed = vec![0; starts[SQUARES * SQUARES] as usize];
        for (index, polygon) in (0..).zip(polygons) {
            for square in squares_of(polygon) {
                listed[next[square] as usize] = index;
                next[square] += 1;
            }
        }
        Some(Arc::new(Self { corner: brick.min, starts, polygons: listed.into() }))
    }

    /// Visits each of the brick's `polygons` that is listed under a rectangle and is wanted, once.
    pub fn for_each_in(
        &self,
        polygons: &[Polygon],
        rect: Rect,
        is_wanted: impl Fn(&Polygon) -> bool,
        visit: &mut dyn FnMut(u32),
    ) {
        for square in squares(self.corner, rect) {
            for &index in &self.polygons[self.starts[square] as usize..self.starts[square + 1] as usize] {
                let polygon = &polygons[index as usize];
                // A polygon in several of the squares is reported by the first.
                let first = |i: usize| square_of(i32::from(polygon.min[i]).max(rect.min[i]) - self.corner[i]);
                if is_wanted(polygon) && first(1) * SQUARES + first(0) == square {
                    visit(index);
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.polygons)
    }
}

fn square_of(at: i32) -> usize {
    at.clamp(0, BRICK - 1) as usize / (BRICK as usize / SQUARES)
}

/// The squares that a rectangle covers. One without area covers the square that it lies in.
fn squares(corner: [i32; 2], rect: Rect) -> impl Iterator<Item = usize> {
    let [xs, zs] = [0, 1].map(|i| {
        square_of(rect.min[i] - corner[i])..square_of((rect.max[i] - 1).max(rect.min[i]) - corner[i]) + 1
    });
    zs.flat_map(move |z| xs.clone().map(move |x| z * SQUARES + x))
}
