//! What `compare` found, as a table or as JSON.

use std::fmt::Write as _;
use std::path::Path;

use navmesh_query::Options;
use serde_json::{Map, Value, json};

use super::figure::{Detail, Figure};
use crate::bench_world::BenchWorld;
use crate::findings::Unit;

/// A figure that a quick run measures and the chart shows.
pub struct Headline {
    pub key: &'static str,
    pub title: &'static str,
}

/// The figures against the tuned peer. `tunedRatios` names them without their prefix.
pub const TUNED: &[Headline] = &[
    Headline { key: "tunedBuild", title: "Build 32 × 32 blocks" },
    Headline { key: "tunedEditToAnswer", title: "Edit, then a path of 64 blocks" },
    Headline { key: "tunedPath16", title: "Path of 16 blocks" },
    Headline { key: "tunedPath64", title: "Path of 64 blocks" },
    Headline { key: "tunedPath256", title: "Path of 256 blocks" },
    Headline { key: "tunedPath450", title: "Path of 450 blocks" },
];

/// The keys of `ratios`, which are against the untuned peer.
pub const HEADLINES: &[Headline] = &[
    Headline { key: "build", title: "Build a tile" },
    Headline { key: "buildMonotone", title: "Build a tile (peer: monotone)" },
    Headline { key: "buildWithOverlay", title: "Build a tile and its hierarchy" },
    Headline { key: "memory", title: "Memory for a tile" },
    Headline { key: "path16", title: "Path of 16 blocks" },
    Headline { key: "path64", title: "Path of 64 blocks" },
    Headline { key: "path256", title: "Path of 256 blocks" },
    Headline { key: "path450", title: "Path of 450 blocks" },
    Headline { key: "path256P99", title: "256 blocks, 99th percentile" },
    Headline { key: "coldPath256", title: "256 blocks, empty cache" },
    Headline { key: "unreachable", title: "Is a sealed target reachable?" },
    Headline { key: "closest", title: "Closest path to a sealed target" },
    Headline { key: "editToAnswer", title: "Edit, then a path of 64 blocks" },
    Headline { key: "threads", title: "Our build on two threads over one" },
];

pub struct Report {
    pub world: String,
    tiles: usize,
    options: Options,
    figures: Vec<(String, Figure)>,
    /// The keys for which the world has no trip.
    unmeasured: Vec<String>,
    /// The share of the run for which the measuring thread waited for a processor.
    waited: Option<f64>,
}

impl Report {
    pub fn new(world: &Path, bench: &BenchWorld, options: &Options) -> Self {
        Self {
            world: world.file_name().unwrap_or(world.as_os_str()).to_string_lossy().into_owned(),
            tiles: bench.tiles.len(),
            options: options.clone(),
            figures: Vec::new(),
            unmeasured: Vec::new(),
            waited: None,
        }
    }

    pub fn add(&mut self, key: &str, figure: Figure) {
        if figure.samples > 0 {
            self.figures.push((key.to_owned(), figure));
        }
    }

    /// Keeps what was asked for, headlines first. Called on the measuring thread.
    pub fn finish(&mut self, wanted: &[String]) {
        self.figures.retain(|(key, _)| wanted.contains(key));
        self.figures.sort_by_key(|(key, _)| headline_index(key).unwrap_or(usize::MAX));
        self.unmeasured = wanted.iter().filter(|key| self.figure(key).is_none()).cloned().collect();
        self.waited = share_waited();
    }

    pub fn figure(&self, key: &str) -> Option<&Figure> {
        self.figures.iter().find(|(own, _)| own == key).map(|(_, figure)| figure)
    }

    pub fn json(&self) -> Value {
        let [mut tuned_ratios, mut ratios, mut other_ratios, mut figures] = [(); 4].map(|()| Map::new());
        for (key, figure) in &self.figures {
            let ratio = json!((figure.ratio() * 1000.0).round() / 1000.0);
            match key.strip_prefix("tuned") {
                Some(name) => tuned_ratios.insert(name[..1].to_lowercase() + &name[1..], ratio),
                None if headline_index(key).is_some() => ratios.insert(key.clone(), ratio),
                None => other_ratios.insert(key.clone(), ratio),
            };
            let mut fields = details_as_json(&figure.details);
            fields["peer"] = json!(figure.peer);
            fields["ours"] = json!(figure.ours);
            fields["samples"] = json!(figure.samples);
            if !figure.tried.is_empty() {
                fields["tried"] = figure.tried.iter().map(|details| details_as_json(details)).collect();
            }
            figures.insert(key.clone(), fields);
        }
        json!({
            "world": self.world,
            "tiles": self.tiles,
            "options": {"style": "shortest", "radius": self.options.radius, "height": self.options.height, "costs": self.options.costs},
            "tunedRatios": tuned_ratios,
            "ratios": ratios,
            "otherRatios": other_ratios,
            "figures": figures,
            "unmeasured": self.unmeasured,
            "waitedShare": self.waited,
        })
    }

    pub fn table(&self) -> String {
        let Options { radius, height, costs, .. } = &self.options;
        let mut table = format!(
            "{}: {} tiles, radius {radius}, height {height}, costs {costs:?}\n\n",
            self.world, self.tiles
        );
        _ = write!(table, "{:<21}{:>9}{:>12}{:>12}{:>9}", "", "ratio", "peer", "ours", "samples");
        for (key, figure) in &self.figures {
            let [peer, ours] = [figure.peer, figure.ours].map(|value| figure.unit.show(value));
            _ = write!(table, "\n{key:<21}{:>9.2}{peer:>12}{ours:>12}{:>9}", figure.ratio(), figure.samples);
            table += &details_as_text(&figure.details);
            for details in &figure.tried {
                _ = write!(table, "\n  tried:{}", details_as_text(details));
            }
        }
        if !self.unmeasured.is_empty() {
            _ = write!(table, "\n\nThe world has no trip for {}.", self.unmeasured.join(", "));
        }
        if let Some(waited) = self.waited.filter(|&waited| waited > 0.05) {
            let share = Unit::Share.show(waited);
            _ = write!(
                table,
                "\n\nThe machine is busy: the run waited for a processor for {share} of its time."
            );
        }
        table
    }
}

fn headline_index(key: &str) -> Option<usize> {
    TUNED.iter().chain(HEADLINES).position(|headline| headline.key == key)
}

fn details_as_json(details: &[Detail]) -> Value {
    details.iter().map(|detail| (detail.name, detail.value)).collect()
}

fn details_as_text(details: &[Detail]) -> String {
    details.iter().map(|detail| format!("  {} {}", detail.name, detail.unit.show(detail.value))).collect()
}

/// The share of its time for which this thread has waited for a processor. Only Linux tells.
fn share_waited() -> Option<f64> {
    let text = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    let mut nanoseconds = text.split_whitespace().map(|field| field.parse::<f64>().ok());
    let ran = nanoseconds.next()??;
    let waited = nanoseconds.next()??;
    Some(waited / (ran + waited))
}
