//! The `terrain` query: the slope, class and cover of the ground at one position.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_build::Labels;

use super::relief::{PROBE_RADIUS, Relief, SLOPE_BASELINE, StepLimits, degrees};
use crate::api::error::Result;
use crate::collision::colliders::{Colliders, Kind};
use crate::context::QueryContext;

/// The slopes, in degrees, from which ground is gentle, steep and a cliff.
const SLOPE_CLASSES: [(f64, TerrainClass); 3] =
    [(15.0, TerrainClass::GentleSlope), (20.0, TerrainClass::SteepSlope), (30.0, TerrainClass::Cliff)];
/// In blocks, for options that give none.
const DEFAULT_RIDGELINE_RADIUS: f64 = 8.0;
/// How far above and below a position its floor may be, as for the end of a path.
const FLOOR_REACH: StepLimits = StepLimits { up: 2.0, down: 4.0 };
/// The highest face that counts as a slope.
const SLOPE_FACES: StepLimits = StepLimits { up: 16.0, down: 16.0 };

/// What kind of ground a position is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TerrainClass {
    /// Under 15 degrees.
    Flat,
    /// From 15 to 20 degrees.
    GentleSlope,
    /// From 20 to 30 degrees.
    SteepSlope,
    /// From 30 degrees up.
    Cliff,
    /// The feet are in water.
    Water,
    /// Lava, something that hurts, or a fall that is longer than the body may make.
    Hazard,
}

impl TerrainClass {
    /// The name that the HTTP API uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flat => "flat",
            Self::GentleSlope => "gentleSlope",
            Self::SteepSlope => "steepSlope",
            Self::Cliff => "cliff",
            Self::Water => "water",
            Self::Hazard => "hazard",
        }
    }
}

/// The ground at a position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// In degrees, up or down, over 4 blocks centred on the position.
    pub slope: f64,
    /// What kind of ground it is.
    pub class: TerrainClass,
    /// From 0, exposed, to 1, enclosed.
    pub cover: f64,
    /// Whether it is exposed high ground.
    pub ridgeline: bool,
}

/// The ground at a position, for travel in a direction. If that is zero, the slope is the steepest there.
pub(crate) fn ground_at(context: &mut QueryContext, at: DVec3, travel: DVec2) -> Result<Ground> {
    let mut relief = Relief::default();
    let column = at.xz().floor().as_ivec2();
    let floor = relief.floor(context, column, at.y)?.filter(|floor| FLOOR_REACH.allow(floor - at.y));
    let feet = at.with_y(floor.unwrap_or(at.y));
    let gradient =
        if floor.is_some() { relief.gradient(context, column, feet.y, SLOPE_FACES)? } else { DVec2::ZERO };
    let slope = degrees(travel.try_normalize().map_or(gradient.length(), |heading| gradient.dot(heading)));
    let class = match class_by_contact(context, feet)? {
        Some(class) => class,
        None if floor.is_none() || falls_too_far(context, &mut relief, feet, travel)? => TerrainClass::Hazard,
        None => class_by_slope(slope),
    };
    let asked_radius =
        context.rules.terrain.map(|terrain| terrain.ridgeline_radius).filter(|&radius| radius > 0.0);
    let radius = asked_radius.unwrap_or(DEFAULT_RIDGELINE_RADIUS);
    let ridgeline = floor.is_some() && relief.is_ridgeline(context, column, feet.y, radius)?;
    Ok(Ground { slope, class, cover: relief.cover(context, column, feet.y)?, ridgeline })
}

fn class_by_slope(slope: f64) -> TerrainClass {
    SLOPE_CLASSES.iter().rfind(|&&(least, _)| slope >= least).map_or(TerrainClass::Flat, |&(_, class)| class)
}

/// The class of what the feet are in or on, if that decides it. A hazard comes before water.
fn class_by_contact(context: &mut QueryContext, feet: DVec3) -> Result<Option<TerrainClass>> {
    let mut near = Colliders::default();
    context.gather(feet, feet, &mut near)?;
    let classes = near.over(feet.xz(), PROBE_RADIUS).filter_map(|collider| {
        let heights = collider.min.y..collider.max.y;
        let is_around_feet = heights.contains(&(feet.y + 0.01));
        let is_under_feet = heights.contains(&(feet.y - 0.01));
        match collider.kind {
            Kind::Touch(Labels::LAVA | Labels::HAZARD) if is_around_feet => Some(TerrainClass::Hazard),
            Kind::Hot if is_under_feet => Some(TerrainClass::Hazard),
            Kind::Water if is_around_feet => Some(TerrainClass::Water),
            _ => None,
        }
    });
    Ok(classes.max_by_key(|&class| class == TerrainClass::Hazard))
}

/// Whether the next blocks of travel hold a fall that is longer than the body may make. A wall ends the look ahead.
fn falls_too_far(
    context: &mut QueryContext,
    relief: &mut Relief,
    feet: DVec3,
    travel: DVec2,
) -> Result<bool> {
    let mut y = feet.y;
    for blocks in 1..=SLOPE_BASELINE as i32 / 2 {
        let column = (feet.xz() + travel.clamp_length_max(blocks.into())).floor().as_ivec2();
        match relief.floor(context, column, y)? {
            Some(floor) if floor > y + 1.0 => break,
            Some(floor) if y - floor <= f64::from(context.rules.max_fall) => y = floor,
            _ => return Ok(true),
        }
    }
    Ok(false)
}
