//! Sections as a game sends them and as a write stores them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::chunk::section::Section;
use crate::chunk::{Cells, VOLUME};
use crate::coords::{MAX_Y, MIN_Y};
use crate::error::WriteError;

/// 16 × 16 × 16 blocks of a chunk, with x fastest, then z, then y. Its `y` is its lowest block's, over 16.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SectionData {
    pub(super) y: i32,
    pub(crate) palette: Vec<String>,
    pub(super) layout: Layout,
}

/// How a section's palette indices are given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Layout {
    Uniform,
    Runs(Vec<u32>),
    Indices(Vec<u16>),
}

impl SectionData {
    /// A section of one block.
    pub fn uniform(y: i32, block: impl Into<String>) -> Self {
        Self { y, palette: vec![block.into()], layout: Layout::Uniform }
    }

    /// A section from `[count, palette index, count, palette index, …]`, whose counts add up to 4,096.
    pub fn runs(y: i32, palette: Vec<String>, runs: Vec<u32>) -> Self {
        Self { y, palette, layout: Layout::Runs(runs) }
    }

    /// A section from 4,096 palette indices.
    pub fn indices(y: i32, palette: Vec<String>, indices: Vec<u16>) -> Self {
        Self { y, palette, layout: Layout::Indices(indices) }
    }

    /// The shortest form of a section.
    pub(crate) fn of(y: i32, section: &Section) -> Self {
        let palette: Vec<String> = section.palette().iter().map(|block| block.state.to_string()).collect();
        if palette.len() == 1 {
            return Self { y, palette, layout: Layout::Uniform };
        }
        let cells = section.cells();
        let runs: Vec<u32> =
            cells.chunk_by(|a, b| a == b).flat_map(|run| [run.len() as u32, run[0].into()]).collect();
        if runs.len() < VOLUME {
            Self::runs(y, palette, runs)
        } else {
            Self::indices(y, palette, cells.into())
        }
    }

    pub(super) fn check(&self) -> Result<(), WriteError> {
        let (low, high) = (MIN_Y >> 4, MAX_Y >> 4);
        if !(low..=high).contains(&self.y) {
            return Err(WriteError::invalid("y", format!("{} is not from {low} to {high}", self.y)));
        }
        if !(1..=VOLUME).contains(&self.palette.len()) {
            let problem = format!("it has {} blocks, and must have 1 to {VOLUME}", self.palette.len());
            return Err(WriteError::invalid("palette", problem));
        }
        Ok(())
    }

    /// `palette` is this section's, read. `None` is all air.
    pub(super) fn build(&self, palette: &[Arc<Block>]) -> Result<Option<Section>, WriteError> {
        let beyond = |field: &str, index: u32| {
            let problem =
                format!("the index {index} is not in the palette, whose last is {}", palette.len() - 1);
            WriteError::invalid(field, problem)
        };
        match &self.layout {
            Layout::Uniform => Ok(Section::uniform(&palette[0])),
            Layout::Indices(indices) => {
                let cells: &Cells = indices[..].try_into().map_err(|_| {
                    WriteError::invalid(
                        "data",
                        format!("it has {} indices, and must have {VOLUME}", indices.len()),
                    )
                })?;
                Section::pack(palette, cells).map_err(|index| beyond("data", index.into()))
            }
            Layout::Runs(runs) => {
                let (pairs, []) = runs.as_chunks::<2>() else {
                    let problem =
                        format!("it has {} numbers, and must be pairs of a count and an index", runs.len());
                    return Err(WriteError::invalid("runs", problem));
                };
                let total: u64 = pairs.iter().map(|[count, _]| u64::from(*count)).sum();
                if total != VOLUME as u64 {
                    return Err(WriteError::invalid(
                        "runs",
                        format!("the counts add up to {total}, not {VOLUME}"),
                    ));
                }
                let mut cells = [0; VOLUME];
                let mut start = 0;
                for &[count, index] in pairs {
                    if index as usize >= palette.len() {
                        return Err(beyond("runs", index));
                    }
                    cells[start..start + count as usize].fill(index as u16);
                    start += count as usize;
                }
                Section::pack(palette, &cells).map_err(|index| beyond("runs", index.into()))
            }
        }
    }
}
