//! The `voxnav` binary: a command line and an HTTP server over the navmesh libraries.

mod app;
mod cli;
mod colours;
mod http;
mod living;
mod metrics;
mod problem;
mod query;
mod repro;
mod routes;
mod settings;
mod store;
mod viewer;
mod wire;
mod work;

/// Threads pass tiles and drafts to each other. With glibc's arenas, a server then held twice what it used.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
