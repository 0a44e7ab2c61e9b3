//! The open and closed lists of a search over polygons.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::node::{NO_NODE, Node, Via};
use crate::mesh::PolygonRef;

/// Buffers that have held more offers than this are not kept for the next search.
const KEPT_OFFERS: usize = 1 << 16;
/// The estimate of an offer that has been taken. No other is negative.
const TAKEN: f32 = -1.0;

/// A way into a polygon. It becomes a [`Node`], which is far dearer to make, only if it is taken.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub via: Via,
    pub polygon: PolygonRef,
    pub parent: u32,
    /// Offers with one id compete.
    pub id: u32,
    pub estimate: f32,
}

#[derive(Default)]
struct Buffers {
    closed: Vec<Node>,
    offers: Vec<Offer>,
    /// For each id, its offer. An entry counts only if that offer has the id, so this is never cleared.
    by_id: Vec<u32>,
    open: BinaryHeap<Reverse<u64>>,
}

thread_local! {
    static SPARE: RefCell<Vec<Buffers>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Frontier(Buffers);

impl Drop for Frontier {
    fn drop(&mut self) {
        if self.0.offers.capacity() <= KEPT_OFFERS {
            SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.0)));
        }
    }
}

impl Frontier {
    pub fn new() -> Self {
        let mut frontier = Self(SPARE.with_borrow_mut(Vec::pop).unwrap_or_default());
        frontier.0.closed.clear();
        frontier.forget_offers();
        frontier
    }

    pub fn forget_offers(&mut self) {
        self.0.offers.clear();
        self.0.open.clear();
    }

    #[inline]
    pub fn closed(&self) -> &[Node] {
        &self.0.closed
    }

    #[inline]
    pub fn close(&mut self, node: Node) -> u32 {
        self.0.closed.push(node);
        self.0.closed.len() as u32 - 1
    }

    #[inline]
    pub fn reserve_ids(&mut self, ids: u32) {
        if self.0.by_id.len() < ids as usize {
            self.0.by_id.resize(ids as usize, NO_NODE);
        }
    }

    /// A bound under the estimate of the next offer.
    pub fn least(&self) -> f32 {
        self.0.open.peek().map_or(f32::INFINITY, |key| f32::from_bits((key.0 >> 32) as u32))
    }

    #[inline]
    pub fn take(&mut self) -> Option<Offer> {
        loop {
            let slot = &mut self.0.offers[self.0.open.pop()?.0 as u32 as usize];
            if slot.estimate != TAKEN {
                let offer = *slot;
                slot.estimate = TAKEN;
                return Some(offer);
            }
        }
    }

    /// The offer that has an id, and the estimate that another must beat to replace it.
    #[inline]
    pub fn rival(&self, id: u32) -> (u32, f32) {
        let index = self.0.by_id[id as usize];
        match self.0.offers.get(index as usize) {
            Some(offer) if offer.id == id => (index, offer.estimate),
            _ => (NO_NODE, f32::INFINITY),
        }
    }

    /// Makes an offer in the place of its rival.
    #[inline]
    pub fn put(&mut self, mut rival: u32, offer: Offer) {
        let Buffers { offers, by_id, open, .. } = &mut self.0;
        if let Some(slot) = offers.get_mut(rival as usize) {
            *slot = offer;
        } else {
            rival = offers.len() as u32;
            by_id[offer.id as usize] = rival;
            offers.push(offer);
        }
        open.push(Reverse(u64::from(offer.estimate.to_bits()) << 32 | u64::from(rival)));
    }
}
