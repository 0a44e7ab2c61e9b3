//! Safe handles over Recast and Detour. All of the crate's `unsafe` is here.
#![allow(unsafe_code)]

mod bake;
mod crowd;
mod mesh;

use std::ptr::NonNull;

use anyhow::{Context, Result};

pub use bake::{TileData, bake};
pub use crowd::PeerCrowd;
pub use mesh::{Corner, Mesh, Outcome};

/// Every polygon and link has this flag, and the filter asks for it.
const WALKABLE: u16 = 1;

/// A C++ object that is freed on drop.
struct Owned<T> {
    pointer: NonNull<T>,
    free: unsafe extern "C" fn(*mut T),
}

impl<T> Owned<T> {
    /// # Safety
    /// `pointer` is null, or a live object that nothing else frees and that `free` is right for.
    unsafe fn new(pointer: *mut T, free: unsafe extern "C" fn(*mut T)) -> Result<Self> {
        Ok(Self { pointer: NonNull::new(pointer).context("the peer ran out of memory")?, free })
    }

    fn get(&self) -> *mut T {
        self.pointer.as_ptr()
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `new` requires that the object is ours alone and that `free` frees it.
        unsafe { (self.free)(self.get()) }
    }
}
