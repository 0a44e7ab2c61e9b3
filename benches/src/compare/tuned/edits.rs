//! From an edit to the next path, beside the tuned peer.

use anyhow::Result;

use super::{Tiling, TunedPeer, Tuning, warm_side};
use crate::compare::Comparison;
use crate::compare::edit::{Answer, Edit};
use crate::compare::figure::{Detail, Figure, Trial};
use crate::compare::quality::Routes;
use crate::findings::Unit;
use crate::timing::Times;

/// The answers of our side, or of one tuning.
#[derive(Default)]
struct Answers {
    times: Times,
    routes: Routes,
}

impl Answers {
    fn add(&mut self, answer: Answer) {
        self.times.push(answer.time);
        self.routes.push(answer.waypoints);
    }
}

pub fn measure(comparison: &mut Comparison) -> Result<()> {
    let mut peer = TunedPeer::take(comparison)?;
    let side = warm_side(comparison)?;
    let bench = &comparison.bench;
    let tunings = Tuning::all();
    let mut theirs: Vec<_> = tunings.iter().map(|_| Answers::default()).collect();
    let mut ours = Answers::default();
    for pair in peer.trips(bench, &side, 64, comparison.samples(15, 200))?.pairs {
        let (edit, our_answer) = Edit::obstruct(bench, &side, pair)?;
        let ask = |&tuning: &Tuning| {
            let Tiling { settings, mesh } = peer.at(tuning);
            edit.ask_peer(bench, mesh, settings)
        };
        let answers = tunings.iter().map(ask).collect::<Result<Vec<_>>>()?;
        if our_answer.arrives && answers.iter().all(|answer| answer.arrives) {
            ours.add(our_answer);
            theirs.iter_mut().zip(answers).for_each(|(collected, answer)| collected.add(answer));
        }
    }
    let trial = |(tuning, collected): (Tuning, Answers)| {
        let mut details = tuning.details();
        details.push(Detail::new("peerLength", collected.routes.mean_length(), Unit::Plain));
        Trial { times: collected.times, details }
    };
    let trials: Vec<_> = tunings.into_iter().zip(theirs).map(trial).collect();
    let figure = Figure::best_mean(&trials, &ours.times);
    comparison
        .report
        .add("tunedEditToAnswer", figure.with("ourLength", ours.routes.mean_length(), Unit::Plain));
    comparison.tuned = Some(peer);
    Ok(())
}
