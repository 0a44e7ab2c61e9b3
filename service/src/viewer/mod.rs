//! The viewer at `/`: its files, and the private routes that give it what it draws and take its edits.

mod agents;
mod blocks;
pub mod colours;
mod edit;
mod files;
mod home;
mod navmesh;
mod versions;

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use navmesh_world::internal::{MAX_XZ, TileCoord};
use serde::Serialize;
use serde_json::Value;

use crate::api::call::Route;
use crate::error::Problem;

const BINARY: &str = "application/octet-stream";
const JSON: &str = "application/json";

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/", "viewer", "The viewer").raw(files::HTML, files::page),
        Route::get("/viewer/{file}", "viewerFile", "A file of that page").private().raw("*/*", files::file),
        Route::get("viewer/home", "viewerHome", "A place to look at first").private().raw(JSON, home::home),
        Route::get("viewer/agents", "viewerAgents", "The agents and their bodies")
            .private()
            .raw(JSON, agents::agents),
        Route::post("viewer/edit", "viewerEdit", "Set a block, or put one back")
            .private()
            .raw(JSON, edit::edit),
        Route::post("viewer/versions", "viewerVersions", "What version tiles have")
            .private()
            .raw(JSON, versions::versions),
        Route::post("viewer/blocks", "viewerBlocks", "A tile's blocks").private().raw(BINARY, blocks::blocks),
        Route::post("viewer/navmesh", "viewerNavmesh", "A tile's navmesh")
            .private()
            .may_wait()
            .raw(BINARY, navmesh::navmesh),
    ]
}

/// A tile's coordinates, checked against the edge of the world.
fn tile([x, z]: [i32; 2]) -> Result<TileCoord, Problem> {
    let edge = MAX_XZ / 32;
    match [x, z].iter().all(|v| (-edge..=edge).contains(v)) {
        true => Ok(TileCoord { x, z }),
        false => Err(Problem::invalid("tile", format_args!("[{x}, {z}]"), format_args!("within ±{edge}"))),
    }
}

/// A binary answer: the length of `head` as a little-endian u32, `head` as JSON padded to four bytes, and
/// `numbers`.
fn packet(head: &Value, numbers: &[u8]) -> Response {
    let mut text = head.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    ([(CONTENT_TYPE, BINARY)], [&(text.len() as u32).to_le_bytes(), &text[..], numbers].concat())
        .into_response()
}

fn json(answer: &impl Serialize) -> Result<Response, Problem> {
    Ok(([(CONTENT_TYPE, JSON)], serde_json::to_vec(answer).map_err(Problem::internal)?).into_response())
}
