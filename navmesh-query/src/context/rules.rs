//! Options that have been checked and rounded, and the checks of other input.

use std::collections::BTreeMap;

use glam::DVec3;
use navmesh_build::units::UNIT;
use navmesh_build::{Body, Opens};
use navmesh_world::internal::{MAX_XZ, MAX_Y, MIN_Y};

use crate::api::error::{QueryError, Result, invalid, shown};
use crate::api::options::{Mode, Options, Style, Terrain};

/// Tiles record falls this long at least, so that shorter limits share a navmesh.
const RECORDED_DROP: i32 = 3;
/// A size this near a step of its rounding is that step, so that the 0.3 of a 32-bit float is 0.3. In blocks.
const SIZE_TOLERANCE: f64 = 0.001;
const MOST_COSTS: usize = 4096;
/// Each pattern is tried on each kind of block in each tile that a query reads.
const MOST_PATTERNS: usize = 64;
const MOST_STARS: usize = 8;
const MOST_OPENS: usize = 64;
const LONGEST_PATTERN: usize = 256;
const LONGEST_LABEL: usize = 1024;

/// What the body may do, apart from what it costs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    /// The options that choose a navmesh.
    pub body: Body,
    /// The step of the body if it could jump, in units.
    pub jump_height: i32,
    /// The highest rise that needs no jump, in units.
    pub step_height: i32,
    /// The longest fall, in whole blocks.
    pub max_fall: u8,
    pub spacing: f64,
    pub steps: bool,
    pub style: Style,
    /// In blocks.
    pub margin: f64,
    /// Whether no fall that tiles record is too long.
    pub takes_every_fall: bool,
    pub partial: bool,
    pub max_tiles: usize,
    pub mode: Mode,
    pub terrain: Option<Terrain>,
    pub smooth: bool,
}

impl Rules {
    /// Refuses options that are out of range.
    pub fn new(options: &Options) -> Result<Self> {
        // Every option is named here, so a new one does not compile until it has a place.
        let &Options {
            radius,
            height,
            can_jump,
            jump_height,
            step_height,
            max_gap,
            can_climb, // To the searches, a body that cannot climb is one for which climbing is forbidden.
            can_climb_walls,
            can_open_doors,
            ref opens, // The block reader holds it.
            max_drop,
            spacing,
            steps,
            style,
            margin,
            ref costs,
            partial,
            max_tiles,
            mode,
            terrain,
            smooth,
        } = options;
        let jump_height = rounded_down(size_in_range("options.jumpHeight", jump_height, 0.6, 4.0)?, 20);
        let step_height = rounded_down(size_in_range("options.stepHeight", step_height, 0.0, 2.0)?, 20);
        let step = if can_jump { step_height.max(jump_height) } else { step_height };
        in_range("options.maxGap", max_gap.into(), 0.0, 4.0)?;
        let radius = rounded_up(size_in_range("options.radius", radius, 0.1, 4.0)?, 20);
        let height = rounded_up(size_in_range("options.height", height, 0.2, 16.0)?, 10);
        let max_fall = rounded_down(size_in_range("options.maxDrop", max_drop, 1.0, 16.0)?, 1) / UNIT;
        if spacing != 0.0 && !(0.1..=f64::MAX).contains(&spacing) {
            return Err(invalid("options.spacing", shown(spacing), "0, or at least 0.1"));
        }
        in_range("options.maxTiles", max_tiles.into(), 1.0, 4096.0)?;
        check_costs(costs)?;
        opens.as_deref().map_or(Ok(()), check_opens)?;
        Ok(Self {
            body: Body {
                radius,
                height,
                step,
                drop: step.max(max_fall.max(RECORDED_DROP) * UNIT),
                max_gap: if can_jump { max_gap as u8 } else { 0 },
                climbs_walls: can_climb && can_climb_walls,
                opens_doors: can_open_doors,
            },
            jump_height,
            step_height,
            max_fall: max_fall as u8,
            spacing,
            steps,
            style,
            margin: size_in_range("options.margin", margin, 0.0, 2.0)?,
            takes_every_fall: max_fall >= RECORDED_DROP,
            partial,
            max_tiles: max_tiles as usize,
            mode,
            terrain: terrain.map(Terrain::checked).transpose()?,
            smooth,
        })
    }
}

