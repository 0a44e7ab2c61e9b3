//! Queries. Each is one [`Query`] variant, run by the one function that its route, /batch and the CLI share.
//!
//! To add one, implement [`Question`] in a new file and list it in `questions!` below.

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
use self::kept_paths::{Check, Recompute};
use self::paths::{Compute, trip};
use self::run::{Answered, Context, Stop};
use super::freshness::Freshness;
use crate::error::Problem;
use crate::http::openapi::{Schemas, schema};
use crate::http::route::Route;
use crate::wire::decode_error::{Mistake, excerpt, nearest_name};
use crate::wire::document::Value;
use crate::wire::options::OptionsBody;

/// The fields of a batch's member that are not its query's own.
const READ_BY_THE_BATCH: &[&str] = &["op", "path", "minRevision", "epoch"];

/// A query's body, and how to answer it.
pub trait Question: DeserializeOwned + ToSchema + Into<Query> + Send + Sync + 'static {
    /// The last part of its route, and its `op` in a batch.
    const OP: &str;
    /// One line for the OpenAPI document.
    const SUMMARY: &str;
    type Answer: Serialize + ToSchema;

    fn options(&self) -> &OptionsBody;

    /// This may run twice: on the HTTP worker first, and again elsewhere if `finder` says that it is not quick.
    fn answer(&self, finder: &mut navmesh_query::Pathfinder, context: &Context)
    -> Result<Self::Answer, Stop>;

    /// The waypoints in an answer, which count towards a batch's limit.
    fn waypoints(_: &Self::Answer) -> usize {
        0
    }

    /// The tiles that were built for an answer, but not by the pathfinder that it was given.
    fn other_tiles(_: &Self::Answer) -> usize {
        0
    }
}

macro_rules! questions {
    ($($module:ident::$name:ident,)*) => {
        pub enum Query {
            $($name($module::$name),)*
            /// `compute` on the kept path with this id.
            Recompute(String, Recompute),
            /// `checkOcclusion` on the kept path with this id.
            Check(String, Check),
        }

        #[derive(Serialize)]
        #[serde(untagged)]
        #[allow(clippy::large_enum_variant, reason = "an answer lives only until it is encoded")]
        pub enum Answer { $($name(<$module::$name as Question>::Answer),)* }

        $(impl From<$module::$name> for Query {
            fn from(question: $module::$name) -> Self {
                Self::$name(question)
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
                    Self::Recompute(..) => Compute::OP,
                    Self::Check(..) => occlusion::CheckOcclusion::OP,
                }
            }

            fn named(op: &str, body: Value) -> Option<Result<Self, Mistake>> {
                $(if op == $module::$name::OP {
                    return Some(body.read(READ_BY_THE_BATCH).map(Self::$name));
                })*
                None
            }

            fn dispatch(&self, context: &Context) -> Result<Answered<Answer>, Stop> {
                Ok(match self {
                    $(Self::$name(question) => {
                        let options = question.options().resolve(context.bounds)?;
                        let answered = context.ask(&options, |finder| question.answer(finder, context))?;
                        answered.counting($module::$name::other_tiles).map(Answer::$name)
                    })*
                    Self::Recompute(id, trip) => trip.run(id, context)?.map(Answer::Compute),
                    Self::Check(id, check) => check.run(id, context)?.map(Answer::CheckOcclusion),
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
                $(in_batch::<$module::$name>($module::$name::OP, false),)*
                in_batch::<Recompute>(Compute::OP, true),
                in_batch::<Check>(occlusion::CheckOcclusion::OP, true),
            ],
        }));
        schema!(Answer, json!({"anyOf": [$(Schemas::reference::<Answered<<$module::$name as Question>::Answer>>(),)*]}));
    };
}

questions! {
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
    pub fn from_batch(body: Value) -> Result<Self, Mistake> {
        let op = match body.field("op") {
            Some(Value::Text(op)) => op,
            None if !matches!(body, Value::Map(_)) => return Err(body.is_not("an object")),
            None | Some(Value::Null) => return Err(Mistake::missing("op")),
            Some(other) => return Err(other.is_not("a query's name").in_field("op")),
        };
        match body.field("path") {
            None | Some(Value::Null) => Self::named(op, body).unwrap_or_else(|| {
                let nearest = nearest_name(op, OPS.iter().copied()).unwrap_or_default();
                let allowed = format!("a query's name; the nearest is {nearest} (known: {})", OPS.join(", "));
                Err(Mistake::wrong(excerpt(op), allowed).in_field("op"))
            }),
            Some(Value::Text(id)) if op == Compute::OP => {
                Ok(Self::Recompute(id.into(), body.read(READ_BY_THE_BATCH)?))
            }
            Some(Value::Text(id)) if op == occlusion::CheckOcclusion::OP => {
                Ok(Self::Check(id.into(), body.read(READ_BY_THE_BATCH)?))
            }
            Some(other) => {
                Err(other.is_not("a kept path's id, in compute or checkOcclusion").in_field("path"))
            }
        }
    }

    /// The id of the kept path that it acts on.
    pub fn kept_path(&self) -> Option<&str> {
        match self {
            Self::Recompute(id, _) | Self::Check(id, _) => Some(id),
            _ => None,
        }
    }

    /// Whether it changes a kept path, so that its caller must get the answer.
    pub fn is_change(&self) -> bool {
        matches!(self, Self::Recompute(..))
    }

    pub fn run(&self, context: &Context) -> Result<Answered<Answer>, Stop> {
        Problem::catching(|| Ok(self.dispatch(context)))?
    }
}

/// A body's schema, with the fields that a batch adds.
fn in_batch<T: ToSchema>(op: &str, on_path: bool) -> serde_json::Value {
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
