//! Numbers as they are typed. A file has one decimal mark, which its own numbers usually give away.

use clap::ValueEnum;

use super::entries::{AXES, Coordinate, Entry};
use crate::wire::decode_error::excerpt;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Decimal {
    Point,
    Comma,
}

/// Reads the numbers of one file. `None` if they could have either mark.
pub struct Numbers(Option<Decimal>);

impl Numbers {
    pub fn of(entries: &[Entry], given: Option<Decimal>) -> Self {
        let texts = || {
            entries.iter().flat_map(|entry| &entry.coordinates).filter_map(|coordinate| match coordinate {
                Coordinate::Text(text) => Some(text),
                Coordinate::Number(_) => None,
            })
        };
        let needs =
            |mark, other| texts().any(|text| parse(text, mark).is_some() && parse(text, other).is_none());
        Self(given.or(match (needs(Decimal::Point, Decimal::Comma), needs(Decimal::Comma, Decimal::Point)) {
            (false, true) => Some(Decimal::Comma),
            (true, false) => Some(Decimal::Point),
            _ => (!texts().any(|text| text.contains(','))).then_some(Decimal::Point),
        }))
    }

    pub fn position(&self, entry: &Entry) -> Result<[f64; 3], String> {
        let [x, y, z] = [0, 1, 2].map(|axis| match &entry.coordinates[axis] {
            Coordinate::Number(number) => Ok(*number),
            Coordinate::Text(text) => self.read(text).map_err(|why| format!("{} is {why}", AXES[axis])),
        });
        Ok([x?, y?, z?])
    }

    fn read(&self, text: &str) -> Result<f64, String> {
        let readings = [Decimal::Point, Decimal::Comma]
            .map(|mark| parse(text, mark).filter(|_| self.0.is_none_or(|own| own == mark)));
        match readings {
            [Some(one), Some(other)] if one != other => Err(format!(
                "{}, which may be {one} or {other}; give --decimal point or --decimal comma",
                excerpt(text)
            )),
            [None, None] if text.is_empty() => Err("missing".into()),
            [one, other] => one.or(other).ok_or_else(|| format!("{}, not a number", excerpt(text))),
        }
    }
}

fn parse(text: &str, mark: Decimal) -> Option<f64> {
    let (mark, other) = if mark == Decimal::Point { ('.', ',') } else { (',', '.') };
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from_u32(u32::from(letter) - 0xFEE0).unwrap_or(letter),
        _ => letter,
    };
    let text: String = text.chars().map(narrow).collect();
    // Spreadsheets guard text with a quote or a formula, and Java marks its floats.
    let text = text
        .trim()
        .trim_start_matches(['=', '\''])
        .trim_matches('"')
        .trim_end_matches(['f', 'd'])
        .replace(['−', '–'], "-");
    let negated =
        text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).or_else(|| text.strip_suffix('-'));
    let (sign, text) = negated
        .or_else(|| text.strip_prefix('-'))
        .map_or((1.0, text.trim_start_matches('+')), |rest| (-1.0, rest));
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’', '_']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let digits =
        if fraction.is_empty() { groups.concat() } else { format!("{}.{fraction}", groups.concat()) };
    let number = digits.parse::<f64>().ok().filter(|number| number.is_finite() && number.is_sign_positive());
    number.filter(|_| groups.len() == 1 || is_grouped).map(|number| sign * number + 0.0)
}
