//! A test or two of each stage, named by its number. A fault fails its own stage's test and perhaps later ones, so
//! the first failure names the stage. Lengths in the assertions are in blocks.

use glam::DQuat;
use navmesh_world::Part;

use super::*;
use crate::stages::connectivity::SpanPair;
use crate::stages::heightfield::NONE;
use crate::stages::rasterize::{Interval, Surface};
use crate::stages::raw_portal::{RawPortal, SpanMove, Target};
use crate::units::{NO_CEILING, NO_FLOOR, Rect, Side};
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

/// The moves that start in the middle row of a side view.
fn moves_in_row(heightfield: &Heightfield, mesh: &RectMesh, moves: &[SpanMove]) -> Vec<Move> {
    let row = heightfield.grid.axes[1].cell_at(UNIT / 2);
    let describe = |found: &SpanMove| {
        let RawPortal { traversal, near, .. } = found.to_portal(&heightfield.grid, mesh);
        let floors = found.spans.map(|span| blocks(heightfield.spans[span as usize].floor));
        Move {
            side: traversal.side,
            x: blocks(near),
            floors,
            depth: blocks(traversal.depth),
            fall: traversal.fall,
        }
    };
    moves.iter().filter(|found| found.cell()[1] == row).map(describe).collect()
}

#[test]
fn stage_01_rasterize_finds_the_free_intervals_that_the_body_fits_in() {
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
    let halo = columns.halo as usize;
    let interval = |floor: i32, ceiling: i32| Interval { floor: floor * UNIT, ceiling: ceiling * UNIT };
    let open_above = |floor: i32| Interval { floor: floor * UNIT, ceiling: NO_CEILING };
    assert_eq!(columns.free(halo, halo), [interval(1, 4), open_above(5)]);
    assert_eq!(columns.free(halo + 1, halo), [open_above(3)], "one block is too low");
    assert_eq!(columns.free(halo + 2, halo), [open_above(1)], "a fence does not fill its column");
    assert_eq!(columns.water(halo + 3, halo), [interval(1, 2)]);

    let fence = columns.obstacles_in(halo + 2, halo)[0];
    assert_eq!(x_range(fence.rect), [2.075, 2.925], "it is grown by the radius");
    assert_eq!(blocks(fence.top), 2.5);
    assert_eq!(x_range(columns.supports[0].rect), [2.375, 2.625], "its top is floor at its own size");
}

#[test]
fn stage_02_rasterize_parts_bounds_a_turned_part_from_both_sides() {
    let mut part = Part::new([2.5, 1.25, 2.5], [2.0, 0.5, 2.0]);
    part.rotation = DQuat::from_rotation_y(45f64.to_radians()).to_array();
    let columns = Pipeline::of(&Scene::side_view("#####").deep(5).part(part)).columns();
    assert!(
        columns.obstacles.iter().all(|piece| piece.surface == Surface::Slope && blocks(piece.top) == 1.5)
    );

    // A corner points east, to x = 3.914. With its radius the body touches it up to 4.214.
    let [sure, fringe] = [false, true].map(|on_fringe| {
        let pieces = columns.obstacles.iter().filter(|piece| (piece.min_top == NO_FLOOR) == on_fringe);
        blocks(pieces.map(|piece| piece.rect.max[0]).max().unwrap())
    });
    assert_eq!([sure, fringe], [4.1875, 4.25]);
    let floor_end = columns.supports.iter().map(|support| support.rect.max[0]).max().unwrap();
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
    assert_eq!([0, 1, 2].map(|cell| xs.footprint(xs.inner.start + cell).len()), [2, 1, 2]);
}

/// The stretches of x in a side view that can be stood on, each as its ends and its height.
fn floors(heightfield: &Heightfield) -> Vec<[f64; 3]> {
    let mut stretches: Vec<[f64; 3]> = Vec::new();
    for cell in cells_of_row(&heightfield.grid, 0) {
        let [west, east] = x_range(heightfield.grid.rect(cell));
        for y in standing_places(heightfield, cell).map(|span| blocks(heightfield.spans[span].floor)) {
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
            assert_eq!(heightfield.spans[span].labels().has(Labels::WATER), is_in_water);
        }
    }
}

