//! The speed controller: how hard an agent tries to close a distance, and which gait shows that.

use super::report::Gait;

/// The closing speed that it wants is that from which this much braking a tick stops it at the gap's end.
const CLOSING_BRAKE: f64 = 0.005;
const FASTEST_CLOSING: f64 = 0.24;
/// How much the demand changes for each block a tick by which it closes too slowly.
const GAIN: f64 = 0.35;
/// The most that the demand changes in a tick.
const SLEW: f64 = 0.08;
/// The least demand of an urgent chase.
const URGENT_DEMAND: f64 = 0.75;
/// The weight of a new sample of the distance and of the closing rate.
const FILTER: f64 = 0.35;
/// A sprint has hysteresis: it starts from the first of these, and ends under the second.
const SPRINT_FROM: SprintThreshold = SprintThreshold { demand: 0.6, gap: 4.0 };
const SPRINT_UNTIL: SprintThreshold = SprintThreshold { demand: 0.35, gap: 1.5 };
/// The ticks for which a gait is kept at least.
const DWELL: u32 = 8;

struct SprintThreshold {
    demand: f64,
    gap: f64,
}

/// A distance that an agent is to close.
#[derive(Clone, Copy)]
pub(super) struct Chase {
    pub distance: f64,
    /// The distance at which it is near enough.
    pub hold: f64,
    /// Whether it hurries even when it closes fast enough.
    pub is_urgent: bool,
}

impl Chase {
    /// A hurry to cover all of a distance.
    pub fn urgent(distance: f64) -> Self {
        Self { distance, hold: 0.0, is_urgent: true }
    }
}

pub(super) struct GaitSolver {
    /// From 0 for the walking speed to 1 for the sprinting speed.
    pub demand: f64,
    pub gait: Gait,
    /// The smoothed distance, during a chase.
    distance: Option<f64>,
    /// The smoothed speed at which that shrinks.
    closing: f64,
    /// How much of the distance is yet to be closed.
    gap: f64,
    ticks_in_gait: u32,
}

impl GaitSolver {
    pub fn new() -> Self {
        Self { demand: 0.0, gait: Gait::Hold, distance: None, closing: 0.0, gap: 0.0, ticks_in_gait: DWELL }
    }

    /// A tick of a chase.
    pub fn pursue(&mut self, Chase { distance, hold, is_urgent }: Chase) {
        let before = self.distance.unwrap_or(distance);
        let filtered = before + (distance - before) * FILTER;
        self.closing += (before - filtered - self.closing) * FILTER;
        self.distance = Some(filtered);
        self.gap = (filtered - hold).max(0.0);
        let wanted = (2.0 * CLOSING_BRAKE * self.gap).sqrt().min(FASTEST_CLOSING);
        let ceiling = (0.25 + self.gap * 0.5).min(1.0);
        let least = if is_urgent { URGENT_DEMAND.min(ceiling) } else { 0.0 };
        let target = (self.demand + (wanted - self.closing) * GAIN).clamp(least, ceiling);
        self.demand += (target - self.demand).clamp(-SLEW, SLEW);
    }

    /// A tick with nothing to catch up with.
    pub fn relax(&mut self) {
        self.demand = (self.demand - SLEW).max(0.0);
        self.distance = None;
        self.closing = 0.0;
    }

    /// Picks the gait, once a tick.
    pub fn update_gait(&mut self, is_moving: bool) {
        let SprintThreshold { demand, gap } =
            if self.gait == Gait::Sprint { SPRINT_UNTIL } else { SPRINT_FROM };
        let fitting = match is_moving {
            false => Gait::Hold,
            true if self.demand >= demand && self.gap >= gap => Gait::Sprint,
            true => Gait::Walk,
        };
        self.ticks_in_gait = self.ticks_in_gait.saturating_add(1);
        if fitting != self.gait && self.ticks_in_gait >= DWELL {
            self.gait = fitting;
            self.ticks_in_gait = 0;
        }
    }
}
