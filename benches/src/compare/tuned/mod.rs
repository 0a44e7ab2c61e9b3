//! The tuned peer: Recast/Detour as someone would set it up for a world that changes.
//!
//! It has small tiles with monotone regions, no detail mesh and no ledge filter, and may weight its heuristic.
//! Each figure is measured at every setting, and the peer's lowest mean counts.

pub mod builds;
pub mod edits;
pub mod paths;

use anyhow::Result;
use navmesh_query::Status;

use super::Comparison;
use super::figure::Detail;
use crate::bench_world::{BenchWorld, Ours, Pair};
use crate::findings::Unit;
use crate::peer::{self, Mesh, Outcome, Settings};

/// In blocks. Smaller tiles are faster to rebuild, and give a search more polygons to cross.
const TILE_SIDES: [i32; 2] = [8, 16];
/// Above 1 a search visits fewer nodes, and its path may be that much longer.
const HEURISTIC_WEIGHTS: [f32; 2] = [1.0, 1.25];

/// One combination of a tile side and a heuristic weight.
#[derive(Clone, Copy)]
struct Tuning {
    /// An index into [`TILE_SIDES`].
    tiling: usize,
    heuristic_weight: f32,
}

impl Tuning {
    fn all() -> Vec<Self> {
        let weights = |tiling| HEURISTIC_WEIGHTS.map(|heuristic_weight| Self { tiling, heuristic_weight });
        (0..TILE_SIDES.len()).flat_map(weights).collect()
    }

    fn details(self) -> Vec<Detail> {
        vec![
            Detail::new("tileSide", TILE_SIDES[self.tiling].into(), Unit::Count),
            Detail::new("heuristicWeight", self.heuristic_weight.into(), Unit::Plain),
        ]
    }
}

/// The peer's mesh in tiles of one size.
struct Tiling {
    settings: Settings,
    mesh: Mesh,
}

impl Tiling {
    /// An empty mesh for each of [`TILE_SIDES`].
    fn all(comparison: &Comparison) -> Result<Vec<Self>> {
        let empty = |side| {
            let settings = comparison.settings.tuned(side);
            Ok(Self { mesh: comparison.empty_mesh(&settings)?, settings })
        };
        TILE_SIDES.into_iter().map(empty).collect()
    }
}

/// Our side with the whole world built. It has a cache of its own, so that what one measurement's queries and edits
/// leave there reaches no other measurement's figures.
fn warm_side(comparison: &Comparison) -> Result<Ours> {
    let side = comparison.cold_side();
    side.prepare(&comparison.bench)?;
    Ok(side)
}

/// The whole world, built in each tile size.
pub struct TunedPeer {
    tilings: Vec<Tiling>,
}

/// Trips that our side and every tuning can make.
struct Trips {
    pairs: Vec<Pair>,
    /// One for each tuning.
    coverage: Vec<Coverage>,
}

/// How a tuning fares on the drawn trips that our side can make.
#[derive(Clone, Copy, Default)]
struct Coverage {
    asked: u32,
    found: u32,
    out_of_nodes: u32,
}

impl Coverage {
    fn details(self) -> [Detail; 2] {
        let share = |count: u32| f64::from(count) / f64::from(self.asked);
        [
            Detail::new("peerFinds", share(self.found), Unit::Share),
            Detail::new("peerOutOfNodes", share(self.out_of_nodes), Unit::Share),
        ]
    }
}

impl TunedPeer {
    /// Takes the tuned peer out of the comparison, and builds it if this is its first use.
    fn take(comparison: &mut Comparison) -> Result<Self> {
        if let Some(built) = comparison.tuned.take() {
            return Ok(built);
        }
        let mut tilings = Tiling::all(comparison)?;
        for Tiling { settings, mesh } in &mut tilings {
            peer::build_all(mesh, &comparison.bench, settings)?;
        }
        Ok(Self { tilings })
    }

    /// The tuning's mesh, set to search with its weight.
    fn at(&mut self, tuning: Tuning) -> &mut Tiling {
        let tiling = &mut self.tilings[tuning.tiling];
        tiling.mesh.set_heuristic_weight(tuning.heuristic_weight);
        tiling
    }

    /// A search that fails sweeps the whole mesh, so a trip that any tuning cannot make is left out for all.
    fn trips(&mut self, bench: &BenchWorld, ours: &Ours, distance: u32, count: usize) -> Result<Trips> {
        let tunings = Tuning::all();
        let mut coverage = vec![Coverage::default(); tunings.len()];
        let pairs = bench.pairs(distance, count, |pair| {
            if ours.reach(&bench.world, pair)? != Status::Success {
                return Ok(false);
            }
            let mut all_arrive = true;
            for (&tuning, coverage) in tunings.iter().zip(&mut coverage) {
                let mesh = &mut self.at(tuning).mesh;
                let arrives = mesh.search(pair[0], pair[1]) == Outcome::Arrived && mesh.has_ends_near(pair);
                coverage.asked += 1;
                coverage.found += u32::from(arrives);
                coverage.out_of_nodes += u32::from(mesh.ran_out_of_nodes());
                all_arrive &= arrives;
            }
            Ok(all_arrive)
        })?;
        Ok(Trips { pairs, coverage })
    }
}
