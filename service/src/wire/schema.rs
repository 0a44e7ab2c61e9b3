//! JSON Schemas of the types on the wire, for the OpenAPI document.
//!
//! Most types derive `ToSchema`, and their doc comments then become the document's descriptions.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use utoipa::ToSchema;

/// Gives a type with a hand-written `Deserialize` its schema, as JSON. What that refers to must be part of
/// some route's types.
macro_rules! schema {
    ($type:ty, $json:expr) => {
        impl utoipa::PartialSchema for $type {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                serde_json::from_value($json).expect("the snapshot test reads this schema")
            }
        }

        impl utoipa::ToSchema for $type {
            fn name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }
        }
    };
}
pub(crate) use schema;

/// The schemas that operations refer to, by name.
#[derive(Default)]
pub struct Schemas(pub BTreeMap<String, Value>);

impl Schemas {
    /// The `$ref` to a type that is registered elsewhere.
    pub fn reference<T: ToSchema>() -> Value {
        json!({"$ref": format!("#/components/schemas/{}", T::name())})
    }

    /// Registers a type's schema and those that it uses, and gives the `$ref` to it.
    pub fn refer<T: ToSchema>(&mut self) -> Value {
        let mut found = vec![(T::name().into_owned(), T::schema())];
        T::schemas(&mut found);
        for (name, schema) in found {
            let schema = json!(schema);
            debug_assert!(
                self.0.get(&name).is_none_or(|known| *known == schema),
                "two types are named {name}"
            );
            self.0.insert(name, schema);
        }
        Self::reference::<T>()
    }
}
