//! Joining a horde's trail: a straight line from an agent to a waypoint nearby. The swept box checks that line against
//! the blocks, so joining needs no tiles.

use std::sync::Arc;

use glam::{DVec3, IVec2};
use navmesh_query::internal::MoveKind;
use navmesh_query::{Action, Mode, Pathfinder, QueryError, Waypoint};
use smallvec::SmallVec;

use super::{Horde, SPACING, cell_of};
use crate::crowd::context::SearchContext;
use crate::crowd::path_cursor::{Onward, Origin, Trail, TrailCheck};
use crate::crowd::planning::Plan;

/// A trail serves while its target has moved no more than this, plus a share of the length that is left.
const DRIFT: f64 = 0.5;
const DRIFT_SHARE: f64 = 0.25;
/// After an edit, a trail that falls short serves for this many ticks, plus one for each block that is left.
const DEAD_END_TICKS: f64 = 20.0;
/// A flyer searches this much of its way by itself.
pub(super) const FINAL_APPROACH: f64 = 16.0;
/// How far from a waypoint an agent may be to join there: at most, and if it must keep to its trail.
const REACH: f64 = 1.5 * SPACING;
const SHORT_REACH: f64 = 0.75 * SPACING;
/// It makes for a waypoint up to this far along the trail, so that a horde does not walk in single file.
const LEAD: f64 = 2.0 * SPACING;
/// How many waypoints are tried before it searches.
const MOST_TRIES: usize = 4;

/// What an agent's next path starts in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::crowd) enum Medium {
    Ground,
    Water,
    Air,
}

impl Medium {
    /// The one in which the stretch to a waypoint can be joined, if any.
    fn of(waypoint: &Waypoint) -> Option<Self> {
        match MoveKind::of(waypoint) {
            MoveKind::Walk => Some(Self::Ground),
            MoveKind::Swim => Some(Self::Water),
            MoveKind::Fly => Some(Self::Air),
            MoveKind::Jump | MoveKind::Climb | MoveKind::Link => None,
        }
    }
}

/// An agent that needs a path.
pub(in crate::crowd) struct Joiner {
    pub from: DVec3,
    pub medium: Medium,
    /// Where its target is.
    pub goal: DVec3,
    /// That of the trail that it had last.
    pub last: Option<Origin>,
    /// Whether that trail has failed it.
    pub shuns_last: bool,
    pub now: u64,
}

/// Whether a trail, of which `remaining` is left, still does for a target at `goal`.
pub(in crate::crowd) fn serves(trail: &Trail, remaining: f64, goal: DVec3, now: u64, revision: u64) -> bool {
    let origin = trail.origin;
    let is_recent = origin.revision == revision || ((now - origin.tick) as f64) < DEAD_END_TICKS + remaining;
    origin.goal.distance(goal) <= DRIFT + DRIFT_SHARE * remaining
        && (trail.is_complete || is_recent)
        && (trail.mode != Mode::Fly || remaining >= FINAL_APPROACH)
}

struct Candidate<'a> {
    trail: &'a Arc<Trail>,
    index: usize,
    /// The length of the way to the target by it.
    length: f64,
}

