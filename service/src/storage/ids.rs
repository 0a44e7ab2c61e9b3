//! The 64-bit ids in the log. Each is stored as 16 hexadecimal digits, since Lua's numbers would round it.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

macro_rules! hex_ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(pub u64);

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                write!(out, "{:016x}", self.0)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl TryFrom<String> for $name {
            type Error = std::num::ParseIntError;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                u64::from_str_radix(&text, 16).map(Self)
            }
        }
    )*};
}

hex_ids! {
    /// Names one history of a world. It is random, and changes when the content was lost or replaced.
    Epoch,
    /// A random id for a group of writes that were committed together. The stored formats call it `mark`.
    CommitId,
    /// A random id for a checkpoint, under which its pieces are stored.
    CheckpointId,
    /// A hash of a world's file.
    Fingerprint,
    /// A random id for one process of the log's server. See `valkey/restart.rs`.
    Canary,
}
