//! Parts: oriented boxes (OBBs) that stand apart from the blocks, with their models and modifiers.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::coords::{BlockBox, MAX_HALO, TileCoord};
use crate::persistent::{Sorted, SpatialHash};

/// Rounding must not hide a part from a column that it only just reaches.
const MARGIN: f64 = 1.0 / 64.0;
/// The spatial hash has squares of 32 and of 512 blocks, so that no part is listed in more than a few.
const SQUARE_SHIFTS: [u32; 2] = [5, 9];
/// The widest part that is listed in the small squares.
const MAX_SMALL_WIDTH: i32 = 64;

/// What a part, or every part of a model, means to a path.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Modifier {
    /// The label of the ground in or on the part. A part's own wins over its model's.
    pub label: Option<String>,
    /// Whether paths ignore the part although it collides.
    pub pass_through: bool,
}

impl Modifier {
    /// A modifier with both settings given.
    pub fn new(label: Option<&str>, pass_through: bool) -> Self {
        Self { label: label.map(str::to_owned), pass_through }
    }
}

/// A rotated box.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Its centre.
    pub position: [f64; 3],
    /// Its sides before it is rotated, each above 0.
    pub size: [f64; 3],
    /// A quaternion `[x, y, z, w]` of any length but 0.
    pub rotation: [f64; 4],
    /// Whether it is in the way.
    pub collides: bool,
    /// The model whose modifier applies to it, which need not exist yet.
    pub model: Option<String>,
    /// Its own modifier.
    pub modifier: Modifier,
}

impl Part {
    /// An unrotated part that collides.
    pub fn new(position: [f64; 3], size: [f64; 3]) -> Self {
        let rotation = [0.0, 0.0, 0.0, 1.0];
        Self { position, size, rotation, collides: true, model: None, modifier: Modifier::default() }
    }
}

/// A part that matters to paths, with all modifiers applied.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedPart {
    pub id: Arc<str>,
    pub centre: DVec3,
    /// Half of each side.
    pub half: DVec3,
    pub rotation: DQuat,
    /// Whether it collides and is not passed through.
    pub solid: bool,
    pub label: Option<Arc<str>>,
}

impl PlacedPart {
    /// The blocks that its axis-aligned bounding box touches.
    pub fn bounds(&self) -> BlockBox {
        let reach = self.half_edges().iter().map(|edge| edge.abs()).sum::<DVec3>() + MARGIN;
        BlockBox::around(self.centre - reach, self.centre + reach)
    }

    /// The least halo, from 1 to [`MAX_HALO`], with which a tile overlaps the part in the xz plane.
    pub(crate) fn halo_from(&self, tile: TileCoord) -> Option<i32> {
        let edges = self.half_edges().map(|edge| DVec2::new(edge.x, edge.z));
        let middle = DVec2::new(tile.x.into(), tile.z.into()) * 32.0 + 16.0;
        let offset = DVec2::new(self.centre.x, self.centre.z) - middle;
        // The separating axis test: along each axis, how large must a square about the tile's middle be to reach the
        // part?
        let axes = [DVec2::X, DVec2::Y]
            .into_iter()
            .chain(edges.iter().filter_map(|edge| edge.perp().try_normalize()));
        let needed = axes.map(|axis| {
            let reach: f64 = edges.iter().map(|edge| edge.dot(axis).abs()).sum();
            (offset.dot(axis).abs() - reach) / axis.abs().element_sum()
        });
        let halo = (needed.fold(0.0, f64::max) - 16.0 - MARGIN).ceil().max(1.0) as i32;
        (halo <= MAX_HALO).then_some(halo)
    }

    fn half_edges(&self) -> [DVec3; 3] {
        let rotation = DMat3::from_quat(self.rotation);
        [rotation.x_axis * self.half.x, rotation.y_axis * self.half.y, rotation.z_axis * self.half.z]
    }

    fn squares(&self) -> impl Iterator<Item = Square> + use<> {
        let bounds = self.bounds();
        let width = (bounds.max[0] - bounds.min[0]).max(bounds.max[2] - bounds.min[2]);
        let shift = SQUARE_SHIFTS[usize::from(width > MAX_SMALL_WIDTH)];
        bounds.squares(shift, MAX_HALO).map(move |(x, z)| Square { shift, x, z })
    }
}

/// A cell of the parts' spatial hash, whose side is `1 << shift` blocks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Square {
    shift: u32,
    x: i32,
    z: i32,
}

