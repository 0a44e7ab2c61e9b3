//! Where writes go before they are acknowledged. For each world a log holds a head, a checkpoint in pieces,
//! and the writes since that. `docs/storage.md` describes the formats.

use std::fmt;

use navmesh_world::World;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Problem};
use crate::worlds::hosted::random;

/// The version of a [`Head`], and of the tables or keys round it.
pub const FORMAT: u64 = 1;

/// Every call may block, and is atomic. A call that fails may have taken effect all the same.
pub trait Log: Send + Sync {
    /// Where it is, for messages. It holds no password.
    fn location(&self) -> &str;

    fn heads(&self) -> Result<Vec<(String, Head)>, LogError>;

    fn head(&self, world: &str) -> Result<HeadLookup, LogError>;

    /// A piece of a checkpoint, unless a later checkpoint has displaced it.
    fn checkpoint_piece(&self, checkpoint: CommitId, index: u64) -> Result<Option<Vec<u8>>, LogError>;

    /// The first few writes that it holds from this revision on.
    fn entries(&self, world: &str, from: u64) -> Result<Vec<LogEntry>, LogError>;

    /// Adds writes, one revision each. It adds nothing and gives `None` unless `group.after` is in the world's
    /// history.
    fn append(&self, world: &str, group: WriteGroup) -> Result<Option<Appended>, LogError>;

    /// Asks to be the one process that writes a checkpoint of this world.
    fn claim_checkpoint(&self, _world: &str) -> Result<bool, LogError> {
        Ok(true)
    }

    /// Stores pieces of a checkpoint that no head names yet, from the index `first` on.
    fn stage_checkpoint(
        &self,
        world: &str,
        checkpoint: CommitId,
        first: u64,
        pieces: &[Vec<u8>],
    ) -> Result<(), LogError>;

    /// Makes a staged checkpoint the world's, and drops the writes that it makes needless. If it is not of the
    /// world's history, or not the latest, it is dropped instead.
    fn publish_checkpoint(&self, world: &str, checkpoint: &Checkpoint) -> Result<(), LogError>;

    /// Starts a history from a staged checkpoint, unless the epoch found is no longer that of `replaced`.
    fn begin_epoch(&self, world: &str, replaced: &HeadLookup, head: &Head) -> Result<bool, LogError>;

    fn delete_world(&self, world: &str) -> Result<(), LogError>;

    /// Called once all has been read at the start. Nothing stored is touched before this or a change.
    fn finish_startup(&self) -> Result<(), LogError> {
        Ok(())
    }

    fn close(&self) {}

    /// `Some` if other processes write to it too.
    fn change_feed(&self) -> Option<&dyn ChangeFeed> {
        None
    }
}

/// Tells a replica which worlds to look at.
pub trait ChangeFeed {
    /// Names the latest item.
    fn latest(&self) -> Result<String, LogError>;

    /// Waits a fraction of a second for worlds that changed after the item `seen`, and moves that on.
    fn wait(&self, seen: &mut String) -> Result<Vec<String>, LogError>;
}

/// A random or hashed number. It is stored as hexadecimal text, since Lua's numbers would round it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct CommitId(pub u64);

/// A point in a world's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogPosition {
    pub epoch: CommitId,
    /// Counts the epochs of this name, so that a log which has gone back to an earlier one is noticed.
    pub generation: u64,
    pub revision: u64,
    /// Tells this write from another that got the same revision after the log had lost this one.
    pub commit: CommitId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    pub format: u64,
    pub at: LogPosition,
    pub origin: Origin,
    pub checkpoint: Checkpoint,
    /// The work of replaying the writes since the checkpoint, in bytes.
    pub weight: u64,
    /// If the epoch began because the log may have lost writes: the revision that the log still had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renewed: Option<u64>,
}

/// What the checkpoint is applied to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Origin {
    Empty,
    /// Empty too, for the checkpoint holds all of the built-in world.
    Demo,
    File {
        path: String,
        fingerprint: CommitId,
        /// How many of the world's revisions came from a game writing this save, and not from a write.
        #[serde(default, skip_serializing_if = "is_zero")]
        followed: u64,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub id: CommitId,
    pub at: LogPosition,
    pub pieces: u64,
    /// The work of loading it, in bytes.
    pub weight: u64,
}

