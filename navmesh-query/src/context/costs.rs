//! The cost rules: what each label costs for one request. This is Detour's query filter, with named areas.
//!
//! A cost multiplies length. Ground with several labels costs the highest of theirs, and ground with none costs 1. Agents
//! read the same rules.
//!
//! The style `natural` adds prices that steer the searches and are no part of an answer's cost: for air, for gaps, and
//! for awkward moves.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use navmesh_build::{Labels, Named, Traversal, TraversalKind};
use navmesh_world::World;
use navmesh_world::internal::{block_label, fits_pattern};
use rustc_hash::FxBuildHasher;

use crate::api::answer::Waypoint;
use crate::api::options::{Mode, Options, Style};
use crate::geometry::tolerances::SCALE;

/// The cost of what is forbidden.
pub const NEVER: f64 = f64::INFINITY;
/// A lower cost counts as this.
const LOWEST_COST: f64 = 0.01;
/// A cost from here up counts as [`NEVER`].
const FORBIDDEN_FROM: f64 = 1e9;
/// The cost of having no label, which loses to any label's.
const ABSENT: f64 = 0.0;

/// What a natural path multiplies the cost by, where the head is under water.
const BREATHLESS: f64 = 4.0;
/// The detour that it would make to spare a jump across a gap, in units.
const GAP_PRICE: f64 = 2.0 * SCALE;
/// The same for an [awkward](Traversal::is_awkward) move, at which a real body may well get stuck.
const AWKWARD_PRICE: f64 = 128.0 * SCALE;

/// The order in which a waypoint lists labels of equal cost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Link,
    Door,
    Move,
    Lava,
    Hazard,
    Modifier,
    Submerged,
    Water,
    Block,
}

/// A label that blocks carry whether or not a request names it.
struct BuiltIn {
    bit: Labels,
    name: &'static str,
    default_cost: f64,
    rank: Rank,
}

/// In the order of their bits.
const BUILT_IN: [BuiltIn; 5] = [
    BuiltIn { bit: Labels::WATER, name: "water", default_cost: 1.0, rank: Rank::Water },
    BuiltIn { bit: Labels::LAVA, name: "lava", default_cost: NEVER, rank: Rank::Lava },
    BuiltIn { bit: Labels::HAZARD, name: "hazard", default_cost: 8.0, rank: Rank::Hazard },
    BuiltIn { bit: Labels::DOOR, name: "door", default_cost: 1.0, rank: Rank::Door },
    // Unlike the others, it is a label only if the request names it.
    BuiltIn { bit: Labels::SUBMERGED, name: "submerged", default_cost: 1.0, rank: Rank::Submerged },
];
/// How many bits the built-in labels take, and how many sets of them there are.
const BUILT_IN_BITS: usize = BUILT_IN.len();
const BUILT_IN_SETS: usize = 1 << BUILT_IN_BITS;
/// The labels that belong to a move instead of a place.
const MOVE_LABELS: [&str; 2] = ["jump", "climb"];

/// One label of a stretch.
struct CostedLabel {
    name: Arc<str>,
    cost: f64,
    rank: Rank,
}

/// A set of labels. Unlike [`Labels`], it means the same in every tile. The low bits are the built-in labels,
/// and the rest is the index of a named set: see [`Costs::intern`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelSet(u32);

impl LabelSet {
    pub const PLAIN: Self = Self(0);

    #[inline]
    pub fn new(labels: Labels, named: u32) -> Self {
        Self(named << BUILT_IN_BITS | labels.built_in() as u32)
    }

    #[inline]
    pub(crate) fn has(self, labels: Labels) -> bool {
        self.0 as usize & labels.built_in() != 0
    }

    /// With some built-in labels.
    pub(crate) fn with(self, labels: Labels) -> Self {
        Self(self.0 | labels.built_in() as u32)
    }

    /// Without some built-in labels.
    #[inline]
    pub(crate) fn without(self, labels: Labels) -> Self {
        Self(self.0 & !(labels.built_in() as u32))
    }
}

