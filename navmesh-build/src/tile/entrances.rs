//! The few places on a seam that stand for all of it when a long trip is planned.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::labels::Labels;
use super::portal::Portal;
use super::{Tile, TraversalKind};
use crate::units::{TILE, UNIT};

/// Each pair of components has an entrance for this much of the seam's length, and of its height.
const LENGTH_PITCH: i32 = TILE / 3 + 1;
const HEIGHT_PITCH: i32 = 12 * UNIT;
/// An entrance stands for those of its kind that are this near, in length and in height.
const MIN_SPACING: i32 = 7 * UNIT;

/// A point of one of a seam's portals.
#[derive(Clone, Copy, Debug)]
pub struct Entrance {
    pub portal: u32,
    /// The polygon that it leaves.
    pub from: u32,
    pub point: [i16; 2],
}

#[derive(Debug, Default)]
pub struct Entrances {
    pub list: Box<[Entrance]>,
    /// Hashes of where they leave the first tile, and of where they enter the second. An edit to one tile
    /// seldom changes the other's.
    pub signatures: [u64; 2],
}

/// What decides whether a request may take a way, and at what cost.
type Kind = (TraversalKind, u8, Labels);
const PLAIN: Kind = (TraversalKind::Walk, 0, Labels::NONE);

struct Candidate {
    components: (u32, u32),
    kind: Kind,
    /// Its stretch of the seam and its storey.
    place: (i32, i32),
    along: i32,
    y: i32,
    /// How far it is from the middle of its stretch.
    off_centre: i32,
    entrance: Entrance,
}

impl Candidate {
    /// Every request may take a plain way, so one makes all others near it needless.
    fn makes_redundant(&self, other: &Self) -> bool {
        let is_near = (self.along - other.along).abs().max((self.y - other.y).abs()) < MIN_SPACING;
        (self.kind == PLAIN || self.kind == other.kind) && (is_near || self.place == other.place)
    }
}

fn thinned(mut candidates: Vec<Candidate>) -> Box<[Entrance]> {
    candidates.sort_unstable_by_key(|one| {
        (one.components, one.kind, one.off_centre, one.entrance.portal, one.along)
    });
    let mut list = Vec::new();
    let mut kept = Vec::<&Candidate>::new();
    for pair in candidates.chunk_by(|a, b| a.components == b.components) {
        kept.clear();
        for candidate in pair {
            // The bound keeps this linear. A tile with so many entrances has no overlay.
            if !kept.iter().take(256).any(|other| other.makes_redundant(candidate)) {
                kept.push(candidate);
                list.push(candidate.entrance);
            }
        }
    }
    list.into()
}

impl Entrances {
    /// `portals` are those from `tile` into `next`, each with the polygon that it leaves.
    pub(crate) fn choose(tile: &Tile, next: &Tile, portals: &[(u32, Portal)]) -> Self {
        let mut candidates = Vec::with_capacity(2 * portals.len());
        for (index, &(from, portal)) in (0..).zip(portals) {
            let traversal = tile.traversal(&portal);
            let axis = traversal.side.axis();
            let ends = [portal.low, portal.high].map(i32::from);
            let [low, high] = if traversal.is_climb() { [ends[1 - axis], ends[1 - axis] + 1] } else { ends };
            let components = (tile.polygon(from).component(), next.polygon(portal.to).component());
            for stretch in low / LENGTH_PITCH..=(high - 1) / LENGTH_PITCH {
                let middle = stretch * LENGTH_PITCH + LENGTH_PITCH / 2;
                let along = middle.clamp(low, high - 1);
                let mut point = [along; 2];
                point[axis] = portal.near.into();
                let y = tile.height(from, point);
                point = if traversal.is_climb() { ends } else { point };
                let kind = (traversal.kind, traversal.fall, traversal.labels);
                let place = (stretch, y.div_euclid(HEIGHT_PITCH));
                let entrance = Entrance { portal: index, from, point: point.map(|at| at as i16) };
                candidates.push(Candidate {
                    components,
                    kind,
                    place,
                    along,
                    y,
                    off_centre: (along - middle).abs(),
                    entrance,
                });
            }
        }
        let list = thinned(candidates);
        let signatures = [false, true].map(|is_far| {
            let mut hasher = DefaultHasher::new();
            for entrance in &list {
                let (from, portal) = portals[entrance.portal as usize];
                let end = if is_far { (portal.to, tile.traversal(&portal).depth) } else { (from, 0) };
                (end, entrance.point).hash(&mut hasher);
            }
            hasher.finish()
        });
        Self { list, signatures }
    }
}
