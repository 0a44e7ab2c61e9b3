//! Stage 4: for each cell, the spans of height in which the body fits with its centre there.

use std::ops::Range;

use crate::body::Body;
use crate::budget::{Budget, MOST_ITEMS, TooComplex, at_most};
use crate::grid::{Cell, Grid};
use crate::labels::Labels;
use crate::survey::{Effect, Interval, Obstacle, Surface, Survey};
use crate::units::{ABYSS, Rect, UNIT};

/// No span, polygon or list entry.
pub(crate) const NONE: u32 = u32::MAX;

/// The doubt of a floor that is too steep to stand on.
pub(crate) const STEEP: u8 = u8::MAX;
const SIXTEENTH: i32 = UNIT / 16;

/// A floor and the room above it. The platforms in one shaft each have a span, with the same ceiling.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub floor: i32,
    pub ceiling: i32,
    /// The floor under the centre.
    pub ground: i32,
    pub labels: Labels,
    /// How far below `floor` the body may really rest, in sixteenths of a block, or [`STEEP`].
    pub doubt: u8,
    /// Whether a zone lies somewhere above the floor.
    pub zoned: bool,
}

impl Span {
    #[inline]
    fn new(floor: i32, ceiling: i32) -> Self {
        Self { floor, ceiling, ground: ABYSS, labels: Labels::NONE, doubt: 0, zoned: false }
    }

    /// The lowest that the body may really rest.
    #[inline]
    pub fn sure_floor(&self) -> i32 {
        self.floor - i32::from(self.doubt) * SIXTEENTH
    }
}

/// A list for each cell, of indices into another list.
#[derive(Default)]
pub(crate) struct CellLists {
    heads: Vec<u32>,
    /// An item and the next entry.
    entries: Vec<(u32, u32)>,
}

impl CellLists {
    fn paint(grid: &Grid, rects: impl Iterator<Item = (usize, Rect)>) -> Result<Self, TooComplex> {
        let mut lists = Self::default();
        for (item, rect) in rects {
            lists.heads.resize(grid.len(), NONE);
            let [xs, zs] = grid.covered(rect);
            at_most(lists.entries.len() + xs.len() * zs.len(), 4 * MOST_ITEMS)?;
            for z in zs {
                for head in &mut lists.heads[z * grid.width..][xs.clone()] {
                    lists.entries.push((item as u32, *head));
                    *head = lists.entries.len() as u32 - 1;
                }
            }
        }
        Ok(lists)
    }

    #[inline]
    fn is_empty(&self, cell: usize) -> bool {
        self.heads.get(cell).is_none_or(|&head| head == NONE)
    }

    pub fn items(&self, cell: usize) -> impl Iterator<Item = usize> {
        let first = self.heads.get(cell).and_then(|&head| self.entries.get(head as usize));
        std::iter::successors(first, |entry| self.entries.get(entry.1 as usize)).map(|entry| entry.0 as usize)
    }
}

/// Lists of intervals, end to end.
#[derive(Default)]
struct Stacks {
    ends: Vec<u32>,
    intervals: Vec<Interval>,
    spare: Vec<Interval>,
}

impl Stacks {
    fn clear(&mut self) {
        self.ends.clear();
        self.ends.push(0);
        self.intervals.clear();
    }

    #[inline]
    fn get(&self, index: usize) -> &[Interval] {
        &self.intervals[self.ends[index] as usize..self.ends[index + 1] as usize]
    }

    /// Appends the heights that are free in all of some lists, where the body fits.
    #[inline]
    fn push_common<'a>(&mut self, lists: Range<usize>, list: impl Fn(usize) -> &'a [Interval], height: i32) {
        let start = self.intervals.len();
        if lists.len() == 1 {
            self.intervals.extend(list(lists.start).iter().copied());
        } else {
            intersect(list(lists.start), list(lists.start + 1), height, &mut self.intervals);
            for index in lists.skip(2) {
                self.spare.clear();
                self.spare.extend(self.intervals.drain(start..));
                intersect(&self.spare, list(index), height, &mut self.intervals);
            }
        }
        self.ends.push(self.intervals.len() as u32);
    }
}

#[inline]
fn intersect(a: &[Interval], b: &[Interval], height: i32, out: &mut Vec<Interval>) {
    let (mut i, mut j) = (0, 0);
    while let (Some(p), Some(q)) = (a.get(i), b.get(j)) {
        let (floor, ceiling) = (p.floor.max(q.floor), p.ceiling.min(q.ceiling));
        if ceiling - floor >= height {
            out.push(Interval { floor, ceiling });
        }
        i += usize::from(p.ceiling == ceiling);
        j += usize::from(q.ceiling == ceiling);
    }
}

