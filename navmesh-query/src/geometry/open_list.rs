//! The open list of A\* and Dijkstra's algorithm: a priority queue of node indices, the cheapest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A node, and the cost that it is ranked by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ranked {
    pub cost: f32,
    pub index: usize,
}

/// Equal costs come out in the order of their indices, so no answer depends on the heap's layout.
///
/// An entry is one integer, which the heap compares in one instruction. That works because the bits of floats that are
/// not negative sort as their values do.
#[derive(Default)]
pub(crate) struct OpenList(BinaryHeap<Reverse<u64>>);

impl OpenList {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(BinaryHeap::with_capacity(capacity))
    }

    /// `cost` must not be negative, and `index` must fit 32 bits.
    #[inline]
    pub fn push(&mut self, cost: f32, index: usize) {
        self.0.push(pack(cost, index));
    }

    /// Gives every node a new cost, in linear time.
    pub fn rerank(&mut self, cost_of: impl Fn(usize) -> f32) {
        let indices = self.0.iter().map(|&entry| unpack(entry).index);
        self.0 = indices.map(|index| pack(cost_of(index), index)).collect();
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Ranked> {
        self.0.pop().map(unpack)
    }

    #[inline]
    pub fn peek(&self) -> Option<Ranked> {
        self.0.peek().copied().map(unpack)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[inline]
fn pack(cost: f32, index: usize) -> Reverse<u64> {
    Reverse(u64::from(cost.to_bits()) << 32 | index as u64)
}

#[inline]
fn unpack(Reverse(key): Reverse<u64>) -> Ranked {
    Ranked { cost: f32::from_bits((key >> 32) as u32), index: key as u32 as usize }
}
