//! Stage 5: which spans of neighbouring cells are one surface.

use std::ops::Range;

use crate::field::{Field, NONE, Span};
use crate::grid::Cell;
use crate::units::{STRIDE, Side};

/// How many spans of a cell are compared at once.
const LANES: usize = 4;
/// The key of a span that is no standing place, and of one that has to be looked at closely.
const NO_PLACE: u32 = 0;
const AWKWARD: u32 = 1;

/// A standing place beside which the floor under the centre falls away.
#[derive(Clone, Copy)]
pub(crate) struct Brink {
    pub cell: Cell,
    pub span: usize,
    pub side: Side,
    /// The floor under the centre beyond it.
    pub hollow: i32,
}

pub(crate) struct Joins {
    /// For each span, the one that it is joined to in the next cell on x, and on z.
    pub next: Vec<[u32; 2]>,
    /// For each span, the sides on which it is joined, as bits.
    pub sides: Vec<u8>,
    /// Two spans with one key over [`AWKWARD`] are level, alike and firm, and so joined if they are neighbours.
    keys: Vec<u32>,
    /// Those on sides that are joined.
    pub brinks: Vec<Brink>,
}

impl Joins {
    pub fn of(field: &Field) -> Self {
        let count = field.spans.len();
        let keys = field.spans.iter().map(|span| key(field, span)).chain([NO_PLACE; LANES]).collect();
        let mut joins =
            Self { next: vec![[NONE; 2]; count], sides: vec![0; count], keys, brinks: Vec::new() };
        let [xs, zs] = [0, 1].map(|axis| field.grid.axes[axis].inner.clone());
        for z in zs.clone() {
            joins.join_row::<0>(field, xs.start..xs.end - 1, z);
            if z + 1 < zs.end {
                joins.join_row::<1>(field, xs.clone(), z);
            }
        }
        joins
    }

    #[inline]
    pub fn stands(&self, span: usize) -> bool {
        self.keys[span] != NO_PLACE
    }

    /// Joins some cells of a row to their neighbours on one axis.
    fn join_row<const AXIS: usize>(&mut self, field: &Field, xs: Range<usize>, z: usize) {
        let (ahead, behind) = if AXIS == 0 { (Side::East, Side::West) } else { (Side::South, Side::North) };
        let starts = &field.row_starts(z)[xs.start..=xs.end];
        let other_starts = &field.row_starts(z + AXIS)[xs.start + 1 - AXIS..=xs.end + 1 - AXIS];
        let (keys, next, sides, spans) =
            (&self.keys[..], &mut self.next[..], &mut self.sides[..], &field.spans[..]);
        let brinks = &field.grid.axes[AXIS].brinks;
        for ((x, own), others) in xs.zip(starts.windows(2)).zip(other_starts.windows(2)) {
            let (cell, beyond) = ([x, z], [x + 1 - AXIS, z + AXIS]);
            let (first, count) = (others[0] as usize, (others[1] - others[0]) as usize);
            let window: [u32; LANES] = keys[first..first + LANES].try_into().expect("a slice of that length");
            let is_brink = brinks[beyond[AXIS]];
            for span in own[0] as usize..own[1] as usize {
                let key = keys[span];
                let matches =
                    (0..LANES).fold(1 << 31, |bits: u32, lane| bits | u32::from(window[lane] == key) << lane);
                let lane = matches.trailing_zeros() as usize;
                let other = if key > AWKWARD && lane < count.min(LANES) {
                    first + lane
                } else if key == NO_PLACE {
                    continue;
                } else if let Some(other) = field.joined(span, cell, beyond) {
                    other
                } else {
                    continue;
                };
                next[span][AXIS] = other as u32;
                sides[span] |= ahead.bit();
                sides[other] |= behind.bit();
                if is_brink {
                    let fall = spans[span].ground - spans[other].ground;
                    if fall.abs() > STRIDE {
                        self.brinks.push(if fall > 0 {
                            Brink { cell, span, side: ahead, hollow: spans[other].ground }
                        } else {
                            Brink { cell: beyond, span: other, side: behind, hollow: spans[span].ground }
                        });
                    }
                }
            }
        }
    }
}

#[inline]
fn key(field: &Field, span: &Span) -> u32 {
    const HEIGHT_BITS: u32 = 21;
    let (height, labels) = ((span.floor + (1 << (HEIGHT_BITS - 1))) as u32, u32::from(span.labels.bits()));
    let fits = (AWKWARD + 1..1 << HEIGHT_BITS).contains(&height) & (labels < 1 << (32 - HEIGHT_BITS));
    let key = if fits & (span.doubt == 0) & (span.floor - span.ground <= field.body.step) {
        labels << HEIGHT_BITS | height
    } else {
        AWKWARD
    };
    if field.stands(span) { key } else { NO_PLACE }
}
