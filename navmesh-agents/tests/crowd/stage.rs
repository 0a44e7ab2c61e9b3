//! A world with a crowd in it, and a record of what happened.

use std::collections::HashMap;

use glam::DVec3;
use navmesh_agents::{
    AgentEvent, AgentEventKind, AgentSpec, AgentState, Command, Crowd, CrowdError, CrowdLimits, Order,
    PathId, Threat, Tick, TickReport, WatchLimits, Watchlist,
};
use navmesh_query::{Limits, Navigator, Options, Trip};
use navmesh_world::{MissingChunks, World, Write};
use voxnav_fixtures::oracle::{Column, Walker};

pub struct Stage {
    pub world: World,
    pub navigator: Navigator,
    pub crowd: Crowd,
    pub paths: Watchlist,
    pub events: Vec<AgentEvent>,
    columns: HashMap<ColumnKey, Column>,
}

/// x, z, and the options that decide which doors are solid.
type ColumnKey = (i32, i32, bool, Option<Vec<String>>);

pub fn spec(change: impl FnOnce(&mut AgentSpec)) -> AgentSpec {
    let mut spec = AgentSpec::default();
    change(&mut spec);
    spec
}

pub fn follow(target: &str, distance: f64) -> Order {
    Order::Follow { target: target.into(), distance }
}

pub fn flee(from: [f64; 3], distance: f64) -> Order {
    Order::Flee { from: Threat::Position(from), distance }
}

impl Stage {
    pub fn new(world: World) -> Self {
        Self {
            paths: Watchlist::new(&world, WatchLimits::default()),
            world,
            navigator: Navigator::new(256 << 20),
            crowd: Crowd::new(CrowdLimits::default()),
            events: Vec::new(),
            columns: HashMap::new(),
        }
    }

    /// A floor from the origin whose top is y = 0.
    pub fn floor(length: i32, width: i32) -> Self {
        let mut stage = Self::new(World::new(MissingChunks::Air));
        stage.fill([0, -1, 0], [length - 1, -1, width - 1], "stone");
        stage
    }

    pub fn write(&mut self, write: Write) {
        self.world = self.world.apply(&write).unwrap().0;
        self.columns.clear();
    }

    pub fn fill(&mut self, min: [i32; 3], max: [i32; 3], block: &str) {
        self.write(Write::new().fill(min, max, block));
    }

    pub fn put(&mut self, id: &str, at: [f64; 3]) {
        self.put_as(id, at, AgentSpec::default());
    }

    pub fn put_as(&mut self, id: &str, at: [f64; 3], spec: AgentSpec) {
        self.crowd.put(id, at, spec).unwrap();
    }

