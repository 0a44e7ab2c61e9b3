//! Where to put a body: spawn heights and landing pads. Both read the blocks, and build no tile.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use navmesh_build::Labels;

use crate::api::error::Result;
use crate::collision::body_sweep::BodySweep;
use crate::collision::colliders::{Collider, Colliders, Kind, Source};
use crate::context::QueryContext;
use crate::context::costs::NEVER;
use crate::geometry::tolerances::{SCALE, SKIN};

/// The furthest that buried feet are lifted.
const LIFT: f64 = 2.0;
/// The furthest above a floor that feet still count as standing.
const HOVER: f64 = 0.5;
/// How many square rings of columns are searched for a pad, from the position outward.
const RINGS: i32 = 12;
/// How many blocks of each column are scanned for a pad, and how many if that finds none.
const DEPTHS: [f64; 2] = [10.0, 384.0];
/// What a block of height adds to a pad's score. The rest is its squared horizontal distance.
const HEIGHT_WEIGHT: f64 = 1.75;
/// The most of a descent that must be clear.
const DESCENT: f64 = 24.0;

/// How an authored position sits in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// In the open, at most 0.5 above a floor.
    Standing,
    /// Inside a solid, with a standing place at most 2 above.
    Buried,
    /// Inside a solid, with none.
    Deep,
    /// In the open, more than 0.5 above any floor.
    Airborne,
}

impl Verdict {
    /// The name that the HTTP API uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standing => "standing",
            Self::Buried => "buried",
            Self::Deep => "deep",
            Self::Airborne => "airborne",
        }
    }
}

/// Where to spawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Snap {
    /// The position that was given, lifted if it was [buried](Verdict::Buried).
    pub position: [f64; 3],
    /// How it sat.
    pub verdict: Verdict,
    /// The unsent chunk, as `[x, z]`, that the position is in. It counts as solid.
    pub missing: Option<[i32; 2]>,
}

/// What is within `radius` of a point on the xz plane, between two heights.
fn shaft(
    context: &mut QueryContext,
    point: DVec2,
    radius: f64,
    low: f64,
    high: f64,
) -> Result<Vec<Collider>> {
    let corner = |at: DVec2, y: f64| DVec3::new(at.x, y, at.y);
    let mut near = Colliders::default();
    context.gather(corner(point - radius, low), corner(point + radius, high), &mut near)?;
    near.focus(point, radius);
    Ok(near.over(point, radius).copied().collect())
}

fn radius(context: &QueryContext) -> f64 {
    f64::from(context.rules.body.radius) / SCALE - SKIN
}

/// Judges a position, and lifts it if its feet are slightly buried.
pub(crate) fn snap(context: &mut QueryContext, at: DVec3) -> Result<Snap> {
    let height = f64::from(context.rules.body.height) / SCALE;
    let (low, high) = (at.y - 1.0, at.y + LIFT + height);
    // The feet are a point a hair off the grid, so that a wall beside them buries nobody, and a seam does.
    let centre = shaft(context, at.xz() + SKIN / 2.0, SKIN / 4.0, low, high)?;
    let around = shaft(context, at.xz(), radius(context), low, high)?;
    let holds = |collider: &&Collider| {
        collider.is_solid() && (collider.min.y..collider.max.y).contains(&(at.y + SKIN))
    };
    let kept = |verdict| Snap { position: at.into(), verdict, missing: None };
    let Some(solid) = centre.iter().find(holds) else {
        let is_under = |collider: &Collider| (at.y - HOVER - 1e-6..=at.y + SKIN).contains(&collider.max.y);
        // On a ramp the rim of the body is in the floor that its centre is on.
        let stands = around.iter().chain(&centre).any(|collider| collider.is_floor() && is_under(collider));
        return Ok(kept(if stands { Verdict::Standing } else { Verdict::Airborne }));
    };
    if solid.source == Source::Unsent {
        return Ok(Snap {
            missing: Some((at.xz().floor().as_ivec2() >> 4i32).into()),
            ..kept(Verdict::Deep)
        });
    }
    // Beside a wall the whole box may fit nowhere, yet the feet still belong on the floor.
    let place = [&around, &centre].into_iter().find_map(|colliders| {
        let fits = |&top: &f64| {
            top > at.y
                && top <= at.y + LIFT + 1e-6
                && !colliders
                    .iter()
                    .any(|collider| collider.is_solid() && collider.is_between(top, top + height))
        };
        colliders
            .iter()
            .filter(|collider| collider.is_floor())
            .map(|collider| collider.max.y)
            .filter(fits)
            .reduce(f64::min)
    });
    Ok(place.map_or(kept(Verdict::Deep), |y| Snap { position: at.with_y(y).into(), ..kept(Verdict::Buried) }))
}

