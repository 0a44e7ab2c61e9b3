//! Exits: the portals that leave a brick. No build reads another brick, so an exit names no polygon. It has the height
//! at which it lands, and is *resolved* by looking that up: in the same cluster when it is assembled, or in the next one
//! when a [`Seam`](super::seam::Seam) is made.

use super::traversal::{Traversal, TraversalKind};
use super::{Cluster, PlacedBrick};
use crate::units::{CLUSTER, Rect};

/// `near`, `low`, `high` and `traversal` are those of a [`Portal`](crate::Portal).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Exit {
    /// The polygon that it leaves.
    pub from: u32,
    pub y: i32,
    pub near: i16,
    pub low: i16,
    pub high: i16,
    pub traversal: u16,
}

impl Exit {
    /// The strip, one unit deep, where it lands.
    #[inline]
    pub fn landing_strip(&self, traversal: Traversal) -> Rect {
        let [near, low, high] = [self.near, self.low, self.high].map(i32::from);
        let is_on_x = traversal.side.axis() == 0;
        if traversal.is_point() {
            let on_line = if is_on_x { [near, high] } else { [low, near] };
            let min = if traversal.kind.ends_on_node() { on_line } else { [low, high] };
            return Rect { min, max: min.map(|v| v + 1) };
        }
        let far = near + traversal.side.sign() * i32::from(traversal.depth)
            - i32::from(!traversal.side.is_forward());
        if is_on_x {
            Rect { min: [far, low], max: [far + 1, high] }
        } else {
            Rect { min: [low, far], max: [high, far + 1] }
        }
    }

    #[inline]
    pub fn leaves_cluster(&self, traversal: Traversal) -> bool {
        self.landing_strip(traversal).min.iter().any(|at| !(0..CLUSTER).contains(at))
    }
}

/// A portal with both its polygons, before it is packed.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: u32,
    pub to: u32,
    pub traversal: Traversal,
    pub near: i16,
    pub low: i16,
    pub high: i16,
}

impl Link {
    /// Sorts by the polygon that it leaves, and then along each line. It leaves out the labels, whose numbers vary.
    #[inline]
    pub fn sort_key(&self) -> u128 {
        let Traversal { side, kind, depth, .. } = self.traversal;
        let [near, low, high] = [self.near, self.low, self.high].map(|at| u64::from(at as u16 ^ 0x8000));
        let line = u64::from(self.from) << 40
            | (side as u64) << 36
            | (kind as u64) << 32
            | u64::from(depth) << 16
            | near;
        u128::from(line) << 64 | u128::from(low << 48 | high << 32 | u64::from(self.to))
    }
}

impl Cluster {
    /// Adds a link for each level piece of one of this cluster's bricks that an exit lands on. `strip` is its landing
    /// strip, in this cluster's coordinates.
    #[inline]
    pub(super) fn land(
        &self,
        brick: &PlacedBrick,
        exit: &Exit,
        traversal: Traversal,
        strip: Rect,
        links: &mut Vec<Link>,
    ) {
        let Exit { from, y, near, low, high, .. } = *exit;
        let along = 1 - traversal.side.axis();
        let touched = if traversal.kind.ends_on_node() { strip.grown(1) } else { strip };
        self.for_each_polygon_of(brick, touched, &(y..=y), |to| {
            let polygon = self.polygon(to);
            let link = Link { from, to, traversal, near, low, high };
            if traversal.kind.ends_on_node() || polygon.is_climb_node() {
                let is_its_node = polygon.is_climb_node()
                    && (polygon.rect().min, polygon.low) == (strip.min, y)
                    && if traversal.kind == TraversalKind::TakeOff {
                        polygon.is_relay()
                    } else {
                        !polygon.is_take_off()
                    };
                links.extend((is_its_node && traversal.kind.ends_on_node()).then_some(link));
                return;
            }
            for patch in self.patches_in(to, strip).filter(|patch| patch.y == y) {
                let [start, end] = [patch.rect.min[along], patch.rect.max[along]].map(|at| at as i16);
                links.push(if traversal.is_point() {
                    link
                } else {
                    Link { low: low.max(start), high: high.min(end), ..link }
                });
            }
        });
    }
}

/// Sorts links, and merges those that touch end to end and have no depth.
pub(super) fn merge_touching(links: &mut Vec<Link>) {
    links.sort_by_key(Link::sort_key);
    let line = |link: &Link| (link.from, link.traversal.bits(), link.near, link.to);
    links.dedup_by(|piece, whole| {
        let is_flush = piece.traversal.depth == 0 && !piece.traversal.is_point();
        let continues = is_flush && whole.high == piece.low && line(piece) == line(whole);
        if continues {
            whole.high = piece.high;
        }
        continues
    });
}
