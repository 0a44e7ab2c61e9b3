//! Writers that remember what was acknowledged, and the audit of a server against that.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::Request;

/// Each write puts a block at the first two of these and a part at the last, all in different chunks.
const PLACES: [usize; 3] = [0, 100, 200];
/// Writes in one audit's batch.
const PAGE: usize = 1000;

/// One writer's writes, in a world whose missing chunks are air.
pub struct Ledger {
    world: String,
    writer: usize,
    /// The revision of each write that was acknowledged.
    pub writes: Vec<Option<u64>>,
    /// Whether each audited write was there.
    found: Vec<bool>,
}

impl Ledger {
    /// `writer` is under 50, and tells writers in one world apart.
    pub fn new(world: &str, writer: usize) -> Self {
        Self { world: world.into(), writer, writes: Vec::new(), found: Vec::new() }
    }

    fn column(&self, index: usize, place: usize) -> (usize, usize) {
        (index, place + 2 * self.writer)
    }

    /// Gives whether the write was acknowledged.
    pub fn write(&mut self, address: &str) -> bool {
        let Ok(stream) = TcpStream::connect(address) else { return false };
        let [first, second, (x, z)] = PLACES.map(|place| self.column(self.writes.len(), place));
        let body = json!({
            "edits": ([first, second].map(|(x, z)| json!({"at": [x, 0, z], "block": "stone"}))),
            "parts": {format!("{x},{z}"): {"position": [x as f64 + 0.5, 0.5, z as f64 + 0.5], "size": [0.5, 1, 0.5]}},
        });
        let answer = post(stream, &format!("/v1/worlds/{}/batch?stateless=1", self.world), &body.to_string());
        self.writes.push(answer.and_then(|answer| answer["revision"].as_u64()));
        self.writes.last().is_some_and(Option::is_some)
    }

    pub fn write_until(&mut self, address: &str, stop: &AtomicBool) {
        while !stop.load(Ordering::Relaxed) {
            if !self.write(address) {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    }

    pub fn acknowledged(&self) -> impl Iterator<Item = u64> {
        self.writes.iter().flatten().copied()
    }

    /// Checks the writes from `first` on: each is whole or absent, is there if it was acknowledged, and is as
    /// an earlier audit found it. Gives how many of all the writes are there.
    #[track_caller]
    pub fn audit(&mut self, address: &str, first: usize, min_revision: u64) -> usize {
        for start in (first..self.writes.len()).step_by(PAGE) {
            let page = start..self.writes.len().min(start + PAGE);
            let ray = |(x, z): (usize, usize)| {
                let (x, z) = (x as f64 + 0.5, z as f64 + 0.5);
                json!({"op": "lineOfSight", "from": [x, 2, z], "to": [x, -1, z]})
            };
            let rays: Vec<_> =
                page.clone().flat_map(|index| PLACES.map(|place| ray(self.column(index, place)))).collect();
            let request = Request::new(address, "POST", &format!("/v1/worlds/{}/batch", self.world));
            let answer = request.json(&json!({"queries": rays, "minRevision": min_revision})).send().ok();
            for (index, results) in page.zip(answer["results"].as_array().unwrap().chunks(PLACES.len())) {
                let there: Vec<_> =
                    results.iter().map(|result| !result["clear"].as_bool().unwrap()).collect();
                let name = format!("write {index} of writer {}", self.writer);
                assert!(there.iter().all(|&one| one == there[0]), "{name} is half applied: {there:?}");
                assert!(there[0] || self.writes[index].is_none(), "{name} was acknowledged, and is lost");
                match self.found.get(index) {
                    Some(&before) => assert_eq!(there[0], before, "{name} came or went"),
                    None => self.found.push(there[0]),
                }
            }
        }
        self.found.iter().filter(|&&there| there).count()
    }

    pub fn audited(&self) -> usize {
        self.found.len()
    }
}

/// Gives `None` for anything but a whole answer with the status 200.
fn post(mut stream: TcpStream, path: &str, body: &str) -> Option<Value> {
    stream.set_read_timeout(Some(Duration::from_secs(60))).ok()?;
    let head = format!("POST {path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n");
    stream.write_all(format!("{head}content-length: {}\r\n\r\n{body}", body.len()).as_bytes()).ok()?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer).ok()?;
    serde_json::from_str(answer.strip_prefix("HTTP/1.1 200")?.split_once("\r\n\r\n")?.1).ok()
}

/// Ends writers' loops, also when the test panics.
pub struct StopOnDrop<'a>(pub &'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
