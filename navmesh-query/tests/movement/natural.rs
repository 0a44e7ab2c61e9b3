//! The style `natural`: level ground, air, room and few corners. That its paths are sound, every audit checks.

use navmesh_query::{Action, Mode, Options, Path, Style, Terrain, Trip};
use navmesh_world::Write;
use voxnav_fixtures::demo_world;

use crate::harness::*;

const START: [f64; 3] = [0.5, 0.0, 0.5];
const GOAL: [f64; 3] = [12.5, 0.0, 0.5];

fn natural(change: impl FnOnce(&mut Options)) -> Options {
    in_style(&with(change), Style::Natural)
}

fn yard() -> Write {
    Write::new().fill([-4, -4, -8], [16, -1, 12], "stone")
}

/// A wall across the line from the start to the goal, which ends at z = 4.
fn wall() -> Write {
    yard().fill([5, 0, -8], [5, 8, 3], "stone")
}

/// A point of a path every tenth of a block or less, at the height of the line between its waypoints.
fn points(path: &Path) -> impl Iterator<Item = [f64; 3]> {
    path.waypoints.windows(2).flat_map(|pair| {
        let (a, b) = (pair[0].position, pair[1].position);
        (0..=400)
            .map(move |step| [0, 1, 2].map(|axis| a[axis] + (b[axis] - a[axis]) * f64::from(step) / 400.0))
    })
}

/// How near the centre comes to a rectangle of x and z, on the farther axis.
fn nearest(path: &Path, min: [f64; 2], max: [f64; 2]) -> f64 {
    let distance = |[x, _, z]: [f64; 3]| (min[0] - x).max(x - max[0]).max(min[1] - z).max(z - max[1]);
    points(path).map(distance).fold(f64::INFINITY, f64::min)
}

fn walk(write: Write, options: &Options) -> Path {
    built(write).path(options, &Trip::new(START, GOAL))
}

fn is_level(path: &Path) -> bool {
    path.waypoints.iter().all(|waypoint| waypoint.position[1] == 0.0)
}

#[test]
fn it_is_the_default() {
    assert_eq!((Options::default().style, Options::default().margin), (Style::Natural, 0.2));
}

#[test]
fn open_ground_is_one_line() {
    assert_eq!(walk(yard(), &natural(|_| {})).waypoints.len(), 2);
}

#[test]
fn furniture_and_potholes_are_walked_round() {
    for (y, block) in [(0, "crafting_table"), (0, "chest"), (0, "composter"), (-1, "air")] {
        let world = || yard().set([3, y, 0], block).set([8, y, 0], block);
        assert!(!is_level(&walk(world(), &with(|o| o.steps = true))), "{block}");
        let path = walk(world(), &natural(|o| o.steps = true));
        assert!(is_level(&path) && path.length < 12.8, "{block}: {}", listing(&path));
    }
}

#[test]
fn a_horse_takes_a_block_in_its_stride() {
    let path = walk(yard().set([6, 0, 0], "crafting_table"), &natural(|o| o.step_height = 1.0));
    assert_eq!(path.waypoints.len(), 2);
}

#[test]
fn a_ridge_is_climbed_when_the_way_round_is_long() {
    let path = walk(yard().fill([5, 0, -6], [6, 0, 6], "stone"), &natural(|_| {}));
    assert_eq!(path.waypoints.len(), 2);
}

#[test]
fn a_gap_is_worth_a_short_detour_only() {
    let jumps = |half_length: i32| {
        let trench = yard().fill([6, -4, -half_length], [6, -1, half_length], "air");
        Route(walk(trench, &natural(|_| {}))).uses(Action::Jump)
    };
    assert!(!jumps(2) && jumps(6));
}

/// Whether the path to a goal goes round by z = 8, in the style `shortest` and in the natural one.
fn goes_round(write: Write, goal: [f64; 3], change: impl Fn(&mut Options)) -> [bool; 2] {
    let world = built(write);
    [with(&change), natural(&change)].map(|options| {
        let path = world.path(&options, &Trip::new(START, goal));
        assert_eq!(end_of(&path), goal);
        points(&path).any(|[_, _, z]| z > 7.0)
    })
}

