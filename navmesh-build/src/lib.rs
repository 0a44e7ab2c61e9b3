//! Turns a snapshot and a body into navmesh tiles, and caches them.
