//! What the server of `--log` says of itself in `INFO` and `CONFIG GET`. It may forbid either command.

use std::collections::BTreeMap;

use redis::{Cmd, Connection, FromRedisValue, RedisResult, cmd};

pub const CLUSTER: &str = "the log's server is part of a Cluster, which voxnav does not support: give it a \
                           server with cluster-enabled no";

/// The fields of `INFO`, and the settings that bear on keeping writes.
pub struct ServerInfo(BTreeMap<String, String>);

impl ServerInfo {
    pub fn read(connection: &mut Connection) -> RedisResult<Self> {
        let settings = ["appendfsync", "no-appendfsync-on-rewrite", "maxmemory-policy"];
        let mut fields: BTreeMap<_, _> = if_allowed(cmd("CONFIG").arg("GET").arg(&settings), connection)?;
        let info: Vec<u8> = if_allowed(&cmd("INFO"), connection)?;
        let info = String::from_utf8_lossy(&info);
        let pairs = info.lines().filter_map(|line| line.split_once(':'));
        fields.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Ok(Self(fields))
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Why this server cannot hold a log, if it cannot.
    pub fn why_unfit(&self) -> Option<String> {
        if self.get("cluster_enabled") == Some("1") {
            return Some(CLUSTER.into());
        }
        let policy = self.get("maxmemory_policy").or(self.get("maxmemory-policy"))?;
        (policy != "noeviction").then(|| {
            format!(
                "the log's server has maxmemory-policy {policy}, so it may evict the log's keys: set it to \
                 noeviction"
            )
        })
    }

    /// Names the server's process.
    pub fn run_id(&self) -> Option<&str> {
        self.get("run_id")
    }

    /// Names the history of the server's data. A promotion changes it, and so does a first standby.
    pub fn replication_id(&self) -> Option<&str> {
        self.get("master_replid")
    }

    /// Whether its present history began as a copy of another.
    pub fn was_promoted(&self) -> bool {
        self.get("master_replid2").is_some_and(|former| former.contains(|digit| digit != '0'))
    }

    /// Whether each write is on its disk before it is acknowledged, and no standby can take its place.
    pub fn is_durable(&self) -> bool {
        let wanted = [
            ("aof_enabled", "1"),
            ("appendfsync", "always"),
            ("no-appendfsync-on-rewrite", "no"),
            ("repl_backlog_active", "0"),
        ];
        wanted.into_iter().all(|(name, value)| self.get(name) == Some(value))
    }
}

/// The answer, or an empty one if an ACL forbids the command or the server has renamed it.
fn if_allowed<T: FromRedisValue + Default>(command: &Cmd, connection: &mut Connection) -> RedisResult<T> {
    match command.query(connection) {
        Err(error) if matches!(error.code(), Some("NOPERM" | "ERR")) => Ok(T::default()),
        answer => answer,
    }
}
