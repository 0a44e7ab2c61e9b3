//! Replicas of a world that has a file.

use std::fs;

use serde_json::json;

use crate::redis_server::{Redis, world_flag};
use crate::sample_world::{crosses_the_map, map, refusal, version};
use crate::server::eventually;

#[test]
fn a_replica_refuses_a_file_that_differs_until_one_adopts_it() {
    let (redis, folder) = (Redis::start(), tempfile::tempdir().unwrap());
    let [own, copy, other] = [("own", false), ("copy", false), ("other", true)].map(|(name, walled)| {
        let file = folder.path().join(name).with_extension("map");
        fs::write(&file, map(walled)).unwrap();
        file
    });
    let [one, two] = [&own, &copy].map(|file| redis.replica(&[&world_flag(file)]));
    one.put("parts/far", json!({"position": [99, 1, 99], "size": [1, 1, 1]})).ok();
    let first = version(&one);
    assert!(refusal(&mut redis.serve(&[&world_flag(&other)])).contains("fingerprint"));
    assert!(refusal(&mut redis.serve(&[])).contains("this replica has no file"));

    fs::write(&copy, map(true)).unwrap();
    eventually("the change is seen", || two.get("").status != 200);
    two.get("").refused(503, "fileDiffers", "fingerprint");
    two.get("/readyz").refused(503, "notReady", "cannot follow");
    assert!(crosses_the_map(&one));
    fs::write(&copy, map(false)).unwrap();
    eventually("it is ready again", || two.get("/readyz").status == 200);
    assert_eq!(version(&two), first);

    let adopter = redis.replica(&[&world_flag(&other), "--adopt-files"]);
    assert!(version(&adopter).0 != first.0 && adopter.get("").ok()["parts"] == 1);
    eventually("the old file is refused", || one.get("/readyz").status == 503);
    fs::write(&own, map(true)).unwrap();
    eventually("the new file is taken", || one.get("/readyz").status == 200);
    assert!(version(&one) == version(&adopter) && !crosses_the_map(&one));
}

#[test]
fn a_running_replica_without_the_file_refuses_that_world_alone() {
    let (redis, file) = (Redis::start(), tempfile::NamedTempFile::new().unwrap());
    fs::write(&file, map(false)).unwrap();
    let (old, _new) = (redis.replica(&[]), redis.replica(&[&world_flag(file.path())]));
    old.get("").refused(503, "fileDiffers", "this replica has no file");
    old.get("/readyz").ok();
    old.get("/v1/worlds/demo").ok();
}
