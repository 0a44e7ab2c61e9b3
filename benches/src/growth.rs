//! `voxnav-bench growth`: what a larger world and a longer trip cost.

use anyhow::{Result, ensure};
use navmesh_query::{Options, QueryError, Status};
use navmesh_world::internal::{ChunkCoord, Section};
use navmesh_world::{MissingChunks, SectionData, World, Write};

use crate::CommonArgs;
use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours, Pair, block_at};
use crate::findings::{Findings, Unit};
use crate::timing::{Times, timed};

/// The copies along x and along z.
const COPIES: [i32; 2] = [5, 2];
const ROUNDS: usize = 3;

/// A world with all its tiles built.
struct Warm {
    bench: BenchWorld,
    ours: Ours,
}

impl Warm {
    fn new(world: World) -> Result<Self> {
        let warm = Self {
            bench: BenchWorld::of(world, usize::MAX)?,
            ours: Ours::new(&Options::default(), AMPLE_CACHE),
        };
        warm.ours.prepare(&warm.bench)?;
        Ok(warm)
    }

    fn pairs(&self, distance: u32, count: usize) -> Result<Vec<Pair>> {
        self.bench
            .pairs(distance, count, |pair| Ok(self.ours.reach(&self.bench.world, pair)? == Status::Success))
    }
}

pub fn run(common: &CommonArgs) -> Result<()> {
    let source = BenchWorld::open(&common.world)?;
    eprintln!("building the world once and ten times over");
    let small = Warm::new(repeat(&source, [1, 1])?)?;
    let large = Warm::new(repeat(&source, COPIES)?)?;
    let count = if common.quick { 50 } else { 300 };
    let mut findings = Findings::default();
    findings.count("tiles", "small", small.bench.tiles.len());
    findings.count("tiles", "large", large.bench.tiles.len());
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        area([&small, &large], count, &mut findings)?;
        length(&large, count, &mut findings)?;
        tight_cache(&large, count, &mut findings)
    })?;
    findings.print(common.json);
    Ok(())
}

fn compare(findings: &mut Findings, group: &'static str, names: [&str; 2], times: &[Times; 2]) {
    findings.add(group, "ratio", times[1].median() / times[0].median(), Unit::Plain);
    for (name, times) in names.iter().zip(times) {
        findings.add(group, name, times.median(), Unit::Seconds);
    }
}

/// The same trips and edits, in the small world and in its copy within the large one.
fn area(worlds: [&Warm; 2], count: usize, findings: &mut Findings) -> Result<()> {
    let pairs = worlds[0].pairs(64, count)?;
    let [mut paths, mut edits, mut answers] = [(); 3].map(|()| [Times::default(), Times::default()]);
    for (case, &pair) in (0..ROUNDS).flat_map(|_| pairs.iter().enumerate()) {
        for (side, Warm { bench, ours }) in worlds.into_iter().enumerate() {
            let (path, time) = timed(|| ours.path(&bench.world, pair));
            path?;
            paths[side].keep_best(case, time);
        }
    }
    for &pair in &pairs {
        let write = Write::new().set(block_at(pair[0]), "stone");
        for (side, Warm { bench, ours }) in worlds.into_iter().enumerate() {
            ours.path(&bench.world, pair)?;
            let (applied, editing) = timed(|| bench.world.apply(&write));
            let (edited, _) = applied?;
            let (path, answering) = timed(|| ours.path(&edited, pair));
            path?;
            edits[side].push(editing);
            answers[side].push(editing + answering);
        }
    }
    for (group, times) in [("path64", &paths), ("edit", &edits), ("editToAnswer", &answers)] {
        compare(findings, group, ["small", "large"], times);
    }
    worlds[1].ours.prepare(&worlds[1].bench)
}

fn length(large: &Warm, count: usize, findings: &mut Findings) -> Result<()> {
    for (group, distance) in [("thrice256", 256), ("thrice450", 450)] {
        let pairs = [large.pairs(distance, count)?, large.pairs(3 * distance, count)?];
        let mut times = [Times::default(), Times::default()];
        for case in (0..ROUNDS).flat_map(|_| 0..pairs[0].len().min(pairs[1].len())) {
            for (times, pairs) in times.iter_mut().zip(&pairs) {
                let (path, time) = timed(|| large.ours.path(&large.bench.world, pairs[case]));
                path?;
                times.keep_best(case, time);
            }
        }
        if times[0].count() > 0 {
            compare(findings, group, ["short", "long"], &times);
        }
    }
    Ok(())
}

