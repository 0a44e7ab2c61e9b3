//! Lets JSON hold infinity, which game servers' encoders write for a forbidden cost. This repair is tried
//! only once the strict parser has refused a body.

/// Stands for infinity, which JSON cannot write.
const HUGE: &[u8] = b"1e308";

/// Rewrites `Infinity` (Python, Gson) and numbers beyond a double (Luanti's `1e+9999`) as the largest power
/// of ten that parses. `None` if there are none.
pub fn without_infinities(json: &[u8]) -> Option<Vec<u8>> {
    let in_number = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let mut repaired = Vec::with_capacity(json.len());
    let mut changed = false;
    let mut rest = json;
    while let Some(first) = rest.first() {
        let is_number = first.is_ascii_digit() || *first == b'I';
        let length = match first {
            b'"' => string_length(rest),
            _ if is_number => rest.iter().take_while(|byte| in_number(byte)).count(),
            _ => 1,
        };
        let (token, after) = rest.split_at(length);
        let infinite = is_number
            && str::from_utf8(token).is_ok_and(|text| text.parse::<f64>().is_ok_and(f64::is_infinite));
        repaired.extend_from_slice(if infinite { HUGE } else { token });
        changed |= infinite;
        rest = after;
    }
    changed.then_some(repaired)
}

/// The length of the string at the start of `json`, with its quotes.
fn string_length(json: &[u8]) -> usize {
    let mut at = 1;
    while at < json.len() && json[at] != b'"' {
        at += if json[at] == b'\\' { 2 } else { 1 };
    }
    json.len().min(at + 1)
}