#[test]
fn a_long_jump_with_no_room_for_its_arc_or_through_vines_is_a_last_resort() {
    let trench = || yard().fill([5, -4, -8], [7, -1, 7], "air");
    let jumper = |o: &mut Options| o.max_gap = 3;
    assert_eq!(goes_round(trench(), GOAL, jumper), [false, false]);
    assert_eq!(goes_round(trench().fill([4, 3, -8], [8, 3, 7], "stone"), GOAL, jumper), [false, true]);
    assert_eq!(goes_round(trench().fill([6, 1, -8], [6, 2, 7], "vine"), GOAL, jumper), [false, true]);
    let no_way_round = trench().fill([5, -4, 8], [7, -1, 12], "air").fill([4, 3, -8], [8, 3, 12], "stone");
    assert_eq!(goes_round(no_way_round, GOAL, jumper), [false, false]);
}

#[test]
fn a_vine_that_hangs_over_water_is_a_last_resort() {
    let cliff = || {
        let vines = yard().fill([5, 1, 0], [5, 3, 0], "vine").fill([5, 1, 8], [5, 3, 8], "vine");
        vines.fill([6, 3, -8], [16, 3, 12], "oak_leaves")
    };
    let top = [12.5, 4.0, 0.5];
    assert_eq!(goes_round(cliff(), top, |_| {}), [false, false]);
    assert_eq!(goes_round(cliff().fill([4, 0, -2], [6, 0, 2], "water"), top, |_| {}), [false, true]);
}

#[test]
fn a_step_up_into_a_cobweb_is_a_last_resort() {
    let terrace = yard().fill([6, 0, -8], [16, 0, 12], "stone").fill([5, 2, -8], [5, 2, 7], "cobweb");
    assert_eq!(goes_round(terrace, [12.5, 1.0, 0.5], |_| {}), [false, true]);
}

#[test]
fn a_bridge_is_crossed_between_its_railings() {
    let rails = ["oak_fence[east=true,west=true]", "glass_pane[east=true,west=true]"];
    for (rail, start) in rails.into_iter().flat_map(|rail| (2..9).map(move |start| (rail, start))) {
        let bridge = || {
            let banks = yard().fill([start, -4, -8], [start + 2, -1, 12], "air");
            let deck = banks.fill([start, -1, 2], [start + 2, -1, 4], "oak_planks");
            deck.fill([start, 0, 2], [start + 2, 1, 2], rail)
        };
        let widest =
            |options: &Options| points(&walk(bridge(), options)).map(|[_, _, z]| z).fold(f64::MIN, f64::max);
        assert!(widest(&player()) < 2.2, "{rail} from {start}");
        assert!(widest(&natural(|_| {})) > 2.8, "{rail} from {start}");
    }
}

#[test]
fn the_top_of_a_fence_is_no_bridge() {
    let trench = || yard().fill([5, -4, -8], [8, -1, 7], "air");
    let fence = trench().fill([5, -2, 0], [8, -2, 0], "oak_fence[east=true,west=true]");
    assert_eq!(goes_round(fence, GOAL, |o| o.max_drop = 1.0), [false, true]);
    let wall = trench().fill([5, -2, 0], [8, -2, 0], "cobblestone_wall[east=low,west=low]");
    assert_eq!(goes_round(wall, GOAL, |o| o.max_drop = 1.0), [false, true]);
}

#[test]
fn a_railing_is_not_crossed_by_way_of_a_lantern() {
    for post in 2..10 {
        let fence = yard().fill([post, 0, -8], [post, 0, 7], "oak_fence[north=true,south=true]");
        let lit = fence.set([post, 0, 0], "stone").set([post, 1, 0], "lantern");
        assert_eq!(goes_round(lit, GOAL, |_| {}), [false, true], "at {post}");
    }
}

#[test]
fn the_room_beside_a_lantern_is_not_on_top_of_it() {
    for (x, side) in (3..9).flat_map(|x| [(x, -1), (x, 1)]) {
        let passage = yard().fill([x, 0, side], [x, 3, side], "stone").set([x, 0, -side], "lantern");
        let path = walk(passage, &natural(|o| o.margin = 1.0));
        let is_over = |at: f64, block: i32| (at - f64::from(block) - 0.5).abs() < 0.48;
        assert!(!points(&path).any(|at| is_over(at[0], x) && is_over(at[2], -side)), "{path:?}");
    }
}

