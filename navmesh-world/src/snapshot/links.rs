//! Off-mesh links: connections between two points that need no floor between them. No tile depends on them, so they
//! have a stamp of their own and are joined to the navmesh by each query.

use std::sync::Arc;

use glam::DVec3;

use crate::coords::{BlockBox, MAX_HALO, TileCoord};
use crate::persistent::{Sorted, SpatialHash};
use crate::stamps;

/// An off-mesh link between two points at any distance: a ferry, a lift, a teleporter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkSpec {
    /// Where it starts.
    pub from: [f64; 3],
    /// Where it ends.
    pub to: [f64; 3],
    /// The label that sets its cost.
    pub label: Option<String>,
    /// Whether it also leads back.
    pub bidirectional: bool,
    /// What it costs in place of its length: 0 to 1,000,000. Its label's cost multiplies this.
    pub cost: Option<f64>,
    /// Whether it puts an agent at the far end at once.
    pub teleport: bool,
}

impl LinkSpec {
    /// A link both ways, without a label.
    pub fn new(from: [f64; 3], to: [f64; 3]) -> Self {
        Self { from, to, label: None, bidirectional: true, cost: None, teleport: false }
    }
}

/// An off-mesh link in a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub id: Arc<str>,
    pub from: DVec3,
    pub to: DVec3,
    pub label: Option<Arc<str>>,
    pub bidirectional: bool,
    pub cost: Option<f64>,
    pub teleport: bool,
}

impl Link {
    /// The blocks that hold its ends.
    pub(crate) fn ends(&self) -> [BlockBox; 2] {
        [self.from, self.to].map(|end| BlockBox::around(end, end))
    }

    pub(crate) fn spec(&self) -> LinkSpec {
        let label = self.label.as_deref().map(str::to_owned);
        let Self { from, to, bidirectional, cost, teleport, .. } = *self;
        LinkSpec { from: from.into(), to: to.into(), label, bidirectional, cost, teleport }
    }

    fn tiles(&self) -> impl Iterator<Item = TileCoord> + use<> {
        self.ends().into_iter().flat_map(|end| end.tiles(MAX_HALO))
    }
}

/// A world's links.
#[derive(Clone, Default)]
pub(crate) struct Links {
    pub all: Sorted<Arc<str>, Arc<Link>>,
    /// How many of them have a cost of their own.
    pub priced: usize,
    /// 0 until there has been a link.
    pub stamp: u64,
    /// Lists a link in each tile that has one of its ends within [`MAX_HALO`].
    index: SpatialHash<TileCoord, Link>,
}

impl Links {
    pub fn near(&self, tile: TileCoord) -> Vec<Arc<Link>> {
        self.index.items(tile).cloned().collect()
    }

    /// Puts or deletes a link. `on_change` is called with the old one and the new, if they differ.
    pub fn set(&mut self, id: &str, spec: Option<&LinkSpec>, on_change: &mut dyn FnMut(&Link)) {
        let old = self.all.get(id).cloned();
        let new = spec.map(|spec| {
            Arc::new(Link {
                id: id.into(),
                from: spec.from.into(),
                to: spec.to.into(),
                label: spec.label.as_deref().map(Arc::from),
                bidirectional: spec.bidirectional,
                cost: spec.cost,
                teleport: spec.teleport,
            })
        });
        if old == new {
            return;
        }
        self.stamp = stamps::fresh();
        if let Some(old) = old {
            on_change(&old);
            self.priced -= usize::from(old.cost.is_some());
            self.all.remove_mut(id);
            self.index.remove(old.tiles(), id);
        }
        if let Some(new) = new {
            on_change(&new);
            self.priced += usize::from(new.cost.is_some());
            self.index.insert(new.tiles(), &new.id, &new);
            self.all.insert_mut(new.id.clone(), new);
        }
    }
}
