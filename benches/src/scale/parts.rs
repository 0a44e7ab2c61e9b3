//! Ticks in which 20 parts move and turn, and four trips lead among them.

use anyhow::{Context, Result};
use navmesh_query::{Options, Status};
use navmesh_world::{MissingChunks, Part, World, Write};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours, Pair};
use crate::findings::{Findings, Unit};
use crate::timing::{Times, timed};

/// The parts stand in a grid of so many along x and z, so many blocks apart.
const GRID: [u32; 2] = [5, 4];
const PITCH: f64 = 8.0;
/// A cart's.
const SIZE: [f64; 3] = [2.0, 1.5, 3.0];
/// Each goes round a circle of this radius, and turns by this many radians a tick.
const ORBIT: f64 = 1.5;
const TURN: f64 = 0.07;
/// The ends of the trips, from the grid's middle. They cross it along both axes and both diagonals.
const TRIPS: [[f64; 2]; 4] = [[22.0, 3.0], [2.0, 18.0], [22.0, 18.0], [22.0, -18.0]];

pub fn measure(bench: &BenchWorld, ticks: usize, findings: &mut Findings) -> Result<()> {
    let floor = Write::new().fill([0, -1, 0], [63, -1, 63], "stone");
    let flat = BenchWorld::of(World::new(MissingChunks::Air).apply(&floor)?.0, usize::MAX)?;
    play(&flat, "partsOnFloor", ticks, findings)?;
    play(bench, "partsOnWorld", ticks, findings)
}

/// Where the parts circle, and the trips among them.
struct Field {
    centres: Vec<[f64; 3]>,
    trips: Vec<Pair>,
}

impl Field {
    /// `None` unless there is a surface under every part, and every trip arrives without them.
    fn around(bench: &BenchWorld, ours: &Ours, middle: [f64; 3]) -> Option<Self> {
        let surface = |[x, z]: [f64; 2]| bench.surface_at(middle[0] + x, middle[2] + z);
        let offset = |index: u32, count: u32| (f64::from(index) - f64::from(count - 1) / 2.0) * PITCH;
        let [across, down] = GRID;
        let centres =
            (0..across * down).map(|at| surface([offset(at % across, across), offset(at / across, down)]));
        let trip = |end: [f64; 2]| {
            let pair = [surface(end.map(|v| -v))?, surface(end)?];
            (ours.reach(&bench.world, pair).ok()? == Status::Success).then_some(pair)
        };
        Some(Self {
            centres: centres.collect::<Option<_>>()?,
            trips: TRIPS.into_iter().map(trip).collect::<Option<_>>()?,
        })
    }

    fn moves(&self, tick: usize) -> Write {
        self.centres.iter().enumerate().fold(Write::new(), |write, (index, &[x, y, z])| {
            let angle = tick as f64 * TURN + index as f64;
            let mut part =
                Part::new([x + ORBIT * angle.cos(), y + SIZE[1] / 2.0, z + ORBIT * angle.sin()], SIZE);
            part.rotation = [0.0, (angle / 2.0).sin(), 0.0, (angle / 2.0).cos()];
            write.part(format!("cart{index}"), part)
        })
    }
}

fn play(bench: &BenchWorld, group: &'static str, ticks: usize, findings: &mut Findings) -> Result<()> {
    let ours = Ours::new(&Options::default(), AMPLE_CACHE);
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let field = (0..1000)
        .find_map(|_| Field::around(bench, &ours, bench.random_surface_point(&mut random)?))
        .context("the world has no open ground of 44 × 36 blocks")?;
    let mut world = bench.world.clone();
    let mut times = Times::default();
    let mut found = 0;
    for tick in 0..ticks {
        let moves = field.moves(tick);
        let (outcome, time) = timed(|| {
            world = world.apply(&moves)?.0;
            for &trip in &field.trips {
                found += usize::from(ours.path(&world, trip)?.status == Status::Success);
            }
            anyhow::Ok(())
        });
        outcome?;
        times.push(time);
    }
    findings.percentiles(group, &times);
    findings.add(group, "found", found as f64 / (ticks * TRIPS.len()) as f64, Unit::Share);
    Ok(())
}
