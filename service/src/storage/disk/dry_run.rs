//! A copy-on-write view of the database's file, whose changes stay in memory.
//!
//! Opening a database writes to it, and repairs it after a crash. Through this view it can be checked and
//! read first, and so be refused untouched.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use parking_lot::Mutex;
use redb::{BackendError, StorageBackend};

#[derive(Debug)]
pub struct DryRun(Mutex<View>);

#[derive(Debug)]
struct View {
    file: File,
    /// How much of the file has not been cut off.
    kept: u64,
    length: u64,
    /// Offsets and bytes, oldest first. Opening and repairing make only a few.
    patches: Vec<(u64, Vec<u8>)>,
}

impl DryRun {
    pub fn new(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self(Mutex::new(View { file, kept: length, length, patches: Vec::new() })))
    }
}

impl StorageBackend for DryRun {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.lock().length)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let mut view = self.0.lock();
        let end = offset.saturating_add(out.len() as u64);
        if end > view.length {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        let (stored, rest) = out.split_at_mut((view.kept.clamp(offset, end) - offset) as usize);
        view.file.seek(SeekFrom::Start(offset))?;
        view.file.read_exact(stored)?;
        rest.fill(0);
        for (at, bytes) in &view.patches {
            let (from, to) = (offset.max(*at), end.min(at + bytes.len() as u64));
            if from < to {
                out[(from - offset) as usize..(to - offset) as usize]
                    .copy_from_slice(&bytes[(from - at) as usize..(to - at) as usize]);
            }
        }
        Ok(())
    }

    fn set_len(&self, length: u64) -> Result<(), BackendError> {
        let mut view = self.0.lock();
        view.kept = view.kept.min(length);
        view.length = length;
        view.patches.iter_mut().for_each(|(at, bytes)| bytes.truncate(length.saturating_sub(*at) as usize));
        Ok(())
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        let mut view = self.0.lock();
        view.length = view.length.max(offset + data.len() as u64);
        view.patches.push((offset, data.into()));
        Ok(())
    }
}
