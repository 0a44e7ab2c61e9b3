//! The strip under the map: a scale bar, and what each colour in the picture means.

use super::canvas::{Canvas, LETTER_HEIGHT, text_width};
use crate::viewer::colours::Colour;

/// A narrower map is padded to this many pixels, so that the scale bar and its caption fit.
const MIN_WIDTH: usize = 420;
const PADDING: usize = 12;
const ROW_HEIGHT: usize = 22;
const SYMBOL_WIDTH: usize = 24;
const KEY_GAP: usize = 18;
/// The scale bar has at most this many pixels.
const LONGEST_BAR: f64 = 160.0;
const BACKGROUND: Colour = [21, 27, 38];
const INK: Colour = [233, 238, 246];

/// One entry of the legend.
#[derive(Clone, Copy, PartialEq)]
pub struct Key {
    pub symbol: Symbol,
    pub colour: Colour,
    pub name: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symbol {
    Dot,
    Line,
    Patch,
}

/// The map with the strip under it.
pub fn add_to(map: &Canvas, keys: &[Key], pixels_per_block: f64) -> Canvas {
    let width = map.width.max(MIN_WIDTH);
    let mut corners = Vec::new();
    let mut next = [PADDING, map.height + PADDING + ROW_HEIGHT];
    for key in keys {
        let length = SYMBOL_WIDTH + text_width(key.name);
        if next[0] + length > width - PADDING {
            next = [PADDING, next[1] + ROW_HEIGHT];
        }
        corners.push(next);
        next[0] += length + KEY_GAP;
    }
    let pixel = |x, y| map.pixel(x, y).unwrap_or(BACKGROUND);
    let mut canvas = Canvas::new(width, next[1] + LETTER_HEIGHT + PADDING, pixel);
    draw_scale(&mut canvas, [PADDING, map.height + PADDING], pixels_per_block);
    for (key, [left, top]) in keys.iter().zip(corners) {
        let middle = [left as f64 + 9.0, (top + LETTER_HEIGHT / 2) as f64];
        match key.symbol {
            Symbol::Dot => canvas.line(middle, middle, 5.0, key.colour),
            Symbol::Line => {
                canvas.line([middle[0] - 7.0, middle[1]], [middle[0] + 7.0, middle[1]], 2.0, key.colour)
            }
            Symbol::Patch => canvas.rectangle([left + 3, top + 2], [12, 12], key.colour),
        }
        canvas.text([left + SYMBOL_WIDTH, top], key.name, INK);
    }
    canvas
}

fn draw_scale(canvas: &mut Canvas, [left, top]: [usize; 2], pixels_per_block: f64) {
    let blocks = round_length(LONGEST_BAR / pixels_per_block);
    let length = (blocks * pixels_per_block).round() as usize;
    canvas.rectangle([left, top + 10], [length, 2], INK);
    for end in [left, left + length - 2] {
        canvas.rectangle([end, top + 4], [2, 8], INK);
    }
    canvas.text([left + length + 8, top], &format!("{blocks} blocks; north (-z) is up"), INK);
}

/// The largest of 1, 2, 5, 10, 20, 50, … that is at most `most`.
fn round_length(most: f64) -> f64 {
    let power = 10_f64.powi(most.log10().floor() as i32);
    [5.0, 2.0].into_iter().map(|digit| digit * power).find(|&length| length <= most).unwrap_or(power)
}
