//! Sends the example of every route in `/docs` to `demo`. A new route fails here until it has one that works: see
//! `src/api/examples.rs`.

use serde_json::{Value, json};

use crate::server::Server;

/// One operation of the OpenAPI document.
struct Example<'a> {
    id: &'a str,
    method: String,
    path: &'a str,
    operation: &'a Value,
}

impl Example<'_> {
    /// Whether `/docs` says that another example must come first.
    fn needs_another(&self) -> bool {
        self.operation["description"].as_str().is_some_and(|text| text.contains("first run"))
    }

    /// What makes a thing comes before what uses it, and what deletes it comes last.
    fn turn(&self) -> u8 {
        match (&*self.method, self.id) {
            ("PUT", _) | (_, "createPath") => 0,
            (_, "computePath") => 1,
            ("DELETE", _) => 3,
            _ => 2,
        }
    }

    /// Gives the answer, or null if that is not JSON.
    fn send(&self, server: &Server, newest_path: &str) -> Value {
        let id = self.id;
        let mut path = self.path.to_owned();
        for parameter in self.operation["parameters"].as_array().unwrap() {
            if parameter["required"] == true {
                let example =
                    parameter.get("example").unwrap_or_else(|| panic!("{id}: no example of {parameter}"));
                let name = format!("{{{}}}", parameter["name"].as_str().unwrap());
                path = path.replace(&name, example.to_string().trim_matches('"'));
            }
        }
        let mut request = server.request(&self.method, &path.replace("newest", newest_path));
        if let Some(body) = self.operation.get("requestBody") {
            let example = body["content"]["application/json"].get("example");
            request = request.json(example.unwrap_or_else(|| panic!("add {id} to src/api/examples.json")));
        }
        let answer = request.send();
        assert!((200..300).contains(&answer.status), "{id}: {}", answer.text());
        let body = serde_json::from_slice(&answer.body).unwrap_or_default();
        // That of `explain` is meant to fail.
        if id != "explain" {
            assert_works(id, &body);
        }
        body
    }
}

/// A 200 may also say that there was no path, or that a part of the request was refused.
fn assert_works(id: &str, answer: &Value) {
    if let Some(status) = answer["status"].as_str() {
        assert!(["success", "ok", "notComputed"].contains(&status), "{id}: {answer}");
    }
    let faultless =
        [("errors", json!([])), ("warnings", json!([])), ("skipped", json!(0)), ("error", Value::Null)];
    for (field, good) in faultless {
        assert!(answer.get(field).is_none_or(|found| *found == good), "{id}: {answer}");
    }
    assert!(answer.get("point") != Some(&Value::Null), "{id}: {answer}");
    answer["results"].as_array().into_iter().flatten().for_each(|result| assert_works(id, result));
}

#[test]
fn every_example_runs_on_the_demo() {
    let server = Server::start(&["--query-timeout", "1m"]);
    let document = server.get("/openapi.json").ok();
    let mut examples = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let id = operation["operationId"].as_str().unwrap();
            examples.push(Example { id, method: method.to_uppercase(), path, operation });
        }
    }
    let bodies: Value = serde_json::from_str(include_str!("../../src/api/examples.json")).unwrap();
    for id in bodies.as_object().unwrap().keys() {
        assert!(examples.iter().any(|example| example.id == id), "no route is named {id}");
    }

    // First each that claims to need no other, before anything has been put; then all in their turn.
    examples.sort_by_key(|example| (example.method == "PUT", example.method == "DELETE"));
    for example in examples.iter().filter(|example| !example.needs_another()) {
        example.send(&server, "");
    }
    examples.sort_by_key(Example::turn);
    let mut newest_path = String::new();
    for example in &examples {
        let answer = example.send(&server, &newest_path);
        if example.id == "createPath" {
            newest_path = answer["id"].as_str().unwrap().into();
        }
    }
    server.get("/v1/worlds/demo").ok();
}
