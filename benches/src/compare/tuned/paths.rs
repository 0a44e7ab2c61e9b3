//! Warm paths beside the tuned peer.

use anyhow::Result;

use super::{Trips, TunedPeer, Tuning, warm_side};
use crate::bench_world::{BenchWorld, Ours};
use crate::compare::Comparison;
use crate::compare::figure::{Detail, Figure, Trial};
use crate::compare::paths::{DISTANCES, ROUNDS, trip_count};
use crate::compare::quality::{self, Routes};
use crate::findings::Unit;
use crate::timing::{Times, timed};

pub fn measure(comparison: &mut Comparison) -> Result<()> {
    let mut peer = TunedPeer::take(comparison)?;
    let side = warm_side(comparison)?;
    for distance in DISTANCES {
        let key = format!("tunedPath{distance}");
        if comparison.wants(&key) {
            let trips = peer.trips(&comparison.bench, &side, distance, trip_count(comparison, distance))?;
            let figure = measure_both(&comparison.bench, &side, &mut peer, &trips)?;
            comparison.report.add(&key, figure);
        }
    }
    comparison.tuned = Some(peer);
    Ok(())
}

fn measure_both(bench: &BenchWorld, side: &Ours, peer: &mut TunedPeer, trips: &Trips) -> Result<Figure> {
    let pairs = &trips.pairs;
    let tunings = Tuning::all();
    let our_routes = Routes::ours(&bench.world, side, pairs)?;
    let peer_routes: Vec<_> =
        tunings.iter().map(|&tuning| Routes::peers(&mut peer.at(tuning).mesh, pairs)).collect();

    let mut theirs = vec![Times::default(); tunings.len()];
    let mut ours = Times::default();
    // Each makes all the trips before the next has its turn. Taking turns on one trip would let a tuning find
    // its polygons in the processor's caches, where the other weight has just put them.
    for _ in 0..ROUNDS {
        for (&tuning, times) in tunings.iter().zip(&mut theirs) {
            let mesh = &mut peer.at(tuning).mesh;
            for (case, &[from, to]) in pairs.iter().enumerate() {
                times.keep_best(case, timed(|| mesh.path(from, to)).1);
            }
        }
        for (case, &pair) in pairs.iter().enumerate() {
            ours.keep_best(case, timed(|| side.path(&bench.world, pair).is_ok()).1);
        }
    }

    let trial = |(index, times): (usize, Times)| {
        let mut details = tunings[index].details();
        details.extend(trips.coverage[index].details());
        details.push(Detail::new("peerLength", peer_routes[index].mean_length(), Unit::Plain));
        Trial { times, details }
    };
    let trials: Vec<_> = theirs.into_iter().enumerate().map(trial).collect();
    let fastest = &peer_routes[Trial::fastest(&trials)];
    Ok(Figure::best_mean(&trials, &ours).with_all(quality::compare(
        &bench.world,
        &side.options,
        fastest,
        &our_routes,
    )))
}
