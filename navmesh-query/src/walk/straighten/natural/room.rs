//! Room: moves a run of walking away from the borders that it passes. All lengths are in units.
//!
//! A taut run bends at the corners of borders. Each bend moves outward until it has its room, or half of what there is.
//! Then each leg is pulled round the *posts* that still stand in its way: the ends of borders, moved out in the same way.

use std::ops::Range;

use glam::DVec2;
use smallvec::SmallVec;

use super::super::{PathPoint, Role};
use super::borders::{Border, Leg};
use super::{ROOM_TOLERANCE, SHORTEST_WALK, Scratch, as_corner, is_on_same_ground, walk_on};
use crate::api::error::Result;
use crate::navmesh::NavMesh;

/// How far outward bends that lie close together go, to become one.
const MERGING_MOVE: f64 = 4.0;
/// A direction with less than this on an axis runs along the other.
const ALONG_AXIS: f64 = 0.02;

/// A bend or an end of the run. Bends that are less than [`SHORTEST_WALK`] apart are one vertex.
struct Vertex {
    /// The indices of its first and last point.
    first: usize,
    last: usize,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stays,
    MovesTo(DVec2),
    /// It holds an end of the run, which stays, and bends, which go.
    Shrinks,
}

/// A point that a leg should pass on one side.
#[derive(Clone, Copy)]
struct Post {
    point: DVec2,
    /// 1 if it belongs on the left of the leg, and -1 on the right.
    side: f64,
}

struct Run<'a> {
    points: &'a [PathPoint],
    vertices: SmallVec<[Vertex; 16]>,
    /// From each vertex to the next, with the range of its borders.
    legs: SmallVec<[(Leg, Range<usize>); 16]>,
}

/// The same run with more room. Its ends stay where they are. The corners that it wants and cannot reach by moving whole
/// legs are left in [`Scratch::wanted`].
pub(super) fn keep_room(
    mesh: &mut NavMesh,
    scratch: &mut Scratch,
    points: &[PathPoint],
) -> Result<Vec<PathPoint>> {
    let mut run = Run { points, vertices: vertices_of(points), legs: SmallVec::new() };
    scratch.borders.found.clear();
    scratch.wanted.clear();
    for pair in run.vertices.windows(2) {
        let leg = Leg::along(&points[pair[0].last..=pair[1].first]);
        let first = scratch.borders.found.len();
        scratch.borders.find(mesh, &leg)?;
        run.legs.push((leg, first..scratch.borders.found.len()));
    }
    if run.legs.is_empty() {
        return Ok(points.to_vec());
    }
    for index in 0..run.vertices.len() {
        run.vertices[index].fate = run.fate_of(index, &scratch.borders.found);
    }
    run.lay(mesh, scratch)
}

fn vertices_of(points: &[PathPoint]) -> SmallVec<[Vertex; 16]> {
    let mut vertices = SmallVec::<[Vertex; 16]>::new();
    for (index, point) in points.iter().enumerate() {
        if point.role == Role::Passing && index != 0 && index + 1 != points.len() {
            continue;
        }
        match vertices.last_mut() {
            Some(vertex) if points[vertex.last].point.distance(point.point) < SHORTEST_WALK => {
                vertex.last = index
            }
            _ => vertices.push(Vertex { first: index, last: index, fate: Fate::Stays }),
        }
    }
    vertices
}

/// The corner of the body's square that points most nearly in a direction, for a square of radius 1.
fn square_corner(direction: DVec2) -> DVec2 {
    DVec2::select(direction.abs().cmpgt(DVec2::splat(ALONG_AXIS)), direction.signum(), DVec2::ZERO)
}

fn square_distance(a: DVec2, b: DVec2) -> f64 {
    (a - b).abs().max_element()
}

