//! The command's output and refusals. No test looks at a time.

use std::process::{Command, Output};

fn bench(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_voxnav-bench")).args(arguments.split(' ')).output().unwrap()
}

#[track_caller]
fn assert_refused(arguments: &str, remedy: &str) {
    let output = bench(arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && message.contains(remedy), "{message}");
}

#[test]
fn a_missing_world_or_server_is_named() {
    assert_refused("growth no-such-world", "no-such-world");
    assert_refused("load demo --server no-such-server", "no-such-server is not there");
}

#[test]
#[cfg(not(feature = "recast"))]
fn compare_says_how_to_get_the_peer() {
    assert_refused("compare demo", "--features recast");
}

#[test]
#[cfg(feature = "recast")]
fn compare_refuses_what_it_cannot_measure() {
    assert_refused("compare demo --only biuld", "the keys are tuned, tunedBuild,");
    assert_refused("compare demo --cost gravel=2", "water, hazard, jump and climb");
    assert_refused("compare demo --radius 9", "radius");
}

#[test]
#[cfg(feature = "recast")]
fn compare_reports_the_keys_that_were_asked_for() {
    let output = bench("compare demo --quick --json --only build,path16,path450");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let ratios = report["ratios"].as_object().unwrap();
    assert_eq!(ratios.keys().collect::<Vec<_>>(), ["build", "path16"]);
    assert!(ratios.values().all(|ratio| ratio.as_f64() > Some(0.0)));
    assert_eq!(report["unmeasured"], serde_json::json!(["path450"]));
    assert_eq!(report["figures"]["path16"]["ourCollides"], 0.0);
}

#[test]
#[cfg(feature = "recast")]
fn the_tuned_peer_is_the_fastest_of_its_settings_on_the_same_trips() {
    let output = bench("compare demo --quick --json --only tuned");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let ratios = report["tunedRatios"].as_object().unwrap();
    assert_eq!(ratios.keys().collect::<Vec<_>>(), ["build", "editToAnswer", "path16", "path64"]);
    assert_eq!(report["unmeasured"], serde_json::json!(["tunedPath256", "tunedPath450"]));
    assert_eq!(report["ratios"], serde_json::json!({}));

    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    for (key, settings) in [("tunedBuild", 2), ("tunedEditToAnswer", 4), ("tunedPath64", 4)] {
        let figure = &report["figures"][key];
        let tried = figure["tried"].as_array().unwrap();
        assert_eq!(tried.len(), settings, "{key}");
        let best = tried.iter().min_by(|a, b| number(&a["mean"]).total_cmp(&number(&b["mean"]))).unwrap();
        assert_eq!(figure["peer"], best["mean"], "{key}");
        assert_eq!(figure["tileSide"], best["tileSide"], "{key}");
        assert_eq!(figure["heuristicWeight"], best["heuristicWeight"], "{key}");
    }
    let paths = &report["figures"]["tunedPath64"];
    for setting in paths["tried"].as_array().unwrap() {
        assert!(number(&setting["peerFinds"]) > 0.8, "{setting}");
        let length = number(&setting["peerLength"]) / number(&paths["ourLength"]);
        assert!((0.95..1.3).contains(&length), "{setting}");
    }
}
