//! A region's index and records.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| navmesh_world::internal::fuzzing::region(bytes));
