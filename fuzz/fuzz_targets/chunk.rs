//! NBT, and an Anvil chunk in it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| navmesh_world::internal::fuzzing::chunk(bytes));