impl Run<'_> {
    fn fate_of(&self, index: usize, borders: &[Border]) -> Fate {
        let is_several = self.vertices[index].first != self.vertices[index].last;
        let Some([(before, first), (after, last)]) =
            index.checked_sub(1).and_then(|at| self.legs.get(at..=index))
        else {
            return if is_several { Fate::Shrinks } else { Fate::Stays };
        };
        let borders = &borders[first.start..last.end];
        let bend = before.to.midpoint(after.from);
        let outward =
            ((before.to - before.from).normalize() - (after.to - after.from).normalize()).normalize_or_zero();
        let inside = borders.iter().filter_map(|border| {
            let nearest = border.area.nearest(bend);
            let crowding = border.room - square_distance(nearest, bend);
            let is_inside = (nearest - bend).dot(outward) < 1.0 && border.facing.dot(outward) > 0.0;
            (is_inside && crowding > ROOM_TOLERANCE).then_some((crowding, nearest, border.room))
        });
        let moved = inside.max_by(|a, b| a.0.total_cmp(&b.0)).and_then(|(_, nearest, room)| {
            let room = self.room_at(nearest, room, square_corner(outward), borders);
            (room > square_distance(nearest, bend) + ROOM_TOLERANCE)
                .then(|| nearest + square_corner(outward) * room)
        });
        let merged = is_several.then(|| bend + outward * MERGING_MOVE);
        moved.or(merged).map_or(Fate::Stays, |point| Fate::MovesTo(as_corner(point)))
    }

    /// How much of its room a point of a border can be given, towards a corner of the square round it. It shares a
    /// narrow place with what faces it, and gets no more than the run's ends have.
    fn room_at(&self, point: DVec2, room: f64, towards: DVec2, borders: &[Border]) -> f64 {
        let facing = borders.iter().filter(|other| {
            other.facing.dot(towards) < 0.0 && (point - other.area.min).dot(other.facing) > 0.0
        });
        let shares = facing
            .map(|other| square_distance(point, other.area.nearest(point)) * room / (room + other.room));
        let ends =
            [self.points[0], self.points[self.points.len() - 1]].map(|end| square_distance(end.point, point));
        shares.chain(ends).fold(room, f64::min)
    }

    /// Makes the new run, leg by leg. Where a leg cannot be walked, its vertices go back to where they were.
    fn lay(mut self, mesh: &mut NavMesh, scratch: &mut Scratch) -> Result<Vec<PathPoint>> {
        let mut done = Vec::with_capacity(2 * self.points.len());
        done.push(self.points[0]);
        // For each leg so far, how many points lie before it.
        let mut starts = SmallVec::<[usize; 16]>::from_slice(&[1]);
        loop {
            let index = starts.len() - 1;
            done.truncate(starts[index]);
            let Vertex { first, last, fate } = self.vertices[index];
            if fate == Fate::Stays {
                done.extend_from_slice(&self.points[first + 1..=last]);
            }
            if index == self.legs.len() {
                return Ok(done);
            }
            if self.lay_leg(mesh, scratch, index, &mut done)? {
                starts.push(done.len());
            } else if self.vertices[index + 1].fate != Fate::Stays {
                self.give_up(index + 1, scratch);
            } else {
                self.give_up(index, scratch);
                starts.truncate(index.max(1));
            }
        }
    }

    fn give_up(&mut self, index: usize, scratch: &mut Scratch) {
        if let Fate::MovesTo(point) = std::mem::replace(&mut self.vertices[index].fate, Fate::Stays) {
            scratch.wanted.push(point);
        }
    }

    /// Appends a leg, and tells whether it can be walked. One between two vertices that stay always can.
    fn lay_leg(
        &self,
        mesh: &mut NavMesh,
        scratch: &mut Scratch,
        index: usize,
        done: &mut Vec<PathPoint>,
    ) -> Result<bool> {
        let [vertex, next] = [&self.vertices[index], &self.vertices[index + 1]];
        let (leg, borders) = &self.legs[index];
        let count = done.len();
        let from = done[count - 1].point;
        let (to, end) = match next.fate {
            Fate::MovesTo(point) => (point, None),
            Fate::Stays => (leg.to, Some(self.points[next.first])),
            Fate::Shrinks => (self.points[next.last].point, Some(self.points[next.last])),
        };
        let is_unmoved = vertex.fate == Fate::Stays && next.fate == Fate::Stays;
        if !is_unmoved && from.distance(to) < SHORTEST_WALK {
            // Two bends that meet in the middle of a narrow place are one.
            return Ok(end.is_none());
        }
        let borders = &scratch.borders.found[borders.clone()];
        mesh.context.budget.tick(borders.len() * borders.len() / 64)?;
        let mut corners = SmallVec::<[DVec2; 8]>::new();
        pull(from, to, &self.posts(leg, [from, to], borders), &mut corners);
        let pulled = corners.len();
        corners.extend(end.is_none().then_some(to));
        // Round the posts if there are any, and failing that straight.
        for skipped in [(pulled > 0).then_some(0), (!is_unmoved).then_some(pulled)].into_iter().flatten() {
            if walk_on(mesh, &mut scratch.raycast, done, &corners[skipped..], end)?
                && is_on_same_ground(&done[count - 1..], &self.points[vertex.last..=next.first])
            {
                scratch.wanted.extend_from_slice(&corners[..skipped]);
                return Ok(true);
            }
            done.truncate(count);
        }
        if is_unmoved {
            scratch.wanted.extend_from_slice(&corners);
            done.extend_from_slice(&self.points[vertex.last + 1..=next.first]);
        }
        Ok(is_unmoved)
    }

    /// The posts of a leg that are on the wrong side of the line between its new ends.
    fn posts(&self, leg: &Leg, [from, to]: [DVec2; 2], borders: &[Border]) -> SmallVec<[Post; 8]> {
        let mut posts = SmallVec::new();
        if borders.is_empty() {
            return posts;
        }
        let heading = leg.to - leg.from;
        let left = (to - from).normalize().perp();
        for (border, point) in
            borders.iter().flat_map(|border| [(border, border.area.min), (border, border.area.max)])
        {
            let side = heading.perp_dot(point - leg.from).signum();
            let towards = square_corner(left * -side);
            let is_in_the_way = |room: f64| (from - point - towards * room).dot(left) * side > ROOM_TOLERANCE;
            let is_beside = (0.0..=heading.length_squared()).contains(&heading.dot(point - leg.from));
            if is_beside && is_in_the_way(border.room) {
                let room = self.room_at(point, border.room, towards, borders);
                posts.extend(is_in_the_way(room).then_some(Post { point: point + towards * room, side }));
            }
        }
        posts
    }
}

/// Appends the corners of a taut line that has each post on its own side: it bends at the post that is furthest on the
/// wrong side, and so on in both halves. It never turns back, not even where two posts ask for that.
fn pull(mut from: DVec2, end: DVec2, posts: &[Post], corners: &mut SmallVec<[DVec2; 8]>) {
    let course = (end - from).normalize();
    let mut ahead = SmallVec::<[DVec2; 8]>::from_slice(&[end]);
    while let Some(&to) = ahead.last().filter(|_| !posts.is_empty()) {
        let heading = (to - from).normalize();
        let is_between = |post: &&Post| {
            let apart = |axis: DVec2| axis.dot(post.point - from).min(axis.dot(to - post.point));
            apart(heading).min(apart(course)) >= SHORTEST_WALK
        };
        let wrong = posts.iter().filter(is_between);
        let wrong = wrong.map(|post| (heading.perp_dot(from - post.point) * post.side, post.point));
        match wrong.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((by, point)) if by > ROOM_TOLERANCE => ahead.push(as_corner(point)),
            _ => {
                from = to;
                ahead.pop();
                corners.extend((!ahead.is_empty()).then_some(to));
            }
        }
    }
}
