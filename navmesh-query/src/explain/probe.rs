//! Measures the room round a position, and names the block or part that bounds it.

use glam::{DVec3, Vec3Swizzles};
use navmesh_build::Labels;
use navmesh_world::World;
use navmesh_world::internal::{Block, fits_pattern, flag};

use super::obstacle::{Cause, Obstacle, figure};
use crate::api::answer::Action;
use crate::api::error::Result;
use crate::api::options::Options;
use crate::api::request::Limits;
use crate::collision::body_sweep::BodySweep;
use crate::collision::colliders::{Collider, Colliders, Kind, Source};
use crate::context::QueryContext;
use crate::geometry::tolerances::{SCALE, SKIN};

/// How much wider than the body an opening must be to be sure to be passable: on foot, and in air or water.
const SPARE_WIDTH: f64 = 0.125;
const SPARE_WIDTH_IN_VOLUME: f64 = 0.0125;

/// Where the body moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Medium {
    Ground,
    /// Air or water.
    Volume,
}

/// A collider beside the body, and a distance to it or across the opening that it bounds.
#[derive(Clone, Copy)]
struct Wall {
    distance: f64,
    collider: Collider,
}

/// The real body, in blocks, and what is near it.
pub(super) struct Probe<'a> {
    pub options: &'a Options,
    pub radius: f64,
    pub height: f64,
    pub step: f64,
    pub drop: f64,
    pub near: Colliders,
    context: QueryContext,
}

impl<'a> Probe<'a> {
    pub fn new(world: &World, options: &'a Options, limits: Limits) -> Result<Self> {
        let context = QueryContext::new(world, options, limits)?;
        let body = context.rules.body;
        let [radius, height, step] = [body.radius, body.height, body.step].map(|v| f64::from(v) / SCALE);
        let drop = step.max(context.rules.max_fall.into());
        Ok(Self { options, radius, height, step, drop, near: Colliders::default(), context })
    }

    /// Gathers what is beside the body, and some way below and above it.
    pub fn gather(&mut self, at: DVec3, below: f64, above: f64) -> Result<()> {
        let wide = 2.0 * self.radius + SPARE_WIDTH;
        let min = at - DVec3::new(wide, below, wide);
        let max = at + DVec3::new(wide, self.height + above, wide);
        self.context.gather(min, max, &mut self.near)?;
        self.near.focus(at.xz(), self.radius);
        Ok(())
    }

