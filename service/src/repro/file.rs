//! The repro file: gzip round one line of JSON and an encoded write. `docs/debugging.md` describes it.

use std::fs::File;
use std::io::{self, Read, Write as _};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use navmesh_world::{MissingChunks, World, Write};
use serde::{Deserialize, Serialize};

use super::{PathRequest, RecordedAnswer};

const VERSION: u64 = 1;
/// How the content starts, up to its version.
const MAGIC: &[u8] = br#"{"voxnavRepro":"#;
const MAX_BYTES: u64 = 256 << 20;

/// The first line.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    voxnav_repro: u64,
    /// The release that wrote it.
    pub release: String,
    pub query: PathRequest,
    /// What the whole world answered, if it did.
    pub answer: Option<RecordedAnswer>,
    /// Whether the file's blocks alone gave that answer.
    pub verified: bool,
}

/// One query, and the blocks that it needs.
pub struct Repro {
    pub header: Header,
    blocks: Write,
}

impl Repro {
    pub(super) fn new(
        query: PathRequest,
        answer: Option<RecordedAnswer>,
        verified: bool,
        blocks: Write,
    ) -> Self {
        let release = env!("CARGO_PKG_VERSION").into();
        Self { header: Header { voxnav_repro: VERSION, release, query, answer, verified }, blocks }
    }

    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut packer = GzEncoder::new(Vec::new(), Compression::default());
        packer.write_all(&serde_json::to_vec(&self.header)?)?;
        packer.write_all(b"\n")?;
        packer.write_all(&self.blocks.encode())?;
        packer.finish()
    }

    /// `None` if the path is anything but a repro file.
    pub fn open(path: &Path) -> Result<Option<(Header, World)>, String> {
        let Some(mut content) = path.is_file().then(|| File::open(path).ok()).flatten().map(GzDecoder::new)
        else {
            return Ok(None);
        };
        let mut bytes = vec![0; MAGIC.len()];
        if content.read_exact(&mut bytes).is_err() || bytes != MAGIC {
            return Ok(None);
        }
        let read =
            content.take(MAX_BYTES).read_to_end(&mut bytes).map_err(|error| format!("is damaged: {error}"));
        read.and_then(|_| parse(&bytes))
            .map(Some)
            .map_err(|why| format!("the repro file {} {why}", path.display()))
    }
}

fn parse(bytes: &[u8]) -> Result<(Header, World), String> {
    let damaged = |error: &dyn std::fmt::Display| format!("is damaged: {error}");
    let digits = bytes[MAGIC.len()..].iter().take(20).take_while(|byte| byte.is_ascii_digit());
    let version: String = digits.map(|&digit| char::from(digit)).collect();
    if version != VERSION.to_string() {
        return Err(format!("has version {version}, and this release reads {VERSION}: upgrade voxnav"));
    }
    if bytes.len() as u64 > MAX_BYTES {
        return Err(format!("unpacks to over the limit of {MAX_BYTES} bytes"));
    }
    let end = bytes.iter().position(|&byte| byte == b'\n').ok_or_else(|| damaged(&"it has no blocks"))?;
    let header = serde_json::from_slice(&bytes[..end]).map_err(|error| damaged(&error))?;
    let blocks = Write::decode(&bytes[end + 1..]).map_err(|error| damaged(&error))?;
    if blocks.block_count() > 0 {
        return Err(damaged(&"it holds edits, where only chunks belong"));
    }
    let (world, _) = World::new(MissingChunks::Unknown).apply(&blocks).map_err(|error| damaged(&error))?;
    Ok((header, world))
}
