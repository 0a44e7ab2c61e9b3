//! The path that an agent is on, and how far it has got.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_query::{Action, Mode, Pathfinder, QueryError, Waypoint};
use navmesh_world::World;
use navmesh_world::internal::TileCoord;

use super::controller::holds_water;

/// How far apart a stretch is sampled for the tiles under it.
const SAMPLE: f64 = 4.0;

/// The stretch that an agent is on, laid out for the ground plan.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub from: DVec3,
    pub to: DVec3,
    pub action: Action,
    pub heading: DVec2,
    pub length: f64,
    /// The length of the path after it.
    pub beyond: f64,
    /// Whether the body must come to its very end: the goal, or the start of another kind of move.
    pub is_exact: bool,
    pub is_last: bool,
    /// Whether it or the next passes a closed door.
    pub nears_door: bool,
}

pub(super) struct PathCursor {
    waypoints: Vec<Waypoint>,
    /// The waypoint that the agent is making for.
    next: usize,
    pub stretch: Stretch,
    pub mode: Mode,
    /// Whether a flight ends on the ground.
    pub lands: bool,
    /// Whether the first stretch is a descent that an earlier course began.
    lands_first: bool,
    /// The ends of swimming stretches that are out of the water: on a bank, or level with one.
    dry_ends: Vec<DVec3>,
    /// Whether the agent has begun the stretch's jump, climb, crossing or dive.
    pub has_begun: bool,
    /// The versions of the tiles under it, of the links and of the world, as of the last check.
    tiles: Vec<(TileCoord, u64)>,
    links: u64,
    revision: u64,
    halo: i32,
}

fn place(waypoint: &Waypoint) -> DVec3 {
    waypoint.position.into()
}

fn length(from: &Waypoint, to: &Waypoint) -> f64 {
    let run = place(to) - place(from);
    if matches!(to.action, Action::Walk | Action::Jump) { run.xz().length() } else { run.length() }
}

fn total(waypoints: &[Waypoint]) -> f64 {
    waypoints.windows(2).map(|pair| length(&pair[0], &pair[1])).sum()
}

fn tiles_under(from: &Waypoint, to: &Waypoint) -> impl Iterator<Item = TileCoord> + use<> {
    let (a, b) = (place(from).xz(), place(to).xz());
    let samples = if to.action == Action::Custom { 1.0 } else { (a.distance(b) / SAMPLE).ceil().max(1.0) };
    (0..=samples as u32).map(move |sample| {
        let block = a.lerp(b, f64::from(sample) / samples).floor().as_ivec2();
        TileCoord::of_block(block.x, block.y)
    })
}

impl Stretch {
    fn new(waypoints: &[Waypoint], next: usize, beyond: f64) -> Self {
        let (from, to, after) = (place(&waypoints[next - 1]), &waypoints[next], waypoints.get(next + 1));
        let is_door = |waypoint: &Waypoint| waypoint.labels.iter().any(|label| &**label == "door");
        let run = (place(to) - from).xz();
        Self {
            from,
            to: place(to),
            action: to.action,
            heading: run.try_normalize().unwrap_or(DVec2::X),
            length: run.length(),
            beyond,
            is_exact: after.is_none_or(|after| after.action != Action::Walk),
            is_last: after.is_none(),
            nears_door: is_door(to) || after.is_some_and(is_door),
        }
    }

    /// How far along it the nearest point to `point` is, and that point.
    pub fn project(&self, point: DVec2) -> (f64, DVec2) {
        let along = (point - self.from.xz()).dot(self.heading).clamp(0.0, self.length);
        (along, self.from.xz() + self.heading * along)
    }
}

impl PathCursor {
    /// There must be a waypoint at least. They are taken as good in `world`.
    pub fn new(mut waypoints: Vec<Waypoint>, mode: Mode, radius: f64, world: &World) -> Self {
        if let [only] = &waypoints[..] {
            waypoints.push(only.clone());
        }
        let mut cursor = Self {
            stretch: Stretch::new(&waypoints, 1, total(&waypoints[1..])),
            waypoints,
            next: 1,
            mode,
            lands: false,
            lands_first: false,
            dry_ends: Vec::new(),
            has_begun: false,
            tiles: Vec::new(),
            links: world.links_stamp(),
            revision: world.revision(),
            halo: (radius + SAMPLE / 2.0).ceil() as i32 + 1,
        };
        cursor.watch(cursor.waypoints.len(), world);
        cursor
    }

