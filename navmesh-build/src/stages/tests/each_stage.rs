//! A test or two of each stage, named by its number. A fault fails its own stage's test and perhaps later ones, so
//! the first failure names the stage. Lengths in the assertions are in blocks.

use glam::DQuat;
use navmesh_world::Part;

use super::*;
use crate::cluster::assemble::{BrickPortal, Target};
use crate::stages::rasterize::Surface;
use crate::units::{Rect, Side};
use crate::{Labels, Seam, TraversalKind};

/// A step that can be walked both ways, and a wall that cannot.
const STEP_AND_WALL: &str = "
    ...#
    ...#
    .#.#
    ####
";

/// Too high to step up, and low enough to drop from.
const CLIFF: &str = "
    #..
    #..
    ###
";

fn x_range(rect: Rect) -> [f64; 2] {
    [rect.min[0], rect.max[0]].map(blocks)
}

/// A move, by the x of the line that it starts on and the heights of its ends.
#[derive(Debug, PartialEq)]
struct Move {
    side: Side,
    x: f64,
    floors: [f64; 2],
    depth: f64,
    fall: u8,
}

/// The moves of a kind in a side view, other than walks over one surface.
fn moves(pipeline: &Pipeline, kind: TraversalKind) -> Vec<Move> {
    let Brick { polygons, portals, .. } = pipeline.brick();
    let describe = |&BrickPortal { from, to, traversal, near, .. }: &BrickPortal| {
        let Target::Polygon(to) = to else { panic!("it leaves the brick") };
        Move {
            side: traversal.side,
            x: blocks(near),
            floors: [from, to].map(|polygon| blocks(polygons[polygon as usize].low)),
            depth: blocks(traversal.depth),
            fall: traversal.fall,
        }
    };
    portals
        .iter()
        .filter(|portal| portal.traversal.kind == kind && !portal.traversal.is_plain())
        .map(describe)
        .collect()
}

#[test]
fn stage_01_rasterize_reads_cubes_and_water_as_words_and_the_rest_as_boxes() {
    let columns = Pipeline::side_view(
        "
        #...
        ....
        .#..
        ..f~
        ####
    ",
    )
    .columns();
    let in_column = |words: &[u64], x: i32| heights_in(&columns, words[column_at(&columns, [x, 0])]);
    assert_eq!(in_column(&columns.cubes, 0), [0, 4]);
    assert_eq!(in_column(&columns.cubes, 1), [0, 2]);
    assert_eq!(in_column(&columns.cubes, 2), [0], "a fence does not fill its column");
    assert_eq!(in_column(&columns.water, 3), [1]);

    let fence = columns.details.obstacles[0];
    assert_eq!(x_range(fence.rect), [2.075, 2.925], "it is grown by the radius");
    assert_eq!(blocks(fence.top), 2.5);
    assert_eq!(x_range(columns.details.supports[0].rect), [2.375, 2.625], "its top is floor at its own size");
}

#[test]
fn stage_02_rasterize_parts_bounds_a_turned_part_from_both_sides() {
    let mut part = Part::new([2.5, 1.25, 2.5], [2.0, 0.5, 2.0]);
    part.rotation = DQuat::from_rotation_y(45f64.to_radians()).to_array();
    let columns = Pipeline::of(&Scene::side_view("#####").deep(5).part(part)).columns();
    assert!(
        columns
            .details
            .obstacles
            .iter()
            .all(|piece| piece.surface == Surface::Slope && blocks(piece.top) == 1.5)
    );

    // A corner points east, to x = 3.914. With its radius the body touches it up to 4.214.
    let [sure, fringe] = [false, true].map(|on_fringe| {
        let pieces =
            columns.details.obstacles.iter().filter(|piece| (piece.min_top == NO_FLOOR) == on_fringe);
        blocks(pieces.map(|piece| piece.rect.max[0]).max().unwrap())
    });
    assert_eq!([sure, fringe], [4.1875, 4.25]);
    let floor_end = columns.details.supports.iter().map(|support| support.rect.max[0]).max().unwrap();
    assert!((3.75..3.914).contains(&blocks(floor_end)));
}

#[test]
fn stage_03_grid_has_lines_only_where_what_the_body_touches_changes() {
    let grid = Pipeline::side_view(
        "
        .f
        ##
    ",
    )
    .grid();
    let xs = &grid.axes[0];
    let first_two_blocks = || xs.inner.start..xs.cell_at(2 * UNIT);
    let lines: Vec<f64> = first_two_blocks().map(|line| blocks(xs.lines[line])).collect();
    assert_eq!(lines, [0.0, 0.3, 0.7, 1.0, 1.075, 1.3, 1.375, 1.625, 1.7, 1.925]);
    let floor_edges: Vec<f64> =
        first_two_blocks().filter(|&line| xs.floor_edges[line]).map(|line| blocks(xs.lines[line])).collect();
    assert_eq!(floor_edges, [0.0, 1.0, 1.375, 1.625]);
    assert_eq!([0, 1, 2].map(|cell| xs.cells[xs.inner.start + cell].under_body().len()), [2, 1, 2]);
}

