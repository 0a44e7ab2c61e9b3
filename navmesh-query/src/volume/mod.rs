//! Flight and swimming: any-angle paths through the boxes in which the body's feet may be.
//!
//! `docs/flight.md` describes the stages.

pub mod astar;
pub mod carve;
pub mod cubes;
pub mod endpoints;
pub mod nav_volume;
pub mod node;
pub mod random_point;
pub mod rasterize;
pub mod raycast;
pub mod reverse_flood;
pub mod section;
pub mod string_pull;
pub mod water_entry;
pub mod waypoints;

use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::Labels;
use navmesh_world::internal::ChunkCoord;

use self::astar::Search;
use self::endpoints::BESIDE;
use self::nav_volume::{Cell, Space, Spot};
use self::node::Aim;
use self::raycast::Way;
use self::reverse_flood::{Flood, contest};
use crate::api::answer::{Action, Path, Status, Waypoint};
use crate::api::error::{QueryError, Result};
use crate::api::request::OnFailure;
use crate::collision::colliders::Kind;
use crate::collision::walk::BodySweep;
use crate::context::path_query::PathQuery;
use crate::geometry::aabb::entry;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::LoadPolicy;
use crate::walk;

/// The place in the air or the water that a position means, or a swimmer's standing place.
pub(crate) fn nearest(mesh: &mut NavMesh, position: DVec3) -> Result<Option<DVec3>> {
    let space = &mut Space::new(mesh, position, LoadPolicy::Build);
    let Some(spot) = space.resolve(position - space.origin)? else { return Ok(None) };
    let resolved = spot.point + space.origin;
    Ok(Some(if space.may_stay(position, resolved)? { position } else { resolved }))
}

/// The cheapest flight or swim to any of the targets.
pub(crate) fn path(mesh: &mut NavMesh, query: &PathQuery, on_failure: OnFailure) -> Result<Path> {
    let space = &mut Space::new(mesh, query.from, LoadPolicy::Build);
    let query = VolumeQuery { query };
    let mut path = query.path(space, on_failure)?;
    query.keep_ends(space, &mut path)?;
    Ok(path)
}

/// The path to the place nearest the first target, for a query that may build no more tiles.
pub(crate) fn best_so_far(mesh: &mut NavMesh, query: &PathQuery) -> Result<Path> {
    let space = &mut Space::new(mesh, query.from, LoadPolicy::CachedOnly);
    let query = VolumeQuery { query };
    let start = query.start(space)?.ok_or(QueryError::TooFar)?;
    let (search, end) = space.towards(start, &query.targets(space)[..1])?;
    let mut path = space.path_to(&search, &end, Status::TooFar)?;
    query.keep_ends(space, &mut path)?;
    Ok(path)
}

struct VolumeQuery<'a> {
    query: &'a PathQuery,
}

impl VolumeQuery<'_> {
    /// The targets as they were given.
    fn targets(&self, space: &Space) -> Vec<Aim> {
        let aim = |(target, &to): (usize, &DVec3)| Aim {
            point: to - space.origin,
            cell: None,
            radius: 0.0,
            target,
        };
        self.query.targets.iter().enumerate().map(aim).collect()
    }

    fn start(&self, space: &mut Space) -> Result<Option<Spot>> {
        let start = space.resolve(self.query.from - space.origin)?;
        Ok(start.inspect(|start| space.pardon(start.cell)))
    }

    fn path(&self, space: &mut Space, on_failure: OnFailure) -> Result<Path> {
        let Some(start) = self.start(space)? else {
            return walk::no_path(space.mesh, self.query);
        };
        let (targets, mut aims, mut unsent) = (self.targets(space), Vec::new(), BTreeSet::new());
        for &target in &targets {
            match space.resolve(target.point)? {
                Some(spot) if space.forbids(spot.cell) && spot.point != start.point => {}
                Some(spot) => aims.push(Aim::at(spot, target.target)),
                None => unsent.extend(space.mesh.unsent_near(target.point + space.origin)?),
            }
            aims.extend(self.query.within.map(|radius| Aim { radius, ..target }));
        }
        let direct = space.direct(start, &aims)?;
        let least =
            aims.iter().map(|aim| aim.distance(start.point)).fold(f64::INFINITY, f64::min) * space.cheapest();
        if let Some(path) = direct.as_ref().filter(|path| path.cost <= least + 1e-3) {
            return Ok(path.clone());
        }
        let outcome = if aims.is_empty() { None } else { Some(contest(space, start, &aims)?) };
        if let Some((search, _)) = &outcome
            && let Some(end) = search.best
        {
            let path = space.path_to(search, &end, Status::Success)?;
            return Ok(direct.filter(|line| line.cost <= path.cost + 1e-3).unwrap_or(path));
        }
        if let Some(line) = direct {
            return Ok(line);
        }
        let missing = self.query.most_promising(space.unsent(outcome.as_ref(), unsent)?);
        if on_failure == OnFailure::StatusOnly {
            return Ok(Path { missing, ..Path::without_waypoints(Status::Closest) });
        }
        let (search, end) = match outcome {
            Some((search, _)) if search.is_exhausted() => {
                space.mesh.context.budget.tick(search.steps * targets.len() / 8)?;
                let end = search.nearest(space, &targets);
                (search, end)
            }
            _ => {
                let sealed = outcome.and_then(|(_, flood)| flood).map(|flood| flood.seen);
                space.closest(start, &targets, sealed.unwrap_or_default())?
            }
        };
        Ok(Path { missing, ..space.path_to(&search, &end, Status::Closest)? })
    }

    /// Puts ends in the open back where they were given: nooks keep a little off walls and rotated parts.
    fn keep_ends(&self, space: &mut Space, path: &mut Path) -> Result<()> {
        if let [only] = &path.waypoints[..] {
            let action = if space.swims() && !only.labels.iter().any(|label| &**label == "water") {
                Action::Walk
            } else {
                space.action()
            };
            path.waypoints.push(Waypoint { action, ..only.clone() });
        }
        let goal = path.target.filter(|_| path.status == Status::Success && self.query.within.is_none());
        let ends = [(true, Some(self.query.from)), (false, goal.map(|target| self.query.targets[target]))];
        for (is_start, given) in ends {
            let Some((last, given)) = path.waypoints.len().checked_sub(1).zip(given) else { continue };
            let (end, inner) = if is_start { (0, 1) } else { (last, last - 1) };
            let [at, next] = [end, inner].map(|index| DVec3::from(path.waypoints[index].position));
            let (given, stretch) = (given, path.waypoints[end.max(1)].clone());
            if at == given || stretch.action != space.action() || !space.may_stay(given, at)? {
                continue;
            }
            let is_plain = stretch.labels.is_empty();
            let gained = if at.distance(given) <= 2.0 * BESIDE
                || is_plain && space.is_plain_air(given, next)?
            {
                path.waypoints[end].position = given.into();
                given.distance(next) - at.distance(next)
            } else {
                path.waypoints[0].position = if is_start { given.into() } else { path.waypoints[0].position };
                let position = if is_start { at } else { given }.into();
                path.waypoints.insert(end + 1, Waypoint { position, ..stretch });
                at.distance(given)
            };
            (path.length, path.cost) = (path.length + gained, path.cost + gained);
        }
        Ok(())
    }
}