/// A world's parts and models.
#[derive(Clone, Default)]
pub(crate) struct Parts {
    /// Every part, as it was written.
    pub given: Sorted<Arc<str>, Part>,
    pub models: Sorted<Arc<str>, Modifier>,
    /// The ids of the parts that name each model.
    members: Sorted<Arc<str>, Sorted<Arc<str>, ()>>,
    /// The parts that collide or have a label.
    pub placed: Sorted<Arc<str>, Arc<PlacedPart>>,
    index: SpatialHash<Square, PlacedPart>,
}

impl Parts {
    /// Those within [`MAX_HALO`] of a tile, by id.
    pub fn near(&self, tile: TileCoord) -> Vec<Arc<PlacedPart>> {
        let mut parts: Vec<_> =
            self.candidates(tile).filter(|part| part.halo_from(tile).is_some()).cloned().collect();
        parts.sort_by(|a, b| a.id.cmp(&b.id));
        parts
    }

    pub fn any_within(&self, tile: TileCoord, halo: i32) -> bool {
        self.candidates(tile).any(|part| part.halo_from(tile).is_some_and(|needed| needed <= halo.max(1)))
    }

    fn candidates(&self, tile: TileCoord) -> impl Iterator<Item = &Arc<PlacedPart>> {
        let square = move |shift: u32| Square { shift, x: tile.x >> (shift - 5), z: tile.z >> (shift - 5) };
        SQUARE_SHIFTS.into_iter().flat_map(move |shift| self.index.items(square(shift)))
    }

    /// Puts or deletes a part. `on_change` is called with its old and new place, if they differ.
    pub fn set_part(&mut self, id: &str, part: Option<&Part>, on_change: &mut dyn FnMut(&PlacedPart)) {
        let id: Arc<str> = id.into();
        if let Some(model) = self.given.get(&id).and_then(|old| old.model.as_deref())
            && let Some(members) = self.members.get_mut(model)
        {
            members.remove_mut(&id);
            if members.is_empty() {
                self.members.remove_mut(model);
            }
        }
        if let Some(model) = part.and_then(|new| new.model.as_deref()) {
            let members = self.members.get(model).cloned().unwrap_or_default();
            self.members.insert_mut(model.into(), members.insert(id.clone(), ()));
        }
        match part {
            Some(part) => self.given.insert_mut(id.clone(), part.clone()),
            None => drop(self.given.remove_mut(&id)),
        }
        self.place(&id, on_change);
    }

    /// Puts or deletes a model. Gives the ids of its parts, which must be placed again.
    pub fn set_model(&mut self, id: &str, modifier: Option<&Modifier>) -> Sorted<Arc<str>, ()> {
        if self.models.get(id) == modifier {
            return Sorted::default();
        }
        match modifier {
            Some(modifier) => self.models.insert_mut(id.into(), modifier.clone()),
            None => drop(self.models.remove_mut(id)),
        }
        self.members.get(id).cloned().unwrap_or_default()
    }

    /// Brings the index up to date for one part.
    pub fn place(&mut self, id: &Arc<str>, on_change: &mut dyn FnMut(&PlacedPart)) {
        let (old, new) = (self.placed.get(id).cloned(), self.resolve(id).map(Arc::new));
        if old == new {
            return;
        }
        if let Some(old) = old {
            on_change(&old);
            self.placed.remove_mut(id);
            self.index.remove(old.squares(), id);
        }
        if let Some(new) = new {
            on_change(&new);
            self.index.insert(new.squares(), id, &new);
            self.placed.insert_mut(id.clone(), new);
        }
    }

    /// A part with its model's modifier applied, unless it then means nothing to a path.
    fn resolve(&self, id: &Arc<str>) -> Option<PlacedPart> {
        let part = self.given.get(id)?;
        let model = part.model.as_deref().and_then(|model| self.models.get(model));
        let solid =
            part.collides && !part.modifier.pass_through && !model.is_some_and(|model| model.pass_through);
        let label = part.modifier.label.as_deref().or_else(|| model?.label.as_deref());
        (solid || label.is_some()).then(|| PlacedPart {
            id: id.clone(),
            centre: part.position.into(),
            half: DVec3::from(part.size) / 2.0,
            rotation: DQuat::from_array(part.rotation).normalize(),
            solid,
            label: label.map(Arc::from),
        })
    }
}
