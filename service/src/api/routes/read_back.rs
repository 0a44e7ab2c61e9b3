//! The routes that read back parts, models and links, as the bodies that put them.

use std::collections::BTreeMap;

use navmesh_world::World;
use serde::Serialize;
use utoipa::ToSchema;

use super::parts::{Link, Model, Part, find_item};
use crate::api::call::{Call, Route};
use crate::error::Problem;
use crate::http::call::Reply;
use crate::storage::ids::Epoch;
use crate::worlds::hosted::Snapshot;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("parts", "listParts", "Every part, by id").to(|call| list(call, PartList::of)),
        Route::get("parts/{id}", "getPart", "A part, as it was put").to(|call| one(call, "part", part)),
        Route::get("models", "listModels", "Every model, by id").to(|call| list(call, ModelList::of)),
        Route::get("models/{id}", "getModel", "A model, as it was put").to(|call| one(call, "model", model)),
        Route::get("links", "listLinks", "Every link, by id").to(|call| list(call, LinkList::of)),
        Route::get("links/{id}", "getLink", "A link, as it was put").to(|call| one(call, "link", link)),
    ]
}

fn part(world: &World, id: &str) -> Option<Part> {
    world.part(id).map(Into::into)
}

fn model(world: &World, id: &str) -> Option<Model> {
    world.model(id).map(Into::into)
}

fn link(world: &World, id: &str) -> Option<Link> {
    world.link(id).map(Into::into)
}

/// Declares the answer that lists one kind of item.
macro_rules! item_list {
    ($name:ident { $field:ident: $body:ty }, $ids:ident, $read:ident) => {
        #[derive(Serialize, ToSchema)]
        struct $name {
            revision: u64,
            epoch: Epoch,
            $field: BTreeMap<String, $body>,
        }

        impl $name {
            fn of(Snapshot { world, epoch }: &Snapshot) -> Self {
                let items = world.$ids().filter_map(|id| Some((id.to_owned(), $read(world, id)?)));
                Self { revision: world.revision(), epoch: *epoch, $field: items.collect() }
            }
        }
    };
}

item_list!(PartList { parts: Part }, part_ids, part);
item_list!(ModelList { models: Model }, model_ids, model);
item_list!(LinkList { links: Link }, link_ids, link);

async fn list<L: Serialize + Send + 'static>(
    call: Call,
    of: fn(&Snapshot) -> L,
) -> Result<Reply<L>, Problem> {
    let snapshot = call.world().await?.snapshot();
    let permit = call.app.scheduler.bulk.admit()?;
    permit.run(Some(call.deadline()), move || call.reply(&of(&snapshot))).await
}

async fn one<B: Serialize>(
    call: Call,
    kind: &str,
    read: fn(&World, &str) -> Option<B>,
) -> Result<Reply<B>, Problem> {
    call.reply(&find_item(&call, kind, read).await?)
}
