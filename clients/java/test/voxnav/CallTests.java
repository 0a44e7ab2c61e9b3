package voxnav;

import static voxnav.Game.EAST;
import static voxnav.Game.WEST;
import static voxnav.Tests.codeOf;
import static voxnav.Tests.equal;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;

/** The generated queries, and whether the client reaches all of the API. */
final class CallTests {
    static void everyRouteOrderAndOptionOfTheServerHasAMethod(Game game) throws IOException {
        Map<String, Object> document;
        try (var stream = URI.create(game.url + "/openapi.json").toURL().openStream()) {
            document = Json.map(Json.parse(new String(stream.readAllBytes(), StandardCharsets.UTF_8)));
        }
        var byHand = Json.map(Json.parse(Files.readString(java.nio.file.Path.of("../routes.json"))));
        Set<Object> wanted = new HashSet<>();
        Json.map(document.get("paths")).forEach((path, methods) -> Json.map(methods).values().stream()
                .filter(operation -> path.startsWith("/v1/")).map(operation -> dig(operation, "operationId"))
                .forEach(name -> wanted.add(byHand.getOrDefault(name, "Query." + name))));
        Object schemas = dig(document, "components", "schemas");
        Json.map(dig(schemas, "Options", "properties")).keySet().forEach(name -> wanted.add("Options." + name));
        for (Object order : Json.list(dig(schemas, "Command", "oneOf"))) {
            Object tag = Json.list(dig(order, "allOf")).get(1);
            wanted.add("Order." + Json.list(dig(tag, "properties", "op", "enum")).get(0));
        }
        for (Class<?> owner : List.of(World.class, Path.class, Agent.class, Query.class, Order.class, Options.class)) {
            wanted.remove(owner.getSimpleName());
            Arrays.stream(owner.getMethods()).map(Method::getName)
                    .forEach(name -> wanted.remove(owner.getSimpleName() + "." + name));
        }
        equal(wanted, Set.of());
    }

    private static Object dig(Object value, String... names) {
        Object found = value;
        for (String name : names) {
            found = Json.map(found).get(name);
        }
        return found;
    }

    static void aSearchTakesSeveralTargetsADistanceAndAnyOption(Game game) {
        var options = Options.DEFAULT.smooth(true).terrain(TerrainOptions.DEFAULT.maxSlope(20));
        var targets = List.of(EAST, new Vec(-3.5, 1, 8.5));
        var way = game.world.ask(Query.compute(WEST, targets).within(2).options(options)).join();
        equal(List.of(way.target(), way.waypoints().get(0).position(), Math.round(way.length())), List.of(1, WEST, 8L));
        equal(game.world.ask(Query.checkOcclusion(way.waypoints()).start(1)).join().blocked(), -1);
        game.wall(4, 1, 3, "stone");
        equal(game.reachable(Options.DEFAULT.mode(Mode.FLY)), true);
        equal(codeOf(game.world.ask(Query.find(WEST, EAST).with("whithin", 1))), "unknownField");
    }

    static void aQueryThatCannotAskForChunksGetsThoseNearby(Game game) {
        game.placed.put(List.of(24, 2, 8), "stone");
        var seen = game.world.ask(Query.lineOfSight(new Vec(-13.5, 2.5, 8.5), new Vec(29.5, 2.5, 8.5))).join();
        equal(List.of(seen.hit(), seen.block()), List.of(new Vec(24, 2.5, 8.5), "minecraft:stone"));
    }

