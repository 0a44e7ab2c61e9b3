//! The folder of `--data`: locks it, opens its database, and opens that again after an I/O error.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use redb::{Builder, Database, ReadTransaction, ReadableDatabase, ReadableTable, WriteTransaction};

use super::dry_run::DryRun;
use super::tables;
use super::tables::{META, VERSION_KEY};
use crate::storage::log::{FORMAT, LogError};

const FILE: &str = "voxnav.redb";
/// The worlds are in memory, so the database is read only at the start.
const CACHE_BYTES: usize = 16 << 20;
/// The least pause between attempts to open the database after a failure.
const REOPEN_PAUSE: Duration = Duration::from_millis(250);

pub struct DataFolder {
    file: PathBuf,
    state: State,
    /// The database's own lock lapses whenever it is closed.
    _lock: Option<File>,
}

enum State {
    /// At the start: the database is read through a [`DryRun`], so the file is still untouched.
    DryRun(Database),
    Open(Database),
    /// The database takes no more transactions after an I/O error, until it has been opened again.
    Failed {
        error: LogError,
        until: Instant,
    },
    Closed,
}

impl DataFolder {
    pub fn open(folder: &Path) -> Result<Self, LogError> {
        if folder.exists() && !folder.is_dir() {
            return Err(LogError::Refused("it is a file, but must be a folder".into()));
        }
        fs::create_dir_all(folder)?;
        // Where a folder cannot be opened or locked, the database's lock must do.
        let lock = File::open(folder).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err(redb::Error::DatabaseAlreadyOpen.into());
        }
        let file = folder.join(FILE);
        if !file.try_exists()? {
            create(&file)?;
            for entered in std::path::absolute(folder)?.ancestors().take(2) {
                File::open(entered).map_or(Ok(()), |entered| entered.sync_all())?;
            }
        }
        if file.metadata()?.len() == 0 {
            return Err(LogError::Damaged(format!("{FILE} is empty")));
        }
        let dry_run = DryRun::new(File::open(&file)?)?;
        let database =
            catch_panic(|| Ok(builder().set_check_integrity_on_open(true).create_with_backend(dry_run)?))?;
        let mut folder = Self { file, state: State::DryRun(database), _lock: lock };
        match folder
            .read(|tables| Ok(tables.open_table(META)?.get(VERSION_KEY)?.map(|found| found.value())))?
        {
            Some(FORMAT) => Ok(folder),
            Some(found) if found > FORMAT => Err(LogError::Newer { what: FILE, found, known: FORMAT }),
            _ => Err(LogError::Damaged(format!("{FILE} has no format version"))),
        }
    }

    pub fn read<T>(
        &mut self,
        work: impl FnOnce(&ReadTransaction) -> Result<T, LogError>,
    ) -> Result<T, LogError> {
        if let State::DryRun(database) = &self.state {
            return catch_panic(|| work(&database.begin_read()?));
        }
        self.with_database(|database| work(&database.begin_read()?))
    }

    /// Returns once the changes are on the disk.
    pub fn write<T>(
        &mut self,
        work: impl FnOnce(&WriteTransaction) -> Result<T, LogError>,
    ) -> Result<T, LogError> {
        self.with_database(|database| commit(database, work))
    }

    /// Ends the dry run, and opens the file for real.
    pub fn finish_startup(&mut self) -> Result<(), LogError> {
        self.with_database(|_| Ok(()))
    }

    pub fn close(&mut self) {
        self.state = State::Closed;
    }

    fn with_database<T>(
        &mut self,
        work: impl FnOnce(&Database) -> Result<T, LogError>,
    ) -> Result<T, LogError> {
        let started = Instant::now();
        let open = match std::mem::replace(&mut self.state, State::Closed) {
            State::Open(database) => Some(database),
            State::Closed => return Err(LogError::Unavailable("the server is stopping".into())),
            State::Failed { error, until } if started < until => {
                self.state = State::Failed { error: error.clone(), until };
                return Err(error);
            }
            State::DryRun(_) | State::Failed { .. } => None,
        };
        let outcome = catch_panic(|| {
            let database = open.map_or_else(|| self.reopen(), Ok)?;
            Ok((work(&database)?, database))
        });
        match outcome {
            Ok((value, database)) => {
                self.state = State::Open(database);
                Ok(value)
            }
            Err(error) => {
                // Opening after a failure reads the whole file, and must not become all that the server does.
                let until = Instant::now() + REOPEN_PAUSE.max(2 * started.elapsed());
                self.state = State::Failed { error: error.clone(), until };
                Err(error)
            }
        }
    }

    fn reopen(&self) -> Result<Database, LogError> {
        let database = builder().open(&self.file)?;
        commit(&database, tables::drop_unfinished_checkpoints)?;
        Ok(database)
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES);
    builder
}

fn commit<T>(
    database: &Database,
    work: impl FnOnce(&WriteTransaction) -> Result<T, LogError>,
) -> Result<T, LogError> {
    let transaction = database.begin_write()?;
    let value = work(&transaction)?;
    transaction.commit()?;
    Ok(value)
}

/// The file gets its name only when it is whole, so one that is not whole is known to be damaged.
fn create(file: &Path) -> Result<(), LogError> {
    let partial = file.with_extension("new");
    File::create(&partial)?;
    let database = builder().create(&partial)?;
    commit(&database, tables::create)?;
    database.close()?;
    Ok(fs::rename(partial, file)?)
}

fn catch_panic<T>(work: impl FnOnce() -> Result<T, LogError>) -> Result<T, LogError> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(LogError::Damaged(format!("{FILE} cannot be read"))))
}

impl From<io::Error> for LogError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidData | ErrorKind::UnexpectedEof => Self::Damaged(format!("{FILE}: {error}")),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                Self::Refused(format!("this user may not read and write there: {error}"))
            }
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                Self::Unavailable(format!("the disk is full: {error}"))
            }
            _ => Self::Unavailable(format!("the disk failed: {error}")),
        }
    }
}

impl From<redb::Error> for LogError {
    fn from(error: redb::Error) -> Self {
        match error {
            redb::Error::Io(error) => error.into(),
            redb::Error::PreviousIo => Self::Unavailable("the disk failed".into()),
            redb::Error::DatabaseAlreadyOpen => Self::Refused(
                "it is in use by another voxnav process: stop that, or give another folder".into(),
            ),
            other => Self::Damaged(format!("{FILE}: {other}")),
        }
    }
}

macro_rules! redb_errors {
    ($($name:ident)*) => {$(
        impl From<redb::$name> for LogError {
            fn from(error: redb::$name) -> Self {
                redb::Error::from(error).into()
            }
        }
    )*};
}

redb_errors!(DatabaseError TransactionError TableError StorageError CommitError);
