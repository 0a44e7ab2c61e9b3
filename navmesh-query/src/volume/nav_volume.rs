//! One query's navigation volume: the sections that it has loaded, and the geometry and the cost of their cells.
//!
//! Points are in blocks from [`NavVolume::origin`], so that they are as exact far out as at the world's centre.

use glam::{DVec3, IVec3};
use navmesh_build::Labels;
use rustc_hash::FxHashMap;

use super::cell::{BoxRef, Cell, Goal};
use super::loaded_sections::{LoadedSection, NOT_LOADED, fetch_section};
use crate::api::error::{QueryError, Result};
use crate::api::options::Mode;
use crate::context::costs::{Costs, LabelSet, NEVER};
use crate::derived::volume_section::SECTION_BLOCKS;
use crate::geometry::aabb::{Aabb, POINT_ERROR};
use crate::geometry::tolerances::SCALE;
use crate::navmesh::NavMesh;
use crate::navmesh::loader::LoadPolicy;

const USUAL_SECTIONS: usize = 48;
/// The memory that a query is charged for each box that it loads.
const BYTES_PER_BOX: usize = 48;
/// Multiplies the cost of the forbidden cells that a search starts in, so that it takes the quickest way out.
const ESCAPE_PENALTY: f64 = 1e4;

pub(super) struct NavVolume<'a> {
    pub mesh: &'a mut NavMesh,
    /// The corner of the start's chunk.
    pub origin: DVec3,
    pub sections: Vec<LoadedSection>,
    section_by_coord: FxHashMap<IVec3, u32>,
    /// The sets of labels of all the loaded sections, in their order.
    tags: Vec<LabelSet>,
    /// How many boxes have been loaded.
    pub box_count: u32,
    /// Whether any cell that has been met can be forbidden.
    pub has_forbidden: bool,
    /// For a start in a forbidden cell: the costs, with that cell's labels allowed.
    escape_costs: Option<Costs>,
    /// Whether any loaded section leaves out some free space around a rotated part.
    pub is_approximate: bool,
    /// What a raycast works in, so that it need not allocate.
    pub scratch: Vec<BoxRef>,
    /// Under `CachedOnly`, a section that cannot be built counts as solid.
    policy: LoadPolicy,
}

impl<'a> NavVolume<'a> {
    pub fn new(mesh: &'a mut NavMesh, start: DVec3, policy: LoadPolicy) -> Self {
        Self {
            // The labels of a swimmer's polygons are not looked at in advance.
            has_forbidden: mesh.context.rules.mode == Mode::Swim,
            mesh,
            origin: (start / SECTION_BLOCKS).floor().with_y(0.0) * SECTION_BLOCKS,
            sections: Vec::with_capacity(USUAL_SECTIONS),
            section_by_coord: FxHashMap::with_capacity_and_hasher(USUAL_SECTIONS, Default::default()),
            tags: Vec::with_capacity(USUAL_SECTIONS),
            box_count: 0,
            escape_costs: None,
            is_approximate: false,
            scratch: Vec::new(),
            policy,
        }
    }

    /// Whether the free boxes are water, and not air.
    pub fn swims(&self) -> bool {
        self.mesh.context.rules.mode != Mode::Fly
    }

    /// Whether the navmesh's polygons are cells too. They are for a swimmer, but not for a fish.
    pub fn walks(&self) -> bool {
        self.mesh.context.rules.mode.walks()
    }

    /// In blocks.
    pub fn body_radius(&self) -> f64 {
        f64::from(self.mesh.context.rules.body.radius) / SCALE
    }

    /// Loads a section, and gives its index. `at` is in sections from the origin.
    pub fn load(&mut self, at: IVec3) -> Result<u32> {
        if let Some(&index) = self.section_by_coord.get(&at) {
            return Ok(index);
        }
        let in_world = at + (self.origin / SECTION_BLOCKS).as_ivec3();
        let data = fetch_section(self.mesh, in_world, self.sections.len(), self.policy)?;
        let limit = self.mesh.loader.derived.query_limit;
        if (self.box_count as usize + data.boxes.len()) * BYTES_PER_BOX > limit {
            return Err(QueryError::CacheTooSmall { limit });
        }
        let section = LoadedSection {
            data,
            at,
            corner: at.as_dvec3() * SECTION_BLOCKS,
            corner_f32: at.as_vec3a() * SECTION_BLOCKS as f32,
            first_id: self.box_count,
            first_tag: self.tags.len() as u32,
            beyond: [NOT_LOADED; 6],
        };
        let costs = &mut self.mesh.context.costs;
        for labels in &section.data.label_sets {
            let tag = LabelSet::new(labels.built_in, costs.intern(&labels.named));
            self.has_forbidden |= costs.walk(tag) == NEVER;
            self.tags.push(tag);
        }
        self.box_count += section.data.boxes.len() as u32;
        self.is_approximate |= section.data.is_approximate;
        let index = self.sections.len() as u32;
        self.sections.push(section);
        self.section_by_coord.insert(at, index);
        Ok(index)
    }

