//! One short find a request, beside a bare axum route that echoes the same body.

use anyhow::Result;
use axum::Router;
use axum::routing::post;
use axum::serve::ListenerExt;
use bytes::Bytes;
use serde_json::json;

use super::Session;
use super::client::{Call, Client};
use super::server::{Server, WORLD};
use crate::bench_world::Pair;
use crate::findings::Unit;

const CONNECTIONS: usize = 32;
const ROUNDS: u32 = 5;

pub fn find([from, to]: Pair) -> Call {
    Call::post("/find", &json!({"from": from, "to": to}))
}

pub fn measure(session: &mut Session) -> Result<()> {
    let calls: Vec<_> = session.pairs(16, 1000, |_| true)?.into_iter().map(find).collect();
    let echo_server = Server::echo()?;
    let echo = Client::new(echo_server.address, &format!("/v1/worlds/{WORLD}"))?;
    let mut rates = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (client, rates) in [&session.client, &echo].into_iter().zip(&mut rates) {
            rates.push(client.closed_loop(&calls, CONNECTIONS, session.duration(30) / (2 * ROUNDS))?);
        }
    }
    let [finds, echoes] = rates.map(|mut rates| {
        rates.sort_by(f64::total_cmp);
        rates[rates.len() / 2]
    });
    session.findings.add("singles", "ratio", finds / echoes, Unit::Plain);
    session.findings.add("singles", "findsPerSecond", finds, Unit::Count);
    session.findings.add("singles", "echoesPerSecond", echoes, Unit::Count);
    Ok(())
}

/// Serves until it is killed.
pub fn echo() -> Result<()> {
    let router = Router::new().route("/v1/worlds/{world}/find", post(async |body: Bytes| body));
    tokio::runtime::Runtime::new()?.block_on(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        println!("listening on http://{}", listener.local_addr()?);
        Ok(axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), router).await?)
    })
}
