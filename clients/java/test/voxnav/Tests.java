package voxnav;

import static voxnav.Game.EAST;
import static voxnav.Game.WEST;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Each method of these classes that takes a Game is a test, run against the real binary in a world of its own. */
final class Tests {
    private static final List<Class<?>> CLASSES =
            List.of(Tests.class, CallTests.class, AgentTests.class, WalkTests.class, PluginTests.class);
    private static final Options PLAYER = Options.DEFAULT;
    private static final Map<String, ?> ZIP =
            Map.of("from", new Vec(2.5, 1, 8.5), "to", new Vec(6.5, 1, 8.5), "label", "zip \"\u00e9\"\n");

    public static void main(String[] args) throws Exception {
        List<Method> tests = CLASSES.stream()
                .flatMap(each -> Arrays.stream(each.getDeclaredMethods()))
                .filter(test -> !Modifier.isPrivate(test.getModifiers()))
                .filter(test -> List.of(test.getParameterTypes()).equals(List.of(Game.class)))
                .sorted(Comparator.comparing(Method::getName)).toList();
        int failed = 0;
        try (Server server = Server.start("127.0.0.1:0")) {
            for (Method test : tests) {
                try (Game game = new Game(server.url(), test.getName())) {
                    test.invoke(null, game);
                    System.out.println("ok " + test.getName());
                } catch (InvocationTargetException failure) {
                    failed++;
                    System.out.println("not ok " + test.getName());
                    failure.getCause().printStackTrace();
                }
            }
            String classes = System.getProperty("java.class.path");
            var example = new ProcessBuilder("java", "-cp", classes, "Example", server.url());
            equal(example.start().inputReader().readLine().matches("ARRIVED at Vec.x=13\\.[45].*"), true);
        }
        System.out.println("java: " + (tests.size() - failed) + " passed, " + failed + " failed");
        System.exit(Math.min(failed, 1));
    }

    static void equal(Object actual, Object expected) {
        if (!Objects.equals(actual, expected)) {
            throw new AssertionError("expected " + expected + ", got " + actual);
        }
    }

    static String codeOf(CompletableFuture<?> future) {
        return future.handle((value, error) -> ((VoxnavException) error.getCause()).code()).join();
    }

    static void aSearchPullsTheChunksThatItLacks(Game game) {
        equal(game.world.find(WEST, EAST, PLAYER).join(), Optional.of(List.of(EAST)));
        equal(game.world.find(WEST, new Vec(100, 1, 8), PLAYER).join(), Optional.empty());
        Vec point = game.world.randomPointNear(WEST, 5, PLAYER).join().orElseThrow();
        equal(Math.hypot(point.x() - WEST.x(), point.z() - WEST.z()) <= 5, true);
        equal(game.world.ask("raycast", Map.of("from", WEST, "to", EAST)).join().get("clear"), true);
    }

    static void aQuerySeesTheWritesBeforeIt(Game game) {
        equal(game.reachable(PLAYER), true);
        game.wall(4, 1, 3, "stone");
        equal(game.reachable(PLAYER), false);
        game.world.setLink("zip", ZIP);
        Path path = game.world.create(PLAYER);
        equal(path.compute(WEST, EAST).join(), Status.SUCCESS);
        equal(path.waypoints().stream().anyMatch(waypoint -> ZIP.get("label").equals(waypoint.label())), true);
        equal(game.reachable(PLAYER.cost((String) ZIP.get("label"), Double.POSITIVE_INFINITY)), false);
    }

    static void anEditIsNotReplayedOverANewerChunk(Game game) {
        game.reachable(PLAYER);
        game.wall(4, 1, 3, "stone");
        game.placed.clear();
        game.world.updateChunk(0, 0);
        equal(game.reachable(PLAYER), true);
    }

    static void sizesAreLeftToTheServerToRound(Game game) {
        game.wall(4, 1, 3, "stone");
        game.put(4, 1, 8, "air");
        game.put(4, 2, 8, "air");
        equal(game.reachable(PLAYER.height(2).radius(0.4f)), true);
        equal(game.reachable(PLAYER.height(0.2).radius(0.05)), true);
        equal(game.reachable(PLAYER.height(2.01)), false);
        equal(PLAYER.radius(0.31).jumpHeight(1.24), Map.of("radius", 0.31, "jumpHeight", 1.24));
    }

