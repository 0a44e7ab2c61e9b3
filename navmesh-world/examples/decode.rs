//! Opens a file, decodes all of it on one thread, and says what that took:
//! `cargo run --release -p navmesh-world --example decode -- WORLD`.

use std::process::ExitCode;
use std::time::Instant;

use navmesh_world::World;

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1) else {
        eprintln!("usage: decode WORLD");
        return ExitCode::from(2);
    };
    let start = Instant::now();
    let world = match World::open(path) {
        Ok(world) => world,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let opening = start.elapsed();
    let start = Instant::now();
    let listed = world.chunk_coords();
    let finished = listed.iter().filter_map(|at| world.chunk(*at)).count();
    let decoding = start.elapsed();
    world.take_warnings().iter().for_each(|warning| eprintln!("{warning}"));
    let megabytes = world.decoded_bytes() as f64 / 1e6;
    println!(
        "opened in {opening:.1?}; {finished} of {} chunks decoded in {decoding:.1?} to {megabytes:.1} MB",
        listed.len()
    );
    ExitCode::SUCCESS
}
