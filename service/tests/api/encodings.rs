//! The ways in which a request may be written.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};
use serde_json::{Value, json};

use crate::server::{Server, trip};

fn all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn message_pack_answers_as_json_does() {
    let server = Server::with_floor(&[]);
    server.post("compute", trip()).ok();
    let wanted = server.post("compute", trip()).ok();
    let packed = || {
        server
            .request("POST", "compute")
            .header("content-type", "application/msgpack")
            .body(rmp_serde::to_vec(&trip()).unwrap())
    };
    let asked_for = server.request("POST", "compute").header("accept", "application/msgpack").json(&trip());
    for answer in [packed().send(), asked_for.send()] {
        assert_eq!(answer.header("content-type"), Some("application/msgpack"));
        assert_eq!(rmp_serde::from_slice::<Value>(&answer.body).unwrap(), wanted);
    }
    assert_eq!(packed().header("accept", "application/json").send().ok(), wanted);
}

#[test]
fn compressed_bodies_are_read_within_the_limit() {
    let server = Server::with_floor(&["--max-body", "1MiB"]);
    let send = |encoding: &str, body: Vec<u8>| {
        server.request("POST", "find").header("content-encoding", encoding).body(body).send()
    };
    let level = Compression::fast();
    for padding in [0, 200_000] {
        let plain = format!("{}{}", " ".repeat(padding), trip()).into_bytes();
        assert_eq!(send("gzip", all(GzEncoder::new(&plain[..], level))).ok()["status"], "success");
        assert_eq!(send("deflate", all(ZlibEncoder::new(&plain[..], level))).ok()["status"], "success");
        assert_eq!(send("Deflate", all(DeflateEncoder::new(&plain[..], level))).ok()["status"], "success");
    }
    send("gzip", all(GzEncoder::new(&vec![b' '; 2 << 20][..], level))).refused(
        413,
        "bodyTooLarge",
        "1048576",
    );
    send("gzip", trip().to_string().into()).refused(400, "malformedBody", "gzip");
    send("br", trip().to_string().into()).refused(415, "unsupportedEncoding", "br");
    assert_eq!(server.metric("voxnav_buffered_bytes"), 0.0);
}

#[test]
fn a_body_may_come_in_chunks() {
    let server = Server::with_floor(&[]);
    let mut pending = server.request("POST", "find").header("transfer-encoding", "chunked").begin();
    for piece in trip().to_string().as_bytes().chunks(7).chain([&[][..]]) {
        pending
            .0
            .get_mut()
            .write_all(&[format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat())
            .unwrap();
    }
    assert_eq!(pending.answer().ok()["status"], "success");
}

#[test]
fn a_chunk_may_be_its_anvil_nbt() {
    let text = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let tag =
        |kind: u8, name: &str, payload: &[&[u8]]| [&[kind][..], &text(name), &payload.concat()].concat();
    let list_of_one = [10, 0, 0, 0, 1];
    let palette = tag(9, "palette", &[&list_of_one, &tag(8, "Name", &[&text("minecraft:stone")]), &[0]]);
    let sections = tag(
        9,
        "sections",
        &[&list_of_one, &tag(1, "Y", &[&[0]]), &tag(10, "block_states", &[&palette, &[0]]), &[0]],
    );
    let version = tag(3, "DataVersion", &[&3465_i32.to_be_bytes()]);
    let nbt = tag(10, "", &[&version, &tag(8, "Status", &[&text("minecraft:full")]), &sections, &[0]]);

    let server = Server::with_floor(&[]);
    let send = |body: &[u8]| {
        server
            .request("PUT", "chunks/2/0?tag=a%20b")
            .header("content-type", "application/x-nbt")
            .body(body)
            .send()
    };
    send(&nbt[..nbt.len() - 9]).refused(400, "invalidValue", "nbt");
    send(&nbt).ok();
    assert_eq!(
        server.post("nearest", json!({"position": [40, 17, 8]})).ok()["point"],
        json!([40.0, 16.0, 8.0])
    );
    assert_eq!(server.get("chunks").ok()["chunks"][1], json!({"x": 2, "z": 0, "tag": "a b"}));
}

#[test]
fn a_wrong_address_says_what_is_right() {
    let server = Server::with_floor(&[]);
    server.post("isreachable", trip()).refused(404, "noSuchRoute", "/v1/worlds/{world}/isReachable");
    server.get("find").refused(405, "methodNotAllowed", "POST");
    assert_eq!(server.get("find").header("allow"), Some("POST"));
    server.get("events?afer=3").refused(400, "unknownField", "the nearest is after");
    server.get("events?after=-1").refused(400, "invalidValue", "after");
    server.get("/v1/worlds/w?_method=DELETE").refused(400, "invalidValue", "_method");
    server.post("/v1/worlds/w?_method=PATCH", json!({})).refused(400, "invalidValue", "PATCH");
    server.get("/v1/worlds/%FF").refused(400, "invalidValue", "UTF-8");
    assert_eq!(server.post("/v1/worlds/w?_method=PUT", json!([])).ok()["revision"], 3);
}
