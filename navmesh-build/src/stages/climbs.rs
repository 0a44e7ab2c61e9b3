//! Stage 9, climb links: ladders, vines and scaffolding. Recast leaves these to off-mesh links that the user
//! supplies.
//!
//! A *climb line* is a vertical line through a ladder along which the body is free. Each height at which one can get
//! on or off is a *climb node*: a polygon without area, linked to the nodes above and below it and to the floors
//! beside it. A line depends on the blocks alone and not on the grid, so two tiles agree on the lines beside their
//! border.

use smallvec::{SmallVec, smallvec};

use super::grid::Cell;
use super::heightfield::Heightfield;
use super::rasterize::Ladder;
use super::raw_portal::{RawPortal, Target};
use super::rectangles::RectMesh;
use crate::limits::{BuildBudget, MAX_ITEMS, TooComplex, at_most};
use crate::movement::LONGEST_LEVEL_CLIMB;
use crate::tile::labels::Labels;
use crate::tile::polygon::Polygon;
use crate::tile::traversal::{Traversal, TraversalKind};
use crate::units::{Rect, Side, TILE_COLUMNS, UNIT};

/// The thickness of a ladder.
const LADDER_THICKNESS: i32 = 30;
/// How far the body keeps from the wall on a line that is off the middle of its column.
const WALL_CLEARANCE: i32 = 4;
/// How far on to a floor getting off goes, where there is room.
const LANDING_INSET: i32 = 24;

/// How far beyond a ladder's column a landing may be: the longest level climb, from the middle of the column.
const LANDING_REACH: i32 = LONGEST_LEVEL_CLIMB - UNIT / 2;
/// What each block of a line's height costs, in visits to a span.
const BLOCK_COST: usize = 200;

/// A tile's climb nodes, and the portals to, from and between them.
#[derive(Default)]
pub(super) struct Climbs {
    /// As polygons, they are numbered after those of the mesh.
    pub nodes: Vec<Polygon>,
    pub portals: Vec<RawPortal>,
}

/// The body is free with its feet from `low` to `high` at `point`.
#[derive(Clone, Copy)]
struct ClimbLine {
    point: [i32; 2],
    cell: Cell,
    low: i32,
    high: i32,
}

/// A standing place beside a climb line or on it.
#[derive(Clone, Copy)]
struct Landing {
    y: i32,
    point: [i32; 2],
    cell: Cell,
    span: usize,
    /// The direction from the line.
    side: Side,
    /// Those that the body passes between the line and here.
    labels: Labels,
}

pub(super) fn find_climbs(
    heightfield: &mut Heightfield,
    mesh: &RectMesh,
    budget: &mut BuildBudget,
) -> Result<Climbs, TooComplex> {
    let mut climbs = Climbs::default();
    let offsets = line_offsets(heightfield.body.radius);
    for ladder in heightfield.columns.ladders.clone() {
        let columns_outside = ladder.column.map(|v| (-v).max(v - (TILE_COLUMNS - 1)).max(0));
        if (columns_outside[0] + columns_outside[1]) * UNIT > LANDING_REACH {
            continue;
        }
        for line in place_lines(heightfield, &ladder, &offsets) {
            budget.spend(BLOCK_COST * (1 + (line.high - line.low) / UNIT) as usize)?;
            let landings = find_landings(heightfield, &ladder, &line)?;
            if landings.first().zip(landings.last()).is_some_and(|(first, last)| first.y < last.y) {
                add_line(heightfield, mesh, &line, &landings, &mut climbs)?;
            }
        }
        at_most(climbs.portals.len(), MAX_ITEMS)?;
    }
    Ok(climbs)
}

/// Where in its column a climb line may be, the middle first.
fn line_offsets(radius: i32) -> Vec<[i32; 2]> {
    let off_wall = radius + WALL_CLEARANCE;
    let offsets = [
        UNIT / 2,
        LADDER_THICKNESS + off_wall,
        UNIT - 1 - LADDER_THICKNESS - off_wall,
        off_wall,
        UNIT - 1 - off_wall,
    ];
    let offsets = offsets.into_iter().filter(|offset| (0..UNIT).contains(offset));
    let mut points: Vec<_> = offsets.clone().flat_map(|x| offsets.clone().map(move |z| [x, z])).collect();
    points.sort_by_key(|point| point.map(|v| (v - UNIT / 2).abs()).iter().sum::<i32>());
    points
}

/// A ladder's climb lines: in the middle of the column if the body fits there, and at other offsets only for heights
/// that the middle does not serve.
fn place_lines(heightfield: &Heightfield, ladder: &Ladder, offsets: &[[i32; 2]]) -> Vec<ClimbLine> {
    let mut lines = Vec::<ClimbLine>::new();
    let mut tried = SmallVec::<[Cell; 25]>::new();
    for offset in offsets {
        let point = [0, 1].map(|i| ladder.column[i] * UNIT + offset[i]);
        let cell = [0, 1].map(|i| heightfield.grid.axes[i].cell_at(point[i]));
        if tried.contains(&cell) {
            continue;
        }
        tried.push(cell);
        let first = heightfield.at_or_above(cell, ladder.bottom);
        for span in heightfield.spans[first..heightfield.range(cell).end]
            .iter()
            .take_while(|span| span.floor < ladder.top)
        {
            let on_floor = ladder.bottom - span.floor <= heightfield.body.step
                && span.is_standing_place(&heightfield.body);
            let low = if on_floor { span.floor } else { span.floor.max(ladder.bottom) };
            let high = ladder.top.min(span.ceiling - heightfield.body.height);
            let is_served = lines.iter().any(|line| line.low <= low && high <= line.high);
            if high > low.max(ladder.bottom) && !is_served {
                lines.push(ClimbLine { point, cell, low, high });
            }
        }
    }
    lines
}

