//! The command line. A subcommand is a file with its flags and a `run`, and a line in each list below.

pub mod explain;
pub mod export;
pub mod find;
pub mod healthcheck;
pub mod inspect;
pub mod map;
pub mod output;
pub mod progress;
pub mod repro;
pub mod serve;
pub mod spawns;
pub mod trip;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use navmesh_world::World;

use crate::wire::position::Position;

/// Why a command failed, in words for its user.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The name of the built-in world.
pub const DEMO: &str = "demo";

/// A navmesh sidecar for voxel worlds
#[derive(Parser)]
#[command(name = "voxnav", version, max_term_width = 110)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Answer over HTTP
    Serve(Box<serve::Flags>),
    /// Print one path as JSON, and draw it if asked
    Find(Box<find::Flags>),
    /// Print why a trip fails, and the options that would let the body through
    Explain(Box<trip::TripFlags>),
    /// Write one trip and the blocks that it needs to a small file, which find replays
    Repro(Box<repro::Flags>),
    /// Write a navmesh as glTF or OBJ
    Export(Box<export::Flags>),
    /// Check the heights in a spawn file, and list the entries that need a look
    Spawns(spawns::Flags),
    /// Describe a world's file
    Inspect(inspect::Flags),
    /// Exit with 0 if a running server is ready
    Healthcheck(healthcheck::Flags),
}

pub fn main() -> ExitCode {
    let outcome = match CommandLine::parse().command {
        Command::Serve(flags) => serve::run(*flags),
        Command::Find(flags) => find::run(*flags),
        Command::Explain(flags) => explain::run(*flags),
        Command::Repro(flags) => repro::run(*flags),
        Command::Export(flags) => export::run(*flags),
        Command::Spawns(flags) => spawns::run(&flags),
        Command::Inspect(flags) => inspect::run(&flags),
        Command::Healthcheck(flags) => healthcheck::run(&flags),
    };
    outcome.map_or_else(
        |failure| {
            note(&format!("error: {failure}"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Opens a WORLD argument. `demo` is the built-in world, unless a file has that name.
fn open_world(path: &Path) -> Result<World, Failure> {
    if path == Path::new(DEMO) && !path.exists() {
        return Ok(voxnav_fixtures::demo_world());
    }
    if let Some((_, world)) = crate::repro::file::Repro::open(path)? {
        return Ok(world);
    }
    let _spinner = progress::spinner(format!("opening {}", path.display()));
    Ok(World::open(path)?)
}

/// Parses `X,Y,Z`, also with spaces or brackets, as a game or an answer shows it.
fn position(text: &str) -> Result<Position, &'static str> {
    let numbers =
        text.trim().trim_matches(['[', ']', '(', ')']).split([',', ' ']).filter(|part| !part.is_empty());
    let numbers = numbers.map(str::parse).collect::<Result<Vec<f64>, _>>().ok();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .map(Position)
        .ok_or("give three numbers, such as 0.5,64,-12")
}

/// Writes a line to standard output. A reader that has gone, such as `header`, is no failure.
fn print(line: &str) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, if that is open.
fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Tells of the damage that has been found in a world's file.
fn note_warnings(world: &World) {
    world.take_warnings().iter().for_each(|warning| note(&format!("warning: {warning}")));
}
