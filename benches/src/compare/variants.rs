//! The untuned peer at other settings, against the same work of ours.

use anyhow::Result;

use super::{Contest, builds, paths};
use crate::findings::Unit;
use crate::peer::{self, Outcome, Settings};

/// A contour error, in cells, that keeps every corner of the outline but no point along a straight edge.
const EXACT_CONTOURS: f32 = 0.01;

/// Only 16 blocks above and below the surface: faster, and blind to caves.
pub fn band(contest: &mut Contest) -> Result<()> {
    measure(contest, "Band", &Settings { band: Some(16.0), ..contest.settings })
}

/// Cells of a third of a block: the cheapest way to keep the whole radius, and some more.
pub fn coarse(contest: &mut Contest) -> Result<()> {
    measure(contest, "Coarse", &contest.settings.whole_radius(3))
}

/// Cells of a tenth of a block: the whole radius and little more.
pub fn fine(contest: &mut Contest) -> Result<()> {
    measure(contest, "Fine", &contest.settings.whole_radius(10))
}

/// Contours that are not simplified. This and the next two tell why the peer's paths collide.
pub fn exact(contest: &mut Contest) -> Result<()> {
    measure(contest, "Exact", &Settings { contour_error: EXACT_CONTOURS, ..contest.settings })
}

/// One more cell of erosion, which keeps the mesh off the corners of blocks.
pub fn wide(contest: &mut Contest) -> Result<()> {
    measure(contest, "Wide", &Settings { erosion: contest.settings.erosion + 1, ..contest.settings })
}

pub fn exact_and_wide(contest: &mut Contest) -> Result<()> {
    let erosion = contest.settings.erosion + 1;
    measure(contest, "ExactWide", &Settings { erosion, contour_error: EXACT_CONTOURS, ..contest.settings })
}

fn measure(contest: &mut Contest, name: &str, settings: &Settings) -> Result<()> {
    builds::race(contest, &format!("build{name}"), settings)?;
    let mut mesh = contest.empty_mesh(settings)?;
    for distance in [64, 256] {
        let key = format!("path{distance}{name}");
        if !contest.wants(&key) {
            continue;
        }
        if mesh.tiles().next().is_none() {
            peer::build_all(&mut mesh, &contest.ground, settings)?;
        }
        let mut pairs = contest.pairs(distance, contest.samples(100, 500))?;
        let offered = pairs.len() as f64;
        pairs.retain(|pair| mesh.search(pair[0], pair[1]) == Outcome::Arrived);
        let (figure, _) = paths::race(&contest.ground, &contest.ours, &mut mesh, &pairs)?;
        contest.report.add(&key, figure.with("peerFinds", pairs.len() as f64 / offered, Unit::Share));
    }
    Ok(())
}
