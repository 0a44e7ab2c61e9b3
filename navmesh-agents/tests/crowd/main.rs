//! Agents on drawn and on random worlds. Every tick of every test checks that no body overlaps a block.

mod blocks;
mod calls;
mod company;
mod flight;
mod orders;
mod random;
mod stage;
mod trips;
