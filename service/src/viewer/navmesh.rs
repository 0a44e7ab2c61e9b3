//! The viewer's route for a navmesh: the polygons and moves of one tile, for one body.

use axum::response::Response;
use navmesh_query::outline::Outline;
use serde::Deserialize;
use serde_json::json;

use super::{packet, versions};
use crate::api::call::Call;
use crate::error::Problem;
use crate::scheduler::CancelOnDrop;
use crate::wire::options::OptionsBody;

/// The most floors in an answer, and the most moves.
const MAX_SHAPES: usize = 65_536;
/// The kinds of move. The page gets each move's index in this list.
const KINDS: [&str; 4] = ["jump", "drop", "climb", "link"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TileRequest {
    tile: [i32; 2],
    #[serde(default)]
    options: OptionsBody,
}

/// The numbers are f32, from the tile's corner: `x0 z0 x1 z1 y ground` for each floor, and then
/// `x y z x y z kind` for each move.
pub async fn navmesh(mut call: Call) -> Result<Response, Problem> {
    let TileRequest { tile, options } = call.read().await?;
    let app = call.app;
    let at = super::tile(tile)?;
    let hosted = call.world().await?;
    let options = options.resolve(&app.limits)?;
    let cancel = CancelOnDrop::default();
    let limits = cancel.limits(call.deadline());
    let build = move || {
        let world = hosted.snapshot().world;
        let Outline { surfaces, mut floors, mut crossings, .. } =
            app.navigator.pathfinder(&world, &options, limits)?.outline(tile)?;
        floors.truncate(MAX_SHAPES);
        crossings.truncate(MAX_SHAPES);
        let (x, z) = (f64::from(at.x) * 32.0, f64::from(at.z) * 32.0);
        let mut numbers = Vec::new();
        let mut put =
            |values: &[f64]| values.iter().for_each(|&value| numbers.push((value as f32).to_le_bytes()));
        for floor in &floors {
            let [x0, z0] = floor.min;
            let [x1, z1] = floor.max;
            put(&[x0 - x, z0 - z, x1 - x, z1 - z, floor.y, floor.surface as f64]);
        }
        for crossing in &crossings {
            let kind = KINDS
                .iter()
                .position(|kind| *kind == crossing.kind.name())
                .expect("KINDS holds every kind of crossing");
            let (a, b) = (crossing.from, crossing.to);
            put(&[a[0] - x, a[1], a[2] - z, b[0] - x, b[1], b[2] - z, kind as f64]);
        }
        let grounds: Vec<_> = surfaces
            .iter()
            .map(|ground| json!({"label": ground.labels.first(), "forbidden": ground.is_forbidden}))
            .collect();
        let version = versions::version(&world, at);
        let head = json!({"version": version, "grounds": grounds, "floors": floors.len(), "kinds": KINDS});
        Ok(packet(&head, numbers.as_flattened()))
    };
    app.scheduler.searches.admit()?.run(Some(call.deadline()), build).await
}
