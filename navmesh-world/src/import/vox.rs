//! MagicaVoxel's `.vox`: models of up to 256³ voxels, placed by a graph of transforms. Its z is up.

use glam::I64Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid_builder::{BlockGrid, BlockId, GridBuilder};
use super::palette;

/// The deepest scene graph, and the most nodes in it, counting a shared node each time that it is used.
const MAX_DEPTH: usize = 256;
const MAX_NODES: usize = 1 << 18;

struct Model<'a> {
    size: I64Vec3,
    /// x, y, z and colour.
    voxels: &'a [[u8; 4]],
}

/// A node of the scene graph. A group holds its children's numbers, and a shape its model's.
enum Node<'a> {
    Transform { child: i32, layer: i32, hidden: bool, transform: Transform },
    Group(&'a [[u8; 4]]),
    Shape(i32),
}

#[derive(Clone, Copy)]
struct Transform {
    rows: [I64Vec3; 3],
    translation: I64Vec3,
}

impl Transform {
    const IDENTITY: Self = Self { rows: I64Vec3::AXES, translation: I64Vec3::ZERO };

    fn rotate(&self, vector: I64Vec3) -> I64Vec3 {
        self.rows.map(|row| row.dot(vector)).into()
    }

    /// The transform that applies `inner`, then this one.
    fn after(&self, inner: &Self) -> Self {
        let rows = self.rows.map(|row| inner.rows[0] * row.x + inner.rows[1] * row.y + inner.rows[2] * row.z);
        Self { rows, translation: self.rotate(inner.translation) + self.translation }
    }

    /// The block, with y up, of a model's voxel. A model turns about the corner at half its size, rounded
    /// down; doubling keeps the centres of voxels whole.
    fn place(&self, voxel: I64Vec3, size: I64Vec3) -> I64Vec3 {
        let centre = self.rotate((voxel - size / 2) * 2 + 1) + self.translation * 2;
        I64Vec3::new(centre.x >> 1, centre.z >> 1, -centre.y >> 1)
    }
}

#[derive(Default)]
struct Scene<'a> {
    models: Vec<Model<'a>>,
    nodes: FxHashMap<i32, Node<'a>>,
    hidden_layers: FxHashSet<i32>,
}

pub(super) fn read(bytes: &[u8]) -> Result<BlockGrid, String> {
    let scene = Scene::read(bytes)?;
    let mut placed = Vec::new();
    if scene.nodes.is_empty() {
        // Without a graph, further models are the frames of an animation.
        placed.extend(scene.models.first().map(|model| (model, Transform::IDENTITY)));
    } else {
        scene.visit(0, Transform::IDENTITY, 0, &mut 0, &mut placed)?;
    }
    let corners = || {
        let ends = placed
            .iter()
            .map(|(model, to)| [I64Vec3::ZERO, model.size - 1].map(|end| to.place(end, model.size)));
        ends.flatten()
    };
    let origin = corners().reduce(I64Vec3::min).unwrap_or_default();
    let size = corners().reduce(I64Vec3::max).map_or(I64Vec3::ZERO, |max| max - origin + 1);
    let mut builder = GridBuilder::new(size.into())?;
    builder.reserve([placed.iter().map(|(model, _)| model.voxels.len() as i64).sum(), 1, 1])?;
    let colours = (0..=255).map(|colour| builder.block_id(&palette::block(&format!("vox:{colour}"))?));
    let block_ids: Vec<BlockId> = colours.collect::<Result<_, _>>()?;
    for (model, transform) in placed {
        for &[x, y, z, colour] in model.voxels {
            let voxel = I64Vec3::new(x.into(), y.into(), z.into());
            if voxel.cmpge(model.size).any() {
                return Err(format!("the voxel at {voxel} is outside its model's size of {}", model.size));
            }
            builder.set(
                (transform.place(voxel, model.size) - origin).as_ivec3().into(),
                block_ids[usize::from(colour)],
            )?;
        }
    }
    Ok(builder.finish("MagicaVoxel", None))
}

impl<'a> Scene<'a> {
    fn read(bytes: &'a [u8]) -> Result<Self, String> {
        let mut file = Reader(bytes.get(8..).unwrap_or_default());
        let Some((b"MAIN", _, mut children)) = file.record() else {
            return Err("its MAIN record is missing or cut short".into());
        };
        let mut scene = Self::default();
        let mut size = None;
        while !children.0.is_empty() {
            let (id, content, _) = children.record().ok_or("a record is cut short")?;
            scene
                .add(id, content, &mut size)
                .ok_or_else(|| format!("a {} record is damaged", id.escape_ascii()))?;
            if scene.nodes.len() + scene.models.len() + scene.hidden_layers.len() > MAX_NODES {
                return Err(too_many_nodes());
            }
        }
        Ok(scene)
    }

