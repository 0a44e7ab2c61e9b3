//! The error for a body that parses but does not fit its request type. It names the field, as in `edits[3].at
//! is missing`.

use std::fmt;

use serde::de::{self, Expected, Unexpected};

use crate::error::{Code, Problem, excerpt, nearest_name, shortened};

/// Boxed, so that the deserializer's many `Result`s stay small.
#[derive(Debug)]
pub struct DecodeError(Box<Details>);

#[derive(Debug)]
struct Details {
    code: Code,
    /// Such as `.edits[3].at`; grows to the left as the error leaves each level.
    path: String,
    /// The rest of a sentence whose subject is the field.
    complaint: String,
}

impl DecodeError {
    fn new(code: Code, complaint: String) -> Self {
        Self(Box::new(Details { code, path: String::new(), complaint }))
    }

    /// Reads "FIELD is `found`, but must be `wanted`".
    pub fn wrong(found: impl fmt::Display, wanted: impl ToString) -> Self {
        Self::new(Code::InvalidValue, format!("is {found}, but must be {}", wanted.to_string()))
    }

    pub fn unknown<'a>(field: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let complaint = match known[..] {
            [] => "is not a known field; there are none here".into(),
            _ => format!("is not a known field{}", choices(field, &known)),
        };
        Self::new(Code::UnknownField, complaint).in_field(field)
    }

    /// For an `op` that is none of `known`. `wanted` says what it should name.
    pub fn unknown_op(op: &str, wanted: &str, known: &[&str]) -> Self {
        Self::wrong(excerpt(op), format_args!("{wanted}{}", choices(op, known))).in_field("op")
    }

    pub fn missing(field: &str) -> Self {
        Self::new(Code::MissingField, "is missing".into()).in_field(field)
    }

    pub fn repeated(field: &str) -> Self {
        Self::new(Code::InvalidValue, "is given twice".into()).in_field(field)
    }

    /// Places the error under an object's field.
    pub fn in_field(mut self, name: &str) -> Self {
        self.0.path.insert_str(0, &format!(".{}", shortened(name)));
        self
    }

    /// Places the error under a list's item.
    pub fn in_item(mut self, index: usize) -> Self {
        self.0.path.insert_str(0, &format!("[{index}]"));
        self
    }
}

/// The end of a complaint about a name: the nearest known one, if any is near, and then all.
fn choices(name: &str, known: &[&str]) -> String {
    let nearest = nearest_name(name, known.iter().copied()).map(|name| format!("; the nearest is {name}"));
    format!("{} (known: {})", nearest.unwrap_or_default(), known.join(", "))
}

impl fmt::Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Details { path, complaint, .. } = &*self.0;
        match path.strip_prefix('.') {
            Some(field) => write!(formatter, "{field} {complaint}"),
            None => write!(formatter, "the body{path} {complaint}"),
        }
    }
}

impl std::error::Error for DecodeError {}

impl From<DecodeError> for Problem {
    fn from(error: DecodeError) -> Self {
        Self::new(error.0.code, error.to_string())
    }
}

impl de::Error for DecodeError {
    /// The message follows the field's name, so it starts with a verb.
    fn custom<T: fmt::Display>(complaint: T) -> Self {
        Self::new(Code::InvalidValue, complaint.to_string())
    }

    fn invalid_type(found: Unexpected, wanted: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Unit => "null".into(),
            Unexpected::Bool(value) => value.to_string(),
            Unexpected::Unsigned(value) => value.to_string(),
            Unexpected::Signed(value) => value.to_string(),
            Unexpected::Float(value) => format!("{value:?}"),
            Unexpected::Str(text) => excerpt(text),
            Unexpected::Seq => "a list".into(),
            Unexpected::Map => "an object".into(),
            other => other.to_string(),
        };
        Self::wrong(found, wanted)
    }

    fn invalid_value(found: Unexpected, wanted: &dyn Expected) -> Self {
        Self::invalid_type(found, wanted)
    }

    fn invalid_length(length: usize, wanted: &dyn Expected) -> Self {
        Self::wrong(format_args!("a list of {length}"), wanted)
    }

    fn unknown_variant(found: &str, known: &'static [&'static str]) -> Self {
        Self::wrong(excerpt(found), format_args!("one of {}", known.join(", ")))
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::unknown(field, known.iter().copied())
    }

    fn missing_field(field: &'static str) -> Self {
        Self::missing(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::repeated(field)
    }
}
