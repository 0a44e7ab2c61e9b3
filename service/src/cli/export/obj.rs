//! Wavefront OBJ: one group for each label and each kind of move, in the world's coordinates.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::shapes::{Form, Piece};

pub fn write(pieces: &[Piece], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "# A navmesh from voxnav. One unit is one block, and y is up.\no navmesh")?;
    let looks: BTreeSet<_> = pieces.iter().flat_map(|piece| piece.shapes.keys()).collect();
    let mut written = 0usize;
    for look in looks {
        let (prefix, element, corners) =
            if look.form == Form::Floor { ("floor", 'f', 4) } else { ("move", 'l', 2) };
        // A name ends at a space or a line's end, and OBJ has no escapes.
        writeln!(out, "g {prefix}_{}", look.name.replace(|c: char| !c.is_alphanumeric(), "_"))?;
        for (origin, points) in
            pieces.iter().filter_map(|piece| Some((piece.origin(), piece.shapes.get(look)?)))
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
