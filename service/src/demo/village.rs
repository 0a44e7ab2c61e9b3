//! The demo's game: a clock, and the order that each agent's habit calls for.
//!
//! Once a second every agent is given its order afresh, as a behaviour tree would. The same order changes nothing, and
//! one that an edit has broken off is so taken up again.

use glam::DVec3;
use navmesh_agents::{
    AgentEventKind, Command, Crowd, CrowdError, Order, Schedule, ScheduleBlock, ScheduleRequest, Threat,
    Tick, TickReport, Travel,
};
use navmesh_query::{Limits, Navigator, QueryError};
use navmesh_world::World;

use super::cast::{Habit, Role, Stop, cast};

/// A day lasts six minutes.
const TICKS_PER_MINUTE: u64 = 5;
const TICKS_PER_SECOND: u64 = 20;
const MINUTES_PER_DAY: u64 = 1440;
/// The clock starts as the first villagers leave for work.
const FIRST_MINUTE: u64 = 6 * 60 + 20;
/// A shy animal runs when what it fears is this near, and until it is twice as far.
const FRIGHT_DISTANCE: f64 = 5.0;

pub struct Village {
    ticks: u64,
    residents: Vec<Resident>,
}

struct Resident {
    role: Role,
    /// Only a villager has one.
    schedule: Option<Schedule>,
    /// Which of its day's stops, or of its patrol's places, it is at or heading for.
    stop: usize,
    /// The minute, counted from the first midnight, before which it does not look at its schedule.
    settled_until: u64,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Travelling,
    Arrived,
    Fleeing,
}

impl Village {
    /// Puts every agent at its start.
    pub fn new(crowd: &mut Crowd) -> Result<Self, CrowdError> {
        let residents = cast().into_iter().map(|role| Resident::new(role, crowd));
        Ok(Self { ticks: FIRST_MINUTE * TICKS_PER_MINUTE, residents: residents.collect::<Result<_, _>>()? })
    }

    /// The time of day, from 0 to 1,439.
    pub fn minute(&self) -> u64 {
        self.ticks / TICKS_PER_MINUTE % MINUTES_PER_DAY
    }

    /// What an agent is doing, in a few words, if that is worth telling.
    pub fn activity(&self, id: &str) -> Option<String> {
        let Resident { role, stop, state, .. } = self.residents.iter().find(|one| one.role.id == id)?;
        match (&role.habit, state) {
            (_, State::Fleeing) => Some("fleeing".into()),
            (Habit::Day(stops), State::Travelling) => Some(format!("to {}", stops[*stop].place.name)),
            (Habit::Day(stops), State::Arrived) => Some(stops[*stop].activity.into()),
            (Habit::Patrol(_) | Habit::Follow { .. } | Habit::Graze { .. }, _) => None,
        }
    }

    /// Adds the orders that are due to `tick`, and runs it.
    pub fn tick(
        &mut self,
        crowd: &mut Crowd,
        navigator: &Navigator,
        world: &World,
        mut tick: Tick,
    ) -> Result<TickReport, CrowdError> {
        let now = self.ticks / TICKS_PER_MINUTE;
        // They take turns, so that no tick has many searches.
        let turn = (self.ticks % TICKS_PER_SECOND) as usize;
        self.ticks += 1;
        for resident in self.residents.iter_mut().skip(turn).step_by(TICKS_PER_SECOND as usize) {
            resident.consult_schedule(navigator, world, &tick.limits, now)?;
            tick.commands.extend(resident.order(crowd).map(|order| Command::new(resident.role.id, order)));
        }
        let report = crowd.tick(navigator, world, tick)?;
        for event in report.events.iter().filter(|event| event.kind == AgentEventKind::Arrived) {
            self.residents.iter_mut().filter(|one| one.role.id == &*event.agent).for_each(Resident::arrive);
        }
        Ok(report)
    }
}

impl Resident {
    fn new(role: Role, crowd: &mut Crowd) -> Result<Self, CrowdError> {
        let (stop, start, schedule) = match &role.habit {
            Habit::Day(stops) => {
                let night = stops.len() - 1;
                (night, stops[night].place.position, Some(schedule_of(role.id, stops)?))
            }
            Habit::Patrol(places) => (1, places[0], None),
            Habit::Follow { start, .. } | Habit::Graze { home: start, .. } => (0, *start, None),
        };
        crowd.put(role.id, start, role.spec.clone())?;
        Ok(Self { role, schedule, stop, settled_until: 0, state: State::Arrived })
    }

