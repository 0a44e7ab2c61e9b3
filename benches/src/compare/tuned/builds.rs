//! Building the area of one of our tiles, which the tuned peer covers with several of its own.

use std::time::Duration;

use anyhow::Result;

use super::Tiling;
use crate::compare::Comparison;
use crate::compare::builds::{build_ours, sample_tiles};
use crate::compare::figure::{Detail, Figure, Trial};
use crate::compare::paths::rebuild;
use crate::findings::Unit;
use crate::timing::Times;

pub fn measure(comparison: &mut Comparison) -> Result<()> {
    let mut tilings = Tiling::all(comparison)?;
    let mut theirs = vec![Times::default(); tilings.len()];
    let mut ours = Times::default();
    for area in sample_tiles(comparison)? {
        for (Tiling { settings, mesh }, times) in tilings.iter_mut().zip(&mut theirs) {
            let mut total = Duration::ZERO;
            for at in settings.tiles_within(area) {
                total += rebuild(mesh, &comparison.bench.world, at, settings)?.1;
            }
            times.push(total);
        }
        ours.push(build_ours(comparison, area)?.1);
    }
    let trial = |(tiling, times): (&Tiling, Times)| {
        let polygons: usize = tiling.mesh.tiles().map(|tile| tile.polygons).sum();
        let details = vec![
            Detail::new("tileSide", tiling.settings.tile_side.into(), Unit::Count),
            Detail::new("peerPolygons", (polygons / times.count()) as f64, Unit::Count),
        ];
        Trial { times, details }
    };
    let trials: Vec<_> = tilings.iter().zip(theirs).map(trial).collect();
    comparison.report.add("tunedBuild", Figure::best_mean(&trials, &ours));
    Ok(())
}
