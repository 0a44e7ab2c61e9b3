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

fn main() -> std::process::ExitCode {
    cli::main()
}
