//! The routes that put and delete parts (oriented boxes), models (groups of parts) and off-mesh links.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use navmesh_world::{LinkSpec, World, Write};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::edits::{Written, commit};
use crate::api::call::{Call, Route};
use crate::config::ServerLimits;
use crate::error::{Code, Problem, excerpt};
use crate::http::call::Reply;
use crate::wire::position::Position;
use crate::wire::rotation::Rotation;
use crate::wire::schema::{Schemas, schema};

pub fn routes() -> Vec<Route> {
    vec![
        Route::put("parts/{id}", "putPart", "Add or move a part: a rotated box").with_body(put_part),
        Route::delete("parts/{id}", "deletePart", "Remove a part")
            .to(|call| delete(call, "part", World::has_part, |id| Write::new().delete_part(id))),
        Route::put("models/{id}", "putModel", "Set the modifier of every part of a model")
            .with_body(put_model),
        Route::delete("models/{id}", "deleteModel", "Remove a model's modifier; its parts stay")
            .to(|call| delete(call, "model", World::has_model, |id| Write::new().delete_model(id))),
        Route::put("links/{id}", "putLink", "Add or move a link between two points").with_body(put_link),
        Route::delete("links/{id}", "deleteLink", "Remove a link")
            .to(|call| delete(call, "link", World::has_link, |id| Write::new().delete_link(id))),
    ]
}

/// A rotated box. `position` is its centre, and `size` its sides before it is rotated.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Part {
    position: Position,
    size: Sides,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<Rotation>,
    /// Whether it is in the way; true if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    collides: Option<bool>,
    /// The model whose modifier applies to it, which need not exist yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    #[serde(default, skip_serializing_if = "Modifier::is_empty")]
    modifier: Modifier,
}

#[derive(Deserialize, Serialize)]
struct Sides(Position);

schema!(
    Sides,
    json!({"type": "array", "items": {"type": "number", "exclusiveMinimum": 0}, "minItems": 3, "maxItems": 3, "examples": [[2, 1, 2]]})
);

#[derive(Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Modifier {
    /// The label of the ground in or on the part.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    /// Whether paths ignore the part although it collides.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pass_through: bool,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Model {
    #[serde(default)]
    modifier: Modifier,
}

/// A way between two points at any distance.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    from: Position,
    to: Position,
    /// The label that sets its cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    /// Whether it also leads back; true if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    bidirectional: Option<bool>,
    /// What it costs in place of its length. The label's cost multiplies this.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 1_000_000)]
    cost: Option<f64>,
    /// Whether it puts an agent at the far end at once; false if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    teleport: Option<bool>,
}

impl From<Modifier> for navmesh_world::Modifier {
    fn from(given: Modifier) -> Self {
        Self::new(given.label.as_deref(), given.pass_through)
    }
}

impl Modifier {
    fn is_empty(&self) -> bool {
        self.label.is_none() && !self.pass_through
    }
}

// A body that is read back leaves out the fields that have their defaults.

impl From<navmesh_world::Modifier> for Modifier {
    fn from(stored: navmesh_world::Modifier) -> Self {
        Self { label: stored.label, pass_through: stored.pass_through }
    }
}

impl From<navmesh_world::Modifier> for Model {
    fn from(stored: navmesh_world::Modifier) -> Self {
        Self { modifier: stored.into() }
    }
}

impl From<navmesh_world::Part> for Part {
    fn from(stored: navmesh_world::Part) -> Self {
        let unrotated = navmesh_world::Part::new(stored.position, stored.size).rotation;
        Self {
            position: Position(stored.position),
            size: Sides(Position(stored.size)),
            rotation: (stored.rotation != unrotated).then_some(Rotation(stored.rotation)),
            collides: (!stored.collides).then_some(false),
            model: stored.model,
            modifier: stored.modifier.into(),
        }
    }
}

impl From<LinkSpec> for Link {
    fn from(stored: LinkSpec) -> Self {
        Self {
            from: Position(stored.from),
            to: Position(stored.to),
            label: stored.label,
            bidirectional: (!stored.bidirectional).then_some(false),
            cost: stored.cost,
            teleport: stored.teleport.then_some(true),
        }
    }
}

