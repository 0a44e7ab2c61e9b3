//! A route: a handler and its OpenAPI operation, both made from the same types so that they cannot disagree.
//!
//! A route is built as `Route::post(path, id, summary)`, then any modifiers, then `with_body`, `to` or `raw`.

use std::pin::Pin;

use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::MethodFilter;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::call::{Call, Reply};
use crate::error::Problem;
use crate::wire::FromValue;
use crate::wire::schema::Schemas;

type ResponseFuture = Pin<Box<dyn Future<Output = Result<Response, Problem>> + Send>>;
/// Registers a type's schemas, and gives the one that refers to it.
pub(super) type Describe = fn(&mut Schemas) -> Value;

/// All about a route but its handler.
pub struct Operation {
    pub(super) method: &'static str,
    pub(super) filter: MethodFilter,
    pub(super) path: &'static str,
    pub(super) id: &'static str,
    pub(super) summary: &'static str,
    pub(super) parameters: Vec<Parameter>,
    pub(super) status: StatusCode,
    pub(super) may_wait: bool,
    pub(super) is_private: bool,
    /// The schemas of the JSON body and answer.
    pub(super) takes: Option<Describe>,
    pub(super) answers: Option<Describe>,
    /// Other media types of the body and the answer.
    pub(super) also_takes: Option<&'static str>,
    pub(super) also_answers: Option<&'static str>,
}

/// A parameter of the query string.
pub(super) struct Parameter {
    pub name: &'static str,
    pub schema: Value,
    pub description: &'static str,
}

/// `S` is the application's state.
pub struct Route<S: 'static> {
    pub(super) operation: Operation,
    pub(super) handler: Box<dyn Fn(Call<S>) -> ResponseFuture + Send + Sync>,
}

macro_rules! methods {
    ($($name:ident $method:ident,)*) => {$(
        /// Starts a route. A path without a leading `/`, the empty one too, is under `/v1/worlds/{world}`.
        pub fn $name(path: &'static str, id: &'static str, summary: &'static str) -> Operation {
            Operation::new(stringify!($method), MethodFilter::$method, path, id, summary)
        }
    )*};
}

impl<S> Route<S> {
    methods! { get GET, post POST, put PUT, delete DELETE, }
}

impl Operation {
    fn new(
        method: &'static str,
        filter: MethodFilter,
        path: &'static str,
        id: &'static str,
        summary: &'static str,
    ) -> Self {
        Self {
            method,
            filter,
            path: match path {
                "" => "/v1/worlds/{world}",
                _ if path.starts_with('/') => path,
                _ => format!("/v1/worlds/{{world}}/{path}").leak(),
            },
            id,
            summary,
            parameters: Vec::new(),
            status: StatusCode::OK,
            may_wait: false,
            is_private: false,
            takes: None,
            answers: None,
            also_takes: None,
            also_answers: None,
        }
    }

    /// Declares a whole number in the query string. Under `/v1`, a parameter that is not declared is refused.
    pub fn number(mut self, name: &'static str, description: &'static str) -> Self {
        self.parameters.push(Parameter {
            name,
            schema: json!({"type": "integer", "minimum": 0}),
            description,
        });
        self
    }

    /// Declares a string in the query string.
    pub fn text(mut self, name: &'static str, description: &'static str) -> Self {
        self.parameters.push(Parameter { name, schema: json!({"type": "string"}), description });
        self
    }

    /// Success is 201.
    pub fn creates(self) -> Self {
        Self { status: StatusCode::CREATED, ..self }
    }

    /// Taking long is its job, so it stays out of the slow-query log.
    pub fn may_wait(self) -> Self {
        Self { may_wait: true, ..self }
    }

    /// Only the pages in this binary call it, so it stays out of the OpenAPI document and may change.
    pub fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    /// Documents a body that the handler reads itself: a `B`, or bytes of another media type.
    pub fn reads<B: ToSchema>(self, or_media_type: &'static str) -> Self {
        Self { takes: Some(Schemas::refer::<B>), also_takes: Some(or_media_type), ..self }
    }

    /// Documents a body that the handler reads with [`Call::read`].
    pub fn takes<B: ToSchema>(self) -> Self {
        Self { takes: Some(Schemas::refer::<B>), ..self }
    }

    /// Documents another media type of the answer.
    pub fn or_answers(self, media_type: &'static str) -> Self {
        Self { also_answers: Some(media_type), ..self }
    }

    /// Ends a route whose handler takes a body.
    pub fn with_body<S: Sync, B, A, F>(self, handler: fn(Call<S>, B) -> F) -> Route<S>
    where
        B: FromValue + ToSchema + Send + 'static,
        A: ToSchema,
        F: Future<Output = Result<Reply<A>, Problem>> + Send + 'static,
    {
        self.takes::<B>().to(move |mut call: Call<S>| async move {
            let body = call.read().await?;
            handler(call, body).await
        })
    }

    /// Ends a route whose handler takes no body, or reads it itself.
    pub fn to<S, A, F>(self, handler: impl Fn(Call<S>) -> F + Send + Sync + 'static) -> Route<S>
    where
        A: ToSchema,
        F: Future<Output = Result<Reply<A>, Problem>> + Send + 'static,
    {
        let status = self.status;
        Self { answers: Some(Schemas::refer::<A>), ..self }.route(move |call| {
            let reply = handler(call);
            async move { Ok(reply.await?.into_response(status)) }
        })
    }

    /// Ends a route that answers with a file or text.
    pub fn raw<S, F>(self, media_type: &'static str, handler: fn(Call<S>) -> F) -> Route<S>
    where
        F: Future<Output = Result<Response, Problem>> + Send + 'static,
    {
        self.or_answers(media_type).route(handler)
    }

    fn route<S, F>(self, handler: impl Fn(Call<S>) -> F + Send + Sync + 'static) -> Route<S>
    where
        F: Future<Output = Result<Response, Problem>> + Send + 'static,
    {
        Route { operation: self, handler: Box::new(move |call| Box::pin(handler(call))) }
    }
}
