//! Cuts the obstacles of one cell out of its spans: the blocks that are not full cubes, and parts.

use super::span::Span;
use crate::stages::rasterize::{Obstacle, Surface};
use crate::units::{NO_FLOOR, Rect};

/// Appends what is left of a cell's `free` spans between some obstacles, which come in the order of their bottoms.
pub(super) fn subtract_obstacles<'a>(
    free: impl Iterator<Item = Span>,
    boxes: impl Iterator<Item = &'a Obstacle> + Clone,
    height: i32,
    spans: &mut Vec<Span>,
) {
    let start = spans.len();
    let mut rest = boxes.clone();
    for gap in free {
        while rest.clone().next().is_some_and(|obstacle| obstacle.top <= gap.floor) {
            rest.next();
        }
        let solids = rest.clone().filter(|obstacle| obstacle.surface != Surface::Platform);
        subtract_from_gap(&gap, solids.take_while(|obstacle| obstacle.bottom < gap.ceiling), height, spans);
    }
    if boxes.clone().any(|obstacle| obstacle.surface == Surface::Platform) {
        add_platforms(boxes, height, spans, start);
    }
}

/// Adds a span on each platform that has room above it. The cell's spans are those from `start` on.
fn add_platforms<'a>(
    boxes: impl Iterator<Item = &'a Obstacle>,
    height: i32,
    spans: &mut Vec<Span>,
    start: usize,
) {
    let solid_end = spans.len();
    // The span that the platform stands in.
    let mut shaft = start;
    let mut last_top = NO_FLOOR;
    for &Obstacle { top, .. } in boxes.filter(|obstacle| obstacle.surface == Surface::Platform) {
        while shaft < solid_end && spans[shaft].ceiling < top + height {
            shaft += 1;
        }
        if shaft < solid_end && spans[shaft].floor < top && top != last_top {
            spans.push(Span::new(top, spans[shaft].ceiling, spans[shaft].ground));
        }
        // On a part that passes through the platform, the body may be above it or below it.
        if shaft < solid_end && (spans[shaft].min_floor() + 1..=spans[shaft].floor).contains(&top) {
            spans[shaft].set_unstable();
        }
        last_top = top;
    }
    spans[start..].sort_unstable_by_key(|span| (span.floor, span.ceiling));
}

/// Appends what is left of one free span between solid boxes, which come in the order of their bottoms.
#[inline]
fn subtract_from_gap<'a>(
    gap: &Span,
    mut solids: impl Iterator<Item = &'a Obstacle>,
    height: i32,
    spans: &mut Vec<Span>,
) {
    let mut floor = gap.floor;
    let mut min_floor = gap.floor;
    let mut steep_top = NO_FLOOR;
    // The highest ceiling of any room below `floor` that the body may fit into.
    let mut room_below = NO_FLOOR;
    // The ceiling of the last span that was added.
    let mut listed = NO_FLOOR;
    // A sentinel, which closes the last span.
    let lid = Obstacle::new(Rect { min: [0; 2], max: [0; 2] }, gap.ceiling, gap.ceiling, Surface::Solid);
    // Once there is no room left under the lid, no other box matters.
    while gap.ceiling - min_floor >= height {
        let obstacle = solids.next().unwrap_or(&lid);
        if obstacle.bottom - floor >= height {
            if room_below > listed {
                spans.push(Span::crawl_space(room_below));
            }
            let mut span = gap.under(obstacle.bottom);
            span.floor = floor;
            span.set_min_floor(min_floor);
            if steep_top > min_floor || room_below - min_floor >= height {
                span.set_unstable();
            }
            spans.push(span);
            listed = obstacle.bottom;
        }
        let underside = obstacle.underside.min(gap.ceiling);
        if underside - min_floor >= height {
            room_below = room_below.max(underside);
        }
        if matches!(obstacle.surface, Surface::Steep | Surface::Fringe) {
            steep_top = steep_top.max(obstacle.top);
        }
        floor = floor.max(obstacle.top);
        min_floor = min_floor.max(obstacle.min_top);
    }
    if room_below > listed {
        spans.push(Span::crawl_space(room_below));
    }
}
