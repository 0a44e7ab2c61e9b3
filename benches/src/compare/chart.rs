//! The headline ratios as an SVG bar chart on a logarithmic scale.

use std::fmt::Write as _;

use super::figure::Figure;
use super::report::{HEADLINES, Report, TUNED};

const WIDTH: f64 = 860.0;
const ROW: f64 = 28.0;
const TOP: f64 = 64.0;
/// Where the bars may lie; titles are to the left, and values to the right.
const PLOT: [f64; 2] = [230.0, 640.0];

/// A line of the chart: a bar, or without a figure the heading of the bars below it.
struct Row<'a> {
    title: &'static str,
    figure: Option<&'a Figure>,
}

fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for (heading, headlines) in [("Tuned peer, by means", TUNED), ("Untuned peer", HEADLINES)] {
        let bars: Vec<_> = headlines
            .iter()
            .filter(|headline| headline.key != "threads")
            .map(|headline| Row { title: headline.title, figure: report.figure(headline.key) })
            .filter(|row| row.figure.is_some())
            .collect();
        if !bars.is_empty() {
            rows.push(Row { title: heading, figure: None });
            rows.extend(bars);
        }
    }
    rows
}

pub fn draw(report: &Report) -> String {
    let rows = rows(report);
    let powers = || rows.iter().filter_map(|row| row.figure).map(|figure| figure.ratio().log10());
    let lowest = powers().fold(0.0, f64::min).floor();
    let highest = powers().fold(1.0, f64::max).ceil();
    let x_of = |power: f64| PLOT[0] + (PLOT[1] - PLOT[0]) * (power - lowest) / (highest - lowest);
    let bottom = TOP + ROW * rows.len() as f64;
    let height = bottom + 32.0;

    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">"#
    );
    _ = writeln!(svg, "\n<rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#fff\"/>");
    let title = format!("Recast/Detour's figure over voxnav's, on {}", report.world);
    text(&mut svg, [16.0, 26.0], r#"font-size="16" font-weight="bold""#, &title);
    text(
        &mut svg,
        [16.0, 46.0],
        r##"fill="#555""##,
        "One thread, logarithmic scale. Over 1× is in voxnav's favour.",
    );
    text(&mut svg, [WIDTH - 16.0, TOP - 6.0], r##"fill="#555" text-anchor="end""##, "peer → voxnav");
    for power in lowest as i32..=highest as i32 {
        let x = x_of(power.into());
        let colour = if power == 0 { "#555" } else { "#ddd" };
        _ = writeln!(svg, r#"<path d="M{x:.1} {TOP}V{bottom}" stroke="{colour}"/>"#);
        text(
            &mut svg,
            [x, bottom + 18.0],
            r##"fill="#555" text-anchor="middle""##,
            &format!("{}×", 10f64.powi(power)),
        );
    }
    for (index, Row { title, figure }) in rows.iter().enumerate() {
        let y = TOP + ROW * index as f64;
        let Some(figure) = figure else {
            text(&mut svg, [16.0, y + 19.0], r#"font-weight="bold""#, title);
            continue;
        };
        let ratio = figure.ratio();
        let left = x_of(ratio.log10().min(0.0));
        let right = x_of(ratio.log10().max(0.0));
        let colour = if ratio >= 1.0 { "#2a7ab9" } else { "#d9731a" };
        let top = y + 5.0;
        let width = right - left;
        _ = writeln!(
            svg,
            r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="18" fill="{colour}"/>"#
        );
        text(&mut svg, [PLOT[0] - 10.0, y + 19.0], r#"text-anchor="end""#, title);
        let decimals = usize::from(ratio < 10.0) + usize::from(ratio < 1.0);
        text(&mut svg, [right + 6.0, y + 19.0], r#"font-weight="bold""#, &format!("{ratio:.decimals$}×"));
        let both = format!("{} → {}", figure.unit.show(figure.peer), figure.unit.show(figure.ours));
        text(&mut svg, [WIDTH - 16.0, y + 19.0], r##"fill="#555" text-anchor="end""##, &both);
    }
    svg + "</svg>\n"
}

fn text(svg: &mut String, [x, y]: [f64; 2], attributes: &str, content: &str) {
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace(char::is_control, " ");
    _ = writeln!(svg, r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{content}</text>"#);
}
