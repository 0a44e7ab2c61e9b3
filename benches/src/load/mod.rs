//! Benchmarks over HTTP, against a `voxnav serve` that they start on loopback and stop again.

mod client;
mod distances;
mod overload;
mod server;
mod singles;
mod soak;
mod stalls;
mod ticks;
mod watched;
mod workload;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use hyper::Method;
use navmesh_query::{Options, Status};
use serde_json::json;

use crate::CommonArgs;
use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours, Pair};
use crate::findings::{Findings, Unit};
use client::{Call, Client};
use server::Server;
pub use singles::echo;

/// What every benchmark with a server takes.
#[derive(Args)]
pub struct ServerArgs {
    #[command(flatten)]
    common: CommonArgs,
    /// The voxnav binary [default: the one beside this program]
    #[arg(long, value_name = "FILE")]
    server: Option<PathBuf>,
    /// How long each timed phase lasts [default: 30, 600 for a soak; a fifth of that with --quick]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    seconds: Option<u32>,
    /// Fails if the server's resident memory ever exceeds this
    #[arg(long, value_name = "MB")]
    memory_cap: Option<u32>,
    /// More flags for `voxnav serve`
    #[arg(last = true)]
    flags: Vec<String>,
}

#[derive(Args)]
pub struct LoadArgs {
    /// The phases to run
    #[arg(long, value_delimiter = ',', default_value = "ticks,scattered,singles,stalls")]
    only: Vec<Phase>,
    /// The players who each change one block a tick
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(..=2000))]
    diggers: u16,
    /// How many times a second the soak replaces a turned part, a link, a chunk and a kept path
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=1000))]
    churn: u16,
    #[command(flatten)]
    served: ServerArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Phase {
    /// 20 batches a second, with players digging
    Ticks,
    /// The same, with the edits spread over the whole world
    Scattered,
    /// Single short finds, beside a route that only echoes
    Singles,
    /// Short finds beside a cold long query and a huge edit
    Stalls,
    /// Five times the load that the server can take
    Overload,
    /// Every kind of request for ten minutes, watching memory
    Soak,
}

/// A running server, and what has been measured of it.
struct Session<'a> {
    served: &'a ServerArgs,
    /// The same world in this process, for choosing places.
    bench: BenchWorld,
    ours: Ours,
    client: Client,
    server: Server,
    findings: Findings,
}

pub fn run(load: &LoadArgs) -> Result<()> {
    let mut session = Session::start(&load.served, workload::BODIES.len())?;
    let diggers = usize::from(load.diggers);
    for phase in &load.only {
        eprintln!("measuring {phase:?}");
        match phase {
            Phase::Ticks => ticks::digging(&mut session, diggers),
            Phase::Scattered => ticks::scattered(&mut session, diggers),
            Phase::Singles => singles::measure(&mut session),
            Phase::Stalls => stalls::measure(&mut session),
            Phase::Overload => overload::measure(&mut session),
            Phase::Soak => soak::measure(&mut session, diggers, load.churn),
        }?;
    }
    session.finish()
}

pub fn watch(served: &ServerArgs) -> Result<()> {
    let mut session = Session::start(served, 1)?;
    watched::measure(&mut session)?;
    session.finish()
}

pub fn distances(served: &ServerArgs) -> Result<()> {
    let mut session = Session::start(served, 1)?;
    distances::measure(&mut session)?;
    session.finish()
}

impl<'a> Session<'a> {
    /// Starts the server, and has it build the world for the first `bodies` of the workload's bodies.
    fn start(served: &'a ServerArgs, bodies: usize) -> Result<Self> {
        let mut session = Self::cold(served)?;
        session.warm(bodies)?;
        session.note_memory("warm");
        Ok(session)
    }

    /// Starts the server, which has built nothing yet.
    fn cold(served: &'a ServerArgs) -> Result<Self> {
        let bench = BenchWorld::open(&served.common.world)?;
        let server = Server::voxnav(served)?;
        Ok(Self {
            served,
            bench,
            ours: Ours::new(&Options::default(), AMPLE_CACHE),
            client: Client::new(server.address, &format!("/v1/worlds/{}", server::WORLD))?,
            server,
            findings: Findings::default(),
        })
    }

    fn warm(&self, bodies: usize) -> Result<()> {
        let [min, max] = self.bench.corners();
        for body in 0..bodies {
            self.client
                .call("/warm", &json!({"min": min, "max": max, "options": workload::options(body)}))?;
        }
        Ok(())
    }

    /// Has every NPC ask a few times, so that what the server computes on demand is there.
    fn settle(&self, workload: &mut workload::Workload) -> Result<()> {
        for _ in 0..5 {
            self.client.call("/batch", &json!({"queries": workload.queries(workload::NPCS)}))?;
        }
        Ok(())
    }

    /// The memory of the server's tile cache, from its metrics.
    fn cache_bytes(&self) -> Result<f64> {
        let metrics = Client::new(self.server.address, "")?.ask(Call::bare(Method::GET, "/metrics"))?.body;
        let value =
            str::from_utf8(&metrics)?.lines().find_map(|line| line.strip_prefix("voxnav_tile_cache_bytes "));
        Ok(value.context("the server's metrics lack its cache's size")?.parse()?)
    }

    fn duration(&self, usual_seconds: u32) -> Duration {
        let usual = if self.served.common.quick { usual_seconds / 5 } else { usual_seconds };
        Duration::from_secs(self.served.seconds.unwrap_or(usual).into())
    }

    /// Trips that a player can make in the world as it was opened, of those that `wanted` takes.
    fn pairs(&self, distance: u32, count: usize, wanted: impl Fn(Pair) -> bool) -> Result<Vec<Pair>> {
        let accept = |pair| Ok(wanted(pair) && self.ours.reach(&self.bench.world, pair)? == Status::Success);
        let pairs = self.bench.pairs(distance, count, accept)?;
        ensure!(!pairs.is_empty(), "the world has no trip of {distance} blocks");
        Ok(pairs)
    }

    fn note_memory(&mut self, group: &'static str) {
        if let Some(resident) = self.server.resident_bytes() {
            self.findings.add(group, "resident", resident, Unit::Bytes);
        }
    }

    fn finish(mut self) -> Result<()> {
        self.note_memory("end");
        let peak = self.server.peak_bytes();
        peak.inspect(|&peak| self.findings.add("end", "peak", peak, Unit::Bytes));
        self.findings.print(self.served.common.json);
        if let Some(cap) = self.served.memory_cap {
            let is_under = peak.is_some_and(|peak| peak <= f64::from(cap) * 1e6);
            ensure!(is_under, "the server's peak memory is over {cap} MB, or this system does not tell it");
        }
        Ok(())
    }
}