/// The stretches of x in a side view that can be stood on, each as its ends and its height.
fn floors(heightfield: &Heightfield) -> Vec<[f64; 3]> {
    let mut stretches: Vec<[f64; 3]> = Vec::new();
    for cell in cells_of_row(&heightfield.grid, 0) {
        let [west, east] = x_range(heightfield.grid.rect(cell));
        for y in standing_places(heightfield, cell).map(|span| blocks(span.floor)) {
            match stretches.iter_mut().find(|[_, end, height]| *end == west && *height == y) {
                Some([_, end, _]) => *end = east,
                None => stretches.push([west, east, y]),
            }
        }
    }
    stretches
}

#[test]
fn stage_04_heightfield_is_eroded_by_the_exact_radius() {
    let heightfield = Pipeline::side_view(STEP_AND_WALL).heightfield();
    // The body stands on the step with its rim alone. On the wall its centre would be too far above the ground.
    assert_eq!(floors(&heightfield), [[0.0, 0.7, 1.0], [0.7, 2.3, 2.0], [2.3, 2.7, 1.0], [3.0, 4.0, 4.0]]);
}

#[test]
fn stage_04_heightfield_cuts_out_obstacles_and_labels_water() {
    let heightfield = Pipeline::side_view(
        "
        ~f.
        ###
    ",
    )
    .heightfield();
    assert_eq!(floors(&heightfield), [[0.0, 1.075, 1.0], [1.075, 1.925, 2.5], [1.925, 3.0, 1.0]]);
    for cell in cells_of_row(&heightfield.grid, 0) {
        let is_in_water = heightfield.grid.rect(cell).max[0] <= UNIT;
        for span in standing_places(&heightfield, cell) {
            assert_eq!(span.labels().has(Labels::WATER), is_in_water);
        }
    }
}

#[test]
fn stage_05_connectivity_joins_steps_but_not_walls() {
    let heightfield = Pipeline::side_view(STEP_AND_WALL).heightfield();
    let connectivity = connect_spans(&heightfield, &mut budget()).unwrap();
    let ends_on = |side: Side| -> Vec<f64> {
        let is_unjoined = |&cell: &Cell| {
            let index = heightfield.grid.index(cell);
            standing_places(&heightfield, cell).any(|span| connectivity.beyond(side, index, span.bit) == 0)
        };
        let cells = cells_of_row(&heightfield.grid, 0).filter(is_unjoined);
        cells.map(|cell| blocks(heightfield.grid.edge(cell, side))).collect()
    };
    assert_eq!(ends_on(Side::East), [2.7, 4.0]);
    assert_eq!(ends_on(Side::West), [0.0, 3.0]);
}

#[test]
fn stage_06_rectangles_grow_across_steps_and_keep_their_heights() {
    let mesh = Pipeline::side_view(
        "
        ..#
        .##
        ###
    ",
    )
    .brick();
    assert_eq!(mesh.polygons.iter().map(|polygon| x_range(polygon.rect())).collect::<Vec<_>>(), [[0.0, 3.0]]);
    let runs: Vec<_> = mesh.height_runs.iter().map(|run| [blocks(run.end[0]), blocks(run.rise)]).collect();
    assert_eq!(runs, [[0.7, 0.0], [1.7, 1.0], [3.0, 2.0]]);
}

#[test]
fn stage_07_walks_join_the_rectangles_that_touch() {
    let mesh = Pipeline::of(&Scene::top_view(
        "
        ..
        .-
    ",
    ))
    .brick();
    let corners: Vec<_> = mesh.polygons.iter().map(|polygon| polygon.max.map(blocks)).collect();
    assert_eq!(corners, [[2.0, 1.0], [1.0, 2.0]]);
    let [south, north] = mesh.portals[..] else { panic!("{:?}", mesh.portals) };
    assert_eq!((south.from, south.to, south.traversal.side), (0, Target::Polygon(1), Side::South));
    assert_eq!((north.from, north.to, north.traversal.side), (1, Target::Polygon(0), Side::North));
    assert_eq!([south.near, south.low, south.high].map(blocks), [1.0, 0.0, 1.0]);
}

#[test]
fn stage_07_walks_drop_off_a_cliff_but_do_not_climb_it() {
    let walks = |pipeline: &Pipeline| moves(pipeline, TraversalKind::Walk);
    let mut pipeline = Pipeline::side_view(CLIFF);
    assert_eq!(
        walks(&pipeline),
        [Move { side: Side::East, x: 1.0, floors: [3.0, 1.0], depth: 0.3, fall: 2 }]
    );
    pipeline.body.drop = 3 * UNIT / 2;
    assert_eq!(walks(&pipeline), []);
}

#[test]
fn stage_07_walks_make_one_strip_of_a_ledge_and_keep_from_its_true_ends() {
    let drops = |deep| {
        let portals = Pipeline::of(&Scene::side_view(CLIFF).deep(deep)).brick().portals;
        let drops = portals.iter().filter(|portal| portal.traversal.fall > 0);
        drops.map(|drop| [drop.low, drop.high].map(blocks)).collect::<Vec<_>>()
    };
    assert_eq!(drops(3), [[1.0 / 32.0, 3.0 - 1.0 / 32.0]]);
    assert_eq!(drops(8), [[1.0 / 32.0, 8.0 - 1.0 / 32.0]]);
    assert_eq!(drops(9), [[1.0 / 32.0, 8.0]], "the ledge goes on in the next brick");
}

