//! A save that a game goes on writing.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write as _};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use navmesh_world::internal::{BlockBox, Changed, ChunkCoord, MAX_HALO, TileCoord};
use navmesh_world::{BlockDefinition, MissingChunks, SectionData, World, Write};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use tempfile::{TempDir, tempdir};

use crate::nbt_writer::*;
use crate::save_writer::*;
use crate::{after, assert_says, name_at};

const REGION: &str = "r.0.0.mca";

/// A row of chunks along x, each with one section of blocks.
struct Game {
    folder: TempDir,
    chunks: BTreeMap<i32, Vec<&'static str>>,
    saves: usize,
}

impl Game {
    /// With floors of sand at y = 0.
    fn new(chunks: i32) -> Self {
        let mut game = Self { folder: tempdir().unwrap(), chunks: BTreeMap::new(), saves: 0 };
        (0..chunks).for_each(|x| game.generate(x));
        game.save();
        game
    }

    fn generate(&mut self, x: i32) {
        self.chunks.insert(x, (0..4096).map(|cell| if cell < 256 { "sand" } else { "air" }).collect());
    }

    fn set(&mut self, [x, y, z]: [i32; 3], block: &'static str) {
        self.chunks.get_mut(&(x >> 4)).unwrap()[(y << 8 | z << 4 | x & 15) as usize] = block;
    }

    fn name_at(&self, [x, y, z]: [i32; 3]) -> Option<&'static str> {
        Some(self.chunks.get(&(x >> 4))?[(y << 8 | z << 4 | x & 15) as usize])
    }

    /// Each save has the chunks in other sectors, and their palettes in another order.
    fn save(&mut self) {
        self.saves += 1;
        let record = |(&x, cells): (&i32, &Vec<&str>)| {
            let mut palette = cells.clone();
            palette.sort_unstable();
            palette.dedup();
            let turn = self.saves % palette.len();
            palette.rotate_left(turn);
            let index = |cell| palette.iter().position(|name| name == cell).unwrap();
            let indices: Vec<usize> = cells.iter().map(index).collect();
            let palette = palette.iter().map(|name| state(name)).collect();
            (x, 0, ZLIB, zlib(&chunk(3955, "full", [x, 0, 0], palette, &indices)))
        };
        let mut records: Vec<_> = self.chunks.iter().map(record).collect();
        let turn = self.saves % records.len().max(1);
        records.rotate_left(turn);
        self.write(&region(&records));
    }

    fn write(&self, bytes: &[u8]) {
        put(self.folder.path(), REGION, bytes);
    }

    fn file(&self) -> File {
        File::options().write(true).open(self.folder.path().join(REGION)).unwrap()
    }

    /// Dates the last write.
    fn date(&self, time: SystemTime) {
        self.file().set_modified(time).unwrap();
    }

    fn open(&self) -> World {
        World::open(&self.folder).unwrap().following_save()
    }
}

fn long_ago() -> SystemTime {
    SystemTime::now() - Duration::from_secs(60)
}

/// The world with all that the game has saved, and what that changed.
fn caught_up(world: &World) -> (World, Vec<BlockBox>) {
    let Some(rewrites) = world.rewrites() else { return (world.clone(), Vec::new()) };
    let (next, applied) = world.with_rewrites(&rewrites).unwrap();
    assert_eq!((next.revision(), next.lineage()), (world.revision() + 1, world.lineage()));
    let Changed::Boxes(boxes) = applied.changed else { panic!("everything changed") };
    (next, boxes)
}

fn read_all(world: &World) {
    world.chunk_coords().into_iter().for_each(|at| drop(world.chunk(at)));
}

/// Every tile and halo round the row.
fn tiles_and_halos() -> impl Iterator<Item = (TileCoord, i32)> {
    let tiles = (-1..4).flat_map(|x| (-1..2).map(move |z| TileCoord { x, z }));
    tiles.flat_map(|tile| (1..=MAX_HALO).map(move |halo| (tile, halo)))
}

fn restamped(old: &World, new: &World) -> Vec<(TileCoord, i32)> {
    tiles_and_halos()
        .filter(|&(tile, halo)| old.stamps(tile, halo).shape != new.stamps(tile, halo).shape)
        .collect()
}

