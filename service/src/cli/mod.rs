//! The command line. A subcommand is a file with its flags and a `run`, and a line in each list below.

mod arguments;
mod console;
mod explain;
mod export;
mod find;
mod healthcheck;
mod inspect;
mod map;
mod output;
mod progress;
mod repro;
mod serve;
mod serve_help;
mod spawns;
mod trip;
mod world_flag;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::console::note;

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
    let matches = CommandLine::command()
        .mut_subcommands(|command| match command.get_name() {
            "serve" => serve_help::by_topic(command),
            _ => command,
        })
        .get_matches();
    let line = CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match line.command {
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
