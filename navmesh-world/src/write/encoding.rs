//! A write as bytes: a version, then its list of changes in postcard. A saved world is one such write.

use super::Write;
use crate::error::DecodeError;

/// The first byte of an encoded write.
const VERSION: u8 = 1;

pub(crate) fn encode(write: &Write) -> Vec<u8> {
    postcard::to_extend(&write.changes, vec![VERSION]).expect("every list in a write knows its length")
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Write, DecodeError> {
    match bytes {
        [VERSION, body @ ..] => match postcard::take_from_bytes(body) {
            Ok((changes, [])) => Ok(Write { changes }),
            Ok((_, rest)) => Err(DecodeError::Damaged(format!("{} bytes follow its end", rest.len()))),
            Err(error) => Err(DecodeError::Damaged(error.to_string())),
        },
        [found, ..] => Err(DecodeError::Version { found: *found, known: VERSION }),
        [] => Err(DecodeError::Damaged("it is empty".into())),
    }
}
