//! Accepting connections, within their limit, until the server stops.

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
use crate::app::App;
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

/// Answers until `app.stopping` turns true, and then until the requests in progress end or their time is up.
pub async fn serve(app: &'static App, listener: TcpListener, routes: Vec<Route>) {
    let limit = app.limits.max_connections;
    if rlimit::increase_nofile_limit(limit as u64 + 4096)
        .is_ok_and(|files| files < (limit + MAX_REFUSALS) as u64)
    {
        tracing::warn!(limit, "the limit on open files is below --max-connections; raise it with ulimit -n");
    }
    let router = middleware::router(app, routes);
    let (slots, refusals) = (Arc::new(Semaphore::new(limit)), Arc::new(Semaphore::new(MAX_REFUSALS)));
    let mut stopped = pin!(app.stopped());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stopped => break,
        };
        match accepted {
            Ok((stream, _)) => match slots.clone().try_acquire_owned() {
                Ok(slot) => {
                    let serving = serve_connection(app, router.clone(), stream);
                    tokio::spawn(async move { (serving.await, slot).0 });
                }
                Err(_) => {
                    app.metrics.refused_connections.inc();
                    if let Ok(slot) = refusals.clone().try_acquire_owned() {
                        tokio::spawn(async move { (refuse(app, stream).await.ok(), slot).0 });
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
    if tokio::time::timeout(app.limits.shutdown_timeout, slots.acquire_many(limit as u32)).await.is_err() {
        tracing::warn!(
            connections = limit - slots.available_permits().min(limit),
            "cutting off unfinished requests"
        );
    }
}

async fn serve_connection(app: &'static App, router: Router, stream: TcpStream) {
    // Without this, an answer in two segments waits 40 ms for an acknowledgement.
    stream.set_nodelay(true).ok();
    let service = service_fn(move |mut request| {
        middleware::override_method(&mut request);
        router.clone().call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(app.limits.idle_timeout)
        .max_buf_size(READ_BUFFER_BYTES)
        .serve_connection(TokioIo::new(Socket::new(app, stream)), service);
    let mut connection = pin!(connection);
    app.metrics.connections.inc();
    let ended = tokio::select! {
        biased;
        ended = &mut connection => ended,
        () = app.stopped() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    app.metrics.connections.dec();
    if let Err(error) = ended {
        tracing::debug!(%error, "a connection ended early");
    }
}

async fn refuse(app: &'static App, stream: TcpStream) -> io::Result<()> {
    let limit = app.limits.max_connections;
    let problem = Problem::new(Code::Busy, format!("all {limit} connections are in use (--max-connections)"));
    let body = Format::Json.encode(&problem).unwrap_or_default();
    let head = format!(
        "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/problem+json\r\n\
         content-length: {}\r\nretry-after: 1\r\nconnection: close\r\n\r\n",
        body.len()
    );
    let mut socket = Socket::new(app, stream);
    socket.write_all(&[head.as_bytes(), &body].concat()).await?;
    socket.shutdown().await
}
