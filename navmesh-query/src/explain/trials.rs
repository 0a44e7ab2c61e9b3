//! Tries a trip with other options. All trials share one budget of tiles and time.

use std::collections::BTreeSet;
use std::time::Instant;

use glam::DVec3;
use navmesh_build::Labels;
use navmesh_world::World;

use crate::api::answer::{Path, Status};
use crate::api::error::{QueryError, Result};
use crate::api::options::{Options, Style};
use crate::api::request::{Limits, Trip};
use crate::collision::colliders::{Colliders, Kind, Source};
use crate::collision::cuts::pieces;
use crate::navigator::Navigator;
use crate::pathfinder::Pathfinder;

pub(super) struct Trials<'a> {
    navigator: &'a Navigator,
    world: &'a World,
    /// The caller's options.
    pub given: &'a Options,
    limits: Limits,
    pub tiles_built: usize,
    pub is_cut_short: bool,
}

impl<'a> Trials<'a> {
    pub fn new(
        navigator: &'a Navigator,
        world: &'a World,
        given: &'a Options,
        mut limits: Limits,
        tiles_built: usize,
    ) -> Self {
        // They end early, so that there is time to answer with what they found.
        limits.deadline = limits.deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 4);
        Self { navigator, world, given, limits, tiles_built, is_cut_short: false }
    }

    /// `None` if the trial ran out of something. It gets half the tiles that are left, so that one that floods
    /// the world leaves some for the next.
    fn run<T>(
        &mut self,
        options: &Options,
        ask: impl FnOnce(&mut Pathfinder) -> Result<T>,
    ) -> Result<Option<T>> {
        let left = (self.given.max_tiles as usize).saturating_sub(self.tiles_built);
        if left == 0 {
            self.is_cut_short = true;
            return Ok(None);
        }
        let options = Options { max_tiles: left.div_ceil(2) as u32, partial: false, ..options.clone() };
        let mut pathfinder = self.navigator.pathfinder(self.world, &options, self.limits.clone())?;
        let outcome = ask(&mut pathfinder);
        self.tiles_built += pathfinder.tiles_built();
        match outcome {
            Ok(answer) => Ok(Some(answer)),
            Err(QueryError::Cancelled) => Err(QueryError::Cancelled),
            Err(_) => {
                self.is_cut_short = true;
                Ok(None)
            }
        }
    }

    fn is_success(&mut self, status: Status) -> bool {
        self.is_cut_short |= status == Status::TooFar;
        status == Status::Success
    }

    /// The shortest path, if it arrives. `spacing` is in place of the options' own.
    pub fn path(&mut self, options: &Options, trip: &Trip, spacing: f64) -> Result<Option<Path>> {
        let options =
            Options { spacing, steps: false, smooth: false, style: Style::Shortest, ..options.clone() };
        Ok(self
            .run(&options, |pathfinder| pathfinder.find(trip))?
            .filter(|path| self.is_success(path.status)))
    }

    pub fn arrives(&mut self, options: &Options, trip: &Trip) -> Result<bool> {
        Ok(self
            .run(options, |pathfinder| pathfinder.reach(trip))?
            .is_some_and(|reach| self.is_success(reach.status)))
    }

    /// The names of the doors that a body with these options opens on a path.
    pub fn doors_on(&mut self, options: &Options, path: &Path) -> Result<BTreeSet<String>> {
        let read = |pathfinder: &mut Pathfinder| {
            let context = &mut pathfinder.mesh.context;
            let wide = DVec3::new(options.radius, 0.0, options.radius);
            let mut names = BTreeSet::new();
            let mut near = Colliders::default();
            for pair in
                path.waypoints.windows(2).filter(|pair| pair[1].labels.iter().any(|label| &**label == "door"))
            {
                for (a, b) in pieces(pair[0].position.into(), pair[1].position.into(), 1.0) {
                    context.gather(a.min(b) - wide, a.max(b) + wide.with_y(options.height), &mut near)?;
                    for door in
                        near.colliders.iter().filter(|collider| collider.kind == Kind::Touch(Labels::DOOR))
                    {
                        let Source::Block(at) = door.source else { continue };
                        names.extend(
                            context.blocks.read(at, &context.budget, |block, _| block.name.to_string())?,
                        );
                    }
                }
            }
            Ok(names)
        };
        Ok(self.run(options, read)?.unwrap_or_default())
    }

    pub fn nearest(&mut self, point: [f64; 3]) -> Result<Option<[f64; 3]>> {
        Ok(self.run(self.given, |pathfinder| pathfinder.nearest(point))?.flatten())
    }
}
