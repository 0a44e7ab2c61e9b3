//! The routes that create, describe and delete worlds.

use std::collections::BTreeMap;

use navmesh_query::Navigator;
use navmesh_world::internal::definition_key;
use navmesh_world::{BlockDefinition, Fluid, MissingChunks, World, Write};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::api::call::{Call, Route};
use crate::error::{Code, Problem};
use crate::http::call::Reply;
use crate::storage::ids::Epoch;
use crate::wire::position::BlockPosition;
use crate::worlds::hosted::{HostedWorld, Snapshot};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/worlds", "listWorlds", "List the worlds").to(list),
        Route::put("", "putWorld", "Create a world, or change its settings and keep its content")
            .with_body(put),
        Route::get("", "getWorld", "Describe a world").to(get),
        Route::delete("", "deleteWorld", "Delete a world, and describe it as it was").to(delete),
    ]
}

/// An absent field keeps its value.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WorldSettings {
    missing_chunks: Option<Missing>,
    /// The game's own blocks. They merge with those defined before, by name.
    #[serde(default)]
    blocks: BTreeMap<String, Definition>,
}

/// What a chunk is until it is sent: `unknown` is impassable and skips edits; `air` is empty.
#[derive(Clone, Copy, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = MissingChunks)]
enum Missing {
    Unknown,
    Air,
}

#[derive(Deserialize, PartialEq, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = BlockDefinition)]
struct Definition {
    /// Collision boxes as `[x0, y0, z0, x1, y1, z1]`, where the block's cell is 0 to 1. None if absent.
    #[serde(default)]
    boxes: Vec<[f64; 6]>,
    #[serde(default)]
    climbable: bool,
    fluid: Option<FluidName>,
    #[serde(default)]
    hazard: bool,
    /// Whether it is a closed door that opens by hand. Once open it has no boxes.
    #[serde(default)]
    door: bool,
}

#[derive(Deserialize, PartialEq, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Fluid)]
enum FluidName {
    Water,
    Lava,
}

#[derive(Serialize, ToSchema)]
struct WorldList {
    worlds: Vec<WorldHead>,
}

#[derive(Serialize, ToSchema)]
struct WorldHead {
    name: String,
    epoch: Epoch,
    revision: u64,
}

#[derive(Serialize, ToSchema)]
struct WorldPut {
    #[serde(flatten)]
    head: WorldHead,
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = World)]
struct WorldDescription {
    #[serde(flatten)]
    head: WorldHead,
    #[serde(flatten)]
    summary: Summary,
    /// Kept paths.
    paths: usize,
    /// The bodies that have tiles in the cache.
    navmeshes: Vec<NavMeshUsage>,
}

/// What a world holds.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    missing_chunks: Missing,
    /// Chunks sent or edited over HTTP; not a file's.
    chunks: usize,
    parts: usize,
    models: usize,
    links: usize,
    /// The game's own blocks.
    block_definitions: usize,
    /// A box round the file, the sections that hold blocks and the parts; `null` for an empty world.
    #[schema(required)]
    bounds: Option<Extent>,
    /// The names met so far that are neither Minecraft's nor defined. They have their family's shape, or are cubes.
    pub unknown_blocks: Vec<String>,
    /// The file under the world, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<File>,
}

/// Both corners are included.
#[derive(Serialize, ToSchema)]
struct Extent {
    min: BlockPosition,
    max: BlockPosition,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct File {
    format: String,
    /// Minecraft's number for the release that wrote it.
    data_version: Option<i32>,
    bytes: u64,
    /// The chunks that it lists, finished or not.
    chunks: usize,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Navmesh)]
struct NavMeshUsage {
    radius: f64,
    height: f64,
    can_jump: bool,
    jump_height: f64,
    max_gap: u32,
    can_climb_walls: bool,
    can_open_doors: bool,
    max_drop: f64,
    tiles: usize,
    bytes: usize,
}

impl WorldSettings {
    /// Refuses two spellings of one block with different definitions, since one of them would be lost.
    fn check_spellings(&self) -> Result<(), Problem> {
        let mut spellings = BTreeMap::new();
        for (name, definition) in &self.blocks {
            let Some(key) = definition_key(name) else { continue };
            if let Some(other) = spellings.insert(key, name)
                && self.blocks[other] != *definition
            {
                let detail = format!(
                    "blocks: {other:?} and {name:?} are one block, and have different definitions. Case, spaces \
                     and minecraft: do not tell blocks apart; another name or a property does"
                );
                return Err(Problem::new(Code::InvalidValue, detail));
            }
        }
        Ok(())
    }

