//! Chooses the boxes that become [`Support`]s: floor under the body's centre.
//!
//! Each support adds grid lines, so a box is left out where the floor of its own column serves as well.

use super::{Columns, Obstacle, Support, Surface};
use crate::body::Body;
use crate::movement::JUMP_FOOTING;
use crate::units::UNIT;

/// With more boxes than this, it is quicker to take them all than to choose.
const MAX_BOXES_TO_FILTER: usize = 2048;

/// Which of the boxes with room above them become supports.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Selection {
    All,
    /// Those without which some place would be no standing place, or some jump would be lost.
    Needed,
}

pub(super) fn find(columns: &Columns, body: &Body, selection: Selection) -> Vec<Support> {
    let width = columns.width();
    let all = selection == Selection::All
        || columns.obstacles.iter().filter(|obstacle| !obstacle.is_shifted()).count() > MAX_BOXES_TO_FILTER;
    let mut supports = Vec::new();
    for (x, z) in (0..width).flat_map(|z| (0..width).map(move |x| (x, z))) {
        for obstacle in columns.obstacles_in(x, z).iter().filter(|obstacle| !obstacle.is_shifted()) {
            let top = obstacle.top;
            let mut gaps = columns.free(x, z).iter();
            let Some(gap) = gaps.find(|gap| gap.floor < top && top + body.height <= gap.ceiling) else {
                continue;
            };
            // From so high, the floor of the column is no footing for a jump.
            let is_tall = top - gap.floor > JUMP_FOOTING || obstacle.surface == Surface::Platform;
            if all || is_tall || serves_a_rim(columns, body, [x, z], obstacle, gap.floor) {
                supports.push(Support { rect: obstacle.rect.grown(-body.radius), top });
            }
        }
    }
    supports
}

/// Whether a body whose centre is over a box can rest its rim on a nearby top that is within reach of the box, but
/// not of the floor under it.
fn serves_a_rim(columns: &Columns, body: &Body, column: [usize; 2], obstacle: &Obstacle, floor: i32) -> bool {
    let heights = floor + body.reach() + 1..=obstacle.top + body.reach();
    let around = ((body.radius + UNIT / 4) / UNIT + 1) as usize;
    let [xs, zs] = column.map(|at| at.saturating_sub(around)..(at + around + 1).min(columns.width()));
    zs.flat_map(|z| xs.clone().map(move |x| (x, z))).any(|(x, z)| {
        columns.free(x, z).iter().any(|gap| heights.contains(&gap.floor))
            || columns.obstacles_in(x, z).iter().any(|other| heights.contains(&other.top))
    })
}
