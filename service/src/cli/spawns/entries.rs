//! The entries of a spawn file, and how they are found in JSON.

use serde_json::{Map, Value};

use super::table;

/// The fields that may name an entry, the best first.
const NAMES: [&str; 9] = ["name", "title", "npc", "mob", "id", "unitid", "npcid", "entity", "type"];
/// What may stand before or after an axis in a field's name, or hold all three.
const POSITIONS: [&str; 8] = ["position", "pos", "location", "loc", "spawn", "coordinates", "coord", "world"];
pub const AXES: [&str; 3] = ["x", "y", "z"];

pub struct Entry {
    /// Where it is in the file.
    pub place: String,
    pub name: Option<String>,
    pub coordinates: [Coordinate; 3],
}

pub enum Coordinate {
    Number(f64),
    /// As it was typed. Empty if there is none.
    Text(String),
}

pub fn read(text: &str) -> Result<Vec<Entry>, String> {
    let plain = without_comments(text);
    let entries = if plain.trim_start().starts_with(['[', '{']) {
        from_json(&plain).or_else(|why| table::read(text).map_err(|_| why))?
    } else {
        table::read(text)?
    };
    if entries.is_empty() { Err("it has no entry with x, y and z".into()) } else { Ok(entries) }
}

/// A field's name in lower case, without punctuation or a unit in brackets.
fn simplified(field: &str) -> String {
    let name = field.split(['(', '[']).next().unwrap_or_default();
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Which fields hold x, y and z, or why that is unclear. A bare `x` wins over `pos_x`.
pub fn axes_among(fields: &[&str]) -> Result<[Option<usize>; 3], String> {
    let names: Vec<String> = fields.iter().map(|field| simplified(field)).collect();
    let mut found = [None; 3];
    for (axis, slot) in AXES.into_iter().zip(&mut found) {
        let matching =
            |is: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&at| is(&names[at])).collect::<Vec<_>>();
        let mut all = matching(&|name| name == axis);
        if all.is_empty() {
            all = matching(&|name| {
                [name.strip_prefix(axis), name.strip_suffix(axis)]
                    .into_iter()
                    .flatten()
                    .any(|rest| POSITIONS.contains(&rest) || rest == "coordinate")
            });
        }
        if let [one, other, ..] = all[..] {
            return Err(format!(
                "both {:?} and {:?} could be {axis}; rename one",
                fields[one], fields[other]
            ));
        }
        *slot = all.first().copied();
    }
    Ok(found)
}

/// The field that names an entry.
pub fn name_among(fields: &[&str]) -> Option<usize> {
    NAMES.iter().find_map(|name| fields.iter().position(|field| simplified(field) == *name))
}

/// Blanks out the comments, code fences and trailing commas that people leave in JSON. Lines keep their numbers.
fn without_comments(text: &str) -> String {
    let (mut plain, mut rest, mut comma) = (String::with_capacity(text.len()), text, None);
    while let Some(first) = rest.chars().next() {
        let is_comment =
            rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with("```") || first == '#';
        let length = match first {
            '/' if rest.starts_with("/*") => rest.find("*/").map_or(rest.len(), |end| end + 2),
            _ if is_comment => rest.find('\n').unwrap_or(rest.len()),
            '"' => {
                let mut is_escaped = true;
                let ends = |letter| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = letter == '\\';
                        letter == '"'
                    }
                };
                rest.find(ends).map_or(rest.len(), |end| end + 1)
            }
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        if is_comment {
            plain.extend(token.matches('\n'));
            continue;
        }
        if let (Some(at), ']' | '}') = (comma, first) {
            plain.replace_range(at..=at, " ");
        }
        comma = if first.is_whitespace() { comma } else { (first == ',').then_some(plain.len()) };
        plain.push_str(token);
    }
    plain
}

fn from_json(text: &str) -> Result<Vec<Entry>, String> {
    let documents: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let mut documents = documents.map_err(|error| format!("it is not valid JSON: {error}"))?;
    let root = if documents.len() == 1 { documents.remove(0) } else { Value::Array(documents) };
    let mut entries = Vec::new();
    collect(&root, "", &mut entries)?;
    Ok(entries)
}

/// Finds the entries at any depth. A member of a list of entries that has no position is one too.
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
                    let (count, place) = (entries.len(), format!("{place}[{index}]"));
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
        let name = fields.values().nth(name_among(&keys(fields))?)?;
        Some(name.as_str().map_or_else(|| name.to_string(), str::to_owned))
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
