//! Agents among shifted blocks, stalagmites and lava cauldrons.

use navmesh_world::Write;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::stage::Stage;

#[test]
fn agents_cross_a_bamboo_forest() {
    let mut stage = Stage::floor(16, 12);
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let columns = (2..14).flat_map(|x| (0..12).map(move |z| (x, z))).filter(|_| random.random_bool(0.25));
    stage.write(columns.fold(Write::new(), |write, (x, z)| write.fill([x, 0, z], [x, 3, z], "bamboo")));
    for z in [0.5, 4.5, 8.5] {
        stage.put("a", [0.5, 0.0, z]);
        stage.send("a", [15.5, 0.0, 12.0 - z]);
        stage.finish();
    }
    assert_eq!(stage.arrivals(), 3);
}

#[test]
fn an_agent_that_drops_short_of_a_stalagmite_lands_before_it_steps_on_to_it() {
    let mut stage = Stage::floor(8, 1);
    stage.fill([0, 0, 0], [1, 2, 0], "stone");
    stage.fill([3, 0, 0], [3, 0, 0], "pointed_dripstone");
    stage.put("a", [0.5, 3.0, 0.5]);
    stage.send("a", [7.5, 0.0, 0.5]);
    let mut heights = Vec::new();
    assert!(stage.watch(400, |stage| heights.push(stage.at("a").y)));
    assert_eq!(heights.into_iter().find(|y| [0.0, 0.6875].contains(y)), Some(0.0));
    assert_eq!(stage.arrivals(), 1);
}

#[test]
fn an_agent_keeps_out_of_a_lava_cauldron() {
    let mut stage = Stage::floor(8, 1);
    stage.fill([3, 0, 0], [3, 0, 0], "lava_cauldron");
    stage.put("a", [0.5, 0.0, 0.5]);
    stage.send("a", [7.5, 0.0, 0.5]);
    assert!(
        stage.watch(400, |stage| assert!(!(3.0..4.0).contains(&stage.at("a").x) || stage.at("a").y >= 1.0))
    );
    assert_eq!(stage.arrivals(), 1);
}