#[test]
fn the_bridge_of_the_demo_is_crossed_on_its_deck() {
    let world = Harness::new(demo_world());
    let west = [[38.5, 74.0, 66.5], [60.0, 66.0, 76.0], [70.0, 65.0, 70.0]];
    let east = [[83.0, 66.0, 80.0], [95.5, 66.0, 66.5], [126.5, 95.0, 44.5]];
    for (west, east) in west.into_iter().flat_map(|west| east.map(|east| (west, east))) {
        for trip in [Trip::new(west, east), Trip::new(east, west)] {
            let path = world.path(&natural(|_| {}), &trip);
            let mut over_the_river = points(&path).filter(|[x, ..]| (78.0..87.0).contains(x));
            assert!(over_the_river.all(|[_, y, z]| y < 66.1 && (78.9..82.1).contains(&z)), "{path:?}");
        }
    }
}

#[test]
fn a_row_of_posts_is_passed_in_one_line() {
    let path = Harness::new(demo_world())
        .path(&natural(|_| {}), &Trip::new([38.5, 74.0, 66.5], [126.5, 95.0, 44.5]));
    let mut between_posts = points(&path).filter(|[x, ..]| (73.0..92.0).contains(x));
    assert!(between_posts.all(|[_, _, z]| z > 79.4), "{path:?}");
}

#[test]
fn the_strip_outside_a_railing_is_taken_if_there_is_no_other_way() {
    let banks = yard().fill([5, -4, -8], [8, -1, 12], "air").fill([5, -1, 2], [8, -1, 2], "stone");
    let path = walk(banks.fill([5, 0, 2], [8, 0, 2], "oak_fence[east=true,west=true]"), &natural(|_| {}));
    assert!(is_level(&path));
    assert_near(nearest(&path, [6.0, 2.375], [8.0, 2.625]), 0.3375, 0.04);
}

#[test]
fn a_wall_gets_the_margin() {
    for margin in [0.0, 0.2, 1.0, 2.0] {
        let path = walk(wall(), &natural(|o| o.margin = margin));
        assert_near(nearest(&path, [5.0, -8.0], [6.0, 4.0]), 0.3 + margin, 0.04);
    }
}

#[test]
fn a_wall_that_the_straight_line_only_brushes_gets_it_too() {
    let world = built(yard().fill([6, 0, 1], [6, 2, 1], "stone"));
    let path = world.path(&natural(|_| {}), &Trip::new([0.5, 0.0, 0.65], [12.5, 0.0, 0.65]));
    assert_near(nearest(&path, [6.0, 1.0], [7.0, 2.0]), 0.5, 0.02);
}

#[test]
fn brinks_lava_and_forbidden_ground_get_the_radius_as_well() {
    for block in ["air", "lava", "gravel"] {
        let world = yard().fill([4, -4, -8], [8, -1, 2], block);
        let path = walk(world, &natural(|o| o.costs = [("gravel".to_owned(), NEVER)].into()));
        assert_near(nearest(&path, [4.0, -8.0], [9.0, 3.0]), 0.5, 0.02);
    }
}

#[test]
fn a_narrow_place_is_taken_in_the_middle() {
    let doorway = yard().fill([5, 0, -8], [7, 2, 12], "stone").fill([5, 0, 4], [7, 1, 4], "air");
    let plank = yard().fill([5, -4, -8], [7, -1, 12], "air").fill([5, -1, 4], [7, -1, 4], "stone");
    for world in [doorway, plank] {
        for margin in [0.2, 1.0] {
            let path = walk(world.clone(), &natural(|o| o.margin = margin));
            let mut inside = points(&path).filter(|[x, _, _]| (5.0..8.0).contains(x));
            assert!(inside.all(|[_, _, z]| (z - 4.5).abs() < 0.03), "{}", listing(&path));
        }
    }
}

