//! The listener: accepts connections up to `--max-connections`, serves HTTP/1.1 on each, and shuts down
//! gracefully.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tower_service::Service;

use super::middleware;
use super::route::Route;
use super::socket::Socket;
use super::state::HttpState;
use crate::error::{Code, Problem};
use crate::wire::Format;

/// How many connections over the limit may be in the middle of being told so. More are just closed.
const MAX_REFUSALS: usize = 64;
/// Bounds a request's headers, and a connection's read buffer.
const READ_BUFFER_BYTES: usize = 128 * 1024;

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // A restart must not wait for the last run's connections. On Windows this flag would share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(4096)
}

/// Answers until [`HttpState::stop`], and then until the requests in progress end or their time is up.
pub async fn serve<S: Sync>(
    http: &'static HttpState,
    app: &'static S,
    listener: TcpListener,
    routes: Vec<Route<S>>,
) {
    let limit = http.limits.max_connections;
    if rlimit::increase_nofile_limit(limit as u64 + 4096)
        .is_ok_and(|files| files < (limit + MAX_REFUSALS) as u64)
    {
        tracing::warn!(limit, "the limit on open files is below --max-connections; raise it with ulimit -n");
    }
    let router = middleware::router(http, app, routes);
    let slots = Arc::new(Semaphore::new(limit));
    let refusals = Arc::new(Semaphore::new(MAX_REFUSALS));
    let mut stopped = pin!(http.stopped());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stopped => break,
        };
        match accepted {
            Ok((stream, _)) => match slots.clone().try_acquire_owned() {
                Ok(slot) => {
                    let serving = serve_connection(http, router.clone(), stream);
                    tokio::spawn(async move {
                        serving.await;
                        drop(slot);
                    });
                }
                Err(_) => {
                    http.metrics.refused_connections.inc();
                    if let Ok(slot) = refusals.clone().try_acquire_owned() {
                        tokio::spawn(async move {
                            refuse(http, stream).await.ok();
                            drop(slot);
                        });
                    }
                }
            },
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        }
    }
    drop(listener);
    if tokio::time::timeout(http.limits.shutdown_timeout, slots.acquire_many(limit as u32)).await.is_err() {
        tracing::warn!(
            connections = limit - slots.available_permits().min(limit),
            "cutting off unfinished requests"
        );
    }
}

async fn serve_connection(http: &'static HttpState, router: Router, stream: TcpStream) {
    // Without this, an answer in two segments waits 40 ms for an acknowledgement.
    stream.set_nodelay(true).ok();
    let service = service_fn(move |mut request| {
        middleware::override_method(&mut request);
        router.clone().call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(http.limits.idle_timeout)
        .max_buf_size(READ_BUFFER_BYTES)
        .serve_connection(TokioIo::new(Socket::new(http, stream)), service);
    let mut connection = pin!(connection);
    http.metrics.connections.inc();
    let ended = tokio::select! {
        biased;
        ended = &mut connection => ended,
        () = http.stopped() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    http.metrics.connections.dec();
    if let Err(error) = ended {
        tracing::debug!(%error, "a connection ended early");
    }
}

/// Answers a connection over the limit with 503, without reading its request.
async fn refuse(http: &'static HttpState, stream: TcpStream) -> io::Result<()> {
    let limit = http.limits.max_connections;
    let problem = Problem::new(Code::Busy, format!("all {limit} connections are in use (--max-connections)"));
    let body = Format::Json.encode(&problem).unwrap_or_default();
    let head = format!(
        "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/problem+json\r\n\
         content-length: {}\r\nretry-after: 1\r\nconnection: close\r\n\r\n",
        body.len()
    );
    let mut socket = Socket::new(http, stream);
    socket.write_all(&[head.as_bytes(), &body].concat()).await?;
    socket.shutdown().await
}
