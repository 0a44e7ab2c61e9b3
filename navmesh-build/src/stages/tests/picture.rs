//! Draws `docs/images/stages.svg` from what the stages make of one small scene, and checks that it is current.

use std::path::Path;

use super::svg::{INK, PAPER, Page, Point};
use super::*;
use crate::units::{Rect, Side};
use crate::{Polygon, TraversalKind};

/// One layer for each y from 0 up: a platform with a ladder, a step, and an island beyond a gap.
const LAYERS: [&str; 3] = [
    "######.#
     ######.#
     ######.#
     ######..
     ######..",
    "##......
     ##[.#...
     ##......
     ........
     ........",
    "##......
     ##[.....
     ##......
     ........
     ........",
];
/// The scene's size on x and z.
const SIZE: [i32; 2] = [8, 5];
/// The row of blocks that the side views cut through, and how high they go.
const CUT: i32 = 1;
const TOP: f64 = 5.0;

const STONE: &str = "#c9c6bd";
const STONE_EDGE: &str = "#8b887f";
/// The tops of blocks, by height.
const STONE_TOPS: [&str; 3] = ["#e9e7e0", "#d3d0c7", "#bbb8ae"];
const AIR: &str = "#d9ebfa";
const BLUE: &str = "#1f6fc4";
const GREEN: &str = "#1a8a4a";
const PALE_GREEN: &str = "#c5e8cf";
const ORANGE: &str = "#d9640a";
const PURPLE: &str = "#8a3fc2";
const RED: &str = "#cf2e3c";
const FILLS: [&str; 6] = ["#f6d9a0", "#b9dcf5", "#c5e8cf", "#f5c6cb", "#ddcdf2", "#f1eea6"];

#[test]
fn the_picture_of_the_stages_is_current() {
    let images = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/images");
    let picture = draw();
    // The packaged crate has no docs beside it.
    if !images.exists() {
        return;
    }
    let file = images.join("stages.svg");
    if std::env::var_os("UPDATE_PICTURES").is_some() {
        std::fs::write(&file, &picture).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap().lines().eq(picture.lines()),
        "the stages' output changed: run UPDATE_PICTURES=1 cargo test -p navmesh-build picture, and look at it"
    );
}

fn draw() -> String {
    let pipeline = Pipeline::of(&Scene::layers(&LAYERS));
    let heightfield = pipeline.heightfield();
    let mut sheet = Page::default();
    let page = &mut sheet;
    draw_blocks(page);
    draw_columns(page, &heightfield.columns);
    draw_grid(page, &heightfield.grid);
    draw_heightfield(page, &heightfield);
    pipeline.with_mesh(|mesh| {
        draw_connectivity(page, mesh);
        draw_rectangles(page, mesh);
    });
    draw_portals(page, &pipeline.brick());
    draw_components(page, &pipeline.cluster());
    sheet.finish("One small scene at each stage of a brick's build")
}

/// The scene's cells that hold a symbol, from the bottom up, from north to south and from west to east.
fn cells_with(symbol: char) -> Vec<[f64; 3]> {
    let mut cells = Vec::new();
    for (y, layer) in (0..).zip(LAYERS) {
        for (z, row) in (0..).zip(layer.split_whitespace()) {
            cells.extend(
                (0..).zip(row.chars()).filter(|&(_, c)| c == symbol).map(|(x, _)| [x, y, z].map(f64::from)),
            );
        }
    }
    cells
}

/// A point of a side view.
fn from_side(x: f64, y: f64) -> Point {
    [x, TOP - y.clamp(0.0, TOP)]
}

fn fill(page: &mut Page, rect: Rect, fill: &str, stroke: &str) {
    page.rect(rect.min.map(blocks), rect.max.map(blocks), fill, stroke);
}

fn centre(rect: Rect) -> Point {
    [0, 1].map(|i| blocks(rect.min[i] + rect.max[i]) / 2.0)
}

/// The point that is at `across` on the axis of a side, and at `along` on the other.
fn oriented(side: Side, across: f64, along: f64) -> Point {
    if side.axis() == 0 { [across, along] } else { [along, across] }
}

fn stone_from_above(page: &mut Page) {
    for [x, y, z] in cells_with('#') {
        page.rect([x, z], [x + 1.0, z + 1.0], STONE_TOPS[y as usize], "none");
    }
}

fn stone_from_side(page: &mut Page) {
    for [x, y, _] in cells_with('#').into_iter().filter(|cell| cell[2] == f64::from(CUT)) {
        page.rect(from_side(x, y), from_side(x + 1.0, y + 1.0), STONE, STONE_EDGE);
    }
}

