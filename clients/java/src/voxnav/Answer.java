// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.List;
import java.util.Map;

/** What the server answers. */
public final class Answer {
    private Answer() { }

    /**
     * An agent, and where it is going.
     * @param position The centre of its underside.
     * @param velocity In blocks a second: how it moved, or how the game should move it if its position was reported.
     * @param yaw In degrees: 0 faces +z, and 90 faces -x.
     * @param jump Whether it leaves the ground in this tick.
     * @param walking Whether it is on its way, or waiting for a path.
     * @param gait <code>hold</code>, <code>walk</code> or <code>sprint</code>.
     * @param phase <code>ground</code>, <code>takingOff</code>, <code>flying</code>, <code>gliding</code>,
     * <code>hovering</code> or <code>swimming</code>.
     * @param order The command that it is carrying out, as it was given; <code>null</code> once that is over. May be
     * null.
     * @param waypoints Those that it has yet to reach.
     * @param warnings In the answer to a <code>PUT</code>: one for each key of <code>costs</code> that names no known
     * block or label. May be null.
     */
    public record AgentDetail(
            String id,
            Vec position,
            Vec velocity,
            double yaw,
            boolean jump,
            boolean walking,
            String gait,
            String phase,
            Map<String, Object> order,
            List<Waypoint> waypoints,
            List<String> warnings
    ) {
        static AgentDetail read(Object wire) {
            var fields = Json.map(wire);
            return new AgentDetail(
                    Json.field(fields, "id", String.class::cast),
                    Json.field(fields, "position", Vec::read),
                    Json.field(fields, "velocity", Vec::read),
                    Json.field(fields, "yaw", Json::number),
                    Json.field(fields, "jump", Boolean.class::cast),
                    Json.field(fields, "walking", Boolean.class::cast),
                    Json.field(fields, "gait", String.class::cast),
                    Json.field(fields, "phase", String.class::cast),
                    Json.field(fields, "order", Json::map),
                    Json.field(fields, "waypoints", item -> Json.listOf(item, Waypoint::read)),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>AgentEvent</code>.
     * @param type <code>arrived</code>, <code>replanned</code>, <code>stopped</code>, <code>stuck</code>,
     * <code>link</code>, <code>door</code>, <code>fell</code>, <code>reached</code> or <code>unreachable</code>. A
     * later release may add types.
     * @param position A link's far end, a door's block, or else where the agent was.
     * @param label A link's label. May be null.
     * @param target On <code>arrived</code>, for a <code>walkTo</code> with a list or <code>within</code>: the index of
     * the target. May be null.
     */
    public record AgentEvent(String type, String agent, Vec position, String label, Integer target) {
        static AgentEvent read(Object wire) {
            var fields = Json.map(wire);
            return new AgentEvent(
                    Json.field(fields, "type", String.class::cast),
                    Json.field(fields, "agent", String.class::cast),
                    Json.field(fields, "position", Vec::read),
                    Json.field(fields, "label", String.class::cast),
                    Json.field(fields, "target", Json::integer)
            );
        }
    }

    /**
     * The schema <code>AgentList</code>.
     */
    public record AgentList(List<AgentReading> agents) {
        static AgentList read(Object wire) {
            var fields = Json.map(wire);
            return new AgentList(Json.field(fields, "agents", item -> Json.listOf(item, AgentReading::read)));
        }
    }

    /**
     * The schema <code>AgentReading</code>.
     * @param position The centre of its underside.
     * @param velocity In blocks a second: how it moved, or how the game should move it if its position was reported.
     * @param yaw In degrees: 0 faces +z, and 90 faces -x.
     * @param jump Whether it leaves the ground in this tick.
     * @param walking Whether it is on its way, or waiting for a path.
     * @param gait <code>hold</code>, <code>walk</code> or <code>sprint</code>.
     * @param phase <code>ground</code>, <code>takingOff</code>, <code>flying</code>, <code>gliding</code>,
     * <code>hovering</code> or <code>swimming</code>.
     * @param warnings In the answer to a <code>PUT</code>: one for each key of <code>costs</code> that names no known
     * block or label. May be null.
     */
    public record AgentReading(
            String id,
            Vec position,
            Vec velocity,
            double yaw,
            boolean jump,
            boolean walking,
            String gait,
            String phase,
            List<String> warnings
    ) {
        static AgentReading read(Object wire) {
            var fields = Json.map(wire);
            return new AgentReading(
                    Json.field(fields, "id", String.class::cast),
                    Json.field(fields, "position", Vec::read),
                    Json.field(fields, "velocity", Vec::read),
                    Json.field(fields, "yaw", Json::number),
                    Json.field(fields, "jump", Boolean.class::cast),
                    Json.field(fields, "walking", Boolean.class::cast),
                    Json.field(fields, "gait", String.class::cast),
                    Json.field(fields, "phase", String.class::cast),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * Why an entry of <code>agents</code> was refused.
     */
    public record AgentRefusal(String id, String code, String detail) {
        static AgentRefusal read(Object wire) {
            var fields = Json.map(wire);
            return new AgentRefusal(
                    Json.field(fields, "id", String.class::cast),
                    Json.field(fields, "code", String.class::cast),
                    Json.field(fields, "detail", String.class::cast)
            );
        }
    }

    /**
     * The schema <code>BatchAnswer</code>.
     * @param revision The revision that the writes made, and that every query saw. In a dry run, the one that they were
     * tried on.
     * @param results One for each query, in order.
     * @param skipped The edits that lay, wholly or partly, in unsent chunks and were skipped there.
     * @param warnings Unknown blocks and properties.
     * @param events Present with <code>eventsAfter</code>. May be null.
     * @param last The next batch's <code>eventsAfter</code>. May be null.
     */
    public record BatchAnswer(
            long revision,
            String epoch,
            List<Map<String, Object>> results,
            long skipped,
            List<String> warnings,
            List<Event> events,
            Long last
    ) {
        static BatchAnswer read(Object wire) {
            var fields = Json.map(wire);
            return new BatchAnswer(
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "results", item -> Json.listOf(item, Json::map)),
                    Json.field(fields, "skipped", Json::whole),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast)),
                    Json.field(fields, "events", item -> Json.listOf(item, Event::read)),
                    Json.field(fields, "last", Json::whole)
            );
        }
    }

    /**
     * The schema <code>ChunkList</code>.
     */
    public record ChunkList(String epoch, long revision, List<ChunkTag> chunks) {
        static ChunkList read(Object wire) {
            var fields = Json.map(wire);
            return new ChunkList(
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "chunks", item -> Json.listOf(item, ChunkTag::read))
            );
        }
    }

    /**
     * The schema <code>ChunkTag</code>.
     */
    public record ChunkTag(int x, int z, String tag) {
        static ChunkTag read(Object wire) {
            var fields = Json.map(wire);
            return new ChunkTag(
                    Json.field(fields, "x", Json::integer),
                    Json.field(fields, "z", Json::integer),
                    Json.field(fields, "tag", String.class::cast)
            );
        }
    }

    /**
     * How a search ended.
     * @param status <code>success</code>, <code>closest</code>, <code>noPath</code> or <code>tooFar</code>.
     * @param waypoints The start comes first. Empty for <code>noPath</code>, and for <code>tooFar</code> without
     * <code>partial</code>.
     * @param length In blocks: on the ground plan for walks and jumps, in three dimensions otherwise.
     * @param cost The length, each stretch weighted by the cost of its label.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param missing Unsent chunks, as <code>[cx, cz]</code>, that could overturn a failure; the most promising first.
     * May be null.
     * @param target When <code>to</code> is a list, the index of the target that won. May be null.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Computed(
            String status,
            List<Waypoint> waypoints,
            double length,
            double cost,
            long revision,
            String epoch,
            int tilesBuilt,
            List<List<Integer>> missing,
            Integer target,
            List<String> warnings
    ) {
        static Computed read(Object wire) {
            var fields = Json.map(wire);
            return new Computed(
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "waypoints", item -> Json.listOf(item, Waypoint::read)),
                    Json.field(fields, "length", Json::number),
                    Json.field(fields, "cost", Json::number),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "missing", item -> Json.listOf(item, item1 -> Json.listOf(item1, Json::integer))),
                    Json.field(fields, "target", Json::integer),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>Culprit</code>.
     */
    public record Culprit(Vec at, String state) {
        static Culprit read(Object wire) {
            var fields = Json.map(wire);
            return new Culprit(Json.field(fields, "at", Vec::read), Json.field(fields, "state", String.class::cast));
        }
    }

    /**
     * Something that happened to a kept path.
     * @param seq Counts from 1 in each world.
     * @param type <code>blocked</code>, <code>unblocked</code>, <code>expired</code> or <code>reset</code>. Ignore a
     * type that you do not know.
     * @param path <code>null</code> for <code>reset</code>, after which every path should be looked at afresh. May be
     * null.
     * @param index The waypoint that is blocked or unblocked. May be null.
     * @param revision The revision in which it was seen.
     */
    public record Event(long seq, String type, String path, Integer index, long revision) {
        static Event read(Object wire) {
            var fields = Json.map(wire);
            return new Event(
                    Json.field(fields, "seq", Json::whole),
                    Json.field(fields, "type", String.class::cast),
                    Json.field(fields, "path", String.class::cast),
                    Json.field(fields, "index", Json::integer),
                    Json.field(fields, "revision", Json::whole)
            );
        }
    }

    /**
     * How a search ended.
     * @param status <code>success</code>, <code>closest</code>, <code>noPath</code> or <code>tooFar</code>.
     * @param cause The rule that stops the body, or <code>null</code> if it arrives: <code>lowCeiling</code>,
     * <code>narrowOpening</code>, <code>highStep</code>, <code>longDrop</code>, <code>gap</code>,
     * <code>steepSlope</code>, <code>closedDoor</code>, <code>needsClimbing</code>, <code>forbiddenLabel</code>,
     * <code>unsentChunk</code>, <code>noStandingPlace</code>, <code>notJoined</code>, <code>notInSight</code> or
     * <code>tooFar</code>. A later release may add causes. May be null.
     * @param reason The same in words, with its figures. The wording may change.
     * @param at Where the body is stopped. May be null.
     * @param block The block that stops it. May be null.
     * @param from The standing place that <code>from</code> resolves to. May be null.
     * @param to The standing place that <code>to</code> resolves to. May be null.
     * @param closest The reachable place that is nearest to the target, if the trip fails. May be null.
     * @param remedy Options to merge into the request's. The trip was tried with them, and succeeded. May be null.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param missing Unsent chunks, as <code>[cx, cz]</code>, that could overturn a failure; the most promising first.
     * May be null.
     * @param target When <code>to</code> is a list, the index of the target that won. May be null.
     * @param cutShort Present if <code>maxTiles</code> or the time ran out before every remedy had been tried. Asking
     * again gets further. May be null.
     * @param part The id of the part that stops it. May be null.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Explained(
            String status,
            String cause,
            String reason,
            Vec at,
            Culprit block,
            Vec from,
            Vec to,
            Vec closest,
            Remedy remedy,
            long revision,
            String epoch,
            int tilesBuilt,
            List<List<Integer>> missing,
            Integer target,
            Boolean cutShort,
            String part,
            List<String> warnings
    ) {
        static Explained read(Object wire) {
            var fields = Json.map(wire);
            return new Explained(
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "cause", String.class::cast),
                    Json.field(fields, "reason", String.class::cast),
                    Json.field(fields, "at", Vec::read),
                    Json.field(fields, "block", Culprit::read),
                    Json.field(fields, "from", Vec::read),
                    Json.field(fields, "to", Vec::read),
                    Json.field(fields, "closest", Vec::read),
                    Json.field(fields, "remedy", Remedy::read),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "missing", item -> Json.listOf(item, item1 -> Json.listOf(item1, Json::integer))),
                    Json.field(fields, "target", Json::integer),
                    Json.field(fields, "cutShort", Boolean.class::cast),
                    Json.field(fields, "part", String.class::cast),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * Both corners are included.
     */
    public record Extent(Vec min, Vec max) {
        static Extent read(Object wire) {
            var fields = Json.map(wire);
            return new Extent(Json.field(fields, "min", Vec::read), Json.field(fields, "max", Vec::read));
        }
    }

    /**
     * How a search ended.
     * @param status <code>success</code>, <code>closest</code>, <code>noPath</code> or <code>tooFar</code>.
     * @param corners The path's waypoints without the start. <code>null</code> unless the status is
     * <code>success</code> or <code>partial</code> is set. May be null.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param missing Unsent chunks, as <code>[cx, cz]</code>, that could overturn a failure; the most promising first.
     * May be null.
     * @param target When <code>to</code> is a list, the index of the target that won. May be null.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Found(
            String status,
            List<Vec> corners,
            long revision,
            String epoch,
            int tilesBuilt,
            List<List<Integer>> missing,
            Integer target,
            List<String> warnings
    ) {
        static Found read(Object wire) {
            var fields = Json.map(wire);
            return new Found(
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "corners", item -> Json.listOf(item, Vec::read)),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "missing", item -> Json.listOf(item, item1 -> Json.listOf(item1, Json::integer))),
                    Json.field(fields, "target", Json::integer),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>FoundBlock</code>.
     * @param block Its state in full, which an edit takes back.
     */
    public record FoundBlock(Vec at, String block) {
        static FoundBlock read(Object wire) {
            var fields = Json.map(wire);
            return new FoundBlock(Json.field(fields, "at", Vec::read), Json.field(fields, "block", String.class::cast));
        }
    }

    /**
     * The schema <code>FoundBlocks</code>.
     * @param blocks By y, then z, then x.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param missing The first 1,024 unsent chunks under the box, as <code>[cx, cz]</code>. May be null.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record FoundBlocks(
            List<FoundBlock> blocks,
            long revision,
            String epoch,
            int tilesBuilt,
            List<List<Integer>> missing,
            List<String> warnings
    ) {
        static FoundBlocks read(Object wire) {
            var fields = Json.map(wire);
            return new FoundBlocks(
                    Json.field(fields, "blocks", item -> Json.listOf(item, FoundBlock::read)),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "missing", item -> Json.listOf(item, item1 -> Json.listOf(item1, Json::integer))),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>LinkList</code>.
     */
    public record LinkList(long revision, String epoch, Map<String, Map<String, Object>> links) {
        static LinkList read(Object wire) {
            var fields = Json.map(wire);
            return new LinkList(
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "links", item -> Json.mapOf(item, Json::map))
            );
        }
    }

    /**
     * The schema <code>ModelList</code>.
     */
    public record ModelList(long revision, String epoch, Map<String, Map<String, Object>> models) {
        static ModelList read(Object wire) {
            var fields = Json.map(wire);
            return new ModelList(
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "models", item -> Json.mapOf(item, Json::map))
            );
        }
    }

