//! The OpenAPI document, generated from the route table.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::route::{Describe, Operation, Route};
use crate::error::Problem;
use crate::wire::Format;

/// Gives a type with a hand-written `Deserialize` its schema, as JSON. What that refers to must be part of
/// some route's types.
macro_rules! schema {
    ($type:ty, $json:expr) => {
        impl utoipa::PartialSchema for $type {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                serde_json::from_value($json).expect("the snapshot test reads this schema")
            }
        }

        impl utoipa::ToSchema for $type {
            fn name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }
        }
    };
}
pub(crate) use schema;

/// The schemas that operations refer to, by name.
#[derive(Default)]
pub struct Schemas(BTreeMap<String, Value>);

impl Schemas {
    pub fn reference<T: ToSchema>() -> Value {
        json!({"$ref": format!("#/components/schemas/{}", T::name())})
    }

    pub(super) fn refer<T: ToSchema>(&mut self) -> Value {
        let mut found = vec![(T::name().into_owned(), T::schema())];
        T::schemas(&mut found);
        for (name, schema) in found {
            let schema = json!(schema);
            debug_assert!(
                self.0.get(&name).is_none_or(|known| *known == schema),
                "two types are named {name}"
            );
            self.0.insert(name, schema);
        }
        Self::reference::<T>()
    }
}

pub fn document(routes: &[Route]) -> Value {
    let mut schemas = Schemas::default();
    let mut paths = json!({});
    for Route { operation, .. } in routes.iter().filter(|route| !route.operation.is_private) {
        paths[operation.path.replace("{*", "{")][operation.method.0.to_lowercase()] =
            describe(operation, &mut schemas);
    }
    let problem = json!({
        "description": "The request was refused. `code` is stable, and `detail` names the cause.",
        "content": {"application/problem+json": {"schema": schemas.refer::<Problem>()}},
    });
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "voxnav",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "A navmesh sidecar for voxel worlds. One unit is one block, and y is up. \
                Every JSON body may be MessagePack instead: name application/msgpack in Content-Type or Accept.",
            "license": {"name": env!("CARGO_PKG_LICENSE"), "identifier": env!("CARGO_PKG_LICENSE")},
        },
        "paths": paths,
        "components": {
            "schemas": schemas.0,
            "responses": {"Problem": problem},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    })
}

fn describe(operation: &Operation, schemas: &mut Schemas) -> Value {
    let problem = json!({"$ref": "#/components/responses/Problem"});
    let answer = content(operation.answers, operation.also_answers, schemas);
    let mut described = json!({
        "operationId": operation.id,
        "summary": operation.summary,
        "tags": [tag(operation)],
        "responses": {
            operation.status.as_str(): {"description": operation.status.canonical_reason(), "content": answer},
            "4XX": problem,
            "5XX": problem,
        },
    });
    let in_path = operation.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let in_query = operation.parameters.iter().map(|parameter| {
        json!({"name": parameter.name, "in": "query", "description": parameter.description, "schema": parameter.schema})
    });
    described["parameters"] = in_path.map(path_parameter).chain(in_query).collect();
    if operation.takes.is_some() {
        described["requestBody"] =
            json!({"required": true, "content": content(operation.takes, operation.also_takes, schemas)});
    }
    if operation.path.starts_with("/v1") {
        described["security"] = json!([{}, {"token": []}]);
    }
    described
}

fn content(typed: Option<Describe>, other: Option<&str>, schemas: &mut Schemas) -> Map<String, Value> {
    let mut content = Map::new();
    content.extend(
        typed.map(|describe| (Format::Json.media_type().into(), json!({"schema": describe(schemas)}))),
    );
    content.extend(other.map(|media_type| (media_type.into(), json!({}))));
    content
}

fn path_parameter(name: &str) -> Value {
    let schema = match name {
        "cx" | "cz" => json!({"type": "integer"}),
        "world" => json!({"type": "string", "minLength": 1, "examples": ["demo"]}),
        _ => json!({"type": "string", "minLength": 1}),
    };
    json!({"name": name.trim_start_matches('*'), "in": "path", "required": true, "schema": schema})
}

/// The heading that an operation is listed under.
fn tag(operation: &Operation) -> &'static str {
    match operation.path.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["v1", _, _, "edits" | "chunks", ..] => "blocks",
        ["v1", _, _, "parts" | "models" | "links", ..] => "parts",
        ["v1", _, _, "paths" | "events", ..] => "kept paths",
        ["v1", _, _, "agents" | "tick", ..] => "agents",
        ["v1", _, _, _, ..] => "queries",
        ["v1", ..] => "worlds",
        _ => "operation",
    }
}
