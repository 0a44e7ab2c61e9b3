//! A piece of a world as one write, for repro files.

use std::collections::{BTreeMap, BTreeSet};

use crate::block::block_label;
use crate::coords::{ChunkCoord, TileCoord};
use crate::world::World;
use crate::write::{SectionData, Write};

#[doc(hidden)]
impl World {
    /// A write that gives a new world these chunks from the height `lowest` up, the parts and links near them,
    /// and the definitions of their blocks. Tags are left out.
    pub fn excerpt(&self, chunks: &BTreeSet<ChunkCoord>, lowest: i32) -> Write {
        let snapshot = &self.0;
        let mut blocks = Write::new();
        let mut names = BTreeSet::new();
        for (at, chunk) in chunks.iter().filter_map(|at| Some((at, snapshot.sent(*at)?))) {
            let kept = || chunk.sections().iter().filter(|(y, _)| *y >= lowest >> 4);
            names.extend(kept().flat_map(|(_, section)| section.palette()).map(|block| block.name.clone()));
            let sections = kept().map(|(y, section)| SectionData::of(*y, section)).collect();
            blocks = blocks.chunk(at.x, at.z, sections, None);
        }

        let mut write = Write::new().missing_chunks(snapshot.missing);
        for (key, definition) in snapshot.definitions.iter() {
            if names.contains(&*block_label(key.split('[').next().unwrap_or(key))) {
                write = write.define_block(key, definition.clone());
            }
        }
        let tiles: BTreeSet<_> = chunks.iter().map(|at| TileCoord::of_block(at.x * 16, at.z * 16)).collect();
        let parts: BTreeSet<_> =
            tiles.iter().flat_map(|&tile| self.parts_near(tile)).map(|part| part.id.clone()).collect();
        let mut models = BTreeMap::new();
        for (id, part) in parts.iter().filter_map(|id| Some((id, snapshot.parts.given.get(id)?))) {
            models.extend(part.model.as_deref().and_then(|id| Some((id, snapshot.parts.models.get(id)?))));
            write = write.part(&**id, part.clone());
        }
        let links: BTreeMap<_, _> = tiles
            .iter()
            .flat_map(|&tile| self.links_near(tile))
            .map(|link| (link.id.clone(), link))
            .collect();
        write = models.into_iter().fold(write, |write, (id, modifier)| write.model(id, modifier.clone()));
        links.into_iter().fold(write, |write, (id, link)| write.link(&*id, link.spec())).then(blocks)
    }
}
