//! The examples of `/docs`, which run on the built-in world. A test sends every one.
//!
//! `examples.json` has a body for each operation that takes one, by its `operationId`.

use serde_json::{Value, json};

use crate::worlds::DEMO;

/// Stands for a kept path's id, which nobody can know beforehand. `docs.js` puts the newest one in its place.
const NEWEST_PATH: &str = "newest";

/// Gives every body and every parameter in a path its example.
pub fn add_to(mut document: Value) -> Value {
    let bodies: Value = serde_json::from_str(include_str!("examples.json")).expect("the examples are JSON");
    for (path, methods) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in methods.as_object_mut().into_iter().flatten() {
            let body = operation["operationId"].as_str().and_then(|id| bodies.get(id));
            if let Some(body) = body {
                operation["requestBody"]["content"]["application/json"]["example"] = body.clone();
            }
            for parameter in operation["parameters"].as_array_mut().into_iter().flatten() {
                let name = parameter["name"].as_str().filter(|_| parameter["in"] == "path");
                if let Some(example) = name.and_then(|name| segment(method, path, name)) {
                    parameter["example"] = example;
                }
            }
            if let Some(first) = comes_after(method, path) {
                operation["description"] = format!("To try the example, first run {first}.").into();
            }
        }
    }
    document
}

/// The example of a parameter in a path.
fn segment(method: &str, path: &str, name: &str) -> Option<Value> {
    Some(match (name, collection(path)) {
        // So that trying these two does not take the demo away.
        ("world", None) if method != "get" => json!("scratch"),
        ("world", _) => json!(DEMO),
        ("cx" | "cz", _) => json!(9),
        ("file", _) => json!("start.js"),
        ("id", Some("agents")) => json!("visitor"),
        ("id", Some("parts")) => json!("cart"),
        ("id", Some("models")) => json!("wagons"),
        ("id", Some("links")) => json!("zipline"),
        ("id", Some("paths")) => json!(NEWEST_PATH),
        _ => return None,
    })
}

/// The example that makes what this operation's example names.
fn comes_after(method: &str, path: &str) -> Option<String> {
    match (method, collection(path)) {
        ("delete", None) => Some("that of `PUT` on the world".into()),
        ("post", Some("tick")) => Some("that of `PUT /agents/{id}`".into()),
        (_, Some("paths")) if path.contains("{id}") => {
            let compute = if path.ends_with("/compute") { "" } else { " and `POST /paths/{id}/compute`" };
            Some(format!("`POST /paths`{compute}. `/docs` sends the new id in place of `{NEWEST_PATH}`"))
        }
        ("get" | "delete", Some(items)) if path.contains("{id}") => {
            Some(format!("that of `PUT /{items}/{{id}}`"))
        }
        _ => None,
    }
}

/// What follows `/v1/worlds/{world}/`.
fn collection(path: &str) -> Option<&str> {
    path.split('/').nth(4)
}
