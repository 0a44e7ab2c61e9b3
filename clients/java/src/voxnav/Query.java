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

    /** The blocks in a box, or those with certain names. */
    public static Blocks blocks(Vec min, Vec max) {
        return new Blocks(Map.of("min", min, "max", max));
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

    /** The cheapest path to a place that a threat does not see. */
    public static Cover cover(Vec from, Vec threat, double radius) {
        return new Cover(Map.of("from", from, "threat", threat, "radius", radius));
    }

    /** Delete a world, and describe it as it was. */
    public static DeleteWorld deleteWorld() {
        return new DeleteWorld(Map.of());
    }

    /** The cost of the path to each of many targets. */
    public static Distances distances(Vec from, List<Vec> to) {
        return new Distances(Map.of("from", from, "to", to));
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

    /** An agent, with its order and its waypoints. */
    public static GetAgent getAgent(String id) {
        return new GetAgent(Map.of("id", id));
    }

    /** A link, as it was put. */
    public static GetLink getLink(String id) {
        return new GetLink(Map.of("id", id));
    }

    /** A model, as it was put. */
    public static GetModel getModel(String id) {
        return new GetModel(Map.of("id", id));
    }

    /** A part, as it was put. */
    public static GetPart getPart(String id) {
        return new GetPart(Map.of("id", id));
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

    /** Every link, by id. */
    public static ListLinks listLinks() {
        return new ListLinks(Map.of());
    }

    /** Every model, by id. */
    public static ListModels listModels() {
        return new ListModels(Map.of());
    }

    /** Every part, by id. */
    public static ListParts listParts() {
        return new ListParts(Map.of());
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

    /** Where an NPC should be heading at a minute of its day. */
    public static Schedule schedule(ScheduleDay schedule, int minute, Vec at) {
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

        /**
         * The queries see the writes, which are then thrown away: no revision, no event, nothing stored. It refuses
         * queries with <code>path</code>.
         */
        public Batch dryRun(boolean dryRun) {
            return with("dryRun", dryRun);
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

    /** Made by {@link #blocks}. */
    public static final class Blocks extends Query<Answer.FoundBlocks> {
        private Blocks(Map<String, ?> fields) {
            super(fields, new Route("blocks", "POST", "/blocks", true, true),
                    Answer.FoundBlocks::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Blocks epoch(String epoch) {
            return with("epoch", epoch);
        }

        /**
         * Names, in which <code>*</code> stands for any run of characters. Without it, every block but air is listed.
         */
        public Blocks match(List<String> match) {
            return with("match", match);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Blocks minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Blocks options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public Blocks with(String name, Object value) {
            return new Blocks(changed(name, value));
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

    /** Made by {@link #cover}. */
    public static final class Cover extends Query<Answer.Computed> {
        private Cover(Map<String, ?> fields) {
            super(fields, new Route("cover", "POST", "/cover", true, false),
                    Answer.Computed::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Cover epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Cover minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Cover options(Options options) {
            return with("options", options);
        }

        /** Any field, by its name in the HTTP API. */
        public Cover with(String name, Object value) {
            return new Cover(changed(name, value));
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

    /** Made by {@link #distances}. */
    public static final class Distances extends Query<Answer.TargetCosts> {
        private Distances(Map<String, ?> fields) {
            super(fields, new Route("distances", "POST", "/distances", true, false),
                    Answer.TargetCosts::read);
        }

        /** Refuses with 409 unless this is the world's epoch. */
        public Distances epoch(String epoch) {
            return with("epoch", epoch);
        }

        /** Beside <code>within</code>: only where the body's eyes see the target, or the block that holds it. */
        public Distances inSight(boolean inSight) {
            return with("inSight", inSight);
        }

        /** A target that costs more counts as out of reach, and the search ends sooner. */
        public Distances maxCost(double maxCost) {
            return with("maxCost", maxCost);
        }

        /** Waits, up to the deadline, until this server has this revision. */
        public Distances minRevision(long minRevision) {
            return with("minRevision", minRevision);
        }

        public Distances options(Options options) {
            return with("options", options);
        }

        /** A target is reached at any standing place within this distance of it. */
        public Distances within(double within) {
            return with("within", within);
        }

        /** Any field, by its name in the HTTP API. */
        public Distances with(String name, Object value) {
            return new Distances(changed(name, value));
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
    public static final class GetAgent extends Query<Answer.AgentDetail> {
        private GetAgent(Map<String, ?> fields) {
            super(fields, new Route("getAgent", "GET", "/agents/{id}", false, false),
                    Answer.AgentDetail::read);
        }

        /** Any field, by its name in the HTTP API. */
        public GetAgent with(String name, Object value) {
            return new GetAgent(changed(name, value));
        }
    }

    /** Made by {@link #getLink}. */
    public static final class GetLink extends Query<Map<String, Object>> {
        private GetLink(Map<String, ?> fields) {
            super(fields, new Route("getLink", "GET", "/links/{id}", false, false),
                    Json::map);
        }

        /** Any field, by its name in the HTTP API. */
        public GetLink with(String name, Object value) {
            return new GetLink(changed(name, value));
        }
    }

    /** Made by {@link #getModel}. */
    public static final class GetModel extends Query<Map<String, Object>> {
        private GetModel(Map<String, ?> fields) {
            super(fields, new Route("getModel", "GET", "/models/{id}", false, false),
                    Json::map);
        }

        /** Any field, by its name in the HTTP API. */
        public GetModel with(String name, Object value) {
            return new GetModel(changed(name, value));
        }
    }

    /** Made by {@link #getPart}. */
    public static final class GetPart extends Query<Map<String, Object>> {
        private GetPart(Map<String, ?> fields) {
            super(fields, new Route("getPart", "GET", "/parts/{id}", false, false),
                    Json::map);
        }

        /** Any field, by its name in the HTTP API. */
        public GetPart with(String name, Object value) {
            return new GetPart(changed(name, value));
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

    /** Made by {@link #listLinks}. */
    public static final class ListLinks extends Query<Answer.LinkList> {
        private ListLinks(Map<String, ?> fields) {
            super(fields, new Route("listLinks", "GET", "/links", false, false),
                    Answer.LinkList::read);
        }

        /** Any field, by its name in the HTTP API. */
        public ListLinks with(String name, Object value) {
            return new ListLinks(changed(name, value));
        }
    }

    /** Made by {@link #listModels}. */
    public static final class ListModels extends Query<Answer.ModelList> {
        private ListModels(Map<String, ?> fields) {
            super(fields, new Route("listModels", "GET", "/models", false, false),
                    Answer.ModelList::read);
        }

        /** Any field, by its name in the HTTP API. */
        public ListModels with(String name, Object value) {
            return new ListModels(changed(name, value));
        }
    }

    /** Made by {@link #listParts}. */
    public static final class ListParts extends Query<Answer.PartList> {
        private ListParts(Map<String, ?> fields) {
            super(fields, new Route("listParts", "GET", "/parts", false, false),
                    Answer.PartList::read);
        }

        /** Any field, by its name in the HTTP API. */
        public ListParts with(String name, Object value) {
            return new ListParts(changed(name, value));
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