    /// Sets off if it is time to leave for another stop.
    fn consult_schedule(
        &mut self,
        navigator: &Navigator,
        world: &World,
        limits: &Limits,
        now: u64,
    ) -> Result<(), QueryError> {
        let (Some(schedule), Habit::Day(stops)) = (&self.schedule, &self.role.habit) else { return Ok(()) };
        if now < self.settled_until {
            return Ok(());
        }
        let speed = self.role.spec.walk_speed * TICKS_PER_MINUTE as f64 / TICKS_PER_SECOND as f64;
        let minute = (now % MINUTES_PER_DAY) as u32;
        let request =
            ScheduleRequest::new(minute, stops[self.stop].place.name, Travel::BlocksPerMinute(speed));
        let mut finder = navigator.pathfinder(world, &self.role.spec.options, limits.clone())?;
        let Some(errand) = schedule.plan(&mut finder, &request)?.errand else { return Ok(()) };
        let begins = |stop: &Stop| stop.hour * 60 == errand.block.start_minute;
        self.stop = stops.iter().position(begins).unwrap_or(self.stop);
        self.state = State::Travelling;
        // Else the schedule would send one who has left early back to the stop that is not yet over.
        let journey =
            (u64::from(errand.arrival_minute) + MINUTES_PER_DAY - u64::from(minute)) % MINUTES_PER_DAY;
        self.settled_until = now + journey + u64::from(errand.wait_minutes);
        Ok(())
    }

    /// None for an agent that a user has deleted.
    fn order(&mut self, crowd: &Crowd) -> Option<Order> {
        let position = DVec3::from(crowd.get(self.role.id)?.position);
        Some(match self.role.habit {
            Habit::Day(ref stops) => {
                let place = stops[self.stop].place;
                match self.state {
                    State::Travelling => Order::WalkTo(place.position),
                    State::Arrived | State::Fleeing => place.stroll.map_or(Order::Stop, Order::Wander),
                }
            }
            Habit::Patrol(places) => Order::WalkTo(places[self.stop]),
            Habit::Follow { target, .. } => Order::Follow { target: target.into(), distance: 2.0 },
            Habit::Graze { home, radius, fears } => {
                let threat = fears.and_then(|id| crowd.get(id));
                let distance =
                    |threat: &navmesh_agents::AgentState| position.distance(threat.position.into());
                if threat.as_ref().is_some_and(|threat| distance(threat) < FRIGHT_DISTANCE) {
                    self.state = State::Fleeing;
                }
                match (self.state, threat) {
                    (State::Fleeing, Some(threat)) => {
                        Order::Flee { from: Threat::Agent(threat.id.into()), distance: 2.0 * FRIGHT_DISTANCE }
                    }
                    (State::Fleeing | State::Travelling, _) => Order::WalkTo(home),
                    (State::Arrived, _) => Order::Wander(radius),
                }
            }
        })
    }

    fn arrive(&mut self) {
        if let Habit::Patrol(places) = self.role.habit {
            self.stop = (self.stop + 1) % places.len();
        }
        self.state = match self.state {
            State::Fleeing => State::Travelling,
            State::Travelling | State::Arrived => State::Arrived,
        };
    }
}

fn schedule_of(id: &str, stops: &[Stop]) -> Result<Schedule, QueryError> {
    let blocks = stops.iter().map(|stop| ScheduleBlock::new(stop.activity, stop.hour * 60, stop.place.name));
    let locations = stops.iter().map(|stop| (stop.place.name.to_owned(), stop.place.position));
    Schedule::new(id, blocks.collect(), locations.collect())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use navmesh_agents::{CrowdLimits, Phase};

    use super::*;

    #[test]
    fn in_a_day_everyone_gets_everywhere() {
        let world = voxnav_fixtures::demo_world();
        let navigator = Navigator::new(256 << 20);
        let mut crowd = Crowd::new(CrowdLimits::default());
        let mut village = Village::new(&mut crowd).unwrap();
        let mut to_visit = Vec::new();
        for role in cast() {
            let places = match role.habit {
                Habit::Day(stops) => stops.iter().map(|stop| stop.place.position).collect(),
                Habit::Patrol(places) => places.to_vec(),
                Habit::Follow { .. } | Habit::Graze { .. } => Vec::new(),
            };
            to_visit.extend(places.into_iter().map(|place| (role.id, DVec3::from(place))));
        }
        let mut seen = BTreeSet::new();
        for _ in 0..MINUTES_PER_DAY * TICKS_PER_MINUTE {
            let report = village.tick(&mut crowd, &navigator, &world, Tick::default()).unwrap();
            assert!(report.accepted.iter().all(Result::is_ok), "at {}: {report:?}", village.minute());
            // Only an arrival counts, so a villager must come back to its bed.
            for event in report.events.iter().filter(|event| event.kind == AgentEventKind::Arrived) {
                to_visit.retain(|&(id, place)| {
                    id != &*event.agent || place.distance(event.position.into()) > 1.0
                });
            }
            let phase = |id| crowd.get(id).unwrap().phase;
            seen.extend((phase("parrot") == Phase::Flying).then_some("flight"));
            seen.extend((phase("otter") == Phase::Swimming).then_some("swim"));
            seen.extend(village.activity("hen").map(|_| "fright"));
        }
        assert_eq!(to_visit, []);
        assert_eq!(Vec::from_iter(seen), ["flight", "fright", "swim"]);
    }
}
