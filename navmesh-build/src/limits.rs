//! The limits on one tile's work and memory. A build that passes one fails with [`TooComplex`].

/// A tile holds more detail than one build may take on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooComplex;

impl std::fmt::Display for TooComplex {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the tile holds too much detail to build")
    }
}

impl std::error::Error for TooComplex {}

/// The most cells, spans or portals of one tile. A tile of real terrain has some 40,000 spans.
pub(crate) const MAX_ITEMS: usize = 4_000_000;
/// The most boxes and zones of one tile.
pub(crate) const MAX_BOXES: usize = 1_000_000;

/// Refuses a list that has grown past its limit.
pub(crate) fn at_most(count: usize, limit: usize) -> Result<(), TooComplex> {
    if count > limit { Err(TooComplex) } else { Ok(()) }
}

/// Counts work that leaves no list behind to measure.
#[derive(Default)]
pub(crate) struct BuildBudget {
    spent: usize,
}

impl BuildBudget {
    /// About a second, in visits to a span.
    const LIMIT: usize = 300_000_000;

    pub fn spend(&mut self, visits: usize) -> Result<(), TooComplex> {
        self.spent += visits;
        at_most(self.spent, Self::LIMIT)
    }
}
