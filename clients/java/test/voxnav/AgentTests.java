package voxnav;

import static voxnav.Game.EAST;
import static voxnav.Game.WEST;
import static voxnav.Tests.codeOf;
import static voxnav.Tests.equal;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The agents that the server walks. */
final class AgentTests {
    private static Answer.AgentEvent until(World world, String type) {
        for (int second = 0; second < 60; second++) {
            Tick tick = world.tick(20, true).join();
            equal(tick.errors(), List.of());
            for (Answer.AgentEvent event : tick.events()) {
                if (event.type().equals(type)) {
                    return event;
                }
            }
        }
        throw new AssertionError("no " + type + " within a minute");
    }

    private static double distance(Vec from, Vec to) {
        return to.minus(from).length();
    }

    static void anAgentWalksToTheNearestOfTwoChests(Game game) {
        game.put(28, 1, 8, "chest");
        game.put(4, 1, 3, "chest");
        var chests = List.of(new Vec(28.5, 1.5, 8.5), new Vec(4.5, 1.5, 3.5));
        var body = new AgentBody(WEST).walkSpeed(3).movement(Movement.DEFAULT.maxTurn(20));
        Agent baker = game.world.setAgent("the baker", body);
        baker.give(Order.walkTo(chests).within(1.5).inSight(true));
        var arrival = until(game.world, "arrived");
        equal(List.of(arrival.agent(), arrival.target()), List.of("the baker", 1));
        equal(distance(baker.position(), chests.get(1)) < 2, true);
        equal(game.world.ask(Query.getAgent("the baker")).join().position(), baker.position());
    }

    static void eachOrderIsCarriedOut(Game game) {
        World world = game.world;
        Agent cat = world.setAgent("cat", new AgentBody(WEST));
        Agent dog = world.setAgent("dog", new AgentBody(new Vec(14.5, 1, 8.5)));
        dog.give(Order.follow("cat", 2));
        until(world, "reached");
        equal(distance(cat.position(), dog.position()) < 2.5, true);
        dog.give(Order.flee("cat").distance(10));
        until(world, "arrived");
        equal(distance(cat.position(), dog.position()) >= 9.5, true);
        Path path = world.create(Options.DEFAULT);
        var corner = new Vec(-13.5, 1, 2.5);
        path.compute(cat.position(), corner).join();
        cat.give(Order.walkAlong(path));
        equal(distance(until(world, "arrived").position(), corner) < 0.6, true);
        cat.give(Order.wander(5));
        boolean walked = false;
        for (int second = 0; second < 10; second++) {
            walked |= world.tick(20).join().agents().stream().anyMatch(Answer.AgentReading::walking);
        }
        cat.give(Order.stop());
        dog.remove();
        equal(world.tick(20).join().agents().size(), 1);
        equal(List.of(walked, cat.reading().orElseThrow().walking()), List.of(true, false));
    }

    static void aBodyThatTheGameMovesIsSteeredFromWhereItIsReported(Game game) {
        Agent agent = game.world.setAgent("a", new AgentBody(WEST));
        agent.give(Order.walkTo(EAST));
        var held = new Vec(-5.5, 1, 8.5);
        for (int tick = 0; tick < 5; tick++) {
            agent.report(held);
            game.world.tick(1);
        }
        game.world.tick(0).join();
        equal(agent.position(), held);
    }

    static void aBadBodyOrderOrPositionFailsAlone(Game game) {
        game.wall(4, 1, 3, "stone");
        game.world.setAgent("good", new AgentBody(WEST)).give(Order.walkTo(new Vec(-3.5, 1, 8.5)));
        game.world.setAgent("bad", new AgentBody(WEST).walkSpeed(-1));
        Agent blocked = game.world.setAgent("blocked", new AgentBody(new Vec(-13.5, 1, 2.5)));
        blocked.give(Order.walkTo(EAST));
        var errors = game.world.tick(1).join().errors().stream().map(error -> error.agent() + " " + error.code());
        equal(errors.toList(), List.of("bad invalidValue", "blocked noWay"));
        blocked.report(new Vec(Double.NaN, 1, 1));
        equal(codeOf(game.world.tick(1)), "invalidValue");
        equal(until(game.world, "arrived").agent(), "good");
    }

    static void anAgentGoesOnInAWorldMadeAnewAndLeavesAtTheClose(Game game) {
        Agent agent = game.world.setAgent("a", new AgentBody(WEST));
        agent.give(Order.walkTo(EAST));
        game.world.tick(100).join();
        Vec before = agent.position();
        game.http.call("DELETE", "", null);
        game.http.call("PUT", "", Map.of());
        game.world.tick(1).join();
        equal(List.of(before.x() > 0, distance(before, agent.position()) < 0.5), List.of(true, true));
        until(game.world, "arrived");
        game.world.close();
        equal(game.http.call("GET", "/agents", null).get("agents"), List.of());
        equal(codeOf(game.world.tick(1)), "closed");
    }

    static void anAgentGoesOnAfterARestartWithStoredWorlds(Game unused) throws IOException {
        var folder = Files.createTempDirectory("voxnav");
        Server first = Server.start("127.0.0.1:0", "--data", folder.toString());
        try (Game game = new Game(first.url(), "stored")) {
            game.world.setAgent("a", new AgentBody(WEST)).give(Order.walkTo(EAST));
            game.world.tick(100).join();
            first.close();
            equal(codeOf(game.world.tick(1)), "unreachable");
            Server second = Server.start(first.url().replace("http://", ""), "--data", folder.toString());
            equal(distance(until(game.world, "arrived").position(), EAST) < 0.6, true);
            second.close();
        }
        try (var files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder()).map(java.nio.file.Path::toFile).forEach(File::delete);
        }
    }
}
