//! The queries. Each is one [`Query`] variant, and its route, `/batch` and the command line all answer it
//! through [`Query::run`].
//!
//! To add one, implement [`QueryEndpoint`] and list the type in `queries!` below, which gives it its route,
//! its `op` in a batch and its schema. An endpoint that is not listed fails to compile, since the trait needs
//! the `Into<Query>` that the list provides.

pub mod blocks;
pub mod explain;
pub mod kept_paths;
pub mod occlusion;
pub mod paths;
pub mod placement;
pub mod points;
pub mod rays;
pub mod run;
pub mod schedule;
pub mod tactics;
pub mod warnings;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use utoipa::ToSchema;

use self::kept_paths::{CheckKept, ComputeKept};
use self::paths::Compute;
use self::run::{Answered, NoAnswer, RunContext};
use super::call::Route;
use super::freshness::Freshness;
use crate::error::Problem;
use crate::wire::decode_error::DecodeError;
use crate::wire::document::Value;
use crate::wire::options::OptionsBody;
use crate::wire::schema::{Schemas, schema};

/// The fields of a batch's member that are not its query's own.
const READ_BY_THE_BATCH: &[&str] = &["op", "path", "minRevision", "epoch"];

/// What `op` must be, for an error.
const OP_NAMES: &str = "a query's name";

/// A query's body, and how to answer it.
pub trait QueryEndpoint: DeserializeOwned + ToSchema + Into<Query> + Send + Sync + 'static {
    /// The last part of its route, and its `op` in a batch.
    const OP: &str;
    /// One line for the OpenAPI document.
    const SUMMARY: &str;
    type Answer: Serialize + ToSchema;

    fn options(&self) -> &OptionsBody;

    /// This may run twice. It is first tried on the HTTP worker, with a `finder` that builds no tile and
    /// searches only briefly. If that gives [`NoAnswer::NotQuick`], it runs again in a work queue.
    fn answer(
        &self,
        finder: &mut navmesh_query::Pathfinder,
        context: &RunContext,
    ) -> Result<Self::Answer, NoAnswer>;

    /// The waypoints in an answer, or its costs or blocks, which count towards a batch's limit.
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

            /// The id of the kept path that it acts on.
            pub fn kept_path(&self) -> Option<&str> {
                match self {
                    $(Self::$name(_))|* => None,
                    Self::ComputeKept(id, _) | Self::CheckKept(id, _) => Some(id),
                }
            }

            /// Whether it changes a kept path, so that its caller must get the answer.
            pub fn is_change(&self) -> bool {
                match self {
                    $(Self::$name(_))|* | Self::CheckKept(..) => false,
                    Self::ComputeKept(..) => true,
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
                    Self::ComputeKept(id, compute) => compute.run(id, context)?.map(Answer::Compute),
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
                $(batch_member_schema::<$module::$name>($module::$name::OP),)*
                kept_member_schema::<ComputeKept>(Compute::OP),
                kept_member_schema::<CheckKept>(occlusion::CheckOcclusion::OP),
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
    tactics::Distances,
    tactics::Cover,
    blocks::Blocks,
}

impl Query {
    /// Reads a member of a batch.
    pub fn from_batch(body: Value) -> Result<Self, DecodeError> {
        let op = body.op(OP_NAMES)?;
        match body.field("path") {
            None | Some(Value::Null) => {
                Self::named(op, body).unwrap_or_else(|| Err(DecodeError::unknown_op(op, OP_NAMES, OPS)))
            }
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

    /// Answers the query on this thread.
    pub fn run(&self, context: &RunContext) -> Result<Answered<Answer>, NoAnswer> {
        Problem::catch_panic(|| Ok(self.dispatch(context)))?
    }
}

/// A body's schema, with the fields that a batch adds.
fn batch_member_schema<T: ToSchema>(op: &str) -> serde_json::Value {
    let schema = json!(Freshness::added_to(T::schema()));
    with_required(schema, "op", json!({"type": "string", "enum": [op]}))
}

/// The same for a query on a kept path.
fn kept_member_schema<T: ToSchema>(op: &str) -> serde_json::Value {
    with_required(batch_member_schema::<T>(op), "path", json!({"type": "string"}))
}

fn with_required(mut schema: serde_json::Value, name: &str, field: serde_json::Value) -> serde_json::Value {
    let mut required = schema["required"].as_array().cloned().unwrap_or_default();
    required.push(name.into());
    schema["required"] = required.into();
    schema["properties"][name] = field;
    schema
}
