//! Replicas, with a real `redis-server` and `haproxy` on loopback. `.ci/replicas` installs those and runs this.

#[path = "../api/client.rs"]
mod client;
#[path = "../api/furnished.rs"]
mod furnished;
#[expect(dead_code, reason = "shared with the other test executable")]
#[path = "../api/ledger.rs"]
mod ledger;
#[expect(dead_code, reason = "shared with the other test executable")]
#[path = "../api/server.rs"]
mod server;

mod agreement;
mod balancer;
mod failures;
mod files;
mod redis_server;
mod settings;
