//! The cost rules: what each label costs for one request. This is Detour's query filter, with named areas.
//!
//! A cost multiplies length. Ground with several labels costs the highest of theirs, and ground with none costs 1. Agents
//! read the same rules.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use navmesh_build::{Labels, Named, TraversalKind};
use navmesh_world::World;
use navmesh_world::internal::block_label;
use rustc_hash::FxBuildHasher;

use crate::api::answer::Waypoint;
use crate::api::options::Options;

/// The cost of what is forbidden.
pub const NEVER: f64 = f64::INFINITY;
/// A lower cost counts as this.
const LOWEST_COST: f64 = 0.01;
/// A cost from here up counts as [`NEVER`].
const FORBIDDEN_FROM: f64 = 1e9;
/// The cost of having no label, which loses to any label's.
const ABSENT: f64 = 0.0;

/// The order in which a waypoint lists labels of equal cost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Link,
    Door,
    Move,
    Lava,
    Hazard,
    Modifier,
    Water,
    Floor,
}

/// A label that blocks carry whether or not a request names it.
struct BuiltIn {
    bit: Labels,
    name: &'static str,
    default_cost: f64,
    rank: Rank,
}

/// In the order of their bits.
const BUILT_IN: [BuiltIn; 4] = [
    BuiltIn { bit: Labels::WATER, name: "water", default_cost: 1.0, rank: Rank::Water },
    BuiltIn { bit: Labels::LAVA, name: "lava", default_cost: NEVER, rank: Rank::Lava },
    BuiltIn { bit: Labels::HAZARD, name: "hazard", default_cost: 8.0, rank: Rank::Hazard },
    BuiltIn { bit: Labels::DOOR, name: "door", default_cost: 1.0, rank: Rank::Door },
];
/// The labels that belong to a move instead of a place.
const MOVE_LABELS: [&str; 2] = ["jump", "climb"];

/// One label of a stretch.
struct CostedLabel {
    name: Arc<str>,
    cost: f64,
    rank: Rank,
}

/// A set of labels. Unlike [`Labels`], it means the same in every tile. The low four bits are the built-in labels,
/// and the rest is the index of a named set: see [`Costs::intern`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelSet(u32);

impl LabelSet {
    pub const PLAIN: Self = Self(0);

    #[inline]
    pub fn new(labels: Labels, named: u32) -> Self {
        Self(named << 4 | labels.built_in() as u32)
    }

    fn has(self, labels: Labels) -> bool {
        self.0 as usize & labels.built_in() != 0
    }
}

/// The cost of every label and move, for one request.
#[derive(Clone)]
pub struct Costs {
    /// The request's own costs, within their bounds.
    pub requested: BTreeMap<Arc<str>, f64>,
    /// The blocks whose tops carry a label, sorted, and their costs.
    pub floors: Vec<Arc<str>>,
    floor_costs: Vec<f64>,
    /// By the bits of the built-in labels.
    built_in: [f64; 16],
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
        Self::of(Self::bounded(options), options.can_climb, Some(world))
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
        let mut least_unit_cost = 1.0f64;
        let mut has_uneven_costs = false;
        for (key, cost) in requested.clone() {
            let label = block_label(&key);
            if BUILT_IN.iter().any(|known| known.name == label) || MOVE_LABELS.contains(&&*label) {
                // Another spelling of a built-in label counts only if the exact one is not given.
                requested.entry(label.into()).or_insert(cost);
            } else if world.is_none_or(|world| world.may_name_block(&label)) {
                // Of several spellings of one block, the most costly holds.
                floors.entry(label.into()).and_modify(|known| *known = known.max(cost)).or_insert(cost);
            } else if !world.is_some_and(World::has_parts) {
                continue;
            }
            least_unit_cost = least_unit_cost.min(cost);
            has_uneven_costs |= cost != 1.0 && cost != NEVER;
        }
        let cost = |label: &str, default: f64| requested.get(label).copied().unwrap_or(default);
        let singles = BUILT_IN.map(|known| cost(known.name, known.default_cost));
        let jump = cost("jump", 1.0);
        let climb = if can_climb { cost("climb", 1.0) } else { NEVER };
        let [water, lava, hazard, door] = singles;
        Self {
            built_in_hash: FxBuildHasher.hash_one([water, lava, hazard, door, jump, climb].map(f64::to_bits)),
            built_in: std::array::from_fn(|bits| {
                (0..4).filter(|bit| bits >> bit & 1 == 1).map(|bit| singles[bit]).fold(ABSENT, f64::max)
            }),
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
        let mut lenient = Self { allows_forbidden: true, ..Self::of(requested, self.can_climb, Some(world)) };
        lenient.adopt_sets(self);
        lenient
    }

