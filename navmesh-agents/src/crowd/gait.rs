//! How hard an agent tries to close a distance, and which gait shows that.

use super::report::Gait;

/// The closing speed that it wants is that from which this much braking a tick stops it at the gap's end.
const CLOSING_BRAKE: f64 = 0.005;
const FASTEST_CLOSING: f64 = 0.24;
const GAIN: f64 = 0.35;
/// The most that the demand changes in a tick.
const SLEW: f64 = 0.08;
const URGENT_DEMAND: f64 = 0.75;
/// The weight of a new sample of the distance and of the closing rate.
const FILTER: f64 = 0.35;
/// The demand and the gap that start a sprint, and those under which it ends.
const SPRINT_FROM: (f64, f64) = (0.6, 4.0);
const SPRINT_UNTIL: (f64, f64) = (0.35, 1.5);
/// The ticks for which a gait is kept at least.
const DWELL: u32 = 8;

pub(super) struct GaitSolver {
    /// From 0 for the walking speed to 1 for the sprinting speed.
    pub demand: f64,
    pub gait: Gait,
    distance: Option<f64>,
    closing: f64,
    gap: f64,
    dwelt: u32,
}

impl GaitSolver {
    pub fn new() -> Self {
        Self { demand: 0.0, gait: Gait::Hold, distance: None, closing: 0.0, gap: 0.0, dwelt: DWELL }
    }

    /// A tick of closing `distance` down to `hold`.
    pub fn pursue(&mut self, distance: f64, hold: f64, is_urgent: bool) {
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
        (self.demand, self.distance, self.closing) = ((self.demand - SLEW).max(0.0), None, 0.0);
    }

    /// Picks the gait, once a tick.
    pub fn update_gait(&mut self, is_moving: bool) {
        let (demand, gap) = if self.gait == Gait::Sprint { SPRINT_UNTIL } else { SPRINT_FROM };
        let fitting = match is_moving {
            false => Gait::Hold,
            true if self.demand >= demand && self.gap >= gap => Gait::Sprint,
            true => Gait::Walk,
        };
        self.dwelt = self.dwelt.saturating_add(1);
        if fitting != self.gait && self.dwelt >= DWELL {
            (self.gait, self.dwelt) = (fitting, 0);
        }
    }
}
