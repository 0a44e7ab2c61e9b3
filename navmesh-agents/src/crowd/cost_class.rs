//! Cost classes: the queries' costs, reduced to the three cases that the controller tells apart.

use std::sync::Arc;

use navmesh_build::Labels;
use navmesh_query::Options;
use navmesh_query::internal::{Costs, LabelSet, NEVER};

/// What some ground costs a body, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CostClass {
    /// 1 or less.
    Plain,
    /// Only its path may lead it there.
    Costly,
    Forbidden,
}

impl CostClass {
    fn of(cost: f64) -> Self {
        match cost {
            ..=1.0 => Self::Plain,
            NEVER => Self::Forbidden,
            _ => Self::Costly,
        }
    }
}

/// The class of each label for one body, by the same rules as its path searches.
pub(super) struct CostClasses {
    costs: Costs,
    pub water: CostClass,
    pub hazard: CostClass,
    /// Whether standing on or in some block costs more than 1.
    pub has_costly_floors: bool,
}

impl CostClasses {
    pub fn new(options: &Options) -> Self {
        let costs = Costs::for_any_world(options);
        Self {
            water: CostClass::of(costs.label("water")),
            hazard: CostClass::of(costs.label("hazard")),
            has_costly_floors: costs
                .floors
                .iter()
                .chain(&costs.patterns)
                .any(|block| CostClass::of(costs.floor(block)) != CostClass::Plain),
            costs,
        }
    }

    pub fn of_built_in(&self, labels: Labels) -> CostClass {
        CostClass::of(self.costs.walk(LabelSet::new(labels, 0)))
    }

    /// The class of a modifier's label, or of a built-in one by its name.
    pub fn of_label(&self, label: &str) -> CostClass {
        CostClass::of(self.costs.label(label))
    }

    /// The class of standing on a block, or in it.
    pub fn of_floor(&self, block: &Arc<str>) -> CostClass {
        CostClass::of(self.costs.floor(block))
    }

    /// Whether a waypoint's label, of whatever kind, costs more than 1.
    pub fn is_costly(&self, label: &Arc<str>) -> bool {
        self.of_label(label).max(self.of_floor(label)) != CostClass::Plain
    }

    /// Whether a waypoint's label, of whatever kind, is that of forbidden ground.
    pub fn forbids(&self, label: &Arc<str>) -> bool {
        self.costs.forbids(label)
    }
}