    #[inline]
    pub fn section_of(&self, free_box: BoxRef) -> &LoadedSection {
        &self.sections[free_box.section as usize]
    }

    /// A number below [`Self::box_count`] that no other box has.
    #[inline]
    pub fn id(&self, free_box: BoxRef) -> usize {
        self.section_of(free_box).id(free_box)
    }

    #[inline]
    pub fn box_bounds(&self, free_box: BoxRef) -> Aabb {
        let section = self.section_of(free_box);
        section.free_box(free_box).bounds.to_blocks(section.corner)
    }

    pub fn cell_bounds(&self, cell: Cell) -> Aabb {
        match cell {
            Cell::Free(free_box) => self.box_bounds(free_box),
            Cell::Ground(polygon) => {
                let [min, max] = self.mesh.extent(polygon).map(|corner| corner - self.origin);
                Aabb { min, max }
            }
        }
    }

    /// The point of a cell that is nearest to another.
    pub fn nearest_point(&self, cell: Cell, point: DVec3) -> DVec3 {
        match cell {
            Cell::Free(free_box) => self.box_bounds(free_box).nearest(point),
            Cell::Ground(polygon) => self.mesh.nearest_on(polygon, point + self.origin) - self.origin,
        }
    }

    /// A point of a cell that satisfies a goal, if there is one.
    #[inline]
    pub fn goal_point_in(&self, cell: Cell, goal: &Goal) -> Option<DVec3> {
        match goal.cell {
            Some(goal_cell) => (goal_cell == cell).then_some(goal.point),
            None => Some(self.nearest_point(cell, goal.point)).filter(|point| {
                point.distance(goal.point) <= goal.radius + POINT_ERROR && !self.forbids(cell)
            }),
        }
    }

    #[inline(always)]
    pub fn tag(&self, cell: Cell) -> LabelSet {
        match cell {
            Cell::Free(free_box) => {
                let section = self.section_of(free_box);
                self.tags[section.first_tag as usize + usize::from(section.free_box(free_box).label_set)]
            }
            Cell::Ground(polygon) => self.mesh.tag(polygon),
        }
    }

    #[inline]
    pub fn forbids(&self, cell: Cell) -> bool {
        self.has_forbidden && self.mesh.context.costs.walk(self.tag(cell)) == NEVER
    }

    /// Lets the body leave the cell that it starts in, if that is forbidden.
    pub fn allow_escape_from(&mut self, start: Cell) {
        let context = &self.mesh.context;
        self.escape_costs =
            self.forbids(start).then(|| context.costs.allowing(self.tag(start), &context.world));
    }

    /// Whether a body in a cell is still on its way out of the forbidden cells that it started in.
    pub fn is_escaping(&self, cell: Cell) -> bool {
        self.escape_costs.is_some() && self.forbids(cell)
    }

    /// Asks the navmesh something with the start's labels allowed, if they are forbidden.
    pub fn with_escape_costs<T>(&mut self, ask: impl FnOnce(&mut NavMesh) -> T) -> T {
        let swap = |mesh: &mut NavMesh, other: &mut Option<Costs>| {
            if let Some(other) = other {
                other.adopt_sets(&mesh.context.costs);
                std::mem::swap(other, &mut mesh.context.costs);
            }
        };
        swap(self.mesh, &mut self.escape_costs);
        let answer = ask(self.mesh);
        swap(self.mesh, &mut self.escape_costs);
        answer
    }

    /// Whether a step between two cells is allowed: only a body that starts in forbidden cells is ever in them.
    #[inline]
    pub fn may_pass(&mut self, from: Cell, to: Cell) -> bool {
        !self.forbids(to) || self.forbids(from) && self.cost_per_block(to) != NEVER
    }

    /// What a block of distance in a cell costs the search.
    #[inline(always)]
    pub fn cost_per_block(&mut self, cell: Cell) -> f64 {
        let tag = self.tag(cell);
        match (self.mesh.context.costs.walk(tag), &mut self.escape_costs) {
            (NEVER, Some(escape_costs)) => {
                escape_costs.adopt_sets(&self.mesh.context.costs);
                escape_costs.walk(tag) * ESCAPE_PENALTY
            }
            (cost, _) => cost,
        }
    }

    /// The least that a block of distance can cost in any cell. It scales the heuristic.
    pub fn least_cost_per_block(&self) -> f64 {
        let costs = &self.mesh.context.costs;
        let world = &self.mesh.context.world;
        if self.walks() && world.link_count() > 0 {
            self.mesh.least_link_cost()
        } else if self.swims() || world.has_parts() || costs.names_blocks() {
            costs.least_unit_cost
        } else {
            // Without modifiers and named blocks, these are the only labels in the air.
            let in_air = [Labels::HAZARD, Labels::DOOR].map(|labels| costs.walk(LabelSet::new(labels, 0)));
            in_air.into_iter().fold(1.0, f64::min)
        }
    }
}
