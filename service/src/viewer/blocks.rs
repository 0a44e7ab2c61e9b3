//! The viewer's route for blocks: those of one tile and of the columns round it, with the parts and links
//! near it.

use std::collections::{BTreeMap, HashMap};

use axum::response::Response;
use navmesh_world::World;
use navmesh_world::internal::{Block, ChunkCoord, MAX_Y, MIN_Y, TileCoord, UNIT, flag};
use serde::Deserialize;
use serde_json::{Value, json};

use super::versions::version;
use super::{colours, packet};
use crate::api::call::Call;
use crate::error::Problem;

/// A tile and one column on each side, so that the page knows which faces are hidden.
const SIDE: i32 = 34;
/// These bound an answer, whatever the tile holds.
const MAX_LAYERS: i32 = 512;
const MAX_STATES: usize = 4096;
const MAX_ITEMS: usize = 2048;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TileRequest {
    tile: [i32; 2],
    /// The height that must be among the layers, if there are too many.
    y: i32,
}

pub async fn blocks(mut call: Call) -> Result<Response, Problem> {
    let TileRequest { tile, y } = call.read().await?;
    let at = super::tile(tile)?;
    let hosted = call.world().await?;
    let read = move || {
        let answer = answer(&hosted.snapshot().world, at, y.clamp(MIN_Y, MAX_Y));
        hosted.log_file_warnings();
        Ok(answer)
    };
    call.app.scheduler.searches.admit()?.run(Some(call.deadline()), read).await
}

/// A [`packet`] whose numbers are the blocks in run-length code: u16 pairs of a count and a palette index,
/// with y fastest, then x, then z.
fn answer(world: &World, at: TileCoord, near: i32) -> Response {
    let chunks: HashMap<_, _> = at.blocks(1).chunks().map(|coord| (coord, world.chunk(coord))).collect();
    let own = || at.blocks(0).chunks().map(|coord| (coord, &chunks[&coord]));
    let heights =
        || own().flat_map(|(_, chunk)| chunk).flat_map(|chunk| chunk.sections()).map(|(y, _)| y * 16);
    let (lowest, highest) =
        heights().min().zip(heights().max()).map_or((0, 0), |(low, high)| (low, high + 16));
    let bottom = ((near & !15) - MAX_LAYERS / 2).min(highest - MAX_LAYERS).max(lowest);
    let top = highest.min(bottom + MAX_LAYERS);

    let mut palette = vec![describe(Block::air())];
    let mut indices = HashMap::from([(&*Block::air().state, 0)]);
    // For each chunk: its sections from `bottom` to `top`, each with its own palette's indices in `palette`.
    let mut by_section = HashMap::new();
    let mut runs = Vec::<[u16; 2]>::new();
    let mut shifts = BTreeMap::new();
    let mut push = |count: u16, index: u16| match runs.last_mut() {
        Some([length, last]) if *last == index && *length < u16::MAX - 16 => *length += count,
        _ => runs.push([count, index]),
    };
    for (x, z) in (0..SIDE * SIDE).map(|i| (at.x * 32 - 1 + i % SIDE, at.z * 32 - 1 + i / SIDE)) {
        let coord = ChunkCoord::of_block(x, z);
        let sections = by_section.entry(coord).or_insert_with(|| {
            let numbered = |y| {
                let section = chunks[&coord].as_ref()?.section(y)?;
                let numbers = section.palette().iter().map(|block| match indices.get(&*block.state) {
                    Some(&known) => known,
                    None if palette.len() == MAX_STATES => MAX_STATES as u16 - 1,
                    None => {
                        if let Some(kind) = shift_kind(block) {
                            shifts.entry(kind).or_insert_with(|| column_shifts(block, at));
                        }
                        palette.push(describe(block));
                        *indices.entry(&block.state).or_insert(palette.len() as u16 - 1)
                    }
                });
                Some((section, numbers.collect::<Vec<u16>>()))
            };
            (bottom >> 4..top >> 4).map(numbered).collect::<Vec<_>>()
        });
        let (x, z) = ((x & 15) as usize, (z & 15) as usize);
        for section in sections.iter() {
            match section {
                Some((section, numbers)) => {
                    (0..16).for_each(|y| push(1, numbers[section.palette_index(x, y, z)]))
                }
                None => push(16, 0),
            }
        }
    }

    let part = |part: &navmesh_world::internal::PlacedPart| {
        let centre = part.centre.to_array();
        let half = part.half.to_array();
        let rotation = part.rotation.to_array();
        json!({"id": part.id, "centre": centre, "half": half, "rotation": rotation, "solid": part.solid, "label": part.label})
    };
    let link = |link: &navmesh_world::internal::Link| json!({"id": link.id, "from": link.from.to_array(), "to": link.to.to_array()});
    let head = json!({
        "version": version(world, at),
        "bottom": bottom,
        "top": top,
        "isWhole": (bottom, top) == (lowest, highest),
        "palette": palette,
        "shifts": shifts,
        "unsent": own().filter(|(_, chunk)| chunk.is_none()).map(|(at, _)| [at.x, at.z]).collect::<Vec<_>>(),
        "parts": world.parts_near(at).iter().take(MAX_ITEMS).map(|found| part(found)).collect::<Vec<_>>(),
        "links": world.links_near(at).iter().take(MAX_ITEMS).map(|found| link(found)).collect::<Vec<_>>(),
    });
    packet(&head, runs.iter().flatten().map(|number| number.to_le_bytes()).collect::<Vec<_>>().as_flattened())
}

/// Blocks of one kind are shifted alike.
fn shift_kind(block: &Block) -> Option<&'static str> {
    block.is_shifted().then_some(if block.flags & flag::STALK != 0 { "stalk" } else { "speleothem" })
}

/// A block's shift on x and z in each of a tile's own columns, with x fastest.
fn column_shifts(block: &Block, at: TileCoord) -> Vec<[f64; 2]> {
    (0..32 * 32)
        .map(|column| block.shift(at.x * 32 + column % 32, at.z * 32 + column / 32).in_blocks())
        .collect()
}

fn describe(block: &Block) -> Value {
    let boxes = block.boxes.iter().map(|cuboid| {
        [cuboid.min, cuboid.max]
            .as_flattened()
            .iter()
            .map(|&v| f64::from(v) / f64::from(UNIT))
            .collect::<Vec<_>>()
    });
    let has = |bits: u16| block.flags & bits != 0;
    json!({
        "state": block.state,
        "colour": colours::of(block),
        "boxes": boxes.collect::<Vec<_>>(),
        "shift": shift_kind(block),
        "water": has(flag::WATER),
        "lava": has(flag::LAVA),
        "matters": has(flag::HAZARD | flag::CLIMBABLE | flag::PLATFORM),
    })
}
