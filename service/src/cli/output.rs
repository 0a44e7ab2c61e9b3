//! Writes a command's output file, atomically and never over its input.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use navmesh_world::World;

use crate::error::Failure;

/// Refuses to write over the world's own file.
pub fn check_output(path: &Path, world: &World) -> Result<(), Failure> {
    match (path.canonicalize(), world.path().map(Path::canonicalize)) {
        (Ok(output), Some(Ok(input))) if output == input => {
            Err(format!("{} is the world's own file: give another --output", path.display()).into())
        }
        _ => Ok(()),
    }
}

/// Puts the file in place only once `fill` has written all of it, so that a failure leaves the old one.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    // A device or a pipe cannot be replaced.
    let is_special = fs::symlink_metadata(path).is_ok_and(|found| !found.is_file());
    let partial = if is_special {
        path.into()
    } else {
        path.with_added_extension(format!("{}.part", std::process::id()))
    };
    let refused = |error| format!("cannot write {}: {error}", path.display());
    let mut file = BufWriter::new(File::create(&partial).map_err(refused)?);
    let written = fill(&mut file).and_then(|()| Ok(file.flush().map_err(refused)?));
    drop(file);
    if is_special {
        return written;
    }
    written
        .and_then(|()| Ok(fs::rename(&partial, path).map_err(refused)?))
        .inspect_err(|_| drop(fs::remove_file(&partial)))
}
