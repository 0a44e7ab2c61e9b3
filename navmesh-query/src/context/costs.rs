//! What each label costs for one request.

use std::collections::BTreeMap;
use std::sync::Arc;

use navmesh_build::{Labels, Named, TraversalKind};
use navmesh_world::World;
use navmesh_world::internal::block_label;

use crate::api::answer::Waypoint;
use crate::api::options::Options;

pub(crate) const NEVER: f64 = f64::INFINITY;
const CHEAPEST: f64 = 0.01;
const FORBIDDING: f64 = 1e9;
/// The cost of having no label, which loses to any label's.
const ABSENT: f64 = 0.0;

/// In the order of their bits, each with its default cost and its rank among equally dear labels.
const BUILT_IN: [(Labels, &str, f64, u8); 4] = [
    (Labels::WATER, "water", 1.0, 6),
    (Labels::LAVA, "lava", NEVER, 3),
    (Labels::HAZARD, "hazard", 8.0, 4),
    (Labels::DOOR, "door", 1.0, 1),
];
const LINK_RANK: u8 = 0;
const MOVE_RANK: u8 = 2;
const MODIFIER_RANK: u8 = 5;
const FLOOR_RANK: u8 = 7;

/// A set of labels. Unlike [`Labels`], it means the same in every tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tag(u32);

impl Tag {
    pub const PLAIN: Self = Self(0);

    #[inline]
    pub fn new(labels: Labels, named: u32) -> Self {
        Self(named << 4 | labels.built_in() as u32)
    }

    fn has(self, labels: Labels) -> bool {
        self.0 as usize & labels.built_in() != 0
    }
}

#[derive(Clone)]
pub(crate) struct Costs {
    pub asked: BTreeMap<Arc<str>, f64>,
    /// The blocks whose tops carry a label, sorted, and their costs.
    pub floors: Vec<Arc<str>>,
    floor_costs: Vec<f64>,
    /// By the bits of the built-in labels.
    built_in: [f64; 16],
    /// The named sets met so far, from index 1, and their costs.
    sets: Vec<(Named, f64)>,
    pub jump: f64,
    pub climb: f64,
    /// The least that a unit of distance can cost, links aside.
    pub cheapest: f64,
    /// Whether the request gives any ground or move a cost other than 1, apart from forbidding it.
    pub are_uneven: bool,
    can_climb: bool,
    /// Whether these are the prices of a way out of forbidden ground.
    pub are_lenient: bool,
}

impl Costs {
    pub fn new(options: &Options, world: &World) -> Self {
        let bounded = |cost: f64| if cost >= FORBIDDING { NEVER } else { cost.max(CHEAPEST) };
        let asked =
            options.costs.iter().map(|(label, &cost)| (label.as_str().into(), bounded(cost))).collect();
        Self::of(asked, options.can_climb, world)
    }

    fn of(mut asked: BTreeMap<Arc<str>, f64>, can_climb: bool, world: &World) -> Self {
        let mut floors = BTreeMap::<Arc<str>, f64>::new();
        let (mut cheapest, mut are_uneven) = (1.0f64, false);
        for (key, cost) in asked.clone() {
            let label = block_label(&key);
            if BUILT_IN.iter().any(|known| known.1 == label) || label == "jump" || label == "climb" {
                asked.entry(label.into()).or_insert(cost);
            } else if world.may_name_block(&label) {
                floors.entry(label.into()).and_modify(|known| *known = known.max(cost)).or_insert(cost);
            } else if !world.has_parts() {
                continue;
            }
            cheapest = cheapest.min(cost);
            are_uneven |= cost != 1.0 && cost != NEVER;
        }
        let cost = |label: &str, default: f64| asked.get(label).copied().unwrap_or(default);
        let singles = BUILT_IN.map(|(_, label, default, _)| cost(label, default));
        Self {
            built_in: std::array::from_fn(|bits| {
                (0..4).filter(|bit| bits >> bit & 1 == 1).map(|bit| singles[bit]).fold(ABSENT, f64::max)
            }),
            jump: cost("jump", 1.0),
            climb: if can_climb { cost("climb", 1.0) } else { NEVER },
            floor_costs: floors.values().copied().collect(),
            floors: floors.into_keys().collect(),
            sets: Vec::new(),
            cheapest,
            are_uneven,
            can_climb,
            are_lenient: false,
            asked,
        }
    }

