//! Finds what a natural path keeps its distance from, near one straight leg: walls, brinks, and ground that it shuns.
//!
//! Each is a piece of a polygon's side that no usable portal covers. So a flood over the polygons near the leg finds them
//! exactly, for any body, block or part. All lengths are in units.

use glam::{DVec2, DVec3, Vec2, Vec2Swizzles, Vec3Swizzles, Vec4, Vec4Swizzles};
use navmesh_build::Labels;
use navmesh_build::units::{LEDGE_MARGIN, Rect, Side, UNIT};
use smallvec::SmallVec;

use super::super::{PathPoint, horizontal_cost};
use super::ROOM_TOLERANCE;
use crate::api::error::Result;
use crate::collision::colliders::{Colliders, Kind};
use crate::context::costs::NEVER;
use crate::geometry::tolerances::{HEIGHT_TOLERANCE, SCALE, SKIN, in_blocks};
use crate::geometry::xz::{Area, Line};
use crate::navmesh::portal::{PortalRange, WorldPortal};
use crate::navmesh::{NavMesh, PolygonRef};

/// A gap between portals that is no wider is only the end of a ledge.
const SLIT: i32 = 2 * LEDGE_MARGIN + 1;
/// A leg keeps to some ground if it costs at most this many times what that does.
const SAME_GROUND: f64 = 1.1;
/// How far beyond a side the blocks are asked what is there.
const BEYOND: f64 = 2.0;

/// A straight walk.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    /// The one that it starts in.
    pub polygon: PolygonRef,
    pub from: DVec2,
    pub to: DVec2,
    /// On average.
    pub unit_cost: f64,
}

impl Leg {
    /// The leg through some points that lie in a line.
    pub fn along(points: &[PathPoint]) -> Self {
        let (first, last) = (points[0], points[points.len() - 1]);
        let unit_cost = horizontal_cost(points) / first.point.distance(last.point).max(1e-9);
        Self { polygon: first.polygon, from: first.point, to: last.point, unit_cost }
    }

    fn crosses(&self, portal: &WorldPortal) -> bool {
        let line = portal.line();
        let [before, after] = [self.from, self.to].map(|end| line.offset(end) * portal.sign());
        let along = line.along(self.from.lerp(self.to, before / (before - after)));
        before <= 0.0 && after > 0.0 && line.clamp(along) == along
    }
}

/// A piece of the edge of the ground that the centre may use.
#[derive(Clone, Copy)]
pub(super) struct Border {
    /// It has no width.
    pub area: Area,
    /// The direction of that ground.
    pub facing: DVec2,
    /// How far from it the centre should stay.
    pub room: f64,
}

impl Border {
    fn new(line: Line, side: Side, room: f64) -> Self {
        let facing = -DVec2::from(side.offset().map(f64::from));
        Self { area: Area { min: line.point(line.low), max: line.point(line.high) }, facing, room }
    }

    /// By how much a leg falls short of its room. The body is a square, so distances are those on the farther axis.
    pub fn crowding(&self, leg: &Leg) -> f64 {
        let Area { min, max } = self.area;
        let on_axes = (min - leg.from.max(leg.to)).max(leg.from.min(leg.to) - max).max_element();
        let normal = (leg.to - leg.from).perp();
        let across = normal.dot(min.midpoint(max) - leg.from).abs() - normal.abs().dot(max - min) / 2.0;
        self.room - on_axes.max(across / (normal.abs().element_sum() + 1e-9)).max(0.0)
    }
}

/// A square that goes along a leg. Its vectors have a lane for each side of a polygon.
struct Sweep {
    reach: f32,
    /// The share of the leg that a unit across the side takes.
    pace: Vec4,
    /// How far the leg goes along the side.
    run: Vec4,
}

impl Sweep {
    fn new(leg: &Leg, reach: f64) -> Self {
        let run = (leg.to - leg.from).as_vec2();
        let pace = run.recip().clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        Self { reach: reach as f32, pace: pace.xxyy(), run: run.yyxx() }
    }

    /// The parts of a rectangle's sides that it touches, when it starts at `from` in the same coordinates.
    #[inline]
    fn sides_of(&self, from: Vec2, Rect { min, max }: Rect) -> Sides {
        let edges = Vec4::new(min[0] as f32, max[0] as f32, min[1] as f32, max[1] as f32);
        let [near, far] = [-self.reach, self.reach].map(|by| (edges - from.xxyy() + by) * self.pace);
        let (enter, leave) = (near.min(far).max(Vec4::ZERO), near.max(far).min(Vec4::ONE));
        let [a, b] = [enter, leave].map(|share| from.yyxx() + self.run * share);
        let low = (a.min(b) - self.reach).max(edges.zzxx());
        let high = Vec4::select(enter.cmple(leave), (a.max(b) + self.reach).min(edges.wwyy()), low);
        let [low, high] = [low, high].map(|ends| ends.as_ivec4().to_array());
        let uncovered = std::array::from_fn(|side| high[side] - low[side]);
        Sides { at: [min[0], max[0], min[1], max[1]], low, high, uncovered, covered: SmallVec::new() }
    }
}

