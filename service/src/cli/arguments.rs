//! The arguments that several subcommands take: a world and a position.

use std::path::Path;

use navmesh_world::World;

use super::progress;
use crate::error::Failure;
use crate::repro::file::Repro;
use crate::wire::position::Position;
use crate::worlds::DEMO;

/// Opens a WORLD argument. `demo` is the built-in world, unless a file has that name.
pub fn open_world(path: &Path) -> Result<World, Failure> {
    if path == Path::new(DEMO) && !path.exists() {
        return Ok(voxnav_fixtures::demo_world());
    }
    if let Some((_, world)) = Repro::open(path)? {
        return Ok(world);
    }
    let _spinner = progress::spinner(format!("opening {}", path.display()));
    Ok(World::open(path)?)
}

/// Parses `X,Y,Z`, also with spaces, slashes or brackets, as a game or an answer shows it.
pub fn position(text: &str) -> Result<Position, &'static str> {
    let numbers =
        text.trim().trim_matches(['[', ']', '(', ')']).split([',', ' ', '/']).filter(|part| !part.is_empty());
    let numbers = numbers.map(str::parse).collect::<Result<Vec<f64>, _>>().ok();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .map(Position)
        .ok_or("give three numbers, such as 0.5,64,-12")
}
