//! `voxnav export`: a navmesh as a file for a 3D program.

mod gltf;
mod obj;
mod shapes;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use navmesh_query::{Limits, Navigator, Options, QueryError};
use navmesh_world::World;
use navmesh_world::internal::{BlockBox, MAX_XZ, TileCoord};
use rayon::prelude::*;

use self::shapes::{Primitive, TileShapes};
use super::arguments::{open_world, position};
use super::console::{note, note_warnings};
use super::output::{check_output, write_atomically};
use super::progress;
use super::trip::BodyFlags;
use crate::config::ServerLimits;
use crate::error::Failure;
use crate::wire::options::OptionsBody;
use crate::wire::position::Position;

const MAX_TILES: usize = 16_384;

#[derive(Args)]
pub struct Flags {
    /// A save folder, a region folder or file, any other supported file, a repro file, or "demo"
    world: PathBuf,
    /// The file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The file's format; by its extension if absent
    #[arg(long)]
    format: Option<Format>,
    /// One corner of the box to export; the whole world if absent
    #[arg(long, value_name = "X,Y,Z", requires = "max", allow_hyphen_values = true, value_parser = position)]
    min: Option<Position>,
    /// The opposite corner
    #[arg(long, value_name = "X,Y,Z", requires = "min", allow_hyphen_values = true, value_parser = position)]
    max: Option<Position>,
    #[command(flatten)]
    body: BodyFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Binary glTF 2.0
    Glb,
    /// glTF 2.0 as JSON, with its data inside
    Gltf,
    /// Wavefront OBJ
    Obj,
}

/// The least and the greatest corner.
type Window = [[f64; 3]; 2];

pub fn run(Flags { world, output, format, min, max, body }: Flags) -> Result<(), Failure> {
    let by_name = || Format::from_str(output.extension()?.to_str()?, true).ok();
    let unknown = || format!("{} ends in none of .glb, .gltf and .obj: give --format", output.display());
    let format = format.or_else(by_name).ok_or_else(unknown)?;
    let options = body.options(OptionsBody::default())?.resolve(&ServerLimits::default())?;
    options.validate()?;
    let window = match min.zip(max) {
        Some((a, b)) if a.0.iter().chain(&b.0).any(|v| v.is_nan()) => {
            return Err("--min and --max must be numbers".into());
        }
        Some((a, b)) => [f64::min, f64::max].map(|pick| std::array::from_fn(|i| pick(a.0[i], b.0[i]))),
        None => [[f64::MIN; 3], [f64::MAX; 3]],
    };
    let world = open_world(&world)?;
    check_output(&output, &world)?;
    let tile_shapes = tile_shapes(&world, &options, &tiles(&world, window)?, window, body.cache_size);
    note_warnings(&world);
    let tile_shapes = tile_shapes?;
    if tile_shapes.is_empty() {
        return Err("there is no standing place for this body, so nothing was written".into());
    }
    write_atomically(&output, |file| match format {
        Format::Glb => gltf::Document::of(&tile_shapes).write_binary(file),
        Format::Gltf => gltf::Document::of(&tile_shapes).write_text(file),
        Format::Obj => Ok(obj::write(&tile_shapes, file)?),
    })?;
    let floors = tile_shapes
        .iter()
        .flat_map(|tile| &tile.shapes)
        .filter(|(style, _)| style.primitive == Primitive::Floor);
    let count: usize = floors.map(|(_, corners)| corners.len() / 4).sum();
    note(&format!("wrote {count} rectangles in {} tiles to {}", tile_shapes.len(), output.display()));
    Ok(())
}

/// The tiles in the window that may hold something.
fn tiles(world: &World, [min, max]: Window) -> Result<Vec<TileCoord>, Failure> {
    let chunks = world.chunk_coords().into_iter().map(|at| at.blocks());
    let is_inside = |tile: &TileCoord| {
        let BlockBox { min: first, max: last } = tile.blocks(0);
        [0, 2].into_iter().all(|i| {
            f64::from(first[i]) <= max[i] && min[i] < f64::from(last[i] + 1) && first[i].abs() <= MAX_XZ
        })
    };
    let mut tiles = BTreeSet::new();
    for bounds in chunks.chain(world.parts().iter().map(|part| part.bounds())) {
        tiles.extend(bounds.tiles(0).filter(is_inside));
        if tiles.len() > MAX_TILES {
            return Err(format!(
                "there are over {MAX_TILES} tiles to export: choose some with --min and --max"
            )
            .into());
        }
    }
    Ok(tiles.into_iter().collect())
}

fn tile_shapes(
    world: &World,
    options: &Options,
    tiles: &[TileCoord],
    window: Window,
    cache_size: usize,
) -> Result<Vec<TileShapes>, QueryError> {
    let navigator = Navigator::new(cache_size);
    let bar = progress::bar("building tiles", tiles.len());
    let shapes_of = |&at: &TileCoord| {
        let outline = navigator.pathfinder(world, options, Limits::default())?.outline([at.x, at.z])?;
        bar.inc(1);
        Ok(TileShapes::new(at, &outline, window))
    };
    let mut tile_shapes: Vec<TileShapes> =
        tiles.par_iter().map(shapes_of).collect::<Result<_, QueryError>>()?;
    tile_shapes.retain(|tile| !tile.shapes.is_empty());
    Ok(tile_shapes)
}