#[test]
fn stage_08_jumps_cross_one_block_and_rise_one_block() {
    let jumps = |pipeline: &Pipeline| moves(pipeline, TraversalKind::Jump);
    // The second gap is too wide, and the third rises too far.
    let mut pipeline = Pipeline::side_view(
        "
        ......._
        .......#
        ..#..#.#
        #.#..#.#
    ",
    );
    assert_eq!(
        jumps(&pipeline),
        [
            Move { side: Side::East, x: 1.0, floors: [1.0, 2.0], depth: 1.0, fall: 0 },
            Move { side: Side::West, x: 2.0, floors: [2.0, 1.0], depth: 1.0, fall: 0 }
        ]
    );
    pipeline.body.max_gap = 0;
    assert_eq!(jumps(&pipeline), []);
}

#[test]
fn stage_09_mounts_step_on_to_scaffolding() {
    let pipeline = Pipeline::side_view(
        "
        .x
        ##
    ",
    );
    assert_eq!(
        moves(&pipeline, TraversalKind::Mount),
        [Move { side: Side::East, x: 0.7, floors: [1.0, 2.0], depth: 0.0, fall: 0 }]
    );
}

#[test]
fn stage_10_climbs_have_a_node_at_each_floor_of_a_ladder() {
    let pipeline = Pipeline::side_view(
        "
        .]#
        .]#
        .]#
        ###
    ",
    );
    let polygons = pipeline.brick().polygons;
    let nodes = polygons.iter().filter(|polygon| polygon.is_climb_node());
    assert_eq!(
        nodes.map(|node| [blocks(node.min[0]), blocks(node.low)]).collect::<Vec<_>>(),
        [[1.5, 1.0], [1.5, 4.0]]
    );

    let floors = |kind| moves(&pipeline, kind).iter().map(|one| one.floors).collect::<Vec<_>>();
    assert_eq!(floors(TraversalKind::Climb), [[1.0, 4.0], [4.0, 1.0]]);
    assert_eq!(floors(TraversalKind::ClimbOn), [[1.0, 1.0], [4.0, 4.0]]);
    assert_eq!(floors(TraversalKind::ClimbOff), [[1.0, 1.0], [4.0, 4.0]]);
}

#[test]
fn assembly_splits_components_by_gaps_and_labels_but_not_by_bricks() {
    let cluster = Pipeline::of(&Scene::top_view(
        "
        ..........-.~
        .------------
    ",
    ))
    .cluster();
    let numbers: Vec<_> = cluster.polygons().iter().map(|polygon| polygon.component()).collect();
    assert_eq!(numbers, [0, 0, 0, 1, 2]);
    let found: Vec<_> =
        cluster.components.iter().map(|one| (one.rect().max.map(blocks), one.labels)).collect();
    assert_eq!(
        found,
        [([10.0, 2.0], Labels::NONE), ([12.0, 1.0], Labels::NONE), ([13.0, 1.0], Labels::WATER)]
    );
}

#[test]
fn assembly_resolves_a_drop_into_the_brick_below() {
    let cluster = Pipeline::of(&Scene::side_view(CLIFF).at([7, 14, 0])).cluster();
    assert_eq!(
        cluster.bricks.iter().map(|brick| (brick.at.layer, brick.at.x)).collect::<Vec<_>>(),
        [(0, 1), (1, 0)]
    );
    assert_eq!([0, 1].map(|polygon| cluster.portals_of(polygon)), [0..0, 0..1]);
    let drop = cluster.portals.get(0);
    assert_eq!((drop.to, cluster.traversal(&drop).fall), (0, 2));
    assert_eq!([0, 1].map(|component| cluster.edges.leaving(component).count()), [0, 1]);
    let mut found = Vec::new();
    cluster.for_each_polygon_in(Rect::column([8, 0]).grown(UNIT), 15 * UNIT..=15 * UNIT, |index| {
        found.push(index)
    });
    assert_eq!(found, [0]);
}

#[test]
fn a_seam_resolves_the_exits_into_the_next_cluster() {
    let pipeline = Pipeline::of(&Scene::side_view("##").at([15, 0, 4]));
    let cluster = pipeline.cluster();
    assert_eq!((cluster.exit_sides, cluster.portals.count()), (Side::East.bit(), 0));
    let next = build_cluster(&pipeline.world, ChunkCoord { x: 1, z: 0 }, &PLAYER, &[]).unwrap();
    let seam = Seam::between(&cluster, Side::East, &next);
    let portal = seam.portals.get(0);
    assert_eq!([portal.near, portal.low, portal.high].map(blocks), [16.0, 4.0, 5.0]);
    assert_eq!((seam.portals.count(), seam.entrances.list.len()), (1, 1));
}
