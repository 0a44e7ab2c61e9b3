//! A lean HTTP client on one thread, since it shares the machine with the server.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper::{Method, Request, header};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

/// Under the usual limit of 1,024 open files. A request that waits for a connection counts as that much late.
const MAX_CONNECTIONS: usize = 900;
const TIMEOUT: Duration = Duration::from_secs(120);

/// A request to a route of the world.
#[derive(Clone)]
pub struct Call {
    pub method: Method,
    pub route: String,
    pub body: Bytes,
}

impl Call {
    pub fn post(route: &str, body: &Value) -> Self {
        Self { method: Method::POST, route: route.to_owned(), body: body.to_string().into() }
    }

    pub fn bare(method: Method, route: &str) -> Self {
        Self { method, route: route.to_owned(), body: Bytes::new() }
    }
}

pub struct Answer {
    pub status: u16,
    pub has_retry_after: bool,
    pub body: Bytes,
    /// When the request should have been sent.
    pub due: Instant,
    pub arrived: Instant,
}

impl Answer {
    pub fn latency(&self) -> Duration {
        self.arrived - self.due
    }

    pub fn is_ok(&self) -> bool {
        self.status / 100 == 2
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self.status, 429 | 503)
    }

    pub fn json(&self) -> Result<Value> {
        ensure!(self.is_ok(), "the server answers {}: {}", self.status, String::from_utf8_lossy(&self.body));
        Ok(serde_json::from_slice(&self.body)?)
    }

    /// How often a piece of text occurs. It is far cheaper than parsing.
    pub fn occurrences(&self, text: &str) -> usize {
        str::from_utf8(&self.body).map_or(0, |body| body.matches(text).count())
    }
}

/// Kept-alive connections to one server.
struct Pool {
    address: SocketAddr,
    host: String,
    prefix: String,
    idle: Mutex<Vec<SendRequest<Full<Bytes>>>>,
    connections_left: Semaphore,
}

impl Pool {
    async fn send(&self, call: Call, due: Instant) -> Result<Answer> {
        let answer = tokio::time::timeout(TIMEOUT, self.exchange(call, due)).await;
        answer.context("the server does not answer")?
    }

    async fn exchange(&self, call: Call, due: Instant) -> Result<Answer> {
        let _permit = self.connections_left.acquire().await?;
        let mut connection = self.connection().await?;
        let request = Request::builder()
            .method(call.method)
            .uri(format!("{}{}", self.prefix, call.route))
            .header(header::HOST, &self.host)
            .body(Full::new(call.body))?;
        let (head, body) = connection.send_request(request).await?.into_parts();
        let body = body.collect().await?.to_bytes();
        let arrived = Instant::now();
        self.idle.lock().push(connection);
        let has_retry_after = head.headers.contains_key(header::RETRY_AFTER);
        Ok(Answer { status: head.status.as_u16(), has_retry_after, body, due, arrived })
    }

    async fn connection(&self) -> Result<SendRequest<Full<Bytes>>> {
        let take_idle = || self.idle.lock().pop();
        while let Some(mut connection) = take_idle() {
            if connection.ready().await.is_ok() {
                return Ok(connection);
            }
        }
        let stream = TcpStream::connect(self.address).await?;
        stream.set_nodelay(true)?;
        let (connection, driver) = handshake(TokioIo::new(stream)).await?;
        tokio::spawn(driver);
        Ok(connection)
    }
}

pub struct Client {
    runtime: Runtime,
    pool: Arc<Pool>,
}

impl Client {
    /// `prefix` goes before every route.
    pub fn new(address: SocketAddr, prefix: &str) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let host = address.to_string();
        let prefix = prefix.to_owned();
        let connections_left = Semaphore::new(MAX_CONNECTIONS);
        Ok(Self {
            runtime,
            pool: Arc::new(Pool { address, host, prefix, idle: Mutex::default(), connections_left }),
        })
    }

    pub fn ask(&self, call: Call) -> Result<Answer> {
        self.runtime.block_on(self.pool.send(call, Instant::now()))
    }

    /// Posts, and insists on success.
    pub fn call(&self, route: &str, body: &Value) -> Result<Value> {
        self.ask(Call::post(route, body))?.json().with_context(|| format!("POST {route}"))
    }

    /// An open loop: sends each call at its time after the start, whatever the answers do, and keeps what `summarize`
    /// makes of each answer. The calls come in order of time; the next is made while waiting for it.
    pub fn open_loop<T: Send + 'static>(
        &self,
        calls: impl Iterator<Item = (Duration, Call)>,
        summarize: fn(Answer) -> Result<T>,
    ) -> Result<Vec<T>> {
        let start = Instant::now() + Duration::from_millis(20);
        let send = |(after, call): (Duration, Call)| {
            let pool = self.pool.clone();
            let due = start + after;
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            self.runtime.spawn(async move { summarize(pool.send(call, due).await?) })
        };
        self.join(calls.map(send).collect())
    }

    /// A closed loop: keeps `connections` requests in flight, going round `calls`. Returns the answers a second.
    pub fn closed_loop(&self, calls: &[Call], connections: usize, duration: Duration) -> Result<f64> {
        let calls: Arc<[Call]> = calls.into();
        let start = Instant::now();
        let worker = |first: usize| {
            let pool = self.pool.clone();
            let calls = calls.clone();
            self.runtime.spawn(async move {
                let mut answered = 0;
                while start.elapsed() < duration {
                    let call = calls[(first + answered * connections) % calls.len()].clone();
                    let answer = pool.send(call, start).await?;
                    if !answer.is_ok() {
                        answer.json()?;
                    }
                    answered += 1;
                }
                Ok(answered)
            })
        };
        let answered: usize = self.join((0..connections).map(worker).collect())?.into_iter().sum();
        Ok(answered as f64 / start.elapsed().as_secs_f64())
    }

    fn join<T>(&self, tasks: Vec<JoinHandle<Result<T>>>) -> Result<Vec<T>> {
        tasks.into_iter().map(|task| self.runtime.block_on(task)?).collect()
    }
}

/// The times of `rate` events a second, for `duration`.
pub fn at_rate(rate: f64, duration: Duration) -> impl Iterator<Item = Duration> {
    (0..)
        .map(move |beat| Duration::from_secs_f64(f64::from(beat) / rate))
        .take_while(move |&at| at < duration)
}
