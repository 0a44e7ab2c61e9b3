//! The repro file: gzip round one line of JSON and an encoded write. `docs/debugging.md` describes it.

use std::fs::File;
use std::io::{self, Read, Write as _};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use navmesh_world::{MissingChunks, World, Write};
use serde::{Deserialize, Serialize};

use super::{Recorded, Request};

const VERSION: u64 = 1;
/// How the content starts, up to its version.
const OPENING: &[u8] = br#"{"voxnavRepro":"#;
const MOST_BYTES: u64 = 256 << 20;

/// The first line.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Head {
    voxnav_repro: u64,
    /// The release that wrote it.
    pub release: String,
    pub query: Request,
    /// What the whole world answered, if it did.
    pub answer: Option<Recorded>,
    /// Whether the file's blocks alone gave that answer.
    pub verified: bool,
}

/// One query, and the blocks that it needs.
pub struct Repro {
    pub head: Head,
    blocks: Write,
}

impl Repro {
    pub(super) fn new(query: Request, answer: Option<Recorded>, verified: bool, blocks: Write) -> Self {
        let release = env!("CARGO_PKG_VERSION").into();
        Self { head: Head { voxnav_repro: VERSION, release, query, answer, verified }, blocks }
    }

    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut packer = GzEncoder::new(Vec::new(), Compression::default());
        packer.write_all(&serde_json::to_vec(&self.head)?)?;
        packer.write_all(b"\n")?;
        packer.write_all(&self.blocks.encode())?;
        packer.finish()
    }

    /// `None` if the path is anything but a repro file.
    pub fn open(path: &Path) -> Result<Option<(Head, World)>, String> {
        let Some(mut content) = path.is_file().then(|| File::open(path).ok()).flatten().map(GzDecoder::new)
        else {
            return Ok(None);
        };
        let mut bytes = vec![0; OPENING.len()];
        if content.read_exact(&mut bytes).is_err() || bytes != OPENING {
            return Ok(None);
        }
        let read =
            content.take(MOST_BYTES).read_to_end(&mut bytes).map_err(|error| format!("is damaged: {error}"));
        read.and_then(|_| parse(&bytes))
            .map(Some)
            .map_err(|why| format!("the repro file {} {why}", path.display()))
    }
}

fn parse(bytes: &[u8]) -> Result<(Head, World), String> {
    let damaged = |error: &dyn std::fmt::Display| format!("is damaged: {error}");
    let digits = bytes[OPENING.len()..].iter().take(20).take_while(|byte| byte.is_ascii_digit());
    let version: String = digits.map(|&digit| char::from(digit)).collect();
    if version != VERSION.to_string() {
        return Err(format!("has version {version}, and this release reads {VERSION}: upgrade voxnav"));
    }
    if bytes.len() as u64 > MOST_BYTES {
        return Err(format!("unpacks to over the limit of {MOST_BYTES} bytes"));
    }
    let end = bytes.iter().position(|&byte| byte == b'\n').ok_or_else(|| damaged(&"it has no blocks"))?;
    let head = serde_json::from_slice(&bytes[..end]).map_err(|error| damaged(&error))?;
    let blocks = Write::decode(&bytes[end + 1..]).map_err(|error| damaged(&error))?;
    if blocks.block_count() > 0 {
        return Err(damaged(&"it holds edits, where only chunks belong"));
    }
    let (world, _) = World::new(MissingChunks::Unknown).apply(&blocks).map_err(|error| damaged(&error))?;
    Ok((head, world))
}
