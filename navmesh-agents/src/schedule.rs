//! Daily schedules: where an NPC should be heading at a given minute.

use std::collections::BTreeMap;

use glam::DVec3;
use navmesh_query::{Path, Pathfinder, QueryError, Status, Trip};

/// The minutes of a day.
const DAY: u32 = 1440;
const MOST_BLOCKS: usize = DAY as usize;
/// An NPC that gives its position is at a location if it is this near, in blocks.
const ARRIVED: f64 = 1.0;

/// A part of the day. It lasts until the next one starts, round the clock.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScheduleBlock {
    /// Its name.
    pub id: String,
    /// 0 to 1,439.
    pub start_minute: u32,
    /// The name of the place where it is spent.
    pub location: String,
    /// The game's tag for what is done there.
    pub activity: Option<String>,
    /// The game's tag for how it is done.
    pub behavior: Option<String>,
}

impl ScheduleBlock {
    /// A block without tags.
    pub fn new(id: impl Into<String>, start_minute: u32, location: impl Into<String>) -> Self {
        Self { id: id.into(), start_minute, location: location.into(), activity: None, behavior: None }
    }
}

/// A day whose blocks have been checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    id: String,
    /// By their start.
    blocks: Vec<ScheduleBlock>,
    locations: BTreeMap<String, [f64; 3]>,
}

/// How long a journey takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Travel {
    /// So many minutes, wherever it leads. No path is looked for.
    Minutes(u32),
    /// The length of its path over this speed, rounded up.
    BlocksPerMinute(f64),
}

/// Where an NPC is, and when.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScheduleRequest {
    /// 0 to 1,439.
    pub minute: u32,
    /// The name of its location.
    pub at: String,
    /// Where it is, in place of `at`, if it was interrupted on its way.
    pub position: Option<[f64; 3]>,
    /// How long journeys take.
    pub travel: Travel,
    /// How early it should arrive for the next block.
    pub buffer_minutes: u32,
    /// Whether it leaves in time for the next block.
    pub plan_next: bool,
    /// Whether the errand is meant, or only a prediction.
    pub issue: bool,
}

impl ScheduleRequest {
    /// A request that plans ahead with no buffer, and issues its errand.
    pub fn new(minute: u32, at: impl Into<String>, travel: Travel) -> Self {
        Self {
            minute,
            at: at.into(),
            position: None,
            travel,
            buffer_minutes: 0,
            plan_next: true,
            issue: true,
        }
    }

    /// The same for an NPC at a position. Its `at` is empty.
    pub fn at_position(minute: u32, position: [f64; 3], travel: Travel) -> Self {
        Self { position: Some(position), ..Self::new(minute, "", travel) }
    }
}

/// What an NPC should do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScheduleState {
    /// Stay.
    AtLocation,
    /// Go to the current block's location.
    ToCurrent,
    /// Go to the next block's.
    ToNext,
    /// There is no way to where it should be.
    Unreachable,
}

impl ScheduleState {
    /// The name that the HTTP API uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::AtLocation => "atLocation",
            Self::ToCurrent => "toCurrent",
            Self::ToNext => "toNext",
            Self::Unreachable => "unreachable",
        }
    }
}

/// The command to go somewhere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Errand {
    /// The schedule's id and the block's, with a colon between.
    pub id: String,
    /// The location that the NPC leaves: the request's `at`.
    pub source: String,
    /// The block that it leaves for, whose location is the destination.
    pub block: ScheduleBlock,
    /// The minute of the request.
    pub departure_minute: u32,
    /// It wraps at midnight.
    pub arrival_minute: u32,
    /// How long it arrives before the block starts.
    pub wait_minutes: u32,
    /// The request's `issue`.
    pub issued: bool,
}

/// What a schedule says at one minute.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScheduleAnswer {
    /// What the NPC should do.
    pub state: ScheduleState,
    /// The command, if it should go.
    pub errand: Option<Errand>,
    /// The errand's path, or the failed search, if one was looked for.
    pub path: Option<Path>,
}

/// The journey to a block's location.
struct Journey {
    /// How long it takes, or `None` if there is no way.
    minutes: Option<u32>,
    /// The path, or the failed search, if one was looked for.
    path: Option<Path>,
    /// Whether the NPC is at that location already.
    is_there: bool,
}

impl Schedule {
    /// The blocks may come in any order. An error names the entry that is wrong.
    pub fn new(
        id: impl Into<String>,
        mut blocks: Vec<ScheduleBlock>,
        locations: BTreeMap<String, [f64; 3]>,
    ) -> Result<Self, QueryError> {
        let id = id.into();
        if !(1..=MOST_BLOCKS).contains(&blocks.len()) {
            let field = format!("the number of schedule.blocks in {}", quoted(&id));
            return Err(QueryError::invalid(field, blocks.len(), format!("from 1 to {MOST_BLOCKS}")));
        }
        let mut starts = BTreeMap::new();
        for (index, block) in blocks.iter().enumerate() {
            let field = |name: &str| format!("schedule.blocks[{index}].{name} of {}", quoted(&block.id));
            check_minute(|| field("startMinute"), block.start_minute)?;
            check_location(|| field("location"), &block.location, &locations)?;
            if let Some(other) = starts.insert(block.start_minute, index) {
                let allowed =
                    format!("other than that of schedule.blocks[{other}], {}", quoted(&blocks[other].id));
                return Err(QueryError::invalid(field("startMinute"), block.start_minute, allowed));
            }
        }
        for (name, &position) in &locations {
            navmesh_query::internal::check_position(&format!("locations[{}]", quoted(name)), position)?;
        }
        blocks.sort_by_key(|block| block.start_minute);
        Ok(Self { id, blocks, locations })
    }

