//! `voxnav-bench beyond`: flight beside A* on the grid, and terrain-aware paths beside plain ones.

mod grid_astar;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use navmesh_query::{Mode, Options, Status, Style, Terrain};
use navmesh_world::World;

use self::grid_astar::GridAStar;
use crate::CommonArgs;
use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours};
use crate::findings::{Findings, Unit};
use crate::timing::{Times, timed};

const ROUNDS: usize = 3;

pub fn run(common: &CommonArgs) -> Result<()> {
    let mut findings = Findings::default();
    let count = if common.quick { 100 } else { 1000 };
    let is_voxel_map = common.world.extension().is_some_and(|extension| extension == "3dmap");
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| match is_voxel_map {
        true => flight(&common.world, count, &mut findings),
        false => terrain(&common.world, count, &mut findings),
    })?;
    findings.print(common.json);
    Ok(())
}

/// A trip from a Moving AI scenario file.
struct Case {
    from: [i32; 3],
    to: [i32; 3],
    /// The published length of the shortest path on the grid.
    published: f64,
}

fn cases(map: &Path, count: usize) -> Result<Vec<Case>> {
    let file = format!("{}.3dscen", map.display());
    let text = std::fs::read_to_string(&file).with_context(|| format!("cannot read {file}"))?;
    let case = |line: &str| {
        let numbers: Vec<f64> =
            line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let [x, y, z, u, v, w, length, ..] = numbers[..] else { return None };
        Some(Case { from: [x, y, z].map(|v| v as i32), to: [u, v, w].map(|v| v as i32), published: length })
    };
    text.lines()
        .skip(2)
        .take(count)
        .map(|line| case(line).with_context(|| format!("{file}: {line:?} is no trip")))
        .collect()
}

fn flight(map: &Path, count: usize, findings: &mut Findings) -> Result<()> {
    let world = World::open(map)?;
    let mut grid = GridAStar::read(map)?;
    let cases = cases(map, count)?;
    let mut options = Options::default();
    options.mode = Mode::Fly;
    options.style = Style::Shortest;
    options.radius = 0.25;
    options.height = 0.5;
    let ours = Ours::new(&options, AMPLE_CACHE);
    let feet = |[x, y, z]: [i32; 3]| [f64::from(x) + 0.5, f64::from(y) + 0.25, f64::from(z) + 0.5];
    let fly =
        |ours: &Ours, &Case { from, to, .. }: &Case| timed(|| ours.path(&world, [feet(from), feet(to)]));
    let cold: Times = cases.iter().map(|case| fly(&Ours::new(&options, AMPLE_CACHE), case).1).collect();
    let [mut first, mut warm, mut peer] = [(); 3].map(|()| Times::default());
    let mut ratios = Vec::new();
    for case @ &Case { from, to, published } in &cases {
        let (path, time) = fly(&ours, case);
        let path = path?;
        ensure!(path.status == Status::Success, "no flight from {from:?} to {to:?}");
        first.push(time);
        ratios.push(path.length / published);
    }
    // Each side runs all the trips in turn, so that neither finds the last run of a trip in the CPU's cache.
    for _ in 0..ROUNDS {
        cases.iter().enumerate().for_each(|(index, case)| warm.keep_best(index, fly(&ours, case).1));
        for (index, &Case { from, to, published }) in cases.iter().enumerate() {
            let (length, time) = timed(|| grid.shortest(from, to));
            ensure!(
                length.is_some_and(|length| (length - published).abs() < 0.01),
                "A* gives {length:?}, not {published}"
            );
            peer.keep_best(index, time);
        }
    }
    let sides = [("gridAStar", &peer), ("warm", &warm), ("firstPass", &first), ("cold", &cold)];
    sides.iter().for_each(|(name, times)| findings.add("meanTime", name, times.mean(), Unit::Seconds));
    for (name, times) in &sides[1..] {
        findings.add("speedUp", name, peer.mean() / times.mean(), Unit::Plain);
    }
    findings.add("speedUp", "warmMedians", peer.median() / warm.median(), Unit::Plain);
    findings.percentiles("gridAStar", &peer);
    findings.percentiles("flight", &warm);
    findings.add(
        "lengthOfGridOptimum",
        "mean",
        ratios.iter().sum::<f64>() / ratios.len() as f64,
        Unit::Share,
    );
    findings.add("lengthOfGridOptimum", "worst", ratios.into_iter().fold(0.0, f64::max), Unit::Share);
    Ok(())
}

fn terrain(world: &Path, count: usize, findings: &mut Findings) -> Result<()> {
    let bench = BenchWorld::open(world)?;
    let plain = Ours::new(&Options::default(), AMPLE_CACHE);
    let mut with_terrain = Ours { navigator: plain.navigator.clone(), options: plain.options.clone() };
    with_terrain.options.terrain = Some(Terrain::default());
    plain.prepare(&bench)?;
    let pairs = bench.pairs(64, count, |pair| Ok(plain.reach(&bench.world, pair)? == Status::Success))?;
    ensure!(!pairs.is_empty(), "the world has no trip of 64 blocks");
    let mut times = [(); 2].map(|()| Times::default());
    let mut first = Times::default();
    let mut lengths = [0.0; 2];
    let mut cost = 0.0;
    for (round, (case, &pair)) in
        (0..ROUNDS).flat_map(|round| pairs.iter().enumerate().map(move |pair| (round, pair)))
    {
        for (side, ours) in [&plain, &with_terrain].into_iter().enumerate() {
            let (path, time) = timed(|| ours.path(&bench.world, pair));
            let path = path?;
            ensure!(path.status == Status::Success, "no path for {pair:?}");
            times[side].keep_best(case, time);
            lengths[side] += path.length;
            if (round, side) == (0, 1) {
                first.push(time);
                cost += path.cost;
            }
        }
    }
    findings.add("terrain64", "ratio", times[1].median() / times[0].median(), Unit::Plain);
    findings.add("terrain64", "length", lengths[1] / lengths[0], Unit::Plain);
    findings.add("terrain64", "meanCost", cost / pairs.len() as f64, Unit::Plain);
    findings.percentiles("plain", &times[0]);
    findings.percentiles("terrainAware", &times[1]);
    findings.percentiles("firstPass", &first);
    Ok(())
}
