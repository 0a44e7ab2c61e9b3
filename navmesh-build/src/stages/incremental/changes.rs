//! Where two rasterisations of one tile differ.

use std::ops::Range;

use crate::stages::rasterize::Columns;
use crate::units::Rect;

impl Columns {
    /// The stretch of z outside which a body's centre meets the same things in both, unless that is everywhere.
    /// Ladders do not count, since climbs are always found again.
    pub fn changes_since(&self, earlier: &Self, radius: i32) -> Option<Range<i32>> {
        let differs = |&z: &usize| {
            (0..self.width())
                .any(|x| self.free(x, z) != earlier.free(x, z) || self.water(x, z) != earlier.water(x, z))
        };
        let first = (0..self.width()).find(differs);
        let last = first.and_then(|first| (first..self.width()).rfind(differs));
        let changed_rows =
            first.into_iter().chain(last).map(|z| Rect::column([0, z as i32 - self.halo]).grown(radius));
        changed_rows
            .chain(unlike(&self.obstacles, &earlier.obstacles).map(|obstacle| obstacle.rect))
            .chain(unlike(&self.supports, &earlier.supports).map(|support| support.rect))
            .chain(unlike(&self.zones, &earlier.zones).map(|zone| zone.rect))
            .map(|rect| rect.min[1]..rect.max[1])
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }
}

/// The items of two lists that lie between what they begin with and end with alike.
fn unlike<'a, T: PartialEq>(a: &'a [T], b: &'a [T]) -> impl Iterator<Item = &'a T> {
    let front = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[front..], &b[front..]);
    let back = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    a[..a.len() - back].iter().chain(&b[..b.len() - back])
}
