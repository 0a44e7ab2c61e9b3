//! From an edit to the next path, beside the tuned peer.

use anyhow::Result;

use super::{Tiling, TunedPeer, Tuning, warm_side};
use crate::compare::Contest;
use crate::compare::edit::{Answer, Edit};
use crate::compare::figure::{Detail, Figure, Trial};
use crate::compare::quality::Routes;
use crate::findings::Unit;
use crate::timing::Times;

/// The answers of our side, or of one tuning.
#[derive(Default)]
struct Tally {
    times: Times,
    routes: Routes,
}

impl Tally {
    fn add(&mut self, answer: Answer) {
        self.times.push(answer.time);
        self.routes.push(answer.stops);
    }
}

pub fn measure(contest: &mut Contest) -> Result<()> {
    let mut peer = TunedPeer::take(contest)?;
    let side = warm_side(contest)?;
    let ground = &contest.ground;
    let tunings = Tuning::all();
    let mut theirs: Vec<_> = tunings.iter().map(|_| Tally::default()).collect();
    let mut ours = Tally::default();
    for pair in peer.trips(ground, &side, 64, contest.samples(15, 200))?.pairs {
        let (edit, our_answer) = Edit::obstruct(ground, &side, pair)?;
        let ask = |&tuning: &Tuning| {
            let Tiling { settings, mesh } = peer.at(tuning);
            edit.ask_peer(ground, mesh, settings)
        };
        let answers = tunings.iter().map(ask).collect::<Result<Vec<_>>>()?;
        if our_answer.arrives && answers.iter().all(|answer| answer.arrives) {
            ours.add(our_answer);
            theirs.iter_mut().zip(answers).for_each(|(tally, answer)| tally.add(answer));
        }
    }
    let trial = |(tuning, tally): (Tuning, Tally)| {
        let mut details = tuning.details();
        details.push(Detail::new("peerLength", tally.routes.mean_length(), Unit::Plain));
        Trial { times: tally.times, details }
    };
    let trials: Vec<_> = tunings.into_iter().zip(theirs).map(trial).collect();
    let figure = Figure::best_mean(&trials, &ours.times);
    contest.report.add("tunedEditToAnswer", figure.with("ourLength", ours.routes.mean_length(), Unit::Plain));
    contest.tuned = Some(peer);
    Ok(())
}