#[test]
fn a_rewritten_chunk_restamps_the_tiles_that_a_write_of_the_same_change_would() {
    for cache_bytes in [1 << 30, 0] {
        for at in [[8, 1, 12], [31, 3, 0], [36, 0, 5], [47, 15, 15]] {
            let mut game = Game::new(4);
            let world = game.open();
            world.set_chunk_cache_bytes(cache_bytes);
            read_all(&world);
            let written = after(&world, Write::new().set(at, "oak_slab"));

            game.save();
            let (same, boxes) = caught_up(&world);
            assert_eq!((same.revision(), restamped(&world, &same), boxes), (1, vec![], vec![]));
            assert!(same.rewrites().is_none());

            game.set(at, "oak_slab");
            game.save();
            let (changed, boxes) = caught_up(&same);
            assert_eq!(name_at(&changed, at), "oak_slab");
            assert_eq!(restamped(&world, &changed), restamped(&world, &written));
            let [BlockBox { min, max }] = boxes[..] else { panic!("{boxes:?}") };
            assert_eq!([min[0], max[0], min[2], max[2]], [at[0], at[0], at[2], at[2]]);
            assert!((min[1]..=max[1]).contains(&at[1]) && !changed.is_overtaken());
        }
    }
}

#[test]
fn a_chunk_is_followed_though_neither_the_index_nor_the_time_tells_of_the_write() {
    let game = Game::new(0);
    let now = SystemTime::now();
    game.write(&floor_region("sand"));
    game.date(now);
    let world = game.open();
    assert_eq!(name_at(&world, [0; 3]), "sand");
    game.write(&floor_region("dirt"));
    // On a machine so slow that the file was at rest when it was opened, the time would have moved on.
    game.date(if now.elapsed().unwrap() < Duration::from_secs(1) { now } else { SystemTime::now() });
    assert_eq!(name_at(&caught_up(&world).0, [0; 3]), "dirt");
    assert_eq!(name_at(&world, [0; 3]), "sand");
}

#[test]
fn edits_stay_and_the_rest_of_their_chunk_follows() {
    let mut game = Game::new(3);
    let sent = vec![SectionData::uniform(0, "glass")];
    let write = Write::new().set([1, 1, 1], "bricks").set([2, 0, 2], "sand").set([3, 1, 3], "air");
    let world =
        after(&game.open(), write.chunk(1, 0, sent, Some("mine")).set([17, 1, 1], "dirt").delete_chunk(2, 0));
    let places = [[1, 1, 1], [2, 0, 2], [3, 1, 3], [4, 0, 4], [17, 1, 1], [18, 0, 0], [32, 0, 0]];
    places.iter().for_each(|&at| game.set(at, "lava"));
    game.save();
    let (world, boxes) = caught_up(&world);
    let expected = ["bricks", "sand", "air", "lava", "dirt", "glass", "unsent"];
    assert_eq!(places.map(|at| name_at(&world, at)), expected);
    assert_eq!(boxes, [BlockBox::at([4, 0, 4])]);

    let kept = game.chunks.remove(&0).unwrap();
    game.save();
    let (world, _) = caught_up(&world);
    assert_eq!(name_at(&world, [1, 1, 1]), "unsent");
    let restored = world.export().fold(game.open(), |world, write| after(&world, write));
    game.chunks.insert(0, kept);
    game.save();
    for world in [world, restored] {
        assert_eq!(places.map(|at| name_at(&caught_up(&world).0, at)), expected);
    }
}

#[test]
fn new_regions_and_chunks_appear_and_unfinished_ones_restamp_nothing() {
    let mut game = Game::new(1);
    let world = game.open();
    let far = |status| region(&[(-1, 0, 3, chunk(3955, status, [-1, 0, 0], vec![state("dirt")], &[]))]);
    put(game.folder.path(), "r.-1.0.mca", &far("features"));
    let (unfinished, boxes) = caught_up(&world);
    assert_eq!((restamped(&world, &unfinished), boxes), (vec![], vec![]));

    put(game.folder.path(), "r.-1.0.mca", &far("full"));
    game.generate(1);
    game.save();
    let (grown, boxes) = caught_up(&unfinished);
    let names = |world| [[-1, 0, 0], [16, 0, 0]].map(|at| name_at(world, at));
    assert_eq!((names(&grown), boxes.len()), (["dirt", "sand"].map(String::from), 2));
    assert_eq!(names(&unfinished), ["unsent"; 2]);

    fs::remove_file(game.folder.path().join("r.-1.0.mca")).unwrap();
    let (shrunk, _) = caught_up(&grown);
    assert_eq!(names(&shrunk), ["unsent", "sand"]);
}