/// The spans of every cell, lowest first.
pub(crate) struct Field {
    pub body: Body,
    pub survey: Survey,
    pub grid: Grid,
    starts: Vec<u32>,
    pub spans: Vec<Span>,
    pub has_platforms: bool,
    pub obstacles: CellLists,
    /// The zones that label feet.
    pub zones: CellLists,
}

impl Field {
    pub fn new(survey: Survey, grid: Grid, body: Body, budget: &mut Budget) -> Result<Self, TooComplex> {
        let obstacles = CellLists::paint(&grid, survey.obstacles.iter().map(|o| o.rect).enumerate())?;
        let feet = survey.zones.iter().enumerate().filter(|(_, zone)| matches!(zone.effect, Effect::Feet(_)));
        let zones = CellLists::paint(&grid, feet.map(|(index, zone)| (index, zone.rect)))?;
        let (starts, spans) = (Vec::with_capacity(grid.len() + 1), Vec::with_capacity(3 * grid.len()));
        let has_platforms = survey.obstacles.iter().any(|obstacle| obstacle.surface == Surface::Platform);
        let mut field = Self { body, survey, grid, starts, spans, has_platforms, obstacles, zones };
        field.stack_spans(budget)?;
        field.paint_supports(budget)?;
        field.paint_zones(budget)?;
        Ok(field)
    }

