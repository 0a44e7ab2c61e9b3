//! Noticing that the log's server has restarted or failed over, and changing every epoch unless it is known to
//! have kept all writes.
//!
//! The log holds a stamp that describes the server which took its writes. Each new connection compares that with
//! the server it has reached before it is used, so no write is taken under an epoch that may have lost some.

use redis::{Connection, RedisResult, Script, cmd};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::pool::ConnectionError;
use super::server_info::ServerInfo;
use crate::random::random_u64;
use crate::storage::ids::{Canary, Epoch};
use crate::storage::log::MAX_ATTEMPTS;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stamp {
    run_id: Option<String>,
    replication_id: Option<String>,
    /// Names a script in the server's cache, which no restart or standby keeps. It stands in for `run_id` where
    /// `INFO` is forbidden.
    canary: Canary,
    /// Whether the server syncs each write before it acknowledges it.
    durable: bool,
}

pub struct RestartCheck {
    stamp_key: String,
    heads_key: String,
    script: Script,
}

impl RestartCheck {
    pub fn new(stamp_key: String, heads_key: String) -> Self {
        Self { stamp_key, heads_key, script: Script::new(include_str!("restart.lua")) }
    }

    /// Refuses a server that cannot hold a log, and brings the stamp and the epochs up to date on any other.
    pub fn run(&self, connection: &mut Connection) -> Result<(), ConnectionError> {
        for _ in 0..MAX_ATTEMPTS {
            // This comes first because it fails while the server loads its files, when `INFO` denies that it has any.
            let stored: Option<Vec<u8>> = cmd("GET").arg(&self.stamp_key).query(connection)?;
            let server = ServerInfo::read(connection)?;
            if let Some(why_unfit) = server.why_unfit() {
                return Err(ConnectionError::Unfit(why_unfit));
            }
            if self.try_stamp(connection, &server, &stored.unwrap_or_default())? {
                return Ok(());
            }
        }
        Err(ConnectionError::Contended)
    }

    /// Gives `false` if another connection changed the stamp first.
    fn try_stamp(
        &self,
        connection: &mut Connection,
        server: &ServerInfo,
        stored: &[u8],
    ) -> RedisResult<bool> {
        let old: Option<Stamp> = serde_json::from_slice(stored).ok();
        let canary = match &old {
            Some(old) if old.is_of_process(server, connection)? => old.canary,
            _ => Canary(random_u64()),
        };
        let new = Stamp {
            run_id: server.run_id().map(String::from),
            replication_id: server.replication_id().map(String::from),
            canary,
            durable: server.is_durable(),
        };
        if old.as_ref() == Some(&new) {
            return Ok(true);
        }

        let has_all_writes = match &old {
            Some(old) if server.was_promoted() && old.replication_id != new.replication_id => false,
            Some(old) => old.canary == new.canary || old.durable && new.durable,
            // The log is empty, or was written by 0.1, which left no stamp.
            None => new.durable,
        };
        canary_script(canary).load(connection)?;
        let mut call = self.script.key(&self.stamp_key);
        call.key(&self.heads_key).arg(stored).arg(json!(new).to_string());
        if !has_all_writes {
            // The script derives each world's new epoch from this seed.
            call.arg(Epoch(random_u64()).to_string());
        }
        let renewed: Option<u64> = call.invoke(connection)?;
        if let Some(worlds @ 1..) = renewed {
            tracing::warn!(
                worlds,
                "the log's server is not known to have kept every write, so the epochs change"
            );
        }
        Ok(renewed.is_some())
    }
}

impl Stamp {
    /// Whether the process that was stamped is the one that answers now.
    fn is_of_process(&self, server: &ServerInfo, connection: &mut Connection) -> RedisResult<bool> {
        if let Some((then, now)) = self.run_id.as_deref().zip(server.run_id()) {
            return Ok(then == now);
        }
        let script = canary_script(self.canary);
        let (exists,) = cmd("SCRIPT").arg("EXISTS").arg(script.get_hash()).query(connection)?;
        Ok(exists)
    }
}

fn canary_script(canary: Canary) -> Script {
    Script::new(&format!("return 'voxnav {canary}'"))
}
