//! Which of a table's columns, or of a JSON object's keys, hold an entry's coordinates and its name.

pub const AXES: [&str; 3] = ["x", "y", "z"];
/// What may stand before or after an axis in a field's name, or hold all three.
pub const POSITIONS: [&str; 9] =
    ["position", "pos", "location", "loc", "spawn", "coordinates", "coordinate", "coord", "world"];
/// The fields that may name an entry, the best first.
const NAMES: [&str; 9] = ["name", "title", "npc", "mob", "id", "unitid", "npcid", "entity", "type"];

/// A field's name in lower case, without punctuation or a unit in brackets.
pub fn simplified(field: &str) -> String {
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
                    .any(|rest| POSITIONS.contains(&rest))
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
