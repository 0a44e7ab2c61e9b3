//! Erosion by the body's footprint, among full cubes: where the body fits and where it stands, at every level at once.
//!
//! The footprint is a square, so the erosion is separable: the columns under it are intersected along x, and then
//! along z.

use crate::body::Body;
use crate::stages::grid::Grid;
use crate::stages::rasterize::{Columns, room_among};
use crate::units::UNIT;

/// A word for each cell, row by row.
pub(super) struct Eroded {
    /// The levels at which the body fits.
    pub room: Vec<u64>,
    /// The levels at which it stands: it fits there but not one lower, and a cube is within reach under its centre.
    pub standing: Vec<u64>,
}

pub(super) fn erode(columns: &Columns, grid: &Grid, body: &Body) -> Eroded {
    let room: Vec<u64> = columns.cubes.iter().map(|&cubes| room_among(cubes, body.blocks_high())).collect();
    let room = grid.stretched(&room, |row, cell| {
        // Few bodies are over more than two columns.
        let [first, last] = cell.footprint.map(usize::from);
        let outer = row[first] & row[last];
        if last - first < 2 { outer } else { row[first + 1..last].iter().fold(outer, |all, room| all & room) }
    });
    let grounded =
        grid.stretched(&levels_over_cubes(columns, body.reach()), |row, cell| row[usize::from(cell.centre)]);

    let mut eroded =
        Eroded { room: Vec::with_capacity(grid.len()), standing: Vec::with_capacity(grid.len()) };
    for cell in &grid.axes[1].cells {
        let first = eroded.room.len();
        eroded.room.extend_from_slice(room.row(cell.footprint[0]));
        let row = &mut eroded.room[first..];
        for z in cell.under_body().skip(1) {
            row.iter_mut().zip(room.row(z)).for_each(|(all, room)| *all &= room);
        }
        let cells = row.iter().zip(grounded.row(cell.centre));
        eroded.standing.extend(cells.map(|(room, grounded)| room & !(room << 1) & grounded));
    }
    eroded
}

/// For each column, the levels that are no more than `depth` above the top of a cube.
pub(crate) fn levels_over_cubes(columns: &Columns, depth: i32) -> Vec<u64> {
    let mut levels: Vec<u64> = columns.cubes.iter().map(|cubes| cubes << 1).collect();
    for _ in 0..depth / UNIT {
        levels.iter_mut().for_each(|levels| *levels |= *levels << 1);
    }
    levels
}
