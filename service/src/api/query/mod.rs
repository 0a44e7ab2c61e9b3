//! Queries. Each is one [`Query`] variant, run by the one function that its route, /batch and the CLI share.
//!
//! To add one, implement [`QueryEndpoint`] in a new file and list it in `queries!` below.

pub mod explain;
pub mod kept_paths;
pub mod occlusion;
pub mod paths;
pub mod placement;
pub mod points;
pub mod rays;
pub mod run;
pub mod schedule;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use utoipa::ToSchema;

use self::explain::Explain;
use self::kept_paths::{CheckKept, ComputeKept};
use self::paths::{Compute, trip};
use self::run::{Answered, NoAnswer, RunContext};
use super::freshness::Freshness;
use crate::error::Problem;
use crate::http::openapi::{Schemas, schema};
use crate::http::route::Route;
use crate::wire::decode_error::{DecodeError, excerpt, nearest_name};
use crate::wire::document::Value;
use crate::wire::options::OptionsBody;

/// The fields of a batch's member that are not its query's own.
const READ_BY_THE_BATCH: &[&str] = &["op", "path", "minRevision", "epoch"];

/// A query's body, and how to answer it.
pub trait QueryEndpoint: DeserializeOwned + ToSchema + Into<Query> + Send + Sync + 'static {
    /// The last part of its route, and its `op` in a batch.
    const OP: &str;
    /// One line for the OpenAPI document.
    const SUMMARY: &str;
    type Answer: Serialize + ToSchema;

    fn options(&self) -> &OptionsBody;

    /// This may run twice: on the HTTP worker first, and again elsewhere if `finder` says that it is not quick.
    fn answer(
        &self,
        finder: &mut navmesh_query::Pathfinder,
        context: &RunContext,
    ) -> Result<Self::Answer, NoAnswer>;

    /// The waypoints in an answer, which count towards a batch's limit.
    fn waypoints(_: &Self::Answer) -> usize {
        0
    }

    /// The tiles that were built for an answer, but not by the pathfinder that it was given.
    fn other_tiles(_: &Self::Answer) -> usize {
        0
    }
}

macro_rules! queries {
    ($($module:ident::$name:ident,)*) => {
        pub enum Query {
            $($name($module::$name),)*
            /// `compute` on the kept path with this id.
            ComputeKept(String, ComputeKept),
            /// `checkOcclusion` on the kept path with this id.
            CheckKept(String, CheckKept),
        }

        #[derive(Serialize)]
        #[serde(untagged)]
        #[allow(clippy::large_enum_variant, reason = "an answer lives only until it is encoded")]
        pub enum Answer { $($name(<$module::$name as QueryEndpoint>::Answer),)* }

        $(impl From<$module::$name> for Query {
            fn from(body: $module::$name) -> Self {
                Self::$name(body)
            }
        })*

        const OPS: &[&str] = &[$($module::$name::OP,)*];

        /// A route for each query.
        pub fn routes() -> Vec<Route> {
            vec![$(run::route::<$module::$name>(),)*]
        }

        impl Query {
            pub fn op(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => $module::$name::OP,)*
                    Self::ComputeKept(..) => Compute::OP,
                    Self::CheckKept(..) => occlusion::CheckOcclusion::OP,
                }
            }

            fn named(op: &str, body: Value) -> Option<Result<Self, DecodeError>> {
                $(if op == $module::$name::OP {
                    return Some(body.read(READ_BY_THE_BATCH).map(Self::$name));
                })*
                None
            }

            fn dispatch(&self, context: &RunContext) -> Result<Answered<Answer>, NoAnswer> {
                Ok(match self {
                    $(Self::$name(body) => {
                        let options = body.options().resolve(context.server_limits)?;
                        let answered = context.with_pathfinder(&options, |finder| body.answer(finder, context))?;
                        answered.add_tiles_built($module::$name::other_tiles).map(Answer::$name)
                    })*
                    Self::ComputeKept(id, trip) => trip.run(id, context)?.map(Answer::Compute),
                    Self::CheckKept(id, check) => check.run(id, context)?.map(Answer::CheckOcclusion),
                })
            }
        }

        impl Answer {
            pub fn waypoints(&self) -> usize {
                match self { $(Self::$name(answer) => $module::$name::waypoints(answer),)* }
            }
        }

        schema!(Query, json!({
            "description": "A query route's body, with the route's name as `op`.",
            "anyOf": [
                $(batch_member_schema::<$module::$name>($module::$name::OP, false),)*
                batch_member_schema::<ComputeKept>(Compute::OP, true),
                batch_member_schema::<CheckKept>(occlusion::CheckOcclusion::OP, true),
            ],
        }));
        schema!(Answer, json!({"anyOf": [$(Schemas::reference::<Answered<<$module::$name as QueryEndpoint>::Answer>>(),)*]}));
    };
}

