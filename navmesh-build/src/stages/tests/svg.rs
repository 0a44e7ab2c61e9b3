//! Just enough SVG for the picture of the stages: a page of captioned panels, drawn in blocks.

use std::fmt::Write as _;

/// Pixels to a block.
const SCALE: f64 = 40.0;
/// A panel's size in pixels, and where in it the drawing starts.
const PANEL: [f64; 2] = [430.0, 305.0];
const INSET: [f64; 2] = [35.0, 92.0];
const PANELS_ACROSS: usize = 2;

pub const INK: &str = "#24292f";
pub const PAPER: &str = "#fbfaf7";

/// In blocks, to the right and down from the corner of the panel's drawing.
pub type Point = [f64; 2];

#[derive(Default)]
pub struct Page {
    body: String,
    panels: usize,
    /// The corner of the current panel's drawing, in pixels.
    origin: [f64; 2],
}

impl Page {
    /// Starts the next panel. A caption has up to three lines.
    pub fn panel(&mut self, title: &str, caption: &[&str]) {
        let x = (self.panels % PANELS_ACROSS) as f64 * PANEL[0] + INSET[0];
        let y = (self.panels / PANELS_ACROSS) as f64 * PANEL[1];
        self.panels += 1;
        self.origin = [x, y + INSET[1]];
        _ = writeln!(
            self.body,
            r#"<text x="{x}" y="{}" font-size="16" font-weight="bold">{title}</text>"#,
            y + 30.0
        );
        for (row, line) in (0..).zip(caption) {
            _ = writeln!(self.body, r#"<text x="{x}" y="{}">{line}</text>"#, y + f64::from(48 + 16 * row));
        }
    }

    fn pixels(&self, point: Point) -> [f64; 2] {
        [0, 1].map(|i| ((self.origin[i] + point[i] * SCALE) * 10.0).round() / 10.0)
    }

    fn points(&self, points: &[Point]) -> String {
        let pairs: Vec<_> =
            points.iter().map(|&point| self.pixels(point)).map(|[x, y]| format!("{x},{y}")).collect();
        pairs.join(" ")
    }

    pub fn polygon(&mut self, corners: &[Point], fill: &str, stroke: &str) {
        let points = self.points(corners);
        _ = writeln!(self.body, r#"<polygon points="{points}" fill="{fill}" stroke="{stroke}"/>"#);
    }

    pub fn rect(&mut self, a: Point, b: Point, fill: &str, stroke: &str) {
        self.polygon(&[a, [b[0], a[1]], b, [a[0], b[1]]], fill, stroke);
    }

    pub fn line(&mut self, points: &[Point], colour: &str, width: f64) {
        let points = self.points(points);
        _ = writeln!(
            self.body,
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}"/>"#
        );
    }

    pub fn arrow(&mut self, from: Point, to: Point, colour: &str) {
        let [from, to] = [from, to].map(glam::DVec2::from);
        let head = (to - from).normalize() * 0.2;
        let base = to - head;
        self.line(&[from.into(), base.into()], colour, 2.0);
        self.polygon(
            &[to, base + head.perp() / 2.0, base - head.perp() / 2.0].map(Point::from),
            colour,
            "none",
        );
    }

    pub fn dot(&mut self, centre: Point, radius: f64, fill: &str, stroke: &str) {
        let [x, y] = self.pixels(centre);
        _ = writeln!(
            self.body,
            r#"<circle cx="{x}" cy="{y}" r="{}" fill="{fill}" stroke="{stroke}"/>"#,
            (radius * SCALE).round()
        );
    }

    pub fn label(&mut self, centre: Point, text: &str, colour: &str) {
        let [x, y] = self.pixels(centre);
        _ = writeln!(
            self.body,
            r#"<text x="{x}" y="{y}" dy="4" text-anchor="middle" fill="{colour}">{text}</text>"#
        );
    }

    /// The page has its own background, so it reads the same on a light page and on a dark one.
    pub fn finish(self, title: &str) -> String {
        let width = PANELS_ACROSS as f64 * PANEL[0];
        let height = self.panels.div_ceil(PANELS_ACROSS) as f64 * PANEL[1] + 15.0;
        let size = format!(r#"width="{width}" height="{height}""#);
        let style = format!(r#"font-family="Helvetica, Arial, sans-serif" font-size="12.5" fill="{INK}""#);
        [
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {size} {style}>"#
            ),
            format!("<title>{title}</title>"),
            format!(r#"<rect {size} rx="10" fill="{PAPER}"/>"#),
            format!("{}</svg>\n", self.body),
        ]
        .join("\n")
    }
}