    /// The same, but with the forbidden labels of `tag` costing 1. It labels the same floors.
    pub fn allowing(&self, tag: Tag, world: &World) -> Self {
        let mut asked = self.asked.clone();
        for (label, ..) in self.entries(tag).into_iter().filter(|entry| entry.1 == NEVER) {
            asked.iter_mut().filter(|(key, _)| block_label(key) == *label).for_each(|(_, cost)| *cost = 1.0);
            asked.insert(label, 1.0);
        }
        let mut lenient = Self { are_lenient: true, ..Self::of(asked, self.can_climb, world) };
        lenient.adopt_sets(self);
        lenient
    }

    /// Learns the sets that `other` has met beyond its own, so that its tags hold here.
    pub fn adopt_sets(&mut self, other: &Self) {
        for (set, _) in &other.sets[self.sets.len()..] {
            self.intern(set);
        }
    }

    /// The index of a named set, for [`Tag::new`].
    pub fn intern(&mut self, set: &Named) -> u32 {
        if set.modifiers.is_empty() && set.floor.is_none() {
            return 0;
        }
        let index = self.sets.iter().position(|known| known.0 == *set).unwrap_or_else(|| {
            let costs = set.modifiers.iter().map(|name| self.label(name));
            let cost = costs.chain(set.floor.iter().map(|name| self.floor(name))).fold(ABSENT, f64::max);
            self.sets.push((set.clone(), cost));
            self.sets.len() - 1
        });
        index as u32 + 1
    }

    /// The cost of a modifier's or a link's label.
    pub fn label(&self, name: &str) -> f64 {
        let default = || BUILT_IN.iter().find(|known| known.1 == name).map_or(1.0, |known| known.2);
        self.asked.get(name).copied().unwrap_or_else(default)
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

    pub fn link(&self, label: Option<&str>) -> f64 {
        label.map_or(1.0, |name| self.label(name))
    }

    /// Whether a label of any kind is forbidden, but for those of moves.
    pub fn forbids(&self, label: &Arc<str>) -> bool {
        !matches!(&**label, "jump" | "climb") && self.label(label).max(self.floor(label)) == NEVER
    }

    /// The least that any label costs.
    pub fn cheapest_asked(&self) -> f64 {
        self.asked.values().copied().fold(1.0, f64::min)
    }

    /// The cost of standing on a block.
    pub fn floor(&self, name: &Arc<str>) -> f64 {
        self.floors.binary_search(name).map_or(1.0, |index| self.floor_costs[index])
    }

    #[inline]
    fn dearest(&self, tag: Tag) -> f64 {
        let built_in = self.built_in[tag.0 as usize & 15];
        if tag.0 < 16 { built_in } else { built_in.max(self.sets[(tag.0 >> 4) as usize - 1].1) }
    }

    /// The cost of walking.
    #[inline]
    pub fn walk(&self, tag: Tag) -> f64 {
        if tag == Tag::PLAIN { 1.0 } else { self.dearest(tag) }
    }

    /// The cost of any kind of move.
    #[inline]
    pub fn of_move(&self, kind: TraversalKind, tag: Tag) -> f64 {
        match kind {
            TraversalKind::Walk | TraversalKind::Mount => self.walk(tag),
            TraversalKind::Jump => self.jump.max(self.dearest(tag)),
            TraversalKind::ClimbOn | TraversalKind::Climb | TraversalKind::ClimbOff => {
                self.climb.max(self.dearest(tag))
            }
        }
    }

    fn entries(&self, tag: Tag) -> Vec<(Arc<str>, f64, u8)> {
        let built_in = BUILT_IN.iter().filter(|known| tag.has(known.0));
        let mut entries: Vec<_> =
            built_in.map(|known| (known.1.into(), self.label(known.1), known.3)).collect();
        if let Some((set, _)) = (tag.0 as usize >> 4).checked_sub(1).map(|index| &self.sets[index]) {
            entries.extend(set.modifiers.iter().map(|name| (name.clone(), self.label(name), MODIFIER_RANK)));
            entries.extend(set.floor.iter().map(|name| (name.clone(), self.floor(name), FLOOR_RANK)));
        }
        entries
    }

    /// The labels of a stretch, dearest first. `own` is that of its move or its link.
    pub fn names(&self, tag: Tag, own: Option<(Arc<str>, bool)>) -> Vec<Arc<str>> {
        if tag == Tag::PLAIN {
            return own.map(|(name, _)| name).into_iter().collect();
        }
        let mut entries = self.entries(tag);
        entries.extend(own.map(|(name, is_link)| {
            let cost = self.label(&name);
            (name, cost, if is_link { LINK_RANK } else { MOVE_RANK })
        }));
        entries.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.2.cmp(&b.2)));
        let mut names: Vec<Arc<str>> = Vec::with_capacity(entries.len());
        for (name, ..) in entries {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}
