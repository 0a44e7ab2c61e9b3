//! The LZ4 block stream.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| navmesh_world::internal::fuzzing::lz4(bytes));
