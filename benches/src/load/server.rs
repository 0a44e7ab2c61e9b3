//! A server as a child process. Its memory and processor time are read from Linux's /proc.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::ServerArgs;

/// The name that the world is served under.
pub const WORLD: &str = "demo";

/// Kills the process on drop.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Server {
    process: Process,
    pub address: SocketAddr,
}

impl Server {
    pub fn voxnav(served: &ServerArgs) -> Result<Self> {
        let beside =
            std::env::current_exe()?.with_file_name(format!("voxnav{}", std::env::consts::EXE_SUFFIX));
        let binary = served.server.clone().unwrap_or(beside);
        let shown = binary.display();
        ensure!(
            binary.is_file(),
            "{shown} is not there: run `cargo build --release -p voxnav`, or pass --server"
        );
        let mut command = Command::new(&binary);
        // The user's own settings could point the benchmark's edits at a real store.
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"VOXNAV_"))
        {
            command.env_remove(name);
        }
        command.args(["serve", "--listen", "127.0.0.1:0"]).args(&served.flags);
        // Without --world the server has the built-in one, under the same name.
        if served.common.world.exists() {
            let mut world = OsString::from(format!("{WORLD}="));
            world.push(&served.common.world);
            command.arg("--world").arg(world);
        }
        Self::start(command)
    }

    /// This program, serving a route that echoes.
    pub fn echo() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("echo");
        Self::start(command)
    }

    fn start(mut command: Command) -> Result<Self> {
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        let mut process = Process(child.with_context(|| format!("cannot run {:?}", command.get_program()))?);
        let mut line = String::new();
        BufReader::new(process.0.stdout.as_mut().context("the server has no output")?)
            .read_line(&mut line)?;
        let address =
            line.trim().strip_prefix("listening on http://").and_then(|address| address.parse().ok());
        let address: SocketAddr = address.context("the server stopped before it listened")?;
        ensure!(address.ip().is_loopback(), "the server listens on {address}, which is not loopback");
        Ok(Self { process, address })
    }

    pub fn resident_bytes(&self) -> Option<f64> {
        self.status_bytes("VmRSS:")
    }

    pub fn peak_bytes(&self) -> Option<f64> {
        self.status_bytes("VmHWM:")
    }

    fn status_bytes(&self, field: &str) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).ok()?;
        Some(status.split_once(field)?.1.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
    }

    /// The processor time that it has used, to a hundredth of a second.
    pub fn cpu_seconds(&self) -> Option<f64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.0.id())).ok()?;
        let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        user_and_system.map(|ticks| Some(ticks.parse::<f64>().ok()? / 100.0)).sum()
    }
}