    /// Where to go. Looking ahead comes first, unless there is no way to the next block.
    pub fn plan(
        &self,
        finder: &mut Pathfinder,
        request: &ScheduleRequest,
    ) -> Result<ScheduleAnswer, QueryError> {
        check_minute(|| "minute".into(), request.minute)?;
        match request.position {
            Some(position) => navmesh_query::internal::check_position("at", position)?,
            None => check_location(|| "at".into(), &request.at, &self.locations)?,
        }
        if let Travel::BlocksPerMinute(speed) = request.travel
            && !(0.001..=1e9).contains(&speed)
        {
            return Err(QueryError::invalid("blocksPerMinute", speed, "from 0.001 to 1000000000"));
        }
        let count = self.blocks.len();
        let begun = self.blocks.partition_point(|block| block.start_minute <= request.minute);
        let (current, next) = (&self.blocks[(begun + count - 1) % count], &self.blocks[begun % count]);
        if request.plan_next && count > 1 {
            let until = (next.start_minute + DAY - request.minute) % DAY;
            if let Journey { minutes: Some(minutes), path, is_there } = self.journey(finder, request, next)?
                && until <= minutes.saturating_add(request.buffer_minutes)
            {
                let errand = self.errand(request, next, minutes, until.saturating_sub(minutes));
                return Ok(ScheduleAnswer::go(ScheduleState::ToNext, errand, path, is_there));
            }
        }
        let Journey { minutes, path, is_there } = self.journey(finder, request, current)?;
        Ok(match minutes {
            Some(minutes) => ScheduleAnswer::go(
                ScheduleState::ToCurrent,
                self.errand(request, current, minutes, 0),
                path,
                is_there,
            ),
            None => ScheduleAnswer { state: ScheduleState::Unreachable, errand: None, path },
        })
    }

    fn journey(
        &self,
        finder: &mut Pathfinder,
        request: &ScheduleRequest,
        to: &ScheduleBlock,
    ) -> Result<Journey, QueryError> {
        let from = request.position.unwrap_or_else(|| self.locations[&request.at]);
        let destination = self.locations[&to.location];
        let is_near = |place: [f64; 3]| {
            request.position.is_some() && DVec3::from(from).distance(place.into()) <= ARRIVED
        };
        let is_there = request.position.is_none() && request.at == to.location || is_near(destination);
        let without_path = |minutes| Ok(Journey { minutes: Some(minutes), path: None, is_there });
        let speed = match request.travel {
            Travel::Minutes(minutes) => return without_path(minutes),
            Travel::BlocksPerMinute(_) if is_there => return without_path(0),
            Travel::BlocksPerMinute(speed) => speed,
        };
        let path = finder.find(&Trip::new(from, destination))?;
        // A location may be given well above or beside the standing place that it means.
        if path.status == Status::Success && path.waypoints.iter().all(|waypoint| is_near(waypoint.position))
        {
            return Ok(Journey { minutes: Some(0), path: None, is_there: true });
        }
        let minutes = match path.status {
            Status::TooFar => return Err(QueryError::TooFar),
            // Rounding in the length must not cost a minute.
            Status::Success => Some(((path.length - 1e-6) / speed).ceil() as u32),
            _ => None,
        };
        Ok(Journey { minutes, path: Some(path), is_there })
    }

    /// The errand to a block's location, which is `minutes` away.
    fn errand(
        &self,
        request: &ScheduleRequest,
        block: &ScheduleBlock,
        minutes: u32,
        wait_minutes: u32,
    ) -> Errand {
        Errand {
            id: format!("{}:{}", self.id, block.id),
            source: request.at.clone(),
            block: block.clone(),
            departure_minute: request.minute,
            arrival_minute: (request.minute + minutes % DAY) % DAY,
            wait_minutes,
            issued: request.issue,
        }
    }
}

impl ScheduleAnswer {
    /// Sends the NPC on an errand, unless it is at the destination already.
    fn go(state: ScheduleState, errand: Errand, path: Option<Path>, is_there: bool) -> Self {
        if is_there {
            Self { state: ScheduleState::AtLocation, errand: None, path: None }
        } else {
            Self { state, errand: Some(errand), path }
        }
    }
}

/// A user's name as an error shows it.
fn quoted(name: &str) -> String {
    format!("{:?}", name.chars().take(64).collect::<String>())
}

fn check_minute(field: impl Fn() -> String, minute: u32) -> Result<(), QueryError> {
    if minute < DAY {
        Ok(())
    } else {
        Err(QueryError::invalid(field(), minute, format!("from 0 to {}", DAY - 1)))
    }
}

fn check_location(
    field: impl Fn() -> String,
    name: &str,
    known: &BTreeMap<String, [f64; 3]>,
) -> Result<(), QueryError> {
    if known.contains_key(name) {
        return Ok(());
    }
    let some: Vec<String> = known.keys().take(8).map(|name| quoted(name)).collect();
    let more = if known.len() > some.len() { ", …" } else { "" };
    Err(QueryError::invalid(
        field(),
        quoted(name),
        format!("a name in locations [{}{more}]", some.join(", ")),
    ))
}
