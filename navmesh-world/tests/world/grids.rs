//! Moving AI maps.

use crate::{assert_says, name_at, open_bytes};

const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.@GT\nSWO.\n";
const VOXELS: &str = "voxel 4 5 20\n1 2 3\n3 4 19\n";

/// A text as editors and systems save it.
fn forms(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "\r\r\n"),
        text.replace('\n', " \t\n"),
        text.replace(' ', "\t"),
        format!("\u{feff}{text}"),
        format!("\n\n{text}\n\n"),
    ];
    let wide = [u16::to_le_bytes, u16::to_be_bytes]
        .map(|bytes| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect());
    texts.map(String::into_bytes).into_iter().chain(wide).collect()
}

#[test]
fn a_map_is_a_floor_with_walls_three_high() {
    for form in forms(MAP) {
        let world = open_bytes(&form).unwrap();
        let height = |x, z| (0..9).take_while(|&y| name_at(&world, [x, y, z]) == "stone").count();
        let heights = [0, 1, 2].map(|z| [0, 1, 2, 3, 4].map(|x| height(x, z)));
        assert_eq!(heights, [[1, 4, 1, 4, 0], [1, 4, 4, 1, 0], [0; 5]], "{}", form.escape_ascii());
    }
}

#[test]
fn a_voxel_maps_lines_are_x_y_z() {
    for form in forms(VOXELS) {
        let world = open_bytes(&form).unwrap();
        assert_eq!(
            [[1, 2, 3], [3, 4, 19], [1, 3, 2]].map(|at| name_at(&world, at)),
            ["stone", "stone", "air"]
        );
    }
}

#[test]
fn faults_name_their_line() {
    let cases = [
        (MAP.replace("SWO.", "SWO"), "line 6 has 3 cells"),
        (MAP.replace("SWO.\n", ""), "it has 1 rows"),
        (format!("{MAP}....\n"), "line 7 is one row more"),
        (MAP.replace('@', "#").replace('\n', "\r\n"), "line 5, column 2"),
        (MAP.replace("width 4\n", ""), "lacks a height or a width"),
        (MAP.replace("width 4", "width -4"), "line 3"),
        (MAP.replace("2\nwidth 4", "9999999\nwidth 9999999"), "268435456"),
        (format!("{VOXELS}1 2\n"), "line 4"),
        (format!("{VOXELS}4 0 0\n"), "line 4: the block at [4, 0, 0] is outside"),
        ("voxel 1 2".into(), "three sizes"),
    ];
    for (text, cause) in cases {
        assert_says(open_bytes(text.as_bytes()).unwrap_err(), &[cause]);
    }
}

#[test]
fn scattered_voxels_cannot_exhaust_memory() {
    let lines = (0..140_000).map(|section| format!("{} 0 0\n", section * 16));
    let text: String = ["voxel 9999999 1 1\n".to_owned()].into_iter().chain(lines).collect();
    assert_says(open_bytes(text.as_bytes()).unwrap_err(), &["131072 sections"]);
}
