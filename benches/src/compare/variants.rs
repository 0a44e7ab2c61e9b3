//! The untuned peer at other settings, against the same work of ours.

use anyhow::Result;

use super::{Comparison, builds, paths};
use crate::findings::Unit;
use crate::peer::{self, Outcome, Settings};

/// A contour error, in cells, that keeps every corner of the outline but no point along a straight edge.
const EXACT_CONTOURS: f32 = 0.01;

/// Only 16 blocks above and below the surface: faster, and blind to caves.
pub fn band(comparison: &mut Comparison) -> Result<()> {
    measure(comparison, "Band", &Settings { band: Some(16.0), ..comparison.settings })
}

/// Cells of a third of a block: the cheapest way to keep the whole radius, and some more.
pub fn coarse(comparison: &mut Comparison) -> Result<()> {
    measure(comparison, "Coarse", &comparison.settings.whole_radius(3))
}

/// Cells of a tenth of a block: the whole radius and little more.
pub fn fine(comparison: &mut Comparison) -> Result<()> {
    measure(comparison, "Fine", &comparison.settings.whole_radius(10))
}

/// Contours that are not simplified. This and the next two tell why the peer's paths collide.
pub fn exact(comparison: &mut Comparison) -> Result<()> {
    measure(comparison, "Exact", &Settings { contour_error: EXACT_CONTOURS, ..comparison.settings })
}

/// One more cell of erosion, which keeps the mesh off the corners of blocks.
pub fn wide(comparison: &mut Comparison) -> Result<()> {
    measure(comparison, "Wide", &Settings { erosion: comparison.settings.erosion + 1, ..comparison.settings })
}

pub fn exact_and_wide(comparison: &mut Comparison) -> Result<()> {
    let erosion = comparison.settings.erosion + 1;
    measure(
        comparison,
        "ExactWide",
        &Settings { erosion, contour_error: EXACT_CONTOURS, ..comparison.settings },
    )
}

fn measure(comparison: &mut Comparison, name: &str, settings: &Settings) -> Result<()> {
    builds::measure_both(comparison, &format!("build{name}"), settings)?;
    let mut mesh = comparison.empty_mesh(settings)?;
    for distance in [64, 256] {
        let key = format!("path{distance}{name}");
        if !comparison.wants(&key) {
            continue;
        }
        if mesh.tiles().next().is_none() {
            peer::build_all(&mut mesh, &comparison.bench, settings)?;
        }
        let mut pairs = comparison.pairs(distance, comparison.samples(100, 500))?;
        let offered = pairs.len() as f64;
        pairs.retain(|pair| mesh.search(pair[0], pair[1]) == Outcome::Arrived);
        let (figure, _) = paths::measure_both(&comparison.bench, &comparison.ours, &mut mesh, &pairs)?;
        comparison.report.add(&key, figure.with("peerFinds", pairs.len() as f64 / offered, Unit::Share));
    }
    Ok(())
}