    static void aBadQueryOrWriteFailsAlone(Game game) {
        game.reachable(PLAYER);
        game.world.setBlock(1, 1, 1, "stone[");
        game.wall(4, 1, 3, "stone");
        var good = IntStream.range(0, 1500).mapToObj(index -> game.world.isReachable(WEST, EAST, PLAYER)).toList();
        equal(codeOf(game.world.find(WEST, EAST, PLAYER.radius(Double.NaN))), "invalidValue");
        equal(codeOf(game.world.create(PLAYER.radius(9)).compute(WEST, EAST)), "invalidValue");
        equal(good.stream().anyMatch(CompletableFuture::join), false);
        equal(game.errors.size(), 1);
    }

    static void aPathIsBlockedButNotBehindItsBody(Game game) throws InterruptedException {
        Path path = game.world.create(PLAYER.with("spacing", 4.4));
        var heard = new LinkedBlockingQueue<String>();
        path.blocked().connect(index -> heard.add("blocked " + index + " on " + Thread.currentThread().getName()));
        path.unblocked().connect(index -> heard.add("unblocked " + index));
        equal(path.status(), Status.NOT_COMPUTED);
        equal(path.compute(WEST, EAST).join(), Status.SUCCESS);
        equal(path.waypoints().get(0), new Waypoint(WEST, "walk", null));
        game.put(-8, 2, 8, "stone");
        equal(heard.poll(10, TimeUnit.SECONDS), "blocked 2 on game");
        equal(List.of(path.checkOcclusion(0).join(), path.checkOcclusion(3).join()), List.of(2, -1));
        game.put(-8, 2, 8, "air");
        equal(heard.poll(10, TimeUnit.SECONDS), "unblocked 2");
        path.progress(3);
        game.put(-8, 2, 8, "stone");
        game.put(14, 2, 8, "stone");
        equal(heard.poll(10, TimeUnit.SECONDS), "blocked 7 on game");
    }

    static void aWorldMadeAnewIsFilledAgain(Game game) {
        game.wall(4, 1, 3, "stone");
        game.world.setLink("zip", ZIP);
        var corners = game.world.find(WEST, EAST, PLAYER).join().orElseThrow();
        game.http.call("DELETE", "", null);
        game.http.call("PUT", "", Map.of());
        equal(game.world.find(WEST, EAST, PLAYER).join(), Optional.of(corners));
    }

    static void aRestartLosesNothing(Game unused) throws Exception {
        Server first = Server.start("127.0.0.1:0");
        try (Game game = new Game(first.url(), "restart")) {
            Path path = game.world.create(PLAYER);
            var blocked = new CompletableFuture<Integer>();
            path.blocked().connect(blocked::complete);
            path.compute(WEST, EAST).join();
            first.close();
            game.wall(4, 1, 3, "stone");
            equal(codeOf(game.world.find(WEST, EAST, PLAYER)), "unreachable");
            Server second = Server.start(first.url().replace("http://", ""));
            equal(blocked.get(10, TimeUnit.SECONDS), 1);
            equal(path.compute(WEST, EAST).join(), Status.CLOSEST);
            second.close();
        }
    }

    static void aTokenIsSent(Game unused) throws Exception {
        var file = Files.writeString(Files.createTempFile("voxnav", null), "a-token-for-this-test\n");
        try (Server server = Server.start("127.0.0.1:0", "--token-file", file.toString());
                World without = World.named("demo").url(server.url()).build();
                World with = World.named("misspelt").url(server.url()).token("a-token-for-this-test").build()) {
            equal(codeOf(without.find(WEST, EAST, PLAYER)), "unauthorized");
            equal(codeOf(with.find(WEST, EAST, PLAYER)), "noSuchWorld");
        } finally {
            Files.delete(file);
        }
    }

    static void closingFromTheGameThreadFreesThePaths(Game game) throws Exception {
        game.world.create(PLAYER).compute(WEST, EAST).join();
        game.main.submit(() -> {
            game.world.updateChunk(0, 0);
            game.world.close();
        }).get(10, TimeUnit.SECONDS);
        equal(game.http.call("GET", "", null).get("paths"), 0.0);
        equal(codeOf(game.world.find(WEST, EAST, PLAYER)), "closed");
    }
}