#[test]
fn a_torn_chunk_is_not_damaged_for_good() {
    let game = Game::new(0);
    let whole = floor_region("sand");
    let mut torn = whole.clone();
    torn[8220..8240].fill(0);
    game.write(&torn);
    let world = game.open();
    assert_eq!(name_at(&world, [0; 3]), "unsent");
    game.write(&whole);
    let (world, _) = caught_up(&world);
    assert_eq!(name_at(&world, [0; 3]), "sand");

    for half_written in [&torn[..], &whole[..8200], &whole[..100], &[]] {
        let started = SystemTime::now();
        game.write(half_written);
        let (next, _) = caught_up(&world);
        let was_at_rest = started.elapsed().unwrap() > Duration::from_secs(1);
        assert!(name_at(&next, [0; 3]) == "sand" || was_at_rest);
    }
    game.write(&torn);
    game.date(long_ago());
    world.take_warnings();
    let (world, _) = caught_up(&world);
    assert_eq!(name_at(&world, [0; 3]), "unsent");
    assert_says(world.take_warnings().concat(), &["chunk 0, 0", "zlib"]);
}

#[test]
fn a_revision_whose_chunk_was_overwritten_says_so_and_shares_no_stamp_near_it() {
    let mut game = Game::new(2);
    let world = game.open();
    world.set_chunk_cache_bytes(0);
    read_all(&world);
    game.set([8, 0, 12], "dirt");
    game.save();
    assert_eq!((&*name_at(&world, [16, 0, 0]), world.is_overtaken()), ("sand", false));
    name_at(&world, [0; 3]);
    assert!(world.is_overtaken());

    // The game puts the block back, but a tile may have been built with it meanwhile.
    game.set([8, 0, 12], "sand");
    game.save();
    let (next, boxes) = caught_up(&world);
    assert_eq!(boxes, [ChunkCoord { x: 0, z: 0 }.blocks()]);
    assert!(restamped(&world, &next).contains(&(TileCoord { x: 0, z: 0 }, 1)));
    assert_eq!((&*name_at(&next, [8, 0, 12]), next.is_overtaken()), ("sand", false));
}

#[test]
fn a_read_that_races_the_game_never_gives_another_chunks_blocks() {
    const FLOORS: [&str; 4] = ["sand", "dirt", "stone", "glass"];
    let game = Game::new(0);
    let layouts = [0, 1, 2, 3].map(|turn| {
        let mut records: Vec<_> =
            (0..).zip(FLOORS).map(|(x, name)| (x, 0, ZLIB, zlib(&floor(x, 0, name)))).collect();
        records.rotate_left(turn);
        region(&records)
    });
    game.write(&layouts[0]);
    let mut world = game.open();
    world.set_chunk_cache_bytes(0);
    let is_done = AtomicBool::new(false);
    let mut wrong = Vec::new();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut file = game.file();
            for layout in
                layouts.iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)).take(1 << 16)
            {
                file.seek(SeekFrom::Start(0)).unwrap();
                layout.chunks(4096).for_each(|sector| file.write_all(sector).unwrap());
            }
        });
        for _ in 0..200 {
            let names = (0..).zip(FLOORS).map(|(x, own)| (name_at(&world, [x * 16, 0, 0]), own));
            wrong.extend(names.filter(|(found, own)| found != own && found != "unsent"));
            world = caught_up(&world).0;
        }
        is_done.store(true, Ordering::Relaxed);
    });
    assert_eq!(wrong, []);
    let (world, _) = caught_up(&world);
    assert_eq!([0, 16, 32, 48].map(|x| name_at(&world, [x, 0, 0])), FLOORS);
}

