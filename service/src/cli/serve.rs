//! `voxnav serve`: puts the server together, loads the worlds, and answers until a signal stops it.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::LazyLock;
use std::time::Duration;

use clap::Args;
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use navmesh_query::Navigator;
use tokio::sync::oneshot;

use super::arguments::open_world;
use super::console::print;
use super::world_flag::{NamedFile, named_files};
use crate::api::call::Route;
use crate::api::{examples, routes};
use crate::app::App;
use crate::config::ServerLimits;
use crate::demo::DemoGame;
use crate::error::Failure;
use crate::http::access::{Access, AccessFlags};
use crate::http::logging::{LoggingFlags, RequestLog};
use crate::http::state::HttpState;
use crate::http::{openapi, server};
use crate::metrics::Metrics;
use crate::scheduler::Scheduler;
use crate::storage::flags::StorageFlags;
use crate::viewer;
use crate::worlds::DEMO;
use crate::worlds::registry::WorldRegistry;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7450";
/// How long work that nobody waits for any more, such as a queued write, may hold up the exit.
const EXIT_GRACE: Duration = Duration::from_secs(5);
const MAX_THREADS: u64 = 1024;
/// Sent for a write past `ulimit -f`. Caught, it leaves that write to fail as on a full disk.
#[cfg(target_os = "linux")]
const SIGXFSZ: i32 = 25;

#[derive(Args)]
pub struct Flags {
    /// The address and port to answer on; port 0 picks a free one
    #[arg(long, env = "VOXNAV_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS, value_parser = address)]
    listen: SocketAddr,
    /// Serve a save folder or a file, under NAME or else its own name; may be repeated. With no world at all, "demo" is served
    #[arg(long, env = "VOXNAV_WORLD", value_name = "[NAME=]PATH")]
    world: Vec<String>,
    /// Serve "demo" with villagers and animals that go about their day, to watch in the viewer
    #[arg(long, env = "VOXNAV_DEMO_AGENTS", value_parser = BoolishValueParser::new(), conflicts_with = "log")]
    demo_agents: bool,
    /// The threads that answer requests, and as many for building tiles and moving agents [default: one for each core]
    #[arg(long, env = "VOXNAV_THREADS", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS))]
    threads: Option<usize>,
    #[command(flatten)]
    storage: StorageFlags,
    #[command(flatten)]
    access: AccessFlags,
    #[command(flatten)]
    request_log: LoggingFlags,
    #[command(flatten)]
    limits: ServerLimits,
}

pub fn address(text: &str) -> Result<SocketAddr, String> {
    let found =
        text.to_socket_addrs().map_err(|error| format!("{error}; give one such as {DEFAULT_ADDRESS}"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "that name has no address".into())
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    if let Some(threads) = flags.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
        runtime.worker_threads(threads);
    }
    let runtime = runtime.thread_name("voxnav").enable_all().build()?;
    let outcome = runtime.block_on(serve(flags));
    runtime.shutdown_timeout(EXIT_GRACE);
    outcome
}

async fn serve(flags: Flags) -> Result<(), Failure> {
    let Flags { listen, world, demo_agents, storage, access, request_log, limits, .. } = flags;
    let files = named_files(&world)?;
    let access = Access::new(access, listen)?;
    let request_log = RequestLog::start(&request_log);
    let navigator = Navigator::new(limits.cache_size);
    #[cfg(target_os = "linux")]
    let _survives = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(SIGXFSZ))?;
    let mut worlds = WorldRegistry::new(&limits, &navigator, &storage)?;
    worlds.always_serves_demo = demo_agents;
    for NamedFile { name, path } in files {
        worlds.add_world(&name, open_world(&path)?)?;
        tracing::info!(world = name, path = ?path, "opened");
    }
    worlds.start()?;
    let demo = match demo_agents {
        true => Some(DemoGame::start(worlds.get(DEMO)?, navigator.clone()).await?),
        false => None,
    };
    let scheduler: &Scheduler = Box::leak(Box::new(Scheduler::new(&limits)?));
    let metrics: &Metrics = Box::leak(Box::new(Metrics::new()?));
    let app: &App = Box::leak(Box::new(App {
        http: HttpState::new(&limits, access, request_log, metrics, &scheduler.bulk),
        openapi: LazyLock::new(|| {
            format!("{:#}\n", examples::add_to(openapi::document(&all_routes()))).into()
        }),
        limits,
        navigator,
        worlds,
        scheduler,
        metrics,
        demo,
    }));

    let mut signals = Signals::new()?;
    let listener =
        server::bind(listen).map_err(|error| format!("cannot listen on {listen}: {error} (--listen)"))?;
    let address = listener.local_addr()?;
    let serving = tokio::spawn(server::serve(&app.http, app, listener, all_routes()));
    tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "listening");
    print(&format!("listening on http://{address}"))?;
    #[cfg(target_os = "linux")]
    tokio::spawn(notify_systemd(app));

    tokio::select! {
        () = signals.next() => {}
        Ok(Err(failure)) = follow_log(app)? => return Err(failure),
    }
    tracing::info!("stopping");
    app.http.stop();
    app.worlds.all().iter().for_each(|hosted| hosted.runtime.close());
    tokio::select! {
        served = serving => served?,
        () = signals.next() => tracing::warn!("told again to stop: cutting off unfinished requests"),
    }
    app.worlds.close();
    Ok(())
}

fn all_routes() -> Vec<Route> {
    routes::all().into_iter().chain(viewer::routes()).collect()
}

/// Tells systemd, if that started this process, once the worlds are loaded. A replica may wait for its log.
#[cfg(target_os = "linux")]
async fn notify_systemd(app: &App) {
    while app.worlds.check_started().is_err() {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    if let Err(error) = sd_notify::notify(&[sd_notify::NotifyState::Ready]) {
        tracing::warn!(%error, "cannot tell systemd that the server is ready");
    }
}

/// A replica follows its log on a thread that the exit does not wait for.
fn follow_log(app: &'static App) -> std::io::Result<oneshot::Receiver<Result<(), Failure>>> {
    let (tell, ended) = oneshot::channel();
    let runtime = tokio::runtime::Handle::current();
    std::thread::Builder::new().name("follower".into()).spawn(move || {
        let _runtime = runtime.enter();
        drop(tell.send(app.worlds.follow_log()));
    })?;
    Ok(ended)
}

/// SIGTERM and SIGINT, or Ctrl-C on Windows.
struct Signals {
    #[cfg(unix)]
    both: [tokio::signal::unix::Signal; 2],
}

impl Signals {
    fn new() -> std::io::Result<Self> {
        #[cfg(unix)]
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self {
            #[cfg(unix)]
            both: [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?],
        })
    }

    async fn next(&mut self) {
        #[cfg(unix)]
        {
            let [terminate, interrupt] = &mut self.both;
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        }
        #[cfg(not(unix))]
        let _ = tokio::signal::ctrl_c().await;
    }
}
