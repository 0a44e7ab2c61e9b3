//! A bucket queue: an open list that pushes and pops in constant time, with no comparison to mispredict.
//!
//! The price is that it tells costs apart only to a thousandth. The leading bits of a float are its bucket, so that holds
//! at every scale. Within a bucket the latest node comes out first, whatever else has been pushed before.

use super::open_list::Ranked;

/// How many bits of a cost's fraction choose its bucket.
const FRACTION_BITS: u32 = 10;
/// Costs from 1 up to 2 to this power are told apart.
const OCTAVES: usize = 48;
const BUCKETS: usize = OCTAVES << FRACTION_BITS;
/// The end of a bucket's list.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    cost: f32,
    index: u32,
    next: u32,
}

pub(crate) struct BucketQueue {
    /// The first entry of each bucket that is in use.
    heads: Box<[u32; BUCKETS]>,
    /// A bit for each bucket that is in use, and one for each word of those bits that is not zero.
    in_use: [u64; BUCKETS / 64],
    words_in_use: [u64; BUCKETS / 64 / 64],
    entries: Vec<Entry>,
}

impl BucketQueue {
    pub fn new() -> Self {
        let heads = vec![0; BUCKETS].try_into().expect("the length is that");
        Self { heads, in_use: [0; _], words_in_use: [0; _], entries: Vec::new() }
    }

    /// `cost` must not be negative, and `index` must fit 32 bits.
    #[inline]
    pub fn push(&mut self, cost: f32, index: usize) {
        let above_one = cost.to_bits().saturating_sub(1f32.to_bits());
        let bucket = (above_one as usize >> (f32::MANTISSA_DIGITS - 1 - FRACTION_BITS)).min(BUCKETS - 1);
        let (word, bit) = (bucket / 64, 1 << (bucket % 64));
        let head = std::mem::replace(&mut self.heads[bucket], self.entries.len() as u32);
        let next = std::hint::select_unpredictable(self.in_use[word] & bit == 0, NONE, head);
        self.entries.push(Entry { cost, index: index as u32, next });
        self.in_use[word] |= bit;
        self.words_in_use[word / 64] |= 1 << (word % 64);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Ranked> {
        let group = self.words_in_use.iter().position(|&words| words != 0)?;
        let word = 64 * group + self.words_in_use[group].trailing_zeros() as usize;
        let bucket = 64 * word + self.in_use[word].trailing_zeros() as usize;
        let Entry { cost, index, next } = self.entries[self.heads[bucket] as usize];
        self.heads[bucket] = next;
        // Taking 1 off a word clears its lowest bit, and taking 0 off changes nothing.
        self.in_use[word] &= self.in_use[word] - u64::from(next == NONE);
        self.words_in_use[group] &= self.words_in_use[group] - u64::from(self.in_use[word] == 0);
        Some(Ranked { cost, index: index as usize })
    }

    pub fn clear(&mut self) {
        for (words, in_use) in self.words_in_use.iter_mut().zip(self.in_use.as_chunks_mut::<64>().0) {
            if std::mem::take(words) != 0 {
                in_use.fill(0);
            }
        }
        self.entries.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_of_any_size_come_out_in_order_and_near_ones_latest_first() {
        let mut queue = BucketQueue::new();
        queue.push(3.0, 9);
        queue.clear();
        for (index, cost) in [5e12, 1000.0, 0.0, 1002.0, 1000.1, f32::INFINITY, 7.0].into_iter().enumerate() {
            queue.push(cost, index);
        }
        assert_eq!(queue.pop(), Some(Ranked { cost: 0.0, index: 2 }));
        queue.push(2.0, 7);
        assert_eq!(
            std::iter::from_fn(|| queue.pop()).map(|node| node.index).collect::<Vec<_>>(),
            [7, 6, 4, 1, 3, 0, 5]
        );
    }
}
