//! Voxel worlds: block shapes, chunks, edits and snapshots.
