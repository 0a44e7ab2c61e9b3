//! What is known of each stretch of a path, so that only those that a change has touched are checked again.

use std::ops::RangeInclusive;

use navmesh_world::internal::BlockBox;

/// What is known of one stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Clear,
    /// The body cannot stand at its start, which matters only if the watch begins there.
    ClearInPassing,
    Blocked,
    /// A change has come near it since it was checked.
    Stale,
    /// Stale, but no change has come near it since the latest check began.
    InCheck,
}

#[derive(Clone, Copy)]
struct Stretch {
    verdict: Verdict,
    /// The lowest and the highest block that the verdict depends on. A walk's height follows the floor, so its
    /// ends do not bound these: only a check tells them.
    heights: [i16; 2],
}

const ANY_HEIGHT: [i16; 2] = [i16::MIN, i16::MAX];

/// By the waypoint that each stretch leads to.
#[derive(Default)]
pub(super) struct Verdicts(Box<[Stretch]>);

impl Verdicts {
    /// Those of a path that has just been computed.
    pub fn clear(waypoints: usize) -> Self {
        Self(vec![Stretch { verdict: Verdict::Clear, heights: ANY_HEIGHT }; waypoints].into())
    }

    pub fn is_clear(&self, index: usize) -> bool {
        self.0.get(index).is_none_or(|stretch| stretch.verdict == Verdict::Clear)
    }

    /// Whether a change at the height of `blocks` could matter to a stretch.
    pub fn is_level_with(&self, index: usize, blocks: &BlockBox) -> bool {
        let [low, high] = self.0[index].heights.map(i32::from);
        blocks.min[1] <= high && low <= blocks.max[1]
    }

    /// Makes some stretches stale.
    pub fn forget(&mut self, indices: RangeInclusive<usize>) {
        self.0[indices].fill(Stretch { verdict: Verdict::Stale, heights: ANY_HEIGHT });
    }

    /// The first stretch after `progress` that is known to be blocked, and the stale ones before it.
    pub fn begin_check(&mut self, progress: usize) -> (Option<usize>, Vec<usize>) {
        let mut stale = Vec::new();
        for (index, stretch) in self.0.iter_mut().enumerate().skip(progress + 1) {
            if stretch.verdict.blocks(index, progress) {
                return (Some(index), stale);
            }
            if matches!(stretch.verdict, Verdict::Stale | Verdict::InCheck) {
                stretch.verdict = Verdict::InCheck;
                stale.push(index);
            }
        }
        (None, stale)
    }

    /// Keeps what a check found, unless a change has overtaken it.
    pub fn record(&mut self, index: usize, verdict: Verdict, heights: [i32; 2]) {
        if self.0[index].verdict == Verdict::InCheck {
            let heights = heights.map(|y| y.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
            self.0[index] = Stretch { verdict, heights };
        }
    }
}

impl Verdict {
    /// Whether it stops, at the stretch `index`, a body that begins at the waypoint `progress`.
    pub fn blocks(self, index: usize, progress: usize) -> bool {
        self == Self::Blocked || self == Self::ClearInPassing && index == progress + 1
    }
}