/// The parts of a polygon's sides that are near a leg, by side and in its cluster's coordinates.
struct Sides {
    at: [i32; 4],
    low: [i32; 4],
    high: [i32; 4],
    /// How much of each no portal has covered so far.
    uncovered: [i32; 4],
    /// The pieces that portals cover.
    covered: SmallVec<[(Side, [i32; 2]); 16]>,
}

impl Sides {
    /// A piece of a side, in the world's coordinates.
    fn line(&self, side: Side, [low, high]: [i32; 2], origin: DVec2) -> Line {
        let axis = side.axis();
        let [low, high] = [low, high].map(|end| origin[1 - axis] + f64::from(end));
        Line { axis, at: origin[axis] + f64::from(self.at[side as usize]), low, high }
    }
}

#[derive(Default)]
pub(super) struct BorderSearch {
    /// Each search appends to these.
    pub found: Vec<Border>,
    /// The polygons that the flood has come to, in order, and a bit for the id of each.
    queue: Vec<PolygonRef>,
    seen: Vec<u64>,
    near: Colliders,
}

/// The room that is kept from anything but a wall, which the navmesh has moved by the radius already.
fn full_room(mesh: &NavMesh) -> f64 {
    f64::from(mesh.context.rules.body.radius) + mesh.context.rules.margin * SCALE
}

#[inline]
fn id_of(mesh: &NavMesh, polygon: PolygonRef) -> usize {
    (mesh.loaded_cluster(polygon.slot).first_polygon + polygon.index) as usize
}

impl BorderSearch {
    /// The most by which a leg falls short of its room. It forgets all that was found.
    pub fn crowding(&mut self, mesh: &mut NavMesh, leg: &Leg) -> Result<f64> {
        self.found.clear();
        self.flood(mesh, leg, full_room(mesh))?;
        Ok(self.found.iter().map(|border| border.crowding(leg)).fold(0.0, f64::max))
    }

    /// Appends the borders that crowd a leg, and those that it may meet in making room.
    pub fn find(&mut self, mesh: &mut NavMesh, leg: &Leg) -> Result<()> {
        let first = self.found.len();
        let reach = full_room(mesh);
        self.flood(mesh, leg, reach)?;
        let is_far_reaching =
            |border: &Border| 2.0 * border.room > reach && border.crowding(leg) > ROOM_TOLERANCE;
        if self.found[first..].iter().any(is_far_reaching) {
            self.found.truncate(first);
            self.flood(mesh, leg, 2.0 * reach)?;
        }
        Ok(())
    }

    fn flood(&mut self, mesh: &mut NavMesh, leg: &Leg, reach: f64) -> Result<()> {
        let sweep = Sweep::new(leg, reach);
        self.enqueue(mesh, leg.polygon);
        let mut visited = 0;
        while let Some(&polygon) = self.queue.get(visited) {
            visited += 1;
            let from = (leg.from - mesh.loaded_cluster(polygon.slot).origin).as_vec2();
            let (rect, exits) = (mesh.polygon(polygon).rect(), mesh.polygon(polygon).exits());
            let sides = &mut sweep.sides_of(from, rect);
            self.read_portals(mesh, leg, polygon, mesh.inner_portals(polygon), sides);
            let mut open_sides =
                (0..4).fold(0, |bits, side| bits | u8::from(sides.uncovered[side] > 0) << side);
            while let Some(&side) = Side::ALL.get(open_sides.trailing_zeros() as usize) {
                open_sides &= open_sides - 1;
                if exits & side.bit() != 0 {
                    mesh.join(polygon.slot, side.bit())?;
                    if let Some(outgoing) = mesh.seam_portals(polygon, side as u8) {
                        self.read_portals(mesh, leg, polygon, outgoing, sides);
                    }
                }
                if sides.uncovered[side as usize] > SLIT {
                    self.add_gaps(mesh, polygon, side, sides)?;
                }
            }
        }
        for polygon in self.queue.drain(..) {
            self.seen[id_of(mesh, polygon) / 64] = 0;
        }
        mesh.context.budget.tick(visited / 2)
    }

    #[inline]
    fn enqueue(&mut self, mesh: &NavMesh, polygon: PolygonRef) {
        let id = id_of(mesh, polygon);
        if self.seen.len() <= id / 64 {
            self.seen.resize(mesh.ids as usize / 64 + 1, 0);
        }
        if self.seen[id / 64] >> (id % 64) & 1 == 0 {
            self.seen[id / 64] |= 1 << (id % 64);
            self.queue.push(polygon);
        }
    }

