//! Spawn heights and landing pads.

use navmesh_query::Verdict;
use navmesh_world::{MissingChunks, World, Write};

use crate::harness::{Harness, built, player, sized};

#[test]
fn only_slightly_buried_feet_are_lifted() {
    let ground = Write::new().fill([0, -20, 0], [8, -1, 8], "stone").fill([2, -17, 2], [6, -14, 6], "air");
    let harness = built(ground.set([1, 0, 1], "stone_slab").fill([7, 0, 0], [7, 5, 8], "stone"));
    for (at, verdict, y) in [
        ([4.5, 0.5, 4.5], Verdict::Standing, 0.5),
        ([4.5, 0.51, 4.5], Verdict::Airborne, 0.51),
        ([4.0, -2.0, 4.0], Verdict::Buried, 0.0),
        ([4.5, -2.01, 4.5], Verdict::Deep, -2.01),
        ([4.5, -17.0, 4.5], Verdict::Standing, -17.0),
        ([4.5, -17.5, 4.5], Verdict::Buried, -17.0),
        ([1.5, 0.0, 1.5], Verdict::Buried, 0.5),
        ([6.9, 0.0, 4.5], Verdict::Standing, 0.0),
        ([6.9, -0.5, 4.5], Verdict::Buried, 0.0),
        ([7.5, 0.0, 4.5], Verdict::Deep, 0.0),
    ] {
        let snap = harness.ask(&player(), |finder| finder.snap(at)).unwrap();
        assert_eq!((snap.verdict, snap.position), (verdict, [at[0], y, at[2]]), "{at:?}");
    }
    let unknown = Harness::new(World::new(MissingChunks::Unknown))
        .ask(&player(), |finder| finder.snap([-1.0, 0.0, 20.0]));
    assert_eq!(unknown.unwrap().missing, Some([-1, 1]));
}

#[test]
fn a_pad_is_dry_harmless_and_open_from_above() {
    let ground = Write::new().fill([-9, -1, -9], [9, -1, 9], "stone");
    let pad =
        |write: Write, options, near| built(write).ask(&options, |finder| finder.landing_pad(near)).unwrap();
    assert_eq!(pad(ground.clone(), player(), [0.2, 5.0, 0.2]), Some([0.5, 0.0, 0.5]));
    assert_eq!(pad(ground.clone(), player(), [0.2, 90.0, 0.2]), Some([0.5, 0.0, 0.5]));
    for (y, block) in [(0, "water"), (0, "lava"), (0, "fire"), (-1, "magma_block"), (6, "stone")] {
        let unfit = ground.clone().fill([-9, y, -9], [1, y, 9], block);
        assert_eq!(pad(unfit, player(), [0.5, 5.0, 0.5]), Some([2.5, 0.0, 0.5]), "{block}");
    }
    let pond = ground.clone().fill([-9, 0, -9], [1, 0, 9], "water");
    assert_eq!(pad(pond, sized(1.0, 2.0), [0.5, 5.0, 0.5]), Some([3.5, 0.0, 0.5]));
    assert_eq!(pad(ground.fill([-9, 0, -9], [9, 0, 9], "water"), player(), [0.5, 5.0, 0.5]), None);
}
