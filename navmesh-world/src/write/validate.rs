//! The limits of a write, checked before any work is done.

use super::Change;
use crate::coords::{MAX_XZ, MAX_Y, MIN_Y};
use crate::error::{WriteError, quoted};
use crate::snapshot::parts::{Modifier, Part};

/// The most sections that one write may fill or send, which bounds its time and memory.
pub(crate) const MAX_SECTIONS: u64 = 1 << 17;
/// The longest id, label or tag, in bytes.
const MAX_TEXT: usize = 256;
/// The longest side of a part. A server may allow less.
const MAX_SIDE: f64 = 16_384.0;

/// Counts the sections of one write against a limit.
pub(super) struct SectionBudget {
    spent: u64,
    limit: u64,
}

impl SectionBudget {
    pub const ONE_WRITE: Self = Self { spent: 0, limit: MAX_SECTIONS };
    pub const UNLIMITED: Self = Self { spent: 0, limit: u64::MAX };

    pub fn spend(&mut self, field: &str, sections: u64) -> Result<(), WriteError> {
        self.spent = self.spent.saturating_add(sections);
        if self.spent <= self.limit {
            return Ok(());
        }
        let unit = "sections (of 16 × 16 × 16 blocks) in one write";
        Err(WriteError::TooLarge { field: field.into(), unit, value: self.spent, limit: self.limit })
    }
}

pub(super) fn validate(changes: &[Change]) -> Result<(), WriteError> {
    let mut edits = 0;
    let mut chunks = 0;
    // Only a fill's sections beyond its first count here. `edits::plan` counts the distinct sections of all fills.
    let mut wide_fills = SectionBudget::ONE_WRITE;
    for change in changes {
        let named =
            |list: &str, id: &str, error: WriteError| error.within(format_args!("{list}[{}]", quoted(id)));
        match change {
            Change::Fill { min, max, .. } => {
                fill(*min, *max).map_err(|error| error.within(format_args!("edits[{edits}]")))?;
                let sections: u64 =
                    (0..3).map(|axis| ((max[axis] >> 4) - (min[axis] >> 4) + 1) as u64).product();
                wide_fills.spend("edits", sections - 1)?;
                edits += 1;
            }
            Change::Chunk { x, z, tag, .. } | Change::ChunkNbt { x, z, tag, .. } => {
                let checked = chunk(*x, *z).and_then(|()| length("tag", tag.as_deref().unwrap_or("")));
                checked.map_err(|error| error.within(format_args!("chunks[{chunks}]")))?;
                chunks += 1;
            }
            Change::DeleteChunk { x, z } => chunk(*x, *z).map_err(|error| error.within("chunk"))?,
            Change::Part { id, part: Some(body) } => {
                name("id", Some(id)).and_then(|()| part(body)).map_err(|error| named("parts", id, error))?;
            }
            Change::Model { id, modifier: Some(body) } => {
                name("id", Some(id))
                    .and_then(|()| modifier(body))
                    .map_err(|error| named("models", id, error))?;
            }
            Change::Link { id, link: Some(link) } | Change::PricedLink { id, link } => name("id", Some(id))
                .and_then(|()| position("from", link.from))
                .and_then(|()| position("to", link.to))
                .and_then(|()| name("label", link.label.as_deref()))
                .and_then(|()| link_cost(link.cost))
                .map_err(|error| named("links", id, error))?,
            // Definitions are validated as they are applied, and the rest have no limits.
            Change::Define { .. }
            | Change::DefineDoor { .. }
            | Change::MissingChunks(_)
            | Change::Part { part: None, .. }
            | Change::Model { modifier: None, .. }
            | Change::Link { link: None, .. } => {}
        }
    }
    Ok(())
}

fn fill(min: [i32; 3], max: [i32; 3]) -> Result<(), WriteError> {
    block(if min == max { "at" } else { "min" }, min)?;
    block("max", max)?;
    match (0..3).find(|&axis| min[axis] > max[axis]) {
        Some(axis) => {
            let problem = format!("{} is {}, below min's {}", ["x", "y", "z"][axis], max[axis], min[axis]);
            Err(WriteError::invalid("max", problem))
        }
        None => Ok(()),
    }
}

fn block(field: &str, at: [i32; 3]) -> Result<(), WriteError> {
    within_world(field, at.map(f64::from), MAX_Y)
}

/// A position may be on top of the highest block.
fn position(field: &str, at: [f64; 3]) -> Result<(), WriteError> {
    within_world(field, at, MAX_Y + 1)
}

fn within_world(field: &str, at: [f64; 3], top: i32) -> Result<(), WriteError> {
    let axes = [("x", -MAX_XZ, MAX_XZ), ("y", MIN_Y, top), ("z", -MAX_XZ, MAX_XZ)];
    for (value, (axis, low, high)) in at.into_iter().zip(axes) {
        if !(f64::from(low)..=f64::from(high)).contains(&value) {
            let value = if value.abs() < 1e15 { value.to_string() } else { format!("{value:e}") };
            return Err(WriteError::invalid(
                field,
                format!("{axis} is {value}, and must be from {low} to {high}"),
            ));
        }
    }
    Ok(())
}

fn chunk(x: i32, z: i32) -> Result<(), WriteError> {
    let most = MAX_XZ / 16;
    match [("x", x), ("z", z)].into_iter().find(|(_, value)| !(-most..=most).contains(value)) {
        Some((field, value)) => {
            Err(WriteError::invalid(field, format!("{value} is not from -{most} to {most}")))
        }
        None => Ok(()),
    }
}

fn part(part: &Part) -> Result<(), WriteError> {
    position("position", part.position)?;
    if let Some(side) = part.size.iter().find(|&&side| !(side > 0.0 && side <= MAX_SIDE)) {
        return Err(WriteError::invalid(
            "size",
            format!("a side is {side:?}, and must be above 0 and at most {MAX_SIDE}"),
        ));
    }
    if !(1e-12..1e12).contains(&part.rotation.iter().map(|part| part * part).sum::<f64>()) {
        let problem = format!("{:?} is not a quaternion; no rotation is [0, 0, 0, 1]", part.rotation);
        return Err(WriteError::invalid("rotation", problem));
    }
    name("model", part.model.as_deref())?;
    modifier(&part.modifier)
}

fn link_cost(cost: Option<f64>) -> Result<(), WriteError> {
    const HIGHEST: f64 = 1e6;
    match cost.filter(|cost| !(0.0..=HIGHEST).contains(cost)) {
        Some(cost) => {
            Err(WriteError::invalid("cost", format!("it is {cost:?}, and must be from 0 to {HIGHEST}")))
        }
        None => Ok(()),
    }
}

fn modifier(modifier: &Modifier) -> Result<(), WriteError> {
    name("modifier.label", modifier.label.as_deref())
}

fn name(field: &str, text: Option<&str>) -> Result<(), WriteError> {
    match text {
        Some("") => {
            Err(WriteError::invalid(field, format!("it is empty, and must be 1 to {MAX_TEXT} bytes long")))
        }
        Some(text) => length(field, text),
        None => Ok(()),
    }
}

fn length(field: &str, text: &str) -> Result<(), WriteError> {
    if text.len() <= MAX_TEXT {
        return Ok(());
    }
    Err(WriteError::invalid(
        field,
        format!("{} is {} bytes long, and the limit is {MAX_TEXT}", quoted(text), text.len()),
    ))
}
