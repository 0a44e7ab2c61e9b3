//! A swimmer's walk out of the forbidden ground that it starts in.
//!
//! A walker makes for the nearest allowed ground. A swimmer's way out may end at the water instead, or only begin there,
//! so its walk keeps to the polygons that the volume's search chose.

use glam::{DVec3, Vec3Swizzles};

use super::astar::node::CellEntry;
use super::cell::Cell;
use super::nav_volume::NavVolume;
use crate::api::answer::{Path, Status};
use crate::api::error::Result;
use crate::geometry::tolerances::SCALE;
use crate::navmesh::surface::Exit;
use crate::navmesh::{NavMesh, Place, PolygonRef};
use crate::walk::astar::corridor::Corridor;
use crate::walk::straighten::Route;

/// The walk through the forbidden polygons that a leg begins with.
pub(super) struct Escape {
    pub path: Path,
    /// Whether the leg has no other polygons.
    pub is_whole_leg: bool,
}

impl NavVolume<'_> {
    /// `None` if a leg on the ground, between two positions in the world, begins where it is allowed.
    pub fn escape(&mut self, leg: &[CellEntry], from: DVec3, end: DVec3) -> Result<Option<Escape>> {
        let (Cell::Ground(first), true) = (leg[0].location.cell, self.is_escaping(leg[0].location.cell))
        else {
            return Ok(None);
        };
        let way_out = leg.iter().position(|entry| match entry.location.cell {
            cell @ Cell::Ground(polygon) => {
                !self.forbids(cell) && !self.mesh.polygon(polygon).is_climb_node()
            }
            Cell::Free(_) => false,
        });
        let origin = self.origin;
        let route = self.with_escape_costs(|mesh| {
            let mut steps = Vec::new();
            let mut last = first;
            for entry in &leg[1..=way_out.unwrap_or(leg.len() - 1)] {
                let exit = exit_taken(mesh, last, entry, origin)?;
                last = exit.step.to();
                steps.push(exit.step);
            }
            let inside = |polygon, at: DVec3| mesh.area(polygon).nearest_inside(at.xz() * SCALE);
            let start = Place { polygon: first, point: inside(first, from), position: from };
            let end = match way_out {
                // The search enters at the end of a portal, which may be the very edge of a step.
                Some(index) => {
                    mesh.place(last, inside(last, leg[index].location.point + origin).floor() + 0.5)?
                }
                None => Place { polygon: last, point: inside(last, end), position: end },
            };
            Ok(Route::within(mesh, &Corridor { start, steps, end, target: 0 }))
        })?;
        Ok(Some(Escape {
            path: route.into_path(self.mesh, Status::Success, 0)?,
            is_whole_leg: way_out.is_none(),
        }))
    }
}

/// The move out of a polygon by which the search came to an entry.
fn exit_taken(mesh: &mut NavMesh, from: PolygonRef, entry: &CellEntry, origin: DVec3) -> Result<Exit> {
    let [departure, arrival] = [entry.departure, entry.location.point].map(|point| point + origin);
    let miss = |exit: &Exit| exit.departure.distance(departure) + exit.arrival.distance(arrival);
    let exits = mesh.exits(from, departure, arrival)?.into_iter();
    let possible = exits
        .filter(|exit| Cell::Ground(exit.step.to()) == entry.location.cell && exit.crossing_cost.is_finite());
    Ok(possible.min_by(|a, b| miss(a).total_cmp(&miss(b))).expect("the search took one of these"))
}
