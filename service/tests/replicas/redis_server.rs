//! A `redis-server` of the test's own, append-only with fsync always unless the test says otherwise.

use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};

use redis::FromRedisValue;
use tempfile::TempDir;

use crate::server::{Server, eventually, voxnav};

pub const PASSWORD: &str = "hunter2-of-the-tests";

pub struct Redis {
    pub port: u16,
    /// Flags that override the usual ones, from its next start on.
    pub flags: Vec<String>,
    folder: TempDir,
    child: Option<Child>,
}

/// A port below those that the system hands out, so that it stays free while its server restarts.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let next = || 20_000 + (std::process::id() % 100) as u16 * 100 + TAKEN.fetch_add(1, Ordering::Relaxed);
    std::iter::repeat_with(next).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

impl Redis {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(flags: &[&str]) -> Self {
        let flags = flags.iter().map(|&flag| flag.into()).collect();
        let mut redis = Self { port: free_port(), flags, folder: tempfile::tempdir().unwrap(), child: None };
        redis.revive();
        redis
    }

    pub fn revive(&mut self) {
        let mut command = Command::new(std::env::var_os("LOG_SERVER").unwrap_or("redis-server".into()));
        command.args(["--bind", "127.0.0.1", "--port", &self.port.to_string(), "--requirepass", PASSWORD]);
        command.args(["--appendonly", "yes", "--appendfsync", "always", "--save", ""]).args(&self.flags);
        command.current_dir(self.folder.path()).stdout(Stdio::null());
        self.child = Some(command.spawn().expect("redis-server must be installed"));
        eventually("redis-server answers", || self.try_ask::<String>(&["PING"]).is_ok());
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().ok();
            child.wait().ok();
        }
    }

    pub fn restart(&mut self) {
        self.kill();
        self.revive();
    }

    /// Copies its files as they are.
    pub fn backup(&self) -> TempDir {
        let backup = tempfile::tempdir().unwrap();
        run(Command::new("cp").arg("-R").arg(self.folder.path().join(".")).arg(backup.path()));
        backup
    }

    pub fn go_back_to(&mut self, backup: TempDir) {
        self.kill();
        self.folder = backup;
        self.revive();
    }

    pub fn signal(&self, name: &str) {
        signal(self.child.as_ref().unwrap().id(), name);
    }

    pub fn url(&self) -> String {
        format!("redis://:{PASSWORD}@127.0.0.1:{}", self.port)
    }

    pub fn connect(&self) -> redis::RedisResult<redis::Connection> {
        redis::Client::open(self.url())?.get_connection()
    }

    fn try_ask<T: FromRedisValue>(&self, words: &[&str]) -> redis::RedisResult<T> {
        redis::cmd(words[0]).arg(&words[1..]).query(&mut self.connect()?)
    }

    #[track_caller]
    pub fn ask<T: FromRedisValue>(&self, words: &[&str]) -> T {
        self.try_ask(words).unwrap()
    }

    pub fn serve(&self, flags: &[&str]) -> Command {
        let mut command = voxnav();
        command.args(["serve", "--listen", "127.0.0.1:0", "--log", &self.url()]).args(flags);
        command
    }

    pub fn replica(&self, flags: &[&str]) -> Server {
        Server::spawn(&mut self.serve(flags))
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn signal(process: u32, name: &str) {
    run(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]));
}

fn run(command: &mut Command) {
    assert!(command.status().unwrap().success());
}

pub fn world_flag(file: &Path) -> String {
    format!("--world=w={}", file.display())
}
