//! What hides the target from a body that gets near enough to it.

use glam::DVec3;

use super::obstacle::{Cause, Obstacle, figure};
use crate::api::error::Result;
use crate::collision::colliders::Source;
use crate::context::QueryContext;
use crate::sight::eyes::Eyes;

/// Blames the first solid on the ray from the eyes of a body at `closest`.
pub(super) fn what_hides(
    context: &mut QueryContext,
    closest: DVec3,
    to: DVec3,
    within: f64,
) -> Result<Obstacle> {
    let reason = format!("no place within {} that the body reaches has the target in sight", figure(within));
    let mut obstacle = Obstacle::new(Cause::NotInSight, closest, reason);
    let mut eyes = Eyes::new(context);
    let Some(hit) = eyes.what_hides(to, closest, &mut context.budget)? else { return Ok(obstacle) };
    match hit.source {
        Source::Block(at) => {
            let state = context.blocks.read(at, &context.budget, |block, _| block.state.to_string())?;
            obstacle.block = state.map(|state| (at.into(), state));
        }
        Source::Part(index) => obstacle.part = Some(eyes.near.parts[index].id.to_string()),
        Source::Unsent => return Ok(Obstacle::unsent(closest, hit.inside)),
    }
    Ok(obstacle)
}