    /**
     * The schema <code>Navmesh</code>.
     */
    public record Navmesh(
            double radius,
            double height,
            boolean canJump,
            double jumpHeight,
            int maxGap,
            boolean canClimbWalls,
            boolean canOpenDoors,
            double maxDrop,
            int tiles,
            long bytes
    ) {
        static Navmesh read(Object wire) {
            var fields = Json.map(wire);
            return new Navmesh(
                    Json.field(fields, "radius", Json::number),
                    Json.field(fields, "height", Json::number),
                    Json.field(fields, "canJump", Boolean.class::cast),
                    Json.field(fields, "jumpHeight", Json::number),
                    Json.field(fields, "maxGap", Json::integer),
                    Json.field(fields, "canClimbWalls", Boolean.class::cast),
                    Json.field(fields, "canOpenDoors", Boolean.class::cast),
                    Json.field(fields, "maxDrop", Json::number),
                    Json.field(fields, "tiles", Json::integer),
                    Json.field(fields, "bytes", Json::whole)
            );
        }
    }

    /**
     * The schema <code>Occlusion</code>.
     * @param blocked The index of the first waypoint that cannot be reached as its action says, or -1. May be null.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Occlusion(
            Integer blocked,
            long revision,
            String epoch,
            int tilesBuilt,
            String status,
            List<String> warnings
    ) {
        static Occlusion read(Object wire) {
            var fields = Json.map(wire);
            return new Occlusion(
                    Json.field(fields, "blocked", Json::integer),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>PartList</code>.
     */
    public record PartList(long revision, String epoch, Map<String, Map<String, Object>> parts) {
        static PartList read(Object wire) {
            var fields = Json.map(wire);
            return new PartList(
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "parts", item -> Json.mapOf(item, Json::map))
            );
        }
    }

    /**
     * The schema <code>Place</code>.
     * @param point <code>null</code> if there is none. May be null.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Place(Vec point, long revision, String epoch, int tilesBuilt, String status, List<String> warnings) {
        static Place read(Object wire) {
            var fields = Json.map(wire);
            return new Place(
                    Json.field(fields, "point", Vec::read),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * How a search ended.
     * @param status <code>success</code>, <code>closest</code>, <code>noPath</code> or <code>tooFar</code>.
     * @param reachable True exactly when <code>compute</code> gives <code>success</code>; <code>null</code> for
     * <code>tooFar</code>. May be null.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param missing Unsent chunks, as <code>[cx, cz]</code>, that could overturn a failure; the most promising first.
     * May be null.
     * @param target When <code>to</code> is a list, the index of the target that won. May be null.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Reachability(
            String status,
            Boolean reachable,
            long revision,
            String epoch,
            int tilesBuilt,
            List<List<Integer>> missing,
            Integer target,
            List<String> warnings
    ) {
        static Reachability read(Object wire) {
            var fields = Json.map(wire);
            return new Reachability(
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "reachable", Boolean.class::cast),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "missing", item -> Json.listOf(item, item1 -> Json.listOf(item1, Json::integer))),
                    Json.field(fields, "target", Json::integer),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>Refusal</code>.
     * @param index The command's place in <code>commands</code>, from 0.
     */
    public record Refusal(int index, String code, String detail) {
        static Refusal read(Object wire) {
            var fields = Json.map(wire);
            return new Refusal(
                    Json.field(fields, "index", Json::integer),
                    Json.field(fields, "code", String.class::cast),
                    Json.field(fields, "detail", String.class::cast)
            );
        }
    }

    /**
     * The schema <code>Remedy</code>.
     * @param costs The labels that must be allowed, to merge into <code>costs</code>. May be null.
     * @param opens In place of the request's. May be null.
     * @param terrain To merge into <code>terrain</code>. May be null.
     */
    public record Remedy(
            Boolean canClimb,
            Boolean canClimbWalls,
            Boolean canJump,
            Boolean canOpenDoors,
            Map<String, Double> costs,
            Double height,
            Double jumpHeight,
            Double maxDrop,
            Integer maxGap,
            List<String> opens,
            Double radius,
            Double stepHeight,
            SlopeRemedy terrain
    ) {
        static Remedy read(Object wire) {
            var fields = Json.map(wire);
            return new Remedy(
                    Json.field(fields, "canClimb", Boolean.class::cast),
                    Json.field(fields, "canClimbWalls", Boolean.class::cast),
                    Json.field(fields, "canJump", Boolean.class::cast),
                    Json.field(fields, "canOpenDoors", Boolean.class::cast),
                    Json.field(fields, "costs", item -> Json.mapOf(item, Json::number)),
                    Json.field(fields, "height", Json::number),
                    Json.field(fields, "jumpHeight", Json::number),
                    Json.field(fields, "maxDrop", Json::number),
                    Json.field(fields, "maxGap", Json::integer),
                    Json.field(fields, "opens", item -> Json.listOf(item, String.class::cast)),
                    Json.field(fields, "radius", Json::number),
                    Json.field(fields, "stepHeight", Json::number),
                    Json.field(fields, "terrain", SlopeRemedy::read)
            );
        }
    }

    /**
     * The schema <code>ScheduleCommand</code>.
     * @param id The schedule's id and the block's, with a colon between.
     * @param source The request's <code>at</code>.
     * @param block The id of the block that the NPC leaves for.
     * @param arrivalMinute It wraps at midnight.
     * @param waitMinutes How long it arrives before the block starts.
     */
    public record ScheduleCommand(
            String id,
            Object source,
            String destination,
            String block,
            String activity,
            String behavior,
            int departureMinute,
            int arrivalMinute,
            int waitMinutes,
            boolean issued
    ) {
        static ScheduleCommand read(Object wire) {
            var fields = Json.map(wire);
            return new ScheduleCommand(
                    Json.field(fields, "id", String.class::cast),
                    Json.field(fields, "source", item -> item instanceof List ? Vec.read(item) : item),
                    Json.field(fields, "destination", String.class::cast),
                    Json.field(fields, "block", String.class::cast),
                    Json.field(fields, "activity", String.class::cast),
                    Json.field(fields, "behavior", String.class::cast),
                    Json.field(fields, "departureMinute", Json::integer),
                    Json.field(fields, "arrivalMinute", Json::integer),
                    Json.field(fields, "waitMinutes", Json::integer),
                    Json.field(fields, "issued", Boolean.class::cast)
            );
        }
    }

    /**
     * The schema <code>Scheduled</code>.
     * @param state <code>atLocation</code>, <code>toCurrent</code>, <code>toNext</code> or <code>unreachable</code>;
     * <code>null</code> for <code>tooFar</code>. May be null.
     * @param command <code>null</code> unless the NPC should go. May be null.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param missing Unsent chunks, as <code>[cx, cz]</code>, that could overturn <code>unreachable</code>. May be
     * null.
     * @param waypoints The command's path, unless <code>travelMinutes</code> was given. May be null.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Scheduled(
            String state,
            ScheduleCommand command,
            long revision,
            String epoch,
            int tilesBuilt,
            List<List<Integer>> missing,
            String status,
            List<Waypoint> waypoints,
            List<String> warnings
    ) {
        static Scheduled read(Object wire) {
            var fields = Json.map(wire);
            return new Scheduled(
                    Json.field(fields, "state", String.class::cast),
                    Json.field(fields, "command", ScheduleCommand::read),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "missing", item -> Json.listOf(item, item1 -> Json.listOf(item1, Json::integer))),
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "waypoints", item -> Json.listOf(item, Waypoint::read)),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>Seen</code>.
     * @param clear Whether the ray meets nothing. May be null.
     * @param hit The first point on a collision shape, a part or an unsent chunk. May be null.
     * @param block The state of the block that was hit. May be null.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param part The id of the part that was hit. May be null.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Seen(
            Boolean clear,
            Vec hit,
            String block,
            long revision,
            String epoch,
            int tilesBuilt,
            String part,
            String status,
            List<String> warnings
    ) {
        static Seen read(Object wire) {
            var fields = Json.map(wire);
            return new Seen(
                    Json.field(fields, "clear", Boolean.class::cast),
                    Json.field(fields, "hit", Vec::read),
                    Json.field(fields, "block", String.class::cast),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "part", String.class::cast),
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>SlopeRemedy</code>.
     */
    public record SlopeRemedy(double maxSlope) {
        static SlopeRemedy read(Object wire) {
            var fields = Json.map(wire);
            return new SlopeRemedy(Json.field(fields, "maxSlope", Json::number));
        }
    }

    /**
     * The schema <code>Snapped</code>.
     * @param position The position that was given, lifted if it was <code>buried</code>.
     * @param verdict <code>standing</code>, <code>buried</code>, <code>deep</code> or <code>airborne</code>.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param missing The unsent chunk, as <code>[cx, cz]</code>, that the position is in. It counts as solid. May be
     * null.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Snapped(
            Vec position,
            String verdict,
            long revision,
            String epoch,
            int tilesBuilt,
            List<List<Integer>> missing,
            List<String> warnings
    ) {
        static Snapped read(Object wire) {
            var fields = Json.map(wire);
            return new Snapped(
                    Json.field(fields, "position", Vec::read),
                    Json.field(fields, "verdict", String.class::cast),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "missing", item -> Json.listOf(item, item1 -> Json.listOf(item1, Json::integer))),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>Surveyed</code>.
     * @param slope In degrees, up or down, over 4 blocks centred on the position.
     * @param kind <code>flat</code>, <code>gentleSlope</code>, <code>steepSlope</code>, <code>cliff</code>,
     * <code>water</code> or <code>hazard</code>.
     * @param cover From 0, exposed, to 1, enclosed.
     * @param ridgeline Whether it is exposed high ground.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Surveyed(
            double slope,
            String kind,
            double cover,
            boolean ridgeline,
            long revision,
            String epoch,
            int tilesBuilt,
            List<String> warnings
    ) {
        static Surveyed read(Object wire) {
            var fields = Json.map(wire);
            return new Surveyed(
                    Json.field(fields, "slope", Json::number),
                    Json.field(fields, "class", String.class::cast),
                    Json.field(fields, "cover", Json::number),
                    Json.field(fields, "ridgeline", Boolean.class::cast),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>TargetCosts</code>.
     * @param costs One for each target, in order, and <code>null</code> for one that is out of reach. The list is
     * <code>null</code> for <code>tooFar</code>. May be null.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record TargetCosts(
            List<Double> costs,
            long revision,
            String epoch,
            int tilesBuilt,
            String status,
            List<String> warnings
    ) {
        static TargetCosts read(Object wire) {
            var fields = Json.map(wire);
            return new TargetCosts(
                    Json.field(fields, "costs", item -> Json.listOf(item, Json::number)),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>TickAnswer</code>.
     * @param accepted For each command, whether it was taken.
     * @param errors Why each of the others was not.
     * @param agentErrors The entries of the request's <code>agents</code> that were refused.
     * @param agents Every agent, or with <code>changedOnly</code> those that have changed.
     * @param unknown The deleted and reported ids that name no agent, as after a restart.
     * @param waiting How many path searches have been put off.
     * @param skipped The edits that lay, wholly or partly, in unsent chunks and were skipped there.
     * @param warnings Unknown blocks and properties, and the keys of <code>costs</code> that name nothing.
     */
    public record TickAnswer(
            List<Boolean> accepted,
            List<Refusal> errors,
            List<AgentRefusal> agentErrors,
            List<AgentReading> agents,
            List<AgentEvent> events,
            List<String> unknown,
            int waiting,
            long revision,
            String epoch,
            long skipped,
            List<String> warnings
    ) {
        static TickAnswer read(Object wire) {
            var fields = Json.map(wire);
            return new TickAnswer(
                    Json.field(fields, "accepted", item -> Json.listOf(item, Boolean.class::cast)),
                    Json.field(fields, "errors", item -> Json.listOf(item, Refusal::read)),
                    Json.field(fields, "agentErrors", item -> Json.listOf(item, AgentRefusal::read)),
                    Json.field(fields, "agents", item -> Json.listOf(item, AgentReading::read)),
                    Json.field(fields, "events", item -> Json.listOf(item, AgentEvent::read)),
                    Json.field(fields, "unknown", item -> Json.listOf(item, String.class::cast)),
                    Json.field(fields, "waiting", Json::integer),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "skipped", Json::whole),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>Walked</code>.
     * @param clear Whether the body arrives. May be null.
     * @param hit Where it stops if it does not; <code>null</code> also if <code>from</code> is no standing place. May
     * be null.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Walked(
            Boolean clear,
            Vec hit,
            long revision,
            String epoch,
            int tilesBuilt,
            String status,
            List<String> warnings
    ) {
        static Walked read(Object wire) {
            var fields = Json.map(wire);
            return new Walked(
                    Json.field(fields, "clear", Boolean.class::cast),
                    Json.field(fields, "hit", Vec::read),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "status", String.class::cast),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>Warmed</code>.
     * @param revision The one revision that the query saw.
     * @param tilesBuilt The tiles that it had to build.
     * @param warnings One for each key of <code>costs</code> that names no known block or label. The wording may
     * change. May be null.
     */
    public record Warmed(long revision, String epoch, int tilesBuilt, List<String> warnings) {
        static Warmed read(Object wire) {
            var fields = Json.map(wire);
            return new Warmed(
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "tilesBuilt", Json::integer),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }

    /**
     * The schema <code>WorldFile</code>.
     * @param chunks The chunks that it lists, finished or not.
     * @param dataVersion Minecraft's number for the release that wrote it. May be null.
     */
    public record WorldFile(String format, long bytes, int chunks, Integer dataVersion) {
        static WorldFile read(Object wire) {
            var fields = Json.map(wire);
            return new WorldFile(
                    Json.field(fields, "format", String.class::cast),
                    Json.field(fields, "bytes", Json::whole),
                    Json.field(fields, "chunks", Json::integer),
                    Json.field(fields, "dataVersion", Json::integer)
            );
        }
    }

    /**
     * The schema <code>WorldHead</code>.
     */
    public record WorldHead(String name, String epoch, long revision) {
        static WorldHead read(Object wire) {
            var fields = Json.map(wire);
            return new WorldHead(
                    Json.field(fields, "name", String.class::cast),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "revision", Json::whole)
            );
        }
    }

    /**
     * The schema <code>WorldList</code>.
     */
    public record WorldList(List<WorldHead> worlds) {
        static WorldList read(Object wire) {
            var fields = Json.map(wire);
            return new WorldList(Json.field(fields, "worlds", item -> Json.listOf(item, WorldHead::read)));
        }
    }

    /**
     * The schema <code>WorldState</code>.
     * @param chunks Chunks sent or edited over HTTP; not a file's.
     * @param blockDefinitions The game's own blocks.
     * @param bounds A box round the file, the sections that hold blocks and the parts; <code>null</code> for an empty
     * world. May be null.
     * @param unknownBlocks The names met so far that are neither Minecraft's nor defined. They have their family's
     * shape, or are cubes.
     * @param paths Kept paths.
     * @param navmeshes The bodies that have tiles in the cache.
     * @param file The file under the world, if it has one. May be null.
     */
    public record WorldState(
            String name,
            String epoch,
            long revision,
            String missingChunks,
            int chunks,
            int parts,
            int models,
            int links,
            int blockDefinitions,
            Extent bounds,
            List<String> unknownBlocks,
            int paths,
            List<Navmesh> navmeshes,
            WorldFile file
    ) {
        static WorldState read(Object wire) {
            var fields = Json.map(wire);
            return new WorldState(
                    Json.field(fields, "name", String.class::cast),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "missingChunks", String.class::cast),
                    Json.field(fields, "chunks", Json::integer),
                    Json.field(fields, "parts", Json::integer),
                    Json.field(fields, "models", Json::integer),
                    Json.field(fields, "links", Json::integer),
                    Json.field(fields, "blockDefinitions", Json::integer),
                    Json.field(fields, "bounds", Extent::read),
                    Json.field(fields, "unknownBlocks", item -> Json.listOf(item, String.class::cast)),
                    Json.field(fields, "paths", Json::integer),
                    Json.field(fields, "navmeshes", item -> Json.listOf(item, Navmesh::read)),
                    Json.field(fields, "file", WorldFile::read)
            );
        }
    }

    /**
     * A write that has been made. Every query sent from now on sees it.
     * @param skipped The edits that lay, wholly or partly, in unsent chunks and were skipped there.
     * @param warnings Unknown blocks and properties.
     */
    public record Written(long revision, String epoch, long skipped, List<String> warnings) {
        static Written read(Object wire) {
            var fields = Json.map(wire);
            return new Written(
                    Json.field(fields, "revision", Json::whole),
                    Json.field(fields, "epoch", String.class::cast),
                    Json.field(fields, "skipped", Json::whole),
                    Json.field(fields, "warnings", item -> Json.listOf(item, String.class::cast))
            );
        }
    }
}
