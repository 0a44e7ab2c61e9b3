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
const LENGTH: u32 = 64;

/// A farm's named floor and its cost.
struct Case {
    group: &'static str,
    floor: &'static str,
    cost: f64,
}

/// Farmland is lower than the dirt between its rows, and gravel is level with it. A cost of 1 only names the floor.
const CASES: [Case; 4] = [
    Case { group: "farmlandNamed", floor: "farmland", cost: 1.0 },
    Case { group: "farmlandCostly", floor: "farmland", cost: 4.0 },
    Case { group: "gravelNamed", floor: "gravel", cost: 1.0 },
    Case { group: "gravelCostly", floor: "gravel", cost: 4.0 },
];

pub fn measure(count: usize, findings: &mut Findings) -> Result<()> {
    for Case { group, floor, cost } in CASES {
        let ground = Write::new().fill([0, -4, 0], [SIDE - 1, -1, SIDE - 1], "dirt");
        let rows =
            (0..SIDE).step_by(2).fold(ground, |write, x| write.fill([x, -1, 0], [x, -1, SIDE - 1], floor));
        let farm = BenchWorld::of(World::new(MissingChunks::Air).apply(&rows)?.0, usize::MAX)?;
        let plain = Options::default();
        let mut priced = plain.clone();
        priced.costs.insert(floor.to_owned(), cost);

        let pairs = farm.pairs(LENGTH, count, |_| Ok(true))?;
        let mut times = [(); 2].map(|()| Times::default());
        let mut tiles = [0; 2];
        for (case, &pair) in (0..ROUNDS).flat_map(|_| pairs.iter().enumerate()) {
            for (side, options) in [&plain, &priced].into_iter().enumerate() {
                let cold = Ours::new(options, AMPLE_CACHE);
                let (path, time) = timed(|| cold.path(&farm.world, pair));
                ensure!(path?.status == Status::Success, "no path for {pair:?}");
                times[side].keep_best(case, time);
                tiles[side] += cold.navigator.stats().builds;
            }
        }
        let [plain, priced] = &times;
        findings.add(group, "plain", plain.mean(), Unit::Seconds);
        findings.add(group, "priced", priced.mean(), Unit::Seconds);
        findings.add(group, "ratio", priced.mean() / plain.mean(), Unit::Plain);
        let ratios = priced.seconds().zip(plain.seconds()).map(|(priced, plain)| priced / plain);
        findings.add(group, "worstRatio", ratios.fold(0.0, f64::max), Unit::Plain);
        findings.add(group, "tilesRatio", tiles[1] as f64 / tiles[0] as f64, Unit::Plain);
    }
    Ok(())
}
