//! Replicas, with a real `redis-server` and `haproxy` on loopback. `.ci/replicas` installs those and runs this.

#[path = "../api/client.rs"]
mod client;
#[expect(dead_code, reason = "shared with the other test executable")]
#[path = "../api/ledger.rs"]
mod ledger;
#[path = "../api/sample_world.rs"]
mod sample_world;
#[expect(dead_code, reason = "shared with the other test executable")]
#[path = "../api/server.rs"]
mod server;

mod balancer;
mod consistency;
mod failures;
mod files;
mod log_servers;
mod redis_server;
