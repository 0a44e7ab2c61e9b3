//! The `voxnav` binary: a command line and an HTTP server over the navmesh libraries.

mod api;
mod app;
mod cli;
mod config;
mod error;
mod http;
mod metrics;
mod repro;
mod scheduler;
mod storage;
mod viewer;
mod wire;
mod worlds;

/// Threads pass tiles and drafts to each other. With glibc's arenas, a server then held twice what it used.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
