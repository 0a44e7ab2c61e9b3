//! `voxnav-bench`. The README of this crate gives each benchmark's method.
//!
//! Each subcommand has a module of its name, but `watch` and `distances` are in `load/`. "The peer" is what voxnav is measured beside:
//! Recast/Detour (`peer/`), or A* on the grid for flight.

mod bench_world;
mod beyond;
#[cfg(feature = "recast")]
mod compare;
mod crowd;
mod findings;
mod growth;
mod load;
#[cfg(feature = "recast")]
mod peer;
mod scale;
mod timing;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser};

use load::{LoadArgs, ServerArgs};

/// Benchmarks of voxnav. Build them with --release.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Our builder and queries beside C++ Recast/Detour, on the same tiles and trips
    Compare(CompareArgs),
    /// Plays 2,000 NPCs against a server that it starts on loopback
    Load(LoadArgs),
    /// The same queries on a world and on ten times its area
    Growth(CommonArgs),
    /// A wall that halves the world, moving parts, single edits, priced floors, and the quality of paths
    Scale(scale::ScaleArgs),
    /// The time from an edit to its event, with 5,000 watched paths
    Watch(ServerArgs),
    /// Whether agents arrive, and the time of a tick for a horde and for 2,000 and 20,000 walkers
    Crowd(crowd::CrowdArgs),
    /// Flight beside grid A* on a .3dmap; on any other world, terrain-aware paths beside plain ones
    Beyond(CommonArgs),
    /// One request for the distances to 50 targets beside 50 requests for paths
    Distances(ServerArgs),
    /// The bare axum route that `load` compares with
    #[command(hide = true)]
    Echo,
}

/// What every benchmark takes.
#[derive(Args)]
struct CommonArgs {
    /// A save folder or any other world that voxnav opens, or `demo`
    world: PathBuf,
    /// Takes fewer samples
    #[arg(long)]
    quick: bool,
    /// Prints JSON instead of a table
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
struct CompareArgs {
    #[command(flatten)]
    common: CommonArgs,
    /// Measures only these ratios; `tuned` stands for all those against the tuned peer
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Half the body's width
    #[arg(long, default_value_t = 0.3)]
    radius: f64,
    /// The body's height
    #[arg(long, default_value_t = 1.8)]
    height: f64,
    /// A multiplier for water, hazard, jump or climb; may be repeated
    #[arg(long, value_name = "LABEL=COST")]
    cost: Vec<String>,
    /// Also draws the ratios into this file
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
}

fn main() -> Result<()> {
    let command = Command::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build, so its figures mean little; build with --release");
    }
    match command {
        Command::Load(load) => load::run(&load),
        Command::Growth(common) => growth::run(&common),
        Command::Scale(args) => scale::run(&args),
        Command::Watch(served) => load::watch(&served),
        Command::Beyond(common) => beyond::run(&common),
        Command::Distances(served) => load::distances(&served),
        Command::Crowd(args) => crowd::run(&args),
        Command::Echo => load::echo(),
        #[cfg(feature = "recast")]
        Command::Compare(args) => compare::run(&args),
        #[cfg(not(feature = "recast"))]
        Command::Compare(_) => anyhow::bail!(
            "this build has no Recast/Detour to compare with. Install cmake and libclang, then run \
             `cargo run --release -p voxnav-bench --features recast -- compare WORLD`"
        ),
    }
}
