//! The stages of a build, in order.

pub mod climb_links;
pub mod connectivity;
pub mod grid;
pub mod heightfield;
pub mod incremental;
pub mod jump_links;
pub mod polygon_graph;
pub mod pool;
pub mod rasterize;
pub mod rasterize_parts;
pub mod rectangles;
pub mod walk_portals;

use std::sync::Arc;

use navmesh_world::World;
use navmesh_world::internal::TileCoord;

use self::connectivity::Joins;
use self::grid::Grid;
use self::heightfield::Field;
use self::polygon_graph::{Border, Crossings, Stowed, Transit};
use self::pool::{held, trim};
use self::rasterize::Survey;
use self::rasterize_parts::Parts;
use self::rectangles::Cover;
use crate::body::Body;
use crate::limits::{Budget, TooComplex, at_most};
use crate::tile::labels::Labels;
use crate::tile::polygon::{POLYGON_BITS, Polygon};
use crate::tile::{Index, Tile, components};

/// Builds a tile, labelling the floors whose block is named in `floors`.
pub fn build_tile(
    world: &World,
    at: TileCoord,
    body: &Body,
    floors: &[Arc<str>],
) -> Result<Tile, TooComplex> {
    Ok(build_on(None, world, at, body, floors)?.0)
}

/// The same, by mending the draft of another version of the tile if that can be done. Also gives the new draft.
pub(crate) fn build_on(
    earlier: Option<Draft>,
    world: &World,
    at: TileCoord,
    body: &Body,
    floors: &[Arc<str>],
) -> Result<(Tile, Draft), TooComplex> {
    let budget = &mut Budget::default();
    let parts = Parts::near(world, at, body);
    let mut survey = Survey::of(world, at, body, floors, parts.lowest())?;
    parts.add_to(&mut survey, budget)?;
    let grid = Grid::new(&survey, body)?;
    let mut draft = match earlier.filter(|draft| draft.can_be_mended() && draft.can_become(&survey, &grid)) {
        Some(draft) => draft.mended(survey, budget)?,
        None => Draft::new(Field::new(survey, grid, *body, budget)?)?,
    };
    Ok((draft.finish(budget)?, draft))
}

/// What the costly stages of a build have made.
pub(crate) struct Draft {
    pub field: Field,
    pub cover: Cover,
    pub borders: Vec<Border>,
    pub transits: Vec<Transit>,
    /// Whether it was mended rather than made anew.
    pub is_mended: bool,
}

impl Draft {
    fn new(field: Field) -> Result<Self, TooComplex> {
        let cover = Cover::of(&field, Joins::of(&field))?;
        let (borders, transits) =
            (Vec::with_capacity(2 * cover.rectangles.len()), Vec::with_capacity(field.spans.len() / 8));
        let mut draft = Self { field, cover, borders, transits, is_mended: false };
        walk_portals::find_borders(&draft.field, &draft.cover, 0, &mut draft.borders);
        draft.find_transits()?;
        Ok(draft)
    }

    /// Follows up the passages that joining has noted.
    pub fn find_transits(&mut self) -> Result<(), TooComplex> {
        walk_portals::find_walks(&mut self.field, &self.cover.joins, &mut self.transits)?;
        if self.field.body.jumps {
            jump_links::find_jumps(&mut self.field, &self.cover.joins, &mut self.transits)?;
        }
        (self.cover.joins.departures, self.cover.joins.brinks) = Default::default();
        Ok(())
    }

    fn finish(&mut self, budget: &mut Budget) -> Result<Tile, TooComplex> {
        let Self { field, cover, borders, transits, .. } = self;
        let mut crossings = Crossings::of(field, cover, transits);
        if field.has_platforms {
            walk_portals::find_mounts(field, cover, &mut crossings)?;
        }
        climb_links::find_climbs(field, cover, &mut crossings, budget)?;
        let mut polygons = Vec::with_capacity(cover.polygons.len() + 1);
        polygons.extend_from_slice(&cover.polygons);
        cover.polygons.truncate(cover.rectangles.len());

        let (roots, index) = (components::find_roots(polygons.len(), borders), Index::of(&polygons));
        polygons.push(Polygon::new([0; 2], [0; 2], 0..=0, Labels::NONE, cover.bands.len())?);
        at_most(polygons.len(), 1 << POLYGON_BITS)?;
        let Stowed { traversals, portals, exits, first_portals, exit_sides, edges } =
            crossings.stow(&polygons, borders)?;
        let (components, members) = components::number(&polygons, roots, &exit_sides);
        for (index, polygon) in polygons.iter_mut().enumerate() {
            polygon.place(
                first_portals[index],
                members.get(index).copied().unwrap_or(0),
                exit_sides[index],
            )?;
        }
        let labels = components
            .iter()
            .map(|component| component.labels)
            .chain(traversals.iter().map(|traversal| traversal.labels));
        Ok(Tile {
            built_in: labels.fold(Labels::NONE, Labels::with),
            exit_sides: components.iter().fold(0, |sides, component| sides | component.exits),
            edges: components::connect(&edges, &members),
            polygons: polygons.into(),
            bands: cover.bands[..].into(),
            exits,
            index,
            portals,
            traversals: traversals.into(),
            components: components.into(),
            named: field.survey.labels.sets().into(),
            unsent: field.survey.unsent,
        })
    }

    pub fn trim(&mut self) {
        trim(&mut self.field.spans);
        trim(&mut self.cover.joins.links);
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.field.bytes() + self.cover.bytes() + held(&self.borders) + held(&self.transits)
    }
}
