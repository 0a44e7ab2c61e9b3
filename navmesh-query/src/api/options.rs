//! The body, its abilities and its preferences.

use std::collections::BTreeMap;

/// What the body moves through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// It keeps to floors, ladders and links.
    #[default]
    Walk,
    /// It walks, and swims wherever its feet are in water.
    Swim,
    /// It flies, and keeps out of water and lava.
    Fly,
    /// It only swims, and its feet never leave the water.
    Aquatic,
}

impl Mode {
    /// Whether the body ever goes on foot.
    #[doc(hidden)]
    pub fn walks(self) -> bool {
        match self {
            Self::Walk | Self::Swim => true,
            Self::Fly | Self::Aquatic => false,
        }
    }
}

/// Which of the allowed paths is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// One that a creature would take: round bumps, with its head above water, and clear of walls and brinks.
    #[default]
    Natural,
    /// The cheapest by the costs alone.
    Shortest,
}

/// What slopes and exposure cost a walker. By default only slopes do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Terrain {
    /// Distance costs `1 + slope_cost × degrees`: 0 to 100.
    pub slope_cost: f64,
    /// The steepest travel that is allowed, up or down: 0 to 90 degrees.
    pub max_slope: f64,
    /// Distance costs `1 + cover_preference × (1 - cover)` times as much: 0 to 100.
    pub cover_preference: f64,
    /// The multiplier of distance with next to no cover: 1 to 100.
    pub open_ground_penalty: f64,
    /// Avoids ground that stands above what lies this far to either side: up to 32 blocks, or 0 not to.
    pub ridgeline_radius: f64,
}

impl Default for Terrain {
    fn default() -> Self {
        Self {
            slope_cost: 0.15,
            max_slope: 90.0,
            cover_preference: 0.0,
            open_ground_penalty: 1.0,
            ridgeline_radius: 0.0,
        }
    }
}

/// Who walks, and how. Start from [`Options::default`], a Minecraft player.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Half the body's width: 0.1 to 4 blocks, rounded up to 0.05.
    pub radius: f64,
    /// 0.2 to 16 blocks, rounded up to 0.1.
    pub height: f64,
    /// On: steps up to `jump_height`, and gaps up to `max_gap`. Off: steps up to `step_height`.
    pub can_jump: bool,
    /// 0.6 to 4 blocks, rounded down to 0.05.
    pub jump_height: f64,
    /// The rise that needs no jump: 0 to 2 blocks, rounded down to 0.05.
    pub step_height: f64,
    /// The widest gap that is jumped: 0 to 4 blocks. From 2 up, jumps also go from corner to corner.
    pub max_gap: u32,
    /// Whether ladders, vines and scaffolding may be climbed.
    pub can_climb: bool,
    /// Whether every wall is a ladder, as it is to a spider. It needs `can_climb`.
    pub can_climb_walls: bool,
    /// Whether doors, gates and hatches count as open: those that open by hand, unless `opens` names others.
    pub can_open_doors: bool,
    /// Up to 64 names of what `can_open_doors` opens, in which `*` stands for any run of characters.
    pub opens: Option<Vec<String>>,
    /// The longest single fall: 1 to 16 blocks, rounded down.
    pub max_drop: f64,
    /// The longest stretch of walking between two waypoints: at least 0.1, or 0 for corners only.
    pub spacing: f64,
    /// Whether each rise or fall over 0.6 gets a waypoint before and after it.
    pub steps: bool,
    /// Which of the allowed paths is chosen.
    pub style: Style,
    /// The room that a natural path keeps beside the body, where there is room: 0 to 2 blocks.
    pub margin: f64,
    /// Multipliers of distance by label. Infinity, or anything from 1e9 up, forbids the label. In a key, `*` stands for
    /// any run of characters of a block's name.
    pub costs: BTreeMap<String, f64>,
    /// Whether a path that falls short of the target is better than none.
    pub partial: bool,
    /// The most tiles that one query may build: 1 to 4,096.
    pub max_tiles: u32,
    /// Whether the body walks, swims or flies.
    pub mode: Mode,
    /// Makes slopes and exposed ground cost more to walk.
    pub terrain: Option<Terrain>,
    /// Whether corners are rounded, with a waypoint every `spacing` (0.5 if that is 0).
    pub smooth: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            radius: 0.3,
            height: 1.8,
            can_jump: true,
            jump_height: 1.2,
            step_height: 0.6,
            max_gap: 1,
            can_climb: true,
            can_climb_walls: false,
            can_open_doors: false,
            opens: None,
            max_drop: 3.0,
            spacing: 0.0,
            steps: false,
            style: Style::Natural,
            margin: 0.2,
            costs: BTreeMap::new(),
            partial: false,
            max_tiles: 400,
            mode: Mode::Walk,
            terrain: None,
            smooth: false,
        }
    }
}
