//! The routes that send, list and delete chunks.

use std::sync::Arc;

use axum::http::header::CONTENT_TYPE;
use navmesh_world::Write;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::edits::{Written, commit};
use super::sections::{Section, to_data};
use crate::api::call::{Call, Route};
use crate::error::Problem;
use crate::http::call::{Reply, whole_number};
use crate::storage::ids::Epoch;

pub fn routes() -> Vec<Route> {
    vec![
        Route::put("chunks/{cx}/{cz}", "putChunk", "Replace a chunk with sections, or with its Anvil NBT")
            .text("tag", "The chunk's tag, for a body that cannot hold one")
            .reads::<Chunk>("application/x-nbt")
            .to(put_one),
        Route::delete("chunks/{cx}/{cz}", "deleteChunk", "Make a chunk unsent").to(delete),
        Route::post("chunks", "putChunks", "Replace many chunks, all or none").with_body(put_many),
        Route::get("chunks", "listChunks", "List the chunks sent or edited, with their tags").to(list),
    ]
}

/// 16 × 16 columns. Absent sections are air.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Chunk {
    sections: Vec<Section>,
    /// The sender's name for this version of the chunk. An edit that changes the chunk clears it.
    tag: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Chunks {
    chunks: Vec<PlacedChunk>,
}

/// The 16 × 16 columns from `x * 16`, `z * 16`. Absent sections are air.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PlacedChunk {
    x: i32,
    z: i32,
    sections: Vec<Section>,
    /// The sender's name for this version of the chunk. An edit that changes the chunk clears it.
    tag: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ChunkList {
    epoch: Epoch,
    revision: u64,
    chunks: Vec<ChunkTag>,
}

#[derive(Serialize, ToSchema)]
struct ChunkTag {
    x: i32,
    z: i32,
    #[schema(value_type = Option<String>, required)]
    tag: Option<Arc<str>>,
}

fn coordinates(call: &Call) -> Result<(i32, i32), Problem> {
    Ok((whole_number("cx", call.segment("cx"))?, whole_number("cz", call.segment("cz"))?))
}

async fn put_one(mut call: Call) -> Result<Reply<Written>, Problem> {
    let (x, z) = coordinates(&call)?;
    let tag = call.parameter("tag").map(String::from);
    let write = if call.header_contains(CONTENT_TYPE, "nbt") {
        Write::new().chunk_nbt(x, z, call.bytes().await?.into(), tag.as_deref())
    } else {
        let chunk: Chunk = call.read().await?;
        Write::new().chunk(x, z, to_data(chunk.sections)?, chunk.tag.or(tag).as_deref())
    };
    commit(call, write).await
}

async fn put_many(call: Call, body: Chunks) -> Result<Reply<Written>, Problem> {
    let add = |write: Write, (index, chunk): (usize, PlacedChunk)| {
        let sections = to_data(chunk.sections).map_err(|error| error.in_item(index).in_field("chunks"))?;
        Ok(write.chunk(chunk.x, chunk.z, sections, chunk.tag.as_deref()))
    };
    Problem::check_limit("chunks", body.chunks.len(), call.app.limits.max_chunks, "max-chunks")?;
    let write =
        call.run_sized(move || body.chunks.into_iter().enumerate().try_fold(Write::new(), add)).await?;
    commit(call, write).await
}

async fn delete(call: Call) -> Result<Reply<Written>, Problem> {
    let (x, z) = coordinates(&call)?;
    commit(call, Write::new().delete_chunk(x, z)).await
}

async fn list(call: Call) -> Result<Reply<ChunkList>, Problem> {
    let snapshot = call.world().await?.snapshot();
    let permit = call.app.scheduler.bulk.admit()?;
    let listing = move || {
        let written = snapshot.world.written_chunks().into_iter();
        let chunks = written.map(|(at, tag)| ChunkTag { x: at.x, z: at.z, tag }).collect();
        call.reply(&ChunkList { epoch: snapshot.epoch, revision: snapshot.world.revision(), chunks })
    };
    permit.run(None, listing).await
}
