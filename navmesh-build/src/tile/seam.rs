//! A seam: the portals from one tile into its neighbour, which Detour calls external links.
//!
//! It is made when a query has both tiles, by looking up the landing of each of the first tile's exits in the second.

use std::ops::Range;

use super::components::{Edge, Edges};
use super::entrances::Entrances;
use super::portal::{Hints, Portal, Portals, SeamPortal};
use super::traversal::Traversal;
use super::{Exits, Tile};
use crate::units::{Rect, Side, TILE};

/// Its portals have the coordinates and traversals of the tile that they leave, and lead to polygons of the next.
#[derive(Debug, Default)]
pub struct Seam {
    /// For each portal, the polygon that it leaves. Sorted.
    starts: Box<[u32]>,
    pub portals: Portals,
    /// From the components of the first tile to those of the next.
    pub edges: Edges,
    pub entrances: Entrances,
}

impl Seam {
    /// The seam from `tile` into `next`, its neighbour on a side.
    pub fn between(tile: &Tile, side: Side, next: &Tile) -> Self {
        let mut found = resolve_exits(tile, side, next);
        merge_touching(tile, &mut found);
        let mut portals = Portals::blank(found.len());
        for (index, &SeamPortal { from, portal }) in found.iter().enumerate() {
            let (from, to) = (tile.polygon(from), next.polygon(portal.to));
            portals.set(index, portal, Hints::across_seam(from, tile.traversal(&portal), portal.near, to));
        }
        let edge = |&SeamPortal { from, portal }: &SeamPortal| Edge {
            from: tile.polygon(from).component(),
            to: next.polygon(portal.to).component(),
            traversal: portal.canonical_traversal(),
        };
        Self {
            edges: Edges::new(found.iter().map(edge)),
            entrances: Entrances::choose(tile, next, &found),
            starts: found.iter().map(|found| found.from).collect(),
            portals,
        }
    }

    /// The indices of a polygon's portals within the seam.
    #[inline]
    pub fn portals_of(&self, polygon: u32) -> Range<usize> {
        let first = self.starts.partition_point(|&start| start < polygon);
        first..first + self.starts[first..].iter().take_while(|&&start| start == polygon).count()
    }

    /// The polygon that a portal leaves.
    #[inline]
    pub fn start_of(&self, portal: usize) -> u32 {
        self.starts[portal]
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.starts)
            + self.portals.bytes()
            + self.edges.bytes()
            + size_of_val(&*self.entrances.list)
    }
}

/// Cuts each exit on a side into one portal for each level piece of `next` that it lands on.
fn resolve_exits(tile: &Tile, side: Side, next: &Tile) -> Vec<SeamPortal> {
    let Exits { portals: exits, heights } = &tile.exits;
    let shift = side.offset().map(|v| v * TILE);
    let along = 1 - side.axis();
    let mut found = Vec::with_capacity(heights.len() / 2);
    for (index, &y) in heights.iter().enumerate().filter(|(at, _)| exits.packed(*at).hints().side() == side) {
        let exit = exits.get(index);
        let from = exit.to;
        let traversal = tile.traversal(&exit);
        let strip = landing_strip(&exit, traversal);
        let [min, max] = [strip.min, strip.max].map(|corner| [0, 1].map(|i| corner[i] - shift[i]));
        let landing = Rect { min, max };
        for to in next.polygons_in(landing, y..=y) {
            if traversal.kind.ends_on_climb_node() {
                let polygon = next.polygon(to);
                if polygon.is_climb_node() && polygon.rect().min == landing.min {
                    found.push(SeamPortal { from, portal: Portal { to, ..exit } });
                }
                continue;
            }
            for patch in next.patches(to).filter(|patch| patch.y == y && patch.rect.overlaps(landing)) {
                let mut portal = Portal { to, ..exit };
                if !traversal.is_climb() {
                    portal.low = portal.low.max(patch.rect.min[along] as i16);
                    portal.high = portal.high.min(patch.rect.max[along] as i16);
                }
                found.push(SeamPortal { from, portal });
            }
        }
    }
    found
}

/// Sorts the portals by the polygon that they leave, and merges those that touch end to end and have no depth.
fn merge_touching(tile: &Tile, found: &mut Vec<SeamPortal>) {
    found.sort_unstable_by_key(|&SeamPortal { from, portal }| {
        (from, portal.traversal, portal.near, portal.low, portal.to)
    });
    let line = |&SeamPortal { from, portal }: &SeamPortal| (from, portal.traversal, portal.near, portal.to);
    found.dedup_by(|piece, whole| {
        let traversal = tile.traversal(&piece.portal);
        let is_flush = traversal.depth == 0 && !traversal.is_climb();
        let continues = is_flush && line(piece) == line(whole) && whole.portal.high == piece.portal.low;
        if continues {
            whole.portal.high = piece.portal.high;
        }
        continues
    });
}

/// The strip, one unit deep, where an exit lands. It is in the coordinates of the tile that the exit leaves.
fn landing_strip(exit: &Portal, traversal: Traversal) -> Rect {
    let [near, low, high] = [exit.near, exit.low, exit.high].map(i32::from);
    let axis = traversal.side.axis();
    if traversal.is_climb() {
        let mut min = [low, high];
        if traversal.kind.ends_on_climb_node() {
            min[axis] = near;
        }
        return Rect { min, max: min.map(|v| v + 1) };
    }
    let far =
        near + traversal.side.sign() * i32::from(traversal.depth) - i32::from(!traversal.side.is_forward());
    let mut strip = Rect { min: [low; 2], max: [high; 2] };
    strip.min[axis] = far;
    strip.max[axis] = far + 1;
    strip
}
