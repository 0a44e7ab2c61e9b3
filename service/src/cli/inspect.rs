//! `voxnav inspect`: describes a world's file, and counts its blocks.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use navmesh_world::World;
use navmesh_world::internal::ChunkCoord;
use rayon::prelude::*;
use serde::Serialize;

use super::arguments::open_world;
use super::console::print;
use super::progress;
use crate::api::routes::worlds::Summary;
use crate::error::Failure;

/// How many of a list's members are shown to a person.
const SHOWN: usize = 12;
/// Each chunk is read once, so keeping many would only cost memory.
const CHUNK_CACHE: usize = 16 << 20;

#[derive(Args)]
pub struct Flags {
    /// A save folder, a region folder or file, any other supported file, or "demo"
    world: PathBuf,
    /// Read only the indexes, and no chunk
    #[arg(long)]
    quick: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What reading every chunk found.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Census {
    usable_chunks: usize,
    /// Unfinished or damaged.
    unusable_chunks: usize,
    /// How many there are of each block but air.
    blocks: BTreeMap<Arc<str>, u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    census: Option<Census>,
    /// A place on top of the middle chunk, to try `find` from.
    surface: Option<[f64; 3]>,
    other_dimensions: Vec<String>,
    warnings: Vec<String>,
}

pub fn run(flags: &Flags) -> Result<(), Failure> {
    let world = open_world(&flags.world)?;
    world.set_chunk_cache_bytes(CHUNK_CACHE);
    let census = (!flags.quick).then(|| Census::of(&world));
    let others = world.info().file.into_iter().flat_map(|file| file.other_dimensions);
    let report = Report {
        surface: census.as_ref().and_then(|_| surface(&world)),
        summary: Summary::of(&world),
        census,
        other_dimensions: others.map(|path| path.display().to_string()).collect(),
        warnings: world.take_warnings(),
    };
    print(&if flags.json { serde_json::to_string(&report)? } else { report.text(&world) })
}

impl Census {
    fn of(world: &World) -> Self {
        let chunks = world.chunk_coords();
        let bar = progress::bar("reading chunks", chunks.len());
        let counted =
            chunks.par_iter().fold(Self::default, |census, at| census.with_chunk(world, *at, || bar.inc(1)));
        counted.reduce(Self::default, |mut all, some| {
            all.usable_chunks += some.usable_chunks;
            all.unusable_chunks += some.unusable_chunks;
            some.blocks.into_iter().for_each(|(name, count)| *all.blocks.entry(name).or_default() += count);
            all
        })
    }

    fn with_chunk(mut self, world: &World, at: ChunkCoord, done: impl Fn()) -> Self {
        let chunk = world.chunk(at);
        *(if chunk.is_some() { &mut self.usable_chunks } else { &mut self.unusable_chunks }) += 1;
        for (_, section) in chunk.iter().flat_map(|chunk| chunk.sections()) {
            let mut counts = vec![0; section.palette().len()];
            (0..4096)
                .for_each(|cell| counts[section.palette_index(cell & 15, cell >> 8, cell >> 4 & 15)] += 1);
            for (block, count) in section.palette().iter().zip(counts).filter(|(block, _)| !block.is_air()) {
                *self.blocks.entry(block.name.clone()).or_default() += count;
            }
        }
        done();
        self
    }
}

/// The top of a solid block with nothing in the way above it, as near the middle of the world as may be.
fn surface(world: &World) -> Option<[f64; 3]> {
    let bounds = world.bounds()?;
    let middle =
        ChunkCoord::of_block(bounds.min[0].midpoint(bounds.max[0]), bounds.min[2].midpoint(bounds.max[2]));
    let mut chunks = world.chunk_coords();
    chunks.sort_by_key(|at| at.x.abs_diff(middle.x) + at.z.abs_diff(middle.z));
    chunks.into_iter().find_map(|at| {
        let chunk = world.chunk(at)?;
        let heights = chunk.sections().first()?.0 * 16..chunk.sections().last()?.0 * 16 + 16;
        let tops = (0..256).filter_map(|column| {
            let (x, z) = (column & 15, column >> 4);
            let y = heights.clone().rev().find(|&y| !chunk.block(x, y, z).boxes.is_empty())?;
            let dry = chunk.block(x, y + 1, z).flags == 0;
            (dry && chunk.block(x, y, z).is_solid()).then_some((y + 1, x as i32, z as i32))
        });
        // The highest are treetops and roofs, and the lowest are pits.
        let mut tops: Vec<_> = tops.collect();
        tops.sort_unstable();
        let (y, x, z) = *tops.get(tops.len() / 4)?;
        Some([f64::from(at.x * 16 + x) + 0.5, y.into(), f64::from(at.z * 16 + z) + 0.5])
    })
}

impl Report {
    fn text(&self, world: &World) -> String {
        let info = world.info();
        let mut rows = Vec::new();
        match &info.file {
            Some(file) => {
                let version = file.data_version.map(|version| format!(", data version {version}"));
                rows.push(("format", format!("{}{}", file.format, version.unwrap_or_default())));
                rows.push(("size", indicatif::HumanBytes(file.bytes).to_string()));
            }
            None => rows.push(("format", "built in".into())),
        }
        if let Some(bounds) = info.bounds {
            let span = |axis: usize| format!("{} to {}", bounds.min[axis], bounds.max[axis]);
            rows.push(("bounds", format!("x {}, y {}, z {}", span(0), span(1), span(2))));
        }
        match &self.census {
            Some(Census { usable_chunks, unusable_chunks, blocks }) => {
                rows.push((
                    "chunks",
                    format!("{usable_chunks} usable, {unusable_chunks} unfinished or damaged"),
                ));
                let mut commonest: Vec<_> = blocks.iter().collect();
                commonest.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
                rows.push((
                    "blocks",
                    abridged(commonest.iter().map(|(name, count)| format!("{name} {count}")), ", "),
                ));
            }
            None => rows.push(("chunks", format!("{} listed", world.chunk_coords().len()))),
        }
        rows.push(("unknown", abridged(self.summary.unknown_blocks.iter().cloned(), ", ")));
        rows.extend(self.surface.map(|[x, y, z]| ("surface", format!("{x},{y},{z}"))));
        rows.push(("dimensions", abridged(self.other_dimensions.iter().cloned(), "\n            ")));
        rows.push(("warnings", abridged(self.warnings.iter().cloned(), "\n            ")));
        let rows = rows.iter().filter(|(_, value)| !value.is_empty());
        rows.map(|(name, value)| format!("{name:<12}{value}")).collect::<Vec<_>>().join("\n")
    }
}

/// The first few items and the number of the rest. Control characters are replaced, since a file's text may
/// hold escape sequences, which must not reach the terminal.
fn abridged(all: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let more = all.len().checked_sub(SHOWN).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    let shown = all.take(SHOWN).map(|text| text.replace(char::is_control, "\u{fffd}"));
    shown.chain(more).collect::<Vec<_>>().join(separator)
}
