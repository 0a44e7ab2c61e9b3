//! `voxnav serve`: puts the server together, loads the worlds, and answers until a signal stops it.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use clap::Args;
use navmesh_query::Navigator;
use tokio::sync::oneshot;

use super::arguments::open_world;
use super::console::print;
use crate::api::call::Route;
use crate::api::routes;
use crate::app::App;
use crate::config::ServerLimits;
use crate::error::{Failure, excerpt};
use crate::http::access::{Access, AccessFlags};
use crate::http::logging::{LoggingFlags, RequestLog};
use crate::http::state::HttpState;
use crate::http::{openapi, server};
use crate::metrics::Metrics;
use crate::scheduler::Scheduler;
use crate::storage::flags::StorageFlags;
use crate::viewer;
use crate::worlds::registry::WorldRegistry;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7450";
/// How long work that nobody waits for any more, such as a queued write, may hold up the exit.
const EXIT_GRACE: Duration = Duration::from_secs(5);
/// Sent for a write past `ulimit -f`. Caught, it leaves that write to fail as on a full disk.
#[cfg(target_os = "linux")]
const SIGXFSZ: i32 = 25;

#[derive(Args)]
pub struct Flags {
    /// The address and port to answer on; port 0 picks a free one
    #[arg(long, env = "VOXNAV_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS, value_parser = address)]
    listen: SocketAddr,
    /// Serve a save folder or a file under a name; may be repeated. With no world at all, "demo" is served
    #[arg(long, env = "VOXNAV_WORLD", value_name = "NAME=PATH")]
    world: Vec<String>,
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
    let runtime = tokio::runtime::Builder::new_multi_thread().thread_name("voxnav").enable_all().build()?;
    let outcome = runtime.block_on(serve(flags));
    runtime.shutdown_timeout(EXIT_GRACE);
    outcome
}

async fn serve(Flags { listen, world, storage, access, request_log, limits }: Flags) -> Result<(), Failure> {
    let files = named_files(&world)?;
    let access = Access::new(access, listen)?;
    let request_log = RequestLog::start(&request_log);
    let navigator = Navigator::new(limits.cache_size);
    #[cfg(target_os = "linux")]
    let _survives = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(SIGXFSZ))?;
    let worlds = WorldRegistry::new(&limits, &navigator, &storage)?;
    for (name, path) in files {
        worlds.add_world(&name, open_world(&path)?)?;
        tracing::info!(world = name, path = ?path, "opened");
    }
    worlds.start()?;
    let scheduler: &Scheduler = Box::leak(Box::new(Scheduler::new(&limits)?));
    let metrics: &Metrics = Box::leak(Box::new(Metrics::new()?));
    let app: &App = Box::leak(Box::new(App {
        http: HttpState::new(&limits, access, request_log, metrics, &scheduler.bulk),
        openapi: LazyLock::new(|| format!("{:#}\n", openapi::document(&all_routes())).into()),
        limits,
        navigator,
        worlds,
        scheduler,
        metrics,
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

/// Reads `--world`. One value may hold several, with commas between, as the variable must; a comma that no
/// `NAME=` follows is part of a path.
fn named_files(values: &[String]) -> Result<Vec<(String, PathBuf)>, Failure> {
    let mut files: Vec<(String, String)> = Vec::new();
    for value in values.iter().filter(|value| !value.is_empty()) {
        for (index, piece) in value.split(',').enumerate() {
            match (piece.split_once('=').filter(|(name, _)| !name.contains(['/', '\\'])), files.last_mut()) {
                (Some((name, path)), _) => files.push((name.trim().into(), path.into())),
                (None, Some((_, path))) if index > 0 => path.extend([",", piece]),
                (None, _) => {
                    return Err(format!("--world is {}, but must be NAME=PATH", excerpt(value)).into());
                }
            }
        }
    }
    for (index, (name, _)) in files.iter().enumerate() {
        if files[..index].iter().any(|(earlier, _)| earlier == name) {
            return Err(format!("--world names {} twice", excerpt(name)).into());
        }
    }
    Ok(files.into_iter().map(|(name, path)| (name, path.into())).collect())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_parts_worlds_only_before_a_name() {
        let files = named_files(&["a=/saves/Home, sweet home,b=x.map".into(), "c=/d/k=v".into()]).unwrap();
        let wanted = [("a", "/saves/Home, sweet home"), ("b", "x.map"), ("c", "/d/k=v")];
        assert_eq!(files, wanted.map(|(name, path)| (name.to_owned(), PathBuf::from(path))));
        assert!(named_files(&["/saves/home".into()]).is_err());
        assert!(named_files(&["a=x,a=y".into()]).is_err());
    }
}