fn check_costs(costs: &BTreeMap<String, f64>) -> Result<()> {
    in_range("the number of options.costs", costs.len() as f64, 0.0, MOST_COSTS as f64)?;
    let patterns = costs.keys().filter(|key| key.contains('*')).count();
    in_range("the number of patterns in options.costs", patterns as f64, 0.0, MOST_PATTERNS as f64)?;
    for (label, &cost) in costs {
        let stars = label.matches('*').count();
        in_range("the number of * in a pattern in options.costs", stars as f64, 0.0, MOST_STARS as f64)?;
        in_range("the length of a label in options.costs", label.len() as f64, 0.0, LONGEST_LABEL as f64)?;
        if cost.is_nan() || cost < 0.0 {
            return Err(invalid(format!("options.costs.{label}"), shown(cost), "0 or more, or \"never\""));
        }
    }
    Ok(())
}

fn check_opens(patterns: &[String]) -> Result<()> {
    in_range("the number of options.opens", patterns.len() as f64, 0.0, MOST_OPENS as f64)?;
    let longest = patterns.iter().map(String::len).max().unwrap_or(0);
    in_range("the length of a name in options.opens", longest as f64, 0.0, LONGEST_PATTERN as f64).map(drop)
}

impl Terrain {
    pub(crate) fn limits_slope(&self) -> bool {
        self.max_slope < 90.0
    }

    fn checked(self) -> Result<Self> {
        let Self { slope_cost, max_slope, cover_preference, open_ground_penalty, ridgeline_radius } = self;
        in_range("options.terrain.slopeCost", slope_cost, 0.0, 100.0)?;
        in_range("options.terrain.maxSlope", max_slope, 0.0, 90.0)?;
        in_range("options.terrain.coverPreference", cover_preference, 0.0, 100.0)?;
        in_range("options.terrain.openGroundPenalty", open_ground_penalty, 1.0, 100.0)?;
        in_range("options.terrain.ridgelineRadius", ridgeline_radius, 0.0, 32.0)?;
        Ok(self)
    }
}

impl Options {
    /// Refuses a value that is out of range.
    pub fn validate(&self) -> std::result::Result<(), QueryError> {
        Rules::new(self).map(drop)
    }

    /// What the body opens. Bodies that open nothing all have the default, and so share their tiles.
    #[doc(hidden)]
    pub fn opened(&self) -> Opens {
        self.opens.as_deref().filter(|_| self.can_open_doors).map(Opens::named).unwrap_or_default()
    }
}

/// Like [`in_range`], but a size that rounds to an end of the range is in it.
fn size_in_range(field: &str, value: f64, least: f64, most: f64) -> Result<f64> {
    let inside = value.clamp(least, most);
    in_range(field, if (value - inside).abs() <= SIZE_TOLERANCE { inside } else { value }, least, most)
}

/// A size in units, at the next of `per_block` steps to a block.
fn rounded_up(size: f64, per_block: i32) -> i32 {
    ((size - SIZE_TOLERANCE) * f64::from(per_block)).ceil() as i32 * (UNIT / per_block)
}

pub(crate) fn rounded_down(size: f64, per_block: i32) -> i32 {
    ((size + SIZE_TOLERANCE) * f64::from(per_block)).floor() as i32 * (UNIT / per_block)
}

/// Refuses a number that is out of range, naming it as `field`.
pub(crate) fn in_range(field: &str, value: f64, least: f64, most: f64) -> Result<f64> {
    if (least..=most).contains(&value) {
        Ok(value)
    } else {
        Err(invalid(field, shown(value), format!("from {least} to {most}")))
    }
}

/// Refuses a position outside the world. The top of the highest block is inside.
pub(crate) fn position(field: &str, point: [f64; 3]) -> Result<DVec3> {
    let edge = f64::from(MAX_XZ);
    let limits = [("x", -edge, edge, 0.0), ("y", MIN_Y.into(), MAX_Y.into(), 1.0), ("z", -edge, edge, 0.0)];
    for (value, (axis, least, most, top)) in point.into_iter().zip(limits) {
        if !(least..=most + top).contains(&value) {
            in_range(&format!("{field}.{axis}"), value, least, most)?;
        }
    }
    Ok(point.into())
}