/// The pad with the least score in the first ring that has any.
pub(crate) fn landing_pad(context: &mut QueryContext, near: DVec3) -> Result<Option<DVec3>> {
    let score = |pad: DVec3| pad.xz().distance_squared(near.xz()) + (pad.y - near.y).abs() * HEIGHT_WEIGHT;
    for (depth, ring) in DEPTHS.into_iter().flat_map(|depth| (0..=RINGS).map(move |ring| (depth, ring))) {
        let square = (-ring..=ring).flat_map(|z| (-ring..=ring).map(move |x| IVec2::new(x, z)));
        let mut best: Option<DVec3> = None;
        for offset in square.filter(|offset| offset.abs().max_element() == ring) {
            let pad = pad_under(context, near.xz().floor() + offset.as_dvec2() + 0.5, near.y, depth)?;
            best = best.into_iter().chain(pad).min_by(|&a, &b| score(a).total_cmp(&score(b)));
        }
        if best.is_some() {
            return Ok(best);
        }
    }
    Ok(None)
}

/// The highest pad among `depth` blocks of a column, from the one at height `y` down.
fn pad_under(context: &mut QueryContext, point: DVec2, y: f64, depth: f64) -> Result<Option<DVec3>> {
    let high = y.floor() + 1.0;
    let body = context.rules.body;
    let colliders = shaft(context, point, radius(context), high - depth, high + 1.0)?;
    let mut tops: Vec<f64> =
        colliders.iter().filter(|collider| collider.is_floor()).map(|collider| collider.max.y).collect();
    tops.retain(|&top| top > high - depth && top <= high + 0.5);
    tops.sort_by(|a, b| b.total_cmp(a));
    tops.dedup();
    for top in tops.into_iter().take(DEPTHS[0] as usize) {
        let spoils = |collider: &Collider| match collider.kind {
            Kind::Hot | Kind::Steep => (collider.max.y - top).abs() < SKIN,
            Kind::Water => collider.is_between(top - 0.1, top + 0.1),
            _ => false,
        };
        let under = colliders.iter().filter(|collider| {
            collider.is_floor()
                && collider.is_over(point, SKIN)
                && (top - f64::from(body.reach()) / SCALE..=top).contains(&collider.max.y)
        });
        let Some(ground) = under.max_by(|a, b| a.max.y.total_cmp(&b.max.y)) else { continue };
        let is_forbidden = match ground.source {
            Source::Block(at) => {
                context.blocks.read(at, &context.budget, |block, _| context.costs.floor(&block.name))?
                    == Some(NEVER)
            }
            _ => false,
        };
        let pad = DVec3::new(point.x, top, point.y);
        let shuns = |kind| matches!(kind, Kind::Water | Kind::Touch(Labels::LAVA | Labels::HAZARD));
        if !is_forbidden
            && !colliders.iter().any(spoils)
            && BodySweep::new(context).sweeps(pad, pad.with_y(y.clamp(top, top + DESCENT)), shuns)?
        {
            return Ok(Some(pad));
        }
    }
    Ok(None)
}
