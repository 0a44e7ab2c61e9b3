//! Spawn files that are tables, as spreadsheets and people save them.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::entries::{Coordinate, Entry, axes_among, name_among};

const DELIMITERS: [u8; 5] = *b",;\t| ";
const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "grand total", "sum"];
/// How many rows of titles and notes may stand above the header.
const PREAMBLE: usize = 100;

pub fn read(text: &str) -> Result<Vec<Entry>, String> {
    for delimiter in DELIMITERS {
        for (line, header) in rows(text, delimiter).take(PREAMBLE) {
            let fields: Vec<&str> = header.iter().collect();
            if let [Some(x), Some(y), Some(z)] =
                axes_among(&fields).map_err(|why| format!("line {line}: {why}"))?
            {
                let body = rows(text, delimiter).filter(|(at, row)| *at > line && !row.iter().eq(&header));
                let name = name_among(&fields);
                return Ok(body
                    .filter_map(|(line, row)| entry(line, &row, header.len(), [x, y, z], name))
                    .collect());
            }
        }
    }
    Err("it is not JSON, and no row names the columns x, y and z; add such a header".into())
}

/// The rows with their line numbers.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut builder = ReaderBuilder::new();
    let reader = builder
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    reader.into_records().flatten().map(move |row| {
        // A row's position is before the empty lines that lead up to it.
        let line = row.position().map_or(0, |at| {
            at.line() as usize
                + text.as_bytes()[at.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count()
        });
        (line, if delimiter == b' ' { row.iter().filter(|field| !field.is_empty()).collect() } else { row })
    })
}

/// `None` for an empty row, a comment, a rule, a total, or a note in one cell.
fn entry(
    line: usize,
    row: &StringRecord,
    width: usize,
    axes: [usize; 3],
    name: Option<usize>,
) -> Option<Entry> {
    let cell = |at: usize| row.get(at).unwrap_or_default();
    let has_digit = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
    let is_rule = row.iter().all(|field| field.chars().all(|letter| "-=:+".contains(letter)));
    let is_note = row.iter().skip(1).all(str::is_empty)
        && (row.len() < width || !axes.contains(&0) || !has_digit(cell(0)));
    let is_comment = (cell(0).starts_with("# ") || cell(0).starts_with("//"))
        || cell(0).starts_with('#') && !axes.iter().all(|&at| has_digit(cell(at)));
    let is_total = row.iter().any(|field| TOTALS.contains(&&*field.trim_end_matches(':').to_lowercase()));
    if is_total
        || is_rule
        || is_comment
        || is_note && (row.len() == 1 || cell(0).contains(' ')) && !cell(0).contains([',', ';', '\t', '\n'])
    {
        return None;
    }
    // With more cells than the header has, a stray delimiter may have shifted the columns.
    let is_shifted = row.iter().skip(width).any(|field| !field.is_empty());
    let coordinate = |at| {
        Coordinate::Text(if is_shifted {
            format!("one of {} cells under a header of {width}", row.len())
        } else {
            cell(at).into()
        })
    };
    let name = name.map(|at| cell(at).to_owned()).filter(|name| !name.is_empty());
    Some(Entry { place: format!("line {line}"), name, coordinates: axes.map(coordinate) })
}
