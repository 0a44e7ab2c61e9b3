//! The systemd unit and the Kubernetes manifests that are shipped.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::server::{Server, voxnav};

const MIB: f64 = (1 << 20) as f64;
/// What one write may take before it is refused, as `docs/operations.md` gives it.
const LARGEST_WRITE: f64 = 1.3e9;
/// The share of a limit that is left for searches, builds and the allocator.
const HEADROOM: f64 = 0.1;

fn shipped(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../deploy").join(name)).unwrap()
}

/// Stands in for systemd: it gives the unit a state folder and a socket for notifications.
struct Manager {
    unit: String,
    state: TempDir,
    sockets: TempDir,
    notifications: UnixDatagram,
}

impl Manager {
    fn new() -> Self {
        let sockets = tempfile::tempdir().unwrap();
        let notifications = UnixDatagram::bind(sockets.path().join("notify")).unwrap();
        Self { unit: shipped("voxnav.service"), state: tempfile::tempdir().unwrap(), sockets, notifications }
    }

    fn settings(&self, name: &str) -> Vec<&str> {
        self.unit.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix('=')).collect()
    }

    /// The unit's `ExecStart`, with these variables in its environment file.
    fn command(&self, variables: &[(&str, &str)]) -> Command {
        let line = self.settings("ExecStart")[0].replace("$$", "$");
        let line = line.replace("/usr/local/bin/voxnav", env!("CARGO_BIN_EXE_voxnav"));
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &format!("exec {line}")]).env_clear();
        for (name, value) in self.settings("Environment").iter().filter_map(|pair| pair.split_once('=')) {
            command.env(name, value.replace("%S", self.state.path().to_str().unwrap()));
        }
        command.env("STATE_DIRECTORY", self.state.path().join("voxnav"));
        command.env("NOTIFY_SOCKET", self.sockets.path().join("notify"));
        command.env("VOXNAV_LISTEN", "127.0.0.1:0").envs(variables.iter().copied());
        command
    }

    fn hears_ready_within(&self, patience: Duration) -> bool {
        let mut message = [0; 64];
        self.notifications.set_read_timeout(Some(patience)).unwrap();
        self.notifications.recv(&mut message).is_ok_and(|length| message[..length].starts_with(b"READY=1"))
    }

    fn has_state(&self) -> bool {
        self.state.path().join("voxnav").exists()
    }
}

#[test]
fn the_unit_is_started_by_the_servers_own_word_so_an_exit_ends_the_wait() {
    let manager = Manager::new();
    assert_eq!(manager.settings("Type"), ["notify"]);
    assert!(manager.settings("ExecStartPost").is_empty());
    let failed = manager.command(&[("VOXNAV_WORLD", "home=/no/such/save")]).output().unwrap();
    assert_eq!(failed.status.code(), Some(1));
    assert!(!manager.hears_ready_within(Duration::from_millis(1)));

    let server = Server::spawn(&mut manager.command(&[]));
    assert!(manager.hears_ready_within(Duration::from_secs(60)));
    server.get("/readyz").ok();
    // systemd listens to the process that it started, and to no child of that.
    let program = std::fs::read_link(format!("/proc/{}/exe", server.id())).unwrap();
    assert!(program.ends_with("voxnav"));
}

#[test]
fn the_unit_keeps_its_data_in_the_state_folder_unless_its_environment_names_another() {
    let manager = Manager::new();
    let other = tempfile::tempdir().unwrap();
    Server::spawn(&mut manager.command(&[("VOXNAV_DATA", other.path().to_str().unwrap())]));
    assert!(other.path().read_dir().unwrap().count() > 0 && !manager.has_state());
    Server::spawn(&mut manager.command(&[]));
    assert!(manager.has_state());
}

#[test]
fn the_units_environment_makes_it_a_replica() {
    let manager = Manager::new();
    let silent_log = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://{}", silent_log.local_addr().unwrap());
    let server = Server::spawn(&mut manager.command(&[("VOXNAV_LOG", &url), ("VOXNAV_LOG_TIMEOUT", "50ms")]));
    server.get("/readyz").refused(503, "notReady", "its log");
    assert!(!manager.hears_ready_within(Duration::from_millis(300)) && !manager.has_state());
}

/// Reads `512MiB`, or Kubernetes' `2Gi`.
fn bytes(size: &str) -> f64 {
    let (number, unit) = size.split_at(size.find(char::is_alphabetic).unwrap());
    let unit = match unit.trim_end_matches('B') {
        "Mi" => MIB,
        "Gi" => 1024.0 * MIB,
        other => panic!("{other} is no unit that this test knows"),
    };
    number.parse::<f64>().unwrap() * unit
}

/// The text between the first `start` and the next `end`.
fn between<'a>(text: &'a str, start: &str, end: char) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0.trim())
}

/// The sum of the table "Memory" in `docs/operations.md`, for a container's variables and the binary's defaults.
fn memory_allowed(container: &str) -> f64 {
    let help = String::from_utf8(voxnav().args(["serve", "--help"]).output().unwrap().stdout).unwrap();
    let help = help.split_whitespace().collect::<Vec<_>>().join(" ");
    let variables: BTreeMap<_, _> = container
        .lines()
        .filter_map(|line| between(line, "{name: VOXNAV_", ',').zip(between(line, "value:", '}')))
        .collect();
    assert!(!variables.contains_key("WORLD"), "a save's decoded chunks would count too");
    let size = |name: &str| {
        let default = || between(help.split_once(&format!("VOXNAV_{name}="))?.1, "[default:", ']');
        bytes(variables.get(name).copied().or_else(default).unwrap())
    };
    let copies = if variables.contains_key("LOG") { 2.0 } else { 1.0 };
    let tiles = 1.25 * size("CACHE_SIZE");
    let written = copies * size("MAX_WRITTEN") + LARGEST_WRITE;
    let bodies = 8.0 * size("MAX_BUFFERED").max(size("MAX_BODY"));
    tiles + written + bodies + size("MAX_BUFFERED")
}

#[test]
fn each_manifests_memory_limit_covers_what_its_flags_allow() {
    for name in ["replicas.yaml", "sidecar.yaml"] {
        let manifest = shipped(&format!("kubernetes/{name}"));
        let (_, container) = manifest.split_once("image: voxnav:").unwrap();
        let (settings, _) = container.split_once("resources:").unwrap();
        let limit = bytes(between(container, "limits: {memory:", '}').unwrap());
        let allowed = memory_allowed(settings);
        assert!(
            allowed <= (1.0 - HEADROOM) * limit,
            "{name} allows {:.0} MiB under a limit of {:.0}",
            allowed / MIB,
            limit / MIB
        );
    }
}
