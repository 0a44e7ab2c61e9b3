//! A volume section: where the feet of a flying or swimming body may be in 16³ blocks, as boxes that know their
//! neighbours. It is to flight what a tile is to walking, and a free box is its polygon. `volume::build` makes it.
//!
//! The six faces of a section or a box are numbered: `2 × axis` is the low one on that axis, and the next is the high.

use navmesh_build::{Labels, Named};

use super::int_aabb::{IntAabb, Projection};
use crate::geometry::bits::set_bits;

/// A section's side, in blocks.
pub(crate) const SECTION_BLOCKS: f64 = 16.0;

/// The default has no free space.
#[derive(Default)]
pub(crate) struct VolumeSection {
    pub boxes: Vec<FreeBox>,
    /// Indices into `boxes`: the neighbours of each box within the section, by box and then by face.
    pub adjacency: Vec<u16>,
    pub boundary: Boundary,
    pub label_sets: Vec<LabelSet>,
    /// Whether boxes stand in for a rotated part, so that some free space is left out.
    pub is_approximate: bool,
}

/// A box of free space with one set of labels.
pub(crate) struct FreeBox {
    pub bounds: IntAabb,
    /// An index into [`VolumeSection::label_sets`].
    pub label_set: u16,
    /// The section's faces that it lies on, as bits.
    pub boundary_faces: u8,
    /// Where its neighbours begin in [`VolumeSection::adjacency`].
    pub first_neighbour: u32,
    /// After how many of them those on each face end.
    pub neighbour_ends: [u16; 6],
}

pub(crate) struct LabelSet {
    pub built_in: Labels,
    pub named: Named,
}

/// The boxes on each face of a section. A query matches them with the next section's, so sections build independently.
#[derive(Default)]
pub(crate) struct Boundary {
    /// Indices into [`VolumeSection::boxes`], by face.
    pub boxes: Vec<u16>,
    /// The rectangle that each of them has on its face.
    pub projections: Vec<Projection>,
    /// Where each face's begin in both lists.
    pub starts: [u32; 7],
}

impl VolumeSection {
    #[inline]
    pub fn neighbours(&self, of: &FreeBox) -> &[u16] {
        &self.adjacency[of.first_neighbour as usize..][..of.neighbour_ends[5].into()]
    }

    /// The neighbours on one face of a box.
    #[inline]
    pub fn neighbours_on(&self, of: &FreeBox, face: usize) -> &[u16] {
        let start = if face == 0 { 0 } else { of.neighbour_ends[face - 1] };
        &self.adjacency[of.first_neighbour as usize..][start.into()..of.neighbour_ends[face].into()]
    }

    /// Visits the boxes on a face that share some area with `other`, a box of the section beyond that face.
    #[inline]
    pub fn for_each_facing(&self, face: usize, other: &IntAabb, mut visit: impl FnMut(u16)) {
        let Boundary { boxes, projections, starts } = &self.boundary;
        let range = starts[face] as usize..starts[face + 1] as usize;
        let wanted = other.projection(face / 2);
        // Testing 64 into one word keeps branches out of the inner loop.
        for (projections, boxes) in projections[range.clone()].chunks(64).zip(boxes[range].chunks(64)) {
            let hits =
                projections.iter().rev().fold(0, |bits, &own| bits << 1 | u64::from(wanted.overlaps(own)));
            set_bits(hits).for_each(|index| visit(boxes[index]));
        }
    }

    pub fn bytes(&self) -> usize {
        let labels: usize =
            self.label_sets.iter().map(|set| size_of_val(set) + size_of_val(&*set.named.modifiers)).sum();
        size_of::<Self>()
            + self.boxes.capacity() * size_of::<FreeBox>()
            + self.adjacency.capacity() * size_of::<u16>()
            + self.boundary.boxes.capacity() * (size_of::<u16>() + size_of::<Projection>())
            + labels
    }
}