    /// Floods on through the portals that the leg may use, and makes borders of those that it shuns.
    #[inline(always)]
    fn read_portals(
        &mut self,
        mesh: &NavMesh,
        leg: &Leg,
        polygon: PolygonRef,
        outgoing: PortalRange,
        sides: &mut Sides,
    ) {
        for (index, packed) in outgoing.range.clone().zip(outgoing.portals.slice(outgoing.range.clone())) {
            let side = packed.hints().side();
            let piece =
                [packed.low().max(sides.low[side as usize]), packed.high().min(sides.high[side as usize])];
            if piece[0] >= piece[1] {
                continue;
            }
            let mut floods_on = true;
            if !packed.hints().is_smooth() {
                let portal = mesh.portal(outgoing.portal(index));
                if !portal.traversal.kind.is_walk() {
                    continue;
                }
                let is_free = packed.hints().is_alike() && mesh.context.rules.takes_every_fall;
                if !is_free && is_shunned(mesh, leg, polygon, &portal) {
                    let line = sides.line(side, piece, mesh.loaded_cluster(polygon.slot).origin);
                    self.found.push(Border::new(line, side, full_room(mesh)));
                    floods_on = false;
                } else if portal.traversal.depth > 0 || portal.traversal.fall > 0 {
                    // What stands at the foot of a ledge is not in the way of a walk along its top.
                    floods_on = leg.crosses(&portal);
                }
            }
            sides.covered.push((side, piece));
            sides.uncovered[side as usize] -= piece[1] - piece[0];
            if floods_on {
                self.enqueue(mesh, PolygonRef { slot: outgoing.next, index: outgoing.portals.target(index) });
            }
        }
    }

    /// Makes borders of the pieces of a side that no portal covers.
    fn add_gaps(&mut self, mesh: &mut NavMesh, polygon: PolygonRef, side: Side, sides: &Sides) -> Result<()> {
        let on_side = sides.covered.iter().filter(|(own, _)| *own == side);
        let mut covered: SmallVec<[[i32; 2]; 8]> = on_side.map(|&(_, piece)| piece).collect();
        covered.sort_unstable();
        covered.push([sides.high[side as usize]; 2]);
        let mut start = sides.low[side as usize];
        for [low, high] in covered {
            if low - start > SLIT {
                let gap = sides.line(side, [start, low], mesh.loaded_cluster(polygon.slot).origin);
                let room = self.room_from(mesh, polygon, side, gap)?;
                self.found.extend(room.map(|room| Border::new(gap, side, room)));
            }
            start = start.max(high);
        }
        Ok(())
    }

    /// The room to keep from a gap: that of a wall or of a brink. `None` if it is only an awkward way down.
    fn room_from(
        &mut self,
        mesh: &mut NavMesh,
        polygon: PolygonRef,
        side: Side,
        gap: Line,
    ) -> Result<Option<f64>> {
        let rules = mesh.context.rules;
        let at = gap.offset(mesh.loaded_cluster(polygon.slot).origin).abs() as i32;
        let touches_a_cube = at % UNIT != 0 && (at + side.sign() * rules.body.radius) % UNIT == 0;
        if touches_a_cube {
            return Ok(Some(rules.margin * SCALE));
        }
        let middle = gap.point(gap.low.midpoint(gap.high));
        let beyond = middle + DVec2::from(side.offset().map(f64::from)) * BEYOND;
        let feet = DVec3::new(beyond.x, mesh.height(polygon, middle), beyond.y) / SCALE;
        let [radius, height, step] = [rules.body.radius, rules.body.height, rules.body.step].map(in_blocks);
        let drop = step.max(rules.max_fall.into()) + HEIGHT_TOLERANCE;
        let (min, max) = (feet - DVec3::new(radius, drop, radius), feet + DVec3::new(radius, height, radius));
        mesh.context.gather(min, max, &mut self.near)?;
        self.near.focus(feet.xz(), radius);
        let mut around = self.near.over(feet.xz(), radius);
        if around.any(|collider| collider.is_solid() && collider.is_between(feet.y + HEIGHT_TOLERANCE, max.y))
        {
            return Ok(Some(rules.margin * SCALE));
        }
        let below = self.near.over(feet.xz(), SKIN).filter(|collider| {
            (collider.is_floor() || collider.kind == Kind::Touch(Labels::LAVA))
                && (min.y..=feet.y + step).contains(&collider.max.y)
        });
        let is_safe = below.max_by(|a, b| a.max.y.total_cmp(&b.max.y)).is_some_and(|first| first.is_floor());
        Ok((!is_safe).then(|| full_room(mesh)))
    }
}

/// Whether a portal is forbidden, or leads from the leg's own ground into harm or off a cheap road.
fn is_shunned(mesh: &NavMesh, leg: &Leg, from: PolygonRef, portal: &WorldPortal) -> bool {
    let own = mesh.unit_cost(from);
    let beyond = mesh.unit_cost(portal.to);
    let is_harmful = mesh.polygon(portal.to).labels.has(Labels::LAVA.with(Labels::HAZARD));
    beyond == NEVER
        || mesh.traversal_cost(portal.slot, portal.traversal) == NEVER
        || beyond > own && leg.unit_cost <= own * SAME_GROUND && (is_harmful || own < 1.0)
}
