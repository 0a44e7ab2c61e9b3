//! Compares the fast path of a walk with the general one, on seeded random worlds.

use glam::DVec3;
use navmesh_world::Write;
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::Judge;

use super::body_sweep::BodySweep;
use crate::api::options::Options;
use crate::api::request::Limits;
use crate::navigator::Navigator;

/// Rough ground of cubes under a few roofs, with some water, sand and other shapes.
fn roughen(case: &mut RandomCase) -> Write {
    let [x, y, z] = case.origin;
    let side = case.side;
    let mut write = Write::new().fill([x, y, z], [x + side, y + 15, z + side], "air");
    for (x, z) in (x..x + side).flat_map(|x| (z..z + side).map(move |z| (x, z))) {
        let top = y + if case.pick(&[true, false, false]) { case.pick(&[0, 1, 2, 3, 3, 5, 5, 6]) } else { 4 };
        write = write.fill([x, y, z], [x, top, z], "stone");
        if case.pick(&[true, false, false, false, false, false, false, false]) {
            let block =
                case.pick(&["stone", "stone", "sand", "sand", "water", "water", "oak_slab", "piston_head"]);
            write = write.set([x, top + case.pick(&[0, 1, 1, 3, 4]), z], block);
        }
    }
    write
}

#[test]
fn the_fast_path_on_cubes_agrees_with_the_general_walk() {
    let (navigator, mut counts) = (Navigator::new(1 << 20), [0; 2]);
    // Seed 320 and those after it have tilted parts, on one of which a walk's height never settles. In 1413 a
    // walk with no floor under its centre grazes the corner of a floor.
    for seed in (0..80).chain([320, 325, 330, 335, 1413]) {
        let mut case = RandomCase::new(seed, 10).with_parts(usize::from(seed % 5 == 0));
        let world = case.sketch.world();
        let world = if seed % 4 == 0 { world } else { world.apply(&roughen(&mut case)).unwrap().0 };
        let body = case.walker.clone();
        let mut options = Options {
            radius: body.radius,
            height: body.height,
            max_drop: body.max_drop,
            can_jump: body.can_jump,
            jump_height: body.jump_height,
            ..Options::default()
        };
        options.costs.insert(case.pick(&["lava", "lava", "water", "sand"]).into(), f64::INFINITY);
        let per_block = case.pick(&[1, 2, 10]);
        let places: Vec<_> = case.places(&Judge::new(&world, &body), 14, per_block);
        let mut finder = navigator.pathfinder(&world, &options, Limits::default()).unwrap();
        for (from, to) in places.iter().flat_map(|&from| places.iter().map(move |&to| (from, to))) {
            let (from, to) = (DVec3::from(from), DVec3::from(to));
            let [quick, slow] = [false, true].map(|skips_fast_path| {
                let walk = finder.ask(|mesh| {
                    let mut walker = BodySweep::new(&mut mesh.context);
                    walker.scratch.skips_fast_path = skips_fast_path;
                    let stop = walker.walk(from, to)?;
                    let levels = if stop.is_none() { walker.levels(from, to)? } else { Vec::new() };
                    Ok((stop, levels))
                });
                let (stop, levels) = walk.unwrap();
                let stop = stop.into_iter().flat_map(|stop| stop.to_array());
                (levels.is_empty(), stop.chain(levels.iter().flat_map(|l| [l.from, l.y])).collect::<Vec<_>>())
            });
            let is_near = quick.1.len() == slow.1.len()
                && quick.1.iter().zip(&slow.1).all(|(a, b)| (a - b).abs() < 1e-5);
            // Rounding may move the points at which a rotated part is sampled.
            let is_same = quick.0 == slow.0 && (is_near || world.has_parts());
            assert!(is_same, "seed {seed}, {from} to {to}: {quick:?} is not {slow:?}");
            counts[usize::from(slow.0)] += usize::from(from != to);
        }
    }
    assert!(counts.iter().all(|&count| count > 1000), "walks should both arrive and stop: {counts:?}");
}
