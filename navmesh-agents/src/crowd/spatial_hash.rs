//! Who is near whom: a spatial hash that is rebuilt each tick.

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
    /// Where its path leads, or zero if it has none.
    pub desired_heading: Vec2,
    pub radius: f32,
    pub height: f32,
    pub group: u64,
    pub slot: u32,
    pub is_airborne: bool,
}

/// Square cells that wrap round, so that the table is flat whatever the agents' spread.
pub(super) struct SpatialHash {
    cell: f64,
    side: usize,
    /// Where each cell's bodies begin, and at last their count.
    starts: Vec<u32>,
    bodies: Vec<AgentSnapshot>,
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

    /// Visits the others within `range` on the ground plan, each with the way to it.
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
