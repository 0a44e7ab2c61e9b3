//! Links: ways between two points that need no floor between them.

use std::sync::Arc;

use glam::DVec3;

use crate::coords::{BlockBox, MAX_HALO, TileCoord};
use crate::{HashTrie, Sorted, stamps};

/// A way between two points at any distance: a ferry, a lift, a teleporter.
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
}

impl LinkSpec {
    /// A link both ways, without a label.
    pub fn new(from: [f64; 3], to: [f64; 3]) -> Self {
        Self { from, to, label: None, bidirectional: true }
    }
}

/// A link in a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub id: Arc<str>,
    pub from: DVec3,
    pub to: DVec3,
    pub label: Option<Arc<str>>,
    pub bidirectional: bool,
}

impl Link {
    /// The blocks that hold its ends.
    pub(crate) fn ends(&self) -> [BlockBox; 2] {
        [self.from, self.to].map(|end| BlockBox::around(end, end))
    }

    pub(crate) fn spec(&self) -> LinkSpec {
        let label = self.label.as_deref().map(str::to_owned);
        LinkSpec { from: self.from.into(), to: self.to.into(), label, bidirectional: self.bidirectional }
    }

    fn tiles(&self) -> impl Iterator<Item = TileCoord> + use<> {
        self.ends().into_iter().flat_map(|end| end.tiles(MAX_HALO))
    }
}

/// A world's links.
#[derive(Clone, Default)]
pub(crate) struct Links {
    pub all: Sorted<Arc<str>, Arc<Link>>,
    /// 0 until there has been a link.
    pub stamp: u64,
    index: HashTrie<TileCoord, Sorted<Arc<str>, Arc<Link>>>,
}

impl Links {
    pub fn near(&self, tile: TileCoord) -> Vec<Arc<Link>> {
        self.index.get(&tile).map_or_else(Vec::new, |links| links.values().cloned().collect())
    }

    /// Puts or deletes a link. `moved` hears of the old one and the new, if they differ.
    pub fn set(&mut self, id: &str, spec: Option<&LinkSpec>, moved: &mut dyn FnMut(&Link)) {
        let old = self.all.get(id).cloned();
        let new = spec.map(|spec| {
            let (from, to, label) = (spec.from.into(), spec.to.into(), spec.label.as_deref().map(Arc::from));
            Arc::new(Link { id: id.into(), from, to, label, bidirectional: spec.bidirectional })
        });
        if old == new {
            return;
        }
        self.stamp = stamps::fresh();
        if let Some(old) = old {
            moved(&old);
            self.all.remove_mut(id);
            for tile in old.tiles() {
                match self.index.get(&tile).map(|listed| listed.remove(id)) {
                    Some(rest) if !rest.is_empty() => self.index.insert_mut(tile, rest),
                    _ => drop(self.index.remove_mut(&tile)),
                }
            }
        }
        if let Some(new) = new {
            moved(&new);
            for tile in new.tiles() {
                let listed = self.index.get(&tile).cloned().unwrap_or_default();
                self.index.insert_mut(tile, listed.insert(new.id.clone(), new.clone()));
            }
            self.all.insert_mut(new.id.clone(), new);
        }
    }
}
