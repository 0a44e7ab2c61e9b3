//! The Moving AI Lab's benchmark maps: grids (`.map`) and voxels (`.3dmap`).

use std::borrow::Cow;

use super::grid_builder::{BlockGrid, GridBuilder};
use super::palette;
use crate::error::quoted;

const WALL_HEIGHT: i32 = 3;

/// `None` if the bytes start as neither format.
pub(super) fn read(bytes: &[u8]) -> Option<Result<BlockGrid, String>> {
    let start = decode(&bytes[..bytes.len().min(256)]).to_ascii_lowercase();
    match start.split_whitespace().next()? {
        "type" | "height" | "width" => Some(grid(&decode(bytes))),
        "voxel" => Some(voxels(&decode(bytes))),
        _ => None,
    }
}

/// UTF-8, unless a byte-order mark says UTF-16.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines that are not blank, trimmed and numbered from 1, whether they end in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    (1..).zip(all).filter(|(_, line)| !line.is_empty())
}

fn grid(text: &str) -> Result<BlockGrid, String> {
    let mut lines = lines(text);
    let (mut height, mut width) = (None, None);
    loop {
        let (number, line) = lines.next().ok_or("its header does not end with the line \"map\"")?;
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let side = match &*key.to_ascii_lowercase() {
            "map" if value.is_empty() => break,
            "type" => continue,
            "height" if height.is_none() => &mut height,
            "width" if width.is_none() => &mut width,
            _ => {
                return Err(format!(
                    "line {number} is {}; the header is type, height, width and map",
                    quoted(line)
                ));
            }
        };
        let parsed = value.trim().parse::<u32>();
        *side =
            Some(parsed.map_err(|_| format!("line {number}: {} is not a number of cells", quoted(value)))?);
    }
    let (height, width) = height.zip(width).ok_or("its header lacks a height or a width")?;
    let size = [width.into(), (WALL_HEIGHT + 1).into(), height.into()];
    let mut builder = GridBuilder::new(size)?;
    builder.reserve(size)?;
    let stone = builder.block_id(&palette::block("stone")?)?;
    for z in 0..height as i32 {
        let (number, row) =
            lines.next().ok_or_else(|| format!("its height is {height}, and it has {z} rows"))?;
        let cells = row.chars().count();
        if cells != width as usize {
            return Err(format!("line {number} has {cells} cells, and the width is {width}"));
        }
        for (x, cell) in (0..).zip(row.chars()) {
            let top = match cell {
                '.' | 'G' | 'S' => 0,
                '@' | 'O' | 'T' | 'W' => WALL_HEIGHT,
                _ => return Err(format!("line {number}, column {}: {cell:?} is not one of .GS@OTW", x + 1)),
            };
            (0..=top).try_for_each(|y| builder.set([x, y, z], stone))?;
        }
    }
    match lines.next() {
        Some((number, _)) => Err(format!("its height is {height}, and line {number} is one row more")),
        None => Ok(builder.finish("Moving AI map", None)),
    }
}

fn voxels(text: &str) -> Result<BlockGrid, String> {
    let mut lines = lines(text);
    let size = lines.next().and_then(|(_, line)| triple(line.get("voxel".len()..)?));
    let mut builder =
        GridBuilder::new(size.ok_or("its first line is not \"voxel\" and three sizes")?.map(i64::from))?;
    let stone = builder.block_id(&palette::block("stone")?)?;
    for (number, line) in lines {
        let at =
            triple(line).ok_or_else(|| format!("line {number} is {}, not three integers", quoted(line)))?;
        builder.set(at, stone).map_err(|why| format!("line {number}: {why}"))?;
    }
    Ok(builder.finish("Moving AI voxel map", None))
}

fn triple(text: &str) -> Option<[i32; 3]> {
    let mut words = text.split_whitespace();
    let mut next = || words.next()?.parse().ok();
    Some([next()?, next()?, next()?]).filter(|_| words.next().is_none())
}
