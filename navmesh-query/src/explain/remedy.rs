//! Finds the least change of options with which a trip succeeds.

use navmesh_world::internal::block_label;

use super::trials::Trials;
use crate::api::answer::Path;
use crate::api::error::Result;
use crate::api::options::{Options, Terrain};
use crate::api::request::Trip;
use crate::context::rules::Rules;
use crate::geometry::tolerances::SCALE;

/// The cost of a label that was forbidden. It is high, so that the path crosses little of it.
const ALLOWED_COST: f64 = 16.0;
const FORBIDDING: f64 = 1e9;

/// One way to make a body abler.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Doors,
    Labels,
    Climbing,
    Jumping,
    Height,
    Radius,
    JumpHeight,
    MaxDrop,
    MaxSlope,
    StepHeight,
    MaxGap,
    Opens,
    Walls,
}

/// These keep the body as it is, so they are preferred.
const SWITCHES: [Change; 4] = [Change::Doors, Change::Labels, Change::Climbing, Change::Jumping];
const MEASURES: [Change; 6] =
    [Change::MaxSlope, Change::Height, Change::Radius, Change::JumpHeight, Change::MaxDrop, Change::MaxGap];
/// These make another kind of creature of it, so they are tried last.
const LAST_RESORTS: [Change; 2] = [Change::Opens, Change::Walls];

impl Change {
    /// The options after each step of this change, the least first. Empty if they are at its end.
    fn steps(self, options: &Options) -> Vec<Options> {
        let with = |change: &dyn Fn(&mut Options)| {
            let mut changed = options.clone();
            change(&mut changed);
            changed
        };
        let switch = |change: &dyn Fn(&mut Options)| {
            Some(with(change)).filter(|changed| changed != options).into_iter().collect()
        };
        let Ok(rules) = Rules::new(options) else { return Vec::new() };
        let in_blocks = |size: i32| f64::from(size) / SCALE;
        // `now` is a size as it was rounded, so it lies on a step.
        let steps_between = |now: f64, per_block: f64, end: f64, set: &dyn Fn(&mut Options, f64)| {
            let (now, end) = ((now * per_block).round() as i32, (end * per_block).round() as i32);
            let value_at = |step: i32| f64::from(now + step * (end - now).signum()) / per_block;
            (1..=(end - now).abs()).map(|step| with(&|options| set(options, value_at(step)))).collect()
        };
        match self {
            Self::Climbing
            | Self::Jumping
            | Self::JumpHeight
            | Self::MaxDrop
            | Self::StepHeight
            | Self::MaxGap
            | Self::Walls
                if !options.mode.walks() =>
            {
                Vec::new()
            }
            Self::MaxSlope => options.terrain.map_or_else(Vec::new, |terrain| {
                steps_between(terrain.max_slope.floor(), 1.0, 90.0, &|options, max_slope| {
                    options.terrain = Some(Terrain { max_slope, ..terrain });
                })
            }),
            Self::Doors => switch(&|options| options.can_open_doors = true),
            Self::Opens => {
                switch(&|options| (options.can_open_doors, options.opens) = (true, Some(vec!["*".into()])))
            }
            Self::Walls => switch(&|options| (options.can_climb, options.can_climb_walls) = (true, true)),
            Self::Climbing => switch(&|options| options.can_climb = true),
            Self::Jumping => switch(&|options| options.can_jump = true),
            Self::Labels => switch(&|allowed| {
                allowed.costs.extend(forbidden(options).into_iter().map(|label| (label, ALLOWED_COST)));
            }),
            Self::Height => {
                steps_between(in_blocks(rules.body.height), 10.0, 0.2, &|options, to| options.height = to)
            }
            Self::Radius => {
                steps_between(in_blocks(rules.body.radius), 20.0, 0.1, &|options, to| options.radius = to)
            }
            Self::MaxDrop => {
                steps_between(rules.max_fall.into(), 1.0, 16.0, &|options, to| options.max_drop = to)
            }
            Self::JumpHeight => steps_between(in_blocks(rules.jump_height), 20.0, 4.0, &|options, to| {
                (options.can_jump, options.jump_height) = (true, to);
            }),
            Self::StepHeight => {
                steps_between(options.auto_step(), 20.0, 2.0, &|options, to| options.step_height = to)
            }
            Self::MaxGap => steps_between(options.max_gap.into(), 1.0, 4.0, &|options, to| {
                (options.can_jump, options.max_gap) = (true, to as u32);
            }),
        }
    }

    /// The options at its end.
    fn at_limit(self, options: &Options) -> Option<Options> {
        // A measure has up to 155 steps, and none of them needs the costs.
        let bare = Options { costs: Default::default(), ..options.clone() };
        match self {
            Self::Labels => self.steps(options).pop(),
            _ => Some(Options { costs: options.costs.clone(), ..self.steps(&bare).pop()? }),
        }
    }
}

/// The keys of `costs` that forbid, with lava unless it has a cost.
pub(super) fn forbidden(options: &Options) -> Vec<String> {
    let named = options.costs.iter().filter(|(_, cost)| **cost >= FORBIDDING).map(|(key, _)| key.clone());
    let has_lava_cost = options.costs.keys().any(|key| block_label(key) == "lava");
    named.chain((!has_lava_cost).then(|| "lava".to_owned())).collect()
}

/// Whether a key of `costs` names a label.
pub(super) fn names(key: &str, label: &str) -> bool {
    key == label || block_label(key) == label
}

