//! The flags that give a world, a trip and a body, which several subcommands share.

use std::path::PathBuf;

use clap::Args;
use navmesh_query::{Limits, Navigator};
use navmesh_world::World;

use super::arguments::{open_world, position};
use super::console::note;
use super::console::note_warnings;
use super::progress;
use crate::api::query::run::{Answered, RunContext};
use crate::api::query::{Answer, Query};
use crate::config::{ServerLimits, size};
use crate::error::{Failure, Problem};
use crate::repro::PathRequest;
use crate::repro::file::{Header, Repro};
use crate::storage::ids::Epoch;
use crate::wire::options::{Cost, OptionsBody};
use crate::wire::position::{Position, Targets};
use crate::worlds::hosted::Snapshot;

/// The default of `--max-tiles`. Tiles are not cached between runs, so the one call may build the most that
/// any may.
const MAX_TILES: u32 = 4096;

#[derive(Args)]
pub struct TripFlags {
    /// A save folder, a region folder or file, any other supported file, a repro file, or "demo"
    world: PathBuf,
    /// Where the body is; a repro file has its own
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = position)]
    from: Option<Position>,
    /// Where it should go; if repeated, the cheapest to reach wins
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = position)]
    to: Vec<Position>,
    /// Makes any standing place within this distance of the target a success
    #[arg(long, value_name = "BLOCKS")]
    within: Option<f64>,
    /// Beside --within: ends only where the body's eyes see the target, or the block that holds it
    #[arg(long)]
    in_sight: bool,
    #[command(flatten)]
    body: BodyFlags,
}

#[derive(Args)]
pub struct BodyFlags {
    /// The most memory for tiles
    #[arg(long, value_name = "SIZE", default_value = "2GiB", value_parser = size)]
    pub cache_size: usize,
    #[command(flatten)]
    options: OptionsBody,
    /// Multipliers of distance, such as water=4,hazard=never
    #[arg(long, visible_alias = "cost", value_name = "LABEL=COST", value_delimiter = ',', value_parser = cost)]
    costs: Vec<(String, Cost)>,
}

fn cost(text: &str) -> Result<(String, Cost), &'static str> {
    let (label, cost) = text.rsplit_once('=').ok_or("give LABEL=COST, such as water=4")?;
    Ok((label.trim().into(), cost.trim().parse()?))
}

impl BodyFlags {
    /// The options of `base`, with those that flags give in their place.
    pub fn options(&self, base: OptionsBody) -> Result<OptionsBody, Failure> {
        let mut fields = base.given_fields();
        fields.remove("maxTiles");
        fields.extend(self.options.given_fields());
        let mut options: OptionsBody = serde_json::from_value(fields.into())?;
        // JSON has no place for a number that is not finite, which is the library's to refuse.
        self.options.resolve(&ServerLimits::default())?.validate()?;
        if !self.costs.is_empty() {
            options.costs.get_or_insert_default().extend(self.costs.iter().cloned());
        }
        options.max_tiles.get_or_insert(MAX_TILES);
        Ok(options)
    }
}

/// A trip in an open world.
pub struct LoadedTrip {
    pub world: World,
    pub request: PathRequest,
    pub navigator: Navigator,
    /// The repro file's first line, if no flag changes its query.
    pub replays: Option<Header>,
}

impl TripFlags {
    pub fn open(self) -> Result<LoadedTrip, Failure> {
        let (header, world) = Repro::open(&self.world)?.unzip();
        let recorded = header.as_ref().map(|header| header.query.clone());
        let is_replay = self.from.is_none()
            && self.to.is_empty()
            && self.within.is_none()
            && !self.in_sight
            && self.body.costs.is_empty()
            && self.body.options.given_fields().is_empty();
        let to = match self.to[..] {
            [] => recorded.as_ref().map(|query| query.to.clone()),
            [only] => Some(Targets::One(only)),
            _ => Some(Targets::Many(self.to)),
        };
        let needed = |flag: &str| format!("give {flag} X,Y,Z: {} is no repro file", self.world.display());
        let request = PathRequest {
            from: self.from.or(recorded.as_ref().map(|query| query.from)).ok_or_else(|| needed("--from"))?,
            to: to.ok_or_else(|| needed("--to"))?,
            within: self.within.or(recorded.as_ref().and_then(|query| query.within)),
            in_sight: self.in_sight.then_some(true).or(recorded.as_ref().and_then(|query| query.in_sight)),
            options: self.body.options(recorded.map(|query| query.options).unwrap_or_default())?,
        };
        Ok(LoadedTrip {
            world: world.map_or_else(|| open_world(&self.world), Ok)?,
            request,
            navigator: Navigator::new(self.body.cache_size),
            replays: header.filter(|_| is_replay),
        })
    }
}

impl LoadedTrip {
    /// Answers a query, and tells the user of all that it warns of.
    pub fn run(&self, query: Query) -> Result<Answered<Answer>, Problem> {
        let answered = self.answer(query);
        note_warnings(&self.world);
        let answered = answered?;
        answered.warnings().iter().for_each(|warning| note(&format!("warning: {warning}")));
        Ok(answered)
    }

    pub fn answer(&self, query: Query) -> Result<Answered<Answer>, Problem> {
        // The epoch is the file's fingerprint, and not random, so that one file always gives one output.
        let snapshot =
            Snapshot { epoch: Epoch(self.world.fingerprint().unwrap_or(0)), world: self.world.clone() };
        let navigator = &self.navigator;
        let server_limits = &ServerLimits::default();
        let context = RunContext {
            navigator,
            server_limits,
            snapshot: &snapshot,
            hosted: None,
            limits: Limits::default(),
        };
        Ok(progress::building_tiles(navigator, || query.run(&context))?)
    }
}
