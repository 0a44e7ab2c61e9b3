//! Writing to standard output and standard error. Unlike `println!`, these do not panic on a closed pipe.

use std::io::{self, Write};

use navmesh_world::World;

use crate::error::Failure;

/// Writes a line to standard output. A reader that has gone, such as `header`, is no failure.
pub fn print(line: &str) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, if that is open.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Tells of the damage that has been found in a world's file.
pub fn note_warnings(world: &World) {
    world.take_warnings().iter().for_each(|warning| note(&format!("warning: {warning}")));
}
