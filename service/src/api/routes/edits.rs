//! `POST /edits`, which sets and fills blocks, and the answer that every write gives.

use navmesh_world::Write;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::api::call::{Call, Route};
use crate::config::ServerLimits;
use crate::error::Problem;
use crate::http::call::Reply;
use crate::storage::ids::Epoch;
use crate::wire::decode_error::DecodeError;
use crate::wire::position::BlockPosition;
use crate::worlds::hosted::Committed;

pub fn routes() -> Vec<Route> {
    vec![Route::post("edits", "edit", "Set and fill blocks, in order, all or none").with_body(edit)]
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Edits {
    edits: Vec<Edit>,
}

/// One block `at` a place, or all from `min` to `max`, both included.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    at: Option<BlockPosition>,
    min: Option<BlockPosition>,
    max: Option<BlockPosition>,
    /// A state such as `minecraft:oak_stairs[facing=east]`.
    #[schema(examples("stone"))]
    block: String,
}

/// A write that has been made. Every query sent from now on sees it.
#[derive(Serialize, ToSchema)]
pub struct Written {
    revision: u64,
    epoch: Epoch,
    /// The edits that lay, wholly or partly, in unsent chunks and were skipped there.
    skipped: u64,
    /// Unknown blocks and properties.
    warnings: Vec<String>,
}

impl From<Committed> for Written {
    fn from(Committed { snapshot, applied }: Committed) -> Self {
        Self {
            revision: snapshot.world.revision(),
            epoch: snapshot.epoch,
            skipped: applied.skipped,
            warnings: applied.warnings,
        }
    }
}

/// One write that makes the edits in order.
pub fn to_write(edits: Vec<Edit>, limits: &ServerLimits) -> Result<Write, Problem> {
    let mut write = Write::new();
    for (index, Edit { at, min, max, block }) in edits.into_iter().enumerate() {
        let corners = match (at, min, max) {
            (Some(at), None, None) => Ok((at, at)),
            (None, Some(min), Some(max)) => Ok((min, max)),
            (None, Some(_), None) => Err(DecodeError::missing("max")),
            (None, None, Some(_)) => Err(DecodeError::missing("min")),
            (None, None, None) => Err(DecodeError::missing("at")),
            (Some(_), ..) => Err(DecodeError::wrong("given beside min or max", "alone").in_field("at")),
        };
        let (min, max) = corners.map_err(|error| error.in_item(index).in_field("edits"))?;
        write = write.fill(min.0, max.0, block);
    }
    let blocks = usize::try_from(write.block_count()).unwrap_or(usize::MAX);
    Problem::check_limit("blocks in edits", blocks, limits.max_edit_blocks, "max-edit-blocks").map(|()| write)
}

/// Makes a write in the call's world, and answers.
pub async fn commit(call: Call, write: Write) -> Result<Reply<Written>, Problem> {
    call.reply(&call.write(&call.world().await?, write).await?.into()).map(Reply::must_be_sent)
}

async fn edit(call: Call, body: Edits) -> Result<Reply<Written>, Problem> {
    let write = call.run_sized(|| to_write(body.edits, &call.app.limits)).await?;
    commit(call, write).await
}
