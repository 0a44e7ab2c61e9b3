//! Assembly: lays some bricks out as the flat arrays of a [`Cluster`], and joins them face to face.
//!
//! After an edit, most bricks are taken over from the cluster's earlier version, with the portals between them. All that
//! is numbered or ordered here is so by content alone. The result is therefore the same whichever bricks were kept.

use std::collections::BTreeSet;

use super::components::find_components;
use super::exits::{Exit, Link, merge_touching};
use super::index::PolygonIndex;
use super::labels::{Labels, Named};
use super::polygon::{POLYGON_BITS, Polygon};
use super::portal::{Hints, Portal, PortalList};
use super::traversal::{Traversal, TraversalKind, TraversalTable};
use super::{Cluster, HeightRun, PlacedBrick};
use crate::brick::BrickCoord;
use crate::limits::{TooComplex, at_most};

/// In a map of polygons, one that is gone.
const GONE: u32 = u32::MAX;

/// What the build stages make of one window. Its polygons are numbered from 0, and its labels by its own list.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Brick {
    pub polygons: Vec<Polygon>,
    pub height_runs: Vec<HeightRun>,
    /// In the order of the polygons that they leave.
    pub portals: Vec<BrickPortal>,
    pub named: Vec<Named>,
}

/// `near`, `low` and `high` are those of a [`Portal`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BrickPortal {
    /// The polygon that it leaves.
    pub from: u32,
    pub to: Target,
    pub traversal: Traversal,
    pub near: i16,
    pub low: i16,
    pub high: i16,
}

/// Where a portal of a brick leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Polygon(u32),
    /// To whatever another brick has at this height. Such a portal becomes an [`Exit`].
    Outside(i32),
}

/// One brick of the cluster that is being assembled.
pub(crate) enum Piece<'a> {
    Built {
        at: BrickCoord,
        brick: Brick,
        /// See [`PlacedBrick::work`].
        work: u32,
    },
    /// One of the earlier version's.
    Kept(&'a PlacedBrick),
}

impl Piece<'_> {
    pub fn at(&self) -> BrickCoord {
        match self {
            Self::Built { at, .. } | Self::Kept(PlacedBrick { at, .. }) => *at,
        }
    }
}

/// Fills an empty cluster with pieces, which are in the order of their places. Those that are kept are `earlier`'s.
pub(crate) fn assemble(cluster: Cluster, pieces: &[Piece], earlier: &Cluster) -> Result<Cluster, TooComplex> {
    let mut assembly = Assembly {
        cluster,
        earlier,
        pieces,
        renumberings: Vec::new(),
        kept_polygons: vec![GONE; earlier.polygon_count()],
        traversals: TraversalTable::default(),
        kept_traversals: vec![None; earlier.traversals.len()],
    };
    assembly.number_labels()?;
    assembly.lay_out_polygons()?;
    assembly.lay_out_exits()?;
    let links = assembly.resolve_exits();
    let first_portals = assembly.lay_out_portals(&links)?;
    assembly.finish(&first_portals)
}

struct Assembly<'a> {
    cluster: Cluster,
    earlier: &'a Cluster,
    pieces: &'a [Piece<'a>],
    /// For each piece, the cluster's index of each of its named sets. Empty if no piece has any.
    renumberings: Vec<Vec<u16>>,
    /// For each polygon of the earlier version, its new index or [`GONE`].
    kept_polygons: Vec<u32>,
    traversals: TraversalTable,
    /// For each traversal of the earlier version, its new index once it has one.
    kept_traversals: Vec<Option<u16>>,
}

