//! The `voxnav` command.

fn main() {}