    /// A course that finishes the commitment of `old`, and goes on from its end along `waypoints`.
    pub fn after(
        old: Option<&Self>,
        mut waypoints: Vec<Waypoint>,
        mode: Mode,
        radius: f64,
        world: &World,
    ) -> Self {
        let Some((old, rest)) = old.and_then(|old| Some((old, old.committed_traversal()?))) else {
            return Self::new(waypoints, mode, radius, world);
        };
        waypoints.splice(..1, rest.iter().cloned());
        Self {
            has_begun: old.has_begun,
            lands_first: old.is_descending(),
            ..Self::new(waypoints, mode, radius, world)
        }
    }

    /// Notes the tiles under the first `count` waypoints, and where they leave the water.
    fn watch(&mut self, count: usize, world: &World) {
        let swims = self.waypoints[..count].windows(2).filter(|pair| pair[1].action == Action::Swim);
        for end in swims.flatten().map(place) {
            if !holds_water(world, end) && !self.dry_ends.contains(&end) {
                self.dry_ends.push(end);
            }
        }
        for tile in self.waypoints[..count].windows(2).flat_map(|pair| tiles_under(&pair[0], &pair[1])) {
            if self.tiles.iter().rev().all(|known| known.0 != tile) {
                self.tiles.push((tile, world.stamps(tile, self.halo).names));
            }
        }
    }

    fn turn_to(&mut self, next: usize) {
        self.next = next;
        self.stretch = Stretch::new(&self.waypoints, next, total(&self.waypoints[next..]));
    }

    /// Goes on to the next stretch, unless this is the last.
    pub fn advance(&mut self) {
        if let [reached, after, ..] = &self.waypoints[self.next..] {
            let beyond = (self.stretch.beyond - length(reached, after)).max(0.0);
            self.next += 1;
            (self.stretch, self.has_begun) = (Stretch::new(&self.waypoints, self.next, beyond), false);
        }
    }

