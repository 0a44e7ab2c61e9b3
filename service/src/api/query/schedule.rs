//! `schedule`: where an NPC should be heading at a minute of the day.

use std::collections::BTreeMap;

use navmesh_agents::{Errand, ScheduleBlock, ScheduleRequest, Travel};
use navmesh_query::Pathfinder;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::QueryEndpoint;
use super::paths::check_waypoint_limit;
use super::run::{NoAnswer, RunContext, TooFar, or_too_far};
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;
use crate::wire::waypoints::WaypointBody;
use crate::wire::whereabouts::Whereabouts;

/// A walk of 4.3 blocks a second.
const WALKING_BLOCKS_PER_MINUTE: f64 = 258.0;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Schedule {
    schedule: Day,
    /// Positions by name.
    #[serde(default)]
    locations: BTreeMap<String, Position>,
    /// The minute of the day.
    #[schema(maximum = 1439)]
    minute: u32,
    /// The name of the NPC's location, or its position if it was interrupted on its way.
    at: Whereabouts,
    /// How long any journey takes. With it, no path is looked for.
    travel_minutes: Option<u32>,
    /// The speed along the real path; 258, a walk in real time, if absent.
    blocks_per_minute: Option<f64>,
    /// How early to arrive for the next block; 0 if absent.
    buffer_minutes: Option<u32>,
    /// Whether to leave in time for the next block; true if absent.
    plan_next: Option<bool>,
    /// Whether the command is meant, or only a prediction; true if absent.
    issue: Option<bool>,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ScheduleDay)]
struct Day {
    id: String,
    /// In any order. Each lasts until the next one starts, round the clock.
    #[serde(default)]
    blocks: Vec<Block>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(as = ScheduleBlock)]
struct Block {
    id: String,
    #[schema(maximum = 1439)]
    start_minute: u32,
    /// A name in `locations`.
    location: String,
    activity: Option<String>,
    behavior: Option<String>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Scheduled {
    /// `atLocation`, `toCurrent`, `toNext` or `unreachable`; `null` for `tooFar`.
    #[schema(required)]
    state: Option<&'static str>,
    /// `null` unless the NPC should go.
    #[schema(required)]
    command: Option<Command>,
    /// The command's path, unless `travelMinutes` was given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    waypoints: Vec<WaypointBody>,
    /// Unsent chunks, as `[cx, cz]`, that could overturn `unreachable`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<[i32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<TooFar>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ScheduleCommand)]
struct Command {
    /// The schedule's id and the block's, with a colon between.
    id: String,
    /// The request's `at`.
    source: Whereabouts,
    destination: String,
    /// The id of the block that the NPC leaves for.
    block: String,
    #[schema(required)]
    activity: Option<String>,
    #[schema(required)]
    behavior: Option<String>,
    departure_minute: u32,
    /// It wraps at midnight.
    arrival_minute: u32,
    /// How long it arrives before the block starts.
    wait_minutes: u32,
    issued: bool,
}

impl Command {
    fn new(errand: Errand, source: Whereabouts) -> Self {
        let Errand { id, block, departure_minute, arrival_minute, wait_minutes, issued, .. } = errand;
        let ScheduleBlock { id: block, location: destination, activity, behavior, .. } = block;
        Self {
            id,
            source,
            destination,
            block,
            activity,
            behavior,
            departure_minute,
            arrival_minute,
            wait_minutes,
            issued,
        }
    }
}

impl From<&Block> for ScheduleBlock {
    fn from(body: &Block) -> Self {
        let mut block = Self::new(&body.id, body.start_minute, &body.location);
        block.activity = body.activity.clone();
        block.behavior = body.behavior.clone();
        block
    }
}

impl QueryEndpoint for Schedule {
    const OP: &str = "schedule";
    const SUMMARY: &str = "Where an NPC should be heading at a minute of its day";
    type Answer = Scheduled;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, finder: &mut Pathfinder, context: &RunContext) -> Result<Scheduled, NoAnswer> {
        let blocks = self.schedule.blocks.iter().map(Into::into).collect();
        let locations = self.locations.iter().map(|(name, position)| (name.clone(), position.0)).collect();
        let schedule = navmesh_agents::Schedule::new(&self.schedule.id, blocks, locations)?;
        let by_path = Travel::BlocksPerMinute(self.blocks_per_minute.unwrap_or(WALKING_BLOCKS_PER_MINUTE));
        let travel = self.travel_minutes.map_or(by_path, Travel::Minutes);
        let mut request = match &self.at {
            Whereabouts::Location(name) => ScheduleRequest::new(self.minute, name, travel),
            Whereabouts::Position(position) => ScheduleRequest::at_position(self.minute, position.0, travel),
        };
        request.buffer_minutes = self.buffer_minutes.unwrap_or(request.buffer_minutes);
        request.plan_next = self.plan_next.unwrap_or(request.plan_next);
        request.issue = self.issue.unwrap_or(request.issue);

        let (answer, status) = or_too_far(schedule.plan(finder, &request))?;
        let Some(answer) = answer else { return Ok(Scheduled { status, ..Scheduled::default() }) };
        let path = answer.path.map(|path| check_waypoint_limit(path, context)).transpose()?;
        let (waypoints, missing) = path.map(|path| (path.waypoints, path.missing)).unwrap_or_default();
        Ok(Scheduled {
            state: Some(answer.state.name()),
            waypoints: waypoints.into_iter().filter(|_| answer.errand.is_some()).map(Into::into).collect(),
            command: answer.errand.map(|errand| Command::new(errand, self.at.clone())),
            missing,
            status,
        })
    }

    fn waypoints(scheduled: &Scheduled) -> usize {
        scheduled.waypoints.len()
    }
}
