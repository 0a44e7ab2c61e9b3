//! A tile's navmesh as quads and lines, clipped to a window and grouped by style.

use std::collections::BTreeMap;

use navmesh_query::outline::Outline;
use navmesh_world::internal::TileCoord;

use super::Window;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Primitive {
    /// Four corners each, anticlockwise from above.
    Floor,
    /// Two ends each.
    Move,
}

/// Shapes of one style share a glTF material or an OBJ group.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Style {
    pub primitive: Primitive,
    /// A floor's costliest label or `ground`, or the kind of a move.
    pub name: String,
}

/// The shapes of one tile.
pub struct TileShapes {
    pub at: TileCoord,
    /// Points count from the tile's corner, so that 32 bits hold them anywhere in the world.
    pub shapes: BTreeMap<Style, Vec<[f32; 3]>>,
}

impl TileShapes {
    pub fn new(at: TileCoord, outline: &Outline, [min, max]: Window) -> Self {
        let mut tile = Self { at, shapes: BTreeMap::new() };
        for floor in outline.floors.iter().filter(|floor| (min[1]..=max[1]).contains(&floor.y)) {
            let (x0, z0) = (floor.min[0].max(min[0]), floor.min[1].max(min[2]));
            let (x1, z1) = (floor.max[0].min(max[0]), floor.max[1].min(max[2]));
            let name = outline.surfaces[floor.surface].labels.first().map_or("ground", |label| label);
            if x0 < x1 && z0 < z1 {
                tile.add(
                    Primitive::Floor,
                    name,
                    &[[x0, z0], [x0, z1], [x1, z1], [x1, z0]].map(|[x, z]| [x, floor.y, z]),
                );
            }
        }
        for crossing in &outline.crossings {
            if (0..3).all(|i| (min[i]..=max[i]).contains(&crossing.from[i])) {
                tile.add(Primitive::Move, crossing.kind.name(), &[crossing.from, crossing.to]);
            }
        }
        tile
    }

    fn add(&mut self, primitive: Primitive, name: &str, points: &[[f64; 3]]) {
        let origin = self.origin();
        let local = points.iter().map(|point| std::array::from_fn(|i| (point[i] - origin[i]) as f32));
        self.shapes.entry(Style { primitive, name: name.into() }).or_default().extend(local);
    }

    pub fn origin(&self) -> [f64; 3] {
        [f64::from(self.at.x) * 32.0, 0.0, f64::from(self.at.z) * 32.0]
    }
}