fn draw_blocks(page: &mut Page) {
    page.panel(
        "The blocks",
        &[
            "A platform with a ladder, a step, and an island beyond a gap.",
            "The body is 0.6 wide and 1.8 high, and steps up 1.25.",
            "The side views cut along the red line.",
        ],
    );
    let at = |x: f64, y: f64, z: f64| [1.8 + 0.8 * x - 0.36 * z, 2.5 + 0.48 * z - 0.8 * y];
    for [x, y, z] in cells_with('#') {
        let [east, top, south] = [x, y, z].map(|v| v + 1.0);
        let lid = [at(x, top, z), at(east, top, z), at(east, top, south), at(x, top, south)];
        page.polygon(&lid, STONE_TOPS[0], STONE_EDGE);
        page.polygon(&[lid[1], lid[2], at(east, y, south), at(east, y, z)], "#aeaba1", STONE_EDGE);
        page.rect(at(x, y, south), at(east, top, south), STONE, STONE_EDGE);
        if z == f64::from(CUT) {
            page.line(&[at(x, top, z + 0.5), at(east, top, z + 0.5)], RED, 2.0);
        }
    }
    for [x, y, z] in cells_with('[') {
        let sides = [z + 0.15, z + 0.85];
        for rail in sides {
            page.line(&[at(x, y, rail), at(x, y + 1.0, rail)], "#7a4a1e", 2.0);
        }
        for rung in [0.2, 0.5, 0.8] {
            page.line(&sides.map(|end| at(x, y + rung, end)), "#7a4a1e", 2.0);
        }
    }
}

fn draw_columns(page: &mut Page, columns: &Columns) {
    page.panel(
        "Stages 1, 2: columns",
        &[
            "From the side. Each column is a word, with a 1 for each cube.",
            "Any other box, such as the ladder, is an obstacle (orange),",
            "grown by the body's radius.",
        ],
    );
    stone_from_side(page);
    for x in 0..SIZE[0] {
        let cubes = heights_in(columns, columns.cubes[column_at(columns, [x, CUT])]);
        for y in 0..TOP as i32 {
            let (digit, colour) = if cubes.contains(&y) { ("1", INK) } else { ("0", BLUE) };
            page.label(from_side(f64::from(x) + 0.5, f64::from(y) + 0.5), digit, colour);
        }
    }
    for obstacle in &columns.details.obstacles {
        let corner = |x: i32, y: i32| from_side(blocks(x), blocks(y));
        page.rect(
            corner(obstacle.rect.min[0], obstacle.bottom),
            corner(obstacle.rect.max[0], obstacle.top),
            "#f59e4288",
            ORANGE,
        );
    }
}

fn draw_grid(page: &mut Page, grid: &Grid) {
    page.panel(
        "Stage 3: grid",
        &[
            "From above. There is a line wherever what the body touches",
            "can change: at the edges of floors (dark), and a radius away",
            "from each block and obstacle (blue).",
        ],
    );
    stone_from_above(page);
    for side in [Side::East, Side::South] {
        let axis = &grid.axes[side.axis()];
        for line in axis.inner.start..=axis.cell_at(SIZE[side.axis()] * UNIT) {
            let ends = [0, SIZE[1 - side.axis()]]
                .map(|along| oriented(side, blocks(axis.lines[line]), along.into()));
            page.line(&ends, if axis.floor_edges[line] { INK } else { BLUE }, 0.7);
        }
    }
}

fn draw_heightfield(page: &mut Page, heightfield: &Heightfield) {
    page.panel(
        "Stage 4: heightfield",
        &[
            "From the side. A span (blue) is where the body fits with its",
            "centre in a cell. It is a standing place (green) if there is ground",
            "close under the centre, and otherwise a rim to pass over (red).",
        ],
    );
    stone_from_side(page);
    for cell in cells_of_row(&heightfield.grid, CUT) {
        let rect = heightfield.grid.rect(cell);
        let [west, east] = [rect.min[0], rect.max[0]].map(blocks);
        for span in heightfield.spans_from(cell, NO_FLOOR).filter(|_| east <= f64::from(SIZE[0])) {
            let floor = blocks(span.floor);
            page.rect(from_side(west, floor), from_side(east, blocks(span.ceiling)), AIR, "#8fbbe6");
            if span.floor != NO_FLOOR {
                let colour = if span.is_standing_place(&PLAYER) { GREEN } else { RED };
                page.line(&[from_side(west, floor), from_side(east, floor)], colour, 4.0);
            }
        }
    }
    let half = blocks(PLAYER.radius);
    page.rect(from_side(7.5 - half, 1.05), from_side(7.5 + half, 1.0 + blocks(PLAYER.height)), PAPER, INK);
    page.label(from_side(7.5, 3.1), "body", INK);
}

fn draw_connectivity(page: &mut Page, mesh: &RectMesh) {
    let heightfield = mesh.heightfield;
    page.panel(
        "Stage 5: connectivity",
        &[
            "From above. Standing places (dots) are joined if the body can",
            "walk between them both ways: across the step, but not up the",
            "platform or over the gap.",
        ],
    );
    stone_from_above(page);
    let grid = &heightfield.grid;
    for cell in grid.axes[1].inner.clone().flat_map(|z| grid.axes[0].inner.clone().map(move |x| [x, z])) {
        for span in standing_places(heightfield, cell) {
            let here = centre(grid.rect(cell));
            for side in [Side::East, Side::South] {
                if mesh.connectivity.beyond(side, grid.index(cell), span.bit) != 0 {
                    page.line(&[here, centre(grid.rect(side.step_from(cell)))], GREEN, 1.0);
                }
            }
            page.dot(here, 0.05, GREEN, "none");
        }
    }
}

