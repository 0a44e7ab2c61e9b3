//! The stages of a build, in order.

use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::raw::TileCoord;

use crate::body::Body;
use crate::budget::{Budget, TooComplex, at_most};
use crate::crossings::{Crossings, Stowed};
use crate::field::Field;
use crate::grid::Grid;
use crate::joins::Joins;
use crate::labels::Labels;
use crate::parts::Parts;
use crate::polygon::{POLYGON_BITS, Polygon};
use crate::rectangles::Cover;
use crate::survey::Survey;
use crate::tile::{Index, Tile};
use crate::{components, gaps, portals, ropes};

/// Builds a tile, labelling the floors whose block is named in `floors`.
pub fn build_tile(
    world: &World,
    at: TileCoord,
    body: &Body,
    floors: &[Arc<str>],
) -> Result<Tile, TooComplex> {
    let budget = &mut Budget::default();
    let parts = Parts::near(world, at, body);
    let mut survey = Survey::of(world, at, body, floors, parts.lowest())?;
    parts.add_to(&mut survey, budget)?;
    let grid = Grid::new(&survey, body)?;
    let mut field = Field::new(survey, grid, *body, budget)?;
    let mut cover = Cover::of(&field, Joins::of(&field))?;
    let mut crossings = Crossings::default();
    portals::find_portals(&mut field, &cover, &mut crossings)?;
    if body.jumps {
        gaps::find_jumps(&mut field, &cover, &mut crossings)?;
    }
    ropes::find_climbs(&mut field, &mut cover, &mut crossings, budget)?;
    assemble(field.survey, cover, crossings)
}

fn assemble(survey: Survey, cover: Cover, crossings: Crossings) -> Result<Tile, TooComplex> {
    let roots = components::find_roots(cover.polygons.len(), &crossings.borders);
    let Cover { mut polygons, bands, .. } = cover;
    let index = Index::of(&polygons);
    polygons.push(Polygon::new([0; 2], [0; 2], 0..=0, Labels::NONE, bands.len())?);
    at_most(polygons.len(), 1 << POLYGON_BITS)?;
    let Stowed { ways, portals, exits, first_portals, exit_sides, edges } = crossings.stow(&polygons)?;
    let (components, members) = components::number(&polygons, roots, &exit_sides);
    for (index, polygon) in polygons.iter_mut().enumerate() {
        polygon.place(first_portals[index], members.get(index).copied().unwrap_or(0), exit_sides[index])?;
    }
    let labels = components.iter().map(|component| component.labels).chain(ways.iter().map(|way| way.labels));
    Ok(Tile {
        built_in: labels.fold(Labels::NONE, Labels::with),
        exit_sides: components.iter().fold(0, |sides, component| sides | component.exits),
        edges: components::connect(&edges, &members),
        polygons: polygons.into(),
        bands: bands.into(),
        exits,
        index,
        portals,
        ways: ways.into(),
        components: components.into(),
        named: survey.labels.into_sets(),
        unsent: survey.unsent,
    })
}
