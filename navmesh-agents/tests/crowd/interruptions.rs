//! Orders that are sent again, and orders and `put`s that come in the middle of a move.

use glam::DVec3;
use navmesh_agents::{AgentSpec, Command, Order, Phase};
use navmesh_query::{Mode, Options};
use navmesh_world::{LinkSpec, Write};
use voxnav_fixtures::Scene;

use crate::stage::{Stage, flee, follow, spec};

/// A trip from S to G that needs one kind of move.
struct Trial {
    name: &'static str,
    scene: Scene,
    spec: AgentSpec,
}

fn trials() -> Vec<Trial> {
    let walker = |name, scene| Trial { name, scene, spec: AgentSpec::default() };
    let chasm = Scene::side_view("S.......G\n###...###");
    vec![
        walker("jump", Scene::side_view("S.......G\n####.####")),
        walker("climb", Scene::side_view("......G\n..]####\n..]####\n..]####\n..]####\nS.]####\n#######")),
        walker("link", chasm.clone().link(LinkSpec::new([2.5, 1.0, 0.5], [6.5, 1.0, 0.5]))),
        Trial { name: "flight", scene: chasm, spec: spec(|spec| spec.can_fly = true) },
        Trial {
            name: "dive",
            scene: Scene::side_view("S........G\n###....###\n###~~~~###\n###~~~~###\n###~~~~###\n##########"),
            spec: spec(|spec| spec.can_swim = true),
        },
    ]
}

impl Trial {
    fn stage(&self) -> Stage {
        let mut stage = Stage::new(self.scene.world());
        stage.put_as("npc", self.scene.mark('S'), self.spec.clone());
        stage
    }

    /// One order of each kind. It adds the agent that is followed.
    fn orders(&self, stage: &mut Stage) -> Vec<Order> {
        let start = self.scene.mark('S');
        let goal = self.scene.mark('G');
        let mut options = Options::default();
        options.mode = match self.name {
            "flight" => Mode::Fly,
            "dive" => Mode::Swim,
            _ => Mode::Walk,
        };
        stage.put("player", goal);
        vec![
            Order::WalkTo(goal),
            follow("player", 1.0),
            Order::WalkAlong(stage.keep_path(&options, start, goal)),
            flee([start[0] - 1.0, start[1], start[2]], 7.0),
            Order::Wander(9.0),
            Order::Stop,
        ]
    }
}

/// The agent's state in each tick until its order is over, while `meddle` runs before each.
fn record(stage: &mut Stage, is_reported: bool, mut meddle: impl FnMut(&mut Stage)) -> Vec<String> {
    let mut at = stage.at("npc");
    let mut states = Vec::new();
    while states.len() < 250 && stage.arrivals() == 0 {
        meddle(stage);
        if is_reported {
            stage.call(|tick| tick.positions.push(("npc".into(), at.into())));
            at += DVec3::from(stage.agent("npc").velocity) / 20.0;
        } else {
            stage.play(1);
        }
        states.push(format!("{:?} {:?}", stage.agent("npc"), stage.events));
    }
    states
}

/// Demands that `meddle` changes no tick of any order on any trial.
fn assert_changes_nothing(meddle: impl Fn(&mut Stage, &Trial, &Order)) {
    for trial in trials() {
        for index in 0..trial.orders(&mut trial.stage()).len() {
            for is_reported in [false, true] {
                let [calm, meddled] = [false, true].map(|meddles| {
                    let mut stage = trial.stage();
                    let order = trial.orders(&mut stage).remove(index);
                    stage.order("npc", order.clone()).unwrap();
                    record(&mut stage, is_reported, |stage| {
                        if meddles {
                            meddle(stage, &trial, &order);
                        }
                    })
                });
                let difference = calm.iter().zip(&meddled).find(|(calm, meddled)| calm != meddled);
                assert_eq!(difference, None, "{}, order {index}, reported: {is_reported}", trial.name);
            }
        }
    }
}

#[test]
fn an_order_that_is_sent_on_every_tick_changes_nothing() {
    assert_changes_nothing(|stage, _, order| stage.order("npc", order.clone()).unwrap());
}

#[test]
fn a_put_at_its_own_position_on_every_tick_changes_nothing() {
    assert_changes_nothing(|stage, trial, _| {
        stage.put_as("npc", stage.agent("npc").position, trial.spec.clone());
    });
}

#[test]
fn a_trip_survives_a_new_order_or_body_at_any_tick() {
    let upsets: [fn(&mut Stage, &Trial); 4] = [
        |stage, trial| stage.send("npc", trial.scene.mark('S')),
        |stage, trial| {
            stage.order("npc", Order::Stop).unwrap();
            stage.play(60);
            stage.send("npc", trial.scene.mark('G'));
        },
        |stage, trial| {
            let mut quicker = trial.spec.clone();
            quicker.walk_speed = 5.0;
            stage.put_as("npc", stage.agent("npc").position.map(|v| f64::from(v as f32)), quicker);
        },
        |stage, trial| {
            let mut shorter = trial.spec.clone();
            shorter.options.height = 1.5;
            stage.put_as("npc", stage.agent("npc").position, shorter);
        },
    ];
    for trial in trials() {
        for (index, upset) in upsets.iter().enumerate() {
            for moment in 0.. {
                let mut stage = trial.stage();
                stage.send("npc", trial.scene.mark('G'));
                stage.play(moment);
                if stage.arrivals() > 0 {
                    break;
                }
                upset(&mut stage, &trial);
                let story = format!("{}, upset {index} at tick {moment}", trial.name);
                stage.watch(400, |stage| {
                    let sinking = -stage.agent("npc").velocity[1];
                    assert!(
                        trial.name != "climb" || sinking < 2.6 || stage.at("npc").y < 4.0,
                        "{story}: it fell"
                    );
                });
                let told = stage.take_events();
                assert!(told.last() == Some(&"arrived") && !told.contains(&"fell"), "{story}: {told:?}");
            }
        }
    }
}

