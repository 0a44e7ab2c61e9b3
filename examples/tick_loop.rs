//! A game that embeds voxnav. A baker walks to work, a player builds a wall in her way, and she goes round it.
//!
//! Run it with `cargo run --bin tick_loop`.

use std::error::Error;

use navmesh_agents::{AgentEventKind, AgentSpec, Command, Crowd, CrowdLimits, Order, Tick};
use navmesh_query::{Limits, Navigator, Options};
use navmesh_world::{MissingChunks, World, Write};

const HOME: [f64; 3] = [2.5, 1.0, 4.5];
const BAKERY: [f64; 3] = [29.5, 1.0, 4.5];

fn main() -> Result<(), Box<dyn Error>> {
    // One navigator serves every world and thread. It owns the tile cache.
    let navigator = Navigator::new(64 << 20);
    let ground = Write::new().fill([0, 0, 0], [31, 0, 15], "grass_block");
    let (mut world, _) = World::new(MissingChunks::Air).apply(&ground)?;

    let mut crowd = Crowd::new(CrowdLimits::default());
    crowd.put("baker", HOME, AgentSpec::default())?;

    let mut has_arrived = false;
    for now in 0..600 {
        // A world never changes. Each tick's edits make the next one, and other threads may go on reading the last.
        if now == 20 {
            (world, _) = world.apply(&Write::new().fill([16, 1, 0], [16, 3, 11], "bricks"))?;
        }

        let mut tick = Tick::default();
        if now == 0 {
            tick.commands.push(Command::new("baker", Order::WalkTo(BAKERY)));
        }
        for event in crowd.tick(&navigator, &world, tick)?.events {
            println!("tick {now}: {} {} at {:.1?}", event.agent, event.kind.name(), event.position);
            has_arrived |= event.kind == AgentEventKind::Arrived;
        }
        // Here a game moves its own entities to the positions in `crowd.agents()`.
        if has_arrived {
            break;
        }
    }
    if !has_arrived {
        return Err("the baker did not arrive".into());
    }

    // Save the world and load it again.
    let loaded = World::load(&world.save())?;
    let wall = loaded.block([16, 1, 4]).ok_or("the wall's chunk is unsent")?;
    println!("the wall is made of {wall}");

    // Get the navmesh of the first tile, for a debug view.
    let outline = navigator.pathfinder(&loaded, &Options::default(), Limits::default())?.outline([0, 0])?;
    for floor in &outline.floors {
        println!("floor at y = {} from {:?} to {:?}", floor.y, floor.min, floor.max);
    }
    Ok(())
}

#[test]
fn the_baker_gets_to_work() {
    main().unwrap();
}
