//! Agents on drawn and on random worlds. Every tick of every test checks that no body overlaps a block.

mod avoidance;
mod blocks;
mod calls;
mod destinations;
mod doors;
mod falls;
mod flight;
mod following;
mod hordes;
mod interruptions;
mod mobs;
mod orders;
mod random;
mod riding;
mod roaming;
mod stage;
mod trips;
