package voxnav;

import static voxnav.Game.EAST;
import static voxnav.Tests.equal;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** The follower. */
final class WalkTests {
    private static final Options PLAYER = Options.DEFAULT;

    static void aBodyStepsJumpsClimbsAndPlansAgain(Game game) throws InterruptedException {
        game.wall(-10, 1, 1, "stone");
        game.wall(-6, 0, 0, "air");
        game.wall(0, 1, 5, "stone");
        for (int y = 1; y <= 5; y++) {
            game.put(-1, y, 3, "vine");
            game.put(1, y, 12, "vine");
        }
        Walk walk = game.world.walkTo(EAST, 4.3, PLAYER);
        while (game.position().x() < 5) {
            equal(game.tick(walk), true);
        }
        equal(walk.plans(), 1);
        for (int z = 2; z < 16; z++) {
            game.put(20, 2, z, "stone");
        }
        // Once this is answered the edits are in, and their event is on its way.
        game.reachable(PLAYER);
        while (game.tick(walk)) {
            Thread.sleep(1);
        }
        equal(List.of(walk.state(), walk.plans() > 1), List.of(Walk.State.ARRIVED, true));
        equal(Math.hypot(game.position().x() - EAST.x(), game.position().z() - EAST.z()) < 0.1, true);
    }

    static void aWalkWithNoWayFails(Game game) throws InterruptedException {
        game.wall(4, 1, 3, "stone");
        Walk walk = game.world.walkTo(EAST, 4.3, PLAYER);
        while (game.tick(walk)) {
            equal(walk.state(), Walk.State.PLANNING);
        }
        equal(walk.state(), Walk.State.FAILED);
    }

    /** Runs a walk, which must arrive on its first plan. Gives its actions. */
    private static List<String> travel(Game game, Walk walk, Vec end) throws InterruptedException {
        List<String> actions = new ArrayList<>();
        while (game.tick(walk)) {
            Waypoint waypoint = game.lastMove.waypoint();
            if (waypoint != null && (actions.isEmpty() || !actions.get(actions.size() - 1).equals(waypoint.action()))) {
                actions.add(waypoint.action());
            }
        }
        equal(List.of(walk.state(), walk.plans()), List.of(Walk.State.ARRIVED, 1));
        equal(game.position().minus(end).length() < 0.1, true);
        return actions;
    }

    static void aLateTakeoffClearsAGapUnderALowCeiling(Game game) throws InterruptedException {
        game.wall(-6, 0, 0, "air");
        for (int x = -8; x < -3; x++) {
            game.wall(x, 3, 6, "stone");
        }
        Walk walk = game.world.walkTo(EAST, 4.3, PLAYER).takeoff(Walk.Takeoff.RIM);
        equal(travel(game, walk, EAST), List.of("walk", "jump", "walk"));
    }

    static void aLongJumpIsSprinted(Game game) throws InterruptedException {
        for (int x = -6; x < -3; x++) {
            game.wall(x, 0, 0, "air");
        }
        equal(travel(game, game.world.walkTo(EAST, 3, PLAYER.maxGap(3)), EAST), List.of("walk", "jump", "walk"));
    }

    static void aFlightThroughAWindowEndsInAHover(Game game) throws InterruptedException {
        game.wall(4, 1, 15, "stone");
        game.put(4, 5, 3, "air");
        game.put(4, 6, 3, "air");
        var end = new Vec(14.5, 3, 12.5);
        equal(travel(game, game.world.walkTo(end, 8, PLAYER.mode(Mode.FLY)), end), List.of("fly"));
        equal(game.lastMove.y(), OptionalDouble.of(0));
    }

    static void aSwimUnderAWallEndsOnTheFarBank(Game game) throws InterruptedException {
        for (int x = -16; x < 32; x++) {
            game.wall(x, 1, 5, x >= -6 && x < 14 ? "water" : "stone");
        }
        game.wall(4, 4, 9, "stone");
        game.raise(5);
        var end = new Vec(EAST.x(), 6, EAST.z());
        equal(travel(game, game.world.walkTo(end, 4.3, PLAYER.mode(Mode.SWIM)), end), List.of("walk", "swim", "walk"));
        equal(game.lastMove.y(), OptionalDouble.empty());
    }

    static void aWalkEndsWithinReachOfTheNearestPlace(Game game) throws InterruptedException {
        Walk walk = game.world.walkTo(new Goal(List.of(EAST, new Vec(-3.5, 1, 8.5))).within(2), 4.3, PLAYER);
        travel(game, walk, new Vec(-5.5, 1, 8.5));
        equal(walk.target(), OptionalInt.of(1));
    }

    static void theSharedSteeringCasesPass(Game unused) throws IOException {
        var file = Json.map(Json.parse(Files.readString(java.nio.file.Path.of("../steering.json"))));
        for (var each : Json.listOf(file.get("cases"), Json::map)) {
            List<Waypoint> waypoints =
                    Json.listOf(each.get("waypoints"), row -> new Waypoint(Vec.read(row), word(row), null));
            var takeoff = Walk.Takeoff.valueOf(each.getOrDefault("takeoff", "rim").toString().toUpperCase(Locale.ROOT));
            double stepHeight = Json.number(each.getOrDefault("stepHeight", 0.6));
            var gait = new Steering.Gait(4, 0.3, stepHeight, takeoff, each.containsKey("aquatic"));
            var steering = new Steering(waypoints, gait);
            for (var tick : Json.listOf(each.get("ticks"), Json::map)) {
                Optional<Move> move = Optional.empty();
                Vec by = Vec.read(tick.getOrDefault("by", List.of(0, 0, 0)));
                for (int time = 0; time < Json.integer(tick.getOrDefault("times", 1)); time++) {
                    move = steering.steer(Vec.read(tick.get("at")).plus(by, time), !tick.containsKey("air"), 0.05);
                }
                boolean agrees = tick.get("gives") instanceof String end
                        ? move.isEmpty() && steering.hasArrived() == end.equals("arrived")
                        : move.isPresent() && agree(move.get(), Json.map(tick.get("gives")), waypoints);
                if (!agrees) {
                    throw new AssertionError(each.get("name") + ": " + tick + ", but it gave " + move);
                }
            }
        }
    }

    private static String word(Object row) {
        return (String) Json.list(row).get(3);
    }

    private static boolean agree(Move move, Map<String, Object> expected, List<Waypoint> waypoints) {
        var climbs = List.of(Move.Climb.DOWN, Move.Climb.HOLD, Move.Climb.UP);
        var climb = expected.get("climb") instanceof Number up ? climbs.get(up.intValue() + 1) : Move.Climb.NONE;
        var speeds = Stream.of("x", "y", "z").map(axis -> expected.getOrDefault(axis, 0)).toList();
        return new Vec(move.x(), move.y().orElse(0), move.z()).minus(Vec.read(speeds)).length() <= 0.001
                && move.y().isPresent() == expected.containsKey("y")
                && move.jump() == expected.containsKey("jump")
                && move.sprint() == expected.containsKey("sprint")
                && move.climb() == climb
                && move.waypoint() == waypoints.get(Json.integer(expected.get("to")));
    }
}