/// The standing places that a line links, lowest first: those on it, and for each side and height the nearest that
/// the body reaches on the level.
fn find_landings(
    heightfield: &mut Heightfield,
    ladder: &Ladder,
    line: &ClimbLine,
) -> Result<Vec<Landing>, TooComplex> {
    let mut landings = Vec::new();
    let mut after = 0;
    while let Some(span) = next_standing_place(heightfield, line.cell, after, line.low, line.high) {
        after = span + 1;
        let y = heightfield.spans[span].floor;
        let labels = Labels::NONE;
        landings.push(Landing { y, point: line.point, cell: line.cell, span, side: Side::West, labels });
    }

    // From a floor under the ladder, a climb has to reach into it.
    let lowest = if line.low < ladder.bottom { ladder.bottom + UNIT / 16 } else { line.low };
    landings.retain(|landing| landing.y == line.low || landing.y >= lowest);
    let on_line = landings.len();
    let beside = Rect::column(ladder.column).grown(LANDING_REACH);
    for side in Side::ALL {
        let axis = side.axis();
        let first = landings.len();
        let mut passed: SmallVec<[Cell; 16]> = smallvec![line.cell];
        while let Some(cell) = heightfield.grid.neighbour(passed[passed.len() - 1], side) {
            let rect = heightfield.grid.rect(cell);
            // Vines hang on walls, and most sides end at once.
            let is_walled = heightfield.spans[heightfield.first_with_room(cell, lowest)].floor > line.high;
            if is_walled || !rect.overlaps(beside) {
                break;
            }
            after = 0;
            while let Some(span) = next_standing_place(heightfield, cell, after, lowest, line.high) {
                after = span + 1;
                let y = heightfield.spans[span].floor;
                let is_known =
                    landings[..on_line].iter().chain(&landings[first..]).any(|landing| landing.y == y);
                if is_known || passed.iter().any(|&cell| heightfield.holding(cell, y).is_none()) {
                    continue;
                }
                let labels = passed
                    .iter()
                    .try_fold(Labels::NONE, |all, &cell| heightfield.labels_swept(all, cell, y, y))?;
                let inset = LANDING_INSET.min((rect.max[axis] - rect.min[axis] - 1) / 2);
                let mut point = line.point;
                point[axis] =
                    if side.is_forward() { rect.min[axis] + inset } else { rect.max[axis] - 1 - inset };
                if (point[axis] - line.point[axis]).abs() > LONGEST_LEVEL_CLIMB {
                    continue;
                }
                landings.push(Landing {
                    y,
                    point,
                    cell,
                    span,
                    side,
                    labels: heightfield.labels_swept(labels, cell, y, y)?,
                });
            }
            passed.push(cell);
        }
    }
    landings.sort_by_key(|landing| landing.y);
    Ok(landings)
}

/// The first standing place of a cell, from the span `first` on, that is between two heights and sure to hold the
/// body.
#[inline]
fn next_standing_place(
    heightfield: &Heightfield,
    cell: Cell,
    first: usize,
    low: i32,
    high: i32,
) -> Option<usize> {
    let spans = (first.max(heightfield.first_with_room(cell, low))..heightfield.range(cell).end)
        .map(|at| (at, &heightfield.spans[at]));
    let mut within = spans.take_while(|(_, span)| span.floor <= high);
    within
        .find(|(_, span)| {
            span.is_nearly_exact()
                && !heightfield.is_on_fringe(cell, span)
                && low <= span.floor
                && span.is_standing_place(&heightfield.body)
        })
        .map(|(at, _)| at)
}

/// Adds the nodes and portals of a line. Of a line in the next tile, it adds only the portals on to it.
fn add_line(
    heightfield: &mut Heightfield,
    mesh: &RectMesh,
    line: &ClimbLine,
    landings: &[Landing],
    climbs: &mut Climbs,
) -> Result<(), TooComplex> {
    use TraversalKind::{Climb, ClimbOff, ClimbOn};

    let is_in_tile = heightfield.grid.is_inner(line.cell);
    let mut add_portal = |from: u32,
                          to: Target,
                          kind: TraversalKind,
                          side: Side,
                          point: [i32; 2],
                          labels: Labels| {
        let traversal = Traversal { side, kind, fall: 0, depth: 0, labels };
        // With `near`, a portal that leaves the tile can tell where the line is.
        let near = line.point[side.axis()];
        let [low, high] = point;
        climbs.portals.push(RawPortal { from, traversal, near, low, high, to, profile: 0, is_jagged: false });
    };
    let mut below = None;
    for level in landings.chunk_by(|a, b| a.y == b.y) {
        let y = level[0].y;
        let node = (mesh.polygons.len() + climbs.nodes.len()) as u32;
        if is_in_tile {
            climbs.nodes.push(Polygon::new(
                line.point,
                line.point,
                y..=y,
                Labels::NONE,
                mesh.height_runs.len(),
            )?);
            if let Some(previous) = below.replace(y) {
                let labels = heightfield.labels_swept(Labels::NONE, line.cell, previous, y)?;
                add_portal(node - 1, Target::Polygon(node), Climb, Side::West, line.point, labels);
                add_portal(node, Target::Polygon(node - 1), Climb, Side::West, line.point, labels);
            }
        }
        for &Landing { point, cell, span, side, labels, .. } in level {
            let floor = Target::of(heightfield, mesh, cell, span);
            if is_in_tile {
                add_portal(node, floor, ClimbOff, side, point, labels);
            }
            if let Target::Polygon(floor) = floor {
                let to = if is_in_tile { Target::Polygon(node) } else { Target::NextTile(y) };
                add_portal(floor, to, ClimbOn, side.opposite(), point, labels);
            }
        }
    }
    Ok(())
}
