//! The words of plain cells only spare the stages from asking the step rules. So a brick must come out the same if every
//! cell counts as detailed, and the rules are asked about everything.

use std::sync::Arc;

use navmesh_world::{MissingChunks, Write};
use voxnav_fixtures::{RandomCase, demo_world};

use super::*;
use crate::stages::rasterize::{Effect, Zone};
use crate::units::NO_CEILING;

/// Gives the number of polygons that it has compared.
#[track_caller]
fn assert_rules_agree(world: &World, at: ChunkCoord, y: i32, body: &Body, floors: &[Arc<str>]) -> usize {
    let source = Source::read(world, at, body, floors);
    let layers = Layers::of(body);
    let mut polygons = 0;
    for brick in BrickCoord::all_in(layers.seeing(y, y + 8)) {
        let window = layers.window(at, brick);
        let by_words = build_brick(&source, window.clone(), &mut budget()).unwrap();

        let mut labels = LabelTable::new();
        let parts = Parts::within(&source, &window);
        let rect = window.rect.grown(body.margin());
        let columns = rasterize_blocks(&source, window, u64::MAX, Shifts::Exact, &mut labels, &mut budget())
            .unwrap()
            .unwrap();
        let mut columns = rasterize_parts(columns, &parts, &mut labels, &mut budget()).unwrap();
        columns.details.zones.push(Zone { rect, low: NO_CEILING, high: NO_CEILING, effect: Effect::Spike });
        let by_rules = mesh_columns(columns, body, labels, &mut budget()).unwrap();

        assert_eq!(by_words.polygons, by_rules.polygons, "{brick:?} of {at:?}, {body:?}");
        assert_eq!(by_words.height_runs, by_rules.height_runs, "{brick:?} of {at:?}, {body:?}");
        assert_eq!(by_words.portals, by_rules.portals, "{brick:?} of {at:?}, {body:?}");
        polygons += by_words.polygons.len();
    }
    polygons
}

pub(super) fn random_body(case: &mut RandomCase) -> Body {
    let step = case.pick(&[0, 96, 160, 192, 192, 320, 640]);
    Body {
        radius: case.pick(&[16, 48, 48, 72, 80, 112, 160, 240]),
        height: case.pick(&[32, 80, 160, 224, 288, 432]),
        step,
        drop: step.max(case.pick(&[3, 3, 7]) * UNIT),
        max_gap: if step > 96 { case.pick(&[1, 1, 2, 3, 4]) } else { 0 },
        climbs_walls: case.pick(&[false, false, true]),
        opens_doors: case.pick(&[false, true]),
    }
}

#[test]
fn rough_ground_of_cubes_and_water_comes_out_as_the_rules_say() {
    let floors = ["gravel".into(), "sand".into()];
    let mut polygons = 0;
    for seed in 0..60 {
        let mut case = RandomCase::new(seed, 8);
        let mut write = Write::new();
        // The heights straddle the face between two layers.
        for (x, z) in (-4..20).flat_map(|x| (-4..20).map(move |z| (x, z))) {
            let top = 14 + case.pick(&[0, 0, 0, 1, 1, 1, 1, 2, 3, -2, -9]);
            write =
                write.fill([x, 0, z], [x, top, z], case.pick(&["stone", "stone", "stone", "gravel", "sand"]));
            let block = case.pick(&["air", "air", "air", "air", "air", "air", "water", "stone"]);
            write = write.set([x, top + case.pick(&[1, 1, 2, 3, 4]), z], block);
        }
        let world = World::new(MissingChunks::Air).apply(&write).unwrap().0;
        let named = case.pick(&[0, 0, 1, 2]);
        polygons += assert_rules_agree(&world, ORIGIN, 14, &random_body(&mut case), &floors[..named]);
    }
    assert!(polygons > 5000, "only {polygons} polygons");
}

#[test]
fn so_do_worlds_with_every_kind_of_block() {
    let mut polygons = 0;
    for seed in 0..40 {
        let mut case = RandomCase::new(seed, 16);
        let [x, y, z] = case.origin;
        let body = random_body(&mut case);
        polygons +=
            assert_rules_agree(&case.sketch.world(), ChunkCoord::of_block(x + 8, z + 8), y, &body, &[]);
    }
    let demo = demo_world();
    for at in (0..36).map(|index| ChunkCoord { x: index % 6, z: index / 6 }) {
        polygons += assert_rules_agree(&demo, at, 64, &PLAYER, &[]);
    }
    assert!(polygons > 2000, "only {polygons} polygons");
}