fn draw_rectangles(page: &mut Page, mesh: &RectMesh) {
    page.panel(
        "Stage 6: rectangles",
        &[
            "Joined standing places are merged into rectangles: the",
            "navmesh's polygons. Each keeps its exact heights (the",
            "numbers), so one polygon can run across the step.",
        ],
    );
    stone_from_above(page);
    for (polygon, colour) in mesh.polygons.iter().zip(FILLS.iter().cycle()) {
        fill(page, polygon.rect(), colour, INK);
    }
    let has_room = |polygon: &&Polygon| (0..2).all(|i| blocks(polygon.max[i] - polygon.min[i]) > 0.5);
    for polygon in mesh.polygons.iter().filter(has_room) {
        let (low, high) = (blocks(polygon.low), blocks(polygon.high()));
        let text = if low == high { format!("{low}") } else { format!("{low} to {high}") };
        page.label(centre(polygon.rect()), &text, INK);
    }
}

fn draw_portals(page: &mut Page, graph: &Brick) {
    page.panel(
        "Stages 7 to 10: portals and links",
        &[
            "Touching polygons share a portal (blue). Drops (orange) and",
            "jumps (purple) are one-way strips that a path may cross",
            "anywhere. The ladder has a climb line (red dot).",
        ],
    );
    stone_from_above(page);
    for polygon in &graph.polygons {
        fill(page, polygon.rect(), PALE_GREEN, STONE_EDGE);
    }
    for portal in graph.portals.iter().filter(|portal| portal.traversal.is_plain()) {
        let ends = [portal.low, portal.high]
            .map(|along| oriented(portal.traversal.side, blocks(portal.near), blocks(along)));
        page.line(&ends, BLUE, 3.0);
    }
    for portal in graph.portals.iter().filter(|portal| !portal.traversal.is_plain()) {
        let (colour, tint) = match portal.traversal.kind {
            TraversalKind::Walk | TraversalKind::Mount => (ORANGE, "#f59e4266"),
            TraversalKind::Jump | TraversalKind::TakeOff | TraversalKind::CornerJump => (PURPLE, "#8a3fc218"),
            TraversalKind::ClimbOn | TraversalKind::Climb | TraversalKind::ClimbOff => continue,
        };
        let side = portal.traversal.side;
        let [near, low, high] = [portal.near, portal.low, portal.high].map(blocks);
        let sign = f64::from(side.sign());
        let far = near + sign * blocks(portal.traversal.depth);
        page.rect(oriented(side, near, low), oriented(side, far, high), tint, "none");
        // Off the middle, so that the arrows of opposite strips lie apart.
        let along = low.midpoint(high) + sign * (high - low) / 8.0;
        if high - low > 0.2 {
            page.arrow(
                oriented(side, near - sign * 0.15, along),
                oriented(side, far + sign * 0.15, along),
                colour,
            );
        }
    }
    for node in graph.polygons.iter().filter(|polygon| polygon.is_climb_node()) {
        page.dot(centre(node.rect()), 0.13, RED, PAPER);
    }
}

fn draw_components(page: &mut Page, cluster: &Cluster) {
    page.panel(
        "Assembly: components",
        &[
            "Each surface is one node of a small directed graph, and so is",
            "each end of the ladder (red). The graph tells whether a target",
            "can be reached, without a search over polygons.",
        ],
    );
    stone_from_above(page);
    for polygon in cluster.polygons() {
        let colour = FILLS[polygon.component() as usize % FILLS.len()];
        fill(page, polygon.rect(), colour, colour);
    }
    // A surface is drawn low in its bounds. The nodes of a climb line share a point, so they are spread by height.
    let place = |component: u32| {
        let component = &cluster.components[component as usize];
        let rect = component.rect();
        let [x, z] = centre(rect);
        let is_climb_node = rect.min == rect.max;
        glam::DVec2::from(if is_climb_node {
            [x + 2.25 - 0.75 * blocks(component.low), z - 0.15 * blocks(component.low)]
        } else {
            [x, z + blocks(rect.max[1] - rect.min[1]) / 5.0]
        })
    };
    for component in 0..cluster.components.len() as u32 {
        let mut targets: Vec<u32> = cluster.edges.leaving(component).map(|edge| edge.to).collect();
        targets.dedup();
        for target in targets {
            let (from, to) = (place(component), place(target));
            let gap = (to - from).normalize() * 0.2;
            page.arrow((from + gap * 1.5).into(), (to - gap).into(), INK);
        }
        let rect = cluster.components[component as usize].rect();
        page.dot(place(component).into(), 0.15, if rect.min == rect.max { RED } else { PAPER }, INK);
    }
}
