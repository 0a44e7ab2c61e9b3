//! glTF 2.0: one node for each tile, and one material for each label and each kind of move.

use std::collections::BTreeMap;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::shapes::{Primitive, Style, TileShapes};
use crate::error::Failure;

// The format's numbers for these.
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

pub struct Document {
    json: Value,
    data: Vec<u8>,
}

impl Document {
    /// All floors share one list of indices, and each takes as much of it as it needs.
    pub fn of(tile_shapes: &[TileShapes]) -> Self {
        let mut data = Vec::new();
        let mut materials = BTreeMap::<&Style, usize>::new();
        let mut accessors = Vec::new();
        let mut meshes = Vec::new();
        let mut nodes = Vec::new();
        let mut max_quads = 1;
        for tile in tile_shapes {
            let mut primitives = Vec::new();
            for (style, points) in &tile.shapes {
                let bound =
                    |pick: fn(f32, f32) -> f32| [0, 1, 2].map(|i| points.iter().map(|p| p[i]).reduce(pick));
                let next = materials.len();
                let material = *materials.entry(style).or_insert(next);
                let mut drawn =
                    json!({"attributes": {"POSITION": accessors.len()}, "material": material, "mode": LINES});
                accessors.push(json!({
                    "bufferView": 0, "byteOffset": data.len(), "componentType": FLOAT, "type": "VEC3",
                    "count": points.len(), "min": bound(f32::min), "max": bound(f32::max),
                }));
                data.extend(points.iter().flatten().flat_map(|value| value.to_le_bytes()));
                if style.primitive == Primitive::Floor {
                    drawn["mode"] = TRIANGLES.into();
                    drawn["indices"] = accessors.len().into();
                    let count = points.len() / 4 * 6;
                    accessors.push(json!({"bufferView": 1, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": count}));
                    max_quads = max_quads.max(points.len() as u32 / 4);
                }
                primitives.push(drawn);
            }
            let name = format!("tile {} {}", tile.at.x, tile.at.z);
            nodes.push(json!({"name": name, "mesh": meshes.len(), "translation": tile.origin()}));
            meshes.push(json!({"name": name, "primitives": primitives}));
        }
        let points = data.len();
        data.extend(
            (0..max_quads)
                .flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|i| 4 * quad + i))
                .flat_map(u32::to_le_bytes),
        );
        let mut styles: Vec<_> = materials.into_iter().collect();
        styles.sort_by_key(|&(_, index)| index);
        let json = json!({
            "asset": {"version": "2.0", "generator": concat!("voxnav ", env!("CARGO_PKG_VERSION"))},
            "extensionsUsed": ["KHR_materials_unlit"],
            "scene": 0,
            "scenes": [{"name": "navmesh", "nodes": (0..nodes.len()).collect::<Vec<_>>()}],
            "nodes": nodes,
            "meshes": meshes,
            "materials": styles.into_iter().map(|(style, _)| material(style)).collect::<Vec<_>>(),
            "accessors": accessors,
            "bufferViews": [
                {"buffer": 0, "byteLength": points, "byteStride": 12, "target": VERTICES},
                {"buffer": 0, "byteOffset": points, "byteLength": data.len() - points, "target": INDICES},
            ],
            "buffers": [{"byteLength": data.len()}],
        });
        Self { json, data }
    }

    pub fn write_text(mut self, out: &mut impl Write) -> Result<(), Failure> {
        let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(self.data));
        self.json["buffers"][0]["uri"] = uri.into();
        Ok(serde_json::to_writer(out, &self.json)?)
    }

    pub fn write_binary(self, out: &mut impl Write) -> Result<(), Failure> {
        let mut text = serde_json::to_vec(&self.json)?;
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = u32::try_from(28 + text.len() + self.data.len()).map_err(
            |_| "the navmesh is over the 4 GiB that .glb holds: choose a piece with --min and --max",
        )?;
        out.write_all([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
        for (kind, content) in [(b"JSON", &text), (b"BIN\0", &self.data)] {
            out.write_all([(content.len() as u32).to_le_bytes(), *kind].as_flattened())?;
            out.write_all(content)?;
        }
        Ok(())
    }
}

/// Colours are linear, as glTF has them.
fn material(style: &Style) -> Value {
    let [red, green, blue] = match &*style.name {
        "ground" => [0.05, 0.6, 0.6],
        "water" => [0.05, 0.2, 0.9],
        "lava" => [0.9, 0.1, 0.02],
        "hazard" => [0.9, 0.1, 0.35],
        "door" | "jump" => [0.95, 0.6, 0.05],
        "climb" => [0.3, 0.85, 0.1],
        "drop" => [0.8, 0.8, 0.8],
        _ => [0.5, 0.2, 0.9],
    };
    json!({
        "name": style.name,
        "doubleSided": true,
        "pbrMetallicRoughness": {"baseColorFactor": [red, green, blue, 1], "metallicFactor": 0},
        "extensions": {"KHR_materials_unlit": {}},
    })
}