pub enum HeadLookup {
    Head(Head),
    /// A shared log remembers a deletion for a time, so that no replica takes it for a loss.
    Deleted {
        generation: u64,
    },
    Nothing,
}

/// Writes that share a commit.
pub struct WriteGroup {
    pub after: LogPosition,
    pub commit: CommitId,
    pub records: Vec<Vec<u8>>,
    pub weight: u64,
    /// The head's origin from now on, if a followed save has changed. A replica follows none.
    pub origin: Option<Origin>,
}

pub struct Appended {
    pub head: Head,
    /// Other replicas' writes between `after` and the group. Read later, they might have been trimmed away.
    pub between: Vec<LogEntry>,
}

pub struct LogEntry {
    pub revision: u64,
    pub commit: CommitId,
    /// The mark of the revision before.
    pub previous: CommitId,
    pub record: Vec<u8>,
}

#[derive(Clone, Debug)]
pub enum LogError {
    /// It may work later: the disk is full, or the server is down.
    Unavailable(String),
    Damaged(String),
    Newer {
        what: &'static str,
        found: u64,
        known: u64,
    },
    /// The world's file is not the one that its writes were made over.
    FileDiffers(String),
    /// It needs the operator: the password is wrong, or the folder is in use.
    Refused(String),
}

impl Head {
    /// Whether this epoch began without writes that a replica at `earlier`, in the epoch before, still has.
    pub fn was_renewed_behind(&self, earlier: LogPosition) -> bool {
        let is_next = self.at.generation <= earlier.generation + 1;
        is_next && self.renewed.is_some_and(|kept| kept < earlier.revision)
    }

    pub fn encode(&self) -> String {
        serde_json::json!(self).to_string()
    }

    pub fn decode(text: &[u8]) -> Result<Self, LogError> {
        let damaged = |error| LogError::Damaged(format!("a world's head cannot be read: {error}"));
        let head: serde_json::Value = serde_json::from_slice(text).map_err(damaged)?;
        match head["format"].as_u64() {
            Some(found) if found > FORMAT => Err(LogError::Newer { what: "a world", found, known: FORMAT }),
            _ => Self::deserialize(head).map_err(damaged),
        }
    }
}

impl Origin {
    /// A world's file as it is now.
    pub fn of(world: &World, followed: u64) -> Self {
        let Some((path, fingerprint)) = world.path().zip(world.fingerprint()) else { return Self::Empty };
        let path = std::path::absolute(path).unwrap_or(path.into()).to_string_lossy().into();
        Self::File { path, fingerprint: CommitId(fingerprint), followed }
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Self::File { path, .. } => Some(path),
            Self::Empty | Self::Demo => None,
        }
    }

    pub fn followed(&self) -> u64 {
        match self {
            Self::File { followed, .. } => *followed,
            Self::Empty | Self::Demo => 0,
        }
    }

    pub fn fingerprint(&self) -> Option<u64> {
        match self {
            Self::File { fingerprint, .. } => Some(fingerprint.0),
            Self::Empty | Self::Demo => None,
        }
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl HeadLookup {
    pub fn generation(&self) -> u64 {
        match self {
            Self::Head(head) => head.at.generation,
            Self::Deleted { generation } => *generation,
            Self::Nothing => 0,
        }
    }
}

impl CommitId {
    pub fn new() -> Self {
        Self(random())
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

impl From<CommitId> for String {
    fn from(commit: CommitId) -> Self {
        commit.to_string()
    }
}

impl TryFrom<String> for CommitId {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}

impl fmt::Display for LogError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unavailable(why) | Self::FileDiffers(why) | Self::Refused(why) => out.write_str(why),
            Self::Damaged(why) => write!(
                out,
                "the store is damaged ({why}), and was left untouched: restore a backup, or start with an \
                 empty store and let the game servers send their chunks again"
            ),
            Self::Newer { what, found, known } => write!(
                out,
                "{what} in the store has format version {found}, from a newer voxnav; this one reads up to \
                 {known}, and left it untouched: run the newer release"
            ),
        }
    }
}

impl From<LogError> for Problem {
    fn from(error: LogError) -> Self {
        let differs = matches!(error, LogError::FileDiffers(_));
        Self::new(if differs { Code::FileDiffers } else { Code::StorageUnavailable }, error.to_string())
    }
}
