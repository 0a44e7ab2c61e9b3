//! The portals from one tile into its neighbour, found when both are at hand.

use std::ops::Range;

use super::components::{Edge, Edges};
use super::entrances::Entrances;
use super::portal::{Hints, Portal, Portals};
use super::{Exits, Tile, Traversal, TraversalKind};
use crate::units::{Rect, Side, TILE};

/// Portals in the coordinates and with the ways of the tile that they leave.
#[derive(Debug, Default)]
pub struct Seam {
    /// For each portal, the polygon that it leaves. Sorted.
    starts: Box<[u32]>,
    pub portals: Portals,
    pub edges: Edges,
    pub entrances: Entrances,
}

impl Seam {
    pub fn between(tile: &Tile, side: Side, next: &Tile) -> Self {
        let mut found: Vec<(u32, Portal)> = Vec::with_capacity(tile.exits.heights.len() / 2);
        let Exits { portals: exits, heights } = &tile.exits;
        for (index, &y) in
            heights.iter().enumerate().filter(|(at, _)| exits.packed(*at).hints().side() == side)
        {
            let exit = exits.get(index);
            let from = exit.to;
            let traversal = tile.traversal(&exit);
            let strip = arrival(&exit, traversal);
            let shift = side.offset().map(|v| v * TILE);
            let local = Rect {
                min: [0, 1].map(|i| strip.min[i] - shift[i]),
                max: [0, 1].map(|i| strip.max[i] - shift[i]),
            };
            for to in next.polygons_in(local, y..=y) {
                let polygon = next.polygon(to);
                if traversal.kind == TraversalKind::ClimbOn {
                    if polygon.is_climb_node() && polygon.rect().min == local.min {
                        found.push((from, Portal { to, ..exit }));
                    }
                    continue;
                }
                let along = 1 - side.axis();
                for patch in next.patches(to).filter(|patch| patch.y == y && patch.rect.overlaps(local)) {
                    let mut portal = Portal { to, ..exit };
                    if !traversal.is_climb() {
                        portal.low = portal.low.max(patch.rect.min[along] as i16);
                        portal.high = portal.high.min(patch.rect.max[along] as i16);
                    }
                    found.push((from, portal));
                }
            }
        }
        found.sort_unstable_by_key(|(from, portal)| {
            (*from, portal.traversal, portal.near, portal.low, portal.to)
        });
        found.dedup_by(|(from, piece), (whole_from, whole)| {
            let same = (*from, piece.traversal, piece.near, piece.to)
                == (*whole_from, whole.traversal, whole.near, whole.to);
            let is_flush = tile.traversal(piece).depth == 0 && !tile.traversal(piece).is_climb();
            let joins = same && is_flush && whole.high == piece.low;
            if joins {
                whole.high = piece.high;
            }
            joins
        });
        let edge = |(from, portal): &(u32, Portal)| Edge {
            from: tile.polygon(*from).component(),
            to: next.polygon(portal.to).component(),
            traversal: portal.canonical_traversal(),
        };
        let mut portals = Portals::blank(found.len());
        for (index, &(from, portal)) in found.iter().enumerate() {
            let (from, to) = (tile.polygon(from), next.polygon(portal.to));
            portals.set(index, portal, Hints::new(from, tile.traversal(&portal), portal.near, to, false));
        }
        Self {
            edges: Edges::new(found.iter().map(edge)),
            entrances: Entrances::choose(tile, next, &found),
            starts: found.iter().map(|entry| entry.0).collect(),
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

/// The strip, one unit deep, where an exit arrives.
fn arrival(exit: &Portal, traversal: Traversal) -> Rect {
    let [near, low, high] = [exit.near, exit.low, exit.high].map(i32::from);
    let axis = traversal.side.axis();
    if traversal.is_climb() {
        let mut min = [low, high];
        if traversal.kind == TraversalKind::ClimbOn {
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
