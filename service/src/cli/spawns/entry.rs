//! One entry of a spawn file, before its numbers are read.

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