#[test]
fn terrain_and_smoothing_keep_the_room_and_the_level() {
    let changes: [fn(&mut Options); 2] = [|o| o.terrain = Some(Terrain::default()), |o| o.smooth = true];
    for change in changes {
        let mut options = natural(change);
        options.steps = true;
        let world = built(wall().set([9, 0, 2], "chest").set([2, 0, 2], "chest"));
        let path = world.compute(&options, &Trip::new(START, GOAL));
        assert!(is_level(&path) && nearest(&path, [5.0, -8.0], [6.0, 4.0]) > 0.42, "{}", listing(&path));
    }
}

/// A river that is three deep from x = 3 to 9, with shallows beside it.
fn river() -> Write {
    yard().fill([2, -1, -8], [10, -1, 12], "water").fill([3, -2, -8], [9, -2, 12], "water").fill(
        [4, -3, -8],
        [8, -3, 12],
        "water",
    )
}

fn dives(path: &Path) -> bool {
    path.waypoints.iter().any(|waypoint| waypoint.position[1] < -1.5)
}

#[test]
fn a_bridge_or_a_ford_is_preferred_unless_the_costs_say_otherwise() {
    for top in [-1, -2] {
        let world = || river().fill([2, -3, 5], [10, top, 6], "stone");
        let path = walk(world(), &natural(|o| o.steps = true));
        assert!(!dives(&path) && path.cost == path.length, "{}", listing(&path));
        for label in ["water", "submerged"] {
            let mut options = natural(|o| o.steps = true);
            options.costs.insert(label.to_owned(), 1.0);
            assert!(dives(&walk(world(), &options)), "{label}");
        }
    }
}

#[test]
fn a_dive_that_cannot_be_helped_has_no_label_and_no_cost_of_its_own() {
    let path = walk(river(), &natural(|_| {}));
    assert_eq!(Route(path.clone()).labels(), ["-", "water", "-"]);
    assert_eq!(path.waypoints.len(), 4);
    assert_near(path.cost, 12.0, 0.01);
}

#[test]
fn a_swimmer_keeps_to_the_surface() {
    let lake =
        built(Write::new().fill([-4, -7, -4], [44, -7, 4], "stone").fill([-4, -6, -4], [44, -1, 4], "water"));
    let trip = Trip::new([0.5, -4.0, 0.5], [40.5, -4.0, 0.5]);
    let height_midway = |style: Style| {
        let path = lake.compute(&in_style(&with(|o| o.mode = Mode::Swim), style), &trip);
        assert_near(path.cost, path.length, 1e-6);
        points(&path).find(|point| point[0] > 20.0).unwrap()[1]
    };
    assert_eq!(height_midway(Style::Shortest), -4.0);
    assert!(height_midway(Style::Natural) > -1.7);
}

#[test]
fn a_flight_keeps_the_margin_from_walls() {
    let world = built(wall());
    for (z, margin) in [(0.5, 0.2), (0.5, 1.0), (4.35, 0.2)] {
        let mut options = natural(|o| o.mode = Mode::Fly);
        options.margin = margin;
        let path = world.compute(&options, &Trip::new([0.5, 2.0, z], [12.5, 2.0, z]));
        assert_near(nearest(&path, [5.0, -8.0], [6.0, 4.0]), 0.3 + margin, 0.04);
        assert_eq!(world.ask(&options, |finder| finder.check_occlusion(&path.waypoints, 0)), Ok(None));
    }
}

#[test]
fn the_style_and_the_margin_build_no_tile() {
    let world = built(river());
    world.compute(&player(), &Trip::new([4.5, -3.0, 4.5], [12.5, 0.0, 4.5]));
    let built = world.ask(&natural(|o| o.margin = 1.0), |finder| {
        finder.compute(&Trip::new([4.5, -3.0, 4.5], [6.5, -3.0, 4.5])).map(|_| finder.tiles_built())
    });
    assert_eq!(built, Ok(0));
}

#[test]
fn a_margin_out_of_range_is_refused() {
    for margin in [-0.1, 2.1, f64::NAN] {
        assert!(
            natural(|o| o.margin = margin).validate().unwrap_err().to_string().contains("options.margin")
        );
    }
}