/// Options with which the trip succeeds, and their path.
pub(super) fn find(trials: &mut Trials, trip: &Trip) -> Result<Option<(Options, Path)>> {
    let Some(changes) = sufficient(trials, trip)? else { return Ok(None) };
    let mut remedy = at_limit(trials.given, &changes);
    for &change in &changes {
        remedy = least(trials, trip, change, remedy)?;
    }
    let Some(witness) = trials.path(&remedy, trip, 0.0)? else { return Ok(None) };

    if remedy.opens != trials.given.opens {
        remedy = with_doors_passed(trials, trip, remedy, &witness)?;
    }

    // Only the forbidden labels that the path crosses need to be allowed.
    let mut needed = remedy.clone();
    for key in forbidden(trials.given) {
        let is_crossed =
            witness.waypoints.iter().flat_map(|waypoint| &waypoint.labels).any(|label| names(&key, label));
        match trials.given.costs.get(&key) {
            _ if is_crossed => {}
            Some(&cost) => drop(needed.costs.insert(key, cost)),
            None => drop(needed.costs.remove(&key)),
        }
    }
    if needed != remedy
        && let Some(path) = trials.path(&needed, trip, 0.0)?
    {
        return Ok(Some((needed, path)));
    }
    Ok(Some((remedy, witness)))
}

/// Narrows `opens` from everything to the names that were given and the doors on the path.
fn with_doors_passed(trials: &mut Trials, trip: &Trip, remedy: Options, witness: &Path) -> Result<Options> {
    let mut names = trials.given.opens.clone().unwrap_or_default();
    names.extend(
        trials
            .doors_on(&remedy, witness)?
            .into_iter()
            .filter(|name| !names.contains(name))
            .collect::<Vec<_>>(),
    );
    let narrowed = Options { opens: Some(names), ..remedy.clone() };
    Ok(if narrowed.validate().is_ok() && trials.arrives(&narrowed, trip)? { narrowed } else { remedy })
}

fn at_limit(options: &Options, changes: &[Change]) -> Options {
    changes.iter().fold(options.clone(), |options, change| change.at_limit(&options).unwrap_or(options))
}

/// One change that is enough, or else several of which none can be left out.
fn sufficient(trials: &mut Trials, trip: &Trip) -> Result<Option<Vec<Change>>> {
    let given = trials.given;
    // A body that has a step height of its own and does not jump is a cart or a horse, and is meant to stay one.
    let only_steps = !given.can_jump && given.step_height != Options::default().step_height;
    for change in only_steps.then_some(Change::StepHeight).into_iter().chain(SWITCHES) {
        if let Some(options) = change.at_limit(given)
            && trials.arrives(&options, trip)?
        {
            return Ok(Some(vec![change]));
        }
    }
    // Of several measures, the one that opens the most direct way is the one that the caller has in mind.
    let mut best: Option<(Change, f64)> = None;
    for change in MEASURES {
        if let Some(options) = change.at_limit(given)
            && let Some(path) = trials.path(&options, trip, 0.0)?
            && best.is_none_or(|(_, cost)| path.cost < cost - 1.0)
        {
            best = Some((change, path.cost));
        }
    }
    if let Some((change, _)) = best {
        return Ok(Some(vec![change]));
    }
    let usual: Vec<Change> = MEASURES.into_iter().chain(SWITCHES).collect();
    if let Some(changes) = fewest_of(trials, trip, &usual)? {
        return Ok(Some(changes));
    }
    for change in LAST_RESORTS {
        if let Some(options) = change.at_limit(given)
            && trials.arrives(&options, trip)?
        {
            return Ok(Some(vec![change]));
        }
    }
    fewest_of(trials, trip, &[&LAST_RESORTS[..], &usual].concat())
}

/// Several changes that are enough together, and of which none can be left out. The first are left out first.
fn fewest_of(trials: &mut Trials, trip: &Trip, all: &[Change]) -> Result<Option<Vec<Change>>> {
    let given = trials.given;
    let mut changes: Vec<Change> =
        all.iter().copied().filter(|change| change.at_limit(given).is_some()).collect();
    if !trials.arrives(&at_limit(given, &changes), trip)? {
        return Ok(None);
    }
    for spared in changes.clone() {
        let rest: Vec<Change> = changes.iter().copied().filter(|&change| change != spared).collect();
        if rest.len() > 1 && trials.arrives(&at_limit(given, &rest), trip)? {
            changes = rest;
        }
    }
    Ok(Some(changes))
}

/// Takes back as much of one change as the trip allows, by binary search.
fn least(trials: &mut Trials, trip: &Trip, change: Change, mut working: Options) -> Result<Options> {
    let given = trials.given;
    let mut undone = Options { costs: Default::default(), ..working.clone() };
    match change {
        Change::Height => undone.height = given.height,
        Change::Radius => undone.radius = given.radius,
        Change::JumpHeight => undone.jump_height = given.jump_height,
        Change::MaxSlope => undone.terrain = given.terrain,
        Change::MaxDrop => undone.max_drop = given.max_drop,
        Change::StepHeight => undone.step_height = given.step_height,
        Change::MaxGap => undone.max_gap = given.max_gap,
        Change::Doors
        | Change::Labels
        | Change::Climbing
        | Change::Jumping
        | Change::Opens
        | Change::Walls => return Ok(working),
    }
    let steps = change.steps(&undone);
    let (mut low, mut high) = (0, steps.len().saturating_sub(1));
    while low < high {
        let middle = low.midpoint(high);
        let options = Options { costs: working.costs.clone(), ..steps[middle].clone() };
        if trials.arrives(&options, trip)? {
            high = middle;
            working = options;
        } else {
            low = middle + 1;
        }
    }
    Ok(working)
}
