//! The oracle for flying and swimming, which samples each stretch for overlaps, and the checks that a path of any mode
//! must pass.

use std::cell::RefCell;
use std::collections::HashMap;

use glam::DVec3;
use navmesh_query::{Mode, Options, Path, Status, Style, Trip};
use navmesh_world::World;
use voxnav_fixtures::RandomCase;
use voxnav_fixtures::oracle::{Column, Judge, Solid, Walker};

use crate::harness::{Harness, in_style, judged_waypoints, listing, move_of, walker_of};
use crate::seeded::Faults;

const TOUCH: f64 = 1e-5;

/// Tells where one body may fly or swim.
pub struct VolumeJudge<'w> {
    world: &'w World,
    pub walker: Walker,
    mode: Mode,
    columns: RefCell<HashMap<[i32; 2], Column>>,
}

impl<'w> VolumeJudge<'w> {
    pub fn new(world: &'w World, options: &Options) -> Self {
        Self { world, walker: walker_of(options), mode: options.mode, columns: RefCell::default() }
    }

    /// Whether `is` holds for any column within `reach` of a point.
    fn any(&self, at: DVec3, reach: f64, is: impl Fn(&Column) -> bool) -> bool {
        let [xs, zs] = [at.x, at.z].map(|v| (v - reach).floor() as i32..=(v + reach).floor() as i32);
        let mut columns = self.columns.borrow_mut();
        xs.flat_map(|x| zs.clone().map(move |z| [x, z])).any(|[x, z]| {
            is(columns.entry([x, z]).or_insert_with(|| Column::read_for(self.world, x, z, &self.walker)))
        })
    }

    fn touches(&self, at: DVec3, label: &str) -> bool {
        self.any(at, self.walker.radius - TOUCH, |column| {
            column.has(label, at.y + TOUCH, at.y + self.walker.height - TOUCH)
        })
    }

    /// Whether the body overlaps no solid at a place.
    pub fn fits(&self, at: DVec3) -> bool {
        let wide = DVec3::new(self.walker.radius, 0.0, self.walker.radius);
        let (min, max) = (at - wide + TOUCH, at + wide.with_y(self.walker.height) - TOUCH);
        let hits_block = self.any(at, self.walker.radius + 0.25, |column| {
            let mut solids = column.solids.iter().filter(|solid| solid.obstructs);
            solids.any(|solid| min.cmplt(solid.max.into()).all() && max.cmpgt(solid.min.into()).all())
        });
        let probes =
            (0..64).map(|n| min + (max - min) * DVec3::from([n % 4, n / 4 % 4, n / 16].map(f64::from)) / 3.0);
        !hits_block
            && !self.world.parts().iter().filter(|part| part.solid).any(|part| {
                probes.clone().any(|probe| {
                    (part.rotation.inverse() * (probe - part.centre)).abs().cmplt(part.half - 0.005).all()
                })
            })
    }

    fn burns_at(&self, at: DVec3) -> bool {
        self.walker.cost("lava").is_infinite() && self.touches(at, "lava")
    }

    pub fn flies_at(&self, at: DVec3) -> bool {
        self.fits(at) && !self.touches(at, "water") && !self.touches(at, "lava")
    }

    /// Whether the body fits, with its feet in water.
    pub fn floats_at(&self, at: DVec3) -> bool {
        self.fits(at) && self.any(at, TOUCH, |column| column.has("water", at.y + TOUCH, at.y + 0.11))
    }

    /// Whether the body fits in water, or beside and just above it, as it is on its way up a bank.
    fn swims_at(&self, at: DVec3) -> bool {
        let has_water =
            self.any(at, self.walker.radius + 0.5, |column| column.has("water", at.y - 1.01, at.y + 0.01));
        self.fits(at) && has_water && !self.burns_at(at)
    }

    /// Whether there is water at least 2 deep within 16 under a place, and no solid above it.
    fn is_over_deep_water(&self, at: DVec3) -> bool {
        self.any(at, 0.0, |column| {
            let has_water = |y: f64| column.has("water", y, y + 1.0);
            let mut cells = (0..=17).map(|down| at.y.floor() - f64::from(down));
            cells.find(|&y| has_water(y)).is_some_and(|y| {
                let is_between = |solid: &Solid| solid.max[1] > y - 1.0 && solid.min[1] < at.y;
                at.y - y <= 17.0 + TOUCH && has_water(y - 1.0) && !column.solids.iter().any(is_between)
            })
        })
    }

