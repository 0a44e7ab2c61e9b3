//! The limits on one cluster's work and memory. A build that passes one fails with [`TooComplex`].

/// A cluster holds more detail than one build may take on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooComplex;

impl std::fmt::Display for TooComplex {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the cluster holds too much detail to build")
    }
}

impl std::error::Error for TooComplex {}

/// The most cells of one brick. Plain terrain has a thousand.
pub(crate) const MAX_CELLS: usize = 1_000_000;
/// The most cells, times the columns that the body meets in each, of a brick that has its shifted blocks exactly.
pub(crate) const MAX_SHIFTED_WORK: usize = 2_000_000;
/// The most spans, portals or entries of any other list of one brick.
pub(crate) const MAX_ITEMS: usize = 4_000_000;
/// The most boxes and zones of one brick.
pub(crate) const MAX_BOXES: usize = 250_000;

/// Refuses a list that has grown past its limit.
pub(crate) fn at_most(count: usize, limit: usize) -> Result<(), TooComplex> {
    if count > limit { Err(TooComplex) } else { Ok(()) }
}

/// Counts work that leaves no list behind to measure, in steps of a few nanoseconds.
pub(crate) struct BuildBudget {
    spent: usize,
    limit: usize,
}

impl BuildBudget {
    /// The most work of one cluster: about a second.
    pub const OF_CLUSTER: usize = 300_000_000;

    pub fn new(limit: usize) -> Self {
        Self { spent: 0, limit }
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), TooComplex> {
        self.spent += steps;
        at_most(self.spent, self.limit)
    }

    pub fn spent(&self) -> usize {
        self.spent
    }
}
