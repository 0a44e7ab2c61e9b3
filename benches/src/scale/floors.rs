//! What naming a floor in `costs` adds to a cold trip, on a farm whose rows alternate between that floor and another.

use anyhow::{Result, ensure};
use navmesh_query::{Options, Status};
use navmesh_world::{MissingChunks, World, Write};

use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours};
use crate::findings::{Findings, Unit};
use crate::timing::{Times, timed};

/// The farm's side, in blocks.
const SIDE: i32 = 160;
const ROUNDS: usize = 3;
/// Each group, and the length of its trips.
const LENGTHS: [(&str, u32); 2] = [("farm16", 16), ("farm64", 64)];

pub fn measure(count: usize, findings: &mut Findings) -> Result<()> {
    let ground = Write::new().fill([0, -4, 0], [SIDE - 1, -1, SIDE - 1], "dirt");
    let rows = (0..SIDE).step_by(2).fold(ground, |write, x| write.fill([x, -1, 0], [x, -1, SIDE - 1], "farmland"));
    let farm = BenchWorld::of(World::new(MissingChunks::Air).apply(&rows)?.0, usize::MAX)?;
    let plain = Options::default();
    let mut priced = plain.clone();
    priced.costs.insert("farmland".to_owned(), 4.0);
    for (group, length) in LENGTHS {
        let pairs = farm.pairs(length, count, |_| Ok(true))?;
        let mut times = [(); 2].map(|()| Times::default());
        for (case, &pair) in (0..ROUNDS).flat_map(|_| pairs.iter().enumerate()) {
            for (options, times) in [&plain, &priced].into_iter().zip(&mut times) {
                let cold = Ours::new(options, AMPLE_CACHE);
                let (path, time) = timed(|| cold.path(&farm.world, pair));
                ensure!(path?.status == Status::Success, "no path for {pair:?}");
                times.keep_best(case, time);
            }
        }
        let [plain, priced] = &times;
        findings.add(group, "plain", plain.mean(), Unit::Seconds);
        findings.add(group, "priced", priced.mean(), Unit::Seconds);
        findings.add(group, "ratio", priced.mean() / plain.mean(), Unit::Plain);
        let ratios = priced.seconds().zip(plain.seconds()).map(|(priced, plain)| priced / plain);
        findings.add(group, "worstRatio", ratios.fold(0.0, f64::max), Unit::Plain);
    }
    Ok(())
}
