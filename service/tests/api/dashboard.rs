//! The Grafana dashboard that is shipped.

use serde_json::Value;

use crate::server::Server;

#[test]
fn every_metric_and_label_that_it_asks_for_exists() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::with_floor(&["--data", folder.path().to_str().unwrap()]);
    assert!(server.reachable());
    let metrics = server.get("/metrics").text();
    let file = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../deploy/grafana.json")).unwrap();
    let dashboard: Value = serde_json::from_slice(&file).unwrap();
    let panels = dashboard["panels"].as_array().unwrap();
    let mut checked = 0;
    for target in panels.iter().flat_map(|panel| panel["targets"].as_array().unwrap()) {
        let query = target["expr"].as_str().unwrap();
        let words: Vec<_> = query.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
        let label = query.split_once("by (").and_then(|(_, rest)| Some(rest.split_once(')')?.0));
        let label = label.map_or(String::new(), |label| format!("{label}=\""));
        let ours = |word: &&str| {
            word.starts_with("voxnav_") || word.starts_with("process_") && cfg!(target_os = "linux")
        };
        for name in words.into_iter().filter(ours) {
            let is_it = |line: &str| line.split(['{', ' ']).next() == Some(name) && line.contains(&label);
            assert!(metrics.lines().any(is_it), "no series for {query}");
            checked += 1;
        }
    }
    assert!(checked >= panels.len());
}