#[test]
fn stage_05_connectivity_joins_steps_but_not_walls() {
    let heightfield = Pipeline::side_view(STEP_AND_WALL).heightfield();
    let connectivity = connect_spans(&heightfield);
    let east_edge = |cell: Cell| blocks(heightfield.grid.edge(cell, Side::East));
    let is_unjoined = |&cell: &Cell| {
        standing_places(&heightfield, cell).any(|span| connectivity.neighbours[span].next[0] == NONE)
    };
    let ends: Vec<f64> = cells_of_row(&heightfield.grid, 0).filter(is_unjoined).map(east_edge).collect();
    assert_eq!(ends, [2.7, 4.0]);

    let row = heightfield.grid.axes[1].cell_at(UNIT / 2);
    let eastward = |pairs: &[Vec<SpanPair>; 4]| -> Vec<f64> {
        pairs[Side::East as usize]
            .iter()
            .map(SpanPair::cell)
            .filter(|cell| cell[1] == row)
            .map(east_edge)
            .collect()
    };
    assert_eq!(eastward(&connectivity.ledges), [2.0, 4.0]);
    assert_eq!(eastward(&connectivity.departures), [2.7, 4.0]);
}

#[test]
fn stage_06_rectangles_grow_across_steps_and_keep_their_heights() {
    let (_, mesh) = Pipeline::side_view(
        "
        ..#
        .##
        ###
    ",
    )
    .mesh();
    assert_eq!(mesh.polygons.iter().map(|polygon| x_range(polygon.rect())).collect::<Vec<_>>(), [[0.0, 3.0]]);
    let runs: Vec<_> = mesh.height_runs.iter().map(|run| [blocks(run.end[0]), blocks(run.rise)]).collect();
    assert_eq!(runs, [[0.7, 0.0], [1.7, 1.0], [3.0, 2.0]]);
}

#[test]
fn stage_06_rectangles_that_touch_share_a_border() {
    let (_, mesh) = Pipeline::of(&Scene::top_view(
        "
        ..
        .-
    ",
    ))
    .mesh();
    let corners: Vec<_> = mesh.polygons.iter().map(|polygon| polygon.max.map(blocks)).collect();
    assert_eq!(corners, [[2.0, 1.0], [1.0, 2.0]]);
    let [border] = &mesh.borders[..] else { panic!("{} borders", mesh.borders.len()) };
    assert_eq!((border.polygons, border.side), ([0, 1], Side::South));
    assert_eq!([border.near, border.low, border.high].map(blocks), [1.0, 0.0, 1.0]);
}

#[test]
fn stage_07_walks_drop_off_a_cliff_but_do_not_climb_it() {
    let walks = |pipeline: &Pipeline| {
        let (mut heightfield, mesh) = pipeline.mesh();
        let walks = find_walks(&mut heightfield, &mesh.connectivity).unwrap();
        moves_in_row(&heightfield, &mesh, &walks)
    };
    let mut pipeline = Pipeline::side_view(CLIFF);
    assert_eq!(
        walks(&pipeline),
        [Move { side: Side::East, x: 1.0, floors: [3.0, 1.0], depth: 0.3, fall: 2 }]
    );
    pipeline.body.drop = 3 * UNIT / 2;
    assert_eq!(walks(&pipeline), []);
}

#[test]
fn stage_08_jumps_cross_one_block_and_rise_one_block() {
    let jumps = |pipeline: &Pipeline| {
        let (mut heightfield, mesh) = pipeline.mesh();
        let jumps = find_jumps(&mut heightfield, &mesh.connectivity).unwrap();
        moves_in_row(&heightfield, &mesh, &jumps)
    };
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
            Move { side: Side::West, x: 2.0, floors: [2.0, 1.0], depth: 1.0, fall: 0 },
            Move { side: Side::East, x: 1.0, floors: [1.0, 2.0], depth: 1.0, fall: 0 }
        ]
    );
    pipeline.body.jumps = false;
    assert_eq!(jumps(&pipeline), []);
}

