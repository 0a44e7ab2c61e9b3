//! How much more a path costs than the one that an exact search of the polygons finds.

use anyhow::{Context, Result};
use navmesh_query::{Options, Status, Style, Trip};

use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours};
use crate::findings::{Findings, Unit};

const LENGTHS: [u32; 3] = [16, 64, 256];

/// A request's costs, and its group for each length.
struct Pricing {
    costs: &'static [(&'static str, f64)],
    groups: [&'static str; 3],
}

const PRICINGS: [Pricing; 3] = [
    Pricing { costs: &[], groups: ["excessPlain16", "excessPlain64", "excessPlain256"] },
    Pricing { costs: &[("water", 4.0)], groups: ["excessWater16", "excessWater64", "excessWater256"] },
    Pricing { costs: &[("gravel", 0.3)], groups: ["excessRoad16", "excessRoad64", "excessRoad256"] },
];

pub fn measure(bench: &BenchWorld, count: usize, findings: &mut Findings) -> Result<()> {
    for Pricing { costs, groups } in PRICINGS {
        let mut options = Options::default();
        options.style = Style::Shortest;
        options.costs = costs.iter().map(|&(label, cost)| (label.to_owned(), cost)).collect();
        let ours = Ours::new(&options, AMPLE_CACHE);
        for (group, length) in groups.into_iter().zip(LENGTHS) {
            let pairs =
                bench.pairs(length, count, |pair| Ok(ours.reach(&bench.world, pair)? == Status::Success))?;
            let excess = |pair @ [from, to]: [[f64; 3]; 2]| {
                let exact = ours.finder(&bench.world)?.exact_cost(&Trip::new(from, to))?;
                let exact = exact.with_context(|| format!("the exact search finds no path for {pair:?}"))?;
                anyhow::Ok((ours.path(&bench.world, pair)?.cost / exact - 1.0).max(0.0))
            };
            let mut excesses = pairs.into_iter().map(excess).collect::<Result<Vec<_>>>()?;
            excesses.sort_by(f64::total_cmp);
            let trips = excesses.len();
            findings.count(group, "count", trips);
            if let Some(&worst) = excesses.last() {
                findings.add(group, "mean", excesses.iter().sum::<f64>() / trips as f64, Unit::Share);
                findings.add(group, "p99", excesses[(trips * 99).div_ceil(100) - 1], Unit::Share);
                findings.add(group, "max", worst, Unit::Share);
            }
        }
    }
    Ok(())
}
