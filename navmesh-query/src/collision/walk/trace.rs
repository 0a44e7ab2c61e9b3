//! One attempt at a walk: follows a straight line piece by piece, and each piece from cut to cut.

use std::ops::ControlFlow;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Level;
use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::collision::colliders::at_height;
use crate::collision::cuts::Cuts;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, SKIN};

/// How much further than its radius the body may go with no floor under its centre.
const UNSUPPORTED_RUN: f64 = 0.5;
/// How far above the highest step colliders are gathered.
const MARGIN_ABOVE: f64 = 0.5;
/// A piece starts again where the height changes. The two heights have different cuts, and along the very edge of a step
/// each may lead back to the other. So after this many times the body moves on, to the point that was tested last.
const MOST_RESTARTS: u32 = 4;
const LEAST_ADVANCE: f64 = 1e-6;

/// The body during a walk.
#[derive(Clone, Copy)]
pub(super) struct WalkState {
    /// The distance covered.
    pub at: f64,
    pub y: f64,
    /// The last point that was tested.
    pub behind: DVec2,
    /// The distance since which its centre has had no floor.
    pub unsupported_since: f64,
    /// While it crosses a face that is too steep to stand on, the lowest and highest that it has been since the floor.
    pub on_steep: Option<[f64; 2]>,
}

impl WalkState {
    pub fn at_start(from: DVec3) -> Self {
        Self { at: 0.0, y: from.y, behind: from.xz(), unsupported_since: 0.0, on_steep: None }
    }
}

/// The last position of an attempt.
pub(super) struct TraceEnd {
    pub position: DVec3,
    /// Whether that is the end of the line, at whatever height.
    pub is_complete: bool,
}

/// Up to a block of a walk, whose colliders are gathered at once.
pub(super) struct Piece {
    /// The start and the direction of the whole walk.
    from: DVec2,
    heading: DVec2,
    /// Distances along the walk.
    start: f64,
    end: f64,
    /// The corners of all that the body may meet on it, or rise or fall to.
    pub bounds: (DVec3, DVec3),
}

impl Piece {
    pub fn ends(&self) -> [DVec2; 2] {
        [self.start, self.end].map(|at| self.from + self.heading * at)
    }

    /// The distance of a cut, and the point halfway to it from the distance `at`.
    #[inline]
    pub fn interval(&self, at: f64, cut: f64) -> (f64, DVec2) {
        let until = if cut < 1.0 { self.start + (self.end - self.start) * cut } else { self.end };
        (until, self.from + self.heading * ((at + until) / 2.0))
    }
}

impl BodySweep<'_> {
    /// Follows the line on from `state`, and records the height profile and the forks that it meets.
    pub(super) fn trace(&mut self, from: DVec2, to: DVec2, mut state: WalkState) -> Result<TraceEnd> {
        let length = from.distance(to);
        let heading = (to - from).normalize_or_zero();
        let below = self.support_depth();
        let above = self.step + MARGIN_ABOVE;
        let mut cuts = Cuts::new();
        let (mut furthest, mut restarts) = (f64::NEG_INFINITY, 0);
        while state.at < length {
            (furthest, restarts) = (state.at, if state.at > furthest { 0 } else { restarts + 1 });
            if restarts == MOST_RESTARTS {
                state.at = from.distance(state.behind).max(state.at + LEAST_ADVANCE);
                continue;
            }
            let end = length.min(state.at + 1.0);
            let [a, b] = [state.behind, from + heading * end].map(|point| at_height(point, state.y));
            let piece =
                Piece { from, heading, start: state.at, end, bounds: self.bounds(a, b, below, above) };
            if !self.scratch.skips_fast_path
                && let Some(next) = self.walk_piece_on_cubes(&piece, state, &mut cuts)?
            {
                if next.y != state.y {
                    self.scratch.levels.push(Level { from: next.at, y: next.y });
                }
                state = next;
                continue;
            }
            match self.walk_piece(&piece, state, &mut cuts)? {
                ControlFlow::Continue(next) => state = next,
                ControlFlow::Break(position) => return Ok(TraceEnd { position, is_complete: false }),
            }
        }
        // On a steep face, the end may be far above or below the last sample.
        if length > 0.0 && !self.near.rotated.is_empty() {
            let end = at_height(to, state.y);
            self.gather_along(end, end, below, above)?;
            state = self.step_to(state, to)?.unwrap_or(state);
        }
        Ok(TraceEnd { position: at_height(to, state.y), is_complete: true })
    }

    /// Continues with the body at the end of a piece, or where its height first changes: the piece's colliders do
    /// not reach far enough above or below a new height. Breaks with the position at which the body stops.
    fn walk_piece(
        &mut self,
        piece: &Piece,
        mut state: WalkState,
        cuts: &mut Cuts,
    ) -> Result<ControlFlow<DVec3, WalkState>> {
        self.context.gather(piece.bounds.0, piece.bounds.1, &mut self.near)?;
        let [a, b] = piece.ends();
        self.find_cuts(a, b, cuts);
        for &cut in &*cuts {
            let (until, point) = piece.interval(state.at, cut);
            let Some(next) = self.step_to(state, point)? else {
                return Ok(ControlFlow::Break(self.last_good_position(piece, state)));
            };
            let changes_height = next.y != state.y;
            if changes_height {
                self.scratch.levels.push(Level { from: state.at, y: next.y });
                // On a slope the height changes with every sample, so there the body has to move on with it.
                if self.near.rotated.is_empty() {
                    return Ok(ControlFlow::Continue(next));
                }
            }
            if self.supports_centre(point, next) {
                state.unsupported_since = until;
            }
            if until - state.unsupported_since > self.longest_unsupported_run() {
                return Ok(ControlFlow::Break(self.last_good_position(piece, state)));
            }
            state = WalkState { at: until, unsupported_since: state.unsupported_since, ..next };
            if changes_height {
                break;
            }
        }
        Ok(ControlFlow::Continue(state))
    }

    /// Where a body that cannot go on from `state` is left: just short of there, with floor under its centre.
    fn last_good_position(&self, piece: &Piece, state: WalkState) -> DVec3 {
        let distance = state.unsupported_since.min(state.at - 2.0 * SKIN).max(0.0);
        let level = self.scratch.levels.iter().rfind(|level| level.from <= distance);
        at_height(piece.from + piece.heading * distance, level.map_or(state.y, |level| level.y))
    }

    fn supports_centre(&self, point: DVec2, state: WalkState) -> bool {
        let heights = state.y - self.support_depth()..=state.y + HEIGHT_TOLERANCE;
        state.on_steep.is_none()
            && self
                .near
                .over(point, SKIN)
                .any(|collider| collider.is_floor() && heights.contains(&collider.max.y))
    }

    /// How far below the feet a floor still supports the centre.
    pub(super) fn support_depth(&self) -> f64 {
        self.drop.max(self.step + 2.0 * (self.radius + SKIN)) + HEIGHT_TOLERANCE
    }

    /// How far the body may go on the edge of its footprint alone. Off the slanted edge of a rotated part, a line
    /// along an axis is longer.
    fn longest_unsupported_run(&self) -> f64 {
        let extra = if self.near.rotated.is_empty() {
            HEIGHT_TOLERANCE
        } else {
            self.radius.max(self.height_tolerance())
        };
        self.radius + UNSUPPORTED_RUN + extra
    }
}