impl Horde {
    /// A plan that leads on to one of its trails, if one is near. `steps` counts the work.
    pub fn join(
        &self,
        search: SearchContext,
        joiner: &Joiner,
        steps: &mut usize,
    ) -> Result<Option<Plan>, QueryError> {
        let candidates = self.candidates(joiner, search.world.revision());
        if candidates.is_empty() {
            return Ok(None);
        }
        let mut plain = search.pathfinder_with(&self.plain)?;
        let mut tried = SmallVec::<[[f64; 3]; 2 * MOST_TRIES]>::new();
        let mut plan = None;
        'candidates: for Candidate { trail, index, .. } in candidates {
            for index in [self.furthest_lead(trail, index, joiner), self.nearest_lead(trail, index, joiner)] {
                let end = &trail.waypoints[index];
                if tried.contains(&end.position) || !trail.is_open_from(index) {
                    continue;
                }
                tried.push(end.position);
                let waypoints = vec![Waypoint::new(joiner.from.into(), end.action), end.clone()];
                let is_clear = if end.labels.iter().any(|label| self.profile.costs.is_costly(label)) {
                    let options = self.profile.options_avoiding_costs(&end.labels);
                    is_clear(&mut search.pathfinder_with(&options)?, &waypoints, trail)?
                } else {
                    is_clear(&mut plain, &waypoints, trail)?
                };
                if is_clear {
                    let onward = Some(Onward { trail: trail.clone(), joined_at: index, index });
                    plan = Some(Plan { onward, ..Plan::new(waypoints, trail.mode, trail.is_complete) });
                    break 'candidates;
                }
            }
        }
        *steps += plain.steps_taken();
        Ok(plan)
    }

    /// The waypoints near an agent at which it might join, best first.
    fn candidates(&self, joiner: &Joiner, revision: u64) -> SmallVec<[Candidate<'_>; MOST_TRIES]> {
        let mut best = SmallVec::<[Candidate; MOST_TRIES]>::new();
        let middle = cell_of(joiner.from);
        let cells = (-1..=1).flat_map(|z| (-1..=1).map(move |x| middle + IVec2::new(x, z)));
        let reach = if self.keeps_to_trails { SHORT_REACH } else { REACH };
        // Never a trail for an older place of the target than its last, or it could go to and fro between the two.
        let most_drift = joiner.last.map_or(f64::INFINITY, |last| last.goal.distance(joiner.goal) + 1e-6);
        for entry in cells.filter_map(|cell| self.cells.get(&cell)).flatten() {
            let distance = joiner.from.distance(entry.at);
            let drift = entry.goal.distance(joiner.goal);
            let length = distance + entry.remaining + drift;
            let index = entry.waypoint;
            let is_promising = (distance <= reach)
                & (drift <= most_drift.min(DRIFT + DRIFT_SHARE * entry.remaining))
                & best.get(MOST_TRIES - 1).is_none_or(|worst| length < worst.length);
            if is_promising
                && let Some(TrailCheck { trail, .. }) = &self.trails[entry.trail]
                && trail.is_open_from(index)
                && serves(trail, trail.remaining[index], joiner.goal, joiner.now, revision)
                && !(joiner.shuns_last && joiner.last == Some(trail.origin))
                && self.can_join_at(trail, index, joiner)
            {
                let rank = best.iter().take_while(|known| known.length <= length).count();
                best.truncate(MOST_TRIES - 1);
                best.insert(rank, Candidate { trail, index, length });
            }
        }
        best
    }

    fn can_join_at(&self, trail: &Trail, index: usize, joiner: &Joiner) -> bool {
        trail.waypoints.get(index).is_some_and(|waypoint| {
            trail.is_stable[index]
                && Medium::of(waypoint) == Some(joiner.medium)
                && (trail.mode == Mode::Fly) == (joiner.medium == Medium::Air)
                // The trail may begin with a way out of forbidden ground.
                && !waypoint.labels.iter().any(|label| self.profile.forbids(label))
        })
    }

    /// The last waypoint within [`LEAD`] after `index` that is reached over the same kind of ground.
    fn furthest_lead(&self, trail: &Trail, index: usize, joiner: &Joiner) -> usize {
        let lead = if self.keeps_to_trails { SPACING } else { LEAD };
        let is_within = |&later: &usize| {
            self.can_join_at(trail, later, joiner)
                && trail.remaining[index] - trail.remaining[later] <= lead
                && trail.waypoints[later].labels == trail.waypoints[index + 1].labels
        };
        (index + 1..).take_while(is_within).last().unwrap_or(index)
    }

    /// The waypoint `index`, or the next if the agent is past it.
    fn nearest_lead(&self, trail: &Trail, index: usize, joiner: &Joiner) -> usize {
        let place = |index: usize| DVec3::from(trail.waypoints[index].position);
        let is_past = self.can_join_at(trail, index + 1, joiner)
            && (joiner.from - place(index)).dot(place(index + 1) - place(index)) > 0.0;
        index + usize::from(is_past)
    }
}

/// Whether a stretch on to a trail can be made. If the trail falls short, there must be a way back too: the agent
/// takes no one-way drop, and is then in the same region as the one that searched.
fn is_clear(pathfinder: &mut Pathfinder, stretch: &[Waypoint], trail: &Trail) -> Result<bool, QueryError> {
    if pathfinder.check_occlusion(stretch, 0)?.is_some() {
        return Ok(false);
    }
    let back = [&stretch[1], &stretch[0]].map(|end| Waypoint::new(end.position, Action::Walk));
    Ok(trail.is_complete
        || stretch[1].action != Action::Walk
        || pathfinder.check_occlusion(&back, 0)?.is_none())
}
