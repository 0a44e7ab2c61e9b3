//! Pixels, smooth lines, text and the PNG file.

use std::path::Path;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::error::Failure;
use crate::viewer::colours::Colour;

pub const LETTER_HEIGHT: usize = RasterHeight::Size16.val();
const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);

pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pixels: Vec<Colour>,
}

/// `under`, covered by `over` to the given share.
pub fn blend(under: Colour, over: Colour, share: f64) -> Colour {
    [0, 1, 2].map(|at| (f64::from(under[at]) * (1.0 - share) + f64::from(over[at]) * share).round() as u8)
}

pub fn text_width(text: &str) -> usize {
    text.chars().count() * LETTER_WIDTH
}

impl Canvas {
    pub fn new(width: usize, height: usize, pixel: impl Fn(usize, usize) -> Colour) -> Self {
        Self { width, height, pixels: (0..width * height).map(|at| pixel(at % width, at / width)).collect() }
    }

    pub fn pixel(&self, x: usize, y: usize) -> Option<Colour> {
        (x < self.width && y < self.height).then(|| self.pixels[y * self.width + x])
    }

    fn paint(&mut self, x: usize, y: usize, colour: Colour, share: f64) {
        if let Some(under) = self.pixel(x, y) {
            self.pixels[y * self.width + x] = blend(under, colour, share);
        }
    }

    pub fn rectangle(&mut self, [left, top]: [usize; 2], [width, height]: [usize; 2], colour: Colour) {
        for y in top..top + height {
            (left..left + width).for_each(|x| self.paint(x, y, colour, 1.0));
        }
    }

    /// Writes one line of ASCII.
    pub fn text(&mut self, [left, top]: [usize; 2], text: &str, colour: Colour) {
        for (index, letter) in text.chars().enumerate() {
            let Some(glyph) = get_raster(letter, FontWeight::Regular, RasterHeight::Size16) else { continue };
            for (y, row) in glyph.rows().enumerate() {
                for (x, &ink) in row.iter().enumerate() {
                    self.paint(left + index * LETTER_WIDTH + x, top + y, colour, f64::from(ink) / 255.0);
                }
            }
        }
    }

    /// Paints all within `radius` of a line, which may be a point.
    pub fn line(&mut self, from: [f64; 2], to: [f64; 2], radius: f64, colour: Colour) {
        let span = |axis: usize, side: usize| {
            (from[axis].min(to[axis]) - radius - 1.0) as usize
                ..side.min((from[axis].max(to[axis]) + radius + 2.0) as usize)
        };
        let run = [to[0] - from[0], to[1] - from[1]];
        let length_squared = (run[0] * run[0] + run[1] * run[1]).max(f64::EPSILON);
        for y in span(1, self.height) {
            for x in span(0, self.width) {
                let offset = [x as f64 + 0.5 - from[0], y as f64 + 0.5 - from[1]];
                let along = ((offset[0] * run[0] + offset[1] * run[1]) / length_squared).clamp(0.0, 1.0);
                let distance = (offset[0] - along * run[0]).hypot(offset[1] - along * run[1]);
                self.paint(x, y, colour, (radius + 0.5 - distance).clamp(0.0, 1.0));
            }
        }
    }

    pub fn save(&self, file: &Path) -> Result<(), Failure> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width.try_into()?, self.height.try_into()?);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(std::fs::write(file, bytes)
            .map_err(|error| format!("cannot write {}: {error}", file.display()))?)
    }
}
