//! Moving AI grids and voxel maps.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| navmesh_world::internal::fuzzing::moving_ai(bytes));
