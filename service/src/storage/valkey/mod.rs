//! The log of `--log`: a stream for each world in Valkey or Redis. `log.lua` makes the changes.

pub mod pool;
pub mod restart;
pub mod server_info;

use std::collections::BTreeMap;
use std::time::Duration;

use redis::{Cmd, Connection, FromRedisValue, RedisResult, Script, ScriptInvocation, Value, cmd};
use serde_json::json;

use self::pool::ConnectionPool;
use self::restart::RestartCheck;
use super::ids::{CheckpointId, CommitId};
use super::log::{Appended, ChangeFeed, Checkpoint, Head, HeadLookup, Log, LogEntry, LogError, WriteGroup};

/// The most writes, or items of the change feed, that are read at once.
const PAGE_SIZE: usize = 256;
/// A claim on a checkpoint lapses this long after its holder's last piece.
const CLAIM_SECONDS: u64 = 10;
/// An unfinished checkpoint is dropped this long after its last piece.
const STAGED_SECONDS: u64 = 120;
/// The longest that a read of the change feed blocks.
const MAX_BLOCK: Duration = Duration::from_millis(500);

pub struct ValkeyLog {
    pool: ConnectionPool,
    prefix: String,
    script: Script,
    restart_check: RestartCheck,
}

/// An entry of a stream: its id and its fields.
type StreamItem = (String, BTreeMap<String, Vec<u8>>);

impl ValkeyLog {
    pub fn new(pool: ConnectionPool, prefix: &str) -> Self {
        let restart_check = RestartCheck::new(format!("{prefix}:server"), format!("{prefix}:heads"));
        Self { pool, prefix: prefix.into(), script: Script::new(include_str!("log.lua")), restart_check }
    }

    /// The name comes last, so that no name can reach another kind's keys.
    fn key(&self, kind: &str, name: impl std::fmt::Display) -> String {
        format!("{}:{kind}:{name}", self.prefix)
    }

    fn heads_key(&self) -> String {
        format!("{}:heads", self.prefix)
    }

    fn feed_key(&self) -> String {
        format!("{}:news", self.prefix)
    }

    fn call<T>(&self, work: impl FnOnce(&mut Connection) -> RedisResult<T>) -> Result<T, LogError> {
        self.pool.call(|connection| self.restart_check.run(connection), |connection| Ok(work(connection)?))
    }

    fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, LogError> {
        self.call(|connection| command.query(connection))
    }

    /// Calls the function named `change` in `log.lua`.
    fn change<T: FromRedisValue>(
        &self,
        change: &str,
        world: &str,
        arguments: impl FnOnce(&mut ScriptInvocation),
    ) -> Result<T, LogError> {
        let mut call = self.script.prepare_invoke();
        call.key(self.heads_key()).key(self.feed_key());
        call.key(&["writes", "deleted", "claim"].map(|kind| self.key(kind, world)));
        arguments(call.arg(change).arg(world).arg(self.key("checkpoint", "")));
        self.call(|connection| call.invoke(connection))
    }
}

impl Log for ValkeyLog {
    fn location(&self) -> &str {
        &self.pool.location
    }

    fn heads(&self) -> Result<Vec<(String, Head)>, LogError> {
        // Settings change, and a proxy may fail over, while connections stay open. Replicas call this each second.
        self.pool.call(|_| Ok(()), |connection| self.restart_check.run(connection))?;
        let heads: BTreeMap<String, Vec<u8>> = self.query(cmd("HGETALL").arg(self.heads_key()))?;
        heads.into_iter().map(|(name, head)| Ok((name, Head::decode(&head)?))).collect()
    }

    fn head(&self, world: &str) -> Result<HeadLookup, LogError> {
        // Read apart, a world that was deleted and made again in between would seem lost.
        let mut both = redis::pipe();
        both.atomic().hget(self.heads_key(), world).get(self.key("deleted", world));
        let found: (Option<Vec<u8>>, Option<u64>) = self.call(|connection| both.query(connection))?;
        Ok(match found {
            (Some(head), _) => HeadLookup::Head(Head::decode(&head)?),
            (None, Some(generation)) => HeadLookup::Deleted { generation },
            (None, None) => HeadLookup::Nothing,
        })
    }

    fn checkpoint_piece(&self, checkpoint: CheckpointId, index: u64) -> Result<Option<Vec<u8>>, LogError> {
        self.query(cmd("LINDEX").arg(self.key("checkpoint", checkpoint)).arg(index))
    }