    fn add(&mut self, id: &[u8], mut content: Reader<'a>, size: &mut Option<I64Vec3>) -> Option<()> {
        match id {
            b"SIZE" => {
                let sides = I64Vec3::new(content.int()?.into(), content.int()?.into(), content.int()?.into());
                *size = Some((sides.min_element() > 0).then_some(sides)?);
            }
            b"XYZI" => self.models.push(Model { size: size.take()?, voxels: content.words()? }),
            b"LAYR" => {
                let layer = content.int()?;
                if content.is_hidden()? {
                    self.hidden_layers.insert(layer);
                }
            }
            b"nTRN" | b"nGRP" | b"nSHP" => {
                let number = content.int()?;
                let hidden = content.is_hidden()?;
                // Of an animation's models and transforms, the first is taken.
                let node = match id {
                    b"nGRP" => Node::Group(content.words()?),
                    b"nSHP" => Node::Shape(content.int().filter(|&models| models > 0).and(content.int())?),
                    _ => {
                        let child = content.int()?;
                        let _reserved = content.int()?;
                        let layer = content.int()?;
                        let frames = content.int()?;
                        let transform = if frames > 0 { content.transform()? } else { Transform::IDENTITY };
                        Node::Transform { child, layer, hidden, transform }
                    }
                };
                self.nodes.insert(number, node);
            }
            _ => {}
        }
        Some(())
    }

    /// Walks the scene graph depth first, and adds each visible model to `placed` with its whole transform.
    fn visit<'s>(
        &'s self,
        number: i32,
        outer: Transform,
        depth: usize,
        visits: &mut usize,
        placed: &mut Vec<(&'s Model<'a>, Transform)>,
    ) -> Result<(), String> {
        *visits += 1;
        if *visits > MAX_NODES {
            return Err(too_many_nodes());
        }
        if depth > MAX_DEPTH {
            return Err(format!("its scene loops, or is nested deeper than the limit of {MAX_DEPTH}"));
        }
        match self.nodes.get(&number).ok_or_else(|| format!("its scene has no node {number}"))? {
            Node::Transform { layer, hidden, .. } if *hidden || self.hidden_layers.contains(layer) => Ok(()),
            Node::Transform { child, transform, .. } => {
                self.visit(*child, outer.after(transform), depth + 1, visits, placed)
            }
            Node::Group(children) => children.iter().try_for_each(|child| {
                self.visit(i32::from_le_bytes(*child), outer, depth + 1, visits, placed)
            }),
            Node::Shape(model) => {
                placed.push((
                    self.models.get(*model as usize).ok_or_else(|| format!("it has no model {model}"))?,
                    outer,
                ));
                Ok(())
            }
        }
    }
}

fn too_many_nodes() -> String {
    format!("its scene has more than the limit of {MAX_NODES} nodes")
}

/// Little-endian values. `None` means that the bytes ran out or make no sense.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn int(&mut self) -> Option<i32> {
        Some(i32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    fn length(&mut self) -> Option<usize> {
        self.int()?.try_into().ok()
    }

    /// A count, then that many items of four bytes.
    fn words(&mut self) -> Option<&'a [[u8; 4]]> {
        let bytes = self.length()?.checked_mul(4)?;
        Some(self.0.split_off(..bytes)?.as_chunks().0)
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.0.split_off(..length)
    }

    /// A record's id, content and children.
    fn record(&mut self) -> Option<(&'a [u8], Self, Self)> {
        let id = self.0.split_off(..4)?;
        let content = self.length()?;
        let children = self.length()?;
        Some((id, Self(self.0.split_off(..content)?), Self(self.0.split_off(..children)?)))
    }

    /// Reads a dictionary, and gives the values of some keys.
    fn dictionary<const N: usize>(&mut self, keys: [&str; N]) -> Option<[Option<&'a str>; N]> {
        let mut values = [None; N];
        for _ in 0..self.length()? {
            let key = self.string()?;
            let value = self.string()?;
            if let Some(index) = keys.iter().position(|wanted| wanted.as_bytes() == key) {
                values[index] = Some(std::str::from_utf8(value).ok()?);
            }
        }
        Some(values)
    }

    fn is_hidden(&mut self) -> Option<bool> {
        Some(self.dictionary(["_hidden"])? == [Some("1")])
    }

    fn transform(&mut self) -> Option<Transform> {
        let [rotation, translation] = self.dictionary(["_r", "_t"])?;
        let mut transform = Transform::IDENTITY;
        if let Some(rotation) = rotation {
            // Two bits each for the column of the 1 in the first and second row, then a sign bit for each row.
            let bits: usize = rotation.trim().parse::<u8>().ok()?.into();
            let (first, second) = (bits & 3, bits >> 2 & 3);
            if first == second || first == 3 || second == 3 {
                return None;
            }
            let columns = [first, second, 3 - first - second];
            let sign = |row: usize| if bits >> (4 + row) & 1 == 1 { -1 } else { 1 };
            transform.rows = std::array::from_fn(|row| I64Vec3::AXES[columns[row]] * sign(row));
        }
        if let Some(translation) = translation {
            let mut numbers =
                translation.split_whitespace().map(|word| word.parse::<i32>().ok().map(i64::from));
            transform.translation = I64Vec3::new(numbers.next()??, numbers.next()??, numbers.next()??);
        }
        Some(transform)
    }
}
