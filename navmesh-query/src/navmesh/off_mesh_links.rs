//! Off-mesh links: the connections that users add, such as teleporters. Detour calls them off-mesh connections.
//!
//! They are not part of any cluster. Each query joins their ends to polygons as it needs them, so moving a link rebuilds
//! nothing.

use std::sync::Arc;

use glam::DVec3;
use navmesh_build::movement::LINK_REACH;
use navmesh_world::internal::Link;

use super::direction::Direction;
use super::nearest::SearchExtent;
use super::{LoadedCluster, NavMesh, Place, PolygonRef};
use crate::api::answer::{Action, Waypoint};
use crate::api::error::Result;
use crate::collision::validate::links_of_stretch;
use crate::context::QueryContext;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::{SCALE, in_blocks};

/// Keeps the cost of a unit of length finite where a link has a cost but next to no length. In blocks.
const SHORTEST_LINK: f64 = 1e-6;

/// The standing place at one end of a link.
#[derive(Clone)]
pub(crate) struct OffMeshEnd {
    pub place: Place,
    pub link: Arc<Link>,
    is_start: bool,
    /// Unique among links' ends and portals.
    pub id: u32,
}

impl OffMeshEnd {
    /// Whether a search in this direction can follow the link from here.
    pub fn leads(&self, direction: Direction) -> bool {
        self.is_start == (direction == Direction::Forward) || self.link.bidirectional
    }

    /// Where the other end was placed, in blocks.
    pub fn other_position(&self) -> DVec3 {
        if self.is_start { self.link.to } else { self.link.from }
    }
}

/// One crossing of a link.
#[derive(Clone, Debug)]
pub(crate) struct OffMeshLink {
    pub from: Place,
    pub to: Place,
    pub label: Option<Arc<str>>,
    /// The cost of a unit of its length.
    pub unit_cost: f64,
}

impl OffMeshLink {
    /// In units.
    pub fn cost(&self) -> f64 {
        self.from.position.distance(self.to.position) * SCALE * self.unit_cost
    }
}

impl LoadedCluster {
    /// Empty until [`NavMesh::link_ends`] has found them.
    #[inline]
    pub fn link_ends(&self) -> &[OffMeshEnd] {
        self.link_ends.as_deref().unwrap_or_default()
    }

    /// Those that lead away from a polygon, each after its index.
    #[inline]
    pub fn links_from(&self, polygon: u32) -> impl Iterator<Item = (usize, &OffMeshEnd)> {
        let ends = self.link_ends();
        let first = ends.partition_point(|end| end.place.polygon.index < polygon);
        let inside =
            (first..).zip(&ends[first..]).take_while(move |(_, end)| end.place.polygon.index == polygon);
        inside.filter(|(_, end)| end.leads(Direction::Forward))
    }
}

impl NavMesh {
    /// The ends in a cluster of the links that are not forbidden, in the order of their polygons.
    pub fn link_ends(&mut self, slot: u32) -> Result<&[OffMeshEnd]> {
        if self.loaded_cluster(slot).link_ends.is_none() {
            let mut ends = Vec::new();
            let at = self.loaded_cluster(slot).at;
            for link in self.context.world.links_near(at.tile()) {
                if self.context.costs.link(link.label.as_deref()) == NEVER {
                    continue;
                }
                for (position, is_start) in [(link.from, true), (link.to, false)] {
                    if !SearchExtent::of_link(&self.context.rules.body)
                        .area(position)
                        .clusters()
                        .any(|cluster| cluster == at)
                    {
                        continue;
                    }
                    if let Some(place) = self.link_place(position)?.filter(|place| place.polygon.slot == slot)
                    {
                        ends.push(OffMeshEnd { place, link: link.clone(), is_start, id: self.ids });
                        self.ids += 1;
                    }
                }
            }
            ends.sort_by_key(|end| end.place.polygon);
            self.slots[slot as usize].link_ends = Some(ends);
        }
        Ok(self.loaded_cluster(slot).link_ends())
    }

    /// Those in one polygon that lead away from it.
    pub fn links_from(&mut self, polygon: PolygonRef) -> Result<Vec<OffMeshEnd>> {
        self.link_ends(polygon.slot)?;
        Ok(self.loaded_cluster(polygon.slot).links_from(polygon.index).map(|(_, end)| end.clone()).collect())
    }

    /// The standing place that the end of a link joins.
    pub fn link_place(&mut self, position: DVec3) -> Result<Option<Place>> {
        let key = position.to_array().map(f64::to_bits);
        if let Some(&known) = self.link_places.get(&key) {
            return Ok(known);
        }
        let place = self.resolve_within(position, SearchExtent::of_link(&self.context.rules.body))?;
        self.link_places.insert(key, place);
        Ok(place)
    }

    /// The crossing that starts at an end, if the other end is a standing place that is not forbidden.
    pub fn link_from(&mut self, end: &OffMeshEnd) -> Result<Option<OffMeshLink>> {
        let to = self.link_place(end.other_position())?.filter(|to| self.unit_cost(to.polygon) != NEVER);
        let label = end.link.label.clone();
        let multiplier = self.context.costs.link(label.as_deref());
        Ok(to.map(|to| {
            let length = end.place.position.distance(to.position).max(SHORTEST_LINK);
            let unit_cost = multiplier * end.link.cost.map_or(1.0, |cost| cost / length);
            OffMeshLink { from: end.place, to, label, unit_cost }
        }))
    }

    /// The least that a block of any link's length can cost.
    pub fn least_link_cost(&self) -> f64 {
        let QueryContext { world, costs, rules, .. } = &self.context;
        if !world.has_priced_links() {
            return costs.cheapest_requested();
        }
        // The standing places at its ends may be further apart than the ends themselves.
        let slack = 2.0 * in_blocks(rules.body.radius + LINK_REACH);
        let per_block = |link: &Arc<Link>| {
            Some(link.cost? / (link.from.distance(link.to) + slack) * costs.link(link.label.as_deref()))
        };
        world.links().iter().filter_map(per_block).fold(costs.cheapest_requested(), f64::min)
    }

    /// The cost of the stretch between two waypoints of a path, by its labels and by its link's own cost.
    pub fn stretch_cost(&self, before: &Waypoint, after: &Waypoint) -> f64 {
        let QueryContext { world, costs, rules, .. } = &self.context;
        let length = after.distance_from(before);
        if after.action != Action::Custom || !world.has_priced_links() {
            return length * costs.of_waypoint(after);
        }
        let links = links_of_stretch(
            world,
            in_blocks(rules.body.radius),
            before.position.into(),
            after.position.into(),
            after.label(),
        );
        links.map(|link| link.cost.unwrap_or(length)).reduce(f64::min).unwrap_or(length)
            * costs.of_waypoint(after)
    }
}
