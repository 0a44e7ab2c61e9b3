//! Detours round standing bodies. Steering gets a walker past one of them, but not round the end of a rank.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::internal::MoveKind;
use navmesh_query::{Action, Mode, Pathfinder, QueryError, Status, Trip, Waypoint};

use super::Agent;
use super::replan::starting_at;
use crate::crowd::cluster::{Cluster, Side};
use crate::crowd::context::TickContext;
use crate::crowd::neighbours::{Neighbour, Neighbours};
use crate::crowd::path_cursor::PathCursor;

/// The ticks before it looks again: at a lone body, which steering may yet get it past, and after a try.
const GLANCE_EVERY: u64 = 4;
const TRY_EVERY: u64 = 20;
/// How long a lone body must have held it up.
const HELD_TICKS: u32 = 3;
/// How near a corner the ground must let it come.
const CORNER_TOLERANCE: f64 = 0.2;
/// The ground is open if the path to a corner is at most this much longer than the straight line, plus a block.
const WINDING: f64 = 1.5;

impl Agent {
    /// Splices a way round into its path, if standing bodies are ahead and there is open ground beside them.
    pub(super) fn avoid_standing_bodies(&mut self, context: &TickContext, neighbours: &Neighbours) {
        let Some(cursor) = self.cursor.as_ref().filter(|_| context.now >= self.stuck.next_detour) else {
            return;
        };
        let heading = cursor.stretch.heading;
        let is_ahead = |other: &&Neighbour| {
            other.body.is_standing
                && heading.dot(other.toward) > 0.0
                && heading.perp_dot(other.toward).abs() * other.distance < other.touch
                && !self.gathers_at(other.body)
        };
        let Some(first) = neighbours.iter().find(is_ahead) else { return };
        let cluster = Cluster::of(first.body, self.profile.radius, context);
        if cluster.as_ref().is_some_and(Cluster::is_one_body) && self.stuck.impatience < HELD_TICKS {
            self.stuck.next_detour = context.now + GLANCE_EVERY;
            return;
        }
        self.stuck.next_detour = context.now + TRY_EVERY;
        // A search that fails leaves it on its path.
        if let Some(cluster) = cluster
            && let Some(index) = first_clear_waypoint(cursor, self.stance.at.xz(), &cluster)
            && let Ok(Some(detour)) = self.find_detour(context, cursor, &cluster, index)
            && let Some(cursor) = &mut self.cursor
        {
            cursor.splice(detour, index, context.search.world);
        }
    }

    /// The way round the shorter open side of a cluster, to the waypoint `index`.
    fn find_detour(
        &self,
        context: &TickContext,
        cursor: &PathCursor,
        cluster: &Cluster,
        index: usize,
    ) -> Result<Option<Vec<Waypoint>>, QueryError> {
        let replaced = cursor.up_to(index);
        let from = self.stance.ground_point();
        let end = DVec3::from(replaced[replaced.len() - 1].position);
        let mut pathfinder = context.search.pathfinder(&self.profile, Mode::Walk)?;
        if self.is_on_kept_path() && pathfinder.check_occlusion(replaced, 0)?.is_some() {
            return Ok(None);
        }
        let through = |corners: Vec<DVec3>| [vec![from], corners, vec![end]].concat();
        let sides = [Side::Right, Side::Left].map(|side| cluster.way_round(from.xz(), end.xz(), side));
        let mut ways: Vec<_> = sides.into_iter().flatten().map(through).collect();
        let length =
            |way: &[DVec3]| way.windows(2).map(|pair| pair[0].xz().distance(pair[1].xz())).sum::<f64>();
        ways.sort_by(|a, b| length(a).total_cmp(&length(b)));
        for way in ways {
            let is_blocked = |pair: &[Waypoint]| cluster.blocks(point(&pair[0]), point(&pair[1]));
            if let Some(detour) = self.walk_through(&mut pathfinder, &way, replaced)?
                && !detour.windows(2).any(is_blocked)
            {
                return Ok(Some(detour));
            }
        }
        Ok(None)
    }

    /// The walk through some points, if the ground is open and no more costly than that of the `replaced` waypoints.
    fn walk_through(
        &self,
        pathfinder: &mut Pathfinder,
        points: &[DVec3],
        replaced: &[Waypoint],
    ) -> Result<Option<Vec<Waypoint>>, QueryError> {
        let is_acceptable = |waypoint: &Waypoint| {
            let was_met = |label| replaced.iter().any(|old| old.labels.contains(label));
            waypoint.action == Action::Walk
                && waypoint.labels.iter().all(|label| !self.profile.costs.is_costly(label) || was_met(label))
        };
        let mut waypoints = Vec::new();
        let mut from = points[0];
        for &to in &points[1..] {
            let path = pathfinder.find(&Trip::new(from.into(), to.into()))?;
            let Some(last) = path.waypoints.last().filter(|_| path.status == Status::Success) else {
                return Ok(None);
            };
            if point(last).distance(to.xz()) > CORNER_TOLERANCE
                || path.length > WINDING * from.distance(to) + 1.0
                || !path.waypoints.iter().all(is_acceptable)
            {
                return Ok(None);
            }
            from = last.position.into();
            let repeated = usize::from(!waypoints.is_empty());
            waypoints.extend(path.waypoints.into_iter().skip(repeated));
        }
        Ok(Some(starting_at(points[0], waypoints, Mode::Walk)))
    }
}

fn point(waypoint: &Waypoint) -> DVec2 {
    DVec3::from(waypoint.position).xz()
}

/// The index of the first waypoint beyond a cluster, if the walk from `here` runs into that and comes out again.
fn first_clear_waypoint(cursor: &PathCursor, mut here: DVec2, cluster: &Cluster) -> Option<usize> {
    let ahead = cursor.ahead();
    let walks = &ahead[..ahead.iter().take_while(|next| MoveKind::of(next) == MoveKind::Walk).count()];
    let mut has_met = false;
    for (passed, waypoint) in walks.iter().enumerate() {
        has_met |= cluster.blocks(here, point(waypoint));
        here = point(waypoint);
        let goes_on_clear = walks.get(passed + 1).is_none_or(|after| !cluster.blocks(here, point(after)));
        if goes_on_clear && !cluster.covers(here) {
            return has_met.then_some(cursor.next() + passed);
        }
    }
    None
}
