//! The direction in which a search follows the navmesh. Drops and some links are one-way, so the two differ.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    /// As a body moves: it finds the paths that leave a place.
    Forward,
    /// Against that: it finds the paths that lead to a place.
    Backward,
}

impl Direction {
    pub fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}