    pub fn agent(&self, id: &str) -> AgentState<'_> {
        self.crowd.get(id).unwrap()
    }

    pub fn at(&self, id: &str) -> DVec3 {
        self.agent(id).position.into()
    }

    pub fn call(&mut self, change: impl FnOnce(&mut Tick)) -> TickReport {
        let mut tick = Tick::default();
        tick.paths = Some(&self.paths);
        change(&mut tick);
        let report = self.crowd.tick(&self.navigator, &self.world, tick).unwrap();
        self.events.extend(report.events.iter().cloned());
        report
    }

    /// Gives an order, and lets no time pass.
    pub fn order(&mut self, id: &str, order: Order) -> Result<(), CrowdError> {
        self.call(|tick| (tick.ticks, tick.commands) = (0, vec![Command::new(id, order)])).accepted.remove(0)
    }

    pub fn send(&mut self, id: &str, to: [f64; 3]) {
        self.order(id, Order::WalkTo(to)).unwrap();
    }

    /// Computes and keeps a path, and gives its id.
    pub fn keep_path(&self, options: &Options, from: [f64; 3], to: [f64; 3]) -> PathId {
        let id = self.paths.create(options.clone()).unwrap();
        let mut pathfinder = self.navigator.pathfinder(&self.world, options, Limits::default()).unwrap();
        self.paths
            .keep(id, &pathfinder.compute(&Trip::new(from, to)).unwrap(), self.world.revision())
            .unwrap();
        id
    }

    /// Whether an agent's body would overlap a block at a position.
    pub fn collides(&mut self, id: &str, at: DVec3) -> bool {
        let options = &self.crowd.spec(id).unwrap().options;
        let wide = options.radius - 1e-5;
        let walker = Walker {
            can_open_doors: options.can_open_doors,
            opens: options.opens.clone(),
            ..Walker::default()
        };
        let (min, max) =
            (at - DVec3::new(wide, -2e-4, wide), at + DVec3::new(wide, options.height - 2e-4, wide));
        let (first, last) = ((min - 0.25).floor().as_ivec3(), (max + 0.25).floor().as_ivec3());
        (first.x..=last.x).flat_map(|x| (first.z..=last.z).map(move |z| (x, z))).any(|(x, z)| {
            let known = self.columns.entry((x, z, walker.can_open_doors, walker.opens.clone()));
            let column = known.or_insert_with(|| Column::read_for(&self.world, x, z, &walker));
            let mut solids = column.solids.iter().filter(|solid| solid.obstructs);
            solids.any(|solid| min.cmplt(solid.max.into()).all() && max.cmpgt(solid.min.into()).all())
        })
    }

    /// One tick, with these agents reported.
    pub fn step_with(&mut self, reports: &[(&str, [f64; 3])]) {
        self.call(|tick| tick.positions = reports.iter().map(|&(id, at)| (id.into(), at)).collect());
        let bodies: Vec<_> = self.crowd.agents().map(|agent| (agent.id.to_owned(), agent.position)).collect();
        for (id, at) in bodies {
            assert!(!self.collides(&id, at.into()), "{id} overlaps a block at {at:?}");
        }
    }

    pub fn play(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.step_with(&[]));
    }

    /// Plays until all are at rest, and looks after each tick. Says whether they came to rest in time.
    pub fn watch(&mut self, ticks: usize, mut look: impl FnMut(&Self)) -> bool {
        (0..ticks).any(|_| {
            self.play(1);
            look(self);
            self.crowd.agents().all(|agent| !agent.walking)
        })
    }

    pub fn finish(&mut self) {
        assert!(
            self.watch(2000, |_| {}),
            "still walking: {:?}",
            self.crowd.agents().find(|agent| agent.walking)
        );
    }

    /// The names of the events since the last look.
    pub fn take_events(&mut self) -> Vec<&'static str> {
        self.events.drain(..).map(|event| event.kind.name()).collect()
    }

    pub fn arrivals(&self) -> usize {
        self.events.iter().filter(|event| event.kind == AgentEventKind::Arrived).count()
    }

    /// The least distance between two agents.
    pub fn closest(&self) -> f64 {
        let places: Vec<DVec3> = self.crowd.agents().map(|agent| agent.position.into()).collect();
        let gaps =
            places.iter().enumerate().flat_map(|(index, a)| places[..index].iter().map(|b| a.distance(*b)));
        gaps.fold(f64::INFINITY, f64::min)
    }

    /// One tick of a game that moves `id` itself, with physics of its own: it takes half of the change in
    /// velocity that is asked for, jumps as Minecraft does, and moves along one axis at a time.
    pub fn step_in_game(&mut self, id: &str, at: &mut DVec3, velocity: &mut DVec3) {
        self.step_with(&[(id, (*at).into())]);
        let asked = DVec3::from(self.agent(id).velocity) / 20.0;
        let jumps = self.agent(id).jump;
        let is_grounded = self.collides(id, *at - DVec3::Y * 0.01);
        let rise = if jumps && is_grounded { 0.42 } else { (velocity.y - 0.08) * 0.98 };
        *velocity = velocity.lerp(asked, 0.5).with_y(rise);
        for axis in [1, 0, 2] {
            for _ in 0..64 {
                let next = *at + DVec3::AXES[axis] * velocity[axis] / 64.0;
                let stepped = (0..=60).map(|lift| next + DVec3::Y * f64::from(lift) / 100.0);
                let free = stepped
                    .take(if axis != 1 && is_grounded { 61 } else { 1 })
                    .find(|&to| !self.collides(id, to));
                match free {
                    Some(to) => *at = to,
                    None => velocity[axis] = 0.0,
                }
            }
        }
    }
}
