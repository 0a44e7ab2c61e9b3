//! Tile versions, which the page polls to learn which tiles to fetch again.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::response::Response;
use navmesh_world::World;
use navmesh_world::internal::{MAX_HALO, TileCoord};
use serde::Deserialize;
use serde_json::json;

use crate::api::call::Call;
use crate::error::Problem;

const MAX_TILES: usize = 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tiles {
    tiles: Vec<[i32; 2]>,
}

/// Differs whenever the tile's blocks, parts, links or navmesh may.
pub fn version(world: &World, at: TileCoord) -> String {
    let mut hasher = DefaultHasher::new();
    (world.lineage(), world.stamps(at, MAX_HALO)).hash(&mut hasher);
    for link in world.links_near(at) {
        let ends = [link.from, link.to].map(|end| end.to_array().map(f64::to_bits));
        (ends, &link.label, link.bidirectional).hash(&mut hasher);
    }
    format!("{:x}", hasher.finish())
}

pub async fn versions(mut call: Call) -> Result<Response, Problem> {
    let Tiles { tiles } = call.read().await?;
    if tiles.len() > MAX_TILES {
        return Err(Problem::invalid(
            "the number of tiles",
            tiles.len(),
            format_args!("at most {MAX_TILES}"),
        ));
    }
    let snapshot = call.world().await?.snapshot();
    let compare = move || {
        let versions = tiles.into_iter().map(|at| Ok(version(&snapshot.world, super::tile(at)?)));
        let versions = versions.collect::<Result<Vec<_>, Problem>>()?;
        super::json(
            &json!({"revision": snapshot.world.revision(), "epoch": snapshot.epoch, "versions": versions}),
        )
    };
    call.app.scheduler.bulk.admit()?.run(Some(call.deadline()), compare).await
}