    /// Holds walks to every rule of the judge, and looks for overlaps on the rest every fiftieth of a block.
    pub fn check(&self, path: &Path) -> Result<(), String> {
        let waypoints = judged_waypoints(path);
        let mut walk_start = 0;
        for index in 1..=waypoints.len() {
            let action = path.waypoints.get(index).map(|waypoint| waypoint.action);
            if action.and_then(move_of).is_some() {
                continue;
            }
            if let walk @ [_, _, ..] = &waypoints[walk_start..index]
                && path.length > 0.0
                && let Err(violation) = Judge::new(self.world, &self.walker).check(walk)
            {
                return Err(format!("{violation}, counted from waypoint {walk_start}"));
            }
            walk_start = index;
            if action.is_none() {
                break;
            }
            let [from, to] = [index - 1, index].map(|at| DVec3::from(waypoints[at].position));
            let count = (from.distance(to) * 50.0).ceil().max(1.0);
            let mut points = (0..=count as u32).map(|at| from.lerp(to, f64::from(at) / count));
            let is_upright = from.with_y(to.y).distance(to) < TOUCH && to.y < from.y;
            let is_run_out = from.y == to.y && from.distance(to) <= 2.0 * self.walker.radius + 1.5;
            let is_dive = (is_upright || is_run_out) && self.is_over_deep_water(to.with_y(from.y));
            let can_be_at = |at: DVec3| match self.mode {
                Mode::Fly => self.flies_at(at),
                Mode::Aquatic => self.floats_at(at),
                _ => self.swims_at(at) || is_dive && self.fits(at) && !self.burns_at(at),
            };
            if let Some(at) = points.find(|&at| !can_be_at(at)) {
                return Err(format!("the body cannot be at {at} on the way to waypoint {index}"));
            }
        }
        Ok(())
    }
}

impl Harness {
    /// A path of any mode that the body can make, whose length is right, and that other queries agree with.
    #[track_caller]
    pub fn any_mode_path(&self, options: &Options, trip: &Trip) -> Path {
        let path = self.compute(options, trip);
        if let Err(fault) = self.audit_any_mode(options, trip, &path) {
            panic!("{fault}\n{trip:?}\n{options:?}");
        }
        path
    }

    /// Audits a path, and the natural one for the same trip, which has the same status.
    fn audit_any_mode(&self, options: &Options, trip: &Trip, path: &Path) -> Result<(), String> {
        self.audit_in_one_style(options, trip, path)?;
        let options = in_style(options, Style::Natural);
        let natural = self.compute(&options, trip);
        let verdict = match natural.status {
            status if status == path.status => self.audit_in_one_style(&options, trip, &natural),
            _ => Err(format!("it has another status\n{}", listing(&natural))),
        };
        verdict.map_err(|fault| format!("the natural path: {fault}"))
    }

    fn audit_in_one_style(&self, options: &Options, trip: &Trip, path: &Path) -> Result<(), String> {
        let require = |holds: bool, fault: &str| {
            holds.then_some(()).ok_or_else(|| format!("{fault}\n{}", listing(path)))
        };
        VolumeJudge::new(&self.world, options).check(path).or_else(|violation| require(false, &violation))?;
        let waypoints = judged_waypoints(path);
        let lengths = waypoints.windows(2).map(|pair| pair[1].by.length(pair[0].position, pair[1].position));
        require((lengths.sum::<f64>() - path.length).abs() < 1e-3, "the length is wrong")?;
        require(
            self.ask(options, |finder| finder.reach(trip)).unwrap().status == path.status,
            "reach disagrees",
        )?;
        require(
            path.waypoints.is_empty() == (path.status == Status::NoPath),
            "the status belies the waypoints",
        )?;
        let blocked = self.ask(options, |finder| finder.check_occlusion(&path.waypoints, 0));
        require(path.length == 0.0 || blocked == Ok(None), &format!("the fresh path is blocked: {blocked:?}"))
    }

    /// The same in a random case's world, where a fault is collected and its world shrunk.
    pub fn any_mode_path_in_case(
        &self,
        faults: &mut Faults,
        (seed, case): (u64, &RandomCase),
        options: &Options,
        trip: &Trip,
    ) -> Path {
        let path = self.compute(options, trip);
        if let Err(fault) = self.audit_any_mode(options, trip, &path) {
            faults.add(seed, case, trip, fault, |sketch| {
                let harness = Harness::new(sketch.world());
                let fault = harness.audit_any_mode(options, trip, &harness.compute(options, trip));
                fault.map_err(|fault| format!("{fault}\n{options:?}"))
            });
        }
        path
    }
}
