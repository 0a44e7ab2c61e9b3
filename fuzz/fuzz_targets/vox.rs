//! MagicaVoxel files.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| navmesh_world::internal::fuzzing::vox(bytes));
