//! The shortcuts for detail must give what the long way does: dropping buried boxes, rasterising a level part by rows, and
//! reusing moves where cells repeat.

use navmesh_world::{MissingChunks, Part, Write};
use voxnav_fixtures::RandomCase;

use super::words::random_body;
use super::*;
use crate::stages::rasterize::Details;
use crate::units::Side;

const MACHINE: &[&str] = &[
    "hopper",
    "hopper",
    "chest",
    "stone",
    "stone",
    "air",
    "air",
    "oak_slab",
    "oak_slab[type=top]",
    "repeater",
    "oak_stairs[facing=east]",
    "oak_fence",
    "iron_bars",
    "scaffolding",
    "lantern",
    "oak_trapdoor[open=true]",
    "water",
];

#[test]
fn dropping_buried_boxes_changes_no_span_and_no_step() {
    let mut dropped = 0;
    for seed in 0..10 {
        let mut case = RandomCase::new(seed, 8);
        let mut write = Write::new();
        for (x, z) in (-3..11).flat_map(|x| (-3..11).map(move |z| (x, z))) {
            let corridor = if (x + 8) % 8 < 3 { 4..7 } else { 0..0 };
            for y in (0..10 + case.pick(&[0, 0, 1])).filter(|y| !corridor.contains(y)) {
                write = write.set([x, y, z], case.pick(MACHINE));
            }
        }
        let world = World::new(MissingChunks::Air).apply(&write).unwrap().0;
        let pipeline = Pipeline { world, body: random_body(&mut case) };
        let body = &pipeline.body;
        let mut thinned = pipeline.columns();
        drop_buried(&mut thinned, body);
        dropped += pipeline.columns().details.len().saturating_sub(thinned.details.len());
        let [all, thinned] = [pipeline.columns(), thinned].map(|columns| {
            let grid = lay_grid(&columns, body, &mut budget()).unwrap();
            build_heightfield(columns, grid, body, &mut LabelTable::new(), &mut budget()).unwrap()
        });

        // The thinned grid has no line that the other lacks.
        let coarse = |cell: Cell| [0, 1].map(|i| thinned.grid.axes[i].cell_at(all.grid.rect(cell).min[i]));
        let [xs, zs] = [0, 1].map(|i| all.grid.axes[i].inner.clone());
        for cell in zs.flat_map(|z| xs.clone().map(move |x| [x, z])) {
            let spans: Vec<_> = all.spans_from(cell, NO_FLOOR).collect();
            assert_eq!(spans, thinned.spans_from(coarse(cell), NO_FLOOR).collect::<Vec<_>>(), "seed {seed}");
            for next in Side::ALL
                .map(|side| side.step_from(cell))
                .into_iter()
                .filter(|&next| coarse(next) != coarse(cell))
            {
                for span in spans.iter().filter(|span| span.floor != NO_FLOOR) {
                    assert_eq!(
                        all.walk(span, cell, next),
                        thinned.walk(span, coarse(cell), coarse(next)),
                        "seed {seed}"
                    );
                }
            }
        }
    }
    assert!(dropped > 5000, "only {dropped} boxes were buried");
}

#[test]
fn a_level_part_comes_out_by_rows_as_it_does_cell_by_cell() {
    for seed in 0..40 {
        let mut case = RandomCase::new(seed, 8);
        let turn: f64 = case.pick(&[0.001, 0.11, 0.3, 0.4142, 0.77, 0.999, -2.3]);
        let (sine, cosine) = (2.0 * turn.atan()).sin_cos();
        let size = [case.pick(&[0.03, 0.5, 2.0]), 0.5, case.pick(&[0.4, 3.0, 14.0])];
        let [x, z] = [(); 2].map(|()| case.pick(&[-0.7, 0.21, 4.03, 7.9]));
        // A second plank may lie against the first.
        let planks = (0..case.pick(&[1, 2])).fold(Write::new(), |write, index| {
            let aside = f64::from(index) * size[0];
            let mut part = Part::new([x + aside * cosine, 3.1, z - aside * sine], size);
            part.rotation = [0.0, turn, 0.0, 1.0];
            part.modifier.label = Some("deck".to_owned());
            write.part(index.to_string(), part)
        });
        let world = World::new(MissingChunks::Air).apply(&planks).unwrap().0;
        let pipeline = Pipeline { world, body: random_body(&mut case) };

        let source = Source::read(&pipeline.world, ORIGIN, &pipeline.body, &[]);
        let window = Layers::of(&pipeline.body).window(ORIGIN, BrickCoord { layer: 0, z: 0, x: 0 });
        let parts = Parts::within(&source, &window).cell_by_cell();
        let labels = &mut LabelTable::new();
        let columns = rasterize_blocks(&source, window, u64::MAX, Shifts::Exact, labels, &mut budget())
            .unwrap()
            .unwrap();
        let Details { obstacles, supports, zones } =
            rasterize_parts(columns, &parts, labels, &mut budget()).unwrap().details;
        let by_rows = pipeline.columns().details;
        assert_eq!(by_rows.obstacles, obstacles, "seed {seed}");
        assert_eq!(by_rows.supports, supports, "seed {seed}");
        assert_eq!(by_rows.zones, zones, "seed {seed}");
    }
}

#[test]
fn moves_that_are_reused_are_those_that_each_cell_has() {
    for seed in 0..40 {
        let mut case = RandomCase::new(seed, 8);
        let ground = Write::new().fill([-8, 0, -8], [15, 2, 15], "stone");
        let cluttered = (0..60).fold(ground, |write, _| {
            let [x, z] = [(); 2].map(|()| case.pick(&Vec::from_iter(-2..10)));
            write.set([x, 3, z], case.pick(MACHINE)).fill([z, 1, x], [z, 2, x], "air")
        });
        let mut part = Part::new([case.pick(&[0.2, 4.0]), 3.5, 7.3], [2.0, 1.0, 3.0]);
        part.rotation = [case.pick(&[0.0, 0.2]), 0.3, 0.0, 1.0];
        let world = World::new(MissingChunks::Air).apply(&cluttered.part("cart", part)).unwrap().0;
        let pipeline = Pipeline { world, body: random_body(&mut case) };
        let [reused, afresh] = [true, false].map(|reuses| {
            let (labels, budget) = (&mut LabelTable::new(), &mut budget());
            let mut heightfield =
                build_heightfield(pipeline.columns(), pipeline.grid(), &pipeline.body, labels, budget)
                    .unwrap();
            if !reuses {
                heightfield.repeats = Default::default();
            }
            let connectivity = connect_spans(&heightfield, budget).unwrap();
            let mesh = merge_rectangles(&heightfield, &connectivity, budget).unwrap();
            let moves = [find_walks(&mesh, labels, budget), find_jumps(&mesh, labels, budget)];
            format!("{:?}", moves.map(Result::unwrap))
        });
        assert_eq!(reused, afresh, "seed {seed}");
    }
}
