//! Spawn files in JSON, with comments and trailing commas (JSONC), or with one value a line (JSON Lines).

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions, parse_to_serde_value};
use serde_json::{Map, Value};

use super::entry::{Coordinate, Entry};
use super::fields::{POSITIONS, axes_among, name_among, simplified};

/// The parser's other liberties stay off. Without commas, for one, `[1 200, 64]` would be a position.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The first character after any comments, if it can start a JSON token.
pub fn first_character(text: &str) -> Option<char> {
    let text = without_fences(text);
    let mut scanner = Scanner::new(&text, &ScannerOptions::default());
    loop {
        scanner.scan().ok()??;
        let first = text[scanner.token_start()..].chars().next();
        if first != Some('/') {
            return first;
        }
    }
}

pub fn read(text: &str) -> Result<Vec<Entry>, String> {
    let text = without_fences(text);
    let root = match parse_to_serde_value(&text, &JSONC) {
        Ok(root) => root,
        Err(error) if matches!(error.kind(), ParseErrorKind::MultipleRootJsonValues) => json_lines(&text)?,
        Err(error) => return Err(invalid(&error, error.line_display())),
    };
    let mut entries = Vec::new();
    collect(&root, "", &mut entries)?;
    Ok(entries)
}

/// Blanks the lines that are Markdown code fences or `#` comments. The others keep their numbers.
fn without_fences(text: &str) -> String {
    let is_kept = |line: &str| !line.trim_start().starts_with(['`', '#']);
    text.lines().flat_map(|line| [if is_kept(line) { line } else { "" }, "\n"]).collect()
}

/// The values of all lines, as a list.
fn json_lines(text: &str) -> Result<Value, String> {
    let parse = |(number, line)| {
        parse_to_serde_value::<Option<Value>>(line, &JSONC)
            .map_err(|error| invalid(&error, number))
            .transpose()
    };
    (1..).zip(text.lines()).filter_map(parse).collect()
}

fn invalid(error: &ParseError, line: usize) -> String {
    format!("it is not valid JSON: {} at line {line} column {}", error.kind(), error.column_display())
}

/// Finds the entries at any depth. In a list of entries, an object without a position is an entry too, so
/// that it is reported and not dropped.
fn collect(value: &Value, place: &str, entries: &mut Vec<Entry>) -> Result<(), String> {
    let before = entries.len();
    match value {
        Value::Object(fields) => {
            let own = coordinates(fields).map_err(|why| format!("entry {place}: {why}"))?;
            let has_own = own.is_some();
            entries.extend(own.map(|coordinates| entry(value, place, coordinates)));
            // What else an entry holds, such as its rotation or its route, is no spawn.
            for (key, inner) in
                fields.iter().filter(|(key, _)| !has_own || simplified(key).contains("spawns"))
            {
                if inner.is_object() || inner.as_array().is_some_and(|items| triple(items).is_none()) {
                    collect(inner, &format!("{place}.{}", key.escape_debug()), entries)?;
                }
            }
        }
        Value::Array(items) => match triple(items) {
            Some(coordinates) => entries.push(entry(value, place, coordinates)),
            None => {
                let mut without = Vec::new();
                for (index, item) in items.iter().enumerate() {
                    let count = entries.len();
                    let place = format!("{place}[{index}]");
                    collect(item, &place, entries)?;
                    let is_group = |fields: &Map<_, _>| {
                        fields.is_empty()
                            || fields.values().any(|inner| inner.as_array().is_some_and(Vec::is_empty))
                    };
                    if entries.len() == count && item.as_object().is_some_and(|fields| !is_group(fields)) {
                        without.push(entry(item, &place, [None; 3].map(coordinate)));
                    }
                }
                if entries.len() > before {
                    entries.extend(without);
                }
            }
        },
        _ => {}
    }
    Ok(())
}

fn entry(value: &Value, place: &str, coordinates: [Coordinate; 3]) -> Entry {
    let name = value.as_object().and_then(|fields| {
        let text = match fields.values().nth(name_among(&keys(fields))?)? {
            Value::Null => return None,
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        Some(text).filter(|text| !text.is_empty())
    });
    Entry {
        place: format!("entry {}", if place.is_empty() { "[0]" } else { place.trim_start_matches('.') }),
        name,
        coordinates,
    }
}

fn keys(fields: &Map<String, Value>) -> Vec<&str> {
    fields.keys().map(String::as_str).collect()
}

fn coordinate(value: Option<&Value>) -> Coordinate {
    match value.unwrap_or(&Value::Null) {
        Value::Null => Coordinate::Text(String::new()),
        Value::String(text) => Coordinate::Text(text.clone()),
        other => other.as_f64().map_or_else(|| Coordinate::Text(other.to_string()), Coordinate::Number),
    }
}

/// The coordinates of an `[x, y, z]` list.
fn triple(items: &[Value]) -> Option<[Coordinate; 3]> {
    let is_number = |item: &Value| {
        item.is_number() || item.as_str().is_some_and(|text| text.trim().parse::<f64>().is_ok())
    };
    (items.len() == 3 && items.iter().any(is_number))
        .then(|| [0, 1, 2].map(|axis| coordinate(items.get(axis))))
}

/// An object's own x, y and z, or those of its position.
fn coordinates(fields: &Map<String, Value>) -> Result<Option<[Coordinate; 3]>, String> {
    let axes = axes_among(&keys(fields))?;
    if axes != [None; 3] {
        return Ok(Some(axes.map(|at| coordinate(at.and_then(|at| fields.values().nth(at))))));
    }
    for name in POSITIONS {
        let found = match fields.iter().find(|(key, _)| simplified(key) == name) {
            Some((_, Value::Object(inner))) => coordinates(inner)?,
            Some((_, Value::Array(items))) => triple(items),
            _ => None,
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}