    #[inline]
    pub fn range(&self, cell: Cell) -> Range<usize> {
        let index = self.grid.index(cell);
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    /// Where the spans of each cell of a row start, and where the last cell's end.
    #[inline]
    pub fn row_starts(&self, z: usize) -> &[u32] {
        &self.starts[z * self.grid.width..=(z + 1) * self.grid.width]
    }

    /// Whether a span is a standing place: its centre is over floor.
    #[inline]
    pub fn stands(&self, span: &Span) -> bool {
        (span.floor - span.ground <= self.body.reach())
            & (span.ground != ABYSS)
            & (span.floor - span.sure_floor() <= self.body.step)
    }

    /// The footprint is a square, so the columns under it are intersected along x and then along z.
    fn stack_spans(&mut self, budget: &mut Budget) -> Result<(), TooComplex> {
        let Self { body, survey, grid, starts, spans, obstacles, .. } = self;
        let [xs, zs] = &grid.axes;
        let across = xs.footprints.len();
        let (mut strips, mut row) = (Stacks::default(), Stacks::default());
        strips.clear();
        for z in 0..survey.width() {
            for footprint in &xs.footprints {
                strips.push_common(footprint.clone(), |x| survey.free(x, z), body.height);
            }
        }
        let mut boxes = Vec::new();
        for (z, footing) in zs.cells.iter().enumerate() {
            if z == 0 || zs.cells[z - 1].footprint != footing.footprint {
                row.clear();
                for x in 0..across {
                    row.push_common(zs.footprint(z), |z| strips.get(z * across + x), body.height);
                }
            }
            let columns: Vec<_> = (0..survey.width())
                .map(|x| (survey.free(x, footing.centre), survey.water(x, footing.centre)))
                .collect();
            for (cell, here) in (z * grid.width..).zip(&xs.cells) {
                let (start, free, (column, water)) =
                    (spans.len(), row.get(here.footprint), columns[here.centre]);
                starts.push(start as u32);
                if obstacles.is_empty(cell) && column.len() == free.len() {
                    // Two intervals may lie in one of the column's, but hardly ever do.
                    let mut is_paired = true;
                    spans.extend(free.iter().zip(column).map(|(gap, own)| {
                        is_paired &= (own.floor <= gap.floor) & (gap.ceiling <= own.ceiling);
                        Span { ground: own.floor, ..Span::new(gap.floor, gap.ceiling) }
                    }));
                    if !is_paired {
                        ground(&mut spans[start..], column);
                    }
                } else {
                    if obstacles.is_empty(cell) {
                        spans.extend(free.iter().map(|gap| Span::new(gap.floor, gap.ceiling)));
                    } else {
                        boxes.clear();
                        boxes.extend(obstacles.items(cell).map(|index| survey.obstacles[index]));
                        budget.spend(boxes.len() * free.len())?;
                        subtract(free, &mut boxes, body.height, spans);
                    }
                    ground(&mut spans[start..], column);
                }
                if !water.is_empty() {
                    flood(&mut spans[start..], water);
                }
            }
            at_most(spans.len(), MOST_ITEMS)?;
        }
        starts.push(spans.len() as u32);
        Ok(())
    }

    /// Calls `paint` on each row of the spans in a rectangle.
    fn paint(
        &mut self,
        rect: Rect,
        budget: &mut Budget,
        mut paint: impl FnMut(&mut Span, &mut Survey) -> Result<(), TooComplex>,
    ) -> Result<(), TooComplex> {
        let [xs, zs] = self.grid.covered(rect);
        for z in zs {
            let row = &self.starts[z * self.grid.width..];
            let spans = &mut self.spans[row[xs.start] as usize..row[xs.end] as usize];
            budget.spend(spans.len() + 1)?;
            spans.iter_mut().try_for_each(|span| paint(span, &mut self.survey))?;
        }
        Ok(())
    }

    fn paint_supports(&mut self, budget: &mut Budget) -> Result<(), TooComplex> {
        for support in std::mem::take(&mut self.survey.supports) {
            self.paint(support.rect, budget, |span, _| {
                if support.top <= span.floor {
                    span.ground = span.ground.max(support.top);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn paint_zones(&mut self, budget: &mut Budget) -> Result<(), TooComplex> {
        for index in 0..self.survey.zones.len() {
            let zone = self.survey.zones[index];
            let holds = |height: i32| (zone.low..=zone.high).contains(&height);
            self.paint(zone.rect, budget, |span, survey| {
                match zone.effect {
                    Effect::Feet(labels) if zone.low <= span.floor && span.sure_floor() <= zone.high => {
                        span.labels = survey.labels.union(span.labels, labels)?
                    }
                    Effect::Feet(_) => span.zoned |= span.floor < zone.low && zone.low < span.ceiling,
                    Effect::Ground(labels) if holds(span.ground) => {
                        span.labels = survey.labels.union(span.labels, labels)?
                    }
                    Effect::Molten if span.ground < zone.high && zone.high <= span.floor => {
                        span.ground = ABYSS
                    }
                    _ => {}
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// Appends what is left of a cell's free intervals between some boxes.
fn subtract(free: &[Interval], boxes: &mut [Obstacle], height: i32, spans: &mut Vec<Span>) {
    boxes.sort_unstable_by_key(|obstacle| obstacle.bottom);
    let start = spans.len();
    let mut platforms = false;
    for gap in free {
        let (mut span, mut sure, mut is_steep) = (Span::new(gap.floor, gap.ceiling), gap.floor, false);
        for obstacle in boxes.iter().take_while(|obstacle| obstacle.bottom < gap.ceiling) {
            if obstacle.surface == Surface::Platform {
                platforms = true;
                continue;
            }
            if obstacle.bottom - span.floor >= height {
                spans.push(Span { ceiling: obstacle.bottom, ..span });
            }
            let steep = obstacle.surface == Surface::Steep;
            if obstacle.top > span.floor || obstacle.top == span.floor && !steep {
                (span.floor, is_steep) = (obstacle.top, steep);
            }
            sure = sure.max(obstacle.sure_top);
            let doubt = ((span.floor - sure + SIXTEENTH - 1) / SIXTEENTH).min(i32::from(STEEP) - 1);
            span.doubt = if is_steep { STEEP } else { doubt as u8 };
        }
        if span.ceiling - span.floor >= height {
            spans.push(span);
        }
    }
    if platforms {
        let (solid_end, mut shaft, mut last) = (spans.len(), start, ABYSS);
        for top in
            boxes.iter().filter(|obstacle| obstacle.surface == Surface::Platform).map(|platform| platform.top)
        {
            while shaft < solid_end && spans[shaft].ceiling < top + height {
                shaft += 1;
            }
            if shaft < solid_end && spans[shaft].floor < top && top != last {
                spans.push(Span::new(top, spans[shaft].ceiling));
            }
            last = top;
        }
        spans[start..].sort_unstable_by_key(|span| span.floor);
    }
}

/// Gives a cell's spans the floors of the column under the centre.
#[inline]
fn ground(spans: &mut [Span], free: &[Interval]) {
    let mut gap = 0;
    for span in spans {
        while free[gap].ceiling < span.ceiling {
            gap += 1;
        }
        span.ground = free[gap].floor;
    }
}

/// Labels the spans whose feet are in the water of the column under the centre.
#[inline]
fn flood(spans: &mut [Span], water: &[Interval]) {
    let mut pool = 0;
    for span in spans {
        while pool + 1 < water.len() && water[pool].ceiling <= span.floor {
            pool += 1;
        }
        if (water[pool].floor..water[pool].ceiling).contains(&span.floor) {
            span.labels = Labels::WATER;
        }
    }
}
