//! Takes a query back to an earlier state: its count of steps, and what it has loaded.
//!
//! Slots and ids break ties in searches, and loading counts as steps. So work that only some caches make necessary must
//! leave no trace in the mesh.

use smallvec::SmallVec;

use super::NavMesh;

/// How far one loaded cluster had been joined to the rest.
#[derive(Clone, Copy)]
struct Attached {
    joined: u8,
    has_link_ends: bool,
}

pub(crate) struct Checkpoint {
    steps: usize,
    ids: u32,
    components: u32,
    /// By slot.
    attached: SmallVec<[Attached; 16]>,
    /// The keys of [`NavMesh::link_places`], sorted.
    link_positions: Vec<[u64; 3]>,
}

impl NavMesh {
    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        let attached = self
            .slots
            .iter()
            .map(|slot| Attached { joined: slot.joined, has_link_ends: slot.link_ends.is_some() });
        let mut link_positions: Vec<_> = self.link_places.keys().copied().collect();
        link_positions.sort_unstable();
        Checkpoint {
            steps: self.context.budget.steps,
            ids: self.ids,
            components: self.components,
            attached: attached.collect(),
            link_positions,
        }
    }

    /// References into the mesh that are older than the checkpoint stay valid. Tiles stay held and counted.
    pub fn roll_back(&mut self, to: &Checkpoint) {
        for slot in self.slots.drain(to.attached.len()..) {
            self.by_coord.remove(&slot.at);
        }
        for (slot, &Attached { joined, has_link_ends }) in self.slots.iter_mut().zip(&to.attached) {
            for (side, seam) in slot.seams.iter_mut().enumerate() {
                seam.take_if(|_| joined >> side & 1 == 0);
            }
            slot.joined = joined;
            slot.link_ends.take_if(|_| !has_link_ends);
        }
        self.link_places.retain(|position, _| to.link_positions.binary_search(position).is_ok());
        self.ids = to.ids;
        self.components = to.components;
        self.context.budget.rewind(to.steps);
    }
}
