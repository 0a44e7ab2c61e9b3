//! The log of `--data`: one redb database in a folder that this process owns.

mod dry_run;
mod folder;
mod tables;

use std::path::Path;
use std::sync::mpsc;

use parking_lot::Mutex;
use redb::ReadableTable;

use self::folder::DataFolder;
use self::tables::{HEADS, PIECES, WRITES};
use super::ids::{CheckpointId, CommitId};
use super::log::{Appended, Checkpoint, Head, HeadLookup, Log, LogEntry, LogError, WriteGroup};

/// The most writes that are read at once.
const PAGE_SIZE: usize = 256;

pub struct DiskLog {
    location: String,
    folder: Mutex<DataFolder>,
    /// Whoever gets the folder next commits all of these, so that different worlds share a commit too.
    waiting: Mutex<Vec<Append>>,
}

struct Append {
    world: String,
    group: WriteGroup,
    answer: mpsc::Sender<Result<Option<Head>, LogError>>,
}

impl DiskLog {
    pub fn open(folder: &Path) -> Result<Self, LogError> {
        let location = format!("--data {}", folder.display());
        Ok(Self { location, folder: Mutex::new(DataFolder::open(folder)?), waiting: Mutex::default() })
    }

    /// Group commit across worlds: the thread that gets the lock commits every waiting append.
    fn commit(&self, world: &str, group: WriteGroup) -> Result<Option<Head>, LogError> {
        let (answer, answered) = mpsc::channel();
        self.waiting.lock().push(Append { world: world.into(), group, answer });
        let mut folder = self.folder.lock();
        if let Ok(outcome) = answered.try_recv() {
            return outcome;
        }
        let appends = std::mem::take(&mut *self.waiting.lock());
        let heads: Result<Vec<_>, _> = folder
            .write(|all| appends.iter().map(|one| tables::append(all, &one.world, &one.group)).collect());
        for (index, append) in appends.into_iter().enumerate() {
            drop(append.answer.send(heads.as_ref().map(|heads| heads[index].clone()).map_err(Clone::clone)));
        }
        answered.try_recv().unwrap_or_else(|_| Err(LogError::Unavailable("the commit failed".into())))
    }
}

impl Log for DiskLog {
    fn location(&self) -> &str {
        &self.location
    }

    fn heads(&self) -> Result<Vec<(String, Head)>, LogError> {
        self.folder.lock().read(|all| tables::heads(&all.open_table(HEADS)?))
    }

    fn head(&self, world: &str) -> Result<HeadLookup, LogError> {
        let head = self.folder.lock().read(|all| tables::head(&all.open_table(HEADS)?, world))?;
        Ok(head.map_or(HeadLookup::Nothing, HeadLookup::Head))
    }

    fn checkpoint_piece(&self, checkpoint: CheckpointId, index: u64) -> Result<Option<Vec<u8>>, LogError> {
        let key = (checkpoint.0, index);
        self.folder.lock().read(|all| Ok(all.open_table(PIECES)?.get(key)?.map(|piece| piece.value().into())))
    }

    fn entries(&self, world: &str, from: u64) -> Result<Vec<LogEntry>, LogError> {
        self.folder.lock().read(|all| {
            let mut entries = Vec::new();
            for row in all.open_table(WRITES)?.range((world, from)..=(world, u64::MAX))?.take(PAGE_SIZE) {
                let (key, value) = row?;
                let (_, revision) = key.value();
                let (previous, commit, record) = value.value();
                entries.push(LogEntry {
                    revision,
                    commit: CommitId(commit),
                    previous: CommitId(previous),
                    record: record.into(),
                });
            }
            Ok(entries)
        })
    }

    fn append(&self, world: &str, group: WriteGroup) -> Result<Option<Appended>, LogError> {
        Ok(self.commit(world, group)?.map(|head| Appended { head, between: Vec::new() }))
    }

    fn stage_checkpoint(
        &self,
        _: &str,
        checkpoint: CheckpointId,
        first: u64,
        pieces: &[Vec<u8>],
    ) -> Result<(), LogError> {
        self.folder.lock().write(|all| {
            let mut table = all.open_table(PIECES)?;
            for (index, piece) in (first..).zip(pieces) {
                table.insert((checkpoint.0, index), &piece[..])?;
            }
            Ok(())
        })
    }

    fn publish_checkpoint(&self, world: &str, checkpoint: &Checkpoint) -> Result<(), LogError> {
        self.folder.lock().write(|all| tables::publish_checkpoint(all, world, checkpoint))
    }

    fn begin_epoch(&self, world: &str, _: &HeadLookup, head: &Head) -> Result<bool, LogError> {
        self.folder.lock().write(|all| tables::begin_epoch(all, world, head))
    }

    fn delete_world(&self, world: &str) -> Result<(), LogError> {
        self.folder.lock().write(|all| tables::delete_world(all, world))
    }

    fn finish_startup(&self) -> Result<(), LogError> {
        self.folder.lock().finish_startup()
    }

    fn close(&self) {
        self.folder.lock().close();
    }
}
