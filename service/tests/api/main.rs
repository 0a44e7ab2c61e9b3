//! Tests of the real binary, over loopback. They share one executable, because linking is slow.

mod access;
mod agents;
mod batch;
mod cli;
mod client;
mod concurrency;
mod crashes;
mod dashboard;
mod demo;
#[cfg(target_os = "linux")]
mod deployment;
mod encodings;
mod events;
mod examples;
mod explain;
mod exports;
mod ledger;
mod limits;
mod mobs;
mod operations;
mod queries;
mod sample_world;
mod saves;
mod server;
mod spawns;
mod storage;
mod tactics;
mod viewer;
mod worlds;