queries! {
    paths::Find,
    paths::Compute,
    paths::IsReachable,
    points::RandomPointNear,
    points::Nearest,
    occlusion::CheckOcclusion,
    rays::Raycast,
    rays::LineOfSight,
    explain::Explain,
    placement::Snap,
    placement::LandingPad,
    placement::Terrain,
    schedule::Schedule,
}

impl Query {
    /// Reads a member of a batch.
    pub fn from_batch(body: Value) -> Result<Self, DecodeError> {
        let op = match body.field("op") {
            Some(Value::Text(op)) => op,
            None if !matches!(body, Value::Map(_)) => return Err(body.wrong_type("an object")),
            None | Some(Value::Null) => return Err(DecodeError::missing("op")),
            Some(other) => return Err(other.wrong_type("a query's name").in_field("op")),
        };
        match body.field("path") {
            None | Some(Value::Null) => Self::named(op, body).unwrap_or_else(|| {
                let nearest = nearest_name(op, OPS.iter().copied()).unwrap_or_default();
                let allowed = format!("a query's name; the nearest is {nearest} (known: {})", OPS.join(", "));
                Err(DecodeError::wrong(excerpt(op), allowed).in_field("op"))
            }),
            Some(Value::Text(id)) if op == Compute::OP => {
                Ok(Self::ComputeKept(id.into(), body.read(READ_BY_THE_BATCH)?))
            }
            Some(Value::Text(id)) if op == occlusion::CheckOcclusion::OP => {
                Ok(Self::CheckKept(id.into(), body.read(READ_BY_THE_BATCH)?))
            }
            Some(other) => {
                Err(other.wrong_type("a kept path's id, in compute or checkOcclusion").in_field("path"))
            }
        }
    }

    /// The id of the kept path that it acts on.
    pub fn kept_path(&self) -> Option<&str> {
        match self {
            Self::ComputeKept(id, _) | Self::CheckKept(id, _) => Some(id),
            _ => None,
        }
    }

    /// Whether it changes a kept path, so that its caller must get the answer.
    pub fn is_change(&self) -> bool {
        matches!(self, Self::ComputeKept(..))
    }

    pub fn run(&self, context: &RunContext) -> Result<Answered<Answer>, NoAnswer> {
        Problem::catch_panic(|| Ok(self.dispatch(context)))?
    }
}

/// A body's schema, with the fields that a batch adds.
fn batch_member_schema<T: ToSchema>(op: &str, on_path: bool) -> serde_json::Value {
    let mut schema = json!(Freshness::added_to(T::schema()));
    let mut required = schema["required"].as_array().cloned().unwrap_or_default();
    for (name, field) in
        [("op", json!({"type": "string", "enum": [op]})), ("path", json!({"type": "string"}))]
            .into_iter()
            .take(1 + usize::from(on_path))
    {
        schema["properties"][name] = field;
        required.push(name.into());
    }
    schema["required"] = required.into();
    schema
}
