//! `minRevision` and `epoch`: read-your-writes consistency. With them a query demands to see a write that
//! another replica may have taken.

use std::borrow::Cow;
use std::time::Instant;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::config::ServerLimits;
use crate::error::{Code, Problem, excerpt};
use crate::wire::FromValue;
use crate::wire::decode_error::DecodeError;
use crate::wire::document::Value;
use crate::worlds::hosted::HostedWorld;

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Freshness {
    /// Waits, up to the deadline, until this server has this revision.
    min_revision: Option<u64>,
    /// Refuses with 409 unless this is the world's epoch.
    epoch: Option<String>,
}

/// A body that may also hold the fields of [`Freshness`].
pub struct WithFreshness<B>(pub B, pub Freshness);

impl Freshness {
    pub const FIELDS: &[&str] = &["minRevision", "epoch"];

    pub fn read(body: Value) -> Result<Self, DecodeError> {
        fn field<T: DeserializeOwned>(body: Value, name: &'static str) -> Result<Option<T>, DecodeError> {
            body.field(name).map_or(Ok(None), |value| value.read(&[]).map_err(|error| error.in_field(name)))
        }
        Ok(Self { min_revision: field(body, "minRevision")?, epoch: field(body, "epoch")? })
    }

    /// Adds the demand of a batch's member, since all of a batch sees one revision.
    pub fn include(&mut self, member: Value) -> Result<(), DecodeError> {
        let Self { min_revision, epoch } = Self::read(member)?;
        if let Some(epoch) = epoch
            && *self.epoch.get_or_insert_with(|| epoch.clone()) != epoch
        {
            return Err(DecodeError::wrong(excerpt(&epoch), "the same in all of a batch").in_field("epoch"));
        }
        self.min_revision = self.min_revision.max(min_revision);
        Ok(())
    }

    /// An object's schema, with these fields added.
    pub fn added_to(schema: RefOr<Schema>) -> RefOr<Schema> {
        let mut schema = json!(schema);
        let own = json!(Self::schema());
        for &name in Self::FIELDS {
            schema["properties"][name] = own["properties"][name].clone();
        }
        serde_json::from_value(schema).expect("the snapshot test reads this schema")
    }

    /// Returns once the world is as fresh as demanded.
    pub async fn wait(&self, hosted: &std::sync::Arc<HostedWorld>, deadline: Instant) -> Result<(), Problem> {
        if self.min_revision.is_none() && self.epoch.is_none() {
            return Ok(());
        }
        let mut asked_the_log = false;
        loop {
            let advanced = hosted.next_change();
            hosted.check_usable()?;
            let now = hosted.snapshot();
            let has = now.world.revision();
            let wanted = self.min_revision.unwrap_or(0);
            match self.epoch.as_deref().filter(|epoch| *epoch != now.epoch.to_string()) {
                None if has >= wanted => return Ok(()),
                // The caller's epoch may be the newer one, and the change feed may be late with its write.
                _ if !std::mem::replace(&mut asked_the_log, true) => hosted.refresh(deadline).await,
                Some(epoch) => {
                    let epoch = excerpt(epoch);
                    let own = now.epoch;
                    let detail =
                        format!("epoch is {epoch}, but the world's is {own}: send its content again");
                    return Err(Problem::new(Code::WrongEpoch, detail));
                }
                None => tokio::time::timeout_at(deadline.into(), advanced).await.map_err(|_| {
                    let detail =
                        format!("minRevision is {wanted}, but at the deadline this server has {has}");
                    Problem::new(Code::TimedOut, detail)
                })?,
            }
        }
    }
}

impl<B: DeserializeOwned> FromValue for WithFreshness<B> {
    fn from_value(value: Value<'_>, _: &ServerLimits) -> Result<Self, Problem> {
        Ok(Self(value.read(Freshness::FIELDS)?, Freshness::read(value)?))
    }
}

impl<B: ToSchema> PartialSchema for WithFreshness<B> {
    fn schema() -> RefOr<Schema> {
        Freshness::added_to(B::schema())
    }
}

impl<B: ToSchema> ToSchema for WithFreshness<B> {
    fn name() -> Cow<'static, str> {
        B::name()
    }

    fn schemas(all: &mut Vec<(String, RefOr<Schema>)>) {
        B::schemas(all);
    }
}
