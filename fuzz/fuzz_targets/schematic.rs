//! Sponge schematics, litematics and structures.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| navmesh_world::internal::fuzzing::schematic(bytes));
