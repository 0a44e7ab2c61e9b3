package voxnav;

import static voxnav.Game.EAST;
import static voxnav.Game.WEST;
import static voxnav.Tests.equal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** What a server plugin needs: little work on the main thread, and a way to learn of changes. */
final class PluginTests {
    private final Set<String> packingThreads = ConcurrentHashMap.newKeySet();
    private final AtomicInteger packed = new AtomicInteger();
    private final AtomicInteger named = new AtomicInteger();

    private World.Builder plugin(Game game, String name) {
        SnapshotSource snapshots = (chunkX, chunkZ) -> {
            equal(Thread.currentThread().getName(), "game");
            Map<List<Integer>, String> copy = new HashMap<>(game.placed);
            Section.States<String> states =
                    (x, y, z) -> copy.getOrDefault(List.of(chunkX * 16 + x, y, z), y == 0 ? "stone" : "air");
            return chunkZ != 0 || Math.abs(chunkX) > 1 ? null : () -> {
                packingThreads.add(Thread.currentThread().getName());
                packed.incrementAndGet();
                return List.of(Section.of(0, states, state -> {
                    named.incrementAndGet();
                    return state;
                }));
            };
        };
        return World.named(name).url(game.url).executor(game.main).snapshots(snapshots).blockSource(game::block)
                .onError(game.errors::add);
    }

    private static boolean reachable(World world) {
        return world.isReachable(WEST, EAST, Options.DEFAULT).join();
    }

    /** A wall with a doorway at z = 8, of which the client is not told. */
    private static void buildWall(Game game) {
        for (int cell = 0; cell < 48; cell++) {
            game.placed.put(List.of(4, 1 + cell / 16, cell % 16), cell % 16 == 8 && cell < 32 ? "air" : "stone");
        }
    }

    static void snapshotsArePackedOffTheMainThread(Game game) {
        var test = new PluginTests();
        buildWall(game);
        try (World world = test.plugin(game, "snapshots").build()) {
            equal(reachable(world), true);
        }
        equal(List.of(test.packingThreads, test.packed.get(), test.named.get()), List.of(Set.of("voxnav"), 3, 6));
    }

    static void aBlockIsReadAfterTheEventThatAnnouncesIt(Game game) throws Exception {
        buildWall(game);
        try (World world = new PluginTests().plugin(game, "events").build()) {
            equal(reachable(world), true);
            game.main.submit(() -> {
                world.updateBlock(4, 1, 8);
                game.placed.put(List.of(4, 2, 8), "stone");
            }).get(10, TimeUnit.SECONDS);
            equal(reachable(world), false);
        }
    }

    static void aPatrolFindsWhatNothingReported(Game game) throws Exception {
        var test = new PluginTests();
        buildWall(game);
        try (World world = test.plugin(game, "patrol").build()) {
            equal(reachable(world), true);
            long revision = world.ask(Query.getWorld()).join().revision();
            patrolUntil(game, world, () -> test.packed.get() > 9);
            equal(world.ask(Query.getWorld()).join().revision(), revision);
            game.placed.put(List.of(4, 2, 8), "stone");
            patrolUntil(game, world, () -> !reachable(world));
            // The game takes back an edit without a word, so its chunk is again as it was last sent.
            world.setBlock(4, 2, 8, "air");
            equal(reachable(world), true);
            patrolUntil(game, world, () -> !reachable(world));
        }
        equal(game.errors, List.of());
    }

    private static void patrolUntil(Game game, World world, BooleanSupplier done) throws Exception {
        for (int tick = 0; !done.getAsBoolean(); tick++) {
            equal(tick < 2000, true);
            game.main.submit(() -> world.patrol(1)).get(10, TimeUnit.SECONDS);
            Thread.sleep(5);
        }
    }
}
