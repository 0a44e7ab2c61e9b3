//! Tests of the real binary, over loopback. They share one executable, because linking is slow.

mod access;
mod agents;
mod batch;
mod beyond;
mod client;
mod command;
mod concurrency;
mod dashboard;
mod encodings;
mod events;
mod explain;
mod exports;
mod furnished;
mod kills;
mod ledger;
mod limits;
mod operation;
mod saves;
mod server;
mod storage;
mod viewer;
mod worlds;
