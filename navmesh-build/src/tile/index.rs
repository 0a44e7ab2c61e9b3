//! A tile's spatial index: a uniform grid of squares, each listing the polygons that touch it. Detour has a bounding
//! volume tree for this.

use std::ops::RangeInclusive;

use super::polygon::Polygon;
use crate::units::{Rect, TILE};

/// Squares on a side of the index.
const SQUARES: usize = 8;

/// The polygons that touch each square of the tile.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PolygonIndex {
    /// Where each square's list starts in `polygons`, and where the last one ends.
    starts: [u32; SQUARES * SQUARES + 1],
    /// The low three bytes of each polygon's index.
    polygons: Box<[[u8; 3]]>,
}

impl PolygonIndex {
    /// Lists the polygons by a counting sort.
    pub fn of(polygons: &[Polygon]) -> Self {
        let mut starts = [0; SQUARES * SQUARES + 1];
        polygons
            .iter()
            .flat_map(|polygon| squares(polygon.rect()))
            .for_each(|square| starts[square + 1] += 1);
        (1..starts.len()).for_each(|square| starts[square] += starts[square - 1]);
        let mut next = starts;
        let mut listed = vec![[0; 3]; starts[SQUARES * SQUARES] as usize];
        for (index, polygon) in (0u32..).zip(polygons) {
            let [index @ .., _] = index.to_le_bytes();
            for square in squares(polygon.rect()) {
                listed[next[square] as usize] = index;
                next[square] += 1;
            }
        }
        Self { starts, polygons: listed.into() }
    }

    /// Each of `polygons` that touches a rectangle and has a height in a range, once.
    #[inline]
    pub fn query(
        &self,
        polygons: &[Polygon],
        rect: Rect,
        heights: RangeInclusive<i32>,
    ) -> impl Iterator<Item = u32> {
        let (low, high) = heights.into_inner();
        let first = rect.min.map(|v| square_of(v - 1));
        squares(rect.grown(1)).flat_map(move |square| {
            let listed = &self.polygons[self.starts[square] as usize..self.starts[square + 1] as usize];
            listed.iter().map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0])).filter(move |&index| {
                let polygon = &polygons[index as usize];
                polygon.low <= high && low <= polygon.high() && polygon.rect().overlaps(rect.grown(1)) && {
                    // A polygon in several of the squares is reported by the first.
                    let [x, z] = [0, 1].map(|i| square_of(polygon.min[i].into()).max(first[i]));
                    z * SQUARES + x == square
                }
            })
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.polygons)
    }
}

fn square_of(at: i32) -> usize {
    at.clamp(0, TILE - 1) as usize / (TILE as usize / SQUARES)
}

/// The squares that a rectangle covers. One without area covers the square that it lies in.
fn squares(rect: Rect) -> impl Iterator<Item = usize> {
    let [xs, zs] = [0, 1].map(|i| square_of(rect.min[i])..square_of((rect.max[i] - 1).max(rect.min[i])) + 1);
    zs.flat_map(move |z| xs.clone().map(move |x| z * SQUARES + x))
}