    static void eachQueryGivesARecord(Game game) throws IOException {
        World world = game.world;
        game.wall(4, 1, 3, "stone");
        equal(Math.round(world.ask(Query.raycast(WEST, EAST)).join().hit().x() * 10), 37L);
        equal(world.ask(Query.explain(WEST, EAST)).join().block().at().x(), 4.0);
        equal(world.ask(Query.nearest(new Vec(-13.5, 2, 8.5))).join().point(), WEST);
        equal(world.ask(Query.landingPad(new Vec(-13.5, 5, 8.5))).join().point(), WEST);
        equal(world.ask(Query.snap(new Vec(-13.5, 0.5, 8.5))).join().position(), WEST);
        equal(world.ask(Query.terrain(new Vec(-8.5, 1, 8.5)).toward(EAST)).join().kind(), "flat");
        var seeded = Query.randomPointNear(WEST, 5).seed(Long.MAX_VALUE);
        equal(world.ask(seeded).join().point(), world.ask(seeded).join().point());
        var day = new ScheduleDay("baker").blocks(List.of(new ScheduleBlock("work", 0, "shop")));
        var locations = Map.of("home", WEST, "shop", new Vec(-5.5, 1, 8.5));
        equal(world.ask(Query.schedule(day, 10, "home").locations(locations)).join().command().destination(), "shop");
        byte[] file = world.repro(WEST, new Goal(EAST), Options.DEFAULT, 4).join();
        byte[] content = new GZIPInputStream(new ByteArrayInputStream(file)).readAllBytes();
        equal(new String(content, StandardCharsets.ISO_8859_1).contains("stone"), true);
    }

    static void distancesCoverAndBlocksAreAnswered(Game game) {
        World world = game.world;
        for (int cell = 0; cell < 24; cell++) {
            game.placed.put(List.of(4, 1 + cell / 8, 4 + cell % 8), "stone");
        }
        var targets = List.of(new Vec(-3.5, 1, 8.5), new Vec(100, 1, 8));
        equal(world.ask(Query.distances(WEST, targets)).join().costs(), Arrays.asList(10.0, null));
        equal(world.ask(Query.cover(new Vec(3.5, 1, 1.5), new Vec(-13.5, 2.5, 8.5), 10)).join().status(), "success");
        var found = world.ask(Query.blocks(new Vec(-16, 3, 0), new Vec(31, 3, 4)).match(List.of("sto*"))).join();
        equal(found.blocks(), List.of(new Answer.FoundBlock(new Vec(4, 3, 4), "minecraft:stone")));
        world.setLink("a/b", new Link(WEST, EAST).label("zip"));
        equal(world.ask(Query.getLink("a/b")).join().get("label"), "zip");
        equal(world.ask(Query.listLinks()).join().links().keySet(), Set.of("a/b"));
    }

    static void theOtherCallsSeeTheWritesBeforeThem(Game game) {
        try (World world = World.named("air").url(game.url).missingChunks(MissingChunks.AIR).build()) {
            var floor = new Edit("stone").min(new Vec(-16, 0, 0)).max(new Vec(31, 0, 15));
            world.ask(Query.edit(List.of(floor))).join();
            world.setPart("gate", new Part(new Vec(4, 3, 8), new Vec(1, 4, 20)).model("gate"));
            equal(world.ask(Query.getWorld()).join().parts(), 1);
            equal(world.ask(Query.warm(WEST, EAST)).join().tilesBuilt() > 0, true);
            equal(world.ask(Query.listChunks()).join().chunks().size(), 3);
            equal(world.isReachable(WEST, EAST, Options.DEFAULT).join(), false);
            world.setModel("gate", Model.DEFAULT.modifier(Modifier.DEFAULT.passThrough(true)));
            var batch = world.ask(Query.batch().queries(List.of(Query.isReachable(WEST, EAST)))).join();
            equal(batch.results().get(0).get("reachable"), true);
            new Http(game.url, "air", null).call("DELETE", "", null);
            equal(world.ask(Query.getWorld()).join().models(), 1);
            world.setModel("gate", null);
            equal(world.ask(Query.deleteWorld()).join().models(), 0);
        }
        var names = World.listWorlds(game.url, null).join().stream().map(Answer.WorldHead::name).toList();
        equal(List.of(names.contains("demo"), names.contains("air")), List.of(true, false));
    }
}
