//! The spatial hash that finds an agent's neighbours, like DetourCrowd's proximity grid. Each tick rebuilds it.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3Swizzles};

/// The most bodies of one cell that a search looks at, so that a heap of agents costs no more than a crowd.
const MOST_OF_A_CELL: usize = 32;
/// Wider than any search, in cells, so that none meets a cell twice.
const LEAST_SIDE: usize = 16;

/// What the others see of an agent during a tick: how it was when the tick began.
#[derive(Clone, Copy, Default)]
pub(super) struct AgentSnapshot {
    pub at: DVec3,
    /// In blocks a tick.
    pub velocity: Vec2,
    /// The direction of its stretch, or zero if it has no path.
    pub desired_heading: Vec2,
    pub radius: f32,
    pub height: f32,
    /// The hash of its group's name, or 0.
    pub group: u64,
    /// Its index in the crowd.
    pub slot: u32,
    pub is_airborne: bool,
}

/// Square cells that wrap round, so that the table is flat whatever the agents' spread.
pub(super) struct SpatialHash {
    /// The side of a cell, in blocks.
    cell: f64,
    /// The side of the table in cells, which is a power of two.
    side: usize,
    /// Where each cell's bodies begin, and at last their count.
    starts: Vec<u32>,
    bodies: Vec<AgentSnapshot>,
    /// The largest radius among the bodies.
    pub widest: f64,
}

impl SpatialHash {
    pub fn new(cell: f64) -> Self {
        Self { cell, side: 0, starts: Vec::new(), bodies: Vec::new(), widest: 0.0 }
    }

    fn cell_of(&self, point: DVec2) -> IVec2 {
        // The shift makes every coordinate positive, so that truncation rounds down.
        (point * self.cell.recip() + f64::from(1 << 28)).as_ivec2()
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
        self.bodies.resize(count, AgentSnapshot::default());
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
            self.starts[index] -= 1;
            self.bodies[self.starts[index] as usize] = *body;
        }
    }

    /// Visits the others within `range` horizontally, each with its offset from `me`.
    #[inline]
    pub fn around(&self, me: &AgentSnapshot, range: f64, mut visit: impl FnMut(&AgentSnapshot, DVec2)) {
        let (first, last) = (self.cell_of(me.at.xz() - range), self.cell_of(me.at.xz() + range));
        for z in first.y..=last.y {
            for x in first.x..=last.x {
                let index = self.index(IVec2::new(x, z));
                let mut cell = &self.bodies[self.starts[index] as usize..self.starts[index + 1] as usize];
                if cell.len() > MOST_OF_A_CELL {
                    cell = &cell[me.slot as usize % (cell.len() - MOST_OF_A_CELL + 1)..][..MOST_OF_A_CELL];
                }
                for other in cell {
                    let offset = other.at.xz() - me.at.xz();
                    if offset.length_squared() < range * range && other.slot != me.slot {
                        visit(other, offset);
                    }
                }
            }
        }
    }
}