/// The cost of every label and move, for one request.
#[derive(Clone)]
pub struct Costs {
    /// The request's own costs, within their bounds.
    pub requested: BTreeMap<Arc<str>, f64>,
    /// The blocks that carry a label, on their tops or in their cells, sorted, and their costs.
    pub floors: Vec<Arc<str>>,
    floor_costs: Vec<f64>,
    /// The keys that are patterns of such blocks' names, the most costly first.
    pub patterns: Vec<Arc<str>>,
    /// Whether any of those blocks is forbidden.
    pub forbids_blocks: bool,
    /// By the bits of the built-in labels.
    built_in: [f64; BUILT_IN_SETS],
    /// The built-in labels that answers leave out.
    unnamed: Labels,
    /// What the searches multiply the cost by, where the head is under water.
    submerged_factor: f64,
    /// Whether they add [the price of each move](Self::price), and make do with the major entrances.
    pub is_natural: bool,
    /// The named sets met so far, from index 1, and their costs.
    sets: Vec<(Named, f64)>,
    pub jump: f64,
    pub climb: f64,
    /// A hash of the costs of the built-in labels and of the moves.
    pub built_in_hash: u64,
    /// The least that a unit of distance can cost, links aside.
    pub least_unit_cost: f64,
    /// Whether the request gives any ground or move a cost other than 1, apart from forbidding it.
    pub has_uneven_costs: bool,
    can_climb: bool,
    /// Whether these are the costs of a way out of forbidden ground.
    pub allows_forbidden: bool,
}

impl Costs {
    pub fn new(options: &Options, world: &World) -> Self {
        let mut costs = Self::of(Self::bounded(options), options.can_climb, Some(world));
        if options.style == Style::Natural {
            let needs_air = match options.mode {
                Mode::Walk | Mode::Swim => true,
                Mode::Fly | Mode::Aquatic => false,
            };
            let likes_water = costs.requested.get("water").is_some_and(|&cost| cost <= 1.0);
            if needs_air && !likes_water && !costs.names_submerged() {
                costs.submerged_factor = BREATHLESS;
            }
            costs.is_natural = true;
        }
        costs
    }

    /// The same costs as the style `shortest` has them.
    pub(crate) fn without_preferences(&self) -> Self {
        Self { submerged_factor: 1.0, is_natural: false, ..self.clone() }
    }

    /// Tells the styles' prices apart, beside [`Self::built_in_hash`].
    #[inline]
    pub(crate) fn preference_bits(&self) -> u64 {
        u64::from(self.seeks_air()) << 1 | u64::from(self.is_natural)
    }

