//! Adjacency and range queries on a navigation volume. They load the sections that they reach.
//!
//! Two boxes are neighbours if they share some area. Faces are numbered as in [`crate::derived::volume_section`].

use glam::{DVec3, IVec3};

use super::cell::{BoxRef, Cell};
use super::loaded_sections::{LoadedSection, NOT_LOADED, sections_touching};
use super::nav_volume::NavVolume;
use crate::api::error::Result;
use crate::derived::int_aabb::IntAabb;
use crate::geometry::aabb::Aabb;
use crate::geometry::bits::set_bits;
use crate::navmesh::PolygonRef;

impl NavVolume<'_> {
    /// The faces of its section that a box lies on, as bits.
    #[inline]
    pub fn boundary_faces(&self, of: BoxRef) -> u8 {
        self.section_of(of).free_box(of).boundary_faces
    }

    /// Replaces the contents of `found` with all the neighbours of a box.
    pub fn neighbours(&mut self, of: BoxRef, found: &mut Vec<BoxRef>) -> Result<()> {
        found.clear();
        found.extend(self.neighbours_in_section(of));
        set_bits(self.boundary_faces(of).into()).try_for_each(|face| self.neighbours_beyond(of, face, found))
    }

    #[inline]
    pub fn neighbours_in_section(&self, of: BoxRef) -> impl Iterator<Item = BoxRef> {
        let section = self.section_of(of);
        let indices = section.data.neighbours(section.free_box(of)).iter();
        indices.map(move |&index| BoxRef { index: index.into(), ..of })
    }

    /// Appends the neighbours beyond one of its [boundary faces](Self::boundary_faces).
    #[inline]
    pub fn neighbours_beyond(&mut self, of: BoxRef, face: usize, found: &mut Vec<BoxRef>) -> Result<()> {
        let section = self.section_beyond(of.section, face)?;
        let bounds = &self.section_of(of).free_box(of).bounds;
        let beyond = &self.sections[section as usize].data;
        beyond.for_each_facing(face ^ 1, bounds, |index| found.push(BoxRef { section, index: index.into() }));
        Ok(())
    }

    /// Replaces the contents of `found` with the neighbours that may contain a point on some `faces` of a box.
    #[inline]
    pub fn neighbours_at(
        &mut self,
        of: BoxRef,
        faces: u8,
        point: DVec3,
        found: &mut Vec<BoxRef>,
    ) -> Result<()> {
        let LoadedSection { data, corner, .. } = self.section_of(of);
        let free_box = &data.boxes[of.index as usize];
        found.clear();
        for face in set_bits((faces & !free_box.boundary_faces).into()) {
            let is_near = IntAabb::may_touch(point - corner, point - corner);
            for &index in data.neighbours_on(free_box, face) {
                if is_near(&data.boxes[usize::from(index)].bounds) {
                    found.push(BoxRef { index: index.into(), ..of });
                }
            }
        }
        let bounds = free_box.bounds;
        for face in set_bits((faces & free_box.boundary_faces).into()) {
            let section = self.section_beyond(of.section, face)?;
            let LoadedSection { data, corner, .. } = &self.sections[section as usize];
            let is_near = IntAabb::may_touch(point - corner, point - corner);
            data.for_each_facing(face ^ 1, &bounds, |index| {
                if is_near(&data.boxes[usize::from(index)].bounds) {
                    found.push(BoxRef { section, index: index.into() });
                }
            });
        }
        Ok(())
    }

    /// The index of the section beyond a face of another.
    #[inline]
    fn section_beyond(&mut self, section: u32, face: usize) -> Result<u32> {
        let LoadedSection { at, beyond, .. } = self.sections[section as usize];
        if beyond[face] == NOT_LOADED {
            self.sections[section as usize].beyond[face] =
                self.load(at + IVec3::AXES[face / 2] * [-1, 1][face % 2])?;
        }
        Ok(self.sections[section as usize].beyond[face])
    }

    /// The free boxes that touch a box.
    pub fn boxes_in(&mut self, bounds: Aabb) -> Result<Vec<BoxRef>> {
        let mut found = Vec::new();
        for at in sections_touching(bounds) {
            let section = self.load(at)?;
            let LoadedSection { data, corner, .. } = &self.sections[section as usize];
            self.mesh.context.budget.tick(data.boxes.len() / 16)?;
            let is_near = IntAabb::may_touch(bounds.min - corner, bounds.max - corner);
            let near = (0..).zip(&data.boxes).filter(|(_, free_box)| is_near(&free_box.bounds));
            let near = near.map(|(index, _)| BoxRef { section, index });
            found.extend(near.filter(|&free_box| !self.box_bounds(free_box).intersection(bounds).is_empty()));
        }
        Ok(found)
    }

    /// The polygons that may have standing places in a box.
    pub fn polygons_in(&mut self, bounds: Aabb) -> Result<Vec<PolygonRef>> {
        self.mesh.floors_in(bounds.min + self.origin, bounds.max + self.origin)
    }

    /// The cells that may touch a box.
    pub fn cells_in(&mut self, bounds: Aabb) -> Result<Vec<Cell>> {
        let mut cells: Vec<Cell> = self.boxes_in(bounds)?.into_iter().map(Cell::Free).collect();
        if self.walks() {
            cells.extend(self.polygons_in(bounds)?.into_iter().map(Cell::Ground));
        }
        Ok(cells)
    }
}