impl Space<'_> {
    /// Whether a position in the world is in the open, although it resolves to another.
    fn may_stay(&mut self, given: DVec3, resolved: DVec3) -> Result<bool> {
        let is_beside =
            (given - resolved).xz().abs().max_element() <= BESIDE && (given.y - resolved.y).abs() < 1e-6;
        let flies = !self.swims();
        let shuns = |kind| match kind {
            Kind::Water | Kind::Touch(Labels::LAVA) => flies,
            _ => matches!(kind, Kind::Solid | Kind::Hot),
        };
        Ok(is_beside
            || self.is_rough
                && BodySweep::new(&mut self.mesh.context).can_fly(given, resolved)?
                && !self.mesh.context.grazes(given, resolved, shuns)?)
    }

    /// Whether a line in the world can be flown, and touches no label.
    fn is_plain_air(&mut self, from: DVec3, to: DVec3) -> Result<bool> {
        let shuns = |kind| kind != Kind::Platform;
        Ok(!self.swims()
            && BodySweep::new(&mut self.mesh.context).sweeps(from, to, shuns)?
            && !self.mesh.context.grazes(from, to, shuns)?)
    }

    /// The straight line to the nearest aim, if it can be flown or swum.
    fn direct(&mut self, start: Spot, aims: &[Aim]) -> Result<Option<Path>> {
        let nearest = aims.iter().min_by(|a, b| a.distance(start.point).total_cmp(&b.distance(start.point)));
        let (Cell::Open(nook), Some(&aim)) = (start.cell, nearest) else { return Ok(None) };
        let to = entry(start.point, aim.point, aim.point, aim.radius).unwrap_or(aim.point);
        let mut path = self.path_from(start.cell, start.point, Status::Success, aim.target);
        let mut way = Way::new();
        if self.trace(nook, start.point, to, &mut way)? {
            let is_escape = way.iter().any(|&(nook, _)| self.forbids(Cell::Open(nook)));
            let gates = self.gates(&way, to);
            self.follow(&mut path, &gates, None);
            return Ok((!is_escape || to == start.point).then_some(path));
        }
        let is_clear = self.is_rough && self.is_plain_air(start.point + self.origin, to + self.origin)?;
        Ok(is_clear.then(|| {
            self.extend(&mut path, start.cell, to);
            path
        }))
    }

    /// The unsent chunks that could overturn a failure. None can if either side is shut in for good.
    fn unsent(
        &mut self,
        outcome: Option<&(Search, Option<Flood>)>,
        mut at_targets: BTreeSet<ChunkCoord>,
    ) -> Result<BTreeSet<ChunkCoord>> {
        let Some((search, flood)) = outcome else { return Ok(at_targets) };
        let near_start = self.unsent_beside(&search.cells(self).collect::<Vec<_>>())?;
        if let Some(flood) = flood {
            at_targets.extend(self.unsent_beside(&flood.seen.iter().copied().collect::<Vec<_>>())?);
        }
        let is_sealed = if search.is_exhausted() { near_start.is_empty() } else { at_targets.is_empty() };
        Ok(if is_sealed { BTreeSet::new() } else { &near_start | &at_targets })
    }
}
