//! Numbers as they are typed. A file has one decimal mark, which its own numbers usually give away.

use clap::ValueEnum;

use super::entry::{Coordinate, Entry};
use super::fields::AXES;
use crate::error::excerpt;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Decimal {
    Point,
    Comma,
}

/// Reads the numbers of one file. `None` if they could have either mark.
pub struct Numbers(Option<Decimal>);

impl Numbers {
    /// Takes the mark that was given, or else the one that some number needs and none contradicts.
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

/// Reads a number with the given decimal mark. Thousands separators must part groups of three digits.
fn parse(text: &str, mark: Decimal) -> Option<f64> {
    let (mark, other) = match mark {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    let text: String = text.trim().chars().map(to_ascii).collect();
    let (sign, text) = split_sign(&text);
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([other, ' ', '\'']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let digits =
        if fraction.is_empty() { groups.concat() } else { format!("{}.{fraction}", groups.concat()) };
    let number = digits.parse::<f64>().ok().filter(|number| number.is_finite() && number.is_sign_positive());
    // Adding 0 turns -0 into 0.
    number.filter(|_| groups.len() == 1 || is_grouped).map(|number| sign * number + 0.0)
}

/// The ASCII form of full-width characters, and of typographic minus signs, spaces and apostrophes.
fn to_ascii(letter: char) -> char {
    match letter {
        '！'..='～' => char::from_u32(u32::from(letter) - 0xFEE0).unwrap_or(letter),
        '−' | '–' => '-',
        '\u{a0}' | '\u{202f}' => ' ',
        '’' => '\'',
        _ => letter,
    }
}

/// The sign, as 1 or -1, and the rest. Spreadsheets also write `-5` as `(5)` or `5-`.
fn split_sign(text: &str) -> (f64, &str) {
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    match bracketed.or(text.strip_suffix('-')).or(text.strip_prefix('-')) {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.trim_start_matches('+')),
    }
}
