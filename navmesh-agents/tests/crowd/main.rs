//! Agents on drawn and on random worlds. Every tick of every test checks that no body overlaps a block.

mod avoidance;
mod blocks;
mod calls;
mod doors;
mod falls;
mod flight;
mod following;
mod interruptions;
mod orders;
mod random;
mod roaming;
mod stage;
mod trips;