impl<'a> Assembly<'a> {
    /// Lists the named sets that are in use, sorted.
    fn number_labels(&mut self) -> Result<(), TooComplex> {
        let earlier = self.earlier;
        let sets_of = |piece: &'a Piece| match piece {
            Piece::Built { brick, .. } => &brick.named[..],
            Piece::Kept(_) => &earlier.named[..],
        };
        if self.pieces.iter().all(|piece| sets_of(piece).len() <= 1) {
            return Ok(());
        }
        let mut used = BTreeSet::from([&self.cluster.named[0]]);
        for piece in self.pieces.iter().filter(|&piece| sets_of(piece).len() > 1) {
            let mut is_used = vec![false; sets_of(piece).len()];
            let mut note = |labels: Labels| is_used[labels.named()] = true;
            match piece {
                Piece::Built { brick, .. } => {
                    brick.polygons.iter().for_each(|polygon| note(polygon.labels));
                    brick.portals.iter().for_each(|portal| note(portal.traversal.labels));
                }
                Piece::Kept(brick) => {
                    brick.polygons.clone().for_each(|polygon| note(earlier.polygon(polygon).labels));
                    let portals = earlier.portals_of_all(&brick.polygons).map(|at| earlier.portals.get(at));
                    let own = portals.filter(|portal| brick.polygons.contains(&portal.to));
                    let exits = earlier.exits_of(brick).iter().map(|exit| exit.traversal);
                    for traversal in own.map(|portal| portal.traversal).chain(exits) {
                        note(earlier.traversals[usize::from(traversal)].labels);
                    }
                }
            }
            used.extend(
                sets_of(piece).iter().zip(is_used).filter(|(_, is_used)| *is_used).map(|(set, _)| set),
            );
        }
        at_most(used.len(), Labels::MAX_SETS)?;
        let named: Box<[Named]> = used.into_iter().cloned().collect();
        let index_of = |set: &Named| named.binary_search(set).unwrap_or(0) as u16;
        self.renumberings =
            self.pieces.iter().map(|piece| sets_of(piece).iter().map(index_of).collect()).collect();
        self.cluster.named = named;
        Ok(())
    }

    /// The cluster's name for some labels of a piece.
    #[inline]
    fn renumbered(&self, piece: usize, labels: Labels) -> Labels {
        if labels.named() == 0 { labels } else { labels.in_set(self.renumberings[piece][labels.named()]) }
    }

    #[inline]
    fn renumbered_traversal(&self, piece: usize, traversal: Traversal) -> Traversal {
        Traversal { labels: self.renumbered(piece, traversal.labels), ..traversal }
    }

    /// The new index of one of the earlier version's traversals, in a piece that is kept.
    #[inline]
    fn kept_traversal(&mut self, piece: usize, index: u16) -> Result<u16, TooComplex> {
        if let Some(known) = self.kept_traversals[usize::from(index)] {
            return Ok(known);
        }
        let new =
            self.traversals.intern(self.renumbered_traversal(piece, self.earlier.traversal_at(index)))?;
        Ok(*self.kept_traversals[usize::from(index)].insert(new))
    }

    fn lay_out_polygons(&mut self) -> Result<(), TooComplex> {
        let earlier = self.earlier;
        let shapes_of = |piece: &'a Piece| match piece {
            Piece::Built { brick, .. } => (&brick.polygons[..], &brick.height_runs[..]),
            Piece::Kept(brick) => (earlier.polygons_of(brick), earlier.runs_of_all(&brick.polygons)),
        };
        let count: usize = self.pieces.iter().map(|piece| shapes_of(piece).0.len()).sum();
        at_most(count + 1, 1 << POLYGON_BITS)?;
        let mut polygons = Vec::with_capacity(count + 1);
        let mut runs = Vec::with_capacity(self.pieces.iter().map(|piece| shapes_of(piece).1.len()).sum());
        let mut bricks = Vec::with_capacity(self.pieces.len());
        for (number, piece) in self.pieces.iter().enumerate() {
            let (own, own_runs) = shapes_of(piece);
            let first = polygons.len();
            for polygon in own {
                let first_run = runs.len() + polygon.first_run() - own[0].first_run();
                polygons.push(polygon.moved(self.renumbered(number, polygon.labels), first_run)?);
            }
            runs.extend_from_slice(own_runs);
            let range = first as u32..polygons.len() as u32;
            bricks.push(match piece {
                &Piece::Built { at, work, .. } => {
                    let index = PolygonIndex::if_worthwhile(own, at.rect());
                    PlacedBrick { at, polygons: range, exits: 0..0, index, work }
                }
                Piece::Kept(brick) => {
                    let kept = self.kept_polygons[brick.polygons.start as usize..].iter_mut();
                    kept.zip(range.clone()).for_each(|(kept, index)| *kept = index);
                    PlacedBrick { polygons: range, ..(*brick).clone() }
                }
            });
        }
        polygons.push(Polygon::END.moved(Labels::NONE, runs.len())?);
        self.cluster.polygons = polygons.into();
        self.cluster.height_runs = runs.into();
        self.cluster.bricks = bricks.into();
        Ok(())
    }

    fn lay_out_exits(&mut self) -> Result<(), TooComplex> {
        let earlier = self.earlier;
        let mut exits = Vec::with_capacity(earlier.exits.len().max(512) + 128);
        for (number, piece) in self.pieces.iter().enumerate() {
            let first_polygon = self.cluster.bricks[number].polygons.start;
            let first = exits.len() as u32;
            match piece {
                Piece::Built { brick, .. } => {
                    for &BrickPortal { from, to, traversal, near, low, high } in &brick.portals {
                        let Target::Outside(y) = to else { continue };
                        let traversal =
                            self.traversals.intern(self.renumbered_traversal(number, traversal))?;
                        exits.push(Exit { from: first_polygon + from, y, near, low, high, traversal });
                    }
                }
                Piece::Kept(brick) => {
                    for &exit in earlier.exits_of(brick) {
                        let traversal = self.kept_traversal(number, exit.traversal)?;
                        exits.push(Exit {
                            from: exit.from - brick.polygons.start + first_polygon,
                            traversal,
                            ..exit
                        });
                    }
                }
            }
            self.cluster.bricks[number].exits = first..exits.len() as u32;
        }
        self.cluster.exits = exits.into();
        Ok(())
    }

    /// The portals from brick to brick that the earlier version does not have, in the order of [`Link::sort_key`].
    fn resolve_exits(&self) -> Vec<Link> {
        let cluster = &self.cluster;
        let is_built = |number: usize| matches!(self.pieces[number], Piece::Built { .. });
        let built: Vec<_> =
            (0..self.pieces.len()).filter(|&at| is_built(at)).map(|at| cluster.bricks[at].at).collect();
        let mut links = Vec::with_capacity(256);
        for (number, brick) in cluster.bricks.iter().enumerate() {
            if !built.iter().any(|at| (at.layer - brick.at.layer).abs() <= cluster.layers.furthest_move()) {
                continue;
            }
            for exit in cluster.exits_of(brick) {
                let traversal = self.traversals.list[usize::from(exit.traversal)];
                let strip = exit.landing_strip(traversal);
                let Some(landing) = cluster.brick_holding(strip.min, exit.y) else { continue };
                if is_built(number) || is_built(landing) {
                    let first = links.len();
                    cluster.land(&cluster.bricks[landing], exit, traversal, strip, &mut links);
                    if traversal.kind == TraversalKind::Climb {
                        let down = |up: &Link| Link { from: up.to, to: up.from, ..*up };
                        links.extend(links[first..].iter().map(down).collect::<Vec<_>>());
                    }
                }
            }
        }
        merge_touching(&mut links);
        links
    }

    /// Gives each polygon its portals: its brick's own, those that are kept, and the new `links`. It returns where
    /// each polygon's start, and where the last one's end.
    fn lay_out_portals(&mut self, mut links: &[Link]) -> Result<Vec<u32>, TooComplex> {
        let mut portals = PortalList::with_capacity(5 * self.cluster.polygon_count());
        let mut first_portals = Vec::with_capacity(self.cluster.polygons.len());
        let mut outgoing = Vec::with_capacity(16);
        for (number, piece) in self.pieces.iter().enumerate() {
            let polygons = self.cluster.bricks[number].polygons.clone();
            let mut unread = match piece {
                Piece::Built { brick, .. } => &brick.portals[..],
                Piece::Kept(_) => &[],
            };
            for (in_brick, from) in (0..).zip(polygons.clone()) {
                first_portals.push(portals.len() as u32);
                outgoing.clear();
                outgoing.extend_from_slice(take_while(&mut links, |link| link.from == from));
                match piece {
                    Piece::Kept(brick) if outgoing.is_empty() => {
                        self.copy_portals(number, brick.polygons.start + in_brick, &mut portals)?;
                        continue;
                    }
                    Piece::Kept(brick) => {
                        outgoing.extend(self.kept_links(number, brick.polygons.start + in_brick))
                    }
                    Piece::Built { .. } => {
                        for portal in take_while(&mut unread, |portal| portal.from == in_brick) {
                            let BrickPortal { to: Target::Polygon(to), traversal, near, low, high, .. } =
                                *portal
                            else {
                                continue;
                            };
                            let traversal = self.renumbered_traversal(number, traversal);
                            outgoing.push(Link { from, to: polygons.start + to, traversal, near, low, high });
                        }
                    }
                }
                outgoing.sort_unstable_by_key(Link::sort_key);
                for &Link { to, traversal, near, low, high, .. } in &outgoing {
                    let hints = Hints::within_cluster(
                        self.cluster.polygon(from),
                        traversal,
                        near,
                        self.cluster.polygon(to),
                    );
                    portals.push(
                        Portal { to, near, low, high, traversal: self.traversals.intern(traversal)? },
                        hints,
                    );
                }
            }
        }
        first_portals.push(portals.len() as u32);
        self.cluster.portals = portals.finish();
        Ok(first_portals)
    }

    /// Appends those portals of an earlier polygon that lead to one that is kept too. They are in order already.
    #[inline]
    fn copy_portals(
        &mut self,
        piece: usize,
        polygon: u32,
        portals: &mut PortalList,
    ) -> Result<(), TooComplex> {
        let earlier = &self.earlier.portals;
        for index in self.earlier.portals_of(polygon) {
            let portal = earlier.get(index);
            let to = self.kept_polygons[portal.to as usize];
            if to != GONE {
                let traversal = self.kept_traversal(piece, portal.traversal)?;
                portals.push(Portal { to, traversal, ..portal }, earlier.packed(index).hints());
            }
        }
        Ok(())
    }

    /// The same portals, as links.
    fn kept_links(&self, piece: usize, polygon: u32) -> impl Iterator<Item = Link> {
        let from = self.kept_polygons[polygon as usize];
        self.earlier.portals_of(polygon).filter_map(move |index| {
            let portal @ Portal { to, near, low, high, .. } = self.earlier.portals.get(index);
            let traversal = self.renumbered_traversal(piece, self.earlier.traversal(&portal));
            let to = self.kept_polygons[to as usize];
            (to != GONE).then_some(Link { from, to, traversal, near, low, high })
        })
    }

    fn finish(self, first_portals: &[u32]) -> Result<Cluster, TooComplex> {
        let Self { mut cluster, traversals, pieces, .. } = self;
        cluster.traversals = traversals.list.into();
        let mut exit_sides = vec![0; cluster.polygons.len()];
        let built =
            pieces.iter().zip(&cluster.bricks).filter(|(piece, _)| matches!(piece, Piece::Built { .. }));
        // A polygon that is kept has its own already.
        for exit in built.flat_map(|(_, brick)| cluster.exits_of(brick)) {
            let traversal = cluster.traversal_at(exit.traversal);
            exit_sides[exit.from as usize] |= u8::from(exit.leaves_cluster(traversal)) * traversal.side.bit();
        }
        for ((polygon, &first), exits) in cluster.polygons.iter_mut().zip(first_portals).zip(exit_sides) {
            polygon.set_portals(first, exits)?;
        }
        find_components(&mut cluster)?;
        let on_floors = cluster.components.iter().map(|component| component.labels);
        let on_portals = cluster.traversals.iter().map(|traversal| traversal.labels);
        cluster.built_in = on_floors.chain(on_portals).fold(Labels::NONE, Labels::with);
        cluster.exit_sides = cluster.components.iter().fold(0, |sides, component| sides | component.exits);
        Ok(cluster)
    }
}

/// Takes the items off the front of a list for as long as they are wanted.
#[inline]
fn take_while<'a, T>(list: &mut &'a [T], is_wanted: impl Fn(&T) -> bool) -> &'a [T] {
    let (taken, rest) = list.split_at(list.iter().take_while(|item| is_wanted(item)).count());
    *list = rest;
    taken
}
