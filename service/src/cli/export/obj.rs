//! Wavefront OBJ: one group for each label and each kind of move, in the world's coordinates.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::shapes::{Primitive, TileShapes};

pub fn write(tile_shapes: &[TileShapes], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "# A navmesh from voxnav. One unit is one block, and y is up.\no navmesh")?;
    let styles: BTreeSet<_> = tile_shapes.iter().flat_map(|tile| tile.shapes.keys()).collect();
    let mut written = 0usize;
    for style in styles {
        let (prefix, element, corners) = match style.primitive {
            Primitive::Floor => ("floor", 'f', 4),
            Primitive::Move => ("move", 'l', 2),
        };
        // A name ends at a space or a line's end, and OBJ has no escapes.
        writeln!(out, "g {prefix}_{}", style.name.replace(|c: char| !c.is_alphanumeric(), "_"))?;
        for (origin, points) in
            tile_shapes.iter().filter_map(|tile| Some((tile.origin(), tile.shapes.get(style)?)))
        {
            for shape in points.chunks(corners) {
                for point in shape {
                    let [x, y, z] =
                        [0, 1, 2].map(|i| ((origin[i] + f64::from(point[i])) * 1e4).round() / 1e4);
                    writeln!(out, "v {x} {y} {z}")?;
                }
                write!(out, "{element}")?;
                (1..=corners).try_for_each(|corner| write!(out, " {}", written + corner))?;
                writeln!(out)?;
                written += corners;
            }
        }
    }
    Ok(())
}
