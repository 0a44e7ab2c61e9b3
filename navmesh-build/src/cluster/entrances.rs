//! HPA*'s entrances: the few points on a seam that stand for all of it when a long trip is planned.
//!
//! Each portal offers a candidate for each stretch of the seam that it touches. Candidates that a nearby one makes
//! redundant are dropped.

use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHasher};

use super::Cluster;
use super::exits::Link;
use super::labels::Labels;
use super::traversal::{Traversal, TraversalKind};
use crate::units::{CLUSTER, UNIT};

/// Each pair of components has an entrance for this much of the seam's length.
const LENGTH_PITCH: i32 = CLUSTER / 4;
/// The same for its height.
const HEIGHT_PITCH: i32 = 8 * UNIT;
/// An entrance stands for those of its class that are this near, in length and in height.
const MIN_SPACING: i32 = 5 * UNIT / 2;
/// Major entrances are this many times as far apart along the seam.
const MAJOR_SCALE: i32 = 2;

/// How many entrances a candidate is compared with, which keeps thinning linear. The hierarchy has no use for a
/// cluster with very many.
const MAX_COMPARED: usize = 256;

/// A point of one of a seam's portals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entrance {
    /// An index into the seam's portals.
    pub portal: u32,
    /// The polygon that it leaves.
    pub from: u32,
    pub point: [i16; 2],
    /// Whether the polygon behind it has named labels, which only the next cluster can tell the cost of.
    pub leads_to_named: bool,
    /// For a plain one, the heights of the floors on the west or north of the seam, and on the other side. The entrance
    /// that leads back between the same two places has the same.
    pub floors: Option<[i32; 2]>,
    /// Whether it is among the half or so that are enough for a path which need not be the shortest.
    pub is_major: bool,
}

/// The entrances of one seam.
#[derive(Debug, Default, PartialEq)]
pub struct Entrances {
    /// In the order of the polygons that they leave.
    pub list: Box<[Entrance]>,
    /// A hash of where and how they leave the first cluster. Tables of costs between entrances are cached by these hashes: an
    /// edit to one cluster seldom changes the other's.
    pub departures: u64,
    /// A hash of where they enter the second.
    pub arrivals: u64,
}

/// What decides whether a request may take a portal, and at what cost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    kind: TraversalKind,
    fall: u8,
    labels: Labels,
    is_awkward: bool,
}

impl Class {
    /// Whether every request may take it.
    fn is_plain(self) -> bool {
        self.kind.is_walk() && self.fall == 0 && self.labels == Labels::NONE && !self.is_awkward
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
    /// Whether it can stand for another, with entrances `scale` times as far apart as usual. A plain one can for any class.
    fn makes_redundant(&self, other: &Self, scale: i32) -> bool {
        let is_near = (self.along - other.along).abs().max((self.y - other.y).abs()) < scale * MIN_SPACING;
        let [own, others] = [self, other].map(|one| [one.bucket[0] / scale, one.bucket[1]]);
        (self.class.is_plain() || self.class == other.class) && (is_near || own == others)
    }
}

/// Keeps the best candidates of each pair of components: plain ones first, then the most central.
fn thinned(mut candidates: Vec<Candidate>) -> Box<[Entrance]> {
    candidates.sort_unstable_by_key(|one| {
        (one.components, !one.class.is_plain(), one.class, one.off_centre, one.entrance.portal, one.along)
    });
    let mut list = Vec::new();
    let mut kept = Vec::<&Candidate>::new();
    let mut majors = Vec::<&Candidate>::new();
    for pair in candidates.chunk_by(|a, b| a.components == b.components) {
        kept.clear();
        majors.clear();
        for candidate in pair {
            let is_new = |kept: &[&Candidate], scale: i32| {
                !kept.iter().take(MAX_COMPARED).any(|other| other.makes_redundant(candidate, scale))
            };
            if is_new(&kept, 1) {
                let is_major = is_new(&majors, MAJOR_SCALE);
                kept.push(candidate);
                majors.extend(is_major.then_some(candidate));
                list.push(Entrance { is_major, ..candidate.entrance });
            }
        }
    }
    list.sort_unstable_by_key(|entrance| (entrance.from, entrance.portal, entrance.point));
    list.into()
}

/// For each portal and stretch of the seam, the portal's point that is nearest to the stretch's middle.
fn candidates(cluster: &Cluster, next: &Cluster, portals: &[Link]) -> Vec<Candidate> {
    let mut candidates = Vec::with_capacity(2 * portals.len());
    for (index, portal @ &Link { from, traversal, .. }) in (0..).zip(portals) {
        let Traversal { kind, fall, labels, is_awkward, .. } = traversal;
        let class = Class { kind, fall, labels, is_awkward };
        let axis = traversal.side.axis();
        let ends = [portal.low, portal.high].map(i32::from);
        let [low, high] = if traversal.is_point() { [ends[1 - axis], ends[1 - axis] + 1] } else { ends };
        let polygons = [cluster.polygon(from), next.polygon(portal.to)];
        let components = polygons.map(|polygon| polygon.component());
        let leads_to_named = polygons[1].labels.named() != 0;
        for stretch in low / LENGTH_PITCH..=(high - 1) / LENGTH_PITCH {
            let middle = stretch * LENGTH_PITCH + LENGTH_PITCH / 2;
            let along = middle.clamp(low, high - 1);
            let mut on_seam = [along; 2];
            on_seam[axis] = portal.near.into();
            let y = cluster.height(from, on_seam);
            let mut beyond = on_seam;
            beyond[axis] = if traversal.side.is_forward() { 0 } else { CLUSTER };
            let next_y = traversal.is_plain().then(|| next.height(portal.to, beyond));
            let floors =
                next_y.map(|next_y| if traversal.side.is_forward() { [y, next_y] } else { [next_y, y] });
            let point = if traversal.is_point() { ends } else { on_seam };
            candidates.push(Candidate {
                components,
                class,
                bucket: [stretch, y.div_euclid(HEIGHT_PITCH)],
                along,
                y,
                off_centre: (along - middle).abs(),
                entrance: Entrance {
                    portal: index,
                    from,
                    point: point.map(|at| at as i16),
                    leads_to_named,
                    floors,
                    is_major: false,
                },
            });
        }
    }
    candidates
}

impl Entrances {
    /// `portals` are those from `cluster` into `next`.
    pub(super) fn choose(cluster: &Cluster, next: &Cluster, portals: &[Link]) -> Self {
        let list = thinned(candidates(cluster, next, portals));
        let [mut departures, mut arrivals] = [(); 2].map(|()| FxBuildHasher.build_hasher());
        for &Entrance { portal, point, leads_to_named, floors, is_major, .. } in &list {
            let Link { from, to, traversal, .. } = portals[portal as usize];
            let point = u64::from(point[0] as u16) << 16 | u64::from(point[1] as u16);
            let [west, east] = floors.unwrap_or([i32::MIN; 2]).map(|y| u64::from(y as u32));
            let beyond = (next.polygon(to).labels.built_in() as u64) << 2
                | u64::from(is_major) << 1
                | u64::from(leads_to_named);
            let hash = |hasher: &mut FxHasher, place: u64, how: u64| {
                hasher.write(
                    [place << 32 | point, west << 32 | east, how].map(u64::to_le_bytes).as_flattened(),
                );
            };
            hash(&mut departures, u64::from(from) | beyond << 24, traversal.bits());
            hash(&mut arrivals, to.into(), traversal.depth.into());
        }
        Self { list, departures: departures.finish(), arrivals: arrivals.finish() }
    }
}