/// A cache that holds a tenth of the world must give the same answers.
fn tight_cache(large: &Warm, count: usize, findings: &mut Findings) -> Result<()> {
    let cap = large.ours.navigator.stats().bytes / 10;
    let tight = Ours::new(&Options::default(), cap);
    let pairs = [large.pairs(64, count)?, large.pairs(256, count / 5)?].concat();
    let mut peak = 0;
    let mut refused = 0;
    for &pair in &pairs {
        let path = match tight.path(&large.bench.world, pair) {
            Err(error) if matches!(error.downcast_ref(), Some(QueryError::CacheTooSmall { .. })) => {
                refused += 1;
                continue;
            }
            path => path?,
        };
        ensure!(
            path == large.ours.path(&large.bench.world, pair)?,
            "the small cache changes the answer to {pair:?}"
        );
        peak = peak.max(tight.navigator.stats().bytes);
    }
    ensure!(peak <= cap, "the cache held {peak} bytes, over its cap of {cap}");
    findings.count("smallCache", "sameAnswers", pairs.len() - refused);
    findings.count("smallCache", "tooLargeToFit", refused);
    findings.add("smallCache", "cap", cap as f64, Unit::Bytes);
    findings.add("smallCache", "peak", peak as f64, Unit::Bytes);
    findings.add("smallCache", "builds", tight.navigator.stats().builds as f64, Unit::Count);
    Ok(())
}

/// Copies of a world side by side. Every other one is mirrored, so that the land meets itself at each joint.
fn repeat(source: &BenchWorld, copies: [i32; 2]) -> Result<World> {
    let in_tile = |&[x, z]: &[i32; 2]| {
        [0, 1, 2, 3].map(|index| ChunkCoord { x: 2 * x + index % 2, z: 2 * z + index / 2 })
    };
    let chunks: Vec<_> = source
        .tiles
        .iter()
        .flat_map(in_tile)
        .filter_map(|at| Some(([at.x, at.z], source.world.chunk(at)?)))
        .collect();
    let range = |axis: usize| {
        let values = || chunks.iter().map(|(at, _)| at[axis]);
        [values().min().unwrap_or(0), values().max().unwrap_or(0)]
    };
    let ranges = [range(0), range(1)];
    let mut world = World::new(MissingChunks::Unknown);
    for copy in (0..copies[1]).flat_map(|z| (0..copies[0]).map(move |x| [x, z])) {
        let mirrored = copy.map(|index| index % 2 == 1);
        let mut write = Write::new();
        for (at, chunk) in &chunks {
            let [x, z] = [0, 1].map(|axis| {
                let [first, last] = ranges[axis];
                copy[axis] * (last - first + 1)
                    + if mirrored[axis] { first + last - at[axis] } else { at[axis] }
            });
            let sections = chunk.sections().iter().map(|(y, section)| copy_section(*y, section, mirrored));
            write = write.chunk(x, z, sections.collect(), None);
        }
        world = world.apply(&write)?.0;
    }
    Ok(world)
}

fn copy_section(y: i32, section: &Section, mirrored: [bool; 2]) -> SectionData {
    let [flip_x, flip_z] = mirrored.map(|mirrored| if mirrored { 15 } else { 0 });
    let index =
        |at: usize| section.palette_index((at % 16) ^ flip_x, at / 256, (at / 16 % 16) ^ flip_z) as u16;
    let palette = section.palette().iter().map(|block| block.state.to_string()).collect();
    SectionData::indices(y, palette, (0..4096).map(index).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_meet_as_mirror_images() {
        let slope = (0..32).fold(Write::new(), |write, x| write.fill([x, 0, 0], [x, x / 2, 31], "stone"));
        let source = BenchWorld::of(World::new(MissingChunks::Air).apply(&slope).unwrap().0, 1).unwrap();
        let copies = BenchWorld::of(repeat(&source, [3, 2]).unwrap(), 6).unwrap();
        let heights = [0.0, 31.0, 32.0, 63.0, 64.0, 95.0].map(|x| copies.surface_at(x, 40.0).unwrap()[1]);
        assert_eq!(heights, [1.0, 16.0, 16.0, 1.0, 1.0, 16.0]);
    }
}