    fn into_write(self) -> Write {
        let write = match self.missing_chunks {
            Some(Missing::Unknown) => Write::new().missing_chunks(MissingChunks::Unknown),
            Some(Missing::Air) => Write::new().missing_chunks(MissingChunks::Air),
            None => Write::new(),
        };
        self.blocks.into_iter().fold(write, |write, (name, given)| {
            let mut definition = BlockDefinition::new(given.boxes);
            definition.climbable = given.climbable;
            definition.hazard = given.hazard;
            definition.door = given.door;
            definition.fluid = given.fluid.map(|fluid| match fluid {
                FluidName::Water => Fluid::Water,
                FluidName::Lava => Fluid::Lava,
            });
            write.define_block(name, definition)
        })
    }
}

impl WorldHead {
    fn new(name: &str, snapshot: &Snapshot) -> Self {
        Self { name: name.into(), epoch: snapshot.epoch, revision: snapshot.world.revision() }
    }
}

impl Summary {
    /// This visits every written chunk, and may read a save's indexes.
    pub fn of(world: &World) -> Self {
        let info = world.info();
        // A .vox file's colours are meant to be cubes.
        let is_colour =
            |name: &str| name.strip_prefix("vox:").is_some_and(|index| index.parse::<u8>().is_ok());
        let unknown_blocks = info.unknown_blocks.iter().filter(|name| !is_colour(name));
        Self {
            missing_chunks: if info.missing_chunks == MissingChunks::Air {
                Missing::Air
            } else {
                Missing::Unknown
            },
            chunks: info.counts.chunks,
            parts: info.counts.parts,
            models: info.counts.models,
            links: info.counts.links,
            block_definitions: info.counts.definitions,
            bounds: info
                .bounds
                .map(|bounds| Extent { min: BlockPosition(bounds.min), max: BlockPosition(bounds.max) }),
            unknown_blocks: unknown_blocks.map(ToString::to_string).collect(),
            file: info.file.map(|file| File {
                format: file.format,
                data_version: file.data_version,
                bytes: file.bytes,
                chunks: file.chunks,
            }),
        }
    }
}

impl WorldDescription {
    fn of(hosted: &HostedWorld, navigator: &Navigator) -> Self {
        let snapshot = hosted.snapshot();
        let navmeshes = navigator.navmeshes(&snapshot.world).into_iter().map(|mesh| NavMeshUsage {
            radius: mesh.radius,
            height: mesh.height,
            can_jump: mesh.can_jump,
            jump_height: mesh.jump_height,
            max_gap: mesh.max_gap,
            can_climb_walls: mesh.can_climb_walls,
            can_open_doors: mesh.can_open_doors,
            max_drop: mesh.max_drop,
            tiles: mesh.tiles,
            bytes: mesh.bytes,
        });
        Self {
            head: WorldHead::new(&hosted.name, &snapshot),
            summary: Summary::of(&snapshot.world),
            paths: hosted.runtime.watched.paths.count(),
            navmeshes: navmeshes.collect(),
        }
    }
}

async fn list(call: Call) -> Result<Reply<WorldList>, Problem> {
    call.app.worlds.check_started()?;
    let all = call.app.worlds.all();
    for hosted in &all {
        hosted.poll_file(call.received).await;
    }
    call.reply(&WorldList {
        worlds: all.iter().map(|hosted| WorldHead::new(&hosted.name, &hosted.snapshot())).collect(),
    })
}

async fn put(call: Call, settings: WorldSettings) -> Result<Reply<WorldPut>, Problem> {
    let app = call.app;
    let name = call.segment("world");
    let write = call.run_sized(|| settings.check_spellings().map(|()| settings.into_write())).await?;
    if let Ok(hosted) = app.worlds.get(name) {
        // Another replica may have deleted it.
        hosted.refresh(call.deadline()).await;
    }
    let (created, write) = match app.worlds.get(name) {
        Ok(_) => (None, write),
        Err(_) => {
            let name = name.to_owned();
            app.scheduler
                .lookups
                .admit()?
                .run(None, move || Ok((app.worlds.create(&name, &write)?, write)))
                .await?
        }
    };
    let committed = match created {
        Some(committed) => committed,
        None => call.write(&call.world().await?, write).await?,
    };
    call.reply(&WorldPut {
        head: WorldHead::new(name, &committed.snapshot),
        warnings: committed.applied.warnings,
    })
}

async fn get(call: Call) -> Result<Reply<WorldDescription>, Problem> {
    let hosted = call.world().await?;
    call.app
        .scheduler
        .bulk
        .admit()?
        .run(None, move || call.reply(&WorldDescription::of(&hosted, &call.app.navigator)))
        .await
}

async fn delete(call: Call) -> Result<Reply<WorldDescription>, Problem> {
    let app = call.app;
    let hosted = call.world().await?;
    let deleting = move || {
        let name = call.segment("world");
        let described = WorldDescription::of(&hosted, &app.navigator);
        app.worlds.remove(name)?;
        call.reply(&described)
    };
    app.scheduler.lookups.admit()?.run(None, deleting).await
}
