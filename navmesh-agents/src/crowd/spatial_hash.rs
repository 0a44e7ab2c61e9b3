//! The spatial hash that finds an agent's neighbours, like DetourCrowd's proximity grid. Each tick rebuilds it.

use glam::{DVec2, IVec2, Vec3Swizzles};

use super::snapshot::AgentSnapshot;

/// The most bodies of one row of cells that a search looks at, so that a heap of agents costs no more than a crowd.
const MOST_OF_A_ROW: usize = 96;
/// Wider than any search, in cells, so that none meets a cell twice.
const LEAST_SIDE: usize = 32;

/// All that a search reads of a body.
#[derive(Clone, Copy, Default)]
pub(super) struct Occupant {
    pub point: DVec2,
    feet: f32,
    head: f32,
    pub slot: u32,
}

impl Occupant {
    /// Whether the two bodies have some height in common.
    pub fn is_level_with(&self, other: &AgentSnapshot) -> bool {
        let feet = other.at.y as f32;
        (self.feet < feet + other.height) & (feet < self.head)
    }
}

/// Square cells that wrap round, so that the table is flat whatever the agents' spread.
#[derive(Default)]
pub(super) struct SpatialHash {
    cells_a_block: f64,
    /// The side of the table in cells, which is a power of two.
    side: usize,
    /// Where each cell's bodies begin, and at last their count.
    starts: Vec<u32>,
    bodies: Vec<Occupant>,
    /// The largest radius among the bodies.
    pub widest: f64,
}

impl SpatialHash {
    /// `cell` is the side of a cell, in blocks.
    pub fn new(cell: f64) -> Self {
        Self { cells_a_block: cell.recip(), ..Self::default() }
    }

    fn cell_of(&self, point: DVec2) -> IVec2 {
        // The shift makes every coordinate positive, so that truncation rounds down.
        (point * self.cells_a_block + f64::from(1 << 28)).as_ivec2()
    }

    fn index(&self, cell: IVec2) -> usize {
        (cell.y as usize & (self.side - 1)) * self.side + (cell.x as usize & (self.side - 1))
    }

    /// Replaces its bodies, by a counting sort on their cells.
    pub fn fill<'a>(&mut self, bodies: impl DoubleEndedIterator<Item = &'a AgentSnapshot> + Clone) {
        let count = bodies.clone().count();
        self.side = (2 * count).isqrt().next_power_of_two().max(LEAST_SIDE);
        self.starts.clear();
        self.starts.resize(self.side * self.side + 1, 0);
        self.bodies.resize(count, Occupant::default());
        self.widest = 0.0;
        for body in bodies.clone() {
            let index = self.index(self.cell_of(body.at.xz()));
            self.starts[index] += 1;
            self.widest = self.widest.max(body.radius.into());
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        for body in bodies.rev() {
            let index = self.index(self.cell_of(body.at.xz()));
            let feet = body.at.y as f32;
            self.starts[index] -= 1;
            self.bodies[self.starts[index] as usize] =
                Occupant { point: body.at.xz(), feet, head: feet + body.height, slot: body.slot };
        }
    }

    /// How many bodies share the cell of a point.
    pub fn count_at(&self, point: DVec2) -> usize {
        let index = self.index(self.cell_of(point));
        (self.starts[index + 1] - self.starts[index]) as usize
    }

    /// Brings the bodies of the cells next to `me` into the processor's cache.
    #[inline]
    pub fn prefetch_around(&self, me: &AgentSnapshot) {
        let middle = self.cell_of(me.at.xz());
        for z in [-1, 0, 1] {
            let first = self.starts[self.index(middle + IVec2::new(-1, z))] as usize;
            for later in [0, 2, 4] {
                std::hint::black_box(self.bodies.get(first + later).map(|body| body.slot));
            }
        }
    }

    /// Visits the bodies of the cells within `range` of `me`, some at a time. They include `me`.
    #[inline]
    pub fn rows_around(&self, me: &AgentSnapshot, range: f64, mut visit: impl FnMut(&[Occupant])) {
        let here = me.at.xz();
        let (first, last) = (self.cell_of(here - range), self.cell_of(here + range));
        for z in first.y..last.y + 1 {
            // The bodies of a row's cells lie together, except where the row wraps round.
            let mut x = first.x;
            while x <= last.x {
                let end = last.x.min(x | (self.side as i32 - 1));
                let [from, to] = [x, end].map(|x| self.index(IVec2::new(x, z)));
                let mut row = &self.bodies[self.starts[from] as usize..self.starts[to + 1] as usize];
                if row.len() > MOST_OF_A_ROW {
                    row = &row[me.slot as usize % (row.len() - MOST_OF_A_ROW + 1)..][..MOST_OF_A_ROW];
                }
                visit(row);
                x = end + 1;
            }
        }
    }

    /// Visits the others within `range` horizontally, each with its offset from `me`.
    pub fn around(&self, me: &AgentSnapshot, range: f64, mut visit: impl FnMut(&Occupant, DVec2)) {
        self.rows_around(me, range, |row| {
            for other in row {
                let offset = other.point - me.at.xz();
                if offset.length_squared() < range * range && other.slot != me.slot {
                    visit(other, offset);
                }
            }
        });
    }
}
