//! The few places on a seam that stand for all of it when a long trip is planned.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::portal::Portal;
use crate::tile::Tile;
use crate::units::UNIT;

/// Each pair of components has an entrance for this much of the seam's length, and of its height.
const PITCH: i32 = 8 * UNIT;
const STOREY: i32 = 8 * UNIT;

/// A point of one of a seam's portals.
#[derive(Clone, Copy, Debug)]
pub struct Entrance {
    pub portal: u32,
    pub along: i16,
}

#[derive(Debug, Default)]
pub struct Entrances {
    pub list: Box<[Entrance]>,
    /// Hashes of where they leave the first tile, and of where they enter the second. An edit to one tile
    /// seldom changes the other's.
    pub signatures: [u64; 2],
}

impl Entrances {
    /// `portals` are those from `tile` into `next`, each with the polygon that it leaves.
    pub(crate) fn choose(tile: &Tile, next: &Tile, portals: &[(u32, Portal)]) -> Self {
        let mut candidates = Vec::with_capacity(2 * portals.len());
        for (index, &(from, portal)) in (0..).zip(portals) {
            let way = tile.way(&portal);
            let axis = way.side.axis();
            let ends = [portal.low, portal.high].map(i32::from);
            let [low, high] = if way.is_climb() { [ends[1 - axis], ends[1 - axis] + 1] } else { ends };
            let components = (tile.polygon(from).component(), next.polygon(portal.to).component());
            for stretch in low / PITCH..=(high - 1) / PITCH {
                let middle = stretch * PITCH + PITCH / 2;
                let along = middle.clamp(low, high - 1);
                let mut point = [along; 2];
                point[axis] = portal.near.into();
                let place = (components, stretch, tile.height(from, point).div_euclid(STOREY));
                candidates.push((place, portal.canonical_way(), (along - middle).abs(), along as i16, index));
            }
        }
        candidates.sort_unstable();
        // Every request may take a plain way, so one makes all others in its place needless.
        candidates.dedup_by(|other, kept| other.0 == kept.0 && (kept.1 == 0 || other.1 == kept.1));
        let list: Box<[Entrance]> =
            candidates.iter().map(|&(.., along, portal)| Entrance { portal, along }).collect();
        let signatures = [false, true].map(|is_far| {
            let mut hasher = DefaultHasher::new();
            for entrance in &list {
                let (from, portal) = portals[entrance.portal as usize];
                let foot = tile.way(&portal).is_climb().then_some((portal.low, portal.high));
                let end = if is_far { (portal.to, tile.way(&portal).depth) } else { (from, 0) };
                (end, portal.near, entrance.along, foot).hash(&mut hasher);
            }
            hasher.finish()
        });
        Self { list, signatures }
    }
}
