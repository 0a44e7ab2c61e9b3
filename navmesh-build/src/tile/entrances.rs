//! HPA*'s entrances: the few points on a seam that stand for all of it when a long trip is planned.
//!
//! Each portal offers a candidate for each stretch of the seam that it touches. Candidates that a nearby one makes
//! redundant are dropped.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Tile;
use super::labels::Labels;
use super::portal::SeamPortal;
use super::traversal::TraversalKind;
use crate::units::{TILE, UNIT};

/// Each pair of components has an entrance for this much of the seam's length.
const LENGTH_PITCH: i32 = TILE / 3 + 1;
/// The same for its height.
const HEIGHT_PITCH: i32 = 12 * UNIT;
/// An entrance stands for those of its class that are this near, in length and in height.
const MIN_SPACING: i32 = 7 * UNIT;

/// How many entrances a candidate is compared with, which keeps thinning linear. The hierarchy has no use for a
/// tile with very many.
const MAX_COMPARED: usize = 256;

/// A point of one of a seam's portals.
#[derive(Clone, Copy, Debug)]
pub struct Entrance {
    /// An index into the seam's portals.
    pub portal: u32,
    /// The polygon that it leaves.
    pub from: u32,
    pub point: [i16; 2],
}

/// The entrances of one seam.
#[derive(Debug, Default)]
pub struct Entrances {
    pub list: Box<[Entrance]>,
    /// Hashes of where they leave the first tile, and of where they enter the second. Tables of costs between
    /// entrances are cached by these: an edit to one tile seldom changes the other's.
    pub signatures: [u64; 2],
}

/// What decides whether a request may take a portal, and at what cost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    kind: TraversalKind,
    fall: u8,
    labels: Labels,
}

impl Class {
    /// Whether every request may take it.
    fn is_plain(self) -> bool {
        self.kind.is_walk() && self.fall == 0 && self.labels == Labels::NONE
    }
}

struct Candidate {
    /// The component that it leaves, and the one that it enters.
    components: [u32; 2],
    class: Class,
    /// Which multiple of each pitch it lies in.
    bucket: [i32; 2],
    /// Its coordinate along the seam.
    along: i32,
    y: i32,
    /// How far it is from the middle of its stretch.
    off_centre: i32,
    entrance: Entrance,
}

impl Candidate {
    /// Whether it can stand for another. A plain one can for any class.
    fn makes_redundant(&self, other: &Self) -> bool {
        let is_near = (self.along - other.along).abs().max((self.y - other.y).abs()) < MIN_SPACING;
        (self.class.is_plain() || self.class == other.class) && (is_near || self.bucket == other.bucket)
    }
}

/// Keeps the best candidates of each pair of components: plain ones first, then the most central.
fn thinned(mut candidates: Vec<Candidate>) -> Box<[Entrance]> {
    candidates.sort_unstable_by_key(|one| {
        (one.components, !one.class.is_plain(), one.class, one.off_centre, one.entrance.portal, one.along)
    });
    let mut list = Vec::new();
    let mut kept = Vec::<&Candidate>::new();
    for pair in candidates.chunk_by(|a, b| a.components == b.components) {
        kept.clear();
        for candidate in pair {
            if !kept.iter().take(MAX_COMPARED).any(|other| other.makes_redundant(candidate)) {
                kept.push(candidate);
                list.push(candidate.entrance);
            }
        }
    }
    list.into()
}

/// For each portal and stretch of the seam, the portal's point that is nearest to the stretch's middle.
fn candidates(tile: &Tile, next: &Tile, portals: &[SeamPortal]) -> Vec<Candidate> {
    let mut candidates = Vec::with_capacity(2 * portals.len());
    for (index, &SeamPortal { from, portal }) in (0..).zip(portals) {
        let traversal = tile.traversal(&portal);
        let class = Class { kind: traversal.kind, fall: traversal.fall, labels: traversal.labels };
        let axis = traversal.side.axis();
        let ends = [portal.low, portal.high].map(i32::from);
        let [low, high] = if traversal.is_climb() { [ends[1 - axis], ends[1 - axis] + 1] } else { ends };
        let components = [tile.polygon(from).component(), next.polygon(portal.to).component()];
        for stretch in low / LENGTH_PITCH..=(high - 1) / LENGTH_PITCH {
            let middle = stretch * LENGTH_PITCH + LENGTH_PITCH / 2;
            let along = middle.clamp(low, high - 1);
            let mut on_seam = [along; 2];
            on_seam[axis] = portal.near.into();
            let y = tile.height(from, on_seam);
            let point = if traversal.is_climb() { ends } else { on_seam };
            candidates.push(Candidate {
                components,
                class,
                bucket: [stretch, y.div_euclid(HEIGHT_PITCH)],
                along,
                y,
                off_centre: (along - middle).abs(),
                entrance: Entrance { portal: index, from, point: point.map(|at| at as i16) },
            });
        }
    }
    candidates
}

impl Entrances {
    /// `portals` are those from `tile` into `next`.
    pub(super) fn choose(tile: &Tile, next: &Tile, portals: &[SeamPortal]) -> Self {
        let list = thinned(candidates(tile, next, portals));
        let mut leaving = DefaultHasher::new();
        let mut entering = DefaultHasher::new();
        for entrance in &list {
            let SeamPortal { from, portal } = portals[entrance.portal as usize];
            (from, 0u16, entrance.point).hash(&mut leaving);
            (portal.to, tile.traversal(&portal).depth, entrance.point).hash(&mut entering);
        }
        Self { list, signatures: [leaving.finish(), entering.finish()] }
    }
}
