//! The `voxnav` binary: a command line and an HTTP server over the navmesh libraries.
//!
//! Each module imports only from those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `error`, `config`, `metrics`, `random` | errors, the server's limits, Prometheus metrics and random ids |
//! | `wire` | decoding and encoding bodies |
//! | `scheduler` | the queues and threads for work that takes long |
//! | `http` | transport: sockets, middleware, routing and OpenAPI. It knows nothing of worlds |
//! | `storage` | the write-ahead log, on disk or in Valkey |
//! | `worlds` | the hosted worlds: their writers, watched paths and crowds |
//! | `repro` | files that hold one query and the blocks that it needs |
//! | `demo` | the small game that `--demo-agents` plays in the built-in world |
//! | `app` | the state that all requests share |
//! | `api` | the routes and the queries |
//! | `viewer` | the web page at `/`, and its private routes |
//! | `cli` | the subcommands, of which `serve` puts all of the above together |

mod api;
mod app;
mod cli;
mod config;
mod demo;
mod error;
mod http;
mod metrics;
mod random;
mod repro;
mod scheduler;
mod storage;
mod viewer;
mod wire;
mod worlds;

/// Tiles are allocated on one thread and freed on another. With glibc's per-thread
/// arenas, a server then held twice the memory that it used.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