    /// Learns the sets that `other` has met beyond its own, so that its tags hold here.
    pub fn adopt_sets(&mut self, other: &Self) {
        for (set, _) in &other.sets[self.sets.len()..] {
            self.intern(set);
        }
    }

    /// The index of a named set, for [`LabelSet::new`].
    pub fn intern(&mut self, set: &Named) -> u32 {
        if set.modifiers.is_empty() && set.floor.is_none() {
            return 0;
        }
        let index = self.sets.iter().position(|(known, _)| known == set).unwrap_or_else(|| {
            let costs = set.modifiers.iter().map(|name| self.label(name));
            let cost = costs.chain(set.floor.iter().map(|name| self.floor(name))).fold(ABSENT, f64::max);
            self.sets.push((set.clone(), cost));
            self.sets.len() - 1
        });
        index as u32 + 1
    }

    /// The cost of a modifier's or a link's label.
    pub fn label(&self, name: &str) -> f64 {
        let default =
            || BUILT_IN.iter().find(|known| known.name == name).map_or(1.0, |known| known.default_cost);
        self.requested.get(name).copied().unwrap_or_else(default)
    }

    /// The cost of the stretch that leads to a waypoint. The way out of forbidden ground costs 1.
    pub fn of_waypoint(&self, waypoint: &Waypoint) -> f64 {
        let is_floor = |label| self.floors.binary_search(label).is_ok();
        let costs = waypoint
            .labels
            .iter()
            .map(|label| if is_floor(label) { self.floor(label) } else { self.label(label) });
        costs.map(|cost| if cost == NEVER { 1.0 } else { cost }).reduce(f64::max).unwrap_or(1.0)
    }

    /// The cost of an off-mesh link or a part, which may have no label.
    pub fn link(&self, label: Option<&str>) -> f64 {
        label.map_or(1.0, |name| self.label(name))
    }

    /// Whether a label of any kind is forbidden, but for those of moves.
    pub fn forbids(&self, label: &Arc<str>) -> bool {
        !MOVE_LABELS.contains(&&**label) && self.label(label).max(self.floor(label)) == NEVER
    }

    /// The least that any label costs.
    pub fn cheapest_requested(&self) -> f64 {
        self.requested.values().copied().fold(1.0, f64::min)
    }

    /// The cost of standing on a block.
    pub fn floor(&self, name: &Arc<str>) -> f64 {
        self.floors.binary_search(name).map_or(1.0, |index| self.floor_costs[index])
    }

    /// The highest cost among a tag's labels, or [`ABSENT`].
    #[inline]
    fn highest_cost(&self, tag: LabelSet) -> f64 {
        let built_in = self.built_in[tag.0 as usize & 15];
        if tag.0 < 16 { built_in } else { built_in.max(self.sets[(tag.0 >> 4) as usize - 1].1) }
    }

    /// The cost of walking.
    #[inline]
    pub fn walk(&self, tag: LabelSet) -> f64 {
        if tag == LabelSet::PLAIN { 1.0 } else { self.highest_cost(tag) }
    }

    /// The cost of any kind of move.
    #[inline]
    pub fn of_move(&self, kind: TraversalKind, tag: LabelSet) -> f64 {
        match kind {
            TraversalKind::Walk | TraversalKind::Mount => self.walk(tag),
            TraversalKind::Jump => self.jump.max(self.highest_cost(tag)),
            TraversalKind::ClimbOn | TraversalKind::Climb | TraversalKind::ClimbOff => {
                self.climb.max(self.highest_cost(tag))
            }
        }
    }

    fn labels_of(&self, tag: LabelSet) -> Vec<CostedLabel> {
        let costed = |name: Arc<str>, rank: Rank| CostedLabel { cost: self.label(&name), name, rank };
        let built_in = BUILT_IN.iter().filter(|known| tag.has(known.bit));
        let mut labels: Vec<_> = built_in.map(|known| costed(known.name.into(), known.rank)).collect();
        if let Some((set, _)) = (tag.0 as usize >> 4).checked_sub(1).map(|index| &self.sets[index]) {
            labels.extend(set.modifiers.iter().map(|name| costed(name.clone(), Rank::Modifier)));
            let floor = |name: &Arc<str>| CostedLabel {
                name: name.clone(),
                cost: self.floor(name),
                rank: Rank::Floor,
            };
            labels.extend(set.floor.iter().map(floor));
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
