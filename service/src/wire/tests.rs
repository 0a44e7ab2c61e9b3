//! Tests of decoding, on a sample request type.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::document::Document;
use super::position::{Position, Targets};
use super::*;

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Sample {
    max_tiles: u32,
    can_jump: bool,
    name: String,
    at: Option<Position>,
    to: Option<Targets>,
    list: Vec<Sample>,
    map: BTreeMap<String, f64>,
}

fn read(body: impl AsRef<[u8]>, format: Format) -> Result<Sample, String> {
    let document = Document::parse(body.as_ref(), format, usize::MAX).map_err(|problem| problem.detail)?;
    document.root().read(&[]).map_err(|error| error.to_string())
}

fn json(body: impl AsRef<[u8]>) -> Result<Sample, String> {
    read(body, Format::Json)
}

#[test]
fn every_form_of_an_empty_body_gives_the_defaults() {
    for body in ["", "\r\n", "null", "[]", "\u{feff}{}", r#"{"list":{},"map":[],"maxTiles":null,"at":null}"#]
    {
        assert_eq!(json(body), Ok(Sample::default()), "{body}");
    }
}

#[test]
fn numbers_are_read_exactly() {
    let sample = json(r#"{"maxTiles":4.0e2,"at":{"z":-29999000.30000001,"x":70000,"y":-1}}"#).unwrap();
    assert_eq!(
        (sample.max_tiles, sample.at),
        (400, Some(Position([70_000.0, -1.0, -29_999_000.300_000_01])))
    );
}

#[test]
fn infinity_is_repaired_outside_strings_only() {
    let sample =
        json(r#"{"name":"\" 1e+9999 Infinity","map":{"a":1e+9999,"b":Infinity,"c":-1e999,"d":2}}"#).unwrap();
    assert_eq!(sample.name, "\" 1e+9999 Infinity");
    assert_eq!(sample.map.into_values().collect::<Vec<_>>(), [1e308, 1e308, -1e308, 2.0]);
}

#[test]
fn a_target_is_one_position_or_a_list_in_either_form() {
    let (a, b) = (Position([1.0, 2.0, 3.0]), Position([4.0, 5.0, 6.0]));
    let to = |text: &str| json(format!(r#"{{"to":{text}}}"#)).unwrap().to.unwrap();
    assert_eq!(to("[1,2,3]"), Targets::One(a));
    assert_eq!(to(r#"{"x":1,"y":2,"z":3}"#), Targets::One(a));
    assert_eq!(to(r#"[{"x":1,"y":2,"z":3},[4,5,6]]"#), Targets::Many(vec![a, b]));
}

#[test]
fn an_error_names_its_place_and_its_value() {
    let cases = [
        (r#"{"list":[{},{"maxTiles":1.5}]}"#, "list[1].maxTiles is 1.5, but must be a whole number"),
        (r#"{"maxTiles":-1}"#, "maxTiles is -1, but must be from 0 to 4294967295"),
        (r#"{"canjump":null}"#, "canjump is not a known field; the nearest is canJump"),
        (r#"{"canJump":"no"}"#, r#"canJump is "no", but must be true or false"#),
        (r#"{"at":[1,2,3,4]}"#, "at is a list of 4, but must be [x, y, z]"),
        (r#"{"at":{"x":1,"y":2}}"#, "at.z is missing"),
        (r#"{"to":[[1,2,3],[1,null,3]]}"#, "to[1][1] is null, but must be a number"),
        (r#"{"to":[]}"#, "to is a list of 0"),
        (r#"{"map":{"a":1,"a":2}}"#, "map.a is given twice"),
        ("[400,true]", "the body is a list, but must be an object"),
        (
            "// a note\r\n{}",
            r#"the body is not valid JSON: expected value at line 1 column 1, where it reads "// a note""#,
        ),
        (
            "{\n \"at\": [NaN]}",
            r#"the body is not valid JSON: expected value at line 2 column 9, where it reads "NaN]}""#,
        ),
        ("{} {}", "the body is not valid JSON: trailing characters"),
    ];
    for (body, wanted) in cases {
        let said = json(body).unwrap_err();
        assert!(said.starts_with(wanted), "{body}: {said}");
    }
    assert!(json("[".repeat(100_000)).unwrap_err().contains("nests deeper than 32"));
    assert!(json(format!(r#"{{"{}":1}}"#, "é".repeat(100_000))).unwrap_err().len() < 400);
}

#[test]
fn message_pack_and_utf16_read_as_json_does() {
    let body =
        json!({"maxTiles": 70_000.0, "name": "é", "at": [1, -2.5, 3], "list": [{"map": []}], "to": null});
    let wanted = json(body.to_string());
    assert!(wanted.is_ok());
    let packed = rmp_serde::to_vec(&body).unwrap();
    assert_eq!(read(&packed, Format::MessagePack), wanted);
    assert!((1..packed.len()).all(|end| read(&packed[..end], Format::MessagePack).is_err()));
    assert!(json(&packed).unwrap_err().contains("application/msgpack"));
    let wide: Vec<u8> = format!("\u{feff}{body}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(json(wide), wanted);
}

#[test]
fn a_declared_length_reserves_no_memory() {
    for tag in [0xDD, 0xDF, 0xDB, 0xC6] {
        assert!(read([tag, 0xFF, 0xFF, 0xFF, 0xFF], Format::MessagePack).is_err());
    }
}
