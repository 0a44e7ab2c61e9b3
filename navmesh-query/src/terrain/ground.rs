//! The lie of the land at one position.

use glam::{DVec2, DVec3, Vec3Swizzles};
use navmesh_build::Labels;

use super::relief::{BASE, Relief, degrees};
use crate::api::error::Result;
use crate::collision::colliders::{Colliders, Kind};
use crate::context::QueryContext;

/// The slopes, in degrees, from which ground is gentle, steep and a cliff.
const CLASSES: [(f64, TerrainClass); 3] =
    [(15.0, TerrainClass::GentleSlope), (20.0, TerrainClass::SteepSlope), (30.0, TerrainClass::Cliff)];
const RIDGELINE_RADIUS: f64 = 8.0;
/// How far above and below a position its floor may be, as for the end of a path.
const FLOOR_REACH: [f64; 2] = [2.0, 4.0];
/// The highest face that counts as a slope.
const FACE: f64 = 16.0;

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
    /// Every class.
    #[doc(hidden)]
    pub const ALL: &[Self] =
        &[Self::Flat, Self::GentleSlope, Self::SteepSlope, Self::Cliff, Self::Water, Self::Hazard];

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

/// The ground at a position, for travel in a direction. With none, it is the steepest way.
pub(crate) fn survey(context: &mut QueryContext, at: DVec3, travel: DVec2) -> Result<Ground> {
    let (mut relief, column) = (Relief::default(), at.xz().floor().as_ivec2());
    let floor = relief
        .floor(context, column, at.y)?
        .filter(|floor| (-FLOOR_REACH[1]..=FLOOR_REACH[0]).contains(&(floor - at.y)));
    let y = floor.unwrap_or(at.y);
    let gradient =
        if floor.is_some() { relief.gradient(context, column, y, [FACE; 2])? } else { DVec2::ZERO };
    let slope = degrees(travel.try_normalize().map_or(gradient.length(), |heading| gradient.dot(heading)));
    let class = match contact(context, at.with_y(y))? {
        Some(class) => class,
        None if floor.is_none() || falls(context, &mut relief, at.with_y(y), travel)? => TerrainClass::Hazard,
        None => CLASSES.iter().rfind(|class| slope >= class.0).map_or(TerrainClass::Flat, |class| class.1),
    };
    let radius = context.rules.terrain.map(|terrain| terrain.ridgeline_radius).filter(|&radius| radius > 0.0);
    let ridgeline =
        floor.is_some() && relief.is_ridgeline(context, column, y, radius.unwrap_or(RIDGELINE_RADIUS))?;
    Ok(Ground { slope, class, cover: relief.cover(context, column, y)?, ridgeline })
}

/// The class of what the feet are in or on, if that decides it.
fn contact(context: &mut QueryContext, feet: DVec3) -> Result<Option<TerrainClass>> {
    let mut near = Colliders::default();
    context.gather(feet, feet, &mut near)?;
    let classes = near.over(feet.xz(), 0.01).filter_map(|collider| {
        let holds = |y: f64| (collider.min.y..collider.max.y).contains(&y);
        match collider.kind {
            Kind::Touch(Labels::LAVA | Labels::HAZARD) if holds(feet.y + 0.01) => Some(TerrainClass::Hazard),
            Kind::Hot if holds(feet.y - 0.01) => Some(TerrainClass::Hazard),
            Kind::Water if holds(feet.y + 0.01) => Some(TerrainClass::Water),
            _ => None,
        }
    });
    Ok(classes.max_by_key(|&class| class == TerrainClass::Hazard))
}

/// Whether the next blocks of travel hold too long a fall.
fn falls(context: &mut QueryContext, relief: &mut Relief, mut at: DVec3, travel: DVec2) -> Result<bool> {
    for step in 1..=BASE as i32 / 2 {
        let column = (at.xz() + travel.clamp_length_max(step.into())).floor().as_ivec2();
        match relief.floor(context, column, at.y)? {
            Some(floor) if floor > at.y + 1.0 => break,
            Some(floor) if at.y - floor <= f64::from(context.rules.max_fall) => at.y = floor,
            _ => return Ok(true),
        }
    }
    Ok(false)
}
