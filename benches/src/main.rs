//! The `voxnav-bench` command.

fn main() {}
