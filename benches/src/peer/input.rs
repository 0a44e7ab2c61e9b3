//! Recast's input: blocks as merged heightfield spans, so that it has no triangles to rasterise.

use navmesh_world::World;
use voxnav_fixtures::oracle::{Column, Solid};

use super::links::{self, Link};
use super::{CELL_HEIGHT, Settings, area};
use crate::bench_world::TileAt;

/// Recast keeps a span's heights in 13 bits.
const HIGHEST_SPAN: f64 = 8191.0;
/// A gap link looks this many blocks past its start.
const LINK_REACH: i32 = 2;

/// A solid stretch of one cell's column, in cells.
pub struct Span {
    pub x: i32,
    pub z: i32,
    pub bottom: u16,
    pub top: u16,
    pub area: u8,
}

/// All that the peer needs for one tile.
pub struct TileInput {
    pub at: TileAt,
    /// The cells along each side, with the border.
    pub side: i32,
    pub min: [f32; 3],
    pub max: [f32; 3],
    pub spans: Vec<Span>,
    pub links: Vec<Link>,
}

/// The columns of a tile and its halo.
pub struct TileColumns {
    min: [i32; 2],
    side: i32,
    columns: Vec<Column>,
}

impl TileColumns {
    fn read(world: &World, at: TileAt, tile_side: i32, halo: i32) -> Self {
        let min = at.map(|v| v * tile_side - halo);
        let side = tile_side + 2 * halo;
        let column = |index| Column::read(world, min[0] + index % side, min[1] + index / side, false);
        Self { min, side, columns: (0..side * side).map(column).collect() }
    }

    pub fn column(&self, x: i32, z: i32) -> &Column {
        &self.columns[((z - self.min[1]) * self.side + x - self.min[0]) as usize]
    }

    /// The heights that the tile covers.
    fn heights(&self, band: Option<f64>) -> [f64; 2] {
        let solids = || self.columns.iter().flat_map(|column| &column.solids);
        let bottom = solids().map(|solid| solid.min[1].floor()).reduce(f64::min).unwrap_or(0.0);
        let top = solids().map(|solid| solid.max[1].ceil()).fold(bottom, f64::max);
        let mut surface: Vec<_> = self.columns.iter().filter_map(crate::bench_world::surface).collect();
        surface.sort_by(f64::total_cmp);
        match band.zip(surface.get(surface.len() / 2)) {
            Some((band, middle)) => [bottom.max(middle.floor() - band), top.min(middle.floor() + band)],
            None => [bottom, top],
        }
    }
}

pub fn gather(world: &World, at: TileAt, settings: &Settings) -> TileInput {
    let per_block = settings.cells_per_block;
    let border = settings.border();
    let size = settings.cell_size();
    let nearby = TileColumns::read(world, at, settings.tile_side, LINK_REACH.max(border / per_block + 1));
    let [bottom, top] = nearby.heights(settings.band);
    let side = settings.tile_side * per_block + 2 * border;
    let first_cell = at.map(|v| v * settings.tile_side * per_block - border);
    let level = |y: f64| ((y.min(top) - bottom) / CELL_HEIGHT).clamp(0.0, HIGHEST_SPAN);

    let mut spans: Vec<Span> = Vec::new();
    for (x, z) in (0..side).flat_map(|z| (0..side).map(move |x| (x, z))) {
        let cell = [first_cell[0] + x, first_cell[1] + z];
        let column = nearby.column(cell[0].div_euclid(per_block), cell[1].div_euclid(per_block));
        let covers = |solid: &&Solid| {
            let overlaps = |axis: usize, cell: i32| {
                let start = f64::from(cell) * size;
                solid.min[axis] < start + size - 1e-6 && solid.max[axis] > start + 1e-6
            };
            solid.obstructs
                && solid.max[1] > bottom
                && solid.min[1] < top
                && overlaps(0, cell[0])
                && overlaps(2, cell[1])
        };
        for solid in column.solids.iter().filter(covers) {
            let span = Span {
                x,
                z,
                bottom: (level(solid.min[1]) + 1e-6).floor() as u16,
                top: (level(solid.max[1]) - 1e-6).ceil() as u16,
                area: if solid.max[1] > top { area::NONE } else { area_on(column, solid, settings.height) },
            };
            match spans.last_mut() {
                Some(last) if (last.x, last.z) == (x, z) && span.bottom <= last.top => {
                    if span.top > last.top {
                        last.top = span.top;
                        last.area = span.area;
                    }
                }
                _ => spans.push(span),
            }
        }
    }
    let corner = |cells: i32, y: f64| {
        let [x, z] = first_cell.map(|first| f64::from(first + cells) * size);
        [x, y, z].map(|v| v as f32)
    };
    let links = links::find(&nearby, at, [bottom, top], settings);
    TileInput { at, side, min: corner(0, bottom), max: corner(side, top + settings.height), spans, links }
}

fn area_on(column: &Column, floor: &Solid, height: f64) -> u8 {
    let y = floor.max[1];
    if column.has("lava", y, y + height) {
        area::NONE
    } else if floor.burns || column.has("hazard", y, y + height) {
        area::HAZARD
    } else if column.has("water", y, y + CELL_HEIGHT) {
        area::WATER
    } else {
        area::GROUND
    }
}
