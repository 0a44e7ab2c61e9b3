//! The viewer's route for edits: sets one block and tells what was there, so that the page can take it back.

use axum::response::Response;
use navmesh_world::Write;
use serde::Deserialize;
use serde_json::json;

use crate::api::call::Call;
use crate::error::Problem;
use crate::wire::position::BlockPosition;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    at: BlockPosition,
    block: String,
    /// For an undo: what the edit left. If the world has something else, nothing is written.
    expected: Option<Expected>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    block: String,
    epoch: String,
}

pub async fn edit(mut call: Call) -> Result<Response, Problem> {
    let Edit { at: BlockPosition(at), block, expected } = call.read().await?;
    let hosted = call.world().await?;
    hosted.refresh(call.deadline()).await;
    let snapshot = hosted.snapshot();
    // A save may have to read the chunk.
    let read = move || Ok(snapshot.world.block(at));
    let before = call.app.scheduler.bulk.admit()?.run(Some(call.deadline()), read).await?;
    let holds = |expected: Expected| {
        before.as_ref() == Some(&expected.block) && snapshot.epoch.to_string() == expected.epoch
    };
    if !expected.is_none_or(holds) {
        return super::json(&json!({"isMade": false, "before": before, "warnings": []}));
    }
    let made = call.write(&hosted, Write::new().set(at, block)).await?;
    super::json(&json!({
        "isMade": made.applied.skipped == 0,
        "before": before,
        "after": made.snapshot.world.block(at),
        "epoch": made.snapshot.epoch,
        "warnings": made.applied.warnings,
    }))
}
