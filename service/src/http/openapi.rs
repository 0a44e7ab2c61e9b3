//! The OpenAPI document, generated from the route table.

use serde_json::{Map, Value, json};

use super::route::{Describe, Operation, Route};
use crate::error::Problem;
use crate::wire::Format;
use crate::wire::schema::Schemas;

pub fn document<S>(routes: &[Route<S>]) -> Value {
    let mut schemas = Schemas::default();
    let mut paths = json!({});
    for Route { operation, .. } in routes.iter().filter(|route| !route.operation.is_private) {
        paths[operation.path.replace("{*", "{")][operation.method.to_lowercase()] =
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