#[test]
fn stage_09_climbs_have_a_node_at_each_floor_of_a_ladder() {
    let (mut heightfield, mesh) = Pipeline::side_view(
        "
        .]#
        .]#
        .]#
        ###
    ",
    )
    .mesh();
    let climbs = find_climbs(&mut heightfield, &mesh, &mut BuildBudget::default()).unwrap();
    let nodes: Vec<_> = climbs.nodes.iter().map(|node| [blocks(node.min[0]), blocks(node.low)]).collect();
    assert_eq!(nodes, [[1.5, 1.0], [1.5, 4.0]]);

    let polygons = [&mesh.polygons[..], &climbs.nodes].concat();
    let heights = |portal: &RawPortal| {
        [portal.from, portal.to.polygon().unwrap()].map(|polygon| polygons[polygon as usize].low / UNIT)
    };
    let found: Vec<_> =
        climbs.portals.iter().map(|portal| (portal.traversal.kind, heights(portal))).collect();
    use TraversalKind::{Climb, ClimbOff, ClimbOn};
    assert_eq!(
        found,
        [
            (ClimbOff, [1, 1]),
            (ClimbOn, [1, 1]),
            (Climb, [1, 4]),
            (Climb, [4, 1]),
            (ClimbOff, [4, 4]),
            (ClimbOn, [4, 4])
        ]
    );
}

#[test]
fn stage_10_polygon_graph_makes_one_strip_of_a_ledge() {
    let (mut heightfield, mesh) = Pipeline::of(&Scene::side_view(CLIFF).deep(3)).mesh();
    let graph = graph_of(&mut heightfield, &mesh);
    let [drop] = graph.portals[..] else { panic!("{:?}", graph.portals) };
    assert_eq!((drop.from, drop.to), (0, Target::Polygon(1)));
    assert_eq!([drop.low, drop.high].map(blocks), [1.0 / 32.0, 3.0 - 1.0 / 32.0], "it keeps from the ends");
}

#[test]
fn stage_10_polygon_graph_mounts_scaffolding() {
    let (mut heightfield, mesh) = Pipeline::side_view(
        "
        .x
        ##
    ",
    )
    .mesh();
    let graph = graph_of(&mut heightfield, &mesh);
    let mounts = graph.portals.iter().filter(|portal| portal.traversal.kind == TraversalKind::Mount);
    assert_eq!(
        mounts.map(|mount| (mount.traversal.side, blocks(mount.near))).collect::<Vec<_>>(),
        [(Side::East, 0.7)]
    );
}

#[test]
fn stage_11_components_are_split_by_gaps_and_labels_but_not_by_borders() {
    let (mut heightfield, mesh) = Pipeline::of(&Scene::top_view(
        "
        ..-.~
        .----
    ",
    ))
    .mesh();
    let components = find_components(&graph_of(&mut heightfield, &mesh));
    assert_eq!(components.of_polygon, [0, 1, 2, 0]);
    let found: Vec<_> = components.list.iter().map(|one| (one.rect().max.map(blocks), one.labels)).collect();
    assert_eq!(found, [([2.0, 2.0], Labels::NONE), ([4.0, 1.0], Labels::NONE), ([5.0, 1.0], Labels::WATER)]);
}

#[test]
fn stage_12_pack_keeps_portals_edges_and_the_index() {
    let tile = Pipeline::side_view(CLIFF).tile();
    assert_eq!([0, 1].map(|polygon| tile.portals_of(polygon)), [0..1, 1..1]);
    let drop = tile.portals.get(0);
    assert_eq!((drop.to, tile.traversal(&drop).fall), (1, 2));
    assert_eq!([0, 1].map(|component| tile.edges.leaving(component).count()), [1, 0]);
    let all = Rect::column([1, 0]).grown(UNIT);
    assert_eq!(tile.polygons_in(all, UNIT..=UNIT).collect::<Vec<_>>(), [1]);
}

#[test]
fn stage_12_pack_stores_exits_that_a_seam_resolves() {
    let pipeline = Pipeline::of(&Scene::side_view("##").at([31, 0, 4]));
    let tile = pipeline.tile();
    assert_eq!((tile.exit_sides, tile.portals.count()), (Side::East.bit(), 0));
    let next = build_tile(&pipeline.world, TileCoord { x: 1, z: 0 }, &PLAYER, &[]).unwrap();
    let seam = Seam::between(&tile, Side::East, &next);
    let portal = seam.portals.get(0);
    assert_eq!([portal.near, portal.low, portal.high].map(blocks), [32.0, 4.0, 5.0]);
    assert_eq!((seam.portals.count(), seam.entrances.list.len()), (1, 1));
}
