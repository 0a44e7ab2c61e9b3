//! Stage 3, adjacency: finds which free boxes touch, and which lie on the section's faces, and packs the section.

use navmesh_build::Labels;

use super::carve::LabelledBoxes;
use super::shapes::Shapes;
use crate::derived::int_aabb::{IntAabb, Projection};
use crate::derived::volume_section::{Boundary, FreeBox, VolumeSection};
use crate::geometry::bits::set_bits;

/// Two boxes that share some area: the high face of `low` on an axis meets the low face of `high`.
#[derive(Clone, Copy, Default)]
struct TouchingPair {
    low: u16,
    high: u16,
    axis: u16,
}

/// `medium` has the labels of the air or the water itself.
pub(super) fn assemble(free_space: &[LabelledBoxes], medium: Labels, shapes: &Shapes) -> VolumeSection {
    let mut boxes = Vec::with_capacity(free_space.iter().map(|set| set.boxes.len()).sum());
    for (label_set, set) in free_space.iter().enumerate() {
        boxes.extend(set.boxes.iter().map(|&bounds| FreeBox {
            bounds,
            label_set: label_set as u16,
            boundary_faces: boundary_faces(bounds),
            first_neighbour: 0,
            neighbour_ends: [0; 6],
        }));
    }
    let pairs = touching_pairs(&boxes);
    VolumeSection {
        adjacency: pack_adjacency(&mut boxes, &pairs),
        boundary: list_boundary(&boxes),
        label_sets: free_space.iter().map(|set| shapes.label_set(medium, &set.labels)).collect(),
        is_approximate: shapes.is_approximate,
        boxes,
    }
}

fn boundary_faces(bounds: IntAabb) -> u8 {
    let on_axis = |axis: usize| {
        u8::from(bounds.min[axis] == 0) | u8::from(bounds.max[axis] == IntAabb::SECTION_SIDE) << 1
    };
    on_axis(0) | on_axis(1) << 2 | on_axis(2) << 4
}

/// On each axis, a counting sort by the plane at which boxes begin puts those that a box may touch side by side.
fn touching_pairs(boxes: &[FreeBox]) -> Vec<TouchingPair> {
    if boxes.len() < 2 {
        return Vec::new();
    }
    // Bucket 0 stays empty. It is for the planes at which no box begins.
    let mut bucket_of_plane = [0u16; IntAabb::SECTION_SIDE as usize + 1];
    let mut starts = Vec::<u32>::with_capacity(80);
    let mut sorted = vec![(Projection::default(), 0); boxes.len()];
    let mut pairs = Vec::new();
    let mut count = 0;
    for axis in 0..3 {
        starts.clear();
        starts.push(0);
        for FreeBox { bounds, .. } in boxes {
            let bucket = &mut bucket_of_plane[bounds.min[axis] as usize];
            if *bucket == 0 {
                *bucket = starts.len() as u16;
                starts.push(0);
            }
            starts[usize::from(*bucket)] += 1;
        }
        starts.push(0);
        (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        for (index, FreeBox { bounds, .. }) in (0..).zip(boxes) {
            let start = &mut starts[usize::from(bucket_of_plane[bounds.min[axis] as usize])];
            *start -= 1;
            sorted[*start as usize] = (bounds.projection(axis), index);
        }

        for (low, FreeBox { bounds, .. }) in (0..).zip(boxes) {
            let own = bounds.projection(axis);
            let bucket = usize::from(bucket_of_plane[bounds.max[axis] as usize]);
            let candidates = &sorted[starts[bucket] as usize..starts[bucket + 1] as usize];
            if pairs.len() < count + candidates.len() {
                pairs.resize(count + candidates.len() + boxes.len(), TouchingPair::default());
            }
            // Each candidate is written, and kept by counting it, so that the loop has no branch.
            for &(projection, high) in candidates {
                pairs[count] = TouchingPair { low, high, axis: axis as u16 };
                count += usize::from(own.overlaps(projection));
            }
        }
        boxes.iter().for_each(|free_box| bucket_of_plane[free_box.bounds.min[axis] as usize] = 0);
    }
    pairs.truncate(count);
    pairs
}

/// Lists the neighbours by box and then by face, and tells each box where its own are.
fn pack_adjacency(boxes: &mut [FreeBox], pairs: &[TouchingPair]) -> Vec<u16> {
    let both_directions = |&TouchingPair { low, high, axis }: &TouchingPair| {
        let low_face = 2 * usize::from(axis);
        [(usize::from(low), low_face + 1, high), (usize::from(high), low_face, low)]
    };
    // `neighbour_ends` holds first each face's count, then its start, and once the list is filled its end.
    pairs.iter().flat_map(both_directions).for_each(|(from, face, _)| boxes[from].neighbour_ends[face] += 1);
    let mut total = 0;
    for free_box in boxes.iter_mut() {
        let mut start = 0;
        for count in &mut free_box.neighbour_ends {
            start += std::mem::replace(count, start);
        }
        free_box.first_neighbour = total;
        total += u32::from(start);
    }
    let mut adjacency = vec![0; total as usize];
    pairs.iter().flat_map(both_directions).for_each(|(from, face, to)| {
        let FreeBox { first_neighbour, neighbour_ends, .. } = &mut boxes[from];
        adjacency[*first_neighbour as usize + usize::from(neighbour_ends[face])] = to;
        neighbour_ends[face] += 1;
    });
    adjacency
}

fn list_boundary(boxes: &[FreeBox]) -> Boundary {
    let count = boxes.iter().map(|free_box| free_box.boundary_faces.count_ones() as usize).sum();
    let mut boundary =
        Boundary { boxes: Vec::with_capacity(count), projections: Vec::with_capacity(count), starts: [0; 7] };
    for face in 0..6 {
        for (first, batch) in (0..).step_by(64).zip(boxes.chunks(64)) {
            let is_on_face = |free_box: &FreeBox| u64::from(free_box.boundary_faces >> face & 1);
            for index in
                set_bits(batch.iter().rev().fold(0, |bits, free_box| bits << 1 | is_on_face(free_box)))
            {
                boundary.projections.push(batch[index].bounds.projection(face / 2));
                boundary.boxes.push((first + index) as u16);
            }
        }
        boundary.starts[face + 1] = boundary.boxes.len() as u32;
    }
    boundary
}