#[test]
fn a_history_that_outgrows_its_bound_starts_afresh_and_keeps_the_edits() {
    let game = Game::new(1);
    let world = after(&game.open(), Write::new().set([1, 1, 1], "bricks"));
    let full_index = [[0, 0, 2, 1].repeat(1024), vec![0; 4096]].concat();
    (1..260).for_each(|x| put(game.folder.path(), &format!("r.{x}.0.mca"), &full_index));
    game.write(&floor_region("dirt"));
    let (world, applied) = world.with_rewrites(&world.rewrites().unwrap()).unwrap();
    assert_eq!(applied.changed, Changed::Everything);
    assert_eq!([[1, 1, 1], [0; 3]].map(|at| name_at(&world, at)), ["bricks", "dirt"]);
    assert!(world.rewrites().is_none());
}

/// The oracle is the game's blocks under a map of edited ones. The writes are also replayed as a log, and as a
/// checkpoint, over the save as it ends up.
#[test]
fn random_saves_and_edits_agree_with_a_plain_model() {
    const BLOCKS: [&str; 5] = ["air", "sand", "oak_slab", "glass", "mod:rug"];
    let places = || (0..64).flat_map(|x| (0..3).flat_map(move |y| (0..4).map(move |z| [x, y, z])));
    for seed in 0..12 {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut game = Game::new(3);
        let mut world = game.open();
        world.set_chunk_cache_bytes(if seed % 2 == 0 { 0 } else { 1 << 30 });
        let mut edits = HashMap::new();
        let mut log = Vec::new();
        let mut contents = HashMap::new();
        for step in 0..30 {
            let min = [random.random_range(0..58), random.random_range(0..2), random.random_range(0..3)];
            let max = [min[0] + random.random_range(0..6), min[1] + random.random_range(0..2), min[2] + 1];
            let inside = |at: &[i32; 3]| (0..3).all(|axis| (min[axis]..=max[axis]).contains(&at[axis]));
            let block = BLOCKS[random.random_range(0..BLOCKS.len())];
            let present: Vec<_> = places().filter(inside).filter(|&at| game.name_at(at).is_some()).collect();
            let mut write = Write::new();
            match random.random_range(0..10) {
                0..4 => {
                    write = write.fill(min, max, block);
                    edits.extend(present.iter().map(|&at| (at, block)));
                }
                4 => {
                    let rug = BlockDefinition::new([[0.0, 0.0, 0.0, 1.0, f64::from(step + 1) / 32.0, 1.0]]);
                    write = write.define_block("mod:rug", rug);
                }
                5 if game.chunks.remove(&(min[0] >> 4)).is_some() => {}
                5 | 6 => game.generate(min[0] >> 4),
                _ => present.iter().for_each(|&at| game.set(at, block)),
            }
            let (next, applied) = world.apply(&write).unwrap();
            log.push(world.replayable(&write, &applied).into_owned());
            game.save();
            if random.random_bool(0.3) {
                read_all(&next);
            }
            world = caught_up(&next).0;

            let expected = |at| game.name_at(at).map_or("unsent", |own| *edits.get(&at).unwrap_or(&own));
            let names: Vec<_> = places().map(|at| (at, name_at(&world, at))).collect();
            names.iter().for_each(|(at, name)| assert_eq!(name, expected(*at), "seed {seed}, step {step}"));
            assert!(!world.is_overtaken());
            for (tile, halo) in tiles_and_halos() {
                let BlockBox { min, max } = tile.blocks(halo);
                let near =
                    |at: &[i32; 3]| [0, 2].iter().all(|&axis| (min[axis]..=max[axis]).contains(&at[axis]));
                let content: Vec<_> = places().filter(near).map(expected).collect();
                let known =
                    contents.entry((tile, halo, world.stamps(tile, halo).names)).or_insert(content.clone());
                assert_eq!(*known, content, "seed {seed}, step {step}: one stamp for two contents");
            }
        }
        let restore =
            |writes: Vec<Write>| writes.into_iter().fold(game.open(), |world, write| after(&world, write));
        let copies = [restore(log), restore(world.export().collect()), world];
        (0..4).for_each(|x| game.generate(x));
        game.save();
        for copy in copies.map(|copy| caught_up(&copy).0) {
            assert_eq!(copy.missing_chunks(), MissingChunks::Unknown);
            for at in places() {
                assert_eq!(
                    Some(&*name_at(&copy, at)),
                    edits.get(&at).copied().or(game.name_at(at)),
                    "seed {seed}"
                );
            }
        }
    }
}
