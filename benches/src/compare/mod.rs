//! `voxnav-bench compare`: both sides do the same work in turn, on one thread.

mod builds;
mod chart;
mod crowd;
mod edit;
mod figure;
mod paths;
mod quality;
mod report;
mod tuned;
mod unreachable;
mod variants;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use navmesh_query::{Options, Status, Style};

use crate::CompareArgs;
use crate::bench_world::{AMPLE_CACHE, BenchWorld, Ours, Pair};
use crate::peer::{self, Mesh, Outcome, Settings};
use report::{HEADLINES, Report, TUNED};
use tuned::TunedPeer;

type Measurement = fn(&mut Comparison) -> Result<()>;

/// Each measurement with the keys that it measures, in the order in which they run.
const MEASUREMENTS: &[(Measurement, &[&str])] = &[
    (tuned::builds::measure, &["tunedBuild"]),
    (tuned::paths::measure, &["tunedPath16", "tunedPath64", "tunedPath256", "tunedPath450"]),
    (tuned::edits::measure, &["tunedEditToAnswer"]),
    (builds::tiles, &["build", "buildMonotone"]),
    (builds::whole_world, &["buildWithOverlay"]),
    (builds::threads, &["threads"]),
    (paths::warm, &["path16", "path64", "path256", "path450", "path256P99"]),
    (builds::memory, &["memory"]),
    (crowd::ticks, &["crowd"]),
    (paths::cold, &["coldPath256"]),
    (paths::after_edit, &["editToAnswer"]),
    (unreachable::sealed, &["unreachable", "closest", "unreachableCold"]),
    (unreachable::divided, &["unreachableLarge", "unreachableLargeCold"]),
    (variants::band, &["buildBand", "path64Band", "path256Band"]),
    (variants::coarse, &["buildCoarse", "path64Coarse", "path256Coarse"]),
    (variants::fine, &["buildFine", "path64Fine", "path256Fine"]),
    (variants::exact, &["path64Exact"]),
    (variants::wide, &["path64Wide"]),
    (variants::exact_and_wide, &["path64ExactWide"]),
];

/// The two sides, and what has been measured of them.
struct Comparison {
    bench: BenchWorld,
    quick: bool,
    wanted: Vec<String>,
    ours: Ours,
    /// The untuned peer's settings.
    settings: Settings,
    /// The untuned peer's mesh, which is empty until a measurement needs it.
    mesh: Mesh,
    /// Built when a measurement first needs it.
    tuned: Option<TunedPeer>,
    is_warm: bool,
    report: Report,
}

pub fn run(args: &CompareArgs) -> Result<()> {
    ensure!(
        option_env!("CXXFLAGS").is_some_and(|flags| flags.contains("-DRC_DISABLE_ASSERTS")),
        "the peer was built with its assertions, which slow it: build with -DRC_DISABLE_ASSERTS in CXXFLAGS"
    );
    let mut options = Options::default();
    // The peer has no preferences.
    options.style = Style::Shortest;
    options.radius = args.radius;
    options.height = args.height;
    options.costs = costs(args)?;
    options.body()?;
    let wanted = wanted(args)?;
    let bench = BenchWorld::open(&args.common.world)?;
    let report = rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        let settings = Settings::untuned(options.radius, options.height);
        let mut comparison = Comparison {
            mesh: Mesh::new(&settings, bench.tiles.len(), &options.costs)?,
            tuned: None,
            report: Report::new(&args.common.world, &bench, &options),
            bench,
            quick: args.common.quick,
            wanted,
            ours: Ours::new(&options, AMPLE_CACHE),
            settings,
            is_warm: false,
        };
        for (measurement, keys) in MEASUREMENTS {
            if keys.iter().any(|key| comparison.wants(key)) {
                eprintln!("measuring {}", keys.join(", "));
                measurement(&mut comparison)?;
            }
        }
        comparison.report.finish(&comparison.wanted);
        anyhow::Ok(comparison.report)
    })?;
    println!("{}", if args.common.json { format!("{:#}", report.json()) } else { report.table() });
    if let Some(file) = &args.chart {
        std::fs::write(file, chart::draw(&report))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}

fn wanted(args: &CompareArgs) -> Result<Vec<String>> {
    let all: Vec<_> =
        MEASUREMENTS.iter().flat_map(|(_, keys)| keys.iter().map(|&key| key.to_owned())).collect();
    let mut wanted = Vec::new();
    for key in &args.only {
        match key.as_str() {
            "tuned" => wanted.extend(TUNED.iter().map(|headline| headline.key.to_owned())),
            _ if all.contains(key) => wanted.push(key.clone()),
            _ => bail!("--only has {key:?}, but the keys are tuned, {}", all.join(", ")),
        }
    }
    Ok(match (&wanted[..], args.common.quick) {
        ([], true) => TUNED.iter().chain(HEADLINES).map(|headline| headline.key.to_owned()).collect(),
        ([], false) => all,
        _ => wanted,
    })
}

fn costs(args: &CompareArgs) -> Result<BTreeMap<String, f64>> {
    let read = |text: &String| {
        let pair = text.split_once('=').and_then(|(label, cost)| Some((label, cost.parse::<f64>().ok()?)));
        let (label, cost) = pair.with_context(|| format!("--cost is {text:?}, but must be like water=4"))?;
        ensure!(
            peer::knows_label(label),
            "the peer's labels are water, hazard, jump and climb, not {label:?}"
        );
        ensure!((1.0..1e9).contains(&cost), "the peer needs a finite cost of at least 1, not {cost}");
        Ok((label.to_owned(), cost))
    };
    args.cost.iter().map(read).collect()
}

impl Comparison {
    fn wants(&self, key: &str) -> bool {
        self.wanted.iter().any(|wanted| wanted == key)
    }

    fn samples(&self, quick: usize, full: usize) -> usize {
        if self.quick { quick } else { full }
    }

    fn empty_mesh(&self, settings: &Settings) -> Result<Mesh> {
        Mesh::new(settings, self.bench.tiles.len(), &self.ours.options.costs)
    }

    fn cold_side(&self) -> Ours {
        Ours::new(&self.ours.options, AMPLE_CACHE)
    }

    /// Has our side and the untuned peer build the whole world.
    fn warm_up(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_warm, true) {
            if self.mesh.tiles().next().is_none() {
                peer::build_all(&mut self.mesh, &self.bench, &self.settings)?;
            }
            self.ours.prepare(&self.bench)?;
        }
        Ok(())
    }

    /// Trips that both sides can make. A shorter list is the start of a longer one.
    fn pairs(&mut self, distance: u32, count: usize) -> Result<Vec<Pair>> {
        self.warm_up()?;
        self.bench.pairs(distance, count, |pair| {
            Ok(self.ours.reach(&self.bench.world, pair)? == Status::Success
                && self.mesh.search(pair[0], pair[1]) == Outcome::Arrived)
        })
    }
}
