//! The write-ahead log: where writes go before they are acknowledged.
//!
//! For each world a log holds a [`Head`], a [`Checkpoint`] in pieces, and the writes since that checkpoint. A
//! world is loaded by applying the pieces and then the writes to its [`Origin`]. `README.md` beside this file
//! describes the formats.

use std::fmt;

use navmesh_world::World;
use serde::{Deserialize, Serialize};

use super::ids::{CheckpointId, CommitId, Epoch, Fingerprint};
use crate::error::{Code, Problem};

/// The version of a [`Head`], and of the tables or keys round it.
pub const FORMAT: u64 = 1;

/// How often a step starts over because another replica changed the log under it.
pub const MAX_ATTEMPTS: usize = 8;

/// Every call may block, and is atomic. A call that fails may have taken effect all the same.
pub trait Log: Send + Sync {
    /// Where it is, for messages. It holds no password.
    fn location(&self) -> &str;

    /// Every world's name and head.
    fn heads(&self) -> Result<Vec<(String, Head)>, LogError>;

    fn head(&self, world: &str) -> Result<HeadLookup, LogError>;

    /// A piece of a checkpoint, unless a later checkpoint has displaced it.
    fn checkpoint_piece(&self, checkpoint: CheckpointId, index: u64) -> Result<Option<Vec<u8>>, LogError>;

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
        checkpoint: CheckpointId,
        first: u64,
        pieces: &[Vec<u8>],
    ) -> Result<(), LogError>;

    /// Makes a staged checkpoint the world's, and drops the writes that it makes needless. If it is not of the
    /// world's history, or not the latest, it is dropped instead.
    fn publish_checkpoint(&self, world: &str, checkpoint: &Checkpoint) -> Result<(), LogError>;

    /// Starts a new epoch from a staged checkpoint. It gives `false` if the log no longer holds `replaced`,
    /// because another replica came first.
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

/// Tells a replica which worlds have changed.
pub trait ChangeFeed {
    /// The id of the feed's latest item.
    fn latest(&self) -> Result<String, LogError>;

    /// Waits a fraction of a second for worlds that changed after the item `seen`, and advances `seen`.
    fn wait(&self, seen: &mut String) -> Result<Vec<String>, LogError>;
}

/// A point in a world's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogPosition {
    pub epoch: Epoch,
    /// Counts the epochs of this name, so that a log which has gone back to an earlier one is noticed.
    pub generation: u64,
    pub revision: u64,
    /// Tells this write from another that got the same revision after the log had lost this one.
    #[serde(rename = "mark")]
    pub commit: CommitId,
}

/// A world's entry in the log: where its history stands, and how to load it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    pub format: u64,
    /// The latest write.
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
        fingerprint: Fingerprint,
        /// How many of the world's revisions came from a game writing this save, and not from a write.
        #[serde(default, skip_serializing_if = "is_zero")]
        followed: u64,
    },
}

/// A world's content at one position, stored as writes (pieces) that rebuild it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub id: CheckpointId,
    pub at: LogPosition,
    pub pieces: u64,
    /// The work of loading it, in bytes.
    pub weight: u64,
}

/// What the log holds under a world's name.
pub enum HeadLookup {
    Head(Head),
    /// A shared log remembers a deletion for a time, so that no replica takes it for a loss.
    Deleted {
        generation: u64,
    },
    Nothing,
}

/// Writes that share one commit (group commit).
pub struct WriteGroup {
    /// The position that the writer had when it made them.
    pub after: LogPosition,
    pub commit: CommitId,
    pub records: Vec<Vec<u8>>,
    pub weight: u64,
    /// The head's origin from now on, if a followed save has changed. A replica follows none.
    pub origin: Option<Origin>,
}

/// What [`Log::append`] answers.
pub struct Appended {
    pub head: Head,
    /// Other replicas' writes between `after` and the group. Read later, they might have been trimmed away.
    pub between: Vec<LogEntry>,
}

/// One stored write.
pub struct LogEntry {
    pub revision: u64,
    pub commit: CommitId,
    /// The commit of the revision before.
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
        Self::File { path, fingerprint: Fingerprint(fingerprint), followed }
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

/// The error after [`MAX_ATTEMPTS`] attempts.
pub fn contended() -> LogError {
    LogError::Unavailable("other replicas keep changing this world's log".into())
}