    /// What a footprint overlaps.
    pub fn over(&self, at: DVec3, radius: f64) -> impl Iterator<Item = Collider> + '_ {
        self.near.over(at.xz(), radius - SKIN).copied()
    }

    /// The solids that a body of the real height overlaps.
    pub fn solids(&self, at: DVec3, radius: f64) -> impl Iterator<Item = Collider> + '_ {
        self.over(at, radius)
            .filter(move |collider| collider.is_solid() && collider.is_between(at.y, at.y + self.height))
    }

    /// The highest floor under a footprint that is no higher than its feet.
    pub fn floor(&self, at: DVec3, radius: f64) -> Option<Collider> {
        let floors =
            self.over(at, radius).filter(|collider| collider.is_floor() && collider.max.y <= at.y + 0.05);
        floors.max_by(|a, b| a.max.y.total_cmp(&b.max.y))
    }

    /// Asks something about a block. `None` is unsent.
    pub fn read<T>(&mut self, at: [i32; 3], ask: impl FnOnce(&Block) -> T) -> Result<Option<T>> {
        self.context.blocks.read(at.into(), &self.context.budget, |block, _| ask(block))
    }

    /// Names a block as the cause of an obstacle, unless it is air.
    pub fn blame_block(&mut self, obstacle: Obstacle, at: [i32; 3]) -> Result<Obstacle> {
        let state = self.read(at, |block| (!block.is_air()).then(|| block.state.to_string()))?.flatten();
        Ok(Obstacle { block: state.map(|state| (at, state)), ..obstacle })
    }

    /// Names a collider's part or block as the cause of an obstacle. Of a run of cubes, it is the one nearest to `y`.
    pub fn blame(&mut self, obstacle: Obstacle, collider: Option<Collider>, y: f64) -> Result<Obstacle> {
        let Some(collider) = collider else { return Ok(obstacle) };
        match collider.source {
            Source::Block(top) => {
                let is_run = collider.max.y - collider.min.y >= 2.0;
                let y = if is_run { (y.floor() as i32).clamp(collider.min.y as i32, top.y) } else { top.y };
                self.blame_block(obstacle, top.with_y(y).into())
            }
            Source::Part(index) => {
                Ok(Obstacle { part: Some(self.near.parts[index].id.to_string()), ..obstacle })
            }
            Source::Unsent => Ok(Obstacle::unsent(obstacle.at, collider.min)),
        }
    }

    /// A ceiling that is too low over a footprint in which a shorter body stands.
    pub fn low_ceiling(&mut self, at: DVec3, radius: f64) -> Result<Option<Obstacle>> {
        let above = self.solids(at, radius).filter(|collider| collider.min.y > at.y + SKIN);
        let Some(ceiling) = above.min_by(|a, b| a.min.y.total_cmp(&b.min.y)) else { return Ok(None) };
        let (room, height) = (figure(ceiling.min.y - at.y), figure(self.height));
        let reason = format!("ceiling {room} is lower than height {height}");
        self.blame(Obstacle::new(Cause::LowCeiling, at, reason), Some(ceiling), ceiling.min.y).map(Some)
    }

    /// Two solids on either side of a position that are too close for the body.
    pub fn narrow_opening(&mut self, at: DVec3, medium: Medium) -> Result<Option<Obstacle>> {
        let walks = medium == Medium::Ground;
        let spare = if walks { SPARE_WIDTH } else { SPARE_WIDTH_IN_VOLUME };
        let can_step_on = |collider: &Collider| {
            let top = collider.min.midpoint(collider.max).with_y(collider.max.y);
            walks && top.y <= at.y + self.step && self.solids(top, 2.0 * SKIN).next().is_none()
        };
        let walls: Vec<Collider> = self
            .solids(at, 2.0 * self.radius + SPARE_WIDTH)
            .filter(|collider| !can_step_on(collider))
            .collect();
        let mut narrowest: Option<Wall> = None;
        for axis in [0, 2] {
            let other = 2 - axis;
            let beside =
                |collider: &Collider| (collider.min[other] - at[other]).max(at[other] - collider.max[other]);
            // A wall is as near as its distance on the farther axis, because the body is a square.
            let nearest = |distance: &dyn Fn(&Collider) -> f64| {
                let facing = walls
                    .iter()
                    .filter(|collider| distance(collider) > 0.0 && beside(collider) < distance(collider));
                let walls = facing.map(|&collider| Wall { distance: distance(&collider), collider });
                walls.min_by(|a, b| a.distance.total_cmp(&b.distance))
            };
            let before = nearest(&|collider| at[axis] - collider.max[axis]);
            if let Some((a, b)) = before.zip(nearest(&|collider| collider.min[axis] - at[axis]))
                && a.distance + b.distance
                    < narrowest.map_or(2.0 * self.radius + spare - SKIN, |known| known.distance)
            {
                let nearer = if a.distance <= b.distance { a } else { b };
                narrowest = Some(Wall { distance: a.distance + b.distance, ..nearer });
            }
        }
        let Some(Wall { distance: width, collider: wall }) = narrowest else { return Ok(None) };
        let [width, body, radius] = [width, 2.0 * self.radius, self.radius].map(figure);
        let reason = if width < body {
            format!("opening {width} is narrower than width {body} (radius {radius})")
        } else {
            format!("opening {width} is too narrow for width {body} (radius {radius}) and {spare} of play")
        };
        self.blame(Obstacle::new(Cause::NarrowOpening, at, reason), Some(wall), at.y).map(Some)
    }

    /// A rise from `at` on to a collider.
    pub fn high_step(&mut self, at: DVec3, rise: &str, top: Option<Collider>) -> Result<Obstacle> {
        let limit = if self.options.can_jump && self.options.jump_height >= self.options.step_height {
            format!("jumpHeight {}", figure(self.step))
        } else if self.options.step_height != Options::default().step_height {
            format!("stepHeight {}", figure(self.step))
        } else {
            format!("{}, the most without canJump", figure(self.step))
        };
        let obstacle = Obstacle::new(Cause::HighStep, at, format!("step {rise} is higher than {limit}"));
        self.blame(obstacle, top, at.y + self.step)
    }

    /// A jump that the body does not make, because it is too long or needs more than `maxGap` 1.
    pub fn wide_gap(&mut self, from: DVec3, to: DVec3) -> Result<Option<Obstacle>> {
        // The sweep does not tell a corner jump from a slanted one. If this is one too many, the body gets past it.
        let is_straight = self.options.max_gap > 1 || (to - from).xz().abs().min_element() < 1e-2;
        if is_straight && BodySweep::new(&mut self.context).ignoring_costs().can_jump(from, to)? {
            return Ok(None);
        }
        let width = figure(((to - from).xz().abs().max_element() * 4.0).round() / 4.0);
        let max_gap = self.options.max_gap;
        let reason = if width > f64::from(max_gap) + 0.25 {
            format!("gap {width} is wider than maxGap {max_gap}")
        } else {
            format!(
                "the jump goes from corner to corner or far down, which takes a maxGap of 2 and not {max_gap}"
            )
        };
        Ok(Some(Obstacle::new(Cause::Gap, from, reason)))
    }

    /// A climb that the body makes only as a wall climber.
    pub fn bare_wall(&mut self, from: DVec3, to: DVec3) -> Result<Option<Obstacle>> {
        let rise = to.y - from.y;
        if rise == 0.0 || BodySweep::new(&mut self.context).ignoring_costs().can_climb(from, to)? {
            return Ok(None);
        }
        let foot = if rise > 0.0 { from } else { to };
        self.gather(foot, 1.0, self.step)?;
        if rise < 0.0 {
            return self.long_drop(from, -rise, self.floor(foot, self.radius)).map(Some);
        }
        let wall = self.solids(foot + DVec3::Y * self.step, self.radius + 0.1).next();
        self.high_step(from, &figure(rise).to_string(), wall).map(Some)
    }

    /// A fall from `at` on to a collider.
    pub fn long_drop(&mut self, at: DVec3, fall: f64, floor: Option<Collider>) -> Result<Obstacle> {
        let reason = format!("drop {} is longer than maxDrop {}", figure(fall), self.context.rules.max_fall);
        self.blame(Obstacle::new(Cause::LongDrop, at, reason), floor, at.y)
    }

    /// The point of a stalagmite that a fall from `from` to `to` ends on, if the fall is higher than a step.
    pub fn spike(&mut self, from: DVec3, to: DVec3) -> Result<Option<Obstacle>> {
        let fall = from.y - to.y;
        let point = self.near.spike_under(to.xz(), self.radius - SKIN, to.y).copied();
        if point.is_none() || fall <= self.step + SKIN {
            return Ok(None);
        }
        let reason = format!(
            "drop {} ends on the point of a stalagmite, and is higher than a step of {}",
            figure(fall),
            figure(self.step)
        );
        self.blame(Obstacle::new(Cause::LongDrop, from, reason), point, to.y).map(Some)
    }

    /// A shut door, gate or trapdoor that a body overlaps.
    pub fn closed_door(&mut self, at: DVec3, radius: f64) -> Result<Option<Obstacle>> {
        for collider in self.solids(at, radius).collect::<Vec<_>>() {
            let Source::Block(cell) = collider.source else { continue };
            let opens =
                Options { can_open_doors: true, costs: Default::default(), ..self.options.clone() }.opened();
            let words = |block: &Block, below: &Block| {
                let why = match opens.block(block, || below) {
                    true => "canOpenDoors is off",
                    false if self.options.opens.is_some() && !block.name.ends_with("trapdoor") => {
                        "opens does not name it"
                    }
                    false => "canOpenDoors does not open it",
                };
                // What is left of a door that the body opens is only a solid.
                let is_opened = self.options.can_open_doors && opens.block(block, || below);
                (block.flags & flag::SHUT != 0 && !is_opened)
                    .then(|| format!("{} is closed, and {why}", block.name))
            };
            if let Some(reason) = self.context.blocks.read(cell, &self.context.budget, words)?.flatten() {
                return self.blame_block(Obstacle::new(Cause::ClosedDoor, at, reason), cell.into()).map(Some);
            }
        }
        Ok(None)
    }

    /// The same at the end of a stretch, or anywhere on a climb, which may pass a hatch.
    pub fn door_on_stretch(
        &mut self,
        from: DVec3,
        to: DVec3,
        action: Action,
        radius: f64,
    ) -> Result<Option<Obstacle>> {
        let count = if action == Action::Climb { (from.distance(to) / self.height).ceil() } else { 0.0 };
        for at in (0..count as u32).map(|index| from.lerp(to, f64::from(index) / count)).chain([to]) {
            if count > 0.0 {
                self.gather(at, 1.0, 0.0)?;
            }
            if let Some(door) = self.closed_door(at, radius)? {
                return Ok(Some(door));
            }
        }
        Ok(None)
    }

    /// The collider that gives a body at `at` a label.
    pub fn label_source(&mut self, at: DVec3, radius: f64, label: &str) -> Result<Option<Collider>> {
        let holds_feet = |collider: &Collider| {
            collider.is_over(at.xz(), SKIN) && (collider.min.y..collider.max.y).contains(&(at.y + SKIN))
        };
        let touches = |collider: &Collider| collider.is_between(at.y, at.y + self.height);
        let found = self.over(at, radius).find(|collider| match (collider.kind, collider.source) {
            (Kind::Water, _) if label == "submerged" => {
                collider.is_over(at.xz(), SKIN)
                    && (collider.min.y..collider.max.y).contains(&(at.y + self.height - SKIN))
            }
            (Kind::Water, _) => label == "water" && holds_feet(collider),
            (Kind::Touch(Labels::LAVA), _) => label == "lava" && touches(collider),
            (Kind::Touch(Labels::HAZARD), _) => label == "hazard" && touches(collider),
            (Kind::Touch(Labels::DOOR), _) => label == "door" && touches(collider),
            (Kind::Hot, _) if label == "hazard" => (collider.max.y - at.y).abs() < SKIN,
            (Kind::Modifier, Source::Part(index)) => {
                self.near.parts[index].label.as_deref() == Some(label) && holds_feet(collider)
            }
            _ => false,
        });
        if found.is_some() {
            return Ok(found);
        }
        // The label may be a block's name, or a pattern of names.
        let named = self.over(at, radius).filter(|collider| match collider.kind {
            Kind::Named { .. } => touches(collider),
            _ => collider.is_floor() && (collider.max.y - at.y).abs() < SKIN,
        });
        for collider in self.floor(at, 2.0 * SKIN).into_iter().chain(named).collect::<Vec<_>>() {
            if let Source::Block(cell) = collider.source
                && self.read(cell.into(), |block| fits_pattern(&block.name, label))? == Some(true)
            {
                return Ok(Some(collider));
            }
        }
        Ok(None)
    }
}