    /// The labels that belong to no block and no part.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|known| known.name).chain(MOVE_LABELS)
    }

    pub(crate) fn names_submerged(&self) -> bool {
        !self.unnamed.has(Labels::SUBMERGED)
    }

    /// Whether the searches keep the head above water of their own accord.
    pub(crate) fn seeks_air(&self) -> bool {
        self.submerged_factor > 1.0
    }

    /// The built-in labels that neither the searches nor the answers tell from plain ground.
    pub(crate) fn ignored(&self) -> Labels {
        if self.seeks_air() { Labels::NONE } else { self.unnamed }
    }

    /// The labels of a tag that an answer shows.
    #[inline]
    pub(crate) fn shown(&self, tag: LabelSet) -> LabelSet {
        tag.without(self.unnamed)
    }

    /// How many times its true cost a stretch costs the searches.
    #[inline]
    pub(crate) fn aversion(&self, tag: LabelSet) -> f64 {
        if tag.has(Labels::SUBMERGED) { self.submerged_factor } else { 1.0 }
    }

    /// What the searches add for a move, whatever its length. In units.
    #[inline]
    pub(crate) fn price(&self, traversal: Traversal) -> f64 {
        match traversal.kind {
            _ if !self.is_natural => 0.0,
            _ if traversal.is_awkward => AWKWARD_PRICE,
            TraversalKind::Jump | TraversalKind::CornerJump => GAP_PRICE,
            TraversalKind::Walk
            | TraversalKind::Mount
            | TraversalKind::TakeOff
            | TraversalKind::ClimbOn
            | TraversalKind::Climb
            | TraversalKind::ClimbOff => 0.0,
        }
    }

    /// Whether the request names any block.
    #[inline]
    pub fn names_blocks(&self) -> bool {
        !(self.floors.is_empty() && self.patterns.is_empty())
    }

    /// The same costs for a caller that outlives any one snapshot, as an agent does. Every label is taken as one that
    /// may name a block.
    pub fn for_any_world(options: &Options) -> Self {
        Self::of(Self::bounded(options), options.can_climb, None)
    }

    fn bounded(options: &Options) -> BTreeMap<Arc<str>, f64> {
        let bounded = |cost: f64| if cost >= FORBIDDEN_FROM { NEVER } else { cost.max(LOWEST_COST) };
        options.costs.iter().map(|(label, &cost)| (label.as_str().into(), bounded(cost))).collect()
    }

    /// A label that nothing in `world` can carry is left out of the figures that tune the search.
    fn of(mut requested: BTreeMap<Arc<str>, f64>, can_climb: bool, world: Option<&World>) -> Self {
        let mut floors = BTreeMap::<Arc<str>, f64>::new();
        let mut patterns = BTreeMap::<Arc<str>, f64>::new();
        let mut least_unit_cost = 1.0f64;
        let mut has_uneven_costs = false;
        for (key, cost) in requested.clone() {
            let label = block_label(&key);
            if Self::built_in_names().any(|known| known == label) {
                // Another spelling of a built-in label counts only if the exact one is not given.
                requested.entry(label.into()).or_insert(cost);
            } else if label.contains('*') {
                patterns.entry(label.into()).and_modify(|known| *known = known.max(cost)).or_insert(cost);
            } else if world.is_none_or(|world| world.may_name_block(&label)) {
                // Of several spellings of one block, the most costly holds.
                floors.entry(label.into()).and_modify(|known| *known = known.max(cost)).or_insert(cost);
            } else if !world.is_some_and(World::has_parts) {
                continue;
            }
            least_unit_cost = least_unit_cost.min(cost);
            has_uneven_costs |= cost != 1.0 && cost != NEVER;
        }
        let forbids_blocks = floors.values().chain(patterns.values()).any(|&cost| cost == NEVER);
        requested.extend(patterns.clone());
        let mut patterns: Vec<_> = patterns.into_keys().collect();
        patterns.sort_by(|a, b| requested[b].total_cmp(&requested[a]));
        let unnamed = if requested.contains_key("submerged") { Labels::NONE } else { Labels::SUBMERGED };
        let cost = |label: &str, default: f64| requested.get(label).copied().unwrap_or(default);
        let singles = BUILT_IN
            .map(|known| if unnamed.has(known.bit) { ABSENT } else { cost(known.name, known.default_cost) });
        let mut built_in = [ABSENT; BUILT_IN_SETS];
        for bits in 1..BUILT_IN_SETS {
            built_in[bits] = built_in[bits & (bits - 1)].max(singles[bits.trailing_zeros() as usize]);
        }
        let jump = cost("jump", 1.0);
        let climb = if can_climb { cost("climb", 1.0) } else { NEVER };
        Self {
            built_in_hash: FxBuildHasher.hash_one((
                singles.map(f64::to_bits),
                jump.to_bits(),
                climb.to_bits(),
            )),
            built_in,
            unnamed,
            submerged_factor: 1.0,
            is_natural: false,
            patterns,
            forbids_blocks,
            jump,
            climb,
            floor_costs: floors.values().copied().collect(),
            floors: floors.into_keys().collect(),
            sets: Vec::new(),
            least_unit_cost,
            has_uneven_costs,
            can_climb,
            allows_forbidden: false,
            requested,
        }
    }

    /// The same, but with the forbidden labels of `tag` costing 1. It labels the same floors.
    pub fn allowing(&self, tag: LabelSet, world: &World) -> Self {
        let mut requested = self.requested.clone();
        for CostedLabel { name: label, .. } in
            self.labels_of(tag).into_iter().filter(|label| label.cost == NEVER)
        {
            requested
                .iter_mut()
                .filter(|(key, _)| block_label(key) == *label)
                .for_each(|(_, cost)| *cost = 1.0);
            requested.insert(label, 1.0);
        }
        let mut lenient = Self {
            allows_forbidden: true,
            patterns: self.patterns.clone(),
            submerged_factor: self.submerged_factor,
            is_natural: self.is_natural,
            ..Self::of(requested, self.can_climb, Some(world))
        };
        lenient.adopt_sets(self);
        lenient
    }

    /// Learns the sets that `other` has met beyond its own, so that its tags hold here.
    pub fn adopt_sets(&mut self, other: &Self) {
        for (set, _) in &other.sets[self.sets.len()..] {
            self.add_set(set.clone());
        }
    }

    /// The index of a named set, for [`LabelSet::new`].
    pub fn intern(&mut self, set: &Named) -> u32 {
        if *set == Named::default() {
            return 0;
        }
        let by_keys = (!self.patterns.is_empty()).then(|| self.by_keys(set));
        let set = by_keys.as_ref().unwrap_or(set);
        let index =
            self.sets.iter().position(|(known, _)| known == set).unwrap_or_else(|| self.add_set(set.clone()));
        index as u32 + 1
    }

    /// A set with the keys of its blocks in place of their names.
    fn by_keys(&self, set: &Named) -> Named {
        let key = |name: &Arc<str>| self.key_of_block(name).unwrap_or(name).clone();
        let mut blocks: Vec<_> = set.blocks.iter().map(key).collect();
        blocks.sort();
        blocks.dedup();
        Named { modifiers: set.modifiers.clone(), blocks }
    }

    fn add_set(&mut self, set: Named) -> usize {
        let modifiers = set.modifiers.iter().map(|name| self.label(name));
        let blocks = set.blocks.iter().map(|key| self.of_key(key));
        let cost = modifiers.chain(blocks).fold(ABSENT, f64::max);
        self.sets.push((set, cost));
        self.sets.len() - 1
    }

    /// The label of a block: its own name if the request has that, or else the most costly pattern that it fits.
    pub(crate) fn key_of_block(&self, name: &Arc<str>) -> Option<&Arc<str>> {
        let exact = self.floors.binary_search(name).ok().map(|index| &self.floors[index]);
        exact.or_else(|| self.patterns.iter().find(|pattern| fits_pattern(name, pattern)))
    }

    /// The cost of a label of any kind.
    fn of_key(&self, label: &Arc<str>) -> f64 {
        self.floors.binary_search(label).map_or_else(|_| self.label(label), |index| self.floor_costs[index])
    }

    /// The cost of a modifier's or a link's label.
    pub fn label(&self, name: &str) -> f64 {
        let default =
            || BUILT_IN.iter().find(|known| known.name == name).map_or(1.0, |known| known.default_cost);
        self.requested.get(name).copied().unwrap_or_else(default)
    }

    /// The cost of the stretch that leads to a waypoint. The way out of forbidden ground costs 1.
    pub fn of_waypoint(&self, waypoint: &Waypoint) -> f64 {
        let costs = waypoint.labels.iter().map(|label| self.of_key(label));
        costs.map(|cost| if cost == NEVER { 1.0 } else { cost }).reduce(f64::max).unwrap_or(1.0)
    }

    /// The cost of an off-mesh link or a part, which may have no label.
    pub fn link(&self, label: Option<&str>) -> f64 {
        label.map_or(1.0, |name| self.label(name))
    }

    /// Whether a label of any kind is forbidden, but for those of moves.
    pub fn forbids(&self, label: &Arc<str>) -> bool {
        !MOVE_LABELS.contains(&&**label) && self.label(label).max(self.of_key(label)) == NEVER
    }

    /// The least that any label costs.
    pub fn cheapest_requested(&self) -> f64 {
        self.requested.values().copied().fold(1.0, f64::min)
    }

    /// The cost of standing on a block, or of being inside it.
    pub fn floor(&self, name: &Arc<str>) -> f64 {
        self.key_of_block(name).map_or(1.0, |key| self.of_key(key))
    }

    /// The highest cost among a tag's labels, or [`ABSENT`].
    #[inline]
    fn highest_cost(&self, tag: LabelSet) -> f64 {
        let built_in = self.built_in[tag.0 as usize % BUILT_IN_SETS];
        match tag.0 as usize >> BUILT_IN_BITS {
            0 => built_in,
            index => built_in.max(self.sets[index - 1].1),
        }
    }

    /// What walking costs the searches.
    #[inline]
    pub fn walk(&self, tag: LabelSet) -> f64 {
        if tag == LabelSet::PLAIN {
            return 1.0;
        }
        let cost = self.highest_cost(tag);
        self.aversion(tag) * if cost == ABSENT { 1.0 } else { cost }
    }

    /// What any kind of move costs them.
    #[inline]
    pub fn of_move(&self, kind: TraversalKind, tag: LabelSet) -> f64 {
        match kind {
            TraversalKind::Walk | TraversalKind::Mount => self.walk(tag),
            TraversalKind::Jump | TraversalKind::TakeOff | TraversalKind::CornerJump => {
                self.jump.max(self.highest_cost(tag)) * self.aversion(tag)
            }
            TraversalKind::ClimbOn | TraversalKind::Climb | TraversalKind::ClimbOff => {
                self.climb.max(self.highest_cost(tag)) * self.aversion(tag)
            }
        }
    }

    fn labels_of(&self, tag: LabelSet) -> Vec<CostedLabel> {
        let costed = |name: Arc<str>, rank: Rank| CostedLabel { cost: self.label(&name), name, rank };
        let built_in = BUILT_IN.iter().filter(|known| self.shown(tag).has(known.bit));
        let mut labels: Vec<_> = built_in.map(|known| costed(known.name.into(), known.rank)).collect();
        if let Some((set, _)) =
            (tag.0 as usize >> BUILT_IN_BITS).checked_sub(1).map(|index| &self.sets[index])
        {
            labels.extend(set.modifiers.iter().map(|name| costed(name.clone(), Rank::Modifier)));
            let block =
                |key: &Arc<str>| CostedLabel { name: key.clone(), cost: self.of_key(key), rank: Rank::Block };
            labels.extend(set.blocks.iter().map(block));
        }
        labels
    }

    /// The labels of a stretch, most costly first.
    pub fn names(&self, tag: LabelSet, own: Option<OwnLabel>) -> Vec<Arc<str>> {
        if tag == LabelSet::PLAIN {
            return own.map(|(OwnLabel::Move(name) | OwnLabel::Link(name))| name).into_iter().collect();
        }
        let mut labels = self.labels_of(tag);
        labels.extend(own.map(|own| {
            let (name, rank) = match own {
                OwnLabel::Move(name) => (name, Rank::Move),
                OwnLabel::Link(name) => (name, Rank::Link),
            };
            CostedLabel { cost: self.label(&name), name, rank }
        }));
        labels.sort_by(|a, b| b.cost.total_cmp(&a.cost).then(a.rank.cmp(&b.rank)));
        let mut names: Vec<Arc<str>> = Vec::with_capacity(labels.len());
        for CostedLabel { name, .. } in labels {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}

/// The label that a stretch has by itself, and not by its ground.
pub enum OwnLabel {
    /// `jump` or `climb`.
    Move(Arc<str>),
    /// That of its off-mesh link.
    Link(Arc<str>),
}
