//! A running `voxnav serve`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::client::{Answer, Request};

/// The world that [`Server::with_floor`] makes.
pub const W: &str = "/v1/worlds/w";

pub struct Server {
    pub address: String,
    child: Child,
    log: NamedTempFile,
}

/// The binary, deaf to the tester's own `VOXNAV_` variables.
pub fn voxnav() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_voxnav"));
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"VOXNAV_")) {
        command.env_remove(name);
    }
    command
}

/// Waits for something that must happen. The patience is for a loaded machine, and measures nothing.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Across the floor of [`Server::with_floor`].
pub fn trip() -> Value {
    json!({"from": [0.5, 0, 0.5], "to": [12.5, 0, 0.5]})
}

/// An edit right across that floor: a wall if the block is solid.
pub fn wall(x: i32, block: &str) -> Value {
    json!({"min": [x, 0, 0], "max": [x, 2, 7], "block": block})
}

/// An object with the fields of both.
pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::spawn(voxnav().args(["serve", "--listen", "127.0.0.1:0"]).args(flags))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("listening on http://").unwrap_or_default().to_owned();
        let server = Self { address, child, log };
        assert!(!server.address.is_empty(), "the server did not start: {}", server.log());
        server
    }

    /// With the world [`W`]: a floor from 0 to 15 on x and 0 to 7 on z, whose top is y = 0, at revision 2.
    pub fn with_floor(flags: &[&str]) -> Self {
        let server = Self::start(flags);
        server.put("", json!({"missingChunks": "air"})).ok();
        server.edit(json!({"min": [0, -1, 0], "max": [15, -1, 7], "block": "stone"}));
        server
    }

    /// A path without a leading `/` is under [`W`].
    pub fn request(&self, method: &str, path: &str) -> Request {
        match path {
            "" => Request::new(&self.address, method, W),
            _ if path.starts_with('/') => Request::new(&self.address, method, path),
            _ => Request::new(&self.address, method, &format!("{W}/{path}")),
        }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.request("GET", path).send()
    }

    pub fn delete(&self, path: &str) -> Answer {
        self.request("DELETE", path).send()
    }

    pub fn post(&self, path: &str, body: Value) -> Answer {
        self.request("POST", path).json(&body).send()
    }

    pub fn put(&self, path: &str, body: Value) -> Answer {
        self.request("PUT", path).json(&body).send()
    }

    #[track_caller]
    pub fn edit(&self, edit: Value) -> Value {
        self.post("edits", json!({"edits": [edit]})).ok()
    }

    #[track_caller]
    pub fn reachable(&self) -> bool {
        self.post("isReachable", trip()).ok()["reachable"].as_bool().unwrap()
    }

    /// One series, with its labels; 0 if it is absent.
    pub fn metric(&self, series: &str) -> f64 {
        let text = self.get("/metrics").text();
        let value = text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    #[cfg(target_os = "linux")]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    #[cfg(unix)]
    pub fn terminate(&self) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -TERM {}", self.child.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        eventually("the server exits", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
