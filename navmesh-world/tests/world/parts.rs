//! Parts, models and off-mesh links, and the tiles whose stamps they renew.

use navmesh_world::internal::{BlockBox, Changed, MAX_HALO, TileCoord};
use navmesh_world::{LinkSpec, Modifier, Part, World, Write};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::{after, empty};

const HOME: TileCoord = TileCoord { x: 0, z: 0 };

fn restamped(old: &World, new: &World, halo: i32) -> Vec<(i32, i32)> {
    let tiles = HOME
        .blocks(700)
        .tiles(0)
        .filter(|&tile| old.stamps(tile, halo).shape != new.stamps(tile, halo).shape);
    tiles.map(|tile| (tile.x, tile.z)).collect()
}

#[test]
fn moving_a_part_changes_only_the_tiles_that_it_touches() {
    let crate_at = |x| Write::new().part("crate", Part::new([x, 1.0, 16.0], [1.0; 3]));
    let first = after(&empty(), crate_at(16.0));
    let (moved, applied) = first.apply(&crate_at(93.0)).unwrap();
    assert_eq!(restamped(&first, &moved, 1), [(0, 0), (2, 0)]);
    assert_eq!(restamped(&first, &moved, 3), [(0, 0), (2, 0), (3, 0)]);
    let bounds = [15, 92].map(|x| BlockBox { min: [x, 0, 15], max: [x + 1, 1, 16] });
    assert_eq!(applied.changed, Changed::Boxes(bounds.into()));
    assert!(moved.is_void(HOME, MAX_HALO) && !first.is_void(HOME, 1));
    assert_eq!(restamped(&moved, &after(&moved, crate_at(93.0)), MAX_HALO), []);
}

#[test]
fn a_diagonal_wall_leaves_the_corners_of_its_bounds_alone() {
    let mut wall = Part::new([0.0; 3], [1000.0, 4.0, 0.2]);
    wall.rotation = [0.0, std::f64::consts::FRAC_PI_8.tan(), 0.0, 1.0];
    let old = empty();
    let tiles = restamped(&old, &after(&old, Write::new().part("wall", wall)), 1);
    assert!(tiles.contains(&(10, -11)) && tiles.iter().all(|(x, z)| (x + z + 1).abs() <= 1), "{tiles:?}");
}

#[test]
fn every_tile_near_a_point_of_a_part_lists_it_and_is_restamped() {
    let mut rng = Pcg64::seed_from_u64(2);
    for _ in 0..200 {
        let longest = [3.0, 60.0, 900.0][rng.random_range(0..3)];
        let mut part = Part::new(
            [(); 3].map(|()| rng.random_range(-900.0..900.0)),
            [(); 3].map(|()| rng.random_range(0.1..longest)),
        );
        part.rotation = [(); 4].map(|()| rng.random_range(-1.0..1.0));
        let old = empty();
        let world = after(&old, Write::new().part("p", part));
        let placed = world.parts().remove(0);
        let gone = after(&world, Write::new().delete_part("p"));
        for _ in 0..30 {
            let corner = glam::DVec3::from([(); 3].map(|()| rng.random_range(-2.0..2.0f64).clamp(-1.0, 1.0)));
            let point = placed.centre + placed.rotation * (placed.half * corner);
            let halo = rng.random_range(1..=MAX_HALO);
            for tile in BlockBox::around(point, point).tiles(halo) {
                assert_eq!((world.parts_near(tile).len(), gone.parts_near(tile).len()), (1, 0));
                assert!(world.stamps(tile, halo) != old.stamps(tile, halo) && !world.is_void(tile, halo));
            }
        }
    }
}

#[test]
fn a_models_modifier_reaches_its_parts_whenever_it_comes() {
    let mut plain = Part::new([16.0; 3], [1.0; 3]);
    plain.model = Some("gate".into());
    let mut labelled = plain.clone();
    labelled.modifier = Modifier::new(Some("own"), false);
    let seen = |world: &World| -> Vec<String> {
        world
            .parts_near(HOME)
            .iter()
            .map(|part| format!("{} {} {:?}", part.id, part.solid, part.label))
            .collect()
    };
    let bare = after(&empty(), Write::new().part("b", labelled).part("a", plain));
    assert_eq!(seen(&bare), ["a true None", "b true Some(\"own\")"]);
    let open = after(&bare, Write::new().model("gate", Modifier::new(None, true)));
    assert_eq!(
        (seen(&open), restamped(&bare, &open, 1)),
        (vec!["b false Some(\"own\")".into()], vec![(0, 0)])
    );
    let toll = after(&open, Write::new().model("gate", Modifier::new(Some("toll"), false)));
    assert_eq!(seen(&toll), ["a true Some(\"toll\")", "b true Some(\"own\")"]);
    assert_eq!(seen(&after(&toll, Write::new().delete_model("gate"))), seen(&bare));
}

#[test]
fn links_are_listed_at_their_ends_and_change_no_tile() {
    let ferry = |to| Write::new().link("ferry", LinkSpec::new([16.0, 0.0, 16.0], [to, 0.0, 16.0]));
    let old = after(&empty(), ferry(300.0));
    let (new, applied) = old.apply(&ferry(500.0)).unwrap();
    let listing = |world: &World| {
        (0..20).filter(|&x| !world.links_near(TileCoord { x, z: 0 }).is_empty()).collect::<Vec<_>>()
    };
    assert_eq!((listing(&old), listing(&new)), (vec![0, 9], vec![0, 15]));
    assert_eq!(applied.changed, Changed::Boxes([16, 300, 16, 500].map(|x| BlockBox::at([x, 0, 16])).into()));
    assert_eq!(restamped(&old, &new, MAX_HALO), []);
    assert_ne!(old.links_stamp(), new.links_stamp());
    assert_eq!(new.links_stamp(), after(&new, ferry(500.0)).links_stamp());
    assert_eq!(listing(&after(&new, Write::new().delete_link("ferry"))), [0; 0]);
}
