//! The open and closed lists of a search over polygons.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::node::{Node, Via};
use crate::navmesh::PolygonRef;

/// Buffers that have held more offers than this are not kept for the next search.
const KEPT_OFFERS: usize = 1 << 16;
/// The estimate of an id whose offer has been taken. No other is negative.
const TAKEN: f32 = -1.0;
const FIRST_SEATS: usize = 512;

/// A way into a polygon. It becomes a [`Node`], which is far dearer to make, only if it is taken.
#[derive(Clone, Copy)]
pub(crate) struct OpenEntry {
    pub via: Via,
    pub polygon: PolygonRef,
    pub parent: u32,
    /// Offers with one id compete.
    pub id: u32,
}

/// An id and its best estimate.
#[derive(Clone, Copy)]
struct Bucket {
    id: u32,
    estimate: f32,
}

const VACANT: Bucket = Bucket { id: u32::MAX, estimate: f32::INFINITY };

#[derive(Default)]
struct Buffers {
    closed: Vec<Node>,
    offers: Vec<OpenEntry>,
    /// A hash table with linear probing. A list with a place for every id would miss the processor's cache.
    seats: Vec<Bucket>,
    open: BinaryHeap<Reverse<u64>>,
}

thread_local! {
    static SPARE: RefCell<Vec<Buffers>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct Frontier(Buffers);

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
        self.0.seats.clear();
        self.0.seats.resize(FIRST_SEATS, VACANT);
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

    /// A bound under the estimate of the next offer.
    pub fn least(&self) -> f32 {
        self.0.open.peek().map_or(f32::INFINITY, |key| f32::from_bits((key.0 >> 32) as u32))
    }

    /// The best offer and its estimate.
    #[inline]
    pub fn take(&mut self) -> Option<(OpenEntry, f32)> {
        loop {
            let key = self.0.open.pop()?.0;
            let offer = self.0.offers[key as u32 as usize];
            if let Via::Border(_) = offer.via {
                return Some((offer, f32::from_bits((key >> 32) as u32)));
            }
            let seat = self.seat(offer.id);
            let estimate = std::mem::replace(&mut self.0.seats[seat].estimate, TAKEN);
            if estimate != TAKEN {
                return Some((offer, estimate));
            }
        }
    }

    #[inline]
    fn seat(&self, id: u32) -> usize {
        let (seats, mask) = (&self.0.seats[..], self.0.seats.len() - 1);
        let mut at = (u64::from(id).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize & mask;
        // One comparison, since whether a seat is the id's own or vacant cannot be predicted.
        while (seats[at].id ^ id).min(!seats[at].id) != 0 {
            at = (at + 1) & mask;
        }
        at
    }

    /// The seat of an id, and the estimate that an offer must beat to have it.
    #[inline]
    pub fn rival(&self, id: u32) -> (usize, f32) {
        let seat = self.seat(id);
        (seat, self.0.seats[seat].estimate)
    }

    /// Makes an offer in the place of its rival.
    #[inline]
    pub fn put(&mut self, seat: usize, offer: OpenEntry, estimate: f32) {
        self.0.seats[seat] = Bucket { id: offer.id, estimate };
        self.put_unrivalled(offer, estimate);
    }

    #[inline]
    pub fn put_unrivalled(&mut self, offer: OpenEntry, estimate: f32) {
        let Buffers { offers, seats, open, .. } = &mut self.0;
        open.push(Reverse(u64::from(estimate.to_bits()) << 32 | offers.len() as u64));
        offers.push(offer);
        if 3 * offers.len() > seats.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let taken: Vec<Bucket> = self.0.seats.iter().copied().filter(|seat| seat.id != VACANT.id).collect();
        let size = 4 * self.0.seats.len();
        self.0.seats.clear();
        self.0.seats.resize(size, VACANT);
        for seat in taken {
            let at = self.seat(seat.id);
            self.0.seats[at] = seat;
        }
    }
}
