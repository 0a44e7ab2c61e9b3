//! The derived cache's keys: all that a value depends on, apart from the blocks, which its source covers.
//!
//! An input that a key leaves out gives stale answers. So no pattern here has a `..`: a new option or rule does not
//! compile until it is put in a key or is ignored by name.

use std::sync::Arc;

use glam::{IVec2, IVec3};
use navmesh_build::{Body, Opens};
use smallvec::SmallVec;

use crate::api::options::{Mode, Options, Terrain};
use crate::context::QueryContext;
use crate::context::costs::NEVER;
use crate::context::rules::Rules;

/// How high up the body its eyes are.
const EYE_PERCENT: i32 = 90;

// Keys are made from the checked forms of the options. This pattern says where each option goes.
const _: fn(Options) = |options| {
    let Options {
        // Through `Rules`:
        radius: _,
        height: _,
        can_jump: _,
        jump_height: _,
        step_height: _,
        max_gap: _,
        can_climb_walls: _,
        can_open_doors: _,
        max_drop: _,
        spacing: _,
        steps: _,
        style: _,
        margin: _,
        partial: _,
        max_tiles: _,
        mode: _,
        terrain: _,
        smooth: _,
        // Through `Costs::asked`:
        costs: _,
        // Through the block reader:
        opens: _,
        // Through `Costs::climb`, in the key of regions. Nothing else that is derived climbs.
        can_climb: _,
    } = options;
};

/// Names a [`VolumeSection`](super::volume_section::VolumeSection). It has labels, so it serves any costs of them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SectionKey {
    pub lineage: u64,
    /// In sections.
    at: IVec3,
    /// Without its steps, drops and jumps, which need a floor.
    pub body: Body,
    opens: Opens,
    mode: Mode,
    /// The blocks without boxes that label their cells. Sorted.
    pub passable: SmallVec<[Arc<str>; 2]>,
    /// If submerged places are labelled, the height above the feet that is in water there. In units.
    pub head: Option<i32>,
}

impl SectionKey {
    pub fn new(context: &QueryContext, at: IVec3, passable: SmallVec<[Arc<str>; 2]>) -> Self {
        let Rules {
            body: Body { radius, height, opens_doors, step: _, drop: _, max_gap: _, climbs_walls: _ },
            mode,
            // These concern only the ground.
            jump_height: _,
            step_height: _,
            max_fall: _,
            takes_every_fall: _,
            terrain: _,
            // The costs say what it means for the search.
            style: _,
            // These shape the answer, not the space that is searched.
            margin: _,
            spacing: _,
            steps: _,
            partial: _,
            max_tiles: _,
            smooth: _,
        } = context.rules;
        let body = Body { radius, height, opens_doors, step: 0, drop: 0, max_gap: 0, climbs_walls: false };
        // A fish has the same water as any swimmer.
        let mode = if mode == Mode::Aquatic { Mode::Swim } else { mode };
        let head = match &context.costs {
            _ if mode == Mode::Fly => None,
            costs if costs.names_submerged() => Some(height),
            // A swimmer would skim under the surface if only its very top had to be out.
            costs => costs.seeks_air().then_some(height * EYE_PERCENT / 100),
        };
        Self {
            lineage: context.world.lineage(),
            at,
            body,
            opens: context.blocks.opens.clone(),
            mode,
            passable,
            head,
        }
    }
}

/// Names a [`TerrainTile`](super::terrain_tile::TerrainTile).
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct TerrainKey {
    pub lineage: u64,
    pub tile: IVec2,
    pub options: Arc<TerrainOptionsKey>,
    /// For each tile of its source, the request's floors that it labels. An edit anywhere in a tile can change them.
    pub labelled_floors: Vec<Vec<Arc<str>>>,
}

impl TerrainKey {
    pub fn bytes(&self) -> usize {
        let lists = self.labelled_floors.iter().map(|floors| size_of_val(floors) + size_of_val(&**floors));
        self.options.bytes() + lists.sum::<usize>()
    }
}

/// The part of a [`TerrainKey`] that all the tiles of a query share. Floats are held as their bits.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct TerrainOptionsKey {
    body: Body,
    opens: Opens,
    max_fall: u8,
    seeks_air: bool,
    terrain: Option<[u64; 5]>,
    /// Sorted by label.
    costs: Box<[(Arc<str>, u64)]>,
}

impl TerrainOptionsKey {
    pub fn new(context: &QueryContext) -> Self {
        let Rules {
            body,
            max_fall,
            terrain,
            // It follows from `max_fall`.
            takes_every_fall: _,
            // A walk steps by `body.step`, and a swimmer walks as a walker does.
            jump_height: _,
            step_height: _,
            mode: _,
            // The costs say what it means for the search.
            style: _,
            // These shape the answer, not the grid that is searched.
            margin: _,
            spacing: _,
            steps: _,
            partial: _,
            max_tiles: _,
            smooth: _,
        } = context.rules;
        let costs =
            context.costs.requested.iter().map(|(label, cost)| (label.clone(), cost.to_bits())).collect();
        Self {
            body,
            opens: context.blocks.opens.clone(),
            max_fall,
            seeks_air: context.costs.seeks_air(),
            terrain: terrain.map(terrain_bits),
            costs,
        }
    }

    fn bytes(&self) -> usize {
        let labels: usize = self.costs.iter().map(|(label, _)| label.len()).sum();
        size_of::<Self>() + size_of_val(&*self.costs) + labels
    }
}

fn terrain_bits(terrain: Terrain) -> [u64; 5] {
    let Terrain { slope_cost, max_slope, cover_preference, open_ground_penalty, ridgeline_radius } = terrain;
    [slope_cost, max_slope, cover_preference, open_ground_penalty, ridgeline_radius].map(f64::to_bits)
}

/// Names the [`Region`](super::region::Region)s of one component graph. Of the costs, it only matters what they forbid.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RegionsKey {
    pub lineage: u64,
    body: Body,
    opens: Opens,
    max_fall: u8,
    climbs: bool,
    /// They split components, whatever they cost.
    floors: Vec<Arc<str>>,
    /// The request's labels, sorted, and whether it forbids each.
    labels: Vec<(Arc<str>, bool)>,
}

impl RegionsKey {
    pub fn new(context: &QueryContext) -> Self {
        let Rules {
            body,
            max_fall,
            // It follows from `max_fall`.
            takes_every_fall: _,
            // A walk steps by `body.step`, and a swimmer walks as a walker does.
            jump_height: _,
            step_height: _,
            mode: _,
            // These shape the answer, not the graph that is searched.
            terrain: _,
            style: _,
            margin: _,
            spacing: _,
            steps: _,
            partial: _,
            max_tiles: _,
            smooth: _,
        } = context.rules;
        let costs = &context.costs;
        Self {
            lineage: context.world.lineage(),
            body,
            opens: context.blocks.opens.clone(),
            max_fall,
            climbs: costs.climb != NEVER,
            floors: costs.floors.clone(),
            labels: costs.requested.iter().map(|(label, &cost)| (label.clone(), cost == NEVER)).collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        let names = self.floors.iter().chain(self.labels.iter().map(|(label, _)| label));
        names.map(|name| size_of::<(Arc<str>, bool)>() + name.len()).sum()
    }
}