    /// Skips to the walking stretch nearest to a position, or to a start that is as near.
    pub fn join(&mut self, at: DVec3) {
        let distance = |next: usize| {
            let stretch = Stretch::new(&self.waypoints, next, 0.0);
            let (from, to) = (stretch.from.y, stretch.to.y);
            let project = stretch.project(at.xz()).1;
            let nearest = DVec3::new(project.x, at.y.clamp(from.min(to), from.max(to)), project.y);
            if stretch.action == Action::Walk { nearest.distance(at) } else { f64::INFINITY }
        };
        let nearest =
            (1..self.waypoints.len()).map(|next| (distance(next), next)).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, next)) =
            nearest.filter(|nearest| nearest.0 + 0.5 < place(&self.waypoints[0]).distance(at))
        {
            self.turn_to(next);
        }
    }

    /// The waypoints that it has yet to reach.
    pub fn ahead(&self) -> &[Waypoint] {
        &self.waypoints[self.next..]
    }

    /// The length that is left from a position.
    pub fn remaining(&self, at: DVec3) -> f64 {
        self.stretch.beyond + at.xz().distance(self.stretch.to.xz())
    }

    /// Whether a path may start or end at a waypoint: not half way up a ladder, nor between a bank and the water.
    fn is_stable(&self, index: usize) -> bool {
        let [here, after, ..] = &self.waypoints[index..] else { return true };
        let is_between = |action: Action| here.action == action && after.action == action;
        !(is_between(Action::Climb) || is_between(Action::Swim) && self.dry_ends.contains(&place(here)))
    }

    fn next_stable(&self, index: usize) -> usize {
        (index..self.waypoints.len()).find(|&index| self.is_stable(index)).unwrap_or(index)
    }

    /// Whether the stretch is a flyer's descent on to its landing place.
    pub fn is_descending(&self) -> bool {
        self.stretch.action == Action::Fly
            && (self.lands && self.stretch.is_last || self.lands_first && self.next == 1)
    }

    /// The rest of the jump, climb, link, descent or dive that the stretch belongs to, with its start. A dive is
    /// the move between a bank and the water, either way.
    pub fn traversal(&self) -> Option<&[Waypoint]> {
        let Stretch { from, to, action, .. } = &self.stretch;
        let is_traversal = matches!(action, Action::Jump | Action::Climb | Action::Custom)
            || *action == Action::Swim && (self.dry_ends.contains(from) || self.dry_ends.contains(to))
            || self.is_descending();
        is_traversal.then(|| &self.waypoints[self.next - 1..=self.next_stable(self.next)])
    }

    /// The manoeuvre that has begun, and must be finished before any other path.
    pub fn committed_traversal(&self) -> Option<&[Waypoint]> {
        self.traversal().filter(|_| self.has_begun || self.is_descending() || !self.is_stable(self.next - 1))
    }

    /// The course that is left once all but its commitment is given up.
    pub fn truncated(mut self) -> Option<Self> {
        let end = self.next - 1 + self.committed_traversal()?.len();
        self.waypoints.truncate(end);
        self.turn_to(self.next);
        Some(self)
    }

    /// The index and place of the waypoint at which to come back to the path: the first that is `far` away.
    pub fn rejoin_point(&self, at: DVec3, far: f64) -> (usize, DVec3) {
        let last = self.waypoints.len() - 1;
        let index = (self.next..last).find(|&index| place(&self.waypoints[index]).distance(at) >= far);
        let index = self.next_stable(index.unwrap_or(last));
        (index, place(&self.waypoints[index]))
    }

    /// Replaces all up to the waypoint `index` by a way there, which has two waypoints at least.
    pub fn splice(&mut self, way: Vec<Waypoint>, index: usize, world: &World) {
        let count = way.len();
        self.waypoints.splice(..=index, way);
        (self.has_begun, self.lands_first) = (false, false);
        self.turn_to(1);
        self.watch(count, world);
    }

    /// The waypoints from the start of this stretch to the waypoint `index`.
    pub fn up_to(&self, index: usize) -> &[Waypoint] {
        &self.waypoints[self.next - 1..=index]
    }

    pub fn is_checked_at(&self, world: &World) -> bool {
        self.revision == world.revision()
    }

    /// Makes the next check look at every stretch.
    pub fn invalidate(&mut self) {
        self.tiles.iter_mut().for_each(|tile| tile.1 = 0);
        (self.links, self.revision) = (u64::MAX, u64::MAX);
    }

    /// The first of the waypoints [`ahead`](Self::ahead) that edits have blocked, counted from 0. Only stretches
    /// over changed tiles are looked at. `from` is the agent, if it is exactly on its stretch.
    pub fn first_blocked(
        &mut self,
        world: &World,
        from: Option<DVec3>,
        pathfinder: impl FnOnce() -> Result<Pathfinder, QueryError>,
    ) -> Result<Option<usize>, QueryError> {
        let stamp = |tile: TileCoord| world.stamps(tile, self.halo).names;
        let changed: Vec<_> =
            self.tiles.iter().filter(|tile| stamp(tile.0) != tile.1).map(|tile| tile.0).collect();
        let is_suspect = |&index: &usize| {
            let (before, waypoint) = (&self.waypoints[index - 1], &self.waypoints[index]);
            waypoint.action == Action::Custom && self.links != world.links_stamp()
                || !changed.is_empty() && tiles_under(before, waypoint).any(|tile| changed.contains(&tile))
        };
        let mut suspects = (self.next..self.waypoints.len()).filter(is_suspect);
        if let Some(first) = suspects.next() {
            let last = self.next_stable(suspects.next_back().unwrap_or(first));
            let mut stretches = self.waypoints[first - 1..=last].to_vec();
            if let Some(from) = from.filter(|_| first == self.next) {
                stretches[0].position = from.into();
            }
            if let Some(blocked) = pathfinder()?.check_occlusion(&stretches, 0)? {
                return Ok(Some(first + blocked - 1 - self.next));
            }
        }
        self.tiles.iter_mut().for_each(|tile| tile.1 = stamp(tile.0));
        (self.links, self.revision) = (world.links_stamp(), world.revision());
        Ok(None)
    }
}