impl Part {
    pub fn add_to(self, write: Write, id: &str, limits: &ServerLimits) -> Result<Write, Problem> {
        let Sides(Position(size)) = self.size;
        let longest = size.into_iter().fold(0.0, f64::max);
        let limit = limits.max_part_side;
        if longest > limit as f64 {
            let field = format_args!("the longest side in parts[{}].size", excerpt(id));
            let allowed = format_args!("at most {limit} (--max-part-side)");
            return Err(Problem::invalid(field, format_args!("{longest:?}"), allowed));
        }
        let mut part = navmesh_world::Part::new(self.position.0, size);
        part.rotation = self.rotation.map_or(part.rotation, |rotation| rotation.0);
        part.collides = self.collides.unwrap_or(true);
        part.model = self.model;
        part.modifier = self.modifier.into();
        Ok(write.part(id, part))
    }
}

impl Link {
    pub fn add_to(self, write: Write, id: &str) -> Write {
        let mut link = LinkSpec::new(self.from.0, self.to.0);
        link.label = self.label;
        link.bidirectional = self.bidirectional.unwrap_or(true);
        link.cost = self.cost;
        link.teleport = self.teleport.unwrap_or(false);
        write.link(id, link)
    }
}

async fn put_part(call: Call, part: Part) -> Result<Reply<Written>, Problem> {
    let write = part.add_to(Write::new(), call.segment("id"), &call.app.limits)?;
    commit(call, write).await
}

async fn put_model(call: Call, model: Model) -> Result<Reply<Written>, Problem> {
    let write = Write::new().model(call.segment("id"), model.modifier.into());
    commit(call, write).await
}

async fn put_link(call: Call, link: Link) -> Result<Reply<Written>, Problem> {
    let write = link.add_to(Write::new(), call.segment("id"));
    commit(call, write).await
}

async fn delete(
    call: Call,
    kind: &str,
    has: fn(&World, &str) -> bool,
    removal: fn(&str) -> Write,
) -> Result<Reply<Written>, Problem> {
    find_item(&call, kind, |world, id| has(world, id).then_some(())).await?;
    let write = removal(call.segment("id"));
    commit(call, write).await
}

/// What `read` gives for the route's `{id}`, or else a 404.
pub async fn find_item<T>(
    call: &Call,
    kind: &str,
    read: impl Fn(&World, &str) -> Option<T>,
) -> Result<T, Problem> {
    let hosted = call.world().await?;
    let id = call.segment("id");
    if let Some(item) = read(&hosted.snapshot().world, id) {
        return Ok(item);
    }
    // Another replica may have added it a moment ago.
    hosted.refresh(call.deadline()).await;
    read(&hosted.snapshot().world, id)
        .ok_or_else(|| Problem::new(Code::NoSuchItem, format!("there is no {kind} {}", excerpt(id))))
}

/// A member of a batch's `parts` or `links`: a body, or `false` to delete.
pub struct OrFalse<T>(pub Option<T>);

pub type PartChange = OrFalse<Part>;
pub type LinkChange = OrFalse<Link>;

/// Adds the `parts` and `links` of a batch or a tick to its write.
pub fn add_changes(
    mut write: Write,
    parts: BTreeMap<String, PartChange>,
    links: BTreeMap<String, LinkChange>,
    limits: &ServerLimits,
) -> Result<Write, Problem> {
    for (id, OrFalse(part)) in parts {
        write = match part {
            Some(part) => part.add_to(write, &id, limits)?,
            None => write.delete_part(id),
        };
    }
    for (id, OrFalse(link)) in links {
        write = match link {
            Some(link) => link.add_to(write, &id),
            None => write.delete_link(id),
        };
    }
    Ok(write)
}

pub fn or_false<T: ToSchema>() -> serde_json::Value {
    json!({"oneOf": [Schemas::reference::<T>(), {"type": "boolean", "enum": [false], "description": "Deletes it."}]})
}

schema!(PartChange, or_false::<Part>());
schema!(LinkChange, or_false::<Link>());

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OrFalse<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(OrFalseVisitor(PhantomData)).map(Self)
    }
}

struct OrFalseVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for OrFalseVisitor<T> {
    type Value = Option<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object, or false to delete")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Option<T>, E> {
        if value { Err(E::invalid_value(Unexpected::Bool(true), &self)) } else { Ok(None) }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Option<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Some)
    }
}
