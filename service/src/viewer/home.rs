//! Where the viewer's camera starts.

use axum::response::Response;
use navmesh_world::World;
use navmesh_world::internal::ChunkCoord;

use serde_json::json;
use voxnav_fixtures::DEMO_TRIPS;

use crate::api::call::Call;
use crate::demo;
use crate::error::Problem;

/// A save lists unfinished chunks too, so a few may have to be read.
const MAX_CHUNKS_TRIED: usize = 64;
/// From this far, the camera sees the demo's whole village.
const VILLAGE_DISTANCE: f64 = 56.0;

pub async fn home(call: Call) -> Result<Response, Problem> {
    let hosted = call.world().await?;
    if call.app.demo.as_ref().is_some_and(|game| game.plays_in(&hosted)) {
        return super::json(&json!({"position": demo::SQUARE, "distance": VILLAGE_DISTANCE, "trip": null}));
    }
    let find_home = move || {
        let world = hosted.snapshot().world;
        let is_demo = demo::is_built_in(&hosted.name, &world);
        let trip = DEMO_TRIPS.iter().find(|trip| is_demo && trip.name == "tower");
        let trip = trip.map(|trip| json!({"from": trip.from, "to": trip.to}));
        super::json(&json!({"position": middle(&world), "trip": trip}))
    };
    call.app.scheduler.bulk.admit()?.run(Some(call.deadline()), find_home).await
}

/// The top of a column near the middle of the world.
fn middle(world: &World) -> Option<[f64; 3]> {
    let mut chunks = world.chunk_coords();
    let mean = |axis: fn(&ChunkCoord) -> i32| {
        chunks.iter().map(|at| i64::from(axis(at))).sum::<i64>() / chunks.len().max(1) as i64
    };
    let (x, z) = (mean(|at| at.x), mean(|at| at.z));
    chunks.sort_by_key(|at| (i64::from(at.x) - x).pow(2) + (i64::from(at.z) - z).pow(2));
    let stride = chunks.len().div_ceil(MAX_CHUNKS_TRIED).max(1);
    let top = |at: &ChunkCoord| {
        let chunk = world.chunk(*at)?;
        let (y, section) = chunk.sections().last()?;
        let cells = (0..16).rev().flat_map(|up| (0..256).map(move |i| [(i + 8) % 16, up, (i / 16 + 8) % 16]));
        let [x, up, z] =
            cells.into_iter().find(|&[x, y, z]| !section.block(x, y, z).is_air())?.map(|v| v as i32);
        Some([at.x * 16 + x, y * 16 + up + 1, at.z * 16 + z].map(f64::from))
    };
    chunks.iter().step_by(stride).find_map(top).or_else(|| Some(world.parts().first()?.centre.into()))
}
