//! The answer for a target that cannot be reached: a path to the reachable place that is nearest to it.
//!
//! The open air is too large to search in full. So places near the target are tried one by one, the nearest first.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::astar::{CellPath, Search};
use super::cell::{Cell, Goal, Location};
use super::loaded_sections::{section_bounds, sections_touching};
use super::nav_volume::NavVolume;
use super::reverse_flood::{TwoWaySearch, search_both_ways};
use crate::api::error::Result;
use crate::derived::volume_section::SECTION_BLOCKS;
use crate::geometry::aabb::Aabb;

/// How far from a target places are tried, in blocks.
const MAX_DISTANCE: f64 = 64.0;
/// A greedy search ends when so many expansions have brought it less than a section nearer.
const STALL_EXPANSIONS: usize = 4096;

impl NavVolume<'_> {
    /// A path to the reachable place that is nearest to any target. `failed` is the search for them, if there was one.
    pub fn closest(
        &mut self,
        start: Location,
        targets: &[Goal],
        failed: Option<TwoWaySearch>,
    ) -> Result<CellPath> {
        let mut unreachable = match failed {
            Some(TwoWaySearch { forward, .. }) if forward.is_exhausted() => {
                self.mesh.context.budget.tick(forward.expansions * targets.len() / 8)?;
                return Ok(forward.path_to_nearest(self, targets));
            }
            Some(TwoWaySearch { flood: Some(flood), .. }) => flood.seen,
            _ => FxHashSet::default(),
        };
        let mut best = None;
        let mut best_distance = MAX_DISTANCE;
        for target in targets {
            let mut places = PlacesByDistance::new(self, target.point, best_distance)?;
            while let Some((distance, place)) = places.next(self, &unreachable)? {
                let search = search_both_ways(self, start, &[Goal::at(place, target.target)])?;
                if let Some(path) = search.forward.path_to_goal() {
                    best = Some(path);
                    best_distance = distance;
                    break;
                }
                if search.forward.is_exhausted() {
                    return Ok(search.forward.path_to_nearest(self, targets));
                }
                unreachable.extend(search.flood.into_iter().flat_map(|flood| flood.seen));
            }
        }
        best.map_or_else(|| self.head_towards(start, targets), Ok)
    }

    /// Greedy best-first search: heads for the targets for as long as that gets any nearer.
    pub fn head_towards(&mut self, start: Location, targets: &[Goal]) -> Result<CellPath> {
        let mut search = Search::new(self, start, targets);
        search.go_greedy();
        let mut last_distance = f64::INFINITY;
        while search.step(self)? {
            if search.expansions.is_multiple_of(STALL_EXPANSIONS) {
                self.mesh.context.budget.tick(search.expansions * targets.len() / 8)?;
                let path = search.path_to_nearest(self, targets);
                let distance = path.end.distance(path.goal.point);
                if distance > last_distance - SECTION_BLOCKS {
                    return Ok(path);
                }
                last_distance = distance;
            }
        }
        Ok(search.path_to_nearest(self, targets))
    }
}

/// Each cell's nearest point to a target, the nearest first. A section is loaded only once it may hold the next.
struct PlacesByDistance {
    target: DVec3,
    limit: f64,
    /// Both lists have distances, and the least comes last.
    unread_sections: Vec<(f64, Aabb)>,
    places: Vec<(f64, Location)>,
}

impl PlacesByDistance {
    fn new(volume: &mut NavVolume, target: DVec3, limit: f64) -> Result<Self> {
        let around = sections_touching(Aabb::point(target).grown(DVec3::splat(limit))).map(section_bounds);
        let mut unread_sections: Vec<_> = around.map(|bounds| (bounds.distance(target), bounds)).collect();
        volume.mesh.context.budget.tick(unread_sections.len())?;
        unread_sections.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        Ok(Self { target, limit, unread_sections, places: Vec::new() })
    }

    /// The next place under the limit that is neither forbidden nor known to be unreachable, and its distance.
    fn next(
        &mut self,
        volume: &mut NavVolume,
        unreachable: &FxHashSet<Cell>,
    ) -> Result<Option<(f64, Location)>> {
        loop {
            let to_section = self.unread_sections.last().map_or(f64::INFINITY, |&(distance, _)| distance);
            let to_place = self.places.last().map_or(f64::INFINITY, |&(distance, _)| distance);
            if to_section.min(to_place) >= self.limit {
                return Ok(None);
            }
            if to_section < to_place
                && let Some((_, bounds)) = self.unread_sections.pop()
            {
                for cell in volume.cells_in(bounds)? {
                    let point = volume.nearest_point(cell, self.target);
                    self.places.push((point.distance(self.target), Location { cell, point }));
                }
                self.places
                    .retain(|(_, place)| !volume.forbids(place.cell) && !unreachable.contains(&place.cell));
                self.places.sort_by(|(a, _), (b, _)| b.total_cmp(a));
            } else if let Some(next) =
                self.places.pop().filter(|(_, place)| !unreachable.contains(&place.cell))
            {
                return Ok(Some(next));
            }
        }
    }
}