#[test]
fn a_descent_ends_on_the_ground_whatever_is_ordered() {
    for order in [Order::Stop, Order::WalkTo([2.5, 8.0, 2.5]), Order::Wander(5.0)] {
        let mut stage = Stage::floor(50, 5);
        stage.put_as("owl", [2.5, 0.0, 2.5], spec(|spec| spec.can_fly = true));
        stage.send("owl", [45.5, 0.0, 2.5]);
        while stage.agent("owl").phase != Phase::Gliding {
            stage.play(1);
        }
        stage.order("owl", order.clone()).unwrap();
        let touches_down = (0..20).any(|_| {
            stage.play(1);
            stage.agent("owl").position == [45.5, 0.0, 2.5]
        });
        assert!(touches_down, "{order:?}");
        if order == Order::Stop {
            assert_eq!(stage.agent("owl").phase, Phase::Ground);
        }
    }
}

#[test]
fn orders_that_differ_a_little_on_every_tick_are_carried_out() {
    for trial in trials() {
        for is_follower in [false, true] {
            let mut stage = trial.stage();
            let goal = DVec3::from(trial.scene.mark('G'));
            stage.put("player", goal.into());
            for tick in 0..300 {
                let jitter = f64::from(tick % 2) * 0.01;
                let order = match is_follower {
                    true => follow("player", 1.0 + jitter),
                    false => Order::WalkTo((goal - DVec3::X * (1.0 + jitter)).into()),
                };
                stage.order("npc", order).unwrap();
                stage.play(1);
            }
            let at = stage.at("npc");
            assert!(
                at.distance(goal) < 2.1 && at.y == goal.y,
                "{}, follower: {is_follower}, at {at}",
                trial.name
            );
        }
    }
}

#[test]
fn the_last_of_a_call_s_commands_holds_even_if_it_was_the_order_before() {
    let mut stage = Stage::floor(20, 3);
    let goal = [19.5, 0.0, 1.5];
    stage.put("npc", [0.5, 0.0, 1.5]);
    stage.send("npc", goal);
    stage.call(|tick| {
        tick.commands = [Order::Stop, Order::WalkTo(goal)].map(|order| Command::new("npc", order)).into()
    });
    stage.finish();
    assert_eq!(stage.agent("npc").position, goal);
}

#[test]
fn a_put_keeps_the_options_of_the_order() {
    let scene = Scene::top_view("S...d..G");
    for place in [scene.mark('S'), [2.5, 1.0, 0.5]] {
        let mut stage = Stage::new(scene.world());
        stage.put("npc", scene.mark('S'));
        let mut command = Command::new("npc", Order::WalkTo(scene.mark('G')));
        command.options = Some(spec(|spec| spec.options.can_open_doors = true).options);
        stage.call(|tick| tick.commands.push(command));
        stage.put_as("npc", place, spec(|spec| spec.options.height = 1.5));
        stage.call(|tick| tick.ticks = 100);
        assert_eq!(stage.take_events().last(), Some(&"arrived"));
    }
}

#[test]
fn an_order_in_the_air_is_judged_from_where_the_body_lands() {
    let goal = [10.5, 0.0, 1.5];
    for height in [1.0, 6.0, 200.0] {
        for order in [Order::WalkTo(goal), Order::Wander(4.0), flee([0.5, 0.0, 1.5], 256.0)] {
            let mut stage = Stage::floor(12, 3);
            stage.put("npc", [1.5, height, 1.5]);
            stage.order("npc", order.clone()).unwrap();
            let sets_off = (0..400).any(|_| {
                stage.play(1);
                stage.at("npc").y == 0.0 && stage.at("npc").x > 2.5
            });
            assert!(sets_off, "{order:?} from {height}");
        }
    }
    // It is beside the deck, and on its way past.
    let mut stage = Stage::floor(12, 3);
    stage.write(Write::new().fill([2, 19, 0], [11, 19, 2], "stone"));
    stage.put("npc", [1.5, 20.5, 1.5]);
    assert!(stage.order("npc", Order::WalkTo([10.5, 20.0, 1.5])).is_err());
    assert!(stage.order("npc", Order::WalkTo(goal)).is_ok());
}

#[test]
fn a_swimmer_in_the_air_sets_off_from_the_water() {
    let mut stage = Stage::floor(12, 3);
    stage.fill([0, -30, 0], [5, -1, 2], "water");
    stage.put_as("otter", [1.5, 9.0, 1.5], spec(|spec| spec.can_swim = true));
    stage.send("otter", [10.5, 0.0, 1.5]);
    stage.finish();
    assert_eq!(stage.take_events(), ["fell", "arrived"]);
}
