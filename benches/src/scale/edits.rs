//! What one edit costs: applying it, and bringing every cluster that sees it up to date.

use anyhow::{Context, Result, ensure};
use navmesh_query::Options;
use navmesh_world::Write;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours, block_at};
use crate::findings::{Findings, Unit};
use crate::timing::{Times, timed};

/// Each body's group, radius and height.
const BODIES: [(&str, f64, f64); 4] =
    [("editPlayer", 0.3, 1.8), ("editCow", 0.45, 1.4), ("editSpider", 0.7, 0.9), ("editTiny", 0.1, 0.5)];

pub fn measure(bench: &BenchWorld, count: usize, findings: &mut Findings) -> Result<()> {
    for (group, radius, height) in BODIES {
        let mut options = Options::default();
        options.radius = radius;
        options.height = height;
        let ours = Ours::new(&options, AMPLE_CACHE);
        let [min, max] = bench.corners();
        let (warmed, whole) = timed(|| anyhow::Ok(ours.finder(&bench.world)?.warm(min, max, &|_, _| {})?));
        warmed?;

        let halo = f64::from(options.body()?.halo());
        let mut world = bench.world.clone();
        let mut times = Times::default();
        for (index, [x, y, z]) in standing_blocks(bench, &ours, count)?.into_iter().enumerate() {
            let write = match index % 2 {
                0 => Write::new().set([x, y, z], "stone"),
                _ => Write::new().set([x, y - 1, z], "air"),
            };
            let [min, max] = [-halo, halo].map(|by| [f64::from(x) + by, f64::from(y), f64::from(z) + by]);
            let (outcome, time) = timed(|| {
                world = world.apply(&write)?.0;
                anyhow::Ok(ours.finder(&world)?.warm(min, max, &|_, _| {})?)
            });
            outcome?;
            times.push(time);
        }
        findings.percentiles(group, &times);
        findings.add(group, "mean", times.mean(), Unit::Seconds);
        findings.add(group, "wholeWorld", whole.as_secs_f64(), Unit::Seconds);
    }
    Ok(())
}

/// The blocks that hold the feet at random standing places, at any height.
fn standing_blocks(bench: &BenchWorld, ours: &Ours, count: usize) -> Result<Vec<[i32; 3]>> {
    let bottom = bench.world.bounds().context("the world is empty")?.min[1];
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut blocks = Vec::new();
    for _ in 0..1000 * count {
        if let Some([x, top, z]) = bench.random_surface_point(&mut random) {
            let y = random.random_range(f64::from(bottom).min(top)..=top);
            blocks.extend(ours.finder(&bench.world)?.nearest([x, y, z])?.map(block_at));
        }
        if blocks.len() == count {
            break;
        }
    }
    ensure!(!blocks.is_empty(), "the world has no standing place");
    Ok(blocks)
}
