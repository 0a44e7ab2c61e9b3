//! Spawn files that are tables, as spreadsheets and people save them.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::entry::{Coordinate, Entry};
use super::fields::{axes_among, name_among};

const DELIMITERS: [u8; 5] = *b",;\t| ";
const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "grand total", "sum"];
/// How many rows of titles and notes may stand above the header.
const PREAMBLE: usize = 100;

/// What the header says of the rows below it.
struct Columns {
    count: usize,
    axes: [usize; 3],
    name: Option<usize>,
}

/// Tries each delimiter, until one gives a header: a row that names x, y and z.
pub fn read(text: &str) -> Result<Vec<Entry>, String> {
    for delimiter in DELIMITERS {
        for (line, header) in rows(text, delimiter).take(PREAMBLE) {
            let fields: Vec<&str> = header.iter().collect();
            if let [Some(x), Some(y), Some(z)] =
                axes_among(&fields).map_err(|why| format!("line {line}: {why}"))?
            {
                let body = rows(text, delimiter).filter(|(at, row)| *at > line && !row.iter().eq(&header));
                let columns = Columns { count: header.len(), axes: [x, y, z], name: name_among(&fields) };
                let entries = body.filter(|(_, row)| columns.is_entry(row));
                return Ok(entries.map(|(line, row)| columns.entry(line, &row)).collect());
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

impl Columns {
    /// False for an empty row, a rule, a comment, a total, or a note in one cell.
    fn is_entry(&self, row: &StringRecord) -> bool {
        let first = row.get(0).unwrap_or_default();
        let has_digit =
            |at: usize| row.get(at).is_some_and(|cell| cell.contains(|c: char| c.is_ascii_digit()));
        let is_empty_or_rule = row.iter().all(|cell| cell.chars().all(|letter| "-=:+".contains(letter)));
        // `#12,0,64,0` is an entry whose name starts with `#`.
        let is_comment = first.starts_with("# ")
            || first.starts_with("//")
            || first.starts_with('#') && !self.axes.into_iter().all(has_digit);
        let is_total = row.iter().any(|cell| TOTALS.contains(&&*cell.trim_end_matches(':').to_lowercase()));
        // A lone cell may also be an entry that lacks its other cells or has another delimiter. That is reported.
        let is_lone_coordinate = row.len() >= self.count && self.axes.contains(&0) && has_digit(0);
        let is_note = row.iter().skip(1).all(str::is_empty)
            && (row.len() == 1 || first.contains(' '))
            && !is_lone_coordinate
            && !first.contains([',', ';', '\t', '\n']);
        !(is_empty_or_rule || is_comment || is_total || is_note)
    }

    fn entry(&self, line: usize, row: &StringRecord) -> Entry {
        let cell = |at: usize| row.get(at).unwrap_or_default().to_owned();
        // With more cells than the header has, a stray delimiter may have shifted the columns.
        let is_shifted = row.iter().skip(self.count).any(|cell| !cell.is_empty());
        let coordinate = |at| match is_shifted {
            true => Coordinate::Text(format!("one of {} cells under a header of {}", row.len(), self.count)),
            false => Coordinate::Text(cell(at)),
        };
        Entry {
            place: format!("line {line}"),
            name: self.name.map(cell).filter(|name| !name.is_empty()),
            coordinates: self.axes.map(coordinate),
        }
    }
}