    fn entries(&self, world: &str, from: u64) -> Result<Vec<LogEntry>, LogError> {
        let stream = self.key("writes", world);
        let found = self.query(cmd("XRANGE").arg(stream).arg(from).arg("+").arg("COUNT").arg(PAGE_SIZE))?;
        entries(found)
    }

    fn append(&self, world: &str, group: WriteGroup) -> Result<Option<Appended>, LogError> {
        let answer: Option<(Vec<u8>, Value)> = self.change("append", world, |call| {
            call.arg(json!(group.after).to_string()).arg(group.commit.to_string()).arg(group.weight);
            for record in group.records {
                call.arg(record);
            }
        })?;
        let Some((head, between)) = answer else { return Ok(None) };
        Ok(Some(Appended { head: Head::decode(&head)?, between: entries(between)? }))
    }

    fn claim_checkpoint(&self, world: &str) -> Result<bool, LogError> {
        self.query(cmd("SET").arg(self.key("claim", world)).arg(1).arg("NX").arg("EX").arg(CLAIM_SECONDS))
    }

    fn stage_checkpoint(
        &self,
        world: &str,
        checkpoint: CheckpointId,
        _: u64,
        pieces: &[Vec<u8>],
    ) -> Result<(), LogError> {
        let mut steps = redis::pipe();
        let list = self.key("checkpoint", checkpoint);
        steps.atomic().cmd("RPUSH").arg(&list).arg(pieces);
        steps.cmd("EXPIRE").arg(&list).arg(STAGED_SECONDS);
        steps.cmd("EXPIRE").arg(self.key("claim", world)).arg(CLAIM_SECONDS);
        self.call(|connection| steps.exec(connection))
    }

    fn publish_checkpoint(&self, world: &str, checkpoint: &Checkpoint) -> Result<(), LogError> {
        self.change("publish", world, |call| {
            call.arg(json!(checkpoint).to_string());
        })
    }

    fn begin_epoch(&self, world: &str, replaced: &HeadLookup, head: &Head) -> Result<bool, LogError> {
        self.change("begin", world, |call| {
            call.arg(head.encode()).arg(match replaced {
                HeadLookup::Head(head) => head.at.epoch.to_string(),
                HeadLookup::Deleted { generation } => generation.to_string(),
                HeadLookup::Nothing => String::new(),
            });
        })
    }

    fn delete_world(&self, world: &str) -> Result<(), LogError> {
        self.change("finish", world, |_| {})
    }

    fn change_feed(&self) -> Option<&dyn ChangeFeed> {
        Some(self)
    }
}

impl ChangeFeed for ValkeyLog {
    fn latest(&self) -> Result<String, LogError> {
        let last = self.query(cmd("XREVRANGE").arg(self.feed_key()).arg("+").arg("-").arg("COUNT").arg(1))?;
        Ok(items(last)?.pop().map_or_else(|| "0".into(), |(id, _)| id))
    }

    fn wait(&self, seen: &mut String) -> Result<Vec<String>, LogError> {
        let block = MAX_BLOCK.min(self.pool.timeout() / 2).as_millis().max(1) as u64;
        let mut read = cmd("XREAD");
        read.arg("COUNT")
            .arg(PAGE_SIZE)
            .arg("BLOCK")
            .arg(block)
            .arg("STREAMS")
            .arg(self.feed_key())
            .arg(&*seen);
        let Some(((_, found),)) = self.query::<Option<((String, Value),)>>(&read)? else {
            return Ok(Vec::new());
        };
        let mut worlds = Vec::new();
        for (id, mut fields) in items(found)? {
            *seen = id;
            worlds.extend(fields.remove("world").and_then(|name| String::from_utf8(name).ok()));
        }
        Ok(worlds)
    }
}

fn entries(found: Value) -> Result<Vec<LogEntry>, LogError> {
    let entry = |(id, mut fields): StreamItem| {
        let mut commit_id = |name| CommitId::try_from(String::from_utf8(fields.remove(name)?).ok()?).ok();
        Some(LogEntry {
            revision: id.strip_suffix("-0")?.parse().ok()?,
            previous: commit_id("previous")?,
            commit: commit_id("mark")?,
            record: fields.remove("write")?,
        })
    };
    items(found)?.into_iter().map(|item| entry(item).ok_or_else(foreign)).collect()
}

fn items(list: Value) -> Result<Vec<StreamItem>, LogError> {
    let list = list.into_sequence().map_err(|_| foreign())?;
    list.into_iter().map(|item| StreamItem::from_redis_value(item).map_err(|_| foreign())).collect()
}

fn foreign() -> LogError {
    LogError::Damaged("a stream holds an entry that voxnav did not write".into())
}
