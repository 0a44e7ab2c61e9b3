//! `voxnav find`.

use std::path::PathBuf;

use clap::Args;
use navmesh_query::{Limits, Navigator};

use super::{Failure, map, note_warnings, open_world, position, print, progress};
use crate::problem::Problem;
use crate::query::{Answer, Compute, Context, Cost, OptionsBody, Query};
use crate::settings::{Bounds, size};
use crate::store::{Epoch, Snapshot};
use crate::wire::{Position, Targets};

/// There is no second call that could get further, so the one call may build all that any may.
const MAX_TILES: u32 = 4096;

#[derive(Args)]
pub struct Flags {
    /// A save folder, a region folder or file, any other supported file, or "demo"
    world: PathBuf,
    /// Where the body is
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = position)]
    from: Position,
    /// Where it should go; if repeated, the cheapest to reach wins
    #[arg(long, value_name = "X,Y,Z", required = true, allow_hyphen_values = true, value_parser = position)]
    to: Vec<Position>,
    /// Makes any standing place within this distance of the target a success
    #[arg(long, value_name = "BLOCKS")]
    within: Option<f64>,
    /// Draw the path over a map of the world from above
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// The most memory for tiles
    #[arg(long, value_name = "SIZE", default_value = "2GiB", value_parser = size)]
    cache_size: usize,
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

pub fn run(
    Flags { world, from, to, within, png, cache_size, mut options, costs }: Flags,
) -> Result<(), Failure> {
    options.costs = Some(costs.into_iter().collect());
    options.max_tiles.get_or_insert(MAX_TILES);
    let targets = if let [only] = to[..] { Targets::One(only) } else { Targets::Many(to.clone()) };
    let query = Query::from(Compute { from, to: targets, within, options });

    let world = open_world(&world)?;
    // One file gives one output.
    let snapshot = Snapshot { epoch: Epoch(world.fingerprint().unwrap_or(0)), world };
    let (navigator, bounds) = (&Navigator::new(cache_size), &Bounds::default());
    let context = Context { navigator, bounds, snapshot: &snapshot, hosted: None, limits: Limits::default() };
    let answered = progress::building_tiles(navigator, || query.run(&context));
    note_warnings(&snapshot.world);
    let answered = answered.map_err(Problem::from)?;
    print(&serde_json::to_string(&answered)?)?;
    match (png, &answered.answer) {
        (Some(file), Answer::Compute(path)) => {
            map::draw(&snapshot.world, from, &to, &path.waypoints).save(&file)
        }
        _ => Ok(()),
    }
}
