// Generated from service/openapi.json by `python3 clients/codegen`. Do not edit.

package voxnav;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A query or another call, for {@link World#ask(Query)}. Each method of one gives a changed copy. */
public abstract class Query<A> extends Fields {
    final Route route;
    final Function<Object, A> reader;

    private Query(Map<String, ?> fields, Route route, Function<Object, A> reader) {
        super(route.withOp(fields));
        this.route = route;
        this.reader = reader;
    }

    /** Writes as one revision, then many queries, then events. */
    public static Batch batch() {
        return new Batch(Map.of());
    }

    /** The first blocked waypoint of a path. */
    public static CheckOcclusion checkOcclusion(List<Waypoint> waypoints) {
        return new CheckOcclusion(Map.of("waypoints", waypoints));
    }

    /** A path with its actions, labels, length and cost. */
    public static Compute compute(Vec from, Vec to) {
        return new Compute(Map.of("from", from, "to", to));
    }

    /** A path with its actions, labels, length and cost. */
    public static Compute compute(Vec from, List<Vec> to) {
        return new Compute(Map.of("from", from, "to", to));
    }

    /** Delete a world, and describe it as it was. */
    public static DeleteWorld deleteWorld() {
        return new DeleteWorld(Map.of());
    }

    /** Set and fill blocks, in order, all or none. */
    public static EditCall edit(List<Edit> edits) {
        return new EditCall(Map.of("edits", edits));
    }

    /** Why there is no path, where, and which options would give one. */
    public static Explain explain(Vec from, Vec to) {
        return new Explain(Map.of("from", from, "to", to));
    }

    /** Why there is no path, where, and which options would give one. */
    public static Explain explain(Vec from, List<Vec> to) {
        return new Explain(Map.of("from", from, "to", to));
    }

    /** The corners of a path. */
    public static Find find(Vec from, Vec to) {
        return new Find(Map.of("from", from, "to", to));
    }

    /** The corners of a path. */
    public static Find find(Vec from, List<Vec> to) {
        return new Find(Map.of("from", from, "to", to));
    }

    /** An agent, as the last tick left it. */
    public static GetAgent getAgent(String id) {
        return new GetAgent(Map.of("id", id));
    }

    /** Describe a world. */
    public static GetWorld getWorld() {
        return new GetWorld(Map.of());
    }

    /** Whether there is a path, without finding it. */
    public static IsReachable isReachable(Vec from, Vec to) {
        return new IsReachable(Map.of("from", from, "to", to));
    }

    /** Whether there is a path, without finding it. */
    public static IsReachable isReachable(Vec from, List<Vec> to) {
        return new IsReachable(Map.of("from", from, "to", to));
    }

    /** A dry, clear place to come down on. */
    public static LandingPad landingPad(Vec near) {
        return new LandingPad(Map.of("near", near));
    }

    /** A thin ray against collision shapes and parts. */
    public static LineOfSight lineOfSight(Vec from, Vec to) {
        return new LineOfSight(Map.of("from", from, "to", to));
    }

    /** Every agent, as the last tick left it. */
    public static ListAgents listAgents() {
        return new ListAgents(Map.of());
    }

    /** List the chunks sent or edited, with their tags. */
    public static ListChunks listChunks() {
        return new ListChunks(Map.of());
    }

    /** The standing place that a position resolves to. */
    public static Nearest nearest(Vec position) {
        return new Nearest(Map.of("position", position));
    }

    /** A reachable standing place, uniform by area. */
    public static RandomPointNear randomPointNear(Vec from, double radius) {
        return new RandomPointNear(Map.of("from", from, "radius", radius));
    }

    /** Whether the body can walk straight there, or else where it stops. */
    public static Raycast raycast(Vec from, Vec to) {
        return new Raycast(Map.of("from", from, "to", to));
    }

    /** Where an NPC should be heading at a minute of its day. */
    public static Schedule schedule(ScheduleDay schedule, int minute, String at) {
        return new Schedule(Map.of("schedule", schedule, "minute", minute, "at", at));
    }

    /** Lifts a spawn position that is slightly buried, and trusts any other. */
    public static Snap snap(Vec position) {
        return new Snap(Map.of("position", position));
    }

    /** The slope, class and cover of the ground. */
    public static Terrain terrain(Vec position) {
        return new Terrain(Map.of("position", position));
    }

    /** Build the tiles under a box now, in parallel. */
    public static Warm warm(Vec min, Vec max) {
        return new Warm(Map.of("min", min, "max", max));
    }

    /** Made by {@link #batch}. */
    public static final class Batch extends Query<Answer.BatchAnswer> {
        private Batch(Map<String, ?> fields) {
            super(fields, new Route("batch", "POST", "/batch", false, false),
                    Answer.BatchAnswer::read);
        }

        /** Queries unfinished after this many milliseconds give an error. It cannot exceed the server's own limit. */
        public Batch deadlineMs(double deadlineMs) {
            return with("deadlineMs", deadlineMs);
        }

        public Batch edits(List<Edit> edits) {
            return with("edits", edits);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Batch epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Asks for the events after this one. */
        public Batch eventsAfter(long eventsAfter) {
            return with("eventsAfter", eventsAfter);
        }

        public Batch links(Map<String, ?> links) {
            return with("links", links);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Batch minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Batch parts(Map<String, ?> parts) {
            return with("parts", parts);
        }

        /** They run in parallel, and those on one kept path in order. */
        public Batch queries(List<? extends Map<String, ?>> queries) {
            return with("queries", queries);
        }

        /** Any field, by its name in the HTTP API. */
        public Batch with(String name, Object value) {
            return new Batch(changed(name, value));
        }
    }

    /** Made by {@link #checkOcclusion}. */
    public static final class CheckOcclusion extends Query<Answer.Occlusion> {
        private CheckOcclusion(Map<String, ?> fields) {
            super(fields, new Route("checkOcclusion", "POST", "/checkOcclusion", true, false),
                    Answer.Occlusion::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public CheckOcclusion epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public CheckOcclusion minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public CheckOcclusion options(Options options) {
            return with("options", options);
        }

        /** Checks the stretches that leave this waypoint and later ones. */
        public CheckOcclusion start(int start) {
            return with("start", start);
        }

        /** Any field, by its name in the HTTP API. */
        public CheckOcclusion with(String name, Object value) {
            return new CheckOcclusion(changed(name, value));
        }
    }

    /** Made by {@link #compute}. */
    public static final class Compute extends Query<Answer.Computed> {
        private Compute(Map<String, ?> fields) {
            super(fields, new Route("compute", "POST", "/compute", true, true),
                    Answer.Computed::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Compute epoch(String epoch) {
            return with("epoch", epoch);
        }

        /**
         * Beside <code>within</code>: the path ends only where the body's eyes see <code>to</code>, or the block that
         * holds it.
         */
        public Compute inSight(boolean inSight) {
            return with("inSight", inSight);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Compute minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Compute options(Options options) {
            return with("options", options);
        }

        /** Makes any standing place within this distance of <code>to</code> a success. */
        public Compute within(double within) {
            return with("within", within);
        }

        /** Any field, by its name in the HTTP API. */
        public Compute with(String name, Object value) {
            return new Compute(changed(name, value));
        }
    }

    /** Made by {@link #deleteWorld}. */
    public static final class DeleteWorld extends Query<Answer.WorldState> {
        private DeleteWorld(Map<String, ?> fields) {
            super(fields, new Route("deleteWorld", "DELETE", "", false, false),
                    Answer.WorldState::read);
        }

        /** Any field, by its name in the HTTP API. */
        public DeleteWorld with(String name, Object value) {
            return new DeleteWorld(changed(name, value));
        }
    }

    /** Made by {@link #edit}. */
    public static final class EditCall extends Query<Answer.Written> {
        private EditCall(Map<String, ?> fields) {
            super(fields, new Route("edit", "POST", "/edits", false, false),
                    Answer.Written::read);
        }

        /** Any field, by its name in the HTTP API. */
        public EditCall with(String name, Object value) {
            return new EditCall(changed(name, value));
        }
    }

    /** Made by {@link #explain}. */
    public static final class Explain extends Query<Answer.Explained> {
        private Explain(Map<String, ?> fields) {
            super(fields, new Route("explain", "POST", "/explain", true, true),
                    Answer.Explained::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Explain epoch(String epoch) {
            return with("epoch", epoch);
        }

        /**
         * Beside <code>within</code>: the path ends only where the body's eyes see <code>to</code>, or the block that
         * holds it.
         */
        public Explain inSight(boolean inSight) {
            return with("inSight", inSight);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Explain minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Explain options(Options options) {
            return with("options", options);
        }

        /** Makes any standing place within this distance of <code>to</code> a success. */
        public Explain within(double within) {
            return with("within", within);
        }

        /** Any field, by its name in the HTTP API. */
        public Explain with(String name, Object value) {
            return new Explain(changed(name, value));
        }
    }

    /** Made by {@link #find}. */
    public static final class Find extends Query<Answer.Found> {
        private Find(Map<String, ?> fields) {
            super(fields, new Route("find", "POST", "/find", true, true),
                    Answer.Found::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Find epoch(String epoch) {
            return with("epoch", epoch);
        }

        /**
         * Beside <code>within</code>: the path ends only where the body's eyes see <code>to</code>, or the block that
         * holds it.
         */
        public Find inSight(boolean inSight) {
            return with("inSight", inSight);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Find minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Find options(Options options) {
            return with("options", options);
        }

        /** Makes any standing place within this distance of <code>to</code> a success. */
        public Find within(double within) {
            return with("within", within);
        }

        /** Any field, by its name in the HTTP API. */
        public Find with(String name, Object value) {
            return new Find(changed(name, value));
        }
    }

    /** Made by {@link #getAgent}. */
    public static final class GetAgent extends Query<Answer.AgentReading> {
        private GetAgent(Map<String, ?> fields) {
            super(fields, new Route("getAgent", "GET", "/agents/{id}", false, false),
                    Answer.AgentReading::read);
        }

        /** Any field, by its name in the HTTP API. */
        public GetAgent with(String name, Object value) {
            return new GetAgent(changed(name, value));
        }
    }

    /** Made by {@link #getWorld}. */
    public static final class GetWorld extends Query<Answer.WorldState> {
        private GetWorld(Map<String, ?> fields) {
            super(fields, new Route("getWorld", "GET", "", false, false),
                    Answer.WorldState::read);
        }

        /** Any field, by its name in the HTTP API. */
        public GetWorld with(String name, Object value) {
            return new GetWorld(changed(name, value));
        }
    }

    /** Made by {@link #isReachable}. */
    public static final class IsReachable extends Query<Answer.Reachability> {
        private IsReachable(Map<String, ?> fields) {
            super(fields, new Route("isReachable", "POST", "/isReachable", true, true),
                    Answer.Reachability::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public IsReachable epoch(String epoch) {
            return with("epoch", epoch);
        }

        /**
         * Beside <code>within</code>: the path ends only where the body's eyes see <code>to</code>, or the block that
         * holds it.
         */
        public IsReachable inSight(boolean inSight) {
            return with("inSight", inSight);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public IsReachable minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public IsReachable options(Options options) {
            return with("options", options);
        }

        /** Makes any standing place within this distance of <code>to</code> a success. */
        public IsReachable within(double within) {
            return with("within", within);
        }

        /** Any field, by its name in the HTTP API. */
        public IsReachable with(String name, Object value) {
            return new IsReachable(changed(name, value));
        }
    }

    /** Made by {@link #landingPad}. */
    public static final class LandingPad extends Query<Answer.Place> {
        private LandingPad(Map<String, ?> fields) {
            super(fields, new Route("landingPad", "POST", "/landingPad", true, false),
                    Answer.Place::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public LandingPad epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public LandingPad minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public LandingPad options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public LandingPad with(String name, Object value) {
            return new LandingPad(changed(name, value));
        }
    }

    /** Made by {@link #lineOfSight}. */
    public static final class LineOfSight extends Query<Answer.Seen> {
        private LineOfSight(Map<String, ?> fields) {
            super(fields, new Route("lineOfSight", "POST", "/lineOfSight", true, false),
                    Answer.Seen::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public LineOfSight epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public LineOfSight minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public LineOfSight options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public LineOfSight with(String name, Object value) {
            return new LineOfSight(changed(name, value));
        }
    }

    /** Made by {@link #listAgents}. */
    public static final class ListAgents extends Query<Answer.AgentList> {
        private ListAgents(Map<String, ?> fields) {
            super(fields, new Route("listAgents", "GET", "/agents", false, false),
                    Answer.AgentList::read);
        }

        /** Any field, by its name in the HTTP API. */
        public ListAgents with(String name, Object value) {
            return new ListAgents(changed(name, value));
        }
    }

    /** Made by {@link #listChunks}. */
    public static final class ListChunks extends Query<Answer.ChunkList> {
        private ListChunks(Map<String, ?> fields) {
            super(fields, new Route("listChunks", "GET", "/chunks", false, false),
                    Answer.ChunkList::read);
        }

        /** Any field, by its name in the HTTP API. */
        public ListChunks with(String name, Object value) {
            return new ListChunks(changed(name, value));
        }
    }

    /** Made by {@link #nearest}. */
    public static final class Nearest extends Query<Answer.Place> {
        private Nearest(Map<String, ?> fields) {
            super(fields, new Route("nearest", "POST", "/nearest", true, false),
                    Answer.Place::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Nearest epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Nearest minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Nearest options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public Nearest with(String name, Object value) {
            return new Nearest(changed(name, value));
        }
    }

    /** Made by {@link #randomPointNear}. */
    public static final class RandomPointNear extends Query<Answer.Place> {
        private RandomPointNear(Map<String, ?> fields) {
            super(fields, new Route("randomPointNear", "POST", "/randomPointNear", true, false),
                    Answer.Place::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public RandomPointNear epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public RandomPointNear minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public RandomPointNear options(Options options) {
            return with("options", options);
        }

        /** Whether the body must be able to come back. */
        public RandomPointNear returnable(boolean returnable) {
            return with("returnable", returnable);
        }

        /** One seed gives one point. Without it, each call draws anew. */
        public RandomPointNear seed(long seed) {
            return with("seed", seed);
        }

        /** Any field, by its name in the HTTP API. */
        public RandomPointNear with(String name, Object value) {
            return new RandomPointNear(changed(name, value));
        }
    }

    /** Made by {@link #raycast}. */
    public static final class Raycast extends Query<Answer.Walked> {
        private Raycast(Map<String, ?> fields) {
            super(fields, new Route("raycast", "POST", "/raycast", true, false),
                    Answer.Walked::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Raycast epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Raycast minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Raycast options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public Raycast with(String name, Object value) {
            return new Raycast(changed(name, value));
        }
    }

    /** Made by {@link #schedule}. */
    public static final class Schedule extends Query<Answer.Scheduled> {
        private Schedule(Map<String, ?> fields) {
            super(fields, new Route("schedule", "POST", "/schedule", true, true),
                    Answer.Scheduled::read);
        }

        /** The speed along the real path; 258, a walk in real time, if absent. */
        public Schedule blocksPerMinute(double blocksPerMinute) {
            return with("blocksPerMinute", blocksPerMinute);
        }

        /** How early to arrive for the next block; 0 if absent. */
        public Schedule bufferMinutes(int bufferMinutes) {
            return with("bufferMinutes", bufferMinutes);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Schedule epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Whether the command is meant, or only a prediction; true if absent. */
        public Schedule issue(boolean issue) {
            return with("issue", issue);
        }

        /** Positions by name. */
        public Schedule locations(Map<String, Vec> locations) {
            return with("locations", locations);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Schedule minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Schedule options(Options options) {
            return with("options", options);
        }

        /** Whether to leave in time for the next block; true if absent. */
        public Schedule planNext(boolean planNext) {
            return with("planNext", planNext);
        }

        /** How long any journey takes. With it, no path is looked for. */
        public Schedule travelMinutes(int travelMinutes) {
            return with("travelMinutes", travelMinutes);
        }

        /** Any field, by its name in the HTTP API. */
        public Schedule with(String name, Object value) {
            return new Schedule(changed(name, value));
        }
    }

    /** Made by {@link #snap}. */
    public static final class Snap extends Query<Answer.Snapped> {
        private Snap(Map<String, ?> fields) {
            super(fields, new Route("snap", "POST", "/snap", true, true),
                    Answer.Snapped::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Snap epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Snap minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Snap options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public Snap with(String name, Object value) {
            return new Snap(changed(name, value));
        }
    }

    /** Made by {@link #terrain}. */
    public static final class Terrain extends Query<Answer.Surveyed> {
        private Terrain(Map<String, ?> fields) {
            super(fields, new Route("terrain", "POST", "/terrain", true, false),
                    Answer.Surveyed::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Terrain epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Terrain minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Terrain options(Options options) {
            return with("options", options);
        }

        /** Where the body is heading. Without it, the slope is the steepest. */
        public Terrain toward(Vec toward) {
            return with("toward", toward);
        }

        /** Any field, by its name in the HTTP API. */
        public Terrain with(String name, Object value) {
            return new Terrain(changed(name, value));
        }
    }

    /** Made by {@link #warm}. */
    public static final class Warm extends Query<Answer.Warmed> {
        private Warm(Map<String, ?> fields) {
            super(fields, new Route("warm", "POST", "/warm", false, false),
                    Answer.Warmed::read);
        }

        public Warm options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public Warm with(String name, Object value) {
            return new Warm(changed(name, value));
        }
    }
}
