//! The log of `--log`: a stream for each world in Valkey or Redis. `log.lua` makes the changes.

pub mod pool;
pub mod restart;
pub mod server_info;

use std::collections::BTreeMap;
use std::time::Duration;

use redis::{Cmd, Connection, FromRedisValue, RedisResult, Script, ScriptInvocation, Value, cmd};
use serde_json::json;

use self::pool::Link;
use self::restart::RestartCheck;
use super::log::{Appended, Checkpoint, Entry, Found, Group, Head, Log, LogError, Mark, News};

/// The most writes, or items of news, that are read at once.
const PAGE: usize = 256;
/// A claim lapses this long after its holder's last piece, and an unfinished checkpoint is dropped.
const CLAIM_SECONDS: u64 = 10;
const STAGED_SECONDS: u64 = 120;
const LONGEST_WAIT: Duration = Duration::from_millis(500);

pub struct Valkey {
    link: Link,
    prefix: String,
    script: Script,
    restart_check: RestartCheck,
}

/// An entry of a stream: its id and its fields.
type Item = (String, BTreeMap<String, Vec<u8>>);

impl Valkey {
    pub fn new(link: Link, prefix: &str) -> Self {
        let restart_check = RestartCheck::new(format!("{prefix}:server"), format!("{prefix}:heads"));
        Self { link, prefix: prefix.into(), script: Script::new(include_str!("log.lua")), restart_check }
    }

    /// The name comes last, so that no name can reach another kind's keys.
    fn key(&self, kind: &str, name: impl std::fmt::Display) -> String {
        format!("{}:{kind}:{name}", self.prefix)
    }

    fn heads_key(&self) -> String {
        format!("{}:heads", self.prefix)
    }

    fn news_key(&self) -> String {
        format!("{}:news", self.prefix)
    }

    fn call<T>(&self, work: impl FnOnce(&mut Connection) -> RedisResult<T>) -> Result<T, LogError> {
        self.link.call(|connection| self.restart_check.run(connection), |connection| Ok(work(connection)?))
    }

    fn ask<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, LogError> {
        self.call(|connection| command.query(connection))
    }

    fn change<T: FromRedisValue>(
        &self,
        change: &str,
        world: &str,
        arguments: impl FnOnce(&mut ScriptInvocation),
    ) -> Result<T, LogError> {
        let mut call = self.script.prepare_invoke();
        call.key(self.heads_key()).key(self.news_key());
        call.key(&["writes", "deleted", "claim"].map(|kind| self.key(kind, world)));
        arguments(call.arg(change).arg(world).arg(self.key("checkpoint", "")));
        self.call(|connection| call.invoke(connection))
    }
}

impl Log for Valkey {
    fn place(&self) -> &str {
        &self.link.place
    }

    fn heads(&self) -> Result<Vec<(String, Head)>, LogError> {
        // Settings change, and a proxy may fail over, while connections stay open. Replicas call this each second.
        self.link.call(|_| Ok(()), |connection| self.restart_check.run(connection))?;
        let heads: BTreeMap<String, Vec<u8>> = self.ask(cmd("HGETALL").arg(self.heads_key()))?;
        heads.into_iter().map(|(name, head)| Ok((name, Head::decode(&head)?))).collect()
    }

    fn head(&self, world: &str) -> Result<Found, LogError> {
        // Read apart, a world that was deleted and made again in between would seem lost.
        let mut both = redis::pipe();
        both.atomic().hget(self.heads_key(), world).get(self.key("deleted", world));
        let found: (Option<Vec<u8>>, Option<u64>) = self.call(|connection| both.query(connection))?;
        Ok(match found {
            (Some(head), _) => Found::Head(Head::decode(&head)?),
            (None, Some(generation)) => Found::Deleted { generation },
            (None, None) => Found::Nothing,
        })
    }

    fn piece(&self, checkpoint: Mark, index: u64) -> Result<Option<Vec<u8>>, LogError> {
        self.ask(cmd("LINDEX").arg(self.key("checkpoint", checkpoint)).arg(index))
    }

