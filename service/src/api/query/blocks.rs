//! `blocks`: reads back the blocks in a box.

use std::time::Instant;

use navmesh_query::{Cancel, Limits, Pathfinder, QueryError};
use navmesh_world::BlockFilter;
use navmesh_world::internal::{BlockBox, ChunkCoord};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::QueryEndpoint;
use super::run::{NoAnswer, RunContext};
use crate::error::{Code, Problem, excerpt};
use crate::wire::options::OptionsBody;
use crate::wire::position::BlockPosition;

const MAX_BLOCKS: usize = 65_536;
const MAX_MISSING: usize = 1024;
const MAX_PATTERNS: usize = 1024;
/// In bytes.
const LONGEST_PATTERN: usize = 1024;
/// The most sections, patterns and listed blocks of a query that is answered on the HTTP worker.
const QUICK_SECTIONS: usize = 8;
const QUICK_PATTERNS: usize = 16;
const QUICK_BLOCKS: usize = 1024;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = BlockSearch)]
pub struct Blocks {
    min: BlockPosition,
    /// It is included.
    max: BlockPosition,
    /// Names, in which `*` stands for any run of characters. Without it, every block but air is listed.
    #[serde(rename = "match")]
    #[schema(max_items = 1024, examples(json!(["*chest", "barrel"])))]
    patterns: Option<Vec<String>>,
    #[serde(default)]
    options: OptionsBody,
}

#[derive(Serialize, ToSchema)]
pub struct FoundBlocks {
    /// By y, then z, then x.
    blocks: Vec<FoundBlock>,
    /// The first 1,024 unsent chunks under the box, as `[cx, cz]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    missing: Vec<[i32; 2]>,
}

#[derive(Serialize, ToSchema)]
struct FoundBlock {
    at: BlockPosition,
    /// Its state in full, which an edit takes back.
    block: String,
}

impl Blocks {
    fn bounds(&self, max_edit_blocks: usize) -> Result<BlockBox, Problem> {
        let (min, max) = (self.min.0, self.max.0);
        navmesh_query::internal::check_position("min", min.map(f64::from))?;
        navmesh_query::internal::check_position("max", max.map(f64::from))?;
        let mut count = 1_usize;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            if max[axis] < min[axis] {
                let allowed = format_args!("at least min's {}", min[axis]);
                return Err(Problem::invalid(format_args!("max.{name}"), max[axis], allowed));
            }
            count = count.saturating_mul(max[axis].abs_diff(min[axis]) as usize + 1);
        }
        Problem::check_limit("blocks from min to max", count, max_edit_blocks, "max-edit-blocks")?;
        Ok(BlockBox { min, max })
    }

    fn filter(&self) -> Result<BlockFilter, Problem> {
        let Some(patterns) = &self.patterns else { return Ok(BlockFilter::not_air()) };
        if patterns.len() > MAX_PATTERNS {
            let allowed = format_args!("at most {MAX_PATTERNS}");
            return Err(Problem::invalid("the number of patterns in match", patterns.len(), allowed));
        }
        if let Some(index) =
            patterns.iter().position(|text| text.len() > LONGEST_PATTERN || text.contains('['))
        {
            let allowed = format_args!("a name without properties, of at most {LONGEST_PATTERN} bytes");
            return Err(Problem::invalid(format_args!("match[{index}]"), excerpt(&patterns[index]), allowed));
        }
        Ok(BlockFilter::named(patterns))
    }
}

impl QueryEndpoint for Blocks {
    const OP: &str = "blocks";
    const SUMMARY: &str = "The blocks in a box, or those with certain names";
    type Answer = FoundBlocks;

    fn options(&self) -> &OptionsBody {
        &self.options
    }

    fn answer(&self, _: &mut Pathfinder, context: &RunContext) -> Result<FoundBlocks, NoAnswer> {
        let world = &context.snapshot.world;
        let bounds = self.bounds(context.server_limits.max_edit_blocks)?;
        let is_quick = || {
            self.patterns.as_ref().is_none_or(|patterns| patterns.len() <= QUICK_PATTERNS)
                && bounds.by_section().nth(QUICK_SECTIONS).is_none()
                && bounds.chunks().all(|at| world.chunk_if_ready(at).is_some())
        };
        if context.limits.quick_only && !is_quick() {
            return Err(NoAnswer::NotQuick);
        }
        let filter = self.filter()?;
        let mut blocks = Vec::new();
        let mut missing = Vec::new();
        for BlockBox { min, max } in bounds.by_section() {
            check_time(&context.limits)?;
            let chunk = ChunkCoord::of_block(min[0], min[2]);
            if world.chunk(chunk).is_none() && missing.len() < MAX_MISSING {
                missing.push([chunk.x, chunk.z]);
                missing.dedup();
            }
            let found = world.blocks_in(min, max, &filter);
            blocks.extend(found.map(|(at, block)| FoundBlock { at: BlockPosition(at), block }));
            if context.limits.quick_only && blocks.len() > QUICK_BLOCKS {
                return Err(NoAnswer::NotQuick);
            }
            if blocks.len() > MAX_BLOCKS {
                let detail =
                    format!("over {MAX_BLOCKS} blocks would be listed: shrink the box, or narrow match");
                return Err(Problem::new(Code::TooMany, detail).into());
            }
        }
        blocks.sort_unstable_by_key(|&FoundBlock { at: BlockPosition([x, y, z]), .. }| [y, z, x]);
        Ok(FoundBlocks { blocks, missing })
    }

    fn waypoints(found: &FoundBlocks) -> usize {
        found.blocks.len() + found.missing.len()
    }
}

fn check_time(limits: &Limits) -> Result<(), QueryError> {
    if limits.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
        Err(QueryError::Cancelled)
    } else if limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
        Err(QueryError::TimedOut)
    } else {
        Ok(())
    }
}
