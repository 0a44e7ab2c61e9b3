//! Warm paths beside the tuned peer.

use anyhow::Result;

use super::{Trips, TunedPeer, Tuning, warm_side};
use crate::compare::Contest;
use crate::compare::figure::{Detail, Figure, Trial};
use crate::compare::paths::{DISTANCES, ROUNDS, trip_count};
use crate::compare::quality::{self, Routes};
use crate::findings::Unit;
use crate::ground::{Ground, Ours};
use crate::timing::{Times, timed};

pub fn measure(contest: &mut Contest) -> Result<()> {
    let mut peer = TunedPeer::take(contest)?;
    let side = warm_side(contest)?;
    for distance in DISTANCES {
        let key = format!("tunedPath{distance}");
        if contest.wants(&key) {
            let trips = peer.trips(&contest.ground, &side, distance, trip_count(contest, distance))?;
            let figure = race(&contest.ground, &side, &mut peer, &trips)?;
            contest.report.add(&key, figure);
        }
    }
    contest.tuned = Some(peer);
    Ok(())
}

fn race(ground: &Ground, side: &Ours, peer: &mut TunedPeer, trips: &Trips) -> Result<Figure> {
    let pairs = &trips.pairs;
    let tunings = Tuning::all();
    let our_routes = Routes::ours(&ground.world, side, pairs)?;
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
            ours.keep_best(case, timed(|| side.path(&ground.world, pair).is_ok()).1);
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
        &ground.world,
        &side.options,
        fastest,
        &our_routes,
    )))
}
