//! `voxnav-bench scale`: cases whose cost must not grow with the world or its detail, and the quality of paths.
//!
//! All of it uses the library, on one thread.

mod edits;
mod floors;
mod parts;
mod quality;
mod wall;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::CommonArgs;
use crate::bench_world::BenchWorld;
use crate::findings::Findings;

#[derive(Args)]
pub struct ScaleArgs {
    #[command(flatten)]
    common: CommonArgs,
    /// The cases to run
    #[arg(long, value_delimiter = ',', default_value = "wall,parts,edits,floors,quality")]
    only: Vec<Case>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Case {
    /// Trips across a wall that halves the world
    Wall,
    /// Ticks among 20 parts that move and turn
    Parts,
    /// Single edits, for four bodies
    Edits,
    /// Cold trips over a farm, with and without a priced floor
    Floors,
    /// The cost of paths over that of an exact search
    Quality,
}

pub fn run(args: &ScaleArgs) -> Result<()> {
    let bench = BenchWorld::open(&args.common.world)?;
    let samples = |usual: usize| if args.common.quick { usual / 10 } else { usual };
    let mut findings = Findings::default();
    let measure = |case: &Case| {
        eprintln!("measuring {case:?}");
        match case {
            Case::Wall => wall::measure(&bench, samples(1000), &mut findings),
            Case::Parts => parts::measure(&bench, samples(200), &mut findings),
            Case::Edits => edits::measure(&bench, samples(200), &mut findings),
            Case::Floors => floors::measure(samples(50), &mut findings),
            Case::Quality => quality::measure(&bench, samples(500), &mut findings),
        }
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()?
        .install(|| args.only.iter().try_for_each(measure))?;
    findings.print(args.common.json);
    Ok(())
}
