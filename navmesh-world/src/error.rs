//! Why a write, a file or a saved world was refused.

use std::path::PathBuf;

/// A refused write. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// A value is malformed or out of range.
    #[error("{field}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// Where it is, such as `edits[3].min`.
        field: String,
        /// The value, and what is allowed.
        problem: String,
    },
    /// There is more of something than one write may hold.
    #[error("{field}: {value} {unit} is over the limit of {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// Where it is, such as `edits`.
        field: String,
        /// What was counted.
        unit: &'static str,
        /// How many there are, at least.
        value: u64,
        /// How many there may be.
        limit: u64,
    },
}

impl WriteError {
    pub(crate) fn invalid(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Invalid { field: field.into(), problem: problem.into() }
    }

    /// The same error, with its field placed inside `parent`.
    pub(crate) fn within(mut self, parent: impl std::fmt::Display) -> Self {
        let (Self::Invalid { field, .. } | Self::TooLarge { field, .. }) = &mut self;
        *field = if field.is_empty() { parent.to_string() } else { format!("{parent}.{field}") };
        self
    }
}

/// A file that could not be opened as a world.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The system could not read it.
    #[error("cannot read {}: {error}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        error: std::io::Error,
    },
    /// It is not in a format that can be read.
    #[error("{}: {reason}", path.display())]
    #[non_exhaustive]
    Unsupported {
        /// The file or folder.
        path: PathBuf,
        /// What it is, and how to convert it if that is known.
        reason: String,
    },
    /// Its format is known, but it is damaged or over a limit.
    #[error("{}: {reason}", path.display())]
    #[non_exhaustive]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        reason: String,
    },
}

/// Bytes that [`World::load`](crate::World::load) refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// They are from a later release, or are not a saved world.
    #[error(
        "the bytes start with version {found}, and this release reads version {known}: they are from a later voxnav, \
         or not from World::save"
    )]
    #[non_exhaustive]
    Version {
        /// Their first byte.
        found: u8,
        /// The latest version that this release reads.
        known: u8,
    },
    /// They are cut short, or hold something that no world can.
    #[error("the saved world is damaged: {reason}")]
    #[non_exhaustive]
    Damaged {
        /// What is wrong.
        reason: String,
    },
}

impl LoadError {
    pub(crate) fn undecodable(error: DecodeError) -> Self {
        match error {
            DecodeError::Version { found, known } => Self::Version { found, known },
            DecodeError::Damaged(reason) => Self::Damaged { reason },
        }
    }
}

/// Bytes that are not an encoded write.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error(
        "the stored write has version {found}, and this release reads version {known}: use a later voxnav"
    )]
    Version { found: u8, known: u8 },
    #[error("the stored write is damaged: {0}")]
    Damaged(String),
}

/// A caller's text, for an error message: quoted, escaped and cut short.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
