//! The ends of a path, as several bodies give them: `from`, `to`, `within` and `inSight`.

use navmesh_query::Trip;

use super::position::{Position, Targets};

pub fn trip(from: Position, to: &Targets, within: Option<f64>, in_sight: Option<bool>) -> Trip {
    let mut trip = match to {
        Targets::One(to) => Trip::new(from.0, to.0),
        Targets::Many(all) => Trip::to_any(from.0, all.iter().map(|to| to.0).collect()),
    };
    trip.within = within;
    trip.in_sight = in_sight.unwrap_or(false);
    trip
}