    fn entries(&self, world: &str, from: u64) -> Result<Vec<Entry>, LogError> {
        let stream = self.key("writes", world);
        let found = self.ask(cmd("XRANGE").arg(stream).arg(from).arg("+").arg("COUNT").arg(PAGE))?;
        entries(found)
    }

    fn append(&self, world: &str, group: Group) -> Result<Option<Appended>, LogError> {
        let answer: Option<(Vec<u8>, Value)> = self.change("append", world, |call| {
            call.arg(json!(group.after).to_string()).arg(group.mark.to_string()).arg(group.weight);
            for record in group.records {
                call.arg(record);
            }
        })?;
        let Some((head, between)) = answer else { return Ok(None) };
        Ok(Some(Appended { head: Head::decode(&head)?, between: entries(between)? }))
    }

    fn claim(&self, world: &str) -> Result<bool, LogError> {
        self.ask(cmd("SET").arg(self.key("claim", world)).arg(1).arg("NX").arg("EX").arg(CLAIM_SECONDS))
    }

    fn stage(&self, world: &str, checkpoint: Mark, _: u64, pieces: &[Vec<u8>]) -> Result<(), LogError> {
        let (mut steps, list) = (redis::pipe(), self.key("checkpoint", checkpoint));
        steps.atomic().cmd("RPUSH").arg(&list).arg(pieces);
        steps.cmd("EXPIRE").arg(&list).arg(STAGED_SECONDS);
        steps.cmd("EXPIRE").arg(self.key("claim", world)).arg(CLAIM_SECONDS);
        self.call(|connection| steps.exec(connection))
    }

    fn publish(&self, world: &str, checkpoint: &Checkpoint) -> Result<(), LogError> {
        self.change("publish", world, |call| {
            call.arg(json!(checkpoint).to_string());
        })
    }

    fn begin(&self, world: &str, replaced: &Found, head: &Head) -> Result<bool, LogError> {
        self.change("begin", world, |call| {
            call.arg(head.encode()).arg(match replaced {
                Found::Head(head) => head.at.epoch.to_string(),
                Found::Deleted { generation } => generation.to_string(),
                Found::Nothing => String::new(),
            });
        })
    }

    fn end(&self, world: &str) -> Result<(), LogError> {
        self.change("finish", world, |_| {})
    }

    fn news(&self) -> Option<&dyn News> {
        Some(self)
    }
}

impl News for Valkey {
    fn latest(&self) -> Result<String, LogError> {
        let last = self.ask(cmd("XREVRANGE").arg(self.news_key()).arg("+").arg("-").arg("COUNT").arg(1))?;
        Ok(items(last)?.pop().map_or_else(|| "0".into(), |(id, _)| id))
    }

    fn wait(&self, seen: &mut String) -> Result<Vec<String>, LogError> {
        let block = LONGEST_WAIT.min(self.link.timeout() / 2).as_millis().max(1) as u64;
        let mut read = cmd("XREAD");
        read.arg("COUNT").arg(PAGE).arg("BLOCK").arg(block).arg("STREAMS").arg(self.news_key()).arg(&*seen);
        let Some(((_, found),)) = self.ask::<Option<((String, Value),)>>(&read)? else {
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

fn entries(found: Value) -> Result<Vec<Entry>, LogError> {
    let entry = |(id, mut fields): Item| {
        let mut mark = |name| Mark::try_from(String::from_utf8(fields.remove(name)?).ok()?).ok();
        Some(Entry {
            revision: id.strip_suffix("-0")?.parse().ok()?,
            previous: mark("previous")?,
            mark: mark("mark")?,
            record: fields.remove("write")?,
        })
    };
    items(found)?.into_iter().map(|item| entry(item).ok_or_else(foreign)).collect()
}

fn items(list: Value) -> Result<Vec<Item>, LogError> {
    let list = list.into_sequence().map_err(|_| foreign())?;
    list.into_iter().map(|item| Item::from_redis_value(item).map_err(|_| foreign())).collect()
}

fn foreign() -> LogError {
    LogError::Damaged("a stream holds an entry that voxnav did not write".into())
}
