//! Brute force for the queries that choose where a path ends: every place of a lattice is tried, with the oracle's
//! rays and a plain path to it.

use glam::DVec3;
use navmesh_query::{Mode, Options, Status, Trip};
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::{Judge, distance};

use crate::harness::*;
use crate::volume_judge::VolumeJudge;

/// A ray that comes this near to a solid may count as clear or as stopped.
pub const GRAZE: f64 = 1e-4;
/// Places are tried half a block apart, so one is sure to be found where a condition holds this far to each side.
const ROOM: f64 = 0.3;

/// A random world with a body of each mode in turn, and parts in some.
pub fn mixed_case(seed: u64) -> (RandomCase, Options) {
    let mut case = RandomCase::new(seed, 14).with_parts(if seed % 5 == 4 { 3 } else { 0 });
    case.walker.costs.retain(|_, cost| cost.is_finite());
    case.walker.costs.extend(["lava", "hazard"].map(|label| (label.to_owned(), 4.0)));
    let options =
        options_for(&case.walker, [Mode::Walk, Mode::Walk, Mode::Swim, Mode::Fly][seed as usize % 4]);
    (case, options)
}

/// The point at a share of the body's height.
pub fn above(feet: [f64; 3], share: f64, options: &Options) -> [f64; 3] {
    [feet[0], feet[1] + share * walker_of(options).height, feet[2]]
}

/// The least cost of a plain path to the middle of any column, well inside a sphere, round which a condition holds.
pub fn cheapest_by_brute_force(
    harness: &Harness,
    options: &Options,
    from: [f64; 3],
    (centre, radius): ([f64; 3], f64),
    holds: impl Fn([f64; 3]) -> bool,
) -> Option<f64> {
    let walker = walker_of(options);
    let (judge, volume) = (Judge::new(&harness.world, &walker), VolumeJudge::new(&harness.world, options));
    let middles = |axis: usize| {
        ((centre[axis] - radius) as i32 - 1..=(centre[axis] + radius) as i32).map(|v| f64::from(v) + 0.5)
    };
    let is_free = |place: [f64; 3]| {
        options.mode == Mode::Fly && volume.flies_at(place.into())
            || options.mode == Mode::Swim && volume.floats_at(place.into())
    };
    let has_room = |place: [f64; 3], rise: f64| {
        let steps = [-1.0, -0.5, 0.0, 0.5, 1.0];
        let mut offsets = steps
            .iter()
            .flat_map(|&x| steps.iter().flat_map(move |&z| [-rise, 0.0, rise].map(|y| [x, y, z])));
        distance(place, centre) <= radius - 2.0 * ROOM
            && offsets.all(|offset| holds((DVec3::from(place) + DVec3::from(offset) * ROOM).into()))
    };
    let mut places = Vec::new();
    for [x, z] in middles(0).flat_map(|x| middles(2).map(move |z| [x, z])) {
        if options.mode != Mode::Fly {
            let standing = judge.standing_heights(x, z).into_iter().map(|y| [x, y, z]);
            // Among parts, the floor slopes.
            places.extend(standing.filter(|&place| has_room(place, f64::from(harness.world.has_parts()))));
        }
        places.extend(middles(1).map(|y| [x, y, z]).filter(|&place| is_free(place) && has_room(place, 1.0)));
    }
    let cost = |place| {
        let path = harness.ask(options, |finder| finder.find(&Trip::new(from, place))).unwrap();
        (path.status == Status::Success && distance(end_of(&path), place) < 0.01).then_some(path.cost)
    };
    places.into_iter().filter_map(cost).reduce(f64::min)
}

/// What a chosen place may cost, given the brute force's: a tenth more, and a step of the costliest ground.
pub fn allowance(options: &Options, least: f64) -> f64 {
    1.1 * least + 0.5 * options.costs.values().copied().fold(1.0, f64::max)
}
